//! Shorthand for calls that a test expects to work, with fields named instead of described.

use protomirror::descriptor::FieldDescriptor;
use protomirror::prelude::*;
use protomirror::reflect::{IntoValue, Value};
use protomirror::{Error, ErrorKind, Result};

use crate::notation::from_hex;

pub trait ReadByName: MessageOrBuilder {
    fn field(&self, name: &str) -> FieldDescriptor {
        self.get_descriptor_for_type().find_field_by_name(name).expect(name).clone()
    }

    fn read(&self, name: &str) -> Value {
        self.get_field(&self.field(name)).unwrap().to_value()
    }

    fn has(&self, name: &str) -> bool {
        self.has_field(&self.field(name)).unwrap()
    }

    /// The names of the fields that are set.
    fn listed(&self) -> Vec<&str> {
        self.get_all_fields().map(|(field, _)| field.get_name()).collect()
    }

    /// The binary format, in hex.
    fn hex(&self) -> String {
        crate::notation::to_hex(&self.as_message_ref().to_byte_array())
    }
}

impl<M: MessageOrBuilder + ?Sized> ReadByName for M {}

pub trait EditByName: Builder {
    fn set<'v>(&mut self, name: &str, value: impl IntoValue<'v>) -> &mut Self {
        self.set_field(&self.field(name), value).unwrap()
    }

    fn add<'v>(&mut self, name: &str, value: impl IntoValue<'v>) -> &mut Self {
        self.add_repeated_field(&self.field(name), value).unwrap()
    }

    fn child(&mut self, name: &str) -> &mut dyn Builder {
        self.get_field_builder(&self.field(name)).unwrap()
    }
}

impl<B: Builder + ?Sized> EditByName for B {}

/// Bytes from hex, in which spaces may set the fields apart.
pub fn hex(text: &str) -> Vec<u8> {
    from_hex(&text.replace(' ', "")).expect(text)
}

/// The error of a call that must fail with `kind`.
#[track_caller]
pub fn refused<T>(result: Result<T>, kind: ErrorKind) -> Error {
    let Err(error) = result else { panic!("the call succeeded; expected {kind:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    error
}
