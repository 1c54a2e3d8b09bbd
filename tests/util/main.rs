//! The tools in `protomirror::util`.

mod diff;
mod field_mask;
mod path;
mod redact;
mod stream;
mod support;
mod walk;
