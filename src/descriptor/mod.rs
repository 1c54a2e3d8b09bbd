//! Descriptors: the linked, validated form of a schema, as in Java's `Descriptors`.
//!
//! A descriptor is a handle that keeps its file, and the files that it imports, alive. Handles
//! compare and hash by identity, so the same schema built twice gives unequal descriptors.
//! Navigation lends handles at the cost of a pointer load; clone one to keep it.
//!
//! proto2, proto3 and editions differ only in their resolved features, so ask a field what it does
//! ([`FieldDescriptor::has_presence`]) rather than its file which syntax it has.

pub(crate) mod build;
pub(crate) mod cache;
mod enum_type;
mod enum_value;
pub(crate) mod features;
mod field;
pub(crate) mod field_type;
mod file;
mod generic;
mod handle;
mod indexed;
mod lookup;
mod message;
mod name;
mod oneof;
mod pool;
pub mod proto;
mod secrets;
mod service;
pub(crate) mod source;
pub(crate) mod source_rules;
pub(crate) mod symbols;
pub(crate) mod validate;

use cache::{FileCache, MessageCache};
pub(crate) use cache::{OptionsCache, cached};
pub use enum_type::EnumDescriptor;
pub use enum_value::EnumValueDescriptor;
pub use field::FieldDescriptor;
pub use field::default_json_name;
pub(crate) use field_type::by_field_type;
pub use field_type::wire_type_of;
pub use field_type::{FieldType, JavaType};
pub use file::{FileDescriptor, Syntax, get_edition_string};
pub use generic::GenericDescriptor;
pub use message::Descriptor;
pub use oneof::OneofDescriptor;
pub use pool::DescriptorPool;
pub use service::{MethodDescriptor, ServiceDescriptor};
pub use source::SourceLocation;
pub use validate::map_entry_name;
