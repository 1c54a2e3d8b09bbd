//! Decodes an Arrow file or stream.

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, FileReaderBuilder, StreamReader};
use arrow_schema::{Schema, SchemaRef};
use protomirror::Result;

use super::batch::Batch;
use super::shared_file::SharedFile;
use crate::encode::leaf_count;
use crate::file::format::{Format, damaged, from_arrow};

#[derive(Clone)]
pub(in crate::file) struct IpcFile {
    file: SharedFile,
    pub(in crate::file) is_stream: bool,
    /// The schema, whose metadata includes that of a file's footer.
    pub(super) schema: SchemaRef,
}

impl IpcFile {
    pub(super) fn open(file: SharedFile) -> Result<Self> {
        let start = file.read_range(0, file.len.min(6) as usize)?;
        if Format::detect(&start) != Some(Format::Ipc) {
            return Err(damaged("it does not start as an Arrow file or stream does"));
        }
        let is_stream = start[0] == 0xff;
        let schema = if is_stream {
            StreamReader::try_new(file.clone(), None).map_err(from_arrow)?.schema()
        } else {
            let reader = FileReader::try_new(file.clone(), None).map_err(from_arrow)?;
            let mut schema = Schema::clone(&reader.schema());
            schema.metadata.extend(reader.custom_metadata().clone());
            schema.into()
        };
        Ok(Self { file, is_stream, schema })
    }

    /// The batches of the columns that have any of these sorted `leaves`.
    pub(super) fn batches(
        &self,
        leaves: &[usize],
    ) -> Result<Box<dyn Iterator<Item = Result<Batch>> + Send>> {
        let (mut columns, mut rest, mut end) = (Vec::new(), leaves, 0);
        for (index, field) in self.schema.fields().iter().enumerate() {
            let count = leaf_count(field.data_type());
            end += count;
            let inside = rest.partition_point(|&leaf| leaf < end);
            // A struct with no children still says which rows have it.
            columns.extend((inside > 0 || count == 0).then_some(index));
            rest = &rest[inside..];
        }
        let mut next = 0;
        let numbered = move |rows: Result<RecordBatch>| {
            let (start, rows) = (next, rows?);
            next += rows.num_rows() as u64;
            Ok(Batch { start, rows })
        };
        if self.is_stream {
            let reader = StreamReader::try_new(self.file.clone(), Some(columns));
            let mut reader = reader.map_err(from_arrow)?;
            let batches = std::iter::from_fn(move || match reader.next() {
                Some(batch) => Some(batch.map_err(from_arrow)),
                None => check_end(reader.get_ref()).err().map(Err),
            });
            return Ok(Box::new(batches.map(numbered)));
        }
        let reader = FileReaderBuilder::new().with_projection(columns).build(self.file.clone());
        Ok(Box::new(reader.map_err(from_arrow)?.map(|it| it.map_err(from_arrow)).map(numbered)))
    }
}

/// Checks that a stream whose reader has stopped is whole. It may end after any message, and
/// messages are padded, but Arrow's reader also stops at a part of the next one's marker.
fn check_end(stream: &SharedFile) -> Result<()> {
    if stream.position < stream.len {
        Err(damaged("more data follows the end of its stream"))
    } else if !stream.len.is_multiple_of(4) {
        Err(damaged("it is cut short"))
    } else {
        Ok(())
    }
}
