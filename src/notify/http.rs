//! Posts JSON, with a timeout and retries. A URL can be a credential, so no message holds one.

use std::time::{Duration, SystemTime};

use ureq::{
    http::{HeaderMap, Uri},
    tls::{Certificate, RootCerts, TlsConfig},
};

const TIMEOUT: Duration = Duration::from_secs(5);
const BACKOFF_MILLIS: [u64; 3] = [100, 200, 400];
/// A service that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    AnyServerError,
    /// 502, 503 and 504 only, as OTLP requires.
    Unavailable,
}

pub struct Endpoint {
    uri: Uri,
    headers: Vec<(String, String)>,
    agent: ureq::Agent,
}

struct Failure {
    why: String,
    is_passing: bool,
    wait: Option<Duration>,
}

impl Endpoint {
    /// `None` unless `url` is an http or https URL.
    pub fn new(url: &str, headers: Vec<(String, String)>) -> Option<Self> {
        let uri: Uri = url.trim().parse().ok()?;
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false)
            .max_redirects(0)
            .tls_config(tls());
        let agent = config.user_agent(concat!("mcplog/", env!("CARGO_PKG_VERSION"))).build().into();
        (matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some())
            .then_some(Self { uri, headers, agent })
    }

    pub fn uri(&self) -> &Uri {
        &self.uri
    }

    /// The body of the answer, or what went wrong and what to check.
    pub fn post(&self, body: &[u8], retry: Retry) -> Result<String, String> {
        let mut backoff = BACKOFF_MILLIS.map(Duration::from_millis).into_iter();
        loop {
            let failure = match self.attempt(body, retry) {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let wait = backoff
                .next()
                .filter(|_| failure.is_passing)
                .map(|usual| failure.wait.unwrap_or(usual));
            std::thread::sleep(wait.filter(|wait| *wait <= LONGEST_WAIT).ok_or(failure.why)?);
        }
    }

    fn attempt(&self, body: &[u8], retry: Retry) -> Result<String, Failure> {
        let request = self.agent.post(&self.uri).content_type("application/json");
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let mut response = request.send(body).map_err(lost)?;
        let status = response.status();
        let check = match status.as_u16() {
            200..=299 => return Ok(response.body_mut().read_to_string().unwrap_or_default()),
            300..=399 => "Redirects are not followed; give the final address.",
            401 | 403 | 404 | 410 => "Check that the address and its credentials are still valid.",
            429 | 500.. => "Check that the service is up and is not limiting this sender.",
            _ => "Check that the service takes this kind of JSON.",
        };
        let is_passing = matches!(status.as_u16(), 429 | 502..=504)
            || status.is_server_error() && retry == Retry::AnyServerError;
        Err(Failure {
            why: format!("the service answered {status}. {check}"),
            is_passing,
            wait: retry_after(response.headers()),
        })
    }
}

/// Trusts the system's certificates, or those that `SSL_CERT_FILE` or `SSL_CERT_DIR` names.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds in a tenth of the time"
)]
fn tls() -> TlsConfig {
    let found = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = found.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .root_certs(RootCerts::new_with_certs(&roots))
        .build()
}

fn lost(error: ureq::Error) -> Failure {
    let what = match &error {
        ureq::Error::Timeout(_) => format!("no answer in {} s", TIMEOUT.as_secs()),
        ureq::Error::HostNotFound => "the host was not found".into(),
        ureq::Error::Io(error) => format!("the connection failed ({})", error.kind()),
        ureq::Error::Tls(_) | ureq::Error::Rustls(_) => "no secure connection could be made".into(),
        _ => "the request failed".into(),
    };
    Failure {
        why: format!("{what}. Check the address, the network and any proxy."),
        is_passing: true,
        wait: None,
    }
}

/// Seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get("retry-after")?.to_str().ok()?.trim();
    let until = || {
        Some(
            SystemTime::from(chrono::DateTime::parse_from_rfc2822(value).ok()?)
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
}
