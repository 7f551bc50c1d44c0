//! The dialogs of an object's page, and the fields that forms share.

pub mod access;
pub mod classification;
pub mod comments;
pub mod lineage;
pub mod restore;
pub mod tags;

use lakeward_catalog::{Privilege, PrivilegeSet};
use lakeward_engine::typed::{ColumnInfo, ObjectInfo};
use lakeward_syntax::ast::Ident;
use lakeward_types::Result;
use maud::{Markup, html};

use super::dialog::Dialog;
use super::refusal;
use super::visit::{Visit, html_reply};
use crate::class;
use crate::http::Reply;

const MOST_SUGGESTIONS: usize = 20;

pub static OF_OBJECTS: [&Dialog<ObjectInfo>; 12] = [
    &access::GRANT,
    &access::REVOKE,
    &access::OWNER,
    &comments::COMMENT,
    &comments::COLUMN_COMMENT,
    &comments::DRAFTS,
    &tags::TAGS,
    &tags::CERTIFICATION,
    &classification::CLASSIFICATION,
    &lineage::LINK,
    &lineage::UNLINK,
    &restore::RESTORE,
];

/// Why the posted form failed, if it did.
pub fn failure(visit: &mut Visit) -> Markup {
    let (error, statement) = (visit.failure.clone(), visit.failed_statement.clone());
    html! { @if let Some(error) = error { (refusal::explained(visit, &error, statement.as_ref())) } }
}

/// The column that the address names, if it names one.
fn column<'i>(visit: &Visit, info: &'i ObjectInfo) -> Result<Option<&'i ColumnInfo>> {
    let find = |name| info.columns.iter().find(|column| column.name == name);
    let missing = || class::RESOURCE_DOES_NOT_EXIST.error("There is no such column.");
    visit.address.query.get("column").map(|name| find(name).ok_or_else(missing)).transpose()
}

/// What a dialog is about.
fn subject_line(info: &ObjectInfo, column: Option<&ColumnInfo>) -> Markup {
    html! { p.muted { code { (info.name.join(".")) @if let Some(column) = column { "." (column.name) } } } }
}

/// A field for a principal's name, with suggestions.
pub fn principal_field(visit: &Visit, name: &str, label: &str) -> Markup {
    html! {
        label {
            (label)
            input name=(name) value=(visit.typed(name)) list={ (name) "-names" } data-suggest="/parts/principal-names" autocomplete="off" spellcheck="false";
        }
        datalist id={ (name) "-names" } {}
    }
}

/// The suggestions for a principal's name. Anyone may list users and groups.
pub fn principal_names(visit: &mut Visit) -> Result<Reply> {
    let (metastore, typed) = (visit.session.metastore(), visit.typed("q").to_lowercase());
    let all = metastore.directory.all().map(|id| &metastore.directory[id]);
    let found = all.filter(|one| {
        [Some(&one.name), one.display_name.as_ref()]
            .into_iter()
            .flatten()
            .any(|name| name.to_lowercase().contains(&typed))
    });
    Ok(html_reply(
        html! { @for one in found.take(MOST_SUGGESTIONS) { option value=(one.name) label=[&one.display_name] {} } },
    ))
}

/// A check box for each privilege. `usual` is ticked unless the link or the posted form says otherwise.
pub fn privilege_boxes(visit: &Visit, choices: PrivilegeSet, usual: Option<Privilege>) -> Markup {
    let given = Vec::from_iter(visit.fields().all("privilege").filter_map(Privilege::named));
    let is_ticked =
        |privilege| given.contains(&privilege) || (given.is_empty() && !visit.is_posted() && usual == Some(privilege));
    html! {
        fieldset {
            legend { "Privileges" }
            div.boxes { @for privilege in choices.iter() {
                label { input type="checkbox" name="privilege" value=(privilege) checked[is_ticked(privilege)]; (privilege) }
            } }
        }
    }
}

/// The privileges of the posted form, of which there must be some.
pub fn ticked_privileges(visit: &Visit) -> Result<Vec<Ident>> {
    let ticked = visit.form.all("privilege").filter_map(Privilege::named).map(|privilege| Ident::new(privilege.name()));
    Some(Vec::from_iter(ticked))
        .filter(|all| !all.is_empty())
        .ok_or_else(|| class::invalid("Tick at least one privilege."))
}
