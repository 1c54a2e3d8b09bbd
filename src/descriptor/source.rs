//! Where an element is declared, and the comments around it.

use std::sync::OnceLock;

use super::GenericDescriptor;
use super::proto::FileDescriptorProto;
use super::proto::source_code_info::Location;
use crate::Problem;

/// The field numbers of `descriptor.proto`, of which the paths in source info are made.
pub(crate) mod tag {
    /// The name of a file or of any element in it.
    pub(crate) const NAME: i32 = 1;

    macro_rules! tags {
        ($($module:ident { $($name:ident = $number:literal),* })*) => {
            // Only the compiler needs them all.
            $(#[cfg_attr(not(feature = "compile"), allow(dead_code))]
            pub(crate) mod $module {
                $(pub(crate) const $name: i32 = $number;)*
            })*
        };
    }

    tags! {
        file {
            PACKAGE = 2, DEPENDENCY = 3, MESSAGE = 4, ENUM = 5, SERVICE = 6, EXTENSION = 7,
            OPTIONS = 8, PUBLIC_DEPENDENCY = 10, WEAK_DEPENDENCY = 11, SYNTAX = 12,
            OPTION_DEPENDENCY = 15
        }
        message {
            FIELD = 2, NESTED = 3, ENUM = 4, EXTENSION_RANGE = 5, EXTENSION = 6, OPTIONS = 7,
            ONEOF = 8, RESERVED_RANGE = 9, RESERVED_NAME = 10
        }
        range { START = 1, END = 2, OPTIONS = 3 }
        field {
            EXTENDEE = 2, NUMBER = 3, LABEL = 4, TYPE = 5, TYPE_NAME = 6, DEFAULT = 7, OPTIONS = 8,
            JSON_NAME = 10
        }
        oneof { OPTIONS = 2 }
        enum_type { VALUE = 2, OPTIONS = 3, RESERVED_RANGE = 4, RESERVED_NAME = 5 }
        enum_value { NUMBER = 2, OPTIONS = 3 }
        service { METHOD = 2, OPTIONS = 3 }
        method { INPUT = 2, OUTPUT = 3, OPTIONS = 4, CLIENT_STREAMING = 5, SERVER_STREAMING = 6 }
    }
}

/// The span and comments of a declaration.
///
/// Lines and columns count from 1, and a tab moves to the next multiple of 8 columns. Comments come
/// without their markers, but with the space after the marker and with their line ends.
#[derive(Clone, Copy, Debug)]
pub struct SourceLocation<'a>(&'a Location);

impl<'a> SourceLocation<'a> {
    /// The line and column of the first character.
    pub fn start(self) -> (u32, u32) {
        (self.span_at(0), self.span_at(1))
    }

    /// The line and column just after the last character.
    pub fn end(self) -> (u32, u32) {
        // A span on one line leaves the second line number out.
        match self.0.span.len() {
            3 => (self.span_at(0), self.span_at(2)),
            _ => (self.span_at(2), self.span_at(3)),
        }
    }

    /// The comment directly above the declaration.
    pub fn leading_comments(self) -> Option<&'a str> {
        self.0.leading_comments.as_deref()
    }

    /// The comment after the declaration, or after its opening brace.
    pub fn trailing_comments(self) -> Option<&'a str> {
        self.0.trailing_comments.as_deref()
    }

    /// The comments above the declaration that blank lines set apart from it.
    pub fn leading_detached_comments(self) -> &'a [String] {
        &self.0.leading_detached_comments
    }

    fn span_at(self, index: usize) -> u32 {
        self.0.span.get(index).map_or(0, |&value| value.max(0) as u32) + 1
    }
}

/// The positions of a file's locations, sorted by path on first use.
#[derive(Default)]
pub(crate) struct SourceIndex(OnceLock<Box<[usize]>>);

impl SourceIndex {
    /// The first location with `path` in `file`, which must be the same each time.
    pub(crate) fn find<'a>(
        &self,
        file: &'a FileDescriptorProto,
        path: &[i32],
    ) -> Option<SourceLocation<'a>> {
        let locations = &file.source_code_info.as_ref()?.location;
        let sorted = self.0.get_or_init(|| {
            let mut positions: Box<[usize]> = (0..locations.len()).collect();
            positions.sort_by_key(|&position| &locations[position].path);
            positions
        });
        let first = sorted.partition_point(|&position| locations[position].path.as_slice() < path);
        let location = &locations[*sorted.get(first)?];
        (location.path == path).then_some(SourceLocation(location))
    }

    /// Gives `problem` the line and column of its path, or else of the closest element around it.
    pub(crate) fn place(&self, file: &FileDescriptorProto, problem: Problem) -> Problem {
        let path = problem.path();
        let find = |path: &[i32]| self.find(file, path);
        // A field has a location for its type or for its type's name, whichever it spells.
        let type_name = || match path {
            [field @ .., tag::field::TYPE] if path.len() % 2 == 1 => {
                find(&[field, &[tag::field::TYPE_NAME]].concat())
            }
            _ => None,
        };
        let around = || (0..path.len()).rev().find_map(|len| find(&path[..len]));
        match find(path).or_else(type_name).or_else(around) {
            Some(location) => problem.at(location.start()),
            None => problem,
        }
    }
}

impl<'a> GenericDescriptor<'a> {
    /// The place and comments of the declaration, if the file has source info.
    ///
    /// The comments of a file are those of its `syntax` or `edition` line.
    pub fn get_source_location(self) -> Option<SourceLocation<'a>> {
        let file = &*self.get_file().0;
        let find = |path: &[i32]| file.source_index.find(&file.proto, path);
        match self {
            Self::File(_) => find(&[tag::file::SYNTAX]).or_else(|| find(&[])),
            Self::EnumValue(value) if value.get_index().is_none() => None,
            _ => find(&self.source_path()),
        }
    }

    /// The field numbers and indices that lead from the file's proto to this element's.
    pub(crate) fn source_path(self) -> Vec<i32> {
        let in_scope = |scope: Option<&'a _>, nested_tag, top_tag| match scope {
            Some(message) => (Self::Message(message), nested_tag),
            None => (Self::File(self.get_file()), top_tag),
        };
        let ((parent, list), index) = match self {
            Self::File(_) => return Vec::new(),
            Self::Message(it) => (
                in_scope(it.get_containing_type(), tag::message::NESTED, tag::file::MESSAGE),
                it.get_index(),
            ),
            Self::Field(it) if it.is_extension() => (
                in_scope(it.get_extension_scope(), tag::message::EXTENSION, tag::file::EXTENSION),
                it.get_index(),
            ),
            Self::Field(it) => {
                ((it.get_containing_type().into(), tag::message::FIELD), it.get_index())
            }
            Self::Oneof(it) => {
                ((it.get_containing_type().into(), tag::message::ONEOF), it.get_index())
            }
            Self::Enum(it) => (
                in_scope(it.get_containing_type(), tag::message::ENUM, tag::file::ENUM),
                it.get_index(),
            ),
            Self::EnumValue(it) => {
                ((it.get_type().into(), tag::enum_type::VALUE), it.get_index().unwrap_or(0))
            }
            Self::Service(it) => ((it.get_file().into(), tag::file::SERVICE), it.get_index()),
            Self::Method(it) => ((it.get_service().into(), tag::service::METHOD), it.get_index()),
        };
        let mut path = parent.source_path();
        path.extend([list, index as i32]);
        path
    }
}
