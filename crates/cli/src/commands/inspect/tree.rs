//! Shows one message's bytes as a tree, and goes on past damage where a length allows it.

use std::fmt::Display;

use anstyle::Style;
use protomirror::descriptor::{Descriptor, FieldDescriptor, FieldType};
use protomirror::wire::slice::RawValue;

use super::kubernetes::{self, ENVELOPE};
use super::scan::{self, RawField};
use super::sizes::{Node, Sizes};
use super::value;
use crate::failure::Outcome;
use crate::io::Output;
use crate::schema::Schema;
use crate::terminal::{CYAN, FAINT, PLAIN, RED};

/// How deep messages may be nested: the default recursion limit of every parser.
const MAX_DEPTH: usize = 100;

/// Prints the fields of one message, and adds their sizes to a table.
pub struct Tree<'a> {
    bytes: &'a [u8],
    output: &'a mut Output,
    sizes: &'a mut Sizes,
    schema: Option<&'a Schema>,
    /// The type of the object, if the message is Kubernetes' envelope around one of a known type.
    object_type: Option<&'a Descriptor>,
    shown_levels: usize,
    first_fault: Option<String>,
}

/// The message whose fields are being read.
#[derive(Clone, Copy)]
struct Scope<'a> {
    message_type: Option<&'a Descriptor>,
    node: Node,
    depth: usize,
    /// The field number of its end tag, if the message is a group.
    group: Option<u32>,
}

impl<'a> Tree<'a> {
    pub fn new(
        bytes: &'a [u8],
        output: &'a mut Output,
        sizes: &'a mut Sizes,
        shown_levels: usize,
    ) -> Self {
        Self {
            bytes,
            output,
            sizes,
            schema: None,
            object_type: None,
            shown_levels,
            first_fault: None,
        }
    }

