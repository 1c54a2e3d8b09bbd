//! Edits a message in the binary format, and keeps the bytes of the fields that stay the same.
//!
//! Other writers may order fields differently from ours, leave lists unpacked, pad varints or repeat a
//! field. To see what an edit has changed, our own encodings of the old and the new message are
//! compared, one field number at a time. Only the records of the numbers that differ are replaced.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::dynamic::DynamicMessage;
use crate::reflect::{MessageOrBuilder, ParseOptions};
use crate::text::TypeRegistry;
use crate::util::any;
use crate::well_known::recognize::WellKnown;
use crate::wire::{WireType, raw, slice, varint};
use crate::{Result, stack};

/// A message's bytes in the document, in our encoding, and in our encoding after the edit.
type Encodings<'b> = [&'b [u8]; 3];

/// One tag and its value.
#[derive(Clone, Copy)]
struct Record<'b> {
    /// Its position among the records of its message.
    index: usize,
    whole: &'b [u8],
    tag: &'b [u8],
    wire_type: WireType,
    /// The value without its length, or a group's fields without the end tag.
    body: &'b [u8],
}

/// The bytes for the place of each old record of one field number. The last also has any new ones.
type Replacements<'b> = Vec<Cow<'b, [u8]>>;

pub(super) struct Splicer<'r> {
    pub(super) options: ParseOptions<'r>,
    pub(super) types: &'r TypeRegistry,
    /// Whether to remove the records that have no effect, such as those that later ones override.
    pub(super) removes_hidden: bool,
}

