//! What goes before a message: a magic byte, the schema's id, and the message's indexes.

use std::fmt;

use protomirror::descriptor::{Descriptor, FileDescriptor};
use protomirror::prelude::*;
use protomirror::wire::{CodedInputStream, CodedOutputStream};
use protomirror::{Error, ErrorKind, Result};

use crate::indexes::{self, Counting};

/// Messages nest no deeper in a schema.
const MAX_INDEXES: i32 = 31;

/// How a record names its schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SchemaId {
    /// The registry's number for it, after the magic byte 0.
    Number(u32),
    /// Its GUID, after the magic byte 1.
    Guid([u8; 16]),
}

/// As the registry spells it.
impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number) => number.fmt(f),
            Self::Guid(bytes) => {
                let hex = format!("{:032x}", u128::from_be_bytes(bytes));
                write!(
                    f,
                    "{}-{}-{}-{}-{}",
                    &hex[..8],
                    &hex[8..12],
                    &hex[12..16],
                    &hex[16..20],
                    &hex[20..]
                )
            }
        }
    }
}

/// Says which type of which schema a message has.
///
/// It is the start of a record's value, or with newer clients the Kafka header `__value_schema_id`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    /// The schema.
    pub schema_id: SchemaId,
    /// The type's place among the messages of the schema's file, and then among those nested in each.
    pub indexes: Vec<u32>,
}

impl Header {
    /// The header for messages of this type. Its indexes are those of source that declares its maps
    /// as `map<K, V>`.
    pub fn new(schema_id: SchemaId, message_type: &Descriptor) -> Self {
        Self { schema_id, indexes: indexes::of(message_type, Counting::WithoutMapEntries) }
    }

    /// The header of a record, and the message's bytes after it.
    pub fn parse(record: &[u8]) -> Result<(Self, &[u8])> {
        let fail = |problem: &str| {
            Error::new(
                ErrorKind::InvalidProtocolBuffer,
                format!("expected Confluent's header, but {problem}"),
            )
        };
        let id = match record {
            [0, rest @ ..] => rest
                .split_first_chunk()
                .map(|(id, rest)| (SchemaId::Number(u32::from_be_bytes(*id)), rest)),
            [1, rest @ ..] => {
                rest.split_first_chunk().map(|(id, rest)| (SchemaId::Guid(*id), rest))
            }
            [] => return Err(fail("the record is empty")),
            [other, ..] => {
                return Err(fail(&format!("the first byte is {other:#04x}, not 0 or 1")));
            }
        };
        let (schema_id, rest) = id.ok_or_else(|| fail("the record ends inside the schema's id"))?;
        let mut input = CodedInputStream::from_bytes(rest);
        let mut next = |most: i32| {
            let number = input.read_sint32().ok().filter(|it| (0..=most).contains(it));
            number.ok_or_else(|| {
                fail("its message indexes are malformed; the record may be Avro or JSON")
            })
        };
        let indexes = match next(MAX_INDEXES)? {
            0 => vec![0],
            count => (0..count).map(|_| Ok(next(i32::MAX)? as u32)).collect::<Result<_>>()?,
        };
        Ok((Self { schema_id, indexes }, &rest[input.get_total_bytes_read() as usize..]))
    }

    /// The header alone.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = match self.schema_id {
            SchemaId::Number(number) => [&[0], &number.to_be_bytes()[..]].concat(),
            SchemaId::Guid(guid) => [&[1], &guid[..]].concat(),
        };
        // The first message has a short form: no indexes.
        let indexes = if self.indexes == [0] { &[] } else { &self.indexes[..] };
        let mut output = CodedOutputStream::new(&mut bytes);
        let mut numbers = [indexes.len() as u32].into_iter().chain(indexes.iter().copied());
        let written = numbers.try_for_each(|it| output.write_sint32_no_tag(it as i32).map(drop));
        written.and_then(|()| output.flush()).expect("a vector takes any bytes");
        drop(output);
        bytes
    }

    /// A record: the header, and then the message.
    pub fn frame(&self, message: impl MessageOrBuilder) -> Result<Vec<u8>> {
        let mut record = self.to_bytes();
        message.as_message_ref().write_to(&mut record)?;
        Ok(record)
    }

    /// The type that the indexes lead to in the schema's file, for the message in `bytes`.
    ///
    /// Some clients count the entry types of maps among the nested messages, and others do not. Where
    /// the two lead to different types, this is the one that `bytes` fit, and an error if both do.
    pub fn find_type<'f>(&self, file: &'f FileDescriptor, bytes: &[u8]) -> Result<&'f Descriptor> {
        indexes::find(self, file, bytes, None)
    }

    /// Fails if the indexes lead to another message in the file of `message_type`, however maps are
    /// counted. Indexes that lead to none pass, since that file may be only a part of the producer's.
    pub fn check_type(&self, message_type: &Descriptor) -> Result<()> {
        let found = Counting::BOTH.map(|it| it.follow(&self.indexes, message_type.get_file()));
        let other = found.iter().flatten().last().filter(|_| !found.contains(&Some(message_type)));
        other.map_or(Ok(()), |other| {
            let (other, wanted) = (other.get_full_name(), message_type.get_full_name());
            let problem = format!("the record's header names {other}, not {wanted}");
            Err(Error::new(ErrorKind::IllegalArgument, problem))
        })
    }
}
