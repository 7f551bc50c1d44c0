//! The HTTP client for the two kinds of host that a command line can name: a workspace to import, and a model.

use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// A client that follows no redirect, so that it calls only the host that it is given. It trusts the system's
/// certificates, and uses the system's proxy unless the host is this machine.
pub fn agent(time_limit: Duration, is_loopback: bool) -> Agent {
    // The server uses ring too. The client's default would be a second library, which is slow to build.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster than what has it")]
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let configuration = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(time_limit))
        .user_agent(concat!("lakeward/", env!("CARGO_PKG_VERSION")))
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
        .tls_config(tls.root_certs(RootCerts::PlatformVerifier).build());
    configuration.build().into()
}

/// Whether the host of a URL is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
