//! One module for each command, with its `Args` and its `run`.

pub mod breaking;
#[cfg(feature = "grpc")]
pub mod call;
pub mod compile;
pub mod completions;
pub mod convert;
pub mod describe;
pub mod diff;
pub mod edit;
pub mod generate;
pub mod get;
pub mod inspect;
#[cfg(feature = "rules")]
pub mod validate;
