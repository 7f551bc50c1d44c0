//! The grants that no recorded use needed, and those that could be narrower.
//!
//! 1. `events` says which privilege an event of the logs used, and `evidence` gathers the uses of a period.
//! 2. `credit` decides each use again, and notes the grants that it rests on.
//! 3. Here, each grant is kept, replaced by narrower ones or revoked, and the script is written.

mod credit;
mod events;
mod evidence;

use std::collections::BTreeSet;

use chrono::NaiveDate;
use lakeward_catalog::{Kind, Metastore, Origin, Privilege, PrivilegeSet, Realm, SecurableId};
use lakeward_engine::Snapshot;
use lakeward_syntax::ast::Verb;

use self::credit::Credits;
pub use self::events::{LoggedUse, uses_of_audit_event, uses_of_lineage};
use self::evidence::Evidence;
use super::script::{Permission, Script};
use super::section::{Section, Tally, shown_name};
use crate::wording::{counted, origin_suffix};

/// A grant on a container is replaced by at most this many narrower ones of a privilege. More would be harder to review.
const MOST_REPLACEMENTS: usize = 10;

/// The verdict on a metastore's grants.
pub struct UnusedGrants {
    /// The period, and the number of grants of each kind.
    pub summary: String,
    /// What the logs cannot show.
    pub caveats: Vec<String>,
    pub findings: Section,
    /// Every recorded use that succeeds now still succeeds after it.
    pub script: Script,
}

/// A grant that should go, with those that take its place.
struct Proposal<'m> {
    grant: Permission,
    origin: Option<&'m Origin>,
    replacements: BTreeSet<Permission>,
}

impl UnusedGrants {
    /// Judges the grants by the uses from a day on, or by all of them. Returns `None` if there is no such use.
    pub fn of(snapshot: &Snapshot, first_day: Option<NaiveDate>) -> Option<Self> {
        let (metastore, evidence) = (snapshot.metastore(), Evidence::since(snapshot, first_day)?);
        let credits = Credits::of(metastore, &evidence);
        let (mut wanted, mut proposals, mut unjudged, mut judged_count) = (BTreeSet::new(), Vec::new(), 0, 0);
        for on in metastore.everything().filter(|id| !metastore[*id].realm.is_built_in()) {
            let is_covered = metastore[on].realm == Realm::Unity && metastore.enclosing(on, Kind::Catalog).is_some();
            for stored in metastore[on].grants() {
                let grant = Permission { on, principal: stored.principal, privilege: stored.privilege };
                // A metastore starts with a few grants that nobody made.
                if !is_covered || !evidence.judged.contains(grant.privilege) || stored.stamp.by.is_none() {
                    unjudged += usize::from(stored.stamp.by.is_some());
                    wanted.insert(grant);
                    continue;
                }
                judged_count += 1;
                let replacements = credits.needed_for.get(&grant).map(|uses| narrowed(metastore, grant, uses));
                let replacements = replacements.unwrap_or_default();
                wanted.extend(&replacements);
                proposals.push(Proposal { grant, origin: stored.stamp.origin.as_ref(), replacements });
            }
        }
        proposals.retain(|proposal| !wanted.contains(&proposal.grant));
        let ((first, last), unused) =
            (evidence.period, proposals.iter().filter(|it| it.replacements.is_empty()).count());
        let summary = format!(
            "From {first} to {last}, {} recorded {}. Of {}, {unused} had no use, and {} could be narrower.",
            if evidence.is_imported { "the imported logs" } else { "this metastore's own logs" },
            counted(evidence.uses.len() + evidence.unknown_count, "distinct use"),
            counted(judged_count, "grant"),
            proposals.len() - unused,
        );
        let (caveats, mut script) = (caveats(metastore, &evidence, &credits, unjudged), Script::default());
        script.comment(&summary);
        script.paragraph("What the logs cannot show:");
        caveats.iter().for_each(|caveat| script.comment(&format!("* {caveat}")));
        script.note_isolated_catalogs(metastore);
        write_statements(metastore, &proposals, &wanted, &mut script);
        let columns = &["finding", "principal", "privilege", "object", "in its place"];
        let findings =
            Section::new("Grants to reconsider", "", columns).with(proposals.iter().map(|one| one.row(metastore)));
        Some(Self { summary, caveats, findings, script })
    }
}

impl Proposal<'_> {
    fn finding(&self) -> &'static str {
        if self.replacements.is_empty() { "Unused" } else { "Wider than its use" }
    }

    fn row(&self, metastore: &Metastore) -> Vec<String> {
        let (Permission { on, principal, privilege }, mut instead) = (self.grant, Tally::default());
        for one in &self.replacements {
            instead.add(|| format!("{} on {}", one.privilege, metastore.sql_object(one.on)));
        }
        let object = metastore.sql_object(on) + &origin_suffix(self.origin);
        vec![self.finding().into(), shown_name(metastore, principal), privilege.to_string(), object, instead.text()]
    }
}

