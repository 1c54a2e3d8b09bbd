//! Reads messages from inputs, in any format and framing.

mod advice;
mod decoder;
mod inputs;
mod origin;
#[cfg(feature = "tables")]
mod panics;
mod question;
mod records;
#[cfg(feature = "registry")]
mod registry;
#[cfg(feature = "tables")]
mod table;

pub use decoder::Decoder;
pub use inputs::Inputs;
pub use origin::{Decoded, Envelope, Origin};
#[cfg(feature = "tables")]
pub use panics::quietly;
pub use question::Question;
pub use records::{Place, Raw, Records, split_header};
#[cfg(feature = "tables")]
pub use table::recorded;
