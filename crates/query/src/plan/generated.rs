//! A scan of a system table, whose rows the caller generates.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock, PoisonError};

use lakeward_types::{Result, ResultColumn, Row, Value};

use super::block::{RowBlock, unknown_slot};
use super::{Slot, Slots};
use crate::values::arrays::to_array;
use crate::{EqualityFilter, RelationId};

/// One mention of a system table in a statement. Usually its rows are generated as the plan reads them.
pub(crate) struct GeneratedTable {
    pub relation: RelationId,
    pub columns: Vec<(Slot, ResultColumn)>,
    /// Whether its rows take so long to make that a join should first find which of them it needs.
    pub is_costly: bool,
    /// Whether its rows are stored before the plan starts. A subquery runs where the generator cannot be reached, and
    /// a recursive CTE reads the same rows many times.
    pub must_be_stored: AtomicBool,
    pub stored: OnceLock<RowBlock>,
    equalities: Mutex<Vec<EqualityFilter>>,
}

impl GeneratedTable {
    pub fn new(relation: RelationId, columns: Vec<(Slot, ResultColumn)>, is_costly: bool) -> Self {
        let (must_be_stored, stored, equalities) = Default::default();
        Self { relation, columns, is_costly, must_be_stored, stored, equalities }
    }

    /// The filter that restricts a slot to these values, if the slot is one of its columns.
    pub fn equality(&self, slot: Slot, values: impl FnOnce() -> Vec<String>) -> Option<EqualityFilter> {
        let (_, column) = self.columns.iter().find(|(own, _)| *own == slot)?;
        Some(EqualityFilter { column: column.name.clone(), values: values() })
    }

    /// Notes that the statement keeps only the rows in which a slot has one of these values.
    pub fn restrict(&self, slot: Slot, values: &[String]) {
        self.equalities.lock().unwrap_or_else(PoisonError::into_inner).extend(self.equality(slot, || values.to_vec()));
    }

    pub fn equalities(&self) -> Vec<EqualityFilter> {
        self.equalities.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The needed columns of some of its rows.
    pub fn block(&self, rows: &[Row], needed: &Slots) -> Result<RowBlock> {
        RowBlock::build(rows.len(), needed, |slot| {
            let index = self.columns.iter().position(|(own, _)| *own == slot).ok_or_else(unknown_slot)?;
            to_array(rows.iter().map(|row| row.get(index).unwrap_or(&Value::Null)), &self.columns[index].1.data_type)
        })
    }
}
