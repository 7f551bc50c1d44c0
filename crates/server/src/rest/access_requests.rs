//! Requests for access, and the destinations that they go to. Nothing is sent: a request waits in `SHOW REQUESTS`.

use hyper::Method;
use lakeward_engine::typed::Described;
use lakeward_syntax::ast::{Ident, Object, RequestStatement, Statement};
use lakeward_types::Result;
use serde_json::{Value, json};

use super::body::Body;
use super::{Call, UNITY_CATALOG, names, scim};
use crate::class::invalid;
use crate::http::Reply;
use crate::router::Route;

/// Databricks' limit on the securables in one request.
const MOST_SECURABLES: usize = 30;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::PATCH, "/api/3.0/rfa/destinations", set_destinations)
            .audited(UNITY_CATALOG, "updateAccessRequestDestinations"),
        Route::new(Method::GET, "/api/3.0/rfa/destinations/{type}/{name}", |call| {
            destinations(call, &call.securable()?).map(Reply::json)
        })
        .audited(UNITY_CATALOG, "getAccessRequestDestinations"),
        Route::new(Method::POST, "/api/3.0/rfa/requests", request_access)
            .audited(UNITY_CATALOG, "batchCreateAccessRequests"),
    ]
}

fn take_securable(body: &mut Body) -> Result<Object> {
    let mut securable: Body = body.require("securable")?;
    names::securable(&securable.require::<String>("type")?, &securable.require::<String>("full_name")?)
}

fn securable_json(object: &Object) -> Value {
    json!({ "type": names::type_name(object.kind), "full_name": names::full_name(object) })
}

fn destinations(call: &mut Call, object: &Object) -> Result<Value> {
    let (source, set) = call.session.destinations(object)?.unzip();
    Ok(json!({
        "securable": securable_json(object), "securable_type": names::type_name(object.kind),
        "full_name": names::full_name(object), "destination_source_securable": source.as_ref().map(securable_json),
        "destinations": set.as_ref().and_then(|set| set.get("destinations")), "are_any_destinations_hidden": false,
    }))
}

fn set_destinations(call: &mut Call) -> Result<Reply> {
    let object = take_securable(&mut call.body)?;
    let given = Some(call.body.take_or_default::<Vec<serde_json::Map<String, Value>>>("destinations")?);
    let mut kept =
        Body([("destinations".to_string(), json!(given.filter(|all| !all.is_empty())))].into_iter().collect());
    call.session.set_attributes(&Described::Destinations(object.clone()), &kept.take_attributes()?)?;
    destinations(call, &object).map(Reply::json)
}

fn request_access(call: &mut Call) -> Result<Reply> {
    let (mut responses, mut count) = (Vec::new(), 0);
    for mut request in call.body.take_list::<Body>("requests")? {
        let (behalf_of, mut found) = (request.take::<Value>("behalf_of")?, Vec::new());
        let comment = request.take_text("comment")?;
        let metastore = call.session.metastore();
        let holder = behalf_of.as_ref().map(|principal| scim::find_by_id(&metastore.directory, &principal["id"]));
        let holder = holder.transpose()?.map_or(&call.caller.user, |principal| &principal.name).clone();
        for mut wish in request.take_or_default::<Vec<Body>>("securable_permissions")? {
            count += 1;
            if count > MOST_SECURABLES {
                return Err(invalid(format!("One call can ask for access to at most {MOST_SECURABLES} securables.")));
            }
            let (object, privileges) =
                (take_securable(&mut wish)?, wish.take_or_default::<Vec<String>>("permissions")?);
            found.push(destinations(call, &object)?);
            let privileges = privileges.iter().map(|name| Ident::new(name.to_uppercase())).collect();
            let (principal, comment) = (Some(Ident::new(&holder)), comment.clone());
            call.run(Statement::Request(RequestStatement::Create { privileges, on: object, principal, comment }))?;
        }
        responses.push(json!({ "behalf_of": behalf_of, "request_destinations": found }));
    }
    Ok(Reply::json(json!({ "responses": responses })))
}