impl Splicer<'_> {
    /// Whether a message in our own encoding may have an `Any` of a known type, whose payload could be
    /// in another. There, a type's name lies between a slash and the tag of the payload.
    pub(super) fn may_hold_any(&self, encoded: &[u8]) -> bool {
        let tag = WireType::LengthDelimited.tag(any::VALUE) as u8;
        let after_slashes = encoded.split(|&byte| byte == b'/').skip(1);
        let mut names = after_slashes.filter_map(|rest| rest.split(|&byte| byte == tag).next());
        names.any(|name| str::from_utf8(name).is_ok_and(|it| self.types.find(it).is_some()))
    }

    /// The document's bytes for a message after the edit. `anys` is the number of `Any`s around it.
    pub(super) fn message(
        &self,
        message_type: &Descriptor,
        [given, old, new]: Encodings<'_>,
        anys: u32,
    ) -> Result<Vec<u8>> {
        let is_any = WellKnown::of(message_type) == Some(WellKnown::Any);
        if old == new && !self.removes_hidden {
            return Ok(given.to_vec());
        }
        let all = [records(given)?, records(old)?, records(new)?];
        let of = |number: u32| all.each_ref().map(|it| it.get(&number).map_or(&[][..], |it| it));
        let mut places = vec![(0, Cow::default()); all[0].values().map(Vec::len).sum()];
        let mut added = Vec::new();
        for number in all.iter().flat_map(BTreeMap::keys).copied().collect::<BTreeSet<_>>() {
            let versions @ [given, old, new] = of(number);
            let field = message_type
                .find_field_by_number(number)
                .or_else(|| self.options.registry?.find_extension_by_number(message_type, number));
            // A member of a oneof that was overridden would count again once the other is gone.
            let has_moved = |it: &FieldDescriptor| {
                let [_, old, new] = of(it.get_number());
                old.is_empty() != new.is_empty()
            };
            let oneof = field.and_then(FieldDescriptor::get_real_containing_oneof);
            let is_stale = oneof.is_some_and(|it| it.get_fields().iter().any(has_moved));
            if given.is_empty() {
                added.extend((!are_equal(old, new)).then(|| (number, joined(new))));
                continue;
            }
            let payload = match (is_any && number == any::VALUE, of(any::TYPE_URL)) {
                (true, [_, [old_url], [new_url]]) if old_url.body == new_url.body => {
                    self.any_value(old_url.body, versions, anys)?
                }
                _ => None,
            };
            let replacements = match payload {
                Some(payload) => vec![payload.into()],
                None if is_stale => vec![joined(new).into()],
                None => stack::descend(|| self.field(field, versions, anys))?,
            };
            given.iter().zip(replacements).for_each(|(at, new)| places[at.index] = (number, new));
        }
        // A new field goes before the first with a higher number, as most writers would put it.
        let (mut out, mut added) = (Vec::with_capacity(given.len()), added.into_iter().peekable());
        for (number, bytes) in places {
            while let Some((_, new)) = added.next_if(|it| it.0 < number) {
                out.extend(new);
            }
            out.extend(&*bytes);
        }
        out.extend(added.flat_map(|it| it.1));
        Ok(out)
    }

    fn field<'b>(
        &self,
        field: Option<&FieldDescriptor>,
        [given, old, new]: [&[Record<'b>]; 3],
        anys: u32,
    ) -> Result<Replacements<'b>> {
        let child = field.and_then(FieldDescriptor::get_message_type);
        let is_list = field.is_none_or(FieldDescriptor::is_repeated);
        let hides_nothing = match (child, field) {
            (Some(_), _) => false,
            (_, Some(field)) if !is_list => {
                given.len() == 1 && (!old.is_empty() || !field.has_presence())
            }
            _ => !old.is_empty() || field.is_some(),
        };
        if are_equal(old, new) && (!self.removes_hidden || hides_nothing) {
            return Ok(given.iter().map(|it| it.whole.into()).collect());
        }
        // A record of another wire type is an unknown field, which our encoding puts last.
        let wire_type = field.map(|it| crate::descriptor::field_type::wire_type_of(it.get_type()));
        let is_uniform = given.iter().chain(new).all(|it| Some(it.wire_type) == wire_type);
        match (child.filter(|_| is_uniform), old, new) {
            (Some(child), [old], [new]) if !is_list => {
                let parts: Vec<_> = given.iter().flat_map(|it| it.body).copied().collect();
                let body = self.message(child, [&parts, old.body, new.body], anys)?;
                Ok(vec![given[0].with_body(&body).into()])
            }
            (Some(child), ..) if given.len() == old.len() && is_list => {
                self.elements(child, [given, old, new], anys)
            }
            _ if given.len() == new.len() => Ok(new.iter().map(|it| it.whole.into()).collect()),
            _ => Ok(vec![joined(new).into()]),
        }
    }

    /// Pairs the elements of a list or a map in order, but for those that were removed or inserted
    /// between the equal ones at its two ends.
    fn elements<'b>(
        &self,
        element_type: &Descriptor,
        [given, old, new]: [&[Record<'b>]; 3],
        anys: u32,
    ) -> Result<Replacements<'b>> {
        let is_same = |(old, new): &(&Record<'_>, &Record<'_>)| old.whole == new.whole;
        let head = old.iter().zip(new).take_while(is_same).count();
        let tail =
            old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);
        let mut replacements = Replacements::new();
        for (at, record) in given.iter().enumerate() {
            let partner = if at < old_end { new[..new_end].get(at) } else { Some(&old[at]) };
            let body = partner
                .map(|it| self.message(element_type, [record.body, old[at].body, it.body], anys));
            replacements
                .push(body.transpose()?.map_or(Vec::new(), |it| record.with_body(&it)).into());
        }
        let inserted = joined(new.get(old_end..new_end).unwrap_or_default());
        match old_end.checked_sub(1) {
            Some(before) => replacements[before].to_mut().extend(inserted),
            None => _ = replacements[0].to_mut().splice(..0, inserted),
        }
        Ok(replacements)
    }

    /// The record for the `value` of an `Any`, if its type is known and both versions parse.
    fn any_value(
        &self,
        type_url: &[u8],
        versions: [&[Record<'_>]; 3],
        anys: u32,
    ) -> Result<Option<Vec<u8>>> {
        let url = str::from_utf8(type_url).ok().filter(|_| anys < self.options.recursion_limit);
        let content_type = url.and_then(|it| self.types.get_descriptor_for_type_url(it));
        let (Some(content_type), [[given], [_], [new]]) = (content_type, versions) else {
            return Ok(None);
        };
        let encode = |bytes: &[u8]| {
            let parsed =
                DynamicMessage::parse_from_with(content_type, bytes.to_vec(), self.options);
            parsed.ok()?.as_message_ref().try_to_byte_array().ok()
        };
        let Some((old, new)) = encode(given.body).zip(encode(new.body)) else { return Ok(None) };
        let body =
            stack::descend(|| self.message(content_type, [given.body, &old, &new], anys + 1));
        body.map(|body| Some(given.with_body(&body)))
    }
}

impl Record<'_> {
    /// This record of a message or a group, with other fields inside it.
    fn with_body(&self, body: &[u8]) -> Vec<u8> {
        if body == self.body {
            return self.whole.to_vec();
        }
        let mut out = self.tag.to_vec();
        if self.wire_type == WireType::StartGroup {
            out.extend([body, &self.whole[self.tag.len() + self.body.len()..]].concat());
        } else {
            varint::append(body.len() as u64, &mut out);
            out.extend(body);
        }
        out
    }
}

/// The records of a message by their field numbers.
fn records(mut rest: &[u8]) -> Result<BTreeMap<u32, Vec<Record<'_>>>> {
    let (mut all, mut index) = (BTreeMap::<_, Vec<_>>::new(), 0);
    while !rest.is_empty() {
        let start = rest;
        let taken = |rest: &[u8]| &start[..start.len() - rest.len()];
        let (number, wire_type) = raw::tag(&mut rest)?;
        let tag = taken(rest);
        let body = match wire_type {
            WireType::LengthDelimited => raw::delimited(&mut rest)?,
            WireType::StartGroup => slice::group(&mut rest, number, u32::MAX).unwrap_or_default(),
            _ => raw::value(&mut rest, wire_type).map(|_| &[][..])?,
        };
        all.entry(number).or_default().push(Record {
            index,
            whole: taken(rest),
            tag,
            wire_type,
            body,
        });
        index += 1;
    }
    Ok(all)
}

fn are_equal(old: &[Record<'_>], new: &[Record<'_>]) -> bool {
    old.iter().map(|it| it.whole).eq(new.iter().map(|it| it.whole))
}

fn joined(records: &[Record<'_>]) -> Vec<u8> {
    records.iter().flat_map(|it| it.whole).copied().collect()
}
