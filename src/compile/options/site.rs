//! Finds the element of a proto that a group of settings belongs to.

use protobuf::MessageField;

use crate::Result;
use crate::descriptor::proto::field_options::OptionTargetType as Target;
use crate::descriptor::proto::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};
use crate::descriptor::source::tag;
use crate::reflect::{GeneratedMessage, MessageRef};

/// An element of a file's proto that can have options, such as a message or a field.
pub(super) struct Site<'p> {
    pub(super) target: Target,
    /// The full name of the element's options message, such as `google.protobuf.FieldOptions`.
    pub(super) options_type: &'static str,
    /// The scope around the element, in which the names of its options are resolved.
    pub(super) scope: String,
    name: Option<&'p str>,
    slot: &'p mut dyn OptionsField,
}

/// The `options` field of any kind of element.
trait OptionsField {
    fn store(&mut self, options: Option<MessageRef>) -> Result<()>;
}

impl<M: GeneratedMessage> OptionsField for MessageField<M> {
    fn store(&mut self, options: Option<MessageRef>) -> Result<()> {
        *self = options.map(|it| M::parse_partial_from(it.to_byte_array())).transpose()?.into();
        Ok(())
    }
}

macro_rules! site {
    ($target:ident, $type:literal, $scope:expr, $name:expr, $options:expr) => {
        Site {
            target: Target::$target,
            options_type: concat!("google.protobuf.", $type),
            scope: $scope,
            name: $name.as_deref(),
            slot: &mut $options,
        }
    };
}

impl<'p> Site<'p> {
    /// The element whose options are at the source-info `path`, which must come from parsing
    /// `file`.
    pub(super) fn find(file: &'p mut FileDescriptorProto, path: &[i32]) -> Self {
        let scope = file.package().to_owned();
        match *path {
            [tag::file::MESSAGE, at, ..] => {
                Self::in_message(&mut file.message_type[at as usize], scope, &path[2..])
            }
            [tag::file::ENUM, at, ..] => {
                Self::in_enum(&mut file.enum_type[at as usize], scope, &path[2..])
            }
            [tag::file::EXTENSION, at, _] => Self::field(&mut file.extension[at as usize], scope),
            [tag::file::SERVICE, at, tag::service::METHOD, method, _] => {
                let service = &mut file.service[at as usize];
                let scope = join(scope, service.name());
                let method = &mut service.method[method as usize];
                site!(TARGET_TYPE_METHOD, "MethodOptions", scope, method.name, method.options)
            }
            [tag::file::SERVICE, at, _] => {
                let service = &mut file.service[at as usize];
                site!(TARGET_TYPE_SERVICE, "ServiceOptions", scope, service.name, service.options)
            }
            _ => site!(TARGET_TYPE_FILE, "FileOptions", scope, None::<String>, file.options),
        }
    }

    fn in_message(message: &'p mut DescriptorProto, scope: String, path: &[i32]) -> Self {
        let [list, at, ref rest @ ..] = *path else {
            return site!(
                TARGET_TYPE_MESSAGE,
                "MessageOptions",
                scope,
                message.name,
                message.options
            );
        };
        let at = at as usize;
        if list == tag::message::EXTENSION_RANGE {
            let (name, range) = (&message.name, &mut message.extension_range[at]);
            return site!(
                TARGET_TYPE_EXTENSION_RANGE,
                "ExtensionRangeOptions",
                scope,
                name,
                range.options
            );
        }
        let scope = join(scope, message.name());
        match list {
            tag::message::NESTED => Self::in_message(&mut message.nested_type[at], scope, rest),
            tag::message::ENUM => Self::in_enum(&mut message.enum_type[at], scope, rest),
            tag::message::FIELD => Self::field(&mut message.field[at], scope),
            tag::message::EXTENSION => Self::field(&mut message.extension[at], scope),
            _ => {
                let oneof = &mut message.oneof_decl[at];
                site!(TARGET_TYPE_ONEOF, "OneofOptions", scope, oneof.name, oneof.options)
            }
        }
    }

    fn in_enum(proto: &'p mut EnumDescriptorProto, scope: String, path: &[i32]) -> Self {
        let [tag::enum_type::VALUE, at, _] = *path else {
            return site!(TARGET_TYPE_ENUM, "EnumOptions", scope, proto.name, proto.options);
        };
        let value = &mut proto.value[at as usize];
        site!(TARGET_TYPE_ENUM_ENTRY, "EnumValueOptions", scope, value.name, value.options)
    }

    fn field(field: &'p mut FieldDescriptorProto, scope: String) -> Self {
        site!(TARGET_TYPE_FIELD, "FieldOptions", scope, field.name, field.options)
    }

    /// The element's full name, or `None` for the file itself.
    pub(super) fn full_name(&self) -> Option<String> {
        Some(join(self.scope.clone(), self.name?))
    }

    /// Replaces the element's options.
    pub(super) fn store(&mut self, options: Option<MessageRef>) -> Result<()> {
        self.slot.store(options)
    }
}

fn join(mut scope: String, name: &str) -> String {
    scope.extend([if scope.is_empty() { "" } else { "." }, name]);
    scope
}
