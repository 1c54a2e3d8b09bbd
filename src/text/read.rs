//! The parser of the text format, which translates it to the binary format in one pass.

use super::lexer::{Lexer, LineEnd, NOT_IN_NAME, end_of, in_name};
use super::locations::Mention;
use super::write::{name_of, padded_names};
use super::{Parser, Resolver, SingularOverwritePolicy};
use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, FieldType};
use crate::message::algorithm::check;
use crate::textual::{
    Depth, Encoder, EnumNames, NumberFormat, PaddedName, PaddedNames, Seen, Tag, Tail, Translate,
    may_have_secrets, number, part, quote, unknown_name,
};
use crate::well_known::recognize::WellKnown;
use crate::wire::{WireType, utf8};
use crate::{Error, ErrorKind, Refusal, Result, stack};

/// A parse in progress: the input, the binary output so far, and the depth.
pub(super) struct Reader<'a, 'r> {
    pub(super) options: &'a Parser<'r>,
    resolver: &'a dyn Resolver,
    pub(super) lexer: Lexer<'a>,
    pub(super) out: Encoder<'r>,
    tail: Tail,
    depth: Depth,
    /// The input that follows the latest sensitive value.
    after_secret: Option<&'a [u8]>,
    /// The position of each field name read so far, or `None` if the caller did not ask for
    /// locations.
    pub(super) mentions: Option<Vec<Mention>>,
}

/// The state of one message whose fields are being read.
struct Frame<'d> {
    message_type: &'d Descriptor,
    /// The offset in the output of the message's first field.
    start: usize,
    seen: Seen,
    padded_names: &'d PaddedNames,
    /// The rank of the field that is likely to come next.
    next_rank: usize,
}

impl<'d> Frame<'d> {
    #[inline]
    fn new(message_type: &'d Descriptor, start: usize, seen: Seen) -> Self {
        Self { message_type, start, seen, padded_names: padded_names(message_type), next_rank: 0 }
    }
}

impl<'r> Translate<'r> for Reader<'_, 'r> {
    const KIND: ErrorKind = ErrorKind::Parse;

    fn translate(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()> {
        self.tail.fill(self.lexer.input);
        let mut root = Frame::new(message_type, 0, seen);
        self.fields(None, |reader| reader.field(&mut root))
            .map_err(|it| self.hide_unpaired_quotes(self.hide_secret_tail(it), message_type))
    }

    #[inline]
    fn encoder(&mut self) -> &mut Encoder<'r> {
        &mut self.out
    }

    #[inline]
    fn input(&self) -> &[u8] {
        self.lexer.input
    }
}

impl<'a, 'r> Reader<'a, 'r> {
    #[inline]
    pub(super) fn new(options: &'a Parser<'r>, resolver: &'a dyn Resolver, text: &'a [u8]) -> Self {
        Self {
            options,
            resolver,
            lexer: Lexer::new(text),
            // A MessageSet's item takes two levels in the binary format.
            out: Encoder::new(options.extensions, options.recursion_limit.saturating_mul(2)),
            tail: Tail::new(),
            depth: Depth::root(options.recursion_limit),
            after_secret: None,
            mentions: None,
        }
    }

    /// Reads fields up to `closer`, or to the end of the input.
    #[inline]
    fn fields(
        &mut self,
        closer: Option<u8>,
        mut field: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        loop {
            match (self.lexer.peek(), closer) {
                (None, None) => return Ok(()),
                (Some(next), Some(closer)) if next == closer => {
                    self.lexer.advance(1);
                    return Ok(());
                }
                (Some(next), _) if in_name(next) || next == b'[' => {}
                (_, None) => return Err(self.lexer.expected("a field name")),
                (_, Some(closer)) => {
                    return Err(self
                        .lexer
                        .expected(format!("a field name or {}", quote([closer]))));
                }
            }
            let complete = self.out.bytes.len();
            field(self).inspect_err(|_| self.out.bytes.truncate(complete))?;
            if let Some(b',' | b';') = self.lexer.peek() {
                self.lexer.advance(1);
            }
        }
    }

    /// Reads the fields of a message, with its braces or angle brackets.
    #[inline]
    pub(super) fn block(&mut self, field: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let (start, outer) = (self.lexer.rest, self.depth);
        let closer = self.lexer.open_message()?;
        self.depth = outer.deeper().map_err(|error| self.lexer.locate(start, error))?;
        stack::descend_at(outer.level, || self.fields(Some(closer), field))?;
        self.depth = outer;
        Ok(())
    }

