//! `--where`, `--limit` and `--count`.

use std::cmp::Ordering;

use protomirror::descriptor::FieldDescriptor;
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, Value, ValueRef};
use protomirror::util::{FieldPath, Step};
use protomirror::well_known::{durations, timestamps};
use protomirror::{Result, json};
use regex::Regex;

use crate::failure::{Failure, Outcome};
use crate::records::pipeline::Job;
use crate::records::read::ReadArgs;
use crate::records::values::{self, ValueParser};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(next_help_heading = "Records")]
pub struct FilterArgs {
    /// Keep the records where this holds: == != < <= > >= ~ !~, 'PATH exists', 'PATH missing'
    #[arg(long = "where", value_name = "'PATH OP VALUE'")]
    conditions: Vec<String>,
    /// Stop after this many records
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Print only how many records there are
    #[arg(long, conflicts_with_all = ["to", "out_framing", "out_encoding"])]
    pub count: bool,
}

impl FilterArgs {
    /// A job that runs `job` on the messages that pass.
    pub fn around(&self, subject: &'static Subject, read: &ReadArgs, mut job: Job) -> Outcome<Job> {
        let parser = ValueParser::new(read, &subject.schema);
        let conditions = self.conditions.iter().map(|text| Condition::parse(text, subject, parser));
        let (conditions, counts) = (conditions.collect::<Outcome<Vec<_>>>()?, self.count);
        Ok(Box::new(move |decoded, pieces| {
            for condition in &conditions {
                if !condition.holds(decoded.message.as_message_ref())? {
                    return Ok(false);
                }
            }
            if counts { Ok(true) } else { job(decoded, pieces) }
        }))
    }
}

struct Condition {
    path: FieldPath,
    test: Test,
    /// `!=`, `!~` and `missing`, which also hold where there is no value.
    is_negated: bool,
}

enum Test {
    Compare(fn(Ordering) -> bool, Value),
    Match(Regex, json::Printer<'static>),
    Exists,
}

/// The longer spellings come first.
const OPERATORS: [&str; 10] = ["==", "=~", "!=", "!~", "<=", ">=", "=", "<", ">", "~"];

impl Condition {
    fn parse(
        text: &str,
        Subject { schema, root }: &'static Subject,
        parser: ValueParser<'_>,
    ) -> Outcome<Self> {
        let (path, rest) = split_path(text.trim());
        let (path, rest) = (schema.path(root, path)?, rest.trim_start());
        let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it)).unwrap_or(rest);
        let value = rest[operator.len()..].trim_start();
        let refuse = |problem: &dyn std::fmt::Display| {
            Failure::usage(format_args!("in the condition on {path}: {problem}"))
        };
        let field = path.field().map(|it| it.get_map_value_field().unwrap_or(it));
        let compare = |test: fn(Ordering) -> bool| {
            let field = field.ok_or_else(|| refuse(&"the path ends at no field"))?;
            let [value] = parser
                .parse(&path, field, value)?
                .try_into()
                .map_err(|_| refuse(&"expected one value"))?;
            let is_ordered = value.as_singular().and_then(|it| compare(it, it)).is_some()
                || field.get_message_type().is_none();
            match is_ordered || ["==", "=", "!="].contains(&operator) {
                true => Ok(Test::Compare(test, value)),
                false => Err(refuse(&"messages of this type have no order")),
            }
        };
        let test = match operator {
            "==" | "=" | "!=" => compare(Ordering::is_eq)?,
            "<" => compare(Ordering::is_lt)?,
            "<=" => compare(Ordering::is_le)?,
            ">" => compare(Ordering::is_gt)?,
            ">=" => compare(Ordering::is_ge)?,
            "~" | "=~" | "!~" => {
                let unquoted =
                    ['"', '\''].iter().find_map(|&it| value.strip_prefix(it)?.strip_suffix(it));
                let printer = json::printer()
                    .using_type_registry(&schema.types)
                    .with_hex_fields(&schema.hex_fields);
                Test::Match(
                    Regex::new(unquoted.unwrap_or(value)).map_err(|it| refuse(&it))?,
                    printer,
                )
            }
            "" | "exists" | "missing" => Test::Exists,
            _ => {
                return Err(refuse(
                    &"expected one of == != < <= > >= ~ !~ and a value, or `exists` or `missing`",
                ));
            }
        };
        Ok(Self { is_negated: ["!=", "!~", "missing"].contains(&operator), path, test })
    }

    /// With several values it holds if it does for any.
    fn holds(&self, message: MessageRef<'_>) -> Result<bool> {
        let (mut holds, mut has_value) = (false, false);
        values::for_each_present(
            &self.path,
            message,
            matches!(self.test, Test::Exists),
            |value| {
                has_value = true;
                holds = holds || self.test.holds(self.path.field(), value)? != self.is_negated;
                Ok(())
            },
        )?;
        let is_plural = self.path.steps().contains(&Step::Each) || values::ends_at_list(&self.path);
        Ok(match self.test {
            Test::Exists => has_value != self.is_negated,
            _ => holds || (self.is_negated && !has_value && !is_plural),
        })
    }
}

impl Test {
    fn holds(&self, field: Option<&FieldDescriptor>, value: ValueRef<'_>) -> Result<bool> {
        Ok(match (self, values::unwrapped(value), field) {
            (Self::Exists, ..) => true,
            (Self::Compare(test, wanted), ..) => {
                let Some(wanted) = wanted.as_singular() else { return Ok(false) };
                let are_equal = value.as_message().is_some() && value == wanted;
                compare(value, wanted).or(are_equal.then_some(Ordering::Equal)).is_some_and(test)
            }
            (Self::Match(pattern, _), ValueRef::String(text), _) => pattern.is_match(text),
            (Self::Match(pattern, printer), _, Some(field)) => {
                pattern.is_match(printer.print_field_value(field, value)?.trim_matches('"'))
            }
            (Self::Match(..), ..) => false,
        })
    }
}

/// `None` for a NaN, and for messages that have no order.
fn compare(left: ValueRef<'_>, right: ValueRef<'_>) -> Option<Ordering> {
    use ValueRef::*;
    match (values::unwrapped(left), values::unwrapped(right)) {
        (Bool(a), Bool(b)) => a.partial_cmp(&b),
        (I32(a), I32(b)) | (Enum(_, a), Enum(_, b)) => a.partial_cmp(&b),
        (I64(a), I64(b)) => a.partial_cmp(&b),
        (U32(a), U32(b)) => a.partial_cmp(&b),
        (U64(a), U64(b)) => a.partial_cmp(&b),
        (F32(a), F32(b)) => a.partial_cmp(&b),
        (F64(a), F64(b)) => a.partial_cmp(&b),
        (String(a), String(b)) => a.partial_cmp(b),
        (Bytes(a), Bytes(b)) => a.partial_cmp(b),
        (Message(a), Message(b)) => {
            timestamps::compare(a, b).or_else(|_| durations::compare(a, b)).ok()
        }
        _ => None,
    }
}

/// A path ends at the first space or operator outside its brackets.
fn split_path(text: &str) -> (&str, &str) {
    let end =
        values::outside_brackets(text).find(|&(_, it)| it.is_whitespace() || "=!<>~".contains(it));
    text.split_at(end.map_or(text.len(), |(at, _)| at))
}
