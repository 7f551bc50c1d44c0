//! What a principal's leaving would break. The answer comes from the access decision, on a copy of the metastore
//! without them.

use std::collections::{BTreeMap, BTreeSet};

use lakeward_catalog::{Check, Directory, FullName, Kind, Membership, Metastore, PrincipalId, Right, SecurableId};
use lakeward_engine::Snapshot;
use lakeward_types::{Class, Result};

use super::breakage::{Breakage, breakages, repair};
use super::script::{Script, transfer};
use super::section::{Section, Tally, governed_objects, shown_name};
use crate::wording::counted;

/// A principal who is to be removed.
pub struct Leaver<'m> {
    snapshot: &'m Snapshot<'m>,
    metastore: &'m Metastore,
    who: PrincipalId,
    owned: Vec<SecurableId>,
}

impl<'m> Leaver<'m> {
    pub fn new(snapshot: &'m Snapshot<'m>, who: PrincipalId) -> Self {
        let metastore = snapshot.metastore();
        let owned = metastore.everything().filter(|id| metastore[*id].owner == Some(who)).collect();
        Self { snapshot, metastore, who, owned }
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

        script.comment(&format!(
            "This hands {} from {name} to {heir_name}. Run it as a metastore admin, before {name} is removed. \
             `lakeward diff --after` shows who gains access by it.",
            counted(self.owned.len(), "object")
        ));
        script.note_isolated_catalogs(metastore);
        repair(metastore, &mut after, |principal| principal != self.who, &mut script);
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

    /// A row for each thing that breaks, with the masks, row filters and policies that call a broken function.
    fn breakage_rows(&self, after: &Metastore) -> Vec<Vec<String>> {
        let (metastore, mut rows) = (self.metastore, Vec::new());
        let mut add = |kind: &str, name: String, why: String| rows.push(vec![kind.to_string(), name, why]);
        let (mut broken, mut unshared) = (BTreeSet::new(), BTreeMap::<_, Tally>::new());
        for Breakage { object, share, gaps } in breakages(metastore, after) {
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
        let is_broken =
            |function: &FullName| metastore.find(Kind::Function, function).is_some_and(|id| broken.contains(&id));
        for id in metastore.everything() {
            let calls = |function| format!("It calls {function}, so queries of");
            let own = metastore[id].table().filter(|table| table.attachments().any(|call| is_broken(&call.function)));
            for (column, protection) in own.iter().flat_map(|_| metastore.possible_protections(id)) {
                if protection.policy.is_none() && is_broken(&protection.call.function) {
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
        rows.extend(self.membership_tests().into_iter().chain(self.emptied_owners(&after.directory)));
        rows
    }

    /// For a group, a row for the objects whose masks, row filters or own SQL ask who is in it.
    fn membership_tests(&self) -> Option<Vec<String>> {
        let (metastore, exposure, mut testing) = (self.metastore, self.snapshot.exposure(), Tally::default());
        let objects = governed_objects(metastore).filter(|_| metastore.directory[self.who].kind.is_group());
        for id in objects.filter(|id| !metastore.has_no_dependencies(*id)) {
            if exposure.reader_attributes(id).groups.contains(&self.who) {
                testing.add(|| metastore.full_name(id));
            }
        }
        let why = "What they show depends on who is in the group, so its members may see more or less.";
        (testing.count > 0).then(|| vec!["MEMBERSHIP TEST".into(), testing.text(), why.into()])
    }

    /// A row for each group that owns something, and would have nobody left to act as its owner.
    fn emptied_owners(&self, after: &Directory) -> Vec<Vec<String>> {
        let (metastore, directory) = (self.metastore, &self.metastore.directory);
        let is_emptied = |group: &PrincipalId| {
            after.everyone_in([*group]).iter().all(|id| after[*id].kind.is_group() || after[*id].is_deactivated)
        };
        let row = |group| {
            let count = metastore.everything().filter(|id| metastore[*id].owner == Some(group)).count();
            let why = format!("It owns {}, and would have no member left.", counted(count, "object"));
            (count > 0).then(|| vec!["GROUP".into(), shown_name(metastore, group), why])
        };
        directory.groups_of(self.who).map(|one| one.group).filter(is_emptied).filter_map(row).collect()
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
