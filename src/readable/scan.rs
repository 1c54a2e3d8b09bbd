//! Finds and copies runs of ordinary bytes, sixteen at a time.

use wide::u8x16;

use super::{Buffer, Pen};

/// The bytes that end a run, as ranges with both ends included.
#[derive(Clone, Copy)]
pub(crate) struct Stops<const N: usize>(pub(crate) [(u8, u8); N]);

impl<const N: usize> Stops<N> {
    /// Room is made for this much at a time, since a run's length is not known beforehand.
    pub(crate) const PIECE: usize = 1024;

    #[inline(always)]
    pub(crate) fn has(self, byte: u8) -> bool {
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn run_len(self, bytes: &[u8]) -> usize {
        let (chunks, tail) = bytes.as_chunks();
        for (index, chunk) in chunks.iter().enumerate() {
            if let Some(at) = self.first_in(*chunk) {
                return 16 * index + at;
            }
        }
        match bytes.last_chunk() {
            Some(last) => bytes.len() - 16 + self.first_in(*last).unwrap_or(16),
            None => tail.iter().take_while(|&&byte| !self.has(byte)).count(),
        }
    }

    /// Appends the bytes before the first stop, and gives the rest.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn copy_run<'b>(self, mut bytes: &'b [u8], out: &mut Buffer) -> &'b [u8] {
        loop {
            let piece = &bytes[..bytes.len().min(Self::PIECE)];
            let len = self.write_run(piece, &mut out.pen(piece.len()));
            bytes = &bytes[len..];
            if len < Self::PIECE {
                return bytes;
            }
        }
    }

    /// Writes the bytes before the first stop, and gives their count.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn write_run(self, bytes: &[u8], pen: &mut Pen<'_>) -> usize {
        let len = self.copy_and_count(bytes, pen.room(bytes.len()));
        pen.advance(len);
        len
    }

    /// Copies to `room`, which is as long as `bytes`, at least the bytes before the first stop, and
    /// gives their count. Parts that overlap cover every length without a loop over the last bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn copy_and_count(self, bytes: &[u8], room: &mut [u8]) -> usize {
        let len = bytes.len();
        if len >= 16 {
            let mut start = 0;
            loop {
                let chunk: [u8; 16] = bytes[start..][..16].try_into().expect("16 were taken");
                room[start..][..16].copy_from_slice(&chunk);
                match self.first_in(chunk) {
                    Some(at) => return start + at,
                    None if start + 16 == len => return len,
                    None => start = (start + 16).min(len - 16),
                }
            }
        }
        if self.copy_short::<8>(bytes, room) || self.copy_short::<4>(bytes, room) {
            return len;
        }
        let run = bytes.iter().take_while(|&&byte| !self.has(byte));
        run.zip(room).map(|(from, to)| *to = *from).count()
    }

    /// Copies `HALF` to twice `HALF` bytes, if there is no stop among them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn copy_short<const HALF: usize>(self, bytes: &[u8], room: &mut [u8]) -> bool {
        let (Some(first), Some(last)) = (bytes.first_chunk::<HALF>(), bytes.last_chunk::<HALF>())
        else {
            return false;
        };
        let mut chunk = [0; 16];
        for (index, part) in chunk.as_chunks_mut().0.iter_mut().enumerate() {
            *part = if index == 0 { *first } else { *last };
        }
        room[..HALF].copy_from_slice(first);
        room[bytes.len() - HALF..].copy_from_slice(last);
        bytes.len() <= 2 * HALF && self.first_in(chunk).is_none()
    }
}

/// The range of one byte.
pub(crate) const fn only(byte: u8) -> (u8, u8) {
    (byte, byte)
}
