//! The input that a record came from, which knows how to decode it and how to report its faults.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use protomirror::bytes::Bytes;
use protomirror::dynamic::DynamicMessage;
use protomirror::util::Resolution;
use protomirror::{Error, ErrorKind, Refusal, Result};
use protomirror_registry::Header;

use super::advice::Advisor;
use super::decoder::Decoder;
use super::records::{Place, split_header};
use crate::args::InputConfig;
use crate::failure::{Failure, lock, refusal};
use crate::io::{Layout, SAMPLE_SIZE};
use crate::schema::Subject;

/// The source of each record's type.
#[derive(Clone)]
pub enum Types {
    /// All records have the type that `--type` names, or that their table records.
    Fixed(Arc<Subject>),
    #[cfg(feature = "registry")]
    Registry(Arc<super::registry::Registry>),
}

impl Types {
    pub fn fixed(&self) -> Option<&Arc<Subject>> {
        match self {
            Self::Fixed(subject) => Some(subject),
            #[cfg(feature = "registry")]
            Self::Registry(registry) => registry.given.as_ref(),
        }
    }
}

/// An open input, as its records refer to it.
pub struct Origin {
    pub name: String,
    pub layout: Layout,
    pub types: Types,
    #[cfg(feature = "tables")]
    pub table: Option<Arc<super::table::Table>>,
    /// The header of `--subject`, which replaces a record's own.
    pub(super) new_header: Option<Bytes>,
    pub(super) config: Arc<InputConfig>,
    /// A copy of the input's first bytes.
    pub(super) sample: Arc<Mutex<Vec<u8>>>,
}

/// A record's message.
pub struct Decoded<'o> {
    pub message: DynamicMessage,
    pub envelope: Envelope,
    /// The bytes that the message was parsed from.
    pub bytes: Bytes,
    #[cfg_attr(not(feature = "rules"), allow(dead_code))]
    pub source: (&'o Origin, Place),
}

/// What a message needs to be written as one of Confluent's records.
#[derive(Default)]
pub struct Envelope {
    /// Empty if the record had none.
    header: Bytes,
    /// The way back to the schema that the header names, from the one that the message was read with.
    to_writer: Option<Arc<Resolution>>,
}

impl Envelope {
    /// Appends the header, and a binary message as that header's schema has it.
    pub fn wrap(&self, message: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let carried = self.to_writer.as_ref().map(|it| it.apply(message)).transpose()?;
        out.extend_from_slice(&self.header);
        out.extend(carried.as_deref().unwrap_or(message));
        Ok(())
    }
}

impl Origin {
    /// Parses a record, and gives its type too.
    pub fn decode(
        &self,
        record: Bytes,
        place: Place,
    ) -> Result<(Cow<'_, Arc<Subject>>, Decoded<'_>)> {
        #[cfg_attr(not(feature = "registry"), allow(unused_mut))]
        let (header, mut bytes) = split_header(place.unwrap(record, self.layout)?, self.layout)?;
        let (subject, to_writer) = match &self.types {
            #[cfg(feature = "registry")]
            Types::Registry(registry) if self.layout.has_header => {
                let reading = registry.reading(&header, &bytes, &self.config)?;
                if let Cow::Owned(carried) = reading.to_reader.apply(&bytes)? {
                    bytes = carried.into();
                }
                (Cow::Owned(reading.reader), Some(reading.to_writer))
            }
            types => {
                let subject = types.fixed().expect("input with no header has a given type");
                if self.layout.has_header && !self.config.headers.force_type {
                    let hint = |error| {
                        refusal(format!(
                            "{error}\nTo read it as that all the same, give --force-type."
                        ))
                    };
                    Header::parse(&header)?.0.check_type(&subject.root).map_err(hint)?;
                }
                (Cow::Borrowed(subject), None)
            }
        };
        let envelope = match self.new_header.clone() {
            Some(header) => Envelope { header, to_writer: None },
            None => Envelope { header, to_writer },
        };
        let read = &self.config.read;
        #[cfg(feature = "tables")]
        let read =
            self.table.as_ref().map_or(Ok(read), |it| it.check_row(place).map(|()| &it.read))?;
        let decoder = Decoder { read, schema: &subject.schema };
        let message = decoder.decode(&subject.root, self.layout.format, bytes.clone())?;
        Ok((subject, Decoded { message, envelope, bytes, source: (self, place) }))
    }

    /// The failure for a fault in the framing, or in reading.
    pub fn broken(&self, error: &Error) -> Failure {
        let failure = Failure::at(&self.name, error);
        if self.layout.format.is_table() {
            failure
        } else {
            self.advisor(None).suggest_layout(failure)
        }
    }

    /// The failure for a fault in a record's message.
    pub fn failure(&self, error: Error, record: &Bytes, place: Place) -> Failure {
        let lacks_required =
            error.kind() == ErrorKind::UninitializedMessage || !error.missing_fields().is_empty();
        let hint = match error.refusal() {
            Some(Refusal::FieldNumber) => "\nTo allow them, give --lossless.",
            Some(Refusal::RecursionLimit) => "\n--recursion-limit raises it.",
            Some(Refusal::SingularOverwrite) => {
                "\nIf the later value is to win, give --merge. If each line is a message, give \
                 --in-framing lines."
            }
            _ if error.missing_type().is_some() => {
                "\nGive the schema of that type too. To print such an Any as its bytes, give --raw-any."
            }
            _ if self.layout.format.is_table() && lacks_required => {
                "\nTo allow that, give --partial."
            }
            _ => "",
        };
        let is_misread =
            matches!(error.kind(), ErrorKind::InvalidProtocolBuffer | ErrorKind::Parse);
        let is_syntax = error.offset().is_some() || error.line().is_some();
        let failure =
            Failure::at(&self.name, format!("{}{hint}", place.locate(error, self.layout)));
        if !is_misread || !hint.is_empty() || self.layout.format.is_table() {
            return failure;
        }
        let is_as_read = matches!(place, Place::Whole) && self.layout.encoding.is_none();
        let advisor = self.advisor(Some(record).filter(|_| is_as_read));
        advisor.suggest_layout_or_type(failure, record.clone(), place, is_syntax)
    }

    /// `whole` is all of the input, if that is at hand.
    fn advisor(&self, whole: Option<&Bytes>) -> Advisor {
        let sample = whole.cloned().unwrap_or_else(|| lock(&self.sample).clone().into());
        Advisor {
            is_whole: whole.is_some() || (sample.len() < SAMPLE_SIZE && !self.layout.is_stream()),
            sample,
            config: self.config.clone(),
            layout: self.layout,
            subject: self.types.fixed().cloned(),
        }
    }
}
