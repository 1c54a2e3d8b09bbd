//! Writes messages to an output, in any format and framing.

mod encoder;
mod patcher;
mod rejects;
mod sink;
#[cfg(feature = "tables")]
mod table;

pub use encoder::Encoder;
pub use patcher::Patcher;
pub use rejects::Rejects;
pub use sink::{Sink, check_replaceable};
