//! One handler for each statement. A handler resolves names, states requirements and returns a [`StatementPlan`].

mod alter;
mod assert;
mod attributes;
mod audit;
mod batches;
mod changes;
mod classify;
mod copy_into;
mod create;
mod dataset;
mod draft_comments;
mod drop;
mod dynamic;
mod explain;
mod facts;
mod function;
mod grant;
mod history;
mod lineage;
mod lineage_graph;
mod list;
mod policy;
mod policy_info;
mod principal;
mod procedure;
mod query;
mod record_use;
mod remote;
mod request;
mod schema_evolution;
mod search;
mod session;
mod share;
mod show;
mod show_access;
mod storage;
mod table;
mod tag;
mod token;
mod variables;
mod view;
mod volume_files;
mod workspace;
mod write;

use lakeward_catalog::Audience;
use lakeward_syntax::ast::{Review, Statement};
use lakeward_types::Result;

use crate::planning::{Planner, StatementPlan};

pub use attributes::{Described, is_secret_name};
pub use batches::RowBatches;
pub(crate) use changes::plan as plan_changes;
pub use classify::Classification;
pub use draft_comments::{CommentDraft, DraftSource};
pub use dynamic::Substitutions;
pub use explain::CheckInfo;
pub use lineage::{ExternalLink, LineageEdge};
pub use lineage_graph::{LineageGraph, LineageVertex, ScriptUse};
pub use policy_info::{PolicyInfo, ProtectionInfo};
pub use request::{RequestInfo, RequestedGrantInfo};
pub(crate) use search::plan as plan_search;
pub use search::{SearchHit, SearchResults, TagUse};
pub use show::{ColumnInfo, GrantInfo, GrantKind, ObjectDetails, ObjectInfo, Page, PageRequest, SharedObjectInfo};
pub use show_access::{HolderInfo, Holders};
pub use storage::without_secrets;
pub use token::{TokenInfo, without_tokens};
pub use volume_files::{FileInfo, LARGEST_FILE};

impl Planner<'_> {
    /// Adds the audit events of a statement, or of a request that stands for one.
    fn audit(&mut self, statement: &Statement) {
        self.events.extend(audit::events_of(statement, self.context.session));
    }

    /// Plans any statement.
    pub fn statement(&mut self, statement: Statement) -> Result<StatementPlan> {
        self.audit(&statement);
        self.context.record_statement(&statement);
        let logged = self.context.logged_change(&statement);
        Ok(changes::with_log_entry(self.dispatch(statement)?, logged))
    }

    fn dispatch(&mut self, statement: Statement) -> Result<StatementPlan> {
        match statement {
            Statement::Permission { verb, privileges, on, principal } => {
                self.grant_revoke_or_deny(verb, &privileges, &on, &principal)
            }
            Statement::Create(create) => self.create(*create),
            Statement::Alter { object, change } => self.alter_object(&object, change),
            Statement::Drop { object, if_exists, temporary, behavior } => {
                self.drop(object, if_exists, temporary, behavior)
            }
            Statement::Undrop { kind, target } => self.undrop(kind, target),
            Statement::Principal(statement) => self.principal_statement(statement),
            Statement::Token(statement) => self.token_statement(statement),
            Statement::Request(statement) => self.request_statement(statement),
            Statement::CreateForeign(create) => self.create_foreign(*create),
            Statement::CreateWorkspaceCatalog(name) => self.create_workspace_catalog(name),
            Statement::Policy(statement) => self.policy_statement(*statement),
            Statement::ExternalLineage { create, from, to } => self.external_lineage(create, &from, &to),
            Statement::Show(show) => self.show(show),
            Statement::Describe { object, extended, column } => self.describe(object, extended, column),
            Statement::DescribeQuery(query) => self.describe_query(query),
            Statement::DescribeHistory { table, limit } => self.describe_history(&table, limit),
            Statement::DescribeDetail(table) => self.describe_detail(&table),
            Statement::List { path, credential, limit } => self.list(&path, credential, limit),
            Statement::DescribeAsJson(name) => self.describe_as_json(&name),
            Statement::CopyInto(copy) => self.copy_into(*copy),
            Statement::PutFile { local, path, overwrite } => self.put_file(&local, &path, overwrite),
            Statement::RemoveFile(path) => self.remove_file(&path),
            Statement::Query(query) => self.query(query),
            Statement::Write(write) => self.write(*write),
            Statement::Truncate(table) => self.truncate(&table),
            Statement::Restore { table, to } => self.restore(&table, to),
            Statement::Refresh { object, is_full } => self.refresh(&object, is_full),
            Statement::CreateFlow { name, table, flow } => self.create_flow(name, &table, *flow),
            Statement::Maintain { table, work } => self.maintain(&table, work),
            Statement::Block(block) => procedure::start_block(block),
            Statement::Call { procedure, arguments } => self.call(&procedure, arguments),
            Statement::Session(statement) => self.session_statement(statement),
            Statement::Review(review) => self.review_statement(review),
        }
    }

    /// Plans the statements that only Lakeward has, such as `ASSERT`, `EXPLAIN ACCESS` and `SEARCH`.
    fn review_statement(&mut self, review: Review) -> Result<StatementPlan> {
        if self.context.session.call.is_some_and(|call| call.caller.is_some()) {
            self.refuse_in_procedure("A question about access")?;
        }
        self.may_assume = false;
        // These run as the current user. The others see everything, unless the session is confined.
        self.hides_names = self.context.audience() != Audience::Unrestricted
            || matches!(
                review,
                Review::AssertEmpty(_)
                    | Review::Search(_)
                    | Review::ShowLineage { .. }
                    | Review::Classify(_)
                    | Review::DraftComments(_)
            );
        match review {
            Review::Assert { principal, can, privileges, on } => self.assert(&principal, can, &privileges, &on),
            Review::AssertOnly { principals, privilege, on } => self.assert_only(&principals, &privilege, &on),
            Review::AssertEmpty(query) => self.assert_empty(query),
            Review::ExplainAccess { principal, statement } => {
                Ok(self.explain_access(principal, *statement)?.map(explain::rows))
            }
            Review::ShowAccess { principal, on } => self.show_access(principal, on),
            Review::ShowColumnAccess { principal, table, column } => self.show_column_access(principal, &table, column),
            Review::Search(text) => Ok(search::plan(&text, usize::MAX)?.map(search::rows)),
            Review::Classify(object) => Ok(self.classify(&object)?.map(classify::rows)),
            Review::DraftComments(object) => Ok(self.draft_comments(&object)?.map(draft_comments::rows)),
            Review::ShowChanges => Ok(changes::plan()?.map(changes::rows)),
            Review::ShowMemberships(name) => self.show_memberships(&name),
            Review::RecordUse { privilege, on, principal, first_day, last_day } => {
                self.record_use(&privilege, &on, &principal, [&first_day, &last_day])
            }
            Review::ShowLineage { direction, of, column } => self.show_lineage(direction, &of, column),
        }
    }
}
