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

/// Whose verdicts count. protoc refuses much that Java builds, and programs count on Java.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rules {
    Protoc,
    Java,
    /// Java's, and a name is looked for in each outer scope, as by Confluent's schema registry.
    #[cfg_attr(not(feature = "compile"), allow(dead_code))]
    Registry,
}

pub(crate) struct Report<'a> {
    pub(super) rules: Rules,
    /// The first fault that only protoc would refuse, under Java's rules.
    pub(in crate::descriptor) waived: Option<Problem>,
    file: &'a FileDescriptorProto,
    locations: SourceIndex,
    problems: Vec<Problem>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(file: &'a FileDescriptorProto, rules: Rules) -> Self {
        Self { rules, waived: None, file, locations: SourceIndex::default(), problems: Vec::new() }
    }

    /// Blames the `part` of `culprit`, which continues its path in source info.
    #[cold]
    pub(crate) fn add<'c>(
        &mut self,
        culprit: impl Culprit<'c>,
        part: &[i32],
        message: impl Into<String>,
    ) {
        let problem = self.problem(culprit, part, message.into());
        self.problems.push(problem);
    }

    /// [`add`](Self::add) for a fault that Java lets through.
    #[cold]
    pub(crate) fn add_for_protoc<'c>(
        &mut self,
        culprit: impl Culprit<'c>,
        part: &[i32],
        message: impl Into<String>,
    ) {
        match self.rules {
            Rules::Protoc => self.add(culprit, part, message),
            _ if self.waived.is_some() => {}
            _ => self.waived = Some(self.problem(culprit, part, message.into())),
        }
    }

    fn problem<'c>(&self, culprit: impl Culprit<'c>, part: &[i32], message: String) -> Problem {
        let mut path = culprit.path();
        path.extend(part);
        let problem = Problem::new(self.file.name(), culprit.full_name(), message).at_path(path);
        self.locations.place(self.file, problem)
    }

    pub(crate) fn finish(&mut self) -> Result<(), Vec<Problem>> {
        self.problems.sort_by_key(|problem| (problem.line(), problem.column()));
        if self.problems.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.problems)) }
    }
}
