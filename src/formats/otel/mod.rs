//! OpenTelemetry spans. A client's span and the server's, which is its child, are one call.

mod span;

use std::collections::VecDeque;

use span::{Side, Span};

use super::{
    Format, Grouping, Matching, Sample, Vantage, all,
    reader::{Out, Reader, Skip, Source, may_skip, object, set_arguments},
};
use crate::{
    input::{Line, holds},
    json::{Json, Object},
    model::{Call, Clues, Map, Mark, Millis, Name, Outcome, Set, kind, mark},
};

/// Spans can be of either side, so they are matched with the logs of both, as a proxy's calls are.
pub static FORMAT: Format = Format {
    grouping: Grouping::Rotations,
    matching: Matching { repeats_calls: true, ..Matching::new("otel", Vantage::Proxy) },
    caveat: Some(
        "Some spans were exported from a log that cannot show both successes and failures, so they give no rate.",
    ),
    ..Format::new::<Spans>("otel", recognises)
};

/// How many calls wait for their other spans. Each side exports in batches of its own.
const WAITING: usize = 20_000;

fn recognises(sample: &Sample) -> bool {
    sample.objects.iter().any(|object| {
        holds!(object.json().raw(), "\"mcp.method.name\"")
            && (object.get("resourceSpans").is_array() || is_from_console(object))
    })
}

fn is_from_console(object: &Object) -> bool {
    let [context, start] = object.pick(["context", "start_time"]);
    start.exists() && context.get("span_id").exists()
}

/// A call, as far as its spans have been read.
struct Entry {
    /// `None` once it is given out, or joined to another.
    call: Option<Call>,
    has_failed: bool,
    /// That of the span whose names and times it has.
    side: Side,
    /// The innermost client span, by which spans in other files are known to be of this call.
    link: Option<Mark>,
    /// Its keys in [`Spans::places`].
    keys: Vec<Mark>,
}

#[derive(Default)]
struct Spans {
    entries: VecDeque<Entry>,
    /// The number of the first entry.
    first: usize,
    /// The number of the entry that holds a span, or that has it as a parent.
    places: Map<Mark, (usize, Side)>,
    /// The server whose spans last had each tool.
    servers: Map<Option<Name>, Option<Name>>,
    /// Parents of server spans. One that has two is no client span, and so names no call.
    links: Set<Mark>,
}

fn call_of(span: &Span, out: &Out) -> Call {
    let mut call = Call::new(Outcome::Ok, span.end.or(span.start), out.location());
    let name = |key| span.get(key).name();
    let service = span.service.name().filter(|name| !name.starts_with("unknown_service"));
    let named =
        || ["fastmcp.server.name", "mcp.server.name", "peer.service"].into_iter().find_map(name);
    let is_own = span.side == Side::Server || span.is_exported();
    call.server = service.filter(|_| is_own).or_else(named);
    (call.tool, call.duration) = (span.tool(), Millis::between(span.start, span.end));
    let error_type = name("error.type");
    let code = span.get("rpc.status_code").or(span.get("error.type")).number::<i64>();
    if span.is_error || error_type.is_some() {
        let kind = match error_type.as_deref() {
            _ if code.is_some() => kind::PROTOCOL_ERROR,
            None | Some("tool_error") => kind::TOOL_ERROR,
            Some(other) => other,
        };
        call.fail(kind, span.error());
    }
    if span.is_exported() {
        restore(&mut call, span);
    }
    if out.source.needs.context_of(true) {
        (call.session, call.agent) = (name("mcp.session.id"), name("gen_ai.agent.name"));
        call.resource = name("mcplog.resource");
        (call.detail_mut().id, call.detail_mut().code) = (name("jsonrpc.request.id"), code);
        let arguments = span.get("gen_ai.tool.call.arguments").str().unwrap_or_default();
        set_arguments(&mut call, Json::new(arguments.as_bytes()), out.source.needs);
    }
    call
}

/// Takes back what `export otlp` keeps beyond the conventions.
fn restore(call: &mut Call, span: &Span) {
    let text = |key| span.get(key).str().unwrap_or_default();
    call.outcome = text("mcplog.outcome").parse().unwrap_or(Outcome::Unknown);
    call.kind = span.get("mcplog.kind").name();
    call.blind_spot = text("mcplog.blind_spot").parse().ok();
    let client = text("mcplog.client");
    call.client = all().filter_map(|format| format.client).find(|known| *known == client);
    call.duration.take_if(|_| span.get("mcplog.untimed").exists());
    if let Some(attempts) = span.get("mcplog.attempts").number() {
        call.detail_mut().attempts = Some(attempts);
        call.detail_mut().exhausted = span.get("mcplog.exhausted").exists();
    }
    if !span.get("mcp.method.name").is("tools/call") {
        call.detail_mut().method = span.get("mcp.method.name").name();
    }
}

