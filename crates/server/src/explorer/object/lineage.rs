//! The Lineage tab: the graph, and the lists of what is directly upstream and downstream.

use lakeward_catalog::Kind;
use lakeward_engine::typed::{LineageGraph, LineageVertex, ObjectInfo};
use lakeward_syntax::ast::Direction;
use lakeward_types::Result;
use maud::{Markup, html};

use super::graph;
use crate::explorer::forms::lineage::{LINK, UNLINK, direction_word};
use crate::explorer::visit::Visit;
use crate::explorer::widgets::{self, icon};

pub fn draw(visit: &mut Visit, info: &ObjectInfo) -> Result<Markup> {
    let expanded = Vec::from_iter(visit.address.query.all("open").map(String::from));
    let traced = visit.query("of").zip(visit.query("trace"));
    let found = visit.session.lineage_graph(&info.object(), &expanded, traced)?;
    let add = LINK.opener(visit, info).button("Add external lineage");
    if found.vertices.len() == 1 && found.scripts.is_empty() {
        let advice = html! { "Lineage appears as statements read and write this. Link whatever lies outside Databricks yourself." };
        return Ok(html! { (widgets::empty("lineage", "No lineage yet", advice)) div.pager { (add) } });
    }
    Ok(html! {
        header.section-header {
            p.muted {
                @match traced {
                    Some((table, column)) => {
                        "Tracing " code { (table) "." (column) } @if found.column_edges.is_empty() { ", which no other column feeds or is fed by" } ". "
                        a href=(visit.address.without(&["of", "trace"])) { "Stop tracing" }
                    },
                    None => "Click a column to trace it, or + to go further. Drag to pan, and scroll to zoom.",
                }
            }
            div.actions { (add) }
        }
        (graph::draw(&visit.address, &found, traced))
        @if found.is_cut { (widgets::note("The graph is too large to show whole. SHOW LINEAGE lists all of it.")) }
        div.halves {
            section { h2 { "Upstream" } (neighbours(visit, info, &found, Direction::Upstream)) }
            section { h2 { "Downstream" } (neighbours(visit, info, &found, Direction::Downstream)) }
        }
    })
}

fn neighbours(visit: &mut Visit, info: &ObjectInfo, found: &LineageGraph, direction: Direction) -> Markup {
    let is_upstream = direction == Direction::Upstream;
    let ends = found.edges.iter().map(|&(from, to)| if is_upstream { (to, from) } else { (from, to) });
    let vertices = Vec::from_iter(ends.filter(|(near, _)| *near == 0).map(|(_, far)| &found.vertices[far]));
    let scripts = Vec::from_iter(found.scripts.iter().filter(|script| script.is_write == is_upstream));
    if vertices.is_empty() && scripts.is_empty() {
        return html! { p.muted { @if is_upstream { "Nothing is known to feed this." } @else { "Nothing is known to read this." } } };
    }
    let unlink = UNLINK.opener(visit, info).and("direction", direction_word(direction));
    html! {
        ul.rows {
            @for vertex in vertices {
                li { @match vertex {
                    LineageVertex::Object(other) => {
                        (widgets::full_link(&other.object(), other.certification()))
                        @if [info.kind, other.kind].contains(&Kind::ExternalMetadata) {
                            @let name = other.name.join(".");
                            (unlink.and("other", &name).icon_button("cross", &format!("Remove the link with {name}")))
                        }
                    },
                    LineageVertex::Path(path) => span.named { (icon("cloud")) code { (path) } },
                    LineageVertex::Hidden => span.named.muted { (icon("lock")) "Something that you may not see" },
                } }
            }
            @for script in scripts {
                li { span.named { (icon("code")) bdi { (script.origin) } } span.muted.small { @if is_upstream { "wrote it " } @else { "read it " } (widgets::time(script.at)) } }
            }
        }
    }
}
