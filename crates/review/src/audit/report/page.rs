//! The review as one web page, which loads nothing else. It can be read and printed without its script, which adds the
//! search and opens details in place.

use std::collections::BTreeMap;

use lakeward_catalog::{Metastore, PrincipalId};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Report;
use super::access::{AccessLine, access_lines};
use super::matrix::matrix;
use crate::audit::section::{Section, name_with_size};
use crate::wording::counted;

/// A section shows this many rows at first, and the rest on request.
const FIRST_ROWS: usize = 25;
/// A section of the page has at most this many rows. The workbook has them all.
const MOST_ROWS: usize = 10_000;

/// Nothing may be fetched or sent. All text is escaped, so the only script and style are the page's own.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

impl Report<'_> {
    /// The text of the page.
    pub fn page(&self) -> String {
        let lines = access_lines(self.metastore);
        let opening = Vec::from_iter(self.changes.iter().chain(&self.attention));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                    title { "Access review" }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    header {
                        h1 { "Access review" }
                        p { (self.scope) }
                    }
                    nav {
                        a href="#s0" { "Needs attention" }
                        a href="#matrix" { "Groups by schema" }
                        a href="#principals" { "Principals" }
                        a href="#unknown" { "Not known" }
                        input #search type="search" placeholder="Search for a person, group or table" aria-label="Search" hidden;
                    }
                    ul.counts {
                        @for (number, one) in opening.iter().enumerate() {
                            li { a.none[one.rows.is_empty()] href={ "#s" (number) } { b { (one.rows.len()) } (one.title) } }
                        }
                    }
                    @for (number, one) in opening.iter().enumerate() { (section(one, &format!("s{number}"))) }
                    section #matrix { h2 { "Groups by schema" } (matrix(self.metastore, &lines)) }
                    section #principals { h2 { "Each principal's access" } (principals(self.metastore, &lines)) }
                    (section(&self.unknowns, "unknown"))
                    dialog { form method="dialog" { button { "Close" } } h2 {} table { tbody {} } }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string()
    }
}

fn section(Section { title, explanation, columns, rows }: &Section, id: &str) -> Markup {
    let table = |rows: &[Vec<String>]| {
        html! {
            table.rows {
                thead { tr { @for name in *columns { th scope="col" { (name) } } } }
                tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    };
    let (first, rest) = rows[..rows.len().min(MOST_ROWS)].split_at(rows.len().min(FIRST_ROWS));
    html! {
        section id=(id) {
            h2 { (title) }
            p { (explanation) }
            @if rows.is_empty() { p.none { "Nothing was found." } } @else { (table(first)) }
            @if !rest.is_empty() { details.more { summary { (rest.len()) " more" } (table(rest)) } }
            @if rows.len() > MOST_ROWS { p { "These are the first " (MOST_ROWS) " of " (rows.len()) ". The workbook has them all." } }
        }
    }
}

/// An entry for each principal, with its own lines and links to its groups. The script copies the groups' lines in when
/// an entry is opened, since repeating them for every member would make the file huge.
fn principals(metastore: &Metastore, lines: &[AccessLine]) -> Markup {
    let (directory, mut by_principal) = (&metastore.directory, BTreeMap::<PrincipalId, Vec<usize>>::new());
    lines.iter().enumerate().for_each(|(number, line)| by_principal.entry(line.principal).or_default().push(number));
    let entry = |id: PrincipalId| {
        let groups =
            directory.identities(id).iter().copied().filter(|group| *group != id && by_principal.contains_key(group));
        let mut groups = directory.by_name(groups);
        groups.sort_by_key(|group| group.is_everyone());
        html! {
            details.principal id={ "p" (id.number()) } {
                summary { (name_with_size(metastore, id)) @if directory[id].is_deactivated { " (deactivated)" } }
                @if !groups.is_empty() {
                    p { "Also has the access of " @for (at, group) in groups.iter().enumerate() {
                        @if at > 0 { ", " } a href={ "#p" (group.number()) } { (directory[*group].name) }
                    } }
                }
                @if let Some(own) = by_principal.get(&id) {
                    table { tbody { @for number in own { (line(metastore, *number, &lines[*number])) } } }
                }
            }
        }
    };
    let (groups, others): (Vec<_>, Vec<_>) = directory.all().partition(|id| directory[*id].kind.is_group());
    html! {
        p { "Open a name to see all that they can do, where, and by which grant." }
        @for (title, all) in [("Groups", groups), ("Users and service principals", others)] {
            details.list open[all.len() <= 100] { summary { (title) " (" (all.len()) ")" } @for id in all { (entry(id)) } }
        }
    }
}

fn line(metastore: &Metastore, number: usize, line: &AccessLine) -> Markup {
    html! {
        tr id={ "l" (number) } {
            td { (metastore.sql_object(line.place)) }
            td { (Vec::from_iter(line.privileges.iter().map(|one| metastore.privilege_name(*one, line.place))).join(", ")) }
            td {
                @match &line.contents {
                    Some(objects) if line.is_complete && objects.count > 3 => { "all " (counted(objects.count, "object")) }
                    Some(objects) => { (objects.text()) }
                    None => { "the " (metastore[line.place].kind.noun()) " itself" }
                }
            }
            td { (line.via) }
        }
    }
}
