//! Materialized rows, as one Arrow array for each slot.

use std::collections::BTreeMap;

use datafusion::arrow::array::{Array, ArrayRef, UInt64Array};
use datafusion::arrow::compute::{concat, take};
use lakeward_types::Result;

use super::{Slot, Slots};
use crate::datafusion_error::MapDataFusionError;
use crate::{class, limits};

/// A set of rows. The row count is kept separately, because there may be no columns.
#[derive(Clone)]
pub(crate) struct RowBlock {
    pub rows: usize,
    pub columns: BTreeMap<Slot, ArrayRef>,
}

impl RowBlock {
    /// Creates a block with no columns.
    pub fn new(rows: usize) -> Self {
        Self { rows, columns: BTreeMap::new() }
    }

    /// Creates a block by computing the array for each slot.
    pub fn build(rows: usize, slots: &Slots, column: impl Fn(Slot) -> Result<ArrayRef>) -> Result<Self> {
        Ok(Self { rows, columns: slots.iter().map(|slot| Ok((*slot, column(*slot)?))).collect::<Result<_>>()? })
    }

    /// Creates a block in which array `i` is `Slot::Parameter(i)`.
    pub fn from_parameters(rows: usize, arrays: impl IntoIterator<Item = ArrayRef>) -> Self {
        Self { rows, columns: (0..).map(Slot::Parameter).zip(arrays).collect() }
    }

    pub fn column(&self, slot: Slot) -> Result<ArrayRef> {
        self.columns.get(&slot).cloned().ok_or_else(unknown_slot)
    }

    /// Keeps only these columns.
    pub fn select(&self, slots: &Slots) -> Result<Self> {
        Self::build(self.rows, slots, |slot| self.column(slot))
    }

    /// Copies the rows at these indexes.
    pub fn take(&self, rows: impl IntoIterator<Item = usize>) -> Result<Self> {
        let rows = UInt64Array::from_iter_values(rows.into_iter().map(|row| row as u64));
        let columns = self.columns.iter().map(|(slot, array)| Ok((*slot, take(array, &rows, None).map_error()?)));
        Ok(Self { rows: rows.len(), columns: columns.collect::<Result<_>>()? })
    }

    /// The average size of a row, counting at least 8 bytes for each column.
    pub fn bytes_per_row(&self) -> usize {
        self.columns.values().map(|array| (bytes(array) / self.rows.max(1)).max(size_of::<i64>())).sum()
    }

    /// Splits the rows into blocks of at most `most` rows. An empty block yields one empty block, which keeps the
    /// types.
    pub fn batches(self, most: usize) -> impl Iterator<Item = Self> {
        (0..self.rows.max(1)).step_by(most).map(move |start| {
            let rows = most.min(self.rows - start);
            Self { rows, columns: self.columns.iter().map(|(slot, array)| (*slot, array.slice(start, rows))).collect() }
        })
    }
}

/// The internal error for a plan that is inconsistent.
pub(crate) fn unknown_slot() -> lakeward_types::Error {
    class::INTERNAL_ERROR.error("The plan reads a column that nothing computes.")
}

fn join_arrays(arrays: &[ArrayRef]) -> Result<ArrayRef> {
    concat(&arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map_error()
}

fn bytes(array: &ArrayRef) -> usize {
    array.to_data().get_slice_memory_size().unwrap_or_default()
}

/// Concatenates blocks that have the same columns, and enforces the limits on rows and memory.
#[derive(Default)]
pub(crate) struct BlockCollector {
    rows: usize,
    bytes: usize,
    columns: BTreeMap<Slot, Vec<ArrayRef>>,
}

impl BlockCollector {
    pub fn add(&mut self, block: RowBlock) -> Result<()> {
        self.rows += block.rows;
        for (slot, array) in block.columns {
            self.bytes += bytes(&array);
            self.columns.entry(slot).or_default().push(array);
        }
        limits::RESULT_CELLS.check(self.rows)?;
        limits::MEMORY.check(self.bytes)
    }

    pub fn row_count(&self) -> usize {
        self.rows
    }

    /// Concatenates the blocks that were added.
    pub fn finish(self) -> Result<RowBlock> {
        let columns = self.columns.into_iter().map(|(slot, arrays)| Ok((slot, join_arrays(&arrays)?)));
        Ok(RowBlock { rows: self.rows, columns: columns.collect::<Result<_>>()? })
    }
}
