//! Adding principals, and changing who is in a group.

use lakeward_catalog::{Principal, PrincipalId};
use lakeward_syntax::ast::{Ident, Members, PrincipalStatement, PrincipalType, Statement};
use lakeward_types::Result;
use maud::html;

use crate::explorer::dialog::{self, Dialog, submit_button};
use crate::explorer::forms::principal_field;
use crate::explorer::visit::Visit;

const TYPES: [(PrincipalType, &str); 3] = [
    (PrincipalType::User, "User"),
    (PrincipalType::Group, "Group"),
    (PrincipalType::ServicePrincipal, "Service principal"),
];

pub static OF_GROUPS: [&Dialog<Principal>; 2] = [&ADD_MEMBER, &REMOVE_MEMBER];

pub static CREATE: Dialog<()> = Dialog {
    id: "create",
    title: "Add a principal",
    probe: |_, ()| creation(PrincipalType::User, PrincipalId::ADMIN_NAME),
    fields: |visit, ()| {
        Ok(html! {
            label { "Name, e-mail address or application id" input name="new" value=(visit.typed("new")) autocomplete="off"; }
            label { "Kind" select name="type" { @for (_, label) in TYPES { option selected[visit.typed("type") == label] { (label) } } } }
            (submit_button(visit, "Add"))
        })
    },
    submit: |visit, ()| {
        let (kind, _) = TYPES.into_iter().find(|(_, label)| *label == visit.typed("type")).unwrap_or(TYPES[0]);
        dialog::run(visit, &[creation(kind, visit.required("new", "a name")?)])
    },
};

pub static ADD_MEMBER: Dialog<Principal> = Dialog {
    id: "add-member",
    title: "Add a member",
    probe: |_, group| {
        Statement::Principal(PrincipalStatement::AddMembers {
            group: Ident::new(&group.name),
            members: Members::default(),
        })
    },
    fields: |visit, _| Ok(html! { (principal_field(visit, "principal", "Member")) (submit_button(visit, "Add")) }),
    submit: |visit, group| {
        let statement = PrincipalStatement::AddMembers { group: Ident::new(&group.name), members: member(visit)? };
        dialog::run(visit, &[Statement::Principal(statement)])
    },
};

pub static REMOVE_MEMBER: Dialog<Principal> = Dialog {
    id: "remove-member",
    title: "Remove a member",
    fields: |visit, _| Ok(html! { (principal_field(visit, "principal", "Member")) (submit_button(visit, "Remove")) }),
    submit: |visit, group| {
        let statement = PrincipalStatement::DropMembers { group: Ident::new(&group.name), members: member(visit)? };
        dialog::run(visit, &[Statement::Principal(statement)])
    },
    ..ADD_MEMBER
};

fn creation(kind: PrincipalType, name: &str) -> Statement {
    let (name, members) = (Ident::new(name), Members::default());
    Statement::Principal(PrincipalStatement::Create { kind, name, if_not_exists: false, display_name: None, members })
}

/// The member of the posted form.
fn member(visit: &Visit) -> Result<Members> {
    let (metastore, name) = (visit.session.metastore(), visit.required("principal", "a name")?);
    let id = metastore.directory.require(name)?;
    let (named, none) = (vec![Ident::new(name)], Vec::new());
    Ok(if metastore.directory[id].kind.is_group() {
        Members { users: none, groups: named }
    } else {
        Members { users: named, groups: none }
    })
}
