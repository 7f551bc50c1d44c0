//! The Details tab, and the parts of it that the overview repeats.

use lakeward_catalog::Returns;
use lakeward_engine::typed::ObjectInfo;
use lakeward_syntax::ast::{Object, ObjectType};
use lakeward_syntax::{Print, Style};
use lakeward_types::Result;
use maud::{Markup, html};

use crate::explorer::visit::Visit;
use crate::explorer::widgets;

pub fn draw(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let metastore = visit.session.metastore();
    let by = |name: &str, at| html! { (widgets::time(at)) " by " (widgets::principal_link(&metastore, name)) };
    let mut facts = vec![
        ("Full name", html! { code { (info.name.join(".")) } }),
        ("Type", html! { (type_name(info)) }),
        ("Id", html! { code { (info.id) } }),
        ("Created", by(&info.created_by, info.created_at)),
        ("Updated", by(&info.updated_by, info.updated_at)),
    ];
    facts.extend(storage_facts(info));
    let Some(details) = &info.details else {
        return Ok(
            html! { (widgets::facts(facts)) (widgets::note("BROWSE does not show the location, the properties or the definition.")) },
        );
    };
    if let Some(table) = details.table.as_ref().filter(|_| info.kind.is_table()) {
        facts.push(("Format", html! { (widgets::capitalized(&table.format().to_uppercase())) }));
        facts.extend(
            (!table.partitioned_by.is_empty()).then(|| ("Partitioned by", html! { (table.partitioned_by.join(", ")) })),
        );
    }
    facts.extend(
        details
            .constraints
            .iter()
            .map(|constraint| ("Constraint", html! { code { (constraint.print(Style::OneLine)) } })),
    );
    facts.extend(details.is_isolated.then(|| ("Workspaces", html! { "Only those that it is bound to" })));
    let properties = html! { @for (key, value) in &details.properties { tr { td { code { (key) } } td { (value) } } } };
    Ok(html! {
        (widgets::facts(facts))
        @if !details.properties.is_empty() { h2 { "Properties" } (widgets::table(&["Key", "Value"], properties)) }
        (definition(info))
    })
}

/// Its kind, with whether it is managed or external, or what it connects to.
pub fn type_name(info: &ObjectInfo) -> String {
    match info.subtype.as_str() {
        "MANAGED" | "EXTERNAL" | "FOREIGN"
            if info.kind.container() == Some(lakeward_catalog::Kind::Schema) && !info.kind.runs_as_owner() =>
        {
            format!("{} {}", widgets::capitalized(&info.subtype), info.kind.noun())
        }
        other if info.kind == lakeward_catalog::Kind::Connection => {
            format!("{} connection", widgets::capitalized(other))
        }
        _ => widgets::kind_title(info.object().kind),
    }
}

/// Where its files lie, and with which credential.
pub fn storage_facts(info: &ObjectInfo) -> Vec<(&'static str, Markup)> {
    let Some(details) = &info.details else { return Vec::new() };
    let credential = details.credential.as_ref().map(|(_, name)| Object::new(ObjectType::StorageCredential, [name]));
    let facts = [
        details.location.as_ref().map(|url| ("Location", html! { code { (url) } })),
        credential.map(|object| ("Credential", widgets::full_link(&object, None))),
        details.is_read_only.then(|| ("Access", html! { "Read-only" })),
    ];
    facts.into_iter().flatten().collect()
}

/// The SQL of a view or function, for a viewer who may read it.
pub fn definition(info: &ObjectInfo) -> Markup {
    let Some(details) = &info.details else { return html! {} };
    let query = details.table.as_ref().and_then(|table| table.definition.as_ref()?.shown_text()).map(String::from);
    let function = details.function.as_ref().map(|function| {
        let parameters = function.parameters.iter().map(|one| format!("{} {}", one.field.name, one.field.data_type));
        let returns = if let Returns::Scalar(data_type) = &function.returns {
            data_type.to_string()
        } else {
            "TABLE".to_string()
        };
        format!("({}) RETURNS {returns}\n{}", Vec::from_iter(parameters).join(", "), function.definition.text)
    });
    html! { @if let Some(text) = query.or(function) { h2 { "Definition" } pre.definition { (text) } } }
}
