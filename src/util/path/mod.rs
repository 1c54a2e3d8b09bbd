//! Field paths, such as `items[0].sku`, which name the values below a message.

mod edit;
mod parse;
mod read;
mod trail;

use std::fmt;
use std::mem::discriminant;
use std::sync::Arc;

use super::any::{Opener, Registries};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::message::algorithm::check;
use crate::reflect::{ExtensionRegistry, MessageRef, Value, ValueRef};
use crate::text::{self, Redaction};
use crate::{Error, Result};

pub(super) use edit::owned_element;
#[cfg(feature = "query")]
pub(super) use parse::quoted_len;
pub(super) use trail::{StepRef, Trail};

/// A path from a message of one type to values below it, checked against the schema.
///
/// | Path | Leads to |
/// |---|---|
/// | `tensor.dtype` | a field of a field, by its name or its JSON name |
/// | `op_inputs[0]` | an element of a list |
/// | `tasks[7]`, `attrs["T"]`, `attrs[T]` | the value under a map's key |
/// | `op_inputs[*].tensor` | something in every element or value |
/// | `(pkg.ext).x` | an extension |
/// | `detail.(pkg.Type).x` | the contents of an `Any` |
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::util::FieldPath;
/// use protomirror::well_known::Struct;
///
/// let path = FieldPath::parse(Struct::get_descriptor(), "fields[size].number_value")?;
/// let mut builder = Struct::new_builder();
/// path.set(&mut builder, 2.5)?;
/// assert_eq!(path.get(&builder)?.and_then(|value| value.as_f64()), Some(2.5));
/// assert_eq!(path.to_string(), r#"fields["size"].number_value"#);
/// # Ok::<(), protomirror::Error>(())
/// ```
#[derive(Clone)]
pub struct FieldPath {
    root: Descriptor,
    steps: Vec<Step>,
    /// The extensions to parse inside an `Any`, if the path enters one.
    extensions: Option<Arc<ExtensionRegistry>>,
}

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// From a message to a field or an extension.
    Field(FieldDescriptor),
    /// From a list to an element.
    Index(usize),
    /// From a map to the value under a key.
    Key(Value),
    /// From a list to every element, or from a map to every value.
    Each,
    /// From an `Any` to its contents, which are of this type.
    Any(Descriptor),
}

impl FieldPath {
    fn new(root: &Descriptor, steps: Vec<Step>, known: Option<&ExtensionRegistry>) -> Self {
        let enters_any = steps.iter().any(|step| matches!(step, Step::Any(_)));
        let extensions = enters_any.then(|| {
            let mut registry = known.cloned().unwrap_or_default();
            for field in steps.iter().filter_map(Step::as_field).filter(|it| it.is_extension()) {
                registry.insert(field);
            }
            Arc::new(registry)
        });
        Self { root: root.clone(), steps, extensions }
    }

    /// The path of `steps`, each of which must suit what the one before leads to. Only
    /// [`parse`](Self::parse) makes a path into an `Any`.
    pub fn of_steps(root: &Descriptor, steps: impl IntoIterator<Item = Step>) -> Result<Self> {
        let path = Self::new(root, steps.into_iter().collect(), None);
        let is_key_of = |map: &FieldDescriptor, key: &Value| {
            let kind = discriminant(&map.entry_fields().0.get_default_value());
            key.as_singular().is_some_and(|it| discriminant(&it) == kind)
        };
        let (mut owner, mut list) = (Some(root), None::<&FieldDescriptor>);
        for (step, number) in path.steps.iter().zip(1..) {
            let field = match (step, list) {
                (Step::Field(field), _) if owner == Some(field.get_containing_type()) => field,
                (Step::Index(_), Some(list)) if !list.is_map_field() => list,
                (Step::Key(key), Some(map)) if map.is_map_field() && is_key_of(map, key) => map,
                (Step::Each, Some(list)) => list,
                _ => {
                    let problem =
                        format!("step {number} of the path does not suit what is before it");
                    return Err(Error::illegal_argument(problem));
                }
            };
            list = step.as_field().filter(|it| it.is_repeated());
            owner = value_field(field).get_message_type().filter(|_| list.is_none());
        }
        Ok(path)
    }

