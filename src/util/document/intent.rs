//! The purpose of an edit, for the cases in which the edited message does not show it.
//!
//! Setting `retries` to 0 and clearing it give the same message, but not the same file.

use crate::descriptor::FieldDescriptor;
use crate::reflect::ValueRef;
use crate::util::Step;

/// The part of an edit that concerns one value. Each path has only the steps below that value.
#[derive(Clone, Copy)]
pub(super) enum Intent<'a> {
    /// No path leads here, so the text changes only where the message does.
    None,
    Set(&'a [Step]),
    Clear(&'a [Step]),
    /// A mask's sorted paths, and the length of their common prefix that leads to this value.
    Keep(&'a [String], usize),
    /// A redaction. It also removes the values that later ones override, since they were not
    /// judged.
    Redact {
        keeps_unknown: bool,
    },
}

impl Intent<'_> {
    pub(super) fn is_none(self) -> bool {
        matches!(self, Self::None)
    }

    pub(super) fn removes_this(self) -> bool {
        matches!(self, Self::Clear([]))
    }

    pub(super) fn sets_this(self) -> bool {
        matches!(self, Self::Set([]))
    }

    pub(super) fn redacts(self) -> bool {
        matches!(self, Self::Redact { .. })
    }

    /// Whether values that never reach the message are to go, such as those that later ones override.
    pub(super) fn removes_hidden(self) -> bool {
        matches!(self, Self::Keep(..) | Self::Redact { .. })
    }

    /// Whether the edit removes the names and values that the parser skips here.
    pub(super) fn removes_ignored(self) -> bool {
        matches!(self, Self::Keep(..) | Self::Redact { keeps_unknown: false })
    }

    pub(super) fn in_field(self, field: &FieldDescriptor) -> Self {
        match self {
            Self::Keep(paths, len) => {
                let name = field.get_name();
                let leads_here = |path: &String| path[len..].split('.').next() == Some(name);
                let start = paths.iter().position(leads_here).filter(|_| !field.is_extension());
                let rest = &paths[start.unwrap_or(paths.len())..];
                match &rest[..rest.partition_point(leads_here)] {
                    [] => Self::Clear(&[]),
                    [whole] if whole.len() == len + name.len() => Self::None,
                    below => Self::Keep(below, len + name.len() + 1),
                }
            }
            // A path goes from a key straight to its value.
            _ if field.get_containing_type().is_map_entry() && field.get_number() == 2 => self,
            _ => self.after(|step| matches!(step, Step::Field(it) if it == field)),
        }
    }

    pub(super) fn in_element(self, index: usize) -> Self {
        self.after(|step| *step == Step::Each || *step == Step::Index(index))
    }

    pub(super) fn in_entry(self, key: ValueRef<'_>) -> Self {
        self.after(|step| match step {
            Step::Key(wanted) => wanted.as_singular() == Some(key),
            _ => *step == Step::Each,
        })
    }

    pub(super) fn in_any(self) -> Self {
        self.after(|step| matches!(step, Step::Any(_)))
    }

    fn after(self, is_next: impl Fn(&Step) -> bool) -> Self {
        match self {
            Self::Set([step, rest @ ..]) if is_next(step) => Self::Set(rest),
            Self::Clear([step, rest @ ..]) if is_next(step) => Self::Clear(rest),
            Self::Redact { .. } => self,
            _ => Self::None,
        }
    }
}
