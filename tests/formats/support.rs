//! The schemas that the tests share, and ways to get messages of them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use protomirror::compile::Compiler;
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::dynamic::DynamicMessage;
use protomirror::reflect::ExtensionRegistry;
use protomirror::text::TypeRegistry;
use protomirror::{json, text};

pub fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/formats")
}

/// A pool with all of its types and extensions registered.
pub struct Schemas {
    pub pool: DescriptorPool,
    pub types: TypeRegistry,
    pub extensions: ExtensionRegistry,
}

/// The packages `s2`, `s3`, `shapes2` and `shapes3`.
pub static SCHEMAS: LazyLock<Schemas> =
    LazyLock::new(|| Schemas::load(&data().join("schemas.binpb")));

impl Schemas {
    pub fn load(descriptor_set: &Path) -> Self {
        Self::of(DescriptorPool::parse_from(&std::fs::read(descriptor_set).unwrap()).unwrap())
    }

    fn of(pool: DescriptorPool) -> Self {
        Self { types: (&pool).into(), extensions: (&pool).into(), pool }
    }

    pub fn compile(source: &str) -> Self {
        let compilation = Compiler::new().source("test.proto", source).compile(["test.proto"]);
        Self::of(compilation.unwrap().to_pool().unwrap())
    }

    pub fn find(&self, name: &str) -> &Descriptor {
        self.pool.find_message_type_by_name(name).unwrap_or_else(|| panic!("no type {name}"))
    }

    pub fn decode(&self, name: &str, hex: &str) -> DynamicMessage {
        DynamicMessage::parse_from_with(self.find(name), from_hex(hex), &self.extensions).unwrap()
    }

    pub fn read(&self, name: &str, text: &str) -> DynamicMessage {
        self.text_parser().parse_dynamic(self.find(name), text).unwrap()
    }

    pub fn text_parser(&self) -> text::Parser<'_> {
        text::parser().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }

    pub fn text_printer(&self) -> text::Printer<'_> {
        text::printer().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }

    pub fn json_parser(&self) -> json::Parser<'_> {
        json::parser().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }

    pub fn json_printer(&self) -> json::Printer<'_> {
        json::printer().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }
}

pub fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

pub fn to_hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The tables spell control characters and `%` with percent escapes.
pub fn escape(text: &str) -> String {
    let spell = |letter: char| match letter {
        '%' | ..' ' => format!("%{:02x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    text.chars().map(spell).collect()
}

pub fn unescape(text: &str) -> String {
    let mut parts = text.split('%');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |mut text, part| {
        text.push(u8::from_str_radix(&part[..2], 16).unwrap().into());
        text + &part[2..]
    })
}