impl Entry {
    /// The server's span gives the names and times. A failure in either stands.
    fn join(&mut self, other: &mut Self, is_inner: bool) {
        let prefers_other = match (self.side, other.side) {
            (Side::Client, Side::Server) => true,
            (Side::Server, Side::Client) => false,
            (Side::Client, Side::Client) => is_inner,
            (Side::Server, Side::Server) => !is_inner,
        };
        let is_news = other.has_failed && !self.has_failed || self.call.is_some();
        let (mut best, mut rest) = (self.call.take(), other.call.take().filter(|_| is_news));
        if prefers_other {
            (best, rest, self.side, self.link) = (rest, best, other.side, other.link);
        }
        self.has_failed |= other.has_failed;
        self.call = match (best, rest) {
            (Some(mut best), Some(rest)) => {
                if rest.failed() && !best.failed() {
                    (best.outcome, best.kind) = (Outcome::Failed, rest.kind);
                }
                best.error = best.error.or(rest.error);
                best.server = best.server.or(rest.server);
                best.tool = best.tool.or(rest.tool);
                Some(best)
            }
            (best, rest) => best.or(rest),
        };
    }
}

impl Spans {
    fn add(&mut self, span: &Span, out: &mut Out) {
        let mut call = call_of(span, out);
        let key = |role: &str, id: &[u8]| {
            mark((role, span.trace, id, &call.tool)).filter(|_| !id.is_empty())
        };
        let [own, parent] = [span.id, span.parent].map(|id| key("span", id));
        let [children, siblings] = [span.id, span.parent].map(|id| key("child of", id));
        if span.is_exported() {
            call.clues = out.clues(|| Clues { id: own, ..Clues::default() });
            return out.call(call);
        } else if span.side == Side::Server && self.servers.len() < WAITING {
            self.servers.insert(call.tool.clone(), call.server.clone());
        }
        let is_linked = |parent: &Mark| {
            span.side == Side::Server && out.source.needs.clues && self.links.insert(*parent)
        };
        let link = parent.filter(is_linked).or(own);
        let (has_failed, keys) = (call.failed(), own.into_iter().chain(siblings).collect());
        let mut entry = Entry { call: Some(call), has_failed, side: span.side, link, keys };

        // A client span below a server span is a further call, which that server made.
        let find = |key: Option<Mark>, is_same_call: &dyn Fn(Side) -> bool| {
            self.places.get(&key?).filter(|(_, side)| is_same_call(*side)).map(|(at, _)| *at)
        };
        let above = find(parent, &|side| (side, span.side) != (Side::Server, Side::Client));
        let below = find(children, &|side| (span.side, side) != (Side::Server, Side::Client));
        let partners = [(find(own, &|_| true), true), (above, true), (below, false)];
        let mut joined = Vec::new();
        for (number, is_inner) in partners.into_iter().filter_map(|(at, is)| Some((at?, is))) {
            if let Some(partner) =
                self.entries.get_mut(number - self.first).filter(|_| !joined.contains(&number))
            {
                partner.join(&mut entry, is_inner);
                partner.keys.append(&mut entry.keys);
                std::mem::swap(partner, &mut entry);
                joined.push(number);
            }
        }
        let number = self.first + self.entries.len();
        for key in &entry.keys {
            self.places.entry(*key).or_insert((number, span.side)).0 = number;
        }
        self.entries.push_back(entry);
        if self.entries.len() > WAITING
            && let Some(mut oldest) = self.entries.pop_front()
        {
            for key in &oldest.keys {
                if self.places.get(key).is_some_and(|(number, _)| *number == self.first) {
                    self.places.remove(key);
                }
            }
            self.first += 1;
            give(&mut oldest, &self.servers, out);
        }
    }
}

fn give(entry: &mut Entry, servers: &Map<Option<Name>, Option<Name>>, out: &mut Out) {
    let Some(mut call) = entry.call.take() else { return };
    if let Some(server) = servers.get(&call.tool).filter(|_| entry.side == Side::Client) {
        call.server = call.server.or_else(|| server.clone());
        // A server that dies leaves no span, and its client's can look like a success.
        if !call.failed() {
            call.outcome = Outcome::Unknown;
        }
    }
    call.clues = out.clues(|| Clues { id: entry.link, ..Clues::default() });
    out.call(call);
}

impl Reader for Spans {
    type Event<'a> = Vec<Span<'a>>;

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Vec<Span<'a>>, Skip> {
        let may_matter = holds!(line.text, "tools/call") || holds!(line.text, "mcplog.outcome");
        // The console exporter shares its stream with whatever else the program prints.
        if !line.text.trim_ascii_start().starts_with(b"{") || !may_matter && may_skip(line, source)
        {
            return Err(Skip::Ignored);
        }
        Some(Span::calls_in(&object(line)?)).filter(|spans| !spans.is_empty()).ok_or(Skip::Ignored)
    }

    fn accept(&mut self, spans: Vec<Span>, out: &mut Out) -> Result<(), Skip> {
        spans.iter().for_each(|span| self.add(span, out));
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.entries.iter_mut().for_each(|entry| give(entry, &self.servers, out));
    }
}
