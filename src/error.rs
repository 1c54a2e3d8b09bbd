//! The one error type, and the Java exception that each kind of error stands for.

use std::{fmt, io};

use crate::Problem;

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a log or an error shows in the place of a sensitive value.
pub const REDACTED: &str = "[REDACTED]";

const FOUND: &str = ", found ";

/// What went wrong, named after the exception that Java throws in the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A descriptor or value does not fit. Stands for `ClassCastException` too.
    IllegalArgument,
    /// The call has no meaning for a field of this shape, or the storage cannot hold the value.
    UnsupportedOperation,
    /// An index lies outside a repeated field.
    IndexOutOfBounds,
    /// A message was built without all of its required fields.
    UninitializedMessage,
    /// Binary or JSON input is malformed, incomplete or past a limit.
    InvalidProtocolBuffer,
    /// Text is malformed.
    Parse,
    /// A schema is invalid.
    DescriptorValidation,
    /// A reader or writer failed. [`std::error::Error::source`] has its error.
    Io,
}

impl ErrorKind {
    /// The simple name of the Java exception class.
    pub fn java_exception(self) -> &'static str {
        match self {
            Self::IllegalArgument => "IllegalArgumentException",
            Self::UnsupportedOperation => "UnsupportedOperationException",
            Self::IndexOutOfBounds => "IndexOutOfBoundsException",
            Self::UninitializedMessage => "UninitializedMessageException",
            Self::InvalidProtocolBuffer => "InvalidProtocolBufferException",
            Self::Parse => "ParseException",
            Self::DescriptorValidation => "DescriptorValidationException",
            Self::Io => "IOException",
        }
    }
}

/// Why input was refused, where an option would let it through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// Messages are nested past the recursion limit.
    RecursionLimit,
    /// The messages need more than the memory limit.
    MemoryLimit,
    /// Text gives a field by its number.
    FieldNumber,
    /// Text gives a singular field twice, or two members of a oneof.
    SingularOverwrite,
    /// A condition joins several comparisons, as only an expression may.
    CompoundCondition,
}

/// A failure, with its cause and as much of its place as is known.
///
/// `Display` gives all of it, on one line unless a schema is at fault; the accessors give the parts.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    refusal: Option<Refusal>,
    message: String,
    field: Option<String>,
    /// Innermost step first, because the steps are added as the error travels outwards.
    steps: Vec<String>,
    /// Whether what the message quotes is known to be no secret.
    quotes_no_secret: bool,
    record: Option<u64>,
    offset: Option<u64>,
    line_and_column: Option<(u32, u32)>,
    missing_fields: Vec<String>,
    missing_type: Option<String>,
    problems: Vec<Problem>,
    source: Option<io::Error>,
}

