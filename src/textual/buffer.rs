//! An output buffer for printers and parsers.
//!
//! A `Vec` loads and stores its length at each push, which serializes them. An [`Appender`] keeps
//! its position in a register for a whole value or list. It also writes short values padded to a
//! fixed size, which takes one instruction where an exact copy takes a call.

use std::ops::{Deref, DerefMut};

use super::part;
use crate::wire::writer::copy;
use crate::wire::{spare, varint};

/// The most bytes of padding that an appender writes past its position.
pub(crate) const PADDING: usize = 32;

pub(crate) struct Buffer {
    /// The storage. The bytes after `len` are spare capacity, and are initialized.
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { bytes: Vec::new(), len: 0 }
    }

    /// Reserves room for `most` bytes, and returns an appender that writes them.
    #[inline]
    pub(crate) fn appender(&mut self, most: usize) -> Appender<'_> {
        loop {
            // A slice of a known length lets the compiler drop the appender's bounds checks.
            let range = self.len..self.len.wrapping_add(most + PADDING);
            if range.start <= range.end && range.end <= self.bytes.len() {
                return Appender {
                    end: range.end,
                    free: &mut self.bytes[range],
                    len: &mut self.len,
                };
            }
            self.grow(most + PADDING);
        }
    }

    /// Like [`appender`](Self::appender), but returns `None` if the buffer would have to grow. That
    /// keeps calls out of a fast path.
    #[inline]
    pub(crate) fn try_appender(&mut self, most: usize) -> Option<Appender<'_>> {
        let end = self.len.wrapping_add(most);
        Some(Appender { end, free: self.bytes.get_mut(self.len..end)?, len: &mut self.len })
    }

    /// Grows the buffer. The vector's capacity doubles, but only a little more than is needed is
    /// initialized.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, needed: usize) {
        // A buffer that is never written to does not borrow the spare one.
        if self.bytes.is_empty() {
            self.bytes = spare::take();
        }
        if self.bytes.len() < self.len + needed {
            self.bytes.resize(self.len + needed + self.len.clamp(512, 64 * 1024), 0);
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, byte: u8) {
        self.appender(1).byte(byte);
    }

    #[inline]
    pub(crate) fn put(&mut self, bytes: impl AsRef<[u8]>) {
        self.appender(bytes.as_ref().len()).put(bytes.as_ref());
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Takes the contents out, as a vector with no spare capacity.
    #[inline]
    pub(crate) fn take(&mut self) -> Vec<u8> {
        let len = std::mem::take(&mut self.len);
        if self.bytes.len() <= spare::KEPT_LEN {
            return self.bytes[..len].to_vec();
        }
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.truncate(len);
        bytes.shrink_to_fit();
        bytes
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len]
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        spare::give_back(&mut self.bytes);
    }
}

/// Appends to a [`Buffer`], which learns its new length when the appender is dropped.
pub(crate) struct Appender<'b> {
    free: &'b mut [u8],
    /// The offset in the buffer at which `free` ends.
    end: usize,
    len: &'b mut usize,
}

impl Drop for Appender<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.len = self.end - self.free.len();
    }
}

impl Appender<'_> {
    /// The next `len` bytes of spare capacity. They count as written once the appender has
    /// [advanced](Self::advance).
    #[inline]
    pub(crate) fn spare_capacity(&mut self, len: usize) -> &mut [u8] {
        &mut self.free[..len]
    }

    #[inline]
    pub(crate) fn has_capacity(&self, len: usize) -> bool {
        self.free.len() >= len
    }

    #[inline]
    pub(crate) fn advance(&mut self, len: usize) {
        self.free = &mut std::mem::take(&mut self.free)[len..];
    }

    /// Appends the first `len` of `bytes`, by one copy of fixed size.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn padded<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        self.spare_capacity(N).copy_from_slice(bytes);
        self.advance(len);
    }

    #[inline]
    pub(crate) fn byte(&mut self, byte: u8) {
        self.padded(&[byte], 1);
    }

    #[inline]
    pub(crate) fn byte_if(&mut self, byte: u8, condition: bool) {
        self.padded(&[byte], condition.into());
    }

    #[inline]
    pub(crate) fn put(&mut self, bytes: &[u8]) {
        copy(self.spare_capacity(bytes.len()), bytes);
        self.advance(bytes.len());
    }

    #[inline]
    pub(crate) fn spaces(&mut self, count: usize) {
        if count <= PADDING {
            return self.padded(&[b' '; PADDING], count);
        }
        self.spare_capacity(count).fill(b' ');
        self.advance(count);
    }

    /// Writes a varint in 1, 2, 4, 8 or 10 bytes, which may be more than it needs. Computing the
    /// shortest length would stall the writes that follow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn loose_varint(&mut self, value: u64) {
        let word = |len| *part::<8>(&varint::encode_in(value, len).0, 0);
        match value {
            ..0x80 => self.byte(value as u8),
            0x80..0x4000 => self.padded(&[value as u8 | 0x80, (value >> 7) as u8], 2),
            _ if value < 1 << 28 => self.padded(&word(4), 4),
            _ if value < 1 << 56 => self.padded(&word(8), 8),
            _ => self.padded(part::<10>(&varint::encode_in(value, 10).0, 0), 10),
        }
    }
}
