//! The Permissions tab: the grants that reach an object, and who really has access and why.

use lakeward_catalog::{Kind, Privilege};
use lakeward_engine::typed::{GrantInfo, GrantKind, ObjectInfo, object_type};
use lakeward_syntax::ast::{Object, ObjectType, Show, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use crate::explorer::address::Address;
use crate::explorer::forms::access::{GRANT, REVOKE};
use crate::explorer::visit::Visit;
use crate::explorer::{forms, refusal, widgets};

const MOST_GRANTS: usize = 500;
const MOST_HOLDERS: usize = 50;

pub fn draw(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let (object, viewer) = (info.object(), visit.viewer().to_string());
    let listing = Statement::Show(Show::Grants { principal: None, on: object.clone() });
    // Someone who may not list everyone's grants may still list their own.
    let refused = visit.session.refusal_of(&listing);
    let grants = visit.session.grants(&object, refused.is_some().then_some(&viewer)).result;
    Ok(html! {
        header.section-header {
            h2 { @if refused.is_some() { "Your grants" } @else { "Grants" } }
            @if !forms::access::grantable(info).iter().eq([]) { div.actions { (GRANT.opener(visit, info).primary_button("Grant")) } }
        }
        @match grants {
            Ok(grants) => (grant_table(visit, info, &grants)),
            Err(error) => (refusal::explained(visit, &error, Some(&listing))),
        }
        @if let Some(error) = &refused {
            details.more { summary { "Why you do not see other people's grants" } (refusal::explained(visit, error, Some(&listing))) }
        }
        @if !info.kind.is_for_sharing() { (effective_access(visit, info, refused.is_none())) }
    })
}

fn grant_table(visit: &mut Visit, info: &ObjectInfo, grants: &[GrantInfo]) -> Markup {
    if grants.is_empty() {
        return widgets::empty("key", "No grants", html! { "Its owner and the admins have rights without one." });
    }
    let (revoke, metastore) = (REVOKE.opener(visit, info), visit.session.metastore());
    let rows = html! {
        @for grant in grants.iter().take(MOST_GRANTS) {
            @let source = Object::new(object_type(grant.on_kind), &grant.on_name);
            @let is_direct = (grant.on_kind, &grant.on_name) == (info.kind, &info.name);
            tr {
                td { @match info.kind {
                    Kind::Share => (widgets::full_link(&Object::new(ObjectType::Recipient, [&grant.principal]), None)),
                    _ => (widgets::principal_link(&metastore, &grant.principal)),
                } }
                td { @match grant.kind {
                    GrantKind::Granted(privilege) => (privilege),
                    GrantKind::Denied(privilege) => { "Denied: " (privilege) },
                    GrantKind::Owns => "Owner",
                } }
                td { @if is_direct { "Directly" } @else { "Inherited from " (widgets::full_link(&source, None)) } }
                td.end {
                    @if let (true, GrantKind::Granted(privilege) | GrantKind::Denied(privilege)) = (is_direct, grant.kind) {
                        (revoke.and("principal", &grant.principal).and("privilege", privilege).button("Revoke"))
                    }
                }
            }
        }
    };
    html! {
        (widgets::table(&["Principal", "Privilege", "Granted", ""], rows))
        @if grants.len() > MOST_GRANTS { (widgets::note(&format!("These are the first {MOST_GRANTS}. SHOW GRANTS lists them all."))) }
    }
}

/// Who can use one privilege, and the full reasons for one principal, who may also be unable to.
fn effective_access(visit: &mut Visit, info: &ObjectInfo, sees_everyone: bool) -> Markup {
    let choices = Vec::from_iter(info.grantable.iter().filter(|privilege| *privilege != Privilege::All));
    let chosen = visit.query("can").and_then(Privilege::named).or(info.kind.usual_privilege());
    let Some(privilege) = chosen.filter(|privilege| choices.contains(privilege)).or(choices.first().copied()) else {
        return html! {};
    };
    let (object, viewer) = (info.object(), visit.viewer().to_string());
    let who = if sees_everyone { visit.query("who").unwrap_or_default().trim() } else { &viewer };
    let is_principal = visit.session.metastore().directory.find(who).is_some();
    html! {
        h2 #who { @if sees_everyone { "Who really has access" } @else { "Your access" } }
        form.filters action={ (Address::of(&object)) "#who" } {
            input type="hidden" name="tab" value="permissions";
            label { "Privilege" select name="can" { @for choice in choices { option selected[choice == privilege] { (choice) } } } }
            @if sees_everyone { (forms::principal_field(visit, "who", "Principal, to see why or why not")) }
            button { "Show" }
        }
        @match is_principal.then(|| visit.session.explain_privilege(who, privilege, &object)) {
            Some(Ok(checks)) => {
                @let can = checks.iter().all(|check| check.held != Some(false));
                p { strong { bdi { (who) } @if can { " can use " } @else { " cannot use " } (privilege) "." } }
                (refusal::check_list(&checks))
            },
            Some(Err(error)) => (refusal::explained(visit, &error, None)),
            None => (holders(visit, &object, privilege, who)),
        }
    }
}

fn holders(visit: &mut Visit, object: &Object, privilege: Privilege, filter: &str) -> Markup {
    let found = match visit.session.holders(object, privilege, filter, MOST_HOLDERS) {
        Ok(found) if found.count == 0 => {
            return widgets::empty("group", "Nobody", html! { "Enter a principal's whole name to see what it lacks." });
        }
        Ok(found) => found,
        Err(error) => return refusal::explained(visit, &error, None),
    };
    let metastore = visit.session.metastore();
    let rows = html! {
        @for holder in &found.first {
            tr {
                td { @match holder.kind {
                    Some(_) => (widgets::principal_link(&metastore, &holder.name)),
                    None => (widgets::full_link(&Object::new(ObjectType::Recipient, [&holder.name]), None)),
                } }
                td.muted { div { (holder.via) } }
                td.end { @if holder.kind.is_some() { a href={ (visit.address.with("who", &holder.name)) "#who" } { "Explain" } } }
            }
        }
    };
    html! {
        (widgets::table(&["Who", "Why", ""], rows))
        @if found.count > MOST_HOLDERS {
            (widgets::note(&format!("These are {MOST_HOLDERS} of {}. Enter part of a name to find others.", found.count)))
        }
    }
}