impl Error {
    /// An error of your own, for code that throws what the library throws.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            refusal: None,
            message: message.into(),
            field: None,
            steps: Vec::new(),
            quotes_no_secret: false,
            record: None,
            offset: None,
            line_and_column: None,
            missing_fields: Vec::new(),
            missing_type: None,
            problems: Vec::new(),
            source: None,
        }))
    }

    #[cold]
    pub(crate) fn illegal_argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::IllegalArgument, message)
    }

    #[cold]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::UnsupportedOperation, message)
    }

    #[cold]
    pub(crate) fn invalid_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidProtocolBuffer, message)
    }

    #[cold]
    pub(crate) fn uninitialized(missing_fields: Vec<String>, listing: &str) -> Self {
        let message = format!("Message missing required fields: {listing}");
        let mut error = Self::new(ErrorKind::UninitializedMessage, message);
        error.0.missing_fields = missing_fields;
        error
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn with_refusal(mut self, refusal: Refusal) -> Self {
        self.0.refusal = Some(refusal);
        self
    }

    pub(crate) fn with_missing_type(mut self, full_name: Option<&str>) -> Self {
        self.0.missing_type = full_name.map(str::to_owned);
        self
    }

    /// Says which record or row has the fault, counted from 1.
    #[must_use]
    pub fn with_record(mut self, record: u64) -> Self {
        self.0.record = Some(record);
        self
    }

    /// Names the field or oneof that was misused, unless a deeper one is named already.
    pub(crate) fn for_field(mut self, full_name: &str) -> Self {
        self.0.field.get_or_insert_with(|| full_name.to_owned());
        self
    }

    /// Puts `step`, such as `name`, `inputs[2]` or `(pkg.ext)`, in front of the path.
    #[must_use]
    pub fn within(mut self, step: impl Into<String>) -> Self {
        self.0.steps.push(step.into());
        self
    }

    /// Drops all that tells of a value: what the message quotes, and the path inside the value.
    ///
    /// A message gives input only in quotes, or after `, found`.
    pub(crate) fn redacted(mut self) -> Self {
        self.0.steps.clear();
        self.without_quotes()
    }

    /// Drops what the message quotes, and keeps the path.
    pub(crate) fn without_quotes(mut self) -> Self {
        self.0.quotes_no_secret = false;
        if !(self.0.message.starts_with("expected") && self.0.message.contains(FOUND))
            && let Some((before, _)) = self.0.message.split_once('"')
            && let Some((_, after)) = self.0.message.rsplit_once('"')
            && before.len() + after.len() + 1 < self.0.message.len()
        {
            self.0.message = format!("{before}{REDACTED}{}", after.trim_end_matches('?'));
        }
        self.without_stray_input()
    }

    /// Drops what was found, unless that is known to be no secret.
    pub(crate) fn without_stray_input(mut self) -> Self {
        if !self.0.quotes_no_secret
            && let Some((expected, found)) = self.0.message.split_once(FOUND)
            && found != "the end of the input"
        {
            self.0.message = format!("{expected}{FOUND}{REDACTED}");
        }
        self
    }

    /// Notes that the fault lies in a value that is no secret, unless it lies deeper.
    pub(crate) fn quoting_no_secret(mut self) -> Self {
        self.0.quotes_no_secret |= self.0.steps.is_empty();
        self
    }

    /// Records the byte offset, unless a deeper one is recorded already.
    pub(crate) fn at_offset(mut self, offset: u64) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Records the line and column, counted from 1, unless deeper ones are recorded already.
    #[must_use]
    pub fn at_line(mut self, line: u32, column: u32) -> Self {
        self.0.line_and_column.get_or_insert((line, column));
        self
    }

    /// Moves the place from a translation to its source, where `source_of` says that each line began.
    #[cfg(feature = "yaml")]
    pub(crate) fn translated(mut self, source_of: impl Fn(u32) -> Option<(u32, u32)>) -> Self {
        self.0.line_and_column = self.line().and_then(source_of);
        self
    }

    /// Drops the line and column of text that the user has never seen.
    #[cfg(feature = "serde")]
    pub(crate) fn without_line(mut self) -> Self {
        self.0.line_and_column = None;
        self
    }

    /// Moves the place from one record to its stream, where that starts at `offset`, and if it is
    /// text after so many lines and columns.
    pub(crate) fn in_record(mut self, record: u64, offset: u64, after: (u64, u64)) -> Self {
        self.0.record = Some(record);
        self.0.offset = Some(offset + self.0.offset.unwrap_or(0));
        let moved = |ours: u32, by: u64| u32::try_from(u64::from(ours) + by).unwrap_or(u32::MAX);
        self.0.line_and_column = self.0.line_and_column.map(|(line, column)| {
            (moved(line, after.0), if line == 1 { moved(column, after.1) } else { column })
        });
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The rule that refused the input, if it is one that an option lifts.
    pub fn refusal(&self) -> Option<Refusal> {
        self.0.refusal
    }

    /// The cause alone, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The full name of the field or oneof that a call misused.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// The path from the root message to the fault, such as `op_inputs[0].tensor`.
    pub fn path(&self) -> Option<String> {
        let steps: Vec<&str> = self.0.steps.iter().rev().map(String::as_str).collect();
        (!steps.is_empty()).then(|| steps.join("."))
    }

    /// The number of the stream's record that has the fault, counted from 1.
    pub fn record(&self) -> Option<u64> {
        self.0.record
    }

    /// The offset of the fault in binary input. In a stream, that of the record if no more is known.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// The line of the fault in text or JSON input, counted from 1.
    #[doc(alias = "getLine")]
    pub fn line(&self) -> Option<u32> {
        self.0.line_and_column.map(|(line, _)| line)
    }

    /// The column of the fault in text or JSON input, counted from 1.
    #[doc(alias = "getColumn")]
    pub fn column(&self) -> Option<u32> {
        self.0.line_and_column.map(|(_, column)| column)
    }

    /// The paths of the required fields that a message lacks, up to 100 paths or about 8 KiB.
    #[doc(alias = "getMissingFields")]
    pub fn missing_fields(&self) -> &[String] {
        &self.0.missing_fields
    }

    /// The full name of the type of an `Any` that the type registry lacks.
    pub fn missing_type(&self) -> Option<&str> {
        self.0.missing_type.as_deref()
    }

    /// Everything that is wrong with a schema. Empty for other kinds of error.
    pub fn problems(&self) -> &[Problem] {
        &self.0.problems
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(record) = self.0.record {
            write!(f, "record {record}: ")?;
        }
        if let Some((line, column)) = self.0.line_and_column {
            write!(f, "{line}:{column}: ")?;
        }
        if let Some(field) = &self.0.field {
            write!(f, "{field}: ")?;
        }
        f.write_str(&self.0.message)?;
        match (self.0.offset, self.path()) {
            (Some(offset), Some(path)) => write!(f, " (at offset {offset}, in {path})"),
            (Some(offset), None) => write!(f, " (at offset {offset})"),
            (None, Some(path)) => write!(f, " (in {path})"),
            (None, None) => Ok(()),
        }
    }
}

/// Reads like a Java stack trace's first line, because `main` and `unwrap` print this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.0.kind.java_exception())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| source as _)
    }
}

impl From<Vec<Problem>> for Error {
    #[cold]
    fn from(problems: Vec<Problem>) -> Self {
        let lines: Vec<String> = problems.iter().map(Problem::to_string).collect();
        let mut error = Self::new(ErrorKind::DescriptorValidation, lines.join("\n"));
        error.0.problems = problems;
        error
    }
}

impl From<io::Error> for Error {
    #[cold]
    fn from(source: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, source.to_string());
        error.0.source = Some(source);
        error
    }
}

impl From<Error> for io::Error {
    fn from(mut error: Error) -> Self {
        error.0.source.take().unwrap_or_else(|| Self::new(io::ErrorKind::InvalidData, error))
    }
}
