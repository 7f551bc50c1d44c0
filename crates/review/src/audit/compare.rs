//! Why one principal can do or see what another cannot. The differences are grouped by their cause.

use std::collections::BTreeMap;

use lakeward_catalog::{
    Action, Audience, Check, Holder, Kind, Metastore, PrincipalId, Privilege, Right, Route, SecurableId,
};
use lakeward_engine::Snapshot;
use lakeward_engine::exposure::{Exposure, Knowledge, Part, Viewer};
use lakeward_types::{Class, Result};

use super::section::{Section, Tally, governed_objects, shown_name};

/// What one cause accounts for.
#[derive(Default)]
struct Effects {
    what: Vec<&'static str>,
    objects: Tally,
    last_object: Option<SecurableId>,
    /// The grant, ownership or test behind the first object.
    example: String,
}

/// The effects of each cause, by the principal who has more and then by the cause.
#[derive(Default)]
struct Differences(BTreeMap<(usize, String), Effects>);

impl Differences {
    fn add(
        &mut self,
        key: (usize, String),
        what: &'static str,
        on: (&Metastore, SecurableId),
        example: impl FnOnce() -> String,
    ) {
        let effects = self.0.entry(key).or_insert_with(|| Effects { example: example(), ..Effects::default() });
        effects.what.extend((!effects.what.contains(&what)).then_some(what));
        if effects.last_object.replace(on.1) != Some(on.1) {
            effects.objects.add(|| {
                Some(on.0.full_name(on.1)).filter(|name| !name.is_empty()).unwrap_or_else(|| on.0.sql_object(on.1))
            });
        }
    }
}

/// The catalog, the schema or the object in a schema that a user means by a full name.
pub fn object_named(metastore: &Metastore, text: &str) -> Result<SecurableId> {
    lakeward_syntax::parse_name(text)?.parts.iter().try_fold(SecurableId::METASTORE, |parent, part| {
        let name = part.to_lowercase();
        let kinds = [Kind::Catalog, Kind::Schema, Kind::Table, Kind::Volume, Kind::Function];
        let found = kinds.into_iter().find_map(|kind| metastore.child(parent, kind, &name));
        found.ok_or_else(|| Class::INVALID_PARAMETER_VALUE.error(format!("Nothing has the full name {text}.")))
    })
}

/// Compares two principals on an object and its contents, or else everywhere.
pub fn compare(snapshot: &Snapshot, pair: [PrincipalId; 2], within: Option<SecurableId>) -> Section {
    let (metastore, exposure, mut found) = (snapshot.metastore(), snapshot.exposure(), Differences::default());
    let is_wanted = |id: &SecurableId| within.is_none_or(|root| metastore.self_and_ancestors(*id).any(|it| it == root));
    for on in governed_objects(metastore).filter(is_wanted) {
        // `MODIFY` stands for its parts, unless they alone differ.
        let can = |privilege| pair.map(|who| metastore.allows(who, Action::Use(privilege), on));
        for privilege in metastore[on].own_privileges().iter() {
            let able = can(privilege);
            if able[0] != able[1] && privilege.composite().is_none_or(|composite| can(composite) != able) {
                let side = usize::from(able[1]);
                for (cause, check) in privilege_causes(metastore, [pair[side], pair[1 - side]], privilege, on) {
                    found.add((side, cause), privilege.name(), (metastore, on), || {
                        metastore.reason(&check, Audience::Unrestricted)
                    });
                }
            }
        }
        if !metastore.has_no_dependencies(on) && pair.iter().all(|who| exposure.can_read(Holder::Principal(*who), on)) {
            compare_contents(&exposure, pair, on, &mut found);
        }
    }
    let mut all = Vec::from_iter(found.0);
    all.sort_by_key(|((side, _), effects)| (*side, std::cmp::Reverse(effects.objects.count)));
    let [one, other] = pair.map(|who| shown_name(metastore, who));
    let explanation = match all.is_empty() {
        true => format!("{one} and {other} can do and see the same today."),
        false => format!("What only one of {one} and {other} can do or see, by cause."),
    };
    let rows = all.into_iter().map(|((side, cause), Effects { what, objects, example, .. })| {
        let detail = format!("on {}; for example: {example}", objects.text());
        vec![shown_name(metastore, pair[side]), cause, what.join(", "), objects.count.to_string(), detail]
    });
    Section::new("Differences", explanation, &["only", "because", "access", "objects", "detail"]).with(rows)
}

