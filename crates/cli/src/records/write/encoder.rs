//! Encodes a message in memory, so that nothing is written of one that cannot be printed.

use protomirror::descriptor::FieldDescriptor;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::util::Step;
use protomirror::wire::CodedOutputStream;
use protomirror::{Error, ErrorKind, Result, json, text, yaml};

use crate::args::{OutputConfig, Purpose};
use crate::io::{Format, Layout};
use crate::records::read::Envelope;
use crate::schema::Schema;

/// The printers for the messages of one schema, with the options of the command line.
#[derive(Clone, Copy)]
pub struct Encoder<'s> {
    pub config: &'s OutputConfig,
    pub layout: Layout,
    schema: &'s Schema,
    text: text::Printer<'s>,
    json: json::Printer<'s>,
}

impl<'s> Encoder<'s> {
    pub fn new(config: &'s OutputConfig, layout: Layout, schema: &'s Schema) -> Self {
        let (OutputConfig { write, read, .. }, is_csv) = (config, layout.format.is_rows_of_text());
        let is_compact = config.is_compact(layout) || is_csv || config.purpose == Purpose::Rows;
        let text = (text::printer().using_type_registry(&schema.types))
            .using_extension_registry(&schema.extensions)
            .emitting_single_line(is_compact)
            .escaping_non_ascii(!write.unicode)
            .lossless(read.lossless)
            .recursion_limit(read.recursion_limit);
        let json = (json::printer().using_type_registry(&schema.types))
            .using_extension_registry(&schema.extensions)
            .with_hex_fields(&schema.hex_fields)
            .recursion_limit(read.recursion_limit);
        let settings: [(bool, fn(_) -> _); 7] = [
            (is_compact, json::Printer::omitting_insignificant_whitespace),
            (write.deterministic, json::Printer::sorting_map_keys),
            (write.proto_names, json::Printer::preserving_proto_field_names),
            (write.enums_as_ints, json::Printer::printing_enums_as_ints),
            (write.int64_as_numbers || is_csv, json::Printer::printing_int64_as_numbers),
            (write.raw_any, json::Printer::allowing_raw_any),
            (write.defaults, json::Printer::including_default_value_fields),
        ];
        let json =
            settings.iter().fold(json, |json, &(is_on, set)| if is_on { set(json) } else { json });
        Self { config, layout, schema, text, json }
    }

    /// Appends a whole record to `out`: `message`, in its `envelope` if the output has headers.
    pub fn encode_record(
        &self,
        envelope: &Envelope,
        message: MessageRef<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        if !self.layout.has_header {
            return self.encode(message, out);
        }
        let mut bytes = Vec::new();
        self.encode(message, &mut bytes).and_then(|()| envelope.wrap(&bytes, out))
    }

    /// Appends `message` to `out`. A table takes the binary format, and a cell of CSV takes JSON.
    pub fn encode(&self, message: MessageRef<'_>, out: &mut Vec<u8>) -> Result<()> {
        match self.layout.format {
            Format::Txtpb => self.text.print(message, out),
            Format::Yaml => {
                out.extend(yaml::print(message, self.json)?.bytes());
                self.check_known(message)
            }
            format if format.has_json() => {
                self.json.append_to(message, out).and_then(|()| self.check_known(message))
            }
            _ if self.config.write.deterministic => {
                let mut output = CodedOutputStream::new(out);
                output.use_deterministic_serialization();
                message.write_to_coded(&mut output)?;
                output.flush()
            }
            _ => message.write_to(out),
        }
    }

    /// The JSON of a value of `field`, on one line.
    pub fn json_of(&self, field: &FieldDescriptor, value: ValueRef<'_>) -> Result<String> {
        let values = value.as_list().into_iter().flatten().chain([value]);
        values.filter_map(ValueRef::as_message).try_for_each(|it| self.check_known(it))?;
        self.json.omitting_insignificant_whitespace().print_field_value(field, value)
    }

    /// The JSON of a message, on one line.
    #[cfg(feature = "rules")]
    pub fn json_of_message(&self, message: MessageRef<'_>) -> Result<String> {
        self.check_known(message)?;
        self.json.omitting_insignificant_whitespace().print(message)
    }

    /// Fails if JSON would drop unknown fields of `message` that the user has not agreed to lose.
    fn check_known(&self, message: MessageRef<'_>) -> Result<()> {
        if self.config.read.ignore_unknown {
            return Ok(());
        }
        let Some(path) = self.schema.walker().find_unknown_fields(message)? else { return Ok(()) };
        // A key of a sensitive map is no less secret than its value.
        let place =
            match path.steps().iter().find(|it| matches!(it, Step::Field(it) if it.is_sensitive()))
            {
                Some(Step::Field(field)) => field.get_full_name().to_owned(),
                _ if path.steps().is_empty() => path.root().get_full_name().to_owned(),
                _ => path.to_string(),
            };
        let problem = format!(
            "{place} has unknown fields, which JSON cannot hold\nThe type may be wrong, or the schema \
             out of date. To drop them, give --ignore-unknown."
        );
        Err(Error::new(ErrorKind::InvalidProtocolBuffer, problem))
    }
}
