//! Shows stock reflection a field of a well-known type as rust-protobuf's struct.
//!
//! protobuf-json-mapping knows `Timestamp` and the rest by their Rust type, and would print ours as
//! ordinary messages. So ours do not implement `MessageFull`, and a field's accessor lends a
//! converted copy. A copy that is lent mutably cannot be folded back into a public field, so those
//! two calls panic, as stock reflection does on any call that it cannot serve.

use std::any::Any;
use std::cell::Cell;
use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

use once_cell::race::OnceBox;
use protobuf::MessageFull;
use protobuf::reflect::rt::FieldAccessor;
use protobuf::reflect::rt::v2::make_oneof_message_has_get_mut_set_accessor;

use super::{builder_of, unchecked_call};
use crate::descriptor::FieldDescriptor;
use crate::message::generated::map::Map;
use crate::message::generated::special::SpecialFields;
use crate::reflect::{BuilderExt, GeneratedMessage, IntoValue};

pub(crate) mod sealed {
    use super::*;

    /// A well-known type of which rust-protobuf has a struct too.
    pub trait HasStockType: GeneratedMessage + From<Self::Stock> + IntoValue<'static> {
        /// That struct.
        type Stock: MessageFull + From<Self>;

        /// The message's `special_fields`.
        fn special(&self) -> &WellKnownSpecialFields;
    }
}
use sealed::HasStockType;

/// The `special_fields` of a well-known type: the usual ones, and the copies that have been lent.
#[derive(Default)]
pub struct WellKnownSpecialFields {
    special: SpecialFields,
    lent: OnceBox<Lent>,
}

/// The copy of a message, and that of the list which it starts.
#[derive(Default)]
struct Lent {
    message: Mutex<Option<StockCopy>>,
    list: Mutex<Option<StockCopy>>,
}

struct StockCopy {
    /// The source in the binary format. Its fields are public, so an edit shows only here.
    encoded: Vec<u8>,
    copy: Arc<dyn Any + Send + Sync>,
}

impl WellKnownSpecialFields {
    /// Nothing.
    pub const fn new() -> Self {
        Self { special: SpecialFields::new(), lent: OnceBox::new() }
    }

    fn lent(&self) -> &Lent {
        self.lent.get_or_init(Box::default)
    }
}

impl Clone for WellKnownSpecialFields {
    #[inline]
    fn clone(&self) -> Self {
        self.special.clone().into()
    }
}

impl<T: Into<SpecialFields>> From<T> for WellKnownSpecialFields {
    #[inline]
    fn from(special: T) -> Self {
        Self { special: special.into(), lent: OnceBox::new() }
    }
}

impl Deref for WellKnownSpecialFields {
    type Target = SpecialFields;

    #[inline]
    fn deref(&self) -> &SpecialFields {
        &self.special
    }
}

impl DerefMut for WellKnownSpecialFields {
    #[inline]
    fn deref_mut(&mut self) -> &mut SpecialFields {
        &mut self.special
    }
}

impl fmt::Debug for WellKnownSpecialFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.special.fmt(f)
    }
}

/// The copy of `source` in `slot`, which lies in its first message and serves no other source.
fn lend<'a, W: HasStockType>(
    slot: &'a Mutex<Option<StockCopy>>,
    source: &'a [W],
) -> &'a Vec<W::Stock> {
    let mut encoded = Vec::new();
    for message in source {
        let bytes = message.as_message_ref().to_byte_array();
        encoded.extend(bytes.len().to_le_bytes().into_iter().chain(bytes));
    }
    let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
    slot.take_if(|stale| stale.encoded != encoded);
    let StockCopy { copy, .. } = slot.get_or_insert_with(|| {
        let copy: Vec<W::Stock> = source.iter().map(|message| message.clone().into()).collect();
        StockCopy { encoded, copy: Arc::new(copy) }
    });
    let copy = std::ptr::from_ref(copy.downcast_ref().unwrap_or_else(|| unchecked_call()));
    // SAFETY: the slot keeps the copy until `source` has other contents, which it cannot have while
    // it is borrowed. Safe code would have to keep every stale copy, and so grow with each edit.
    unsafe { &*copy }
}

/// A list of a well-known type, as a list of rust-protobuf's.
#[allow(clippy::ptr_arg, reason = "two slices could share their first element and its slot")]
pub fn lend_list<W: HasStockType>(list: &Vec<W>) -> &Vec<W::Stock> {
    list.first().map_or(const { &Vec::new() }, |first| lend(&first.special().lent().list, list))
}

/// A map of a well-known type, as a map of rust-protobuf's.
pub fn lend_map<K: Hash + Eq + Clone + Send + Sync + 'static, W: HasStockType>(
    map: &Map<K, W>,
) -> &HashMap<K, W::Stock> {
    map.as_converted()
}

/// [`lend_map`], to be edited. The edits are folded back when the map is next used.
pub fn lend_map_mut<K: Hash + Eq + Clone + Send + Sync + 'static, W: HasStockType>(
    map: &mut Map<K, W>,
) -> &mut HashMap<K, W::Stock> {
    map.as_converted_mut()
}

/// Stands in for a mutable borrow that could not be folded back.
#[cold]
pub fn refuse_edit(field: &str) -> ! {
    panic!(
        "{field}: rust-protobuf's reflection cannot edit a well-known type in place, nor a list of \
         them; use protomirror's reflection, or its `json` or `text` parser"
    )
}

thread_local! {
    /// Whether stock reflection has asked if a field is set, and has not read it since.
    ///
    /// It lends a setter only to an accessor that has no way to clear: it clears by asking, and then
    /// setting the default value. It asks for no other reason than that, or to read the value.
    static IS_CLEARING: Cell<bool> = const { Cell::new(false) };
}

/// The accessor of the singular field `NUMBER` of `M`, which holds a `W`.
pub fn well_known_accessor<
    M: GeneratedMessage + MessageFull,
    W: HasStockType,
    const NUMBER: u32,
>(
    name: &'static str,
) -> FieldAccessor {
    fn field<M: GeneratedMessage>(number: u32) -> &'static FieldDescriptor {
        M::get_descriptor().find_field_by_number(number).unwrap_or_else(|| unchecked_call())
    }
    make_oneof_message_has_get_mut_set_accessor::<M, W::Stock>(
        name,
        |message| {
            let is_set = message.as_message_ref().get(field::<M>(NUMBER)).is_some();
            IS_CLEARING.set(is_set);
            is_set
        },
        |message| {
            IS_CLEARING.set(false);
            let value = message.as_message_ref().read(field::<M>(NUMBER));
            let value: &W = value.downcast_ref().unwrap_or_else(|| unchecked_call());
            &lend(&value.special().lent().message, std::slice::from_ref(value))[0]
        },
        |_| refuse_edit(field::<M>(NUMBER).get_full_name()),
        |message, value| {
            let (builder, field) = (builder_of(message), field::<M>(NUMBER));
            let edited = match IS_CLEARING.take() {
                true => builder.clear_field(field),
                false => builder.set_field(field, W::from(value)),
            };
            edited.unwrap_or_else(|_| unchecked_call());
        },
    )
}
