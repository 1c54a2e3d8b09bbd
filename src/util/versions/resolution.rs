//! The plan that carries messages from one version of their type to another.

use std::borrow::Cow;
use std::fmt;

use super::pairs::{FieldPair, Pair, Pairs};
use super::transcode::Transcoder;
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::dynamic::DynamicMessage;
use crate::reflect::{MessageOrBuilder, ParseOptions};
use crate::well_known::WellKnown;
use crate::wire::DEFAULT_RECURSION_LIMIT;

/// Carries a message in the binary format from the type that wrote it to another version of that type.
///
/// Parsing old bytes with a new type is right only while the two agree on the wire. An `int64` that is
/// parsed as an `int32` silently loses its high bits. A resolution matches the fields by number and
/// converts each value, or fails.
///
/// | The field has changed | Its value |
/// |---|---|
/// | in name only, or the reader lacks it | is kept as it is |
/// | between types of number, `bool` and enums | must be exactly a value of the new type |
/// | between `string` and `bytes`, `bytes` and a message, or a message and a group | is kept, but a string must be UTF-8 |
/// | from a list to a single value, or into a oneof or a map | must not push out another value |
/// | in any other way | is an error, if the field is set |
///
/// The same holds for extensions and for the payload of an `Any`, if the files of both types declare
/// or import them. Make a resolution once for each pair of types, and share it between threads.
///
/// ```
/// use protomirror::compile::Compiler;
/// use protomirror::util::Resolution;
///
/// let version = |cents: &str| {
///     let source = format!("syntax = 'proto3'; message Row {{ {cents} cents = 1; }}");
///     let pool = Compiler::new().source("row.proto", source).compile(["row.proto"])?.to_pool()?;
///     Ok::<_, protomirror::Error>(pool.find_message_type_by_name("Row").unwrap().clone())
/// };
/// let resolution = Resolution::new(&version("int64")?, &version("sint32")?);
/// assert_eq!(*resolution.apply(b"\x08\x05")?, *b"\x08\x0a");
/// assert!(resolution.apply(b"\x08\x80\xe4\x97\xd0\x12").is_err()); // 5000000000
/// # Ok::<(), protomirror::Error>(())
/// ```
pub struct Resolution {
    /// The pairs of types, each with only the fields that need work.
    pairs: Pairs,
    is_identity: bool,
    /// Whether a field's number of values or its oneof has changed.
    reshapes: bool,
    names: [String; 2],
    recursion_limit: u32,
}

impl Resolution {
    /// Plans the way from the type `writer` to the type `reader`.
    pub fn new(writer: &Descriptor, reader: &Descriptor) -> Self {
        let mut pairs = Pairs::new(writer, reader);
        let differ = differing(&pairs);
        pairs.payloads.retain(|_, index| differ[*index]);
        let mut reshapes = false;
        for Pair { fields, .. } in &mut pairs.all {
            let reshaped: Vec<_> = fields.iter().map(|it| is_reshaped(it, fields)).collect();
            reshapes |= reshaped.contains(&true);
            let mut reshaped = reshaped.into_iter();
            fields.retain(|it| {
                reshaped.next() == Some(true)
                    || is_retyped(it)
                    || it.child.is_some_and(|child| differ[child])
            });
            fields.sort_by_key(|it| it.writer.get_number());
        }
        let names = ["the writer's schema", "the reader's schema"].map(str::to_owned);
        let recursion_limit = DEFAULT_RECURSION_LIMIT;
        Self { pairs, is_identity: !differ[0], reshapes, names, recursion_limit }
    }

    /// Sets what errors call the two versions, such as `schema 7`.
    #[must_use]
    pub fn with_names(self, writer: impl Into<String>, reader: impl Into<String>) -> Self {
        Self { names: [writer.into(), reader.into()], ..self }
    }

    /// Sets how deep messages may be nested: 100 by default.
    #[must_use]
    pub fn recursion_limit(self, levels: u32) -> Self {
        Self { recursion_limit: levels, ..self }
    }

