//! A file's elements in flat lists, with their names and features, before anything is linked.
//!
//! Messages are listed breadth first, so the children of each element lie side by side.

use std::ops::Range;

use super::report::Culprit;
use crate::descriptor::default_json_name;
use crate::descriptor::features::Features;
use crate::descriptor::name::NameSpan;
use crate::descriptor::proto::feature_set::FieldPresence;
use crate::descriptor::proto::field_descriptor_proto::Label;
use crate::descriptor::proto::{
    DescriptorProto, Edition, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto,
    FileDescriptorProto, MethodDescriptorProto, OneofDescriptorProto, ServiceDescriptorProto,
};
use crate::descriptor::source::tag;
use crate::descriptor::symbols::Symbol;

/// One element. `children` holds the positions of its own elements in their lists.
pub(super) struct Draft<'a, P, C = ()> {
    pub(super) proto: &'a P,
    pub(super) name: NameSpan,
    /// A field's JSON name, or the full name that an enum value has inside its enum.
    pub(super) other_name: NameSpan,
    pub(super) place: ProtoPath,
    pub(super) features: Features,
    pub(super) children: C,
}

/// Where in the file's proto an element is.
#[derive(Clone, Copy)]
pub(super) struct ProtoPath {
    /// `None` for the file.
    pub(super) parent: Option<Symbol>,
    /// The field of the parent's proto that lists the element.
    pub(super) list: i32,
    pub(super) index: usize,
}

impl ProtoPath {
    /// The enclosing message.
    pub(super) fn message(self) -> Option<usize> {
        if let Some(Symbol::Message(id)) = self.parent { Some(id) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Members {
    pub(super) fields: Range<usize>,
    pub(super) oneofs: Range<usize>,
    pub(super) nested: Range<usize>,
    pub(super) enums: Range<usize>,
    pub(super) extensions: Range<usize>,
}

pub(super) type MessageDraft<'a> = Draft<'a, DescriptorProto, Members>;
pub(super) type FieldDraft<'a> = Draft<'a, FieldDescriptorProto>;
pub(super) type EnumDraft<'a> = Draft<'a, EnumDescriptorProto, Range<usize>>;

impl MessageDraft<'_> {
    pub(super) fn extension_ranges(&self) -> impl Iterator<Item = Range<i64>> {
        self.proto.extension_range.iter().map(|range| range.start().into()..range.end().into())
    }

    pub(super) fn reserved_ranges(&self) -> impl Iterator<Item = Range<i64>> {
        self.proto.reserved_range.iter().map(|range| range.start().into()..range.end().into())
    }

    /// For each oneof, the positions of its fields.
    pub(super) fn oneof_members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.proto.oneof_decl.len()];
        for (field, id) in self.proto.field.iter().zip(self.children.fields.clone()) {
            if let Some(oneof) = field.oneof_index.and_then(|it| members.get_mut(it as usize)) {
                oneof.push(id);
            }
        }
        members
    }
}

impl EnumDraft<'_> {
    /// Half-open, though an enum's proto includes the end.
    pub(super) fn reserved_ranges(&self) -> impl Iterator<Item = Range<i64>> {
        let ranges = self.proto.reserved_range.iter();
        ranges.map(|range| range.start().into()..i64::from(range.end()) + 1)
    }
}

impl FieldDraft<'_> {
    pub(super) fn is_extension(&self) -> bool {
        self.place.list != tag::message::FIELD
    }

    pub(super) fn is_repeated(&self) -> bool {
        self.proto.label() == Label::LABEL_REPEATED
    }

    pub(super) fn is_required(&self) -> bool {
        !self.is_repeated() && self.features.field_presence == FieldPresence::LEGACY_REQUIRED
    }
}

pub(super) struct Drafts<'a> {
    pub(super) file: &'a FileDescriptorProto,
    /// The string in which the drafts' names lie.
    pub(super) names: String,
    pub(super) edition: Edition,
    pub(super) features: Features,
    pub(super) messages: Vec<MessageDraft<'a>>,
    /// Extensions too.
    pub(super) fields: Vec<FieldDraft<'a>>,
    pub(super) oneofs: Vec<Draft<'a, OneofDescriptorProto>>,
    pub(super) enums: Vec<EnumDraft<'a>>,
    /// Named in the scope around their enum.
    pub(super) enum_values: Vec<Draft<'a, EnumValueDescriptorProto>>,
    pub(super) services: Vec<Draft<'a, ServiceDescriptorProto, Range<usize>>>,
    pub(super) methods: Vec<Draft<'a, MethodDescriptorProto>>,
}

/// What an element passes on to its children.
#[derive(Clone, Copy)]
struct Parent {
    symbol: Option<Symbol>,
    scope: NameSpan,
    features: Features,
}

/// Appends a draft to the list `$kind` for each of `$protos`, and gives their positions.
macro_rules! append {
    ($drafts:ident.$kind:ident, $protos:expr, $list:expr, $parent:expr) => {{
        let start = $drafts.$kind.len();
        $drafts.$kind.extend($protos.iter().enumerate().map(|(index, proto)| Draft {
            proto,
            name: NameSpan::append(&mut $drafts.names, $parent.scope, proto.name()),
            other_name: NameSpan::default(),
            place: ProtoPath { parent: $parent.symbol, list: $list, index },
            features: $parent.features.with(&proto.options.features),
            children: Default::default(),
        }));
        start..$drafts.$kind.len()
    }};
}

