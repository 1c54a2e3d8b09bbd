//! What we add to a message: its getters, its `OrBuilder` trait and its builder.

use std::collections::HashSet;

use protomirror::descriptor::{Descriptor, FieldDescriptor, OneofDescriptor, Syntax};
use protomirror::reflect::ValueRef;

use super::REGISTRIES;
use super::accessors::{Accessor, Accessors, THIS, sibling};
use super::site::{REDACTED, RT, SOME, Site, entry_fields};
use crate::code::{Code, docs};
use crate::names::members::{self, Member};
use crate::names::spelling::{Scope, camel_case, snake_case};

/// The accessors whose docs have the schema's comment. The others have only the field's declaration.
const COMMENTED: [&str; 7] =
    ["get_*", "get_*_list", "get_*_map", "get_*_case", "set_*", "add_*", "put_*"];

/// A message with all of its members named.
pub(crate) struct MessagePlan<'a> {
    pub(crate) descriptor: &'a Descriptor,
    pub(crate) site: &'a Site<'a>,
    pub(crate) members: Vec<Member>,
    /// Those of each field by index, then those of each oneof.
    pub(super) groups: Vec<AccessorGroup>,
}

pub(super) struct AccessorGroup {
    docs: Vec<String>,
    is_deprecated: bool,
    pub(super) accessors: Vec<Accessor>,
}

impl<'a> MessagePlan<'a> {
    pub(super) fn new(descriptor: &'a Descriptor, site: &'a Site<'a>) -> Self {
        let mut plan = Self {
            descriptor,
            site,
            members: members::members(descriptor, site.options),
            groups: Vec::new(),
        };
        for field in descriptor.get_fields() {
            let mut accessors = Accessors { site, list: Vec::new() };
            accessors.field(field, &plan.members[field.get_index()], protomirror::rt::rank(field));
            let is_deprecated = field.to_proto().options.deprecated();
            plan.groups.push(AccessorGroup {
                docs: field_docs(field),
                is_deprecated,
                accessors: accessors.list,
            });
        }
        let patterns =
            |group: &AccessorGroup| group.accessors.iter().map(|it| it.pattern).collect();
        let mut stems =
            members::stems(descriptor, &plan.groups.iter().map(patterns).collect::<Vec<_>>());
        for oneof in descriptor.get_real_oneofs() {
            stems.push(snake_case(oneof.get_name()));
            plan.groups.push(plan.oneof_accessors(oneof));
        }
        let mut methods = members::method_scope();
        for (group, stem) in plan.groups.iter_mut().zip(stems) {
            for accessor in &mut group.accessors {
                accessor.name = methods.claim(&accessor.pattern.replace('*', &stem));
            }
            let names: Vec<_> =
                group.accessors.iter().map(|it| (sibling(it.pattern), it.name.clone())).collect();
            for accessor in &mut group.accessors {
                names.iter().for_each(|(from, to)| accessor.body = accessor.body.replace(from, to));
            }
        }
        plan
    }

    fn oneof_accessors(&self, oneof: &OneofDescriptor) -> AccessorGroup {
        let names = self.site.names.oneof(oneof);
        let (variants, case) = (self.site.path(&names.oneof), self.site.path(&names.case));
        let (cases, not_set) = case_names(oneof);
        let (mut arms, mut held) = (String::new(), &self.members[0]);
        for (field, name) in oneof.get_fields().iter().zip(cases) {
            held = &self.members[field.get_index()];
            let variant = held.variant.as_deref().unwrap_or_default();
            arms += &format!("    {SOME}({variants}::{variant}(_)) => {case}::{name},\n");
        }
        let mut accessors = Accessors { site: self.site, list: Vec::new() };
        let body = format!("match {} {{\n{arms}    _ => {case}::{not_set},\n}}", held.place(THIS));
        accessors.getter("get_*_case", &[], &case, body);
        accessors.setter("clear_*", &[], held.reset("self.0"));
        let docs = docs(&format!("`oneof {}`", oneof.get_name()), oneof.get_source_location());
        AccessorGroup { docs, is_deprecated: false, accessors: accessors.list }
    }

