//! Files: the unit in which descriptors are built, owned and freed.

use std::sync::{Arc, OnceLock};

use super::cache::OptionsCache;
use super::features::Features;
use super::handle::{Handle, Links};
use super::name;
use super::proto::{Edition, FileDescriptorProto, FileDescriptorProtoBuilder};
use super::source::SourceIndex;
use super::symbols::{FileSet, Symbol, SymbolTable};
use super::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FileCache, GenericDescriptor,
    MethodDescriptor, OneofDescriptor, ServiceDescriptor, build,
};
use crate::{Problem, Result};

/// Describes a `.proto` file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FileDescriptor(pub(super) Handle<FileNode>);

/// The dialect in which a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Syntax {
    /// `syntax = "proto2"`, or no such line.
    Proto2,
    /// `syntax = "proto3"`
    Proto3,
    /// `edition = "..."`
    Editions,
}

/// An edition as a schema spells it, such as `2023`.
#[doc(alias = "getEditionString")]
pub fn get_edition_string(edition: Edition) -> String {
    format!("{edition:?}").trim_start_matches("EDITION_").to_owned()
}

/// The lists hold the file's elements at every depth, those at the top first.
pub(super) struct FileNode {
    pub(super) proto: Arc<FileDescriptorProto>,
    pub(super) serial_number: u64,
    /// The serial number of the file of which this is a [duplicate](FileDescriptor::duplicate).
    pub(super) original: OnceLock<u64>,
    pub(super) edition: Edition,
    pub(super) features: Features,
    pub(super) options: OptionsCache<super::proto::FileOptions>,
    pub(super) symbols: SymbolTable,
    pub(super) messages: Links<Descriptor>,
    pub(super) fields: Links<FieldDescriptor>,
    pub(super) oneofs: Links<OneofDescriptor>,
    pub(super) enums: Links<EnumDescriptor>,
    pub(super) enum_values: Links<EnumValueDescriptor>,
    pub(super) services: Links<ServiceDescriptor>,
    pub(super) methods: Links<MethodDescriptor>,
    pub(super) source_index: SourceIndex,
    /// The first fault that protoc would have refused.
    pub(super) waived: OnceLock<Option<Box<Problem>>>,
    /// Set if the file was made for a message that was not found.
    pub(super) is_placeholder: OnceLock<()>,
    pub(super) marks_secrets: OnceLock<bool>,
    pub(super) retains_options: OnceLock<bool>,
    pub(super) cache: FileCache,
    /// Last, so that it outlives whatever links into it.
    pub(super) imports: Imports,
}

/// The counted handles that keep every link into another file valid.
#[derive(Default)]
pub(super) struct Imports {
    pub(super) all: Vec<FileDescriptor>,
    pub(super) public: Vec<FileDescriptor>,
    /// Those of the `import option` files that were at hand.
    pub(super) for_options: Vec<FileDescriptor>,
    /// The files of the messages that stand in for unknown ones.
    pub(super) placeholders: Vec<FileDescriptor>,
}

impl Drop for Imports {
    fn drop(&mut self) {
        // Freeing a chain of imports recurses once per file.
        crate::stack::descend(|| {
            self.public.clear();
            self.for_options.clear();
            self.all.clear();
        });
    }
}

impl FileDescriptor {
    /// Links and validates `proto`. `dependencies` holds the files whose types it uses, in any order.
    ///
    /// It [takes what Java takes](crate::manual::descriptors#validation), which is more than protoc
    /// does.
    ///
    /// Each call indexes the top-level names of those files. For many files that import much, a
    /// [`DescriptorPool`](super::DescriptorPool) does that once.
    ///
    /// # Errors
    ///
    /// [`Error::problems`](crate::Error::problems) lists what is wrong with an invalid file.
    #[doc(alias = "buildFrom", alias = "internalBuildGeneratedFileFrom")]
    pub fn build_from(proto: FileDescriptorProto, dependencies: &[FileDescriptor]) -> Result<Self> {
        let files = FileSet::visible_through(dependencies);
        Ok(build::build_with(proto, &files, build::Rules::Java, None)?)
    }

    /// Like [`build_from`](Self::build_from), but a type may be missing.
    ///
    /// A message that is not found becomes a placeholder with no fields, so what it holds is kept as
    /// unknown fields. As in Java, an enum that is not found is still an error.
    #[doc(alias = "buildFrom")]
    pub fn build_from_allowing_unknown_dependencies(
        proto: FileDescriptorProto,
        dependencies: &[FileDescriptor],
    ) -> Result<Self> {
        let files = FileSet::visible_through(dependencies);
        Ok(build::build_with(proto, &files, build::Rules::Java, Some(Default::default()))?)
    }

