//! Converts a number between two field types by its value, and finds a type that holds both.

use std::ops::RangeInclusive;

use crate::descriptor::FieldType::{self, *};

/// The integers that a type holds with no gaps between them.
fn integers(field_type: FieldType) -> Option<RangeInclusive<i128>> {
    Some(match field_type {
        Bool => 0..=1,
        Int32 | Sint32 | Sfixed32 | Enum => i32::MIN.into()..=i32::MAX.into(),
        Uint32 | Fixed32 => 0..=u32::MAX.into(),
        Int64 | Sint64 | Sfixed64 => i64::MIN.into()..=i64::MAX.into(),
        Uint64 | Fixed64 => 0..=u64::MAX.into(),
        Float => -(1 << f32::MANTISSA_DIGITS)..=1 << f32::MANTISSA_DIGITS,
        Double => -(1 << f64::MANTISSA_DIGITS)..=1 << f64::MANTISSA_DIGITS,
        String | Bytes | Message | Group => return None,
    })
}

/// Whether every value of the type `narrow` is one of `wide`. Both are scalars.
pub(super) fn holds(wide: FieldType, narrow: FieldType) -> bool {
    match (wide, narrow, integers(wide).zip(integers(narrow))) {
        (Bytes, String, _) | (Double, Float, _) => true,
        (_, Float | Double, _) | (.., None) => wide == narrow,
        (.., Some((wide, narrow))) => wide.contains(narrow.start()) && wide.contains(narrow.end()),
    }
}

/// The bits in the type `to` of the number that has `bits` in the type `from`, if it is exactly one of
/// that type's values.
pub(super) fn convert(bits: u64, from: FieldType, to: FieldType) -> Option<u64> {
    let (integer, float) = match from {
        _ if from == to => return Some(bits),
        Float => whole_and_float(f32::from_bits(bits as u32).into()),
        Double => whole_and_float(f64::from_bits(bits)),
        Int32 | Sint32 | Sfixed32 | Enum => whole_and_float((bits as i32).into()),
        Int64 | Sint64 | Sfixed64 => exact_float((bits as i64).into()),
        _ => exact_float(bits.into()),
    };
    match to {
        Double => float.map(f64::to_bits),
        Float => (float.filter(|&it| it.is_nan() || f64::from(it as f32) == it))
            .map(|it| (it as f32).to_bits().into()),
        _ => {
            let range = integers(to)?;
            let integer = integer.filter(|it| range.contains(it))?;
            let is_narrow = *range.end() <= u32::MAX.into();
            Some(if is_narrow { (integer as u32).into() } else { integer as u64 })
        }
    }
}

fn whole_and_float(number: f64) -> (Option<i128>, Option<f64>) {
    ((number.fract() == 0.0).then_some(number as i128), Some(number))
}

fn exact_float(number: i128) -> (Option<i128>, Option<f64>) {
    (Some(number), Some(number as f64).filter(|&it| it as i128 == number))
}
