//! Decodes the row groups of a Parquet file.

use std::sync::Arc;

use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ArrowBinaryType, ArrowStringType, ProjectionMask};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::Type;
use protomirror::Result;

use super::batch::{Batch, rows_per_batch};
use super::shared_file::SharedFile;
use super::statistics::GroupStatistics;
use super::{footer, leaves, spark};
use crate::encode::{CALENDAR_KEY, INT96, INTERVAL, UUID};
use crate::file::format::{damaged, from_arrow};

/// The names of the extension types that keep Parquet's annotations of text for a later writer.
pub(in crate::file) const ENUM: &str = "parquet.enum";
pub(in crate::file) const JSON: &str = "arrow.json";

/// A choice of the Arrow types that Parquet's are decoded to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::file) enum Form {
    /// The usual types, for a caller that takes the batches.
    Usual,
    /// Types that lose nothing. No type of Arrow's holds every INT96, and its reader drops an
    /// INTERVAL's months, so these stay twelve bytes, with the name of an extension type.
    Exact,
    /// The exact types, with strings and bytes as views into their pages.
    ExactViews,
}

#[derive(Clone)]
pub(in crate::file) struct ParquetFile {
    file: SharedFile,
    pub(in crate::file) footer: Arc<ParquetMetaData>,
    form: Form,
    /// The footer and the schema in that form.
    arrow: ArrowReaderMetadata,
}

impl ParquetFile {
    pub(super) fn open(file: SharedFile) -> Result<Self> {
        let footer = Arc::new(footer::read(&file)?);
        let arrow = in_form(&footer, Form::Usual).map_err(from_arrow)?;
        Ok(Self { file, footer, form: Form::Usual, arrow })
    }

    pub(super) fn in_form(&self, form: Form) -> Result<Self> {
        Ok(Self { form, arrow: in_form(&self.footer, form).map_err(from_arrow)?, ..self.clone() })
    }

    pub(super) fn schema(&self) -> &SchemaRef {
        self.arrow.schema()
    }

    /// The batches of these `leaves`, in the row groups for which `is_wanted` holds.
    pub(super) fn batches(
        &self,
        leaves: Vec<usize>,
        mut is_wanted: impl FnMut(GroupStatistics<'_>) -> bool,
    ) -> RowGroups {
        let (mut pending, mut start) = (Vec::new(), 0_u64);
        for (index, group) in self.footer.row_groups().iter().enumerate() {
            if group.num_rows() > 0 && is_wanted(GroupStatistics::new(&self.footer, group)) {
                pending.push((index, start));
            }
            start = start.saturating_add(group.num_rows() as u64);
        }
        RowGroups { file: self.clone(), leaves, pending: pending.into_iter(), current: None }
    }

    fn start_group(&self, index: usize, start: u64, leaves: &[usize]) -> Result<OpenGroup> {
        let group = self.footer.row_group(index);
        let rows = rows_per_batch(&self.file, group, leaves, self.form == Form::ExactViews)?;
        let mask = ProjectionMask::leaves(self.arrow.parquet_schema(), leaves.iter().copied());
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.clone(),
            self.arrow.clone(),
        );
        let builder = builder.with_row_groups(vec![index]).with_projection(mask);
        let batches = builder.with_batch_size(rows).build().map_err(from_arrow)?;
        Ok(OpenGroup { batches, next: start, end: start.saturating_add(group.num_rows() as u64) })
    }
}

/// An iterator over the batches of some row groups.
pub(super) struct RowGroups {
    file: ParquetFile,
    leaves: Vec<usize>,
    /// The index of each group that is still to be read, and how many rows come before it.
    pending: std::vec::IntoIter<(usize, u64)>,
    current: Option<OpenGroup>,
}

struct OpenGroup {
    batches: ParquetRecordBatchReader,
    /// The rows of the file that the group has still to give.
    next: u64,
    end: u64,
}

