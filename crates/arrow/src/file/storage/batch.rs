//! A batch of a file's rows, and how many rows of Parquet to decode into one.

use arrow_array::RecordBatch;
use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use protomirror::Result;

use super::shared_file::SharedFile;
use crate::file::format::{from_arrow, past_limit};

/// A batch decodes to about this many bytes, and has at most this many rows.
const BATCH_BYTES: u64 = 4 << 20;
const BATCH_ROWS: u64 = 8192;

/// Each batch has a cost for each of its columns. So that of a very wide table may have this many
/// bytes for each, up to a bound.
const COLUMN_BYTES: u64 = 4 << 10;
const WIDE_BATCH_BYTES: u64 = 32 << 20;

/// A footer gives only the average size of a row. If the lists and strings of a group pass this
/// size, a few large rows could make up most of it, so its batches have at most this many rows.
const UNEVEN_BYTES: u64 = 128 << 20;
const UNEVEN_ROWS: u64 = 64;

/// No message could hold a row that decodes to more than this.
const MAX_ROW_BYTES: u64 = 4 << 30;

/// Rows that follow each other in a file.
pub(in crate::file) struct Batch {
    /// How many rows of the file come before.
    pub(in crate::file) start: u64,
    pub(in crate::file) rows: RecordBatch,
}

/// How many rows of `group` to decode at a time, by what its `leaves` decode to. With `has_views`,
/// strings point into their pages, so a dictionary's values are not copied.
pub(super) fn rows_per_batch(
    file: &SharedFile,
    group: &RowGroupMetaData,
    leaves: &[usize],
    has_views: bool,
) -> Result<usize> {
    let (mut even, mut uneven, mut is_known) = (0_u64, 0_u64, true);
    for chunk in leaves.iter().map(|&leaf| group.column(leaf)) {
        // Levels take four bytes for each value, and a view sixteen.
        let width = 4 + chunk.column_descr().type_length().max(16) as u64;
        let total = if chunk.column_descr().max_rep_level() > 0 { &mut uneven } else { &mut even };
        *total = total.saturating_add(width.saturating_mul(chunk.num_values() as u64));
        if chunk.column_type() == Type::BYTE_ARRAY {
            let bytes = string_bytes(file, chunk, has_views)?;
            is_known &= bytes.is_some();
            uneven = uneven.saturating_add(bytes.unwrap_or(chunk.uncompressed_size() as u64));
        }
    }
    let row_bytes = even.saturating_add(uneven) / group.num_rows().max(1) as u64;
    if row_bytes > MAX_ROW_BYTES {
        return Err(past_limit(format!("a row would decode to more than {MAX_ROW_BYTES} bytes")));
    }
    let most = if is_known && uneven <= UNEVEN_BYTES { BATCH_ROWS } else { UNEVEN_ROWS };
    let bytes = (COLUMN_BYTES * leaves.len() as u64).clamp(BATCH_BYTES, WIDE_BATCH_BYTES);
    Ok((bytes / row_bytes.max(1)).clamp(1, most) as usize)
}

/// At most how many bytes the strings of a chunk decode to, if that can be known.
fn string_bytes(
    file: &SharedFile,
    chunk: &ColumnChunkMetaData,
    has_views: bool,
) -> Result<Option<u64>> {
    let (stored, decoded) =
        (chunk.uncompressed_size() as u64, chunk.unencoded_byte_array_data_bytes());
    let shares_prefixes = chunk.encodings().any(|it| it == Encoding::DELTA_BYTE_ARRAY);
    Ok(match decoded {
        _ if has_views && !shares_prefixes => Some(stored),
        Some(decoded) => Some(decoded as u64),
        None if shares_prefixes => None,
        None => {
            let longest = longest_in_dictionary(file, chunk)?;
            Some(stored.saturating_add(longest.saturating_mul(chunk.num_values() as u64)))
        }
    })
}

/// The length of the longest value in a chunk's dictionary, which is its first page if it has one.
fn longest_in_dictionary(file: &SharedFile, chunk: &ColumnChunkMetaData) -> Result<u64> {
    let pages = SerializedPageReader::new(file.clone().into(), chunk, 0, None);
    let first = pages.and_then(|mut it| it.get_next_page()).map_err(from_arrow)?;
    let Some(Page::DictionaryPage { buf, .. }) = first else { return Ok(0) };
    let (mut rest, mut longest) = (&buf[..], 0);
    while let Some((len, after)) = rest.split_first_chunk()
        && let Some((value, after)) = after.split_at_checked(u32::from_le_bytes(*len) as usize)
    {
        (rest, longest) = (after, longest.max(value.len()));
    }
    Ok(longest as u64)
}