    pub(super) fn by_rank(&self) -> Vec<&'a FieldDescriptor> {
        let mut fields: Vec<_> = self.descriptor.get_fields().iter().collect();
        fields.sort_by_key(|field| field.get_number());
        fields
    }

    /// The name of one of a field's accessors, if it has that one.
    pub(crate) fn accessor(&self, field: &FieldDescriptor, pattern: &str) -> Option<String> {
        let accessors = &self.groups[field.get_index()].accessors;
        accessors.iter().find(|it| it.pattern == pattern).map(|it| it.name.clone())
    }

    /// The names that the struct's methods have taken.
    pub(crate) fn message_methods(&self) -> Scope {
        let mut methods = members::method_scope();
        self.accessors(true).for_each(|(_, getter)| drop(methods.claim(&getter.name)));
        methods
    }

    fn accessors(&self, getters: bool) -> impl Iterator<Item = (&AccessorGroup, &Accessor)> {
        let all =
            self.groups.iter().flat_map(|group| group.accessors.iter().map(move |it| (group, it)));
        all.filter(move |(_, accessor)| accessor.is_getter == getters)
    }

    /// `file` is the path of the file's static, and `index` the message's place in it.
    pub(super) fn emit(&self, file: &str, index: usize, code: &mut Code) {
        let names = self.site.names.message(self.descriptor);
        let (message, builder) = (names.message.name(), names.builder.name());
        code.gap();
        let mut seen = HashSet::new();
        let fields = self.members.iter().map(|member| member.field.as_str());
        let fields = fields.filter(|field| seen.insert(*field)).collect::<Vec<_>>().join(", ");
        let name = self.descriptor.get_name();
        code.line(format_args!(
            "{RT}::message!({message}, {builder}, {file}, {index}, {name:?}, [{fields}]);"
        ));
        let package = self.descriptor.get_file().get_package();
        code.line(format_args!("{RT}::prost!({message}, {package:?}, {name:?});"));
        self.inherent(message, true, code);
        self.serde(message, code);
        code.gap();
        self.accessor_table(code);
        code.gap();
        self.or_builder(code);
        code.gap();
        code.block(format_args!("{RT}::builder!"), |code| {
            let summary =
                format!("Builds a [`{message}`](struct@{message}), and has its getters too.");
            code.docs(&docs(&summary, self.descriptor.get_source_location()));
            code.line(format_args!("{builder}, {message}"));
        });
        self.inherent(builder, false, code);
        if !protomirror::rt::may_lack_required(self.descriptor) {
            code.line(format_args!(
                "impl ::protomirror::reflect::InfallibleBuilder for {builder} {{}}"
            ));
        }
        if self.descriptor.is_extendable() {
            for (name, on) in [("OrBuilder", message), ("OrBuilder", builder), ("Builder", builder)]
            {
                code.line(format_args!(
                    "impl ::protomirror::reflect::Extendable{name}<{message}> for {on} {{}}"
                ));
            }
        }
    }

    fn serde(&self, message: &str, code: &mut Code) {
        let (options, full_name) = (self.site.options, self.descriptor.get_full_name());
        if options.has_serde(full_name) {
            let registries = self.site.names.path_to_root(&self.site.from, REGISTRIES);
            let [printer, parser] = options.serde_functions(full_name).map(|it| it.join(", "));
            code.line(format_args!(
                "{RT}::serde!({message}, {registries}, [{printer}], [{parser}]);"
            ));
        }
    }

    fn inherent(&self, on: &str, getters: bool, code: &mut Code) {
        code.gap();
        code.block(format_args!("impl {on}"), |code| {
            let mut constants = Scope::default();
            for field in self.descriptor.get_fields().iter().filter(|_| getters) {
                let name =
                    constants.claim(&format!("{}_FIELD_NUMBER", field.get_name().to_uppercase()));
                code.line(format_args!("pub const {name}: u32 = {};", field.get_number()));
            }
            for (group, accessor) in self.accessors(getters) {
                group.attributes(accessor, code);
                code.line(format_args!("#[doc(alias = \"{}\")]\n#[inline]", java_name(accessor)));
                code.block(format_args!("pub {}", signature(accessor)), |code| {
                    code.line(&accessor.body);
                });
            }
        });
    }

    fn or_builder(&self, code: &mut Code) {
        let names = self.site.names.message(self.descriptor);
        let (message, or_builder) = (names.message.name(), names.or_builder.name());
        let this = format!("{RT}::OrBuilder::<{message}>::typed(self)");
        code.line(format_args!("/// A [`{message}`](struct@{message}) or its builder."));
        let bounds =
            format!("{RT}::OrBuilder<{message}> + ::protomirror::reflect::MessageOrBuilder");
        code.block(format_args!("pub trait {or_builder}: {bounds}"), |code| {
            for (group, getter) in self.accessors(true) {
                group.attributes(getter, code);
                let arguments: Vec<_> = getter.parameters.iter().map(|(name, _)| *name).collect();
                code.block(signature(getter), |code| {
                    code.line(format_args!("{this}.{}({})", getter.name, arguments.join(", ")));
                });
            }
        });
        let pointers = ["boxed::Box", "sync::Arc"].map(|it| format!("::std::{it}<{message}>"));
        for on in [message, names.builder.name(), &pointers[0], &pointers[1]] {
            code.line(format_args!("impl {or_builder} for {on} {{}}"));
        }
    }

    /// A oneof's case enum and its ties to the runtime, for the message's module.
    pub(super) fn emit_oneof(&self, oneof: &OneofDescriptor, inside: &Site<'_>, code: &mut Code) {
        let names = self.site.names.oneof(oneof);
        code.block(format_args!("{RT}::oneof!"), |code| {
            code.line(format_args!("{};", names.oneof.name()));
            for field in oneof.get_fields() {
                let variant =
                    self.members[field.get_index()].variant.as_deref().unwrap_or_default();
                let (rank, value) =
                    (protomirror::rt::rank(field), inside.stored_type(inside.kind(field)));
                code.line(format_args!("{rank} {variant} {value},"));
            }
        });
        if has_secrets(oneof) {
            self.redacting_debug(oneof, code);
        }
        code.gap();
        let (cases, not_set) = case_names(oneof);
        code.block(format_args!("{RT}::case!"), |code| {
            code.line(format_args!("/// Which member of the oneof `{}` is set.", oneof.get_name()));
            code.line(format_args!("{};", names.case.name()));
            for (field, name) in oneof.get_fields().iter().zip(cases) {
                code.line(format_args!("{name} = {},", field.get_number()));
            }
            code.line(format_args!("{not_set} = 0,"));
        });
    }

    fn redacting_debug(&self, oneof: &OneofDescriptor, code: &mut Code) {
        let name = self.site.names.oneof(oneof).oneof.name();
        let head = "fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result";
        let arm = |field: &FieldDescriptor| {
            let variant = self.members[field.get_index()].variant.as_deref().unwrap_or_default();
            let shown = if field.is_sensitive() { REDACTED } else { "value" };
            format!("Self::{variant}(value) => f.debug_tuple({variant:?}).field({shown}).finish(),")
        };
        code.block(format_args!("impl ::core::fmt::Debug for {name}"), |code| {
            code.block(head, |code| {
                code.block("match self", |code| {
                    oneof.get_fields().iter().for_each(|field| code.line(arm(field)));
                });
            });
        });
    }
}

