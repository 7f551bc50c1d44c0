//! The columns of a table. They are most of a metastore's memory, so they are stored packed: the names and comments of
//! a table share one string. A column that has a mask, tag or default, or that is edited later, is stored separately.
//! Versions of a table share the packed part and every column that did not change.

use std::sync::Arc;

use lakeward_types::DataType;
use serde::{Deserialize, Serialize};

use crate::attachment::Attachment;
use crate::chunked::ChunkedVec;
use crate::tag::Tags;

/// A column that is being made or changed. [`ColumnRef`] is the form for reading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    /// Stays the same when the column is renamed or moved.
    pub id: u32,
    pub name: String,
    pub data_type: DataType,
    pub not_null: bool,
    pub comment: Option<String>,
    pub fill: Option<Box<Fill>>,
    pub mask: Option<Box<Attachment>>,
    pub tags: Tags,
}

/// A column of a table, borrowed. Its fields are those of [`Column`].
#[derive(Clone, Copy, Debug)]
pub struct ColumnRef<'a> {
    pub id: u32,
    pub name: &'a str,
    pub data_type: &'a DataType,
    pub not_null: bool,
    pub comment: Option<&'a str>,
    pub fill: Option<&'a Fill>,
    pub mask: Option<&'a Attachment>,
    pub tags: &'a Tags,
}

/// Where a column's value comes from when a write gives none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fill {
    Default(String),
    Generated(String),
    Identity { always: bool, start: i64, step: i64, next: i64 },
}

/// Column names keep their case, and are compared without it.
pub(crate) fn is_same_column_name(one: &str, other: &str) -> bool {
    if one.is_ascii() { one.eq_ignore_ascii_case(other) } else { one.to_lowercase() == other.to_lowercase() }
}

impl Column {
    pub fn new(name: impl Into<String>, data_type: DataType) -> Self {
        let (name, tags) = (name.into(), Tags::default());
        Self { id: 0, name, data_type, not_null: false, comment: None, fill: None, mask: None, tags }
    }

    /// The column in its form for reading.
    pub fn borrowed(&self) -> ColumnRef<'_> {
        let Self { id, name, data_type, not_null, comment, fill, mask, tags } = self;
        let (comment, fill, mask) = (comment.as_deref(), fill.as_deref(), mask.as_deref());
        ColumnRef { id: *id, name, data_type, not_null: *not_null, comment, fill, mask, tags }
    }
}

impl ColumnRef<'_> {
    /// Whether this is its name, in any case.
    pub fn is_named(self, name: &str) -> bool {
        is_same_column_name(self.name, name)
    }

    /// Whether it has a mask or a tag.
    pub fn is_governed(self) -> bool {
        self.mask.is_some() || !self.tags.is_empty()
    }

    pub fn to_column(self) -> Column {
        Column {
            id: self.id,
            name: self.name.into(),
            data_type: self.data_type.clone(),
            not_null: self.not_null,
            comment: self.comment.map(String::from),
            fill: self.fill.cloned().map(Box::new),
            mask: self.mask.cloned().map(Box::new),
            tags: self.tags.clone(),
        }
    }
}

/// The types that an [`Entry`] can name without storing them.
#[rustfmt::skip]
static SIMPLE_TYPES: [DataType; 14] = {
    use DataType::*;
    [String, BigInt, Int, Timestamp, Date, Double, Boolean, Void, TinyInt, SmallInt, Float, Binary, TimestampNtz, Variant]
};

/// Columns that have at most a name, a type, `NOT NULL` and a comment. The id of each is its position.
#[derive(Debug)]
struct Packed {
    /// Each column's name and then its comment.
    text: Box<str>,
    entries: Box<[Entry]>,
    /// The types that are not among [`SIMPLE_TYPES`].
    other_types: Box<[DataType]>,
}

/// Four bytes. A column whose numbers do not fit is stored by itself.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// Where its text ends, which is where the next one's starts.
    end: u16,
    name_length: u8,
    /// Twice an index into the simple types followed by the other types, plus one for `NOT NULL`.
    type_code: u8,
}

impl Packed {
    fn get(&self, position: usize) -> ColumnRef<'_> {
        static NO_TAGS: std::sync::LazyLock<Tags> = std::sync::LazyLock::new(Tags::default);
        let entry = self.entries[position];
        let start = position.checked_sub(1).map_or(0, |previous| self.entries[previous].end);
        let (name, comment) = self.text[start as usize..entry.end as usize].split_at(entry.name_length.into());
        let index = usize::from(entry.type_code / 2);
        ColumnRef {
            id: position as u32,
            name,
            data_type: SIMPLE_TYPES.get(index).unwrap_or_else(|| &self.other_types[index - SIMPLE_TYPES.len()]),
            not_null: entry.type_code % 2 == 1,
            comment: Some(comment).filter(|comment| !comment.is_empty()),
            fill: None,
            mask: None,
            tags: &NO_TAGS,
        }
    }
}

