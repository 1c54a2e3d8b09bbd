//! A schema from the registry.

use protomirror::bytes::Bytes;
use protomirror::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::reflect::ExtensionRegistry;
use protomirror::{Error, ErrorKind, Result};

use crate::indexes::{self, Counting};
use crate::{Header, SchemaId};

/// A schema from the registry: one file, and all that it imports.
#[derive(Debug)]
pub struct Schema {
    pub(super) id: SchemaId,
    pub(super) pool: DescriptorPool,
    pub(super) file: FileDescriptor,
    pub(super) extensions: ExtensionRegistry,
    /// How the producers count, if the client was told or all of them agree on this schema.
    pub(super) counting: Option<Counting>,
}

impl Schema {
    /// The id by which the schema was fetched.
    pub fn id(&self) -> SchemaId {
        self.id
    }

    /// The header for messages of a type in [`file`](Self::file).
    pub fn header(&self, message_type: &Descriptor) -> Result<Header> {
        let indexes =
            indexes::of(message_type, self.counting.unwrap_or(Counting::WithoutMapEntries));
        (*message_type.get_file() == self.file)
            .then_some(Header { schema_id: self.id, indexes })
            .ok_or_else(|| {
                let problem = format!(
                    "schema {} does not itself declare {}",
                    self.id,
                    message_type.get_full_name()
                );
                Error::new(ErrorKind::IllegalArgument, problem)
            })
    }

    /// The file and its imports.
    pub fn pool(&self) -> &DescriptorPool {
        &self.pool
    }

    /// The file that has the id.
    pub fn file(&self) -> &FileDescriptor {
        &self.file
    }

    /// As [`Header::find_type`], but there is no doubt if the schema spells out the entries of its
    /// maps, or if the client [was told](super::ClientBuilder::counting_map_entries) how to count.
    pub fn find_type(&self, header: &Header, bytes: &[u8]) -> Result<&Descriptor> {
        indexes::find(header, &self.file, bytes, self.counting)
    }

    /// The message in `bytes`, which have no header of their own, with the schema's extensions.
    pub fn decode(&self, header: &Header, bytes: impl Into<Bytes>) -> Result<DynamicMessage> {
        let bytes = bytes.into();
        DynamicMessage::parse_from_with(self.find_type(header, &bytes)?, bytes, &self.extensions)
    }
}
