//! Keeps the value of a block scalar at the end of a file that has no final line break.
//!
//! The break after a block scalar's last line is part of its value. So an edit that adds a line after
//! such a scalar, or removes the last line below one, would change a value that it does not name.

use super::splice::Splicer;
use crate::Result;
use crate::yaml::source::Style;
use crate::yaml::tree::Tree;

/// If lines are added after a block scalar that ended the file, keeps their first break out of its
/// value. Returns whether the edit changes a last line that has no break, in a file with block scalars.
pub(super) fn keep_value(tree: &Tree<'_>, splicer: &mut Splicer<'_>) -> bool {
    let end = tree.text.len();
    let at_end = || {
        splicer.patches.iter().filter(|(span, text)| span.end == end && span.len() + text.len() > 0)
    };
    let has_block_scalar =
        tree.sources.iter().any(|it| matches!(it.style, Style::BlockScalar { .. }));
    if tree.text.ends_with(['\n', '\r']) || !has_block_scalar || at_end().next().is_none() {
        return false;
    }
    let last = tree.nodes.len() - 1;
    if let Some(indicators) = final_indicators(tree)
        && tree.sources[last].content.end == end
        && at_end().all(|(span, _)| span.is_empty())
    {
        let start = tree.sources[last].content.start;
        match tree.scalar(last).is_some_and(|it| it.ends_with('\n')) {
            // The last line is only indentation, and the new break replaces the one before it.
            true => splicer.patch(splicer.line_break_before(end).unwrap_or(end)..end, ""),
            false => {
                splicer.patch(start..start + indicators.len(), indicators.replace('+', "") + "-")
            }
        }
    }
    true
}

/// Whether an edited file ends in a block scalar whose value has lost its last break.
pub(super) fn needs_break(edited: &[u8]) -> Result<bool> {
    Ok(final_indicators(&Tree::parse_located(edited)?).is_some())
}

/// The indicators of the last node, such as `|` or `>2+`, if it is a block scalar that keeps a break.
fn final_indicators<'t>(tree: &Tree<'t>) -> Option<&'t str> {
    let last = tree.sources.last().filter(|it| matches!(it.style, Style::BlockScalar { .. }))?;
    tree.text[last.content.start..].split_ascii_whitespace().next().filter(|it| !it.contains('-'))
}
