//! The names of elements. Those of one file lie in one string, which saves an allocation for each.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// Where a full name and its last part are in a string of names.
#[derive(Clone, Copy, Default)]
pub(super) struct NameSpan {
    start: usize,
    short_start: usize,
    end: usize,
}

impl NameSpan {
    /// Appends to `names` the full name of `short` in `scope`, which is there already or empty.
    pub(super) fn append(names: &mut String, scope: Self, short: &str) -> Self {
        let start = names.len();
        if scope.start < scope.end {
            names.extend_from_within(scope.start..scope.end);
            names.push('.');
        }
        let short_start = names.len();
        names.push_str(short);
        Self { start, short_start, end: names.len() }
    }

    /// Appends a name that is in no scope.
    pub(super) fn append_bare(names: &mut String, name: &str) -> Self {
        Self::append(names, Self::default(), name)
    }

    #[inline]
    pub(super) fn full(self, names: &str) -> &str {
        &names[self.start..self.end]
    }

    #[inline]
    pub(super) fn short(self, names: &str) -> &str {
        &names[self.short_start..self.end]
    }

    /// The full name of the enclosing message or package.
    pub(super) fn scope(self, names: &str) -> &str {
        &names[self.start..self.short_start.saturating_sub(1).max(self.start)]
    }
}

/// A full name that knows where its last part starts. It is compared and hashed as that full name.
#[derive(Clone)]
pub(super) struct Name {
    pub(super) names: Arc<str>,
    pub(super) span: NameSpan,
}

impl Name {
    /// A name with a string of its own.
    pub(super) fn new(scope: &str, short: &str) -> Self {
        let names: Arc<str> = join(scope, short).into();
        let end = names.len();
        Self { names, span: NameSpan { start: 0, short_start: end - short.len(), end } }
    }

    #[inline]
    pub(super) fn short(&self) -> &str {
        self.span.short(&self.names)
    }
}

/// The full name of `short` in `scope`.
pub(super) fn join(scope: &str, short: &str) -> String {
    [scope, if scope.is_empty() { "" } else { "." }, short].concat()
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.span.full(&self.names)
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

/// The getters of a descriptor whose node has a `name` and an `index`.
macro_rules! name_and_index {
    ($(#[$name:meta])* get_name, $(#[$full_name:meta])* get_full_name, $(#[$index:meta])* get_index,) => {
        $(#[$name])*
        #[doc(alias = "getName")]
        #[inline]
        pub fn get_name(&self) -> &str {
            self.0.name.short()
        }

        $(#[$full_name])*
        #[doc(alias = "getFullName")]
        #[inline]
        pub fn get_full_name(&self) -> &str {
            &self.0.name
        }

        $(#[$index])*
        #[doc(alias = "getIndex")]
        #[inline]
        pub fn get_index(&self) -> usize {
            self.0.index as usize
        }
    };
}
pub(super) use name_and_index;
