//! The buffer that both printers write to.

use std::io::Write;
use std::ops::{Deref, DerefMut};

use crate::Result;

/// The buffer goes to the writer once it holds this much.
const SPILL_AT: usize = 64 * 1024;

/// Bytes on their way to a writer or into a string.
pub(crate) struct Output<'w> {
    buffer: Vec<u8>,
    writer: Option<&'w mut dyn Write>,
}

impl<'w> Output<'w> {
    /// A long value is printed in pieces of this size, so that the buffer stays small. Base64
    /// needs a multiple of three.
    pub(crate) const PIECE: usize = 3 * 4096;

    fn new(writer: Option<&'w mut dyn Write>) -> Self {
        Self { buffer: Vec::with_capacity(1024), writer }
    }

    /// All that `print` writes.
    pub(crate) fn collect(print: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let mut output = Self::new(None);
        print(&mut output)?;
        Ok(String::from_utf8(output.buffer).expect("printers write whole characters"))
    }

    /// Sends all that `print` writes to `writer`.
    pub(crate) fn stream(
        writer: &'w mut dyn Write,
        print: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut output = Self::new(Some(writer));
        print(&mut output)?;
        output.spill()
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, text: &str) {
        self.buffer.extend_from_slice(text.as_bytes());
    }

    /// Writes two spaces for each level.
    #[inline(always)]
    pub(crate) fn indent(&mut self, levels: u32) {
        // A copy of fixed length is two instructions, and one of any other length a call.
        const SPACES: [u8; 32] = [b' '; 32];
        let end = self.buffer.len() + 2 * levels as usize;
        self.buffer.extend_from_slice(&SPACES);
        self.buffer.resize(end, b' ');
    }

    #[inline(always)]
    pub(crate) fn spill_if_full(&mut self) -> Result<()> {
        if self.writer.is_some() && self.buffer.len() >= SPILL_AT { self.spill() } else { Ok(()) }
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        if let Some(writer) = &mut self.writer {
            writer.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }
}

impl Deref for Output<'_> {
    type Target = Vec<u8>;

    #[inline(always)]
    fn deref(&self) -> &Vec<u8> {
        &self.buffer
    }
}

impl DerefMut for Output<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }
}
