//! Keeps the bytes of proto2 strings that are not UTF-8 through edits and copies.

use std::sync::atomic::Ordering::Relaxed;

use crate::descriptor::{FieldDescriptor, FieldType};
use crate::message::storage::raw_strings::{Fingerprint, RawString, RawStrings, address};
use crate::message::storage::{INTERNAL, Place};
use crate::message::value::{Builder, Input, Items, ListRef, MessageRef, ValueRef};
use crate::wire::utf8;
use crate::{Error, Result};

/// The text that stands for `bytes`.
pub(crate) fn lossy_text(bytes: &[u8]) -> String {
    let mut text = utf8::to_lossy(bytes);
    Fingerprint::prepare(&mut text);
    text
}

#[inline]
pub(crate) fn may_be_lossy(text: &str) -> bool {
    !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER)
}

impl<'a> MessageRef<'a> {
    #[inline]
    pub(crate) fn has_raw_strings(self) -> bool {
        self.extras().is_some_and(|extras| !extras.raw_strings().is_empty())
    }

    /// The bytes behind `text`, which is borrowed from `field`, if they are not UTF-8.
    #[inline]
    pub(crate) fn raw_string(self, field: &FieldDescriptor, text: &str) -> Option<&'a [u8]> {
        let raw_strings = self.extras()?.raw_strings();
        let RawString { bytes, fingerprint } = raw_strings.get(field.get_number(), text)?;
        let is_same_string = fingerprint.as_ref().is_none_or(|fingerprint| {
            self.find_string(field, text, fingerprint).is_some_and(|it| fingerprint.matches(it))
        });
        // The text may have been edited in place.
        (is_same_string && utf8::to_lossy(bytes) == text).then_some(bytes)
    }

    /// The strings of a field, if they are public fields of a generated struct.
    fn public_strings(self, field: &FieldDescriptor) -> Option<&'a [String]> {
        let generated = self.as_generated().filter(|_| !field.is_extension())?;
        match self.get(&self.descriptor.fields_by_rank()[field.rank()])? {
            ValueRef::List(ListRef { items: Items::Strings(strings), .. }) => Some(strings),
            _ => generated.singular_string(field.rank()).map(std::slice::from_ref),
        }
    }

    /// The `String` from which `text` is borrowed. If it has moved, one pass finds all that have.
    fn find_string(
        self,
        field: &FieldDescriptor,
        text: &str,
        fingerprint: &Fingerprint,
    ) -> Option<&'a String> {
        let (strings, raw_strings) = (self.public_strings(field)?, self.extras()?.raw_strings());
        let where_last_seen = || {
            strings.get(fingerprint.index.load(Relaxed)).filter(|it| address(it) == address(text))
        };
        where_last_seen().or_else(|| {
            for (index, string) in strings.iter().enumerate() {
                let raw = raw_strings.get(field.get_number(), string);
                raw.and_then(|it| it.fingerprint.as_ref())
                    .inspect(|it| it.index.store(index, Relaxed));
            }
            where_last_seen()
        })
    }

    /// `value`, borrowed from `field`, in the form that loses nothing when it is stored.
    #[inline]
    pub(crate) fn exact(self, field: &FieldDescriptor, value: ValueRef<'a>) -> Input<'a> {
        let raw = value.as_str().and_then(|text| self.raw_string(field, text));
        raw.map_or(Input::Ref(value), |bytes| Input::RawString(bytes.to_vec()))
    }

    /// `value`, borrowed from `field`, or its bytes if it is a string that is not UTF-8.
    #[inline]
    pub(crate) fn raw_as_bytes(self, field: &FieldDescriptor, value: ValueRef<'a>) -> ValueRef<'a> {
        value.as_str().and_then(|text| self.raw_string(field, text)).map_or(value, ValueRef::Bytes)
    }

    /// Fails if a string of the message itself is not UTF-8, for a format that has only text.
    #[inline]
    pub(crate) fn check_utf8(self) -> Result<()> {
        if self.has_raw_strings() { self.refuse_raw_strings() } else { Ok(()) }
    }

    #[cold]
    fn refuse_raw_strings(self) -> Result<()> {
        let Some((field, index, _)) = self.raw_strings().next() else { return Ok(()) };
        let problem = "the string is not UTF-8, so only the text and binary formats can hold it";
        let index = field.is_repeated().then_some(index);
        Err(Error::illegal_argument(problem).within_field(field, index))
    }

    /// Each string that is not UTF-8, with its field and its index.
    pub(crate) fn raw_strings(
        self,
    ) -> impl Iterator<Item = (&'a FieldDescriptor, usize, &'a [u8])> {
        let fields = self.has_raw_strings().then(|| self.get_all_fields()).into_iter().flatten();
        fields.filter(|(field, _)| field.get_type() == FieldType::String).flat_map(move |set| {
            let texts = texts(self, set.0).enumerate();
            texts.filter_map(move |(index, text)| {
                Some((set.0, index, self.raw_string(set.0, text)?))
            })
        })
    }
}

/// The strings that are set in a field, be it singular or repeated.
fn texts<'a>(message: MessageRef<'a>, field: &'a FieldDescriptor) -> impl Iterator<Item = &'a str> {
    let value = message.get(field);
    let elements = value.and_then(ValueRef::as_list).into_iter().flatten();
    value.into_iter().chain(elements).filter_map(ValueRef::as_str)
}

fn element<'a>(
    message: MessageRef<'a>,
    field: &'a FieldDescriptor,
    index: usize,
) -> Option<&'a str> {
    let value = message.get(field)?;
    value.as_list().map_or(Some(value), |list| list.get(index))?.as_str()
}

/// Keeps the bytes of the [`lossy_text`] that has just been stored at `index`.
pub(crate) fn keep(builder: &mut dyn Builder, field: &FieldDescriptor, index: usize, raw: Vec<u8>) {
    if builder.as_message_ref().public_strings(field).is_some() {
        builder.slot(INTERNAL, field).pin();
    }
    let message = builder.as_message_ref();
    let Some(address) = element(message, field, index).map(address) else { return };
    let fingerprint = message.public_strings(field).map(|it| Fingerprint::new(&it[index], index));
    if let Some(extras) = builder.extras_mut(INTERNAL) {
        let raw = RawString { bytes: raw.into(), fingerprint };
        extras.raw_strings_mut().insert(field.get_number(), address, raw);
    }
}

/// Drops the bytes of what is about to be replaced or removed.
#[inline]
pub(crate) fn forget(builder: &mut dyn Builder, field: &FieldDescriptor, place: Place<'_>) {
    let message = builder.as_message_ref();
    if !message.has_raw_strings() {
        return;
    }
    let at = if let Place::At(index) = place { element(message, field, index) } else { None };
    match (at.map(address), place, builder.extras_mut(INTERNAL)) {
        (Some(at), _, Some(extras)) => extras.raw_strings_mut().remove(field.get_number(), at),
        (_, Place::Whole, Some(extras)) => extras.raw_strings_mut().remove_all(field.get_number()),
        _ => {}
    }
}

/// Drops the bytes of every string of the message itself, so that their text is written.
pub(crate) fn forget_all(builder: &mut dyn Builder) {
    if builder.as_message_ref().has_raw_strings()
        && let Some(extras) = builder.extras_mut(INTERNAL)
    {
        *extras.raw_strings_mut() = RawStrings::default();
    }
}
