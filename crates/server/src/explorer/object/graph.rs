//! The lineage graph as SVG, with data flowing from left to right.

use std::collections::BTreeSet;

use lakeward_engine::typed::{LineageGraph, LineageVertex, ObjectInfo, ScriptUse};
use maud::{Markup, html};
use rust_sugiyama::configure::Config;

use crate::explorer::address::Address;
use crate::explorer::widgets::{self, icon, shortened};

const WIDTH: f64 = 210.0;
const HEADER_HEIGHT: f64 = 48.0;
const ROW_HEIGHT: f64 = 22.0;
const GAP: f64 = 24.0;
/// The extra room between two layers, for the edges.
const EDGE_ROOM: f64 = 44.0;
/// A box shows this many columns, and those that are traced, until all are asked for.
const FIRST_COLUMNS: usize = 8;
const MOST_COLUMNS: usize = 200;
const MOST_SCRIPTS: usize = 8;

/// A box in the picture.
#[derive(Default)]
struct Node<'a> {
    symbol: &'static str,
    title: String,
    subtitle: String,
    /// The name by which the address refers to it, and its tooltip.
    name: String,
    info: Option<&'a ObjectInfo>,
    columns: Vec<&'a str>,
    traced: BTreeSet<&'a str>,
    /// Its top left corner.
    x: f64,
    y: f64,
}

impl<'a> Node<'a> {
    fn of_vertex(vertex: &'a LineageVertex) -> Self {
        let (symbol, title, subtitle, name, info) = match vertex {
            LineageVertex::Object(info) => {
                let (kind, (own, containers)) = (info.object().kind, info.name.split_last().unzip());
                let place = containers
                    .filter(|parts| !parts.is_empty())
                    .map_or("External system".to_string(), |parts| parts.join("."));
                (
                    widgets::kind_symbol(kind),
                    own.cloned().unwrap_or_default(),
                    place,
                    info.name.join("."),
                    Some(&**info),
                )
            }
            LineageVertex::Path(path) => ("cloud", last_segment(path), path.clone(), path.clone(), None),
            LineageVertex::Hidden => ("lock", "Hidden".into(), "You may not see it".into(), String::new(), None),
        };
        Self { symbol, title, subtitle, name, info, ..Self::default() }
    }

    fn of_script(script: &ScriptUse) -> Self {
        let subtitle = format!("{} it at line {}", if script.is_write { "Wrote" } else { "Read" }, script.origin.line);
        Self {
            symbol: "code",
            title: last_segment(&script.origin.file),
            subtitle,
            name: script.origin.to_string(),
            ..Self::default()
        }
    }

    fn hidden_column_count(&self) -> usize {
        self.info.map_or(0, |info| info.columns.len() - self.columns.len())
    }

    fn height(&self) -> f64 {
        let rows = self.columns.len() + usize::from(self.hidden_column_count() > 0);
        HEADER_HEIGHT + if rows == 0 { 0.0 } else { rows as f64 * ROW_HEIGHT + 6.0 }
    }

    /// The height at which an edge meets a column, or else the header.
    fn anchor(&self, column: Option<&str>) -> f64 {
        let row = self.columns.iter().position(|own| Some(*own) == column);
        self.y + row.map_or(HEADER_HEIGHT / 2.0, |row| row_top(row) + ROW_HEIGHT / 2.0)
    }
}

fn last_segment(path: &str) -> String {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path).to_string()
}

fn row_top(row: usize) -> f64 {
    HEADER_HEIGHT + 3.0 + row as f64 * ROW_HEIGHT
}

