//! Translates a YAML document to JSON, guided by the schema.
//!
//! Each JSON token gets a line of its own, so the line of an error leads back to a node.

use std::ops::Range;

use super::expand::{Expansion, Member};
use super::scalar::{self, Wanted};
use super::tree::{Content, NodeId, Tree};
use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, FieldType};
use crate::hash::HashMap;
use crate::textual::{Buffer, may_have_secrets};
use crate::well_known::recognize::WellKnown;
use crate::{Error, Result, json};

/// The JSON for a document, and the node that each token came from.
pub(super) struct Translation {
    pub(super) json: Vec<u8>,
    pub(super) tokens: Vec<Token>,
}

/// A line of the JSON. The numbers are narrow because there may be many; the size limit bounds them.
pub(super) struct Token {
    /// The offsets of the token, or for an opening bracket, of its whole value.
    pub(super) extent: Range<u32>,
    pub(super) node: u32,
}

/// Translates a document, and hands the JSON to `parse`. An error gets its place in the YAML.
pub(super) fn read<T>(
    yaml: &[u8],
    message_type: &Descriptor,
    parser: &json::Parser<'_>,
    parse: impl FnOnce(&[u8]) -> Result<T>,
) -> Result<T> {
    let tree = Tree::parse(yaml)?;
    let Translation { json, tokens } = translate(&tree, message_type, parser)?;
    let place = |line: u32| {
        let token = tokens.get(line as usize - 1).or(tokens.last())?;
        Some(tree.nodes[tree.resolve(token.node as usize)].place)
    };
    parse(&json).map_err(|error| {
        let is_guarded = may_have_secrets(message_type, parser.types, parser.extensions);
        let index = error.line().map_or(0, |line| line as usize).min(tokens.len());
        let error =
            if is_guarded { hide_input(error, &tree, &json, &tokens[..index]) } else { error };
        error.translated(place)
    })
}

/// Translates a document, lets `find` choose offsets in the JSON, and gives their places in the YAML.
pub(crate) fn locate(
    yaml: &[u8],
    message_type: &Descriptor,
    parser: &json::Parser<'_>,
    find: impl FnOnce(&[u8]) -> Vec<usize>,
) -> Result<Vec<(u32, u32)>> {
    let tree = Tree::parse(yaml)?;
    let Translation { json, tokens } = translate(&tree, message_type, parser)?;
    let place = |offset| {
        let token = tokens.get(tokens.partition_point(|it| (it.extent.start as usize) < offset));
        token.map_or((1, 1), |it| tree.nodes[it.node as usize].place)
    };
    Ok(find(&json).into_iter().map(place).collect())
}

/// Removes from `error` all input but misspelt names. `tokens` are those up to its fault.
///
/// YAML's typos rarely break its syntax. A lost space or a wrong indentation makes a secret part of a
/// key or of another field's value, and an alias can take it anywhere.
fn hide_input(error: Error, tree: &Tree<'_>, json: &[u8], tokens: &[Token]) -> Error {
    let [earlier @ .., fault] = tokens else { return error };
    let is_key = |it: &Token| json[it.extent.end as usize - 1] == b':';
    let is_name = |it: &Token| {
        let text = tree.scalar(it.node as usize).unwrap_or_default();
        !text.contains(|it: char| it.is_whitespace() || it == '=')
            && !text.split(':').skip(1).any(|it| !it.starts_with("//"))
    };
    // Nodes are numbered in the order of the text, so a walk goes back only through an alias.
    let node = tree.resolve(fault.node as usize);
    let is_aliased = earlier.iter().any(|it| it.node as usize >= node);
    if earlier.last().is_some_and(|it| is_key(it) && !is_name(it)) {
        // The path has that key.
        error.redacted()
    } else if is_name(fault) && !is_aliased && (is_key(fault) || error.message().ends_with('?')) {
        error
    } else {
        error.without_quotes()
    }
}

pub(super) fn translate(
    tree: &Tree<'_>,
    message_type: &Descriptor,
    parser: &json::Parser<'_>,
) -> Result<Translation> {
    let Some(root) = tree.only_root()? else {
        return Ok(Translation { json: b"{}\n".into(), tokens: Vec::new() });
    };
    let (expansion, json) = (Expansion::new(tree, parser.recursion_limit), Buffer::new());
    let (tokens, aliased, lowercase_names) = Default::default();
    let mut translator =
        Translator { tree, expansion, parser, json, tokens, aliased, lowercase_names };
    translator.value(root, Expected::Message(message_type))?;
    Ok(Translation { json: translator.json.take(), tokens: translator.tokens })
}

