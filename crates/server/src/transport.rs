//! Connections: plain HTTP and TLS on one port, the reading of bodies, and the threads that handlers run on.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use lakeward_types::{Class, Error, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use crate::dispatch::Admitted;
use crate::http::{Reply, Request};
use crate::{LogEntry, Service, class, limits};

/// The first byte of a TLS handshake. No HTTP request starts with it.
const TLS_HANDSHAKE: u8 = 0x16;
const CLEAN_UP_INTERVAL: Duration = Duration::from_secs(1);
/// How long the body of a refused request is read and thrown away. A client that is cut off while it sends does not
/// read the refusal, and tries again.
const DISCARD_TIME: Duration = Duration::from_secs(2);

/// Starts to answer requests, on the threads of the runtime that it returns.
pub fn start(listener: std::net::TcpListener, acceptor: TlsAcceptor, service: Arc<Service>) -> io::Result<Runtime> {
    // The handlers run on the blocking threads, of which there is one for each connection that needs one.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .max_blocking_threads(limits::CONNECTIONS + 1)
        .thread_stack_size(limits::STACK_BYTES)
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    runtime.spawn(clean_up(service.clone()));
    runtime.spawn(accept(listener, acceptor, service));
    Ok(runtime)
}

/// Answers requests until the process is told to stop.
pub fn serve(
    listener: std::net::TcpListener,
    acceptor: TlsAcceptor,
    service: Arc<Service>,
    ready: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let runtime = start(listener, acceptor, service)?;
    let result = runtime.block_on(async {
        let stop = stop_signal()?;
        ready()?;
        stop.await;
        Ok(())
    });
    // Whatever was acknowledged has been saved, so nothing needs to be waited for.
    runtime.shutdown_background();
    result
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

async fn clean_up(service: Arc<Service>) {
    loop {
        sleep(CLEAN_UP_INTERVAL).await;
        let service = service.clone();
        let work = move || service.warehouse.close_abandoned(|token| service.holder_of(token).is_some());
        drop(tokio::task::spawn_blocking(work).await);
    }
}

async fn accept(listener: TcpListener, acceptor: TlsAcceptor, service: Arc<Service>) {
    let places = Arc::new(Semaphore::new(limits::CONNECTIONS));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // The process has run out of file handles, until a connection closes.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (place, acceptor, service) = (places.clone().try_acquire_owned(), acceptor.clone(), service.clone());
        tokio::spawn(async move {
            match place {
                Ok(_place) => drop(connect(stream, acceptor, service, true).await),
                Err(_) => drop(timeout(DISCARD_TIME, connect(stream, acceptor, service, false)).await),
            }
        });
    }
}

/// Serves one connection. A connection that has no place gets one refusal.
async fn connect(stream: TcpStream, acceptor: TlsAcceptor, service: Arc<Service>, has_place: bool) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut first = [0];
    timeout(limits::CONNECTION_WAIT, stream.peek(&mut first)).await??;
    if first != [TLS_HANDSHAKE] {
        return converse(stream, false, service, has_place).await;
    }
    match timeout(limits::CONNECTION_WAIT, acceptor.accept(stream)).await? {
        Ok(stream) => converse(stream, true, service, has_place).await,
        Err(cause) => {
            let error = class::MALFORMED_REQUEST
                .error(format!("The handshake failed: {cause}."))
                .with_hint("point the client's SSL_CERT_FILE and REQUESTS_CA_BUNDLE at this server's certificate");
            let (request, elapsed) = ("TLS", Duration::ZERO);
            (service.log)(&LogEntry { user: None, request, status: None, elapsed, error: Some(&error) });
            Ok(())
        }
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    is_tls: bool,
    service: Arc<Service>,
    has_place: bool,
) -> io::Result<()> {
    let respond = |request| {
        let service = service.clone();
        async move { Ok::<_, Infallible>(respond(request, is_tls, service, has_place).await) }
    };
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(limits::CONNECTION_WAIT).keep_alive(has_place);
    builder.serve_connection(TokioIo::new(stream), service_fn(respond)).await.map_err(io::Error::other)
}

async fn respond(
    request: hyper::Request<Incoming>,
    is_tls: bool,
    service: Arc<Service>,
    has_place: bool,
) -> Response<Full<Bytes>> {
    let (started, (head, mut body)) = (Instant::now(), request.into_parts());
    let query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
    let (method, path) = (head.method, head.uri.path().to_string());
    let mut request = Request { method, path, query, headers: head.headers, body: Bytes::new(), is_tls };
    let (user, admitted) = if has_place { service.admit(&request) } else { (None, Err(too_many_connections())) };
    let read = match admitted {
        Ok(admitted) => read_body(&mut body, &admitted).await.map(|bytes| (admitted, bytes)),
        Err(error) => Err(error),
    };
    let description = request.description();
    let reply = match read {
        Ok((admitted, bytes)) => {
            request.body = bytes;
            let (service, request) = (service.clone(), Arc::new(request));
            let given = request.clone();
            let handled = tokio::task::spawn_blocking(move || service.handle(&given, admitted)).await;
            handled.unwrap_or_else(|cause| Reply::refusal(&request, class::internal(cause)))
        }
        Err(error) => {
            drop(timeout(DISCARD_TIME, async { while let Some(Ok(_)) = body.frame().await {} }).await);
            Reply::refusal(&request, error)
        }
    };
    (service.log)(&LogEntry {
        user: user.as_deref(),
        request: reply.call_name.as_ref().unwrap_or(&description),
        status: Some(reply.status),
        elapsed: started.elapsed(),
        error: reply.error.as_ref(),
    });
    let reply = reply.with_header("x-content-type-options", "nosniff").with_header("cache-control", "no-store");
    let mut response = Response::new(Full::new(Bytes::from(reply.body)));
    *response.status_mut() = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    *response.headers_mut() = reply.headers;
    response
}

fn too_many_connections() -> Error {
    Class::LIMIT_EXCEEDED.error(format!("The server has reached its limit of {} connections.", limits::CONNECTIONS))
}

async fn read_body(body: &mut Incoming, admitted: &Admitted) -> Result<Bytes> {
    let most = admitted.most_body_bytes;
    let too_large = || class::REQUEST_TOO_LARGE.error(format!("The body of this request can have up to {most} bytes."));
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    match timeout(limits::CONNECTION_WAIT, Limited::new(body, most).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(cause)) => Err(class::MALFORMED_REQUEST.error(format!("The body cannot be read: {cause}."))),
        Err(_) => Err(class::MALFORMED_REQUEST.error("The body did not arrive in time.")),
    }
}
