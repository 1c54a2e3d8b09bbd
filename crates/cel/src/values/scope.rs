//! The state of one evaluation.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use cel::ExecutionError;
use protomirror::dynamic::DynamicMessage;
use protomirror::reflect::{MessageOrBuilder, MessageRef};

use crate::cost::{BYTES_PER_STEP, Budget};
use crate::fault::Outcome;
use crate::program::Program;

pub(crate) struct Scope<'p> {
    pub(crate) program: &'p Program,
    pub(crate) budget: Budget,
    /// Whether a sensitive field has been read.
    pub(crate) read_secret: AtomicBool,
    /// The first failure to read a variable. The `cel` crate takes that for an undeclared name.
    pub(crate) unread: OnceLock<ExecutionError>,
    /// The first failure where the `cel` crate expects none. It fails the whole evaluation.
    pub(crate) fatal: OnceLock<ExecutionError>,
    /// The payloads of `Any`s and the messages of literals, which values borrow as they do any other.
    made: OnceLock<Box<boxcar::Vec<DynamicMessage>>>,
}

impl<'p> Scope<'p> {
    pub(crate) fn new(program: &'p Program, limit: u64) -> Self {
        let (read_secret, unread, fatal, made) = Default::default();
        Self { program, budget: Budget::new(limit), read_secret, unread, fatal, made }
    }

    /// Keeps a message of `size` bytes until the evaluation ends.
    pub(super) fn keep(&self, message: DynamicMessage, size: usize) -> Outcome<MessageRef<'_>> {
        const STEPS_PER_MESSAGE: u64 = 16;
        self.budget.spend(STEPS_PER_MESSAGE + size as u64 / BYTES_PER_STEP)?;
        let made = self.made.get_or_init(Box::default);
        Ok(made[made.push(message)].as_message_ref())
    }
}
