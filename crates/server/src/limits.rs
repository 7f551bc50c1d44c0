//! The server's limits. `docs/reference/server.md` states them.

use std::time::Duration;

pub const CONNECTIONS: usize = 512;
/// How long a connection may take over its TLS handshake, or over a request's headers or body, or may stay unused.
pub const CONNECTION_WAIT: Duration = Duration::from_secs(120);

pub const BODY_BYTES: usize = 16 << 20;
/// For the routes that need no token.
pub const ANONYMOUS_BODY_BYTES: usize = 16 << 10;
/// For the fields of one request that are only stored and returned.
pub const ATTRIBUTE_BYTES: usize = 256 << 10;

/// The changes, operations or other items in one list of a request, apart from columns and the members of a group.
pub const LIST_ITEMS: usize = 1000;

pub const THRIFT_NESTING: usize = 64;
pub const THRIFT_VALUES: usize = 1_000_000;

pub const SESSIONS: usize = 1000;
pub const SESSION_IDLE_TIME: Duration = Duration::from_secs(8 * 3600);
pub const RUNNING_STATEMENTS: usize = 256;
/// A statement that nobody asks about for this long is canceled, and its result is dropped.
pub const STATEMENT_IDLE_TIME: Duration = Duration::from_secs(15 * 60);
pub const RESULT_BYTES: usize = 256 << 20;
/// Past either of these, the results that were used longest ago are dropped.
pub const KEPT_RESULTS: usize = 10_000;
pub const KEPT_RESULT_BYTES: usize = 1 << 30;

/// Enough for the deepest statement that the parser takes. Only the pages that are touched take memory.
pub const STACK_BYTES: usize = 256 << 20;

/// When more browsers sign in, the one that signed in first is signed out.
pub const BROWSERS: usize = 1000;
/// How long the statements of the explorer's editor, or the query behind one of its pages, may run.
pub const PAGE_QUERY_TIME: Duration = Duration::from_secs(120);
