//! Edits an encoded message, and keeps every byte that the edit does not concern.

mod binary;
mod draft;
mod elements;
mod fields;
mod format;
mod intent;
mod locate;
mod outline;
mod rewrite;
mod scope;
mod style;
mod syntax;

use std::fmt;

use self::format::Format;
use self::intent::Intent;
use self::rewrite::Judge;
use self::syntax::Syntax;

use super::{Differencer, FieldPath, Redactor, Step, field_mask};
use crate::descriptor::Descriptor;
use crate::dynamic::{DynamicBuilder, DynamicMessage};
use crate::reflect::{Builder, IntoValue, MessageOrBuilder, ParseOptions};
use crate::text::TypeRegistry;
use crate::well_known::FieldMask;
use crate::{Error, Result, json, text};

/// A message in the text format, JSON, YAML or the binary format, which an edit changes only where it must.
///
/// Comments, order, blank lines, quotes, line endings and the spelling of names and numbers stay.
/// What is new follows the layout around it. A field that is removed takes along the comment at the
/// end of its line.
///
/// After each edit the text parses to what the same edit by reflection gives. An edit that fails
/// changes nothing. Required fields are not checked.
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::text;
/// use protomirror::util::{Document, FieldPath};
/// use protomirror::well_known::Duration;
///
/// let (message_type, file) = (Duration::get_descriptor(), "nanos: 0x10\nseconds: 3  # enough\n");
/// let mut document = Document::parse_text(message_type, file, text::parser())?;
/// document.set(&FieldPath::parse(message_type, "seconds")?, 5_i64)?;
/// assert_eq!(document.as_bytes(), b"nanos: 0x10\nseconds: 5  # enough\n");
/// # Ok::<(), protomirror::Error>(())
/// ```
#[derive(Clone)]
pub struct Document<'r> {
    text: Vec<u8>,
    format: Format<'r>,
    message: DynamicMessage,
}

impl<'r> Document<'r> {
    /// Parses the text format. The parser's registries and options hold for every edit.
    pub fn parse_text(
        message_type: &Descriptor,
        text: impl Into<Vec<u8>>,
        parser: text::Parser<'r>,
    ) -> Result<Self> {
        Self::parse(message_type, text.into(), Format::Textual(Syntax::Text(parser)))
    }

    /// Parses JSON. The parser's registries and options hold for every edit.
    pub fn parse_json(
        message_type: &Descriptor,
        json: impl Into<Vec<u8>>,
        parser: json::Parser<'r>,
    ) -> Result<Self> {
        Self::parse(
            message_type,
            json.into(),
            Format::Textual(Syntax::Json { parser, is_for_yaml: false }),
        )
    }

    /// Parses one YAML document, as [`yaml::parse_dynamic`](crate::yaml::parse_dynamic) does.
    ///
    /// An edit changes only the field that it names, also where an anchor shares that field's value:
    /// an alias that must differ from its anchor is written out.
    #[cfg(feature = "yaml")]
    pub fn parse_yaml(
        message_type: &Descriptor,
        yaml: impl Into<Vec<u8>>,
        parser: json::Parser<'r>,
    ) -> Result<Self> {
        Self::parse(message_type, yaml.into(), Format::Yaml(parser))
    }

    /// Parses the binary format. The fields that an edit does not concern keep their order and their
    /// encoding, also inside an `Any` that holds one of the `types`.
    pub fn parse_binary(
        message_type: &Descriptor,
        bytes: impl Into<Vec<u8>>,
        options: impl Into<ParseOptions<'r>>,
        types: &'r TypeRegistry,
    ) -> Result<Self> {
        let format = Format::Binary(options.into().allow_partial(true), types);
        Self::parse(message_type, bytes.into(), format)
    }

    fn parse(message_type: &Descriptor, text: Vec<u8>, format: Format<'r>) -> Result<Self> {
        Ok(Self { message: format.parse(message_type, &text)?, text, format })
    }

    /// The document after the edits so far. Text is UTF-8 if it was at the start.
    pub fn as_bytes(&self) -> &[u8] {
        &self.text
    }

    /// The message that the document parses to.
    pub fn message(&self) -> &DynamicMessage {
        &self.message
    }