impl<'a> Drafts<'a> {
    pub(super) fn new(file: &'a FileDescriptorProto, edition: Edition) -> Self {
        let mut features = Features::defaults(edition).with(&file.options.features);
        features.java_verify_utf8 |= file.options.java_string_check_utf8();
        let mut drafts = Self {
            file,
            names: String::new(),
            edition,
            features,
            messages: Vec::new(),
            fields: Vec::new(),
            oneofs: Vec::new(),
            enums: Vec::new(),
            enum_values: Vec::new(),
            services: Vec::new(),
            methods: Vec::new(),
        };
        let package = NameSpan::append_bare(&mut drafts.names, file.package());
        let top = Parent { symbol: None, scope: package, features };
        append!(drafts.messages, file.message_type, tag::file::MESSAGE, top);
        drafts.add_enums(&file.enum_type, tag::file::ENUM, top);
        drafts.add_fields(&file.extension, tag::file::EXTENSION, top, 0..0);
        for id in append!(drafts.services, file.service, tag::file::SERVICE, top) {
            let service = &mut drafts.services[id];
            let (scope, features) = (service.name, service.features);
            let parent = Parent { symbol: Some(Symbol::Service(id)), scope, features };
            service.children =
                append!(drafts.methods, service.proto.method, tag::service::METHOD, parent);
        }
        let mut id = 0;
        while id < drafts.messages.len() {
            drafts.messages[id].children = drafts.add_members(id);
            id += 1;
        }
        drafts
    }

    fn add_members(&mut self, id: usize) -> Members {
        let Draft { proto, features, name: scope, .. } = self.messages[id];
        let parent = Parent { symbol: Some(Symbol::Message(id)), scope, features };
        let oneofs = append!(self.oneofs, proto.oneof_decl, tag::message::ONEOF, parent);
        Members {
            fields: self.add_fields(&proto.field, tag::message::FIELD, parent, oneofs.clone()),
            oneofs,
            nested: append!(self.messages, proto.nested_type, tag::message::NESTED, parent),
            enums: self.add_enums(&proto.enum_type, tag::message::ENUM, parent),
            extensions: self.add_fields(&proto.extension, tag::message::EXTENSION, parent, 0..0),
        }
    }

    fn add_fields(
        &mut self,
        protos: &'a [FieldDescriptorProto],
        list: i32,
        parent: Parent,
        oneofs: Range<usize>,
    ) -> Range<usize> {
        let ids = append!(self.fields, protos, list, parent);
        let oneofs = &self.oneofs[oneofs];
        for Draft { proto, features, name, other_name, .. } in &mut self.fields[ids.clone()] {
            *other_name = match &proto.json_name {
                Some(chosen) if chosen == proto.name() => *name,
                Some(chosen) => NameSpan::append_bare(&mut self.names, chosen),
                None if !proto.name().contains('_') => *name,
                None => NameSpan::append_bare(&mut self.names, &default_json_name(proto.name())),
            };
            if let Some(oneof) = proto.oneof_index.and_then(|index| oneofs.get(index as usize)) {
                *features = oneof.features.with(&proto.options.features);
            }
            // proto2 and proto3 have their own syntax for some features.
            if proto.label() == Label::LABEL_REQUIRED {
                features.field_presence = FieldPresence::LEGACY_REQUIRED;
            }
            features.packed = proto.options.packed.unwrap_or(features.packed);
        }
        ids
    }

    fn add_enums(
        &mut self,
        protos: &'a [EnumDescriptorProto],
        list: i32,
        parent: Parent,
    ) -> Range<usize> {
        let ids = append!(self.enums, protos, list, parent);
        for id in ids.clone() {
            let draft = &mut self.enums[id];
            let parent =
                Parent { symbol: Some(Symbol::Enum(id)), features: draft.features, ..parent };
            draft.children =
                append!(self.enum_values, draft.proto.value, tag::enum_type::VALUE, parent);
            for value in &mut self.enum_values[draft.children.clone()] {
                value.other_name =
                    NameSpan::append(&mut self.names, draft.name, value.proto.name());
            }
        }
        ids
    }

    /// Every element of the file. Of two with the same name, the later one here is blamed.
    pub(super) fn symbols(&self) -> impl Iterator<Item = Symbol> {
        ((0..self.oneofs.len()).map(Symbol::Oneof))
            .chain((0..self.fields.len()).map(Symbol::Field))
            .chain((0..self.messages.len()).map(Symbol::Message))
            .chain((0..self.enum_values.len()).map(Symbol::EnumValue))
            .chain((0..self.enums.len()).map(Symbol::Enum))
            .chain((0..self.services.len()).map(Symbol::Service))
            .chain((0..self.methods.len()).map(Symbol::Method))
    }

    pub(super) fn at(&self, symbol: Symbol) -> Element<'_> {
        fn parts<P, C>(draft: &Draft<P, C>) -> (NameSpan, ProtoPath) {
            (draft.name, draft.place)
        }
        let (name, place) = match symbol {
            Symbol::Message(id) => parts(&self.messages[id]),
            Symbol::Field(id) => parts(&self.fields[id]),
            Symbol::Oneof(id) => parts(&self.oneofs[id]),
            Symbol::Enum(id) => parts(&self.enums[id]),
            Symbol::EnumValue(id) => parts(&self.enum_values[id]),
            Symbol::Service(id) => parts(&self.services[id]),
            Symbol::Method(id) => parts(&self.methods[id]),
        };
        Element { drafts: self, name, place }
    }
}

/// A draft of any kind.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    drafts: &'a Drafts<'a>,
    pub(super) name: NameSpan,
    pub(super) place: ProtoPath,
}

impl<'a> Culprit<'a> for Element<'a> {
    fn full_name(self) -> &'a str {
        self.name.full(&self.drafts.names)
    }

    fn path(self) -> Vec<i32> {
        let ProtoPath { parent, list, index } = self.place;
        let mut path = parent.map(|parent| self.drafts.at(parent).path()).unwrap_or_default();
        path.extend([list, index as i32]);
        path
    }
}
