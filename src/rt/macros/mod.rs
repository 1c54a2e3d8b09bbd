//! The items that every generated type has, as macros, so that generated files stay short.
//!
//! They name everything by its full path: a schema may have a message called `Option` or `Result`.

mod builder;
mod enums;
mod file;
mod message;
mod prost;
mod serde;
mod view;
