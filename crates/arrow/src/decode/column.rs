//! The buffers of a column that is being filled.
//!
//! A column is padded only when a value comes, so a field that is unset costs nothing until the batch
//! ends.

use arrow_schema::DataType;

use super::stop::Stop;

/// The buffers of one column. The column's Arrow type decides which of them are in use.
#[derive(Default)]
pub(crate) struct Column {
    /// One past the last row that has a value.
    pub(super) len: usize,
    /// A bit for each row. It means that the row is not null, except in a column whose plan is
    /// `Nulls::Never`: there it means that the value was dropped, and is null after all.
    pub(super) marks: Vec<u8>,
    /// The values of a column of 32 bits, or of bools.
    pub(super) narrow: Vec<u32>,
    /// The values of a column of 64 bits.
    pub(super) wide: Vec<u64>,
    /// Where each row ends in `data`, or for a list or a map in `children`. A zero comes first.
    pub(super) offsets: Vec<i32>,
    /// The bytes of a string or binary column.
    pub(super) data: Vec<u8>,
    /// A struct's fields, a list's elements, or a map's keys and values.
    pub(super) children: Vec<Column>,
}

impl Column {
    pub(crate) fn new(data_type: &DataType) -> Self {
        let all = |fields: &arrow_schema::Fields| {
            fields.iter().map(|it| Self::new(it.data_type())).collect()
        };
        let (offsets, children) = match data_type {
            DataType::Utf8 | DataType::Binary => (vec![0], Vec::new()),
            DataType::List(element) => (vec![0], vec![Self::new(element.data_type())]),
            DataType::Map(entries, _) => (vec![0], Self::new(entries.data_type()).children),
            DataType::Struct(fields) => (Vec::new(), all(fields)),
            _ => Default::default(),
        };
        Self { offsets, children, ..Self::default() }
    }

    #[inline]
    pub(crate) fn mark(&mut self, row: usize) {
        if self.marks.len() <= row / 8 {
            self.marks.resize((row / 8 + 1).next_multiple_of(64), 0);
        }
        self.marks[row / 8] |= 1 << (row % 8);
    }

    #[inline]
    pub(super) fn put_narrow(&mut self, row: usize, bits: u32) {
        put(&mut self.narrow, row, bits);
    }

    #[inline]
    pub(super) fn put_wide(&mut self, row: usize, bits: u64) {
        put(&mut self.wide, row, bits);
    }

    /// Appends to the bytes of `row`. No later row may have any yet.
    #[inline]
    pub(super) fn append_bytes(&mut self, row: usize, bytes: &[u8]) -> Result<(), Stop> {
        self.end_row(row, self.data.len() + bytes.len())?;
        self.data.extend_from_slice(bytes);
        Ok(())
    }

    /// Sets the end offset of `row`, which may have had an earlier one.
    #[inline]
    pub(super) fn end_row(&mut self, row: usize, end: usize) -> Result<(), Stop> {
        let end = i32::try_from(end).map_err(|_| Stop::Full)?;
        if self.offsets.len() != row + 1 {
            self.pad_offsets(row);
        }
        self.offsets.push(end);
        self.len = row + 1;
        Ok(())
    }

    /// Pads or cuts the offsets to those of exactly `rows` rows. Added rows are empty.
    pub(super) fn pad_offsets(&mut self, rows: usize) {
        self.offsets.resize(rows + 1, self.offsets.last().copied().unwrap_or(0));
    }

    /// The part of `data` or `children` that belongs to `row`, which must have a value.
    pub(super) fn range(&self, row: usize) -> std::ops::Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    /// Reserves room for each buffer to grow to `factor` times its length, if the memory is there.
    pub(crate) fn reserve(&mut self, factor: f64) {
        fn reserve<T>(buffer: &mut Vec<T>, factor: f64) {
            _ = buffer.try_reserve_exact((buffer.len() as f64 * (factor - 1.0)) as usize);
        }
        reserve(&mut self.narrow, factor);
        reserve(&mut self.wide, factor);
        reserve(&mut self.offsets, factor);
        reserve(&mut self.data, factor);
        self.children.iter_mut().for_each(|child| child.reserve(factor));
    }

    /// Drops row `row` and all later ones.
    pub(crate) fn truncate(&mut self, row: usize) {
        self.len = self.len.min(row);
        self.narrow.truncate(row);
        self.wide.truncate(row);
        self.marks.truncate(row.div_ceil(8));
        if let Some(last) = self.marks.get_mut(row / 8) {
            *last &= (1 << (row % 8)) - 1;
        }
        self.offsets.truncate(row + 1);
        let end = self.offsets.last().map_or(row, |&end| end as usize);
        self.data.truncate(end);
        self.children.iter_mut().for_each(|child| child.truncate(end));
    }
}

/// Stores `value` at index `row`, after zeros for the rows that had none.
#[inline]
fn put<T: Copy + Default>(values: &mut Vec<T>, row: usize, value: T) {
    if values.len() != row {
        values.resize(row, T::default());
    }
    values.push(value);
}
