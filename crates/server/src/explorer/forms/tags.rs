//! Adding and removing tags, and assigning a certification, which is a tag too.

use lakeward_catalog::{AllowedValues, Privilege, Tag};
use lakeward_engine::typed::{ColumnInfo, ObjectInfo, PageRequest};
use lakeward_syntax::ast::{Change, Ident, Object, ObjectType, Statement, TagChange};
use lakeward_types::Result;
use maud::{Markup, html};

use super::{column, subject_line};
use crate::explorer::dialog::{self, Dialog, Next, submit_button};
use crate::explorer::visit::{Visit, html_reply};
use crate::explorer::{refusal, widgets};
use crate::http::Reply;

pub static TAGS: Dialog<ObjectInfo> = Dialog {
    id: "tags",
    title: "Add tags",
    // No governed tag can have this key.
    probe: |_, info| change_tag(info, None, TagChange::Remove("*".into())),
    fields: tag_fields,
    submit: save_tags,
};

pub static CERTIFICATION: Dialog<ObjectInfo> = Dialog {
    id: "certification",
    title: "Assign certification",
    probe: |_, info| change_tag(info, None, TagChange::Remove(Tag::CERTIFICATION.into())),
    fields: certification_fields,
    submit: |visit, info| {
        let status = Some(visit.typed("status")).filter(|status| !status.is_empty());
        dialog::run(visit, &replace_tag(info, None, Tag::CERTIFICATION, status))
    },
};

pub fn applies_to(info: &ObjectInfo) -> bool {
    ObjectType::TAGGABLE.contains(&tagged_type(info))
}

fn tagged_type(info: &ObjectInfo) -> ObjectType {
    match info.object().kind {
        ObjectType::Procedure => ObjectType::Function,
        kind => kind.in_grants(),
    }
}

fn change_tag(info: &ObjectInfo, column: Option<&ColumnInfo>, change: TagChange) -> Statement {
    let object = Object::new(if column.is_some() { ObjectType::Table } else { tagged_type(info) }, &info.name);
    Statement::Alter { object, change: Change::Tags { column: column.map(|column| Ident::new(&column.name)), change } }
}

/// The statements that give a tag a value, or remove it. `SET TAG` does not overwrite.
fn replace_tag(info: &ObjectInfo, column: Option<&ColumnInfo>, key: &str, value: Option<&str>) -> Vec<Statement> {
    let current = column.map_or(&info.tags, |column| &column.tags).get(key).map(String::as_str);
    let changes = [
        current.map(|_| TagChange::Remove(key.into())),
        value.map(|value| TagChange::Add { key: key.into(), value: value.into() }),
    ];
    changes.into_iter().flatten().filter(|_| current != value).map(|change| change_tag(info, column, change)).collect()
}

fn tag_fields(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let (column, metastore) = (column(visit, info)?, visit.session.metastore());
    let governed = visit
        .session
        .list(ObjectType::GovernedTag, None, &PageRequest { after: None, limit: usize::MAX })
        .result?
        .items;
    let current = column.map_or(&info.tags, |column| &column.tags);
    Ok(html! {
        (subject_line(info, column))
        div.pair {
            label { "Key" input name="key" value=(visit.typed("key")) list="tag-keys" data-updates="tag-value" autocomplete="off" spellcheck="false"; }
            div #tag-value data-source="/parts/tag-value" { (value_field(visit)) }
        }
        datalist #tag-keys { @for tag in &governed { option value=(tag.name.join("")) label="Governed" {} } }
        @if !current.is_empty() {
            fieldset {
                legend { "Remove" }
                div.boxes { @for (key, value) in current {
                    label { input type="checkbox" name="remove" value=(key) checked[visit.form.all("remove").any(|own| own == key)]; (widgets::tag(&metastore, key, value)) }
                } }
            }
        }
        (submit_button(visit, "Save"))
    })
}

/// The field for a tag's value, which the script loads again whenever the key changes.
pub fn value_part(visit: &mut Visit) -> Result<Reply> {
    Ok(html_reply(value_field(visit)))
}

/// For a governed tag, it offers the allowed values, and says so if the viewer may not assign it.
fn value_field(visit: &mut Visit) -> Markup {
    let (metastore, key, viewer) =
        (visit.session.metastore(), visit.typed("key").to_string(), visit.viewer().to_string());
    let Some((_, allowed @ AllowedValues::Listed(_))) = metastore.governed_tag(&key) else {
        return html! { label { "Value (optional)" input name="value" value=(visit.typed("value")) autocomplete="off"; } };
    };
    let mut missing = visit
        .session
        .explain_privilege(&viewer, Privilege::Assign, &Object::new(ObjectType::GovernedTag, [&key]))
        .unwrap_or_default();
    missing.retain(|check| check.held == Some(false));
    html! {
        label {
            span { (widgets::labelled_icon("lock", "Governed tag")) " Allowed value" }
            select name="value" disabled[allowed.listed().is_empty() || !missing.is_empty()] {
                @if allowed.listed().is_empty() { option value="" { "This tag takes no value" } }
                @for value in allowed.listed() { option value=(value) selected[visit.typed("value") == value] { (value) } }
            }
        }
        @if !missing.is_empty() { (refusal::check_list(&missing)) }
    }
}

fn save_tags(visit: &mut Visit, info: &ObjectInfo) -> Result<Next> {
    let (column, key) = (column(visit, info)?, visit.typed("key"));
    let removed = visit.form.all("remove").filter(|other| *other != key);
    let mut statements = Vec::from_iter(removed.flat_map(|other| replace_tag(info, column, other, None)));
    if statements.is_empty() || !key.is_empty() || !visit.typed("value").is_empty() {
        statements.extend(replace_tag(
            info,
            column,
            visit.required("key", "the tag's key")?,
            Some(visit.typed("value")),
        ));
    }
    dialog::run(visit, &statements)
}

fn certification_fields(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let chosen = visit.form.get("status").or(info.certification()).unwrap_or_default();
    let choices = [
        ("certified", "Certified", "It meets your standards, and people can rely on it."),
        ("deprecated", "Deprecated", "It is out of date, and nothing new should use it."),
        ("", "None", "It has no status."),
    ];
    Ok(html! {
        (subject_line(info, None))
        fieldset.choices {
            legend { "Status" }
            @for (status, label, meaning) in choices {
                label {
                    input type="radio" name="status" value=(status) checked[status == chosen];
                    span { (label) " " (widgets::certification_mark(Some(status))) small.muted { (meaning) } }
                }
            }
        }
        (submit_button(visit, "Save"))
    })
}
