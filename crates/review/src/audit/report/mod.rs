//! A periodic access review: what needs attention, who can do what, and what could not be known. It holds no rows of
//! any table.
//!
//! `attention` and `sensitive` find the risks, and `access` sums up effective access by schema. `similar` lets both
//! examine one of many tables that are governed alike. `page` and `workbook` write the two kinds of file.

mod access;
mod attention;
mod matrix;
mod page;
mod sensitive;
mod similar;
mod workbook;

use lakeward_catalog::{Kind, Metastore, Realm};
use lakeward_engine::Snapshot;
use lakeward_types::Timestamp;

use super::section::{Section, Tally};
use crate::diff::FoldedDiff;
use crate::sensitive::SensitiveTags;
use crate::wording::counted;

/// What the caller knows of where a metastore came from.
pub struct ReportSource {
    /// The scripts or the folder, for the heading.
    pub name: String,
    pub made_at: Timestamp,
    /// What was not run or not imported, each with the reason.
    pub unknowns: Vec<(String, String)>,
    /// The name of an earlier state, and the changes since.
    pub changes: Option<(String, FoldedDiff)>,
}

/// An access review.
pub struct Report<'m> {
    metastore: &'m Metastore,
    /// What was reviewed, and when.
    pub scope: String,
    pub changes: Option<Section>,
    pub attention: Vec<Section>,
    pub unknowns: Section,
    sensitive: &'m SensitiveTags,
}

impl<'m> Report<'m> {
    pub fn new(snapshot: &'m Snapshot<'m>, sensitive: &'m SensitiveTags, source: ReportSource) -> Self {
        let (metastore, exposure) = (snapshot.metastore(), snapshot.exposure());
        let count = |is_counted: fn(Kind) -> bool, noun| {
            let own = metastore.everything().filter(|id| !metastore[*id].realm.is_built_in());
            counted(own.filter(|id| is_counted(metastore[*id].kind)).count(), noun)
        };
        let scope = format!(
            "{}: {}, {}, {} or views, and {}. Made on {} UTC.",
            source.name,
            count(|kind| kind == Kind::Catalog, "catalog"),
            count(|kind| kind == Kind::Schema, "schema"),
            count(Kind::is_relation, "table"),
            counted(metastore.directory.all().count(), "principal"),
            source.made_at.format("%Y-%m-%d at %H:%M"),
        );
        let changes = source.changes.map(|(since, FoldedDiff { summary, rows })| {
            let columns = &["change", "principal", "privilege", "type", "object", "via"];
            Section::new("Changes", format!("Since {since}. {summary}"), columns)
                .with(rows.rows.iter().map(|row| row.iter().map(ToString::to_string).collect()))
        });
        let attention = vec![
            sensitive::seen_in_the_clear(&exposure, sensitive),
            attention::broad_grants(metastore),
            attention::self_granting(metastore),
            attention::owners(metastore),
            attention::shared_outside(&exposure, sensitive),
        ];
        Self { metastore, scope, changes, attention, unknowns: unknowns(metastore, source.unknowns), sensitive }
    }
}

fn unknowns(metastore: &Metastore, of_scripts: Vec<(String, String)>) -> Section {
    let (mut assumed, mut principals, mut incomplete, mut remote): (Tally, Tally, Tally, Tally) = Default::default();
    let mut procedures = Tally::default();
    for id in metastore.everything().filter(|id| metastore[*id].realm != Realm::Open) {
        let (object, name) = (&metastore[id], || metastore.full_name(id));
        match object.definition() {
            _ if object.assumed => assumed.add(name),
            _ if object.procedure().is_some_and(|procedure| procedure.runs_as_owner) => procedures.add(name),
            Some(definition) if definition.incomplete => incomplete.add(name),
            _ if object.kind == Kind::Catalog && metastore.remote_source(id).is_some() => remote.add(name),
            _ => {}
        }
    }
    let directory = &metastore.directory;
    directory.all().filter(|id| directory[*id].assumed).for_each(|id| principals.add(|| directory[id].name.clone()));
    let of_metastore = [
        (
            assumed,
            "The scripts use these objects without creating them, so their owners, other grants and masks are unknown.",
        ),
        (
            principals,
            "The scripts use these principals without creating them, so their groups and members are unknown.",
        ),
        (
            procedures,
            "These procedures run with their owner's rights, and what they show or change for a caller is not traced.",
        ),
        (incomplete, "The import lacked their definitions, so what they reveal is unknown."),
        (
            remote,
            "The contents of these catalogs come from another system, and are known only where a script lists them.",
        ),
    ];
    let of_metastore = of_metastore.into_iter().filter(|(found, _)| found.count > 0);
    let always = [
        ("Untagged data", "A column counts as sensitive only if it has a mask or a sensitive tag."),
        (
            "Access outside Unity Catalog",
            "Cloud permissions on storage, compute, jobs, dashboards and exported files are not covered.",
        ),
        (
            "Databricks itself",
            "Lakeward computes access by Databricks' published rules. Nothing was verified on a workspace.",
        ),
    ];
    let rows = of_metastore.map(|(found, why)| (found.text(), why.to_string())).chain(of_scripts);
    let rows = rows.chain(always.map(|(what, why)| (what.to_string(), why.to_string())));
    Section::new("What could not be known", "Access may be wider or narrower than this review says.", &["what", "why"])
        .with(rows.map(|(what, why)| vec![what, why]))
}
