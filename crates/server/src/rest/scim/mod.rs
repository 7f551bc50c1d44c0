//! Users, service principals and groups, through SCIM. The workspace's API and the account's serve one directory, and
//! differ in their groups: only an account group can be granted anything in Unity Catalog.

mod changes;
mod filter;
mod patch;

use hyper::Method;
use lakeward_catalog::{Directory, Principal, PrincipalId, PrincipalKind, Role};
use lakeward_engine::MetastoreSnapshot;
use lakeward_types::Result;
use serde_json::{Value, json};

use super::Call;
use super::body::merged;
use super::workspace::{check_account, current_id};
use crate::class;
use crate::http::Reply;
use crate::router::Route;
use filter::Filter;

const SCHEMA: &str = "urn:ietf:params:scim:schemas:core:2.0";
const LARGEST_PAGE: usize = 10_000;
const KNOWN_FIELDS: [&str; 9] =
    ["userName", "applicationId", "displayName", "active", "members", "groups", "roles", "entitlements", "externalId"];
/// What a user who is no admin sees in the workspace's listings.
const PUBLIC_FIELDS: [&str; 6] = ["schemas", "id", "userName", "applicationId", "displayName", "meta"];

/// One of the six collections: the users, service principals or groups, of the workspace or of the account.
#[derive(Clone, Copy)]
struct Collection {
    /// The kind of principal that it creates.
    kind: PrincipalKind,
    is_account: bool,
}

pub fn routes() -> Vec<Route> {
    let mut routes = vec![Route::new(Method::GET, "/api/2.0/preview/scim/v2/Me", me).not_audited()];
    for (root, is_account) in [("/api/2.0/preview/scim/v2", false), ("/api/2.0/accounts/{account}/scim/v2", true)] {
        let group = if is_account { PrincipalKind::Group } else { PrincipalKind::WorkspaceGroup };
        for kind in [PrincipalKind::User, PrincipalKind::ServicePrincipal, group] {
            let (collection, name) = (Collection { kind, is_account }, resource_type(kind));
            let (all, one) = (format!("{root}/{name}s"), format!("{root}/{name}s/{{id}}"));
            routes.extend([
                Route::new(Method::GET, &all, move |call| collection.list(call))
                    .audited("accounts", format!("list{name}s")),
                Route::new(Method::GET, &one, move |call| collection.get(call))
                    .audited("accounts", format!("get{name}")),
                Route::new(Method::POST, &all, move |call| collection.create(call)),
                Route::new(Method::PUT, &one, move |call| collection.replace(call))
                    .audited("accounts", format!("update{name}")),
                Route::new(Method::PATCH, &one, move |call| collection.patch(call))
                    .audited("accounts", format!("update{name}")),
                Route::new(Method::DELETE, &one, move |call| collection.delete(call)),
            ]);
        }
    }
    routes
}

fn resource_type(kind: PrincipalKind) -> &'static str {
    match kind {
        PrincipalKind::User => "User",
        PrincipalKind::ServicePrincipal => "ServicePrincipal",
        PrincipalKind::Group | PrincipalKind::WorkspaceGroup => "Group",
    }
}

/// The principal with this id, which must be of one of these kinds.
pub fn find<'a>(directory: &'a Directory, id: &str, kinds: &[PrincipalKind]) -> Result<&'a Principal> {
    let found = id.parse().ok().and_then(|number| directory.with_number(number)).map(|id| &directory[id]);
    found.filter(|principal| kinds.contains(&principal.kind)).ok_or_else(|| {
        let noun = if let [kind] | [kind, _] = kinds { resource_type(*kind) } else { "Principal" };
        class::RESOURCE_DOES_NOT_EXIST.error(format!("{noun} with id {id} was not found."))
    })
}

/// The principal of any kind that a body refers to by its id, which is a number or a text.
pub fn find_by_id<'a>(directory: &'a Directory, id: &Value) -> Result<&'a Principal> {
    use PrincipalKind::*;
    find(directory, &plain_text(id), &[User, ServicePrincipal, Group, WorkspaceGroup])
        .map_err(|error| class::invalid(error.message))
}

/// A value as text, without the quotes of a string.
fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The items of a field that has several values, each as an object. Clients also send one item alone, and bare values.
fn items(value: Value) -> Vec<Value> {
    let all = match value {
        Value::Null => Vec::new(),
        Value::Array(all) => all,
        one => vec![one],
    };
    all.into_iter().map(|item| if item.is_object() { item } else { json!({ "value": item }) }).collect()
}

/// A field's name in its usual spelling. SCIM ignores case, and allows the name of the schema in front.
fn field_name(written: &str) -> &str {
    let has_schema = written.get(..SCHEMA.len()).is_some_and(|start| start.eq_ignore_ascii_case(SCHEMA));
    let name = written.rsplit_once(':').filter(|_| has_schema).map_or(written, |(_, name)| name);
    KNOWN_FIELDS.into_iter().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name)
}

