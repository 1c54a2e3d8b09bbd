//! Keeps recursion over a deep message from overflowing the stack.

/// More than any one level of our recursions needs, unoptimised generated code included.
const RED_ZONE: usize = 128 * 1024;
const SEGMENT: usize = 4 * 1024 * 1024;

/// The hot paths skip the check for this many levels, which covers nearly every real message.
const UNCHECKED_LEVELS: u32 = 12;

/// Runs one level of a recursion, on a new stack segment if this one is nearly full.
#[inline]
pub(crate) fn descend<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(RED_ZONE, SEGMENT, level)
}

/// Like [`descend`], for a caller that knows its depth.
#[inline(always)]
pub(crate) fn descend_at<R>(depth: u32, level: impl FnOnce() -> R) -> R {
    if depth <= UNCHECKED_LEVELS { level() } else { descend_far(level) }
}

#[cold]
#[inline(never)]
fn descend_far<R>(level: impl FnOnce() -> R) -> R {
    descend(level)
}
