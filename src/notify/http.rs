//! Posts, with a timeout and retries. A URL can be a credential, so no message holds one.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use flate2::{Compression, write::GzEncoder};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use ureq::{
    http::{HeaderMap, Uri},
    tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig},
};

use crate::output::alert::Post;

const BACKOFF_MILLIS: [u64; 3] = [100, 200, 400];
/// A service that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    AnyServerError,
    /// 502, 503 and 504 only, as OTLP requires.
    Unavailable,
}

#[derive(Default)]
pub struct Options {
    pub headers: Vec<(String, String)>,
    pub timeout: Option<Duration>,
    /// A file of certificates to trust in place of the system's.
    pub certificate: Option<PathBuf>,
    /// The files of a certificate chain and a key with which to identify this machine.
    pub identity: Option<(PathBuf, PathBuf)>,
    pub compresses: bool,
}

pub struct Endpoint {
    uri: Uri,
    options: Options,
    agent: ureq::Agent,
}

pub struct Failure {
    /// What went wrong, and what to check.
    pub why: String,
    /// What the service answered.
    pub body: String,
    is_passing: bool,
    wait: Option<Duration>,
}

impl Endpoint {
    pub fn new(url: &str, options: Options) -> Result<Self, String> {
        let uri = crate::http::web_address(url.trim())
            .ok_or("the address must be an http or https URL")?;
        let config = ureq::Agent::config_builder()
            .timeout_global(options.timeout)
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(super::proxy::for_uri(&uri)?)
            .tls_config(tls(&options)?)
            .user_agent(concat!("mcplog/", env!("CARGO_PKG_VERSION")));
        Ok(Self { uri, options, agent: config.build().into() })
    }

    pub fn uri(&self) -> &Uri {
        &self.uri
    }

    /// Gives the body of the answer.
    pub fn post(&self, post: &Post, retry: Retry) -> Result<String, Failure> {
        let mut backoff = BACKOFF_MILLIS.map(Duration::from_millis).into_iter();
        loop {
            let failure = match self.attempt(post, retry) {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let wait = backoff
                .next()
                .filter(|_| failure.is_passing)
                .map(|usual| failure.wait.unwrap_or(usual));
            std::thread::sleep(wait.filter(|wait| *wait <= LONGEST_WAIT).ok_or(failure)?);
        }
    }

    fn attempt(&self, post: &Post, retry: Retry) -> Result<String, Failure> {
        let own = self.options.headers.iter().map(|(name, value)| (name.as_str(), value));
        let headers = post.headers.iter().map(|(name, value)| (*name, value)).chain(own);
        let request = headers
            .fold(self.agent.post(&self.uri), |request, (name, value)| request.header(name, value));
        let sent = if self.options.compresses {
            let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
            let packed = packed.write_all(&post.body).and_then(|()| packed.finish());
            packed
                .map_err(Into::into)
                .and_then(|body| request.header("Content-Encoding", "gzip").send(&body[..]))
        } else {
            request.send(&post.body[..])
        };
        let mut response = sent.map_err(lost)?;
        let body = response.body_mut().read_to_string().unwrap_or_default();

        let status = response.status();
        let check = match status.as_u16() {
            200..=299 => return Ok(body),
            300..=399 => "Redirects are not followed; give the final address.",
            401 | 403 | 404 | 410 => "Check that the address and its credentials are still valid.",
            429 | 500.. => "Check that the service is up and is not limiting this sender.",
            _ => "Check that the service takes this kind of body.",
        };
        let is_passing = matches!(status.as_u16(), 429 | 502..=504)
            || status.is_server_error() && retry == Retry::AnyServerError;
        Err(Failure {
            why: format!("the service answered {status}. {check}"),
            body,
            is_passing,
            wait: retry_after(response.headers()),
        })
    }
}

/// The system's certificates, or those that `SSL_CERT_FILE` or `SSL_CERT_DIR` names.
pub fn tls_roots() -> Vec<CertificateDer<'static>> {
    rustls_native_certs::load_native_certs().certs
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds in a tenth of the time"
)]
fn tls(options: &Options) -> Result<TlsConfig, String> {
    let unusable = |path: &Path, error: &dyn std::fmt::Display| {
        format!("cannot use {}: {error}", path.display())
    };
    let read = |path: &PathBuf| {
        CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .map_err(|error| unusable(path, &error))
    };
    let own = |found: Vec<CertificateDer>| {
        found.iter().map(|der| Certificate::from_der(der).to_owned()).collect::<Vec<_>>()
    };
    let roots = own(options.certificate.as_ref().map_or_else(|| Ok(tls_roots()), read)?);
    let identity = options.identity.as_ref().map(|(chain, key)| {
        let pem = std::fs::read(key).map_err(|error| unusable(key, &error))?;
        let key = PrivateKey::from_pem(&pem).map_err(|error| unusable(key, &error))?;
        Ok::<_, String>(ClientCert::new_with_certs(&own(read(chain)?), key))
    });
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .root_certs(RootCerts::new_with_certs(&roots))
        .client_cert(identity.transpose()?)
        .build())
}

fn lost(error: ureq::Error) -> Failure {
    let tls = match &error {
        ureq::Error::Io(error) => error
            .get_ref()
            .and_then(|inner| inner.downcast_ref::<rustls::Error>())
            .map(ToString::to_string),
        ureq::Error::Rustls(error) => Some(error.to_string()),
        ureq::Error::Tls(why) => Some((*why).into()),
        _ => None,
    };
    let what = match &error {
        ureq::Error::Timeout(_) => "no answer came in time".into(),
        ureq::Error::HostNotFound => "the host was not found".into(),
        ureq::Error::Io(error) => format!("the connection failed ({})", error.kind()),
        ureq::Error::ConnectProxyFailed(why) => format!("the proxy refused ({why})"),
        _ => "the request failed".into(),
    };
    let why = match &tls {
        Some(why) => {
            format!("a TLS error: {why}. For a private CA, name its certificate in SSL_CERT_FILE.")
        }
        None => format!("{what}. Check the address, the network and any proxy."),
    };
    Failure { why, body: String::new(), is_passing: tls.is_none(), wait: None }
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
