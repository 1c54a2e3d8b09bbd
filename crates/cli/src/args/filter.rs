//! The flags that choose records, and what they ask of one type.

use protomirror::reflect::MessageRef;
use protomirror::util::{Condition, FieldPath};
use protomirror::{Refusal, Result};

use super::read::ReadArgs;
use crate::failure::{Failure, Outcome};
#[cfg(feature = "rules")]
use crate::schema::Filter;
use crate::schema::Subject;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Records")]
pub struct FilterArgs {
    /// Keep the records where this holds: == != < <= > >= ~ !~, 'PATH exists', 'PATH missing'
    #[arg(long = "where", value_name = "'PATH OP VALUE'")]
    pub conditions: Vec<String>,
    /// Keep the records where this CEL expression holds; the record is `this`
    #[cfg_attr(feature = "rules", arg(long = "filter", value_name = "EXPR"))]
    #[cfg_attr(not(feature = "rules"), arg(skip))]
    pub expressions: Vec<String>,
    /// Stop after this many records
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Print only how many records there are
    #[arg(long, conflicts_with_all = ["to", "out_framing", "out_encoding"])]
    pub count: bool,
}

/// The tests that a record of one type must pass.
pub struct Tests<'s> {
    /// Those of `--where`, and each `--filter` that only compares. A table's reader applies them.
    pub conditions: Vec<Condition<'s>>,
    #[cfg(feature = "rules")]
    expressions: Filter,
}

impl FilterArgs {
    pub fn compile<'s>(&self, subject: &'s Subject, read: &ReadArgs) -> Outcome<Tests<'s>> {
        let parse = |text: &String| {
            let values = read.value_parser(&subject.schema);
            Condition::parse(&subject.root, text, values).map_err(|error| {
                let hint = match error.refusal() {
                    Some(Refusal::CompoundCondition) => {
                        "\nSeveral --where must all hold. For anything more there is --filter, as in \
                         --filter 'this.a == 1 || this.b in [2, 3]'."
                    }
                    _ => "",
                };
                Failure::usage(format_args!("in --where: {}{hint}", error.message()))
            })
        };
        let conditions = self.conditions.iter().map(parse).collect::<Outcome<Vec<_>>>()?;
        #[cfg(feature = "rules")]
        let (conditions, expressions) = {
            let (mut all, mut rest) = (conditions, self.expressions.clone());
            rest.retain(|it| subject.conditions(it).map(|found| all.extend(found)).is_none());
            (all, Filter::compile(subject, &rest)?)
        };
        Ok(Tests {
            conditions,
            #[cfg(feature = "rules")]
            expressions,
        })
    }
}

#[cfg_attr(not(feature = "rules"), allow(unused_variables))]
impl Tests<'_> {
    /// Whether `message` passes. A table's reader has applied the conditions to a row, and may have
    /// left their fields out.
    pub fn hold(&self, message: MessageRef<'_>, is_row: bool) -> Result<bool> {
        // As in CEL and in a table's reader, an error counts only if no other condition is false.
        let mut failure = None;
        for condition in self.conditions.iter().filter(|_| !is_row) {
            match condition.holds(message) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(()), Err)?;
        #[cfg(feature = "rules")]
        if !self.expressions.holds(message)? {
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether a table's reader leaves nothing to test.
    pub fn are_conditions(&self) -> bool {
        #[cfg(feature = "rules")]
        if !self.expressions.0.is_empty() {
            return false;
        }
        true
    }

    /// The paths that are tested in a row, unless a test needs all of it.
    pub fn paths_read(&self, subject: &Subject) -> Option<Vec<FieldPath>> {
        #[cfg(feature = "rules")]
        if !self.are_conditions() {
            return subject.paths_read(&self.expressions.0);
        }
        Some(Vec::new())
    }
}
