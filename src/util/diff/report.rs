//! The differences that were found, as data and as text.

use std::fmt;

use crate::error::REDACTED;
use crate::reflect::{Field, Value, ValueRef};
use crate::text::{self, Printer, Redaction};
use crate::util::FieldPath;
use crate::util::any::Registries;
use crate::util::path::write_scalar;

/// The longest path that is always listed. Each difference repeats its path, so many deep ones
/// would make a report far larger than the messages. Longer paths share the budget `LONG_PATHS`.
const SHORT_PATH: usize = 128;
const LONG_PATHS: usize = 64 << 10;

/// The differences between two messages. `Display` gives a line for each:
///
/// ```text
/// modified: tensor.dtype: DT_FLOAT -> DT_HALF
/// added: op_inputs[2]: { name: "x" }
/// deleted: attrs["T"]: 7
/// ```
///
/// `Display` and `Debug` show the values of a sensitive field as `[REDACTED]`.
#[derive(Clone, Debug)]
pub struct Report<'r> {
    pub(super) differences: Vec<Difference>,
    omitted: usize,
    long_paths_len: usize,
    registries: Registries<'r>,
}

/// One difference between two messages.
#[derive(Clone, PartialEq, Eq)]
pub struct Difference {
    /// The path of the value that differs. Indexes are the left message's, except for an added
    /// element.
    pub path: FieldPath,
    /// How the value differs.
    pub change: Change,
    /// Whether the type of its message hides an unknown field from logs.
    pub(super) is_secret: bool,
}

/// How the right message differs from the left in one place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Only the right message has this value.
    Added(Value),
    /// Only the left message has this value.
    Deleted(Value),
    /// The left and the right value, which are not messages.
    Modified(Value, Value),
    /// The number of an unknown field of the message at the path, and its left and right values.
    Unknown(u32, Box<[Field; 2]>),
}

impl<'r> Report<'r> {
    pub(super) fn new(registries: Registries<'r>) -> Self {
        Self { differences: Vec::new(), omitted: 0, long_paths_len: 0, registries }
    }

    /// Charges a difference's path to the budget, and says whether to list it. If not, it is
    /// counted as omitted.
    pub(super) fn counts_towards_limit(&mut self, path_len: usize) -> bool {
        if path_len > SHORT_PATH {
            if self.long_paths_len >= LONG_PATHS {
                self.omitted += 1;
                return false;
            }
            self.long_paths_len += path_len;
        }
        true
    }

    /// Whether the messages are equal under the differencer's rules.
    pub fn is_empty(&self) -> bool {
        self.differences.is_empty()
    }

    /// The differences, by ascending field number.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// How many differences are not listed: those with long paths, once such paths have taken
    /// 64 KiB. [`Differencer::listing_all`](super::Differencer::listing_all) lists them too.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Registries { types, extensions } = self.registries;
        let printer = types.into_iter().fold(text::printer(), Printer::using_type_registry);
        let printer = extensions.into_iter().fold(printer, Printer::using_extension_registry);
        for difference in &self.differences {
            difference.write(f, &printer)?;
            f.write_str("\n")?;
        }
        match self.omitted {
            0 => Ok(()),
            count => writeln!(f, "and {count} more, with long paths"),
        }
    }
}

impl fmt::Debug for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Difference({self})")
    }
}

/// A line of a [`Report`], without its newline.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &text::printer())
    }
}

impl Difference {
    fn write(&self, f: &mut fmt::Formatter<'_>, printer: &Printer<'_>) -> fmt::Result {
        let secret = self.path.up_to_secret();
        let redaction = self.path.redaction();
        let path = secret.as_ref().unwrap_or(&self.path);
        let shown = |value: &Value| match secret.as_ref().and_then(FieldPath::field) {
            Some(field) => text::placeholder(field, value.as_singular()),
            None => Shown(value, printer, redaction).to_string(),
        };
        match &self.change {
            Change::Added(value) => write!(f, "added: {path}: {}", shown(value)),
            Change::Deleted(value) => write!(f, "deleted: {path}: {}", shown(value)),
            Change::Modified(left, right) => {
                write!(f, "modified: {path}: {} -> {}", shown(left), shown(right))
            }
            Change::Unknown(number, sides) => {
                let dot = if path.steps().is_empty() { "" } else { "." };
                let place = format!("{path}{dot}{number}");
                let is_hidden =
                    secret.is_some() || self.is_secret || redaction.hides_unknown(None, *number);
                let shown = |values| if is_hidden { REDACTED.to_owned() } else { values };
                match sides.each_ref().map(|side| unknown_values(side, printer).map(shown)) {
                    [None, Some(right)] => write!(f, "added: {place}: {right}"),
                    [Some(left), None] => write!(f, "deleted: {place}: {left}"),
                    sides => {
                        let [left, right] = sides.map(Option::unwrap_or_default);
                        write!(f, "modified: {place}: {left} -> {right}")
                    }
                }
            }
        }
    }
}

/// Displays a value that is not itself sensitive, with any sensitive fields inside it redacted.
struct Shown<'a>(&'a Value, &'a Printer<'a>, Redaction);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(value, printer, redaction) = *self;
        match value.as_singular() {
            Some(ValueRef::Message(message)) => {
                f.write_str(&braced(&printer.log_line(message, redaction)))
            }
            Some(scalar) => write_scalar(f, scalar),
            None => write!(f, "{value:?}"),
        }
    }
}

fn braced(fields: &str) -> String {
    if fields.is_empty() { "{ }".to_owned() } else { format!("{{ {fields} }}") }
}

/// The values of an unknown field, in brackets if there are several.
fn unknown_values(field: &Field, printer: &Printer<'_>) -> Option<String> {
    let printer = printer.emitting_single_line(true);
    let group = |set| printer.print_unknown_fields_to_string(set).unwrap_or_else(|_| "...".into());
    let quoted = |bytes| format!("\"{}\"", text::escape_bytes(bytes));
    let values: Vec<_> = (field.get_varint_list().iter().map(u64::to_string))
        .chain(field.get_fixed32_list().iter().map(|word| format!("{word:#010x}")))
        .chain(field.get_fixed64_list().iter().map(|word| format!("{word:#018x}")))
        .chain(field.get_length_delimited_list().iter().map(quoted))
        .chain(field.get_group_list().iter().map(|set| braced(&group(set))))
        .collect();
    match &values[..] {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(format!("[{}]", values.join(", "))),
    }
}