/// The graph, with links that change the page's address. `traced` names a vertex and one of its columns.
pub fn draw(page: &Address, graph: &LineageGraph, traced: Option<(&str, &str)>) -> Markup {
    let mut nodes = Vec::from_iter(graph.vertices.iter().map(Node::of_vertex));
    for (position, column) in graph.column_edges.iter().flatten() {
        nodes[*position].traced.insert(column);
    }
    for node in &mut nodes {
        node.traced.extend(traced.filter(|(table, _)| *table == node.name).map(|(_, column)| column));
        let most = if page.query.all("all").any(|name| name == node.name) { MOST_COLUMNS } else { FIRST_COLUMNS };
        let columns =
            node.info.into_iter().flat_map(|info| &info.columns).map(|column| column.name.as_str()).enumerate();
        node.columns =
            columns.filter(|(at, name)| *at < most || node.traced.contains(name)).map(|(_, name)| name).collect();
    }
    let mut edges = Vec::from_iter(graph.edges.iter().copied());
    for script in graph.scripts.iter().take(MOST_SCRIPTS) {
        edges.push(if script.is_write { (nodes.len(), 0) } else { (0, nodes.len()) });
        nodes.push(Node::of_script(script));
    }
    let (width, height) = place(&mut nodes, &edges);
    // What a trace has brought into the picture stays there when another column is clicked.
    let brought = nodes
        .iter()
        .skip(1)
        .filter(|node| !node.traced.is_empty() && !page.query.all("open").any(|name| name == node.name));
    let kept = brought.fold(page.clone(), |address, node| address.and("open", &node.name));
    html! {
        div.graph {
            svg viewBox={ (-GAP) " " (-GAP) " " (width + 2.0 * GAP) " " (height + 2.0 * GAP) } tabindex="0" role="group"
                aria-label="Lineage graph. The arrow keys pan, and plus and minus zoom." {
                defs { marker #arrow viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto" { path d="M0 0 8 4 0 8z" {} } }
                @for &(from, to) in &edges {
                    path.edge.script[from.max(to) >= graph.vertices.len()] d=(curve(&nodes[from], None, &nodes[to], None)) marker-end="url(#arrow)" {}
                }
                @for [(from, source), (to, target)] in &graph.column_edges {
                    path.edge.traced d=(curve(&nodes[*from], Some(source), &nodes[*to], Some(target))) {}
                }
                @for (position, node) in nodes.iter().enumerate() { (draw_node(&kept, node, position == 0, graph.expandable.contains(&position))) }
            }
            div.zoom {
                @for (factor, symbol, label) in [("0.8", "plus", "Zoom in"), ("1.25", "minus", "Zoom out"), ("0", "fit", "Fit the graph")] {
                    button.icon-only type="button" data-zoom=(factor) title=(label) aria-label=(label) { (icon(symbol)) }
                }
            }
        }
    }
}

/// Gives each node its place, and returns the size of the picture. The library lays graphs out from top to bottom, so
/// its axes are swapped.
fn place(nodes: &mut [Node], edges: &[(usize, usize)]) -> (f64, f64) {
    let sizes = Vec::from_iter((0..).zip(nodes.iter().map(|node| (node.height(), WIDTH + EDGE_ROOM))));
    // Of two edges in opposite directions, one is enough to place their ends.
    let is_needed = |(from, to): &&(usize, usize)| from < to || !edges.contains(&(*to, *from));
    let links = Vec::from_iter(edges.iter().filter(is_needed).map(|&(from, to)| (from as u32, to as u32)));
    let (mut width, mut height) = (0.0_f64, 0.0_f64);
    for (centres, ..) in
        rust_sugiyama::from_vertices_and_edges(&sizes, &links, &Config { vertex_spacing: GAP, ..Config::default() })
    {
        let centres = Vec::from_iter(centres.into_iter().filter(|(position, _)| *position < nodes.len()));
        let top =
            centres.iter().map(|(position, (down, _))| down - nodes[*position].height() / 2.0).fold(f64::MAX, f64::min);
        let (left, start) = (centres.iter().map(|(_, (_, across))| *across).fold(f64::MAX, f64::min), height);
        for (position, (down, across)) in centres {
            let node = &mut nodes[position];
            (node.x, node.y) = ((across - left).round(), (start + down - node.height() / 2.0 - top).round());
            (width, height) = (width.max(node.x + WIDTH), height.max(node.y + node.height()));
        }
    }
    (width, height)
}

fn curve(from: &Node, source: Option<&str>, to: &Node, target: Option<&str>) -> String {
    let (start_x, start_y, end_x, end_y) = (from.x + WIDTH, from.anchor(source), to.x, to.anchor(target));
    format!("M{start_x} {start_y}C{} {start_y} {} {end_y} {end_x} {end_y}", start_x + EDGE_ROOM, end_x - EDGE_ROOM)
}

fn draw_node(page: &Address, node: &Node, is_subject: bool, is_expandable: bool) -> Markup {
    let mark = match node.info.and_then(ObjectInfo::certification) {
        Some("certified") => Some(("certified", "Certified")),
        Some("deprecated") => Some(("restricted", "Deprecated")),
        _ => None,
    };
    let heading = html! { title { (node.name) } text.title x="34" y="21" { (shortened(&node.title, 20)) } };
    html! {
        g.node.subject[is_subject] transform={ "translate(" (node.x) " " (node.y) ")" } {
            rect.box width=(WIDTH) height=(node.height()) rx="6" {}
            use.icon href={ "#" (node.symbol) } x="11" y="9" width="16" height="16" {}
            @match node.info { Some(info) => a href=(Address::of(&info.object()).and("tab", "lineage")) { (heading) }, None => g { (heading) } }
            text.subtitle x="34" y="37" { (shortened(&node.subtitle, 29)) }
            @if let Some((symbol, label)) = mark {
                use class={ "icon " (symbol) } href={ "#" (symbol) } x=(WIDTH - 26.0) y="9" width="16" height="16" { title { (label) } }
            }
            @if !node.columns.is_empty() { path.rule d={ "M0 " (HEADER_HEIGHT) "h" (WIDTH) } {} }
            @for (row, column) in node.columns.iter().enumerate() {
                a.column.traced[node.traced.contains(column)] href=(page.with("of", &node.name).with("trace", column)) aria-label={ "Trace " (node.name) "." (column) } {
                    rect x="1" y=(row_top(row)) width=(WIDTH - 2.0) height=(ROW_HEIGHT) {}
                    text x="12" y=(row_top(row) + 15.0) { (shortened(column, 28)) }
                }
            }
            @if node.hidden_column_count() > 0 {
                a href=(page.clone().and("all", &node.name)) { text.subtitle x="12" y=(row_top(node.columns.len()) + 15.0) { (node.hidden_column_count()) " more…" } }
            }
            @if is_expandable {
                a.expand href=(page.clone().and("open", &node.name)) aria-label={ "Show more lineage of " (node.name) } {
                    circle cx=(WIDTH) cy="0" r="10" {}
                    use.icon href="#plus" x=(WIDTH - 7.0) y="-7" width="14" height="14" {}
                }
            }
        }
    }
}
