//! What the arena's parser and writer need to know of a type, worked out once.

use super::write::tag_of;
use crate::descriptor::field_type::wire_type_of;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType, OneofDescriptor, cached};
use crate::message::storage::record::{Head, Op};
use crate::message::value::NumberKind;
use crate::wire::scalar::Encoding;
use crate::wire::{WireType, get_tag_field_number};

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// The tag that the field is written with.
    pub(crate) tag: u32,
    /// For a list of numbers, the tag of its other form: packed or not.
    pub(crate) other_tag: u32,
    pub(crate) head: Head,
    /// 1 if the zero value counts as set.
    pub(crate) keeps_zero: u8,
    pub(crate) encoding: Encoding,
    /// The flags that this field sets while its message is scanned: its own bit, and the steps that
    /// it needs afterwards.
    pub(crate) flags: u64,
    /// The bits of the later fields, of this one if it is singular, and of its oneof. If one is set
    /// already, the message needs normalizing.
    pub(crate) conflicts: u64,
}

// The lowest bits of the flags say what is left to do after the scan.
pub(crate) const NEEDS_CHILDREN: u64 = 1;
pub(crate) const NEEDS_ENTRIES: u64 = 2;
pub(crate) const NEEDS_NORMALIZING: u64 = 4;
pub(crate) const HAS_UNKNOWN: u64 = 8;
pub(crate) const HAS_REQUIRED: u64 = 16;

/// The numbers below this have tags of one byte.
pub(crate) const SHORT_TAGS: usize = 16;

/// The fields from rank 58 on share the last bit, so a message with two of them is always
/// normalized.
const SHARED_BIT: u64 = 1 << 63;

fn bit_of(field: &FieldDescriptor) -> u64 {
    (HAS_REQUIRED << 1) << field.rank().min(58)
}

/// Stands for a number that has no field. Its tag is malformed.
const ABSENT: Entry = Entry {
    tag: u32::MAX,
    other_tag: u32::MAX,
    head: Head::UNKNOWN,
    keeps_zero: 0,
    encoding: Encoding::Int32,
    flags: 0,
    conflicts: 0,
};

/// A type's fields as the arena sees them.
#[derive(Default)]
pub(crate) struct Layout {
    /// The flags that each message starts with.
    pub(crate) flags: u64,
    /// The fields by the low bits of their numbers; of two, the one with the lower number. Its length
    /// is a power of two that covers the [`SHORT_TAGS`], or 0 if the arena cannot hold this type at all.
    pub(crate) by_number: Box<[Entry]>,
    pub(crate) by_rank: Box<[Entry]>,
    /// How many of the fields are required.
    pub(crate) required: usize,
    required_bits: u64,
}

impl Layout {
    #[inline]
    pub(crate) fn of(descriptor: &Descriptor) -> &Self {
        descriptor.cache().get_or_init(|| Self::new(descriptor))
    }

    fn new(descriptor: &Descriptor) -> Self {
        let fields = descriptor.fields_by_rank();
        if descriptor.is_message_set() || fields.len() >= usize::from(Head::UNKNOWN.rank) {
            return Self::default();
        }
        let members = |oneof: &OneofDescriptor| {
            oneof.get_fields().iter().fold(0, |bits, it| bits | bit_of(it))
        };
        let oneofs: Vec<_> = descriptor.get_real_oneofs().iter().map(members).collect();
        let by_rank: Box<[_]> = fields.iter().map(|field| entry(field, &oneofs)).collect();
        // The table stays in proportion to the number of fields, however sparse they are.
        let highest = fields.last().map_or(0, |field| field.get_number() as usize);
        let len = (highest + 1).clamp(SHORT_TAGS, 32 + 4 * fields.len()).next_power_of_two();
        let mut by_number: Box<[_]> = vec![ABSENT; len].into();
        for (field, entry) in fields.iter().zip(&by_rank).rev() {
            let is_group = field.get_type() == FieldType::Group;
            by_number[field.get_number() as usize % len] = if is_group { ABSENT } else { *entry };
        }
        let required = || fields.iter().filter(|field| field.is_required());
        let required_bits = required().fold(0, |bits, field| bits | bit_of(field));
        let flags = if required_bits != 0 { HAS_REQUIRED } else { 0 };
        Self { flags, by_number, by_rank, required: required().count(), required_bits }
    }