/// Builds a [`Packed`].
struct Packer {
    text: String,
    entries: Vec<Entry>,
    other_types: Vec<DataType>,
}

impl Packer {
    const MOST_TYPES: usize = 128;

    /// Adds the next column, or an empty entry if it does not fit. Says whether it did fit.
    fn add(&mut self, column: ColumnRef) -> bool {
        let entry = self.entry_for(column);
        if entry.is_some() {
            self.text.extend([column.name, column.comment.unwrap_or_default()]);
        }
        self.entries.push(entry.unwrap_or(Entry { end: self.text.len() as u16, ..Entry::default() }));
        entry.is_some()
    }

    fn entry_for(&mut self, column: ColumnRef) -> Option<Entry> {
        let ColumnRef { id, name, data_type, not_null, comment, fill: None, mask: None, tags } = column else {
            return None;
        };
        if id as usize != self.entries.len() || comment == Some("") || !tags.is_empty() {
            return None;
        }
        Some(Entry {
            end: (self.text.len() + name.len() + comment.map_or(0, str::len)).try_into().ok()?,
            name_length: name.len().try_into().ok()?,
            type_code: self.index_of(data_type)? * 2 + u8::from(not_null),
        })
    }

    /// The index of a type, which is added if it is new and there is room.
    fn index_of(&mut self, data_type: &DataType) -> Option<u8> {
        let count = SIMPLE_TYPES.len() + self.other_types.len();
        let known = SIMPLE_TYPES.iter().chain(&self.other_types).position(|other| other == data_type);
        if known.is_none() && count < Self::MOST_TYPES {
            self.other_types.push(data_type.clone());
            return count.try_into().ok();
        }
        known?.try_into().ok()
    }
}

/// The columns of a table, in order.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    packed: Option<Arc<Packed>>,
    /// The columns that are stored separately, by position. Each overrides the packed one. The list may be shorter than
    /// the packed part.
    separate: Option<Box<Separate>>,
}

type Separate = ChunkedVec<Option<Arc<Column>>>;

impl Columns {
    pub fn len(&self) -> usize {
        self.separate
            .as_ref()
            .map_or(0, |separate| separate.len())
            .max(self.packed.as_ref().map_or(0, |packed| packed.entries.len()))
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, position: usize) -> Option<ColumnRef<'_>> {
        match self.stored_separately(position) {
            Some(column) => Some(column.borrowed()),
            _ => {
                self.packed.as_ref().filter(|packed| position < packed.entries.len()).map(|packed| packed.get(position))
            }
        }
    }

    /// The column at a position that is in range.
    pub fn at(&self, position: usize) -> ColumnRef<'_> {
        self.get(position).unwrap_or_else(|| unreachable!("there is no column at position {position}"))
    }

    pub fn iter(&self) -> ColumnIter<'_> {
        ColumnIter { columns: self, positions: 0..self.len() }
    }

    /// A subset of the columns that includes all those with a mask, a tag or a fill. For most tables it is empty.
    pub fn annotated(&self) -> impl Iterator<Item = ColumnRef<'_>> + Clone {
        self.separate.iter().flat_map(|separate| separate.iter()).flatten().map(|column| column.borrowed())
    }

    /// Texts that between them hold every name and comment of the columns, and perhaps more. A search that finds nothing
    /// in these need not look at each column.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let separate = self.annotated().flat_map(|column| [Some(column.name), column.comment]).flatten();
        self.packed.iter().map(|packed| &*packed.text).chain(separate)
    }

    /// A column to change. The position must be in range.
    pub fn get_mut(&mut self, position: usize) -> &mut Column {
        let unpacked = self.shared(position);
        let entry = separate_entry(&mut self.separate, position);
        // Drop the stored reference first, or `make_mut` would see the column as shared and copy it.
        *entry = None;
        Arc::make_mut(entry.insert(unpacked))
    }

    pub fn push(&mut self, column: Column) {
        let position = self.len();
        *separate_entry(&mut self.separate, position) = Some(Arc::new(column));
    }

    /// Removes, inserts or reorders columns, as a vector.
    pub fn rearrange<T>(&mut self, change: impl FnOnce(&mut Vec<Arc<Column>>) -> T) -> T {
        let mut all: Vec<_> = (0..self.len()).map(|position| self.shared(position)).collect();
        let result = change(&mut all);
        *self = Self { packed: None, separate: Some(Box::new(all.into_iter().map(Some).collect())) };
        result
    }

    /// Stores the same columns in as little memory as they can take. Do it once, when a table is created.
    pub fn pack(&mut self) {
        if self.packed.is_none() {
            *self = Self::packed(self.iter());
        }
    }

    /// These columns, with their ids as they are, packed.
    pub fn packed<'a>(columns: impl ExactSizeIterator<Item = ColumnRef<'a>>) -> Self {
        let (text, entries) = (String::with_capacity(columns.len() * 24), Vec::with_capacity(columns.len()));
        let (mut packer, mut separate) = (Packer { text, entries, other_types: Vec::new() }, None);
        for (position, column) in columns.enumerate() {
            if !packer.add(column) {
                *separate_entry(&mut separate, position) = Some(Arc::new(column.to_column()));
            }
        }
        // These are copied, since shrinking them would seldom give their spare memory back.
        let (text, other_types) = (packer.text.as_str().into(), packer.other_types.as_slice().into());
        Self { packed: Some(Arc::new(Packed { text, entries: packer.entries.into(), other_types })), separate }
    }

    /// The column at a position that is in range, stored by itself.
    fn shared(&self, position: usize) -> Arc<Column> {
        self.stored_separately(position).cloned().unwrap_or_else(|| Arc::new(self.at(position).to_column()))
    }

    fn stored_separately(&self, position: usize) -> Option<&Arc<Column>> {
        self.separate.as_ref()?.get(position)?.as_ref()
    }
}

