//! A reverse proxy for one server that speaks HTTP.

mod events;
mod observer;

use std::{
    error::Error,
    hash::BuildHasher,
    net::{SocketAddr, TcpListener},
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{self, Poll, ready},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::{
    HeaderMap, Method, Request, Response, StatusCode, Uri,
    body::{Body, Bytes, Frame, Incoming, SizeHint},
    header::{self, HeaderValue},
};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};

use super::{Recording, logger::Logger, queue::Queue};
use crate::{http, model::Name, notify::tls_roots};
use events::{Ending, Event, Part};
use observer::Observer;

/// A request is read whole, so that its call is known even if the upstream cannot be reached.
const LARGEST_REQUEST: usize = 256 << 20;
const SESSION: &str = "mcp-session-id";
/// These are about one connection, and are not passed on.
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub struct Proxy {
    listener: TcpListener,
    address: SocketAddr,
    upstream: Uri,
}

struct Forwarder {
    upstream: Uri,
    is_private: bool,
    client: Client<HttpsConnector<HttpConnector>, Full<Bytes>>,
    queue: Arc<Queue<Event>>,
    exchanges: AtomicU64,
    /// A session's id is a credential, so only a hash with a random key leaves this type.
    sessions: std::hash::RandomState,
}

impl Proxy {
    /// `listen` is a port, which means one on loopback, or an address with a port.
    pub fn bind(listen: &str, upstream: &str) -> Result<Self> {
        let upstream =
            http::web_address(upstream).context("--upstream must be an http or https URL")?;
        ensure!(
            upstream.authority().is_some_and(|it| !it.as_str().contains('@')),
            "--upstream takes no password; the client's own headers are passed on"
        );
        let port = listen.trim_start_matches(':').parse::<u16>();
        let listener = port.map_or_else(
            |_| TcpListener::bind(listen),
            |port| TcpListener::bind(("127.0.0.1", port)),
        );
        let listener = listener.with_context(|| format!("cannot listen on {listen}"))?;
        let address = listener.local_addr()?;
        let is_itself = upstream.host().is_some_and(http::is_loopback)
            && upstream.port_u16() == Some(address.port());
        ensure!(!is_itself, "--listen and --upstream name the same port");
        Ok(Self { listener, address, upstream })
    }

    /// The address to give to clients.
    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.upstream.path())
    }

    /// Runs until it is told to end.
    pub fn run(self, recording: Recording) -> Result<()> {
        let name = recording
            .name
            .as_deref()
            .or(self.upstream.authority().map(|it| it.as_str()))
            .map(Name::from);
        let logger = Logger::start(Observer::new(name, recording.values), recording);
        let forwarder = Arc::new(Forwarder {
            client: client(&self.upstream)?,
            upstream: self.upstream,
            is_private: self.address.ip().is_loopback(),
            queue: logger.queue.clone(),
            exchanges: AtomicU64::new(0),
            sessions: Default::default(),
        });
        // Each client holds a stream open, and may come back to an idle connection at any time.
        let limits = http::Limits { connections: 10_000, patience: Duration::from_secs(3600) };
        let serving =
            http::serve(self.listener, limits, move |request| forwarder.clone().forward(request));
        let runtime = http::runtime()?;
        let outcome = runtime.block_on(async {
            tokio::select! {
                failed = serving => failed,
                told = told_to_end() => told,
            }
        });
        logger.queue.push(Event::Closing);
        logger.finish();
        runtime.shutdown_background();
        Ok(outcome?)
    }
}

#[cfg(unix)]
async fn told_to_end() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    // With a handler for it, a limit on the log's size cannot end the recorder.
    let _size_limit = signal(SignalKind::from_raw(signal_hook::consts::SIGXFSZ))?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        interrupt = tokio::signal::ctrl_c() => interrupt,
    }
}

#[cfg(not(unix))]
async fn told_to_end() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds in a tenth of the time"
)]
fn client(upstream: &Uri) -> Result<Client<HttpsConnector<HttpConnector>, Full<Bytes>>> {
    let mut roots = rustls::RootCertStore::empty();
    if upstream.scheme_str() == Some("https") {
        roots.add_parsable_certificates(tls_roots());
    }
    let tls = rustls::ClientConfig::builder_with_provider(
        rustls::crypto::ring::default_provider().into(),
    );
    let tls = tls
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let mut tcp = HttpConnector::new();
    tcp.set_nodelay(true);
    tcp.enforce_http(false);
    tcp.set_connect_timeout(Some(Duration::from_secs(10)));
    let connector = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_or_http()
        .enable_http1()
        .wrap_connector(tcp);
    // uvicorn and Node close an idle connection after five seconds, and a request sent just then is lost.
    Ok(Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(Duration::from_secs(3))
        .build(connector))
}

type Answer = Response<Either<Tap, Full<Bytes>>>;

