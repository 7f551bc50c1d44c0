//! What the sessions of a database share. All that a statement can change is in [`State`], which is made of journaled
//! collections: it knows what changed, and can undo it.

mod activity;
mod api_data;
mod audit;
mod changes;
mod missing_rows;
mod mounts;
mod operation;
mod recorded_use;
mod requests;
mod table_log;
mod tables;

use chrono::TimeDelta;
use lakeward_catalog::journal::{JournaledMap, JournaledValue};
use lakeward_catalog::{Metastore, SecurableId};
use lakeward_types::Timestamp;

pub use activity::{Activity, Events, LineageEnd, LineageEvent, LineageInput};
pub use api_data::{ApiData, Attributes, Subject, Token, TokenId, TokenKind};
pub use audit::{AuditAction, AuditEntry, AuditEvent, AuditRecord};
pub use changes::{ChangeLog, LoggedChange};
pub use missing_rows::MissingRows;
pub use mounts::{Entry, Folder, Mounts, PathContents, StoredFile, relative_segments};
pub use operation::Operation;
pub use recorded_use::RecordedUse;
pub use requests::{AccessRequest, AccessRequests, RequestStatus, RequestTarget, RequestedGrant};
pub use table_log::{EditDigests, OTHER_COLUMNS, Overwritten, StoredCopy, TableLog, Version};
pub use tables::{LogKey, TableStore};

/// The links of external lineage, from source to target.
pub type ExternalLinks = JournaledMap<(SecurableId, SecurableId), ()>;

/// One state of a database. A clone shares nearly all its memory with the original.
#[derive(Clone)]
pub struct State {
    pub metastore: Metastore,
    pub tables: TableStore,
    pub external_links: ExternalLinks,
    pub api: ApiData,
    /// How far `ADVANCE CLOCK` has put the database ahead of its clock.
    pub clock_offset: JournaledValue<TimeDelta>,
}
lakeward_catalog::transactional!(State { metastore, tables, external_links, api, clock_offset });

impl State {
    /// A committed state with this metastore and no table data.
    pub fn new(metastore: Metastore) -> Self {
        let (tables, external_links, api, clock_offset) = Default::default();
        let mut state = Self { metastore, tables, external_links, api, clock_offset };
        lakeward_catalog::journal::Transactional::commit(&mut state);
        state
    }

    /// Deletes what was dropped and can no longer be recovered.
    pub fn expire(&mut self, now: Timestamp) {
        for expired in self.metastore.expire(now) {
            self.tables.purge(expired);
        }
    }
}
