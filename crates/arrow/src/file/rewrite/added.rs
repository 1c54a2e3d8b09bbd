//! Adds the columns that an edit needs to those of a file.

use std::collections::HashSet;

use arrow_schema::{DataType, Field, Fields};

use crate::encode::{Names, Role, key_index};
use crate::file::storage::leaves::element;
use crate::plan::{ColumnPlan, Kind, Selection, Shape, StructPlan, TablePlan};

/// `stored`, the columns of a struct of the type that `usual` plans, and after them our usual ones
/// for the fields of `selection` that have none.
pub(super) fn with_columns(
    plan: &TablePlan,
    usual: &StructPlan,
    stored: &Fields,
    selection: &Selection,
) -> Fields {
    let (names, mut seen) = (Names::new(plan, &usual.message_type), HashSet::new());
    let chosen: Vec<_> =
        (usual.columns.iter()).filter_map(|it| Some((it, selection.of(&it.field)?))).collect();
    let widen = |column: &Field| {
        let Role::Field(field) = names.role(column.name()) else { return column.clone() };
        seen.insert(field.get_number());
        match chosen.iter().find(|(it, _)| it.field == *field) {
            // pandas gives a column of nothing but nulls a type that can hold nothing else.
            Some((usual, _)) if column.data_type().is_null() => {
                Field::clone(&usual.arrow_field).with_name(column.name())
            }
            Some((usual, inside)) => with_children(plan, usual, column, inside),
            None => column.clone(),
        }
    };
    let mut fields: Vec<_> = stored.iter().map(|it| &**it).map(widen).collect();
    let missing = chosen.iter().filter(|(it, _)| !seen.contains(&it.field.get_number()));
    fields.extend(missing.map(|(it, _)| Field::clone(&it.arrow_field)));
    fields.into()
}

/// `column`, with more columns in the struct that it is, or that it has as elements or values.
fn with_children(
    plan: &TablePlan,
    usual: &ColumnPlan,
    column: &Field,
    selection: &Selection,
) -> Field {
    let Kind::Struct(inner) = &usual.value.kind else { return column.clone() };
    let widened = |value: &Field| match value.data_type() {
        DataType::Struct(stored) => value
            .clone()
            .with_data_type(DataType::Struct(with_columns(plan, inner, stored, selection))),
        _ => value.clone(),
    };
    let mut data_type = column.data_type().clone();
    let Some(element) = element(&mut data_type) else { return widened(column) };
    *element = match (&usual.shape, element.data_type()) {
        (Shape::Map { .. }, DataType::Struct(parts)) => {
            let (key, mut parts) = (key_index(parts), parts.to_vec());
            key.into_iter().for_each(|key| parts[1 - key] = widened(&parts[1 - key]).into());
            Field::clone(element).with_data_type(DataType::Struct(parts.into())).into()
        }
        _ => widened(element).into(),
    };
    column.clone().with_data_type(data_type)
}
