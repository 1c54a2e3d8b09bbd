//! The plan of a table, which is made once for a message type and then only read.

mod build;
mod columns;
mod enum_names;
mod routes;
mod selection;
mod special;
mod table;

pub(crate) use columns::{ColumnPlan, Kind, Nulls, Shape, StructPlan, ValuePlan};
pub(crate) use enum_names::EnumNames;
pub(crate) use routes::{Direct, Form, Route, Target};
pub(crate) use selection::Selection;
pub(crate) use special::{exact_times_name, may_be_inexact, special_type, unknown_column_name};
pub(crate) use table::TablePlan;
