//! External lineage, and `SHOW LINEAGE`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use lakeward_catalog::{Action, Kind, Privilege, SecurableId};
use lakeward_syntax::ast::{Direction, Ident, Object};
use lakeward_types::{Class, Result};

use crate::class;
use crate::context::ReadContext;
use crate::planning::{Planner, StatementPlan, answer, change};
use crate::result_table::{row, table};
use crate::rows::LineageNode;
use crate::state::{Attributes, Subject};

/// One step of lineage, as the user may see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineageEdge {
    pub direction: Direction,
    /// How many steps it is from what was asked about.
    pub depth: i64,
    /// The name of an object, path or column. It is `None` if the user may not see it.
    pub source: Option<String>,
    pub target: Option<String>,
}

/// A link of external lineage, seen from one of its ends.
#[derive(Clone, Debug)]
pub struct ExternalLink {
    pub other_end: super::ObjectInfo,
    pub attributes: Attributes,
}

pub(super) fn link_not_found() -> lakeward_types::Error {
    class::NOT_FOUND.error("This external lineage relationship does not exist.")
}

impl LineageEdge {
    /// Its ends as `SHOW LINEAGE` writes them.
    fn shown_names(&self) -> [&str; 2] {
        [&self.source, &self.target].map(|name| name.as_deref().unwrap_or("(hidden)"))
    }
}

impl Planner<'_> {
    /// Plans the statement that creates or drops a link of external lineage.
    pub(super) fn external_lineage(&mut self, create: bool, from: &Object, to: &Object) -> Result<StatementPlan> {
        let link = self.link_to_change(from, to)?;
        change(move |transaction| match create {
            true if !transaction.external_links.insert(link, ()) => {
                Err(class::ALREADY_EXISTS.error("This external lineage relationship already exists."))
            }
            false if !transaction.external_links.remove(&link) => Err(link_not_found()),
            _ => {
                transaction.api.attributes.remove(&Subject::Link(link.0, link.1));
                Ok(())
            }
        })
    }

    /// Resolves the ends of a link of external lineage, and requires the right to change it.
    pub(super) fn link_to_change(&mut self, from: &Object, to: &Object) -> Result<(SecurableId, SecurableId)> {
        let link = (self.lineage_end(from, Privilege::Select)?, self.lineage_end(to, Privilege::Modify)?);
        if [link.0, link.1].iter().all(|id| self.metastore[*id].kind.is_relation()) {
            return Err(Class::INVALID_PARAMETER_VALUE.error("One end of external lineage must be EXTERNAL METADATA."));
        }
        Ok(link)
    }

    /// Plans a listing of an object's links of external lineage in one direction, where the user may see the other end.
    pub fn external_links(&mut self, of: &Object, direction: Direction) -> Result<StatementPlan<Vec<ExternalLink>>> {
        let id = self.resolve_object(of)?;
        self.require(Action::See, id);
        answer(move |context| {
            let links = context.external_links.keys().filter_map(|&(from, to)| {
                let (near, far) = if direction == Direction::Upstream { (to, from) } else { (from, to) };
                (near == id && context.metastore[far].is_live() && context.allows(Action::See, far)).then(|| {
                    let (other_end, attributes) = (context.info(far), context.attributes(&Subject::Link(from, to)));
                    ExternalLink { other_end, attributes }
                })
            });
            Ok(links.collect())
        })
    }

    fn lineage_end(&mut self, object: &Object, on_table: Privilege) -> Result<SecurableId> {
        let id = self.resolve_object(object)?;
        self.require_unity(id, "Lineage links")?;
        match (self.metastore[id].kind, on_table) {
            (Kind::ExternalMetadata, _) => self.require_use(Privilege::Modify, id),
            (_, Privilege::Modify) => self.require(Action::Alter, id),
            _ => self.require_use(on_table, id),
        }
        Ok(id)
    }

    /// Plans `SHOW LINEAGE`.
    pub(super) fn show_lineage(
        &mut self,
        direction: Option<Direction>,
        of: &Object,
        column: Option<Ident>,
    ) -> Result<StatementPlan> {
        let row = |edge: &LineageEdge| {
            let [source, target] = edge.shown_names();
            row![
                if edge.direction == Direction::Upstream { "UPSTREAM" } else { "DOWNSTREAM" },
                edge.depth,
                source,
                target
            ]
        };
        let edges = self.lineage_edges(direction, of, column)?;
        Ok(edges.map(move |edges| table("direction, depth: INT, source, target", edges.iter().map(row))))
    }

    /// Plans a listing of the lineage of an object or column. With no direction, it lists upstream and then downstream.
    pub fn lineage_edges(
        &mut self,
        direction: Option<Direction>,
        of: &Object,
        column: Option<Ident>,
    ) -> Result<StatementPlan<Vec<LineageEdge>>> {
        let id = self.resolve_object(of)?;
        self.require(Action::See, id);
        answer(move |context| {
            let definition = context.definition_of(id);
            let column = column
                .map(|name| super::table::named_column(&definition, &name).map(|column| column.name.to_string()))
                .transpose()?;
            let edges = context.direct_lineage_edges(column.is_some());
            let directions = [Direction::Upstream, Direction::Downstream]
                .into_iter()
                .filter(|way| direction.is_none_or(|asked| asked == *way));
            let start = LineageNode::Object(id, column);
            Ok(directions.flat_map(|way| context.traverse_lineage(&edges, &start, way)).collect())
        })
    }
}

