//! The state of the decoder while it reads one row.

use super::stop::{Step, Stop};
use crate::plan::TablePlan;

/// Decodes one row. Its methods are in `scalars`, `lists` and `message`.
pub(crate) struct Decoder<'c> {
    pub(super) plan: &'c TablePlan,
    /// Whether the runtime wrote the input, which is then known to be regular.
    pub(super) is_normalized: bool,
    /// How many more levels of messages and groups may be entered.
    pub(super) levels: u32,
    /// About how many bytes the structs in the row's lists and maps take so far.
    pub(crate) size: usize,
    /// The most that `size` may be.
    pub(super) size_limit: usize,
    /// Whether the last value was stored only in part, such as a string that is not UTF-8.
    pub(super) is_inexact: bool,
}

impl<'c> Decoder<'c> {
    pub(crate) fn new(plan: &'c TablePlan, input_len: usize, is_normalized: bool) -> Self {
        // As in a parse, two bytes can stand for a struct of thousands of columns.
        let size_limit = plan.parsing().memory_limit_for(input_len);
        let levels = if is_normalized { u32::MAX } else { plan.options.recursion_limit };
        Self { plan, is_normalized, levels, size: 0, size_limit, is_inexact: false }
    }

    /// Declines the row unless `is_regular` holds or the input is normalized.
    #[inline]
    pub(super) fn require(&self, is_regular: bool) -> Step {
        if is_regular || self.is_normalized { Ok(()) } else { Err(Stop::Declined) }
    }

    /// Runs `read` one level of nesting down, or declines the row at the recursion limit.
    #[inline]
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.levels = self.levels.checked_sub(1).ok_or(Stop::Declined)?;
        let result = read(self);
        self.levels += 1;
        result
    }
}
