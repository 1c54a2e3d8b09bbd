//! Converts rows to messages in the binary format.
//!
//! The runtime's parser reads what is written here, so it alone applies protobuf's rules to a key
//! that comes twice, to encoded messages and to the depth of nesting.

mod calendar;
mod cells;
pub(crate) mod copies;
mod matching;
mod names;
mod row;
pub(crate) mod scalars;
pub(crate) mod times;

pub(crate) use row::RowEncoder;
#[cfg(feature = "files")]
pub(crate) use {
    calendar::{CALENDAR_KEY, Calendar},
    cells::{Cell, Cells, Class, DAY, INT96, INTERVAL, JULIAN_EPOCH, UUID},
    matching::{Column, EncodedSource, FieldSource, StructSource, columns, leaf_count},
    names::{Names, Role, key_index},
};