impl RowGroups {
    fn next_batch(&mut self) -> Result<Option<Batch>> {
        loop {
            if let Some(OpenGroup { batches, next, end }) = &mut self.current {
                let rows = batches.next().transpose().map_err(from_arrow)?;
                let start = *next;
                *next += rows.as_ref().map_or(0, |it| it.num_rows() as u64);
                match rows {
                    Some(rows) if next <= end => return Ok(Some(Batch { start, rows })),
                    None if next == end => self.current = None,
                    _ => return Err(damaged("a row group does not have the rows that it counts")),
                }
            }
            let Some((index, start)) = self.pending.next() else { return Ok(None) };
            self.current = Some(self.file.start_group(index, start, &self.leaves)?);
        }
    }
}

impl Iterator for RowGroups {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

/// The name of the extension type that the exact forms give a leaf.
fn extension_name(leaf: &Type) -> Option<&'static str> {
    let info = leaf.get_basic_info();
    match (leaf.get_physical_type(), info.converted_type(), info.logical_type_ref()) {
        (Physical::INT96, ..) => Some(INT96),
        (_, ConvertedType::INTERVAL, _) => Some(INTERVAL),
        (_, _, Some(LogicalType::Uuid)) => Some(UUID),
        (_, ConvertedType::ENUM, _) => Some(ENUM),
        (_, ConvertedType::JSON, _) => Some(JSON),
        _ => None,
    }
}

fn in_form(
    footer: &Arc<ParquetMetaData>,
    form: Form,
) -> parquet::errors::Result<ArrowReaderMetadata> {
    let columns = footer.file_metadata().schema_descr();
    let names: Vec<_> = columns.columns().iter().map(|it| extension_name(it.self_type())).collect();
    let is_raw = |name| matches!(name, Some(INT96 | INTERVAL));
    let mut footer = footer.clone();
    if form != Form::Usual && names.iter().copied().any(is_raw) {
        // Both are stored just as twelve plain bytes are.
        let raw = leaves::map_parquet(columns, &mut |leaf| {
            let plain =
                || leaves::like(leaf, Physical::FIXED_LEN_BYTE_ARRAY).with_length(12).build();
            is_raw(extension_name(leaf)).then(plain)
        })?;
        footer = footer::with_schema(&footer, raw).into();
    }
    let has_views = form == Form::ExactViews;
    let options = (ArrowReaderOptions::new())
        .with_arrow_string_type(has_views.then_some(ArrowStringType::Utf8View))
        .with_arrow_binary_type(has_views.then_some(ArrowBinaryType::BinaryView));
    let inferred = ArrowReaderMetadata::try_new(footer.clone(), options)?;
    let mut names = names.into_iter();
    let fields = leaves::map_arrow(inferred.schema().fields(), &mut |mut leaf| {
        let name = names.next().flatten();
        let calendar = spark::calendar(inferred.schema().metadata(), &leaf, name == Some(INT96));
        leaf.metadata_mut().extend(calendar.map(|it| (CALENDAR_KEY, it.name())));
        adjusted(leaf, name, form)
    });
    if fields == *inferred.schema().fields() {
        return Ok(inferred);
    }
    let schema = Schema::new_with_metadata(fields, inferred.schema().metadata().clone());
    ArrowReaderMetadata::try_new(footer, ArrowReaderOptions::new().with_schema(schema.into()))
}

/// The leaf that the parquet crate inferred, as `form` has it.
fn adjusted(mut leaf: Field, extension_name: Option<&str>, form: Form) -> Field {
    match (form, extension_name, leaf.data_type()) {
        (Form::Usual, Some(INT96), DataType::Timestamp(TimeUnit::Nanosecond, zone)) => {
            leaf.set_data_type(DataType::Timestamp(TimeUnit::Microsecond, zone.clone()))
        }
        (Form::Usual, ..) | (_, None, _) => {}
        (_, Some(name), _) => _ = leaf.metadata_mut().insert(EXTENSION_TYPE_NAME_KEY, name),
    }
    leaf
}