    /// Fails if the file was built only because Java's rules allow more than protoc's.
    pub fn check_as_protoc(&self) -> Result<()> {
        let waived = self.0.waived.get().and_then(Option::as_deref);
        waived.map_or(Ok(()), |problem| Err(vec![problem.clone()].into()))
    }

    /// Whether the file was made for a [message that was not found](Descriptor::is_placeholder).
    #[doc(alias = "isPlaceholder")]
    pub fn is_placeholder(&self) -> bool {
        self.0.is_placeholder.get().is_some()
    }

    /// Copies the name, syntax, edition, package and options to the proto of another file.
    #[doc(alias = "copyHeadingTo")]
    pub fn copy_heading_to(&self, target: &mut FileDescriptorProtoBuilder) {
        let proto = self.to_proto();
        target.set_name(proto.name()).set_syntax(proto.syntax());
        if !proto.package().is_empty() {
            target.set_package(proto.package());
        }
        if self.get_syntax() == Syntax::Editions {
            target.set_edition(self.get_edition());
        }
        if *proto.options != Default::default() {
            target.set_options(&*proto.options);
        }
    }

    /// The path by which other files import this one.
    #[doc(alias = "getName")]
    pub fn get_name(&self) -> &str {
        self.0.proto.name()
    }

    /// The same as [`get_name`](Self::get_name).
    #[doc(alias = "getFullName")]
    pub fn get_full_name(&self) -> &str {
        self.get_name()
    }

    /// This file.
    #[doc(alias = "getFile")]
    pub fn get_file(&self) -> &Self {
        self
    }

    /// The package, which may be empty.
    #[doc(alias = "getPackage")]
    pub fn get_package(&self) -> &str {
        self.0.proto.package()
    }

    /// The dialect in which the file is written.
    #[doc(alias = "getSyntax")]
    #[inline]
    pub fn get_syntax(&self) -> Syntax {
        match self.0.edition {
            Edition::EDITION_PROTO2 => Syntax::Proto2,
            Edition::EDITION_PROTO3 => Syntax::Proto3,
            _ => Syntax::Editions,
        }
    }

    /// The edition, which is `EDITION_PROTO2` or `EDITION_PROTO3` for those dialects.
    #[doc(alias = "getEdition")]
    pub fn get_edition(&self) -> Edition {
        self.0.edition
    }

    /// The top-level messages.
    #[doc(alias = "getMessageTypes")]
    pub fn get_message_types(&self) -> &[Descriptor] {
        &self.0.messages[..self.0.proto.message_type.len()]
    }

    /// The top-level enums.
    #[doc(alias = "getEnumTypes")]
    pub fn get_enum_types(&self) -> &[EnumDescriptor] {
        &self.0.enums[..self.0.proto.enum_type.len()]
    }

    /// The top-level extensions.
    #[doc(alias = "getExtensions")]
    pub fn get_extensions(&self) -> &[FieldDescriptor] {
        &self.0.fields[..self.0.proto.extension.len()]
    }

    /// The services.
    #[doc(alias = "getServices")]
    pub fn get_services(&self) -> &[ServiceDescriptor] {
        &self.0.services
    }

    /// The messages at every depth, outer ones first, map entries included.
    pub fn all_message_types(&self) -> &[Descriptor] {
        &self.0.messages
    }

    /// The enums at every depth, outer ones first.
    pub fn all_enum_types(&self) -> &[EnumDescriptor] {
        &self.0.enums
    }

    /// The extensions declared at every depth, outer ones first.
    pub fn all_extensions(&self) -> impl Iterator<Item = &FieldDescriptor> {
        let nested = self.0.messages.iter().flat_map(Descriptor::get_extensions);
        self.get_extensions().iter().chain(nested)
    }

    /// The imported files, in order of import, without those of `import option`. Any other whose
    /// types [`build_from`](Self::build_from) has used comes last.
    #[doc(alias = "getDependencies")]
    pub fn get_dependencies(&self) -> &[FileDescriptor] {
        &self.0.imports.all
    }

    /// The files imported with `import public`.
    #[doc(alias = "getPublicDependencies")]
    pub fn get_public_dependencies(&self) -> &[FileDescriptor] {
        &self.0.imports.public
    }

    /// The files imported with `import option`. A descriptor set may leave such a file out, and then
    /// so does this list.
    pub fn get_option_dependencies(&self) -> &[FileDescriptor] {
        &self.0.imports.for_options
    }

