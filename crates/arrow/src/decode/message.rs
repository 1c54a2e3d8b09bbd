//! Decodes a message into its struct's columns, and the messages in its fields, lists and maps.

use protomirror::wire::{WireType, get_tag_field_number, slice};

use super::column::Column;
use super::state::Decoder;
use super::stop::{Step, Stop};
use super::value::{self, Value, is_utf8};
use super::{copies, direct, lists, scalars};
use crate::error::misfit;
use crate::plan::{ColumnPlan, Kind, Route, Shape, StructPlan, Target, ValuePlan};

/// What has been read of one message's fields, for the checks at its end.
#[derive(Default)]
struct Seen {
    /// A bit for each oneof of which a member has been read.
    oneofs: u32,
    /// How many required fields have been read.
    required: usize,
    /// The numbers of the lists and maps whose values their columns hold only in part.
    inexact: Vec<u32>,
}

impl Decoder<'_> {
    /// Decodes the message `bytes` into row `row` of the struct `column`.
    #[inline]
    pub(crate) fn message(
        &mut self,
        plan: &StructPlan,
        column: &mut Column,
        row: usize,
        bytes: &[u8],
    ) -> Step {
        match direct::fields(plan, &mut column.children, row, bytes) {
            [] if plan.required == 0 && !plan.is_message_set => Ok(()),
            rest => self.rest_of_message(plan, column, row, (bytes, rest)),
        }
    }

    /// Decodes `input`, the part of the message `bytes` that [`direct::fields`] left, and then
    /// checks the message as a whole.
    fn rest_of_message(
        &mut self,
        plan: &StructPlan,
        column: &mut Column,
        row: usize,
        (bytes, mut input): (&[u8], &[u8]),
    ) -> Step {
        let mut seen = Seen::default();
        while !input.is_empty() {
            input = self.any_field(plan, column, row, input, &mut seen)?;
            input = direct::fields(plan, &mut column.children, row, input);
        }
        self.require(!plan.is_message_set)?;
        self.require(seen.required == plan.required || self.plan.options.allows_partial)?;
        for &index in &plan.maps {
            self.require(
                self.is_normalized || lists::has_distinct_keys(&column.children[index], row),
            )?;
        }
        if seen.inexact.is_empty() {
            Ok(())
        } else {
            copies::keep_fields(plan, column, row, bytes, seen.inexact)
        }
    }

    /// Decodes the field at `start`, whatever its kind, and gives the input after it.
    #[inline]
    fn any_field<'i>(
        &mut self,
        plan: &StructPlan,
        column: &mut Column,
        row: usize,
        start: &'i [u8],
        seen: &mut Seen,
    ) -> Step<&'i [u8]> {
        let mut input = start;
        let (tag, value) = value::read_field(&mut input, self.levels).ok_or(Stop::Declined)?;
        let Route { target, oneof } = plan.routes.get(tag);
        self.require(seen.oneofs & oneof == 0)?;
        seen.oneofs |= oneof;
        let is_known = match target {
            Target::Column(index) => {
                let (own, child) =
                    (&plan.columns[index as usize], &mut column.children[index as usize]);
                if let (Shape::List, WireType::LengthDelimited) = (&own.shape, own.value.wire_type)
                {
                    input = self
                        .run((&own.value, tag), child, row, value, input)
                        .map_err(|it| within(own, it))?;
                    true
                } else {
                    let is_known =
                        self.field(own, child, row, value).map_err(|it| within(own, it))?;
                    seen.required += usize::from(own.is_required && is_known);
                    is_known
                }
            }
            Target::Packed(index) => {
                let (own, child) =
                    (&plan.columns[index as usize], &mut column.children[index as usize]);
                self.packed(&own.value, child, row, value.bytes).map(|()| true)?
            }
            Target::Skipped => true,
            Target::Unknown => false,
        };
        let encoded = || &start[..start.len() - input.len()];
        if !is_known {
            copies::keep_unknown(plan, column, row, encoded())?;
        } else if std::mem::take(&mut self.is_inexact)
            && let Target::Column(index) = target
        {
            let own = &plan.columns[index as usize];
            match own.shape {
                Shape::Singular => copies::keep(plan, own, column, row, encoded())?,
                _ => seen.inexact.push(get_tag_field_number(tag)),
            }
        }
        Ok(input)
    }

    /// Stores one value of a field. Gives `false` for a number that a closed enum lacks, which
    /// protobuf treats as an unknown field.
    #[inline]
    fn field(
        &mut self,
        plan: &ColumnPlan,
        column: &mut Column,
        row: usize,
        value: Value<'_>,
    ) -> Step<bool> {
        match &plan.shape {
            Shape::Map { key } => return self.entry((key, &plan.value), column, row, value.bytes),
            _ if !scalars::is_known(&plan.value, value) => return Ok(false),
            Shape::Singular if column.len > row => return Err(Stop::Declined),
            Shape::Singular => match &plan.value.kind {
                // Through `value`, nested records would take a tenth longer.
                Kind::Struct(inner) => {
                    self.nested(|this| this.message(inner, column, row, value.bytes))?;
                    column.len = row + 1;
                    column.mark(row);
                }
                _ => self.value(&plan.value, column, row, value)?,
            },
            Shape::List => {
                let end = self.element(&plan.value, &mut column.children[0], value)?;
                column.end_row(row, end)?;
            }
        }
        Ok(true)
    }

    /// Appends a value to the column of a list's elements or of a map's keys or values, and gives
    /// that column's new length. Inlining this makes lists a tenth faster.
    #[inline(always)]
    fn element(
        &mut self,
        plan: &ValuePlan,
        elements: &mut Column,
        value: Value<'_>,
    ) -> Step<usize> {
        let index = elements.len;
        match &plan.kind {
            Kind::Struct(inner) => {
                self.size += inner.width;
                if self.size > self.size_limit {
                    return Err(too_large(self.size_limit));
                }
                self.nested(|this| this.message(inner, elements, index, value.bytes))?;
            }
            Kind::String { .. } if is_utf8(value.bytes) => {
                elements.append_bytes(index, value.bytes)?
            }
            _ => self.value(plan, elements, index, value)?,
        }
        elements.len = index + 1;
        Ok(index + 1)
    }

    /// Appends `value` to a list, and also the elements that follow it with the same tag. Gives the
    /// input after them.
    #[inline]
    fn run<'i>(
        &mut self,
        (plan, tag): (&ValuePlan, u32),
        column: &mut Column,
        row: usize,
        mut value: Value<'i>,
        mut input: &'i [u8],
    ) -> Step<&'i [u8]> {
        let mut is_inexact = false;
        loop {
            let (end, mut rest) = (self.element(plan, &mut column.children[0], value)?, input);
            is_inexact |= std::mem::take(&mut self.is_inexact);
            if slice::tag(&mut rest) != Some(tag) {
                self.is_inexact = is_inexact;
                return column.end_row(row, end).map(|()| input);
            }
            value = value::read(&mut rest, WireType::LengthDelimited).ok_or(Stop::Declined)?;
            input = rest;
        }
    }

    /// Appends a map's entry. Gives `false` if it is an unknown field, as [`field`](Self::field)
    /// does.
    fn entry(
        &mut self,
        (key_plan, value_plan): (&ValuePlan, &ValuePlan),
        column: &mut Column,
        row: usize,
        mut input: &[u8],
    ) -> Step<bool> {
        self.nested(|this| {
            let (mut key, mut value) = (None, None);
            while !input.is_empty() {
                let (tag, found) =
                    value::read_field(&mut input, this.levels).ok_or(Stop::Declined)?;
                this.require(match tag {
                    _ if tag == key_plan.wire_type.tag(1) => key.replace(found).is_none(),
                    _ if tag == value_plan.wire_type.tag(2) => value.replace(found).is_none(),
                    _ => false,
                })?;
            }
            let value = value.unwrap_or(Value::number(value_plan.default));
            if !scalars::is_known(value_plan, value) {
                // The entry becomes an unknown field, so only the runtime would check its key.
                return this.require(false).map(|()| false);
            }
            this.element(key_plan, &mut column.children[0], key.unwrap_or_default())?;
            let end = this.element(value_plan, &mut column.children[1], value)?;
            column.end_row(row, end).map(|()| true)
        })
    }
}

/// Adds the column's name to the path of an error.
#[cold]
fn within(plan: &ColumnPlan, stop: Stop) -> Stop {
    match stop {
        Stop::Failed(error) => Stop::Failed(error.within(plan.arrow_field.name())),
        other => other,
    }
}

#[cold]
fn too_large(limit: usize) -> Stop {
    Stop::Failed(misfit(format!("the row's columns would pass the memory limit of {limit} bytes")))
}
