//! A file's module, and the way to include it.

/// The contents of a file's module, from its encoded descriptor, imports, messages and enums.
#[doc(hidden)]
#[macro_export]
macro_rules! __file {
    ($encoded:literal, $imports:tt, [$($message:ty),*], [$($enum:ty),*]) => {
        $crate::rt::file!(@ $encoded, $imports, [$($message),*], $crate::rt::StockFile::Generated(|| (
            ::std::vec![$(<$message>::generated_message_descriptor_data()),*],
            ::std::vec![$(<$enum>::generated_enum_descriptor_data()),*],
        )));
    };
    ($encoded:literal, $imports:tt, $messages:tt, shipped $descriptor:path) => {
        $crate::rt::file!(@ $encoded, $imports, $messages, $crate::rt::StockFile::Shipped($descriptor));
    };
    (@ $encoded:literal, [$($import:path),*], [$($message:ty),*], $stock:expr) => {
        #[doc(hidden)]
        pub static FILE: $crate::rt::GeneratedFile = $crate::rt::GeneratedFile::new(
            $encoded,
            &[$(&$import),*],
            || ::std::vec![$(<$message as $crate::reflect::GeneratedMessage>::get_default_instance()),*],
            $stock,
        );

        /// The file's descriptor.
        #[doc(alias = "getDescriptor")]
        pub fn get_descriptor() -> &'static $crate::descriptor::FileDescriptor {
            FILE.descriptor()
        }

        /// Adds every extension that the file declares.
        #[doc(alias = "registerAllExtensions")]
        pub fn register_all_extensions(registry: &mut $crate::reflect::ExtensionRegistry) {
            registry.add_file(FILE.descriptor());
        }

        /// The file's descriptor for rust-protobuf's reflection.
        pub fn file_descriptor() -> &'static $crate::protobuf::reflect::FileDescriptor {
            FILE.stock_descriptor()
        }
    };
}

/// Includes the code that `protomirror-build` generated in this crate's build script.
#[macro_export]
macro_rules! include_protos {
    () => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/protomirror/mod.rs"));
    };
}
