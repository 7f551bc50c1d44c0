//! Any bytes, as an export: reading it never panics.
//!
//! The importer's reading half and the CSV sniffer are included by path, since their crates would bring
//! DataFusion along.

#![no_main]
// The writing half, which reads most fields, is not here.
#![expect(dead_code, unused_imports)]

// The importer knows the sniffer as `lakeward_query::csv_sniffer`, a gap as `lakeward_review::Gap`, and
// the events of a log as `lakeward_review::audit`.
extern crate self as lakeward_query;
extern crate self as lakeward_review;

#[path = "../../crates/project/src/digest.rs"]
mod digest;

#[path = "../../crates/review/src/gap.rs"]
mod gap;
pub use gap::{Gap, GapKind};

#[path = "../../crates/review/src/audit/unused/events.rs"]
mod audit;

#[path = "../../crates/query/src/files/csv_sniffer.rs"]
mod csv_sniffer;

#[path = "../../crates/project/src/import"]
mod import {
    pub mod gaps;
    pub mod inventory;
    pub mod principals;
    pub mod read;
}

use import::read::{ExportReader, Side};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for side in [Side::Before, Side::After] {
        let mut exports = ExportReader::default();
        match exports.add("fuzz", bytes).and_then(|()| exports.inventory(side)) {
            Ok(mut inventory) => drop(inventory.principals.memberships(&mut inventory.gaps)),
            Err(problem) => assert!(problem.to_string().starts_with("fuzz"), "an error has a place"),
        }
    }
});
