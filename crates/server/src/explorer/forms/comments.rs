//! Editing comments, and reviewing drafts of them.

use lakeward_catalog::Kind;
use lakeward_engine::typed::ObjectInfo;
use lakeward_syntax::ast::{Change, Ident, Object, ObjectType, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use super::{column, subject_line};
use crate::explorer::dialog::{self, Dialog, Next, buttons, submit_button};
use crate::explorer::visit::Visit;
use crate::explorer::widgets::{self, icon};

pub static COMMENT: Dialog<ObjectInfo> = Dialog {
    id: "comment",
    title: "Edit the description",
    probe: |_, info| comment_on(info, None, ""),
    fields: comment_fields,
    submit: save_comment,
};

pub static COLUMN_COMMENT: Dialog<ObjectInfo> = Dialog {
    id: "column-comment",
    title: "Edit the column's comment",
    probe: |_, info| comment_on(info, info.columns.first().map(|column| column.name.as_str()), ""),
    ..COMMENT
};

pub static DRAFTS: Dialog<ObjectInfo> = Dialog {
    id: "drafts",
    title: "Draft comments",
    fields: draft_fields,
    submit: |visit, info| match visit.form.get("generate") {
        Some(_) => generate(visit, info).map(|()| Next::StayOpen),
        None => save_drafts(visit, info),
    },
    ..COMMENT
};

/// Whether SQL can change the object's comment.
pub fn applies_to(info: &ObjectInfo) -> bool {
    can_be_drafted(info) || info.kind == Kind::GovernedTag
}

pub fn can_be_drafted(info: &ObjectInfo) -> bool {
    ObjectType::COMMENTABLE.contains(&commented_object(info).kind)
}

fn commented_object(info: &ObjectInfo) -> Object {
    if info.kind == Kind::StreamingTable { Object::new(ObjectType::Table, &info.name) } else { info.object() }
}

/// The statement that sets a comment, or removes it if the text is empty.
fn comment_on(info: &ObjectInfo, column: Option<&str>, text: &str) -> Statement {
    let text = Some(text.trim().to_string()).filter(|text| !text.is_empty());
    match column {
        Some(name) => Statement::Alter {
            object: Object::new(ObjectType::Table, &info.name),
            change: Change::ColumnComments(vec![(Ident::new(name), text)]),
        },
        None => Statement::Alter { object: commented_object(info), change: Change::Comment(text) },
    }
}

fn comment_fields(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let column = column(visit, info)?;
    let current = column.map_or(&info.comment, |column| &column.comment).as_deref();
    Ok(html! {
        (subject_line(info, column))
        label { "Comment, in Markdown" textarea name="comment" rows="8" { "\n" (visit.form.get("comment").or(current).unwrap_or_default()) } }
        (submit_button(visit, "Save"))
    })
}

fn save_comment(visit: &mut Visit, info: &ObjectInfo) -> Result<Next> {
    let column = column(visit, info)?.map(|column| column.name.as_str());
    dialog::run(visit, &[comment_on(info, column, visit.typed("comment"))])
}

/// Puts new drafts into the form's fields. That form is the only place where they are kept.
fn generate(visit: &mut Visit, info: &ObjectInfo) -> Result<()> {
    let outcome = visit.session.draft_comments(&commented_object(info));
    let drafts = outcome.result?;
    visit.form.0.clear();
    for draft in drafts {
        visit.form.add("column", draft.column.unwrap_or_default());
        visit.form.add("draft", draft.text);
        visit.form.add("source", draft.source);
    }
    outcome.notes.iter().for_each(|note| visit.form.add("note", &note.text));
    Ok(())
}

/// The drafts in the form: each with its number, its column if it has one, its text and its source.
fn drafts<'v>(visit: &'v Visit) -> impl Iterator<Item = (String, Option<&'v str>, &'v str, &'v str)> {
    let fields = visit.form.all("column").zip(visit.form.all("draft")).zip(visit.form.all("source")).enumerate();
    fields.map(|(number, ((column, text), source))| {
        (number.to_string(), Some(column).filter(|name| !name.is_empty()), text, source)
    })
}

fn is_accepted(visit: &Visit, number: &str) -> bool {
    visit.form.all("accept").any(|accepted| accepted == number)
}

fn draft_fields(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let model = visit.service.database.model_name();
    if model.is_none() && !visit.is_posted() {
        generate(visit, info)?;
    }
    let has_drafts = drafts(visit).next().is_some();
    let current = |name: Option<&str>| match name {
        Some(name) => info.columns.iter().find(|column| column.name == name)?.comment.as_deref(),
        None => info.comment.as_deref(),
    };
    Ok(html! {
        (subject_line(info, None))
        @match &model {
            Some(model) => {
                p { "The model " code { (model) } " is sent names, types and the existing comments, and never a row. Nothing is saved until you accept it." }
                @for note in visit.form.all("note") { div.notice { (icon("info")) div { (note) } } }
            },
            None => div.notice { (icon("info")) div {
                strong { "No model is set." } " To have one draft comments, start the server with any OpenAI-compatible endpoint:"
                pre { "lakeward serve --model-url http://localhost:11434/v1 --model llama3.2" }
                "If it needs a key, put that in " code { "LAKEWARD_MODEL_KEY" } ". Meanwhile, the comments of upstream columns can be copied."
            } },
        }
        @if model.is_none() && !has_drafts { p.muted { "No column without a comment has an upstream column with one." } }
        @for (number, column, text, source) in drafts(visit) {
            @let name = column.map_or_else(|| format!("the {}", info.kind.noun()), String::from);
            div.draft {
                input type="hidden" name="column" value=(column.unwrap_or_default());
                input type="hidden" name="source" value=(source);
                div.title {
                    label { input type="checkbox" name="accept" value=(number) checked[is_accepted(visit, &number)]; "Accept for " strong { bdi { (name) } } }
                    span.muted.small { (source) }
                }
                textarea name="draft" rows="2" aria-label={ "Draft for " (name) } data-ticks-on-edit { (text) }
                @if let Some(current) = current(column) { p.muted.small { "Replaces: " (widgets::shortened(current, 200)) } }
            }
        }
        (buttons(visit, html! {
            @if model.is_some() {
                button.primary[!has_drafts] name="generate" value="" data-waits="The model is writing…" { (icon("sparkle")) @if has_drafts { "Draft again" } @else { "Draft" } }
            }
            @if has_drafts { button type="button" data-ticks-all { "Accept all" } button.primary { "Save the accepted" } }
        }))
    })
}

fn save_drafts(visit: &mut Visit, info: &ObjectInfo) -> Result<Next> {
    let accepted = drafts(visit).filter(|(number, ..)| is_accepted(visit, number));
    let statements = Vec::from_iter(accepted.map(|(_, column, text, _)| comment_on(info, column, text)));
    if statements.is_empty() {
        return Err(crate::class::invalid("Accept at least one draft, or cancel to discard them all."));
    }
    dialog::run(visit, &statements)
}
