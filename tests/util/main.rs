//! The tools in `protomirror::util`.

mod breaking;
mod diff;
mod document;
mod document_layouts;
mod document_properties;
mod document_yaml;
mod field_mask;
mod logs;
mod path;
mod query;
mod redact;
mod stream;
mod support;
mod versions;
mod walk;
