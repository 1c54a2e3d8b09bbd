//! What a command wants of its records, so that a table can be read for no more.

use protomirror::util::FieldPath;

use crate::args::FilterArgs;

/// By default, every field of every record.
#[derive(Default)]
#[cfg_attr(not(feature = "tables"), allow(dead_code))]
pub struct Question {
    /// The paths that the job reads, unless it needs whole messages.
    pub paths: Option<Vec<FieldPath>>,
    /// A table's reader gives only the rows that pass its conditions.
    pub filter: FilterArgs,
    /// Whether the number of those rows is the whole answer.
    pub is_count: bool,
    /// Whether messages go on to programs that refuse one without its required fields.
    pub needs_required_fields: bool,
    /// Whether the table is edited in place, and so keeps what the schema lacks.
    pub rewrites: bool,
}
