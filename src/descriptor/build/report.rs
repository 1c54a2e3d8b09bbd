//! Collects the problems of one file.

use crate::Problem;
use crate::descriptor::GenericDescriptor;
use crate::descriptor::proto::FileDescriptorProto;
use crate::descriptor::source::SourceIndex;

/// An element at which a problem can be reported.
pub(crate) trait Culprit<'a>: Copy {
    fn full_name(self) -> &'a str;

    /// The element's path in source info.
    fn path(self) -> Vec<i32>;
}

impl<'a, D: Into<GenericDescriptor<'a>> + Copy> Culprit<'a> for D {
    fn full_name(self) -> &'a str {
        self.into().get_full_name()
    }

    fn path(self) -> Vec<i32> {
        self.into().source_path()
    }
}

impl<'a> Culprit<'a> for &'a FileDescriptorProto {
    fn full_name(self) -> &'a str {
        self.name()
    }

    fn path(self) -> Vec<i32> {
        Vec::new()
    }
}

pub(crate) struct Report<'a> {
    file: &'a FileDescriptorProto,
    locations: SourceIndex,
    problems: Vec<Problem>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(file: &'a FileDescriptorProto) -> Self {
        Self { file, locations: SourceIndex::default(), problems: Vec::new() }
    }

    /// Blames the `part` of `culprit`, which continues its path in source info.
    #[cold]
    pub(crate) fn add<'c>(
        &mut self,
        culprit: impl Culprit<'c>,
        part: &[i32],
        message: impl Into<String>,
    ) {
        let mut path = culprit.path();
        path.extend(part);
        let problem = Problem::new(self.file.name(), culprit.full_name(), message).at_path(path);
        self.problems.push(self.locations.place(self.file, problem));
    }

    pub(crate) fn finish(&mut self) -> Result<(), Vec<Problem>> {
        self.problems.sort_by_key(|problem| (problem.line(), problem.column()));
        if self.problems.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.problems)) }
    }
}
