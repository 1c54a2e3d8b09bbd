//! Protobuf's values as the `cel` crate sees them, and the way back.
//!
//! That crate can downcast only values that borrow nothing. So a lent message is asked for anything
//! else by indexing it with one of the marks in [`marks`].

pub(crate) mod capture;
mod construct;
pub(crate) mod equality;
mod lent;
pub(crate) mod marks;
mod scope;

pub(crate) use lent::Bindings;
pub(crate) use scope::Scope;
