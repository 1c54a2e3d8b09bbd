//! How the columns of one file, and the folders above it, become messages of the reader's type.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, RecordBatchOptions, RunArray};
use arrow_schema::{Field, Schema};
use protomirror::Result;
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::util::Resolution;

use crate::encode::{Column, Names, Role, RowEncoder, columns};
use crate::file::format::from_arrow;
use crate::file::metadata;
use crate::file::storage::Table;
use crate::options::Options;
use crate::plan::{Selection, TablePlan};

/// The way from a file's columns to the reader's messages.
///
/// The columns of our own file have the names of the type that it records. They are encoded as that
/// type, and carried to the reader's by field number.
pub(in crate::file) struct Mapping {
    pub(in crate::file) reader: Arc<TablePlan>,
    /// The plan by whose names the columns are matched.
    writer: Arc<TablePlan>,
    /// Whether that is the plan of a recorded type.
    pub(super) is_recorded: bool,
    /// The way between the two types, unless they agree on the wire.
    resolution: Option<Resolution>,
    /// The columns that another tool has added to our file, which only the reader's type has.
    added: HashSet<String>,
    /// The columns that folders stand for, each with its one value.
    pub(in crate::file) partition: Vec<(String, ArrayRef)>,
}

/// The encoders of one batch.
pub(in crate::file) struct Sources<'a> {
    pub(super) own: RowEncoder<'a>,
    /// The encoder of the added columns, if there are any.
    pub(super) added: Option<RowEncoder<'a>>,
    resolution: Option<&'a Resolution>,
}

/// The type that `table` records, if it is a version of `reader`: one with its name, in any package.
pub(in crate::file) fn recorded_version(
    table: &Table,
    reader: &Descriptor,
) -> Result<Option<(DescriptorPool, Descriptor)>> {
    let recorded = metadata::read(table.schema().metadata())?;
    Ok(recorded.filter(|(_, it)| it.get_name() == reader.get_name()))
}

impl Mapping {
    /// The mapping of `table`, by the type that it records if that is a version of the reader's.
    pub(in crate::file) fn new(table: &Table, reader: &Arc<TablePlan>) -> Result<Self> {
        let wanted = &reader.root.message_type;
        let Some((pool, recorded)) = recorded_version(table, wanted)? else {
            return Self::by_name(table, reader);
        };
        if recorded == *wanted {
            return Ok(Self { is_recorded: true, ..Self::by_name(table, reader)? });
        }
        let files = pool.get_files().cloned().collect();
        let options = Options { files, columns: Vec::new(), ..reader.options.clone() };
        let resolution = (Resolution::new(&recorded, wanted))
            .with_names("the table's schema", "the reader's")
            .recursion_limit(options.recursion_limit);
        let mapping = Self::between(table, TablePlan::new(&recorded, options)?.into(), reader)?;
        let resolution = Some(resolution).filter(|it| !it.is_identity());
        Ok(Self { is_recorded: true, resolution, ..mapping })
    }

    /// The mapping that matches columns with the fields of the reader's type.
    pub(in crate::file) fn by_name(table: &Table, reader: &Arc<TablePlan>) -> Result<Self> {
        Self::between(table, reader.clone(), reader)
    }

    fn between(table: &Table, writer: Arc<TablePlan>, reader: &Arc<TablePlan>) -> Result<Self> {
        let [own, new] = [&writer, reader].map(|it| Names::new(it, &it.root.message_type));
        let mut added = HashSet::new();
        let mut field_of = |name: &str| match (own.role(name), new.role(name)) {
            (Role::Field(field), _) => Some(field),
            (Role::None, Role::Field(field)) => {
                added.insert(name.to_owned());
                Some(field)
            }
            _ => None,
        };
        let stored = table.schema().fields();
        let taken: HashSet<_> = stored.iter().filter_map(|it| field_of(it.name())).collect();
        let mut partition = Vec::new();
        for key in table.keys.iter().filter(|key| stored.find(&key.name).is_none()) {
            let field = field_of(&key.name);
            let array = match field {
                Some(field) if taken.contains(field) => None,
                // As text it does not fit, which the matching then says.
                _ if key.is_inside => key.array(field).or_else(|| key.array(None)),
                _ => field.and_then(|it| key.array(Some(it))),
            };
            partition.extend(array.transpose()?.map(|it| (key.name.clone(), it)));
        }
        drop((own, new, taken));
        let reader = reader.clone();
        Ok(Self { reader, writer, is_recorded: false, resolution: None, added, partition })
    }

    /// `batch`, with the columns of the partition after its own.
    pub(in crate::file) fn with_partition(&self, batch: RecordBatch) -> Result<RecordBatch> {
        if self.partition.is_empty() {
            return Ok(batch);
        }
        let (schema, mut arrays, len) = batch.into_parts();
        let mut fields = schema.fields().to_vec();
        for (name, value) in &self.partition {
            let run = RunArray::try_new(&Int64Array::from(vec![len.max(1) as i64]), value);
            let column: ArrayRef = Arc::new(run.map_err(from_arrow)?.slice(0, len));
            fields.push(Field::new(name, column.data_type().clone(), true).into());
            arrays.push(column);
        }
        let options = RecordBatchOptions::new().with_row_count(Some(len));
        RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)
            .map_err(from_arrow)
    }

    /// Matches the columns of `batch`, which has those of the partition, with the chosen fields.
    pub(in crate::file) fn sources<'a>(
        &'a self,
        batch: &'a RecordBatch,
        selection: &Selection,
    ) -> Result<Sources<'a>> {
        let all = || columns(batch.schema_ref().fields(), batch.columns(), 0);
        let is_added = |it: &Column<'_>| self.added.contains(it.field.name());
        let added = || RowEncoder::new(&self.reader, all().filter(is_added), selection);
        Ok(Sources {
            own: RowEncoder::new(&self.writer, all().filter(|it| !is_added(it)), selection)?,
            added: (!self.added.is_empty()).then(added).transpose()?,
            resolution: self.resolution.as_ref(),
        })
    }
}

impl Sources<'_> {
    /// Appends row `row` as a message of the reader's type. After an error, `out` may have a part.
    pub(in crate::file) fn encode(&self, row: usize, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        self.own.encode(row, out)?;
        if let Some(resolution) = self.resolution
            && let Cow::Owned(carried) = resolution.apply(&out[start..])?
        {
            out.truncate(start);
            out.extend(carried);
        }
        self.added.as_ref().map_or(Ok(()), |it| it.encode(row, out))
    }
}
