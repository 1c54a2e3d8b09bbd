//! The text format, JSON and the well-known types.

mod inputs;
mod java;
mod support;
