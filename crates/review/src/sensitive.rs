//! Which tags mark data as sensitive.

use lakeward_catalog::{ColumnRef, Metastore, SecurableId, Tag, Tags};
use lakeward_engine::exposure::{Disclosure, Exposure, Part};

const DEFAULT_PATTERNS: [&str; 2] = ["pii", "class.*"];
/// Values that negate a tag: `pii = false` does not mark data as sensitive.
const NEGATIVE_VALUES: [&str; 3] = ["false", "no", "none"];

/// Patterns written `KEY`, `PREFIX*` or `KEY=VALUE`. Case is ignored.
pub struct SensitiveTags(Vec<(String, Option<String>)>);

impl SensitiveTags {
    /// The default patterns, `pii` and `class.*`, together with the given ones.
    pub fn with(patterns: &[String]) -> Self {
        let all = DEFAULT_PATTERNS.into_iter().chain(patterns.iter().map(String::as_str)).map(str::to_lowercase);
        let split = |pattern: String| match pattern.split_once('=') {
            Some((key, value)) => (key.trim().to_string(), Some(value.trim().to_string())),
            None => (pattern.trim().to_string(), None),
        };
        Self(all.map(split).collect())
    }

    /// The first of these tags that is sensitive, with its key.
    pub(crate) fn first_match<'a>(&self, tags: &'a Tags) -> Option<(&'a String, &'a Tag)> {
        tags.iter().find(|(key, tag)| self.matches(&key.to_lowercase(), &tag.value.to_lowercase()))
    }

    fn matches(&self, key: &str, value: &str) -> bool {
        self.0.iter().any(|(pattern, wanted)| {
            pattern.strip_suffix('*').map_or(pattern == key, |prefix| key.starts_with(prefix))
                && wanted.as_ref().map_or(!NEGATIVE_VALUES.contains(&value), |wanted| wanted == value)
        })
    }

    /// Whether an object has a sensitive tag, or reads or holds a copy of something that has one. If a column is given,
    /// the tags of the object's other columns are ignored.
    pub(crate) fn apply_to(&self, exposure: &Exposure, id: SecurableId, column: Option<&str>) -> bool {
        let metastore = exposure.metastore();
        let column = column.and_then(|name| metastore[id].table()?.column(name));
        metastore.with_sources(id).into_iter().any(|id| {
            let is_wanted = |copy: &&Disclosure| {
                column.is_none_or(|column| {
                    exposure.source_of(id, column).part == Part::Column(copy.column.clone().unwrap_or_default())
                })
            };
            let mut originals =
                exposure.copies_in(id).filter(is_wanted).filter_map(|copy| exposure.column_with(&copy.source));
            self.is_tagged(metastore, id, column)
                || originals.any(|(table, column)| self.is_tagged(metastore, table, Some(column)))
        })
    }

    /// Whether there is a sensitive tag on the object, on one of its containers, or on a column. If `only` is given,
    /// the other columns are ignored.
    pub(crate) fn is_tagged(&self, metastore: &Metastore, id: SecurableId, only: Option<ColumnRef>) -> bool {
        let all = metastore[id].table().filter(|_| only.is_none()).into_iter().flat_map(|table| &table.columns);
        let columns = all.chain(only).map(|column| column.tags);
        metastore
            .self_and_ancestors(id)
            .map(|level| &metastore[level].tags)
            .chain(columns)
            .any(|tags| self.first_match(tags).is_some())
    }
}
