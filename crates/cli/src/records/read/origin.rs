//! The input that a record came from, which knows how to decode it and how to report its faults.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use protomirror::bytes::Bytes;
use protomirror::dynamic::DynamicMessage;
use protomirror::{Error, ErrorKind, Refusal, Result};

use super::advice::Advisor;
use super::decoder::Decoder;
use super::records::{Place, split_header};
use crate::args::InputConfig;
use crate::failure::{Failure, lock};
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
            Self::Registry(_) => None,
        }
    }
}

/// An open input, as its records refer to it.
pub struct Origin {
    pub name: String,
    pub layout: Layout,
    pub types: Types,
    pub(super) config: Arc<InputConfig>,
    /// A copy of the input's first bytes.
    pub(super) sample: Arc<Mutex<Vec<u8>>>,
}

/// A record's message.
pub struct Decoded {
    pub message: DynamicMessage,
    /// Confluent's header, or nothing if the record had none.
    pub header: Bytes,
    /// The bytes that the message was parsed from.
    pub bytes: Bytes,
}

impl Origin {
    /// Parses a record, and gives its type too.
    pub fn decode(&self, record: Bytes, place: Place) -> Result<(Cow<'_, Arc<Subject>>, Decoded)> {
        let (header, bytes) = split_header(place.unwrap(record, self.layout)?, self.layout)?;
        let subject = match &self.types {
            Types::Fixed(subject) => Cow::Borrowed(subject),
            #[cfg(feature = "registry")]
            Types::Registry(it) => Cow::Owned(it.subject(&header, &bytes, &self.config)?),
        };
        let decoder = Decoder { read: &self.config.read, schema: &subject.schema };
        let message = decoder.decode(&subject.root, self.layout.format, bytes.clone())?;
        Ok((subject, Decoded { message, header, bytes }))
    }

    /// The failure for a fault in the framing, or in reading.
    pub fn broken(&self, error: &Error) -> Failure {
        self.advisor(None).suggest_layout(Failure::at(&self.name, error))
    }

    /// The failure for a fault in a record's message.
    pub fn failure(&self, error: Error, record: &Bytes, place: Place) -> Failure {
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
            _ => "",
        };
        let is_misread =
            matches!(error.kind(), ErrorKind::InvalidProtocolBuffer | ErrorKind::Parse);
        let is_syntax = error.offset().is_some() || error.line().is_some();
        let failure =
            Failure::at(&self.name, format!("{}{hint}", place.locate(error, self.layout)));
        if !is_misread || !hint.is_empty() {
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
