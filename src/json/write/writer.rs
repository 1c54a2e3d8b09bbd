//! The state of one run of the JSON printer, and the brackets, commas and white space that it writes.
//!
//! The methods that the fast paths use take `is_compact` as an argument, since it is a constant there.

use super::options::Printer;
use crate::reflect::MessageRef;
use crate::textual::numeral::{self, Numeral, Quotes};
use crate::textual::{AnyBytes, Appender, Depth, Output, PADDING, PaddedName};
use crate::wire::rarely;
use crate::{Result, stack};

/// A print in progress: the options, the output and the depth.
pub(super) struct Writer<'a, 'w> {
    pub(super) options: &'a Printer<'a>,
    pub(super) out: &'a mut Output<'w>,
    pub(super) any_bytes: AnyBytes,
    pub(super) depth: Depth,
    pub(super) nesting: Nesting,
    /// Whether the `bytes` field that is being written is spelled in hex.
    pub(super) is_hex: bool,
    pub(super) has_fast_paths: bool,
    write_message: WriteMessage<'a, 'w>,
}

/// The function that writes a message of any type.
type WriteMessage<'a, 'w> = fn(&mut Writer<'a, 'w>, &MessageRef<'_>) -> Result<()>;

/// The most bytes that a fast path writes after a line's indentation: a name, and then a number, a
/// short string or a run of small numbers.
pub(super) const LINE: usize = 384;

/// The writer's position in the objects that are open.
#[derive(Default)]
pub(super) struct Nesting {
    /// The byte to write before the innermost object's next member: its opening brace, or a comma.
    lead: u8,
    /// The indentation: two spaces for each open object, or none if the output is compact.
    spaces: usize,
}

impl Nesting {
    /// The most bytes that [`start_member`](Self::start_member) writes.
    #[inline]
    fn start_len(&self, is_compact: bool) -> usize {
        if is_compact { 1 } else { 2 + self.spaces }
    }

    #[inline]
    fn start_member(&mut self, appender: &mut Appender<'_>, is_compact: bool) {
        appender.byte(std::mem::replace(&mut self.lead, b','));
        self.start_line(appender, is_compact);
    }

    #[inline]
    fn start_line(&self, appender: &mut Appender<'_>, is_compact: bool) {
        if !is_compact {
            appender.byte(b'\n');
            appender.spaces(self.spaces);
        }
    }

    #[inline]
    fn start_named<'b>(
        &mut self,
        mut appender: Appender<'b>,
        is_compact: bool,
        padded_name: &PaddedName,
    ) -> Appender<'b> {
        self.start_member(&mut appender, is_compact);
        padded_name.write(&mut appender);
        if !is_compact {
            appender.byte(b' ');
        }
        appender
    }
}

/// Writes a comma or a colon, and a space unless the output is compact.
#[inline]
fn separator(appender: &mut Appender<'_>, is_compact: bool, mark: u8) {
    appender.padded(&[mark, b' '], 2 - usize::from(is_compact));
}

#[inline]
pub(super) fn comma(is_compact: bool) -> &'static [u8] {
    if is_compact { b"," } else { b", " }
}

impl<'a, 'w> Writer<'a, 'w> {
    #[inline]
    pub(super) fn new(
        options: &'a Printer<'a>,
        out: &'a mut Output<'w>,
        write_message: WriteMessage<'a, 'w>,
    ) -> Self {
        // Some fast paths do not grow the buffer, so it must start with some capacity.
        out.appender(LINE);
        let depth = Depth::root(options.recursion_limit);
        let (any_bytes, nesting, is_hex) = Default::default();
        Self {
            options,
            out,
            any_bytes,
            depth,
            nesting,
            is_hex,
            has_fast_paths: options.is_plain(),
            write_message,
        }
    }

