//! Collects the problems of one file.

use crate::Problem;
use crate::descriptor::GenericDescriptor;
use crate::descriptor::proto::FileDescriptorProto;
use crate::descriptor::source::SourceIndex;

/// An element at which a problem can be reported.
pub(crate) trait Culprit {
    fn full_name(&self) -> &str;

    /// The element's path in source info.
    fn path(&self) -> Vec<i32>;
}

impl Culprit for GenericDescriptor<'_> {
    fn full_name(&self) -> &str {
        self.get_full_name()
    }

    fn path(&self) -> Vec<i32> {
        self.source_path()
    }
}

impl Culprit for &FileDescriptorProto {
    fn full_name(&self) -> &str {
        self.name()
    }

    fn path(&self) -> Vec<i32> {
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
    pub(crate) fn add(&mut self, culprit: impl Culprit, part: &[i32], message: impl Into<String>) {
        let mut path = culprit.path();
        path.extend(part);
        let mut problem = Problem::new(self.file.name(), culprit.full_name(), message);
        if let Some(location) = self.locations.find_nearest(self.file, &path) {
            problem = problem.at(location.start());
        }
        self.problems.push(problem.at_path(path));
    }

    pub(crate) fn finish(mut self) -> Result<(), Vec<Problem>> {
        self.problems.sort_by_key(|problem| (problem.line(), problem.column()));
        if self.problems.is_empty() { Ok(()) } else { Err(self.problems) }
    }
}
