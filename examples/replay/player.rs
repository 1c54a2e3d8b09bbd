//! Makes a trace's calls on a builder of any storage.

use protomirror::descriptor::{Descriptor, DescriptorPool, FieldDescriptor, OneofDescriptor};
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::reflect::{ExtensionRegistry, UnknownFieldSet, ValueRef};
use protomirror::util::{Edit, Walker};

use super::notation;

/// The types that a trace names, and the storage in which they are built.
pub struct Schema {
    pub pool: DescriptorPool,
    pub registry: ExtensionRegistry,
    new_builder: fn(&Descriptor) -> Box<dyn Builder>,
}

impl Schema {
    pub fn new(pool: DescriptorPool, new_builder: fn(&Descriptor) -> Box<dyn Builder>) -> Self {
        Self { registry: ExtensionRegistry::from(&pool), pool, new_builder }
    }

    pub fn dynamic(pool: DescriptorPool) -> Self {
        Self::new(pool, |message_type| Box::new(DynamicMessage::new_builder(message_type)))
    }

    pub fn new_builder(&self, type_name: &str) -> Result<Box<dyn Builder>, Failure> {
        let message_type = self.pool.find_message_type_by_name(type_name);
        Ok((self.new_builder)(found(message_type, "message type", type_name)?))
    }
}

/// Why a line gave no value.
#[derive(Debug)]
pub enum Failure {
    /// The builder refused the call, which is a result like any other.
    Refused(protomirror::Error),
    /// The line is not a call on this schema.
    BadLine(String),
}

impl From<protomirror::Error> for Failure {
    fn from(error: protomirror::Error) -> Self {
        Self::Refused(error)
    }
}

pub fn found<T>(lookup: Option<T>, kind: &str, word: &str) -> Result<T, Failure> {
    lookup.ok_or_else(|| Failure::BadLine(format!("`{word}` is no {kind}")))
}

/// Holds the root builder from one line to the next.
pub struct Player<'a> {
    schema: &'a Schema,
    root: Option<Box<dyn Builder>>,
}

impl<'a> Player<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, root: None }
    }

    /// Makes one call and gives its result, or says why the line is not a call.
    pub fn play(&mut self, line: &str) -> Result<String, String> {
        match self.try_play(&line.split(' ').collect::<Vec<_>>()) {
            Ok(result) => Ok(result),
            Err(Failure::Refused(error)) => Ok(format!("error:{}", error.kind().java_exception())),
            Err(Failure::BadLine(fault)) => Err(fault),
        }
    }

    fn try_play(&mut self, words: &[&str]) -> Result<String, Failure> {
        let (&call, rest) = found(words.split_first(), "call", "")?;
        let (&path, arguments) = found(rest.split_first(), "call without a path", call)?;
        if let ("new", [type_name]) = (call, arguments) {
            self.root = Some(self.schema.new_builder(type_name)?);
            return Ok("ok".into());
        }
        let root = found(self.root.as_mut(), "first call: start with `new`", call)?;
        let mut builder: &mut dyn Builder = &mut **root;
        for step in path.split('/').filter(|&step| step != "-") {
            let scope = Scope::of(self.schema, builder);
            builder = match step.strip_suffix(']').and_then(|step| step.split_once('[')) {
                Some((name, at)) => {
                    builder.get_repeated_field_builder(scope.field(name)?, notation::index(at)?)?
                }
                None => builder.get_field_builder(scope.field(step)?)?,
            };
        }
        let scope = Scope::of(self.schema, builder);
        match scope.query(builder, call, arguments)? {
            Some(answer) => Ok(answer),
            None => scope.edit(builder, call, arguments).map(|()| "ok".into()),
        }
    }
}

/// Reads a call's arguments for a builder of one type.
struct Scope<'a> {
    schema: &'a Schema,
    message_type: Descriptor,
}

impl<'a> Scope<'a> {
    fn of(schema: &'a Schema, builder: &dyn Builder) -> Self {
        Self { schema, message_type: builder.get_descriptor_for_type().clone() }
    }

