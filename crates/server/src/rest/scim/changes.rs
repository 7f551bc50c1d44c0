//! Creating, changing and deleting principals. A change says what the principal is to look like, and statements then
//! make it so.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use lakeward_catalog::{Directory, Principal, PrincipalId, PrincipalKind, seeded_uuid};
use lakeward_engine::typed::Described;
use lakeward_syntax::ast::{Ident, Members, PrincipalStatement, PrincipalType, Statement};
use lakeward_types::{Error, Result};
use serde_json::Value;

use super::{Collection, field_name, find_by_id, items, patch, render};
use crate::class::{self, invalid};
use crate::http::Reply;
use crate::rest::Call;
use crate::rest::body::Body;

pub const ACCOUNT_ADMIN: &str = "account_admin";

fn principal_type(kind: PrincipalKind) -> PrincipalType {
    match kind {
        PrincipalKind::User => PrincipalType::User,
        PrincipalKind::ServicePrincipal => PrincipalType::ServicePrincipal,
        PrincipalKind::Group => PrincipalType::Group,
        PrincipalKind::WorkspaceGroup => PrincipalType::WorkspaceGroup,
    }
}

/// The field that holds a principal's name.
fn name_field(kind: PrincipalKind) -> &'static str {
    match kind {
        PrincipalKind::User => "userName",
        PrincipalKind::ServicePrincipal => "applicationId",
        PrincipalKind::Group | PrincipalKind::WorkspaceGroup => "displayName",
    }
}

fn respell_fields(body: &mut Body) {
    body.0 =
        std::mem::take(&mut body.0).into_iter().map(|(key, value)| (field_name(&key).to_string(), value)).collect();
}

fn run(call: &mut Call, statement: PrincipalStatement) -> Result<()> {
    call.run(Statement::Principal(statement)).map(drop)
}

/// The id of a new service principal. For a script it follows from the display name, so that both sides of a `diff`
/// make the same principal.
fn new_application_id(call: &Call) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    call.body.0.get("displayName").and_then(Value::as_str).hash(&mut hasher);
    let is_for_script = call.service.attribution.is_some();
    let seed = if is_for_script { hasher.finish() } else { getrandom::u64().map_err(class::internal)? };
    let directory = &call.session.metastore().directory;
    let mut ids = (0..u64::MAX).map(|attempt| seeded_uuid(seed ^ attempt));
    ids.find(|id| directory.find(id).is_none()).ok_or_else(|| class::internal("no application id is free"))
}

impl Collection {
    pub(super) fn create(self, call: &mut Call) -> Result<Reply> {
        crate::rest::workspace::check_account(call)?;
        respell_fields(&mut call.body);
        let name = match (call.body.take_text(name_field(self.kind))?, self.kind) {
            (None, PrincipalKind::ServicePrincipal) => new_application_id(call)?,
            (name, _) => name.ok_or_else(|| invalid(format!("The field '{}' is required.", name_field(self.kind))))?,
        };
        let (kind, members) = (principal_type(self.kind), Members::default());
        run(
            call,
            PrincipalStatement::Create {
                kind,
                name: Ident::new(&name),
                if_not_exists: false,
                display_name: None,
                members,
            },
        )?;
        let directory = &call.session.metastore().directory;
        let principal = &directory[directory.require(&name)?];
        self.apply(call, principal).map(|reply| Reply { status: 201, ..reply })
    }

    pub(super) fn delete(self, call: &mut Call) -> Result<Reply> {
        let principal = self.in_path(call)?;
        self.check_own(&principal)?;
        let (kind, name) = (principal_type(principal.kind), Ident::new(&principal.name));
        run(call, PrincipalStatement::Drop { kind, name, if_exists: false }).map(|()| Reply::no_content())
    }

    /// `PUT`. A principal keeps its groups unless the body lists them.
    pub(super) fn replace(self, call: &mut Call) -> Result<Reply> {
        let principal = self.in_path(call)?;
        respell_fields(&mut call.body);
        if principal.kind.is_group() {
            call.body.0.entry("members").or_insert(Value::Array(Vec::new()));
        }
        self.apply(call, &principal)
    }

    pub(super) fn patch(self, call: &mut Call) -> Result<Reply> {
        let (principal, metastore) = (self.in_path(call)?, call.session.metastore());
        let before = render(&metastore, principal.id(), self.is_account);
        let mut fields = before.as_object().cloned().unwrap_or_default();
        let operations = call.body.take_list::<Body>("Operations")?;
        if operations.is_empty() {
            return Err(invalid("The field 'Operations' is required."));
        }
        operations.into_iter().try_for_each(|operation| patch::apply(&mut fields, operation))?;
        let stored = metastore.attributes_of(principal.id());
        fields.retain(|key, value| before.get(key) != Some(value) || stored.contains_key(key));
        call.body = Body(fields);
        self.apply(call, &principal)
    }

