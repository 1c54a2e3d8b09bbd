//! The parts of a plan.

use std::sync::Arc;

use protomirror::descriptor::{Descriptor, FieldDescriptor, OneofDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror_cel::Expression;

use crate::rule::Rule;
use crate::test::Test;

pub(crate) struct MessagePlan {
    pub(crate) message_type: Descriptor,
    pub(crate) cel: Vec<CelRule>,
    pub(crate) oneofs: Vec<OneofRule>,
    /// Only the fields that have rules, or lead to some.
    pub(crate) fields: Vec<FieldPlan>,
}

/// A bound on how many of some fields are set.
pub(crate) struct OneofRule {
    /// The declared oneof, if the fields are its members.
    pub(crate) oneof: Option<OneofDescriptor>,
    pub(crate) fields: Vec<FieldDescriptor>,
    pub(crate) if_none: Option<Arc<Rule>>,
    pub(crate) if_several: Option<Arc<Rule>>,
}

pub(crate) struct FieldPlan {
    pub(crate) field: FieldDescriptor,
    pub(crate) required: Option<Arc<Rule>>,
    /// Whether the field is passed over when it is not set.
    pub(crate) is_optional: bool,
    pub(crate) is_sensitive: bool,
    pub(crate) value: ValuePlan,
}

/// The rules for a whole field, or for each of its elements, keys or values.
#[derive(Default)]
pub(crate) struct ValuePlan {
    /// Whether `checks` is all that can fail. It is settled when the plan is pruned.
    pub(crate) is_plain: bool,
    pub(crate) ignores_zero: bool,
    /// Whether the value is a wrapper, whose content the checks are about.
    pub(crate) is_wrapped: bool,
    pub(crate) checks: Vec<(Test, Arc<Rule>)>,
    pub(crate) cel: Vec<CelRule>,
    /// The index of the plan for the value's message type.
    pub(crate) child: Option<usize>,
    pub(crate) keys: Option<Box<Self>>,
    /// The plan for a list's elements, or a map's values.
    pub(crate) elements: Option<Box<Self>>,
}

pub(crate) struct CelRule {
    pub(crate) expression: Expression,
    pub(crate) rule: Arc<Rule>,
    pub(crate) reads_now: bool,
    /// For a predefined rule, the rules that it is among and its extension: `rules` and `rule` in CEL.
    pub(crate) parameters: Option<(DynamicMessage, FieldDescriptor)>,
}

impl MessagePlan {
    /// Whether the type has rules of its own.
    pub(crate) fn has_rules(&self) -> bool {
        !self.cel.is_empty()
            || !self.oneofs.is_empty()
            || self.fields.iter().any(|it| it.required.is_some() || it.value.has_rules())
    }
}

impl ValuePlan {
    fn inner(&self) -> impl Iterator<Item = &Self> {
        self.keys.as_deref().into_iter().chain(self.elements.as_deref())
    }

    fn has_rules(&self) -> bool {
        !self.checks.is_empty() || !self.cel.is_empty() || self.inner().any(Self::has_rules)
    }

    /// The index of the plan that the value or its elements lead to.
    pub(crate) fn leads_to(&self) -> Option<usize> {
        self.child.or(self.elements.as_ref().and_then(|it| it.child))
    }

    /// Drops the ways to plans that `have_rules` nowhere. Returns whether anything is left to check.
    pub(crate) fn prune(&mut self, have_rules: &[bool]) -> bool {
        self.child.take_if(|it| !have_rules[*it]);
        self.keys.take_if(|it| !it.prune(have_rules));
        self.elements.take_if(|it| !it.prune(have_rules));
        self.is_plain = !self.is_wrapped
            && self.cel.is_empty()
            && self.child.is_none()
            && self.inner().next().is_none();
        self.has_rules() || self.leads_to().is_some()
    }
}
