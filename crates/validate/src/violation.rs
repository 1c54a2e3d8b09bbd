//! The violations of a message, as data and as protovalidate's own message.

use std::fmt::{self, Write};
use std::sync::{Arc, LazyLock};

use protomirror::compile::Compiler;
use protomirror::descriptor::{Descriptor, OneofDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::reflect::ValueRef;
use protomirror::text;
use protomirror::util::Step;

use crate::rule::Rule;

/// What stands for a sensitive map's key, and for a message that was computed from a secret.
pub(crate) const REDACTED: &str = "[REDACTED]";

/// The wire form of protovalidate's result. A schema with the older rules does not have it.
static VIOLATIONS: LazyLock<Descriptor> = LazyLock::new(|| {
    let source = "package buf.validate; import 'google/protobuf/descriptor.proto';
        message Violations { repeated Violation violations = 1; }
        message Violation {
          optional FieldPath field = 5; optional FieldPath rule = 6;
          optional string rule_id = 2; optional string message = 3; optional bool for_key = 4;
        }
        message FieldPath { repeated FieldPathElement elements = 1; }
        message FieldPathElement {
          optional int32 field_number = 1; optional string field_name = 2;
          optional google.protobuf.FieldDescriptorProto.Type field_type = 3;
          optional google.protobuf.FieldDescriptorProto.Type key_type = 4;
          optional google.protobuf.FieldDescriptorProto.Type value_type = 5;
          oneof subscript { uint64 index = 6; bool bool_key = 7; int64 int_key = 8; uint64 uint_key = 9; string string_key = 10; }
        }";
    let compiled = Compiler::new().source("violations.proto", source).compile(["violations.proto"]);
    let pool = compiled.and_then(|it| it.to_pool()).expect("the source is valid");
    pool.find_message_type_by_name("buf.validate.Violations")
        .expect("the source declares it")
        .clone()
});

/// One rule that a message breaks. It has no value of the message but the keys on its path.
#[derive(Clone, Debug)]
pub struct Violation {
    pub(crate) steps: Vec<Step>,
    /// The oneof after the steps, if the rule is about one.
    pub(crate) oneof: Option<OneofDescriptor>,
    pub(crate) rule: Arc<Rule>,
    /// The text that a rule in CEL gave, in the place of its own message.
    pub(crate) computed: Option<String>,
    pub(crate) for_key: bool,
}

impl Violation {
    /// The rule's id, such as `string.min_len` or `required`.
    pub fn rule_id(&self) -> &str {
        &self.rule.id
    }

    /// What is wrong, such as `must be at least 3 characters`.
    pub fn message(&self) -> &str {
        self.computed.as_ref().unwrap_or(&self.rule.message)
    }

    /// The way from the root message to the value. [`Step::Each`] stands for a sensitive map's key.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The path of the field or oneof, such as `items[0].labels["gift"]`. It is empty for a rule of
    /// the root message.
    pub fn field_path(&self) -> String {
        let path = path_text(&self.steps);
        match &self.oneof {
            Some(oneof) if !path.is_empty() => format!("{path}.{}", oneof.get_name()),
            Some(oneof) => oneof.get_name().to_owned(),
            None => path,
        }
    }

    /// The path of the rule in its field's option, such as `repeated.items.string.email`.
    pub fn rule_path(&self) -> String {
        path_text(&self.rule.path)
    }

    /// Whether a map's key breaks the rule, and not its value.
    pub fn for_key(&self) -> bool {
        self.for_key
    }

    /// The fields of a `buf.validate.Violation`, in the text format.
    fn to_text(&self) -> String {
        let oneof = self
            .oneof
            .iter()
            .map(|it| format!("elements {{ field_name: {} }}", quoted(it.get_name())));
        let paths = [
            ("field", elements(&self.steps).chain(oneof).collect()),
            ("rule", String::from_iter(elements(&self.rule.path))),
        ];
        let paths = paths
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(name, it)| format!("{name} {{ {it} }} "));
        let (id, message) = (quoted(self.rule_id()), quoted(self.message()));
        let for_key = if self.for_key { "for_key: true" } else { "" };
        format!("{}rule_id: {id} message: {message} {for_key}", String::from_iter(paths))
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text::escape_bytes(text))
}