fn me(call: &mut Call) -> Result<Reply> {
    let metastore = call.session.metastore();
    let id = metastore.directory.require(&call.caller.user)?;
    let mut described = render(&metastore, id, false);
    described["userName"] = call.caller.user.as_str().into();
    Ok(Reply::json(described).with_header("x-databricks-org-id", &current_id(&metastore).to_string()))
}

impl Collection {
    /// The kinds that it lists. A workspace also lists the account's groups, since all of them are assigned to it.
    fn kinds(self) -> Vec<PrincipalKind> {
        [self.kind]
            .into_iter()
            .chain((self.kind == PrincipalKind::WorkspaceGroup).then_some(PrincipalKind::Group))
            .collect()
    }

    fn require_admin(self, call: &mut Call) -> Result<()> {
        check_account(call)?;
        call.session.require_role(if self.is_account { Role::AccountAdmin } else { Role::WorkspaceAdmin })
    }

    /// The principal in the path, which only an admin may look up.
    fn in_path(self, call: &mut Call) -> Result<Principal> {
        self.require_admin(call)?;
        find(&call.session.metastore().directory, call.path("id"), &self.kinds()).cloned()
    }

    fn reply(self, call: &Call, id: PrincipalId) -> Reply {
        Reply::json(render(&call.session.metastore(), id, self.is_account))
    }

    fn get(self, call: &mut Call) -> Result<Reply> {
        self.in_path(call).map(|principal| self.reply(call, principal.id()))
    }

    fn list(self, call: &mut Call) -> Result<Reply> {
        let is_admin =
            if self.is_account { self.require_admin(call).map(|()| true)? } else { self.require_admin(call).is_ok() };
        let (metastore, kinds) = (call.session.metastore(), self.kinds());
        let shown = |id| {
            let mut described = render(&metastore, id, self.is_account);
            described
                .as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|key, _| is_admin || PUBLIC_FIELDS.contains(&&**key)));
            described
        };
        let mut ids =
            Vec::from_iter(metastore.directory.all().filter(|id| kinds.contains(&metastore.directory[*id].kind)));
        if let Some(filter) = call.query("filter").map(|text| Filter::parse(&text)).transpose()? {
            ids.retain(|id| filter.matches(&shown(*id)));
        }
        if call.query("sortOrder").is_some_and(|order| order.eq_ignore_ascii_case("descending")) {
            ids.reverse();
        }
        let start = call.query_count("startIndex")?.unwrap_or(1).max(1);
        let count = call.query_count("count")?.unwrap_or(LARGEST_PAGE).min(LARGEST_PAGE);
        let page = Vec::from_iter(ids.iter().copied().skip(start - 1).take(count).map(shown));
        Ok(Reply::json(json!({
            "schemas": ["urn:ietf:params:scim:api:messages:2.0:ListResponse"],
            "totalResults": ids.len(), "startIndex": start, "itemsPerPage": page.len(), "Resources": page,
        })))
    }
}

/// A principal as SCIM describes it. The account does not know the workspace's own groups.
fn render(metastore: &MetastoreSnapshot, id: PrincipalId, is_account: bool) -> Value {
    let (directory, principal) = (&metastore.directory, &metastore.directory[id]);
    let references = |ids: &[PrincipalId], membership: Option<&str>| {
        let known = ids
            .iter()
            .map(|id| &directory[*id])
            .filter(|other| !is_account || other.kind != PrincipalKind::WorkspaceGroup);
        Vec::from_iter(known.map(|other| {
            let (number, display) = (other.id().number(), other.display_name.as_ref().unwrap_or(&other.name));
            json!({ "value": number.to_string(), "display": display, "$ref": format!("{}s/{number}", resource_type(other.kind)), "type": membership })
        }))
    };
    let mut fields = (*metastore.attributes_of(id)).clone();
    let own = match principal.kind {
        PrincipalKind::User => {
            fields.entry("displayName").or_insert_with(|| json!(principal.name));
            fields
                .entry("emails")
                .or_insert_with(|| json!([{ "value": principal.name, "type": "work", "primary": true }]));
            let roles = (is_account && id == PrincipalId::ADMIN).then(|| json!([{ "value": changes::ACCOUNT_ADMIN }]));
            fields.extend(roles.map(|roles| ("roles".to_string(), roles)));
            json!({ "userName": principal.name, "active": !principal.is_deactivated })
        }
        PrincipalKind::ServicePrincipal => {
            json!({ "applicationId": principal.name, "displayName": principal.display_name, "active": !principal.is_deactivated })
        }
        kind => json!({
            "displayName": principal.name, "members": references(principal.members(), None),
            "meta": { "resourceType": if kind == PrincipalKind::Group { "Group" } else { "WorkspaceGroup" } },
        }),
    };
    fields.extend([
        ("schemas".to_string(), json!([format!("{SCHEMA}:{}", resource_type(principal.kind))])),
        ("id".to_string(), json!(id.number().to_string())),
        ("groups".to_string(), json!(references(principal.groups(), Some("direct")))),
    ]);
    merged(fields, own)
}
