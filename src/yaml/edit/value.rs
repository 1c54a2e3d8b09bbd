//! The edited document as a tree of values, each linked to the node that it came from.

use std::ops::Range;
use std::rc::Rc;

use crate::json::Lexer;
use crate::textual::{Patch, patched};
use crate::yaml::translate::{Token, Translation};
use crate::yaml::tree::NodeId;
use crate::{Result, stack};

/// The value of a YAML node after the edit.
#[derive(Clone, PartialEq)]
pub(super) enum Value {
    /// The value that this node had before the edit.
    Old(NodeId),
    String(Rc<str>),
    /// A number, a bool or null, as JSON spells it.
    Literal(Rc<str>),
    Mapping(Rc<[Entry]>),
    Sequence(Rc<[Entry]>),
}

/// An entry of a mapping, or an element of a sequence.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    /// The old key or element whose place this entry takes, or `None` if it is inserted.
    pub(super) origin: Option<NodeId>,
    /// `None` for an element.
    pub(super) key: Option<Value>,
    pub(super) value: Value,
}

impl Entry {
    pub(super) fn unchanged(key: Option<NodeId>, value: NodeId) -> Self {
        let origin = Some(key.unwrap_or(value));
        Self { origin, key: key.map(Value::Old), value: Value::Old(value) }
    }
}

/// Applies `patches` to the JSON of a document, and reads the result.
pub(super) fn read(old: &Translation, mut patches: Vec<Patch>) -> Result<Value> {
    patches.retain(|(span, text)| !span.is_empty() || !text.is_empty());
    let (mut json, mut pieces) = (Vec::new(), Vec::new());
    for (source, text, is_copy) in patched(&old.json, &mut patches) {
        if !text.is_empty() {
            pieces.push(Piece { start: json.len(), source, is_copy });
            json.extend(text);
        }
    }
    Reader { lexer: Lexer::new(&json), pieces, tokens: &old.tokens }.value()
}

/// A part of the patched JSON, beginning at offset `start`. It is either copied from the range
/// `source` of the old JSON or, if `is_copy` is false, replaces that range. Pieces let each new
/// token be traced back to the YAML node that it came from.
struct Piece {
    start: usize,
    source: Range<usize>,
    is_copy: bool,
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    pieces: Vec<Piece>,
    tokens: &'a [Token],
}

impl<'a> Reader<'a> {
    fn value(&mut self) -> Result<Value> {
        if let Some((token, true)) = self.origin() {
            self.lexer.advance(token.extent.len());
            return Ok(Value::Old(token.node as usize));
        }
        let is_mapping = self.lexer.peek() == Some(b'{');
        let mut brackets = match self.lexer.peek() {
            Some(b'{') => self.lexer.object()?,
            Some(b'[') => self.lexer.array()?,
            Some(b'"') => return Ok(Value::String(self.lexer.string("a string")?.into())),
            _ => return Ok(Value::Literal(self.lexer.literal()?.into())),
        };
        let mut entries = Vec::new();
        while self.lexer.has_next(&mut brackets)? {
            let origin = self.origin().map(|(token, is_intact)| (token.node as usize, is_intact));
            let key = is_mapping.then(|| self.lexer.key()).transpose()?.map(|name| match origin {
                Some((key, true)) => Value::Old(key),
                _ => Value::String(name.into()),
            });
            let value = stack::descend(|| self.value())?;
            entries.push(Entry { origin: origin.map(|(node, _)| node), key, value });
        }
        Ok(if is_mapping {
            Value::Mapping(entries.into())
        } else {
            Value::Sequence(entries.into())
        })
    }

    /// The old token that the next one copies or replaces, and whether its whole value is intact.
    fn origin(&self) -> Option<(&'a Token, bool)> {
        let at = self.lexer.input.len() - self.lexer.rest.len();
        let piece = self.pieces[..self.pieces.partition_point(|it| it.start <= at)].last()?;
        let has_source = piece.is_copy || (at == piece.start && !piece.source.is_empty());
        let old = has_source.then(|| piece.source.start + at - piece.start)?;
        let index = self.tokens.binary_search_by_key(&old, |it| it.extent.start as usize).ok()?;
        let token = &self.tokens[index];
        Some((token, piece.is_copy && token.extent.end as usize <= piece.source.end))
    }
}
