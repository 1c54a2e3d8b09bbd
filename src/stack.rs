//! Keeps recursion over a deep message from overflowing the stack.

/// More than any one level of our recursions needs, unoptimised generated code included.
const RED_ZONE: usize = 128 * 1024;
const SEGMENT: usize = 4 * 1024 * 1024;

/// The hot paths skip the check for this many levels, which covers nearly every real message.
const UNCHECKED_LEVELS: u32 = 12;

/// Runs one level of a recursion, on a new stack segment if this one is nearly full.
#[inline]
pub(crate) fn descend<R>(level: impl FnOnce() -> R) -> R {
    if has_room() {
        return level();
    }
    // One copy of the switch serves every caller, which keeps generated code quick to compile.
    let (mut level, mut result) = (Some(level), None);
    on_new_segment(&mut || result = level.take().map(|level| level()));
    result.expect("the level has run")
}

#[inline]
fn has_room() -> bool {
    stacker::remaining_stack().is_some_and(|remaining| remaining >= RED_ZONE)
}

#[cold]
fn on_new_segment(level: &mut dyn FnMut()) {
    stacker::grow(SEGMENT, level);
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
