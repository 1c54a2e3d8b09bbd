//! Builds the plan of a table from a message type's descriptor.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, TimeUnit};
use protomirror::Result;
use protomirror::descriptor::{
    Descriptor, EnumDescriptor, FieldDescriptor, FieldType, wire_type_of,
};
use protomirror::reflect::{ExtensionRegistry, ValueRef};
use protomirror::well_known::WellKnown;
use protomirror::wire::WireType;

use super::columns::{ColumnPlan, Kind, Nulls, Shape, StructPlan, ValuePlan};
use super::enum_names::EnumNames;
use super::routes::{Direct, Form, Route, Routes, Target};
use super::selection::Selection;
use super::special::{column_name, exact_times_name, special_type, unknown_column_name};
use crate::options::Options;

/// The most columns in a table. Types that hold each other would give exponentially many, so
/// structs nest only as deep as this allows, and deeper messages stay in the binary format.
const MAX_COLUMNS: usize = 4096;

/// How deep structs may nest. Each level may be a map, and Arrow's readers refuse a much deeper
/// schema.
const MAX_DEPTH: usize = 16;

/// The plan of `root`, with structs as deep as [`MAX_COLUMNS`] allows.
pub(crate) fn build(
    root: &Descriptor,
    options: &Options,
    extensions: &ExtensionRegistry,
) -> Result<StructPlan> {
    let selection = Selection::parse(root, &options.columns, extensions)?;
    let (outer, enums) = Default::default();
    let mut planner =
        Planner { options, extensions, outer, enums, columns: 0, max_depth: MAX_DEPTH };
    loop {
        let plan = planner.structure(root, &selection);
        if std::mem::take(&mut planner.columns) <= MAX_COLUMNS || planner.max_depth == 0 {
            return Ok(plan);
        }
        planner.max_depth -= 1;
    }
}

/// The state of one attempt at a plan, with structs nested up to `max_depth`.
struct Planner<'a> {
    options: &'a Options,
    extensions: &'a ExtensionRegistry,
    /// The message types from the root to the one being planned.
    outer: Vec<Descriptor>,
    enums: HashMap<EnumDescriptor, Arc<EnumNames>>,
    /// How many columns have been planned so far.
    columns: usize,
    max_depth: usize,
}

impl<'a> Planner<'a> {
    fn structure(&mut self, message_type: &Descriptor, selection: &Selection) -> StructPlan {
        let (mut columns, mut routes) = (Vec::new(), Routes::default());
        self.outer.push(message_type.clone());
        for field in message_type.get_fields().iter().chain(self.extensions_of(message_type)) {
            let is_key =
                self.outer.len() == 1 && self.options.partition_keys.contains(&field.get_number());
            let chosen = selection.of(field).filter(|_| !is_key);
            let column = chosen.and_then(|inside| self.column(field, inside));
            let direct = column.as_ref().and_then(|it| direct(it, columns.len()));
            add_routes(&mut routes, field, column.as_ref().map(|_| columns.len() as u32), direct);
            columns.extend(column);
        }
        self.outer.pop();
        let keeps_unknown = selection.is_all() && !self.options.drops_unknown_fields;
        let keeps_exact_times = self.options.time_unit == TimeUnit::Microsecond
            && !self.options.truncates_times
            && columns.iter().any(ColumnPlan::holds_times);
        let binary = |name| Arc::new(Field::new(name, DataType::Binary, true));
        let mut arrow_fields: Vec<_> = columns.iter().map(|it| it.arrow_field.clone()).collect();
        arrow_fields.extend(keeps_exact_times.then(|| binary(exact_times_name(message_type))));
        // Parquet cannot store a struct with no children.
        if keeps_unknown || columns.is_empty() {
            arrow_fields.push(binary(unknown_column_name(message_type)));
        }
        let width = |column: &ColumnPlan| match (&column.shape, &column.value.kind) {
            (Shape::Singular, Kind::Struct(inner)) => inner.width,
            _ => 8,
        };
        let is_map = |&at: &usize| matches!(columns[at].shape, Shape::Map { .. });
        StructPlan {
            message_type: message_type.clone(),
            arrow_fields: arrow_fields.into(),
            keeps_unknown,
            keeps_exact_times,
            routes,
            required: columns.iter().filter(|it| it.is_required).count(),
            maps: (0..columns.len()).filter(is_map).collect(),
            width: 4 + columns.iter().map(width).sum::<usize>(),
            is_message_set: is_message_set(message_type),
            columns,
        }
    }

