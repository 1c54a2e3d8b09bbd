//! The plan for a message type: its checks, and the fields that lead to more.
//!
//! It is made from the options of the user's own descriptors, which are read by name. So any version of
//! validate.proto will do, and a rule that has no meaning here is found before any message is.

mod build;
mod options;
mod shape;
mod standard;

pub(crate) use build::build;
pub(crate) use shape::{CelRule, FieldPlan, MessagePlan, OneofRule, ValuePlan};
