//! Writes record batches as the row groups of a Parquet file.
//!
//! It drives the writers of the columns itself, to end a group by the size of its data alone, and to
//! store the types that Arrow's writer lacks.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType, Fields, Metadata, Schema, TimeUnit};
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression, ConvertedType, LogicalType, Type as Physical};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, KeyValue};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type};

use crate::encode::{CALENDAR_KEY, INT96, INTERVAL, UUID, leaf_count};
use crate::file::format::{from_arrow, past_limit};
use crate::file::storage::{ENUM, JSON, leaves};

/// The most leaf columns in a file. Each has a writer, with buffers and a compressor of its own.
const MAX_COLUMNS: usize = 10_000;

/// A row group ends at about this size, since the writer holds it in memory until then.
const GROUP_BYTES: usize = 32 << 20;

/// It also ends at this many rows, so that a reader can skip by statistics in small steps.
const GROUP_ROWS: usize = 1 << 17;

/// A table with more columns is wide. The writer keeps each column's entry in the footer, and its
/// index of pages, until the file ends. So a wide table has longer groups, and no such index.
const WIDE_COLUMNS: usize = 256;
const WIDE_GROUP_ROWS: usize = 1 << 20;

/// A table with more columns has no dictionaries, each of which takes 70 KB from its first value.
const DICTIONARY_COLUMNS: usize = 2048;

pub(in crate::file) struct ParquetSink<W: Write + Send> {
    file: SerializedFileWriter<W>,
    factory: ArrowRowGroupWriterFactory,
    fields: Fields,
    metadata: Metadata,
    group_rows: usize,
    group: Option<Group>,
}

/// The row group that is being filled.
struct Group {
    columns: Vec<ArrowColumnWriter>,
    rows: usize,
}

impl<W: Write + Send> ParquetSink<W> {
    pub(super) fn new(
        output: W,
        fields: &Fields,
        codec: Compression,
        metadata: Metadata,
    ) -> protomirror::Result<Self> {
        let count: usize = fields.iter().map(|it| leaf_count(it.data_type())).sum();
        if count > MAX_COLUMNS {
            return Err(past_limit(format!(
                "the table has {count} columns, and Parquet is written with at most {MAX_COLUMNS}; \
                 choose some of them, or write an Arrow file"
            )));
        }
        // The parts of lists and maps get the names that Parquet's specification has.
        let mut properties = WriterProperties::builder()
            .set_compression(codec)
            .set_coerce_types(true)
            .set_dictionary_enabled(count <= DICTIONARY_COLUMNS);
        let is_wide = count > WIDE_COLUMNS;
        if is_wide {
            properties = properties.set_statistics_enabled(EnabledStatistics::Chunk);
            properties = properties.set_offset_index_disabled(true);
        }
        let (file, factory) =
            start(output, fields, properties.build().into()).map_err(from_arrow)?;
        let group_rows = if is_wide { WIDE_GROUP_ROWS } else { GROUP_ROWS };
        Ok(Self { file, factory, fields: fields.clone(), metadata, group_rows, group: None })
    }

