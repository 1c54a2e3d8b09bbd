//! The buffer that both printers write to.

use std::io::Write;
use std::ops::{Deref, DerefMut};

use super::Buffer;
use crate::Result;
use crate::wire::utf8;

/// The size at which the buffer is flushed to the writer.
const SPILL_AT: usize = 64 * 1024;

/// A printer's output: a buffer that is either flushed to a writer or returned as a string.
pub(crate) struct Output<'w> {
    buffer: Buffer,
    writer: Option<&'w mut dyn Write>,
    spill_at: usize,
}

impl<'w> Output<'w> {
    /// A long value is printed in pieces of this size, so that the buffer stays small. Base64
    /// needs a multiple of three.
    pub(crate) const PIECE: usize = 3 * 4096;

    #[inline]
    fn new(writer: Option<&'w mut dyn Write>) -> Self {
        let spill_at = if writer.is_some() { SPILL_AT } else { usize::MAX };
        Self { buffer: Buffer::new(), writer, spill_at }
    }

    /// Runs `print`, and returns its output as a string.
    pub(crate) fn collect(print: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let mut output = Self::new(None);
        print(&mut output)?;
        let bytes = output.buffer.take();
        assert!(utf8::is_valid(&bytes), "printers write whole characters");
        // SAFETY: checked just above, several times faster than `String::from_utf8` would.
        Ok(unsafe { String::from_utf8_unchecked(bytes) })
    }

    /// Runs `print`, and sends its output to `writer`.
    pub(crate) fn stream(
        writer: &'w mut dyn Write,
        print: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut output = Self::new(Some(writer));
        print(&mut output)?;
        output.spill()
    }

    #[inline]
    pub(crate) fn spill_if_full(&mut self) -> Result<()> {
        if self.is_full() { self.spill() } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.buffer.len() >= self.spill_at
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        if let Some(writer) = &mut self.writer {
            writer.write_all(&self.buffer)?;
            self.buffer.truncate(0);
        }
        Ok(())
    }
}

impl Deref for Output<'_> {
    type Target = Buffer;

    #[inline]
    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl DerefMut for Output<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Buffer {
        &mut self.buffer
    }
}
