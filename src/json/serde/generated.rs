//! serde on generated messages, whose traits take no registries and no options.

use once_cell::sync::OnceCell;
use serde_core::{Deserializer, Serialize, Serializer};

use crate::descriptor::FileDescriptor;
use crate::json::{Parser, Printer};
use crate::reflect::{ExtensionRegistry, GeneratedMessage};
use crate::rt;
use crate::textual::TypeRegistry;
use crate::well_known::{self, generated};

/// The types and extensions of the files that were generated together, and the well-known types.
pub struct Registries {
    files: fn() -> Vec<&'static FileDescriptor>,
    built: OnceCell<(TypeRegistry, ExtensionRegistry)>,
}

impl Registries {
    /// The registries of `files`, which are built on first use.
    pub const fn new(files: fn() -> Vec<&'static FileDescriptor>) -> Self {
        Self { files, built: OnceCell::new() }
    }

    fn get(&self) -> &(TypeRegistry, ExtensionRegistry) {
        self.built.get_or_init(|| {
            let (mut types, mut extensions) = (TypeRegistry::new(), ExtensionRegistry::new());
            for file in (self.files)().into_iter().chain(generated::files()) {
                types.add_file(file);
                extensions.add_file(file);
            }
            (types, extensions)
        })
    }

    pub(super) fn printer(&self) -> Printer<'_> {
        let (types, extensions) = self.get();
        Printer::new().using_type_registry(types).using_extension_registry(extensions)
    }

    pub(super) fn parser(&self) -> Parser<'_> {
        let (types, extensions) = self.get();
        Parser::new().using_type_registry(types).using_extension_registry(extensions)
    }

    /// Serializes with the printer that the functions in `options` give.
    pub fn serialize<S: Serializer>(
        &'static self,
        options: &[fn(Printer<'static>) -> Printer<'static>],
        message: &impl GeneratedMessage,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let printer = options.iter().fold(self.printer(), |printer, set| set(printer));
        printer.serializable(message).serialize(serializer)
    }

    /// Deserializes with the parser that the functions in `options` give.
    pub fn deserialize<'de, M: GeneratedMessage, D: Deserializer<'de>>(
        &'static self,
        options: &[fn(Parser<'static>) -> Parser<'static>],
        deserializer: D,
    ) -> Result<M, D::Error> {
        options.iter().fold(self.parser(), |parser, set| set(parser)).deserialize(deserializer)
    }
}

/// The registries of a message that comes with none.
pub(super) static WELL_KNOWN: Registries = Registries::new(Vec::new);

macro_rules! well_known_messages {
    ($($name:ident),*) => {$(rt::serde!(well_known::$name, WELL_KNOWN, [], []);)*};
}

well_known_messages!(Any, Duration, Empty, FieldMask, SourceContext, Timestamp);
well_known_messages!(Struct, Value, ListValue);
well_known_messages!(DoubleValue, FloatValue, Int64Value, UInt64Value, Int32Value, UInt32Value);
well_known_messages!(BoolValue, StringValue, BytesValue);
rt::serde!(enum well_known::NullValue);
