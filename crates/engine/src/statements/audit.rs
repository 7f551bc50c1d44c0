//! How each statement is audited. The matches here have no wildcard arm, so a new statement does not compile until it
//! is listed.

use crate::text::joined;
use lakeward_catalog::Kind;
use lakeward_syntax::ast::{
    Change, Definition, Name, Object, PolicyStatement, PrincipalStatement, RequestStatement, Review, SessionStatement,
    Show, Statement, TagChange, TokenStatement, TokenType, UndropTarget, Verb,
};

use crate::names::{created_kind, is_root, kind_of};
use crate::session_state::SessionState;
use crate::state::{AuditAction, AuditEvent};

/// The events of a statement, apart from its reads of tables, which are added as their names are resolved.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn events_of(statement: &Statement, session: &SessionState) -> Vec<AuditEvent> {
    let named = |action, kind: Kind, name: &Name| {
        let levels = std::iter::successors(Some(kind), |kind| kind.container()).count();
        let implied = [session.name_context.catalog.as_str(), &session.name_context.schema]
            .into_iter()
            .take(levels.saturating_sub(name.parts.len()));
        let parts = implied.chain(name.parts.iter().map(String::as_str)).filter(|_| !is_root(kind));
        let event = AuditEvent::new(action, kind, parts);
        if kind == Kind::GovernedTag { event } else { event.in_lower_case() }
    };
    let on = |action, object: &Object| named(action, kind_of(object.kind), &object.name);
    vec![match statement {
        Statement::Permission { verb, privileges, on: object, principal } => {
            on(if *verb == Verb::Revoke { AuditAction::Revoke } else { AuditAction::Grant }, object)
                .and([principal].into_iter().chain(privileges).map(|word| word.text.as_str()))
        }
        Statement::Create(create) | Statement::CreateForeign(create) => {
            named(AuditAction::Create, created_kind(&create.definition), &create.name).and([match &create.definition {
                Definition::View(view) if view.temporary => return Vec::new(),
                Definition::Function(function) if function.temporary => return Vec::new(),
                Definition::Table(table) if table.location.is_some() => "EXTERNAL",
                Definition::Table(_) => "MANAGED",
                Definition::View(_) => "VIEW",
                Definition::MaterializedView(_) => "MATERIALIZED_VIEW",
                Definition::StreamingTable(_) => "STREAMING_TABLE",
                Definition::ExternalLocation { credential, .. } => &credential.text,
                Definition::Catalog(_)
                | Definition::Schema(_)
                | Definition::Function(_)
                | Definition::Procedure(_)
                | Definition::Volume { .. }
                | Definition::Model
                | Definition::GovernedTag { .. }
                | Definition::StorageCredential
                | Definition::ServiceCredential
                | Definition::Connection { .. }
                | Definition::Share
                | Definition::Recipient { .. }
                | Definition::Provider { .. }
                | Definition::ExternalMetadata => "",
            }])
        }
        Statement::Alter { object, change: Change::Tags { column, change } } => {
            let tags = |action| on(action, object).and([column.as_ref().map_or("", |column| &column.text)]);
            match change {
                TagChange::Add { key, value } => tags(AuditAction::SetTags).and([key.as_str(), value]),
                TagChange::Set(pairs) => {
                    tags(AuditAction::SetTags).and(pairs.iter().flat_map(|(key, value)| [key.as_str(), value]))
                }
                TagChange::Remove(key) => tags(AuditAction::UnsetTags).and([key.as_str()]),
                TagChange::Unset(keys) => tags(AuditAction::UnsetTags).and(keys.iter().map(String::as_str)),
            }
        }
        Statement::Alter { object, change: Change::Owner(owner) } => {
            on(AuditAction::Update, object).and([owner.text.as_str()])
        }
        Statement::Alter { object, .. } => on(AuditAction::Update, object),
        Statement::Restore { table, .. } | Statement::CreateFlow { table, .. } => {
            named(AuditAction::Update, Kind::Table, table)
        }
        Statement::Drop { object, temporary: false, .. }
            if session.temporaries.view(&session.name_context, &object.name).is_none() =>
        {
            on(AuditAction::Delete, object)
        }
        Statement::Undrop { kind, target: UndropTarget::Name(name) } => {
            named(AuditAction::Undelete, kind_of(*kind), name)
        }
        Statement::Undrop { kind, target: UndropTarget::Id(id) } => {
            AuditEvent::new(AuditAction::Undelete, kind_of(*kind), [id.as_str()])
        }
        Statement::Call { procedure, .. } => named(AuditAction::Get, Kind::Function, procedure),
        Statement::DescribeAsJson(name) => named(AuditAction::Get, Kind::Table, name),
        Statement::Describe { object, .. } => on(AuditAction::Get, object),
        Statement::Show(Show::Grants { on: object, .. }) => on(AuditAction::GetGrants, object),
        Statement::Policy(policy) => match &**policy {
            PolicyStatement::Create { name, on: object, .. } => {
                on(AuditAction::CreatePolicy, object).and([name.text.as_str()])
            }
            PolicyStatement::Drop { name, on: object } => {
                on(AuditAction::DeletePolicy, object).and([name.text.as_str()])
            }
            PolicyStatement::Describe { .. } | PolicyStatement::Show { .. } => return Vec::new(),
        },
        Statement::CreateWorkspaceCatalog(name) => {
            named(AuditAction::Create, Kind::Catalog, &name.clone().into()).and([""])
        }
        Statement::Principal(statement) => return account_events(statement),
        Statement::Token(TokenStatement::Create { kind, principal, .. }) => {
            let action = if *kind == TokenType::Token { "generateDbToken" } else { "createServicePrincipalSecret" };
            AuditEvent::other("accounts", action, &[("userName", principal.as_ref().map_or("", |name| &name.text))])
        }
        Statement::Token(TokenStatement::Drop { kind, id }) => {
            let action = if *kind == TokenType::Token { "revokeDbToken" } else { "deleteServicePrincipalSecret" };
            // A token that is given in place of its id must not reach the log.
            AuditEvent::other("accounts", action, &[("tokenHash", if super::token::is_id(id) { id } else { "" })])
        }
        Statement::Request(RequestStatement::Create { privileges, on, principal, comment }) => {
            let privileges = joined(privileges.iter().map(|words| words.text.replace(' ', "_")), ",");
            let parameters = [
                ("securable_type", &*kind_of(on.kind).object_type().replace(' ', "_")),
                ("securable_full_name", &on.name.parts.join(".")),
                ("permissions", &privileges),
                ("behalf_of", principal.as_ref().map_or("", |name| &name.text)),
                ("comment", comment.as_deref().unwrap_or_default()),
            ];
            AuditEvent::other("unityCatalog", "createAccessRequest", &parameters)
        }
        // The grants that an approval makes are audited as statements of their own.
        Statement::Request(RequestStatement::Answer { answer, id, .. }) => {
            let parameters = [("request_id", &*id.to_string()), ("answer", answer.phrase())];
            AuditEvent::other("lakeward", "answerAccessRequest", &parameters)
        }
        // Their handlers add the events.
        Statement::Review(Review::DraftComments(_) | Review::RecordUse { .. }) => return Vec::new(),
        // These name tables only to read or write their rows.
        Statement::Query(_)
        | Statement::DescribeQuery(_)
        | Statement::Write(_)
        | Statement::CopyInto(_)
        | Statement::Truncate(_)
        | Statement::DescribeHistory { .. }
        | Statement::DescribeDetail(_)
        | Statement::Show(Show::Partitions(_))
        | Statement::Review(Review::AssertEmpty(_) | Review::Classify(_)) => return Vec::new(),
        // These concern the session alone. What a block or `EXECUTE IMMEDIATE` runs is audited as a statement of its own.
        Statement::Drop { .. }
        | Statement::Block(_)
        | Statement::Session(
            SessionStatement::Use(_)
            | SessionStatement::Configure { .. }
            | SessionStatement::CreateWidget { .. }
            | SessionStatement::RemoveWidget(_)
            | SessionStatement::Declare { .. }
            | SessionStatement::SetVariables(_)
            | SessionStatement::SetVariablesFromQuery { .. }
            | SessionStatement::DropVariable { .. }
            | SessionStatement::ExecuteImmediate { .. },
        ) => return Vec::new(),
        // Databricks has no such statements, so its log has no action for them.
        Statement::Session(
            SessionStatement::Authorization(_) | SessionStatement::AdvanceClock(_) | SessionStatement::Workspace(_),
        )
        | Statement::Review(
            Review::Assert { .. }
            | Review::AssertOnly { .. }
            | Review::ExplainAccess { .. }
            | Review::ShowAccess { .. }
            | Review::ShowColumnAccess { .. }
            | Review::Search(_)
            | Review::ShowLineage { .. }
            | Review::ShowMemberships(_)
            | Review::ShowChanges,
        ) => return Vec::new(),
        // Lakeward's log leaves out listings, files, maintenance and external lineage.
        Statement::Show(
            Show::GrantsToRecipient(_)
            | Show::Objects { .. }
            | Show::Functions { .. }
            | Show::TableExtended { .. }
            | Show::Dropped { .. }
            | Show::Columns(_)
            | Show::CreateTable(_)
            | Show::Properties { .. }
            | Show::AllInShare(_)
            | Show::Bindings(_)
            | Show::SharesInProvider { .. }
            | Show::Metadata(_)
            | Show::Users { .. }
            | Show::Groups { .. }
            | Show::CurrentSchema,
        )
        | Statement::Token(TokenStatement::Show { .. })
        | Statement::Request(RequestStatement::Show)
        | Statement::List { .. }
        | Statement::PutFile { .. }
        | Statement::RemoveFile(_)
        | Statement::Refresh { .. }
        | Statement::Maintain { .. }
        | Statement::ExternalLineage { .. } => return Vec::new(),
    }]
}

