//! The table of routes: what a route is, and finding the one for a request.

use std::collections::BTreeMap;
use std::io;

use hyper::Method;
use lakeward_types::{Error, Result};
use percent_encoding::percent_decode_str;

use crate::http::{Reply, Request};
use crate::rest::Call;
use crate::{Service, class};

/// Databricks' APIs that Lakeward has some or none of, by the first segment of their paths. A route in one of these
/// that is not in the table is not emulated. Any other does not exist.
const DATABRICKS_APIS: &str = "accounts agents alerts apps bundle clean-rooms clusters data-quality data-sharing \
    database dbfs feature-store genie git-credentials global-init-scripts identity instance-pools instance-profiles \
    ip-access-lists jobs lakeview libraries lineage-tracking marketplace-consumer marketplace-provider mlflow \
    notification-destinations online-tables permissions pipelines policies policy-families postgres preview repos rfa \
    secrets serving-endpoints settings sql token token-management unity-catalog vector-search workspace workspace-conf \
    commands contexts entity-tag-assignments";

type SignedInHandler = Box<dyn Fn(&mut Call) -> Result<Reply> + Send + Sync>;

pub enum Handler {
    /// It needs no token.
    Public(fn(&Service, &Request) -> Result<Reply>),
    SignedIn(SignedInHandler),
}

/// When a request adds an event of its own to the audit log.
pub enum Audit {
    /// With this service and action, since its statements add none.
    Always(&'static str, String),
    /// If none of its statements did, as when it is refused before it has run one.
    UnlessAudited,
    Never,
}

/// One method on one path. In the path, `{name}` stands for a segment and `{*name}` for all the rest.
pub struct Route {
    pub method: Method,
    pub path: String,
    pub handler: Handler,
    /// Whether it runs as one atomic change.
    pub is_change: bool,
    /// Whether its body is a file, and not JSON.
    pub takes_file: bool,
    pub audit: Audit,
}

impl Route {
    /// A route that needs a token. Unless its method is `GET` or `HEAD`, it runs as one atomic change.
    pub fn new(
        method: Method,
        path: impl Into<String>,
        handler: impl Fn(&mut Call) -> Result<Reply> + Send + Sync + 'static,
    ) -> Self {
        let (is_change, handler) = (!method.is_safe(), Handler::SignedIn(Box::new(handler)));
        Self { method, path: path.into(), handler, is_change, takes_file: false, audit: Audit::UnlessAudited }
    }

    /// A route that needs no token.
    pub fn public(method: Method, path: &str, handler: fn(&Service, &Request) -> Result<Reply>) -> Self {
        let handler = Handler::Public(handler);
        Self { method, path: path.into(), handler, is_change: false, takes_file: false, audit: Audit::UnlessAudited }
    }

    /// The same route, which does not make writers wait for it.
    pub fn not_atomic(self) -> Self {
        Self { is_change: false, ..self }
    }

    pub fn taking_file(self) -> Self {
        Self { takes_file: true, ..self }
    }

    pub fn audited(self, service: &'static str, action: impl Into<String>) -> Self {
        Self { audit: Audit::Always(service, action.into()), ..self }
    }

    /// The same route, for one that only asks about the server, the caller or a statement.
    pub fn not_audited(self) -> Self {
        Self { audit: Audit::Never, ..self }
    }

    pub fn needs_token(&self) -> bool {
        matches!(self.handler, Handler::SignedIn(_))
    }
}

/// The routes, with an index of their paths.
pub struct Router {
    pub routes: Vec<Route>,
    by_path: matchit::Router<Vec<usize>>,
}

/// The position of a route, and the values of the names in its path.
pub struct Match {
    pub route: usize,
    pub parameters: BTreeMap<String, String>,
}

impl Router {
    pub fn new(routes: Vec<Route>) -> io::Result<Self> {
        let mut positions = BTreeMap::<_, Vec<_>>::new();
        routes
            .iter()
            .enumerate()
            .for_each(|(at, route)| positions.entry(plain_path(&route.path)).or_default().push(at));
        let mut by_path = matchit::Router::new();
        for (path, positions) in positions {
            by_path.insert(path, positions).map_err(io::Error::other)?;
        }
        Ok(Self { routes, by_path })
    }

    pub fn find(&self, request: &Request) -> Result<Match> {
        let path = plain_path(&request.path);
        let found = self.by_path.at(&path).ok().and_then(|found| {
            Some((*found.value.iter().find(|at| self.routes[**at].method == request.method)?, found.params))
        });
        let Some((route, parameters)) = found else { return Err(no_route(request, &path)) };
        let decoded = parameters.iter().map(|(name, value)| match percent_decode_str(value).decode_utf8() {
            Ok(value) => Ok((name.to_string(), value.into_owned())),
            Err(_) => Err(class::MALFORMED_REQUEST.error("The path is not valid UTF-8.")),
        });
        Ok(Match { route, parameters: decoded.collect::<Result<_>>()? })
    }
}

/// A path without what clients vary: a prefix, the version of the API, and a slash at the end.
fn plain_path(path: &str) -> String {
    let start = ["/api/", "/oidc/", "/.well-known/"].iter().filter_map(|root| path.find(root)).min();
    let path = path[start.unwrap_or(0)..].trim_end_matches('/');
    match path.strip_prefix("/api/").and_then(|rest| rest.split_once('/')) {
        Some((version, rest)) if version.parse::<f32>().is_ok() => format!("/api/{rest}"),
        _ => path.to_string(),
    }
}

/// Terraform takes a 404 to mean that something was deleted, so a route that Databricks may have is never one.
pub fn no_route(request: &Request, plain_path: &str) -> Error {
    let (api, described) = (plain_path.split('/').nth(2), request.description());
    match DATABRICKS_APIS.split_whitespace().find(|known| Some(*known) == api) {
        Some(api) => Error::not_emulated(format!("this part of the {api} API: {described}")),
        None => class::ENDPOINT_NOT_FOUND.error(format!("No API found for '{described}'.")),
    }
}