    #[inline]
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.depth;
        self.depth = outer.deeper()?;
        stack::descend_at(outer.level, || write(self))?;
        self.depth.level = outer.level;
        Ok(())
    }

    /// Writes a child message of any type, in its JSON form.
    #[inline]
    pub(super) fn child(&mut self, message: &MessageRef<'_>) -> Result<()> {
        (self.write_message)(self, message)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn object(
        &mut self,
        is_compact: bool,
        members: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let step = if is_compact { 0 } else { 2 };
        self.nesting.spaces += step;
        self.nesting.lead = b'{';
        members(self)?;
        self.nesting.spaces -= step;
        if self.nesting.lead == b'{' {
            rarely();
            self.out.push(std::mem::replace(&mut self.nesting.lead, b','));
        }
        let mut appender = self.out.appender(self.nesting.start_len(is_compact));
        self.nesting.start_line(&mut appender, is_compact);
        appender.byte(b'}');
        Ok(())
    }

    /// Starts a member of the innermost object, and gives the appender for its value.
    #[inline]
    pub(super) fn start_named(
        &mut self,
        is_compact: bool,
        padded_name: &PaddedName,
    ) -> Result<Appender<'_>> {
        self.out.spill_if_full()?;
        let appender = self.out.appender(self.nesting.start_len(is_compact) + LINE);
        Ok(self.nesting.start_named(appender, is_compact, padded_name))
    }

    /// Like [`start_named`](Self::start_named), but returns `None` if the buffer would have to grow
    /// or be flushed. That keeps calls out of the fast path, which then saves no registers.
    #[inline]
    pub(super) fn try_start_named(
        &mut self,
        is_compact: bool,
        padded_name: &PaddedName,
    ) -> Option<Appender<'_>> {
        if self.out.is_full() || self.nesting.start_len(is_compact) > PADDING {
            return None;
        }
        Some(self.nesting.start_named(self.out.try_appender(LINE)?, is_compact, padded_name))
    }

    /// Starts a member of the innermost object, with the name that `name` writes.
    #[inline]
    pub(super) fn key(&mut self, name: impl FnOnce(&mut Self)) -> Result<()> {
        self.short_key(|_| false)?;
        name(self);
        self.end_key();
        Ok(())
    }

    /// Like [`key`](Self::key), for a short name. If `name` returns `false`, so does this, and the
    /// caller must write the name and call [`end_key`](Self::end_key).
    #[inline]
    pub(super) fn short_key(
        &mut self,
        name: impl FnOnce(&mut Appender<'_>) -> bool,
    ) -> Result<bool> {
        let is_compact = self.options.compact;
        self.out.spill_if_full()?;
        let mut appender = self.out.appender(self.nesting.start_len(is_compact) + LINE);
        self.nesting.start_member(&mut appender, is_compact);
        let is_written = name(&mut appender);
        if is_written {
            separator(&mut appender, is_compact, b':');
        }
        Ok(is_written)
    }

    #[inline]
    pub(super) fn end_key(&mut self) {
        separator(&mut self.out.appender(2), self.options.compact, b':');
    }

    /// Writes the comma before the element at `index`, unless that is the first.
    #[inline]
    pub(super) fn start_element(&mut self, is_compact: bool, index: usize) -> Result<()> {
        if index > 0 {
            self.out.spill_if_full()?;
            separator(&mut self.out.appender(2), is_compact, b',');
        }
        Ok(())
    }

    /// Writes the remaining `numbers` of a list that is not empty, and its closing bracket. Each
    /// number that is written already ends with a comma.
    #[inline]
    pub(super) fn last_numbers(
        &mut self,
        is_compact: bool,
        numbers: &[impl Numeral],
    ) -> Result<()> {
        if !numbers.is_empty() {
            self.numbers_with_commas(numbers)?;
        }
        let last_comma = self.out.len() - comma(is_compact).len();
        self.out[last_comma] = b']';
        self.out.truncate(last_comma + 1);
        Ok(())
    }

    #[inline(never)]
    fn numbers_with_commas(&mut self, numbers: &[impl Numeral]) -> Result<()> {
        let is_compact = self.options.compact;
        for part in numbers.chunks(numeral::AT_A_TIME) {
            self.out.spill_if_full()?;
            let mut appender = self.out.appender(part.len() * numeral::MAX_LEN);
            for number in part {
                number.write_with(&mut appender, Quotes::AsInJson);
                separator(&mut appender, is_compact, b',');
            }
        }
        Ok(())
    }
}
