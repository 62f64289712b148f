//! The part of an HTTP server that the site and the recorder share.

use std::{
    convert::Infallible,
    error::Error,
    io,
    net::{IpAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use hyper::{
    HeaderMap, Request, Response, Uri,
    body::{Body, Incoming},
    http::uri::Authority,
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::sync::Semaphore;

pub struct Limits {
    pub connections: usize,
    /// A connection that sends no request for this long makes room for another.
    pub patience: Duration,
}

/// Whether a request names this machine. One that a web page sent by way of DNS rebinding does not.
pub fn is_for_loopback(headers: &HeaderMap) -> bool {
    let host = headers.get("Host").and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| is_loopback(host.host()))
}

/// `None` unless `url` is an http or https URL.
pub fn web_address(url: &str) -> Option<Uri> {
    let is_web =
        |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
    url.parse().ok().filter(is_web)
}

pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// Answers requests for ever.
pub async fn serve<B, F>(
    listener: TcpListener,
    limits: Limits,
    respond: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
) -> io::Result<()>
where
    F: Future<Output = Response<B>> + Send + 'static,
    B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + 'static,
{
    listener.set_nonblocking(true)?;
    let (listener, places) = (
        tokio::net::TcpListener::from_std(listener)?,
        Arc::new(Semaphore::new(limits.connections)),
    );
    loop {
        let place = places.clone().acquire_owned().await;
        let Ok((stream, _)) = listener.accept().await else {
            // There are no file descriptors left, or the client has gone. Both pass.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let respond = respond.clone();
        let service = service_fn(move |request| {
            let response = respond(request);
            async { Ok::<_, Infallible>(response.await) }
        });
        tokio::spawn(async move {
            let mut server = http1::Builder::new();
            server.timer(TokioTimer::new()).header_read_timeout(limits.patience);
            server.serve_connection(TokioIo::new(stream), service).await.ok();
            drop(place);
        });
    }
}

pub fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
