//! The tree of a table's columns: for each field, its Arrow type and how its values are converted.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields};
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::wire::WireType;

use super::enum_names::EnumNames;
use super::routes::Routes;

/// The plan of a message as a struct. Its children are `columns`, and then perhaps
/// `_exact_times` and `_unknown_fields`.
pub(crate) struct StructPlan {
    pub(crate) message_type: Descriptor,
    pub(crate) columns: Vec<ColumnPlan>,
    pub(crate) arrow_fields: Fields,
    /// Whether unknown fields are stored. An empty struct has their column even if they are not.
    pub(crate) keeps_unknown: bool,
    /// Whether the struct has the column `_exact_times`.
    pub(crate) keeps_exact_times: bool,
    pub(crate) routes: Routes,
    /// How many of the columns are required fields.
    pub(crate) required: usize,
    /// The indexes of the columns that are maps.
    pub(crate) maps: Vec<usize>,
    /// About how many bytes a row takes if no field is set.
    pub(crate) width: usize,
    pub(crate) is_message_set: bool,
}

/// The plan of one field's column.
pub(crate) struct ColumnPlan {
    #[cfg_attr(not(feature = "files"), allow(dead_code))]
    pub(crate) field: FieldDescriptor,
    pub(crate) arrow_field: FieldRef,
    pub(crate) shape: Shape,
    /// The plan of the field's value, of its list's elements, or of its map's values.
    pub(crate) value: ValuePlan,
    pub(crate) is_required: bool,
}

impl ColumnPlan {
    pub(crate) fn holds_times(&self) -> bool {
        matches!(self.value.kind, Kind::Timestamp | Kind::Duration)
    }
}

/// Whether a field holds one value, a list or a map.
pub(crate) enum Shape {
    Singular,
    List,
    Map { key: ValuePlan },
}

/// How single values of a field are converted.
pub(crate) struct ValuePlan {
    pub(crate) kind: Kind,
    pub(crate) data_type: DataType,
    pub(crate) wire_type: WireType,
    pub(crate) nulls: Nulls,
    /// The value of a map entry that omits it. Only an enum's can be other than zero.
    pub(crate) default: u64,
    /// The values of a closed enum. Any other number is an unknown field.
    pub(crate) closed: Option<Arc<EnumNames>>,
}

/// When a value is null. It is also null wherever the struct around it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nulls {
    Never,
    IfUnset,
    IfDefault,
}

/// The conversion from a value on the wire to a value in a column.
pub(crate) enum Kind {
    Bool,
    /// A number whose low 32 bits are stored.
    Bits32,
    Bits64,
    /// A number whose low 32 bits are stored in a column of 64.
    Widened32,
    Zigzag32,
    Zigzag64,
    String {
        /// Whether a parser refuses the string if it is not UTF-8.
        is_checked: bool,
    },
    Bytes,
    Enum(Arc<EnumNames>),
    Struct(Box<StructPlan>),
    /// A message that stays in the binary format.
    Encoded(Descriptor),
    /// An `Any` as a string of JSON.
    AnyAsJson(Descriptor),
    /// A wrapper such as `Int32Value`, as the value inside it.
    Wrapper(Box<ValuePlan>),
    Timestamp,
    Duration,
}
