//! Encodes the cells of one row.

use std::ops::Range;

use arrow_array::RecordBatch;
use protomirror::descriptor::{Descriptor, FieldDescriptor, FieldType, wire_type_of};
use protomirror::dynamic::DynamicBuilder;
use protomirror::prelude::*;
use protomirror::well_known::WellKnown;
use protomirror::wire::{WireType, append};
use protomirror::{Error, ErrorKind, Result, json};

use super::cells::Cell;
use super::matching::{self, Column, EncodedSource, FieldSource, StructSource};
use super::{copies, scalars, times};
use crate::error::misfit;
use crate::plan::{Selection, TablePlan};

/// Encodes the rows of some columns as messages of a plan's type.
pub(crate) struct RowEncoder<'a> {
    plan: &'a TablePlan,
    pub(crate) source: StructSource<'a>,
}

impl<'a> RowEncoder<'a> {
    /// An encoder of the fields that `selection` chooses. It fails if a column does not fit.
    pub(crate) fn new(
        plan: &'a TablePlan,
        columns: impl Iterator<Item = Column<'a>>,
        selection: &Selection,
    ) -> Result<Self> {
        let source = matching::structure(plan, &plan.root.message_type, columns, selection)?;
        Ok(Self { plan, source })
    }

    pub(crate) fn of_batch(
        plan: &'a TablePlan,
        batch: &'a RecordBatch,
        selection: &Selection,
    ) -> Result<Self> {
        Self::new(
            plan,
            matching::columns(batch.schema_ref().fields(), batch.columns(), 0),
            selection,
        )
    }

    /// Appends the message of row `row`. After an error, `out` may have a part of it.
    pub(crate) fn encode(&self, row: usize, out: &mut Vec<u8>) -> Result<()> {
        self.structure(&self.plan.root.message_type, &self.source, row, out)
    }

    fn structure(
        &self,
        message_type: &Descriptor,
        source: &StructSource<'a>,
        row: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (start, mut members) = (out.len(), Vec::new());
        for field in &source.fields {
            (self.field(field, row, &mut members, out))
                .map_err(|error| error.within(field.column.name()))?;
        }
        let bytes =
            |it: &Option<EncodedSource<'a>>| it.as_ref().map_or(&[][..], |it| it.cells.bytes(row));
        match (bytes(&source.unknown), bytes(&source.exact_times)) {
            ([], []) => Ok(()),
            (unknown, exact_times) => {
                let columns = out.split_off(start);
                copies::restore(self.plan, message_type, [&columns, unknown, exact_times], out)
            }
        }
    }

