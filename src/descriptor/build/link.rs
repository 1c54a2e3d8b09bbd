//! Turns resolved drafts into linked nodes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::draft::{Drafts, EnumDraft, FieldDraft, MessageDraft};
use super::resolve::{Resolved, ResolvedField, Target};
use crate::descriptor::enum_type::EnumNode;
use crate::descriptor::enum_value::EnumValueNode;
use crate::descriptor::features::custom_json_name;
use crate::descriptor::field::FieldNode;
use crate::descriptor::file::{FileNode, Imports};
use crate::descriptor::handle::{Link, OwnerBuilder, Slab};
use crate::descriptor::lookup::{NameIndex, NumberIndex, RangeSet};
use crate::descriptor::message::MessageNode;
use crate::descriptor::name::{Name, NameSpan};
use crate::descriptor::oneof::OneofNode;
use crate::descriptor::proto::feature_set::FieldPresence;
use crate::descriptor::proto::{Edition, FieldDescriptorProto, FileDescriptorProto};
use crate::descriptor::service::{MethodNode, ServiceNode};
use crate::descriptor::symbols::SymbolTable;
use crate::descriptor::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FieldType, FileDescriptor,
    MethodDescriptor, OneofDescriptor, ServiceDescriptor,
};

pub(super) fn link(
    proto: &Arc<FileDescriptorProto>,
    drafts: &Drafts,
    resolved: Resolved,
    symbols: SymbolTable,
    imports: Imports,
) -> FileDescriptor {
    let fill = |arena: &mut OwnerBuilder| {
        let slabs = Slabs {
            drafts,
            names: symbols.names.clone(),
            file: arena.reserve(1, FileDescriptor),
            messages: arena.reserve(drafts.messages.len(), Descriptor),
            fields: arena.reserve(drafts.fields.len(), FieldDescriptor),
            oneofs: arena.reserve(drafts.oneofs.len(), OneofDescriptor),
            enums: arena.reserve(drafts.enums.len(), EnumDescriptor),
            enum_values: arena.reserve(drafts.enum_values.len(), EnumValueDescriptor::declared),
            services: arena.reserve(drafts.services.len(), ServiceDescriptor),
            methods: arena.reserve(drafts.methods.len(), MethodDescriptor),
        };
        let root = slabs.file.link(0);
        let mut ranks = vec![u32::MAX; drafts.fields.len()];
        let messages = (drafts.messages.iter().zip(may_lack_required(drafts, &resolved)))
            .map(|(draft, may_lack)| slabs.message(draft, may_lack, &mut ranks));
        arena.fill(&slabs.messages, messages);
        let (services, methods) = slabs.service_nodes(&resolved);
        let fields = (drafts.fields.iter().zip(resolved.fields).zip(ranks))
            .map(|((draft, resolved), rank)| slabs.field(draft, resolved, rank));
        arena.fill(&slabs.fields, fields);
        arena.fill(&slabs.oneofs, slabs.oneof_nodes());
        arena.fill(&slabs.enums, drafts.enums.iter().map(|draft| slabs.enum_type(draft)));
        arena.fill(&slabs.enum_values, slabs.enum_value_nodes());
        arena.fill(&slabs.services, services);
        arena.fill(&slabs.methods, methods);
        arena.fill(&slabs.file, [slabs.file(proto, symbols, imports)]);
        root
    };
    // SAFETY: all eight slabs are filled, and the links go straight into their nodes unread. An
    // imported target is a placeholder or came from `Scope`, and `imports` keeps both kinds alive.
    unsafe { OwnerBuilder::build(fill) }
}

struct Slabs<'a> {
    drafts: &'a Drafts<'a>,
    names: Arc<str>,
    file: Slab<FileNode, FileDescriptor>,
    messages: Slab<MessageNode, Descriptor>,
    fields: Slab<FieldNode, FieldDescriptor>,
    oneofs: Slab<OneofNode, OneofDescriptor>,
    enums: Slab<EnumNode, EnumDescriptor>,
    enum_values: Slab<EnumValueNode, EnumValueDescriptor>,
    services: Slab<ServiceNode, ServiceDescriptor>,
    methods: Slab<MethodNode, MethodDescriptor>,
}