    /// Whether a scan that gave these flags has surely met every required field. A closed enum's
    /// unknown number sets a field's bit too.
    #[inline]
    pub(crate) fn has_met_required(&self, flags: u64) -> bool {
        flags & !SHARED_BIT & (self.required_bits | HAS_UNKNOWN) == self.required_bits
    }

    /// The entry that takes `tag`. A group has none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find(&self, tag: u32) -> Option<&Entry> {
        let number = get_tag_field_number(tag) as usize;
        match &self.by_number[number & (self.by_number.len() - 1)] {
            entry if [entry.tag, entry.other_tag].contains(&tag) && tag != ABSENT.tag => {
                Some(entry)
            }
            _ if number < self.by_number.len() => None,
            _ => self.search(tag),
        }
    }

    #[inline(never)]
    fn search(&self, tag: u32) -> Option<&Entry> {
        let number = get_tag_field_number(tag);
        let rank = self.by_rank.binary_search_by_key(&number, |it| get_tag_field_number(it.tag));
        let is_group = WireType::of_tag(tag) == Some(WireType::StartGroup);
        Some(&self.by_rank[rank.ok()?])
            .filter(|it| [it.tag, it.other_tag].contains(&tag) && !is_group)
    }
}

/// `oneofs` has the bits of each oneof's members.
fn entry(field: &FieldDescriptor, oneofs: &[u64]) -> Entry {
    let encoding = Encoding::of(field.get_type());
    let is_closed = field.get_enum_type().is_some() && field.legacy_enum_field_treated_as_closed();
    let (singular, repeated) = match (encoding, field.get_type()) {
        _ if is_closed => (Op::ClosedEnum, Op::ClosedEnums),
        (Some(Encoding::Int32), _) => (Op::Int32, Op::Numbers),
        (Some(Encoding::Uint32), _) => (Op::Uint32, Op::Numbers),
        (Some(Encoding::Int64), _) => (Op::Int64, Op::Numbers),
        (Some(Encoding::Sint32), _) => (Op::Sint32, Op::Numbers),
        (Some(Encoding::Sint64), _) => (Op::Sint64, Op::Numbers),
        (Some(Encoding::Bool), _) => (Op::Bool, Op::Numbers),
        (Some(Encoding::Fixed32), _) => (Op::Fixed32, Op::Numbers),
        (Some(Encoding::Fixed64), _) => (Op::Fixed64, Op::Numbers),
        (None, FieldType::String) => (Op::String, Op::StringElement),
        (None, FieldType::Bytes) => (Op::Bytes, Op::BytesElement),
        _ if field.is_map_field() => (Op::Message, Op::MapEntry),
        _ => (Op::Message, Op::MessageElement),
    };
    let op = if field.is_repeated() { repeated } else { singular };
    let rank = field.rank() as u16;
    let oneof = field.get_real_containing_oneof().map_or(0, |oneof| oneofs[oneof.get_index()]);
    let (bit, may_repeat) = (bit_of(field), field.is_repeated() && bit_of(field) != SHARED_BIT);
    let other_type = match field.is_packable() && !field.is_packed() {
        true => WireType::LengthDelimited,
        false => wire_type_of(field.get_type()),
    };
    let needs = match op {
        Op::Message | Op::MessageElement => NEEDS_CHILDREN,
        Op::MapEntry if field.entry_fields().1.get_message_type().is_none() => NEEDS_ENTRIES,
        Op::MapEntry => NEEDS_CHILDREN | NEEDS_ENTRIES,
        _ => 0,
    };
    Entry {
        tag: tag_of(field),
        other_tag: other_type.tag(field.get_number()),
        head: Head { op, kind: NumberKind::of(field.get_type()), rank },
        encoding: encoding.unwrap_or(Encoding::Int32),
        keeps_zero: u8::from(!field.drops_zero()),
        flags: bit | needs,
        conflicts: oneof | (if may_repeat { bit << 1 } else { bit }).wrapping_neg(),
    }
}

cached!(ArenaLayout: Layout);
