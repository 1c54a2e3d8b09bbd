//! Encodes a message in memory, so that nothing is written of one that cannot be printed.

use protomirror::descriptor::FieldDescriptor;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::util::Step;
use protomirror::wire::CodedOutputStream;
use protomirror::{Error, ErrorKind, Result, json, text, yaml};

use super::WriteArgs;
use crate::io::{Format, Layout};
use crate::records::read::ReadArgs;
use crate::schema::Schema;

pub struct Encoder<'s> {
    schema: &'s Schema,
    pub format: Format,
    text: text::Printer<'s>,
    pub json: json::Printer<'s>,
    has_header: bool,
    is_deterministic: bool,
    refuses_unknown: bool,
}

impl WriteArgs {
    pub fn encoder<'s>(&self, schema: &'s Schema, read: &ReadArgs, layout: Layout) -> Encoder<'s> {
        type Setting<'s> = fn(json::Printer<'s>) -> json::Printer<'s>;
        let is_compact = self.is_compact(layout);
        let text = (text::printer().using_type_registry(&schema.types))
            .using_extension_registry(&schema.extensions)
            .emitting_single_line(is_compact)
            .escaping_non_ascii(!self.unicode)
            .lossless(read.lossless)
            .recursion_limit(read.recursion_limit);
        let settings: [(bool, Setting<'s>); 7] = [
            (is_compact, json::Printer::omitting_insignificant_whitespace),
            (self.deterministic, json::Printer::sorting_map_keys),
            (self.json.proto_names, json::Printer::preserving_proto_field_names),
            (self.json.enums_as_ints, json::Printer::printing_enums_as_ints),
            (self.json.int64_as_numbers, json::Printer::printing_int64_as_numbers),
            (self.json.raw_any, json::Printer::allowing_raw_any),
            (self.json.defaults, json::Printer::including_default_value_fields),
        ];
        let json = (json::printer().using_type_registry(&schema.types))
            .using_extension_registry(&schema.extensions)
            .with_hex_fields(&schema.hex_fields)
            .recursion_limit(read.recursion_limit);
        let json =
            settings.iter().filter(|(is_on, _)| *is_on).fold(json, |json, (_, set)| set(json));
        let (is_deterministic, refuses_unknown) = (self.deterministic, !read.ignore_unknown);
        Encoder {
            schema,
            format: layout.format,
            text,
            json,
            has_header: layout.has_header,
            is_deterministic,
            refuses_unknown,
        }
    }
}

impl Encoder<'_> {
    /// As [`encode`](Self::encode), after the header of its record if the output keeps that.
    pub fn encode_after(
        &self,
        header: &[u8],
        message: MessageRef<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        out.extend(if self.has_header { header } else { &[] });
        self.encode(message, out)
    }

    /// Appends the message to `out`. A table takes it in the binary format.
    pub fn encode(&self, message: MessageRef<'_>, out: &mut Vec<u8>) -> Result<()> {
        match self.format {
            Format::Txtpb => self.text.print(message, out),
            Format::Json => {
                self.json.append_to(message, out).and_then(|()| self.check_known(message))
            }
            Format::Yaml => {
                out.extend(yaml::print(message, self.json)?.bytes());
                self.check_known(message)
            }
            _ if self.is_deterministic => {
                let mut output = CodedOutputStream::new(out);
                output.use_deterministic_serialization();
                message.write_to_coded(&mut output)?;
                output.flush()
            }
            _ => message.write_to(out),
        }
    }

    /// The JSON of a value of `field`. A list is on one line.
    pub fn json_of(&self, field: Option<&FieldDescriptor>, value: ValueRef<'_>) -> Result<String> {
        let mut messages = value.as_list().into_iter().flatten().filter_map(ValueRef::as_message);
        messages.try_for_each(|message| self.check_known(message))?;
        let field = field.ok_or_else(|| crate::failure::refusal("the path ends at no field"))?;
        self.json.omitting_insignificant_whitespace().print_field_value(field, value)
    }

    fn check_known(&self, message: MessageRef<'_>) -> Result<()> {
        if self.refuses_unknown
            && let Some(path) = self.schema.walker().find_unknown_fields(message)?
        {
            // A key of a sensitive map is no less secret than its value.
            let fields = path.steps().iter().filter_map(|step| match step {
                Step::Field(field) => Some(field),
                _ => None,
            });
            let place = match fields.into_iter().find(|field| field.is_sensitive()) {
                Some(field) => field.get_full_name().to_owned(),
                None if path.steps().is_empty() => path.root().get_full_name().to_owned(),
                None => path.to_string(),
            };
            return Err(Error::new(
                ErrorKind::InvalidProtocolBuffer,
                format!(
                    "{place} has unknown fields, which JSON cannot hold\nThe type may be wrong, or the \
                 schema out of date. To drop them, give --ignore-unknown."
                ),
            ));
        }
        Ok(())
    }
}
