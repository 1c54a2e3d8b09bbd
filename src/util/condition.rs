//! Tests the values at a field path, as a filter on a stream of messages does.

use std::cmp::Ordering;
use std::fmt;

use regex::bytes::{Regex, RegexBuilder};

use super::path::{FieldPath, Step, quoted_len, value_field};
use super::value_parser::{ValueParser, invalid, is_secret, unquoted, wrapped_field};
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::reflect::{MessageOrBuilder, MessageRef, Value, ValueRef};
use crate::well_known::{WellKnown, durations, timestamps};
use crate::{Error, Refusal, Result, json};

/// One test of the values at a [`FieldPath`], parsed from text.
///
/// | Condition | Holds if a value |
/// |---|---|
/// | `PATH == VALUE` | equals the [typed value](ValueParser); also `!=`, `<`, `<=`, `>` and `>=` |
/// | `PATH ~ REGEX` | has a part that matches, or with `!~` has none |
/// | `PATH exists`, or `PATH` | is set, or with `missing` if none is |
///
/// A list, a map or a path with `[*]` passes if any of its values does. An unset scalar is compared
/// as its default. An unset message fails all but `!=`, `!~` and `missing`.
///
/// Bytes equal a value that spells them in the text format or in base64. A regular expression
/// searches a string or bytes themselves, bytes that JSON spells in hex as hex, and any other value
/// as JSON.
///
/// There is no `and` or `or`. A value that looks like further comparisons must be in quotes.
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::util::{Condition, ValueParser};
/// use protomirror::well_known::Api;
///
/// let parse = |text| Condition::parse(Api::get_descriptor(), text, ValueParser::default());
/// let api: Api = protomirror::text::parse("methods { name: 'Get' } methods { name: 'List' }")?;
/// assert!(parse("methods[*].name == List")?.holds(&api)?);
/// assert!(!parse("version exists")?.holds(&api)?);
/// assert!(parse("name == a or name == b").is_err());
/// # Ok::<(), protomirror::Error>(())
/// ```
#[derive(Clone)]
pub struct Condition<'r> {
    path: FieldPath,
    /// The path of the message that has the last field, if the test needs that field to be set.
    owner: Option<FieldPath>,
    test: Test<'r>,
    /// Whether the operator is `!=`, `!~` or `missing`, which also hold where there is no value.
    is_negated: bool,
    /// The verdict where the path leads to no value, or the text of its error.
    if_missing: Option<Result<bool, String>>,
}

#[derive(Clone)]
enum Test<'r> {
    /// Passes if the order against any of the values does. Only bytes may have two readings.
    Compare(Orders, Vec<Value>),
    Match {
        pattern: Regex,
        printer: json::Printer<'r>,
        is_hex: bool,
    },
    Exists,
}

/// Whether a value passes that is less than the operand, equal to it, or greater.
#[derive(Clone, Copy)]
struct Orders([bool; 3]);

impl Orders {
    fn of(test: impl Fn(Ordering) -> bool) -> Self {
        Self([Ordering::Less, Ordering::Equal, Ordering::Greater].map(test))
    }

    fn has(self, order: Option<Ordering>) -> bool {
        order.is_some_and(|it| self.0[(it as i8 + 1) as usize])
    }
}

/// The longer spellings come first.
const OPERATORS: [&str; 10] = ["==", "=~", "!=", "!~", "<=", ">=", "=", "<", ">", "~"];
const OPERATOR_LETTERS: [char; 5] = ['=', '!', '<', '>', '~'];

const EXPECTED_OPERATOR: &str =
    "expected one of == != < <= > >= ~ !~ and a value, or `exists` or `missing`";