/// Whether a derived `Debug` would show a sensitive value.
pub(crate) fn has_secrets(oneof: &OneofDescriptor) -> bool {
    oneof.get_fields().iter().any(FieldDescriptor::is_sensitive)
}

impl AccessorGroup {
    pub(super) fn attributes(&self, accessor: &Accessor, code: &mut Code) {
        // A comment on each of a field's dozen accessors would be most of the file.
        let has_comment = COMMENTED.contains(&accessor.pattern);
        code.docs(if has_comment { &self.docs } else { &self.docs[..1] });
        let field_reason = self.is_deprecated.then_some("the schema deprecates this field");
        if let Some(reason) = accessor.deprecation.or(field_reason) {
            code.line(format_args!("#[deprecated = {reason:?}]"));
        }
    }
}

/// The names of a oneof's cases, and that of the case in which nothing is set, as Java spells them.
pub(super) fn case_names(oneof: &OneofDescriptor) -> (Vec<String>, String) {
    let mut taken = Scope::default();
    let not_set = taken.claim(&format!("{}_NOT_SET", camel_case(oneof.get_name()).to_uppercase()));
    (
        oneof.get_fields().iter().map(|it| taken.claim(&it.get_name().to_uppercase())).collect(),
        not_set,
    )
}

fn signature(accessor: &Accessor) -> String {
    let (generics, lifetime) =
        if accessor.result.contains("'a") { ("<'a>", "'a ") } else { ("", "") };
    let receiver = if accessor.is_getter { "self" } else { "mut self" };
    let parameters: String =
        accessor.parameters.iter().map(|(name, it)| format!(", {name}: {it}")).collect();
    format!(
        "fn {}{generics}(&{lifetime}{receiver}{parameters}) -> {}",
        accessor.name, accessor.result
    )
}

