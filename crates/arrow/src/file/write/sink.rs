//! Writes record batches in either format.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{Metadata, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::Compression as Codec;
use protomirror::Result;

use super::parquet::ParquetSink;
use crate::error::misfit;
use crate::file::format::{Compression, Format, from_arrow};
use crate::file::storage::{Storage, Table};

/// The key under which Spark records the columns. It reads no others.
const SPARK_SCHEMA_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

pub(in crate::file) enum Sink<W: Write + Send> {
    Parquet(Box<ParquetSink<W>>),
    IpcFile(Box<FileWriter<W>>),
    IpcStream(Box<StreamWriter<W>>),
}

impl<W: Write + Send> Sink<W> {
    /// Starts a file with the columns and the metadata of `schema`.
    pub(super) fn new(
        output: W,
        format: Format,
        schema: &Schema,
        how: Compression,
    ) -> Result<Self> {
        if format == Format::Parquet {
            let columns = encode_arrow_schema(&Schema::new(schema.fields().clone()));
            let metadata = schema.metadata().clone().with(ARROW_SCHEMA_META_KEY, columns);
            let sink = ParquetSink::new(output, schema.fields(), codec(how), metadata)?;
            return Ok(Self::Parquet(sink.into()));
        }
        let writer = FileWriter::try_new_with_options(output, schema, ipc_options(how)?);
        Ok(Self::IpcFile(writer.map_err(from_arrow)?.into()))
    }

    /// Starts a file like `table`, which must be in its exact form. `schema` has its columns, and
    /// perhaps more. Unless `how` is given, Parquet keeps its compression and Arrow has none.
    pub(in crate::file) fn like(
        output: W,
        table: &Table,
        schema: &Schema,
        how: Option<Compression>,
    ) -> Result<Self> {
        let of_arrow = how.unwrap_or(Compression::None);
        let footer = match &table.storage {
            Storage::Parquet(file) => &file.footer,
            Storage::Ipc(file) if file.is_stream => {
                let writer =
                    StreamWriter::try_new_with_options(output, schema, ipc_options(of_arrow)?)
                        .map_err(from_arrow)?;
                return Ok(Self::IpcStream(writer.into()));
            }
            Storage::Ipc(_) => return Self::new(output, Format::Ipc, schema, of_arrow),
        };
        let mut metadata = schema.metadata().clone();
        if schema.fields() == table.schema().fields() {
            let mut stored = footer.file_metadata().key_value_metadata().into_iter().flatten();
            let columns = stored.find(|it| it.key == ARROW_SCHEMA_META_KEY);
            metadata.extend(columns.and_then(|it| Some((it.key.clone(), it.value.clone()?))));
        } else {
            metadata.remove(SPARK_SCHEMA_KEY);
            metadata.insert(
                ARROW_SCHEMA_META_KEY,
                encode_arrow_schema(&super::parquet::unmarked(schema)),
            );
        }
        let first = footer.row_groups().first().and_then(|it| it.columns().first());
        let codec = how.map(codec).or(first.map(|it| it.compression())).unwrap_or(Codec::SNAPPY);
        Ok(Self::Parquet(ParquetSink::new(output, schema.fields(), codec, metadata)?.into()))
    }

    pub(in crate::file) fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        match self {
            Self::Parquet(sink) => sink.write(batch).map_err(from_arrow),
            Self::IpcFile(writer) => writer.write(batch).map_err(from_arrow),
            Self::IpcStream(writer) => writer.write(batch).map_err(from_arrow),
        }
    }

    /// Ends the file. `later` has the metadata that has changed since its start, for which only a
    /// stream has no place.
    pub(in crate::file) fn finish(self, later: Metadata) -> Result<W> {
        let mut output = match self {
            Self::Parquet(sink) => sink.finish(later).map_err(from_arrow)?,
            Self::IpcFile(mut writer) => {
                later.into_iter().for_each(|(key, value)| writer.write_metadata(key, value));
                writer.into_inner().map_err(from_arrow)?
            }
            Self::IpcStream(writer) => writer.into_inner().map_err(from_arrow)?,
        };
        output.flush()?;
        Ok(output)
    }
}

fn codec(compression: Compression) -> Codec {
    match compression {
        Compression::None => Codec::UNCOMPRESSED,
        Compression::Snappy => Codec::SNAPPY,
        Compression::Gzip => Codec::GZIP(Default::default()),
        Compression::Brotli => Codec::BROTLI(Default::default()),
        // Parquet's older LZ4 has a framing on which engines disagree.
        Compression::Lz4 => Codec::LZ4_RAW,
        Compression::Zstd => Codec::ZSTD(Default::default()),
    }
}

fn ipc_options(compression: Compression) -> Result<IpcWriteOptions> {
    let codec = match compression {
        Compression::None => None,
        Compression::Lz4 => Some(CompressionType::LZ4_FRAME),
        Compression::Zstd => Some(CompressionType::ZSTD),
        _ => return Err(misfit("an Arrow file can be compressed only with LZ4 or Zstandard")),
    };
    IpcWriteOptions::default().try_with_compression(codec).map_err(from_arrow)
}