impl<'r> Condition<'r> {
    /// Parses a condition on messages of type `root`. The path may name the extensions and types in
    /// the registries of `values`, or without any those that [`FieldPath::parse`] finds.
    pub fn parse(root: &Descriptor, text: &str, values: ValueParser<'r>) -> Result<Self> {
        let (path, rest) = FieldPath::split_prefix(text.trim());
        let path = match (values.text.extensions, values.text.types) {
            (None, None) => FieldPath::parse(root, path),
            (known, types) => {
                let (no_extensions, no_types) = Default::default();
                let (known, types) = (known.unwrap_or(&no_extensions), types.unwrap_or(&no_types));
                FieldPath::parse_with(root, path, known, types)
            }
        }?;
        let rest = rest.trim_start();
        let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it));
        let operand = &rest[operator.map_or(0, str::len)..];
        let field = path.field().ok_or_else(|| invalid("expected a path that ends at a field"))?;
        if operator.is_some() && operand.starts_with(OPERATOR_LETTERS) {
            let advice = "put a value that starts with one of = ! < > ~ in double quotes";
            return Err(invalid(format!("{EXPECTED_OPERATOR}; {advice}")));
        }
        if is_compound(root, value_field(field), operand.trim_start()) {
            return Err(invalid(
                "this looks like more than one comparison. If it is all one value, put it in \
                 double quotes: PATH == \"salt and pepper\"",
            )
            .with_refusal(Refusal::CompoundCondition));
        }
        let (operator, operand) = (operator.unwrap_or(rest), operand.trim_start());
        let order = |test| Test::order(test, &path, operand, &values);
        let test = match operator {
            "==" | "=" | "!=" => {
                Test::Compare(Orders::of(Ordering::is_eq), readings(&path, operand, &values)?)
            }
            "<" => order(Ordering::is_lt)?,
            "<=" => order(Ordering::is_le)?,
            ">" => order(Ordering::is_gt)?,
            ">=" => order(Ordering::is_ge)?,
            "~" | "=~" | "!~" => Test::pattern(&path, unquoted(operand), &values)?,
            "" | "exists" | "missing" => Test::Exists,
            _ => return Err(invalid(EXPECTED_OPERATOR)),
        };
        let needs_presence = matches!(path.steps().last(), Some(Step::Field(_)))
            && !field.is_repeated()
            && (matches!(test, Test::Exists) || field.get_message_type().is_some());
        let owner = path.parent().filter(|_| needs_presence);
        let is_negated = ["!=", "!~", "missing"].contains(&operator);
        Ok(Self { path, owner, test, is_negated, if_missing: None })
    }

    /// A comparison with `operand`, which a value passes if `accepts` holds for its order. That is
    /// `None` for a NaN, and for a value of another type. Any unset field is compared as its default.
    pub fn comparing(
        path: FieldPath,
        operand: ValueRef<'_>,
        accepts: impl Fn(Option<Ordering>) -> bool,
    ) -> Self {
        let is_negated = accepts(None);
        let orders = Orders::of(|it| accepts(Some(it)) != is_negated);
        let test = Test::Compare(orders, vec![operand.into()]);
        Self { path, owner: None, test, is_negated, if_missing: None }
    }

    /// Makes `outcome` the result where the path leads to no value: a key or an index is not there, or
    /// the last step is to a wrapper that is unset.
    #[must_use]
    pub fn if_missing(mut self, outcome: Result<bool>) -> Self {
        if let Some(Step::Field(last)) = self.path.steps().last()
            && !last.is_repeated()
            && last.get_message_type().and_then(wrapped_field).is_some()
        {
            self.owner = self.path.parent();
        }
        Self { if_missing: Some(outcome.map_err(|error| error.message().to_owned())), ..self }
    }

    /// Whether `message` passes. It fails if the message is of another type, or if an `Any` on the
    /// path is malformed.
    pub fn holds(&self, message: impl MessageOrBuilder) -> Result<bool> {
        let (mut passes, mut has_value) = (false, false);
        self.for_each_value(message.as_message_ref(), &mut |value| {
            has_value = true;
            passes = passes || self.test.passes(self.path.field(), value)? != self.is_negated;
            Ok(())
        })?;
        if !has_value && let Some(outcome) = &self.if_missing {
            return outcome.clone().map_err(Error::illegal_argument);
        }
        Ok(match self.test {
            Test::Exists => has_value != self.is_negated,
            _ => passes || (self.is_negated && !has_value && !self.path.is_plural()),
        })
    }

    /// The path of the values that are tested.
    pub fn path(&self) -> &FieldPath {
        &self.path
    }

    /// Whether the test is `exists` or `missing`.
    pub fn tests_presence(&self) -> bool {
        matches!(self.test, Test::Exists)
    }

    /// The one value that the condition compares with, taken out of its wrapper. It is `None` for
    /// other tests, and for bytes that have two readings.
    ///
    /// With [`accepts`](Self::accepts), it lets an index or a column be tested without messages.
    pub fn operand(&self) -> Option<ValueRef<'_>> {
        match &self.test {
            Test::Compare(_, readings) if readings.len() == 1 => {
                readings[0].as_singular().map(unwrapped)
            }
            _ => None,
        }
    }

    /// Whether a value passes if it has this order against the [`operand`](Self::operand). `None` is
    /// the order of a NaN. Without an operand, any value may pass.
    pub fn accepts(&self, order: Option<Ordering>) -> bool {
        match &self.test {
            Test::Compare(test, readings) if readings.len() == 1 => {
                test.has(order) != self.is_negated
            }
            _ => true,
        }
    }

    /// Visits the values to test. A list or a map stands for its values.
    fn for_each_value(
        &self,
        message: MessageRef<'_>,
        visit: &mut dyn FnMut(ValueRef<'_>) -> Result<()>,
    ) -> Result<()> {
        if let Some((owner, field)) = self.owner.as_ref().zip(self.path.field()) {
            return owner.for_each(message, |owner| match owner.as_message() {
                Some(owner) if owner.has_field(field)? => visit(owner.get_field(field)?),
                _ => Ok(()),
            });
        }
        self.path.for_each(message, |value| match value.as_list().map(|it| (it, it.as_map())) {
            Some((_, Some(map))) => map.iter().try_for_each(|(_, value)| visit(value)),
            Some((list, None)) => list.iter().try_for_each(&mut *visit),
            None => visit(value),
        })
    }
}

