//! Finding the required fields that a message lacks.

use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::message::ParseOptions;
use crate::message::value::{Items, ListRef, MessageRef, Source, ValueRef};
use crate::{Error, ErrorKind, Result, stack};

/// An error lists paths until it has this many, or this many bytes of them.
const LISTED_PATHS: usize = 100;
const LISTED_BYTES: usize = 8192;

type FieldAt<'a> = (&'a FieldDescriptor, Option<usize>);

impl ValueRef<'_> {
    /// Whether no message in this value lacks a required field.
    pub(crate) fn is_initialized(self) -> bool {
        match self {
            Self::Message(message) => stack::descend(|| message.is_initialized()),
            Self::List(list) => {
                list.known_initialized().unwrap_or_else(|| list.iter().all(Self::is_initialized))
            }
            _ => true,
        }
    }
}

impl ListRef<'_> {
    fn known_initialized(self) -> Option<bool> {
        match self.items {
            Items::Arena(arena, _) => arena.is_initialized().then_some(true),
            Items::Object(list) => list.is_initialized(self.field),
            Items::Map(map) => map.is_initialized(self.field.entry_fields().1),
            _ => None,
        }
    }
}

impl<'a> MessageRef<'a> {
    /// Whether every required field is set, in this message and in all below it.
    #[doc(alias = "isInitialized")]
    #[inline]
    pub fn is_initialized(self) -> bool {
        self.is_surely_initialized() || self.lacks_nothing()
    }

    /// The path of each required field that is not set, such as `parts[1].id`.
    #[doc(alias = "findInitializationErrors")]
    pub fn find_initialization_errors(self) -> Vec<String> {
        let mut paths = Vec::new();
        self.visit_missing(&mut Vec::new(), &mut |path| paths.push(spell(path)));
        paths
    }

    /// Fails if a required field is not set. The error lists the first hundred or so.
    #[inline]
    pub fn check_initialized(self) -> Result<()> {
        if self.is_initialized() { Ok(()) } else { Err(self.uninitialized_error()) }
    }

    #[cold]
    pub(crate) fn uninitialized_error(self) -> Error {
        let (listed, text) = self.list_missing();
        Error::uninitialized(listed, &text)
    }

    /// The first paths, and a text that has them and the number of the others.
    pub(crate) fn list_missing(self) -> (Vec<String>, String) {
        let (mut listed, mut bytes, mut others) = (Vec::new(), 0, 0_u64);
        self.visit_missing(&mut Vec::new(), &mut |path| {
            if listed.len() < LISTED_PATHS && bytes < LISTED_BYTES {
                let path = spell(path);
                bytes += path.len();
                listed.push(path);
            } else {
                others += 1;
            }
        });
        let text = listed.join(", ");
        (listed, if others == 0 { text } else { format!("{text}, and {others} more") })
    }

    #[inline]
    fn is_surely_initialized(self) -> bool {
        !self.descriptor.may_lack_required()
            || matches!(self.source, Source::Arena(arena, _) if arena.is_initialized())
    }

    fn lacks_nothing(self) -> bool {
        let check = || {
            self.own_missing().next().is_none()
                && self
                    .may_lack_below()
                    .all(|(field, value)| self.field_lacks_nothing(field, value))
        };
        let initialized = self.storage().and_then(|storage| storage.initialized());
        initialized.map_or_else(check, |it| it.or_check(check))
    }

    fn field_lacks_nothing(self, field: &FieldDescriptor, value: ValueRef<'_>) -> bool {
        let (storage, check) =
            (self.storage().filter(|_| !field.is_extension()), || value.is_initialized());
        let initialized = storage.and_then(|storage| storage.field_initialized(field.rank()));
        initialized.map_or_else(check, |it| it.or_check(check))
    }

    fn own_missing(self) -> impl Iterator<Item = &'a FieldDescriptor> {
        let own = if self.descriptor.has_required() { self.descriptor.get_fields() } else { &[] };
        own.iter().filter(move |field| field.is_required() && self.get(field).is_none())
    }

    fn may_lack_below(self) -> impl Iterator<Item = (&'a FieldDescriptor, ValueRef<'a>)> {
        // A map's entry always has its value, which is the empty message if none is set.
        let entry_value =
            self.descriptor.fields_by_rank().last().filter(|_| self.descriptor.is_map_entry());
        let unset = entry_value.filter(|it| self.get(it).is_none()).map(|it| (it, self.read(it)));
        (self.get_all_fields().chain(unset)).filter(|(field, _)| {
            field.get_message_type().is_some_and(Descriptor::may_lack_required)
        })
    }

    /// Java's order: the message's own fields as declared, then its children by number.
    fn visit_missing(self, path: &mut Vec<FieldAt<'a>>, visit: &mut dyn FnMut(&[FieldAt<'a>])) {
        if self.is_surely_initialized() {
            return;
        }
        for field in self.own_missing() {
            path.push((field, None));
            visit(path);
            path.pop();
        }
        for (field, value) in self.may_lack_below() {
            let mut visit_child = |index, child: ValueRef<'a>| {
                path.push((field, index));
                if let ValueRef::Message(child) = child {
                    stack::descend(|| child.visit_missing(path, visit));
                }
                path.pop();
            };
            match value {
                ValueRef::List(list) => {
                    list.iter().enumerate().for_each(|(at, one)| visit_child(Some(at), one));
                }
                _ => visit_child(None, value),
            }
        }
    }
}

impl ParseOptions<'_> {
    #[inline]
    pub(crate) fn check_required(&self, parsed: MessageRef<'_>) -> Result<()> {
        if self.allow_partial {
            return Ok(());
        }
        parsed
            .check_initialized()
            .map_err(|error| error.with_kind(ErrorKind::InvalidProtocolBuffer))
    }
}

fn spell(path: &[FieldAt<'_>]) -> String {
    let steps: Vec<_> = path.iter().map(|(field, index)| field.path_step(*index)).collect();
    steps.join(".")
}