    /// Gives `None` for a call that is not a query.
    fn query(
        &self,
        builder: &dyn Builder,
        call: &str,
        arguments: &[&str],
    ) -> Result<Option<String>, Failure> {
        let flag = |flag| notation::print(ValueRef::Bool(flag));
        let message =
            |it: Box<dyn Message>| notation::print(ValueRef::Message(it.as_message_ref()));
        Ok(Some(match (call, arguments) {
            ("getField", [field]) => notation::print(builder.get_field(self.field(field)?)?),
            ("getRepeatedField", [field, at]) => notation::print(
                builder.get_repeated_field(self.field(field)?, notation::index(at)?)?,
            ),
            ("getRepeatedFieldCount", [field]) => {
                format!("count:{}", builder.get_repeated_field_count(self.field(field)?)?)
            }
            ("hasField", [field]) => flag(builder.has_field(self.field(field)?)?),
            ("hasOneof", [oneof]) => flag(builder.has_oneof(self.oneof(oneof)?)?),
            ("getOneofFieldDescriptor", [oneof]) => {
                names(builder.get_oneof_field_descriptor(self.oneof(oneof)?)?)
            }
            ("getAllFields", []) => names(builder.get_all_fields().map(|(field, _)| field)),
            ("isInitialized", []) => flag(builder.is_initialized()),
            ("findInitializationErrors", []) => {
                format!("names:{}", builder.find_initialization_errors().join(","))
            }
            ("getUnknownFields", []) => {
                notation::print(ValueRef::Bytes(&builder.get_unknown_fields().to_byte_array()))
            }
            ("build", []) => message(builder.build()?),
            ("buildPartial", []) => message(builder.build_partial()),
            ("toString", []) => notation::print(ValueRef::String(&javas_to_string(builder)?)),
            _ => return Ok(None),
        }))
    }

    fn edit(&self, builder: &mut dyn Builder, call: &str, words: &[&str]) -> Result<(), Failure> {
        let value = |word| notation::parse(self.schema, word);
        let unknown = |word| Ok::<_, Failure>(UnknownFieldSet::parse_from(notation::bytes(word)?)?);
        match (call, words) {
            ("setField", [field, word]) => builder.set_field(self.field(field)?, value(word)?)?,
            ("addRepeatedField", [field, word]) => {
                builder.add_repeated_field(self.field(field)?, value(word)?)?
            }
            ("setRepeatedField", [field, at, word]) => builder.set_repeated_field(
                self.field(field)?,
                notation::index(at)?,
                value(word)?,
            )?,
            ("clearField", [field]) => builder.clear_field(self.field(field)?)?,
            ("clearOneof", [oneof]) => builder.clear_oneof(self.oneof(oneof)?)?,
            ("clear", []) => builder.clear(),
            ("mergeFrom", [word]) => builder.merge_from(notation::message(self.schema, word)?)?,
            ("mergeFromBytes", [word]) => {
                builder.merge_from_bytes_with(notation::bytes(word)?, &self.schema.registry)?
            }
            ("setUnknownFields", [word]) => builder.set_unknown_fields(&unknown(word)?)?,
            ("mergeUnknownFields", [word]) => builder.merge_unknown_fields(&unknown(word)?)?,
            _ => return found(None, "call with these arguments", call),
        };
        Ok(())
    }

    fn field(&self, name: &str) -> Result<&'a FieldDescriptor, Failure> {
        let (pool, name) = (&self.schema.pool, self.full_name(name));
        let field = pool.find_field_by_name(&name).or_else(|| pool.find_extension_by_name(&name));
        found(field, "field", &name)
    }

    fn oneof(&self, name: &str) -> Result<&'a OneofDescriptor, Failure> {
        found(self.schema.pool.find_oneof_by_name(&self.full_name(name)), "oneof", name)
    }

    /// An extension in a file with no package has a full name with no dot, so the pool comes first.
    fn full_name(&self, name: &str) -> String {
        if name.contains('.') || self.schema.pool.find_extension_by_name(name).is_some() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.message_type.get_full_name())
        }
    }
}

fn names<'a>(fields: impl IntoIterator<Item = &'a FieldDescriptor>) -> String {
    let names: Vec<&str> = fields.into_iter().map(FieldDescriptor::get_full_name).collect();
    format!("names:{}", names.join(","))
}

/// `toString` of protobuf-java 3, which shows what a log of ours hides, and opens no `Any`.
fn javas_to_string(builder: &dyn Builder) -> protomirror::Result<String> {
    let log = builder.to_string();
    let opens_any = |line: &str| line.trim_start().starts_with('[') && line.contains('/');
    if !log.contains("[REDACTED]") && !log.lines().any(opens_any) {
        return Ok(log);
    }
    // The printer keeps the bytes of a string that is not UTF-8, where Java shows its text.
    let mut copy = DynamicBuilder::from(builder.as_message_ref());
    Walker::new().edit(&mut copy, |visit| match visit.value() {
        ValueRef::String(text) => Edit::Replace(text.into()),
        _ => Edit::Keep,
    })?;
    protomirror::text::printer().print_to_string(&copy)
}
