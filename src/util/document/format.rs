//! The formats of a document, and how each is parsed and rewritten.

use super::binary::Splicer;
use super::draft;
use super::intent::Intent;
use super::rewrite::{self, Judge, Versions};
use super::syntax::Syntax;
use crate::Result;
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::ParseOptions;
use crate::text::TypeRegistry;
use crate::util::any::Registries;
#[cfg(feature = "yaml")]
use crate::{dynamic::DynamicBuilder, json, yaml};

#[derive(Clone, Copy)]
pub(super) enum Format<'r> {
    /// The text format or JSON.
    Textual(Syntax<'r>),
    #[cfg(feature = "yaml")]
    Yaml(json::Parser<'r>),
    Binary(ParseOptions<'r>, &'r TypeRegistry),
}

impl<'r> Format<'r> {
    pub(super) fn registries(&self) -> Registries<'r> {
        match *self {
            Self::Textual(syntax) => syntax.registries(),
            #[cfg(feature = "yaml")]
            Self::Yaml(parser) => Syntax::Json { parser, is_for_yaml: true }.registries(),
            Self::Binary(it, types) => Registries { types: Some(types), extensions: it.registry },
        }
    }

    /// Parses a document, without checking its required fields.
    pub(super) fn parse(&self, message_type: &Descriptor, text: &[u8]) -> Result<DynamicMessage> {
        match *self {
            Self::Textual(syntax) => syntax.parse(message_type, text),
            #[cfg(feature = "yaml")]
            Self::Yaml(parser) => {
                let mut builder = DynamicBuilder::new(message_type);
                yaml::merge(text, &mut builder, parser).map(|()| builder.into_partial_message())
            }
            Self::Binary(it, _) => DynamicMessage::parse_from_with(message_type, text.to_vec(), it),
        }
    }

    /// The document for the new message, and whether it needs to be checked against that message.
    /// The binary writer's own output needs no check.
    pub(super) fn rewrite(
        &self,
        text: &[u8],
        versions: Versions<'_>,
        edit: (Intent<'_>, Judge<'_>),
    ) -> Result<(Vec<u8>, bool)> {
        let intent = edit.0;
        let text = match *self {
            Self::Textual(syntax) => {
                draft::apply(text, rewrite::patches(text, syntax, versions, edit)?)
            }
            #[cfg(feature = "yaml")]
            Self::Yaml(parser) => {
                let hidden =
                    if intent.removes_hidden() { yaml::Hidden::Remove } else { yaml::Hidden::Keep };
                yaml::edit(text, versions[0].descriptor, (&parser, hidden), |json| {
                    rewrite::patches(
                        json,
                        Syntax::Json { parser, is_for_yaml: true },
                        versions,
                        edit,
                    )
                })?
            }
            Self::Binary(options, types) => {
                let [old, new] =
                    [versions[0].try_to_byte_array()?, versions[1].try_to_byte_array()?];
                let splicer = Splicer { options, types, removes_hidden: intent.removes_hidden() };
                if text == old && !splicer.may_hold_any(&old) {
                    return Ok((new, false));
                }
                let spliced = splicer.message(versions[0].descriptor, [text, &old, &new], 0)?;
                let needs_check = spliced != new;
                return Ok((spliced, needs_check));
            }
        };
        Ok((text, true))
    }
}
