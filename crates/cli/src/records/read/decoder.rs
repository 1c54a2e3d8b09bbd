//! From a record to its message.

use std::sync::{Arc, Mutex};

use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::{Result, yaml};
use protomirror_registry::Header;

use super::{Place, ReadArgs, Types};
use crate::io::{Format, Layout};
use crate::schema::{Schema, SourceArgs, Subject};

/// The input that a record came from.
pub struct Origin {
    pub name: String,
    pub layout: Layout,
    pub args: &'static ReadArgs,
    pub source: &'static SourceArgs,
    pub types: Types,
    pub sample: Arc<Mutex<Vec<u8>>>,
}

pub struct Decoded {
    pub subject: &'static Subject,
    pub message: DynamicMessage,
    /// Confluent's header, if the record had one.
    pub header: Bytes,
}

impl Origin {
    pub fn decode(&self, record: Bytes, place: Place) -> Result<Decoded> {
        let (header, bytes) = split_header(place.unwrap(record, self.layout)?, self.layout)?;
        let subject = self.types.subject(&header, &bytes)?;
        let (schema, message_type) = (&subject.schema, &subject.root);
        let message = Decoder { args: self.args, schema, message_type, format: self.layout.format }
            .decode(bytes)?;
        Ok(Decoded { subject, message, header })
    }
}

/// Confluent's header, which is empty if the layout has none, and the message.
pub fn split_header(mut record: Bytes, layout: Layout) -> Result<(Bytes, Bytes)> {
    if !layout.has_header {
        return Ok((Bytes::new(), record));
    }
    let len = record.len() - Header::parse(&record)?.1.len();
    Ok((record.split_to(len), record))
}

#[derive(Clone, Copy)]
pub struct Decoder<'a> {
    pub args: &'a ReadArgs,
    pub schema: &'a Schema,
    pub message_type: &'a Descriptor,
    pub format: Format,
}

impl Decoder<'_> {
    /// A table's row comes in the binary format.
    pub fn decode(&self, bytes: Bytes) -> Result<DynamicMessage> {
        let Self { args, schema, message_type, format } = *self;
        let merged = |merge: &dyn Fn(&mut DynamicBuilder) -> Result<()>| {
            let mut builder = DynamicBuilder::new(message_type);
            merge(&mut builder).map(|()| builder.into_partial_message())
        };
        let (text, json) = (|| args.text_parser(schema), || args.json_parser(schema));
        match (format, args.partial) {
            (Format::Txtpb, false) => text().parse_dynamic(message_type, bytes),
            (Format::Txtpb, true) => merged(&|it| text().merge(&bytes, it)),
            (Format::Json, false) => json().parse_dynamic(message_type, bytes),
            (Format::Json, true) => merged(&|it| json().merge(&bytes, it)),
            (Format::Yaml, false) => yaml::parse_dynamic(message_type, bytes, json()),
            (Format::Yaml, true) => merged(&|it| yaml::merge(&bytes, it, json())),
            _ => {
                let options = args.parse_options().registry(&schema.extensions);
                self.without_ignored(DynamicMessage::parse_from_with(message_type, bytes, options)?)
            }
        }
    }

    /// Drops the unknown fields of a binary message, if that was asked for.
    pub fn without_ignored(&self, message: DynamicMessage) -> Result<DynamicMessage> {
        if !self.args.ignore_unknown {
            return Ok(message);
        }
        let mut builder = message.into_builder();
        self.schema.walker().discard_unknown_fields(&mut builder)?;
        Ok(builder.into_partial_message())
    }
}
