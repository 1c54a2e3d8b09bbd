//! The options of a conversion.

use arrow_schema::TimeUnit;
use protomirror::descriptor::FileDescriptor;

/// The choices of column types and of what to leave out. The defaults lose nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) files: Vec<FileDescriptor>,
    pub(crate) columns: Vec<String>,
    /// The numbers of the root's fields that get no column, because folders hold their values.
    pub(crate) partition_keys: Vec<u32>,
    pub(crate) recursion_depth: usize,
    pub(crate) time_unit: TimeUnit,
    pub(crate) recursion_limit: u32,
    pub(crate) allows_partial: bool,
    pub(crate) has_any_as_json: bool,
    pub(crate) has_enums_as_ints: bool,
    pub(crate) has_times_as_structs: bool,
    pub(crate) has_wrappers_as_structs: bool,
    pub(crate) has_nulls_for_defaults: bool,
    pub(crate) upcasts_unsigned: bool,
    pub(crate) truncates_times: bool,
    pub(crate) drops_recursive_fields: bool,
    pub(crate) drops_empty_messages: bool,
    pub(crate) drops_unknown_fields: bool,
    pub(crate) drops_unknown_enum_numbers: bool,
    pub(crate) ignores_unknown_columns: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            columns: Vec::new(),
            partition_keys: Vec::new(),
            recursion_depth: 1,
            time_unit: TimeUnit::Microsecond,
            recursion_limit: 100,
            allows_partial: false,
            has_any_as_json: false,
            has_enums_as_ints: false,
            has_times_as_structs: false,
            has_wrappers_as_structs: false,
            has_nulls_for_defaults: false,
            upcasts_unsigned: false,
            truncates_times: false,
            drops_recursive_fields: false,
            drops_empty_messages: false,
            drops_unknown_fields: false,
            drops_unknown_enum_numbers: false,
            ignores_unknown_columns: false,
        }
    }
}

macro_rules! switches {
    ($($(#[$docs:meta])* $method:ident: $field:ident,)*) => {$(
        $(#[$docs])*
        pub fn $method(self, is_on: bool) -> Self {
            Self { $field: is_on, ..self }
        }
    )*};
}

impl Options {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the extensions and types of these files: the generated `file_descriptors()`, or a
    /// pool's `get_files()`. Each extension gets a column, and an `Any` may hold any of the types.
    pub fn with_files<'f>(mut self, files: impl IntoIterator<Item = &'f FileDescriptor>) -> Self {
        self.files.extend(files.into_iter().cloned());
        self
    }

    /// Decodes only what lies at these field paths, such as `id` and `items[*].sku`.
    pub fn columns(mut self, paths: impl IntoIterator<Item: Into<String>>) -> Self {
        self.columns.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Sets how often one type may be a struct on the way from the root to a column: once by
    /// default. Deeper occurrences are binary columns of encoded messages.
    pub fn recursion_depth(self, times: usize) -> Self {
        Self { recursion_depth: times, ..self }
    }

    /// The unit of timestamps and durations. The default is microseconds, which reach every valid
    /// time and which every engine reads; a finer time is then kept in the column `_exact_times`.
    ///
    /// In any other unit, a time that the unit cannot hold makes its row a bad one.
    pub fn time_unit(self, unit: TimeUnit) -> Self {
        Self { time_unit: unit, ..self }
    }

    /// How deep the messages may be nested: 100 by default.
    pub fn recursion_limit(self, levels: u32) -> Self {
        Self { recursion_limit: levels, ..self }
    }

    switches! {
        /// Accepts messages that lack required fields.
        allow_partial: allows_partial,
        /// Makes an `Any` a string of JSON. One of an unknown type is then a bad row.
        any_as_json: has_any_as_json,
        /// Stores an enum value's number, not its name.
        enums_as_ints: has_enums_as_ints,
        /// Leaves timestamps and durations as their seconds and nanos, which hold any value.
        times_as_structs: has_times_as_structs,
        /// Leaves a wrapper as a struct around its value.
        wrappers_as_structs: has_wrappers_as_structs,
        /// Makes a field without presence null where it has its default.
        nulls_for_defaults: has_nulls_for_defaults,
        /// Makes a `uint32` an `Int64` and a `uint64` a `Decimal128(20, 0)`, for engines without
        /// unsigned types.
        upcast_unsigned: upcasts_unsigned,
        /// Truncates a time to the [time unit](Self::time_unit). There is then no column
        /// `_exact_times`.
        truncate_times: truncates_times,
        /// Leaves out the binary columns of messages below the [recursion
        /// depth](Self::recursion_depth).
        drop_recursive_fields: drops_recursive_fields,
        /// Leaves out the fields whose type has no fields.
        drop_empty_messages: drops_empty_messages,
        /// Leaves out the columns `_unknown_fields`, and with them the extensions that are not known.
        drop_unknown_fields: drops_unknown_fields,
        /// Stores null for a number that an open enum has no name for.
        drop_unknown_enum_numbers: drops_unknown_enum_numbers,
        /// In reading a table, passes over the columns that match no field.
        ignore_unknown_columns: ignores_unknown_columns,
    }
}
