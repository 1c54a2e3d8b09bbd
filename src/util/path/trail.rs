//! The current path of a traversal, as a linked list on the stack, which allocates only when it is
//! turned into a [`FieldPath`].

use super::{FieldPath, Step};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::reflect::ValueRef;

/// A [`Step`], borrowed.
#[derive(Clone, Copy)]
pub(in crate::util) enum StepRef<'a> {
    Field(&'a FieldDescriptor),
    Index(usize),
    Key(ValueRef<'a>),
    Any(&'a Descriptor),
}

/// The path from the root to the value that is being visited: its last step, and its parent's
/// trail.
#[derive(Clone, Copy)]
pub(in crate::util) struct Trail<'a> {
    root: &'a Descriptor,
    last: Option<(&'a Trail<'a>, StepRef<'a>)>,
    /// How many `Any`s the trail has entered.
    pub(in crate::util) anys: u32,
    /// About how many bytes the path takes to print, counting each step as eight at the least.
    pub(in crate::util) len: usize,
}

impl<'a> Trail<'a> {
    pub(in crate::util) fn root(root: &'a Descriptor) -> Self {
        Self { root, last: None, anys: 0, len: 0 }
    }

    pub(in crate::util) fn then(&'a self, step: StepRef<'a>) -> Self {
        let anys = self.anys + u32::from(matches!(step, StepRef::Any(_)));
        let len = match step {
            StepRef::Field(field) => field.get_name().len(),
            StepRef::Key(ValueRef::String(key)) => key.len(),
            StepRef::Any(content_type) => content_type.get_full_name().len(),
            _ => 0,
        };
        Self { root: self.root, last: Some((self, step)), anys, len: self.len + len.max(8) }
    }

    /// The steps, innermost first.
    pub(in crate::util) fn steps_back(&self) -> impl Iterator<Item = StepRef<'a>> {
        std::iter::successors(self.last, |(parent, _)| parent.last).map(|(_, step)| step)
    }

    pub(in crate::util) fn to_path(self) -> FieldPath {
        let owned = |step| match step {
            StepRef::Field(field) => Step::Field(FieldDescriptor::clone(field)),
            StepRef::Index(index) => Step::Index(index),
            StepRef::Key(key) => Step::Key(key.to_value()),
            StepRef::Any(content_type) => Step::Any(Descriptor::clone(content_type)),
        };
        let mut steps: Vec<_> = self.steps_back().map(owned).collect();
        steps.reverse();
        FieldPath::new(self.root, steps, None)
    }

    /// Whether `path` names this place. A `[*]` matches any index or key.
    pub(in crate::util) fn is_at(&self, path: &FieldPath) -> bool {
        let mut ours = self.steps_back();
        let is_same = |step: &Step| match (step, ours.next()) {
            (Step::Field(theirs), Some(StepRef::Field(ours))) => theirs == ours,
            (Step::Any(theirs), Some(StepRef::Any(ours))) => theirs == ours,
            (Step::Index(theirs), Some(StepRef::Index(ours))) => *theirs == ours,
            (Step::Key(theirs), Some(StepRef::Key(ours))) => theirs.as_singular() == Some(ours),
            (Step::Each, Some(StepRef::Index(_) | StepRef::Key(_))) => true,
            _ => false,
        };
        path.steps.iter().rev().all(is_same) && ours.next().is_none()
    }
}