/// The type that the schema gives a node.
#[derive(Clone, Copy)]
enum Expected<'d> {
    Message(&'d Descriptor),
    /// A whole field: a list, a map, or one value.
    Field(&'d FieldDescriptor),
    Enum(&'d EnumDescriptor),
    Timestamp,
    Scalar(Wanted),
}

impl<'d> Expected<'d> {
    const ANYTHING: Self = Self::Scalar(Wanted::Any);

    /// The type of one value of `field`.
    fn element(field: &'d FieldDescriptor) -> Self {
        match (field.get_message_type(), field.get_enum_type(), field.get_type()) {
            (Some(message_type), ..) => Self::Message(message_type),
            (_, Some(enum_type), _) => Self::Enum(enum_type),
            (.., FieldType::String | FieldType::Bytes) => Self::Scalar(Wanted::String),
            (.., FieldType::Bool) => Self::Scalar(Wanted::Bool),
            _ => Self::Scalar(Wanted::Number),
        }
    }

    /// Replaces a singular field by its type, and a well-known type by its JSON form.
    fn resolved(self) -> Self {
        match self {
            Self::Field(field) if !field.is_repeated() => Self::element(field).resolved(),
            Self::Message(message_type) => match WellKnown::of(message_type) {
                None | Some(WellKnown::Any) => self,
                Some(WellKnown::Value) => Self::ANYTHING,
                Some(WellKnown::Struct | WellKnown::ListValue | WellKnown::Wrapper) => {
                    Self::Field(&message_type.get_fields()[0]).resolved()
                }
                Some(WellKnown::Timestamp) => Self::Timestamp,
                Some(_) => Self::Scalar(Wanted::String),
            },
            _ => self,
        }
    }
}

struct Translator<'a> {
    tree: &'a Tree<'a>,
    expansion: Expansion<'a>,
    parser: &'a json::Parser<'a>,
    json: Buffer,
    tokens: Vec<Token>,
    /// The results of [`literal`](Self::literal) for the targets of aliases.
    aliased: HashMap<(NodeId, Wanted), Result<Option<String>, &'static str>>,
    /// For each enum, its values by their names in lower case. `None` marks a name that two have.
    lowercase_names: HashMap<&'a EnumDescriptor, HashMap<String, Option<i32>>>,
}

impl<'a> Translator<'a> {
    fn value(&mut self, node: NodeId, expected: Expected<'a>) -> Result<()> {
        let (tree, expected, first) = (self.tree, expected.resolved(), self.tokens.len());
        tree.check_tag(node)?;
        if let Some(text) = tree.scalar(node) {
            return self.scalar(node, text, expected);
        }
        let collection = |this: &mut Self| match tree.content(node) {
            Content::Sequence(elements) => this.sequence(node, elements, expected),
            _ => this.mapping(node, expected),
        };
        Expansion::nested(self, |it| &mut it.expansion, node, collection)?;
        self.tokens[first].extent.end = self.json.len() as u32 - 1;
        Ok(())
    }

    fn scalar(&mut self, node: NodeId, text: &str, expected: Expected<'a>) -> Result<()> {
        let is_plain = matches!(self.tree.content(node), Content::Plain(_));
        let time;
        let (spelling, wanted) = match expected {
            // YAML allows a space for the `T`, and PyYAML writes one.
            Expected::Timestamp if text.get(10..11) == Some(" ") => {
                time = text.replacen(' ', "T", 1);
                (Some(&*time), Wanted::String)
            }
            Expected::Enum(it) => (self.enum_name(it, text, is_plain), Wanted::Number),
            Expected::Scalar(wanted) => (None, wanted),
            _ => (None, Wanted::String),
        };
        let literal = match is_plain && spelling.is_none() {
            true => self.literal(node, text, wanted)?,
            false => None,
        };
        self.token(node, text.len(), |json| match literal {
            Some(literal) => json.put(literal),
            None => json::write_string(json, spelling.unwrap_or(text)),
        })
    }

    /// The JSON for a plain scalar, or `None` if it is a string. One that has aliases is read once.
    fn literal(&mut self, node: NodeId, text: &str, wanted: Wanted) -> Result<Option<String>> {
        let target = self.tree.resolve(node);
        let read = || scalar::literal(text, wanted);
        let literal = match target == node {
            true => read(),
            false => self.aliased.entry((target, wanted)).or_insert_with(read).clone(),
        };
        literal.map_err(|problem| self.tree.fail(target, problem))
    }

    /// The name of the enum value that `text` stands for: the one with exactly this name, or as in
    /// Envoy, the only one that has it in another letter case.
    fn enum_name(
        &mut self,
        enum_type: &'a EnumDescriptor,
        text: &str,
        is_plain: bool,
    ) -> Option<&'a str> {
        let exact = enum_type.find_value_by_name(text);
        let exact = exact.or_else(|| enum_type.find_value_by_json_name(text));
        if exact.is_some() || (is_plain && scalar::is_null(text)) {
            return exact.map(|value| value.get_name());
        }
        let names = self.lowercase_names.entry(enum_type).or_insert_with(|| {
            let mut names = HashMap::default();
            for value in enum_type.get_values() {
                let (name, number) = (value.get_name().to_ascii_lowercase(), value.get_number());
                names.entry(name).or_insert(Some(number)).take_if(|other| *other != number);
            }
            names
        });
        let number = (*names.get(&text.to_ascii_lowercase())?)?;
        enum_type.find_value_by_number(number).map(|value| value.get_name())
    }

    fn sequence(&mut self, node: NodeId, elements: &[NodeId], of: Expected<'a>) -> Result<()> {
        let inner =
            if let Expected::Field(it) = of { Expected::element(it) } else { Expected::ANYTHING };
        self.token(node, 0, |json| json.push(b'['))?;
        for (index, &element) in elements.iter().enumerate() {
            self.json.put(if index > 0 { "," } else { "" });
            self.value(element, inner)?;
        }
        self.token(node, 0, |json| json.push(b']'))
    }

    fn mapping(&mut self, node: NodeId, expected: Expected<'a>) -> Result<()> {
        let members = self.expansion.members(node)?;
        let content_type = match expected {
            Expected::Message(it) if WellKnown::of(it) == Some(WellKnown::Any) => {
                self.content_type(&members)
            }
            Expected::Message(message_type) => Some(message_type),
            _ => None,
        };
        self.token(node, 0, |json| json.push(b'{'))?;
        for (index, Member { name, key, value }) in members.into_iter().enumerate() {
            let inner = match (expected, content_type) {
                (Expected::Field(map), _) => map.get_map_value_field().map(Expected::element),
                (Expected::Message(_), _) if name.starts_with('@') => {
                    Some(Expected::Scalar(Wanted::String))
                }
                (_, Some(special)) if WellKnown::of(special).is_some() => {
                    Some(Expected::Message(special))
                }
                (_, Some(owner)) => self.parser.find_field(owner, name).map(Expected::Field),
                _ => None,
            };
            self.json.put(if index > 0 { "," } else { "" });
            self.token(key, 0, |json| {
                json::write_string(json, name);
                json.push(b':');
            })?;
            self.value(value, inner.unwrap_or(Expected::ANYTHING))?;
        }
        self.token(node, 0, |json| json.push(b'}'))
    }

    /// The type that an `Any` with these members holds.
    fn content_type(&self, members: &[Member<'_>]) -> Option<&'a Descriptor> {
        let url = members.iter().find(|it| it.name == "@type")?.value;
        self.parser.types?.get_descriptor_for_type_url(self.tree.scalar(url)?)
    }

    /// Writes a token on its line. It costs the longer of its JSON and the `source_len` bytes that
    /// were read for it, because an alias can repeat a long text whose JSON is short.
    fn token(
        &mut self,
        node: NodeId,
        source_len: usize,
        write: impl FnOnce(&mut Buffer),
    ) -> Result<()> {
        let start = self.json.len();
        write(&mut self.json);
        self.expansion.spend((self.json.len() - start).max(source_len) + 2, node)?;
        self.tokens.push(Token { extent: start as u32..self.json.len() as u32, node: node as u32 });
        self.json.push(b'\n');
        Ok(())
    }
}
