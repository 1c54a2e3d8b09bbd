//! Lays out messages as text.

use super::{Printer, escape, lexer};
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::dynamic::DynamicMessage;
use crate::readable::numeral::{write_float, write_integer};
use crate::readable::{Depth, Label, Labels, Output, Payload};
use crate::reflect::{MapRef, MessageOrBuilder, MessageRef, ValueRef};
use crate::well_known::shape::{Shape, any_parts};
use crate::wire::raw::RawValue;
use crate::{Error, Result, stack};

pub(super) struct Writer<'a, 'w> {
    pub(super) options: &'a Printer<'a>,
    pub(super) out: &'a mut Output<'w>,
    pub(super) depth: Depth,
    payload: Payload,
    /// Whether a line has been written, so that in the short form a space must follow.
    has_begun: bool,
}

/// The name by which a declared field is printed: a group has that of its type.
#[inline(always)]
pub(super) fn name_of(field: &FieldDescriptor) -> &str {
    match field.get_type() == FieldType::Group && field.is_group_like() {
        true => field.message_type().get_name(),
        false => field.get_name(),
    }
}

/// The printed names of a type's fields.
#[inline(always)]
pub(super) fn labels(message_type: &Descriptor) -> &Labels {
    let label = |field| Label::new(name_of(field).as_bytes());
    message_type
        .caches()
        .text_labels
        .get_or_init(|| message_type.fields_by_rank().iter().map(label).collect())
}

impl<'a, 'w> Writer<'a, 'w> {
    pub(super) fn new(options: &'a Printer<'a>, out: &'a mut Output<'w>) -> Self {
        let depth = Depth::root(options.recursion_limit);
        Self { options, out, depth, payload: Payload::default(), has_begun: false }
    }

    #[inline(always)]
    pub(super) fn start_line(&mut self) {
        if !self.options.single_line {
            self.out.indent(self.depth.level);
        } else if std::mem::replace(&mut self.has_begun, true) {
            self.out.push(b' ');
        }
    }

    #[inline(always)]
    pub(super) fn end_line(&mut self) -> Result<()> {
        if !self.options.single_line {
            self.out.push(b'\n');
        }
        self.out.spill_if_full()
    }

    /// Ends the line with an opening brace, and puts what `contents` writes one level deeper.
    #[inline(always)]
    pub(super) fn block(&mut self, contents: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.depth;
        if self.options.elide && outer.levels_left() == 0 {
            self.out.put(" { ... }");
            return self.end_line();
        }
        self.depth = outer.deeper()?;
        self.out.put(" {");
        self.end_line()?;
        stack::descend_at(outer.level, || contents(self))?;
        self.depth = outer;
        self.start_line();
        self.out.push(b'}');
        self.end_line()
    }

    pub(super) fn message(&mut self, message: MessageRef<'_>) -> Result<()> {
        if self.options.types.is_some()
            && let Some((type_url, content)) = self.open_any(message)
        {
            self.start_line();
            self.bracketed(type_url);
            self.block(|writer| writer.message(content.as_message_ref()))?;
        } else {
            let owner = message.extras().is_some().then_some(message);
            for (field, value) in message.get_all_fields() {
                self.field(owner, field, value)?;
            }
        }
        match &*message.get_unknown_bytes() {
            unknown @ [_, ..] if self.options.unknown_fields => self.unknown(unknown),
            _ => Ok(()),
        }
    }

