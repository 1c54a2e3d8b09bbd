//! Lays out messages as JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::printer::Defaults;
use super::{Printer, escape};
use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor};
use crate::readable::numeral::{self, Numeral, Quotes};
use crate::readable::{Buffer, Depth, Label, Labels, Output, PADDING, Payload, Pen, quote};
use crate::reflect::list::Numbers;
use crate::reflect::{ListRef, MapRef, MessageRef, ValueRef};
use crate::well_known::shape::{Shape, is_null_value};
use crate::{Result, stack};

/// With `COMPACT`, no whitespace is written. Asking at each step would cost a tenth of the time.
pub(super) struct Writer<'a, 'w, const COMPACT: bool> {
    pub(super) options: &'a Printer<'a>,
    pub(super) out: &'a mut Output<'w>,
    pub(super) payload: Payload,
    depth: Depth,
    /// How many objects are open.
    indentation: u32,
    /// What the innermost object's next member comes after: its opening brace, or a comma.
    lead: u8,
}

/// The quoted JSON names of a type's fields, each with its colon. A name that an earlier field
/// shares has no label.
#[inline(always)]
pub(super) fn labels(message_type: &Descriptor) -> &Labels {
    let label = |field: &FieldDescriptor| {
        let (name, mut quoted) = (field.get_json_name(), Buffer::new());
        escape::write_plainly(&mut quoted, name);
        quoted.push(b':');
        Label::new(&quoted).filter(|_| message_type.find_field_by_json_name(name) == Some(field))
    };
    message_type
        .caches()
        .json_labels
        .get_or_init(|| message_type.fields_by_rank().iter().map(label).collect())
}

/// Writes a message as `options` say.
#[inline]
pub(super) fn write(
    options: &Printer<'_>,
    out: &mut Output<'_>,
    message: &MessageRef<'_>,
) -> Result<()> {
    match options.compact {
        true => Writer::<true>::new(options, out).message(message),
        false => Writer::<false>::new(options, out).message(message),
    }
}

impl<'a, 'w, const COMPACT: bool> Writer<'a, 'w, COMPACT> {
    #[inline]
    fn new(options: &'a Printer<'a>, out: &'a mut Output<'w>) -> Self {
        let depth = Depth::root(options.recursion_limit);
        Self { options, out, payload: Payload::default(), depth, indentation: 0, lead: b'{' }
    }

