//! How each field of a type is reached through rust-protobuf's reflection, worked out once.

use std::any::Any;

use protobuf::descriptor::field_descriptor_proto::Type;
use protobuf::reflect::{RuntimeFieldType, RuntimeType};
use protobuf::{MessageDyn, reflect as stock};

use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor, cached};
use crate::message::algorithm::check;
use crate::message::storage::{Prototype, Storage};
use crate::reflect::Builder;

/// A message type with its counterpart.
pub(crate) struct Binding {
    pub(super) ours: Descriptor,
    pub(super) theirs: stock::MessageDescriptor,
    /// Whether the messages are structs, rather than rust-protobuf's dynamic messages.
    pub(super) is_struct: bool,
    /// Set if the struct is ours. Its own storage then serves, because stock reflection would not
    /// see all that it holds.
    prototype: Option<&'static dyn Prototype>,
    /// By rank. A group has none.
    fields: Box<[Option<Access>]>,
}

/// The way to one field.
pub(super) struct Access {
    pub(super) field: FieldDescriptor,
    /// Good for getting and setting only: after a group, it describes an earlier field.
    pub(super) accessor: stock::FieldDescriptor,
    /// The type of the field's values, if they are enums.
    pub(super) enum_type: Option<stock::EnumDescriptor>,
}

impl Binding {
    pub(super) fn of_message(message: &dyn MessageDyn) -> Result<&'static Self> {
        Descriptor::from_stock(&message.descriptor_dyn()).map(|ours| Self::of(&ours))
    }

    /// The binding of a type whose file has a counterpart, and is therefore never freed.
    pub(super) fn of(ours: &Descriptor) -> &'static Self {
        ours.cache().get_or_init::<&Self>(|| Box::leak(Box::new(Self::new(ours))))
    }

    fn new(ours: &Descriptor) -> Self {
        let theirs = ours.to_stock().expect("a file is paired after the files that it imports");
        let is_struct = theirs.default_instance().is_some();
        let mut fields: Box<[_]> = ours.get_fields().iter().map(|_| None).collect();
        // The generator leaves groups out of a struct and out of its accessors, which reflection
        // still looks up by position. So the nth descriptor reaches the nth field that is no group.
        let stored = (ours.get_fields().iter().zip(theirs.fields())).filter(|(_, counterpart)| {
            !is_struct || counterpart.proto().type_() != Type::TYPE_GROUP
        });
        for ((field, counterpart), accessor) in stored.zip(theirs.fields()) {
            let (RuntimeFieldType::Singular(values)
            | RuntimeFieldType::Repeated(values)
            | RuntimeFieldType::Map(_, values)) = counterpart.runtime_field_type();
            let enum_type = if let RuntimeType::Enum(it) = values { Some(it) } else { None };
            fields[field.rank()] = Some(Access { field: field.clone(), accessor, enum_type });
        }
        // A well-known type has a struct of ours, but stock messages hold rust-protobuf's.
        let is_ours = |it: &&dyn Prototype| {
            theirs.default_instance().is_some_and(|default| it.cast(default).is_some())
        };
        let prototype = ours.prototype().filter(is_ours);
        Self { ours: ours.clone(), theirs, is_struct, prototype, fields }
    }

    pub(super) fn find(&self, field: &FieldDescriptor) -> Option<&Access> {
        self.fields[field.rank()].as_ref()
    }

    pub(super) fn access(&self, field: &FieldDescriptor) -> Result<&Access> {
        let problem = "rust-protobuf's own types cannot hold a group";
        self.find(field).ok_or_else(|| check::unsupported(field, problem))
    }

    pub(super) fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.fields.iter().flatten()
    }

    pub(super) fn is_generated(&self) -> bool {
        self.prototype.is_some()
    }

    pub(super) fn generated<'a>(&self, message: &'a dyn MessageDyn) -> Option<&'a dyn Storage> {
        self.prototype?.cast(message as &dyn Any)
    }

    pub(super) fn generated_mut<'a>(
        &self,
        message: &'a mut dyn MessageDyn,
    ) -> Option<&'a mut dyn Builder> {
        self.prototype?.cast_mut(message as &mut dyn Any)
    }
}

impl Access {
    /// The field whose type this one's values have.
    pub(super) fn value_field(&self) -> &FieldDescriptor {
        if self.field.is_map_field() { self.field.entry_fields().1 } else { &self.field }
    }

    /// The binding of this field's values, which are known to be messages.
    pub(super) fn child(&self) -> &'static Binding {
        Binding::of(self.value_field().message_type())
    }
}

cached!(StockBinding: &'static Binding);