    /// The type of the message from which the path starts.
    pub fn root(&self) -> &Descriptor {
        &self.root
    }

    /// The steps, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The last field on the path. Only the empty path, which names the root, has none.
    pub fn field(&self) -> Option<&FieldDescriptor> {
        self.steps.iter().rev().find_map(Step::as_field)
    }

    /// The path to the message that holds the last [field](Self::field).
    pub fn parent(&self) -> Option<Self> {
        let end = self.steps.iter().rposition(|step| step.as_field().is_some())?;
        Some(Self { steps: self.steps[..end].to_vec(), ..self.clone() })
    }

    /// Whether the path may lead to several values: it has a `[*]`, or ends at a list or a map.
    pub fn is_plural(&self) -> bool {
        self.steps.contains(&Step::Each)
            || matches!(self.steps.last(), Some(Step::Field(it)) if it.is_repeated())
    }

    fn check_root(&self, message: MessageRef<'_>) -> Result<()> {
        check::message(&self.root, message)
    }

    fn opener(&self) -> Opener<'_> {
        Opener::new(Registries { types: None, extensions: self.extensions.as_deref() })
    }

    /// Names this path as the place of `error`.
    pub(super) fn locate(&self, error: Error) -> Error {
        match self.up_to_secret() {
            _ if self.steps.is_empty() => error,
            Some(shown) => error.redacted().within(shown.to_string()),
            None => error.within(self.to_string()),
        }
    }

    /// What a log hides inside the value at this path.
    pub(super) fn redaction(&self) -> Redaction {
        self.steps.iter().fold(Redaction::default().enter(&self.root), |outer, step| match step {
            Step::Field(field) => outer.enter_field(field),
            Step::Any(_) => Redaction::IN_ANY,
            _ => outer,
        })
    }

    /// The prefix of the path that a log may show, or `None` if no field on it is sensitive. It
    /// ends at the sensitive field, because a sensitive map's keys are secret too.
    pub(super) fn up_to_secret(&self) -> Option<Self> {
        let is_secret = |step: &Step| step.as_field().is_some_and(Redaction::hides);
        let mut end = self.steps.iter().position(is_secret)? + 1;
        end += usize::from(matches!(self.steps.get(end), Some(Step::Index(_))));
        Some(Self::new(&self.root, self.steps[..end].to_vec(), None))
    }
}

impl Step {
    fn as_field(&self) -> Option<&FieldDescriptor> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }
}

/// The field that describes one value of `field`: a map's value field, or else `field` itself.
pub(super) fn value_field(field: &FieldDescriptor) -> &FieldDescriptor {
    let entry = field.get_message_type().filter(|_| field.is_map_field());
    entry.and_then(|entry| entry.find_field_by_number(2)).unwrap_or(field)
}

/// Writes a value that is not a message as the text format does, but leaves letters of any script
/// readable.
pub(super) fn write_scalar(f: &mut fmt::Formatter<'_>, value: ValueRef<'_>) -> fmt::Result {
    let ValueRef::String(string) = value else {
        let mut printed = Vec::new();
        text::printer().print_field_value(value, &mut printed).map_err(|_| fmt::Error)?;
        return f.write_str(&String::from_utf8_lossy(&printed));
    };
    f.write_str("\"")?;
    for letter in string.chars() {
        match letter.is_alphanumeric() {
            true => write!(f, "{letter}")?,
            false => f.write_str(&text::escape_bytes(letter.encode_utf8(&mut [0; 4])))?,
        }
    }
    f.write_str("\"")
}

/// Prints the path as [`FieldPath::parse`] reads it.
impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.steps.iter().enumerate() {
            let dot = if position == 0 { "" } else { "." };
            match step {
                Step::Field(field) => write!(f, "{dot}{}", field.path_step(None))?,
                Step::Any(content_type) => write!(f, "{dot}({})", content_type.get_full_name())?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Each => f.write_str("[*]")?,
                Step::Key(key) => {
                    f.write_str("[")?;
                    key.as_singular().map_or(Ok(()), |key| write_scalar(f, key))?;
                    f.write_str("]")?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{self}", self.root.get_full_name())
    }
}

impl PartialEq for FieldPath {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && self.steps == other.steps
    }
}

impl Eq for FieldPath {}
