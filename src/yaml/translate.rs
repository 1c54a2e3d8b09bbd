//! From a document to JSON, with each token on a line of its own, so that the line of an error leads
//! back to the document.

use std::fmt::Write;

use super::scalar::{self, Wanted};
use super::tree::{Content, NodeId, Tree, fail};
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::hash::HashSet;
use crate::well_known::recognize::WellKnown;
use crate::{Refusal, Result, json, stack};

/// Aliases may make a document this many times as large, and this many bytes more.
const GROWTH: (usize, usize) = (16, 16 << 20);

pub(super) fn read<T>(
    yaml: &[u8],
    message_type: &Descriptor,
    parser: &json::Parser<'_>,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<T> {
    let tree = Tree::parse(yaml)?;
    let root = match tree.roots[..] {
        [] => return parse("{}"),
        [root] => root,
        [_, next, ..] => {
            return Err(fail(tree.nodes[next].place, "expected one document, found another"));
        }
    };
    let budget = yaml.len().saturating_mul(GROWTH.0).saturating_add(GROWTH.1);
    // A level of messages takes up to two: a sequence and a mapping.
    let levels = parser.recursion_limit.saturating_add(2).saturating_mul(2);
    let (json, places) = Default::default();
    let mut translator = Translator { tree: &tree, parser, json, places, budget, levels };
    translator.value(root, Expected::Message(message_type))?;
    let Translator { json, places, .. } = translator;
    parse(&json).map_err(|it| {
        it.translated(|line| places.get(line as usize - 1).or(places.last()).copied())
    })
}

#[derive(Clone, Copy)]
enum Expected<'d> {
    Message(&'d Descriptor),
    /// All of a field.
    Field(&'d FieldDescriptor),
    Scalar(Wanted),
}

impl<'d> Expected<'d> {
    const ANYTHING: Self = Self::Scalar(Wanted::Any);

    /// One value of `field`.
    fn element(field: &'d FieldDescriptor) -> Self {
        match (field.get_message_type(), field.get_type()) {
            (Some(message_type), _) => Self::Message(message_type),
            (_, FieldType::String | FieldType::Bytes) => Self::Scalar(Wanted::String),
            (_, FieldType::Bool) => Self::Scalar(Wanted::Bool),
            (_, FieldType::Enum) => Self::Scalar(Wanted::Enum),
            _ => Self::Scalar(Wanted::Number),
        }
    }

    /// What stands in the place of a singular field or a well-known type.
    fn resolved(self) -> Self {
        match self {
            Self::Field(field) if !field.is_repeated() => Self::element(field).resolved(),
            Self::Message(message_type) => match WellKnown::of(message_type) {
                None | Some(WellKnown::Any) => self,
                Some(WellKnown::Value) => Self::ANYTHING,
                Some(WellKnown::Struct | WellKnown::ListValue | WellKnown::Wrapper) => {
                    Self::Field(&message_type.get_fields()[0]).resolved()
                }
                Some(_) => Self::Scalar(Wanted::String),
            },
            _ => self,
        }
    }
}

struct Translator<'a> {
    tree: &'a Tree<'a>,
    parser: &'a json::Parser<'a>,
    json: String,
    /// For each line of `json`, its place in the document.
    places: Vec<(u32, u32)>,
    budget: usize,
    levels: u32,
}

/// A key's text, the key and its value.
type Member<'a> = (&'a str, NodeId, NodeId);

impl<'a> Translator<'a> {
    fn value(&mut self, node: NodeId, expected: Expected<'_>) -> Result<()> {
        let (place, expected) = (self.tree.nodes[node].place, expected.resolved());
        match &self.tree.nodes[node].content {
            Content::String(text) => self.string(text, "", node),
            Content::Plain(text) => {
                let wanted =
                    if let Expected::Scalar(wanted) = expected { wanted } else { Wanted::String };
                match scalar::literal(text, wanted).map_err(|problem| fail(place, problem))? {
                    Some(literal) => self.token(&literal, node),
                    None => self.string(text, "", node),
                }
            }
            Content::Sequence(elements) => self.nested(node, |this| {
                let inner = if let Expected::Field(field) = expected {
                    Expected::element(field)
                } else {
                    Expected::ANYTHING
                };
                this.token("[", node)?;
                for (index, &element) in elements.iter().enumerate() {
                    this.json.extend((index > 0).then_some(','));
                    this.value(element, inner)?;
                }
                this.token("]", node)
            }),
            Content::Mapping(_) => self.nested(node, |this| this.mapping(node, expected)),
        }
    }

