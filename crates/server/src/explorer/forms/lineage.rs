//! Linking an object to an external system, and removing such a link.

use lakeward_catalog::Kind;
use lakeward_engine::typed::{ObjectInfo, PageRequest};
use lakeward_syntax::ast::{Definition, Direction, Name, Object, ObjectType, Statement};
use lakeward_types::Result;
use maud::{Markup, html};

use super::subject_line;
use crate::explorer::dialog::{self, Dialog, Next, submit_button};
use crate::explorer::visit::Visit;

pub static LINK: Dialog<ObjectInfo> =
    Dialog { id: "link", title: "Add external lineage", probe, fields, submit: add_link };

pub static UNLINK: Dialog<ObjectInfo> = Dialog {
    id: "unlink",
    title: "Remove external lineage",
    probe,
    fields: |visit, info| {
        Ok(html! {
            (subject_line(info, None))
            @for name in ["direction", "other"] { input type="hidden" name=(name) value=(visit.typed(name)); }
            p { "The link with " code { (visit.typed("other")) } " is removed. Both of its ends stay." }
            (submit_button(visit, "Remove"))
        })
    },
    submit: |visit, info| dialog::run(visit, &[link(visit, info, false)?]),
};

pub fn direction_word(direction: Direction) -> &'static str {
    if direction == Direction::Upstream { "upstream" } else { "downstream" }
}

fn own_end(info: &ObjectInfo) -> Object {
    Object::new(
        if info.kind == Kind::ExternalMetadata { ObjectType::ExternalMetadata } else { ObjectType::Table },
        &info.name,
    )
}

/// The rights depend on the other end too, but every link takes the right to read this table or to change this system.
fn probe(_: &Visit, info: &ObjectInfo) -> Statement {
    match info.kind {
        Kind::ExternalMetadata => Statement::ExternalLineage { create: true, from: own_end(info), to: own_end(info) },
        _ => Statement::DescribeHistory { table: Name::new(&info.name), limit: None },
    }
}

/// The other end. A name with dots is a table's, and any other an external system's.
fn other_end(visit: &Visit) -> Result<Object> {
    let parts = Vec::from_iter(visit.required("other", "the name of the other end")?.split('.'));
    Ok(Object::new(if parts.len() > 1 { ObjectType::Table } else { ObjectType::ExternalMetadata }, parts))
}

fn link(visit: &Visit, info: &ObjectInfo, create: bool) -> Result<Statement> {
    let (own, other) = (own_end(info), other_end(visit)?);
    let (from, to) =
        if visit.typed("direction") == direction_word(Direction::Downstream) { (own, other) } else { (other, own) };
    Ok(Statement::ExternalLineage { create, from, to })
}

fn fields(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let known =
        visit.session.list(ObjectType::ExternalMetadata, None, &PageRequest { after: None, limit: 500 }).result?.items;
    let is_downstream = visit.typed("direction") == direction_word(Direction::Downstream);
    let label =
        if info.kind == Kind::ExternalMetadata { "External system, or a table's full name" } else { "External system" };
    Ok(html! {
        (subject_line(info, None))
        label { (label) input name="other" value=(visit.typed("other")) list="systems" autocomplete="off" spellcheck="false"; }
        datalist #systems { @for system in &known { option value=(system.name.join("")) {} } }
        label { "Description, if the system is new" input name="comment" value=(visit.typed("comment")) placeholder="The sales team's CRM"; }
        fieldset.choices {
            legend { "Direction" }
            label { input type="radio" name="direction" value=(direction_word(Direction::Upstream)) checked[!is_downstream]; "Upstream: it feeds this" }
            label { input type="radio" name="direction" value=(direction_word(Direction::Downstream)) checked[is_downstream]; "Downstream: this feeds it" }
        }
        (submit_button(visit, "Add"))
    })
}

/// Adds the link, and first the external metadata if there is none of that name.
fn add_link(visit: &mut Visit, info: &ObjectInfo) -> Result<Next> {
    let (other, mut statements) = (other_end(visit)?, Vec::new());
    let is_missing =
        visit.session.object(&other).result.is_err_and(|error| lakeward_engine::typed::http_status(&error) == 404);
    if is_missing && other.kind == ObjectType::ExternalMetadata {
        let comment = Some(visit.typed("comment").to_string()).filter(|text| !text.is_empty());
        statements.push(Statement::create(Name::new(&other.name.parts), comment, Definition::ExternalMetadata));
    }
    statements.push(link(visit, info, true)?);
    dialog::run(visit, &statements)
}
