//! Lays out messages as JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::printer::Defaults;
use super::{Printer, escape};
use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, FieldType};
use crate::readable::numeral::{Float, write_float, write_integer};
use crate::readable::{Depth, Label, Labels, Output, Payload, put_padded, quote};
use crate::reflect::list::Items;
use crate::reflect::{ListRef, MapRef, MessageRef, ValueRef};
use crate::well_known::shape::{Shape, is_null_value};
use crate::{Result, stack};

pub(super) struct Writer<'a, 'w> {
    pub(super) options: &'a Printer<'a>,
    pub(super) out: &'a mut Output<'w>,
    pub(super) payload: Payload,
    depth: Depth,
    /// How many objects are open.
    indentation: u32,
    /// Whether the innermost object has no member yet.
    is_empty: bool,
}

/// The quoted JSON names of a type's fields. A name that an earlier field shares has no label.
#[inline(always)]
pub(super) fn labels(message_type: &Descriptor) -> &Labels {
    let label = |field: &FieldDescriptor| {
        let (name, mut quoted) = (field.get_json_name(), Vec::new());
        escape::write_plainly(&mut quoted, name);
        Label::new(&quoted).filter(|_| message_type.find_field_by_json_name(name) == Some(field))
    };
    message_type
        .caches()
        .json_labels
        .get_or_init(|| message_type.fields_by_rank().iter().map(label).collect())
}

impl<'a, 'w> Writer<'a, 'w> {
    pub(super) fn new(options: &'a Printer<'a>, out: &'a mut Output<'w>) -> Self {
        let depth = Depth::root(options.recursion_limit);
        Self { options, out, payload: Payload::default(), depth, indentation: 0, is_empty: true }
    }

    #[inline(always)]
    fn new_line(&mut self) {
        if !self.options.compact {
            self.out.push(b'\n');
            self.out.indent(self.indentation);
        }
    }

    /// Writes `mark`, and a space unless those are left out.
    #[inline(always)]
    fn separator(&mut self, mark: u8) {
        put_padded(self.out, &[mark, b' '], 2 - usize::from(self.options.compact));
    }

    #[inline(always)]
    pub(super) fn object(&mut self, members: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.out.push(b'{');
        self.indentation += 1;
        self.is_empty = true;
        members(self)?;
        self.is_empty = false;
        self.indentation -= 1;
        self.new_line();
        self.out.push(b'}');
        Ok(())
    }

    /// Starts a member of the innermost object, with the name that `name` writes.
    #[inline(always)]
    pub(super) fn key(&mut self, name: impl FnOnce(&mut Self)) -> Result<()> {
        self.out.spill_if_full()?;
        if !std::mem::replace(&mut self.is_empty, false) {
            self.out.push(b',');
        }
        self.new_line();
        name(self);
        self.separator(b':');
        Ok(())
    }

