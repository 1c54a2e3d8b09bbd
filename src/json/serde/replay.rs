//! Feeds the printer's JSON to a serializer.

use std::cell::Cell;

use serde_core::ser::{Error, Serialize, SerializeMap, SerializeSeq, Serializer};

use crate::json::lexer::Lexer;
use crate::{Result, stack};

/// The JSON value at a lexer's position, as data for a serializer.
pub(super) struct Replay<'i>(pub(super) Cell<Lexer<'i>>);

impl<'i> Replay<'i> {
    fn read<T, E: Error>(&self, read: impl FnOnce(&mut Lexer<'i>) -> Result<T>) -> Result<T, E> {
        let mut lexer = self.0.get();
        let token = read(&mut lexer).map_err(E::custom)?;
        self.0.set(lexer);
        Ok(token)
    }

    /// Hands the next value to a serializer, and moves past it. A serializer may visit the value
    /// any number of times, so its end is scanned for only if it was never visited.
    fn with_member<E: Error>(
        &self,
        hand_over: impl FnOnce(&Pending<'_, 'i>) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = self.0.get();
        hand_over(&Pending { replay: self, start })?;
        if self.0.get().rest.len() == start.rest.len() {
            self.read(|lexer| lexer.skip_value(crate::textual::Depth::root(u32::MAX)))?;
        }
        Ok(())
    }

    fn object<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut members, mut map) = (self.read(Lexer::object)?, serializer.serialize_map(None)?);
        while self.read(|lexer| lexer.has_next(&mut members))? {
            let key = self.read(Lexer::key)?;
            self.with_member(|value| map.serialize_entry(&*key, value))?;
        }
        map.end()
    }

    fn array<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut elements, mut list) = (self.read(Lexer::array)?, serializer.serialize_seq(None)?);
        while self.read(|lexer| lexer.has_next(&mut elements))? {
            self.with_member(|element| list.serialize_element(element))?;
        }
        list.end()
    }

    fn scalar<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.read(Lexer::literal)? {
            "null" => serializer.serialize_unit(),
            flag @ ("true" | "false") => serializer.serialize_bool(flag == "true"),
            // The printer gives every float a point.
            number => match (number.parse(), number.parse()) {
                (Ok(signed), _) => serializer.serialize_i64(signed),
                (_, Ok(unsigned)) => serializer.serialize_u64(unsigned),
                _ => serializer.serialize_f64(number.parse().map_err(S::Error::custom)?),
            },
        }
    }
}

impl Serialize for Replay<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.get().peek() {
            Some(b'{') => stack::descend(|| self.object(serializer)),
            Some(b'[') => stack::descend(|| self.array(serializer)),
            Some(b'"') => serializer.serialize_str(&self.read(|lexer| lexer.string("a string"))?),
            _ => self.scalar(serializer),
        }
    }
}

/// A value that a serializer has been handed. Each visit starts at its beginning.
struct Pending<'a, 'i> {
    replay: &'a Replay<'i>,
    start: Lexer<'i>,
}

impl Serialize for Pending<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.replay.0.set(self.start);
        self.replay.serialize(serializer)
    }
}
