//! Finds and copies runs of ordinary bytes, sixteen at a time.

use wide::u8x16;

/// The bytes that end a run, as ranges with both ends included.
#[derive(Clone, Copy)]
pub(crate) struct Stops<const N: usize>(pub(crate) [(u8, u8); N]);

impl<const N: usize> Stops<N> {
    #[inline(always)]
    fn has(self, byte: u8) -> bool {
        self.0.iter().any(|&(low, high)| (low..=high).contains(&byte))
    }

    #[inline(always)]
    fn first_in(self, chunk: [u8; 16]) -> Option<usize> {
        let (chunk, mut marks) = (u8x16::from(chunk), u8x16::ZERO);
        for (low, high) in self.0 {
            let offsets = chunk - u8x16::splat(low);
            marks |= offsets.min(u8x16::splat(high - low)).simd_eq(offsets);
        }
        let marks = marks.to_bitmask();
        (marks != 0).then(|| marks.trailing_zeros() as usize)
    }

    /// The number of bytes before the first stop.
    #[inline(always)]
    pub(crate) fn run_len(self, bytes: &[u8]) -> usize {
        let (chunks, tail) = bytes.as_chunks();
        for (index, chunk) in chunks.iter().enumerate() {
            if let Some(at) = self.first_in(*chunk) {
                return 16 * index + at;
            }
        }
        16 * chunks.len() + tail.iter().take_while(|&&byte| !self.has(byte)).count()
    }

    /// Appends the bytes before the first stop, and gives the rest.
    #[inline(always)]
    pub(crate) fn copy_run<'b>(self, bytes: &'b [u8], out: &mut Vec<u8>) -> &'b [u8] {
        let mut rest = bytes;
        while let Some((chunk, after)) = rest.split_first_chunk() {
            if let Some(at) = self.first_in(*chunk) {
                put_padded(out, chunk, at);
                return &rest[at..];
            }
            out.extend_from_slice(chunk);
            rest = after;
        }
        if self.copy_short::<8>(rest, out) || self.copy_short::<4>(rest, out) {
            return &[];
        }
        while let Some((&byte, after)) = rest.split_first().filter(|&(&byte, _)| !self.has(byte)) {
            out.push(byte);
            rest = after;
        }
        rest
    }

    /// Appends `HALF` to twice `HALF` bytes, if there is no stop, as two parts that overlap.
    #[inline(always)]
    fn copy_short<const HALF: usize>(self, bytes: &[u8], out: &mut Vec<u8>) -> bool {
        let (Some(first), Some(last)) = (bytes.first_chunk::<HALF>(), bytes.last_chunk::<HALF>())
        else {
            return false;
        };
        let mut chunk = [0; 16];
        for (index, part) in chunk.as_chunks_mut().0.iter_mut().enumerate() {
            *part = if index == 0 { *first } else { *last };
        }
        let is_plain = bytes.len() <= 2 * HALF && self.first_in(chunk).is_none();
        if is_plain {
            put_padded(out, first, bytes.len() - HALF);
            out.extend_from_slice(last);
        }
        is_plain
    }
}

/// The range of one byte.
pub(crate) const fn only(byte: u8) -> (u8, u8) {
    (byte, byte)
}

/// Appends the first `len` bytes of `padded`. Copying all and dropping the excess saves a call.
#[inline(always)]
pub(crate) fn put_padded<const N: usize>(out: &mut Vec<u8>, padded: &[u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(padded);
    out.truncate(end);
}
