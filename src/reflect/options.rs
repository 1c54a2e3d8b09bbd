//! The options of each kind of element, with their custom options resolved.

use std::borrow::Cow;

use super::{
    ExtensionRegistry, GeneratedMessage, MessageOrBuilder, MessageRef, ParseOptions, ValueRef,
};
use crate::descriptor::proto::{
    EnumOptions, EnumValueOptions, FieldOptions, FileOptions, MessageOptions, MethodOptions,
    OneofOptions, ServiceOptions,
};
use crate::descriptor::symbols::FileSet;
use crate::descriptor::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FileDescriptor,
    MethodDescriptor, OneofDescriptor, OptionsCache, ServiceDescriptor, cached,
};
use crate::message::generated::file::GeneratedFile;

macro_rules! get_options {
    ($($descriptor:ident: $options:ident,)*) => {$(
        impl $descriptor {
            /// The options, in which the custom ones that this file can see are extensions.
            #[doc(alias = "getOptions")]
            #[inline]
            pub fn get_options(&self) -> &$options {
                let resolve = || self.get_file().resolve_options(self.to_proto().options.as_ref()?);
                get_or_resolve(self.options_cache(), resolve).unwrap_or_else(|| &self.to_proto().options)
            }
        }
    )*};
}

/// Resolving may read the same options again, so it runs outside the lock.
#[inline]
fn get_or_resolve<O>(
    cache: &OptionsCache<O>,
    resolve: impl FnOnce() -> Option<Box<O>>,
) -> Option<&O> {
    #[cold]
    fn fill<O>(
        cache: &OptionsCache<O>,
        resolve: impl FnOnce() -> Option<Box<O>>,
    ) -> &Option<Box<O>> {
        let resolved = resolve();
        cache.get_or_init(|| resolved)
    }
    cache.get().unwrap_or_else(|| fill(cache, resolve)).as_deref()
}

get_options! {
    FileDescriptor: FileOptions,
    Descriptor: MessageOptions,
    FieldDescriptor: FieldOptions,
    OneofDescriptor: OneofOptions,
    EnumDescriptor: EnumOptions,
    EnumValueDescriptor: EnumValueOptions,
    ServiceDescriptor: ServiceOptions,
    MethodDescriptor: MethodOptions,
}

impl FieldDescriptor {
    pub(crate) fn has_custom_options(&self) -> bool {
        let options = self.to_proto().options.as_ref().map(MessageOrBuilder::as_message_ref);
        options.is_some_and(|it| {
            !it.get_unknown_bytes().is_empty() || it.get_all_fields().any(|it| it.0.is_extension())
        })
    }
}

impl FileDescriptor {
    /// Options of this file for its cache, or `None` if they have nothing to resolve.
    fn resolve_options<M: GeneratedMessage>(&self, options: &M) -> Option<Box<M>> {
        // A language's features are extensions of the message `features`.
        let has_unknown = |it: MessageRef<'_>| !it.get_unknown_bytes().is_empty();
        let own = options.as_message_ref();
        let mut parts = own.get_all_fields().filter_map(|(_, value)| value.as_message());
        if !has_unknown(own) && !parts.any(has_unknown) {
            return None;
        }
        let parsing = ParseOptions::new().registry(self.option_extensions()).allow_partial(true);
        // A custom option that is malformed stays an unknown field.
        M::parse_from_with(own.try_to_byte_array().ok()?, parsing).ok().map(Box::new)
    }

    /// [`visible_extensions`](Self::visible_extensions), in a form that this file can keep.
    fn option_extensions(&self) -> &ExtensionRegistry {
        let ImportedExtensions(imported, true) = self.imported_extensions() else {
            return &self.imported_extensions().0;
        };
        let OptionExtensions(registry) = self.cache().get_or_init(|| {
            let mut registry = imported.clone();
            // A generated file is never freed anyway.
            match self.cache().get::<&GeneratedFile>() {
                Some(_) => registry.add_file(self),
                None => registry.add_file(&self.duplicate()),
            };
            OptionExtensions(registry)
        });
        registry
    }

    fn imported_extensions(&self) -> &ImportedExtensions {
        self.cache().get_or_init(|| {
            let imports = self.get_dependencies().iter().chain(self.get_option_dependencies());
            let mut registry = ExtensionRegistry::new();
            FileSet::visible_through(imports).files().for_each(|file| _ = registry.add_file(file));
            ImportedExtensions(registry, self.all_extensions().next().is_some())
        })
    }

    /// The extensions that the options of this file may use.
    pub(crate) fn visible_extensions(&self) -> Cow<'_, ExtensionRegistry> {
        let ImportedExtensions(imported, declares_any) = self.imported_extensions();
        let mut registry = Cow::Borrowed(imported);
        if *declares_any {
            registry.to_mut().add_file(self);
        }
        registry
    }
}

impl FieldDescriptor {
    /// Whether the field has `debug_redact = true`, or a custom option that holds an enum value
    /// which has. `Debug`, `Display` and errors show such a field's value as `[REDACTED]`.
    #[inline]
    pub fn is_sensitive(&self) -> bool {
        self.sensitivity(|| {
            let options: Option<&FieldOptions> = self.to_proto().options.as_ref();
            options.is_some_and(|options| options.debug_redact())
                || (options.is_some()
                    && self.get_file().marks_secrets()
                    && ValueRef::Message(self.get_options().as_message_ref()).is_marked_sensitive())
        })
    }
}

impl ValueRef<'_> {
    /// Whether this value of an option holds an enum value that has `debug_redact`.
    pub(crate) fn is_marked_sensitive(self) -> bool {
        match self {
            Self::Message(it) => it.get_all_fields().any(|(_, value)| value.is_marked_sensitive()),
            Self::List(list) => list.iter().any(Self::is_marked_sensitive),
            _ => self.as_enum().is_some_and(|it| it.to_proto().options.debug_redact()),
        }
    }
}

/// The extensions of a file's imports, and whether it declares any itself. Its own cannot be cached.
pub(crate) struct ImportedExtensions(ExtensionRegistry, bool);

cached!(ImportedExtensions: ImportedExtensions);

/// The extensions of a file's imports, and those of its duplicate.
pub(crate) struct OptionExtensions(ExtensionRegistry);

cached!(OptionExtensions: OptionExtensions);
