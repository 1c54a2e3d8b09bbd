//! Parses one message, in any format.

use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::util::Document;
use protomirror::{Result, yaml};

use crate::args::ReadArgs;
use crate::io::Format;
use crate::schema::Schema;

/// A parser for the types of one schema, with the options of the command line.
#[derive(Clone, Copy)]
pub struct Decoder<'a> {
    pub read: &'a ReadArgs,
    pub schema: &'a Schema,
}

impl<'a> Decoder<'a> {
    /// Parses `bytes` as a `root`. A table's row comes in the binary format.
    pub fn decode(self, root: &Descriptor, format: Format, bytes: Bytes) -> Result<DynamicMessage> {
        let Self { read, schema } = self;
        let merged = |merge: &dyn Fn(&mut DynamicBuilder) -> Result<()>| {
            let mut builder = DynamicBuilder::new(root);
            merge(&mut builder).map(|()| builder.into_partial_message())
        };
        let (text, json) = (|| read.text_parser(schema), || read.json_parser(schema));
        match (format, read.partial) {
            (Format::Txtpb, false) => text().parse_dynamic(root, bytes),
            (Format::Txtpb, true) => merged(&|it| text().merge(&bytes, it)),
            (Format::Json, false) => json().parse_dynamic(root, bytes),
            (Format::Json, true) => merged(&|it| json().merge(&bytes, it)),
            (Format::Yaml, false) => yaml::parse_dynamic(root, bytes, json()),
            (Format::Yaml, true) => merged(&|it| yaml::merge(&bytes, it, json())),
            _ => {
                let options = read.parse_options().registry(&schema.extensions);
                self.without_ignored(DynamicMessage::parse_from_with(root, bytes, options)?)
            }
        }
    }

    /// Parses `bytes` as a `root` that keeps its spelling.
    pub fn document(self, root: &Descriptor, format: Format, bytes: &[u8]) -> Result<Document<'a>> {
        let Self { read, schema } = self;
        match format {
            Format::Txtpb => Document::parse_text(root, bytes, read.text_parser(schema)),
            Format::Json => Document::parse_json(root, bytes, read.json_parser(schema)),
            Format::Yaml => Document::parse_yaml(root, bytes, read.json_parser(schema)),
            _ => {
                let options = read.parse_options().registry(&schema.extensions);
                Document::parse_binary(root, bytes, options, &schema.types)
            }
        }
    }

    /// Drops a binary message's unknown fields under `--ignore-unknown`, also inside each `Any`.
    pub fn without_ignored(self, message: DynamicMessage) -> Result<DynamicMessage> {
        if !self.read.ignore_unknown {
            return Ok(message);
        }
        let mut builder = message.into_builder();
        self.schema.walker().discard_unknown_fields(&mut builder)?;
        Ok(builder.into_partial_message())
    }
}
