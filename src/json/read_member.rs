//! What the parser needs to know of each field, worked out once.

use super::read_fast::{self, FastPath};
use super::read_store::Store;
use super::write_fast::padded_json_name;
use crate::descriptor::{Descriptor, FieldDescriptor, cached};
use crate::textual::{Mark, PaddedName, Tag};
use crate::well_known::recognize::WellKnown;

/// A type's fields as the members of an object.
pub(crate) struct Members {
    pub(super) by_rank: Box<[Member]>,
    /// Whether every field can be put straight into a builder.
    pub(super) is_flat: bool,
}

pub(super) struct Member {
    pub(super) padded_name: PaddedName,
    pub(super) mark: Mark,
    rank: usize,
    /// What `fast_path` writes before a value.
    pub(super) tag: Tag,
    pub(super) fast_path: FastPath,
    pub(super) store: Option<Store>,
}

impl Members {
    #[inline]
    pub(super) fn of(message_type: &Descriptor) -> &Self {
        message_type.cache().get_or_init(|| Self::new(message_type))
    }

    fn new(message_type: &Descriptor) -> Self {
        let by_rank: Box<[_]> = message_type.fields_by_rank().iter().map(Member::new).collect();
        let is_stored = |member: &Member| member.store.is_some() && member.mark.is_in_first_word();
        let is_flat = WellKnown::of(message_type).is_none() && by_rank.iter().all(is_stored);
        Self { by_rank, is_flat }
    }
}

impl Member {
    fn new(field: &FieldDescriptor) -> Self {
        let (wire_type, fast_path) = read_fast::of(field);
        Self {
            // Inside an `Any`, "@type" is not the field's name. A sensitive field takes the slow
            // path too, where the reader notes it.
            padded_name: padded_json_name(field)
                .filter(|_| field.get_json_name() != "@type" && !field.is_sensitive())
                .unwrap_or(PaddedName::NEVER),
            mark: Mark::of(field),
            rank: field.rank(),
            tag: Tag::new(field.get_number(), wire_type),
            fast_path,
            store: Store::of(field),
        }
    }

    #[inline]
    pub(super) fn field<'d>(&self, owner: &'d Descriptor) -> &'d FieldDescriptor {
        &owner.fields_by_rank()[self.rank]
    }
}

cached!(JsonReader: Members);
