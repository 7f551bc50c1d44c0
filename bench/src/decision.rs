//! One read decision, by Lakeward's metastore and by Cedar on the same grants.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use anyhow::{Result, ensure};
use cedar_policy::{
    Authorizer, Context, Decision, Entities, Entity, EntityUid, PolicySet, Request, RestrictedExpression,
};
use lakeward_catalog::{Action, Audience, Kind, Metastore, PrincipalId, PrincipalKind, Privilege, SecurableId, Stamp};

use crate::process::{Timing, median, report};
use crate::workload::{SCHEMAS_IN_CATALOG, TABLES_IN_SCHEMA, Workload};

const QUESTIONS: usize = 200_000;
const POLICY: &str = "permit (principal, action, resource) when { \
    principal in resource.schema.catalog.readers && principal in resource.schema.readers && principal in resource.readers };";

/// Prints the rows for decisions of which half are allowed.
pub fn measure(workload: &Workload) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(2);
    let (users, tables) = (workload.group_of_user.len(), workload.group_of_table.len());
    let mut draw = |is_allowed| {
        let mut pairs = std::iter::repeat_with(|| (random.usize(..users), random.usize(..tables)));
        pairs.find(|(user, table)| workload.can_read(*user, *table) == is_allowed).unwrap_or_default()
    };
    let mut questions = Vec::from_iter((0..QUESTIONS).map(|number| draw(number % 2 == 0)));
    random.shuffle(&mut questions);
    let expected = Vec::from_iter(questions.iter().map(|(user, table)| workload.can_read(*user, *table)));
    let ([plain, with_reasons], cedar) =
        (by_lakeward(workload, &questions, &expected)?, by_cedar(workload, &questions, &expected)?);
    report("One read decision among 100,000 tables, half of them allowed", plain, "Cedar", cedar);
    report("The same, with the reason for each check as text", with_reasons, "Cedar", cedar);
    Ok(())
}

/// The time of one answer. Every answer must be the expected one.
fn timed<Q>(questions: &[Q], expected: &[bool], answer: impl Fn(&Q) -> bool) -> Result<Timing> {
    median(5, || {
        let start = Instant::now();
        ensure!(questions.iter().map(&answer).eq(expected.iter().copied()), "a decision is wrong");
        Ok(start.elapsed() / QUESTIONS as u32)
    })
}

fn by_lakeward(workload: &Workload, questions: &[(usize, usize)], expected: &[bool]) -> Result<[Timing; 2]> {
    let stamp = Stamp { by: Some(PrincipalId::ADMIN), at: Default::default(), origin: None };
    let mut metastore = Metastore::new(stamp.at);
    let directory = &mut metastore.directory;
    let mut create = |name: String, kind| directory.create(&name, kind);
    let groups = (0..workload.groups)
        .map(|group| create(format!("team{group}"), PrincipalKind::Group))
        .collect::<Result<Vec<_>, _>>()?;
    let users = (0..workload.group_of_user.len())
        .map(|user| create(format!("user{user}"), PrincipalKind::User))
        .collect::<Result<Vec<_>, _>>()?;
    workload.nestings().for_each(|(inner, outer)| directory.add_member(groups[outer], groups[inner]));
    users.iter().zip(&workload.group_of_user).for_each(|(user, group)| directory.add_member(groups[*group], *user));

    let mut add = |parent, kind, number: usize, privilege, to| {
        let id = metastore.create(parent, kind, &format!("n{number}"), &stamp);
        metastore[id].grant(to, privilege, &stamp);
        if kind == Kind::Table {
            metastore[id].details = lakeward_catalog::Details::Table(Default::default());
        }
        id
    };
    let (mut catalog, mut schema, mut tables) = (SecurableId::METASTORE, SecurableId::METASTORE, Vec::new());
    for (table, readers) in workload.group_of_table.iter().enumerate() {
        if table % (TABLES_IN_SCHEMA * SCHEMAS_IN_CATALOG) == 0 {
            catalog =
                add(SecurableId::METASTORE, Kind::Catalog, table, Privilege::UseCatalog, PrincipalId::ACCOUNT_USERS);
        }
        if table % TABLES_IN_SCHEMA == 0 {
            schema = add(
                catalog,
                Kind::Schema,
                table,
                Privilege::UseSchema,
                groups[workload.group_of_schema[table / TABLES_IN_SCHEMA]],
            );
        }
        tables.push(add(schema, Kind::Table, table, Privilege::Select, groups[*readers]));
    }
    let questions: Vec<_> = questions.iter().map(|(user, table)| (users[*user], tables[*table])).collect();
    let read = Action::Use(Privilege::Select);
    let explain = |(user, table): &(PrincipalId, SecurableId)| {
        let decision = metastore.decide(*user, read, *table);
        decision
            .checks
            .iter()
            .for_each(|check| drop(std::hint::black_box(metastore.reason(check, Audience::Unrestricted))));
        decision.is_allowed()
    };
    Ok([
        timed(&questions, expected, |(user, table)| metastore.allows(*user, read, *table))?,
        timed(&questions, expected, explain)?,
    ])
}