    /// The line and the column, counted from 1, of the field or the element at each of `paths`. If the
    /// document does not have it, they are those of the last one on its way. It is empty for binary.
    pub fn locate<'p>(&self, paths: impl IntoIterator<Item = &'p [Step]>) -> Vec<(u32, u32)> {
        let root = self.message.as_message_ref().get_descriptor_for_type();
        let offsets = |text: &[u8], syntax| {
            Vec::from_iter(paths.into_iter().map(|it| locate::offset_of(text, syntax, root, it)))
        };
        match self.format {
            Format::Textual(syntax) => offsets(&self.text, syntax)
                .into_iter()
                .map(|it| locate::line_and_column(&self.text, it))
                .collect(),
            #[cfg(feature = "yaml")]
            Format::Yaml(parser) => {
                let in_json =
                    |json: &[u8]| offsets(json, Syntax::Json { parser, is_for_yaml: true });
                crate::yaml::locate(&self.text, root, &parser, in_json).unwrap_or_default()
            }
            Format::Binary(..) => Vec::new(),
        }
    }

    /// Sets a field, as [`FieldPath::set`] does. Text shows a zero even where it counts as unset.
    pub fn set<'v>(&mut self, path: &FieldPath, value: impl IntoValue<'v>) -> Result<()> {
        self.change(Intent::Set(path.steps()), |builder| path.set(builder, value))
    }

    /// Appends an element to a list, as [`FieldPath::add`] does.
    pub fn add<'v>(&mut self, path: &FieldPath, value: impl IntoValue<'v>) -> Result<()> {
        self.edit(|builder| path.add(builder, value))
    }

    /// Removes a field, an element or a map's entry, as [`FieldPath::clear`] does.
    pub fn clear(&mut self, path: &FieldPath) -> Result<()> {
        self.change(Intent::Clear(path.steps()), |builder| path.clear(builder))
    }

    /// Keeps only the fields that `mask` names, as [`field_mask::trim`] does.
    pub fn trim(&mut self, mask: &FieldMask) -> Result<()> {
        self.change(Intent::Keep(&field_mask::normalize(mask).paths, 0), |builder| {
            let empty = DynamicBuilder::new(builder.as_message_ref().descriptor);
            field_mask::merge(mask, std::mem::replace(builder, empty), builder)
        })
    }

    /// Removes every mention of a sensitive field, by the rules of [`Redactor::redact`]. It also
    /// removes the values that never reached the message, and so were not judged: those that later
    /// ones override, and those that the parser skips. Comments stay.
    pub fn redact(&mut self, redactor: &mut Redactor<'_>) -> Result<()> {
        let mut builder = self.message.to_builder();
        redactor.redact(&mut builder)?;
        let intent = Intent::Redact { keeps_unknown: redactor.keeps_unknown };
        self.update(&builder, intent, Some(&mut |field| redactor.removes(field)))
    }

    /// Makes any edit by reflection, and changes the text where the message then differs.
    pub fn edit(&mut self, edit: impl FnOnce(&mut dyn Builder) -> Result<()>) -> Result<()> {
        self.change(Intent::None, |builder| edit(builder))
    }

    fn change(
        &mut self,
        intent: Intent<'_>,
        edit: impl FnOnce(&mut DynamicBuilder) -> Result<()>,
    ) -> Result<()> {
        let mut builder = self.message.to_builder();
        edit(&mut builder)?;
        self.update(&builder, intent, None)
    }

    /// Patches the text so that it means `new`, and checks that it does.
    fn update(
        &mut self,
        new: &DynamicBuilder,
        intent: Intent<'_>,
        is_sensitive: Judge<'_>,
    ) -> Result<()> {
        let (old, new) = (self.message.as_message_ref(), new.as_message_ref());
        let (text, needs_check) =
            self.format.rewrite(&self.text, [old, new], (intent, is_sensitive))?;
        ParseOptions::new().check_size(text.len())?;
        // A format cannot hold every value: JSON has no unknown fields, for example.
        let refuse = |cause: &dyn fmt::Display| {
            Error::unsupported(format!("the edited message would not be read back: {cause}"))
        };
        let edited =
            Self::parse(old.descriptor, text, self.format).map_err(|it| refuse(&it.message()))?;
        if needs_check {
            let report =
                Differencer::with(self.format.registries()).compare(new, &edited.message)?;
            report.differences().first().map_or(Ok(()), |difference| Err(refuse(difference)))?;
        }
        *self = edited;
        Ok(())
    }
}

/// Shows the message and not the text, so that sensitive fields stay hidden.
impl fmt::Debug for Document<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Document").field(&self.message).finish()
    }
}