    fn mapping(&mut self, node: NodeId, expected: Expected<'_>) -> Result<()> {
        let members = self.members(node)?;
        let content_type = match expected {
            Expected::Message(it) if WellKnown::of(it) == Some(WellKnown::Any) => {
                self.content_type(&members)
            }
            Expected::Message(message_type) => Some(message_type),
            _ => None,
        };
        self.token("{", node)?;
        for (index, (name, key, value)) in members.into_iter().enumerate() {
            let inner = match (expected, content_type) {
                (Expected::Field(map), _) => map.get_map_value_field().map(Expected::element),
                (Expected::Message(_), _) if name.starts_with('@') => {
                    Some(Expected::Scalar(Wanted::String))
                }
                (_, Some(special)) if WellKnown::of(special).is_some() => {
                    Some(Expected::Message(special))
                }
                (_, Some(owner)) => self.find_field(owner, name).map(Expected::Field),
                _ => None,
            };
            self.json.extend((index > 0).then_some(','));
            self.string(name, ":", key)?;
            self.value(value, inner.unwrap_or(Expected::ANYTHING))?;
        }
        self.token("}", node)
    }

    /// Its own members, and then those that the key `<<` adds.
    fn members(&mut self, node: NodeId) -> Result<Vec<Member<'a>>> {
        let nodes = &self.tree.nodes;
        let Content::Mapping(children) = &nodes[node].content else {
            return Err(fail(nodes[node].place, "expected a mapping to merge"));
        };
        self.spend(children.len() + 1, node)?;
        let (mut members, mut merged) = (Vec::new(), Vec::new());
        for &[key, value] in children.as_chunks().0 {
            match (&nodes[key].content, &nodes[value].content) {
                (Content::Plain(name), Content::Sequence(all)) if name == "<<" => {
                    merged.extend(all)
                }
                (Content::Plain(name), _) if name == "<<" => merged.push(value),
                (Content::Plain(name) | Content::String(name), _) => {
                    members.push((&**name, key, value))
                }
                _ => {
                    return Err(fail(
                        nodes[key].place,
                        "expected a key that is a string or a number",
                    ));
                }
            }
        }
        let mut names: HashSet<_> =
            members.iter().filter(|_| !merged.is_empty()).map(|it| it.0).collect();
        for source in merged {
            let added = self.nested(node, |this| this.members(source))?;
            self.spend(added.len(), node)?;
            members.extend(added.into_iter().filter(|it| names.insert(it.0)));
        }
        Ok(members)
    }

    fn content_type(&self, members: &[Member<'_>]) -> Option<&'a Descriptor> {
        let &(.., url) = members.iter().find(|it| it.0 == "@type")?;
        let (Content::Plain(url) | Content::String(url)) = &self.tree.nodes[url].content else {
            return None;
        };
        self.parser.types?.get_descriptor_for_type_url(url)
    }

    fn find_field<'d>(&self, owner: &'d Descriptor, name: &str) -> Option<&'d FieldDescriptor>
    where
        'a: 'd,
    {
        let extension = || {
            self.parser
                .extensions?
                .find_extension_by_name(name.strip_prefix('[')?.strip_suffix(']')?)
        };
        owner
            .find_field_by_json_name(name)
            .or_else(|| owner.find_field_by_name(name))
            .or_else(extension)
    }

    fn nested<T>(&mut self, node: NodeId, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let too_deep =
            || fail(self.tree.nodes[node].place, "the document is nested past the recursion limit");
        self.levels = self
            .levels
            .checked_sub(1)
            .ok_or_else(|| too_deep().with_refusal(Refusal::RecursionLimit))?;
        let result = stack::descend(|| work(self));
        self.levels += 1;
        result
    }

    fn string(&mut self, text: &str, after: &str, node: NodeId) -> Result<()> {
        let mut quoted = String::from('"');
        for character in text.chars() {
            match character {
                '"' | '\\' | ..' ' => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
                _ => quoted.push(character),
            }
        }
        self.token(&(quoted + "\"" + after), node)
    }

    fn token(&mut self, token: &str, node: NodeId) -> Result<()> {
        self.spend(token.len() + 1, node)?;
        self.json.extend([token, "\n"]);
        self.places.push(self.tree.nodes[node].place);
        Ok(())
    }

    fn spend(&mut self, amount: usize, node: NodeId) -> Result<()> {
        let too_large = || {
            fail(
                self.tree.nodes[node].place,
                "aliases make the document over 16 times as large, and 16 MiB",
            )
        };
        self.budget = self.budget.checked_sub(amount).ok_or_else(too_large)?;
        Ok(())
    }
}
