//! What the parser needs to know of each field, worked out once.

use super::read_quickly::{self, Route};
use super::write::labels;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::readable::{Label, Mark, Tag};

/// A field as a member of an object.
pub(crate) struct Member {
    pub(super) label: Label,
    pub(super) mark: Mark,
    pub(super) rank: usize,
    /// What `route` writes before a value.
    pub(super) tag: Tag,
    pub(super) route: Route,
}

impl Member {
    /// The members of a type, by rank.
    #[inline(always)]
    pub(super) fn all_of(message_type: &Descriptor) -> &[Self] {
        message_type.caches().json_members.get_or_init(|| {
            let fields = message_type.fields_by_rank().iter().zip(labels(message_type));
            fields.map(|(field, label)| Self::new(field, *label)).collect()
        })
    }

    fn new(field: &FieldDescriptor, label: Option<Label>) -> Self {
        let (mark, (wire_type, route)) = (Mark::of(field), read_quickly::route_of(field));
        Self {
            // Inside an `Any`, that name is not the field's.
            label: label.filter(|_| field.get_json_name() != "@type").unwrap_or(Label::NEVER),
            mark: mark.unwrap_or_default(),
            rank: field.rank(),
            tag: Tag::new(field.get_number(), wire_type),
            route: if mark.is_some() { route } else { read_quickly::NO_ROUTE },
        }
    }

    #[inline(always)]
    pub(super) fn field<'d>(&self, owner: &'d Descriptor) -> &'d FieldDescriptor {
        &owner.fields_by_rank()[self.rank]
    }
}
