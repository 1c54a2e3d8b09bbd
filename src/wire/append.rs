//! Appends tags and values to a buffer, without a schema: the counterpart of [`slice`](super::slice).
//!
//! ```
//! use protomirror::wire::{WireType, append};
//!
//! let mut out = Vec::new();
//! append::tag(&mut out, 3, WireType::LengthDelimited);
//! append::nested(&mut out, |out| {
//!     append::tag(out, 1, WireType::Varint);
//!     append::varint(out, 150);
//! });
//! assert_eq!(out, b"\x1a\x03\x08\x96\x01");
//! ```

use super::WireType;

/// Appends a varint in its shortest form.
#[inline]
pub fn varint(out: &mut Vec<u8>, value: u64) {
    super::varint::append(value, out);
}

/// Appends the tag of field `number`, which must be a valid field number.
#[inline]
pub fn tag(out: &mut Vec<u8>, number: u32, wire_type: WireType) {
    varint(out, wire_type.tag(number).into());
}

/// Appends a length and the bytes.
#[inline]
pub fn delimited(out: &mut Vec<u8>, bytes: &[u8]) {
    varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Appends a length and whatever `write` appends, and gives the result of `write`.
#[inline]
pub fn nested<T>(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    // Most lengths take one byte. A longer one moves the contents.
    let start = out.len();
    out.push(0);
    let result = write(out);
    match super::varint::encode((out.len() - start - 1) as u64) {
        (bytes, 1) => out[start] = bytes[0],
        (bytes, len) => drop(out.splice(start..=start, bytes[..len].iter().copied())),
    }
    result
}
