//! Orders the fields, extensions and nested messages of a scope.
//!
//! A map or a group declares a message type where the field stands. The three lists must therefore
//! be interleaved, for the types to compile in their original order.

use super::{Printer, Purpose};
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType, OneofDescriptor, Syntax};
use crate::hash::HashSet;

/// A field, oneof, extension or message type to print in the body of a message or a .proto file.
#[derive(Clone, Copy)]
enum Member<'d> {
    Field(&'d FieldDescriptor),
    Oneof(&'d OneofDescriptor),
    Extension(&'d FieldDescriptor),
    Message(&'d Descriptor),
}

impl Printer<'_> {
    /// Prints the fields, oneofs, extensions and nested messages of one scope.
    pub(super) fn members(
        &mut self,
        fields: &[FieldDescriptor],
        extensions: &[FieldDescriptor],
        types: &[Descriptor],
    ) {
        let same_block = |a: &Member<'_>, b: &Member<'_>| {
            matches!((a, b), (Member::Extension(a), Member::Extension(b))
                if a.get_containing_type() == b.get_containing_type())
        };
        for block in self.in_order(fields, extensions, types).chunk_by(same_block) {
            match block[0] {
                Member::Field(field) => self.field(field),
                Member::Oneof(oneof) => self.oneof(oneof),
                Member::Message(message) => self.message(message),
                Member::Extension(_) => {
                    let extensions = block.iter().filter_map(|member| match *member {
                        Member::Extension(extension) => Some(extension),
                        _ => None,
                    });
                    self.extend(&extensions.collect::<Vec<_>>());
                }
            }
        }
    }

    /// Orders the members of a scope for printing. A map or group field declares its own message
    /// type, so each field is printed right after the last type that it or an earlier field
    /// declares.
    fn in_order<'d>(
        &self,
        fields: &'d [FieldDescriptor],
        extensions: &'d [FieldDescriptor],
        types: &'d [Descriptor],
    ) -> Vec<Member<'d>> {
        let (mut members, mut declared) = (Vec::new(), HashSet::default());
        for list in [fields, extensions] {
            let mut place = None;
            for field in list {
                let (member, own) = match field.get_real_containing_oneof() {
                    None if field.is_extension() => (Member::Extension(field), vec![field]),
                    None => (Member::Field(field), vec![field]),
                    Some(it) if it.get_field(0) == Some(field) => {
                        (Member::Oneof(it), it.get_fields().iter().collect())
                    }
                    Some(_) => continue,
                };
                for own_type in own.into_iter().filter_map(|it| self.declared_by(it)) {
                    place = place.max(Some(own_type.get_index()));
                    declared.insert(own_type);
                }
                members.push((place, member));
            }
        }
        let explicit = types.iter().filter(|it| !declared.contains(it));
        members.extend(explicit.map(|it| (Some(it.get_index()), Member::Message(it))));
        if self.purpose == Purpose::Compiling {
            members.sort_by_key(|&(place, _)| place);
        }
        members.into_iter().map(|(_, member)| member).collect()
    }

    /// The message type that `field` itself declares, if it is a map or a proto2 group.
    pub(super) fn declared_by<'d>(&self, field: &'d FieldDescriptor) -> Option<&'d Descriptor> {
        let is_group = field.get_type() == FieldType::Group
            && self.file.get_syntax() == Syntax::Proto2
            && field.is_group_like();
        field.get_message_type().filter(|_| is_group || field.is_map_field())
    }
}
