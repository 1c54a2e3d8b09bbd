//! Prints each kind of declaration.

use super::options::{bracketed, quoted};
use super::{Printer, Purpose};
use crate::descriptor::proto::descriptor_proto::ExtensionRange;
use crate::descriptor::proto::{ExtensionRangeOptions, SymbolVisibility};
use crate::descriptor::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FieldType,
    GenericDescriptor as Element, MethodDescriptor, OneofDescriptor, ServiceDescriptor, Syntax,
    default_json_name,
};
use crate::reflect::ParseOptions;
use crate::reflect::{GeneratedMessage, MessageExt};
use crate::wire::MAX_FIELD_NUMBER;

impl Printer<'_> {
    pub(super) fn message(&mut self, message: &Descriptor) {
        let keyword = with_visibility(message.to_proto().visibility(), "message");
        self.block(&keyword, Element::Message(message), message.get_options(), |this| {
            this.message_body(message);
        });
    }

    fn message_body(&mut self, message: &Descriptor) {
        self.members(message.get_fields(), message.get_extensions(), message.get_nested_types());
        message.get_enum_types().iter().for_each(|nested| self.enumeration(nested));
        let proto = message.to_proto();
        let max = if message.is_message_set() { i32::MAX - 1 } else { MAX_FIELD_NUMBER as i32 };
        for numbers in &proto.extension_range {
            let options = self.range_settings(message, numbers);
            let numbers = range(numbers.start(), numbers.end() - 1, max);
            self.line(format_args!("extensions {numbers}{};", bracketed(&options)));
        }
        let ranges = proto.reserved_range.iter().map(|it| range(it.start(), it.end() - 1, max));
        self.reserved(ranges.collect(), &proto.reserved_name);
    }

    /// The options of an extension range. A range has no descriptor to resolve its custom options,
    /// so they are parsed here.
    fn range_settings(&mut self, message: &Descriptor, range: &ExtensionRange) -> Vec<String> {
        let Some(options) = range.options.as_ref() else { return Vec::new() };
        let registry = self.file.visible_extensions();
        let parsing = ParseOptions::from(&*registry).allow_partial(true);
        let resolved = ExtensionRangeOptions::parse_from_with(options.to_byte_array(), parsing);
        self.settings(message.get_full_name(), resolved.as_ref().unwrap_or(options))
    }

    fn reserved(&mut self, ranges: Vec<String>, names: &[String]) {
        let has_quotes = matches!(self.file.get_syntax(), Syntax::Proto2 | Syntax::Proto3);
        let is_word = |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let names = names.iter().map(|name| match has_quotes || !is_word(name) {
            true => quoted(name.as_bytes()),
            false => name.clone(),
        });
        for list in [ranges, names.collect()].iter().filter(|list| !list.is_empty()) {
            self.line(format_args!("reserved {};", list.join(", ")));
        }
    }

    pub(super) fn oneof(&mut self, oneof: &OneofDescriptor) {
        self.block("oneof", Element::Oneof(oneof), oneof.get_options(), |this| {
            oneof.get_fields().iter().for_each(|member| this.field(member));
        });
    }

    /// Prints one `extend` block. The extensions must all extend the same type.
    pub(super) fn extend(&mut self, extensions: &[&FieldDescriptor]) {
        let extended = self.reference(extensions[0].get_containing_type().get_full_name());
        self.gap();
        self.braces(format_args!("extend {extended}"), |this| {
            extensions.iter().for_each(|extension| this.field(extension));
        });
    }

    pub(super) fn field(&mut self, field: &FieldDescriptor) {
        let is_proto2 = self.file.get_syntax() == Syntax::Proto2;
        let label = match () {
            () if field.is_map_field() => "",
            () if field.is_repeated() => "repeated ",
            () if field.is_required() && is_proto2 => "required ",
            () if field.has_optional_keyword() => "optional ",
            () => "",
        };
        let mut options = Vec::from_iter(default_text(field).map(|it| format!("default = {it}")));
        if !field.is_extension() && field.get_json_name() != default_json_name(field.get_name()) {
            options.push(format!("json_name = {}", quoted(field.get_json_name().as_bytes())));
        }
        options.extend(self.settings_of(field.into(), field.get_options()));
        let end = format!("= {}{}", field.get_number(), bracketed(&options));
        self.comments(Element::Field(field));
        if let Some(group) = self.declared_by(field).filter(|_| !field.is_map_field()) {
            self.comments(Element::Message(group));
            return self.braces(format_args!("{label}group {} {end}", group.get_name()), |this| {
                this.option_statements(group.into(), group.get_options());
                this.message_body(group);
            });
        }
        if is_proto2 && field.get_type() == FieldType::Group {
            self.refuse(
                field.get_full_name(),
                "a proto2 group must have its type's name and scope",
            );
        }
        let is_subject = self.purpose == Purpose::Reading && field.is_extension();
        let name = if is_subject { field.get_full_name() } else { field.get_name() };
        self.line(format_args!("{label}{} {name} {end};", self.type_name(field)));
    }

    fn type_name(&self, field: &FieldDescriptor) -> String {
        match (field.get_message_type(), field.get_enum_type()) {
            (Some(entry), _) if field.is_map_field() => {
                let parts: Vec<_> =
                    entry.get_fields().iter().map(|it| self.type_name(it)).collect();
                format!("map<{}>", parts.join(", "))
            }
            (Some(message), _) => self.reference(message.get_full_name()),
            (_, Some(enum_type)) => self.reference(enum_type.get_full_name()),
            _ => field.get_type().keyword().to_owned(),
        }
    }

    pub(super) fn enumeration(&mut self, enum_type: &EnumDescriptor) {
        let proto = enum_type.to_proto();
        let keyword = with_visibility(proto.visibility(), "enum");
        self.block(&keyword, Element::Enum(enum_type), enum_type.get_options(), |this| {
            enum_type.get_values().iter().for_each(|value| this.enum_value(value));
            let ranges =
                proto.reserved_range.iter().map(|it| range(it.start(), it.end(), i32::MAX));
            this.reserved(ranges.collect(), &proto.reserved_name);
        });
    }

    pub(super) fn enum_value(&mut self, value: &EnumValueDescriptor) {
        let options = bracketed(&self.settings_of(value.into(), value.get_options()));
        self.comments(Element::EnumValue(value));
        self.line(format_args!("{} = {}{options};", value.get_name(), value.get_number()));
    }

    pub(super) fn service(&mut self, service: &ServiceDescriptor) {
        self.block("service", Element::Service(service), service.get_options(), |this| {
            service.get_methods().iter().for_each(|method| this.method(method));
        });
    }

    pub(super) fn method(&mut self, method: &MethodDescriptor) {
        let side = |is_stream, message: &Descriptor| {
            let stream = if is_stream { "stream " } else { "" };
            format!("({stream}{})", self.reference(message.get_full_name()))
        };
        let input = side(method.is_client_streaming(), method.get_input_type());
        let output = side(method.is_server_streaming(), method.get_output_type());
        let head = format!("rpc {}{input} returns {output}", method.get_name());
        self.comments(Element::Method(method));
        // Empty braces compile to an empty options message, and a semicolon to none.
        match method.to_proto().options.as_ref() {
            None => self.line(format_args!("{head};")),
            Some(options) if options.get_serialized_size() == 0 => {
                self.line(format_args!("{head} {{}}"))
            }
            Some(_) => self.braces(head, |this| {
                this.option_statements(method.into(), method.get_options());
            }),
        }
    }
}

fn with_visibility(visibility: SymbolVisibility, keyword: &str) -> String {
    match visibility {
        SymbolVisibility::VISIBILITY_EXPORT => format!("export {keyword}"),
        SymbolVisibility::VISIBILITY_LOCAL => format!("local {keyword}"),
        SymbolVisibility::VISIBILITY_UNSET => keyword.to_owned(),
    }
}

fn range(first: i32, last: i32, max: i32) -> String {
    match last {
        _ if first == last => first.to_string(),
        _ if last == max => format!("{first} to max"),
        _ => format!("{first} to {last}"),
    }
}

/// A field's default as source spells it. The descriptor's own spelling serves, except for strings
/// and bytes.
fn default_text(field: &FieldDescriptor) -> Option<String> {
    let proto = field.to_proto();
    let text = proto.default_value.as_ref()?;
    Some(match field.get_default_value().as_bytes() {
        Some(bytes) => format!("\"{}\"", crate::text::escape_bytes(bytes)),
        None if field.get_type() == FieldType::String => quoted(proto.get_default_value_bytes()),
        None => text.clone(),
    })
}
