//! Lets a later module keep what it computes once for a type or a file.
//!
//! A cache lives inside its file, so a value must hold no counted descriptor of that same file:
//! it would keep the file alive for ever.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::OnceLock;

/// Declares each kind of cache with its slots. A slot is a type, and its index is its place here.
macro_rules! caches {
    ($($cache:ident, $kind:ident: $($slot:ident),*;)*) => {
        pub(crate) mod slot {
            $($(pub(crate) struct $slot;)*)*
        }
        $(
            pub(crate) enum $kind { $($slot),* }

            pub(crate) type $cache = Cache<$kind, { [$($kind::$slot),*].len() }>;

            $(impl Slot<$kind> for slot::$slot {
                const INDEX: usize = $kind::$slot as usize;
            })*
        )*
    };
}

caches! {
    MessageCache, MessageSlot:
        ArenaLayout, Prototype, StockBinding, WellKnown, TextNames, JsonWriter, JsonReader, JsonClashes;
    EnumCache, EnumSlot: EnumNames;
    FileCache, FileSlot: GeneratedFile, StockFile, ImportedExtensions, OptionExtensions;
}

/// A slot in the caches of one `Kind`.
pub(crate) trait Slot<Kind> {
    const INDEX: usize;
}

/// The type of value that a slot holds. A second type for one slot does not compile.
pub(crate) trait Holds {
    type Value;
}

/// A type of value that has a slot.
pub(crate) trait Cached: Any + Send + Sync {
    type Slot: Holds<Value = Self>;
}

/// Gives a slot its type of value, in the module that knows the type.
macro_rules! cached {
    ($slot:ident: $value:ty) => {
        impl $crate::descriptor::cache::Holds for $crate::descriptor::cache::slot::$slot {
            type Value = $value;
        }

        impl $crate::descriptor::cache::Cached for $value {
            type Slot = $crate::descriptor::cache::slot::$slot;
        }
    };
}
pub(crate) use cached;

/// At most one value in each of the `N` slots of a `Kind`.
pub(crate) struct Cache<Kind, const N: usize> {
    values: [OnceLock<Box<dyn Any + Send + Sync>>; N],
    kind: PhantomData<Kind>,
}

impl<Kind, const N: usize> Cache<Kind, N> {
    #[inline]
    pub(crate) fn get<T: Cached<Slot: Slot<Kind>>>(&self) -> Option<&T> {
        let value = self.values[T::Slot::INDEX].get()?;
        // SAFETY: only `insert` fills a slot, and with the one type that the slot holds. A checked
        // downcast is a virtual call, which adds a tenth to writing small messages.
        Some(unsafe { &*std::ptr::from_ref(&**value).cast() })
    }

    #[inline]
    pub(crate) fn get_or_init<T: Cached<Slot: Slot<Kind>>>(&self, init: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| self.insert(init))
    }

    #[cold]
    fn insert<T: Cached<Slot: Slot<Kind>>>(&self, init: impl FnOnce() -> T) -> &T {
        let value = self.values[T::Slot::INDEX].get_or_init(|| Box::new(init()));
        value.downcast_ref().expect("a slot holds one type")
    }
}

impl<Kind, const N: usize> Default for Cache<Kind, N> {
    fn default() -> Self {
        Self { values: [const { OnceLock::new() }; N], kind: PhantomData }
    }
}

/// An element's options with the custom ones resolved, or `None` if those in its proto serve.
pub(crate) type OptionsCache<O> = OnceLock<Option<Box<O>>>;

macro_rules! options_caches {
    ($($descriptor:ident: $options:ident,)*) => {$(
        impl super::$descriptor {
            #[inline]
            pub(crate) fn options_cache(&self) -> &OptionsCache<super::proto::$options> {
                &self.0.options
            }
        }
    )*};
}

options_caches! {
    FileDescriptor: FileOptions,
    Descriptor: MessageOptions,
    FieldDescriptor: FieldOptions,
    OneofDescriptor: OneofOptions,
    EnumDescriptor: EnumOptions,
    ServiceDescriptor: ServiceOptions,
    MethodDescriptor: MethodOptions,
}
