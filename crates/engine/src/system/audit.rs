//! `system.access.audit`: the audit log in Databricks' names and shape.

use lakeward_catalog::{Kind, SecurableId, seeded_uuid};
use lakeward_types::{Error, Result, Row, Value};
use serde_json::json;

use super::{ACCOUNT_ID, BuiltInTable, SystemTableScan, WORKSPACE_ID};
use crate::result_table::{row, string_map};
use crate::state::AuditAction;

/// The part of an action's name that stands for the kind of object.
fn subject(kind: Kind) -> String {
    match kind {
        Kind::GovernedTag => "TagPolicy".to_string(),
        Kind::ServiceCredential => "Credential".to_string(),
        Kind::Model => "RegisteredModel".to_string(),
        Kind::Function => "Function".to_string(),
        _ => kind.title().replace(' ', ""),
    }
}

/// The action's name and the request's parameters.
pub fn request<'a>(
    audit_action: AuditAction,
    kind: Kind,
    name: &str,
    rest: &[&'a str],
) -> (String, Vec<(&'a str, String)>) {
    let first = rest.first().copied().unwrap_or_default();
    let named = (if kind.container().is_some() { "full_name_arg" } else { "name_arg" }, name.to_string());
    let securable = || {
        vec![
            ("securable_type", kind.object_type().to_lowercase().replace(' ', "_")),
            ("securable_full_name", name.to_string()),
        ]
    };
    let (action, mut parameters) = match audit_action {
        AuditAction::Get => (format!("get{}", subject(kind)), vec![named]),
        AuditAction::Delete => (format!("delete{}", subject(kind)), vec![named]),
        AuditAction::Undelete => (format!("restore{}", subject(kind)), vec![named]),
        AuditAction::Update if kind.is_relation() => {
            ("updateTables".to_string(), vec![named, ("owner", first.to_string())])
        }
        AuditAction::Update => (format!("update{}", subject(kind)), vec![named, ("owner", first.to_string())]),
        AuditAction::Create => {
            let keys: &[_] =
                if kind == Kind::Schema { &["name", "catalog_name"] } else { &["name", "schema_name", "catalog_name"] };
            let parts = keys.iter().copied().zip(name.rsplit('.').map(String::from));
            let detail = (if kind.is_relation() { "table_type" } else { "credential_name" }, first.to_string());
            (format!("create{}", subject(kind)), parts.chain([detail]).chain(kind.container().map(|_| named)).collect())
        }
        AuditAction::GetGrants => ("getPermissions".to_string(), securable()),
        AuditAction::Grant | AuditAction::Revoke => {
            let privileges: Vec<_> = rest.iter().skip(1).map(|words| words.replace(' ', "_")).collect();
            let change = if audit_action == AuditAction::Grant { "add" } else { "remove" };
            let changes = json!([{ "principal": first, change: privileges }]);
            let action = if kind == Kind::Share { "updateSharePermissions" } else { "updatePermissions" };
            (action.to_string(), [securable(), vec![("changes", changes.to_string())]].concat())
        }
        AuditAction::SetTags | AuditAction::UnsetTags => {
            let tags = rest.get(1..).unwrap_or_default();
            let added: Vec<_> = tags.chunks(2).map(|pair| json!({ "key": pair[0], "value": pair.get(1) })).collect();
            let changes = if audit_action == AuditAction::SetTags {
                json!({ "add_tags": added })
            } else {
                json!({ "remove": tags })
            };
            let action =
                if first.is_empty() { "UpdateTagSecurableAssignments" } else { "UpdateTagSubentityAssignments" };
            (
                action.to_string(),
                [securable(), vec![("subentity_name", first.to_string()), ("changes", changes.to_string())]].concat(),
            )
        }
        AuditAction::CreatePolicy | AuditAction::DeletePolicy => {
            let action = if audit_action == AuditAction::CreatePolicy { "createPolicy" } else { "deletePolicy" };
            (action.to_string(), [vec![("name", first.to_string())], securable()].concat())
        }
        AuditAction::Other => {
            let parameters = rest.chunks_exact(2).skip(1).map(|pair| (pair[0], pair[1].to_string()));
            (rest.get(1).copied().unwrap_or_default().to_string(), parameters.collect())
        }
        AuditAction::Account => match rest.get(1).copied().unwrap_or_default() {
            "" if !first.ends_with("Group") => (first.to_string(), vec![("targetUserName", name.to_string())]),
            member => {
                (first.to_string(), vec![("targetGroupName", name.to_string()), ("targetUserName", member.to_string())])
            }
        },
    };
    parameters.retain(|(_, value)| !value.is_empty());
    parameters.extend([("workspace_id", WORKSPACE_ID.to_string()), ("metastore_id", SecurableId::METASTORE.uuid())]);
    (action, parameters)
}

/// The HTTP status with which Databricks' services report this failure.
pub fn http_status(error: &Error) -> u16 {
    match error.class {
        class if class.sqlstate == "42501" => 403,
        class if ["NOT_FOUND", "NO_SUCH", "DOES_NOT_EXIST"].iter().any(|words| class.name.contains(words)) => 404,
        _ => 400,
    }
}

/// The definition of `system.access.audit`.
pub fn table() -> BuiltInTable {
    let columns = "account_id, workspace_id, version, event_time: TIMESTAMP, event_date: DATE, source_ip_address, user_agent, \
        session_id, user_identity: STRUCT<email:STRING,subject_name:STRING>, service_name, action_name, request_id, \
        request_params: MAP<STRING,STRING>, response: STRUCT<status_code:INT,error_message:STRING,result:STRING>, \
        audit_level, event_id, identity_metadata: STRUCT<run_by:STRING,run_as:STRING>";
    BuiltInTable::new("access", "audit", columns, rows)
}

fn rows(scan: &SystemTableScan) -> Result<()> {
    let (log, actions) = (&scan.context.statement.activity.audit, scan.filter_values(|column| column == "action_name"));
    let fields =
        |names: &[&str], values: Row| Value::Struct(names.iter().map(ToString::to_string).zip(values).collect());
    for (number, (entry, words, failure)) in (0_u64..).zip(log.iter()) {
        let (action, parameters) = request(entry.action, entry.kind, words[0], &words[1..]);
        if actions.as_ref().is_some_and(|wanted| !wanted.contains(action.as_str())) {
            continue;
        }
        let service = match (entry.action, entry.kind) {
            (AuditAction::Account, _) => "accounts",
            (AuditAction::Other, _) => words.get(1).copied().unwrap_or_default(),
            (_, Kind::GovernedTag | Kind::AllGovernedTags) => "tagging",
            _ => "unityCatalog",
        };
        let (user, id) = (&scan.metastore.directory[entry.user].name, seeded_uuid(1 << 40 | number));
        let identity = fields(&["email", "subject_name"], row![user, Value::Null]);
        let response = fields(
            &["status_code", "error_message", "result"],
            row![i64::from(failure.map_or(200, http_status)), failure.map(|error| &error.message), Value::Null],
        );
        let first = row![
            ACCOUNT_ID,
            WORKSPACE_ID,
            "2.0",
            entry.at,
            entry.at.date(),
            Value::Null,
            "Lakeward",
            Value::Null,
            identity
        ];
        let last = row![
            service,
            action,
            &id,
            string_map(parameters),
            response,
            "ACCOUNT_LEVEL",
            id,
            fields(&["run_by", "run_as"], row![user, user])
        ];
        if !(scan.sink)([first, last].concat())? {
            break;
        }
    }
    Ok(())
}
