//! What the typed setters take: a value, or what the matching getter returned.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use protobuf::{Enum, EnumOrUnknown};

use super::Unrecognized;

/// The generated message `M` or its builder, owned or borrowed.
///
/// A setter moves what is owned and copies what is borrowed. A builder's required fields are checked
/// when its new parent is built.
#[diagnostic::on_unimplemented(
    message = "expected a `{M}` or its builder, found `{Self}`",
    note = "`build()` gives a `Result`, so it needs a `?`; the setter also takes the builder itself"
)]
pub trait OrBuilder<M> {
    /// The contents, borrowed.
    fn typed(&self) -> &M;

    /// The contents, moved if they are owned.
    #[inline]
    fn into_typed(self) -> M
    where
        Self: Sized,
        M: Clone,
    {
        self.typed().clone()
    }
}

impl<M, T: OrBuilder<M> + ?Sized> OrBuilder<M> for &T {
    #[inline]
    fn typed(&self) -> &M {
        T::typed(self)
    }
}

impl<M, T: OrBuilder<M> + ?Sized> OrBuilder<M> for &mut T {
    #[inline]
    fn typed(&self) -> &M {
        T::typed(self)
    }
}

impl<M, T: OrBuilder<M>> OrBuilder<M> for Box<T> {
    #[inline]
    fn typed(&self) -> &M {
        T::typed(self)
    }

    fn into_typed(self) -> M
    where
        M: Clone,
    {
        T::into_typed(*self)
    }
}

impl<M, T: OrBuilder<M>> OrBuilder<M> for Arc<T> {
    #[inline]
    fn typed(&self) -> &M {
        T::typed(self)
    }

    fn into_typed(self) -> M
    where
        M: Clone,
    {
        Arc::try_unwrap(self).map_or_else(|shared| T::typed(&shared).clone(), T::into_typed)
    }
}

/// A value for a field of the well-known type `M`: any [`OrBuilder<M>`], and with the feature `prost`,
/// prost's type for it.
#[diagnostic::on_unimplemented(
    message = "expected a `{M}` or its builder, found `{Self}`",
    note = "`build()` gives a `Result`, so it needs a `?`; the setter also takes the builder itself",
    note = "for prost's well-known types, turn on protomirror's feature `prost`"
)]
pub trait IntoWellKnown<M> {
    /// The contents, moved if they are owned.
    fn into_well_known(self) -> M;
}

#[diagnostic::do_not_recommend]
impl<M: Clone, T: OrBuilder<M>> IntoWellKnown<M> for T {
    #[inline]
    fn into_well_known(self) -> M {
        self.into_typed()
    }
}

/// A value for a field that stores a `T`.
///
/// | `T` | Accepts |
/// |---|---|
/// | a number or `bool` | it, or a reference to it |
/// | `EnumOrUnknown<E>` | it or an `E`, a reference to either, or an open enum's `Result<E, Unrecognized>` |
/// | `Vec<u8>`, `Bytes` | either, a string, a slice or an array, owned or borrowed |
pub trait IntoField<T> {
    /// The value as it is stored.
    fn into_field(self) -> T;
}

macro_rules! conversions {
    ($([$($generics:tt)*] $from:ty => $to:ty: |$value:ident| $converted:expr;)*) => {$(
        impl<$($generics)*> IntoField<$to> for $from {
            #[inline]
            fn into_field(self) -> $to {
                let $value = self;
                $converted
            }
        }
    )*};
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        conversions! {
            [] $type => $type: |number| number;
            [] &$type => $type: |number| *number;
        }
    )*};
}

numbers!(bool i32 i64 u32 u64 f32 f64);

macro_rules! byte_strings {
    ($($type:ty),*) => {$(
        conversions! {
            [] Vec<u8> => $type: |bytes| bytes.into();
            [] Bytes => $type: |bytes| bytes.into();
            [] Box<[u8]> => $type: |bytes| bytes.into();
            [] String => $type: |text| text.into();
            [] Cow<'_, [u8]> => $type: |bytes| bytes.into_owned().into();
            [] &[u8] => $type: |bytes| bytes.to_vec().into();
            [] &Vec<u8> => $type: |bytes| bytes.clone().into();
            [] &Bytes => $type: |bytes| bytes.clone().into();
            [] &str => $type: |text| text.to_owned().into();
            [const N: usize] [u8; N] => $type: |bytes| bytes.to_vec().into();
            [const N: usize] &[u8; N] => $type: |bytes| bytes.to_vec().into();
        }
    )*};
}

byte_strings!(Vec<u8>, Bytes);

conversions! {
    [E: Enum] E => EnumOrUnknown<E>: |value| EnumOrUnknown::new(value);
    [E: Enum] &E => EnumOrUnknown<E>: |value| EnumOrUnknown::new(*value);
    [E: Enum] EnumOrUnknown<E> => EnumOrUnknown<E>: |value| value;
    [E: Enum] &EnumOrUnknown<E> => EnumOrUnknown<E>: |value| *value;
    [E: Enum] Result<E, Unrecognized> => EnumOrUnknown<E>:
        |value| value.map_or_else(|number| EnumOrUnknown::from_i32(number.0), EnumOrUnknown::new);
}