/// The grants that give all that a grant was needed for, and as little else as is practical.
fn narrowed(
    metastore: &Metastore,
    grant: Permission,
    uses: &BTreeSet<(Privilege, SecurableId)>,
) -> BTreeSet<Permission> {
    let as_granted = |&(privilege, on): &(Privilege, SecurableId)| {
        let privilege = if grant.privilege == Privilege::All { privilege } else { grant.privilege };
        let (narrowest, on) = metastore.narrowest_grant(privilege, on).unwrap_or((privilege, grant.on));
        (if grant.privilege == Privilege::All { narrowest } else { privilege }, on)
    };
    let (uses, mut found) = (BTreeSet::from_iter(uses.iter().map(as_granted)), BTreeSet::new());
    for privilege in PrivilegeSet::from_iter(uses.iter().map(|(privilege, _)| *privilege)).iter() {
        let used = BTreeSet::from_iter(uses.iter().filter(|(own, _)| *own == privilege).map(|(_, on)| *on));
        let schemas = BTreeSet::from_iter(used.iter().map(|id| metastore.enclosing(*id, Kind::Schema).unwrap_or(*id)));
        let reached = |id: &SecurableId| metastore.objects_acted_on(privilege, *id).count();
        let is_narrower = |places: &&BTreeSet<SecurableId>| {
            let is_within =
                |id: &SecurableId| *id != grant.on && metastore.self_and_ancestors(*id).any(|it| it == grant.on);
            // The contents of an assumed container are not known.
            let leaves_out =
                metastore[grant.on].assumed || places.iter().map(reached).sum::<usize>() < reached(&grant.on);
            places.len() <= MOST_REPLACEMENTS && places.iter().all(is_within) && leaves_out
        };
        let places = [&used, &schemas].into_iter().find(is_narrower).cloned().unwrap_or_else(|| [grant.on].into());
        found.extend(places.into_iter().map(|on| Permission { on, privilege, ..grant }));
    }
    found
}

/// Writes each proposal. The narrower grants come first, so that no use is refused while the script runs.
fn write_statements(metastore: &Metastore, proposals: &[Proposal], wanted: &BTreeSet<Permission>, script: &mut Script) {
    let mut granted = BTreeSet::new();
    for proposal @ Proposal { grant, origin, replacements } in proposals {
        script.paragraph(&format!("{}{}", proposal.finding(), origin_suffix(*origin)));
        // Revoking `ALL PRIVILEGES` also revokes the principal's other grants on the object, so those come after it.
        let is_swept = |other: &Permission| {
            grant.privilege == Privilege::All && other.on == grant.on && other.privilege.is_in_all()
        };
        for new in replacements.iter().filter(|new| !is_swept(new)) {
            if !metastore[new.on].is_granted(new.principal, new.privilege) && granted.insert(*new) {
                script.statement(&new.statement(Verb::Grant, metastore));
            }
        }
        script.statement(&grant.statement(Verb::Revoke, metastore));
        let same_place = Privilege::EVERY.iter().map(|privilege| Permission { privilege: *privilege, ..*grant });
        for kept in same_place.filter(|other| is_swept(other) && wanted.contains(other)) {
            granted.insert(kept);
            script.statement(&kept.statement(Verb::Grant, metastore));
        }
    }
}

fn caveats(metastore: &Metastore, evidence: &Evidence, credits: &Credits, unjudged: usize) -> Vec<String> {
    let ordinary =
        [Privilege::ReadVolume, Privilege::Execute, Privilege::CreateTable, Privilege::Manage, Privilege::ApplyTag];
    let absent = ordinary.into_iter().filter(|privilege| !evidence.judged.contains(*privilege)).map(Privilege::name);
    let absent = Vec::from_iter(absent.chain(["BROWSE", "READ METADATA", "REFRESH"])).join(", ");
    let mut caveats = vec![
        "A grant looks unused if its work is rarer than the period, or if it was made late in it.".to_string(),
        "A grant on single tables does not reach the tables that are added to their schema later.".to_string(),
        format!(
            "These logs do not show the use of {absent} and similar privileges, of hive_metastore, or of objects outside \
             catalogs. So {} of those kinds went unjudged, and what replaces ALL PRIVILEGES leaves them out.",
            counted(unjudged, "grant")
        ),
    ];
    if metastore.children(SecurableId::METASTORE, Kind::ExternalLocation).next().is_some() {
        caveats.push("A use of an external table or volume by its cloud path is not counted for it.".to_string());
    }
    if evidence.unknown_count > 0 {
        let uses = counted(evidence.unknown_count, "use");
        caveats.push(format!(
            "{uses} named a principal or an object that is not in this metastore. The grants on such an object's \
             schema and catalog count as used."
        ));
    }
    if credits.refused_count > 0 {
        caveats.push(format!(
            "{} would be refused by this metastore already. A read through a view is logged like that, but it can also \
             mean that a group membership is missing here.",
            counted(credits.refused_count, "use")
        ));
    }
    caveats
}
