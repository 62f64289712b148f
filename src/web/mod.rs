//! The page, live, with a read-only API and metrics. Other users of the machine can reach a loopback
//! port, and so can a web page by way of DNS rebinding, so every request must bring the token and
//! name this host.

mod routes;

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;
use tiny_http::{Header, Method, Request, Response};

use crate::{output::digest, query::Settings};
use routes::Reply;

pub struct Server {
    listener: tiny_http::Server,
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
        let listener = tiny_http::Server::http(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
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
        format!("http://{}/?token={token}", self.listener.server_addr())
    }

    /// Each request gets a thread, so that a slow client holds up no other.
    pub fn run(self) {
        for request in self.listener.incoming_requests() {
            let site = self.site.clone();
            std::thread::Builder::new().spawn(move || site.respond(request)).ok();
        }
    }
}

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request
        .headers()
        .iter()
        .find(|header| header.field.equiv(name))
        .map(|header| header.value.as_str())
}

impl Site {
    fn reply(&self, request: &Request) -> Reply {
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        let (tokens, query): (Vec<_>, Vec<_>) = form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .partition(|(key, _)| key == "token");
        let bearer = header(request, "Authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
        let offered =
            bearer.map(|(_, token)| token).or(tokens.first().map(|(_, token)| token.as_str()));
        let host = header(request, "Host").unwrap_or_default().to_ascii_lowercase();
        let host = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(&*host, |(host, _)| host);
        if !matches!(host, "127.0.0.1" | "localhost" | "[::1]") {
            Reply::refusal(403, "This server answers only as localhost or 127.0.0.1.")
        // Comparing digests takes no longer for a nearly right token than for a wrong one.
        } else if offered.is_none_or(|offered| digest(offered) != digest(&self.token)) {
            Reply::refusal(
                401,
                "Open the address that mcplog printed, with its token, or send that as a bearer token.",
            )
        } else if !matches!(request.method(), Method::Get | Method::Head) {
            Reply::refusal(405, "This server is read-only.")
        } else {
            let _turn = self.scanning.lock();
            routes::route(&self.settings, path, query, &self.token)
        }
    }

    fn respond(&self, request: Request) {
        let Reply { status, content_type, body } = self.reply(&request);
        let policy =
            format!("{}; frame-ancestors 'none'", crate::output::html::security_policy(true));
        let headers = [
            ("Content-Type", content_type),
            ("Content-Security-Policy", &policy),
            ("X-Content-Type-Options", "nosniff"),
            ("Referrer-Policy", "no-referrer"),
            ("Cache-Control", "no-store"),
        ];
        let challenge = (status == 401).then_some(("WWW-Authenticate", "Bearer"));
        let headers = headers
            .into_iter()
            .chain(challenge)
            .filter_map(|(name, value)| Header::from_bytes(name, value).ok());
        request
            .respond(
                headers.fold(
                    Response::from_data(body).with_status_code(status),
                    Response::with_header,
                ),
            )
            .ok();
    }
}
