//! Writes a file again with some of its rows changed.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::{Metadata, Schema, SchemaRef};
use protomirror::bytes::Bytes;
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::util::{Differencer, FieldPath, Resolution, Step, unite_versions};
use protomirror::{Error, Result};

use super::added::with_columns;
use super::arrays::{self, Slot};
use super::compact::compacted;
use super::cursor::{Cursor, Picked};
use super::dictionaries::SharedDictionaries;
use crate::converter::Converter;
use crate::encode::{Names, Role};
use crate::error::misfit;
use crate::file::format::Compression;
use crate::file::metadata;
use crate::file::query::{Mapping, Sources, recorded_version};
use crate::file::reader::Reader;
use crate::file::storage::{Form, Table};
use crate::file::write::{NeededFiles, Sink};
use crate::options::Options;
use crate::plan::{Selection, TablePlan};

/// Writes a file's rows again, each as the message that it is to be now.
///
/// The new file has the old one's columns with their types, and its metadata. A cell is copied unless
/// its field has changed, and so are the columns that match no field. A value that its column cannot
/// hold exactly is an error, after which writing cannot go on.
pub struct Rewriter<W: Write + Send> {
    sink: Sink<W>,
    schema: SchemaRef,
    cursor: Cursor<Bytes>,
    /// The way from the columns to the type that has their names.
    mapping: Mapping,
    /// The way from the converter's type to that one.
    resolution: Resolution,
    /// The files that the table is to record, if it records any.
    needed: Option<NeededFiles>,
    /// `None` for Parquet and for a stream, where each batch may have its own.
    dictionaries: Option<SharedDictionaries>,
}

impl<W: Write + Send> Rewriter<W> {
    /// Starts a copy of the file that `reader` reads. The fields at the paths in `written` get
    /// columns if they have none. Any other field must have one, if it is to be set.
    ///
    /// Without a `compression`, a Parquet file keeps its own, and an Arrow file gets none.
    pub fn new(
        output: W,
        reader: &Reader,
        converter: &Converter,
        written: &[FieldPath],
        compression: Option<Compression>,
    ) -> Result<Self> {
        let table = reader.table.in_form(Form::Exact)?;
        let recorded = recorded_version(&table, converter.message_type())?;
        let plan = Arc::new(plan_of(&table, &converter.plan, recorded.as_ref(), written)?);
        let mapping = Mapping::by_name(&table, &plan)?;
        let (selection, names) =
            (Selection::of_paths(written), Names::new(&plan, &plan.root.message_type));
        let is_written =
            |name: &str| matches!(names.role(name), Role::Field(it) if selection.of(it).is_some());
        for (name, _) in &mapping.partition {
            if is_written(name) {
                return Err(misfit(format!(
                    "{name} is the key of the file's folder, so the file cannot change it"
                )));
            }
        }
        let needed = recorded.map(|(pool, _)| {
            let mut needed = NeededFiles::new(&plan);
            needed.files = pool.get_files().cloned().collect();
            needed
        });
        let fields = with_columns(&plan, &plan.root, table.schema().fields(), &selection);
        let mut schema = Schema::new_with_metadata(fields, table.schema().metadata().clone());
        schema.metadata.extend(needed.as_ref().map(readable_metadata).unwrap_or_default());
        let resolution = (Resolution::new(converter.message_type(), &plan.root.message_type))
            .with_names("the edited message's schema", "the table's")
            .recursion_limit(plan.options.recursion_limit);
        let (sink, cursor) =
            (Sink::like(output, &table, &schema, compression)?, Cursor::new(&table));
        let dictionaries = matches!(sink, Sink::IpcFile(_))
            .then(|| SharedDictionaries::new(schema.fields(), |it| is_written(it.name())));
        Ok(Self { sink, schema: schema.into(), cursor, mapping, resolution, needed, dictionaries })
    }

    /// Writes the row with this number, counted from 1, as a message of the converter's type in the
    /// binary format. Rows must come in order, and one that is not written is left out.
    pub fn write_encoded(&mut self, number: u64, message: &[u8]) -> Result<()> {
        let bytes = self.resolution.apply(message).map_err(|error| error.with_record(number))?;
        self.needed.iter_mut().for_each(|it| it.add_message(&bytes));
        let left = self.cursor.pick(number, bytes.into_owned().into())?;
        left.map_or(Ok(()), |it| self.write(it))
    }

    /// Ends the file, and gives the output back.
    pub fn finish(mut self) -> Result<W> {
        self.cursor.take().map(|it| self.write(it)).transpose()?;
        let held = self.dictionaries.map(SharedDictionaries::finish).transpose()?;
        held.iter().flatten().try_for_each(|it| self.sink.write(it))?;
        let mut later = self.needed.as_ref().map(readable_metadata).unwrap_or_default();
        later.retain(|key, value| self.schema.metadata().get(key) != Some(value));
        self.sink.finish(later)
    }

