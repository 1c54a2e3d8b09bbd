//! Fingerprints: hashes that are equal for values that match under a differencer's rules.
//!
//! They narrow the search for a list element's partner to a few candidates. Omitting a part of a
//! value only adds candidates, so a fingerprint omits whatever a rule might ignore.

use std::hash::{Hash, Hasher};

use super::compare::Comparison;
use crate::descriptor::FieldDescriptor;
use crate::hash::hasher_of_run;
use crate::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use crate::stack;
use crate::util::Step;

/// The fingerprint of an empty or ignored value. Such a field adds nothing to its message's.
const BLANK: u64 = 0;

pub(in crate::util) fn hash(value: impl Hash) -> u64 {
    let mut hasher = hasher_of_run();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Comparison<'_, '_> {
    /// The fingerprint of a value of `field`. `anys` counts the `Any`s around it.
    pub(super) fn fingerprint(
        &mut self,
        field: &FieldDescriptor,
        value: ValueRef<'_>,
        anys: u32,
    ) -> u64 {
        let rules = self.rules;
        match value {
            _ if rules.ignored_paths.iter().any(|path| path.field() == Some(field)) => BLANK,
            ValueRef::F32(_) | ValueRef::F64(_) if rules.tolerance_of(field).is_some() => BLANK,
            ValueRef::Message(_) if rules.is_partial => BLANK,
            ValueRef::Message(message) => stack::descend(|| self.message_print(message, anys)),
            ValueRef::List(list) => match list.as_map() {
                Some(map) => (map.iter())
                    .map(|(key, value)| hash((key, self.fingerprint(field, value, anys))))
                    .fold(BLANK, u64::wrapping_add),
                None => (list.iter())
                    .map(|value| hash(self.fingerprint(field, value, anys)))
                    .fold(BLANK, u64::wrapping_add),
            },
            _ if rules.ignores_presence && value == field.get_default_value() => BLANK,
            _ => hash(value),
        }
    }

    /// The fingerprint of a message: the sum of its fields', or that of its payload if it is an
    /// `Any`.
    pub(super) fn message_print(&mut self, message: MessageRef<'_>, anys: u32) -> u64 {
        let rules = self.rules;
        if let Some(content_type) = self.openers[0].content_type(message) {
            let mut last_steps = rules.ignored_paths.iter().filter_map(|path| path.steps().last());
            let is_ignored = last_steps.any(|step| matches!(step, Step::Any(_)));
            return match self.openers[0].open(message, content_type, anys) {
                Ok(content) if !is_ignored => {
                    let content = content.as_message_ref();
                    hash((content_type, stack::descend(|| self.message_print(content, anys + 1))))
                }
                _ => BLANK,
            };
        }
        let mut print = BLANK;
        for (field, value) in message.get_all_fields() {
            if !rules.ignored_fields.contains(field)
                && let part @ 1.. =
                    self.fingerprint(field, message.raw_as_bytes(field, value), anys)
            {
                print = print.wrapping_add(hash((field.get_number(), part)));
            }
        }
        if !rules.ignores_unknown && !message.get_unknown_bytes().is_empty() {
            print = print.wrapping_add(hash(message.get_unknown_fields()));
        }
        print
    }
}
