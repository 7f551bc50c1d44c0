//! Requests and replies as the handlers see them, and errors in Databricks' formats.

use hyper::body::Bytes;
use hyper::header::{AUTHORIZATION, AsHeaderName, CONTENT_TYPE, HOST, HeaderName, HeaderValue};
use hyper::{HeaderMap, Method};
use lakeward_engine::typed::{http_status, without_tokens};
use lakeward_types::{Class, Error};
use serde_json::{Value, json};

use crate::class;

pub const THRIFT_CONTENT_TYPE: &str = "application/x-thrift";

/// A request. Its body is empty until it has been admitted.
pub struct Request {
    pub method: Method,
    /// As it was sent, with its percent escapes.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub is_tls: bool,
}

impl Request {
    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The token in its `Authorization` header.
    pub fn bearer_token(&self) -> Option<&str> {
        let (scheme, token) = self.header(AUTHORIZATION)?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("Bearer").then(|| token.trim())
    }

    /// The server's URL, as the client wrote it.
    pub fn base_url(&self) -> String {
        format!("{}://{}", if self.is_tls { "https" } else { "http" }, self.header(HOST).unwrap_or_default())
    }

    /// The method and the path, for a message or a log. A token that was put in the path by mistake is left out.
    pub fn description(&self) -> String {
        format!("{} {}", self.method, without_tokens(&self.path))
    }

    pub fn is_thrift(&self) -> bool {
        self.method == Method::POST
            && self.header(CONTENT_TYPE).is_some_and(|kind| kind.starts_with(THRIFT_CONTENT_TYPE))
    }
}

/// A reply, with what the log is to say of it.
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub error: Option<Error>,
    /// The name of a Thrift call, which says more than its path.
    pub call_name: Option<String>,
}

impl Reply {
    pub fn bytes(content_type: &'static str, body: Vec<u8>) -> Self {
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(content_type))]);
        Self { status: 200, headers, body, error: None, call_name: None }
    }

    /// JSON without its null fields and empty lists, which Databricks leaves out and some clients cannot read.
    pub fn json(mut value: Value) -> Self {
        remove_empty_fields(&mut value);
        Self::bytes("application/json", value.to_string().into_bytes())
    }

    /// The reply to a change that has nothing to say.
    pub fn done() -> Self {
        Self::json(json!({}))
    }

    pub fn no_content() -> Self {
        Self { status: 204, ..Self::bytes("application/json", Vec::new()) }
    }

    /// Adds a header, without the characters that a header cannot hold.
    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        let printable: String = value.chars().filter(|character| matches!(character, ' '..='~')).collect();
        self.headers.extend(HeaderValue::try_from(printable).map(|value| (HeaderName::from_static(name), value)));
        self
    }

    /// The same reply, as that of a request which failed.
    pub fn failed(self, error: Error) -> Self {
        Self { status: status_and_code(&error).0, error: Some(error), ..self }
    }

    /// An error, in the format that the request's kind of client reads.
    pub fn refusal(request: &Request, error: Error) -> Self {
        let (status, code) = status_and_code(&error);
        let mut reply = Self::json(if request.path.contains("/scim/v2/") {
            let scim_type = match status {
                400 => "invalidValue",
                409 => "uniqueness",
                _ => "",
            };
            json!({
                "schemas": ["urn:ietf:params:scim:api:messages:2.0:Error"],
                "detail": error.message, "status": status.to_string(), "scimType": scim_type, "hint": error.hint,
            })
        } else {
            json!({ "error_code": code, "message": error.message, "hint": error.hint })
        });
        if request.is_thrift() {
            reply = reply.with_header("x-thriftserver-error-message", &error.message);
        }
        Self { status, error: Some(error), ..reply }
    }
}

pub fn remove_empty_fields(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null() && field.as_array().is_none_or(|items| !items.is_empty()));
            fields.values_mut().for_each(remove_empty_fields);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_empty_fields),
        _ => {}
    }
}

/// The HTTP status and the `error_code` of an error. A limit is never a 429 or a 503, which clients retry for minutes.
fn status_and_code(error: &Error) -> (u16, &'static str) {
    let name = error.class.name.split('.').next().unwrap_or_default();
    match (error.class, name, http_status(error)) {
        (class::UNAUTHENTICATED, ..) => (401, name),
        (class::ABORTED, ..) => (409, name),
        (class::PRECONDITION_FAILED, ..) => (412, name),
        (class::RANGE_NOT_SATISFIABLE, ..) => (416, name),
        (class::REQUEST_TOO_LARGE, ..) => (413, name),
        (class::INTERNAL_ERROR, ..) => (500, name),
        (Class::NOT_EMULATED, ..) => (501, name),
        (class::STORAGE_FAILED, ..) => (507, name),
        (_, "PRINCIPAL_ALREADY_EXISTS", _) => (409, "RESOURCE_ALREADY_EXISTS"),
        (_, "FILE_IN_STAGING_PATH_ALREADY_EXISTS" | "ALREADY_EXISTS", _) => (409, "ALREADY_EXISTS"),
        (_, "TABLE_OR_VIEW_ALREADY_EXISTS", status) => (status, "TABLE_ALREADY_EXISTS"),
        (_, "NO_SUCH_CATALOG_EXCEPTION", status) => (status, "CATALOG_DOES_NOT_EXIST"),
        (_, "SCHEMA_NOT_FOUND", status) => (status, "SCHEMA_DOES_NOT_EXIST"),
        (_, "TABLE_OR_VIEW_NOT_FOUND", status) => (status, "TABLE_DOES_NOT_EXIST"),
        (_, "PRINCIPAL_DOES_NOT_EXIST" | "ENDPOINT_NOT_FOUND", status) => (status, name),
        (_, _, 403) => (403, "PERMISSION_DENIED"),
        (_, _, 404) => (404, "RESOURCE_DOES_NOT_EXIST"),
        (_, _, status) => (status, name),
    }
}
