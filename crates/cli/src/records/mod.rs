//! Messages in and out: `read` decodes inputs, `write` encodes outputs, and `pipeline` runs a
//! command's job between the two on all cores.

pub mod pipeline;
mod read;
mod write;

#[cfg(feature = "tables")]
pub use read::recorded;
pub use read::{Decoded, Decoder, Inputs, Raw, Records, split_header};
pub use write::Encoder;
#[cfg(feature = "grpc")]
pub use write::Sink;
