//! Checks a parsed expression against the schema, and rewrites it for the `cel` crate's interpreter.
//!
//! That crate has no checker, and knows nothing of presence or of descriptors. So one pass over the
//! tree infers types as far as they are known, resolves each name and field once, and replaces what
//! the interpreter would get wrong or leave unbounded by calls to [`functions`](crate::functions).

mod calls;
mod names;
mod nodes;
mod rewriter;

pub(crate) use nodes::compile;
pub(crate) use rewriter::Setting;