/// The name in Java, where overloads need no suffix.
pub(super) fn java_name(accessor: &Accessor) -> String {
    let mut name = accessor.name.trim_end_matches('_');
    let mut pattern = accessor.pattern;
    for suffix in ["_from", "_at"] {
        if let Some(shorter) = pattern.strip_suffix(suffix) {
            (pattern, name) = (shorter, name.strip_suffix(suffix).unwrap_or(name));
        }
    }
    let (verb, rest) = name.split_once('_').unwrap_or((name, ""));
    format!("{verb}{}", camel_case(rest))
}

/// A field's declaration, as on a Javadoc page, and its comment.
pub(crate) fn field_docs(field: &FieldDescriptor) -> Vec<String> {
    let type_name =
        |field: &FieldDescriptor| match (field.get_message_type(), field.get_enum_type()) {
            (Some(message), _) => format!(".{}", message.get_full_name()),
            (_, Some(enum_type)) => format!(".{}", enum_type.get_full_name()),
            _ => field.get_type().keyword().to_owned(),
        };
    let declared = match entry_fields(field) {
        Some((key, value)) => format!("map<{}, {}>", type_name(key), type_name(value)),
        None if field.is_repeated() => format!("repeated {}", type_name(field)),
        None if field.get_file().get_syntax() == Syntax::Editions => type_name(field),
        None if field.is_required() => format!("required {}", type_name(field)),
        None if field.has_optional_keyword() => format!("optional {}", type_name(field)),
        None => type_name(field),
    };
    let default = match field.get_default_value() {
        _ if !field.has_default_value() => String::new(),
        ValueRef::String(text) => format!(" [default = \"{}\"]", text.escape_default()),
        ValueRef::Bytes(bytes) => format!(" [default = \"{}\"]", bytes.escape_ascii()),
        _ => format!(" [default = {}]", field.to_proto().default_value().escape_default()),
    };
    // A backtick would end the code span.
    let default = default.replace('`', "\\x60");
    let declaration =
        format!("`{declared} {} = {}{default};`", field.get_name(), field.get_number());
    docs(&declaration, field.get_source_location())
}