    /// The extensions that get columns. A MessageSet's have a framing of their own, and stay among
    /// its unknown fields.
    fn extensions_of(&self, message_type: &Descriptor) -> Vec<&'a FieldDescriptor> {
        let mut found =
            self.extensions.get_all_extensions_by_extended_type(message_type.get_full_name());
        found.retain(|it| {
            !is_message_set(message_type)
                && self.extensions.find_extension_by_number(message_type, it.get_number())
                    == Some(it)
        });
        found
    }

    /// The plan of a field's column, or `None` if the options drop the field.
    fn column(&mut self, field: &FieldDescriptor, selection: &Selection) -> Option<ColumnPlan> {
        self.columns += 1;
        let mut value = self.value(field.get_map_value_field().unwrap_or(field), selection)?;
        let element = |name, value: &ValuePlan| Field::new(name, value.data_type.clone(), true);
        let (shape, data_type) = match field.get_map_key_field() {
            Some(key) => {
                let key = self.value(key, &Selection::All)?;
                let parts =
                    vec![element("key", &key).with_nullable(false), element("value", &value)];
                let entries = Field::new("entries", DataType::Struct(parts.into()), false);
                (Shape::Map { key }, DataType::Map(entries.into(), false))
            }
            None if field.is_repeated() => {
                (Shape::List, DataType::List(element("item", &value).into()))
            }
            None => {
                value.nulls = match field.has_presence() {
                    true => Nulls::IfUnset,
                    false if self.options.has_nulls_for_defaults => Nulls::IfDefault,
                    false => Nulls::Never,
                };
                (Shape::Singular, value.data_type.clone())
            }
        };
        // Every column can be null, as it is in a row that has no message.
        let arrow_field = Arc::new(Field::new(column_name(field), data_type, true));
        let is_required = field.is_required();
        Some(ColumnPlan { field: field.clone(), arrow_field, shape, value, is_required })
    }

    fn value(&mut self, field: &FieldDescriptor, selection: &Selection) -> Option<ValuePlan> {
        let names = field.get_enum_type().map(|it| {
            self.enums.entry(it.clone()).or_insert_with(|| EnumNames::new(it).into()).clone()
        });
        let (kind, data_type) = match (field.get_message_type(), &names) {
            (Some(message_type), _) => self.message(message_type, selection)?,
            (_, Some(names)) if self.options.has_enums_as_ints => {
                (Kind::Enum(names.clone()), DataType::Int32)
            }
            (_, Some(names)) => (Kind::Enum(names.clone()), DataType::Utf8),
            _ => scalar(field, self.options.upcasts_unsigned),
        };
        Some(ValuePlan {
            kind,
            data_type,
            wire_type: wire_type_of(field.get_type()),
            nulls: Nulls::Never,
            default: match field.get_default_value() {
                ValueRef::Enum(_, number) => number as u64,
                _ => 0,
            },
            closed: names.filter(|_| field.legacy_enum_field_treated_as_closed()),
        })
    }

    /// The conversion and the Arrow type of a message value, or `None` if the options drop it.
    fn message(
        &mut self,
        message_type: &Descriptor,
        selection: &Selection,
    ) -> Option<(Kind, DataType)> {
        let options = self.options;
        let (has_times, unit) = (!options.has_times_as_structs, options.time_unit);
        let repeats = self.outer.iter().filter(|it| *it == message_type).count();
        let is_too_deep = repeats >= options.recursion_depth.max(1)
            || self.outer.len() > self.max_depth
            // This attempt has too many columns already, and will be discarded.
            || self.columns > MAX_COLUMNS;
        Some(match special_type(message_type).filter(|_| selection.is_all()) {
            Some(WellKnown::Timestamp) if has_times => {
                (Kind::Timestamp, DataType::Timestamp(unit, Some("UTC".into())))
            }
            Some(WellKnown::Duration) if has_times => (Kind::Duration, DataType::Duration(unit)),
            Some(WellKnown::Any) if options.has_any_as_json => {
                (Kind::AnyAsJson(message_type.clone()), DataType::Utf8)
            }
            Some(WellKnown::Wrapper) if !options.has_wrappers_as_structs => {
                let inner = self.value(&message_type.get_fields()[0], selection)?;
                let data_type = inner.data_type.clone();
                (Kind::Wrapper(inner.into()), data_type)
            }
            _ if options.drops_empty_messages
                && message_type.get_fields().is_empty()
                && !message_type.is_extendable() =>
            {
                return None;
            }
            _ if selection.is_all() && is_too_deep && options.drops_recursive_fields => {
                return None;
            }
            _ if selection.is_all() && is_too_deep => {
                (Kind::Encoded(message_type.clone()), DataType::Binary)
            }
            _ => {
                let inner = self.structure(message_type, selection);
                let data_type = DataType::Struct(inner.arrow_fields.clone());
                (Kind::Struct(inner.into()), data_type)
            }
        })
    }
}

