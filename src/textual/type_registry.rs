//! The message types that an `Any` may hold.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::quote;
use crate::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use crate::hash::{HashMap, HashSet};

/// The message types that the text format and JSON can look up for an `Any`.
#[derive(Clone, Debug, Default)]
pub struct TypeRegistry {
    types: HashMap<String, Descriptor>,
    files: HashSet<FileDescriptor>,
    pub(crate) deferred: Option<Arc<dyn DeferredTypes>>,
}

/// The types that a registry loads only when it is asked for them.
pub(crate) trait DeferredTypes: Debug + Send + Sync + RefUnwindSafe {
    fn find(&self, full_name: &str) -> Option<&Descriptor>;

    /// Whether the file of any of them may mark a secret, loaded or not.
    fn may_mark_secrets(&self) -> bool;
}

impl TypeRegistry {
    /// An empty registry.
    #[doc(alias = "newBuilder", alias = "getEmptyTypeRegistry")]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a type and, as in Java, every other in its file and in the files that it imports.
    pub fn add(&mut self, message_type: &Descriptor) -> &mut Self {
        self.add_file(message_type.get_file())
    }

    /// Adds every type in `file` and in the files that it imports. A name that is there already
    /// keeps its type.
    pub fn add_file(&mut self, file: &FileDescriptor) -> &mut Self {
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            if self.files.insert(file.clone()) {
                for found in file.all_message_types() {
                    let name = found.get_full_name().to_owned();
                    self.types.entry(name).or_insert_with(|| found.clone());
                }
                pending.extend(file.get_dependencies());
            }
        }
        self
    }

    /// Whether the file of any type marks a secret.
    pub(crate) fn marks_secrets(&self) -> bool {
        self.files.iter().any(FileDescriptor::marks_secrets)
            || self.deferred.as_ref().is_some_and(|it| it.may_mark_secrets())
    }

    /// The type with this full name.
    pub fn find(&self, full_name: &str) -> Option<&Descriptor> {
        self.types.get(full_name).or_else(|| self.deferred.as_ref()?.find(full_name))
    }

    /// The type that is named after the last slash of `type_url`, whatever comes before it.
    #[doc(alias = "getDescriptorForTypeUrl")]
    pub fn get_descriptor_for_type_url(&self, type_url: &str) -> Option<&Descriptor> {
        self.find(type_name_in(type_url)?)
    }

    /// The error for a `type_url` that is malformed or not in the registry. `fail` makes the error
    /// from its message.
    pub(crate) fn lacks(type_url: &str, fail: impl FnOnce(String) -> crate::Error) -> crate::Error {
        let name = type_name_in(type_url);
        let message = match name {
            Some(name) => format!("the type {} of an Any is not in the type registry", quote(name)),
            None => format!("expected a type URL with a slash, found {}", quote(type_url)),
        };
        fail(message).with_missing_type(name)
    }
}

/// A registry of every message type in the pool.
impl From<&DescriptorPool> for TypeRegistry {
    fn from(pool: &DescriptorPool) -> Self {
        let mut registry = Self::new();
        for file in pool.get_files() {
            registry.add_file(file);
        }
        registry
    }
}

/// A registry to which each of the types has been [added](TypeRegistry::add).
impl<'a> FromIterator<&'a Descriptor> for TypeRegistry {
    fn from_iter<I: IntoIterator<Item = &'a Descriptor>>(types: I) -> Self {
        let mut registry = Self::new();
        for message_type in types {
            registry.add(message_type);
        }
        registry
    }
}

/// The full name of the type that a type URL names.
pub(crate) fn type_name_in(type_url: &str) -> Option<&str> {
    type_url.rsplit_once('/').map(|(_, name)| name)
}

/// Defines `using_type_registry` and `using_extension_registry` on a type of options, given the
/// fields that they set.
macro_rules! using_registries {
    ($(#[$on_types:meta])* $($types:ident).+, $(#[$on_extensions:meta])* $($extensions:ident).+,) => {
        $(#[$on_types])*
        #[inline]
        pub const fn using_type_registry(mut self, types: &'r $crate::textual::TypeRegistry) -> Self {
            self.$($types).+ = Some(types);
            self
        }

        $(#[$on_extensions])*
        #[inline]
        pub const fn using_extension_registry(
            mut self,
            extensions: &'r $crate::reflect::ExtensionRegistry,
        ) -> Self {
            self.$($extensions).+ = Some(extensions);
            self
        }
    };
}
pub(crate) use using_registries;
