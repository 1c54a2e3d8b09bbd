//! Replaces the leaves of a tree of columns, in Arrow's form and in Parquet's. Both number them
//! alike.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields};
use parquet::errors::Result;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

/// The child of a list or a map: its elements or its entries.
pub(in crate::file) fn element(data_type: &mut DataType) -> Option<&mut FieldRef> {
    use DataType::*;
    match data_type {
        List(it) | LargeList(it) | ListView(it) | LargeListView(it) => Some(it),
        FixedSizeList(it, _) | Map(it, _) => Some(it),
        _ => None,
    }
}

/// `fields`, with each leaf replaced in turn.
pub(in crate::file) fn map_arrow(
    fields: &Fields,
    replace: &mut dyn FnMut(Field) -> Field,
) -> Fields {
    fields.iter().map(|it| map_field(it, replace)).collect()
}

fn map_field(field: &Field, replace: &mut dyn FnMut(Field) -> Field) -> Field {
    let mut data_type = field.data_type().clone();
    if let DataType::Struct(children) = &mut data_type {
        *children = map_arrow(children, replace);
    } else if let Some(element) = element(&mut data_type) {
        *element = map_field(element, replace).into();
    } else {
        return replace(field.clone());
    }
    field.clone().with_data_type(data_type)
}

/// `schema`, with each leaf replaced in turn, unless `replace` gives `None`.
pub(in crate::file) fn map_parquet(
    schema: &SchemaDescriptor,
    replace: &mut dyn FnMut(&Type) -> Option<Result<Type>>,
) -> Result<Arc<SchemaDescriptor>> {
    Ok(SchemaDescriptor::new(map_type(&schema.root_schema_ptr(), replace)?).into())
}

fn map_type(
    node: &TypePtr,
    replace: &mut dyn FnMut(&Type) -> Option<Result<Type>>,
) -> Result<TypePtr> {
    match &**node {
        Type::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(|it| map_type(it, replace)).collect::<Result<_>>()?;
            Ok(Type::GroupType { basic_info: basic_info.clone(), fields }.into())
        }
        leaf => replace(leaf).map_or_else(|| Ok(node.clone()), |it| it.map(Arc::new)),
    }
}

/// A builder of a leaf that has the name, the repetition and the id of `leaf`, and no annotation.
pub(in crate::file) fn like(
    leaf: &Type,
    physical: parquet::basic::Type,
) -> parquet::schema::types::PrimitiveTypeBuilder<'_> {
    let info = leaf.get_basic_info();
    (Type::primitive_type_builder(leaf.name(), physical).with_repetition(info.repetition()))
        .with_id(info.has_id().then(|| info.id()))
}
