//! Reads the footer of a Parquet file, and checks what the parquet crate takes on trust.
//!
//! That crate builds the tree of columns by recursion, and a deep one overflows the stack. So the
//! tree is measured first, in the Thrift that stores it as a flat list.

use parquet::file::metadata::{
    FileMetaData, FooterTail, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
};
use parquet::schema::types::SchemaDescPtr;
use protomirror::Result;
use protomirror::wire::{CodedInputStream, slice};

use super::shared_file::SharedFile;
use crate::file::format::{damaged, from_arrow, past_limit};

/// How deep Parquet's groups may nest. A list or a map takes two levels, and ours have at most 52.
const MAX_DEPTH: usize = 100;

/// The most columns and groups in a file: twice the fields that a message may have.
const MAX_NODES: u64 = 1 << 17;

/// Thrift's compact types, as far as they differ in how they are skipped.
const BYTE: u8 = 3;
const I32: u8 = 5;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// The ids of `FileMetaData.schema` and `SchemaElement.num_children`.
const SCHEMA: i64 = 2;
const NUM_CHILDREN: i64 = 5;

pub(super) fn read(file: &SharedFile) -> Result<ParquetMetaData> {
    let end = file.len.checked_sub(8).ok_or_else(|| damaged("it is too short for Parquet"))?;
    let tail = FooterTail::try_from(&file.read_range(end, 8)?[..]).map_err(from_arrow)?;
    if tail.is_encrypted_footer() {
        return Err(past_limit("the file is encrypted, and cannot be read".into()));
    }
    let start = end.checked_sub(tail.metadata_length() as u64);
    let start = start.ok_or_else(|| damaged("its footer is longer than the file"))?;
    let bytes = file.read_range(start, tail.metadata_length())?;
    check_schema(&bytes).unwrap_or_else(|| Err(damaged("its footer is malformed")))?;
    // Given the schema that was measured, the crate passes over any second one.
    let schema = ParquetMetaDataReader::decode_schema(&bytes).map_err(from_arrow)?;
    let options = ParquetMetaDataOptions::new().with_schema(schema.clone());
    let footer = ParquetMetaDataReader::decode_metadata_with_options(&bytes, Some(&options));
    let footer = footer.map_err(from_arrow)?;
    check_counts(&footer)?;
    Ok(with_schema(&footer, schema))
}

/// A copy of `footer` with these columns. It counts the rows of its row groups: some writers leave
/// the total at zero, and the crate then reads none.
pub(super) fn with_schema(footer: &ParquetMetaData, schema: SchemaDescPtr) -> ParquetMetaData {
    let old = footer.file_metadata();
    let new = FileMetaData::new(
        old.version(),
        row_count(footer),
        old.created_by().map(str::to_owned),
        old.key_value_metadata().cloned(),
        schema,
        old.column_orders().cloned(),
    );
    ParquetMetaData::new(new, footer.row_groups().to_vec())
}

fn row_count(footer: &ParquetMetaData) -> i64 {
    footer.row_groups().iter().map(|it| it.num_rows()).fold(0, i64::saturating_add)
}

/// Checks the counts of rows against each other, since a question may be answered from them alone.
fn check_counts(footer: &ParquetMetaData) -> Result<()> {
    for (number, group) in (1..).zip(footer.row_groups()) {
        let rows = group.num_rows();
        let agrees =
            group.columns().iter().all(|chunk| match chunk.column_descr().max_rep_level() {
                0 => chunk.num_values() == rows,
                _ => chunk.num_values() >= rows && (rows > 0 || chunk.num_values() == 0),
            });
        if rows < 0 || !agrees {
            return Err(damaged(format_args!(
                "row group {number} and its columns count different rows"
            )));
        }
    }
    match footer.file_metadata().num_rows() > row_count(footer) {
        true => Err(damaged("it counts more rows than its row groups have")),
        false => Ok(()),
    }
}

/// Checks the size and the depth of the schema in `footer`. Gives `None` if that is malformed.
fn check_schema(mut footer: &[u8]) -> Option<Result<()>> {
    let (input, mut id) = (&mut footer, 0);
    while let Some(kind) = field(input, &mut id)?.filter(|_| id != SCHEMA) {
        skip(input, kind, 0)?;
    }
    let (count, _) = list(input)?;
    if count > MAX_NODES {
        return Some(Err(past_limit(format!("the file has more than {MAX_NODES} columns"))));
    }
    // For each group that is open, how many of its children are still to come.
    let mut open = Vec::<i64>::new();
    for _ in 0..count {
        while open.pop_if(|it| *it <= 0).is_some() {}
        open.last_mut().into_iter().for_each(|it| *it -= 1);
        open.push(num_children(input)?);
        if open.len() > MAX_DEPTH {
            let problem = format!("the file's columns are nested more than {MAX_DEPTH} deep");
            return Some(Err(past_limit(problem)));
        }
    }
    Some(Ok(()))
}

/// Reads a `SchemaElement`, and gives the number of its children.
fn num_children(input: &mut &[u8]) -> Option<i64> {
    let (mut id, mut children) = (0, 0);
    while let Some(kind) = field(input, &mut id)? {
        match id {
            NUM_CHILDREN if kind == I32 => children = signed(input)?,
            NUM_CHILDREN => return None,
            _ => skip(input, kind, 0)?,
        }
    }
    Some(children)
}

/// Reads the header of a struct's next field into `id`, and gives its type unless the struct ends.
fn field(input: &mut &[u8], id: &mut i64) -> Option<Option<u8>> {
    let header = *input.split_off_first()?;
    *id = match header >> 4 {
        _ if header & 15 == 0 => return Some(None),
        0 => signed(input)?,
        delta => id.checked_add(delta.into())?,
    };
    Some(Some(header & 15))
}

/// Reads the header of a list: its length, and the type of its elements.
fn list(input: &mut &[u8]) -> Option<(u64, u8)> {
    let header = *input.split_off_first()?;
    let len = if header >> 4 == 15 { slice::varint(input)? } else { (header >> 4).into() };
    Some((len, header & 15))
}

fn signed(input: &mut &[u8]) -> Option<i64> {
    slice::varint(input).map(CodedInputStream::decode_zig_zag64)
}

/// Skips a field's value. Parquet's schema has no maps or sets.
fn skip(input: &mut &[u8], kind: u8, depth: usize) -> Option<()> {
    match kind {
        _ if depth > MAX_DEPTH => return None,
        // A bool is in its field's header.
        1 | 2 => {}
        BYTE => _ = input.split_off_first()?,
        4..DOUBLE => _ = slice::varint(input)?,
        DOUBLE => _ = slice::fixed64(input)?,
        BINARY => _ = slice::delimited(input)?,
        LIST => {
            let (len, kind) = list(input)?;
            (0..len).try_for_each(|_| skip(input, kind.max(BYTE), depth + 1))?;
        }
        STRUCT => {
            while let Some(kind) = field(input, &mut 0)? {
                skip(input, kind, depth + 1)?;
            }
        }
        _ => return None,
    }
    Some(())
}
