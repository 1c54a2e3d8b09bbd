//! The syntax tree of YAML documents.
//!
//! An alias is a link to its anchor's node, not a copy, so the tree is no larger than the text.

use std::borrow::Cow;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Tag};

use super::source::{Locator, Role, Source};
use crate::hash::HashMap;
use crate::wire::{MAX_MESSAGE_SIZE, frame};
use crate::{Error, Result};

/// An index into [`Tree::nodes`]. Nodes are numbered in the order in which they start.
pub(super) type NodeId = usize;

pub(super) struct Node<'t> {
    pub(super) content: Content<'t>,
    /// The line and the column, counted from 1.
    pub(super) place: (u32, u32),
    pub(super) local_tag: Option<LocalTag>,
}

pub(super) enum Content<'t> {
    /// A scalar without quotes, whose type the schema decides.
    Plain(Cow<'t, str>),
    /// A scalar that its quotes, its block style or its tag makes a string.
    String(Cow<'t, str>),
    Sequence(Vec<NodeId>),
    /// Keys and values in turn.
    Mapping(Vec<NodeId>),
    Alias(NodeId),
}

/// A tag that an application defines, and YAML does not.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LocalTag {
    /// Envoy's `!ignore`, on a key whose entry only holds anchors.
    Ignore,
    /// Any other, such as `!Ref`. It changes what the value means, in a way that we cannot know.
    Other,
}

#[derive(Default)]
pub(super) struct Tree<'t> {
    /// The input without its byte order mark.
    pub(super) text: &'t str,
    pub(super) nodes: Vec<Node<'t>>,
    /// The position of each node in `text`. Empty unless the tree is [located](Self::parse_located).
    pub(super) sources: Vec<Source>,
    /// The root of each document that has content.
    pub(super) roots: Vec<NodeId>,
}

pub(super) fn fail((line, column): (u32, u32), problem: impl Into<String>) -> Error {
    Error::invalid_input(problem).at_line(line, column)
}

fn place_of(marker: &Marker) -> (u32, u32) {
    (marker.line() as u32, marker.col() as u32 + 1)
}

fn syntax_error(error: ScanError) -> Error {
    let problem = match error.kind() {
        // The parser's own message quotes the character, which may be a secret's.
        ErrorKind::UnexpectedCharacter { .. } => "this character needs quotes or an escape".into(),
        _ => error.info(),
    };
    fail(place_of(error.marker()), problem)
}

impl<'t> Tree<'t> {
    pub(super) fn parse(yaml: &'t [u8]) -> Result<Self> {
        Self::build(decode(yaml)?, None)
    }

    /// Parses, and also records the [source](Self::sources) of each node.
    pub(super) fn parse_located(yaml: &'t [u8]) -> Result<Self> {
        decode(yaml).and_then(|text| Self::build(text, Some(Locator::new(text))))
    }

