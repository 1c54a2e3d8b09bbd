//! The flags that several commands share, and the configuration that they resolve to.
//!
//! Resolving reads no records. It settles each file's format and refuses every flag that those
//! formats would leave without effect, so the layers above only obey.

mod config;
mod filter;
mod input_file;
mod read;
mod unused;
mod write;

pub use config::{InputConfig, OutputConfig, Purpose, StreamArgs};
pub use filter::{FilterArgs, Tests};
pub use input_file::InputFile;
#[cfg(feature = "registry")]
pub use read::Producer;
pub use read::{FramingArgs, InputArgs, ReadArgs};
pub use unused::{check_companions, check_read_flags};
#[cfg(feature = "tables")]
pub use write::TableOption;
pub use write::WriteArgs;
