//! Writes messages to an output, in any format and framing.

mod encoder;
mod rejects;
mod sink;
#[cfg(feature = "tables")]
mod table;

pub use encoder::Encoder;
pub use rejects::Rejects;
pub use sink::{EMPTY_LINE, Sink, check_replaceable};
