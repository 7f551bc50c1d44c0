//! Takes a request to whatever answers it: a page, a Thrift call, or a route's handler in a session of the caller.

use std::collections::BTreeMap;
use std::sync::Arc;

use lakeward_engine::Session;
use lakeward_engine::typed::{LARGEST_FILE, without_tokens};
use lakeward_types::Result;
use percent_encoding::percent_decode_str;

use crate::admission::Caller;
use crate::http::{Reply, Request};
use crate::rest::Call;
use crate::router::{Audit, Handler, Match, Route, no_route};
use crate::{Service, class, limits, thrift};

/// A request that may send its body.
pub struct Admitted {
    target: Target,
    pub most_body_bytes: usize,
}

/// What is to answer a request.
enum Target {
    Page,
    Api {
        caller: Option<Caller>,
        /// None for a Thrift call.
        found: Option<Match>,
    },
}

impl Service {
    /// Decides on a request by its head alone. It also gives the user, if there is one, for the log.
    pub(crate) fn admit(&self, request: &Request) -> (Option<String>, Result<Admitted>) {
        if let Err(error) = self.check_host_and_origin(request) {
            return (None, Err(error));
        }
        if let Some(explorer) = self.explorer.as_ref().filter(|explorer| explorer.has_page(request)) {
            let user = explorer.signed_in(self, request).map(|(_, user)| user);
            let most_body_bytes = if user.is_some() { limits::BODY_BYTES } else { limits::ANONYMOUS_BODY_BYTES };
            return (user, Ok(Admitted { target: Target::Page, most_body_bytes }));
        }
        let found = (!request.is_thrift()).then(|| self.router.find(request)).transpose();
        let route = found.as_ref().ok().and_then(|found| Some(&self.router.routes[found.as_ref()?.route]));
        let (caller, most_body_bytes) = match route {
            Some(route) if !route.needs_token() => (Ok(None), limits::ANONYMOUS_BODY_BYTES),
            Some(route) if route.takes_file => (self.authenticate(request).map(Some), LARGEST_FILE as usize),
            _ => (self.authenticate(request).map(Some), limits::BODY_BYTES),
        };
        let user = caller.as_ref().ok().and_then(|caller| Some(caller.as_ref()?.user.clone()));
        (
            user,
            caller.and_then(|caller| Ok(Admitted { target: Target::Api { caller, found: found? }, most_body_bytes })),
        )
    }

    /// Answers a request whose body has been read.
    pub(crate) fn handle(self: Arc<Self>, request: &Request, admitted: Admitted) -> Reply {
        match (admitted.target, &self.explorer) {
            (Target::Api { caller, found }, _) => self.handle_api(request, caller, found),
            (Target::Page, Some(explorer)) => explorer.answer(&self, request),
            (Target::Page, None) => Reply::refusal(request, no_route(request, "")),
        }
    }

    fn handle_api(self: Arc<Self>, request: &Request, caller: Option<Caller>, found: Option<Match>) -> Reply {
        // The token is checked again, since it may have been revoked while the body was on its way.
        let caller = caller.map(|_| self.authenticate(request)).transpose();
        let route = found.map(|found| (&self.router.routes[found.route], found.parameters));
        let result = caller.and_then(|caller| match (caller, route) {
            (_, Some((Route { handler: Handler::Public(handler), .. }, _))) => handler(&self, request),
            (Some(caller), Some((route @ Route { handler: Handler::SignedIn(handler), .. }, parameters))) => {
                let run = |session: &mut Session| {
                    let call = Call::new(&self, &caller, request, &parameters, session, !route.takes_file);
                    let result = call.and_then(|mut call| handler(&mut call));
                    audit(session, route, request, result)
                };
                let mut session = self.session_of(&caller)?;
                if route.is_change { session.atomically(run) } else { run(&mut session) }
            }
            (Some(caller), None) => thrift::answer(&self, &caller, &request.body),
            (None, _) => Err(class::internal("a request was admitted without a token")),
        });
        result.unwrap_or_else(|error| Reply::refusal(request, error))
    }
}

/// Adds a request to the audit log, if its route asks for that.
fn audit(session: &Session, route: &Route, request: &Request, result: Result<Reply>) -> Result<Reply> {
    let (service, action) = match &route.audit {
        Audit::Always(service, action) => (*service, action.as_str()),
        Audit::UnlessAudited if !session.is_audited() => ("lakeward", "apiRequest"),
        Audit::UnlessAudited | Audit::Never => return result,
    };
    let path = without_tokens(&percent_decode_str(&request.path).decode_utf8_lossy());
    let is_wanted = |(key, _): &&(String, String)| key.ends_with("name");
    let query = request.query.iter().filter(is_wanted).map(|(key, value)| (key.as_str(), value.as_str()));
    let parameters =
        Vec::from_iter(BTreeMap::from_iter(query.chain([("method", request.method.as_str()), ("path", &*path)])));
    let recorded = session.audit(service, action, &parameters, result.as_ref().err());
    result.and_then(|reply| recorded.map(|()| reply))
}
