//! What a principal's leaving would break. The answer comes from the access decision, on a copy of the metastore
//! without them.

use std::collections::{BTreeMap, BTreeSet};

use lakeward_catalog::{Action, Check, Kind, Membership, Metastore, PrincipalId, Right, SecurableId, Stamp};
use lakeward_syntax::ast::Verb;
use lakeward_types::{Class, Result};

use super::definitions::definition_checks;
use super::script::{Permission, Script, transfer};
use super::section::{Section, Tally, governed_objects, shown_name};
use crate::wording::counted;

/// A principal who is to be removed.
pub struct Leaver<'m> {
    metastore: &'m Metastore,
    who: PrincipalId,
    owned: Vec<SecurableId>,
}

/// Something that works now, and does not in another state of the metastore.
struct Breakage {
    object: SecurableId,
    /// The share through which it is read, if it is the sharing that breaks.
    share: Option<SecurableId>,
    /// The rights that are missing. There are none if a mask or row filter is in the way.
    gaps: Vec<Check>,
}

impl<'m> Leaver<'m> {
    pub fn new(metastore: &'m Metastore, who: PrincipalId) -> Self {
        Self { metastore, who, owned: metastore.everything().filter(|id| metastore[*id].owner == Some(who)).collect() }
    }

    /// Their groups, and for a group, its members.
    pub fn memberships(&self) -> Vec<Section> {
        let (metastore, directory) = (self.metastore, &self.metastore.directory);
        let row = |id, membership: &Membership| vec![shown_name(metastore, id), directory.chain(membership)];
        let groups = directory.groups_of(self.who).filter(|one| !one.group.is_everyone());
        let groups = Section::new("Groups", "The groups that they are in.", &["group", "through"])
            .with(groups.map(|one| row(one.group, &one)));
        let members =
            Section::new("Members", "They lose whatever they have through this group.", &["member", "through"])
                .with(directory.members_of(self.who).map(|one| row(one.member, &one)));
        [Some(groups), directory[self.who].kind.is_group().then_some(members)].into_iter().flatten().collect()
    }

    /// What they own, what is granted to them, and what would break.
    pub fn consequences(&self) -> Vec<Section> {
        let metastore = self.metastore;
        let named = |id: SecurableId| vec![metastore[id].kind.keyword().to_string(), metastore.full_name(id)];
        let grants = governed_objects(metastore).filter_map(|id| {
            let own = metastore[id].grants().iter().filter(|grant| grant.principal == self.who);
            let privileges = Vec::from_iter(own.map(|grant| metastore.privilege_name(grant.privilege, id)));
            (!privileges.is_empty()).then(|| [named(id), vec![privileges.join(", ")]].concat())
        });
        vec![
            Section::new("Owned objects", "Nobody would act as the owner of these.", &["type", "object"])
                .with(self.owned.iter().copied().map(named)),
            Section::new("Direct grants", "These would go with them.", &["type", "object", "privileges"]).with(grants),
            Section::new("What would break", "These work now, and would not without them.", &["type", "object", "why"])
                .with(self.breakage_rows(&self.without_them(metastore.clone()))),
        ]
    }

    /// The script that gives their objects to another principal, with the grants that keep everything working.
    pub fn handover(&self, heir: PrincipalId) -> Result<Script> {
        let (metastore, mut script) = (self.metastore, Script::default());
        let [name, heir_name] = [self.who, heir].map(|id| shown_name(metastore, id));
        let problem = match &metastore.directory[heir] {
            _ if heir == self.who => Some("is the one who leaves"),
            principal if principal.is_deactivated => Some("is deactivated"),
            _ if !self.owned.iter().all(|id| metastore.is_known_at(heir, *id)) => Some("is a workspace group"),
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(Class::INVALID_PARAMETER_VALUE.error(format!("'{heir_name}' {problem}, and cannot take over.")));
        }
        let mut after = metastore.clone();
        self.owned.iter().for_each(|id| after[*id].set_owner(heir, None));
        let mut after = self.without_them(after);
        let stamp = Stamp { by: None, at: Default::default(), origin: None };
        script.comment(&format!(
            "This hands {} from {name} to {heir_name}. Run it as a metastore admin, before {name} is removed. \
             `lakeward diff --after` shows who gains access by it.",
            counted(self.owned.len(), "object")
        ));
        let mut granted = BTreeSet::new();
        for Breakage { object, share, gaps } in self.breakages(&after) {
            let missing = gaps.iter().filter_map(|gap| {
                let Right::Privilege(privilege) = gap.right else { return None };
                let (privilege, on) = after.narrowest_grant(privilege, gap.on)?;
                Some(Permission { on, principal: gap.principal, privilege }).filter(|_| gap.principal != self.who)
            });
            let new = Vec::from_iter(missing.filter(|permission| granted.insert(*permission)));
            if !new.is_empty() {
                script.paragraph(&format!("So that {} keeps working:", metastore.sql_object(share.unwrap_or(object))));
            }
            for permission in new {
                script.statement(&permission.statement(Verb::Grant, metastore));
                after[permission.on].grant(permission.principal, permission.privilege, &stamp);
            }
        }
        if !self.owned.is_empty() {
            script.paragraph("The objects:");
        }
        // The metastore comes last, since its owner is the admin who runs the script.
        let (root, inside): (Vec<_>, Vec<_>) = self.owned.iter().partition(|id| **id == SecurableId::METASTORE);
        for id in inside.into_iter().chain(root) {
            script.statement(&transfer(metastore, id, &metastore.directory[heir].name));
        }
        for row in self.breakage_rows(&after) {
            script.paragraph(&format!("No grant or change of owner fixes this: {} {}. {}", row[0], row[1], row[2]));
        }
        Ok(script)
    }