    /// Writes the lead if it is wanted, and starts a line unless the output is compact. The pen has
    /// room left for a label and a number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn line(&mut self, wants_lead: bool) -> Pen<'_> {
        let spaces = if COMPACT { 0 } else { 2 * self.indentation as usize };
        let mut pen = self.out.pen(spaces + Label::MAX_LEN + numeral::MAX_LEN);
        pen.byte_if(std::mem::replace(&mut self.lead, b','), wants_lead);
        if !COMPACT {
            pen.byte(b'\n');
            pen.spaces(spaces);
        }
        pen
    }

    /// Writes `mark`, and a space unless those are left out.
    #[inline(always)]
    fn separator(pen: &mut Pen<'_>, mark: u8) {
        pen.byte(mark);
        if !COMPACT {
            pen.byte(b' ');
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn object(&mut self, members: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.indentation += u32::from(!COMPACT);
        self.lead = b'{';
        members(self)?;
        self.indentation -= u32::from(!COMPACT);
        self.line(self.lead == b'{').byte(b'}');
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start_member(&mut self) -> Result<Pen<'_>> {
        self.out.spill_if_full()?;
        Ok(self.line(true))
    }

    /// Starts a member of the innermost object, with the name that `name` writes.
    #[inline(never)]
    pub(super) fn key(&mut self, name: impl FnOnce(&mut Self)) -> Result<()> {
        drop(self.start_member()?);
        name(self);
        Self::separator(&mut self.out.pen(2), b':');
        Ok(())
    }

    #[inline(always)]
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.depth;
        self.depth = outer.deeper()?;
        stack::descend_at(outer.level, || write(self))?;
        self.depth.level = outer.level;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn message(&mut self, message: &MessageRef<'_>) -> Result<()> {
        match Shape::of(message.descriptor) {
            Some(shape) => self.well_known(shape, *message),
            None => self.object(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |writer| writer.members(message),
            ),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn members(&mut self, message: &MessageRef<'_>) -> Result<()> {
        if !matches!(self.options.defaults, Defaults::None) {
            return self.members_with_defaults(*message);
        }
        let labels = if self.options.proto_names { &[] } else { labels(message.descriptor) };
        let by_rank = message.descriptor.fields_by_rank();
        message.try_each_field(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |field, value| self.member(Label::of(field, by_rank, labels), field, value),
        )
    }

    #[inline(never)]
    fn members_with_defaults(&mut self, message: MessageRef<'_>) -> Result<()> {
        let unset = (message.descriptor.fields_by_rank().iter())
            .filter(|field| self.options.defaults.includes(field) && message.get(field).is_none())
            .map(|field| (field, message.read(field)));
        let mut fields: Vec<_> = message.get_all_fields().chain(unset).collect();
        fields.sort_by_key(|(field, _)| field.get_number());
        fields.iter().try_for_each(|(field, value)| self.member(None, field, value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn member(
        &mut self,
        label: Option<&Label>,
        field: &FieldDescriptor,
        value: &ValueRef<'_>,
    ) -> Result<()> {
        match label {
            Some(label) => {
                let mut pen = self.start_member()?;
                label.write(&mut pen);
                if !COMPACT {
                    pen.byte(b' ');
                }
                if numeral::write_if_number(&mut pen, value, Quotes::AsInJson) {
                    return Ok(());
                }
            }
            None => self.key(|writer| writer.field_name(field))?,
        }
        match value {
            ValueRef::List(list) => self.repeated(list),
            _ => self.value(value).map_err(|error| error.within_field(field, None)),
        }
    }

    #[inline(never)]
    fn field_name(&mut self, field: &FieldDescriptor) {
        if field.is_extension() {
            ["\"[", field.printed_name(), "]\""].into_iter().for_each(|part| self.out.put(part));
        } else if self.options.proto_names {
            self.quoted(field.get_name());
        } else {
            escape::write_plainly(self.out, field.get_json_name());
        }
    }

    #[inline(always)]
    fn repeated(&mut self, list: &ListRef<'_>) -> Result<()> {
        match list.as_numbers() {
            Some(Numbers::I32(numbers)) => self.numbers(numbers),
            Some(Numbers::U32(numbers)) => self.numbers(numbers),
            Some(Numbers::F32(numbers)) => self.numbers(numbers),
            Some(Numbers::I64(numbers)) => self.numbers(numbers),
            Some(Numbers::U64(numbers)) => self.numbers(numbers),
            Some(Numbers::F64(numbers)) => self.numbers(numbers),
            None => self.any_list(list),
        }
    }

    #[inline(never)]
    fn numbers(&mut self, numbers: &[impl Numeral]) -> Result<()> {
        let (mut numbers, mut lead) = (numbers.iter(), b'[');
        loop {
            let mut pen = self.out.pen(numeral::AT_A_TIME * numeral::MAX_LEN);
            while pen.has_room(numeral::MAX_LEN + PADDING) {
                let Some(number) = numbers.next() else {
                    pen.byte(b']');
                    return Ok(());
                };
                pen.padded(&[lead, b' '], 1 + usize::from(!COMPACT && lead == b','));
                number.write_with(&mut pen, Quotes::AsInJson);
                lead = b',';
            }
            drop(pen);
            self.out.spill_if_full()?;
        }
    }

    #[inline(never)]
    fn any_list(&mut self, list: &ListRef<'_>) -> Result<()> {
        if let Some(map) = list.as_map() {
            return self.map(list.field, map);
        }
        self.out.push(b'[');
        list.try_each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index, element| {
                if index > 0 {
                    self.out.spill_if_full()?;
                    Self::separator(&mut self.out.pen(2), b',');
                }
                self.value(element).map_err(|error| error.within_field(list.field, Some(index)))
            },
        )?;
        self.out.push(b']');
        Ok(())
    }

    #[inline(never)]
    fn map(&mut self, field: &FieldDescriptor, map: MapRef<'_>) -> Result<()> {
        self.object(|writer| {
            let sort = writer.options.sort_maps;
            let entry = |(key, value)| writer.entry(field, key, value);
            if !sort {
                return map.iter().try_for_each(entry);
            }
            let mut entries = map.sorted();
            // Here alone Java compares strings by their bytes. Other keys stay as they are.
            entries.sort_by_key(|(key, _)| key.as_str());
            entries.into_iter().try_for_each(entry)
        })
    }

    fn entry(
        &mut self,
        field: &FieldDescriptor,
        key: ValueRef<'_>,
        value: ValueRef<'_>,
    ) -> Result<()> {
        let spelled = || key.as_str().map_or_else(|| key.to_string(), str::to_owned);
        self.key(|writer| match key {
            ValueRef::String(text) => escape::write_string(writer.out, text),
            ValueRef::I32(number) => writer.number(i64::from(number)),
            ValueRef::U32(number) => writer.number(u64::from(number)),
            ValueRef::I64(number) => writer.number(number),
            ValueRef::U64(number) => writer.number(number),
            _ => writer.quoted(&spelled()),
        })?;
        self.value(&value)
            .map_err(|error| error.within(format!("{}[{}]", field.get_name(), quote(spelled()))))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn value(&mut self, value: &ValueRef<'_>) -> Result<()> {
        match *value {
            ValueRef::String(text) => escape::write_string(self.out, text),
            ValueRef::Bytes(bytes) => self.bytes(bytes)?,
            ValueRef::Enum(enum_type, number) => self.enum_value(enum_type, number),
            ValueRef::Message(ref message) => self.nested(|writer| writer.message(message))?,
            ValueRef::List(ref list) => self.any_list(list)?,
            _ => numeral::append_number(self.out, value, Quotes::AsInJson),
        }
        Ok(())
    }

    fn number(&mut self, number: impl Numeral) {
        number.write_with(&mut self.out.pen(numeral::MAX_LEN), Quotes::AsInJson);
    }

    /// Writes text that needs no escapes.
    fn quoted(&mut self, text: &str) {
        let mut pen = self.out.pen(text.len() + 2);
        pen.byte(b'"');
        pen.put(text.as_bytes());
        pen.byte(b'"');
    }

    #[inline(never)]
    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.push(b'"');
        for piece in bytes.chunks(Output::PIECE) {
            let len = 4 * piece.len().div_ceil(3);
            let mut pen = self.out.pen(len);
            STANDARD.encode_slice(piece, pen.room(len)).expect("there is room");
            pen.advance(len);
            drop(pen);
            self.out.spill_if_full()?;
        }
        self.out.push(b'"');
        Ok(())
    }

    #[inline(never)]
    fn enum_value(&mut self, enum_type: &EnumDescriptor, number: i32) {
        match enum_type.find_value_by_number(number) {
            _ if is_null_value(enum_type) => self.out.put("null"),
            Some(named) if !self.options.enums_as_ints => self.quoted(named.get_name()),
            _ => self.number(number),
        }
    }
}