impl Slabs<'_> {
    fn name(&self, span: NameSpan) -> Name {
        Name { names: self.names.clone(), span }
    }

    fn link_message(&self, target: &Target<Descriptor>) -> Link<Descriptor> {
        match target {
            Target::Local(id) => self.messages.link(*id),
            Target::Imported(message) => self.messages.import(&message.0),
        }
    }

    fn file(
        &self,
        proto: &Arc<FileDescriptorProto>,
        symbols: SymbolTable,
        imports: Imports,
    ) -> FileNode {
        static FILES_BUILT: AtomicU64 = AtomicU64::new(0);
        let drafts = self.drafts;
        FileNode {
            serial_number: FILES_BUILT.fetch_add(1, Ordering::Relaxed),
            original: Default::default(),
            proto: Arc::clone(proto),
            edition: drafts.edition,
            features: drafts.features,
            options: Default::default(),
            symbols,
            messages: self.messages.links(0..drafts.messages.len()),
            fields: self.fields.links(0..drafts.fields.len()),
            oneofs: self.oneofs.links(0..drafts.oneofs.len()),
            enums: self.enums.links(0..drafts.enums.len()),
            enum_values: self.enum_values.links(0..drafts.enum_values.len()),
            services: self.services.links(0..drafts.services.len()),
            methods: self.methods.links(0..drafts.methods.len()),
            source_index: Default::default(),
            waived: Default::default(),
            is_placeholder: Default::default(),
            marks_secrets: Default::default(),
            retains_options: Default::default(),
            cache: Default::default(),
            imports,
        }
    }

    /// Also notes the ranks of the message's fields.
    fn message(&self, draft: &MessageDraft, may_lack: bool, ranks: &mut [u32]) -> MessageNode {
        let (proto, members) = (draft.proto, &draft.children);
        let mut by_rank: Vec<usize> = members.fields.clone().collect();
        by_rank.sort_by_key(|&id| self.drafts.fields[id].proto.number());
        by_rank.iter().zip(0..).for_each(|(&id, rank)| ranks[id] = rank);
        let is_synthetic =
            |it: &&FieldDescriptorProto| it.proto3_optional() && it.has_oneof_index();
        let synthetic_oneofs = proto.field.iter().filter(is_synthetic).count();
        MessageNode {
            name: self.name(draft.name),
            index: draft.place.index,
            file: self.file.link(0),
            parent: draft.place.message().map(|id| self.messages.link(id)),
            fields: self.fields.links(members.fields.clone()),
            fields_by_rank: self.fields.links(by_rank),
            oneofs: self.oneofs.links(members.oneofs.clone()),
            real_oneof_count: members.oneofs.len().saturating_sub(synthetic_oneofs),
            nested_types: self.messages.links(members.nested.clone()),
            enum_types: self.enums.links(members.enums.clone()),
            extensions: self.fields.links(members.extensions.clone()),
            field_numbers: NumberIndex::new(proto.field.iter().map(|field| field.number())),
            field_names: NameIndex::default(),
            json_names: NameIndex::default(),
            reserved_names: NameIndex::default(),
            extension_ranges: RangeSet::new(draft.extension_ranges()),
            reserved_ranges: RangeSet::new(draft.reserved_ranges()),
            is_extendable: !proto.extension_range.is_empty(),
            is_map_entry: proto.options.map_entry(),
            is_message_set: proto.options.message_set_wire_format(),
            has_required: has_required(self.drafts, draft),
            may_lack_required: may_lack,
            features: draft.features,
            options: Default::default(),
            cache: Default::default(),
        }
    }

    fn field(&self, draft: &FieldDraft, resolved: ResolvedField, rank: u32) -> FieldNode {
        let (proto, features, field_type) = (draft.proto, draft.features, resolved.field_type);
        let scope = draft.place.message();
        let parent = scope.filter(|_| !draft.is_extension()).map(|id| &self.drafts.messages[id]);
        let oneof = (parent.zip(proto.oneof_index))
            .and_then(|(parent, index)| parent.children.oneofs.clone().nth(index as usize));
        let (enum_type, enum_is_closed) = (resolved.enum_type.as_ref())
            .map(|target| match target {
                &Target::Local(id) => {
                    (self.enums.link(id), self.drafts.enums[id].features.closed_enum)
                }
                Target::Imported(it) => (self.enums.import(&it.0), it.is_closed()),
            })
            .unzip();
        let has_presence = !draft.is_repeated()
            && (features.field_presence != FieldPresence::IMPLICIT
                || resolved.message_type.is_some()
                || draft.is_extension()
                || proto.proto3_optional()
                || oneof.is_some());
        let is_in_entry = parent.is_some_and(|parent| parent.proto.options.map_entry());
        FieldNode {
            containing_type: self.link_message(&resolved.containing_type),
            number: proto.number() as u32,
            rank,
            index: draft.place.index as u32,
            field_type,
            singular_class: (!draft.is_repeated() && !draft.is_extension())
                .then(|| field_type.get_java_type()),
            is_repeated: draft.is_repeated(),
            is_required: draft.is_required(),
            is_map: resolved.is_map,
            is_packed: draft.is_repeated() && field_type.is_packable() && features.packed,
            is_extension: draft.is_extension(),
            has_presence,
            drops_zero: !has_presence
                && !draft.is_repeated()
                && !is_in_entry
                && resolved.default.bits == 0
                && resolved.default.bytes.is_empty(),
            needs_utf8_check: field_type == FieldType::String
                && (features.verify_utf8 || features.java_verify_utf8 || is_in_entry),
            treats_enum_as_closed: enum_is_closed.is_some_and(|it| it || features.java_closed_enum),
            message_type: resolved.message_type.map(|target| self.link_message(&target)),
            enum_type,
            real_oneof: oneof.filter(|_| !proto.proto3_optional()).map(|id| self.oneofs.link(id)),
            default: resolved.default,
            oneof: oneof.map(|id| self.oneofs.link(id)),
            scope: scope.map(|id| self.messages.link(id)),
            file: self.file.link(0),
            name: self.name(draft.name),
            json_name: draft.other_name,
            features,
            options: Default::default(),
            is_sensitive: Default::default(),
        }
    }

    fn oneof_nodes(&self) -> Vec<OneofNode> {
        let drafts = self.drafts;
        let mut nodes = Vec::with_capacity(drafts.oneofs.len());
        for (parent, message) in drafts.messages.iter().enumerate() {
            let oneofs = &drafts.oneofs[message.children.oneofs.clone()];
            for (draft, members) in oneofs.iter().zip(message.oneof_members()) {
                nodes.push(OneofNode {
                    name: self.name(draft.name),
                    index: draft.place.index,
                    parent: self.messages.link(parent),
                    is_synthetic: members
                        .iter()
                        .any(|&id| drafts.fields[id].proto.proto3_optional()),
                    fields: self.fields.links(members),
                    features: draft.features,
                    options: Default::default(),
                });
            }
        }
        nodes
    }

    fn enum_type(&self, draft: &EnumDraft) -> EnumNode {
        EnumNode {
            name: self.name(draft.name),
            index: draft.place.index,
            file: self.file.link(0),
            parent: draft.place.message().map(|id| self.messages.link(id)),
            values: self.enum_values.links(draft.children.clone()),
            value_numbers: NumberIndex::new(draft.proto.value.iter().map(|value| value.number())),
            value_names: NameIndex::default(),
            json_names: NameIndex::default(),
            reserved_names: NameIndex::default(),
            reserved_ranges: RangeSet::new(draft.reserved_ranges()),
            features: draft.features,
            options: Default::default(),
            cache: Default::default(),
        }
    }

    fn enum_value_nodes(&self) -> Vec<EnumValueNode> {
        let mut nodes = Vec::with_capacity(self.drafts.enum_values.len());
        for (id, parent) in self.drafts.enums.iter().enumerate() {
            let values = &self.drafts.enum_values[parent.children.clone()];
            nodes.extend(values.iter().map(|draft| {
                EnumValueNode {
                    name: self.name(draft.other_name),
                    number: draft.proto.number(),
                    custom_json_name: (self.drafts.edition as i32 >= Edition::EDITION_2026 as i32)
                        .then(|| custom_json_name(draft.proto))
                        .flatten(),
                    index: draft.place.index,
                    parent: self.enums.link(id),
                    features: draft.features,
                    options: Default::default(),
                }
            }));
        }
        nodes
    }

    fn service_nodes(&self, resolved: &Resolved) -> (Vec<ServiceNode>, Vec<MethodNode>) {
        let (mut services, mut methods) = (Vec::new(), Vec::new());
        for (id, service) in self.drafts.services.iter().enumerate() {
            services.push(ServiceNode {
                name: self.name(service.name),
                index: service.place.index,
                file: self.file.link(0),
                methods: self.methods.links(service.children.clone()),
                method_names: NameIndex::default(),
                features: service.features,
                options: Default::default(),
            });
            for method in service.children.clone() {
                let (draft, (input, output)) =
                    (&self.drafts.methods[method], &resolved.methods[method]);
                methods.push(MethodNode {
                    name: self.name(draft.name),
                    index: draft.place.index,
                    service: self.services.link(id),
                    input_type: self.link_message(input),
                    output_type: self.link_message(output),
                    features: draft.features,
                    options: Default::default(),
                });
            }
        }
        (services, methods)
    }
}

fn has_required(drafts: &Drafts, message: &MessageDraft) -> bool {
    drafts.fields[message.children.fields.clone()].iter().any(FieldDraft::is_required)
}

/// For each message, whether it can hold one that lacks a required field.
fn may_lack_required(drafts: &Drafts, resolved: &Resolved) -> Vec<bool> {
    let mut holders = vec![Vec::new(); drafts.messages.len()];
    let mut pending = Vec::new();
    for (id, message) in drafts.messages.iter().enumerate() {
        if has_required(drafts, message) || !message.proto.extension_range.is_empty() {
            pending.push(id);
        }
        for field in &resolved.fields[message.children.fields.clone()] {
            match &field.message_type {
                Some(Target::Local(held)) => holders[*held].push(id),
                Some(Target::Imported(held)) if held.may_lack_required() => pending.push(id),
                _ => {}
            }
        }
    }
    let mut may_lack = vec![false; drafts.messages.len()];
    while let Some(id) = pending.pop() {
        may_lack[id] = true;
        pending.append(&mut holders[id]);
    }
    may_lack
}
