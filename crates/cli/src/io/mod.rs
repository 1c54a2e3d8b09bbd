//! Bytes in and out: files, pipes, compression, encodings and connections. Nothing here knows a
//! message's type.

mod compression;
mod destination;
mod encoding;
mod input;
mod layout;
#[cfg(any(feature = "grpc", feature = "registry"))]
pub mod network;
mod output;
#[cfg(feature = "grpc")]
pub mod server;

pub use compression::Compression;
pub use encoding::{EMPTY, Encoding};
pub use input::{ByteStream, Input, MAX_MESSAGE_SIZE, SAMPLE_SIZE, TOO_LARGE, Watch, is_same_file};
pub use layout::{Format, Framing, Given, Layout, file_of, name_of};
pub use output::Output;