fn path_text(steps: &[Step]) -> String {
    steps.iter().fold(String::new(), |mut path, step| {
        let dot = if path.is_empty() { "" } else { "." };
        _ = match step {
            Step::Field(field) if field.is_extension() => {
                write!(path, "{dot}[{}]", field.get_full_name())
            }
            Step::Field(field) => write!(path, "{dot}{}", field.get_name()),
            Step::Index(index) => write!(path, "[{index}]"),
            Step::Key(key) => match key.as_singular() {
                Some(ValueRef::String(key)) => write!(path, "[{key:?}]"),
                key => key.map_or(Ok(()), |it| write!(path, "[{it}]")),
            },
            _ => write!(path, "{REDACTED}"),
        };
        path
    })
}

/// The `elements` of a `buf.validate.FieldPath`, in the text format.
fn elements(steps: &[Step]) -> impl Iterator<Item = String> {
    steps.iter().enumerate().filter_map(|(at, step)| {
        let Step::Field(field) = step else { return None };
        let type_of =
            |it: &protomirror::descriptor::FieldDescriptor| it.get_type().to_proto() as i32;
        let entry = field.get_map_key_field().zip(field.get_map_value_field());
        let types = entry
            .map(|(key, value)| {
                format!("key_type: {} value_type: {}", type_of(key), type_of(value))
            })
            .unwrap_or_default();
        let subscript = match steps.get(at + 1) {
            Some(Step::Index(index)) => format!("index: {index}"),
            Some(Step::Key(key)) => match key.as_singular()? {
                ValueRef::String(key) => format!("{types} string_key: {}", quoted(key)),
                key @ ValueRef::Bool(_) => format!("{types} bool_key: {key}"),
                key @ (ValueRef::U32(_) | ValueRef::U64(_)) => format!("{types} uint_key: {key}"),
                key => format!("{types} int_key: {key}"),
            },
            Some(Step::Each) => types,
            _ => String::new(),
        };
        let (number, name) = (field.get_number(), quoted(&path_text(&steps[at..=at])));
        Some(format!(
            "elements {{ field_number: {number} field_name: {name} field_type: {} {subscript} }}",
            type_of(field)
        ))
    })
}

/// As `items[0].sku: must be at least 3 characters [string.min_len]`.
impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, key) = (self.field_path(), if self.for_key { " (key)" } else { "" });
        if !path.is_empty() {
            write!(f, "{path}{key}: ")?;
        }
        write!(f, "{} [{}]", self.message(), self.rule_id())
    }
}

/// The violations of one message, up to the validator's [limit](crate::Validator::max_violations). It
/// dereferences to a slice of them, which is empty if the message is valid.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Violations {
    pub(crate) listed: Vec<Violation>,
    pub(crate) omitted: u64,
}

impl Violations {
    /// How many more there are than the limit lets through.
    pub fn omitted(&self) -> u64 {
        self.omitted
    }

    /// Keeps the first `len`, and counts the others as omitted.
    pub fn truncate(&mut self, len: usize) {
        self.omitted += self.listed.len().saturating_sub(len) as u64;
        self.listed.truncate(len);
    }

    /// The violations as a `buf.validate.Violations`. Any other type of that name parses its bytes.
    pub fn to_proto(&self) -> DynamicMessage {
        let text = String::from_iter(
            self.listed.iter().map(|it| format!("violations {{ {} }}", it.to_text())),
        );
        text::parser()
            .parse_dynamic(&VIOLATIONS, text)
            .expect("all that comes from outside is escaped")
    }
}

impl std::ops::Deref for Violations {
    type Target = [Violation];

    fn deref(&self) -> &[Violation] {
        &self.listed
    }
}

/// All of them on one line, with semicolons between.
impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = (self.omitted > 0).then(|| format!("and {} more", self.omitted));
        f.write_str(
            &Vec::from_iter(self.listed.iter().map(Violation::to_string).chain(more)).join("; "),
        )
    }
}

impl std::error::Error for Violations {}
