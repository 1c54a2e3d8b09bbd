//! prost's messages to and from ours, by way of the binary format.

use super::Differencer;
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{MessageOrBuilder, ParseOptions};
use crate::{Error, Result};

/// One of prost's messages as a dynamic one, for any tool here. `message_type` must describe it.
///
/// A generated type has a [`from_prost`](crate::reflect::GeneratedMessage::from_prost) of its own.
pub fn from_prost(
    message_type: &Descriptor,
    message: &impl prost::Message,
) -> Result<DynamicMessage> {
    DynamicMessage::parse_from_with(
        message_type,
        message.encode_to_vec(),
        ParseOptions::for_conversion(),
    )
}

/// Any message as prost's struct of the same type.
///
/// prost has no place for unknown fields or extensions. It is an error, which names the first such
/// value, if the struct would lack anything that the message has.
/// [`discard_unknown_fields`](super::discard_unknown_fields) drops those that are not wanted.
pub fn to_prost<P: prost::Message + Default>(message: impl MessageOrBuilder) -> Result<P> {
    let message = message.as_message_ref();
    message.check_initialized()?;
    let bytes = bytes::Bytes::from(message.try_to_byte_array()?);
    let converted = P::decode(bytes).map_err(|error| Error::illegal_argument(error.to_string()))?;
    let kept = from_prost(message.descriptor, &converted)?;
    match Differencer::new().compare(message, &kept)?.differences().first() {
        None => Ok(converted),
        Some(lost) => {
            let (target, name) = (std::any::type_name::<P>(), message.descriptor.get_full_name());
            Err(Error::unsupported(format!("{target} cannot hold all of this {name}; {lost}")))
        }
    }
}
