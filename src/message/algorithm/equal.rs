//! Equality, which gives the same answers for every storage.

use std::mem::discriminant;

use crate::descriptor::Descriptor;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::{Op, Record, Span, run_len};
use crate::message::value::{Items, ListRef, MapRef, MessageRef, NumberKind, Source, ValueRef};
use crate::stack;

/// A number's bits, with every NaN made the same.
#[inline]
pub(crate) fn comparable_bits(value: ValueRef<'_>) -> Option<u64> {
    match value {
        ValueRef::F32(number) if number.is_nan() => Some(u64::MAX),
        ValueRef::F64(number) if number.is_nan() => Some(u64::MAX),
        _ => value.bits(),
    }
}

impl PartialEq for ValueRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::String(ours), Self::String(theirs)) => ours == theirs,
            (Self::Bytes(ours), Self::Bytes(theirs)) => ours == theirs,
            (Self::Message(ours), Self::Message(theirs)) => ours == theirs,
            (Self::List(ours), Self::List(theirs)) => ours == theirs,
            (Self::Enum(ours, _), Self::Enum(theirs, _)) if ours != theirs => false,
            (ours, theirs) => {
                discriminant(&ours) == discriminant(&theirs)
                    && comparable_bits(ours) == comparable_bits(theirs)
            }
        }
    }
}

/// The order of a map's entries does not count.
impl PartialEq for ListRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        let has_same_bits = match (self.items, other.items) {
            (Items::Narrow(ours), Items::Narrow(theirs)) => ours == theirs,
            (Items::Wide(ours), Items::Wide(theirs)) => ours == theirs,
            _ => false,
        };
        // With equal bits, only the types of the elements can differ.
        if has_same_bits {
            return self.get(0) == other.get(0);
        }
        self.len() == other.len()
            && match (self.as_map(), other.as_map()) {
                (Some(ours), Some(theirs)) if ours.entry_type() == theirs.entry_type() => {
                    has_entries_of(theirs, ours)
                }
                _ => self.iter().eq(other.iter()),
            }
    }
}

/// Equal maps mostly have one order, so a key is looked up only if it is not at the same place.
fn has_entries_of(map: MapRef<'_>, wanted: MapRef<'_>) -> bool {
    wanted.iter().zip(map.iter()).all(|((key, value), (beside, its_value))| match key == beside {
        true => value == its_value,
        false => map.find(key) == Some(value),
    })
}

/// Messages are equal if they have the same descriptor, values and unknown fields.
impl PartialEq for MessageRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.descriptor == other.descriptor
            && stack::descend(|| match (self.source, other.source) {
                (Source::Arena(ours, node), Source::Arena(theirs, other_node)) => {
                    (node.bits() == other_node.bits() && ours.has_copy_in(theirs, node))
                        || Arenas(ours, theirs).are_equal(self.descriptor, node, other_node, 0)
                }
                _ => self.get_all_fields().eq(other.get_all_fields()) && same_unknown(self, other),
            })
    }
}

fn same_unknown(ours: &MessageRef<'_>, theirs: &MessageRef<'_>) -> bool {
    ours.get_unknown_bytes() == theirs.get_unknown_bytes()
        || ours.get_unknown_fields() == theirs.get_unknown_fields()
}

/// Compares parsed messages record by record, without making values of them.
struct Arenas<'a>(&'a Arena, &'a Arena);

impl Arenas<'_> {
    fn are_equal(&self, of: &Descriptor, left: Span, right: Span, depth: u32) -> bool {
        let (ours, theirs) =
            (&self.0.data.records[left.range()], &self.1.data.records[right.range()]);
        let mut at = 0;
        while let (Some(&one), Some(&other)) = (ours.get(at), theirs.get(at)) {
            if one.head.rank != other.head.rank {
                return false;
            }
            at += match self.quick_verdict(of, one, other, depth) {
                Some(true) => 1,
                Some(false) => return false,
                None if self.have_equal_field(of, [left, right], one) => run_len(&ours[at..]),
                None => return false,
            };
        }
        ours.len() == theirs.len()
    }

    /// Whether two records of one field are equal, or `None` if that takes the whole field's values.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn quick_verdict(
        &self,
        of: &Descriptor,
        one: Record,
        other: Record,
        depth: u32,
    ) -> Option<bool> {
        match one.head.op {
            op if op < Op::String => (one.span.bits() == other.span.bits()).then_some(true),
            Op::String | Op::Bytes | Op::StringElement | Op::BytesElement => {
                Some(self.0.bytes(one.span) == self.1.bytes(other.span))
            }
            Op::Numbers | Op::ClosedEnums => {
                let (ours, theirs) = (&self.0.data, &self.1.data);
                let (left, right) = (one.span.range(), other.span.range());
                match one.head.kind.is_some_and(NumberKind::is_wide) {
                    true => ours.wide[left] == theirs.wide[right],
                    false => ours.narrow[left] == theirs.narrow[right],
                }
                .then_some(true)
            }
            Op::Message | Op::MessageElement | Op::MapEntry => {
                let of = of.fields_by_rank()[usize::from(one.head.rank)].message_type();
                if one.head.op == Op::MapEntry && self.0.key(one.span) != self.1.key(other.span) {
                    return None;
                }
                Some(match one.span.len == Span::IRREGULAR || other.span.len == Span::IRREGULAR {
                    true => self.are_irregular_equal(of, one.span, other.span),
                    false => stack::descend_at(depth, || {
                        self.are_equal(of, one.span, other.span, depth + 1)
                    }),
                })
            }
            _ => None,
        }
    }

    #[cold]
    fn are_irregular_equal(&self, descriptor: &Descriptor, left: Span, right: Span) -> bool {
        MessageRef { descriptor, source: self.0.child(left) }
            == MessageRef { descriptor, source: self.1.child(right) }
    }

    /// Compares the field of `record`, from that record on.
    #[inline(never)]
    fn have_equal_field(&self, of: &Descriptor, [left, right]: [Span; 2], record: Record) -> bool {
        let ours = MessageRef { descriptor: of, source: Source::Arena(self.0, left) };
        let theirs = MessageRef { descriptor: of, source: Source::Arena(self.1, right) };
        let Some(field) = of.fields_by_rank().get(usize::from(record.head.rank)) else {
            return same_unknown(&ours, &theirs);
        };
        let (ours, theirs) = (ours.get(field), theirs.get(field));
        let Some((ours, theirs)) = as_map(ours).zip(as_map(theirs)) else { return ours == theirs };
        // Comparing the earlier entries again would double the work at each level of a `Struct`.
        let first = ours.iter().zip(theirs.iter()).position(|(one, other)| one.0 != other.0);
        ours.len() == theirs.len()
            && (ours.iter().skip(first.unwrap_or(0))).all(|(key, it)| theirs.find(key) == Some(it))
    }
}

fn as_map(value: Option<ValueRef<'_>>) -> Option<MapRef<'_>> {
    value?.as_list()?.as_map()
}

impl Eq for ValueRef<'_> {}
impl Eq for ListRef<'_> {}
impl Eq for MessageRef<'_> {}
