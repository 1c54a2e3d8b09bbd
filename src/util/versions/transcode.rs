//! Rewrites the fields of a binary message whose types differ between two versions.

use super::number;
use super::pairs::{FieldPair, Pair, Pairs};
use crate::descriptor::{FieldDescriptor, FieldType, wire_type_of};
use crate::hash::HashSet;
use crate::textual::type_name_in;
use crate::util::any;
use crate::well_known::WellKnown;
use crate::wire::scalar::Encoding;
use crate::wire::slice::{self, RawValue};
use crate::wire::{WireType, varint};
use crate::{Error, Refusal, Result, stack};

pub(super) struct Transcoder<'a> {
    /// Each pair has only the fields that need work, in the order of their numbers.
    pub(super) pairs: &'a Pairs,
    /// What errors call the writer's version and the reader's.
    pub(super) names: &'a [String; 2],
}

/// A place in the reader's message that takes only one of the writer's values.
#[derive(PartialEq, Eq, Hash)]
enum Slot {
    Field(u32),
    Oneof(usize),
    /// A map's number, and the bytes of a key.
    Key(u32, Vec<u8>),
}

impl Transcoder<'_> {
    /// Appends `input`, a message of the pair at `index` that may have `levels` more below it.
    pub(super) fn message(
        &self,
        index: usize,
        mut input: &[u8],
        levels: u32,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (pair, mut taken) = (&self.pairs.all[index], HashSet::default());
        let payload = self.payload_of(pair, input);
        while !input.is_empty() {
            let start = input;
            let (number, mut raw) = slice::field(&mut input)?;
            let wire_type = slice::tag(&mut { start }).and_then(WireType::of_tag);
            if raw == RawValue::StartGroup {
                let body = slice::group(&mut input, number, levels);
                let unclosed = || Error::invalid_input("a group is not closed, or nested too deep");
                raw = RawValue::Delimited(body.ok_or_else(unclosed)?);
            }
            let found = pair.fields.binary_search_by_key(&number, |it| it.writer.get_number());
            // A value of another wire type is an unknown field to the writer too.
            let field = found.ok().map(|at| &pair.fields[at]).filter(|it| {
                wire_type == Some(wire_type_of(it.writer.get_type()))
                    || (it.writer.is_packable() && wire_type == Some(WireType::LengthDelimited))
            });
            match (field, payload, raw) {
                (Some(field), ..) => (self.field(field, raw, levels, &mut taken, out))
                    .map_err(|error| error.within(field.writer.path_step(None)))?,
                (_, Some(payload), RawValue::Delimited(body)) if number == any::VALUE => {
                    append_delimited(number, &self.child(payload, body, levels)?, out);
                }
                _ => out.extend(&start[..start.len() - input.len()]),
            }
        }
        Ok(())
    }

    /// The pair for the payload of `input`, if that is an `Any` whose payload needs work.
    fn payload_of(&self, pair: &Pair, mut input: &[u8]) -> Option<usize> {
        WellKnown::of(&pair.writer).filter(|&it| it == WellKnown::Any)?;
        let urls = std::iter::from_fn(|| slice::field(&mut input).ok()).filter_map(|it| match it {
            (any::TYPE_URL, RawValue::Delimited(url)) => str::from_utf8(url).ok(),
            _ => None,
        });
        self.pairs.payloads.get(type_name_in(urls.last()?)?).copied()
    }

    fn child(&self, index: usize, body: &[u8], levels: u32) -> Result<Vec<u8>> {
        let too_deep = || Error::invalid_input("messages are nested past the recursion limit");
        let levels = levels.checked_sub(1);
        let levels = levels.ok_or_else(|| too_deep().with_refusal(Refusal::RecursionLimit))?;
        let mut out = Vec::with_capacity(body.len() + 16);
        stack::descend(|| self.message(index, body, levels, &mut out)).map(|()| out)
    }

    /// Appends one value of a field, or a packed run of them.
    fn field(
        &self,
        field: &FieldPair,
        raw: RawValue<'_>,
        levels: u32,
        taken: &mut HashSet<Slot>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (FieldPair { writer, reader, child }, number) = (field, field.writer.get_number());
        match (Encoding::of(writer.get_type()), raw) {
            (Some(encoding), RawValue::Delimited(mut run)) => {
                let mut packed = Vec::new();
                while !run.is_empty() {
                    let cut = || Error::invalid_input("a packed list ends inside a value");
                    let bits = encoding.read(&mut run).ok_or_else(cut)?;
                    self.take(field, &[], taken)?;
                    match reader.is_packed() {
                        true => self.number(field, bits, false, &mut packed)?,
                        false => self.number(field, bits, true, out)?,
                    }
                }
                if !packed.is_empty() {
                    append_delimited(number, &packed, out);
                }
                return Ok(());
            }
            (Some(encoding), RawValue::Varint(word) | RawValue::Fixed64(word)) => {
                self.number(field, encoding.decode(word), true, out)?
            }
            (Some(_), RawValue::Fixed32(word)) => self.number(field, word.into(), true, out)?,
            (_, RawValue::Delimited(body)) => {
                let converted = child.map(|it| self.child(it, body, levels)).transpose()?;
                let body = converted.as_deref().unwrap_or(body);
                let is_text = |it| matches!(it, FieldType::String | FieldType::Bytes);
                match (writer.get_type(), reader.get_type()) {
                    (_, FieldType::Group) if child.is_some() => {
                        varint::append(WireType::StartGroup.tag(number).into(), out);
                        out.extend(body);
                        varint::append(WireType::EndGroup.tag(number).into(), out);
                    }
                    (FieldType::Bytes, FieldType::String) if str::from_utf8(body).is_err() => {
                        return Err(self.misfit(field));
                    }
                    (_, FieldType::Bytes) | (FieldType::Bytes, FieldType::Message) => {
                        append_delimited(number, body, out)
                    }
                    (from, to) if child.is_some() || (is_text(from) && is_text(to)) => {
                        append_delimited(number, body, out)
                    }
                    _ => return Err(self.misfit(field)),
                }
                return self.take(field, body, taken);
            }
            _ => return Err(self.misfit(field)),
        }
        self.take(field, &[], taken)
    }

    fn number(&self, field: &FieldPair, bits: u64, has_tag: bool, out: &mut Vec<u8>) -> Result<()> {
        let FieldPair { writer, reader, .. } = field;
        // A number that the writer's closed enum lacks was an unknown field already.
        let is_held =
            |&it: &u64| reader.holds_enum_number(it as i32) || !writer.holds_enum_number(it as i32);
        let converted = number::convert(bits, writer.get_type(), reader.get_type()).filter(is_held);
        let (bits, encoding) =
            converted.zip(Encoding::of(reader.get_type())).ok_or_else(|| self.misfit(field))?;
        if has_tag {
            varint::append(encoding.wire_type().tag(reader.get_number()).into(), out);
        }
        match encoding {
            Encoding::Fixed32 => out.extend((bits as u32).to_le_bytes()),
            Encoding::Fixed64 => out.extend(bits.to_le_bytes()),
            _ => varint::append(encoding.encode(bits), out),
        }
        Ok(())
    }

    /// Fails if one more value of `field` would push another out of the reader's message. `body` is
    /// that value, if it is a message.
    fn take(&self, field: &FieldPair, mut body: &[u8], taken: &mut HashSet<Slot>) -> Result<()> {
        let FieldPair { writer, reader, .. } = field;
        let (slot, what) = match reader.get_real_containing_oneof() {
            _ if reader.is_map_field() && !writer.is_map_field() => {
                let mut key = Vec::new();
                while let (start, Ok((number, _))) = (body, slice::field(&mut body)) {
                    key.extend(&start[..if number == 1 { start.len() - body.len() } else { 0 }]);
                }
                (Slot::Key(reader.get_number(), key), "one entry for each key")
            }
            // The writer's own parser would keep only the last of two mentions.
            Some(oneof)
                if writer.is_repeated() || taken.insert(Slot::Field(reader.get_number())) =>
            {
                (Slot::Oneof(oneof.get_index()), "one value for its oneof")
            }
            None if writer.is_repeated() && !reader.is_repeated() => {
                (Slot::Field(reader.get_number()), "one value")
            }
            _ => return Ok(()),
        };
        let [from, to] = self.names;
        taken.insert(slot).then_some(()).ok_or_else(|| {
            Error::illegal_argument(format!("{to} takes only {what}, but {from} wrote more"))
        })
    }

    #[cold]
    fn misfit(&self, FieldPair { writer, reader, .. }: &FieldPair) -> Error {
        let ([from, to], [written, read]) = (self.names, [writer, reader].map(type_name));
        Error::illegal_argument(format!(
            "the {written} that {from} wrote does not fit the {read} of {to}"
        ))
    }
}

fn type_name(field: &FieldDescriptor) -> &str {
    let message = field.get_message_type().map(|it| it.get_full_name());
    let named = message.or(field.get_enum_type().map(|it| it.get_full_name()));
    named.unwrap_or(field.get_type().keyword())
}

fn append_delimited(number: u32, body: &[u8], out: &mut Vec<u8>) {
    varint::append(WireType::LengthDelimited.tag(number).into(), out);
    varint::append(body.len() as u64, out);
    out.extend(body);
}