/// One edge that a walk through lineage has followed.
pub(super) struct LineageStep<'e> {
    pub near: &'e LineageNode,
    pub far: &'e LineageNode,
    pub depth: i64,
}

impl ReadContext<'_> {
    /// Follows edges breadth first, each once. It does not go past a node that the user may not see.
    pub(super) fn walk_lineage<'e>(
        self,
        edges: &'e BTreeSet<(LineageNode, LineageNode)>,
        start: &'e LineageNode,
        direction: Direction,
    ) -> Vec<LineageStep<'e>> {
        let mut next: BTreeMap<&LineageNode, Vec<&LineageNode>> = BTreeMap::new();
        for (source, target) in edges {
            let (near, far) = if direction == Direction::Upstream { (target, source) } else { (source, target) };
            next.entry(near).or_default().push(far);
        }
        let (mut found, mut seen, mut pending) = (Vec::new(), BTreeSet::from([start]), VecDeque::from([(start, 1)]));
        while let Some((near, depth)) = pending.pop_front() {
            for &far in next.get(near).into_iter().flatten() {
                if self.visible_name(far).is_some() && seen.insert(far) {
                    pending.push_back((far, depth + 1));
                }
                found.push(LineageStep { near, far, depth });
            }
        }
        found
    }

    /// The edges of a walk by their names, in order of depth and name.
    fn traverse_lineage(
        self,
        edges: &BTreeSet<(LineageNode, LineageNode)>,
        start: &LineageNode,
        direction: Direction,
    ) -> Vec<LineageEdge> {
        let mut found = Vec::from_iter(self.walk_lineage(edges, start, direction).into_iter().map(
            |LineageStep { near, far, depth }| {
                let [source, target] = if direction == Direction::Upstream { [far, near] } else { [near, far] }
                    .map(|node| self.visible_name(node));
                LineageEdge { direction, depth, source, target }
            },
        ));
        found.sort_by(|one, other| (one.depth, one.shown_names()).cmp(&(other.depth, other.shown_names())));
        found
    }

    /// The name of a node, if the user may see it.
    pub(super) fn visible_name(self, node: &LineageNode) -> Option<String> {
        let (governing_object, name, column) = match node {
            LineageNode::Object(id, column) => (*id, self.metastore.full_name(*id), column),
            LineageNode::Path(path, column) => (self.governing_object_at(path)?, path.clone(), column),
        };
        self.allows(Action::See, governing_object)
            .then(|| column.as_ref().map_or(name.clone(), |column| format!("{name}.{column}")))
    }
}
