//! What works in one state of a metastore and not in another, and the grants that would repair it.

use lakeward_catalog::{Action, Check, Kind, Metastore, PrincipalId, Right, SecurableId, Stamp};
use lakeward_syntax::ast::Verb;

use super::definitions::StoredSql;
use super::script::{Permission, Script};

/// Stored SQL that can no longer run, or an object that is no longer shared.
pub struct Breakage {
    pub object: SecurableId,
    /// The share through which it is read, if it is the sharing that breaks.
    pub share: Option<SecurableId>,
    /// The rights that are missing. There are none if a mask or row filter is in the way.
    pub gaps: Vec<Check>,
}

pub fn breakages(before: &Metastore, after: &Metastore) -> Vec<Breakage> {
    let mut found = Vec::new();
    for stored in StoredSql::all(before).filter(|stored| after[stored.id()].is_live()) {
        let gaps = Vec::from_iter(stored.checks(after).into_iter().filter(|check| !check.held));
        if !gaps.is_empty() && stored.checks(before).iter().all(|check| check.held) {
            found.push(Breakage { object: stored.id(), share: None, gaps });
        }
    }
    for share in before.children(SecurableId::METASTORE, Kind::Share).filter(|id| after[*id].is_live()) {
        let is_served = |metastore: &Metastore, id| metastore.recipients_reading(id).iter().any(|one| one.1 == share);
        let held = before[share].share().into_iter().flat_map(|share| &share.objects);
        for object in held.flat_map(|shared| before.subtree(shared.id)).filter(|id| after[*id].is_live()) {
            if is_served(before, object) && !is_served(after, object) {
                let decision = after[share].owner.zip(after[object].kind.use_privilege());
                let decision = decision.map(|(owner, privilege)| after.decide(owner, Action::Use(privilege), object));
                let gaps = decision.iter().flat_map(|decision| decision.gaps().cloned()).collect();
                found.push(Breakage { object, share: Some(share), gaps });
            }
        }
    }
    found
}

/// Writes the grants that keep everything working, and applies them to `after`. `may_gain` says who may be given any.
pub fn repair(before: &Metastore, after: &mut Metastore, may_gain: impl Fn(PrincipalId) -> bool, script: &mut Script) {
    let stamp = Stamp { by: None, at: Default::default(), origin: None };
    for Breakage { object, share, gaps } in breakages(before, after) {
        let mut heading = Some(format!("So that {} keeps working:", before.sql_object(share.unwrap_or(object))));
        for gap in gaps.iter().filter(|gap| may_gain(gap.principal) && gap.on < before.next_id()) {
            let Right::Privilege(privilege) = gap.right else { continue };
            let Some((privilege, on)) = after.narrowest_grant(privilege, gap.on) else { continue };
            if !after[on].is_granted(gap.principal, privilege) {
                heading.take().inspect(|heading| script.paragraph(heading));
                script
                    .statement(&Permission { on, principal: gap.principal, privilege }.statement(Verb::Grant, before));
                after[on].grant(gap.principal, privilege, &stamp);
            }
        }
    }
}
