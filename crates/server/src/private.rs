//! A server for one program's own use, such as a notebook or a test that calls Databricks' SDK.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use lakeward_engine::Database;
use lakeward_engine::typed::{Attribution, TokenId};
use lakeward_types::Result;
use tokio::runtime::Runtime;

use crate::warehouse::Handle;
use crate::{LogEntry, Server, Service, Settings, transport};

/// It answers on a free port of loopback, until it is dropped.
pub struct PrivateServer {
    pub address: SocketAddr,
    /// The certificate that clients are to trust, in PEM format.
    pub certificate: String,
    service: Arc<Service>,
    runtime: Option<Runtime>,
}

impl PrivateServer {
    /// With an `attribution`, the requests count as statements of its script.
    pub fn start(
        database: Database,
        attribution: Option<Attribution>,
        log: impl Fn(&LogEntry) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let settings = Settings { address, host_names: Vec::new(), admin_token: None, log: Box::new(log) };
        let Server { listener, certificate, service } = Server::bind_for(attribution, None, database, settings)?;
        let address = listener.local_addr()?;
        let runtime = Some(transport::start(listener, certificate.acceptor, service.clone())?);
        Ok(Self { address, certificate: certificate.pem, service, runtime })
    }

    /// A token that lets a principal in. Making it changes nothing in the database.
    pub fn token_for(&self, principal: &str) -> Result<String> {
        let token = format!("dapi{}", hex::encode(Handle::random()?.0));
        self.service.temporary_tokens.lock().insert(TokenId::of(&token), principal.to_string());
        Ok(token)
    }
}

impl Drop for PrivateServer {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
