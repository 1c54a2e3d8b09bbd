//! Carries an edit of a YAML document's JSON translation back to the YAML text.
//!
//! The caller patches the JSON, so the rules of protobuf's JSON mapping are not repeated here. Each
//! token of the JSON knows its node, which shows what the patches kept, replaced and inserted.
//!
//! An edit changes only the value that it names, also where anchors share that value:
//!
//! | The edit changes | Then |
//! |---|---|
//! | a value behind an alias | The alias becomes an edited copy. |
//! | a value under an anchor | The first alias becomes a copy of the old value, and takes over the anchor if other aliases follow. |
//! | an anchor and its alias alike | The alias stays. |
//! | a value that `<<` supplies | A key of the mapping's own overrides it. To remove it, `<<` is written out. |

mod anchors;
mod collection;
mod editor;
mod last_line;
mod node;
mod render;
mod splice;
mod value;

use self::editor::Editor;
pub(crate) use self::editor::Hidden;
use self::render::Renderer;
use self::splice::Splicer;
use super::emit::{Layout, Slot};
use super::source::Style;
use super::translate::translate;
use super::tree::{Content, Tree};
use crate::descriptor::Descriptor;
use crate::textual::{Patch, patched};
use crate::{Result, json};

/// Translates a document to JSON, lets `edit_json` patch that, and returns the YAML that means the
/// patched JSON.
pub(crate) fn edit(
    yaml: &[u8],
    message_type: &Descriptor,
    (parser, hidden): (&json::Parser<'_>, Hidden),
    edit_json: impl FnOnce(&[u8]) -> Result<Vec<Patch>>,
) -> Result<Vec<u8>> {
    let tree = &Tree::parse_located(yaml)?;
    let translation = translate(tree, message_type, parser)?;
    let new = value::read(&translation, edit_json(&translation.json)?)?;
    let mut splicer = Splicer { text: tree.text, newline: "\n", patches: Vec::new() };
    let layout = layout_of(tree, &splicer);
    splicer.newline = layout.newline;
    let renderer = Renderer::new(tree, layout, parser.recursion_limit);
    let mut editor = Editor { tree, renderer, splicer, hidden, edit_node: Editor::node };
    match tree.only_root()? {
        Some(root) => editor.node(root, &new, Slot::Below([0; 2]))?,
        None => editor.fill_empty_document(&new)?,
    }
    let patches_end = last_line::keep_value(tree, &mut editor.splicer);
    let mut edited = yaml[..yaml.len() - tree.text.len()].to_vec();
    edited.extend(patched(tree.text.as_bytes(), &mut editor.splicer.patches).flat_map(|it| it.1));
    if patches_end && last_line::needs_break(&edited)? {
        edited.extend(layout.newline.bytes());
    }
    Ok(edited)
}

/// The line ending of a document, and the indentation of its first block mapping and block sequence
/// under a key.
fn layout_of(tree: &Tree<'_>, text: &Splicer<'_>) -> Layout {
    let after_first_line = &tree.text[text.line_end(0)..];
    let newline = ["\r\n", "\r"].into_iter().find(|it| after_first_line.starts_with(it));
    let step = |is_mapping: bool| {
        let mappings = tree.nodes.iter().filter_map(|node| match &node.content {
            Content::Mapping(children) => Some(children.chunks(2)),
            _ => None,
        });
        let entry = mappings.flatten().find(|entry| {
            tree.sources[entry[1]].style == Style::Block
                && matches!(tree.content(entry[1]), Content::Mapping(_)) == is_mapping
        })?;
        let (key, value) = (tree.sources[entry[0]].entry, tree.sources[entry[1]].content.start);
        text.column(value).checked_sub(text.column(key))
    };
    let mapping = step(true).unwrap_or(2).max(1);
    Layout { newline: newline.unwrap_or("\n"), steps: [mapping, step(false).unwrap_or(mapping)] }
}
