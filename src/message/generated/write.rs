//! The generated writer's steps: one for each shape of field. Each writes nothing if the field is
//! unset.

use protobuf::MessageField;

use super::GeneratedMessage;
use super::accessor_table::{message_ref, with_stack_for};
use super::codec::{Encode, Nested};
use super::map::Map;
use super::special::SpecialFields;
use super::struct_field::StructField;
use crate::message::binary::write::{Order, write_by_reflection};
use crate::message::value::MessageRef;
use crate::wire::writer::Writer;

#[inline(never)]
pub(super) fn write_body<'a, M: GeneratedMessage>(message: &'a M, writer: &mut Writer<'a>) {
    let special = message.special_part();
    if special.is_empty() || write_special(message_ref(message), special, writer) {
        with_stack_for::<M, _>(|| message.write_fields(writer));
    }
}

/// Writes the unknown fields and gives `true`, or writes a whole message that needs a rule.
#[inline(never)]
fn write_special<'a>(
    message: MessageRef<'a>,
    special: &'a SpecialFields,
    writer: &mut Writer<'a>,
) -> bool {
    let needs_rules = message.descriptor.is_message_set()
        || special
            .extras()
            .is_some_and(|it| !it.extensions.is_empty() || !it.raw_strings.is_empty());
    match needs_rules {
        true => write_by_reflection(message, writer, Order::Arrival),
        false => writer.encoded(special.unknown().into()),
    }
    !needs_rules
}

/// Writes a oneof's member that is set.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_value<'a, C: Encode<T>, T>(_: C, writer: &mut Writer<'a>, tag: u32, value: &'a T) {
    C::write(writer, tag, value);
}

/// Writes a field without presence.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_implicit<'a, C: Encode<T>, T: StructField>(
    _: C,
    writer: &mut Writer<'a>,
    tag: u32,
    value: &'a T,
) {
    if value.is_set(0) {
        C::write(writer, tag, value);
    }
}

/// Writes a field with presence.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_optional<'a, C: Encode<T>, T>(
    _: C,
    writer: &mut Writer<'a>,
    tag: u32,
    value: &'a Option<T>,
) {
    if let Some(value) = value {
        C::write(writer, tag, value);
    }
}

/// Writes a singular message.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_child<'a, M: GeneratedMessage>(
    writer: &mut Writer<'a>,
    tag: u32,
    child: &'a MessageField<M>,
) {
    if let Some(message) = child.as_ref() {
        Nested::write(writer, tag, message);
    }
}

/// Writes a repeated field.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_list<'a, C: Encode<T>, T>(_: C, writer: &mut Writer<'a>, tag: u32, list: &'a [T]) {
    C::write_list(writer, tag, list);
}

/// Writes a map. `tags` are those of the entry, the key and the value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_map<'a, C: Encode<K>, D: Encode<V>, K: 'static, V: 'static>(
    _: (C, D),
    writer: &mut Writer<'a>,
    [tag, key_tag, value_tag]: [u32; 3],
    map: &'a Map<K, V>,
) {
    for (key, value) in map.iter().rev() {
        writer.delimited(tag, |writer| {
            D::write(writer, value_tag, value);
            C::write(writer, key_tag, key);
        });
    }
}
