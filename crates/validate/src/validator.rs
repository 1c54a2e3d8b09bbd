//! The rules of one message type, ready to run.

use std::fmt;
use std::sync::Arc;

use protomirror::descriptor::Descriptor;
use protomirror::prelude::*;
use protomirror::well_known::Timestamp;
use protomirror::{Error, ErrorKind, Result};

use crate::plan::{self, MessagePlan};
use crate::test::Now;
use crate::violation::Violations;
use crate::walk::Walk;

/// Checks messages of one type against its rules and those of the types inside it. It is cheap to
/// clone, and threads can share it.
#[derive(Clone)]
pub struct Validator {
    plans: Arc<[MessagePlan]>,
    has_rules: bool,
    max_violations: usize,
}

impl Validator {
    /// Reads the rules from the options of the type's descriptors.
    ///
    /// It fails on a rule that does not fit its field, does not compile, or is not known. The error has
    /// the file, and the line if the schema has source info.
    pub fn new(message_type: &Descriptor) -> Result<Self> {
        let (plans, has_rules) = plan::build(message_type)?;
        Ok(Self { plans: plans.into(), has_rules, max_violations: 100 })
    }

    /// Sets how many violations of one message are listed, at least one: 100 by default. Any more are
    /// counted.
    #[must_use]
    pub fn max_violations(self, count: usize) -> Self {
        Self { max_violations: count.max(1), ..self }
    }

    /// Whether the type, or any that it can hold, has a rule.
    pub fn has_rules(&self) -> bool {
        self.has_rules
    }

    /// The rules that `message` breaks, which are none if it is valid.
    ///
    /// The error is for a message of another type, and for a rule that cannot be decided, such as an
    /// expression that divides by zero.
    pub fn validate(&self, message: impl MessageOrBuilder) -> Result<Violations> {
        let (message, wanted) = (message.as_message_ref(), &self.plans[0].message_type);
        if message.get_descriptor_for_type() != wanted {
            let problem =
                format!("expected a {} of the validator's own pool", wanted.get_full_name());
            return Err(Error::new(ErrorKind::IllegalArgument, problem));
        }
        let (now, found) = (Now::new(Timestamp::now), Violations::default());
        let mut walk = Walk { plans: &self.plans, limit: self.max_violations, now, found };
        walk.message(0, message, None).map(|()| walk.found)
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Validator").field(&self.plans[0].message_type.get_full_name()).finish()
    }
}
