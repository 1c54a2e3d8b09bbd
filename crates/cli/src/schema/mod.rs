//! The schema that a command works with, and the look-up of its types and paths.

mod find;
mod registry;
#[cfg(feature = "rules")]
mod rules;
mod source;

pub use find::position_of;
use protomirror::compile::LazyPool;
use protomirror::descriptor::{
    Descriptor, DescriptorPool, FieldDescriptor, FieldType, FileDescriptor,
};
use protomirror::reflect::ExtensionRegistry;
use protomirror::text::TypeRegistry;
use protomirror::util::{FieldPath, Resolution, Walker, unite_versions};
use protomirror::well_known;
pub use registry::RegistryArgs;
#[cfg(feature = "rules")]
pub use rules::Filter;
pub use source::{RemoteArgs, SchemaArgs, SourceArgs, Wanted, compiler, load_descriptor_sets};

use crate::failure::{Failure, Outcome};

/// The files in `google/protobuf` whose types are known without being imported.
const BUILT_IN: [&str; 12] = [
    "any",
    "api",
    "compiler/plugin",
    "descriptor",
    "duration",
    "empty",
    "field_mask",
    "source_context",
    "struct",
    "timestamp",
    "type",
    "wrappers",
];

/// A pool, with the registries that the parsers and printers need.
#[derive(Clone)]
pub struct Schema {
    /// What an error calls this version of the schema, such as `schema 7`.
    pub name: String,
    /// Of a folder, it may lack the files that only an `Any` needs. `types` finds those too.
    pub pool: DescriptorPool,
    pub lazy: LazyPool,
    pub extensions: ExtensionRegistry,
    pub types: TypeRegistry,
    /// The fields that JSON spells in hex.
    pub hex_fields: Vec<FieldDescriptor>,
}

/// A schema, and the message type of the records that the command reads.
pub struct Subject {
    pub schema: Schema,
    pub root: Descriptor,
}

#[cfg_attr(not(any(feature = "registry", feature = "tables")), allow(dead_code))]
impl Subject {
    /// A type that holds all `versions`, of which the last is the newest.
    pub fn uniting(versions: &[&Self]) -> protomirror::Result<Self> {
        let root = unite_versions(versions.iter().map(|it| &it.root))?;
        let mut pool = DescriptorPool::new();
        pool.add_file(root.get_file())?;
        // The other files may declare what an `Any` holds. Of two that clash, the newer stays.
        for file in versions.iter().rev().flat_map(|it| it.schema.whole_pool().get_files()) {
            _ = pool
                .add_file(file)
                .or_else(|_| pool.add_file_proto(file.to_proto().clone()).map(drop));
        }
        let name = match versions.iter().find(|it| it.root == root) {
            Some(newest) => newest.schema.name.clone(),
            None => "the schema that joins the versions".to_owned(),
        };
        Ok(Self { schema: Schema { name, ..Schema::new(pool) }, root })
    }

    /// The plan that carries this type's messages to the type `reader`.
    pub fn resolution_to(&self, reader: &Self, recursion_limit: u32) -> Resolution {
        let resolution = Resolution::new(&self.root, &reader.root).recursion_limit(recursion_limit);
        resolution.with_names(&self.schema.name, &reader.schema.name)
    }
}

fn missing_built_ins(pool: &DescriptorPool) -> impl Iterator<Item = &FileDescriptor> {
    let names = BUILT_IN.iter().map(|name| format!("google/protobuf/{name}.proto"));
    let missing = names.filter(|name| pool.find_file_by_name(name).is_none());
    missing.filter_map(|name| -> Option<&FileDescriptor> { well_known::find_file(&name) })
}

impl Schema {
    pub fn new(pool: impl Into<LazyPool>) -> Self {
        let lazy = pool.into();
        let (pool, mut types) = (lazy.pool().clone(), lazy.type_registry());
        missing_built_ins(&pool).for_each(|file| _ = types.add_file(file));
        let (name, extensions) = ("the given schema".into(), ExtensionRegistry::from(&pool));
        Self { name, pool, lazy, extensions, types, hex_fields: Vec::new() }
    }

    /// The files of `pool`, and then the built-in ones that it does not import.
    pub fn files(&self) -> impl Iterator<Item = &FileDescriptor> {
        self.pool.get_files().chain(missing_built_ins(&self.pool))
    }

    /// The pool with every file that an `Any` may need, for what cannot look them up in `types`.
    pub fn whole_pool(&self) -> &DescriptorPool {
        self.lazy.whole_pool()
    }

    /// Like [`files`](Self::files), for that pool.
    #[cfg(any(feature = "rules", feature = "tables"))]
    pub fn all_files(&self) -> impl Iterator<Item = &FileDescriptor> {
        self.whole_pool().get_files().chain(missing_built_ins(self.whole_pool()))
    }

    /// Makes JSON spell these `bytes` fields in hex. Each of `names` is a JSON name, the end of a
    /// full name, or a path from `root`.
    pub fn with_hex(mut self, names: &[String], root: &Descriptor) -> Outcome<Self> {
        let holds_bytes = |it: &FieldDescriptor| {
            it.get_map_value_field().unwrap_or(it).get_type() == FieldType::Bytes
        };
        for name in names {
            let ending = format!(".{name}");
            let is_named = |it: &&FieldDescriptor| {
                it.get_json_name() == name || format!(".{}", it.get_full_name()).ends_with(&ending)
            };
            let all = self
                .whole_pool()
                .all_message_types()
                .flat_map(Descriptor::get_fields)
                .chain(self.pool.all_extensions());
            let at_path = self.path(root, name).ok().and_then(|it| it.field().cloned());
            let found: Vec<_> =
                all.filter(is_named).cloned().chain(at_path).filter(holds_bytes).collect();
            if found.is_empty() {
                return Err(Failure::usage(format_args!("no bytes field is named {name:?}")));
            }
            self.hex_fields.extend(found);
        }
        Ok(self)
    }

    /// A walker that looks inside an `Any` of any of the schema's types.
    pub fn walker(&self) -> Walker<'_> {
        Walker::new().using_type_registry(&self.types).using_extension_registry(&self.extensions)
    }

    /// Parses a field path from the command line.
    pub fn path(&self, root: &Descriptor, path: &str) -> Outcome<FieldPath> {
        FieldPath::parse_with(root, path, &self.extensions, &self.types).map_err(|error| {
            Failure::usage(format_args!("in the path {path}: {}", error.message()))
        })
    }
}