    /// Refuses to manage an account group through the workspace's API.
    fn check_own(self, principal: &Principal) -> Result<()> {
        match principal.kind == self.kind {
            true => Ok(()),
            false => {
                Err(invalid(format!("Group '{}' is an account group, and is managed in the account.", principal.name)))
            }
        }
    }

    /// Makes a principal look as the body says. The body's other fields replace all that were stored.
    fn apply(self, call: &mut Call, principal: &Principal) -> Result<Reply> {
        let (name, kind, metastore) =
            (Ident::new(&principal.name), principal_type(principal.kind), call.session.metastore());
        let directory = &metastore.directory;
        let body = &mut call.body;
        body.0.retain(|key, _| !["schemas", "id", "meta"].contains(&key.as_str()));
        if body
            .take_text(name_field(principal.kind))?
            .is_some_and(|given| directory.find(&given) != Some(principal.id()))
        {
            return Err(Error::not_emulated("renaming a user, a service principal or a group"));
        }
        let roles = body.0.get("roles").cloned().map(items);
        let is_admin = roles.map(|roles| roles.iter().any(|role| role["value"] == ACCOUNT_ADMIN));
        if is_admin
            .is_some_and(|is_admin| is_admin != (principal.id() == PrincipalId::ADMIN) && (is_admin || self.is_account))
        {
            return Err(Error::not_emulated(format!("account admins other than {}", PrincipalId::ADMIN_NAME)));
        }
        let mut statements = Vec::new();
        if let Some(value) = body.take::<Value>("active")?.filter(|_| !principal.kind.is_group()) {
            let is_active = truth(&value).ok_or_else(|| invalid("The field 'active' must be true or false."))?;
            let change = PrincipalStatement::SetActive { kind, name: name.clone(), is_active };
            statements.extend((is_active == principal.is_deactivated).then_some(change));
        }
        if principal.kind == PrincipalKind::ServicePrincipal {
            let changed = body.take_text("displayName")?.filter(|given| Some(given) != principal.display_name.as_ref());
            statements.extend(
                changed.map(|display_name| PrincipalStatement::SetDisplayName { name: name.clone(), display_name }),
            );
        }
        statements.extend(self.take_memberships(body, principal, directory)?);
        statements.into_iter().try_for_each(|statement| run(call, statement))?;
        metastore
            .attributes_of(principal.id())
            .keys()
            .for_each(|key| _ = call.body.0.entry(key).or_insert(Value::Null));
        call.keep_attributes(Described::Principal(principal.name.clone()))?;
        Ok(self.reply(call, principal.id()))
    }

    /// Takes a principal's new members and groups, and gives the statements that lead there from the present ones.
    fn take_memberships(
        self,
        body: &mut Body,
        principal: &Principal,
        directory: &Directory,
    ) -> Result<Vec<PrincipalStatement>> {
        // What the API does not show is not its to remove.
        let is_shown = |id: &PrincipalId| !self.is_account || directory[*id].kind != PrincipalKind::WorkspaceGroup;
        let own_kind = if self.is_account { PrincipalKind::Group } else { PrincipalKind::WorkspaceGroup };
        // By whether they are added, so that removals come first, and by group.
        let mut changes = BTreeMap::<(bool, &str), Members>::new();
        for (key, present) in [("members", principal.members()), ("groups", principal.groups())] {
            let Some(wanted) = take_references(body, key, directory)? else { continue };
            let present = BTreeSet::from_iter(present.iter().copied().filter(is_shown));
            for other in wanted.symmetric_difference(&present).map(|id| &directory[*id]) {
                let (group, member) = if key == "members" { (principal, other) } else { (other, principal) };
                if group.kind.is_group() && group.kind != own_kind {
                    let error =
                        invalid(format!("The members of '{}' are managed through the other SCIM API.", group.name));
                    return Err(
                        error.with_hint("the account's API has account groups, and the workspace's has its own")
                    );
                }
                let members = changes.entry((wanted.contains(&other.id()), &group.name)).or_default();
                let list = if member.kind.is_group() { &mut members.groups } else { &mut members.users };
                list.push(Ident::new(&member.name));
            }
        }
        let statement = |((is_added, group), members)| match is_added {
            true => PrincipalStatement::AddMembers { group: Ident::new(group), members },
            false => PrincipalStatement::DropMembers { group: Ident::new(group), members },
        };
        Ok(changes.into_iter().map(statement).collect())
    }
}

/// Clients send `false`, `"false"` or `[{"value": "false"}]`.
fn truth(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(truth) => Some(*truth),
        Value::String(text) => text.to_lowercase().parse().ok(),
        Value::Array(items) => truth(&items.first()?["value"]),
        _ => None,
    }
}

/// Takes a list of principals, each given by its id.
fn take_references(body: &mut Body, key: &str, directory: &Directory) -> Result<Option<BTreeSet<PrincipalId>>> {
    let resolve = |item: &Value| find_by_id(directory, &item["value"]).map(Principal::id);
    body.take::<Value>(key)?.map(|given| items(given).iter().map(resolve).collect()).transpose()
}
