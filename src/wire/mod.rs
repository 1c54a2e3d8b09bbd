//! The binary format below the level of messages: tags, coded streams, and slices to read and
//! append to.

pub mod append;
mod coded_input;
mod coded_output;
pub(crate) mod frame;
pub(crate) mod message_set;
mod packed;
pub(crate) mod raw;
pub(crate) mod read;
pub(crate) mod scalar;
pub mod slice;
pub(crate) mod spare;
pub(crate) mod utf8;
pub(crate) mod varint;
pub(crate) mod writer;
mod writer_capacity;

pub use coded_input::CodedInputStream;
pub use coded_output::CodedOutputStream;
pub(crate) use coded_output::check_field_number;

/// The highest number that a field can have.
pub const MAX_FIELD_NUMBER: u32 = (1 << 29) - 1;

/// No protobuf runtime reads a message of more bytes than this.
pub(crate) const MAX_MESSAGE_SIZE: usize = i32::MAX as usize;

pub(crate) const DEFAULT_RECURSION_LIMIT: u32 = 100;

/// How a value is laid out after its tag.
#[doc(alias = "WireFormat")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WireType {
    /// A base-128 varint.
    Varint = 0,
    /// Eight bytes, lowest first.
    Fixed64 = 1,
    /// A varint length and that many bytes.
    LengthDelimited = 2,
    /// Fields, up to the matching [`WireType::EndGroup`].
    StartGroup = 3,
    /// The end of a group.
    EndGroup = 4,
    /// Four bytes, lowest first.
    Fixed32 = 5,
}

impl WireType {
    /// The wire type in a tag's low three bits, or `None` for the two that are not assigned.
    #[doc(alias = "getTagWireType")]
    #[inline]
    pub const fn of_tag(tag: u32) -> Option<Self> {
        Some(match tag & 7 {
            0 => Self::Varint,
            1 => Self::Fixed64,
            2 => Self::LengthDelimited,
            3 => Self::StartGroup,
            4 => Self::EndGroup,
            5 => Self::Fixed32,
            _ => return None,
        })
    }

    /// The tag of field `number` with this wire type.
    #[doc(alias = "makeTag")]
    #[inline]
    pub const fn tag(self, number: u32) -> u32 {
        number << 3 | self as u32
    }
}

/// The field number in a tag.
#[doc(alias = "getTagFieldNumber")]
#[inline]
pub const fn get_tag_field_number(tag: u32) -> u32 {
    tag >> 3
}

/// Tells the compiler that the branch which calls this is seldom taken.
#[cold]
#[inline]
pub(crate) fn rarely() {}
