//! The printer's fast paths: a small function for each kind of field, chosen once a type.
//!
//! A fast path writes a whole member. Extensions, bytes in hex, and names too long for a
//! [`PaddedName`] are left to [`Writer::member`].

use bytemuck::Pod;

use super::writer::{Writer, comma};
use crate::Result;
use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, FieldType, cached};
use crate::json::names::{padded_json_name, quoted};
use crate::json::{escape, hex};
use crate::message::storage::{SetField, unchecked_call};
use crate::message::value::NumberKind;
use crate::reflect::{MessageRef, ValueRef};
use crate::textual::numeral::{self, Numeral, Quotes};
use crate::textual::{Appender, EnumNames, PaddedName, entry_of};
use crate::well_known::recognize::{WellKnown, is_null_value};

/// A field's entry in the printer's table for its type: its names and its fast paths.
pub(crate) struct FieldWriter {
    /// The field's JSON name, and its name in the schema, each with quotes and a colon.
    padded_names: [PaddedName; 2],
    /// The fast path for output with white space, and that for compact output. Testing the option
    /// at each step would take a tenth more instructions.
    fast_paths: [FastPath; 2],
}

type FastPath = fn(&mut Writer<'_, '_>, &PaddedName, &SetField<'_>) -> Result<()>;

impl FieldWriter {
    /// The table for a message type, indexed by the rank of a field.
    #[inline]
    fn all_of(message_type: &Descriptor) -> &[Self] {
        let all = || message_type.fields_by_rank().iter().map(Self::new).collect();
        message_type.cache().get_or_init::<Box<[Self]>>(all)
    }

    fn new(field: &FieldDescriptor) -> Self {
        match (padded_json_name(field), quoted(field.get_name())) {
            (Some(json), Some(proto)) if !hex::is_otlp_id(field) => Self {
                padded_names: [json, proto],
                fast_paths: [fast_path_of::<false>(field), fast_path_of::<true>(field)],
            },
            _ => Self {
                padded_names: [PaddedName::NEVER; 2],
                fast_paths: [|writer, _, set| writer.member(set); 2],
            },
        }
    }
}

impl Writer<'_, '_> {
    /// Writes the members of a message that has no special form.
    pub(super) fn members(&mut self, message: &MessageRef<'_>) -> Result<()> {
        let writers = FieldWriter::all_of(message.descriptor);
        match (self.has_fast_paths, self.options.compact) {
            (true, true) => members::<true>(self, message, writers),
            (true, false) => members::<false>(self, message, writers),
            _ => self.members_with_options(*message),
        }
    }

    /// Writes a message's members under options that the fast paths lack.
    #[inline(never)]
    fn members_with_options(&mut self, message: MessageRef<'_>) -> Result<()> {
        message.check_utf8()?;
        let unset = (message.descriptor.fields_by_rank().iter())
            .filter(|field| self.options.defaults.includes(field) && message.get(field).is_none())
            .map(|field| (field, message.read(field)));
        let mut fields: Vec<_> = message.get_all_fields().chain(unset).collect();
        fields.sort_by_key(|(field, _)| field.get_number());
        fields.iter().try_for_each(|set| self.member(set))
    }
}

fn fast_path_of<const COMPACT: bool>(field: &FieldDescriptor) -> FastPath {
    macro_rules! numbers {
        ($variant:ident, $type:ty) => {
            [
                |writer, padded_name, set| match set.1 {
                    ValueRef::$variant(value) => number::<COMPACT>(writer, padded_name, set, value),
                    _ => writer.member(set),
                },
                numbers::<COMPACT, $type>,
            ]
        };
    }
    let is_ordinary = field.get_message_type().is_some_and(|child| WellKnown::of(child).is_none());
    let fast_paths: [FastPath; 2] = match NumberKind::of(field.get_type()) {
        Some(NumberKind::I32) => numbers!(I32, i32),
        Some(NumberKind::U32) => numbers!(U32, u32),
        Some(NumberKind::I64) => numbers!(I64, i64),
        Some(NumberKind::U64) => numbers!(U64, u64),
        Some(NumberKind::F32) => numbers!(F32, f32),
        Some(NumberKind::F64) => numbers!(F64, f64),
        _ if field.get_type() == FieldType::String => [string::<COMPACT>, strings::<COMPACT>],
        _ if field.get_enum_type().is_some_and(has_plain_names) => {
            [enum_value::<COMPACT>, enum_values::<COMPACT>]
        }
        _ if is_ordinary && !field.is_map_field() => [message::<COMPACT>, messages::<COMPACT>],
        _ => [any_value::<COMPACT>, any_value::<COMPACT>],
    };
    fast_paths[usize::from(field.is_repeated())]
}

fn has_plain_names(enum_type: &EnumDescriptor) -> bool {
    !is_null_value(enum_type) && !EnumNames::of(enum_type).has_custom_json_names
}

/// Writes the fields of a message that are set, as members of the innermost object.
#[cfg_attr(not(debug_assertions), inline(always))]
fn members<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    message: &MessageRef<'_>,
    writers: &[FieldWriter],
) -> Result<()> {
    message.check_utf8()?;
    let naming = usize::from(writer.options.proto_names);
    message.try_each_field(|set| match entry_of(set.0, writers) {
        Some(key) => key.fast_paths[usize::from(COMPACT)](writer, &key.padded_names[naming], set),
        None => writer.member(set),
    })
}

