//! What the footer of a Parquet file says of the values in one row group.

use arrow_array::ArrayRef;
use arrow_schema::Field;
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::basic::{ColumnOrder, SortOrder, Type};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use crate::encode::Calendar;

/// The statistics of a row group. A leaf that the file lacks has none.
#[derive(Clone, Copy)]
pub(in crate::file) struct GroupStatistics<'a> {
    footer: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
}

impl<'a> GroupStatistics<'a> {
    pub(super) fn new(footer: &'a ParquetMetaData, group: &'a RowGroupMetaData) -> Self {
        Self { footer, group }
    }

    pub(in crate::file) fn may_have_nulls(self, leaf: usize) -> bool {
        self.null_count(leaf) != Some(0)
    }

    pub(in crate::file) fn may_have_values(self, leaf: usize) -> bool {
        self.null_count(leaf) != Some(self.group.num_rows() as u64)
    }

    fn null_count(self, leaf: usize) -> Option<u64> {
        self.group.columns().get(leaf)?.statistics()?.null_count_opt()
    }

    /// A lower and an upper bound of a leaf's values other than NaN, as arrays of one row and of the
    /// type of `column`. It is `None` unless the writer is known to have compared them as we do.
    pub(in crate::file) fn bounds(self, leaf: usize, column: &Field) -> Option<[ArrayRef; 2]> {
        let (chunk, file) = (self.group.columns().get(leaf)?, self.footer.file_metadata());
        let order = chunk.column_descr().sort_order();
        let is_trusted = match chunk.column_type() {
            _ if order == SortOrder::UNDEFINED => false,
            Type::INT96 => false,
            // The times of a Julian leap day are read among those of the next day.
            Type::INT64 if Calendar::of(column).is_some() => false,
            Type::INT32 | Type::INT64 | Type::FLOAT | Type::DOUBLE
                if order == SortOrder::SIGNED =>
            {
                true
            }
            // Old writers compared unsigned numbers and bytes as signed.
            _ => {
                !chunk.statistics()?.is_min_max_deprecated()
                    && !matches!(
                        file.column_order(leaf),
                        ColumnOrder::UNDEFINED | ColumnOrder::UNKNOWN
                    )
            }
        };
        let converter = StatisticsConverter::from_column_index(leaf, column, file.schema_descr());
        let converter = converter.ok().filter(|_| is_trusted)?;
        let bounds =
            [converter.row_group_mins([self.group]), converter.row_group_maxes([self.group])];
        let [Ok(least), Ok(greatest)] = bounds else { return None };
        Some([least, greatest])
    }
}
