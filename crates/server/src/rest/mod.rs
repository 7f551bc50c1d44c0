//! The REST API. Each module has the routes of one part of it.

mod access_requests;
mod bindings;
mod body;
mod call;
mod files;
mod grants;
mod lineage;
mod names;
mod oauth;
mod objects;
mod policies;
mod rule_sets;
mod scim;
mod statements;
mod tags;
mod tokens;
mod workspace;

use chrono::SecondsFormat;
use lakeward_types::Timestamp;

use crate::router::Route;
pub use call::Call;
pub use workspace::WAREHOUSE_ID;

/// The start of the paths of Unity Catalog, and the name of its service in the audit log.
const UC: &str = "/api/2.1/unity-catalog";
const UNITY_CATALOG: &str = "unityCatalog";

/// Every route.
pub fn routes() -> Vec<Route> {
    let parts = [
        workspace::routes,
        oauth::routes,
        tokens::routes,
        scim::routes,
        objects::routes,
        grants::routes,
        bindings::routes,
        tags::routes,
        rule_sets::routes,
        policies::routes,
        access_requests::routes,
        lineage::routes,
        files::routes,
        statements::routes,
    ];
    parts.into_iter().flat_map(|part| part()).collect()
}

/// A time for a field whose name ends in `_at`.
fn milliseconds(time: Timestamp) -> i64 {
    time.and_utc().timestamp_millis()
}

/// A time for the newer APIs, which write it as text.
fn rfc3339(time: Timestamp) -> String {
    time.and_utc().to_rfc3339_opts(SecondsFormat::Millis, true)
}