    /// Prints the message, as the type given with `schema` if there is one. Gives the first fault.
    pub fn show(mut self, schema: Option<(&'a Schema, &'a Descriptor)>) -> Outcome<Option<String>> {
        let (mut fields, mut message_type) = (self.bytes, schema.map(|(_, root)| root));
        self.schema = schema.map(|(schema, _)| schema);
        if let Some(envelope) = fields.strip_prefix(kubernetes::MAGIC) {
            self.line(Some(fields), 0, "", (FAINT, &r#""k8s\000": Kubernetes' envelope follows"#))?;
            self.object_type = message_type.filter(|it| !kubernetes::is_envelope(it));
            (fields, message_type) = (envelope, Some(&*ENVELOPE));
        }
        self.sizes.count(Sizes::ROOT, self.bytes.len());
        self.fields(&mut fields, Scope { message_type, node: Sizes::ROOT, depth: 0, group: None })?;
        Ok(self.first_fault)
    }

    /// Prints fields up to the end of `rest` or of the group. Gives `false` after a fault that leaves
    /// the start of the next field unknown.
    fn fields(&mut self, rest: &mut &'a [u8], scope: Scope<'a>) -> Outcome<bool> {
        // In an `Any`, the type that its URL names.
        let mut content_type = None;
        while !rest.is_empty() {
            let start = *rest;
            let raw = match scan::field(rest) {
                Ok(RawField { number, value: RawValue::EndGroup, .. }) => {
                    if scope.group == Some(number) {
                        return Ok(true);
                    }
                    let problem = format_args!("group {number} ends, but is not open");
                    return self.give_up(start, scope, problem);
                }
                Ok(raw) => raw,
                Err(error) => return self.give_up(start, scope, error.message()),
            };
            let field = self.find_field(scope, raw.number).filter(|it| value::fits(it, raw.value));
            let mut message_type = field.and_then(FieldDescriptor::get_message_type);
            if let (Some(owner), RawValue::Delimited(body)) = (scope.message_type, raw.value) {
                match (owner.get_full_name(), raw.number) {
                    ("google.protobuf.Any", 1) => content_type = self.find_content_type(body),
                    ("google.protobuf.Any", 2) => message_type = content_type,
                    // The object may also be JSON.
                    _ if scope.depth == 0 && is_object(field) && !scan::are_text(body, false) => {
                        message_type = self.object_type;
                    }
                    _ => {}
                }
            }
            let node = self.sizes.child(scope.node, raw.number, field);
            let inner = Scope { message_type, node, depth: scope.depth + 1, group: None };
            let can_go_on = self.field(start, rest, (raw, field), inner)?;
            self.sizes.count(node, start.len() - rest.len());
            if !can_go_on {
                return Ok(false);
            }
        }
        if let Some(number) = scope.group {
            self.fault(rest, scope, format_args!("the input ends inside group {number}"))?;
        }
        Ok(scope.group.is_none())
    }

    /// Prints the field whose tag is at `start`. `inner` is the scope of the fields inside it. The
    /// result is as for [`Self::fields`].
    fn field(
        &mut self,
        start: &[u8],
        rest: &mut &'a [u8],
        (RawField { number, value: raw, missing }, field): (RawField<'a>, Option<&FieldDescriptor>),
        inner: Scope<'a>,
    ) -> Outcome<bool> {
        let depth = inner.depth - 1;
        let here = Scope { depth, ..inner };
        let is_shown = depth < self.shown_levels;
        let has_schema = self.schema.is_some();
        let name = || match (field, has_schema) {
            (Some(field), _) => format!("{number} {}", super::sizes::name_of(field)),
            (None, true) => format!("{number} ?"),
            (None, false) => number.to_string(),
        };
        let label = if is_shown { name() } else { String::new() };
        let is_too_deep = inner.depth > MAX_DEPTH;
        let too_deep = format_args!("messages are nested more than {MAX_DEPTH} deep");
        let len_of = |body: &[u8]| body.len() as u64 + missing;
        match raw {
            RawValue::StartGroup if is_too_deep => return self.give_up(start, here, too_deep),
            RawValue::StartGroup => {
                self.line(Some(start), depth, &label, (FAINT, &" { group"))?;
                let is_closed = self.fields(rest, Scope { group: Some(number), ..inner })?;
                self.line(None, depth, "", (FAINT, &"}"))?;
                return Ok(is_closed);
            }
            RawValue::Delimited(_) if is_too_deep && inner.message_type.is_some() => {
                self.fault(start, here, too_deep)?;
            }
            // etcd's values and the events of a watch hold envelopes in fields of bytes.
            RawValue::Delimited(body)
                if body.starts_with(kubernetes::MAGIC)
                    && field.is_none_or(|it| it.get_type() == FieldType::Bytes)
                    && !is_too_deep
                    && scan::are_fields(&body[kubernetes::MAGIC.len()..], missing > 0) =>
            {
                let head = format!(" {{ {} bytes, Kubernetes' envelope", len_of(body));
                self.line(Some(start), depth, &label, (FAINT, &head))?;
                let inner = Scope { message_type: Some(&*ENVELOPE), ..inner };
                self.fields(&mut &body[kubernetes::MAGIC.len()..], inner)?;
                self.line(None, depth, "", (FAINT, &"}"))?;
            }
            RawValue::Delimited(body)
                if inner.message_type.is_some()
                    || ((field.is_none() || is_object(field))
                        && !is_too_deep
                        && is_message(body, missing > 0)) =>
            {
                let head = format!(" {{ {} bytes", len_of(body));
                self.line(Some(start), depth, &label, (FAINT, &head))?;
                self.fields(&mut { body }, inner)?;
                self.line(None, depth, "", (FAINT, &"}"))?;
            }
            _ if !is_shown && value::is_sound(field, raw) => {}
            _ => match value::show(field, raw, missing > 0) {
                Ok(value) => {
                    self.line(Some(start), depth, &label, (PLAIN, &format_args!(": {value}")))?
                }
                Err(problem) => {
                    let value = format!(": {}", value::guess(raw));
                    self.line(Some(start), depth, &label, (PLAIN, &value))?;
                    self.fault(start, here, format_args!("{}: {problem}", name()))?
                }
            },
        }
        if let (RawValue::Delimited(body), 1..) = (raw, missing) {
            let (len, found) = (len_of(body), body.len());
            self.fault(
                start,
                here,
                format_args!("field {number} declares {len} bytes, but {found} remain"),
            )?;
        }
        Ok(true)
    }

    fn find_field(&self, scope: Scope<'a>, number: u32) -> Option<&'a FieldDescriptor> {
        let owner = scope.message_type?;
        let extension = || self.schema?.extensions.find_extension_by_number(owner, number);
        owner.find_field_by_number(number).or_else(extension)
    }

    fn find_content_type(&self, url: &[u8]) -> Option<&'a Descriptor> {
        self.schema?.types.get_descriptor_for_type_url(str::from_utf8(url).ok()?)
    }

    fn offset_of(&self, part: &[u8]) -> usize {
        part.as_ptr().addr() - self.bytes.as_ptr().addr()
    }

    /// Prints one line of the tree, with the offset of `at` in its margin.
    fn line(
        &mut self,
        at: Option<&[u8]>,
        depth: usize,
        label: &str,
        rest: (Style, &dyn Display),
    ) -> Outcome<()> {
        if depth >= self.shown_levels {
            return Ok(());
        }
        let offset = at.map(|at| self.offset_of(at).to_string()).unwrap_or_default();
        let width = self.bytes.len().max(1).ilog10() as usize + 1;
        let margin = format_args!("{offset:>width$}  {:indent$}", "", indent = 2 * depth);
        self.output.line(&[(FAINT, &margin), (CYAN, &label), rest])
    }

    /// Prints a line of damage, and keeps the first for the error.
    fn fault(&mut self, at: &[u8], scope: Scope<'_>, problem: impl Display) -> Outcome<()> {
        let offset = self.offset_of(at);
        self.first_fault.get_or_insert_with(|| match self.sizes.path(scope.node) {
            path if path.is_empty() => format!("{problem} (at offset {offset})"),
            path => format!("{problem} (at offset {offset}, in {path})"),
        });
        self.line(Some(at), scope.depth, "", (RED, &format_args!("damage: {problem}")))
    }

    /// Reports a fault after which no field can be found, and shows what is left.
    fn give_up(&mut self, rest: &[u8], scope: Scope<'_>, problem: impl Display) -> Outcome<bool> {
        self.fault(rest, scope, problem)?;
        let unread = value::guess(RawValue::Delimited(rest));
        self.line(Some(rest), scope.depth, "", (FAINT, &format_args!("unread: {unread}")))?;
        Ok(false)
    }
}

/// Whether `field` holds the object in Kubernetes' envelope.
fn is_object(field: Option<&FieldDescriptor>) -> bool {
    field.is_some_and(|it| {
        it.get_number() == kubernetes::OBJECT_FIELD
            && kubernetes::is_envelope(it.get_containing_type())
    })
}

/// Guesses whether bytes of no known type are a message.
fn is_message(body: &[u8], is_cut_off: bool) -> bool {
    !scan::are_text(body, is_cut_off) && scan::are_fields(body, is_cut_off)
}
