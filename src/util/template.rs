//! Makes a message for a person to fill in.

use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::dynamic::{DynamicBuilder, DynamicMessage};
use crate::reflect::{Builder, BuilderExt, ValueRef};
use crate::well_known::{Empty, WellKnown, any};

/// Types that refer to each other give a tree of exponential size, so the template goes only as
/// deep as keeps it to this many fields.
const MAX_FIELDS: usize = 300;
const MAX_DEPTH: usize = 20;

/// A message of type `root` with every field at its default, one element in each list and map, the
/// first member of each oneof, and an `Empty` in each `Any`.
///
/// It leaves out a type inside itself, and the levels that would take it past 300 fields. To show
/// the fields that have no presence too, print it with their defaults:
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::well_known::Mixin;
/// use protomirror::{json, util};
///
/// let printer = json::printer().including_default_value_fields().omitting_insignificant_whitespace();
/// assert_eq!(printer.print(util::template(Mixin::get_descriptor())?)?, r#"{"name":"","root":""}"#);
/// # Ok::<(), protomirror::Error>(())
/// ```
pub fn template(root: &Descriptor) -> Result<DynamicMessage> {
    let make = |depth| {
        let (mut filler, mut builder) = (Filler::default(), DynamicBuilder::new(root));
        filler.fill(&mut builder, depth).map(|()| (builder, filler.fields))
    };
    let mut template = make(0)?.0;
    for depth in 1..MAX_DEPTH {
        match make(depth)? {
            (deeper, ..=MAX_FIELDS) => template = deeper,
            _ => break,
        }
    }
    Ok(template.into_partial_message())
}

#[derive(Default)]
struct Filler {
    /// The types that lead to the message at hand. One that holds itself is not shown again.
    outer: Vec<Descriptor>,
    /// How many fields have been filled.
    fields: usize,
}

impl Filler {
    /// Fills `builder`, and the messages down to `depth` levels below it.
    fn fill(&mut self, builder: &mut dyn Builder, depth: usize) -> Result<()> {
        let message_type = builder.as_message_ref().descriptor.clone();
        match WellKnown::of(&message_type) {
            Some(WellKnown::Any) => return any::pack_into(Empty::default(), builder),
            // Their JSON does not show their own fields.
            Some(WellKnown::FieldMask | WellKnown::ListValue | WellKnown::Struct) => return Ok(()),
            _ => {}
        }
        self.outer.push(message_type.clone());
        for field in message_type.get_fields() {
            // A oneof can hold one member, so its first stands for all.
            if field.get_containing_oneof().is_none_or(|it| it.get_field(0) == Some(field)) {
                self.fields += 1;
                self.fill_field(builder, field, depth)?;
            }
        }
        self.outer.pop();
        Ok(())
    }

    fn fill_field(
        &mut self,
        builder: &mut dyn Builder,
        field: &FieldDescriptor,
        depth: usize,
    ) -> Result<()> {
        let value_field = field.get_map_value_field().unwrap_or(field);
        let key = field.get_map_key_field().map(FieldDescriptor::get_default_value);
        let Some(child_type) = value_field.get_message_type() else {
            return match (key, field.is_repeated()) {
                (Some(key), _) => builder
                    .get_mutable_map(field)?
                    .put(key, value_field.get_default_value())
                    .map(drop),
                (None, true) => builder.add_repeated_field(field, element(field)).map(drop),
                (None, false) => builder.set_field(field, field.get_default_value()).map(drop),
            };
        };
        let is_shown = depth > 0 || field.is_required();
        if !is_shown || self.outer.contains(child_type) || self.fields > MAX_FIELDS {
            return Ok(());
        }
        let child = match (key, field.is_repeated()) {
            (Some(key), _) => builder.get_mutable_map(field)?.into_value_builder(key)?,
            (None, true) => builder.add_repeated_field_builder(field)?,
            (None, false) => builder.get_field_builder(field)?,
        };
        self.fill(child, depth.saturating_sub(1))
    }
}

/// A value for a list of scalars, whose own default is the empty list.
fn element(field: &FieldDescriptor) -> ValueRef<'_> {
    use crate::descriptor::FieldType::*;
    match (field.get_type(), field.get_enum_type()) {
        (_, Some(enum_type)) => ValueRef::Enum(enum_type, enum_type.get_values()[0].get_number()),
        (Bool, _) => ValueRef::Bool(false),
        (Int32 | Sint32 | Sfixed32, _) => ValueRef::I32(0),
        (Int64 | Sint64 | Sfixed64, _) => ValueRef::I64(0),
        (Uint32 | Fixed32, _) => ValueRef::U32(0),
        (Uint64 | Fixed64, _) => ValueRef::U64(0),
        (Float, _) => ValueRef::F32(0.0),
        (Double, _) => ValueRef::F64(0.0),
        (String, _) => ValueRef::String(""),
        _ => ValueRef::Bytes(&[]),
    }
}
