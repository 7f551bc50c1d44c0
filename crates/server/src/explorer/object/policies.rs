//! The Policies tab: the masks and row filter of a table, and the policies on an object and above it.

use lakeward_catalog::Effect;
use lakeward_engine::typed::{ObjectInfo, PolicyInfo, ProtectionInfo};
use lakeward_syntax::ast::{Object, ObjectType, PolicyStatement, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use crate::explorer::address::Address;
use crate::explorer::refusal;
use crate::explorer::visit::Visit;
use crate::explorer::widgets::{self, icon};

pub fn draw(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let object = info.object();
    let protections = visit.session.protections(&object).unwrap_or_default();
    let rows = html! {
        @for one in &protections {
            tr {
                td { @match &one.column { Some(column) => { "Mask on " code { (column) } }, None => "Row filter" } }
                td { div.chips { (protection_chip(one)) } }
                td { @match (&one.policy, &one.function) {
                    (Some(policy), _) => { "The policy " code { (policy) } },
                    (None, Some(_)) => "The table itself",
                    (None, None) => "A policy",
                } }
                td { @if one.applies_to_user { "Yes" } @else { "No" } }
            }
        }
    };
    let scope = if info.kind.is_relation() { Object { kind: ObjectType::Table, ..object } } else { object };
    Ok(html! {
        @if !protections.is_empty() { h2 { "Masks and row filter" } (widgets::table(&["What", "Function", "Comes from", "Runs for you"], rows)) }
        h2 { "Policies here and above" }
        @match visit.session.policies(&scope, true) {
            Ok(policies) if policies.is_empty() => (widgets::empty("shield", "No policies", html! {
                code { "CREATE POLICY" } " masks columns or filters rows wherever a governed tag is set."
            })),
            Ok(policies) => div.cards.wide { @for policy in &policies { (policy_card(visit, policy)) } },
            Err(error) => {
                @let statement = Statement::Policy(Box::new(PolicyStatement::Show { on: scope, effective: true }));
                (refusal::explained(visit, &error, Some(&statement)))
            }
        }
    })
}

/// A mask or filter, by its function if the viewer may know that.
pub fn protection_chip(protection: &ProtectionInfo) -> Markup {
    let symbol = icon(if protection.column.is_some() { "mask" } else { "filter" });
    let title = protection.policy.as_ref().map(|name| format!("From the policy {name}"));
    match &protection.function {
        Some(function) => {
            html! { a.chip href=(Address::of(function)) title=[title] { (symbol) (function.name.parts.last().map_or("", String::as_str)) } }
        }
        None => html! { span.chip { (symbol) "A policy" } },
    }
}

fn policy_card(visit: &Visit, PolicyInfo { policy, on, to, except, .. }: &PolicyInfo) -> Markup {
    let metastore = visit.session.metastore();
    let principals =
        |names: &[String]| html! { div.chips { @for name in names { (widgets::principal_link(&metastore, name)) } } };
    let function = policy.effect.attachment().map(|call| Object::new(ObjectType::Function, &call.function.0));
    let mut facts = vec![("On", widgets::full_link(on, None)), ("For", principals(to))];
    facts.extend((!except.is_empty()).then(|| ("Except", principals(except))));
    facts.extend(policy.when.as_ref().map(|condition| ("When", html! { code { (condition) } })));
    facts.extend(policy.matches.iter().map(|(condition, _)| ("Columns", html! { code { (condition) } })));
    facts.extend(function.map(|function| ("Function", widgets::full_link(&function, None))));
    if let Effect::Grant(privileges) = &policy.effect {
        facts.extend(privileges.iter().map(|privilege| ("Grants", html! { (privilege) })));
    }
    html! {
        div.card {
            div.title { strong { (policy.name) } span.status { (widgets::capitalized(policy.effect.keyword())) } }
            @if let Some(comment) = &policy.comment { p { (comment) } }
            (widgets::facts(facts))
        }
    }
}
