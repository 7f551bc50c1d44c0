//! Databricks' REST API, its SQL warehouse protocol and the explorer's pages, served from a Lakeward database. It knows
//! no access rule: each request becomes statements or typed reads, in a session that is confined to its token's user.
//!
//! Follow `PATCH /api/2.1/unity-catalog/permissions/table/shop.core.orders`:
//!
//! 1. `transport` accepts the connection, with or without TLS, and `admission` checks the host, origin and token.
//! 2. `router` finds the route, opens a session, and runs the handler as one atomic change.
//! 3. The handler in `rest::grants` turns the body into `GRANT` and `REVOKE` statements, which the engine decides.
//! 4. If there is a [`DataFolder`], the engine saves the change there before anyone can see it.
//!
//! SQL arrives through `rest::statements` or `thrift`, and both run it in the `warehouse`. A browser's requests go to
//! the `explorer`.
//!
//! Nothing here is a stable API. The routes are.

mod admission;
mod certificate;
mod class;
mod data_folder;
mod dispatch;
mod explorer;
mod http;
mod like;
mod limits;
mod private;
mod rest;
mod router;
mod thrift;
mod transport;
mod warehouse;

use std::collections::HashMap;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use lakeward_catalog::PrincipalId;
use lakeward_engine::typed::{Attribution, TokenId};
use lakeward_engine::{Database, Session};
use lakeward_types::Error;
use parking_lot::Mutex;

pub use admission::create_admin_token;
pub use data_folder::DataFolder;
pub use explorer::sign_in_link;
pub use lakeward_engine::typed::ACCOUNT_ID;
pub use private::PrivateServer;
pub use rest::WAREHOUSE_ID;
pub use warehouse::{TextParameter, cast_parameters};

/// How a server is to run.
pub struct Settings {
    pub address: SocketAddr,
    /// The names that clients may call it by, besides `localhost` and any IP address.
    pub host_names: Vec<String>,
    /// A token of the admin that works only while this server runs.
    pub admin_token: Option<String>,
    pub log: Box<dyn Fn(&LogEntry) + Send + Sync>,
}

/// One request that was answered, or one SQL statement that failed. Its texts come from clients, unescaped.
pub struct LogEntry<'a> {
    /// None if the request had no valid token.
    pub user: Option<&'a str>,
    /// The method and the path, or the name of the Thrift call.
    pub request: &'a str,
    /// The HTTP status. A statement has none.
    pub status: Option<u16>,
    pub elapsed: Duration,
    pub error: Option<&'a Error>,
}

/// A server that is listening. It answers once it is [run](Self::run).
pub struct Server {
    listener: TcpListener,
    certificate: certificate::Certificate,
    service: Arc<Service>,
}

/// What all requests share.
struct Service {
    database: Database,
    host_names: Vec<String>,
    /// The tokens that work only while this server runs, each with its holder. The database does not know them.
    temporary_tokens: Mutex<HashMap<TokenId, String>>,
    /// The script that the requests come from, if the server is for one.
    attribution: Option<Attribution>,
    log: Box<dyn Fn(&LogEntry) + Send + Sync>,
    router: router::Router,
    warehouse: warehouse::Warehouse,
    /// A [`PrivateServer`] has no pages.
    explorer: Option<explorer::Explorer>,
}

impl Service {
    /// A session that is confined to a caller.
    fn session_of(&self, caller: &admission::Caller) -> lakeward_types::Result<Session> {
        let mut session = self.database.confined_session(&caller.user)?;
        self.attribution.iter().for_each(|attribution| session.work_for(attribution));
        Ok(session)
    }
}

impl Server {
    /// Starts to listen, and makes a certificate.
    pub fn bind(database: Database, settings: Settings) -> io::Result<Self> {
        let explorer = explorer::Explorer::new(&database)?;
        Self::bind_for(None, Some(explorer), database, settings)
    }

    fn bind_for(
        attribution: Option<Attribution>,
        explorer: Option<explorer::Explorer>,
        database: Database,
        settings: Settings,
    ) -> io::Result<Self> {
        let Settings { address, host_names, admin_token, log } = settings;
        let listener = TcpListener::bind(address)?;
        let certificate = certificate::Certificate::new(address.ip(), &host_names)?;
        let admin_token = admin_token.map(|token| (TokenId::of(&token), PrincipalId::ADMIN_NAME.to_string()));
        let (temporary_tokens, router) =
            (Mutex::new(admin_token.into_iter().collect()), router::Router::new(rest::routes())?);
        let warehouse = Default::default();
        let service = Service { database, host_names, temporary_tokens, attribution, log, router, warehouse, explorer };
        Ok(Self { listener, certificate, service: Arc::new(service) })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// The certificate that clients are to trust, in PEM format. Its key never leaves the process.
    pub fn certificate(&self) -> &str {
        &self.certificate.pem
    }

    /// Calls `ready`, and answers requests until the process is told to stop.
    pub fn run(self, ready: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        transport::serve(self.listener, self.certificate.acceptor, self.service, ready)
    }
}
