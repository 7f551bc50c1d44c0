//! The typed methods that the explorer's pages need, besides those in `typed`. Each has a statement that gives the same
//! as rows. None of this is stable.

use std::sync::Arc;

use lakeward_catalog::{Audience, Privilege};
use lakeward_syntax::Source;
use lakeward_syntax::ast::{Object, Statement};
use lakeward_types::{Error, Result};

use super::{Outcome, Session};
use crate::planning::{Planner, StatementPlan, answer};
use crate::state::LoggedChange;
use crate::statements::{
    CheckInfo, Classification, CommentDraft, Holders, LineageGraph, ProtectionInfo, RequestInfo, SearchResults,
    Substitutions, TagUse, plan_changes, plan_search,
};

#[doc(hidden)]
impl Session {
    /// Like [`Self::execute`], with the result in batches.
    pub fn execute_in_batches(&mut self, source: &Source) -> Outcome<crate::statements::RowBatches> {
        self.execute_source(source, |planner| {
            let statement = lakeward_syntax::parse(source, &mut Substitutions::new(planner.context))?;
            planner.statement_in_batches(statement)
        })
    }

    /// Parses a statement of a script, with the session's variables.
    pub fn parse(&mut self, source: &Source) -> Result<Statement> {
        self.ask(|planner| {
            let statement = lakeward_syntax::parse(source, &mut Substitutions::new(planner.context))?;
            answer(|_| Ok(statement))
        })
    }

    /// The error with which a statement would be refused, if it would. It is neither run nor audited.
    pub fn refusal_of(&mut self, statement: &Statement) -> Option<Error> {
        self.ask(|planner| planner.statement(statement.clone()).and_then(|_| answer(|_| Ok(())))).err()
    }

    /// The object that a statement's refusal is about, by the name that the statement gives it. It may not exist.
    pub fn refused_object(&mut self, statement: &Statement) -> Option<Object> {
        let found = self.ask(|planner| {
            let mut trial = Planner { names: Some(Vec::new()), ..Planner::new(planner.context) };
            let planned = trial.statement(statement.clone());
            let position = trial.authorized(planned).err().and_then(|error| error.position);
            let object = trial.names.into_iter().flatten().find(|object| Some(object.name.position) == position);
            answer(|_| Ok(object))
        });
        found.ok().flatten()
    }

    /// The rows of `EXPLAIN ACCESS`.
    pub fn explain(&mut self, statement: &Statement) -> Result<Vec<CheckInfo>> {
        self.ask(|planner| planner.explain_access(None, statement.clone()))
    }

    /// Why a principal can use a privilege on an object, or cannot.
    pub fn explain_privilege(&mut self, principal: &str, privilege: Privilege, on: &Object) -> Result<Vec<CheckInfo>> {
        self.ask(|planner| planner.explain_privilege(principal, privilege, on))
    }

    /// Those who can use a privilege on an object, as `SHOW ACCESS` lists them.
    pub fn holders(&mut self, on: &Object, privilege: Privilege, filter: &str, limit: usize) -> Result<Holders> {
        self.ask(|planner| planner.holders(on, privilege, filter, limit))
    }

    /// The masks and row filters of a table.
    pub fn protections(&mut self, on: &Object) -> Result<Vec<ProtectionInfo>> {
        self.ask(|planner| planner.protection_infos(on))
    }

    /// How much the user may be told about other people's access.
    pub fn audience(&mut self) -> Result<Audience> {
        self.ask(|_| answer(|context| Ok(context.audience())))
    }

    /// The first results of `SEARCH`.
    pub fn search(&mut self, text: &str, limit: usize) -> Result<SearchResults> {
        self.ask(|_| plan_search(text, limit))
    }

    /// The first objects and columns that have a tag, with any value or with one.
    pub fn tag_uses(&mut self, key: &str, value: Option<&str>, limit: usize) -> Result<Vec<TagUse>> {
        self.ask(|planner| planner.tag_uses(key, value, limit))
    }

    /// The lineage around an object. `expanded` names the vertices whose neighbours are wanted too, and `traced` is the
    /// name of a vertex with one of its columns.
    pub fn lineage_graph(
        &mut self,
        of: &Object,
        expanded: &[String],
        traced: Option<(&str, &str)>,
    ) -> Result<LineageGraph> {
        self.ask(|planner| planner.lineage_graph(of, expanded, traced))
    }

    /// The rows of `SHOW REQUESTS`.
    pub fn access_requests(&mut self) -> Result<Vec<RequestInfo>> {
        self.ask(|planner| planner.request_infos())
    }

    /// The rows of `SHOW CHANGES`.
    pub fn changes(&mut self) -> Result<Vec<Arc<LoggedChange>>> {
        self.ask(|_| plan_changes())
    }

    /// The rows of `CLASSIFY`.
    pub fn classify(&mut self, object: &Object) -> Outcome<Vec<Classification>> {
        self.execute_request(self.database.tick(), |planner| planner.classify(object))
    }

    /// The rows of `DRAFT COMMENTS`.
    pub fn draft_comments(&mut self, object: &Object) -> Outcome<Vec<CommentDraft>> {
        self.execute_request(self.database.tick(), |planner| planner.draft_comments(object))
    }

    /// Runs a question that is not audited, assumes nothing, and takes no time on a pinned clock.
    pub(super) fn ask<T>(&mut self, plan: impl Fn(&mut Planner) -> Result<StatementPlan<T>>) -> Result<T> {
        let unaudited = |planner: &mut Planner| {
            planner.may_assume = false;
            let planned = plan(planner);
            planner.events.clear();
            planned
        };
        self.execute_request(self.database.read_clock(), unaudited).result
    }
}
