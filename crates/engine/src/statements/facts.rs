//! Recording the [`Fact`]s of a statement.

use lakeward_catalog::{Grant, PrincipalId, Privilege, SecurableId};
use lakeward_syntax::ast::{
    Change, Definition, ObjectType, PolicyStatement, PrincipalStatement, PrincipalType, SessionStatement, Statement,
    Verb,
};

use crate::context::ReadContext;
use crate::fact::Fact;

const MOVE_TO_INIT: &str = "move it to a file given with --init";

impl ReadContext<'_> {
    /// Records the grants on an object and on everything in it, before it is dropped or replaced.
    pub(super) fn record_lost_grants(self, root: SecurableId) {
        let granted_on: Vec<_> =
            self.metastore.subtree(root).filter(|id| !self.metastore[*id].grants().is_empty()).collect();
        for on in granted_on {
            let name = self.metastore.name_parts(on).into_iter().map(String::from).collect();
            let (kind, grants) = (self.metastore[on].kind, self.metastore[on].grants().to_vec());
            self.statement.record(Fact::GrantsLost { on, kind, name, grants });
        }
    }

    /// Records a `GRANT` or `REVOKE` of one privilege, before it is made.
    pub(super) fn record_permission(self, verb: Verb, principal: PrincipalId, privilege: Privilege, on: SecurableId) {
        let object = &self.metastore[on];
        let is_lifted =
            |denial: &Grant| denial.principal == principal && [denial.privilege, Privilege::All].contains(&privilege);
        match verb {
            Verb::Grant if object.is_granted(principal, privilege) => {
                self.statement.record(Fact::GrantRepeated { principal, privilege, on, stamp: self.stamp() });
            }
            Verb::Revoke if !object.denials().iter().any(is_lifted) => {
                self.statement.record(Fact::Revoked { principal, privilege, on, stamp: self.stamp() });
            }
            _ => {}
        }
    }

    /// Records that a statement lifts a restriction which an assumed object or principal may have on Databricks.
    pub(super) fn record_lifted_restriction(self, code: String) {
        self.statement.record(Fact::Unanalysed { why: "it lifts a restriction that no script shows", code });
    }

    /// Records the facts that follow from a statement's syntax alone.
    pub(super) fn record_statement(self, statement: &Statement) {
        if let Some(name) = affected_name(statement) {
            self.statement.record(Fact::Disturbed(name.to_lowercase()));
        }
        match statement {
            Statement::Review(_)
            | Statement::Session(
                SessionStatement::Authorization(_) | SessionStatement::AdvanceClock(_) | SessionStatement::Workspace(_),
            ) => {
                self.statement.record(Fact::Simulated);
            }
            // A dump or an import is never deployed.
            _ if self.mode.is_loading_dump() => {}
            _ => self.record_portability(statement),
        }
    }

    /// Records a statement that stands in for something that Databricks does outside SQL.
    fn record_portability(self, statement: &Statement) {
        let outside_sql = |kind| {
            use ObjectType::*;
            matches!(kind, Model | ExternalMetadata | Metastore)
        };
        let reason = match statement {
            Statement::Principal(PrincipalStatement::Create { kind: PrincipalType::Group, .. }) => {
                "On Databricks, CREATE GROUP makes a workspace group, which cannot receive Unity Catalog grants"
            }
            Statement::Principal(_) => {
                "Databricks has no SQL for account users, service principals, groups and their members"
            }
            Statement::Create(create) => match create.definition {
                Definition::StorageCredential
                | Definition::ServiceCredential
                | Definition::Model
                | Definition::Provider { .. }
                | Definition::ExternalMetadata => "Databricks has no SQL that creates this kind of object",
                _ => return,
            },
            Statement::Drop { object, .. } | Statement::Alter { object, change: Change::Owner(_) }
                if outside_sql(object.kind) =>
            {
                "Databricks has no SQL for this change"
            }
            Statement::Permission { on, .. }
                if matches!(on.kind, ObjectType::GovernedTag | ObjectType::AllGovernedTags) =>
            {
                "Databricks documents no SQL for permissions on governed tags"
            }
            Statement::Permission { on: object, .. } | Statement::Alter { object, .. }
                if object.kind == ObjectType::Model =>
            {
                let reason = "Databricks' SQL has no MODEL keyword";
                return self.statement.record(Fact::NotPortable {
                    reason,
                    fix: "grant ON FUNCTION, and make other changes outside SQL",
                });
            }
            Statement::Permission { on, .. } if on.kind == ObjectType::StreamingTable => {
                let reason = "Databricks documents no grants ON STREAMING TABLE";
                return self.statement.record(Fact::NotPortable { reason, fix: "write ON TABLE" });
            }
            Statement::Alter { change: Change::Restriction(_), .. } => {
                "Databricks has no SQL for workspace bindings and read-only storage"
            }
            Statement::Alter { object, change: Change::Rename(_) }
                if matches!(object.kind, ObjectType::Catalog | ObjectType::Schema) =>
            {
                "Databricks renames catalogs and schemas only outside SQL"
            }
            Statement::Token(_) => "Databricks has no SQL for tokens and OAuth secrets",
            Statement::Request(_) => "Databricks has no SQL for access requests",
            Statement::CreateForeign(_) => "Databricks reads the contents of such a catalog from its source",
            Statement::CreateWorkspaceCatalog(_) => "Databricks creates the workspace catalog itself",
            Statement::ExternalLineage { .. } => "Databricks has no SQL for external lineage",
            _ => return,
        };
        self.statement.record(Fact::NotPortable { reason, fix: MOVE_TO_INIT });
    }
}

/// The unqualified name of what a statement drops or renames, or whose members or policies it changes.
fn affected_name(statement: &Statement) -> Option<&String> {
    match statement {
        Statement::Drop { object, .. } | Statement::Alter { object, change: Change::Rename(_) } => {
            object.name.parts.last()
        }
        Statement::Principal(
            PrincipalStatement::Drop { name, .. }
            | PrincipalStatement::SetActive { name, .. }
            | PrincipalStatement::AddMembers { group: name, .. }
            | PrincipalStatement::DropMembers { group: name, .. },
        ) => Some(&name.text),
        Statement::Policy(policy) => match &**policy {
            PolicyStatement::Drop { on, .. } => on.name.parts.last(),
            _ => None,
        },
        _ => None,
    }
}
