//! Runs a plan over a message.

use std::sync::Arc;

use protomirror::descriptor::{FieldDescriptor, OneofDescriptor};
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::util::Step;
use protomirror::{Error, ErrorKind, Result};
use protomirror_cel::Value;

use crate::plan::{CelRule, FieldPlan, MessagePlan, OneofRule, ValuePlan};
use crate::rule::Rule;
use crate::test::{self, Now};
use crate::violation::{REDACTED, Violation, Violations};

/// How many levels of messages pass between two looks at the stack.
const LEVELS_PER_CHECK: u32 = 16;

pub(crate) struct Walk<'p> {
    pub(crate) plans: &'p [MessagePlan],
    pub(crate) limit: usize,
    pub(crate) now: Now,
    pub(crate) found: Violations,
}

/// The place of a value. It lives on the stack, and becomes a path only if a rule fails.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    outer: Option<&'a Place<'a>>,
    field: &'a FieldDescriptor,
    subscript: Subscript<'a>,
    /// Whether this field or one around it is sensitive.
    is_secret: bool,
    depth: u32,
}

#[derive(Clone, Copy)]
enum Subscript<'a> {
    None,
    Index(usize),
    Key(&'a ValueRef<'a>),
    ValueAt(&'a ValueRef<'a>),
}

fn steps(place: Option<&Place<'_>>) -> Vec<Step> {
    let mut steps = Vec::with_capacity(place.map_or(0, |it| 2 * it.depth as usize));
    for place in std::iter::successors(place, |it| it.outer) {
        steps.extend(match place.subscript {
            Subscript::None => None,
            Subscript::Index(index) => Some(Step::Index(index)),
            _ if place.is_secret => Some(Step::Each),
            Subscript::Key(key) | Subscript::ValueAt(key) => Some(Step::Key((*key).into())),
        });
        steps.push(Step::Field(place.field.clone()));
    }
    steps.reverse();
    steps
}

fn is_set(message: MessageRef<'_>, field: &FieldDescriptor) -> Result<bool> {
    match field.is_repeated() {
        true => message.get_repeated_field_count(field).map(|it| it > 0),
        false => message.has_field(field),
    }
}

fn is_zero(value: ValueRef<'_>) -> bool {
    match value {
        ValueRef::Message(message) => message.get_all_fields().next().is_none(),
        ValueRef::List(list) => list.is_empty(),
        ValueRef::String(_) | ValueRef::Bytes(_) => test::bytes(value).is_empty(),
        ValueRef::F32(_) | ValueRef::F64(_) => test::float(value) == 0.0,
        ValueRef::Enum(of, number) => of.get_values()[0].get_number() == number,
        _ => test::integer(value) == 0,
    }
}

