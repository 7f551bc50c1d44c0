//! Reviewing the tags that `CLASSIFY` suggests.

use lakeward_catalog::Realm;
use lakeward_engine::typed::{Classification, ObjectInfo};
use lakeward_syntax::ast::{Object, ObjectType, Review, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use super::subject_line;
use crate::class;
use crate::explorer::dialog::{self, Dialog, Next, submit_button};
use crate::explorer::visit::Visit;
use crate::explorer::widgets;

pub static CLASSIFICATION: Dialog<ObjectInfo> = Dialog {
    id: "classify",
    title: "Scan for personal data",
    probe: |_, info| Statement::Review(Review::Classify(info.object())),
    fields,
    submit: apply,
};

pub fn applies_to(info: &ObjectInfo) -> bool {
    info.realm == Realm::Unity && (info.kind.is_relation() || info.kind.is_container())
}

/// The value of a suggestion's check box: its tag, its column and its table, as JSON.
fn box_value(found: &Classification) -> String {
    serde_json::json!([found.tag, found.column, found.table.name.parts]).to_string()
}

fn fields(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let outcome = visit.with_time_limit(|session| session.classify(&info.object()));
    let (found, metastore) = (outcome.result?, visit.session.metastore());
    let rows = html! {
        @for one in &found {
            @let value = box_value(one);
            @let is_ticked = if visit.is_posted() { visit.form.all("apply").any(|own| own == value) } else { one.is_confident };
            tr {
                td { label {
                    input type="checkbox" name="apply" value=(value) checked[is_ticked];
                    bdi { @for part in one.table.name.parts.iter().skip(info.name.len()) { (part) "." } (one.column) }
                } }
                td { (widgets::tag(&metastore, one.tag, "")) }
                td { @if one.is_confident { span.status.approved { "High" } } @else { span.status { "Low" } } }
                td.muted { div { (one.evidence) } }
            }
        }
    };
    Ok(html! {
        (subject_line(info, None))
        p { "The column names were scanned, and up to 1,000 rows of each table, as you may read them. No tag is set until you apply it." }
        (widgets::notes(&outcome.notes))
        @if found.is_empty() {
            (widgets::empty("shield", "Nothing new to suggest", html! { "That does not prove that there is no personal data here." }))
        } @else {
            (widgets::table(&["Column", "Suggested tag", "Confidence", "Evidence"], rows))
            (submit_button(visit, "Apply the ticked tags"))
        }
    })
}

fn apply(visit: &mut Visit, _: &ObjectInfo) -> Result<Next> {
    let statement = |value: &str| {
        let (tag, column, table): (String, String, Vec<String>) = serde_json::from_str(value).ok()?;
        Some(Classification::tag_statement(&Object::new(ObjectType::Table, table), &column, &tag))
    };
    let statements = Option::<Vec<_>>::from_iter(visit.form.all("apply").map(statement)).filter(|all| !all.is_empty());
    dialog::run(visit, &statements.ok_or_else(|| class::invalid("Tick at least one of the suggestions."))?)
}