#[deny(clippy::wildcard_enum_match_arm)]
fn account_events(statement: &PrincipalStatement) -> Vec<AuditEvent> {
    use lakeward_syntax::ast::PrincipalType::{Group, WorkspaceGroup};
    let (name, action, membership) = match statement {
        PrincipalStatement::Create { kind: Group | WorkspaceGroup, name, members, .. } => {
            (name, Some("createGroup"), Some(("addPrincipalToGroup", members)))
        }
        PrincipalStatement::Create { name, .. } => (name, Some("add"), None),
        PrincipalStatement::Drop { kind: Group | WorkspaceGroup, name, .. } => (name, Some("removeGroup"), None),
        PrincipalStatement::Drop { name, .. } => (name, Some("delete"), None),
        PrincipalStatement::SetActive { name, is_active, .. } => {
            (name, Some(if *is_active { "activateUser" } else { "deactivateUser" }), None)
        }
        PrincipalStatement::SetDisplayName { name, .. } => (name, Some("updateUser"), None),
        PrincipalStatement::AddMembers { group, members } => (group, None, Some(("addPrincipalToGroup", members))),
        PrincipalStatement::DropMembers { group, members } => {
            (group, None, Some(("removePrincipalFromGroup", members)))
        }
    };
    let event = |action, member| {
        AuditEvent::new(AuditAction::Account, Kind::Metastore, [name.text.as_str()]).and([action, member])
    };
    let members = membership
        .into_iter()
        .flat_map(|(action, members)| members.users.iter().chain(&members.groups).map(move |member| (action, member)));
    action
        .map(|action| event(action, ""))
        .into_iter()
        .chain(members.map(|(action, member)| event(action, &member.text)))
        .collect()
}