fn by_cedar(workload: &Workload, questions: &[(usize, usize)], expected: &[bool]) -> Result<Timing> {
    let uid = |kind: &str, number: usize| -> Result<EntityUid> { Ok(format!("{kind}::\"{number}\"").parse()?) };
    let (everyone, outer_of): (_, HashMap<_, _>) = (uid("Everyone", 0)?, workload.nestings().collect());
    let mut entities = vec![Entity::new_no_attrs(everyone.clone(), HashSet::new())];
    for group in 0..workload.groups {
        let parents = outer_of.get(&group).map(|outer| uid("Group", *outer)).into_iter().collect::<Result<_>>()?;
        entities.push(Entity::new_no_attrs(uid("Group", group)?, parents));
    }
    for (user, group) in workload.group_of_user.iter().enumerate() {
        entities.push(Entity::new_no_attrs(uid("User", user)?, [uid("Group", *group)?, everyone.clone()].into()));
    }
    let mut add = |id: EntityUid, readers: EntityUid, parent: Option<(&str, EntityUid)>| -> Result<()> {
        let readers =
            ("readers".to_string(), RestrictedExpression::new_set([RestrictedExpression::new_entity_uid(readers)]));
        let parent = parent.map(|(name, parent)| (name.to_string(), RestrictedExpression::new_entity_uid(parent)));
        entities.push(Entity::new(id, parent.into_iter().chain([readers]).collect(), HashSet::new())?);
        Ok(())
    };
    for catalog in 0..workload.group_of_schema.len().div_ceil(SCHEMAS_IN_CATALOG) {
        add(uid("Catalog", catalog)?, everyone.clone(), None)?;
    }
    for (schema, group) in workload.group_of_schema.iter().enumerate() {
        add(
            uid("Schema", schema)?,
            uid("Group", *group)?,
            Some(("catalog", uid("Catalog", schema / SCHEMAS_IN_CATALOG)?)),
        )?;
    }
    for (table, group) in workload.group_of_table.iter().enumerate() {
        add(uid("Table", table)?, uid("Group", *group)?, Some(("schema", uid("Schema", table / TABLES_IN_SCHEMA)?)))?;
    }
    let (entities, policies, authorizer) =
        (Entities::from_entities(entities, None)?, POLICY.parse::<PolicySet>()?, Authorizer::new());
    let request = |(user, table): &(usize, usize)| {
        Ok(Request::new(uid("User", *user)?, uid("Action", 0)?, uid("Table", *table)?, Context::empty(), None)?)
    };
    let requests = questions.iter().map(request).collect::<Result<Vec<_>>>()?;
    timed(&requests, expected, |request| {
        authorizer.is_authorized(request, &policies, &entities).decision() == Decision::Allow
    })
}
