//! Makes a [`ValueRef`] of a number's bits without a branch on its type.
//!
//! A `match` here is a jump for each value, and its arms write payloads of three widths, which the
//! compiler then puts together byte by byte. Writing the tag and one word halves a walk's time.

use std::mem::MaybeUninit;

use super::ValueRef;
use super::seam::unchecked_call;
use crate::descriptor::{FieldDescriptor, FieldType};
use crate::wire::scalar::Number;

/// The variants of [`ValueRef`] that hold only a number, in the same order.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum NumberKind {
    Bool,
    I32,
    I64,
    U32,
    U64,
    F32,
    F64,
}

impl NumberKind {
    #[inline(always)]
    pub(crate) fn of(field_type: FieldType) -> Option<Self> {
        // A `match` would become the very jump that this module avoids.
        const BY_TYPE: [Option<NumberKind>; 19] = {
            use {FieldType as T, NumberKind::*};
            let mut kinds = [None; 19];
            kinds[T::Bool as usize] = Some(Bool);
            [kinds[T::Int32 as usize], kinds[T::Sint32 as usize], kinds[T::Sfixed32 as usize]] = [Some(I32); 3];
            [kinds[T::Int64 as usize], kinds[T::Sint64 as usize], kinds[T::Sfixed64 as usize]] = [Some(I64); 3];
            [kinds[T::Uint32 as usize], kinds[T::Fixed32 as usize]] = [Some(U32); 2];
            [kinds[T::Uint64 as usize], kinds[T::Fixed64 as usize]] = [Some(U64); 2];
            kinds[T::Float as usize] = Some(F32);
            kinds[T::Double as usize] = Some(F64);
            kinds
        };
        BY_TYPE[field_type as usize]
    }

    #[inline(always)]
    pub(crate) fn value<'a>(self, bits: u64) -> ValueRef<'a> {
        #[repr(C)]
        struct Words(u64, u64, MaybeUninit<[u8; size_of::<ValueRef>() - 16]>);

        if cfg!(target_endian = "big") {
            return self.portable_value(bits);
        }
        let mask = if self == Self::Bool { 1 } else { u64::MAX };
        let words = Words(self as u64, bits & mask, MaybeUninit::uninit());
        // SAFETY: `ValueRef` is `repr(u64)`, so a variant is its index and then its payload, at
        // offset 8. `self` is the index of one whose payload is the low bytes of that word. Every
        // pattern is a valid number, and the mask leaves a `bool` 0 or 1.
        unsafe { std::mem::transmute::<Words, ValueRef<'a>>(words) }
    }

    fn portable_value<'a>(self, bits: u64) -> ValueRef<'a> {
        match self {
            Self::Bool => ValueRef::Bool(bits & 1 == 1),
            Self::I32 => ValueRef::I32(Number::from_bits(bits)),
            Self::I64 => ValueRef::I64(Number::from_bits(bits)),
            Self::U32 => ValueRef::U32(Number::from_bits(bits)),
            Self::U64 => ValueRef::U64(bits),
            Self::F32 => ValueRef::F32(Number::from_bits(bits)),
            Self::F64 => ValueRef::F64(Number::from_bits(bits)),
        }
    }
}

impl<'a> ValueRef<'a> {
    /// The number or enum value of `field`'s type that has these bits.
    #[inline(always)]
    pub(crate) fn from_bits(field: &'a FieldDescriptor, bits: u64) -> Self {
        match NumberKind::of(field.get_type()) {
            Some(kind) => kind.value(bits),
            None => {
                Self::Enum(field.get_enum_type().unwrap_or_else(|| unchecked_call()), bits as i32)
            }
        }
    }

    /// The bits of a number or an enum value, or `None` for any other value.
    #[inline(always)]
    pub(crate) fn bits(self) -> Option<u64> {
        Some(match self {
            Self::Bool(value) => value.bits(),
            Self::I32(value) | Self::Enum(_, value) => value.bits(),
            Self::I64(value) => value.bits(),
            Self::U32(value) => value.bits(),
            Self::U64(value) => value,
            Self::F32(value) => value.bits(),
            Self::F64(value) => value.bits(),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::NumberKind::*;

    #[test]
    fn the_words_are_the_variant_that_a_match_gives() {
        for kind in [Bool, I32, I64, U32, U64, F32, F64] {
            for bits in [0, 1, 2, 0x8000_0000, 0x0123_4567_89ab_cdef, u64::MAX] {
                assert_eq!(kind.value(bits), kind.portable_value(bits));
            }
        }
    }
}
