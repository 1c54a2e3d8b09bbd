//! The differences that were found, as data and as text.

use std::fmt;

use crate::reflect::{Field, Value, ValueRef};
use crate::text::{self, Printer};
use crate::util::FieldPath;
use crate::util::any::Registries;
use crate::util::path::write_scalar;

/// The differences between two messages. `Display` gives a line for each:
///
/// ```text
/// modified: tensor.dtype: DT_FLOAT -> DT_HALF
/// added: op_inputs[2]: { name: "x" }
/// deleted: attrs["T"]: 7
/// ```
#[derive(Clone, Debug)]
pub struct Report<'r> {
    pub(super) differences: Vec<Difference>,
    pub(super) registries: Registries<'r>,
}

/// One difference between two messages.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Where it is. Indexes are those of the left message, except that of an added element.
    pub path: FieldPath,
    /// What it is.
    pub change: Change,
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

impl Report<'_> {
    /// Whether the messages are equal under the differencer's rules.
    pub fn is_empty(&self) -> bool {
        self.differences.is_empty()
    }

    /// The differences, by ascending field number.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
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
        Ok(())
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
        let path = &self.path;
        let shown = |value| Shown(value, printer);
        match &self.change {
            Change::Added(value) => write!(f, "added: {path}: {}", shown(value)),
            Change::Deleted(value) => write!(f, "deleted: {path}: {}", shown(value)),
            Change::Modified(left, right) => {
                write!(f, "modified: {path}: {} -> {}", shown(left), shown(right))
            }
            Change::Unknown(number, sides) => {
                let dot = if path.steps().is_empty() { "" } else { "." };
                let place = format!("{path}{dot}{number}");
                match sides.each_ref().map(|side| unknown_values(side, printer)) {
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

struct Shown<'a>(&'a Value, &'a Printer<'a>);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.as_singular() {
            Some(ValueRef::Message(message)) => {
                f.write_str(&braced(&self.1.short_debug_string(message)))
            }
            Some(scalar) => write_scalar(f, scalar),
            None => write!(f, "{:?}", self.0),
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
