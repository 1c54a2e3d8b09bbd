//! The table that takes a field's tag to its column.

use std::collections::HashMap;

/// The route of each of a message's tags.
#[derive(Default)]
pub(crate) struct Routes {
    /// The routes of the tags below [`Self::LOW_TAGS`], indexed by tag.
    low: Vec<Route>,
    high: HashMap<u32, Route>,
    /// The fast path of each low tag, if it has one.
    direct: Vec<Option<Direct>>,
}

/// Where the values of one tag go.
#[derive(Clone, Copy, Default)]
pub(crate) struct Route {
    pub(crate) target: Target,
    /// A bit for the field's oneof, or zero. Past 32 oneofs share bits, which only sends some rows
    /// through the runtime's parser.
    pub(crate) oneof: u32,
}

/// The fast path's route: that of a singular field which is neither required nor in a oneof, and
/// whose column holds its value unconverted.
#[derive(Clone, Copy)]
pub(crate) struct Direct {
    pub(crate) column: u16,
    pub(crate) has_presence: bool,
    pub(crate) form: Form,
}

/// How the fast path reads and stores a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Bool,
    Varint32,
    Varint64,
    Fixed32,
    Fixed64,
    Bytes,
    String,
}

/// The column that a tag's values go to.
#[derive(Clone, Copy, Default)]
pub(crate) enum Target {
    #[default]
    Unknown,
    /// The field is known, but the options leave its column out.
    Skipped,
    Column(u32),
    /// The packed form of the list at this index.
    Packed(u32),
}

impl Routes {
    /// The tags of field numbers below 256, which nearly all fields have, are below this.
    const LOW_TAGS: u32 = 1 << 11;

    pub(super) fn insert(&mut self, tag: u32, route: Route, direct: Option<Direct>) {
        if tag < Self::LOW_TAGS {
            self.direct.resize(self.direct.len().max(tag as usize + 1), None);
            self.direct[tag as usize] = direct.filter(|_| route.oneof == 0);
            self.low.resize(self.low.len().max(tag as usize + 1), Route::default());
            self.low[tag as usize] = route;
        } else {
            self.high.insert(tag, route);
        }
    }

    #[inline]
    pub(crate) fn direct(&self, tag: u32) -> Option<Direct> {
        *self.direct.get(tag as usize)?
    }

    #[inline]
    pub(crate) fn get(&self, tag: u32) -> Route {
        self.low.get(tag as usize).or_else(|| self.high.get(&tag)).copied().unwrap_or_default()
    }
}