/// The entry for a separately stored column. The list is extended to reach it if necessary.
fn separate_entry(separate: &mut Option<Box<Separate>>, position: usize) -> &mut Option<Arc<Column>> {
    let separate = separate.get_or_insert_default();
    (separate.len()..=position).for_each(|_| separate.push(None));
    separate.get_mut(position)
}

impl Serialize for Columns {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(ColumnRef::to_column))
    }
}

impl<'de> Deserialize<'de> for Columns {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let columns = Vec::<Column>::deserialize(deserializer)?;
        Ok(Self::packed(columns.iter().map(Column::borrowed)))
    }
}

impl FromIterator<Column> for Columns {
    /// Keeps the columns' ids as they are.
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self {
            packed: None,
            separate: Some(Box::new(columns.into_iter().map(|column| Some(Arc::new(column))).collect())),
        }
    }
}

/// An iterator over [`Columns`].
#[derive(Clone)]
pub struct ColumnIter<'a> {
    columns: &'a Columns,
    positions: std::ops::Range<usize>,
}

impl<'a> Iterator for ColumnIter<'a> {
    type Item = ColumnRef<'a>;

    fn next(&mut self) -> Option<ColumnRef<'a>> {
        self.columns.get(self.positions.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl ExactSizeIterator for ColumnIter<'_> {}

impl<'a> IntoIterator for &'a Columns {
    type Item = ColumnRef<'a>;
    type IntoIter = ColumnIter<'a>;

    fn into_iter(self) -> ColumnIter<'a> {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Columns {
        let column = |id, name: &str, data_type| Column { id, ..Column::new(name, data_type) };
        Columns::from_iter([
            Column { not_null: true, ..column(0, "id", DataType::BigInt) },
            Column { comment: Some("Größe, in €".into()), ..column(1, "größe", DataType::Varchar(9)) },
            Column { comment: Some(String::new()), ..column(2, "empty_comment", DataType::Int) },
            column(3, &"long".repeat(64), DataType::Varchar(9)),
            Column { fill: Some(Box::new(Fill::Default("1".into()))), ..column(4, "filled", DataType::Int) },
            column(9, "moved", DataType::Date),
            column(6, "list", DataType::Array(Box::new(DataType::String))),
        ])
    }

    fn described(columns: &Columns) -> Vec<String> {
        columns.iter().map(|column| format!("{column:?}")).collect()
    }

    #[test]
    fn packing_loses_nothing() {
        let mut packed = sample();
        packed.pack();
        assert_eq!(described(&packed), described(&sample()));
        assert_eq!(Vec::from_iter(packed.annotated().map(|column| column.id)), [2, 3, 4, 9]);
    }

    #[test]
    fn what_does_not_fit_in_a_wide_table_is_stored_separately() {
        let column = |id: u32| Column { id, ..Column::new(format!("column_{id}"), DataType::Varchar(id % 150)) };
        let wide: Columns = (0..10_000).map(column).collect();
        let mut packed = wide.clone();
        packed.pack();
        assert_eq!(described(&packed), described(&wide));
        assert!((1_000..9_000).contains(&packed.annotated().count()));
    }

    #[test]
    fn packed_columns_change_as_others_do_and_earlier_versions_stay() {
        let (mut packed, mut unpacked) = (sample(), sample());
        packed.pack();
        let earlier = packed.clone();
        for columns in [&mut packed, &mut unpacked] {
            columns.get_mut(6).comment = Some("edited".into());
            columns.push(Column::new("added", DataType::Int));
        }
        assert_eq!(described(&packed), described(&unpacked));
        assert!(std::ptr::eq(packed.get(0).unwrap().name, earlier.get(0).unwrap().name), "the text is shared");
        for columns in [&mut packed, &mut unpacked] {
            columns.rearrange(|all| all.remove(1));
        }
        assert_eq!(described(&packed), described(&unpacked));
        assert_eq!(described(&earlier), described(&sample()));
    }
}