impl Walk<'_> {
    pub(crate) fn message(
        &mut self,
        index: usize,
        message: MessageRef<'_>,
        outer: Option<&Place<'_>>,
    ) -> Result<()> {
        let plan = &self.plans[index];
        plan.cel.iter().try_for_each(|it| self.cel(it, ValueRef::Message(message), outer))?;
        for OneofRule { oneof, fields, if_none, if_several } in &plan.oneofs {
            let count = fields
                .iter()
                .try_fold(0, |count, it| is_set(message, it).map(|it| count + u32::from(it)))?;
            if let Some(rule) =
                if count == 0 { if_none } else { if_several }.as_ref().filter(|_| count != 1)
            {
                self.report(outer, oneof.as_ref(), rule, None);
            }
        }
        let (is_secret, depth) = outer.map_or((false, 1), |it| (it.is_secret, it.depth + 1));
        for FieldPlan { field, required, is_optional, is_sensitive, value } in &plan.fields {
            let is_absent = (*is_optional || required.is_some()) && !is_set(message, field)?;
            if is_absent && required.is_none() {
                continue;
            }
            let held = message.get_field(field)?;
            if !is_absent && self.is_plainly_valid(value, &held) {
                continue;
            }
            let (subscript, is_secret) = (Subscript::None, is_secret | is_sensitive);
            let place = &Place { outer, field, subscript, is_secret, depth };
            match required.as_ref().filter(|_| is_absent) {
                Some(rule) => self.report(Some(place), None, rule, None),
                None => self.value(value, held, place)?,
            }
        }
        Ok(())
    }

    /// Whether `plan` has only standard rules for a scalar, and `value` keeps them. Most do, and then
    /// need no place and no call.
    #[inline]
    fn is_plainly_valid(&self, plan: &ValuePlan, value: &ValueRef<'_>) -> bool {
        plan.is_plain && plan.checks.iter().all(|it| it.0.passes(value, &self.now) == Some(true))
    }

    fn value(&mut self, plan: &ValuePlan, value: ValueRef<'_>, place: &Place<'_>) -> Result<()> {
        if plan.ignores_zero && is_zero(value) {
            return Ok(());
        }
        plan.cel.iter().try_for_each(|it| self.cel(it, value, Some(place)))?;
        let content = if plan.is_wrapped {
            value.as_message().and_then(|it| test::part(it, 0))
        } else {
            None
        };
        for (test, rule) in &plan.checks {
            match test.passes(content.as_ref().unwrap_or(&value), &self.now) {
                Some(true) => {}
                Some(false) => self.report(Some(place), None, rule, None),
                None => {
                    return Err(failure(rule, Some(place), "a pattern needs bytes that are UTF-8"));
                }
            }
        }
        match (value, plan.child) {
            (ValueRef::Message(message), Some(child))
                if place.depth.is_multiple_of(LEVELS_PER_CHECK) =>
            {
                stacker::maybe_grow(512 << 10, 4 << 20, || {
                    self.message(child, message, Some(place))
                })
            }
            (ValueRef::Message(message), Some(child)) => self.message(child, message, Some(place)),
            (ValueRef::List(list), _) if plan.keys.is_some() || plan.elements.is_some() => {
                match list.as_map() {
                    Some(map) => map.iter().try_for_each(|(key, value)| {
                        if let Some(keys) = &plan.keys {
                            self.value(
                                keys,
                                key,
                                &Place { subscript: Subscript::Key(&key), ..*place },
                            )?;
                        }
                        let place = Place { subscript: Subscript::ValueAt(&key), ..*place };
                        plan.elements.as_ref().map_or(Ok(()), |it| self.value(it, value, &place))
                    }),
                    None => plan.elements.as_ref().map_or(Ok(()), |elements| {
                        list.iter().enumerate().try_for_each(|(index, element)| {
                            if self.is_plainly_valid(elements, &element) {
                                return Ok(());
                            }
                            self.value(
                                elements,
                                element,
                                &Place { subscript: Subscript::Index(index), ..*place },
                            )
                        })
                    }),
                }
            }
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn cel(
        &mut self,
        CelRule { expression, rule, reads_now, parameters }: &CelRule,
        this: ValueRef<'_>,
        place: Option<&Place<'_>>,
    ) -> Result<()> {
        let now = if *reads_now { ValueRef::Message(self.now.as_message_ref()) } else { this };
        let values: &[_] = match parameters {
            Some((rules, member)) => {
                &[this, now, ValueRef::Message(rules.as_message_ref()), rules.get_field(member)?]
            }
            None => &[this, now],
        };
        let evaluation = expression.evaluate_with(values, place.is_some_and(|it| it.is_secret));
        let evaluation = evaluation.map_err(|error| failure(rule, place, error.message()))?;
        let computed = match evaluation.value {
            Value::Bool(true) => return Ok(()),
            Value::Bool(false) => None,
            Value::String(text) if text.is_empty() => return Ok(()),
            // Text that stands in the rule itself tells nothing of the value.
            Value::String(text)
                if evaluation.read_secret && !expression.to_string().contains(&text) =>
            {
                Some(REDACTED.into())
            }
            Value::String(text) => Some(text),
            _ => {
                return Err(failure(
                    rule,
                    place,
                    "the expression gives neither a bool nor a string",
                ));
            }
        };
        self.report(place, None, rule, computed);
        Ok(())
    }

    #[cold]
    fn report(
        &mut self,
        place: Option<&Place<'_>>,
        oneof: Option<&OneofDescriptor>,
        rule: &Arc<Rule>,
        computed: Option<String>,
    ) {
        match self.found.listed.len() < self.limit {
            true => self.found.listed.push(violation(place, oneof, rule, computed)),
            false => self.found.omitted += 1,
        }
    }
}

fn violation(
    place: Option<&Place<'_>>,
    oneof: Option<&OneofDescriptor>,
    rule: &Arc<Rule>,
    computed: Option<String>,
) -> Violation {
    let for_key = place.is_some_and(|it| matches!(it.subscript, Subscript::Key(_)));
    Violation { steps: steps(place), oneof: oneof.cloned(), rule: rule.clone(), computed, for_key }
}

/// The error for a rule that cannot be decided.
#[cold]
fn failure(rule: &Arc<Rule>, place: Option<&Place<'_>>, problem: &str) -> Error {
    let error = Error::new(
        ErrorKind::IllegalArgument,
        format!("the rule {:?} cannot be checked: {problem}", rule.id),
    );
    if place.is_some() {
        error.within(violation(place, None, rule, None).field_path())
    } else {
        error
    }
}
