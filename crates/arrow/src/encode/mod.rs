//! Converts rows to messages. It goes through builders, which apply protobuf's rules.

mod cells;
mod matching;
mod scalars;

use arrow_array::RecordBatch;
use cells::Cell;
use matching::{FieldSource, StructSource};
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::well_known::{WellKnown, durations, timestamps};
use protomirror::{Result, json};

use crate::error::misfit;
use crate::plan::{TablePlan, may_be_inexact};

/// Passes `take` an iterator over the batch's messages, or fails if a column does not fit its
/// field. Errors number their rows as if `before` rows came earlier.
pub(crate) fn messages<T>(
    plan: &TablePlan,
    batch: &RecordBatch,
    before: u64,
    take: impl FnOnce(&mut dyn Iterator<Item = Result<DynamicMessage>>) -> T,
) -> Result<T> {
    let message_type = &plan.root.message_type;
    let source =
        matching::structure(plan, message_type, (batch.schema_ref().fields(), batch.columns()))?;
    let message = |row| {
        let mut builder = DynamicBuilder::new(message_type);
        Encoder(plan).structure(&source, row, &mut builder)?;
        match plan.options.allows_partial {
            true => Ok(builder.into_partial_message()),
            false => builder.into_message(),
        }
    };
    let numbered = |row| message(row).map_err(|error| error.with_record(before + row as u64 + 1));
    Ok(take(&mut (0..batch.num_rows()).map(numbered)))
}

/// Copies the cells of one row into a builder.
#[derive(Clone, Copy)]
struct Encoder<'c>(&'c TablePlan);

/// Where a value goes: into a singular field, at the end of a list, or under a map's key.
#[derive(Clone, Copy)]
enum Place<'a> {
    Only,
    Last,
    Under(ValueRef<'a>),
}

impl Encoder<'_> {
    /// Sets the fields of `builder` from row `row`, and then merges the unknown fields.
    fn structure(
        self,
        source: &StructSource<'_>,
        row: usize,
        builder: &mut dyn Builder,
    ) -> Result<()> {
        for field in &source.fields {
            self.field(field, row, builder).map_err(|error| error.within(field.name))?;
        }
        if let Some(Cell::Bytes(bytes)) = source.unknown.as_ref().and_then(|it| (it.get)(row)) {
            let mut rest = builder.new_builder_for_type();
            rest.merge_from_bytes_with(bytes, self.0.parsing())?;
            for (field, _) in rest.get_all_fields().filter(|(field, _)| may_be_inexact(field)) {
                builder.clear_field(field)?;
            }
            builder.merge_from(&rest)?;
        }
        Ok(())
    }

    /// Sets one field, with all the elements or entries that it has in row `row`.
    fn field(self, source: &FieldSource<'_>, row: usize, builder: &mut dyn Builder) -> Result<()> {
        let field = &source.field;
        let rows = match source.rows.as_ref().unwrap_or(&source.values).get.as_ref()(row) {
            None => return Ok(()),
            Some(Cell::Rows(rows)) => rows,
            Some(cell) => {
                if let Some(oneof) = field.get_real_containing_oneof()
                    && let Some(other) = builder.get_oneof_field_descriptor(oneof)?
                {
                    let (other, oneof) = (other.get_name(), oneof.get_name());
                    return Err(misfit(format!(
                        "{other} is set too, but the oneof {oneof} holds one field"
                    )));
                }
                return self.value(source, &cell, Place::Only, builder);
            }
        };
        for row in rows {
            let has_null = || misfit("a list or a map of protobuf cannot hold a null");
            let place = match source.keys.as_ref().zip(field.get_map_key_field()) {
                Some((keys, key)) => {
                    Place::Under(scalars::value(key, &(keys.get)(row).ok_or_else(has_null)?)?)
                }
                None => Place::Last,
            };
            self.value(source, &(source.values.get)(row).ok_or_else(has_null)?, place, builder)?;
        }
        Ok(())
    }

    /// Stores one cell at `place` in the field.
    fn value(
        self,
        source: &FieldSource<'_>,
        cell: &Cell<'_>,
        place: Place<'_>,
        builder: &mut dyn Builder,
    ) -> Result<()> {
        let field = &source.field;
        let value_field = field.get_map_value_field().unwrap_or(field);
        let Some(message_type) = value_field.get_message_type() else {
            let value = scalars::value(value_field, cell)?;
            return match place {
                Place::Only => builder.set_field(field, value).map(drop),
                Place::Last => builder.add_repeated_field(field, value).map(drop),
                Place::Under(key) => builder.get_mutable_map(field)?.put(key, value).map(drop),
            };
        };
        let child = match place {
            Place::Only => builder.get_field_builder(field)?,
            Place::Last => builder.add_repeated_field_builder(field)?,
            // The last entry of a key wins.
            Place::Under(key) => builder.get_mutable_map(field)?.into_value_builder(key)?.clear(),
        };
        match (cell, &source.inner, source.special) {
            (&Cell::Row(row), Some(inner), _) => self.structure(inner, row, child),
            (_, _, Some(WellKnown::Wrapper)) => {
                let inner = &message_type.get_fields()[0];
                child.set_field(inner, scalars::value(inner, cell)?).map(drop)
            }
            (Cell::Bytes(bytes), ..) => {
                child.merge_from_bytes_with(bytes, self.0.parsing()).map(drop)
            }
            (Cell::Text(text), ..) => {
                let parser = json::parser().using_type_registry(&self.0.types);
                parser.using_extension_registry(&self.0.extensions).merge(text, child)
            }
            (&Cell::Time(nanos), _, special) => set_time(child, message_type, nanos, special),
            _ => Err(misfit("an interval of months has no fixed length")),
        }
    }
}

/// Sets the seconds and nanos of a `Timestamp` or a `Duration`, and checks its range.
fn set_time(
    time: &mut dyn Builder,
    time_type: &Descriptor,
    nanos: i128,
    special: Option<WellKnown>,
) -> Result<()> {
    const SECOND: i128 = 1_000_000_000;
    let is_timestamp = special == Some(WellKnown::Timestamp);
    let seconds = if is_timestamp { nanos.div_euclid(SECOND) } else { nanos / SECOND };
    for field in time_type.get_fields() {
        match field.get_number() {
            1 => time.set_field(field, seconds as i64)?,
            _ => time.set_field(field, (nanos - seconds * SECOND) as i32)?,
        };
    }
    let is_valid =
        if is_timestamp { timestamps::is_valid(&*time) } else { durations::is_valid(&*time) };
    if is_valid { Ok(()) } else { Err(misfit("the time is outside protobuf's range")) }
}
