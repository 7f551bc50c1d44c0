//! The part of the lineage graph around one object, as a picture needs it.

use std::collections::{BTreeMap, BTreeSet};

use lakeward_catalog::{Action, Origin, SecurableId};
use lakeward_syntax::ast::{Direction, Object};
use lakeward_types::{Result, Timestamp};

use super::ObjectInfo;
use crate::context::ReadContext;
use crate::planning::{Planner, StatementPlan, answer};
use crate::rows::LineageNode;
use crate::state::LineageEnd;

const MOST_VERTICES: usize = 60;
const DIRECTIONS: [Direction; 2] = [Direction::Upstream, Direction::Downstream];

/// Vertices, and edges by the positions of their ends. The first vertex is the object that was asked about.
#[derive(Clone, Debug, Default)]
pub struct LineageGraph {
    pub vertices: Vec<LineageVertex>,
    pub edges: BTreeSet<(usize, usize)>,
    /// The edges between columns that lead to the traced column, or from it.
    pub column_edges: BTreeSet<[(usize, String); 2]>,
    /// The vertices that have neighbours which are not shown.
    pub expandable: BTreeSet<usize>,
    /// The scripts that read or wrote the first vertex.
    pub scripts: Vec<ScriptUse>,
    /// Whether vertices were left out because there are too many.
    pub is_cut: bool,
}

/// Something that data comes from or goes to.
#[derive(Clone, Debug)]
pub enum LineageVertex {
    Object(Box<ObjectInfo>),
    Path(String),
    /// The user may not see it.
    Hidden,
}

/// The last time that a script or notebook read an object, or wrote it.
#[derive(Clone, Debug)]
pub struct ScriptUse {
    pub origin: Origin,
    pub at: Timestamp,
    pub is_write: bool,
}

impl Planner<'_> {
    /// Plans the graph of an object with its neighbours, the neighbours of the vertices that have the `expanded` names,
    /// and all that the `traced` column reaches. That column is given with the name of its vertex.
    pub fn lineage_graph(
        &mut self,
        of: &Object,
        expanded: &[String],
        traced: Option<(&str, &str)>,
    ) -> Result<StatementPlan<LineageGraph>> {
        let id = self.resolve_object(of)?;
        self.require(Action::See, id);
        let (expanded, traced) =
            (expanded.to_vec(), traced.map(|(table, column)| (table.to_string(), column.to_string())));
        answer(move |context| {
            let mut builder = GraphBuilder { context, nodes: Vec::new(), graph: LineageGraph::default() };
            let edges = context.direct_lineage_edges(false);
            builder.position(&LineageNode::Object(id, None));
            builder.expand(&edges, &expanded);
            if let Some((table, column)) = traced {
                builder.trace(&table, column);
            }
            builder.connect(&edges);
            Ok(LineageGraph { scripts: context.script_uses(id), ..builder.graph })
        })
    }
}

struct GraphBuilder<'a> {
    context: ReadContext<'a>,
    /// The node of each vertex, with its name if the user may see it.
    nodes: Vec<(LineageNode, Option<String>)>,
    graph: LineageGraph,
}

/// A node without its column, and that column.
fn split_column(node: &LineageNode) -> (LineageNode, Option<String>) {
    match node.clone() {
        LineageNode::Object(id, column) => (LineageNode::Object(id, None), column),
        LineageNode::Path(path, column) => (LineageNode::Path(path, None), column),
    }
}

impl GraphBuilder<'_> {
    fn find(&self, node: &LineageNode) -> Option<usize> {
        self.nodes.iter().position(|(other, _)| other == node)
    }

    fn is_visible(&self, position: usize) -> bool {
        self.nodes[position].1.is_some()
    }

    /// The position of a node's vertex, which is added if there is room.
    fn position(&mut self, node: &LineageNode) -> Option<usize> {
        let found = self.find(node);
        if found.is_some() || self.nodes.len() == MOST_VERTICES {
            self.graph.is_cut |= found.is_none();
            return found;
        }
        let name = self.context.visible_name(node);
        self.graph.vertices.push(match node {
            _ if name.is_none() => LineageVertex::Hidden,
            LineageNode::Object(id, _) => LineageVertex::Object(Box::new(self.context.info(*id))),
            LineageNode::Path(path, _) => LineageVertex::Path(path.clone()),
        });
        self.nodes.push((node.clone(), name));
        Some(self.nodes.len() - 1)
    }

    /// Adds the neighbours of the first vertex, and of each named one as it is reached.
    fn expand(&mut self, edges: &BTreeSet<(LineageNode, LineageNode)>, names: &[String]) {
        let mut next = 0;
        while let Some((node, name)) = self.nodes.get(next).cloned() {
            if next == 0 || name.is_some_and(|name| names.contains(&name)) {
                for (source, target) in edges.iter().filter(|(source, target)| *source == node || *target == node) {
                    self.position(if *source == node { target } else { source });
                }
            }
            next += 1;
        }
    }

    fn trace(&mut self, table: &str, column: String) {
        let Some((LineageNode::Object(id, _), _)) = self.nodes.iter().find(|(_, name)| name.as_deref() == Some(table))
        else {
            return;
        };
        let (context, start) = (self.context, LineageNode::Object(*id, Some(column)));
        let edges = context.direct_lineage_edges(true);
        for direction in DIRECTIONS {
            for step in context.walk_lineage(&edges, &start, direction) {
                let ends = if direction == Direction::Upstream { [step.far, step.near] } else { [step.near, step.far] };
                let placed = ends.map(split_column).map(|(node, column)| {
                    let position = self.position(&node)?;
                    Some((position, column.filter(|_| self.is_visible(position)).unwrap_or_default()))
                });
                if let [Some(source), Some(target)] = placed {
                    self.graph.column_edges.insert([source, target]);
                }
            }
        }
    }

    /// Adds the edges between the vertices. An edge between two hidden ones would tell something about them.
    fn connect(&mut self, edges: &BTreeSet<(LineageNode, LineageNode)>) {
        let positions =
            BTreeMap::from_iter(self.nodes.iter().enumerate().map(|(position, (node, _))| (node, position)));
        for (source, target) in edges {
            match (positions.get(source).copied(), positions.get(target).copied()) {
                (Some(from), Some(to)) if from != to && (self.is_visible(from) || self.is_visible(to)) => {
                    self.graph.edges.insert((from, to));
                }
                (Some(end), None) | (None, Some(end)) if self.is_visible(end) => self.graph.expandable.extend([end]),
                _ => {}
            }
        }
    }
}

impl ReadContext<'_> {
    fn script_uses(self, id: SecurableId) -> Vec<ScriptUse> {
        let is_it = |end: &Option<LineageEnd>| matches!(end, Some(LineageEnd::Object(other, _)) if *other == id);
        let mut latest = BTreeMap::new();
        for event in self.statement.activity.lineage.iter() {
            let Some(origin) = &event.stamp.origin else { continue };
            let uses = [(true, is_it(&event.target)), (false, event.inputs.iter().any(|input| is_it(&input.source)))];
            for (is_write, _) in uses.into_iter().filter(|(_, applies)| *applies) {
                latest.insert(
                    (!is_write, &origin.file),
                    ScriptUse { origin: origin.clone(), at: event.stamp.at, is_write },
                );
            }
        }
        latest.into_values().collect()
    }
}
