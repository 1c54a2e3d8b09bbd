//! Stores one value that is not a struct: a scalar, an enum, a time, a wrapper or an encoded
//! message.

use arrow_schema::{DataType, TimeUnit};
use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::json;
use protomirror::well_known::{Duration, Timestamp, durations, timestamps};
use protomirror::wire::{CodedInputStream, WireType};

use super::column::Column;
use super::state::Decoder;
use super::stop::{Step, Stop};
use super::value::{self, Value, is_utf8};
use crate::error::misfit;
use crate::plan::{EnumNames, Kind, Nulls, ValuePlan};

/// Whether the field takes `value`. Only a closed enum refuses some.
#[inline]
pub(super) fn is_known(plan: &ValuePlan, value: Value<'_>) -> bool {
    plan.closed.as_ref().is_none_or(|names| names.get(value.bits as i32).is_some())
}

impl Decoder<'_> {
    /// Stores `value` in row `row` of `column`, and sets its bit in [`Column::marks`] as needed.
    #[inline]
    pub(super) fn value(
        &mut self,
        plan: &ValuePlan,
        column: &mut Column,
        row: usize,
        value: Value<'_>,
    ) -> Step {
        let Value { bits, bytes } = value;
        let mut is_dropped = false;
        match &plan.kind {
            Kind::Bool => column.put_narrow(row, (bits != 0).into()),
            Kind::Bits32 => column.put_narrow(row, bits as u32),
            Kind::Bits64 => column.put_wide(row, bits),
            Kind::Widened32 => column.put_wide(row, (bits as u32).into()),
            Kind::Zigzag32 => {
                column.put_narrow(row, CodedInputStream::decode_zig_zag32(bits as u32) as u32)
            }
            Kind::Zigzag64 => column.put_wide(row, CodedInputStream::decode_zig_zag64(bits) as u64),
            Kind::String { .. } if is_utf8(bytes) => column.append_bytes(row, bytes)?,
            Kind::Bytes => column.append_bytes(row, bytes)?,
            Kind::Enum(names) => {
                is_dropped = self.enumeration((names, plan), column, row, bits as i32)?
            }
            _ => self.uncommon(plan, column, row, bytes)?,
        }
        column.len = row + 1;
        let is_marked = match plan.nulls {
            Nulls::Never => is_dropped,
            Nulls::IfUnset => !is_dropped,
            Nulls::IfDefault => !is_dropped && !is_default(plan, value),
        };
        if is_marked {
            column.mark(row);
        }
        Ok(())
    }

    /// Stores an enum value's name or number. Gives `true` if the options drop it, which makes it
    /// null.
    fn enumeration(
        &self,
        (names, plan): (&EnumNames, &ValuePlan),
        column: &mut Column,
        row: usize,
        number: i32,
    ) -> Step<bool> {
        let name = names.get(number);
        if matches!(plan.data_type, DataType::Int32) {
            column.put_narrow(row, number as u32);
        } else {
            if plan.nulls == Nulls::Never && column.len < row {
                pad_names(names, column, row)?;
            }
            match name {
                Some(name) => column.append_bytes(row, name.as_bytes())?,
                None => column.append_bytes(row, number.to_string().as_bytes())?,
            }
        }
        Ok(name.is_none() && self.plan.options.drops_unknown_enum_numbers)
    }

    /// Stores the kinds of value that [`value`](Self::value) leaves out to keep its inlined code
    /// small.
    fn uncommon(
        &mut self,
        plan: &ValuePlan,
        column: &mut Column,
        row: usize,
        bytes: &[u8],
    ) -> Step {
        match &plan.kind {
            Kind::String { is_checked: false } => {
                self.is_inexact = true;
                column.append_bytes(row, String::from_utf8_lossy(bytes).as_bytes())
            }
            Kind::Encoded(message_type) => {
                if !self.is_normalized {
                    self.parse(message_type, bytes)?;
                }
                column.append_bytes(row, bytes)
            }
            Kind::AnyAsJson(any_type) => {
                let printer = json::printer().using_type_registry(&self.plan.types);
                let printer = printer.using_extension_registry(&self.plan.extensions);
                let any = self.parse(any_type, bytes)?;
                let text = printer.omitting_insignificant_whitespace().print(any);
                column.append_bytes(row, text.map_err(Stop::Failed)?.as_bytes())
            }
            Kind::Wrapper(inner) => {
                let [value] = self.parts(bytes, [inner.wire_type.tag(1)])?;
                self.value(inner, column, row, value)
            }
            Kind::Timestamp | Kind::Duration => {
                let [seconds, nanos] =
                    self.parts(bytes, [1, 2].map(|it| WireType::Varint.tag(it)))?;
                let time = self.time(plan, seconds.bits as i64, nanos.bits as i32);
                column.put_wide(row, time.map_err(Stop::Failed)? as u64);
                Ok(())
            }
            _ => Err(Stop::Declined),
        }
    }

    /// Parses a nested message with the runtime, within what is left of the recursion limit.
    fn parse(&mut self, message_type: &Descriptor, bytes: &[u8]) -> Step<DynamicMessage> {
        self.nested(|this| {
            let options = this.plan.parsing().recursion_limit(this.levels);
            let parsed = DynamicMessage::parse_from_with(
                message_type,
                Bytes::copy_from_slice(bytes),
                options,
            );
            parsed.map_err(Stop::Failed)
        })
    }

    /// Reads the fields with these `tags` from a wrapper or a time. Any other field makes the value
    /// inexact.
    fn parts<'a, const N: usize>(
        &mut self,
        mut input: &'a [u8],
        tags: [u32; N],
    ) -> Step<[Value<'a>; N]> {
        self.nested(|this| {
            let mut parts = [None; N];
            while !input.is_empty() {
                let (tag, value) =
                    value::read_field(&mut input, this.levels).ok_or(Stop::Declined)?;
                match tags.iter().position(|&it| it == tag) {
                    Some(index) => this.require(parts[index].replace(value).is_none())?,
                    None => this.is_inexact = true,
                }
            }
            Ok(parts.map(Option::unwrap_or_default))
        })
    }

    /// A timestamp or duration as a count of the options' time unit. One that is finer than
    /// microseconds is inexact.
    fn time(&mut self, plan: &ValuePlan, seconds: i64, nanos: i32) -> protomirror::Result<i64> {
        let options = &self.plan.options;
        let is_valid = match plan.kind {
            Kind::Timestamp => {
                timestamps::is_valid(Timestamp { seconds, nanos, ..Default::default() })
            }
            _ => durations::is_valid(Duration { seconds, nanos, ..Default::default() }),
        };
        let (unit, size) = match options.time_unit {
            TimeUnit::Second => ("seconds", 1_000_000_000),
            TimeUnit::Millisecond => ("milliseconds", 1_000_000),
            TimeUnit::Microsecond => ("microseconds", 1000),
            TimeUnit::Nanosecond => ("nanoseconds", 1),
        };
        let count =
            i128::from(seconds) * i128::from(1_000_000_000 / size) + i128::from(nanos / size);
        let problem = match i64::try_from(count) {
            _ if !is_valid => "the time is not valid; keep times as structs".to_owned(),
            Ok(count) if nanos % size == 0 || options.truncates_times => return Ok(count),
            Ok(count) if options.time_unit == TimeUnit::Microsecond => {
                self.is_inexact = true;
                return Ok(count);
            }
            Ok(_) => {
                format!("the time is finer than {unit}; use a finer unit, or keep times as structs")
            }
            Err(_) => format!(
                "the time does not fit 64-bit {unit}; use microseconds, or keep times as structs"
            ),
        };
        Err(misfit(problem))
    }
}

/// Fills the rows before `row` in which an enum without presence was unset with the name of its
/// zero.
pub(super) fn pad_names(names: &EnumNames, column: &mut Column, row: usize) -> Step {
    let name = names.get(0).unwrap_or("0").as_bytes();
    (column.offsets.len() - 1..row).try_for_each(|row| column.append_bytes(row, name))
}

/// Whether `value` is zero or empty, after truncation to its field's width.
fn is_default(plan: &ValuePlan, value: Value<'_>) -> bool {
    match plan.kind {
        Kind::Bool | Kind::Bits64 | Kind::Zigzag64 => value.bits == 0,
        _ => value.bits as u32 == 0 && value.bytes.is_empty(),
    }
}
