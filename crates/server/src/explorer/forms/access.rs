//! Granting, revoking and changing the owner.

use lakeward_catalog::{Kind, PrincipalId, Privilege, PrivilegeSet};
use lakeward_engine::typed::ObjectInfo;
use lakeward_syntax::ast::{Change, Ident, Object, Statement, Verb};
use lakeward_types::Result;
use maud::{Markup, html};

use super::{principal_field, privilege_boxes, subject_line, ticked_privileges};
use crate::explorer::dialog::{self, Dialog, Next, submit_button};
use crate::explorer::visit::Visit;
use crate::explorer::{refusal, widgets};

pub static GRANT: Dialog<ObjectInfo> = Dialog {
    id: "grant",
    title: "Grant privileges",
    probe,
    fields: |visit, info| Ok(fields(visit, info, "Grant")),
    submit: |visit, info| {
        dialog::run(visit, &[permission(visit, info, Verb::Grant)?])?;
        warn_of_dormant_grant(visit, info);
        Ok(Next::Close)
    },
};

pub static REVOKE: Dialog<ObjectInfo> = Dialog {
    id: "revoke",
    title: "Revoke privileges",
    probe,
    fields: |visit, info| Ok(fields(visit, info, "Revoke")),
    submit: |visit, info| dialog::run(visit, &[permission(visit, info, Verb::Revoke)?]),
};

pub static OWNER: Dialog<ObjectInfo> = Dialog {
    id: "owner",
    title: "Change owner",
    // Nobody needs more rights to give an object to a group that they are in.
    probe: |_, info| transfer(info, "account users"),
    fields: |visit, info| {
        Ok(html! {
            (subject_line(info, None))
            (principal_field(visit, "principal", "New owner"))
            p.muted { "The owner now is " bdi { (info.owner) } ". A group is a safer owner than a person, who may leave." }
            (submit_button(visit, "Change owner"))
        })
    },
    submit: |visit, info| dialog::run(visit, &[transfer(info, visit.required("principal", "the new owner")?)]),
};

pub fn has_owner(info: &ObjectInfo) -> bool {
    !matches!(info.kind, Kind::GovernedTag | Kind::AllGovernedTags)
}

/// What can be granted on an object. On a share, that is `SELECT` to a recipient.
pub fn grantable(info: &ObjectInfo) -> PrivilegeSet {
    if info.kind == Kind::Share { PrivilegeSet::of(&[Privilege::Select]) } else { info.grantable }
}

fn granted_object(info: &ObjectInfo) -> Object {
    let object = info.object();
    Object { kind: object.kind.in_grants(), ..object }
}

fn probe(_: &Visit, info: &ObjectInfo) -> Statement {
    let privileges = Vec::from_iter(grantable(info).iter().take(1).map(|privilege| Ident::new(privilege.name())));
    Statement::Permission {
        verb: Verb::Revoke,
        privileges,
        on: granted_object(info),
        principal: Ident::new(PrincipalId::ADMIN_NAME),
    }
}

fn transfer(info: &ObjectInfo, owner: &str) -> Statement {
    Statement::Alter { object: info.object(), change: Change::Owner(Ident::new(owner)) }
}

fn fields(visit: &Visit, info: &ObjectInfo, verb: &str) -> Markup {
    html! {
        (subject_line(info, None))
        @match info.kind {
            Kind::Share => label { "Recipient" input name="principal" value=(visit.typed("principal")) autocomplete="off"; },
            _ => (principal_field(visit, "principal", "Principal")),
        }
        (privilege_boxes(visit, grantable(info), (info.kind == Kind::Share).then_some(Privilege::Select)))
        (submit_button(visit, verb))
    }
}

fn permission(visit: &Visit, info: &ObjectInfo, verb: Verb) -> Result<Statement> {
    let principal = Ident::new(visit.required("principal", "a name")?);
    Ok(Statement::Permission { verb, privileges: ticked_privileges(visit)?, on: granted_object(info), principal })
}

/// Has the next page say so if the principal still cannot use what was granted.
fn warn_of_dormant_grant(visit: &mut Visit, info: &ObjectInfo) {
    let (who, mut missing) = (visit.typed("principal").to_string(), Vec::new());
    for privilege in Vec::from_iter(visit.form.all("privilege").filter_map(Privilege::named)) {
        for check in visit.session.explain_privilege(&who, privilege, &info.object()).unwrap_or_default() {
            missing.extend((check.held == Some(false) && !missing.contains(&check)).then_some(check));
        }
    }
    if !missing.is_empty() {
        visit.notify(html! {
            div.refusal { div.notice.warning { (widgets::icon("info")) strong { "This grant is not enough for " bdi { (who) } ", who also needs:" } } (refusal::check_list(&missing)) }
        });
    }
}
