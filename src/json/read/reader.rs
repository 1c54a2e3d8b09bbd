//! The state of one JSON parse.

use super::options::Parser;
use crate::descriptor::Descriptor;
use crate::json::binary_levels;
use crate::json::lexer::Lexer;
use crate::textual::{Depth, Encoder, Tail};
use crate::{Result, stack};

/// A parse in progress: the input, the binary output so far, and the depth.
pub(super) struct Reader<'a, 'r> {
    pub(super) options: &'a Parser<'r>,
    pub(super) lexer: Lexer<'a>,
    pub(super) out: Encoder<'r>,
    pub(super) tail: Tail,
    /// The input from its first token on, once it is known to be UTF-8.
    pub(super) text: &'a str,
    /// The position of the `"@type"` member of the `Any` that is being read, as the number of bytes
    /// left there.
    pub(super) type_member: Option<usize>,
    /// The number of bytes that were left at the first sensitive field, or zero before one.
    pub(super) first_secret: usize,
    depth: Depth,
    read_message: fn(&mut Self, &Descriptor) -> Result<()>,
}

impl<'a, 'r> Reader<'a, 'r> {
    /// A reader at the start of `json`. `read_message` reads a message of any type.
    #[inline]
    pub(super) fn new(
        options: &'a Parser<'r>,
        json: &'a [u8],
        read_message: fn(&mut Self, &Descriptor) -> Result<()>,
    ) -> Self {
        Self {
            options,
            lexer: Lexer::with_dialect(json, options.dialect),
            out: Encoder::new(options.extensions, binary_levels(options.recursion_limit)),
            tail: Tail::new(),
            text: "",
            type_member: None,
            first_secret: 0,
            depth: Depth::root(options.recursion_limit),
            read_message,
        }
    }

    /// Whether a sensitive field comes before `place`. If its value is quoted badly, the tail of that
    /// value is read as further names and tokens, so an error must not repeat those.
    pub(super) fn follows_secret(&self, place: &[u8]) -> bool {
        place.len() < self.first_secret
    }

    /// Leaves the fast paths: runs `read` with the lexer at `rest`, and returns the input that is
    /// left after it.
    #[inline]
    pub(super) fn by_lexer(
        &mut self,
        rest: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<&'a [u8]> {
        self.lexer.resume(rest);
        read(self).map(|()| self.lexer.rest)
    }

    /// Reads a child message of any type, in its JSON form.
    #[inline]
    pub(super) fn child(&mut self, message_type: &Descriptor) -> Result<()> {
        (self.read_message)(self, message_type)
    }

    pub(super) fn skip_value(&mut self) -> Result<()> {
        self.lexer.skip_value(self.options.bracket_depth())
    }

    /// Runs `read` one level further down. Past the recursion limit it fails, with an error at
    /// `place`.
    #[inline]
    pub(super) fn nested<T>(
        &mut self,
        place: &[u8],
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.depth;
        self.depth = outer.deeper().map_err(|error| self.lexer.locate(place, error))?;
        let result = stack::descend_at(outer.level, || read(self));
        self.depth.level = outer.level;
        result
    }
}
