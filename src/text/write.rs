//! Lays out messages as text.

use super::{Printer, Redaction, escape, lexer, logs};
use crate::descriptor::{
    Descriptor, EnumDescriptor, FieldDescriptor, FieldType, FileDescriptor, cached,
};
use crate::dynamic::DynamicMessage;
use crate::message::value::Numbers;
use crate::reflect::{ListRef, MapRef, MessageOrBuilder, MessageRef, ValueRef};
use crate::textual::numeral::{self, Numeral, Quotes};
use crate::textual::{
    AnyBytes, Appender, Depth, EnumNames, Output, PaddedName, PaddedNames, entry_of,
};
use crate::well_known::recognize::{WellKnown, any_parts};
use crate::wire::raw::RawValue;
use crate::{Error, Result, stack};

pub(super) struct Writer<'a, 'w> {
    pub(super) options: &'a Printer<'a>,
    pub(super) out: &'a mut Output<'w>,
    pub(super) depth: Depth,
    /// What to hide in the current message, if the options say to redact.
    pub(super) redaction: Redaction,
    /// In a log, the file of the outermost message, in which the type of an `Any` is looked for.
    schema: Option<FileDescriptor>,
    any_bytes: AnyBytes,
    /// Whether a line has been written, so that in the short form a space must follow.
    has_begun: bool,
}

/// The name by which a declared field is printed: a group has that of its type.
#[inline]
pub(crate) fn name_of(field: &FieldDescriptor) -> &str {
    match field.get_type() == FieldType::Group && field.is_group_like() {
        true => field.message_type().get_name(),
        false => field.get_name(),
    }
}

/// The printed names of a type's fields.
#[inline]
pub(super) fn padded_names(message_type: &Descriptor) -> &PaddedNames {
    let padded_name = |field| PaddedName::new(name_of(field).as_bytes());
    message_type.cache().get_or_init::<Box<PaddedNames>>(|| {
        message_type.fields_by_rank().iter().map(padded_name).collect()
    })
}

impl<'a, 'w> Writer<'a, 'w> {
    #[inline]
    pub(super) fn new(options: &'a Printer<'a>, out: &'a mut Output<'w>) -> Self {
        let depth = Depth::root(options.recursion_limit);
        let (redaction, any_bytes) = Default::default();
        Self { options, out, depth, redaction, schema: None, any_bytes, has_begun: false }
    }

    /// The number of spaces before the next line, which counts as begun.
    #[inline]
    fn lead(&mut self) -> usize {
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        if self.options.single_line { has_begun.into() } else { 2 * self.depth.level as usize }
    }

