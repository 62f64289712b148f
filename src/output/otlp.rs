//! Calls as OpenTelemetry spans in OTLP/JSON, under the MCP semantic conventions.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Redacted;
use crate::model::{BlindSpot, Call, Outcome, kind};

const CLIENT: u8 = 3;
const ERROR: u8 = 2;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Span<'a> {
    trace_id: String,
    span_id: String,
    name: String,
    kind: u8,
    start_time_unix_nano: String,
    end_time_unix_nano: String,
    attributes: Vec<Attribute<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status<'a>>,
}

#[derive(Serialize)]
struct Status<'a> {
    code: u8,
    message: &'a str,
}

#[derive(Serialize)]
struct Attribute<'a> {
    key: &'static str,
    value: Text<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Text<'a> {
    string_value: std::borrow::Cow<'a, str>,
}

fn attribute<'a>(
    key: &'static str,
    value: Option<impl Into<std::borrow::Cow<'a, str>>>,
) -> Option<Attribute<'a>> {
    Some(Attribute { key, value: Text { string_value: value?.into() } })
}

/// `None` for a call with no time, since a span must have one.
fn span<'a>(call: &'a Call, host: &str) -> Option<Span<'a>> {
    let (start, end) = call.start().zip(call.time).filter(|(start, _)| start.nanos() >= 0)?;
    let detail = call.detail();
    let (id, code) = (
        detail.and_then(|it| it.id.as_deref()),
        detail.and_then(|it| it.code).map(|code| code.to_string()),
    );
    let method = detail.and_then(|it| it.method.as_deref()).unwrap_or("tools/call");
    // Rotation changes the path, and another log of the same call has another line. So the line counts
    // only where neither an id nor a fine time tells two calls apart.
    let line = (id.is_none() && end.nanos() % 1_000_000 == 0).then_some(call.location.line);
    let identity = json!([host, call.server, call.tool, call.session, id, end.nanos(), line]);
    let digest = Sha256::digest(identity.to_string());
    let error_type = call.failed().then(|| match (&code, call.kind.as_deref()) {
        (Some(code), _) => code.clone(),
        (_, None | Some(kind::TOOL_ERROR)) => "tool_error".into(),
        (_, Some(kind)) => kind.into(),
    });
    let is_tool = method == "tools/call";
    let attributes = [
        attribute("mcp.method.name", Some(method)),
        attribute("gen_ai.operation.name", is_tool.then_some("execute_tool")),
        attribute(
            if is_tool { "gen_ai.tool.name" } else { "gen_ai.prompt.name" },
            call.tool.as_deref(),
        ),
        attribute("jsonrpc.request.id", id),
        attribute("mcp.session.id", call.session.as_deref()),
        attribute("gen_ai.agent.name", call.agent.as_deref()),
        attribute("error.type", error_type),
        attribute("rpc.status_code", code),
        attribute(
            "gen_ai.tool.call.arguments",
            detail.and_then(|it| it.arguments.as_ref()).map(|it| it.to_string()),
        ),
        attribute("mcplog.outcome", Some(<&str>::from(call.outcome))),
        attribute("mcplog.kind", call.kind.as_deref()),
        attribute("mcplog.resource", call.resource.as_deref()),
        attribute("mcplog.client", call.client),
        attribute(
            "mcplog.blind_spot",
            call.blind_spot.map(|side| match side {
                BlindSpot::Successes => "successes",
                BlindSpot::Failures => "failures",
            }),
        ),
        attribute("mcplog.untimed", call.duration.is_none().then_some("true")),
        attribute("mcplog.attempts", detail.and_then(|it| it.attempts).map(|it| it.to_string())),
        attribute("mcplog.exhausted", detail.filter(|it| it.exhausted).map(|_| "true")),
    ];
    Some(Span {
        trace_id: hex::encode(&digest[..16]),
        span_id: hex::encode(&digest[16..24]),
        name: call.tool.as_ref().map_or(method.into(), |tool| format!("{method} {tool}")),
        kind: CLIENT,
        start_time_unix_nano: start.nanos().to_string(),
        end_time_unix_nano: end.nanos().to_string(),
        attributes: attributes.into_iter().flatten().collect(),
        status: (call.outcome == Outcome::Failed)
            .then(|| Status { code: ERROR, message: call.error.as_deref().unwrap_or_default() }),
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    resource_spans: Vec<ResourceSpans<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ResourceSpans<'a> {
    resource: serde_json::Value,
    scope_spans: [ScopeSpans<'a>; 1],
}

#[derive(Serialize)]
struct ScopeSpans<'a> {
    scope: serde_json::Value,
    spans: Vec<Span<'a>>,
}

impl<'a> Request<'a> {
    /// Each server is a service.
    pub fn new(calls: &'a Redacted<Vec<Call>>, host: &str) -> Self {
        let mut services: IndexMap<&str, Vec<Span>> = IndexMap::new();
        for (call, span) in calls.iter().filter_map(|call| Some((call, span(call, host)?))) {
            services
                .entry(call.server.as_deref().unwrap_or("unknown_service"))
                .or_default()
                .push(span);
        }
        let resource = |(service, spans)| ResourceSpans {
            resource: json!({"attributes": [attribute("service.name", Some(service)), attribute("host.name", Some(host))]}),
            scope_spans: [ScopeSpans {
                scope: json!({"name": "mcplog", "version": env!("CARGO_PKG_VERSION")}),
                spans,
            }],
        };
        Self { resource_spans: services.into_iter().map(resource).collect() }
    }

    pub fn spans(&self) -> usize {
        self.resource_spans.iter().map(|resource| resource.scope_spans[0].spans.len()).sum()
    }
}