    /// The URL and the contents of `message`, if it is an `Any` that can be shown expanded.
    fn open_any<'m>(&mut self, message: MessageRef<'m>) -> Option<(&'m str, DynamicMessage)> {
        Shape::of(message.descriptor).filter(|&shape| shape == Shape::Any)?;
        let (type_url, value) = any_parts(message);
        let Printer { types, extensions, recursion_limit, lossless, .. } = *self.options;
        let content_type = types?.get_descriptor_for_type_url(type_url)?;
        let content = self.payload.open(content_type, value, extensions, recursion_limit).ok()?;
        let comes_back = |it: MessageRef<'_>| it.is_initialized() && it.to_byte_array() == value;
        let can_expand =
            lexer::is_type_url(type_url) && (!lossless || comes_back(content.as_message_ref()));
        can_expand.then_some((type_url, content))
    }

    /// `owner` is the field's message, if that may hold the raw bytes of a string.
    #[inline(always)]
    pub(super) fn field(
        &mut self,
        owner: Option<MessageRef<'_>>,
        field: &FieldDescriptor,
        value: ValueRef<'_>,
    ) -> Result<()> {
        let name = labels(field.get_containing_type()).get(field.rank()).and_then(Option::as_ref);
        let ValueRef::List(list) = value else { return self.element(owner, field, name, 0, value) };
        if let Some(map) = list.as_map() {
            return self.map(field, map);
        }
        for (index, value) in list.iter().enumerate() {
            self.element(owner, field, name, index, value)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn map(&mut self, field: &FieldDescriptor, map: MapRef<'_>) -> Result<()> {
        let entries = if self.options.lossless { map.iter().collect() } else { map.sorted() };
        for (key, value) in entries {
            self.start_line();
            self.out.put(field.get_name());
            self.block(|writer| {
                let mut parts = map.entry_type().fields_by_rank().iter().zip([key, value]);
                parts.try_for_each(|(part, value)| writer.field(None, part, value))
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn element(
        &mut self,
        owner: Option<MessageRef<'_>>,
        field: &FieldDescriptor,
        name: Option<&Label>,
        index: usize,
        value: ValueRef<'_>,
    ) -> Result<()> {
        self.start_line();
        if self.options.lossless {
            if let Some(bits) = unusual_nan(value) {
                return self.raw_field(field.get_number(), bits);
            }
            if let (Some(owner), ValueRef::String(text)) = (owner, value)
                && let Some(raw) = owner.raw_string(field, index, text)
            {
                return self.raw_string(field, raw);
            }
        }
        match name {
            Some(label) => label.write(self.out),
            None => self.name(field),
        }
        if let ValueRef::Message(child) = value {
            let step = || field.path_step(field.is_repeated().then_some(index));
            return self
                .block(|writer| writer.message(child))
                .map_err(|error| error.within(step()));
        }
        self.out.put(": ");
        self.value(value)?;
        self.end_line()
    }

    #[cold]
    fn raw_string(&mut self, field: &FieldDescriptor, raw: &[u8]) -> Result<()> {
        self.name(field);
        self.out.put(": ");
        self.quoted(raw, true)?;
        self.end_line()
    }

    #[inline(never)]
    fn name(&mut self, field: &FieldDescriptor) {
        if field.is_extension() {
            self.bracketed(field.printed_name())
        } else {
            self.out.put(name_of(field))
        }
    }

    #[inline(never)]
    fn bracketed(&mut self, name: &str) {
        ["[", name, "]"].into_iter().for_each(|part| self.out.put(part));
    }

    #[inline(always)]
    pub(super) fn value(&mut self, value: ValueRef<'_>) -> Result<()> {
        match value {
            ValueRef::Bool(flag) => self.out.put(if flag { "true" } else { "false" }),
            ValueRef::I32(number) => write_integer(self.out, number),
            ValueRef::I64(number) => write_integer(self.out, number),
            ValueRef::U32(number) => write_integer(self.out, number),
            ValueRef::U64(number) => write_integer(self.out, number),
            ValueRef::F32(number) => write_float(self.out, number),
            ValueRef::F64(number) => write_float(self.out, number),
            ValueRef::String(text) => {
                self.quoted(text.as_bytes(), self.options.escape_non_ascii)?
            }
            ValueRef::Bytes(bytes) => self.quoted(bytes, true)?,
            ValueRef::Enum(enum_type, number) => match enum_type.find_value_by_number(number) {
                Some(named) => self.out.put(named.get_name()),
                None => write_integer(self.out, number),
            },
            ValueRef::Message(message) => self.message(message)?,
            ValueRef::List(_) => {
                return Err(Error::illegal_argument("expected one value, found a list"));
            }
        }
        Ok(())
    }

    pub(super) fn quoted(&mut self, bytes: &[u8], as_ascii: bool) -> Result<()> {
        self.out.push(b'"');
        for piece in bytes.chunks(Output::PIECE) {
            match as_ascii {
                true => escape::write_ascii(self.out, piece),
                false => escape::write_unicode(self.out, piece),
            }
            self.out.spill_if_full()?;
        }
        self.out.push(b'"');
        Ok(())
    }
}

/// The bits of a NaN other than the one that `NaN` parses as.
fn unusual_nan(value: ValueRef<'_>) -> Option<RawValue<'static>> {
    match value {
        ValueRef::F32(it) if it.is_nan() && it.to_bits() != f32::NAN.to_bits() => {
            Some(RawValue::Fixed32(it.to_bits()))
        }
        ValueRef::F64(it) if it.is_nan() && it.to_bits() != f64::NAN.to_bits() => {
            Some(RawValue::Fixed64(it.to_bits()))
        }
        _ => None,
    }
}
