//! One span, from OTLP/JSON or from the Python console exporter.

use std::time::Duration;

use crate::{
    json::{Json, Object},
    model::{Name, Text, Time},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Server,
    Client,
}

pub struct Span<'a> {
    pub trace: &'a [u8],
    pub id: &'a [u8],
    /// Empty if it has none.
    pub parent: &'a [u8],
    pub side: Side,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub is_error: bool,
    /// The `service.name` of its resource.
    pub service: Json<'a>,
    name: Json<'a>,
    description: Json<'a>,
    events: Json<'a>,
    attributes: Attributes<'a>,
}

struct Attributes<'a>(Vec<(&'a [u8], Json<'a>)>);

impl<'a> Attributes<'a> {
    /// OTLP has a list of keys and typed values, and the console exporter an object.
    fn new(json: Json<'a>) -> Self {
        let typed = |item: Json<'a>| {
            let [key, value] = item.object().pick(["key", "value"]);
            Some((key.keyword(), value.object().members().next()?.1))
        };
        Self(match json.is_array() {
            true => json.items().filter_map(typed).collect(),
            false => json.object().members().map(|(key, value)| (key.keyword(), value)).collect(),
        })
    }

    fn get(&self, key: &str) -> Json<'a> {
        let found = self.0.iter().find(|(own, _)| *own == key.as_bytes());
        found.map_or(Json::default(), |(_, value)| *value)
    }
}

/// A count of nanoseconds has too many digits for a float.
fn from_nanos(json: Json) -> Option<Time> {
    match json.number::<i64>().filter(|&nanos| nanos > 0)? {
        nanos if nanos % 1_000_000 == 0 => Time::from_millis(nanos / 1_000_000),
        nanos => Some(Time::from_micros(nanos / 1000)? + Duration::from_nanos(nanos as u64 % 1000)),
    }
}

fn side(kind: Json) -> Side {
    let is_client = kind.float() == Some(3.0) || kind.keyword().ends_with(b"CLIENT");
    if is_client { Side::Client } else { Side::Server }
}

fn service(resource: Json) -> Json {
    Attributes::new(resource.get("attributes")).get("service.name")
}

impl<'a> Span<'a> {
    /// The spans of one record that are calls.
    pub fn calls_in(record: &Object<'a>) -> Vec<Self> {
        let mut spans = Vec::from_iter(Self::from_console(record));
        for resource in record.get("resourceSpans").items() {
            let [resource, scopes] = resource.object().pick(["resource", "scopeSpans"]);
            let service = service(resource);
            let all = scopes.items().flat_map(|scope| scope.get("spans").items());
            spans.extend(all.map(|span| Self::from_otlp(span, service)));
        }
        spans.retain(Self::is_call);
        spans
    }

    fn from_otlp(span: Json<'a>, service: Json<'a>) -> Self {
        let [trace, id, parent, name, kind, start, end, attributes, status, events] =
            span.object().pick([
                "traceId",
                "spanId",
                "parentSpanId",
                "name",
                "kind",
                "startTimeUnixNano",
                "endTimeUnixNano",
                "attributes",
                "status",
                "events",
            ]);
        let [code, description] = status.object().pick(["code", "message"]);
        Self {
            trace: trace.keyword(),
            id: id.keyword(),
            parent: parent.keyword(),
            side: side(kind),
            start: from_nanos(start),
            end: from_nanos(end),
            is_error: code.float() == Some(2.0) || code.is("STATUS_CODE_ERROR"),
            attributes: Attributes::new(attributes),
            service,
            name,
            description,
            events,
        }
    }

    fn from_console(span: &Object<'a>) -> Option<Self> {
        let [context, parent, name, kind, start, end, attributes, status, events, resource] = span
            .pick([
                "context",
                "parent_id",
                "name",
                "kind",
                "start_time",
                "end_time",
                "attributes",
                "status",
                "events",
                "resource",
            ]);
        let [trace, id] = context.object().pick(["trace_id", "span_id"]);
        let [code, description] = status.object().pick(["status_code", "description"]);
        let hex = |id: Json<'a>| id.keyword().strip_prefix(b"0x").unwrap_or_default();
        id.exists().then(|| Self {
            trace: hex(trace),
            id: hex(id),
            parent: hex(parent),
            side: side(kind),
            start: Time::parse(start.keyword()),
            end: Time::parse(end.keyword()),
            is_error: code.is("ERROR"),
            service: service(resource),
            attributes: Attributes::new(attributes),
            name,
            description,
            events,
        })
    }

    pub fn get(&self, key: &str) -> Json<'a> {
        self.attributes.get(key)
    }

    /// Whether `export otlp` wrote it.
    pub fn is_exported(&self) -> bool {
        self.get("mcplog.outcome").exists()
    }

    fn is_call(&self) -> bool {
        self.get("mcp.method.name").is("tools/call") || self.is_exported()
    }

    /// The Python SDK's client gives the tool only in the span's name.
    pub fn tool(&self) -> Option<Name> {
        let keys = ["gen_ai.tool.name", "mcp.tool.name", "gen_ai.prompt.name"];
        let named = keys.iter().find_map(|key| self.get(key).name());
        named.or_else(|| Some(self.name.str()?.split_once("tools/call ")?.1.into()))
    }

    pub fn error(&self) -> Option<Text> {
        let thrown =
            |event: Json| Attributes::new(event.get("attributes")).get("exception.message").text();
        self.description.text().or_else(|| self.events.items().find_map(thrown))
    }
}