    /// Reads the elements and the closing bracket of a list whose opening bracket has been taken.
    pub(super) fn list(&mut self, mut element: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.lexer.eat(b']') {
            return Ok(());
        }
        element(self)?;
        while self.lexer.eat(b',') {
            element(self)?;
        }
        self.lexer.expect(b']', "\",\" or \"]\"")
    }

    fn message(&mut self, message_type: &Descriptor) -> Result<()> {
        let start = self.out.bytes.len();
        let mut frame = Frame::new(message_type, start, Seen::default());
        self.block(|reader| reader.field(&mut frame))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        let place = self.lexer.rest;
        let name = self.tail.window(place);
        let is_whole = |len: usize| !in_name(name[len]);
        let field = match PaddedName::guess(frame.padded_names, frame.next_rank, name, is_whole) {
            Some((rank, len)) => {
                self.lexer.advance(len);
                &frame.message_type.fields_by_rank()[rank]
            }
            _ if self.lexer.peek() == Some(b'[') => return self.bracketed_field(frame),
            _ => {
                let name = self.lexer.name();
                match find_field(frame.message_type, name) {
                    Some(field) => field,
                    None => return self.undeclared_field(frame.message_type, name, place),
                }
            }
        };
        // A repeated field is likely to come again, since each element repeats the name.
        frame.next_rank = field.rank() + usize::from(!field.is_repeated());
        self.values(frame, field, place)
    }

    fn undeclared_field(&mut self, owner: &Descriptor, name: &str, place: &[u8]) -> Result<()> {
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        if is_number && self.options.allow_field_numbers {
            return self.numbered_field_of(owner, name, place);
        }
        if self.options.allow_unknown_fields || owner.is_reserved_name(name) {
            return self.skip_values();
        }
        if is_number {
            let problem = "expected a field name, not a number; field numbers are not allowed";
            return Err(self.lexer.fail(place, problem).with_refusal(Refusal::FieldNumber));
        }
        let names = owner.get_fields().iter().map(name_of);
        Err(self
            .lexer
            .fail(place, unknown_name(owner.get_full_name(), "field", name.as_bytes(), names)))
    }

    #[inline(never)]
    fn bracketed_field(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        let (place, owner) = (self.lexer.rest, frame.message_type);
        let name = self.lexer.bracketed_name()?;
        if is_any_contents(owner, &name) {
            return self.expanded_any(frame, &name, place);
        }
        let extension = self.resolver.find_extension(owner, &name);
        if let Some(extension) = extension.filter(|it| check::field(owner, it).is_ok()) {
            self.out.note_extension(&extension)?;
            return self.values(frame, &extension, place);
        }
        if self.options.allow_unknown_fields || self.options.allow_unknown_extensions {
            return self.skip_extension();
        }
        let owner = owner.get_full_name();
        let known = self.options.extensions.map(|it| it.get_all_extensions_by_extended_type(owner));
        let names = known.into_iter().flatten().map(FieldDescriptor::printed_name);
        Err(self.lexer.fail(place, unknown_name(owner, "known extension", name.as_bytes(), names)))
    }

    fn expanded_any(&mut self, frame: &mut Frame<'_>, type_url: &str, place: &[u8]) -> Result<()> {
        let Some(content_type) = self.resolver.find_any_type(type_url) else {
            return Err(super::TypeRegistry::lacks(type_url, |it| self.lexer.fail(place, it)));
        };
        for field in frame.message_type.get_fields() {
            self.check_overwrite(frame, field, place)?;
        }
        self.mention(None, place);
        self.lexer.eat(b':');
        let start = self.out.bytes.len();
        self.message(&content_type).map_err(|error| error.within_type(&content_type))?;
        let wrapped = self.out.wrap_in_any(start, type_url, &content_type);
        wrapped.map_err(|error| self.lexer.locate(place, error))
    }

    #[inline]
    fn check_overwrite(
        &self,
        frame: &mut Frame<'_>,
        field: &FieldDescriptor,
        place: &[u8],
    ) -> Result<()> {
        if self.options.overwrite_policy == SingularOverwritePolicy::AllowSingularOverwrites
            || field.is_repeated()
        {
            return Ok(());
        }
        frame.seen.record(field).map_err(|problem| {
            self.lexer.fail(place, problem).with_refusal(Refusal::SingularOverwrite)
        })
    }

