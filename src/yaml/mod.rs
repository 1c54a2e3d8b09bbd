//! YAML by the JSON mapping, as Envoy and Kubernetes keep their configuration.
//!
//! Each function takes a JSON parser or printer for its options.
//!
//! ```
//! use protomirror::well_known::Type;
//! use protomirror::{json, yaml};
//!
//! let parsed: Type = yaml::parse("name: 1.10  # a string, as the schema says", json::parser())?;
//! assert_eq!(yaml::print(&parsed, json::printer())?, "name: \"1.10\"\n");
//! # Ok::<(), protomirror::Error>(())
//! ```

mod edit;
mod emit;
mod expand;
mod print;
mod scalar;
mod source;
mod translate;
mod tree;

pub(crate) use self::edit::{Hidden, edit};
use self::source::Style;
pub(crate) use self::translate::locate;
use self::tree::{Content, Tree};
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{Builder, GeneratedMessage, MessageOrBuilder};
use crate::{Result, json};

/// Parses one document.
pub fn parse<M: GeneratedMessage>(yaml: impl AsRef<[u8]>, parser: json::Parser<'_>) -> Result<M> {
    translate::read(yaml.as_ref(), M::get_descriptor(), &parser, |json| parser.parse(json))
}

/// Parses one document as a dynamic message.
pub fn parse_dynamic(
    message_type: &Descriptor,
    yaml: impl AsRef<[u8]>,
    parser: json::Parser<'_>,
) -> Result<DynamicMessage> {
    translate::read(yaml.as_ref(), message_type, &parser, |json| {
        parser.parse_dynamic(message_type, json)
    })
}

/// Merges one document into a builder, as [`json::Parser::merge`] does.
pub fn merge(
    yaml: impl AsRef<[u8]>,
    builder: &mut dyn Builder,
    parser: json::Parser<'_>,
) -> Result<()> {
    let message_type = builder.as_message_ref().get_descriptor_for_type().clone();
    translate::read(yaml.as_ref(), &message_type, &parser, |json| parser.merge(json, builder))
}

/// A message in block style, which readers of YAML 1.1 and 1.2 take alike.
pub fn print(message: impl MessageOrBuilder, printer: json::Printer<'_>) -> Result<String> {
    print::from_json(&printer.omitting_insignificant_whitespace().print(message)?)
}

/// Whether any of the documents has comments, aliases or `!ignore` entries, which printing its message
/// would lose.
pub fn has_comments_or_aliases(yaml: impl AsRef<[u8]>) -> Result<bool> {
    let tree = Tree::parse_located(yaml.as_ref())?;
    let mut hashes_in_scalars = 0;
    for (id, (node, source)) in tree.nodes.iter().zip(&tree.sources).enumerate() {
        let text = tree.text.get(source.content.clone()).unwrap_or_default();
        let text = match source.style {
            _ if matches!(node.content, Content::Alias(_)) || tree.is_ignored(id) => {
                return Ok(true);
            }
            Style::Inline => text,
            // Its first line may end in a comment.
            Style::BlockScalar { .. } => text.split_once(['\n', '\r']).unwrap_or_default().1,
            _ => "",
        };
        hashes_in_scalars += text.matches('#').count();
    }
    Ok(tree.text.matches('#').count() > hashes_in_scalars)
}