/// Shows only the field, since the value may be a secret.
impl fmt::Debug for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Condition").field("field", &self.path.field()).finish_non_exhaustive()
    }
}

impl<'r> Test<'r> {
    fn order(
        test: fn(Ordering) -> bool,
        path: &FieldPath,
        text: &str,
        values: &ValueParser<'_>,
    ) -> Result<Self> {
        let mut readings = readings(path, text, values)?;
        // Nearly any word is base64 that lacks its padding.
        readings.truncate(if unquoted(text).len().is_multiple_of(4) { 2 } else { 1 });
        if readings.len() > 1 {
            return Err(invalid(
                "these bytes may be text or base64; write them with an escape, as in \"\\x61bcd\"",
            ));
        }
        let message = readings[0].as_singular().and_then(|it| unwrapped(it).as_message());
        match message.map(|it| WellKnown::of(it.get_descriptor_for_type())) {
            None | Some(Some(WellKnown::Timestamp | WellKnown::Duration)) => {
                Ok(Self::Compare(Orders::of(test), readings))
            }
            Some(_) => Err(invalid("messages of this type have no order")),
        }
    }

    fn pattern(path: &FieldPath, text: &str, values: &ValueParser<'r>) -> Result<Self> {
        // Without Unicode, `.` and `\xff` each match one byte.
        let pattern =
            RegexBuilder::new(text).unicode(!path.field().is_some_and(holds_bytes)).build();
        let pattern = pattern.map_err(|error| match is_secret(path) {
            true => invalid("the regular expression is not valid"),
            false => invalid(error.to_string()),
        })?;
        let is_hex = path.field().is_some_and(|it| values.json.reads_hex(it));
        let printer = values.json.printer(false);
        Ok(Self::Match { pattern, printer, is_hex })
    }

    fn passes(&self, field: Option<&FieldDescriptor>, value: ValueRef<'_>) -> Result<bool> {
        Ok(match self {
            Self::Exists => true,
            Self::Compare(test, readings) => (readings.iter().filter_map(Value::as_singular))
                .any(|wanted| test.has(compare(value, wanted))),
            Self::Match { pattern, printer, is_hex } => match unwrapped(value) {
                ValueRef::String(text) => pattern.is_match(text.as_bytes()),
                ValueRef::Bytes(bytes) if !is_hex => pattern.is_match(bytes),
                _ => pattern.is_match(unquoted(&printer.print_value(field, value)?).as_bytes()),
            },
        })
    }
}

