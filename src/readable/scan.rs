//! Finds the end of a run of ordinary bytes, sixteen at a time.

/// The number of bytes before the first for which `stops` holds.
///
/// `stops` should be free of branches (`|`, not `||`), so that it compiles to vector instructions.
#[inline(always)]
pub(crate) fn run_until(bytes: &[u8], stops: impl Fn(u8) -> bool) -> usize {
    let (chunks, tail) = bytes.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let mut marks = [0; 16];
        for (mark, &byte) in marks.iter_mut().zip(chunk) {
            *mark = if stops(byte) { 0xff } else { 0 };
        }
        let marks = u128::from_le_bytes(marks);
        if marks != 0 {
            return 16 * index + marks.trailing_zeros() as usize / 8;
        }
    }
    16 * chunks.len() + tail.iter().position(|&byte| stops(byte)).unwrap_or(tail.len())
}
