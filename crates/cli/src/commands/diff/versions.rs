//! Finds the type in which two records are compared, when they were read as different versions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::util::{Differencer, Resolution};
use typed_arena::Arena;

use super::rules::RuleArgs;
use crate::args::ReadArgs;
use crate::failure::{Failure, Outcome};
use crate::schema::Subject;

/// A message, and the type that it was read as.
pub type Record = (Arc<Subject>, DynamicMessage);

/// The common types that have been needed so far.
pub struct CommonTypes<'a> {
    pub subjects: &'a Arena<Arc<Subject>>,
    pub rules: &'a RuleArgs,
    pub read: &'a ReadArgs,
    /// Each with the two versions that it holds. Even a registry gives only a few.
    pub known: Vec<([Descriptor; 2], CommonType<'a>)>,
}

/// A type that holds two versions, and the rules for it.
pub struct CommonType<'a> {
    pub subject: &'a Subject,
    pub differencer: Differencer<'a>,
    read: &'a ReadArgs,
    resolutions: RefCell<HashMap<Descriptor, Resolution>>,
}

impl<'a> CommonTypes<'a> {
    /// The common type of a pair, which has at least one record.
    pub fn of(&mut self, [old, new]: &[Option<Record>; 2]) -> Outcome<&CommonType<'a>> {
        let [old, new] = [old.as_ref().or(new.as_ref()), new.as_ref().or(old.as_ref())]
            .map(|it| &it.expect("a pair has a record").0);
        let found = self.known.iter().position(|([a, b], _)| *a == old.root && *b == new.root);
        if found.is_none() {
            let subject = match old.root == new.root {
                true => new.clone(),
                false => Subject::uniting(&[old, new]).map_err(Failure::data)?.into(),
            };
            let subject: &Subject = self.subjects.alloc(subject);
            let (differencer, resolutions) = (self.rules.differencer(subject)?, RefCell::default());
            let common = CommonType { subject, differencer, read: self.read, resolutions };
            self.known.push(([old.root.clone(), new.root.clone()], common));
        }
        Ok(&self.known[found.unwrap_or(self.known.len() - 1)].1)
    }
}

impl CommonType<'_> {
    /// The record's message as one of this type. It fails if a value does not fit.
    pub fn carry(&self, (own, message): Record) -> Outcome<DynamicMessage> {
        let Subject { schema, root } = self.subject;
        if own.root == *root {
            return Ok(message);
        }
        if own.root.get_name() != root.get_name() {
            let (found, expected) = (own.root.get_full_name(), root.get_full_name());
            return Err(Failure::data(format_args!(
                "a {found} cannot be paired with a {expected}"
            )));
        }
        let mut resolutions = self.resolutions.borrow_mut();
        let resolution = (resolutions.entry(own.root.clone()))
            .or_insert_with(|| own.resolution_to(self.subject, self.read.recursion_limit));
        let options = self.read.parse_options().registry(&schema.extensions).allow_partial(true);
        let carried = resolution.apply(&message.to_byte_array()).map(|it| it.into_owned());
        carried
            .and_then(|it| DynamicMessage::parse_from_with(root, it, options))
            .map_err(Failure::data)
    }
}
