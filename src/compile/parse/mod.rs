//! Parses the text of one file into its proto. Type names are not resolved yet, nor options
//! interpreted.

mod comments;
mod enums;
mod field;
mod file;
mod lexer;
mod literal;
mod message;
mod options;
mod outline;
mod parser;
mod ranges;

pub(super) use lexer::Position;
pub(super) use options::{NamePart, Setting, Value};
pub use outline::Outline;

use self::parser::Parser;

use crate::Problem;
use crate::descriptor::proto::{FileDescriptorProto, SourceCodeInfo};

/// How much source info to record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Bare,
    /// The locations and comments that protoc records.
    SourceInfo,
    /// Those, and locations for the entry types of maps, at which their problems are reported.
    Diagnostic,
}

/// The result of parsing one file.
pub(super) struct ParsedFile {
    /// The file's declarations. Their options are in `settings`, apart from `map_entry`.
    pub(super) proto: FileDescriptorProto,
    pub(super) settings: Vec<Setting>,
    pub(super) source_info: Option<SourceCodeInfo>,
}

pub(super) fn parse(
    name: &str,
    source: &[u8],
    detail: Detail,
    allows_map_entries: bool,
) -> Result<ParsedFile, Vec<Problem>> {
    let mut parser = Parser::new(source, detail);
    parser.allows_map_entries = allows_map_entries;
    let mut proto = FileDescriptorProto { name: Some(name.to_owned()), ..Default::default() };
    if parser.file(&mut proto).is_err() || !parser.lexer.errors.is_empty() {
        let errors = parser.lexer.errors.into_iter();
        return Err(errors.map(|(at, message)| at.problem(name, name, message)).collect());
    }
    let source_info =
        parser.locations.map(|location| SourceCodeInfo { location, ..Default::default() });
    Ok(ParsedFile { proto, settings: parser.settings, source_info })
}

impl Position {
    pub(super) fn problem(self, file: &str, element: &str, message: String) -> Problem {
        Problem::new(file, element, message).at((self.line + 1, self.column.saturating_add(1)))
    }
}
