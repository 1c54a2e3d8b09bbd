//! Hive's partitions: folders named `key=value`, which stand for a column of the files below them.

use std::ffi::OsStr;
use std::path::{Component, Path};
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BinaryArray, StringArray};
use arrow_schema::{DataType, TimeUnit};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use protomirror::Result;
use protomirror::descriptor::{FieldDescriptor, FieldType};
use protomirror::well_known::WellKnown;

use crate::encode::times::is_date;
use crate::error::misfit;
use crate::plan::special_type;

/// The value that stands for a null.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The bytes that are escaped in a value: all but those that no file system or engine minds.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// One `key=value` folder on the way to a file.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub(super) name: String,
    /// The value with its escapes.
    text: Vec<u8>,
    /// Whether the folder is inside the table's. One above it may be no partition at all, and counts
    /// only if it names a field.
    pub(super) is_inside: bool,
}

/// The keys of the folders above `file`, outermost first. The last `depth` folders are inside the
/// table's. Of two with one name the inner counts.
pub(super) fn keys(file: &Path, depth: usize) -> Result<Vec<Key>> {
    let (file, mut folders) = (std::path::absolute(file)?, Vec::<&OsStr>::new());
    for component in file.parent().into_iter().flat_map(Path::components) {
        match component {
            Component::Normal(name) => folders.push(name),
            Component::ParentDir => _ = folders.pop(),
            _ => {}
        }
    }
    let mut keys = Vec::<Key>::new();
    for (height, folder) in folders.iter().rev().enumerate() {
        let folder = folder.as_encoded_bytes();
        let Some(at @ 1..) = folder.iter().position(|&it| it == b'=') else { continue };
        let name = percent_decode(&folder[..at]).decode_utf8_lossy().into_owned();
        if keys.iter().all(|it| it.name != name) {
            keys.insert(
                0,
                Key { name, text: folder[at + 1..].to_vec(), is_inside: height < depth },
            );
        }
    }
    Ok(keys)
}

/// The name of the folder for a value of `field`.
pub(super) fn folder_name(field: &FieldDescriptor, value: Option<&str>) -> String {
    let text = value.map(|it| utf8_percent_encode(it, ESCAPED).to_string());
    let text = match text {
        // DuckDB takes the second word for a null too, unless a letter of it is escaped.
        Some(text) if text == NULL || text.eq_ignore_ascii_case("null") => {
            format!("%{:02X}{}", text.as_bytes()[0], &text[1..])
        }
        Some(text) => text,
        None => NULL.to_owned(),
    };
    format!("{}={text}", field.get_name())
}

impl Key {
    /// The value as an array of one row, of a type that suits `field`. It is `None` if the field
    /// holds more than a folder can name.
    pub(super) fn array(&self, field: Option<&FieldDescriptor>) -> Option<Result<ArrayRef>> {
        let types = field.map_or(Some(vec![DataType::Utf8]), column_types)?;
        let is_text = matches!(types[0], DataType::Utf8 | DataType::Binary)
            && (field.and_then(|it| it.get_enum_type()))
                .is_none_or(|it| it.find_value_by_name("NULL").is_some());
        // Only a column of text can mean anything but a null by these other two.
        if self.text == NULL.as_bytes() || (!is_text && matches!(&self.text[..], b"NULL" | b"")) {
            return Some(Ok(arrow_array::new_null_array(&types[0], 1)));
        }
        let bytes: Vec<u8> = percent_decode(&self.text).collect();
        let text: ArrayRef = match str::from_utf8(&bytes) {
            Ok(text) => Arc::new(StringArray::from(vec![text])),
            Err(_) => Arc::new(BinaryArray::from_vec(vec![&bytes])),
        };
        let mut casts = types.iter().filter_map(|it| arrow_cast::cast(&text, it).ok());
        Some(casts.find(|it| it.is_valid(0)).ok_or_else(|| {
            let problem = "the value in the folder's name does not fit its field";
            misfit(problem).within(self.name.escape_debug().to_string())
        }))
    }
}

/// The types that a value of `field` is parsed as, in the order in which they are tried.
fn column_types(field: &FieldDescriptor) -> Option<Vec<DataType>> {
    use FieldType::*;
    let time = |unit| DataType::Timestamp(unit, Some("+00:00".into()));
    Some(match (field.get_message_type(), field.get_type()) {
        _ if field.is_repeated() => return None,
        (Some(message_type), _) => match special_type(message_type) {
            Some(WellKnown::Wrapper) => return column_types(&message_type.get_fields()[0]),
            Some(WellKnown::Timestamp) => {
                vec![time(TimeUnit::Nanosecond), time(TimeUnit::Microsecond)]
            }
            _ if is_date(message_type) => vec![DataType::Date32],
            _ => return None,
        },
        (_, String | Enum) => vec![DataType::Utf8],
        (_, Bytes) => vec![DataType::Binary],
        (_, Bool) => vec![DataType::Boolean],
        (_, Float | Double) => vec![DataType::Float64],
        // pandas makes floats of the integers among nulls.
        (_, Uint64 | Fixed64) => vec![DataType::UInt64, DataType::Float64],
        _ => vec![DataType::Int64, DataType::Float64],
    })
}