/// For each right that the second principal lacks, the ways in which the first has it, each with the check that shows it.
fn privilege_causes(
    metastore: &Metastore,
    [able, unable]: [PrincipalId; 2],
    privilege: Privilege,
    on: SecurableId,
) -> Vec<(String, Check)> {
    let [held, lacked] = [able, unable].map(|who| metastore.decide(who, Action::Use(privilege), on));
    let is_denied = |gap: &&Check| match gap.right {
        Right::Privilege(privilege) => metastore.denial_of(gap.principal, privilege, gap.on).is_some(),
        _ => matches!(gap.right, Right::Obstacle(_)),
    };
    if let Some(gap) = lacked.gaps().find(is_denied) {
        return vec![(format!("{} is blocked", shown_name(metastore, unable)), gap.clone())];
    }
    // The two may meet a rule in different ways, so this takes each of the first's rights that the second does not hold.
    let as_other = |check: &Check| Check { principal: unable, ..check.clone() };
    let own =
        held.checks.iter().filter(|check| check.principal == able && metastore.routes_of(&as_other(check)).is_empty());
    let through = |principal: PrincipalId, directly: &str| match principal == able {
        true => directly.to_string(),
        false => format!("member of {}", metastore.describe_membership(able, principal)),
    };
    let cause = |route| match route {
        Route::Grant(_, grant) => through(grant.principal, "direct grant"),
        Route::Owner(_, owner) => through(owner, "owner"),
        Route::Role(role) => role.name().to_string(),
        Route::Policy(_, policy) => format!("policy {}", policy.name),
        Route::Open => "open to everyone".to_string(),
    };
    let mut causes = Vec::new();
    for check in own {
        causes.extend(metastore.routes_of(check).into_iter().map(|route| (cause(route), check.clone())));
    }
    if causes.is_empty() {
        causes.extend(
            lacked.gaps().next().map(|gap| ("a mask or row filter of the other fails".to_string(), gap.clone())),
        );
    }
    causes
}

/// Compares what two principals see through an object that both can read.
fn compare_contents(exposure: &Exposure, pair: [PrincipalId; 2], on: SecurableId, found: &mut Differences) {
    let (metastore, tested) = (exposure.metastore(), exposure.reader_attributes(on));
    let directory = &metastore.directory;
    let differs = |group: &&PrincipalId| directory.is_in(pair[0], **group) != directory.is_in(pair[1], **group);
    let groups = Vec::from_iter(tested.groups.iter().filter(differs));
    if groups.is_empty() && !tested.is_personal {
        return;
    }
    let seen = pair.map(|who| exposure.disclosures(Viewer::Principal(who), on));
    for side in [0, 1] {
        let (known, values) = (Knowledge::of(&seen[1 - side]), Knowledge::of_values(&seen[1 - side]));
        let membership = |group: &&PrincipalId| match directory.is_in(pair[side], **group) {
            true if **group == pair[side] => "named by a policy".to_string(),
            true => format!("member of {}", metastore.describe_membership(pair[side], **group)),
            false => format!("not in {}", directory[**group].name),
        };
        let cause = match groups.is_empty() {
            true => "a test of the reader's name".to_string(),
            false => Vec::from_iter(groups.iter().map(membership)).join(", and "),
        };
        for more in seen[side].iter().filter(|one| one.source.part != Part::History && !known.covers(one)) {
            let is_masked = !values.covers(more) && !seen[1 - side].is_empty();
            let example = || match more.column.as_deref().filter(|_| is_masked) {
                Some(column) => format!("sees more of column {}.{column}", metastore.full_name(on)),
                None => format!("sees rows of {} that the other does not", metastore.full_name(on)),
            };
            found.add(
                (side, cause.clone()),
                if is_masked { "UNMASKED" } else { "UNFILTERED" },
                (metastore, on),
                example,
            );
        }
    }
}
