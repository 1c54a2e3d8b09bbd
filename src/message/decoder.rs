//! The state of one parse.

use std::borrow::Cow;

use bytes::Bytes;

use super::ParseOptions;
use crate::wire::raw;
use crate::{Error, Refusal, Result, stack};

/// The state of one parse, which the reference parser and the fast paths share.
pub struct Decoder<'a> {
    /// The whole input. Every slice that is parsed lies inside it, so an address gives an offset.
    input: &'a [u8],
    /// The offset at which `input` starts in its stream, for the offsets in errors.
    base: u64,
    pub(crate) options: ParseOptions<'a>,
    depth: u32,
    /// How many more bytes the parsed messages may take before the memory limit refuses them.
    pub(crate) memory_left: usize,
    /// The part of `input` that the outermost arena is being made of, if that has to be copied.
    window: Option<&'a [u8]>,
    /// The window, or else `input`, in a form that dynamic messages can point into.
    shared: Option<Cow<'a, Bytes>>,
    /// Whether a generated message that was read, or anything in it, could lack a required field.
    pub(crate) may_lack_required: bool,
    /// The end and the depth of the latest message that the arena parser declined.
    irregular: Option<(usize, u32)>,
    /// Set once a parse is being repeated to find the fields before its fault.
    is_known_to_fail: bool,
    /// A buffer in which an unknown field is put together.
    pub(super) scratch: Vec<u8>,
}

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn new(input: &'a [u8], options: ParseOptions<'a>) -> Result<Self> {
        options.check_size(input.len())?;
        Ok(Self {
            input,
            base: 0,
            options,
            depth: 0,
            memory_left: options.memory_limit_for(input.len()),
            window: None,
            shared: None,
            may_lack_required: false,
            irregular: None,
            is_known_to_fail: false,
            scratch: Vec::new(),
        })
    }

    pub(crate) fn starting_at(self, base: u64) -> Self {
        Self { base, ..self }
    }

    /// Records the `Bytes` that owns the input, so that parsed values can point into it with no
    /// copy.
    #[inline]
    pub(crate) fn borrow_from(&mut self, bytes: &'a Bytes) {
        self.shared = Some(Cow::Borrowed(bytes));
    }

    /// The `Bytes` that owns the input, if the caller gave one to
    /// [`borrow_from`](Self::borrow_from).
    #[inline]
    pub(crate) fn borrowed_input(&self) -> Option<&'a Bytes> {
        if let Some(Cow::Borrowed(bytes)) = self.shared { Some(bytes) } else { None }
    }

    #[inline]
    pub(crate) fn position_of(&self, part: &[u8]) -> usize {
        part.as_ptr().addr() - self.input.as_ptr().addr()
    }

    /// Runs a parse whose messages may point into `part`. If the input is borrowed, they share one
    /// copy of `part`, so that they keep no more of the input alive.
    #[inline]
    pub(crate) fn sharing<T>(&mut self, part: &[u8], parse: impl FnOnce(&mut Self) -> T) -> T {
        let is_outermost = self.shared.is_none() && self.window.is_none();
        if is_outermost {
            self.window = Some(&self.input[self.position_of(part)..][..part.len()]);
        }
        let parsed = parse(self);
        if is_outermost {
            (self.window, self.shared) = (None, None);
        }
        parsed
    }

    /// A slice of the input as `Bytes` that a message can keep. Borrowed input is copied once, on
    /// the first call.
    #[inline]
    pub(crate) fn shared_input(&mut self, part: &[u8]) -> Bytes {
        let window = self.window.unwrap_or(self.input);
        let start = self.position_of(part) - self.position_of(window);
        let copy = || Cow::Owned(Bytes::copy_from_slice(window));
        self.shared.get_or_insert_with(copy).slice(start..start + part.len())
    }

    /// Counts `bytes` against the memory limit, for the message whose encoding is `body`.
    #[inline]
    pub(crate) fn charge(&mut self, bytes: usize, body: &[u8]) -> Result<()> {
        self.memory_left =
            self.memory_left.checked_sub(bytes).ok_or_else(|| self.past_memory_limit(body))?;
        Ok(())
    }

    #[cold]
    fn past_memory_limit(&self, body: &[u8]) -> Error {
        let limit = self.options.memory_limit_for(self.input.len());
        let problem = format!("the message needs more than the memory limit of {limit} bytes");
        self.at(body, Error::invalid_input(problem).with_refusal(Refusal::MemoryLimit))
    }

    /// Whether to try the arena parser on the rest of a message. Trying again after it has declined
    /// or failed would take quadratic time.
    pub(crate) fn may_try_arena(&self, rest: &[u8]) -> bool {
        !self.is_known_to_fail && self.irregular != Some(self.identify(rest))
    }

    pub(crate) fn note_irregular(&mut self, rest: &[u8]) {
        self.irregular = Some(self.identify(rest));
    }

    pub(crate) fn note_failure(&mut self) {
        self.is_known_to_fail = true;
    }

    fn identify(&self, rest: &[u8]) -> (usize, u32) {
        (self.position_of(rest) + rest.len(), self.depth)
    }

    /// Gives `error` the offset at which `rest` begins.
    #[cold]
    pub(crate) fn at(&self, rest: &[u8], error: Error) -> Error {
        error.at_offset(self.base + self.position_of(rest) as u64)
    }

    #[inline]
    pub(crate) fn levels_left(&self) -> u32 {
        self.options.recursion_limit - self.depth
    }

    /// Parses `body` one level of nesting further in.
    #[inline]
    pub(crate) fn nested<T>(
        &mut self,
        body: &[u8],
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.levels_left() == 0 {
            return Err(self.at(body, raw::too_deep()));
        }
        let result = stack::descend_at(self.enter(), || parse(self));
        self.leave();
        result
    }

    /// Enters a nested message, and gives the new depth. The caller has checked the recursion
    /// limit.
    #[inline]
    pub(crate) fn enter(&mut self) -> u32 {
        self.depth += 1;
        self.depth
    }

    #[inline]
    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }
}
