//! Shows one message's bytes as a tree, and goes on past damage where a length allows it.

use std::fmt::Display;

use anstyle::Style;
use protomirror::descriptor::{Descriptor, FieldDescriptor};

use super::scan::{self, Raw};
use super::sizes::{Node, Sizes};
use super::value;
use crate::failure::Outcome;
use crate::io::Output;
use crate::schema::Schema;
use crate::terminal::{CYAN, FAINT, PLAIN, RED};

/// The default limit of every parser.
const MAX_DEPTH: usize = 100;

pub struct Tree<'a> {
    bytes: &'a [u8],
    output: &'a mut Output,
    sizes: &'a mut Sizes,
    schema: Option<&'a Schema>,
    shown_levels: usize,
    first_fault: Option<String>,
}

/// The message whose fields are being read.
#[derive(Clone, Copy)]
struct Scope<'a> {
    message_type: Option<&'a Descriptor>,
    node: Node,
    depth: usize,
    /// The number whose end tag closes it, if it is a group.
    group: Option<u32>,
}

impl<'a> Tree<'a> {
    pub fn new(
        bytes: &'a [u8],
        output: &'a mut Output,
        sizes: &'a mut Sizes,
        shown_levels: usize,
    ) -> Self {
        Self { bytes, output, sizes, schema: None, shown_levels, first_fault: None }
    }

    /// Gives the first fault, if there is one.
    pub fn show(mut self, schema: Option<(&'a Schema, &'a Descriptor)>) -> Outcome<Option<String>> {
        let message_type;
        (self.schema, message_type) = schema.unzip();
        self.sizes.count(Sizes::ROOT, self.bytes.len());
        self.fields(
            &mut { self.bytes },
            Scope { message_type, node: Sizes::ROOT, depth: 0, group: None },
        )?;
        Ok(self.first_fault)
    }

    /// Reads to the end of `rest` or of the group. Gives `false` if it has lost its way.
    fn fields(&mut self, rest: &mut &'a [u8], scope: Scope<'a>) -> Outcome<bool> {
        // In an Any, the type that the URL names.
        let mut content_type = None;
        while !rest.is_empty() {
            let start = *rest;
            let (number, raw) = match scan::field(rest) {
                Ok((number, Raw::EndGroup)) if scope.group == Some(number) => return Ok(true),
                Ok((number, Raw::EndGroup)) => {
                    return self.give_up(
                        start,
                        scope,
                        format_args!("group {number} ends, but is not open"),
                    );
                }
                Ok(field) => field,
                Err(error) => return self.give_up(start, scope, error.message()),
            };
            let field = self.find_field(scope, number).filter(|field| value::fits(field, raw));
            let mut message_type = field.and_then(FieldDescriptor::get_message_type);
            if scope.message_type.is_some_and(|it| it.get_full_name() == "google.protobuf.Any") {
                match (number, raw) {
                    (1, Raw::Delimited(url, _)) => content_type = self.find_content_type(url),
                    (2, Raw::Delimited(..)) => message_type = content_type,
                    _ => {}
                }
            }
            let node = self.sizes.child(scope.node, number, field);
            let inner = Scope { message_type, node, depth: scope.depth + 1, group: None };
            let can_go_on = self.field(start, rest, (number, field, raw), inner)?;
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

    /// Shows a field whose tag is at `start`. `inner` is the scope of what it holds.
    fn field(
        &mut self,
        start: &[u8],
        rest: &mut &'a [u8],
        (number, field, raw): (u32, Option<&FieldDescriptor>, Raw<'a>),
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
        match raw {
            Raw::StartGroup if is_too_deep => return self.give_up(start, here, too_deep),
            Raw::StartGroup => {
                self.line(Some(start), depth, &label, (FAINT, &" { group"))?;
                let is_closed = self.fields(rest, Scope { group: Some(number), ..inner })?;
                self.line(None, depth, "", (FAINT, &"}"))?;
                return Ok(is_closed);
            }
            Raw::Delimited(..) if is_too_deep && inner.message_type.is_some() => {
                self.fault(start, here, too_deep)?;
            }
            Raw::Delimited(body, len)
                if inner.message_type.is_some()
                    || (field.is_none() && !is_too_deep && is_message(body, len)) =>
            {
                self.line(Some(start), depth, &label, (FAINT, &format_args!(" {{ {len} bytes")))?;
                self.fields(&mut { body }, inner)?;
                self.line(None, depth, "", (FAINT, &"}"))?;
            }
            _ if !is_shown && value::is_sound(field, raw) => {}
            _ => match value::show(field, raw) {
                Ok(value) => {
                    self.line(Some(start), depth, &label, (PLAIN, &format_args!(": {value}")))?
                }
                Err(problem) => self.fault(start, here, format_args!("{}: {problem}", name()))?,
            },
        }
        if let Raw::Delimited(body, len) = raw
            && (body.len() as u64) < len
        {
            let found = body.len();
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
        let unread = value::guess(Raw::Delimited(rest, 0));
        self.line(Some(rest), scope.depth, "", (FAINT, &format_args!("unread: {unread}")))?;
        Ok(false)
    }
}

/// The guess for bytes of no known type.
fn is_message(body: &[u8], declared: u64) -> bool {
    let is_cut_off = (body.len() as u64) < declared;
    !scan::are_text(body, is_cut_off) && scan::are_fields(body, is_cut_off)
}
