//! Detects a field that is given twice in one message, or two members of a oneof.

use crate::descriptor::{FieldDescriptor, OneofDescriptor};
use crate::hash::HashSet;
use crate::reflect::MessageRef;

/// The set of one message's fields that have been given a value, and of their oneofs.
pub(crate) struct Seen {
    /// A bit for each of the first fields and oneofs, which is all that most messages need.
    small: [u64; 4],
    large: Option<Box<HashSet<u64>>>,
}

/// A field's bit and that of its oneof, in the first word of a [`Seen`].
#[derive(Clone, Copy)]
pub(crate) struct Mark(u64);

impl Mark {
    /// The mark of a field whose bits lie beyond the first word. This bit is always set, so
    /// `try_mark` declines.
    const SLOW: u64 = 1;

    pub(crate) fn of(field: &FieldDescriptor) -> Self {
        let own = field_key(field);
        let shared = field.get_real_containing_oneof().map_or(own, oneof_key);
        Self(if own.max(shared) < 64 { 1 << own | 1 << shared } else { Self::SLOW })
    }

    pub(crate) fn is_in_first_word(self) -> bool {
        self.0 != Self::SLOW
    }
}

impl Default for Seen {
    #[inline]
    fn default() -> Self {
        Self { small: [Mark::SLOW, 0, 0, 0], large: None }
    }
}

impl Seen {
    /// The fields that are set in `message`.
    pub(crate) fn of(message: MessageRef<'_>) -> Self {
        let mut seen = Self::default();
        for (field, _) in message.get_all_fields() {
            seen.insert(field_key(field));
            if let Some(oneof) = field.get_real_containing_oneof() {
                seen.insert(oneof_key(oneof));
            }
        }
        seen
    }

    /// The fast path of [`record`](Self::record). If it returns `false`, nothing has changed.
    #[inline]
    pub(crate) fn try_mark(&mut self, Mark(bits): Mark) -> bool {
        let is_new = self.small[0] & bits == 0;
        if is_new {
            self.small[0] |= bits;
        }
        is_new
    }

    /// Undoes a [`try_mark`](Self::try_mark) that returned `true`.
    pub(crate) fn unmark(&mut self, Mark(bits): Mark) {
        self.small[0] &= !bits;
    }

    /// Records that `field` has a value. The error is the message for a field or a oneof that has
    /// one already.
    pub(crate) fn record(&mut self, field: &FieldDescriptor) -> Result<(), String> {
        let oneof = field.get_real_containing_oneof();
        if self.insert(field_key(field)) && oneof.is_none_or(|it| self.insert(oneof_key(it))) {
            return Ok(());
        }
        Err(self.clash(field))
    }

    #[cold]
    fn clash(&self, field: &FieldDescriptor) -> String {
        let name = field.get_full_name();
        let other_member = field.get_real_containing_oneof().and_then(|oneof| {
            let mut members = oneof.get_fields().iter();
            let other_member = members.find(|&it| it != field && self.contains(field_key(it)))?;
            Some((other_member.get_name(), oneof.get_name()))
        });
        match other_member {
            Some((other_member, oneof)) => {
                format!("{name} cannot be set: {other_member} of oneof {oneof} is set")
            }
            None => format!("{name} is already set"),
        }
    }

    #[inline]
    pub(crate) fn has(&self, field: &FieldDescriptor) -> bool {
        self.contains(field_key(field))
    }

    fn contains(&self, key: u64) -> bool {
        match self.small.get((key / 64) as usize) {
            Some(word) => word >> (key % 64) & 1 == 1,
            None => self.large.as_ref().is_some_and(|large| large.contains(&key)),
        }
    }

    /// Adds a field's or a oneof's key to the set, and returns whether it is new.
    #[inline]
    fn insert(&mut self, key: u64) -> bool {
        match self.small.get_mut((key / 64) as usize) {
            Some(word) => std::mem::replace(word, *word | 1 << (key % 64)) >> (key % 64) & 1 == 0,
            None => self.insert_large(key),
        }
    }

    #[cold]
    fn insert_large(&mut self, key: u64) -> bool {
        self.large.get_or_insert_default().insert(key)
    }
}

#[inline]
fn field_key(field: &FieldDescriptor) -> u64 {
    match field.is_extension() {
        true => 1 << 36 | u64::from(field.get_number()),
        false => 2 * field.get_index() as u64 + 1,
    }
}

#[inline]
fn oneof_key(oneof: &OneofDescriptor) -> u64 {
    2 * oneof.get_index() as u64 + 2
}
