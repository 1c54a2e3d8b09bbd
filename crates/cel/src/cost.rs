//! Bounds the time and the memory of an evaluation.
//!
//! Outside a loop, each node of an expression runs once, in time linear in its operands. So only
//! loops, the operands inside them, and the few functions whose result can be the product of their
//! arguments are charged.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cel::ExecutionError;
use cel::common::types::{CelBytes, CelList, CelMap, CelOptional, CelString};
use cel::common::value::Val;

use crate::fault::Outcome;

/// The bytes of a string that count as one step.
pub(crate) const BYTES_PER_STEP: u64 = 16;
const STEPS_PER_ELEMENT: u64 = 2;

/// The steps that one evaluation may take, and has taken.
#[derive(Debug)]
pub(crate) struct Budget {
    pub(crate) limit: u64,
    /// It is atomic only because a value of the `cel` crate must be `Sync`.
    spent: AtomicU64,
}

impl Budget {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, spent: 0.into() }
    }

    /// The error is one that `||` and `&&` do not absorb.
    pub(crate) fn spend(&self, steps: u64) -> Outcome<()> {
        self.spent.store(self.spent.load(Relaxed).saturating_add(steps), Relaxed);
        match self.is_exceeded() {
            true => Err(ExecutionError::IterationBudgetExceeded { limit: self.limit }),
            false => Ok(()),
        }
    }

    pub(crate) fn is_exceeded(&self) -> bool {
        self.spent.load(Relaxed) > self.limit
    }
}

/// The number of elements or entries of a list or a map, or else zero.
pub(crate) fn len_of(value: &dyn Val) -> u64 {
    value.as_iterable().and(value.as_sizer()).map_or(0, |it| it.size().into_inner() as u64)
}

/// The steps that it takes to read or copy all of a value. What a field holds is not copied.
pub(crate) fn steps_for(value: &dyn Val) -> u64 {
    let inside = if let Some(text) = value.downcast_ref::<CelString>() {
        text.len() as u64 / BYTES_PER_STEP
    } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        bytes.inner().len() as u64 / BYTES_PER_STEP
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.iter().map(|it| steps_for(&**it)).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().iter().map(|(key, value)| steps_for(key.inner()) + steps_for(&**value)).sum()
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::option).map_or(0, steps_for)
    };
    inside + len_of(value) * STEPS_PER_ELEMENT
}
