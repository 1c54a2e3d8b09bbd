//! A thread keeps one buffer for the next message that it writes, prints or translates.

use std::cell::Cell;

/// A buffer that has grown past this is not kept.
pub(crate) const KEPT_LEN: usize = 4 * 1024 * 1024;

thread_local! {
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Bytes to write over, of which there may be none.
#[inline]
pub(crate) fn take() -> Vec<u8> {
    SPARE.try_with(Cell::take).unwrap_or_default()
}

#[inline]
pub(crate) fn give_back(buffer: &mut Vec<u8>) {
    if (1..=KEPT_LEN).contains(&buffer.len()) {
        // A thread that is shutting down has nowhere to keep the buffer, and no need of it.
        let _ = SPARE.try_with(|spare| spare.swap(Cell::from_mut(buffer)));
    }
}