#[inline(never)]
fn any_value<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    drop(writer.start_named(COMPACT, padded_name)?);
    writer.field_value(set)
}

#[inline]
fn number<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
    value: impl Numeral,
) -> Result<()> {
    if let Some(mut appender) = writer.try_start_named(COMPACT, padded_name) {
        value.write_with(&mut appender, Quotes::AsInJson);
        return Ok(());
    }
    any_value::<COMPACT>(writer, padded_name, set)
}

fn numbers<const COMPACT: bool, T: Numeral + Pod>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    let ValueRef::List(list) = &set.1 else { unchecked_call() };
    let Some(numbers @ [_, ..]) = list.as_slice_of::<T>() else {
        return any_value::<COMPACT>(writer, padded_name, set);
    };
    let mut appender = writer.start_named(COMPACT, padded_name)?;
    appender.byte(b'[');
    let others = numeral::write_small_run(&mut appender, numbers, comma(COMPACT), Quotes::AsInJson);
    drop(appender);
    writer.last_numbers(COMPACT, others)
}

fn enum_value<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    if let ValueRef::Enum(enum_type, number) = set.1
        && !writer.options.enums_as_ints
        && let Some(name) = EnumNames::of(enum_type).padded_name(number)
        && let Some(mut appender) = writer.try_start_named(COMPACT, padded_name)
    {
        write_name(&mut appender, name);
        return Ok(());
    }
    any_value::<COMPACT>(writer, padded_name, set)
}

fn enum_values<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    let (ValueRef::List(list), Some(enum_type)) = (&set.1, set.0.get_enum_type()) else {
        unchecked_call()
    };
    let Some(numbers) = list.as_slice_of().filter(|_| !writer.options.enums_as_ints) else {
        return any_value::<COMPACT>(writer, padded_name, set);
    };
    let names = EnumNames::of(enum_type);
    writer.start_named(COMPACT, padded_name)?.byte(b'[');
    for (index, &number) in numbers.iter().enumerate() {
        writer.start_element(COMPACT, index)?;
        match names.padded_name(number) {
            Some(name) => write_name(&mut writer.out.appender(PaddedName::MAX_LEN + 2), name),
            None => writer.enum_value(enum_type, number),
        }
    }
    writer.out.push(b']');
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_name(appender: &mut Appender<'_>, name: &PaddedName) {
    appender.byte(b'"');
    name.write(appender);
    appender.byte(b'"');
}

fn string<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    /// Returns a `Result` so that the call to it can be a tail call.
    #[inline(never)]
    fn any_string(writer: &mut Writer<'_, '_>, text: &str) -> Result<()> {
        writer.any_string(text);
        Ok(())
    }
    let ValueRef::String(text) = set.1 else { return writer.member(set) };
    let appender = writer.try_start_named(COMPACT, padded_name);
    match appender.map(|mut appender| escape::write_short_string(&mut appender, text)) {
        Some(true) => Ok(()),
        Some(false) => any_string(writer, text),
        None => any_value::<COMPACT>(writer, padded_name, set),
    }
}

fn strings<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    elements::<COMPACT>(writer, padded_name, set, |writer, element| {
        let ValueRef::String(text) = element else { unchecked_call() };
        writer.string_value(text);
        Ok(())
    })
}

fn message<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    drop(writer.start_named(COMPACT, padded_name)?);
    let written = writer.nested(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |writer| child::<COMPACT>(writer, &set.1, FieldWriter::all_of(set.0.message_type())),
    );
    written.map_err(|error| error.within_value(set.0, None))
}

fn messages<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    set: &SetField<'_>,
) -> Result<()> {
    // The depth is checked once for all elements. At the limit, the general code makes the error.
    if writer.depth.levels_left() == 0 {
        return writer.member(set);
    }
    let writers = FieldWriter::all_of(set.0.message_type());
    writer.nested(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |writer| {
            elements::<COMPACT>(
                writer,
                padded_name,
                set,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |writer, element| child::<COMPACT>(writer, element, writers),
            )
        },
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn child<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    value: &ValueRef<'_>,
    writers: &[FieldWriter],
) -> Result<()> {
    let ValueRef::Message(message) = value else { unchecked_call() };
    writer.object(
        COMPACT,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |writer| members::<COMPACT>(writer, message, writers),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn elements<const COMPACT: bool>(
    writer: &mut Writer<'_, '_>,
    padded_name: &PaddedName,
    (field, value): &SetField<'_>,
    write: impl Fn(&mut Writer<'_, '_>, &ValueRef<'_>) -> Result<()>,
) -> Result<()> {
    let ValueRef::List(list) = value else { unchecked_call() };
    writer.start_named(COMPACT, padded_name)?.byte(b'[');
    list.try_each(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index, element| {
            writer.start_element(COMPACT, index)?;
            write(writer, element).map_err(|error| error.within_value(field, Some(index)))
        },
    )?;
    writer.out.push(b']');
    Ok(())
}

cached!(JsonWriter: Box<[FieldWriter]>);
