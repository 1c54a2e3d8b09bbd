//! Puts back what a struct's columns could not show, from the encoded fields that stand beside them.
//!
//! Another tool may have changed a column since. So a copy replaces a value only if the column
//! shows just what it would show for that copy. The elements of a list and the entries of a map are
//! matched one by one, wherever they now stand, and a copy that matches nothing is dropped.

use std::collections::HashSet;

use protomirror::Result;
use protomirror::descriptor::{Descriptor, FieldDescriptor, FieldType, wire_type_of};
use protomirror::well_known::WellKnown;
use protomirror::wire::slice::{self, RawValue};
use protomirror::wire::{WireType, append, get_tag_field_number};

use crate::error::misfit;
use crate::plan::{TablePlan, may_be_inexact, special_type};

/// The units of time that a column may have, in nanoseconds.
pub(crate) const NANOS: i32 = 1;
pub(crate) const MICROS: i32 = 1000;

/// One occurrence of a field in an encoded message.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence<'a> {
    pub(crate) tag: u32,
    /// A group's value is its fields.
    pub(crate) value: RawValue<'a>,
    /// The tag and the value as they are encoded.
    pub(crate) encoded: &'a [u8],
}

impl Occurrence<'_> {
    pub(crate) fn number(&self) -> u32 {
        get_tag_field_number(self.tag)
    }

    /// Whether this is a single value of `field`.
    pub(crate) fn is_of(&self, field: &FieldDescriptor) -> bool {
        self.tag == wire_type_of(field.get_type()).tag(field.get_number())
    }
}

/// The fields of an encoded message. They end with a `None` if it is malformed.
pub(crate) fn occurrences(mut input: &[u8]) -> impl Iterator<Item = Option<Occurrence<'_>>> {
    std::iter::from_fn(move || {
        let start = Some(std::mem::take(&mut input)).filter(|it| !it.is_empty())?;
        let mut rest = start;
        let mut read = || {
            let tag = slice::tag(&mut rest)?;
            let value = match WireType::of_tag(tag)? {
                WireType::StartGroup => {
                    let number = get_tag_field_number(tag);
                    RawValue::Delimited(slice::group(&mut rest, number, u32::MAX)?)
                }
                WireType::EndGroup => return None,
                wire_type => slice::value(&mut rest, wire_type)?,
            };
            input = rest;
            Some(Occurrence { tag, value, encoded: &start[..start.len() - rest.len()] })
        };
        Some(read())
    })
}

/// Appends a message whose `columns` have been encoded, with its `_unknown_fields` and its
/// `_exact_times`.
pub(super) fn restore(
    plan: &TablePlan,
    message_type: &Descriptor,
    [columns, unknown, exact_times]: [&[u8]; 3],
    out: &mut Vec<u8>,
) -> Result<()> {
    let field_of = |it: &Occurrence<'_>| {
        let field = plan.find_field(message_type, it.number());
        field.filter(|field| it.is_of(field) && may_be_inexact(field))
    };
    let read = |bytes| {
        let all: Option<Vec<_>> = occurrences(bytes).collect();
        all.ok_or_else(|| misfit("the encoded fields beside the columns are malformed"))
    };
    let (unknown, mut copies) = (read(unknown)?, read(exact_times)?);
    // A field that columns show exactly was not copied: the table's writer did not know it. It goes
    // first, so that a column for it wins.
    let is_copy = |it: &&Occurrence<'_>| field_of(it).is_some_and(|of| !is_exact(of, it, NANOS));
    let copied: HashSet<_> = unknown.iter().filter(is_copy).map(|it| it.tag).collect();
    for occurrence in unknown {
        match copied.contains(&occurrence.tag) {
            true => copies.push(occurrence),
            false => out.extend(occurrence.encoded),
        }
    }
    let keyed = |it| Some((shown(field_of(&it)?, &it, MICROS), Some(it)));
    let mut copies: Vec<_> = copies.into_iter().filter_map(keyed).collect();
    copies.sort_by(|(a, _), (b, _)| a.cmp(b));
    for value in occurrences(columns).flatten() {
        let copy = field_of(&value).and_then(|field| {
            let key = shown(field, &value, MICROS);
            // Copies that look alike are used up in their order.
            let at = copies.partition_point(|(it, copy)| (it, copy.is_some()) < (&key, true));
            let copy = copies.get_mut(at).filter(|(it, _)| *it == key)?.1.take()?;
            let in_column = shown(field, &value, NANOS);
            (in_column == key || in_column == shown(field, &copy, NANOS)).then_some(copy)
        });
        out.extend(copy.unwrap_or(value).encoded);
    }
    Ok(())
}

/// Whether a column with this unit of time shows all of a value of `field`.
pub(crate) fn is_exact(field: &FieldDescriptor, value: &Occurrence<'_>, unit: i32) -> bool {
    show(field, Some(value.value), unit, &mut Vec::new())
}

/// What a column with this unit of time shows of a value of `field`, in a form that is the same for
/// every encoding of it.
fn shown(field: &FieldDescriptor, value: &Occurrence<'_>, unit: i32) -> Vec<u8> {
    let mut form = Vec::with_capacity(24);
    append::varint(&mut form, value.tag.into());
    show(field, Some(value.value), unit, &mut form);
    form
}

/// Appends that form, and says whether it is all of the value. `None` is the field's default.
fn show(
    field: &FieldDescriptor,
    value: Option<RawValue<'_>>,
    unit: i32,
    out: &mut Vec<u8>,
) -> bool {
    let (bits, bytes) = match value {
        Some(RawValue::Varint(bits) | RawValue::Fixed64(bits)) => (bits, &[][..]),
        Some(RawValue::Fixed32(bits)) => (bits.into(), &[][..]),
        Some(RawValue::Delimited(bytes)) => (0, bytes),
        _ => (0, &[][..]),
    };
    if let Some(message_type) = field.get_message_type() {
        return show_message(message_type, bytes, unit, out);
    }
    match field.get_type() {
        FieldType::String => {
            let text = String::from_utf8_lossy(bytes);
            append::delimited(out, text.as_bytes());
            return text.as_bytes() == bytes;
        }
        FieldType::Bytes => append::delimited(out, bytes),
        FieldType::Bool => out.push((bits != 0).into()),
        // In a time, this is the nanos.
        FieldType::Int32 => out.extend((bits as i32 / unit * unit).to_le_bytes()),
        FieldType::Uint32 | FieldType::Sint32 | FieldType::Enum => {
            out.extend((bits as u32).to_le_bytes())
        }
        _ => out.extend(bits.to_le_bytes()),
    }
    field.get_type() != FieldType::Int32 || bits as i32 % unit == 0
}

/// [`show`] for a wrapper, a time, or a map's entry that has one.
fn show_message(message_type: &Descriptor, bytes: &[u8], unit: i32, out: &mut Vec<u8>) -> bool {
    let parts = message_type.get_fields();
    let mut is_exact =
        occurrences(bytes).all(|it| it.is_some_and(|it| parts.iter().any(|part| it.is_of(part))));
    let is_time =
        matches!(special_type(message_type), Some(WellKnown::Timestamp | WellKnown::Duration));
    for part in parts {
        let last = occurrences(bytes).flatten().filter(|it| it.is_of(part)).last();
        let unit = if is_time || part.get_message_type().is_some() { unit } else { NANOS };
        is_exact &= show(part, last.map(|it| it.value), unit, out);
    }
    is_exact
}
