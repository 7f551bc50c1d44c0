//! An in-memory Unity Catalog: a [`Database`], and the [`Session`]s that run statements against it.
//!
//! Follow `GRANT SELECT ON TABLE orders TO analysts` through [`Session::execute`]:
//!
//! 1. The session takes the database's latest state. `lakeward-syntax` parses the text, with the session's variables.
//! 2. A handler in `statements` plans it. It resolves `orders` and `analysts`, states as data what the user must be
//!    allowed to do, and returns the change without making it. `EXPLAIN ACCESS` stops here.
//! 3. `lakeward-catalog` decides each requirement. The first that is not met is the refusal.
//! 4. The change is made in a transaction. If it fails at any point, all of it is rolled back.
//! 5. The new state is published, and the statement goes into the audit log, whatever came of it.
//!
//! ```
//! use lakeward_engine::{Clock, Session};
//!
//! let mut session = Session::new(Clock::Pinned(Default::default()));
//! session.run("CREATE GROUP analysts; CREATE TABLE orders (id INT); GRANT SELECT ON orders TO analysts")?;
//! let refusal = session.run("SET SESSION AUTHORIZATION analysts; SELECT * FROM orders").unwrap_err();
//! assert!(refusal.message.contains("USE SCHEMA"));
//! # Ok::<(), lakeward_types::Error>(())
//! ```
//!
//! Many sessions can share a database, from any threads. One that is confined cannot become another user:
//!
//! ```
//! use lakeward_engine::{Clock, Database};
//!
//! let database = Database::new(Clock::Pinned(Default::default()));
//! database.session().run("CREATE USER ann")?;
//! let mut ann = database.confined_session("ann")?;
//! let refusal = std::thread::spawn(move || ann.run("SET SESSION AUTHORIZATION `admin@example.com`").unwrap_err());
//! assert_eq!(refusal.join().unwrap().message, "User is not an account admin.");
//! # Ok::<(), lakeward_types::Error>(())
//! ```

mod bootstrap;
mod class;
mod classification;
mod context;
mod database;
mod definition_ast;
#[doc(hidden)]
pub mod exposure;
mod fact;
mod language_model;
mod lending;
mod names;
mod pattern;
mod planning;
mod result_table;
mod rows;
#[doc(hidden)]
pub mod saving;
mod session;
mod session_state;
mod snapshot;
mod state;
mod statements;
#[doc(hidden)]
pub mod store;
mod system;
mod text;

/// The values of the typed methods of [`Session`]. They may change in any release.
#[doc(hidden)]
pub mod typed {
    pub use crate::context::Parameter;
    pub use crate::definition_ast::object_type;
    pub use crate::language_model::LanguageModel;
    pub use crate::lending::{LackedRight, RightsLender};
    pub use crate::names::kind_of;
    pub use crate::session::{Attribution, CallerScope};
    pub use crate::state::{Attributes, LoggedChange, RecordedUse, RequestStatus, TokenId};
    pub use crate::statements::{
        CheckInfo, Classification, ColumnInfo, CommentDraft, Described, DraftSource, ExternalLink, FileInfo, GrantInfo,
        GrantKind, HolderInfo, Holders, LARGEST_FILE, LineageEdge, LineageGraph, LineageVertex, ObjectDetails,
        ObjectInfo, Page, PageRequest, PolicyInfo, ProtectionInfo, RequestInfo, RequestedGrantInfo, RowBatches,
        ScriptUse, SearchHit, SearchResults, SharedObjectInfo, TagUse, TokenInfo, is_secret_name, without_tokens,
    };
    pub use crate::system::{ACCOUNT_ID, WORKSPACE_ID, http_status};
}

pub use context::{Note, NoteKind};
pub use database::{Clock, Database};
pub use fact::{Fact, Removal};
pub use session::{Node, Outcome, Session, privileges};
#[doc(hidden)]
pub use snapshot::{MetastoreSnapshot, Snapshot, TrueRows};
pub use state::{Entry, Folder};
