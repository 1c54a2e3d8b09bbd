//! Finds and copies runs of ordinary bytes, sixteen at a time.

use wide::u8x16;

use super::buffer::PADDING;
use super::{Appender, Buffer, part};

type Chunk = [u8; 16];

/// The most bytes that [`Stops::try_quote`] writes: a string of 32 bytes and its two quotes.
pub(crate) const QUOTED_LEN: usize = 34;

/// A set of stop bytes, which end a run of ordinary ones, as inclusive ranges.
#[derive(Clone, Copy)]
pub(crate) struct Stops<const N: usize>(pub(crate) [(u8, u8); N]);

impl<const N: usize> Stops<N> {
    /// A mask in which bit `i` is set if `chunk[i]` is a stop byte.
    #[inline]
    fn bits_of(self, chunk: Chunk) -> u16 {
        let (chunk, mut marks) = (u8x16::from(chunk), u8x16::ZERO);
        for (low, high) in self.0 {
            let offsets = chunk - u8x16::splat(low);
            marks |= offsets.min(u8x16::splat(high - low)).simd_eq(offsets);
        }
        marks.to_bitmask() as u16
    }

    #[inline]
    fn first_in(self, chunk: Chunk) -> Option<usize> {
        let bits = self.bits_of(chunk);
        (bits != 0).then(|| bits.trailing_zeros() as usize)
    }

    /// Pads an input of fewer than sixteen bytes to a chunk. Also returns the index of its first
    /// stop byte, or its length if it has none.
    #[inline]
    fn short_run(self, bytes: &[u8]) -> (Chunk, usize) {
        let chunk = padded(bytes);
        (chunk, (self.bits_of(chunk) | 1 << bytes.len()).trailing_zeros() as usize)
    }

    /// The index of the first stop in bytes whose length is a multiple of sixteen.
    #[inline]
    pub(crate) fn first_among(self, bytes: &[u8]) -> Option<usize> {
        for (index, chunk) in bytes.as_chunks().0.iter().enumerate() {
            if let Some(at) = self.first_in(*chunk) {
                return Some(16 * index + at);
            }
        }
        None
    }

    /// The number of bytes before the first stop.
    #[inline]
    pub(crate) fn run_len(self, bytes: &[u8]) -> usize {
        self.first_among(bytes).unwrap_or_else(|| {
            let tail = bytes.as_chunks::<16>().1;
            bytes.len() - tail.len() + self.short_run(tail).1
        })
    }

    /// Writes `bytes` in double quotes if they are few and have no stop, and returns whether it
    /// did. It writes up to [`QUOTED_LEN`] bytes.
    #[inline]
    pub(crate) fn try_quote(self, bytes: &[u8], appender: &mut Appender<'_>) -> bool {
        let (len @ ..=32, free) = (bytes.len(), appender.spare_capacity(QUOTED_LEN)) else {
            return false;
        };
        let is_plain = if len < 16 {
            let (chunk, run) = self.short_run(bytes);
            free[1..17].copy_from_slice(&chunk);
            run == len
        } else {
            let (first, last) = (part(bytes, 0), part(bytes, len - 16));
            free[1..17].copy_from_slice(first);
            free[len - 15..=len].copy_from_slice(last);
            self.bits_of(*first) | self.bits_of(*last) == 0
        };
        if is_plain {
            (free[0], free[len + 1]) = (b'"', b'"');
            appender.advance(len + 2);
        }
        is_plain
    }

    /// Appends the bytes before the first stop, and returns the rest.
    #[inline]
    pub(crate) fn copy_run<'b>(self, bytes: &'b [u8], out: &mut Buffer) -> &'b [u8] {
        self.copy_with(bytes, out, |_, _| None)
    }

    /// Copies `bytes` to `out`, calling `replace` at each stop byte, such as one that needs
    /// escaping. `replace` gets the input from that byte on, may write up to sixteen bytes, and
    /// returns the input to continue with, or `None` to end the copy there. Returns the input that
    /// was not copied.
    #[inline]
    pub(crate) fn copy_with<'b>(
        self,
        mut bytes: &'b [u8],
        out: &mut Buffer,
        replace: impl Fn(&'b [u8], &mut Appender<'_>) -> Option<&'b [u8]>,
    ) -> &'b [u8] {
        loop {
            let mut appender = out.appender(256);
            while appender.has_capacity(PADDING) {
                let (chunk, len) = if bytes.len() >= 16 {
                    let chunk = *part(bytes, 0);
                    let Some(len) = self.first_in(chunk) else {
                        appender.padded(&chunk, 16);
                        bytes = &bytes[16..];
                        continue;
                    };
                    (chunk, len)
                } else {
                    self.short_run(bytes)
                };
                appender.padded(&chunk, len);
                bytes = match &bytes[len..] {
                    [] => return &bytes[len..],
                    stop => match replace(stop, &mut appender) {
                        Some(rest) => rest,
                        None => return stop,
                    },
                };
            }
        }
    }
}

/// Loads fewer than sixteen bytes, padded with zeros. Overlapping loads cover each length without a
/// loop.
#[inline]
fn padded(bytes: &[u8]) -> Chunk {
    let len = bytes.len();
    let word = |start| u64::from_le_bytes(*part(bytes, start));
    let half = |start| u64::from(u32::from_le_bytes(*part(bytes, start))) << (8 * start);
    let byte = |index: usize| u64::from(bytes[index]) << (8 * index);
    let words = match len {
        8.. => [word(0), word(len - 8) >> 8 >> (8 * (15 - len))],
        4.. => [half(0) | half(len - 4), 0],
        1.. => [byte(0) | byte(len / 2) | byte(len - 1), 0],
        0 => [0, 0],
    };
    bytemuck::cast([words[0].to_le(), words[1].to_le()])
}

/// The range of one byte.
pub(crate) const fn only(byte: u8) -> (u8, u8) {
    (byte, byte)
}
