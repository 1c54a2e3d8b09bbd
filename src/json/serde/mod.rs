//! Messages in any self-describing serde format, by the JSON mapping.
//!
//! A [`MessageRef`], a [`DynamicMessage`] and a `dyn Message` are `Serialize`, and a
//! [`&Descriptor`](Descriptor) is a `DeserializeSeed`. [`Printer::serializable`] and
//! [`Parser::seed`] do the same with options. The generator's `serde` option implements both traits
//! on generated types. For any other, name this module in `#[serde(with = ...)]`.
//!
//! ```
//! use protomirror::prelude::*;
//! use protomirror::well_known::Duration;
//! use serde::de::DeserializeSeed;
//!
//! let duration = Duration::get_descriptor().deserialize(serde_json::json!("90s"))?;
//! assert_eq!(duration.to_string(), "seconds: 90\n");
//! assert_eq!(serde_json::to_string(&duration)?, r#""90s""#);
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! Both directions pass through JSON text, so there is one mapping and one set of checks. With the
//! feature `serde_json`, that crate gets and gives the text whole, which is several times as fast.

mod capture;
mod enums;
mod generated;
#[cfg(feature = "serde_json")]
mod raw;
mod replay;

use std::cell::Cell;

use self::capture::Capture;
#[doc(hidden)]
pub use self::enums::{deserialize_enum, serialize_enum};
#[doc(hidden)]
pub use self::generated::Registries;
use self::generated::WELL_KNOWN;
use self::replay::Replay;
use serde_core::de::{self, DeserializeSeed, Deserializer};
use serde_core::ser::{self, Serialize, Serializer};

use super::lexer::Lexer;
use super::{Parser, Printer};
use crate::descriptor::Descriptor;
use crate::dynamic::{DynamicBuilder, DynamicMessage};
use crate::reflect::{Builder, GeneratedMessage, Message, MessageOrBuilder, MessageRef};
use crate::textual::Buffer;
use crate::{Error, Result};

/// Serializes any message with the default printer. An `Any` may hold a well-known type.
pub fn serialize<S: Serializer>(
    message: &(impl MessageOrBuilder + ?Sized),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    WELL_KNOWN.printer().serializable(message).serialize(serializer)
}

/// Deserializes a generated message with the default parser. An `Any` may hold a well-known type.
pub fn deserialize<'de, M: GeneratedMessage, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<M, D::Error> {
    WELL_KNOWN.parser().deserialize(deserializer)
}

impl<'r> Printer<'r> {
    /// A message that serializes as this printer would print it.
    pub fn serializable<M: MessageOrBuilder>(self, message: M) -> impl Serialize + use<'r, M> {
        Serializable(self.omitting_insignificant_whitespace(), message)
    }
}

struct Serializable<'r, M>(Printer<'r>, M);

impl<M: MessageOrBuilder> Serialize for Serializable<'_, M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[cfg(feature = "serde_json")]
        if raw::takes_text::<S>() {
            let json = self.0.omitting_html_escapes().print(&self.1);
            return raw::serialize(json.map_err(ser::Error::custom)?, serializer);
        }
        let json = self.0.print(&self.1).map_err(ser::Error::custom)?;
        replay(&json).serialize(serializer)
    }
}

/// JSON that the printer wrote, as data for a serializer.
pub(super) fn replay(json: &str) -> impl Serialize {
    Replay(Cell::new(Lexer::new(json.as_bytes())))
}

macro_rules! serialize_as_message {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serialize(self, serializer)
            }
        }
    )*};
}

serialize_as_message!(MessageRef<'_>, DynamicMessage, DynamicBuilder);
serialize_as_message!(dyn MessageOrBuilder + '_, dyn Message, dyn Builder + '_);

impl<'r> Parser<'r> {
    /// A seed that deserializes a dynamic message as this parser would parse it.
    pub fn seed(
        self,
        message_type: &Descriptor,
    ) -> impl for<'de> DeserializeSeed<'de, Value = DynamicMessage> + use<'r> {
        Seed(self, message_type.clone())
    }

    /// Deserializes a generated message as this parser would parse it.
    pub fn deserialize<'de, M: GeneratedMessage, D: Deserializer<'de>>(
        &self,
        deserializer: D,
    ) -> Result<M, D::Error> {
        self.for_captured().parse(self.capture(deserializer)?).map_err(without_line)
    }

    pub(super) fn capture<'de, D: Deserializer<'de>>(
        &self,
        deserializer: D,
    ) -> Result<Vec<u8>, D::Error> {
        #[cfg(feature = "serde_json")]
        if raw::gives_text::<D>() {
            return raw::deserialize(deserializer);
        }
        let mut json = Buffer::new();
        Capture::new(&mut json, self.bracket_depth()).deserialize(deserializer)?;
        Ok(json.take())
    }
}

struct Seed<'r>(Parser<'r>, Descriptor);

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = DynamicMessage;

    fn deserialize<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<DynamicMessage, D::Error> {
        self.0
            .for_captured()
            .parse_dynamic(&self.1, self.0.capture(deserializer)?)
            .map_err(without_line)
    }
}

impl<'de> DeserializeSeed<'de> for &Descriptor {
    type Value = DynamicMessage;

    fn deserialize<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<DynamicMessage, D::Error> {
        WELL_KNOWN.parser().seed(self).deserialize(deserializer)
    }
}

fn without_line<E: de::Error>(error: Error) -> E {
    E::custom(error.without_line())
}