fn is_message_set(message_type: &Descriptor) -> bool {
    message_type.get_options().get_message_set_wire_format()
}

/// The conversion and the Arrow type of a field that is neither a message nor an enum.
fn scalar(field: &FieldDescriptor, upcasts_unsigned: bool) -> (Kind, DataType) {
    use FieldType::*;
    match field.get_type() {
        Bool => (Kind::Bool, DataType::Boolean),
        Int32 | Sfixed32 => (Kind::Bits32, DataType::Int32),
        Int64 | Sfixed64 => (Kind::Bits64, DataType::Int64),
        Sint32 => (Kind::Zigzag32, DataType::Int32),
        Sint64 => (Kind::Zigzag64, DataType::Int64),
        Uint32 | Fixed32 if upcasts_unsigned => (Kind::Widened32, DataType::Int64),
        Uint64 | Fixed64 if upcasts_unsigned => (Kind::Bits64, DataType::Decimal128(20, 0)),
        Uint32 | Fixed32 => (Kind::Bits32, DataType::UInt32),
        Uint64 | Fixed64 => (Kind::Bits64, DataType::UInt64),
        Float => (Kind::Bits32, DataType::Float32),
        Double => (Kind::Bits64, DataType::Float64),
        String => (Kind::String { is_checked: field.needs_utf8_check() }, DataType::Utf8),
        _ => (Kind::Bytes, DataType::Binary),
    }
}

/// The fast path's route for the column at `index`, if it can have one.
fn direct(plan: &ColumnPlan, index: usize) -> Option<Direct> {
    let ValuePlan { kind, wire_type, nulls, .. } = &plan.value;
    let form = match (kind, wire_type) {
        _ if !matches!(plan.shape, Shape::Singular) => return None,
        _ if plan.is_required || *nulls == Nulls::IfDefault => return None,
        (Kind::Bool, _) => Form::Bool,
        (Kind::Bits32, WireType::Varint) => Form::Varint32,
        (Kind::Bits64, WireType::Varint) => Form::Varint64,
        (Kind::Bits32, _) => Form::Fixed32,
        (Kind::Bits64, _) => Form::Fixed64,
        (Kind::Bytes, _) => Form::Bytes,
        (Kind::String { .. }, _) => Form::String,
        _ => return None,
    };
    Some(Direct { column: index.try_into().ok()?, has_presence: *nulls == Nulls::IfUnset, form })
}

/// Adds the routes of a field's tags. A list of numbers has two, since it may be packed or not.
/// With any other wire type the field is an unknown one.
fn add_routes(
    routes: &mut Routes,
    field: &FieldDescriptor,
    column: Option<u32>,
    direct: Option<Direct>,
) {
    let oneof = field.get_real_containing_oneof().map_or(0, |it| 1 << (it.get_index() % 32));
    let mut add = |wire_type: WireType, target: fn(u32) -> Target| {
        let target = column.map_or(Target::Skipped, target);
        routes.insert(wire_type.tag(field.get_number()), Route { target, oneof }, direct);
    };
    add(wire_type_of(field.get_type()), Target::Column);
    if field.is_packable() {
        add(WireType::LengthDelimited, Target::Packed);
    }
}
