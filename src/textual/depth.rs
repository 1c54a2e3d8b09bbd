//! Counts levels of nesting against the recursion limit.

use crate::Result;
use crate::wire::raw;

/// The current depth of a parser or printer, and its recursion limit.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    pub(crate) level: u32,
    limit: u32,
}

impl Depth {
    #[inline]
    pub(crate) fn root(limit: u32) -> Self {
        Self { level: 0, limit }
    }

    pub(crate) fn levels_left(self) -> u32 {
        self.limit - self.level
    }

    /// The depth of a child. Fails at the recursion limit.
    #[inline]
    pub(crate) fn deeper(self) -> Result<Self> {
        if self.level == self.limit {
            return Err(raw::too_deep());
        }
        Ok(Self { level: self.level + 1, ..self })
    }
}