fn refusal(status: StatusCode, why: &str) -> Answer {
    let mut response = Response::new(Either::Right(format!("mcplog: {why}\n").into()));
    *response.status_mut() = status;
    response
}

fn drop_hop_by_hop(headers: &mut HeaderMap) {
    HOP_BY_HOP.iter().for_each(|name| drop(headers.remove(*name)));
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source())
        .last()
        .unwrap_or(error)
        .to_string()
}

impl Forwarder {
    fn origin(&self) -> String {
        format!(
            "{}://{}",
            self.upstream.scheme_str().unwrap_or_default(),
            self.upstream.authority().map_or("", |it| it.as_str())
        )
    }

    /// The path stays as it is, so that discovery documents are found. `/` stands for the upstream's own.
    fn target(&self, asked: &Uri) -> Option<Uri> {
        let is_own = asked.query().is_none() && ["/", self.upstream.path()].contains(&asked.path());
        if is_own {
            Some(self.upstream.clone())
        } else {
            (self.origin() + asked.path_and_query()?.as_str()).parse().ok()
        }
    }

    async fn forward(self: Arc<Self>, request: Request<Incoming>) -> Answer {
        let (mut head, body) = request.into_parts();
        // The upstream sees its own name, so its guard against DNS rebinding has to stand here.
        if self.is_private && !http::is_for_loopback(&head.headers) {
            return refusal(StatusCode::FORBIDDEN, "this recorder answers only as localhost");
        }
        let Some(target) = self.target(&head.uri).filter(|_| head.uri.path().starts_with('/'))
        else {
            return refusal(StatusCode::BAD_REQUEST, "this recorder has one upstream");
        };
        let Ok(body) = Limited::new(body, LARGEST_REQUEST).collect().await.map(|it| it.to_bytes())
        else {
            return refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                "the request was cut short, or is over 256 MiB",
            );
        };
        let session = head.headers.get(SESSION).map(|id| self.sessions.hash_one(id.as_bytes()));
        let mut exchange = Exchange {
            number: self.exchanges.fetch_add(1, Relaxed),
            queue: self.queue.clone(),
            ending: Ending::ClientLeft,
        };
        exchange.tell(Part::Request {
            session,
            ends_session: head.method == Method::DELETE,
            body: body.clone(),
        });

        drop_hop_by_hop(&mut head.headers);
        head.headers.remove(header::HOST);
        // A compressed answer could not be read.
        head.headers.remove(header::ACCEPT_ENCODING);
        (head.uri, head.version) = (target, hyper::Version::HTTP_11);
        match self.client.request(Request::from_parts(head, body.into())).await {
            Ok(response) => self.pass_back(response, exchange),
            Err(error) => {
                let why = format!("the upstream did not answer: {}", root_cause(&error));
                exchange.ending = Ending::Lost(why.clone());
                refusal(StatusCode::BAD_GATEWAY, &why)
            }
        }
    }

    fn pass_back(&self, response: Response<Incoming>, mut exchange: Exchange) -> Answer {
        let (mut head, body) = response.into_parts();
        drop_hop_by_hop(&mut head.headers);
        // A redirect, such as from /mcp to /mcp/, must not lead the client past the recorder.
        let location = head
            .headers
            .get(header::LOCATION)
            .and_then(|it| it.as_bytes().strip_prefix(self.origin().as_bytes()));
        if let Some(Ok(path)) =
            location.filter(|path| path.starts_with(b"/")).map(HeaderValue::from_bytes)
        {
            head.headers.insert(header::LOCATION, path);
        }
        let is_stream = head
            .headers
            .get(header::CONTENT_TYPE)
            .is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream"));
        exchange.tell(Part::Head { status: head.status, is_stream });
        if body.is_end_stream() {
            exchange.ending = Ending::Whole;
        }
        Response::from_parts(head, Either::Left(Tap { body, exchange }))
    }
}

/// One request and its response. However it ends, dropping it says so.
struct Exchange {
    number: u64,
    queue: Arc<Queue<Event>>,
    ending: Ending,
}

impl Exchange {
    fn tell(&self, part: Part) {
        self.queue.push(Event::Part(self.number, part));
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.tell(Part::End(self.ending.clone()));
    }
}

/// A response's body, passed on a piece at a time as it comes.
struct Tap {
    body: Incoming,
    exchange: Exchange,
}

impl Body for Tap {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut task::Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        match &frame {
            Some(Ok(frame)) => frame
                .data_ref()
                .into_iter()
                .for_each(|data| self.exchange.tell(Part::Chunk(data.clone()))),
            Some(Err(error)) => {
                self.exchange.ending =
                    Ending::Lost(format!("the upstream broke off: {}", root_cause(error)))
            }
            None => self.exchange.ending = Ending::Whole,
        }
        if matches!(frame, Some(Ok(_))) && self.body.is_end_stream() {
            self.exchange.ending = Ending::Whole;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
