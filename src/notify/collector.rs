//! An OTLP/HTTP collector, set up as OpenTelemetry's exporter specification says.

use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::http::{Endpoint, Options, Retry};
use crate::output::{alert::Post, otlp};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const TRACES: &str = "/v1/traces";

/// The variable for traces, else the one for all signals. An empty one is not set.
fn setting(name: &str) -> Option<String> {
    let names = [format!("OTEL_EXPORTER_OTLP_TRACES_{name}"), format!("OTEL_EXPORTER_OTLP_{name}")];
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.trim().is_empty()))
}

pub struct Collector {
    endpoint: Endpoint,
    /// How many spans it has rejected from requests that it took, and what it last said.
    rejected: u64,
    message: Option<String>,
}

impl Collector {
    /// With no `url` it is the one that the environment names, or else the usual one on this machine.
    pub fn new(url: Option<&str>) -> Result<Self, String> {
        let exact = std::env::var("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
            .ok()
            .filter(|it| !it.is_empty() && url.is_none());
        let base = url
            .map(String::from)
            .or_else(|| setting("ENDPOINT"))
            .unwrap_or("http://localhost:4318".into());
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let url = exact.unwrap_or_else(|| {
            format!("{}{TRACES}{query}", base.trim_end_matches('/').trim_end_matches(TRACES))
        });
        if let Some(protocol) =
            setting("PROTOCOL").filter(|protocol| protocol == "grpc" && base.ends_with(":4317"))
        {
            return Err(format!(
                "the environment names a {protocol} collector, and mcplog speaks OTLP over HTTP; give its address, usually on port 4318"
            ));
        }
        let headers = setting("HEADERS")
            .unwrap_or_default()
            .replace('+', "%2B")
            .replace('&', "%26")
            .replace(',', "&");
        let headers = form_urlencoded::parse(headers.as_bytes())
            .map(|(name, value)| (name.trim().into(), value.trim().into()));
        let timeout = setting("TIMEOUT")
            .and_then(|millis| millis.trim().parse().ok())
            .map_or(DEFAULT_TIMEOUT, Duration::from_millis);
        let options = Options {
            headers: headers.collect(),
            timeout: Some(timeout).filter(|timeout| !timeout.is_zero()),
            certificate: setting("CERTIFICATE").map(Into::into),
            identity: setting("CLIENT_CERTIFICATE")
                .zip(setting("CLIENT_KEY"))
                .map(|(chain, key)| (chain.into(), key.into())),
            compresses: setting("COMPRESSION")
                .is_some_and(|it| it.trim().eq_ignore_ascii_case("gzip")),
        };
        Ok(Self { endpoint: Endpoint::new(&url, options)?, rejected: 0, message: None })
    }

    pub fn send(&mut self, request: &otlp::Request) -> Result<()> {
        let reply = self.endpoint.post(&Post::json(serde_json::to_vec(request)?), Retry::Unavailable).map_err(|refusal| {
            let status: Value = serde_json::from_str(&refusal.body).unwrap_or_default();
            let said = status["message"].as_str().unwrap_or(refusal.body.trim());
            let said = if said.is_empty() { String::new() } else { format!(" It said: {}.", said.chars().take(500).collect::<String>()) };
            anyhow!("the collector did not take the spans: {}{said} Exporting again gives the same ids.", refusal.why)
        })?;
        let partial = &serde_json::from_str::<Value>(&reply).unwrap_or_default()["partialSuccess"];
        // A 64-bit count may be a number or a string.
        let rejected = partial["rejectedSpans"].to_string().trim_matches('"').parse().unwrap_or(0);
        self.rejected = self.rejected.saturating_add(rejected);
        let message = partial["errorMessage"].as_str().filter(|message| !message.is_empty());
        self.message = message.map(String::from).or(self.message.take());
        Ok(())
    }

    /// An error if it rejected any span, and else its warning, if it gave one.
    pub fn finish(self) -> Result<Option<String>> {
        match self.rejected {
            0 => Ok(self
                .message
                .map(|message| format!("the collector took every span, and said: {message}"))),
            count => Err(anyhow!(
                "the collector rejected {count} of the spans: {}",
                self.message.as_deref().unwrap_or("it did not say why")
            )),
        }
    }
}
