//! Matches the message types of two versions of a schema, by the field numbers that lead to them.

use crate::descriptor::{Descriptor, DescriptorPool, FieldDescriptor};
use crate::hash::HashMap;
use crate::well_known::WellKnown;

/// A message type in the writer's schema, and the one that stands for it in the reader's.
pub(super) struct Pair {
    pub(super) writer: Descriptor,
    pub(super) reader: Descriptor,
    /// The fields and extensions whose number both types have.
    pub(super) fields: Vec<FieldPair>,
}

pub(super) struct FieldPair {
    pub(super) writer: FieldDescriptor,
    pub(super) reader: FieldDescriptor,
    /// The index of the pair of their message types, unless those are the same or do not match.
    pub(super) child: Option<usize>,
}

/// Every pair that can be reached from two root types. The first is theirs.
#[derive(Default)]
pub(super) struct Pairs {
    pub(super) all: Vec<Pair>,
    /// The pairs that an `Any` may hold, by their full name.
    pub(super) payloads: HashMap<String, usize>,
    indexes: HashMap<(Descriptor, Descriptor), usize>,
}

impl Pairs {
    pub(super) fn new(writer: &Descriptor, reader: &Descriptor) -> Self {
        let (mut pairs, mut next) = (Self::default(), 0);
        let (writers, readers) = (imports_of(writer), imports_of(reader));
        pairs.index_of(writer, reader);
        while let Some(Pair { writer, reader, .. }) = pairs.all.get(next) {
            let (writer, reader) = (writer.clone(), reader.clone());
            let extensions = writer.is_extendable().then(|| writers.all_extensions());
            let extensions = extensions.into_iter().flatten();
            let extensions = extensions.filter(|it| *it.get_containing_type() == writer);
            for field in writer.get_fields().iter().chain(extensions) {
                let found = (reader.find_field_by_number(field.get_number()))
                    .or_else(|| readers.find_extension_by_number(&reader, field.get_number()));
                let Some(found) = found else { continue };
                let child = (field.get_message_type().zip(found.get_message_type()))
                    .filter(|(writer, reader)| are_alike(writer, reader))
                    .map(|(writer, reader)| pairs.index_of(writer, reader));
                let (writer, reader) = (field.clone(), found.clone());
                pairs.all[next].fields.push(FieldPair { writer, reader, child });
            }
            if WellKnown::of(&writer) == Some(WellKnown::Any) {
                pairs.add_payloads(&writers, &readers);
            }
            next += 1;
        }
        pairs
    }

    fn add_payloads(&mut self, writers: &DescriptorPool, readers: &DescriptorPool) {
        for writer in writers.all_message_types() {
            if let Some(reader) = readers.find_message_type_by_name(writer.get_full_name()) {
                let index = self.index_of(writer, reader);
                self.payloads.insert(writer.get_full_name().to_owned(), index);
            }
        }
    }

    fn index_of(&mut self, writer: &Descriptor, reader: &Descriptor) -> usize {
        *self.indexes.entry((writer.clone(), reader.clone())).or_insert_with(|| {
            self.all.push(Pair {
                writer: writer.clone(),
                reader: reader.clone(),
                fields: Vec::new(),
            });
            self.all.len() - 1
        })
    }
}

/// Whether one message type may be another version of the other. A type can be renamed, but a
/// `Timestamp` never becomes a `Duration`.
fn are_alike(writer: &Descriptor, reader: &Descriptor) -> bool {
    WellKnown::of(writer).zip(WellKnown::of(reader)).is_none_or(|(writer, reader)| writer == reader)
}

/// The file of a type, and all that it imports.
pub(super) fn imports_of(message_type: &Descriptor) -> DescriptorPool {
    let mut pool = DescriptorPool::new();
    // Only files that were built apart can clash. Then no extension or payload is looked up.
    _ = pool.add_file(message_type.get_file());
    pool
}
