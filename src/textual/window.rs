//! A window of fixed size on the rest of the input, through which the fast paths read.
//!
//! Offsets into an array need no checks, where each step through a slice takes one. Past the
//! input's end a window shows zeros, which no token contains.

use crate::wire::rarely;
use crate::wire::writer::copy;

const SIZE: usize = 64;

/// The next bytes of the input.
pub(crate) type Window = [u8; SIZE];

/// A copy of the input's last bytes, followed by zeros, for the windows that reach past its end.
pub(crate) struct Tail([u8; 2 * SIZE]);

impl Tail {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self([0; 2 * SIZE])
    }

    /// Copies the end of `input`. This is not part of [`new`](Self::new), because moving the struct
    /// just after the write would stall.
    #[inline]
    pub(crate) fn fill(&mut self, input: &[u8]) {
        let Self(tail) = self;
        match input.len().checked_sub(SIZE) {
            Some(start) => {
                *tail.first_chunk_mut().expect("it is twice as long") = *part::<SIZE>(input, start)
            }
            None => copy(&mut tail[SIZE - input.len()..SIZE], input),
        }
    }

    /// The window at the start of `rest`, which must be a suffix of the input.
    #[inline]
    pub(crate) fn window<'w>(&'w self, rest: &'w [u8]) -> &'w Window {
        if rest.len() >= SIZE {
            return part(rest, 0);
        }
        rarely();
        part(&self.0, SIZE - rest.len())
    }
}

/// The `N` bytes of a slice from `start` on, as an array.
#[inline]
pub(crate) fn part<const N: usize>(bytes: &[u8], start: usize) -> &[u8; N] {
    bytes[start..start + N].try_into().expect("N were taken")
}
