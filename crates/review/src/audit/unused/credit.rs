//! Which grants the recorded uses needed, and for what.

use std::collections::{BTreeMap, BTreeSet};

use lakeward_catalog::{Action, Check, Kind, Metastore, PrincipalId, Privilege, Right, Route, SecurableId};

use super::evidence::Evidence;
use crate::audit::definitions::{StoredSql, possible_uses_of_body};
use crate::audit::script::Permission;

/// What each needed grant was needed for.
pub struct Credits {
    /// The privileges and objects, by grant.
    pub needed_for: BTreeMap<Permission, BTreeSet<(Privilege, SecurableId)>>,
    /// How many recorded uses the metastore would refuse as it is now.
    pub refused_count: usize,
}

impl Credits {
    pub fn of(metastore: &Metastore, evidence: &Evidence) -> Self {
        let (mut rights, mut refused_count) = (BTreeSet::<(PrincipalId, Privilege, SecurableId)>::new(), 0);
        let mut need = |checks: &mut dyn Iterator<Item = Check>| {
            rights.extend(checks.filter_map(|check| match check.right {
                Right::Privilege(privilege) if check.held => Some((check.principal, privilege, check.on)),
                _ => None,
            }))
        };
        let checks = |who, privilege, on| metastore.decide(who, Action::Use(privilege), on);
        for &Permission { on, principal, privilege } in &evidence.uses {
            // Whoever has only `INSERT`, say, is logged as writing just as if with `MODIFY`.
            let parts = Privilege::EVERY
                .iter()
                .filter(|part| privilege == Privilege::Modify && part.composite() == Some(privilege));
            let mut decisions = vec![checks(principal, privilege, on)];
            if !decisions[0].is_allowed() {
                decisions = parts.map(|part| checks(principal, *part, on)).filter(|it| it.is_allowed()).collect();
            }
            refused_count += usize::from(decisions.is_empty());
            need(&mut decisions.into_iter().flat_map(|decision| decision.checks));
            if metastore[on].procedure().is_some_and(|procedure| !procedure.runs_as_owner) {
                let uses = possible_uses_of_body(metastore, on, principal).into_iter();
                need(&mut uses.flat_map(|(privilege, on)| checks(principal, privilege, on).checks));
            }
        }
        for &Permission { on, principal, privilege } in &evidence.uses_of_vanished {
            need(&mut checks(principal, privilege, on).checks.into_iter());
        }
        // These must keep working even if nobody used them: stored SQL, shares, and whatever the logs cannot show.
        need(&mut StoredSql::all(metastore).flat_map(|stored| stored.checks(metastore)));
        for id in metastore.everything().filter(|id| !metastore[*id].realm.is_built_in()) {
            let shared = metastore[id].share().into_iter().flat_map(|share| &share.objects);
            for object in shared.flat_map(|shared| metastore.subtree(shared.id)) {
                let used = metastore[id].owner.zip(metastore[object].kind.use_privilege());
                need(&mut used.into_iter().flat_map(|(owner, privilege)| checks(owner, privilege, object).checks));
            }
        }
        for (&(principal, privilege, _), &on) in &unlogged_uses(metastore, evidence) {
            // A member may have the usage of the containers through another group.
            let whole = checks(principal, privilege, on);
            let members = (!whole.is_allowed()).then(|| metastore.directory.everyone_in([principal]));
            let of_members = members.into_iter().flatten().flat_map(|who| checks(who, privilege, on).checks);
            need(&mut whole.checks.into_iter().chain(of_members));
        }
        Self { needed_for: choose_grants(metastore, rights), refused_count }
    }
}

/// What owners and holders of unjudged grants can do without the logs showing it. All of it needs the usage of the
/// containers, which is the same for the objects of one container, so one object stands for them.
fn unlogged_uses(
    metastore: &Metastore,
    evidence: &Evidence,
) -> BTreeMap<(PrincipalId, Privilege, Option<SecurableId>), SecurableId> {
    let is_unjudged = |privilege: &Privilege| !evidence.judged.contains(*privilege);
    let mut found = BTreeMap::new();
    for id in metastore.everything().filter(|id| !metastore[*id].realm.is_built_in()) {
        let object = &metastore[id];
        if metastore.enclosing(id, Kind::Catalog).is_none() {
            continue;
        }
        let granted = object.grants().iter().map(|grant| (grant.principal, grant.privilege));
        let of_owner = object.kind.use_privilege().into_iter().chain([Privilege::Manage]);
        let of_owner = of_owner.filter_map(|privilege| Some((object.owner?, privilege)));
        for (who, privilege) in granted.chain(of_owner).filter(|(_, privilege)| is_unjudged(privilege)) {
            for on in metastore.objects_acted_on(privilege, id) {
                let place = if metastore[on].kind.container() == Some(Kind::Schema) {
                    metastore[on].parent()
                } else {
                    Some(on)
                };
                found.entry((who, privilege, place)).or_insert(on);
            }
        }
    }
    found
}

/// Picks one grant for each right. Where several would do, it takes one that is needed anyway, or else the nearest.
fn choose_grants(
    metastore: &Metastore,
    rights: BTreeSet<(PrincipalId, Privilege, SecurableId)>,
) -> BTreeMap<Permission, BTreeSet<(Privilege, SecurableId)>> {
    let as_grant = |route| match route {
        Route::Grant(on, grant) => Some(Permission { on, principal: grant.principal, privilege: grant.privilege }),
        _ => None,
    };
    // A right that also comes from ownership, a role or a policy needs no grant.
    let mut choices = Vec::from_iter(rights.into_iter().filter_map(|(principal, privilege, on)| {
        let check = Check { principal, right: Right::Privilege(privilege), on, held: true, through: None };
        Some((metastore.routes_of(&check).into_iter().map(as_grant).collect::<Option<Vec<_>>>()?, (privilege, on)))
    }));
    choices.sort_by_key(|(grants, _)| grants.len());
    let mut needed_for = BTreeMap::<_, BTreeSet<_>>::new();
    for (mut grants, right) in choices {
        grants.sort_by_key(|grant| {
            (!needed_for.contains_key(grant), !metastore.directory[grant.principal].kind.is_group())
        });
        if let Some(grant) = grants.first() {
            needed_for.entry(*grant).or_default().insert(right);
        }
    }
    needed_for
}