    pub(super) fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let mut rest = batch.clone();
        while rest.num_rows() > 0 {
            let mut group = self.group.take().map_or_else(|| self.start_group(), Ok)?;
            let len = rest.num_rows().min(self.group_rows - group.rows);
            let mut writers = group.columns.iter_mut();
            for (field, array) in self.fields.iter().zip(rest.columns()) {
                for (leaf, writer) in
                    compute_leaves(field, &array.slice(0, len))?.iter().zip(&mut writers)
                {
                    writer.write(leaf)?;
                }
            }
            (rest, group.rows) = (rest.slice(len, rest.num_rows() - len), group.rows + len);
            if group.rows == self.group_rows || size(&group.columns) >= GROUP_BYTES {
                self.end_group(group)?;
            } else {
                self.group = Some(group);
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self, later: Metadata) -> Result<W> {
        self.group.take().map(|it| self.end_group(it)).transpose()?;
        self.metadata.extend(later);
        for (key, value) in self.metadata {
            self.file.append_key_value_metadata(KeyValue::new(key, value));
        }
        self.file.into_inner()
    }

    fn start_group(&self) -> Result<Group> {
        let columns = self.factory.create_column_writers(self.file.flushed_row_groups().len())?;
        Ok(Group { columns, rows: 0 })
    }

    fn end_group(&mut self, group: Group) -> Result<()> {
        let stored = self.file.schema_descr().columns().to_vec();
        let mut writer = self.file.next_row_group()?;
        for (column, stored) in group.columns.into_iter().zip(stored) {
            let mut chunk = column.close()?;
            if stored.physical_type() == Physical::INT96 {
                relabel(chunk.close_mut(), stored)?;
            }
            chunk.append_to_row_group(&mut writer)?;
        }
        writer.close().map(drop)
    }
}

/// The bytes of the columns' data. Their memory has a fixed part too, which would end each group of a
/// wide table at once.
fn size(columns: &[ArrowColumnWriter]) -> usize {
    columns.iter().map(ArrowColumnWriter::get_estimated_total_bytes).sum()
}

/// The writer of the file, and the maker of its columns' writers. To those an INT96 is twelve plain
/// bytes, which are stored alike.
fn start<W: Write + Send>(
    output: W,
    fields: &Fields,
    properties: Arc<WriterProperties>,
) -> Result<(SerializedFileWriter<W>, ArrowRowGroupWriterFactory)> {
    let schema = Arc::new(Schema::new(fields.clone()));
    let plain = ArrowSchemaConverter::new().with_coerce_types(true).convert(&schema)?;
    let mut names = Vec::new();
    leaves::map_arrow(fields, &mut |leaf| {
        names.push(leaf.extension_type_name().map(str::to_owned));
        leaf
    });
    let columns = |has_int96: bool| -> Result<Arc<SchemaDescriptor>> {
        let mut names = names.iter();
        leaves::map_parquet(&plain, &mut |leaf| {
            annotated(leaf, names.next()?.as_deref().filter(|&it| has_int96 || it != INT96)?)
        })
    };
    let written = SerializedFileWriter::new(
        io::sink(),
        columns(false)?.root_schema_ptr(),
        properties.clone(),
    )?;
    let file = SerializedFileWriter::new(output, columns(true)?.root_schema_ptr(), properties)?;
    Ok((file, ArrowRowGroupWriterFactory::try_new(&written, schema)?))
}

/// The leaf with the type that its extension's name stands for, if it stands for one.
fn annotated(leaf: &Type, extension_name: &str) -> Option<Result<Type>> {
    let like = |physical| leaves::like(leaf, physical);
    let fixed = |len| like(Physical::FIXED_LEN_BYTE_ARRAY).with_length(len);
    let builder = match (extension_name, leaf.get_physical_type()) {
        (INT96, _) => like(Physical::INT96),
        (INTERVAL, _) => fixed(12).with_converted_type(ConvertedType::INTERVAL),
        (UUID, _) => fixed(16).with_logical_type(Some(LogicalType::Uuid)),
        (ENUM, it @ Physical::BYTE_ARRAY) => like(it).with_logical_type(Some(LogicalType::Enum)),
        (JSON, it @ Physical::BYTE_ARRAY) => like(it).with_logical_type(Some(LogicalType::Json)),
        _ => return None,
    };
    Some(builder.build())
}

/// Makes a chunk of twelve-byte values one of the INT96 `column`. Its statistics go, since the order
/// of the bytes is not that of the times.
fn relabel(chunk: &mut ColumnCloseResult, column: ColumnDescPtr) -> Result<()> {
    let old = &chunk.metadata;
    chunk.metadata = (ColumnChunkMetaData::builder(column).set_compression(old.compression()))
        .set_encodings_mask(*old.encodings_mask())
        .set_total_compressed_size(old.compressed_size())
        .set_total_uncompressed_size(old.uncompressed_size())
        .set_num_values(old.num_values())
        .set_data_page_offset(old.data_page_offset())
        .set_dictionary_page_offset(old.dictionary_page_offset())
        .build()?;
    chunk.column_index = None;
    Ok(())
}

/// The columns of `schema` as other readers see them, without the marks of our own.
pub(super) fn unmarked(schema: &Schema) -> Schema {
    Schema::new(leaves::map_arrow(schema.fields(), &mut |mut leaf| {
        if leaf.extension_type_name() == Some(INT96) {
            leaf.set_data_type(DataType::Timestamp(TimeUnit::Nanosecond, None));
        }
        if matches!(leaf.extension_type_name(), Some(INT96 | INTERVAL | ENUM)) {
            leaf.metadata_mut().remove(EXTENSION_TYPE_NAME_KEY);
        }
        leaf.metadata_mut().remove(CALENDAR_KEY);
        leaf
    }))
}
