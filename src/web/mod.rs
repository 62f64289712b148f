//! The page, live, with a read-only API and metrics. Other users of the machine can reach a loopback
//! port, and so can a web page by way of DNS rebinding, so every request must bring the token and
//! name this host.

mod routes;

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
};

use anyhow::{Result, anyhow};
use http_body_util::Full;
use hyper::{
    Method, Request, Response,
    body::{Bytes, Incoming},
    http::request::Parts,
};
use parking_lot::Mutex;

use crate::{http, output::digest, query::Settings};
use routes::Reply;

pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    settings: Settings,
    token: String,
    /// A scan uses every core, so they take turns. It is never held while a client is waited for.
    scanning: Mutex<()>,
}

impl Server {
    /// Port 0 is any free one. Without a token, a random one is made.
    pub fn bind(settings: Settings, port: u16, token: Option<String>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = listener.map_err(|error| {
            anyhow!("cannot listen on port {port}: {error}. --port names another.")
        })?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        Ok(Self {
            listener,
            site: Site {
                settings,
                token: token.unwrap_or(hex::encode(random)),
                scanning: Mutex::new(()),
            }
            .into(),
        })
    }

    pub fn url(&self, with_token: bool) -> String {
        let token = if with_token { &self.site.token } else { "YOUR-TOKEN" };
        let port = self.listener.local_addr().map_or(0, |address| address.port());
        format!("http://127.0.0.1:{port}/?token={token}")
    }

    pub fn run(self) -> Result<()> {
        let site = self.site;
        let respond =
            move |request: Request<Incoming>| {
                let (site, (request, _)) = (site.clone(), request.into_parts());
                async move {
                    let reply = tokio::task::spawn_blocking(move || site.reply(&request)).await;
                    response(reply.unwrap_or_else(|_| {
                        Reply::refusal(500, "The request could not be served.")
                    }))
                }
            };
        // Well under 256, the usual limit on open files on macOS, so that some are left for the logs.
        let limits =
            http::Limits { connections: 100, patience: std::time::Duration::from_secs(10) };
        Ok(http::runtime()?.block_on(http::serve(self.listener, limits, respond))?)
    }
}

fn header<'a>(request: &'a Parts, name: &str) -> Option<&'a str> {
    request.headers.get(name)?.to_str().ok()
}

impl Site {
    fn reply(&self, request: &Parts) -> Reply {
        let (path, query) = (request.uri.path(), request.uri.query().unwrap_or_default());
        let (tokens, query): (Vec<_>, Vec<_>) = form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .partition(|(key, _)| key == "token");
        let bearer = header(request, "Authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
        let offered =
            bearer.map(|(_, token)| token).or(tokens.first().map(|(_, token)| token.as_str()));
        if !http::is_for_loopback(&request.headers) {
            Reply::refusal(403, "This server answers only as localhost or 127.0.0.1.")
        // Comparing digests takes no longer for a nearly right token than for a wrong one.
        } else if offered.is_none_or(|offered| digest(offered) != digest(&self.token)) {
            Reply::refusal(
                401,
                "Open the address that mcplog printed, with its token, or send that as a bearer token.",
            )
        } else if !matches!(request.method, Method::GET | Method::HEAD) {
            Reply::refusal(405, "This server is read-only.")
        } else {
            let _turn = self.scanning.lock();
            routes::route(&self.settings, path, query, &self.token)
        }
    }
}

fn response(Reply { status, content_type, body }: Reply) -> Response<Full<Bytes>> {
    let policy = format!("{}; frame-ancestors 'none'", crate::output::html::security_policy(true));
    let headers = [
        ("Content-Type", content_type),
        ("Content-Security-Policy", &policy),
        ("X-Content-Type-Options", "nosniff"),
        ("Referrer-Policy", "no-referrer"),
        ("Cache-Control", "no-store"),
    ];
    let headers =
        headers.into_iter().chain((status == 401).then_some(("WWW-Authenticate", "Bearer")));
    let response = headers.fold(Response::builder().status(status), |response, (name, value)| {
        response.header(name, value)
    });
    response.body(body.into()).unwrap_or_default()
}
