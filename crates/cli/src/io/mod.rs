//! Bytes in and out: files, pipes, compression, encodings and connections. Nothing here knows a
//! message's type.

mod compression;
mod destination;
mod encoding;
#[cfg(feature = "tables")]
mod folder;
mod input;
mod interrupt;
mod layout;
#[cfg(any(feature = "grpc", feature = "registry"))]
pub mod network;
mod output;
#[cfg(feature = "grpc")]
pub mod server;
mod watch;

pub use compression::{Compression, Compressor};
pub use encoding::{EMPTY, Encoding};
#[cfg(feature = "tables")]
pub use folder::FolderDraft;
pub use input::{
    ByteStream, Input, MAX_MESSAGE_SIZE, SAMPLE_SIZE, TOO_LARGE, file_size, is_same_file,
};
pub use interrupt::{Signals, before_signal};
pub use layout::{Format, Framing, Layout, PartialLayout, file_of, name_of};
pub use output::Output;
pub use watch::Watch;