    fn build(text: &'t str, mut locator: Option<Locator<'t>>) -> Result<Self> {
        let (mut tree, mut anchors) = (Self { text, ..Self::default() }, HashMap::default());
        // The collections that have started and not ended, each with the id of its anchor.
        let mut open = Vec::<(NodeId, usize)>::new();
        // PyYAML, buf and Envoy all read the end of a file as libyaml does, and not as YAML's test
        // suite has it.
        let options = granit_parser::options! { block_scalar_eof_without_line_feed: true };
        for event in Parser::new_from_str_with_options(text, options) {
            let (event, span) = event.map_err(syntax_error)?;
            let (place, parent) = (place_of(&span.start), open.last().map(|&(parent, _)| parent));
            if let Some(locator) = &mut locator {
                locator.advance(&event, &span, parent, tree.next_role(parent));
            }
            let (content, anchor, tag) = match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    (scalar(value, style, tag.as_deref()), anchor_id, tag)
                }
                Event::SequenceStart { anchor_id, tag, .. } => {
                    (Content::Sequence(Vec::new()), anchor_id, tag)
                }
                Event::MappingStart { anchor_id, tag, .. } => {
                    (Content::Mapping(Vec::new()), anchor_id, tag)
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    anchors.extend(open.pop().map(|(node, anchor)| (anchor, node)));
                    continue;
                }
                Event::Alias { anchor_id: anchor, .. } => {
                    let unfinished = || fail(place, "an alias is inside its own anchor");
                    (Content::Alias(*anchors.get(&anchor).ok_or_else(unfinished)?), 0, None)
                }
                _ => continue,
            };
            let id = tree.nodes.len();
            match content {
                Content::Sequence(_) | Content::Mapping(_) => open.push((id, anchor)),
                _ => _ = anchors.insert(anchor, id),
            }
            tree.add(
                Node { content, place, local_tag: tag.as_deref().and_then(local_tag) },
                parent,
            );
        }
        Ok(Self { sources: locator.map(Locator::finish).unwrap_or_default(), ..tree })
    }

    fn add(&mut self, node: Node<'t>, parent: Option<NodeId>) {
        let (id, is_empty) =
            (self.nodes.len(), matches!(&node.content, Content::Plain(text) if text.is_empty()));
        self.nodes.push(node);
        match parent.map(|it| &mut self.nodes[it].content) {
            Some(Content::Sequence(children) | Content::Mapping(children)) => children.push(id),
            _ => self.roots.extend((!is_empty).then_some(id)),
        }
    }

    fn next_role(&self, parent: Option<NodeId>) -> Role {
        match parent.map(|it| &self.nodes[it].content) {
            Some(Content::Mapping(children)) if children.len() % 2 == 0 => Role::Key,
            Some(Content::Mapping(_)) => Role::Value,
            Some(_) => Role::Element,
            None => Role::Root,
        }
    }

    /// The root of the only document, or `None` if there is no content.
    pub(super) fn only_root(&self) -> Result<Option<NodeId>> {
        match self.roots[..] {
            [_, next, ..] => Err(self.fail(next, "expected one document, found another")),
            _ => Ok(self.roots.first().copied()),
        }
    }

    /// The node that an alias refers to, or any other node itself.
    pub(super) fn resolve(&self, node: NodeId) -> NodeId {
        if let Content::Alias(target) = self.nodes[node].content { target } else { node }
    }

    /// The content of a node, through an alias.
    pub(super) fn content(&self, node: NodeId) -> &Content<'t> {
        &self.nodes[self.resolve(node)].content
    }

    /// The text of a scalar, through an alias.
    pub(super) fn scalar(&self, node: NodeId) -> Option<&str> {
        match self.content(node) {
            Content::Plain(text) | Content::String(text) => Some(text),
            _ => None,
        }
    }

    /// The last node inside `node`, or `node` itself if it has none.
    pub(super) fn last_descendant(&self, mut node: NodeId) -> NodeId {
        while let Content::Sequence(children) | Content::Mapping(children) =
            &self.nodes[node].content
            && let Some(&last) = children.last()
        {
            node = last;
        }
        node
    }

    pub(super) fn fail(&self, node: NodeId, problem: impl Into<String>) -> Error {
        fail(self.nodes[node].place, problem)
    }
}

fn decode(yaml: &[u8]) -> Result<&str> {
    frame::check_size(yaml.len(), MAX_MESSAGE_SIZE)?;
    let text = str::from_utf8(yaml).map_err(|error| {
        let line = yaml[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        fail((line as u32, 1), "the line is not UTF-8")
    })?;
    // The parser would take a zero byte for the end of the input.
    match text.split_once('\0') {
        Some((it, _)) => Err(fail((it.split('\n').count() as u32, 1), "the line has a zero byte")),
        None => Ok(text.trim_start_matches('\u{feff}')),
    }
}

fn local_tag(tag: &Tag) -> Option<LocalTag> {
    match tag.parts() {
        ("tag:yaml.org,2002:", _) | ("", "!") => None,
        ("!", "ignore") => Some(LocalTag::Ignore),
        _ => Some(LocalTag::Other),
    }
}

fn scalar<'t>(text: Cow<'t, str>, style: ScalarStyle, tag: Option<&Tag>) -> Content<'t> {
    match (tag.map(Tag::suffix), style) {
        (None, ScalarStyle::Plain { implicit: true, .. }) => Content::Plain("".into()),
        (Some("binary"), _) => Content::String(text.split_whitespace().collect::<String>().into()),
        (Some("str" | "!"), _) => Content::String(text),
        (Some(_), _) | (None, ScalarStyle::Plain { .. }) => Content::Plain(text),
        (None, _) => Content::String(text),
    }
}
