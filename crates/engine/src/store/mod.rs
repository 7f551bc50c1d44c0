//! Keeping a database in a store of [records](lakeward_catalog::records). A record's key and value are JSON. Rows and
//! files are bytes beside the value.

mod activity;
mod tables;

use std::collections::BTreeSet;

use lakeward_catalog::journal::{JournaledMap, JournaledValue, JournaledVec, Transactional};
use lakeward_catalog::records::{Extent, RecordReader, RecordWriter, damaged};
use lakeward_catalog::{Metastore, Stamp};
use lakeward_types::{Result, Timestamp};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::Published;
use crate::state::{Activity, ApiData, Events, State, TableStore};
use crate::system;

/// One entry of a store.
#[derive(Debug)]
pub struct Record {
    pub collection: &'static str,
    pub key: String,
    /// None if the record is to be deleted.
    pub value: Option<String>,
    pub bytes: Vec<u8>,
}

/// What a store is to save at once.
#[derive(Debug)]
pub struct RecordBatch {
    pub records: Vec<Record>,
    /// Whether it changes the database, and does not only add to the audit log and to lineage.
    pub is_change: bool,
}

/// Keeps a database somewhere that outlasts the process.
pub trait Store: Send {
    /// Saves all the records or none, each replacing any that has its collection and key. It is called once for each
    /// statement or atomic request, before any session can see its effects. If it fails, so does the statement.
    fn save(&mut self, batch: &RecordBatch) -> Result<()>;
}

/// Takes the key, value and bytes of a record.
pub type RecordVisitor<'a> = dyn FnMut(&str, &str, &[u8]) -> Result<()> + 'a;

/// What a [`Store`] has saved.
pub trait RecordSource {
    /// Visits each record in a collection, in any order.
    fn scan(&self, collection: &str, visit: &mut RecordVisitor) -> Result<()>;
}

struct Writer {
    extent: Extent,
    records: Vec<Record>,
}

impl RecordWriter for Writer {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn write(&mut self, collection: &'static str, key: &impl Serialize, value: Option<&impl Serialize>) -> Result<()> {
        self.write_with_bytes(collection, key, value, Vec::new())
    }
}

impl Writer {
    fn write_with_bytes(
        &mut self,
        collection: &'static str,
        key: &impl Serialize,
        value: Option<&impl Serialize>,
        bytes: Vec<u8>,
    ) -> Result<()> {
        let key = serde_json::to_string(key).map_err(damaged)?;
        let value = value.map(serde_json::to_string).transpose().map_err(damaged)?;
        self.records.push(Record { collection, key, value, bytes });
        Ok(())
    }

    /// Writes a state. `before` has the tables that the store holds already.
    fn state(&mut self, state: &State, before: &TableStore, last_write: Timestamp) -> Result<()> {
        let State { metastore, tables, external_links, api: ApiData { tokens, attributes, requests }, clock_offset } =
            state;
        metastore.save(self)?;
        self.tables(tables, before)?;
        external_links.save("external_links", self)?;
        tokens.save("tokens", self)?;
        attributes.save("attributes", self)?;
        requests.save("access_requests", self)?;
        clock_offset.save("clock_offset", self)?;
        self.write("last_write", &(), Some(&last_write))
    }
}

/// The records with which a store starts to follow a database.
pub(crate) fn first_records(database: &Published, extent: Extent) -> Result<RecordBatch> {
    let (mut writer, state) = (Writer { extent, records: Vec::new() }, &database.state);
    if extent == Extent::Everything {
        writer.state(state, &TableStore::default(), database.last_write)?;
        writer.activity(&database.activity)?;
    } else {
        state.metastore.save(&mut writer)?;
    }
    Ok(RecordBatch { records: writer.records, is_change: true })
}

/// The records of one statement: the state that it left with its time, if it wrote, and its events.
pub(crate) fn changed_records(
    before: &Published,
    written: Option<(&State, Timestamp)>,
    events: &Events,
) -> Result<RecordBatch> {
    let mut writer = Writer { extent: Extent::Changes, records: Vec::new() };
    written.iter().try_for_each(|(state, at)| writer.state(state, &before.state.tables, *at))?;
    writer.events(events, &before.activity)?;
    Ok(RecordBatch { records: writer.records, is_change: written.is_some() })
}

struct Reader<'a>(&'a dyn RecordSource);

impl RecordReader for Reader<'_> {
    fn read<K: DeserializeOwned + Ord, V: DeserializeOwned>(&self, collection: &'static str) -> Result<Vec<(K, V)>> {
        Ok(self.read_with_bytes(collection)?.into_iter().map(|(key, value, _)| (key, value)).collect())
    }
}

impl Reader<'_> {
    fn read_with_bytes<K: DeserializeOwned + Ord, V: DeserializeOwned>(
        &self,
        collection: &'static str,
    ) -> Result<Vec<(K, V, Vec<u8>)>> {
        let mut records: Vec<(K, V, Vec<u8>)> = Vec::new();
        self.0.scan(collection, &mut |key, value, bytes| {
            let unreadable = |cause| damaged(format!("record {key} of {collection} cannot be read: {cause}"));
            // A type or a condition may be nested more deeply than JSON is by default.
            let mut value = serde_json::Deserializer::from_str(value);
            value.disable_recursion_limit();
            let value = V::deserialize(&mut value).map_err(unreadable)?;
            records.push((serde_json::from_str(key).map_err(unreadable)?, value, bytes.to_vec()));
            Ok(())
        })?;
        records.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        Ok(records)
    }
}

/// Reads a database's state, its activity and the time of its last write. If this release has built-in tables that the
/// store lacks, they are added, and the metastore is left uncommitted so that they get saved.
pub(crate) fn load(source: &dyn RecordSource, now: Timestamp) -> Result<(State, Activity, Timestamp)> {
    let reader = &Reader(source);
    let mut state = State {
        metastore: Metastore::load(reader)?,
        tables: reader.tables()?,
        external_links: JournaledMap::load("external_links", reader)?,
        api: ApiData {
            tokens: JournaledMap::load("tokens", reader)?,
            attributes: JournaledMap::load("attributes", reader)?,
            requests: JournaledVec::load("access_requests", reader)?,
        },
        clock_offset: JournaledValue::load("clock_offset", reader)?,
    };
    state.commit();
    let stored_count = state.metastore.object_count();
    system::restore_tables(&mut state.metastore, &Stamp { by: None, at: now, origin: None });
    if state.metastore.object_count() == stored_count {
        state.commit();
    }
    let last_write = reader.read::<(), Timestamp>("last_write")?.pop().map_or(Timestamp::MIN, |((), at)| at);
    Ok((state, reader.activity()?, last_write))
}

/// A name that was read from a store, for the types that hold names as constants. Each is allocated once.
fn constant(name: &str) -> &'static str {
    static KNOWN: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut known = KNOWN.lock();
    known.get(name).copied().unwrap_or_else(|| {
        let name = &*name.to_string().leak();
        known.insert(name);
        name
    })
}