    fn without_them(&self, mut metastore: Metastore) -> Metastore {
        metastore.drop_principal(self.who);
        metastore
    }

    /// The views, functions and pipelines that cannot run in the other state, and the objects that are no longer shared.
    fn breakages(&self, after: &Metastore) -> Vec<Breakage> {
        let (before, mut found) = (self.metastore, Vec::new());
        for object in before.everything().filter(|id| before[*id].definition().is_some()) {
            let (now, then) = (definition_gaps(before, object), definition_gaps(after, object));
            if now.is_empty() && !then.is_empty() {
                found.push(Breakage { object, share: None, gaps: then });
            }
        }
        for share in before.children(SecurableId::METASTORE, Kind::Share) {
            let is_served =
                |metastore: &Metastore, id| metastore.recipients_reading(id).iter().any(|one| one.1 == share);
            let held = before[share].share().into_iter().flat_map(|share| &share.objects);
            for object in held.flat_map(|shared| before.subtree(shared.id)) {
                if is_served(before, object) && !is_served(after, object) {
                    let decision = after[share].owner.zip(after[object].kind.use_privilege());
                    let decision =
                        decision.map(|(owner, privilege)| after.decide(owner, Action::Use(privilege), object));
                    let gaps = decision.iter().flat_map(|decision| decision.gaps().cloned()).collect();
                    found.push(Breakage { object, share: Some(share), gaps });
                }
            }
        }
        found
    }

    /// A row for each thing that breaks, with the masks, row filters and policies that call a broken function.
    fn breakage_rows(&self, after: &Metastore) -> Vec<Vec<String>> {
        let (metastore, mut rows) = (self.metastore, Vec::new());
        let mut add = |kind: &str, name: String, why: String| rows.push(vec![kind.to_string(), name, why]);
        let (mut broken, mut unshared) = (BTreeSet::new(), BTreeMap::<_, Tally>::new());
        for Breakage { object, share, gaps } in self.breakages(after) {
            match share {
                Some(share) => unshared.entry(share).or_default().add(|| metastore.full_name(object)),
                None => {
                    add(metastore[object].kind.keyword(), metastore.full_name(object), self.why(object, &gaps));
                    broken.insert(object);
                }
            }
        }
        for (share, objects) in unshared {
            add("SHARE", metastore.full_name(share), format!("Its recipients would lose {}.", objects.text()));
        }
        let is_broken = |function| metastore.find(Kind::Function, function).is_some_and(|id| broken.contains(&id));
        for id in metastore.everything() {
            let calls = |function| format!("It calls {function}, so queries of");
            let own = metastore[id].table().filter(|table| table.attachments().any(|call| is_broken(&call.function)));
            for (column, protection) in own.iter().flat_map(|_| metastore.possible_protections(id)) {
                if protection.policy.is_none()
                    && metastore.find(Kind::Function, &protection.call.function).is_some_and(|id| broken.contains(&id))
                {
                    let why = format!("{} the table would fail.", calls(protection.call.function.to_string()));
                    match column {
                        Some(column) => add("COLUMN MASK", format!("{}.{}", metastore.full_name(id), column.name), why),
                        None => add("ROW FILTER", metastore.full_name(id), why),
                    }
                }
            }
            for policy in &metastore[id].policies {
                let name = || format!("{} on {}", policy.name, metastore.sql_object(id));
                if let Some(call) = policy.effect.attachment().filter(|call| is_broken(&call.function)) {
                    add(
                        "POLICY",
                        name(),
                        format!("{} the tables that it covers would fail.", calls(call.function.to_string())),
                    );
                }
                // A policy that names one person has nobody else to apply to.
                if metastore.directory[self.who].kind.is_group() && policy.to.contains(&self.who) {
                    add("POLICY", name(), "It would stop applying to the group's members.".into());
                } else if metastore.directory[self.who].kind.is_group() && policy.except.contains(&self.who) {
                    add("POLICY", name(), "It would stop exempting the group's members.".into());
                }
            }
        }
        rows
    }

    fn why(&self, object: SecurableId, gaps: &[Check]) -> String {
        let metastore = self.metastore;
        let effect =
            if metastore[object].kind.is_refreshed() { "It could not be refreshed" } else { "It could not be used" };
        let Some(gap) = gaps.first() else { return format!("{effect}.") };
        let runner = gap.through.filter(|id| *id != object).map_or("it".to_string(), |id| metastore.sql_object(id));
        match gap.right {
            Right::Privilege(_) if gap.principal == self.who => {
                format!("{effect}, because {runner} runs with their rights.")
            }
            _ => format!("{effect}: {}.", crate::wording::missing_right(metastore, gap)),
        }
    }
}

/// What keeps the SQL of a view, function or pipeline from running, whoever asks for it.
fn definition_gaps(metastore: &Metastore, id: SecurableId) -> Vec<Check> {
    definition_checks(metastore, id).filter(|check| !check.held).collect()
}