    #[inline(always)]
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.depth;
        self.depth = outer.deeper()?;
        stack::descend_at(outer.level, || write(self))?;
        self.depth = outer;
        Ok(())
    }

    pub(super) fn message(&mut self, message: MessageRef<'_>) -> Result<()> {
        match Shape::of(message.descriptor) {
            Some(shape) => self.well_known(shape, message),
            None => self.object(|writer| writer.members(message)),
        }
    }

    #[inline(always)]
    pub(super) fn members(&mut self, message: MessageRef<'_>) -> Result<()> {
        if !matches!(self.options.defaults, Defaults::None) {
            return self.members_with_defaults(message);
        }
        let labels = if self.options.proto_names { &[] } else { labels(message.descriptor) };
        for (field, value) in message.get_all_fields() {
            self.member(labels, field, value)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn members_with_defaults(&mut self, message: MessageRef<'_>) -> Result<()> {
        let unset = (message.descriptor.fields_by_rank().iter())
            .filter(|field| self.options.defaults.includes(field) && message.get(field).is_none())
            .map(|field| (field, message.read(field)));
        let mut fields: Vec<_> = message.get_all_fields().chain(unset).collect();
        fields.sort_by_key(|(field, _)| field.get_number());
        fields.into_iter().try_for_each(|(field, value)| self.member(&[], field, value))
    }

    #[inline(always)]
    fn member(
        &mut self,
        labels: &Labels,
        field: &FieldDescriptor,
        value: ValueRef<'_>,
    ) -> Result<()> {
        match labels.get(field.rank()) {
            Some(Some(label)) if self.options.compact => {
                self.out.spill_if_full()?;
                let is_first = std::mem::replace(&mut self.is_empty, false);
                label.write_between(self.out, (!is_first).then_some(b','), b':');
            }
            Some(Some(label)) => self.key(|writer| label.write(writer.out))?,
            _ => self.key(|writer| writer.field_name(field))?,
        }
        match value {
            ValueRef::List(list) => self.repeated(list),
            _ => self.value(value).map_err(|error| error.within(field.path_step(None))),
        }
    }

    #[inline(never)]
    fn field_name(&mut self, field: &FieldDescriptor) {
        if field.is_extension() {
            ["\"[", field.printed_name(), "]\""].into_iter().for_each(|part| self.out.put(part));
        } else if self.options.proto_names {
            self.quoted(|out| out.extend_from_slice(field.get_name().as_bytes()));
        } else {
            escape::write_plainly(self.out, field.get_json_name());
        }
    }

    #[inline(always)]
    fn repeated(&mut self, list: ListRef<'_>) -> Result<()> {
        use FieldType as T;
        // Deciding the type once a list makes the loop over a parsed list of integers tight.
        match (list.items, list.field.get_type()) {
            (Items::Narrow(bits), T::Int32 | T::Sint32 | T::Sfixed32) => {
                self.array(bits, |writer, _, &bits| writer.value(ValueRef::I32(bits as i32)))
            }
            (Items::Wide(bits), T::Int64 | T::Sint64 | T::Sfixed64) => {
                self.array(bits, |writer, _, &bits| writer.value(ValueRef::I64(bits as i64)))
            }
            _ => self.any_list(list),
        }
    }

    fn any_list(&mut self, list: ListRef<'_>) -> Result<()> {
        if let Some(map) = list.as_map() {
            return self.map(list.field, map);
        }
        self.array(list, |writer, index, element| {
            writer.value(element).map_err(|error| error.within(list.field.path_step(Some(index))))
        })
    }

    #[inline(always)]
    fn array<T>(
        &mut self,
        elements: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, usize, T) -> Result<()>,
    ) -> Result<()> {
        self.out.push(b'[');
        for (index, element) in elements.into_iter().enumerate() {
            if index > 0 {
                self.out.spill_if_full()?;
                self.separator(b',');
            }
            write(self, index, element)?;
        }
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
        self.key(|writer| match key {
            ValueRef::String(text) => escape::write_string(writer.out, text),
            _ => writer.quoted(|out| write_bare(out, key)),
        })?;
        self.value(value).map_err(|error| {
            let mut text = key.as_str().unwrap_or_default().as_bytes().to_vec();
            write_bare(&mut text, key);
            error.within(format!("{}[{}]", field.get_name(), quote(text)))
        })
    }

    #[inline(always)]
    pub(super) fn value(&mut self, value: ValueRef<'_>) -> Result<()> {
        match value {
            ValueRef::Bool(_) | ValueRef::I32(_) | ValueRef::U32(_) => write_bare(self.out, value),
            ValueRef::I64(_) | ValueRef::U64(_) => self.quoted(|out| write_bare(out, value)),
            ValueRef::F32(number) => self.float(number),
            ValueRef::F64(number) => self.float(number),
            ValueRef::String(text) => escape::write_string(self.out, text),
            ValueRef::Bytes(bytes) => self.bytes(bytes)?,
            ValueRef::Enum(enum_type, number) => self.enum_value(enum_type, number),
            ValueRef::Message(message) => self.nested(|writer| writer.message(message))?,
            ValueRef::List(list) => self.any_list(list)?,
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn quoted(&mut self, contents: impl FnOnce(&mut Vec<u8>)) {
        self.out.push(b'"');
        contents(self.out);
        self.out.push(b'"');
    }

    fn float(&mut self, number: impl Float) {
        match number.into().is_finite() {
            true => write_float(self.out, number),
            false => self.quoted(|out| write_float(out, number)),
        }
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.push(b'"');
        for piece in bytes.chunks(Output::PIECE) {
            let start = self.out.len();
            self.out.resize(start + 4 * piece.len().div_ceil(3), 0);
            STANDARD.encode_slice(piece, &mut self.out[start..]).expect("there is room");
            self.out.spill_if_full()?;
        }
        self.out.push(b'"');
        Ok(())
    }

    fn enum_value(&mut self, enum_type: &EnumDescriptor, number: i32) {
        match enum_type.find_value_by_number(number) {
            _ if is_null_value(enum_type) => self.out.put("null"),
            Some(named) if !self.options.enums_as_ints => {
                self.quoted(|out| out.extend_from_slice(named.get_name().as_bytes()));
            }
            _ => write_integer(self.out, number),
        }
    }
}

/// Writes a bool or an integer without quotes, and nothing for any other value.
#[inline(always)]
fn write_bare(out: &mut Vec<u8>, value: ValueRef<'_>) {
    match value {
        ValueRef::Bool(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        ValueRef::I32(number) => write_integer(out, number),
        ValueRef::I64(number) => write_integer(out, number),
        ValueRef::U32(number) => write_integer(out, number),
        ValueRef::U64(number) => write_integer(out, number),
        _ => {}
    }
}