    /// Starts a line. The appender can take a name, a number and the line's end.
    #[inline]
    fn line(&mut self) -> Appender<'_> {
        let lead = self.lead();
        let mut appender = self.out.appender(lead + PaddedName::MAX_LEN + numeral::MAX_LEN);
        appender.spaces(lead);
        appender
    }

    pub(super) fn start_line(&mut self) {
        self.line();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end_line(&mut self) -> Result<()> {
        if !self.options.single_line {
            self.out.push(b'\n');
        }
        self.out.spill_if_full()
    }

    /// Ends the line with an opening brace, and puts what `contents` writes one level deeper.
    #[cfg_attr(not(debug_assertions), inline(always))]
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
        self.line().byte(b'}');
        self.end_line()
    }

    pub(super) fn message(&mut self, message: &MessageRef<'_>) -> Result<()> {
        let outer = self.redaction;
        if self.options.redact {
            self.redaction = outer.enter(message.descriptor);
            self.schema.get_or_insert_with(|| message.descriptor.get_file().clone());
        }
        if (self.options.types.is_some() || self.options.redact)
            && let Some((type_url, content)) = self.open_any(*message)
        {
            self.start_line();
            self.bracketed(type_url);
            self.block(|writer| writer.message(&content.as_message_ref()))?;
        } else {
            let padded_names = padded_names(message.descriptor);
            message.try_each_field(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |(field, value)| {
                    self.named_field(
                        Some(message),
                        entry_of(field, padded_names).and_then(Option::as_ref),
                        field,
                        value,
                    )
                },
            )?;
        }
        match &*message.get_unknown_bytes() {
            unknown @ [_, ..] if self.options.unknown_fields => {
                self.unknown(Some(message.descriptor), unknown)?
            }
            _ => {}
        }
        self.redaction = outer;
        Ok(())
    }

    /// The URL and the contents of `message`, if it is an `Any` that can be shown expanded.
    fn open_any<'m>(&mut self, message: MessageRef<'m>) -> Option<(&'m str, DynamicMessage)> {
        WellKnown::of(message.descriptor).filter(|&kind| kind == WellKnown::Any)?;
        let (type_url, value) = any_parts(message);
        let Printer { types, extensions, recursion_limit, lossless, .. } = *self.options;
        let content_type = (types.and_then(|types| types.get_descriptor_for_type_url(type_url)))
            .or_else(|| logs::find_type(self.schema.as_ref()?, type_url))?;
        let content = self.any_bytes.open(content_type, value, extensions, recursion_limit).ok()?;
        let comes_back = |it: MessageRef<'_>| {
            it.is_initialized() && it.try_to_byte_array().is_ok_and(|it| it == value)
        };
        let can_expand =
            lexer::is_type_url(type_url) && (!lossless || comes_back(content.as_message_ref()));
        can_expand.then_some((type_url, content))
    }

    /// Writes a field whose message is not at hand.
    pub(super) fn field(&mut self, field: &FieldDescriptor, value: ValueRef<'_>) -> Result<()> {
        let name =
            padded_names(field.get_containing_type()).get(field.rank()).and_then(Option::as_ref);
        if self.options.redact {
            self.redaction = self.redaction.enter_field(field);
        }
        self.named_field(None, name, field, &value)
    }

    /// `owner` is the field's message, which may hold the raw bytes of a string.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn named_field(
        &mut self,
        owner: Option<&MessageRef<'_>>,
        name: Option<&PaddedName>,
        field: &FieldDescriptor,
        value: &ValueRef<'_>,
    ) -> Result<()> {
        if self.options.redact && Redaction::hides(field) {
            self.start_line_by_name(field, ": ");
            self.out.put(logs::placeholder(field, Some(*value)));
            return self.end_line();
        }
        let ValueRef::List(list) = value else { return self.element(owner, field, name, 0, value) };
        if self.options.short_repeated && self.fits_short_form(field, list) {
            return self.short_list(owner, field, list);
        }
        match (name, list.as_numbers()) {
            (Some(name), Some(Numbers::I32(numbers))) => self.numbers(name, numbers),
            (Some(name), Some(Numbers::U32(numbers))) => self.numbers(name, numbers),
            (Some(name), Some(Numbers::I64(numbers))) => self.numbers(name, numbers),
            (Some(name), Some(Numbers::U64(numbers))) => self.numbers(name, numbers),
            // A NaN may have bits to keep.
            _ if self.options.lossless => self.list(owner, field, name, list),
            (Some(name), Some(Numbers::F32(numbers))) => self.numbers(name, numbers),
            (Some(name), Some(Numbers::F64(numbers))) => self.numbers(name, numbers),
            _ => self.list(owner, field, name, list),
        }
    }

    fn fits_short_form(&self, field: &FieldDescriptor, list: &ListRef<'_>) -> bool {
        field.get_message_type().is_none()
            && !(self.options.lossless && list.iter().any(|it| unusual_nan(&it).is_some()))
    }

    #[inline(never)]
    fn short_list(
        &mut self,
        owner: Option<&MessageRef<'_>>,
        field: &FieldDescriptor,
        list: &ListRef<'_>,
    ) -> Result<()> {
        let owner = owner.filter(|_| self.options.lossless || !self.options.lossy_strings);
        self.start_line_by_name(field, ": [");
        for (index, value) in list.iter().enumerate() {
            self.out.put(if index == 0 { "" } else { ", " });
            self.value(&owner.map_or(value, |owner| owner.raw_as_bytes(field, value)))?;
            self.out.spill_if_full()?;
        }
        self.out.push(b']');
        self.end_line()
    }

    fn numbers(&mut self, name: &PaddedName, numbers: &[impl Numeral]) -> Result<()> {
        self.lines(name, numbers, |number, appender| number.write(appender))
    }

    /// Writes a line for each value, which is no longer than a number.
    #[inline(never)]
    fn lines<T: Copy>(
        &mut self,
        name: &PaddedName,
        values: &[T],
        write: impl Fn(T, &mut Appender<'_>),
    ) -> Result<()> {
        let (mut lead, later_lead, ends_line) =
            (self.lead(), self.lead(), !self.options.single_line);
        for batch in values.chunks(numeral::AT_A_TIME) {
            let mut appender = self
                .out
                .appender(batch.len() * (later_lead + PaddedName::MAX_LEN + 3 + numeral::MAX_LEN));
            for &value in batch {
                appender.spaces(std::mem::replace(&mut lead, later_lead));
                name.write(&mut appender);
                appender.padded(b": ", 2);
                write(value, &mut appender);
                appender.byte_if(b'\n', ends_line);
            }
            drop(appender);
            self.out.spill_if_full()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn list(
        &mut self,
        owner: Option<&MessageRef<'_>>,
        field: &FieldDescriptor,
        name: Option<&PaddedName>,
        list: &ListRef<'_>,
    ) -> Result<()> {
        if let Some(map) = list.as_map() {
            return self.map(field, name, map);
        }
        if let (Some(name), Some(enum_type), Some(numbers)) =
            (name, field.get_enum_type(), list.as_slice_of())
            && let names = EnumNames::of(enum_type)
            && numbers.iter().all(|&number| names.padded_name(number).is_some())
        {
            return self.lines(name, numbers, |number, appender| {
                names.padded_name(number).iter().for_each(|it| it.write(appender))
            });
        }
        for (index, value) in list.iter().enumerate() {
            self.element(owner, field, name, index, &value)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn map(
        &mut self,
        field: &FieldDescriptor,
        name: Option<&PaddedName>,
        map: MapRef<'_>,
    ) -> Result<()> {
        match self.options.lossless {
            true => map.iter().try_for_each(|entry| self.entry(field, name, &entry)),
            false => map.sorted().iter().try_for_each(|entry| self.entry(field, name, entry)),
        }
    }

    #[inline(never)]
    fn entry(
        &mut self,
        field: &FieldDescriptor,
        name: Option<&PaddedName>,
        (key, value): &(ValueRef<'_>, ValueRef<'_>),
    ) -> Result<()> {
        match name {
            Some(padded_name) => padded_name.write(&mut self.line()),
            None => self.start_line_by_name(field, ""),
        }
        let (names, (key_field, value_field)) =
            (padded_names(field.message_type()), field.entry_fields());
        self.block(|writer| {
            writer.element(None, key_field, names[0].as_ref(), 0, key)?;
            writer.element(None, value_field, names[1].as_ref(), 0, value)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element(
        &mut self,
        owner: Option<&MessageRef<'_>>,
        field: &FieldDescriptor,
        name: Option<&PaddedName>,
        index: usize,
        value: &ValueRef<'_>,
    ) -> Result<()> {
        if self.options.lossless
            && let Some(bits) = unusual_nan(value)
        {
            self.start_line();
            return self.raw_field(field.get_number(), bits);
        }
        if let (Some(owner), ValueRef::String(text)) = (owner, value)
            && !field.needs_utf8_check()
            && (self.options.lossless || !self.options.lossy_strings)
            && let Some(raw) = owner.raw_string(field, text)
        {
            return self.raw_string(field, raw);
        }
        let colon = if let ValueRef::Message(_) = value { "" } else { ": " };
        match name {
            Some(padded_name) => {
                let mut appender = self.line();
                padded_name.write(&mut appender);
                appender.padded(b": ", colon.len());
                if numeral::write_if_number(&mut appender, value, Quotes::Never) {
                    drop(appender);
                    return self.end_line();
                }
            }
            None => self.start_line_by_name(field, colon),
        }
        if let ValueRef::Message(child) = value {
            let index = field.is_repeated().then_some(index);
            let outer = self.redaction;
            if self.options.redact {
                self.redaction = outer.enter_field(field);
            }
            let written = self.block(|writer| writer.message(child));
            self.redaction = outer;
            return written.map_err(|error| error.within_value(field, index));
        }
        self.value(value)?;
        self.end_line()
    }

    #[cold]
    fn raw_string(&mut self, field: &FieldDescriptor, raw: &[u8]) -> Result<()> {
        self.start_line_by_name(field, ": ");
        self.quoted(raw, true)?;
        self.end_line()
    }

    #[inline(never)]
    fn start_line_by_name(&mut self, field: &FieldDescriptor, colon: &str) {
        self.start_line();
        if field.is_extension() {
            self.bracketed(field.printed_name())
        } else {
            self.out.put(name_of(field))
        }
        self.out.put(colon);
    }

    #[inline(never)]
    fn bracketed(&mut self, name: &str) {
        ["[", name, "]"].into_iter().for_each(|part| self.out.put(part));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn value(&mut self, value: &ValueRef<'_>) -> Result<()> {
        match *value {
            ValueRef::String(text) => {
                self.quoted(text.as_bytes(), self.options.escape_non_ascii)?
            }
            ValueRef::Bytes(bytes) => self.quoted(bytes, true)?,
            ValueRef::Enum(enum_type, number) => self.enum_value(enum_type, number),
            ValueRef::Message(ref message) => self.message(message)?,
            ValueRef::List(_) => {
                return Err(Error::illegal_argument("expected one value, found a list"));
            }
            _ => numeral::append_number(self.out, value, Quotes::Never),
        }
        Ok(())
    }

    fn enum_value(&mut self, enum_type: &EnumDescriptor, number: i32) {
        if let Some(name) = EnumNames::of(enum_type).padded_name(number) {
            return name.write(&mut self.out.appender(PaddedName::MAX_LEN));
        }
        match enum_type.find_value_by_number(number) {
            Some(named) => self.out.put(named.get_name()),
            None => number.append_to(self.out),
        }
    }

    pub(super) fn quoted(&mut self, bytes: &[u8], as_ascii: bool) -> Result<()> {
        if escape::write_if_plain(self.out, bytes) {
            return Ok(());
        }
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
fn unusual_nan(value: &ValueRef<'_>) -> Option<RawValue<'static>> {
    match *value {
        ValueRef::F32(it) if it.is_nan() && it.to_bits() != f32::NAN.to_bits() => {
            Some(RawValue::Fixed32(it.to_bits()))
        }
        ValueRef::F64(it) if it.is_nan() && it.to_bits() != f64::NAN.to_bits() => {
            Some(RawValue::Fixed64(it.to_bits()))
        }
        _ => None,
    }
}

cached!(TextNames: Box<PaddedNames>);
