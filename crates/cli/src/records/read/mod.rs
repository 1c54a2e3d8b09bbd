//! Reads messages from inputs, in any format and framing.

mod advice;
mod decoder;
mod inputs;
mod origin;
#[cfg(feature = "tables")]
mod panics;
mod records;
#[cfg(feature = "registry")]
mod registry;
#[cfg(feature = "tables")]
mod table;

#[cfg(feature = "grpc")]
pub use decoder::Decoder;
pub use inputs::Inputs;
pub use origin::{Decoded, Envelope, Origin};
pub use records::{Place, Raw, Records, split_header};