    fn write(&mut self, Picked { start, batch, rows }: Picked<Bytes>) -> Result<()> {
        let (plan, locate) =
            (&self.mapping.reader, |row: usize, it: Error| it.with_record(start + row as u64 + 1));
        let whole = self.mapping.with_partition(batch.clone())?;
        let stored = self.mapping.sources(&whole, &Selection::All)?;
        let read = |(row, bytes): (usize, Bytes)| {
            let both = || Ok([message_at(plan, &stored, row)?, plan.parse(bytes, true)?]);
            both().map(|it| (row, it)).map_err(|error| locate(row, error))
        };
        let rows: Vec<_> = rows.into_iter().map(read).collect::<Result<_>>()?;
        let slots = rows.iter().map(|(row, messages)| {
            let [before, after] =
                messages.each_ref().map(|it| Some(ValueRef::Message(it.as_message_ref())));
            Slot::new(Some(*row), before, after)
        });
        let columns = (self.schema.fields(), batch.columns());
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let mut changed = Vec::new();
        let edited =
            (arrays::children(plan, &plan.root.message_type, columns, &slots.collect::<Vec<_>>()))
                .and_then(|arrays| {
                    let is_new = |(at, it): (usize, &ArrayRef)| batch.columns().get(at) != Some(it);
                    changed.extend(arrays.iter().enumerate().map(is_new));
                    arrays.into_iter().zip(&changed).map(|(it, &new)| compacted(it, new)).collect()
                })
                .and_then(|it| RecordBatch::try_new_with_options(self.schema.clone(), it, &options))
                .map_err(|error| {
                    misfit(format!("the table's columns cannot hold the change: {error}"))
                })?;
        let whole = self.mapping.with_partition(edited.clone())?;
        let written = self.mapping.sources(&whole, &Selection::All)?;
        for (index, (row, [before, after])) in
            rows.iter().enumerate().filter(|(_, (_, [a, b]))| a != b)
        {
            let found = message_at(plan, &written, index);
            check_holds(found.as_ref().unwrap_or(before), after)
                .map_err(|error| locate(*row, error))?;
        }
        let ready = match &mut self.dictionaries {
            Some(dictionaries) => dictionaries.pass(edited, &changed)?,
            None => Some(edited),
        };
        ready.map_or(Ok(()), |it| self.sink.write(&it))
    }
}

/// The plan of the type that has the names of the columns: the recorded one, if there is one. Where
/// a written path or a column is only in the reader's type, the recorded one gets its fields too.
fn plan_of(
    table: &Table,
    reader: &TablePlan,
    recorded: Option<&(DescriptorPool, Descriptor)>,
    written: &[FieldPath],
) -> Result<TablePlan> {
    let (wanted, mut options) = (&reader.root.message_type, reader.options.clone());
    options = Options { columns: Vec::new(), ..options };
    let Some((pool, recorded)) = recorded else { return TablePlan::new(wanted, options) };
    options.files.retain(|it| pool.find_file_by_name(it.get_name()).is_none());
    options.files.extend(pool.get_files().cloned());
    let plan = TablePlan::new(recorded, options.clone())?;
    let [own, new] = [(&plan, recorded), (reader, wanted)].map(|(plan, it)| Names::new(plan, it));
    let is_new =
        |name: &str| matches!((own.role(name), new.role(name)), (Role::None, Role::Field(_)));
    let has_path = |path: &FieldPath| {
        let steps = path.steps().iter().take_while(|it| !matches!(it, Step::Any(_)));
        let mut fields =
            steps.filter_map(|it| if let Step::Field(it) = it { Some(it) } else { None });
        let end = fields.try_fold(Some(recorded), |inside, it| {
            Some(plan.find_field(inside?, it.get_number())?.get_message_type())
        });
        end.is_some()
    };
    let mut names = (table.schema().fields().iter().map(|it| it.name()))
        .chain(table.keys.iter().map(|it| &it.name));
    match written.iter().all(has_path) && !names.any(|it| is_new(it)) {
        true => TablePlan::new(recorded, options),
        false => TablePlan::new(&unite_versions([wanted, recorded])?, options),
    }
}

/// The metadata for `needed`, or none if its files, which are of two versions, do not go together.
fn readable_metadata(needed: &NeededFiles) -> Metadata {
    Some(needed.metadata()).filter(|it| metadata::read(it).is_ok()).unwrap_or_default()
}

fn message_at(plan: &TablePlan, sources: &Sources<'_>, row: usize) -> Result<DynamicMessage> {
    let mut bytes = Vec::new();
    sources.encode(row, &mut bytes)?;
    plan.parse(bytes.into(), true)
}

/// Fails unless the message that was `found` in a new row is the one that was `wanted`.
fn check_holds(found: &DynamicMessage, wanted: &DynamicMessage) -> Result<()> {
    if found == wanted {
        return Ok(());
    }
    let (report, error) = (
        Differencer::new().compare(found, wanted)?,
        misfit("the table's columns cannot hold the new value"),
    );
    // A key or an index on the path could tell a secret.
    Err(match report.differences().first().and_then(|it| it.path.steps().first()) {
        Some(Step::Field(field)) => error.within(field.get_name()),
        _ => error,
    })
}

impl<W: Write + Send> fmt::Debug for Rewriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rewriter").field(self.schema.fields()).finish()
    }
}