/// The values that `text` may mean. For bytes that includes its base64, in any form that JSON takes.
fn readings(path: &FieldPath, text: &str, values: &ValueParser<'_>) -> Result<Vec<Value>> {
    let mut readings = vec![values.parse_one(path, text)?];
    if path.field().is_some_and(|it| holds_bytes(it) && !values.json.reads_hex(it))
        && let Some(bytes) = json::decode_base64(unquoted(text))
        && !bytes.is_empty()
    {
        readings.push(ValueRef::Bytes(&bytes).into());
    }
    Ok(readings)
}

/// Whether the values of `field` are `bytes` or `BytesValue`s.
fn holds_bytes(field: &FieldDescriptor) -> bool {
    let field = value_field(field);
    field.get_message_type().and_then(wrapped_field).unwrap_or(field).get_type() == FieldType::Bytes
}

/// Whether an operand has `and`, `or`, `&&`, `||` or a second comparison outside its quotes.
/// Taking that for one value would find nothing, and say nothing.
fn is_compound(root: &Descriptor, field: &FieldDescriptor, operand: &str) -> bool {
    // In a bare string, an apostrophe is only a letter.
    let has_quotes = operand.starts_with(['"', '\'', '['])
        || field.get_message_type().is_some_and(|it| wrapped_field(it).is_none());
    let (mut bare, mut letters) = (String::new(), operand.chars());
    loop {
        match quoted_len(letters.as_str()).filter(|_| has_quotes) {
            Some(len) => {
                letters = letters.as_str()[len..].chars();
                bare.push('"');
            }
            None => match letters.next() {
                Some(letter) => bare.push(letter),
                None => break,
            },
        }
    }
    let joins = |word: &str| {
        let is_operator = word.chars().all(|it| OPERATOR_LETTERS.contains(&it)) && word != "!";
        is_operator || ["and", "or", "&", "|"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    let starts_comparison = |text: &str| {
        let (path, rest) = FieldPath::split_prefix(text);
        let is_test = |it: &&str| rest.trim_start().starts_with(it);
        OPERATORS.iter().chain(&["exists", "missing"]).any(is_test)
            && FieldPath::parse(root, path).is_ok()
    };
    let mut words =
        bare.split(|it: char| it.is_whitespace() || it == '(').filter(|it| !it.is_empty());
    let mut separators = bare.match_indices([' ', '\t', '\n', ',', ';', '&', '|', '(']);
    bare.contains("&&")
        || bare.contains("||")
        || (bare.contains(char::is_whitespace) && words.any(joins))
        || separators.any(|(at, _)| starts_comparison(&bare[at + 1..]))
}

/// The value inside a wrapper, or any other value as it is.
fn unwrapped(value: ValueRef<'_>) -> ValueRef<'_> {
    let wrapper = value.as_message();
    let inner =
        wrapper.and_then(|it| it.get_field(wrapped_field(it.get_descriptor_for_type())?).ok());
    inner.unwrap_or(value)
}

/// The order of two values of one field. A NaN has none, nor have unequal messages other than
/// times.
fn compare(left: ValueRef<'_>, right: ValueRef<'_>) -> Option<Ordering> {
    use ValueRef::*;
    match (unwrapped(left), unwrapped(right)) {
        (Bool(a), Bool(b)) => a.partial_cmp(&b),
        (I32(a), I32(b)) | (Enum(_, a), Enum(_, b)) => a.partial_cmp(&b),
        (I64(a), I64(b)) => a.partial_cmp(&b),
        (U32(a), U32(b)) => a.partial_cmp(&b),
        (U64(a), U64(b)) => a.partial_cmp(&b),
        (F32(a), F32(b)) => a.partial_cmp(&b),
        (F64(a), F64(b)) => a.partial_cmp(&b),
        (String(a), String(b)) => a.partial_cmp(b),
        (Bytes(a), Bytes(b)) => a.partial_cmp(b),
        (Message(a), Message(b)) => (timestamps::compare(a, b)
            .or_else(|_| durations::compare(a, b)))
        .ok()
        .or_else(|| (left == right).then_some(Ordering::Equal)),
        _ => None,
    }
}
