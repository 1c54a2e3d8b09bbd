//! Drops the bytes that no row of an array refers to any more.
//!
//! An Arrow file stores the buffers of views and the values of dictionaries whole, so a secret that
//! an edit has removed from its row would stay in the file.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::{ArrowError, DataType};

/// `array` without such bytes. Its dictionaries are made afresh only if `has_changed`, since the
/// batches of one file must share theirs.
pub(super) fn compacted(array: ArrayRef, has_changed: bool) -> Result<ArrayRef, ArrowError> {
    Ok(match array.data_type() {
        DataType::Utf8View => Arc::new(array.as_string_view().gc()),
        DataType::BinaryView => Arc::new(array.as_binary_view().gc()),
        DataType::Dictionary(_, values) if has_changed => {
            let plain = compacted(arrow_cast::cast(&array, values)?, true)?;
            arrow_cast::cast(&plain, array.data_type())?
        }
        DataType::Dictionary(..) => array,
        other if other.is_nested() => {
            let data = array.to_data();
            let child = |it| Ok(compacted(make_array(it), has_changed)?.to_data());
            let children = data.child_data().iter().cloned().map(child);
            let children = children.collect::<Result<_, ArrowError>>()?;
            make_array(data.into_builder().child_data(children).build()?)
        }
        _ => array,
    })
}
