//! A field's entry in the parser's table for its type.

use std::num::NonZeroUsize;

use super::reader::Reader;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::fast_path::Attempt;
use crate::textual::{Mark, PaddedName, Tag, Window};

/// The data that the parser needs for one field, computed once for its type.
pub(super) struct Member {
    pub(super) padded_name: PaddedName,
    pub(super) mark: Mark,
    pub(super) rank: usize,
    /// The tag that `fast_path` writes before a value.
    pub(super) tag: Tag,
    pub(super) fast_path: FastPath,
    pub(super) store: Option<Store>,
}

impl Member {
    #[inline]
    pub(super) fn field<'d>(&self, owner: &'d Descriptor) -> &'d FieldDescriptor {
        &owner.fields_by_rank()[self.rank]
    }
}

/// A function that translates one member's value, and returns the input after it. If it declines or
/// fails, it has written nothing.
pub(super) type FastPath =
    for<'a> fn(&mut Reader<'a, '_>, &Member, &Descriptor, &'a [u8]) -> Attempt<&'a [u8]>;

/// The way to read a singular value straight into a builder.
#[derive(Clone, Copy)]
pub(super) enum Store {
    /// A number or a bool, with the function that returns its bits and its length in the input.
    Number(fn(&Window) -> Option<(u64, NonZeroUsize)>),
    String,
    Enum,
}
