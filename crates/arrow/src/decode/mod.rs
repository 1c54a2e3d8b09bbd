//! Decodes the binary format straight into columns, without building messages.
//!
//! The decoder reads regular input: each singular field once, one member of a oneof, and no map key
//! twice. It declines any other row. The runtime's parser then applies protobuf's rules of merging
//! or says what is wrong, so those rules exist only once, and the decoder reads what it writes.

mod arrays;
mod column;
mod copies;
mod direct;
mod lists;
mod message;
mod scalars;
mod state;
mod stop;
mod value;

pub(crate) use arrays::struct_array;
pub(crate) use column::Column;
pub(crate) use state::Decoder;
pub(crate) use stop::Stop;