    /// Whether the two types agree on the wire, so that [`apply`](Self::apply) returns its input.
    pub fn is_identity(&self) -> bool {
        self.is_identity
    }

    /// The bytes that the reader's type parses to the values which `bytes` have in the writer's.
    ///
    /// The error for a value that does not fit has the field's path and both of its types, but not the
    /// value, which may be a secret.
    pub fn apply<'b>(&self, bytes: &'b [u8]) -> Result<Cow<'b, [u8]>> {
        if self.is_identity {
            return Ok(bytes.into());
        }
        // The wire may give a field twice, and which mention counts depends on the writer's shape.
        let normal = self.reshapes.then(|| {
            let options = ParseOptions::new().recursion_limit(self.recursion_limit);
            let writer = &self.pairs.all[0].writer;
            DynamicMessage::parse_from_with(writer, bytes.to_vec(), options.allow_partial(true))?
                .as_message_ref()
                .try_to_byte_array()
        });
        let (normal, mut out) = (normal.transpose()?, Vec::with_capacity(bytes.len() + 16));
        let transcoder = Transcoder { pairs: &self.pairs, names: &self.names };
        transcoder.message(
            0,
            normal.as_deref().unwrap_or(bytes),
            self.recursion_limit,
            &mut out,
        )?;
        Ok(out.into())
    }
}

impl fmt::Debug for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Pair { writer, reader, .. } = &self.pairs.all[0];
        let mut fields = f.debug_struct("Resolution");
        fields.field("writer", writer).field("reader", reader).finish_non_exhaustive()
    }
}

/// For each pair, whether it or any pair below it has a field that needs work.
fn differing(pairs: &Pairs) -> Vec<bool> {
    let (mut parents, mut pending) = (vec![Vec::new(); pairs.all.len()], Vec::new());
    for (index, Pair { writer, fields, .. }) in pairs.all.iter().enumerate() {
        let is_any = WellKnown::of(writer) == Some(WellKnown::Any);
        let payloads = pairs.payloads.values().copied().take_while(|_| is_any);
        let children = fields.iter().filter_map(|it| it.child).chain(payloads);
        children.for_each(|child| parents[child].push(index));
        pending.extend(
            fields.iter().any(|it| is_retyped(it) || is_reshaped(it, fields)).then_some(index),
        );
    }
    let mut differ = vec![false; pairs.all.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut differ[index], true) {
            pending.append(&mut parents[index]);
        }
    }
    differ
}

/// Whether the reader's field could take some value of the writer's for another, or for none.
fn is_retyped(FieldPair { writer, reader, child }: &FieldPair) -> bool {
    use FieldType::{Bytes, Enum, Group, Int32, Message, String};
    match (writer.get_type(), reader.get_type()) {
        (Enum | Int32, Enum) if reader.legacy_enum_field_treated_as_closed() => {
            let values = writer.get_enum_type().map_or(&[][..], |it| it.get_values());
            !writer.legacy_enum_field_treated_as_closed()
                || !values.iter().all(|it| reader.holds_enum_number(it.get_number()))
        }
        (Enum | Int32, Enum | Int32) | (String | Message, Bytes) | (Bytes, Message) => false,
        (Message, Message) | (Group, Group) => child.is_none(),
        (from, to) => from != to,
    }
}

/// Whether the reader's field takes another number of values, or excludes other `siblings`.
fn is_reshaped(FieldPair { writer, reader, .. }: &FieldPair, siblings: &[FieldPair]) -> bool {
    let exclude = |a: &FieldDescriptor, b: &FieldDescriptor| {
        a.get_real_containing_oneof().is_some_and(|it| b.get_real_containing_oneof() == Some(it))
    };
    let is_in_oneof = writer.get_real_containing_oneof().or(reader.get_real_containing_oneof());
    let is_regrouped = |it: &FieldPair| {
        it.writer != *writer && exclude(writer, &it.writer) != exclude(reader, &it.reader)
    };
    writer.is_repeated() != reader.is_repeated()
        || writer.is_map_field() != reader.is_map_field()
        || (is_in_oneof.is_some() && siblings.iter().any(is_regrouped))
}
