//! Messages in and out: cutting inputs into records, decoding and encoding them, on all cores.

pub mod filter;
pub mod pipeline;
pub mod read;
pub mod values;
pub mod write;

pub use pipeline::Rejects;
pub use read::{Inputs, Raw, Records, split_header};
pub use write::{EMPTY_LINE, Sink};