    /// The top-level message with this name, given without the package.
    #[doc(alias = "findMessageTypeByName")]
    pub fn find_message_type_by_name(&self, name: &str) -> Option<&Descriptor> {
        self.find_in(self.get_package(), name)?.as_message()
    }

    /// The top-level enum with this name, given without the package.
    #[doc(alias = "findEnumTypeByName")]
    pub fn find_enum_type_by_name(&self, name: &str) -> Option<&EnumDescriptor> {
        self.find_in(self.get_package(), name)?.as_enum()
    }

    /// The service with this name, given without the package.
    #[doc(alias = "findServiceByName")]
    pub fn find_service_by_name(&self, name: &str) -> Option<&ServiceDescriptor> {
        self.find_in(self.get_package(), name)?.as_service()
    }

    /// The top-level extension with this name, given without the package.
    #[doc(alias = "findExtensionByName")]
    pub fn find_extension_by_name(&self, name: &str) -> Option<&FieldDescriptor> {
        self.find_in(self.get_package(), name)?.as_extension()
    }

    /// The element of this file, at any depth, that has this full name. An enum value goes by the
    /// scope around its enum here, as it does in a `.proto` file.
    pub fn find_symbol(&self, full_name: &str) -> Option<GenericDescriptor<'_>> {
        self.0.symbols.get(full_name).map(|symbol| self.element(symbol))
    }

    /// The proto from which the file was built, unchanged.
    #[doc(alias = "toProto")]
    pub fn to_proto(&self) -> &FileDescriptorProto {
        &self.0.proto
    }

    /// A number that no other file has or had, unlike an address, but for its duplicates.
    pub(crate) fn serial_number(&self) -> u64 {
        self.0.original.get().copied().unwrap_or(self.0.serial_number)
    }

    /// This file built again, over the same imports and with the same serial number.
    ///
    /// A file cannot keep a value that holds its own descriptors, which would keep it alive for ever.
    /// It can keep one that holds its duplicate's.
    pub(crate) fn duplicate(&self) -> Self {
        let imports = &self.0.imports;
        let files = FileSet::visible_through(imports.all.iter().chain(&imports.for_options));
        let placeholders = (!imports.placeholders.is_empty()).then(Default::default);
        let is_strict = self.check_as_protoc().is_ok() && placeholders.is_none();
        let rules = if is_strict { build::Rules::Protoc } else { build::Rules::Java };
        let duplicate = build::build_with(self.to_proto().clone(), &files, rules, placeholders);
        let duplicate = duplicate.expect("the same file has been built once");
        duplicate.0.original.get_or_init(|| self.serial_number());
        duplicate
    }

    #[inline]
    pub(crate) fn cache(&self) -> &FileCache {
        &self.0.cache
    }

    #[cfg(feature = "compile")]
    pub(crate) fn symbols(&self) -> &SymbolTable {
        &self.0.symbols
    }

    /// The element that `scope` itself declares as `name`.
    pub(super) fn find_in(&self, scope: &str, name: &str) -> Option<GenericDescriptor<'_>> {
        self.find_symbol(&name::join(scope, name)).filter(|_| !name.contains('.'))
    }

    pub(crate) fn element(&self, symbol: Symbol) -> GenericDescriptor<'_> {
        let node = &*self.0;
        match symbol {
            Symbol::Message(id) => GenericDescriptor::Message(&node.messages[id]),
            Symbol::Field(id) => GenericDescriptor::Field(&node.fields[id]),
            Symbol::Oneof(id) => GenericDescriptor::Oneof(&node.oneofs[id]),
            Symbol::Enum(id) => GenericDescriptor::Enum(&node.enums[id]),
            Symbol::EnumValue(id) => GenericDescriptor::EnumValue(&node.enum_values[id]),
            Symbol::Service(id) => GenericDescriptor::Service(&node.services[id]),
            Symbol::Method(id) => GenericDescriptor::Method(&node.methods[id]),
        }
    }

    /// The file itself and every element in it.
    pub(crate) fn elements(&self) -> impl Iterator<Item = GenericDescriptor<'_>> {
        let node = &*self.0;
        std::iter::once(GenericDescriptor::File(self))
            .chain(node.messages.iter().map(GenericDescriptor::Message))
            .chain(node.fields.iter().map(GenericDescriptor::Field))
            .chain(node.oneofs.iter().map(GenericDescriptor::Oneof))
            .chain(node.enums.iter().map(GenericDescriptor::Enum))
            .chain(node.enum_values.iter().map(GenericDescriptor::EnumValue))
            .chain(node.services.iter().map(GenericDescriptor::Service))
            .chain(node.methods.iter().map(GenericDescriptor::Method))
    }
}
