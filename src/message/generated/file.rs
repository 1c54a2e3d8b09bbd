//! The descriptors of a generated file, built on first use.

use once_cell::sync::OnceCell;
use protobuf::reflect as stock;

use super::lower::lower;
use crate::descriptor::build::build;
use crate::descriptor::proto::FileDescriptorProto;
use crate::descriptor::symbols::FileSet;
use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, FileDescriptor, cached};
use crate::message::storage::Prototype;

/// What rust-protobuf's reflection needs to know of a file's Rust types.
pub type StockTypes =
    (Vec<stock::GeneratedMessageDescriptorData>, Vec<stock::GeneratedEnumDescriptorData>);

/// Where a file's rust-protobuf descriptor comes from.
pub enum StockFile {
    /// rust-protobuf's own copy of a well-known file stands for it.
    WellKnown(fn() -> &'static stock::FileDescriptor),
    /// It is made from the file's generated types.
    Generated(fn() -> StockTypes),
}

/// A .proto file that code was generated for.
pub struct GeneratedFile {
    encoded: &'static [u8],
    /// Those of `import option` come last.
    imports: &'static [&'static GeneratedFile],
    /// The default instance of each message that is not a map entry, in the order of the file.
    prototypes: fn() -> Vec<&'static dyn Prototype>,
    stock_file: StockFile,
    linked: OnceCell<Linked>,
    lowered: OnceCell<stock::FileDescriptor>,
}

struct Linked {
    file: FileDescriptor,
    messages: Vec<Descriptor>,
    extensions: Vec<FieldDescriptor>,
}

impl GeneratedFile {
    /// A file with this encoded `FileDescriptorProto`.
    pub const fn new(
        encoded: &'static [u8],
        imports: &'static [&'static GeneratedFile],
        prototypes: fn() -> Vec<&'static dyn Prototype>,
        stock_file: StockFile,
    ) -> Self {
        Self {
            encoded,
            imports,
            prototypes,
            stock_file,
            linked: OnceCell::new(),
            lowered: OnceCell::new(),
        }
    }

    #[inline]
    fn linked(&'static self) -> &'static Linked {
        self.linked.get_or_init(|| self.link())
    }

    #[cold]
    fn link(&'static self) -> Linked {
        const CHECKED: &str = "the generator has built this same descriptor";
        let imports = self.imports.iter().map(|import| import.descriptor().clone());
        let imports: Vec<_> = crate::stack::descend(|| imports.collect());
        let proto: FileDescriptorProto =
            protobuf::Message::parse_from_bytes(self.encoded).expect(CHECKED);
        let file = build(proto, &FileSet::visible_through(&imports)).expect(CHECKED);
        file.cache().get_or_init(|| self);
        let messages = file.all_message_types().to_vec();
        let structs = messages.iter().filter(|message| !message.is_map_entry());
        for (message, prototype) in structs.zip((self.prototypes)()) {
            message.cache().get_or_init(|| prototype);
        }
        Linked { extensions: file.all_extensions().cloned().collect(), messages, file }
    }

    /// The file's descriptor.
    pub fn descriptor(&'static self) -> &'static FileDescriptor {
        &self.linked().file
    }

    /// A message, by its place in [`FileDescriptor::all_message_types`].
    #[inline]
    pub fn message(&'static self, index: usize) -> &'static Descriptor {
        &self.linked().messages[index]
    }

    /// An enum, by its place in [`FileDescriptor::all_enum_types`].
    #[inline]
    pub fn enumeration(&'static self, index: usize) -> &'static EnumDescriptor {
        &self.linked().file.all_enum_types()[index]
    }

    /// An extension, by its place in [`FileDescriptor::all_extensions`].
    #[inline]
    pub fn extension(&'static self, index: usize) -> &'static FieldDescriptor {
        &self.linked().extensions[index]
    }

    /// The file's descriptor for rust-protobuf's reflection.
    pub fn stock_descriptor(&'static self) -> &'static stock::FileDescriptor {
        self.lowered.get_or_init(|| match self.stock_file {
            StockFile::WellKnown(descriptor) => descriptor().clone(),
            StockFile::Generated(types) => {
                let imports = &self.imports[..self.descriptor().get_dependencies().len()];
                let imports = imports.iter().map(|it| it.stock_descriptor().clone());
                let imports = crate::stack::descend(|| imports.collect());
                let (messages, enums) = types();
                // rust-protobuf wants both to be static, and this runs once for each file.
                let proto = Box::leak(Box::new(lower(self.descriptor())));
                let file =
                    stock::GeneratedFileDescriptor::new_generated(proto, imports, messages, enums);
                let counterpart = stock::FileDescriptor::new_generated_2(Box::leak(Box::new(file)));
                super::stock_files::pair(&counterpart, self.descriptor());
                counterpart
            }
        })
    }
}

cached!(GeneratedFile: &'static GeneratedFile);