    /// Appends one field, with all the elements or entries that it has in row `row`. `members` has
    /// the members of oneofs that are set so far.
    fn field<'s>(
        &self,
        source: &'s FieldSource<'a>,
        row: usize,
        members: &mut Vec<&'s FieldDescriptor>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let field = &source.field;
        let cell = match source.rows.as_ref().unwrap_or(&source.values).get.as_ref()(row) {
            None if field.is_required() && !self.plan.options.allows_partial => {
                return Err(Error::new(
                    ErrorKind::UninitializedMessage,
                    "a required field is null",
                ));
            }
            None => return Ok(()),
            Some(Cell::Rows(rows)) => return self.elements(source, rows, out),
            Some(cell) => cell,
        };
        if let Some(oneof) = field.get_real_containing_oneof() {
            if let Some(other) = members.iter().find(|it| it.get_containing_oneof() == Some(oneof))
            {
                let (other, oneof) = (other.get_name(), oneof.get_name());
                let problem = format!("{other} is set too, but the oneof {oneof} holds one field");
                return Err(misfit(problem));
            }
            members.push(field);
        }
        match field.get_message_type() {
            Some(_) => self.value(source, field, &cell, out),
            None => scalar(field, &cell, out),
        }
    }

    /// Appends the elements of a list, or the entries of a map.
    fn elements(
        &self,
        source: &FieldSource<'a>,
        rows: Range<usize>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (field, start) = (&source.field, out.len());
        let has_null = || misfit("a list or a map of protobuf cannot hold a null");
        let value = |row| (source.values.get)(row).ok_or_else(has_null);
        if field.is_packable() && !rows.is_empty() {
            append::tag(out, field.get_number(), WireType::LengthDelimited);
            return append::nested(out, |out| {
                rows.into_iter().try_for_each(|row| scalars::append(out, field, &value(row)?))
            });
        }
        let parts = field.get_map_key_field().zip(field.get_map_value_field());
        for row in rows {
            match source.keys.as_ref().zip(parts) {
                Some(((keys, _), (key_field, value_field))) => {
                    let key = (keys.get)(row).ok_or_else(has_null)?;
                    append::tag(out, field.get_number(), WireType::LengthDelimited);
                    append::nested(out, |out| {
                        self.value(source, key_field, &key, out)?;
                        self.value(source, value_field, &value(row)?, out)
                    })?;
                }
                None => self.value(source, field, &value(row)?, out)?,
            }
            // A dictionary lets a small file repeat a large value.
            if out.len() - start > i32::MAX as usize {
                return Err(misfit("the row passes 2 GiB, the limit of a message"));
            }
        }
        Ok(())
    }

    /// Appends a cell with the tag of `field`, which is that of `source` or a part of its entries.
    fn value(
        &self,
        source: &FieldSource<'a>,
        field: &FieldDescriptor,
        cell: &Cell<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        append::tag(out, field.get_number(), wire_type_of(field.get_type()));
        match field.get_message_type() {
            None => scalars::append(out, field, cell),
            Some(group) if field.get_type() == FieldType::Group => {
                self.message(source, group, cell, out)?;
                append::tag(out, field.get_number(), WireType::EndGroup);
                Ok(())
            }
            Some(child) => append::nested(out, |out| self.message(source, child, cell, out)),
        }
    }

    /// Appends the fields of the message that a cell stands for.
    fn message(
        &self,
        source: &FieldSource<'a>,
        message_type: &Descriptor,
        cell: &Cell<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        match (cell, &source.inner, source.special) {
            (&Cell::Row(row), Some(inner), _) => self.structure(message_type, inner, row, out),
            (_, _, Some(WellKnown::Wrapper)) => scalar(&message_type.get_fields()[0], cell, out),
            (Cell::Bytes(bytes) | Cell::Uuid(bytes), ..) => {
                // A group has no length, so malformed bytes could end it early.
                if !copies::occurrences(bytes).all(|it| it.is_some()) {
                    return Err(misfit("the encoded message is malformed"));
                }
                out.extend_from_slice(bytes);
                Ok(())
            }
            (Cell::Text(text), ..) => {
                let mut any = DynamicBuilder::new(message_type);
                let parser = json::parser().using_type_registry(&self.plan.types);
                parser.using_extension_registry(&self.plan.extensions).merge(text, &mut any)?;
                any.into_partial_message().write_to(out)
            }
            (&Cell::Time(nanos), _, special) => times::append(out, nanos, special),
            (&Cell::Inexact(reason), ..) => Err(misfit(reason)),
            (number, _, special) => {
                let micros: Option<i64> = scalars::integer(number);
                let micros = micros.ok_or_else(|| misfit("the number is no exact duration"))?;
                times::append(out, i128::from(micros) * 1000, special)
            }
        }
    }
}

/// Appends a singular scalar field, unless it has no presence and the cell is its default.
fn scalar(field: &FieldDescriptor, cell: &Cell<'_>, out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    append::tag(out, field.get_number(), wire_type_of(field.get_type()));
    let value = out.len();
    scalars::append(out, field, cell)?;
    if !field.has_presence() && out[value..].iter().all(|&byte| byte == 0) {
        out.truncate(start);
    }
    Ok(())
}
