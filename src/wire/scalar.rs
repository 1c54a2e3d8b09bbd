//! How each numeric type maps between the word on the wire and its *bits*.
//!
//! Bits are the one untyped form of a number: its two's complement or IEEE pattern, with the upper
//! half zero for a 32-bit type. A number is its type's zero exactly when its bits are 0, so `-0.0`
//! is not.

use super::WireType;
use super::packed::extend;
use crate::descriptor::FieldType;

/// The distinct encodings among the numeric field types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Encoding {
    /// `int32` and enums: sign-extended on the wire.
    Int32,
    /// `uint32`.
    Uint32,
    /// `int64` and `uint64`.
    Int64,
    /// `sint32`.
    Sint32,
    /// `sint64`.
    Sint64,
    /// `bool`.
    Bool,
    /// `fixed32`, `sfixed32` and `float`.
    Fixed32,
    /// `fixed64`, `sfixed64` and `double`.
    Fixed64,
}

impl Encoding {
    /// The encoding of a numeric type, or `None` for any other.
    #[inline]
    pub const fn of(field_type: FieldType) -> Option<Self> {
        use FieldType as T;
        Some(match field_type {
            T::Int32 | T::Enum => Self::Int32,
            T::Uint32 => Self::Uint32,
            T::Int64 | T::Uint64 => Self::Int64,
            T::Sint32 => Self::Sint32,
            T::Sint64 => Self::Sint64,
            T::Bool => Self::Bool,
            T::Fixed32 | T::Sfixed32 | T::Float => Self::Fixed32,
            T::Fixed64 | T::Sfixed64 | T::Double => Self::Fixed64,
            T::String | T::Bytes | T::Message | T::Group => return None,
        })
    }

    #[inline(always)]
    pub(crate) const fn wire_type(self) -> WireType {
        match self {
            Self::Fixed32 => WireType::Fixed32,
            Self::Fixed64 => WireType::Fixed64,
            _ => WireType::Varint,
        }
    }

    /// Whether the bits need more than 32.
    #[inline(always)]
    pub(crate) const fn is_wide(self) -> bool {
        matches!(self, Self::Int64 | Self::Sint64 | Self::Fixed64)
    }

    #[inline(always)]
    pub(crate) const fn decode(self, word: u64) -> u64 {
        let low = word as u32;
        match self {
            Self::Int32 | Self::Uint32 | Self::Fixed32 => low as u64,
            Self::Int64 | Self::Fixed64 => word,
            Self::Sint32 => (low >> 1 ^ (low & 1).wrapping_neg()) as u64,
            Self::Sint64 => word >> 1 ^ (word & 1).wrapping_neg(),
            Self::Bool => (word != 0) as u64,
        }
    }

    #[inline(always)]
    pub(crate) const fn encode(self, bits: u64) -> u64 {
        match self {
            Self::Int32 => bits as i32 as u64,
            Self::Sint32 => ((bits as i32) << 1 ^ (bits as i32) >> 31) as u32 as u64,
            Self::Sint64 => ((bits as i64) << 1 ^ (bits as i64) >> 63) as u64,
            _ => bits,
        }
    }

    /// Reads one value as its bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read(self, input: &mut &[u8]) -> Option<u64> {
        match self {
            Self::Fixed32 => super::read::fixed32(input).map(u64::from),
            Self::Fixed64 => super::read::fixed64(input),
            _ => super::read::varint(input).map(|word| self.decode(word)),
        }
    }

    /// Appends a packed run to `list`, or leaves `list` as it was if the run is malformed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read_packed<T: Number>(self, packed: &[u8], list: &mut Vec<T>) -> Option<()> {
        match self {
            Self::Fixed32 => {
                let (words, []) = packed.as_chunks() else { return None };
                list.extend(
                    words.iter().map(|&word| T::from_bits(u32::from_le_bytes(word).into())),
                );
            }
            Self::Fixed64 => {
                let (words, []) = packed.as_chunks() else { return None };
                list.extend(words.iter().map(|&word| T::from_bits(u64::from_le_bytes(word))));
            }
            _ => {
                let before = list.len();
                // Each arm has its own closure type, so a loop that is not inlined still knows it.
                let read = match self {
                    Self::Sint32 => {
                        extend(list, packed, |it| T::from_bits(Self::Sint32.decode(it)))
                    }
                    Self::Sint64 => {
                        extend(list, packed, |it| T::from_bits(Self::Sint64.decode(it)))
                    }
                    Self::Bool => extend(list, packed, |it| T::from_bits(Self::Bool.decode(it))),
                    _ => extend(list, packed, T::from_bits),
                };
                if read.is_none() {
                    list.truncate(before);
                    return None;
                }
            }
        }
        Some(())
    }
}

/// The wire type of one value of a field type.
#[inline]
pub const fn wire_type_of(field_type: FieldType) -> WireType {
    match (Encoding::of(field_type), field_type) {
        (Some(encoding), _) => encoding.wire_type(),
        (None, FieldType::Group) => WireType::StartGroup,
        (None, _) => WireType::LengthDelimited,
    }
}

/// A Rust type that holds a number's bits.
pub trait Number: Copy {
    /// The number with these bits.
    fn from_bits(bits: u64) -> Self;
    /// This number's bits.
    fn bits(self) -> u64;
}

macro_rules! numbers {
    ($($type:ty: |$bits:ident| $from:expr, |$number:ident| $to:expr;)*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn from_bits($bits: u64) -> Self {
                $from
            }
            #[inline(always)]
            fn bits(self) -> u64 {
                let $number = self;
                $to
            }
        }
    )*};
}

numbers! {
    bool: |bits| bits != 0, |flag| flag.into();
    i32: |bits| bits as i32, |number| (number as u32).into();
    u32: |bits| bits as u32, |number| number.into();
    i64: |bits| bits as i64, |number| number as u64;
    u64: |bits| bits, |number| number;
    f32: |bits| f32::from_bits(bits as u32), |number| number.to_bits().into();
    f64: |bits| f64::from_bits(bits), |number| number.to_bits();
}

impl<E: protobuf::Enum> Number for protobuf::EnumOrUnknown<E> {
    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        Self::from_i32(bits as i32)
    }
    #[inline(always)]
    fn bits(self) -> u64 {
        self.value().bits()
    }
}
