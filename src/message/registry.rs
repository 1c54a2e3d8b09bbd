//! The extensions that a parser knows.

use crate::descriptor::{Descriptor, DescriptorPool, FieldDescriptor, FileDescriptor};
use crate::hash::HashMap;
use crate::{Error, Result};

/// The extensions that a parser reads as fields. Any other stays an unknown field.
#[doc(alias = "ExtensionRegistryLite")]
#[derive(Clone, Debug, Default)]
pub struct ExtensionRegistry {
    /// By the extended type's name, then by number. Two pools may have a type of the same name.
    by_type: HashMap<String, HashMap<u32, Vec<FieldDescriptor>>>,
    by_name: HashMap<String, FieldDescriptor>,
}

impl ExtensionRegistry {
    /// An empty registry.
    #[doc(alias = "newInstance", alias = "getEmptyRegistry")]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an extension, in the place of any of the same type and number. A typed
    /// [`Extension`](crate::reflect::Extension) dereferences to its descriptor. Fails on a declared field.
    pub fn add(&mut self, extension: &FieldDescriptor) -> Result<&mut Self> {
        if !extension.is_extension() {
            let error = Error::illegal_argument("expected an extension, found a declared field");
            return Err(error.for_field(extension.get_full_name()));
        }
        self.insert(extension);
        Ok(self)
    }

    /// Adds every extension that `file` declares, inside its messages too.
    #[doc(alias = "registerAllExtensions")]
    pub fn add_file(&mut self, file: &FileDescriptor) -> &mut Self {
        file.get_extensions().iter().for_each(|extension| self.insert(extension));
        let mut scopes: Vec<_> = file.get_message_types().iter().collect();
        while let Some(scope) = scopes.pop() {
            scope.get_extensions().iter().for_each(|extension| self.insert(extension));
            scopes.extend(scope.get_nested_types());
        }
        self
    }

    pub(crate) fn insert(&mut self, extension: &FieldDescriptor) {
        let extended = extension.get_containing_type();
        let by_number = self.by_type.entry(extended.get_full_name().to_owned()).or_default();
        let same_number = by_number.entry(extension.get_number()).or_default();
        same_number.retain(|other| other.get_containing_type() != extended);
        same_number.push(extension.clone());
        self.by_name.insert(extension.get_full_name().to_owned(), extension.clone());
    }

    /// Whether the file of any extension marks a secret.
    pub(crate) fn marks_secrets(&self) -> bool {
        self.by_name.values().any(|it| it.get_file().marks_secrets())
    }

    /// The extension with this full name.
    #[doc(alias = "findExtensionByName", alias = "findImmutableExtensionByName")]
    pub fn find_extension_by_name(&self, full_name: &str) -> Option<&FieldDescriptor> {
        self.by_name.get(full_name)
    }

    /// The extension of `extended` with this number.
    #[doc(alias = "findExtensionByNumber", alias = "findImmutableExtensionByNumber")]
    pub fn find_extension_by_number(
        &self,
        extended: &Descriptor,
        number: u32,
    ) -> Option<&FieldDescriptor> {
        let same_number = self.by_type.get(extended.get_full_name())?.get(&number)?;
        let exact = same_number.iter().find(|field| field.get_containing_type() == extended);
        exact.or(same_number.last().filter(|field| field.is_custom_option_of(extended)))
    }

    /// The extensions of the type with this full name, by ascending number.
    #[doc(alias = "getAllImmutableExtensionsByExtendedType")]
    pub fn get_all_extensions_by_extended_type(&self, full_name: &str) -> Vec<&FieldDescriptor> {
        let by_number = self.by_type.get(full_name).into_iter().flat_map(HashMap::values);
        let mut extensions: Vec<_> = by_number.flatten().collect();
        extensions.sort_by_key(|extension| extension.get_number());
        extensions
    }
}

/// A registry of every extension in the pool.
impl From<&DescriptorPool> for ExtensionRegistry {
    fn from(pool: &DescriptorPool) -> Self {
        let mut registry = Self::new();
        for file in pool.get_files() {
            registry.add_file(file);
        }
        registry
    }
}