    #[inline]
    fn mention(&mut self, field: Option<&FieldDescriptor>, place: &[u8]) {
        if let Some(mentions) = &mut self.mentions {
            mentions.push(Mention {
                field: field.cloned(),
                level: self.depth.level,
                left: place.len(),
            });
        }
    }

    /// Reads a field's colon and its value or list. The field's name started at `place`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn values(
        &mut self,
        frame: &mut Frame<'_>,
        field: &FieldDescriptor,
        place: &[u8],
    ) -> Result<()> {
        self.check_overwrite(frame, field, place)?;
        self.mention(Some(field), place);
        if !self.lexer.eat(b':') && field.get_message_type().is_none() {
            return Err(self.lexer.expected("\":\"").within_value(field, None));
        }
        let value = self.lexer.rest;
        match field.is_repeated() && self.lexer.peek() == Some(b'[') {
            true => self.elements(frame.start, field).map_err(|it| it.in_list_of(field))?,
            false => self.element(frame.start, field)?,
        }
        if field.is_sensitive() {
            self.note_secret(value);
        }
        Ok(())
    }

    /// Skips the value or list of values of an unknown extension. Without its descriptor there is
    /// no telling whether it is sensitive, so it is treated as if it were, and errors do not quote
    /// it.
    fn skip_extension(&mut self) -> Result<()> {
        let value = self.lexer.rest;
        self.skip_values().map_err(Error::redacted)?;
        self.note_secret(value);
        Ok(())
    }

    /// Notes that what has been read since `start` may be secret.
    fn note_secret(&mut self, start: &'a [u8]) {
        // The lexer has passed the blanks after it too.
        let read = start[..start.len() - self.lexer.rest.len()].trim_ascii_end();
        self.after_secret = Some(&start[read.len()..]);
    }

    /// Removes quoted input from `error` if that input may be part of a sensitive value. A stray
    /// quote, space or line break ends such a value early, and the rest of it is then parsed as
    /// fields. So errors are redacted on the rest of that line, and on later lines until one starts
    /// like a field.
    #[cold]
    fn hide_secret_tail(&self, error: Error) -> Error {
        let (Some(tail), Some(line)) = (self.after_secret, error.line()) else { return error };
        let is_line_end = |byte: &u8| *byte == b'\n';
        let before = &self.lexer.input[..self.lexer.input.len() - tail.len()];
        let first_line = 1 + before.iter().filter(|byte| is_line_end(byte)).count();
        let later_lines = tail.split(is_line_end).skip(1);
        match later_lines.take((line as usize).saturating_sub(first_line)).any(starts_as_field) {
            true => error,
            false => error.redacted(),
        }
    }

    /// Removes quoted input from `error` if its line has a quote too few. The strings on that line
    /// are then read as tokens, and any of them may be a secret.
    #[cold]
    fn hide_unpaired_quotes(&self, error: Error, root: &Descriptor) -> Error {
        let mut lines = self.lexer.input.split(|&byte| byte == b'\n');
        let line = error.line().and_then(|it| lines.nth(it as usize - 1));
        let is_unpaired = line.is_some_and(|it| end_of(it) == LineEnd::OpenString);
        match is_unpaired && may_have_secrets(root, self.options.types, self.options.extensions) {
            true => error.without_quotes(),
            false => error,
        }
    }

    /// Reads a repeated field's values in the form `[a, b]`.
    fn elements(&mut self, start: usize, field: &FieldDescriptor) -> Result<()> {
        let (tag, rest) =
            (Tag::new(field.get_number(), WireType::LengthDelimited), self.lexer.rest);
        if let Some(format) = NumberFormat::of(field.get_type())
            && let Some(rest) = self.out.fast_numbers(format, tag, &self.tail, rest, false)
        {
            self.lexer.resume(rest);
            return Ok(());
        }
        self.lexer.advance(1);
        self.list(|reader| reader.element(start, field))
    }

    /// Reads one value of a field of the message that starts at `start` in the output.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element(&mut self, start: usize, field: &FieldDescriptor) -> Result<()> {
        let complete = self.out.bytes.len();
        self.value(field).map_err(|error| self.add_step(error, start..complete, field))
    }

    #[cold]
    fn add_step(
        &mut self,
        error: Error,
        earlier: std::ops::Range<usize>,
        field: &FieldDescriptor,
    ) -> Error {
        self.out.bytes.truncate(earlier.end);
        error.within_value(field, field.is_repeated().then(|| self.out.count(earlier.start, field)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, field: &FieldDescriptor) -> Result<()> {
        if let Some(len) = self.out.fast_number(field, self.tail.window(self.lexer.rest), false) {
            self.lexer.advance(len);
        } else if let Some(message_type) = field.get_message_type() {
            let open = self.out.open(field);
            self.message(message_type)?;
            self.out.close(field, open);
        } else if matches!(field.get_type(), FieldType::String | FieldType::Bytes)
            && let Some(text) = self.lexer.plain_string()
        {
            self.out.delimited(field.get_number(), text);
        } else if let Some((number, len)) = self.short_name(field) {
            self.out.varint(field.get_number(), number as u64);
            self.lexer.advance(len);
        } else {
            return self.any_scalar(field);
        }
        Ok(())
    }

    /// The fast path for an enum value given by name. Returns the value's number and the length of
    /// the name, or `None` if the name is long or unknown.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn short_name(&self, field: &FieldDescriptor) -> Option<(i32, usize)> {
        let (names, text) =
            (EnumNames::of(field.get_enum_type()?), part(self.tail.window(self.lexer.rest), 0));
        let len = NOT_IN_NAME.first_among(text)?;
        Some((names.number(text, len)?, len))
    }

    fn any_scalar(&mut self, field: &FieldDescriptor) -> Result<()> {
        let bits = match field.get_type() {
            FieldType::String | FieldType::Bytes => return self.string(field),
            FieldType::Float | FieldType::Double => self.lexer.float(field.get_type())?,
            FieldType::Bool => self.lexer.bool()?.into(),
            _ => match field.get_enum_type() {
                Some(enum_type) => self.enum_value(field, enum_type)?,
                None => self.lexer.integer(field)?,
            },
        };
        self.out.number(field, bits);
        Ok(())
    }

    fn string(&mut self, field: &FieldDescriptor) -> Result<()> {
        let place = self.lexer.rest;
        let open = self.out.open_delimited(field.get_number());
        self.lexer.string(&mut self.out.bytes)?;
        if field.needs_utf8_check() && !utf8::is_valid(&self.out.bytes[open.0..]) {
            return Err(self.lexer.fail(place, "expected a string that is valid UTF-8"));
        }
        self.out.close_delimited(open);
        Ok(())
    }

    fn enum_value(&mut self, field: &FieldDescriptor, enum_type: &EnumDescriptor) -> Result<u64> {
        let (place, owner) = (self.lexer.rest, enum_type.get_full_name());
        if self.lexer.peek().is_some_and(|first| first.is_ascii_alphabetic() || first == b'_') {
            let name = self.lexer.name();
            let value = enum_type.find_value_by_name(name).ok_or_else(|| {
                let names = enum_type.get_values().iter().map(|value| value.get_name());
                self.lexer.fail(place, unknown_name(owner, "value", name.as_bytes(), names))
            })?;
            return Ok(u64::from(value.get_number() as u32));
        }
        (self.lexer.any_integer().and_then(|it| number::integer_bits(FieldType::Enum, it)))
            .filter(|&bits| field.holds_enum_number(bits as i32))
            .ok_or_else(|| self.lexer.expected_at(place, format!("a value of {owner}")))
    }
}

/// Whether `line` starts like a text format field: with `[`, alone or after a name, or with a name
/// followed by `:`, `{` or `<`.
fn starts_as_field(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    let len = line.iter().take_while(|&&byte| in_name(byte)).count();
    match line[len..].trim_ascii_start().first() {
        Some(b'[') => true,
        next => len > 0 && matches!(next, Some(b':' | b'{' | b'<')),
    }
}

pub(super) fn is_any_contents(owner: &Descriptor, bracketed_name: &str) -> bool {
    bracketed_name.contains('/') && WellKnown::of(owner) == Some(WellKnown::Any)
}

/// Finds the field of `owner` that text format calls `name`. A group is found by the name of its
/// message type as well as by its field name.
#[inline]
pub(super) fn find_field<'d>(owner: &'d Descriptor, name: &str) -> Option<&'d FieldDescriptor> {
    owner.find_field_by_name(name).or_else(|| {
        owner.find_field_by_name(&name.to_ascii_lowercase()).filter(|group| name_of(group) == name)
    })
}
