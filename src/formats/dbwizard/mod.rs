//! MCP DB Wizard: `MCP-CALL` lines behind any prefix, and the audit trail of the same calls.

mod ids;
mod prefix;

use std::time::Duration;

use bstr::ByteSlice;

use super::{
    Format, Grouping, Matching, Sample, Vantage,
    format::stamped_text,
    reader::{Out, Reader, Skip, Source, set_arguments, with_object},
};
use crate::{
    input::{Line, holds},
    json::{Json, Object},
    model::{
        BlindSpot, Call, Clues, Diagnostic, Map, Millis, Name, Names, Needs, Outcome, Record,
        Stamp, Time, fingerprint, mark,
    },
};

use ids::Ids;

/// The log's stamps are cut to the second, and are taken a moment after the trail's.
const MATCHING: Matching = Matching {
    rank: 1,
    clock_slack: Duration::from_secs(2),
    ..Matching::new("dbwizard", Vantage::Server)
};

const DB_WIZARD: Format = Format {
    json: false,
    matching: MATCHING,
    stamped_text: |line| stamped_text(split_tag(line).1),
    caveat: Some(
        "DB Wizard's proxy records do not show how the calls that it let through ended, so they give no rate. Add the server's log.",
    ),
    ..Format::new::<DbWizard>("dbwizard", is_log)
};

pub static LOG: Format = DB_WIZARD;

/// The web app's log, where that is kept apart from the servers'.
pub static PROXY: Format = Format {
    name: "dbwizard-proxy",
    recognises: is_proxy_log,
    matching: Matching { writer: "dbwizard-proxy", vantage: Vantage::Proxy, ..MATCHING },
    ..DB_WIZARD
};

pub static AUDIT: Format = Format {
    name: "dbwizard-audit",
    recognises: is_trail,
    json: true,
    grouping: Grouping::Folder,
    // Records are delivered at least once, and so can stand in two trails.
    matching: Matching { rank: 0, repeats_calls: true, ..MATCHING },
    ..DB_WIZARD
};

fn is_proxy_log(sample: &Sample) -> bool {
    sample.any_line(|line| holds!(line, "MCP-ACCESS {"))
        && !sample.any_line(|line| holds!(line, "MCP-CALL {") || holds!(line, "POOL-STATS "))
}

/// The `[mcp:config]` tag that the web app puts before a server's lines, and the rest.
#[inline(always)]
fn split_tag(line: &[u8]) -> (&[u8], &[u8]) {
    let tagged = line.strip_prefix(b"[mcp:").and_then(|rest| rest.split_once_str("]"));
    tagged.map_or((&[][..], line), |(tag, text)| (tag, text.trim_ascii_start()))
}

fn is_log(sample: &Sample) -> bool {
    sample.any_line(|line| {
        marked(line).is_some_and(|(_, body)| {
            quoted(line, body).is_some()
                || record(body).is_ok_and(|record| record.get("outcome").exists())
        })
    }) || sample.objects.is_empty()
        && sample
            .any_line(|line| holds!(line, "POOL-STATS active=") || prefix::is_header_line(line))
}

fn is_trail(sample: &Sample) -> bool {
    sample.has_keys(["id", "ts", "outcome", "tool"])
        || sample.has_keys(["id", "ts", "outcome", "op"])
}

/// The text before the first marker, and the JSON after it. An argument's name can hold a marker too.
#[inline]
fn marked(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let brace = memchr::memchr_iter(b'{', line)
        .find(|&at| line[..at].ends_with(b"MCP-CALL ") || line[..at].ends_with(b"MCP-ACCESS "))?;
    Some(line.split_at(brace))
}

/// The object that `body` starts with.
#[inline(always)]
fn record(body: &[u8]) -> Result<Object<'_>, Skip> {
    Object::parse(body).or_else(|| Object::parse(Json::leading(body)?.raw())).ok_or(Skip::Damaged)
}

/// `body` without its escapes, if the line is JSON and has it inside a string.
fn quoted(line: &[u8], body: &[u8]) -> Option<String> {
    body.starts_with(br#"{\""#).then_some(())?;
    let unescaped =
        |(_, value): (_, Json)| Some(marked(value.str()?.as_bytes())?.1.to_str_lossy().into());
    Json::new(line).object().members().find_map(unescaped)
}

struct CallRecord<'a> {
    stamp: Option<Stamp>,
    id: Option<u64>,
    tool: Json<'a>,
    outcome: Json<'a>,
    millis: Json<'a>,
    arguments: Json<'a>,
    /// The user and the configuration, if the proxy wrote this.
    proxy: Option<[Json<'a>; 2]>,
    was_let_through: bool,
}

impl<'a> CallRecord<'a> {
    #[inline(always)]
    fn new(record: &Object<'a>, stamp: Option<Stamp>) -> Result<Self, Skip> {
        let [
            id,
            millis_since_1970,
            tool,
            outcome,
            millis,
            arguments,
            operation,
            user,
            config,
            status,
        ] = record
            .pick(["id", "ts", "tool", "outcome", "ms", "args", "op", "user", "config", "status"]);
        let is_call = !operation.exists() || operation.is("tools/call");
        if !is_call || !tool.exists() {
            return Err(Skip::Ignored);
        }
        let stamp = millis_since_1970.float().and_then(Time::from_epoch).map(Stamp::from).or(stamp);
        Ok(Self {
            stamp,
            id: id.is_set().then(|| fingerprint(id.raw())),
            tool,
            outcome,
            millis,
            arguments,
            proxy: operation.exists().then_some([user, config]),
            was_let_through: operation.exists()
                && (outcome.is("ok") || status.raw().starts_with(b"2")),
        })
    }

    fn clues(&self, tag: &[u8]) -> Clues {
        Clues {
            id: self.id.and_then(|id| mark((id, self.stamp.map(|stamp| stamp.wall)))),
            request: mark((self.outcome.raw(), self.millis.raw())),
            names: if tag.is_empty() && self.proxy.is_none() { Names::MadeUp } else { Names::Real },
            ..Clues::default()
        }
    }

    fn outcome(&self) -> Outcome {
        match self.outcome.keyword() {
            _ if self.was_let_through || !self.outcome.is_set() => Outcome::Unknown,
            b"ok" | b"not-found" => Outcome::Ok,
            _ => Outcome::Failed,
        }
    }

    #[inline(always)]
    fn describe(&self, call: &mut Call, tag: &[u8], needs: Needs) {
        let [user, config] = self.proxy.unwrap_or_default();
        call.server = Some(config.name().unwrap_or_else(|| server_name(tag)));
        call.tool = self.tool.name();
        call.kind = if self.outcome.is("ok") { None } else { self.outcome.name() };
        call.duration = self.millis.float().and_then(Millis::new);
        if needs.context_of(call.failed()) {
            call.agent = user.name();
            call.argument_names = Some(self.arguments.items().filter_map(Json::name).collect());
            set_arguments(call, self.arguments, needs);
        }
    }
}

#[inline(always)]
fn server_name(tag: &[u8]) -> Name {
    if tag.is_empty() { Name::const_new("dbwizard") } else { Name::from_utf8_lossy(tag) }
}

enum Event<'a> {
    Call(CallRecord<'a>),
    /// A call inside a string, as a logger's JSON layout has it.
    Quoted(Option<Stamp>, String),
    /// The line above a record, which has its time.
    Header(Option<Stamp>),
    Error(Option<Stamp>, &'a [u8]),
}

#[derive(Default)]
struct DbWizard {
    /// Servers interleave, so the last header of each tag is kept.
    headers: Map<Vec<u8>, Option<Stamp>>,
    ids: Ids,
    has_server_records: bool,
    /// The proxy's records, held until it is known whether the server's are in this log too.
    proxied: Vec<Call>,
}

impl DbWizard {
    #[inline(always)]
    fn call(
        &mut self,
        record: &CallRecord,
        header: Option<Stamp>,
        tag: &[u8],
        out: &mut Out,
    ) -> Result<(), Skip> {
        let time = out.time(record.stamp.or(header));
        out.saw(time);
        let hour = record.stamp.map(|stamp| stamp.wall.seconds() / 3600);
        self.has_server_records |= record.proxy.is_none();
        // What the proxy let through, the server logs as well.
        if record.id.is_some_and(|id| !self.ids.insert(hour, id))
            || record.was_let_through && self.has_server_records
        {
            return Err(Skip::Ignored);
        }
        let (needs, clues) = (out.source.needs, out.clues(|| record.clues(tag)));
        let call = if self.has_server_records {
            out.new_call(record.outcome(), time)
        } else {
            self.proxied.push_mut(Call::new(record.outcome(), time, out.location()))
        };
        call.clues = clues;
        record.describe(call, tag, needs);
        Ok(())
    }
}

impl Reader for DbWizard {
    /// With the tag of its line.
    type Event<'a> = (&'a [u8], Event<'a>);

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip> {
        if source.format.is(&AUDIT) {
            return with_object(
                line,
                #[inline(always)]
                |record| Ok((&b""[..], Event::Call(CallRecord::new(record, None)?))),
            );
        }
        let (tag, text) = split_tag(line.text);
        let event = if let Some((before, body)) = marked(text) {
            match quoted(text, body) {
                Some(body) => Event::Quoted(Stamp::find(text), body),
                None => Event::Call(CallRecord::new(&record(body)?, prefix::in_prefix(before))?),
            }
        } else if let header @ Some(_) = prefix::header_line(text) {
            Event::Header(header)
        } else if prefix::is_header_line(text) {
            Event::Header(None)
        } else if source.needs.diagnostics
            && (text.starts_with(b"SEVERE: ")
                || holds!(text, ":Error:")
                || holds!(text, ":System Error:"))
        {
            Event::Error(prefix::in_prefix(text), text)
        } else {
            return Err(Skip::Ignored);
        };
        Ok((tag, event))
    }

    #[inline(always)]
    fn accept(&mut self, (tag, event): Self::Event<'_>, out: &mut Out) -> Result<(), Skip> {
        let headers = &mut self.headers;
        match event {
            Event::Header(stamp) => {
                match headers.get_mut(tag) {
                    Some(last) => *last = stamp,
                    None => drop(headers.insert(tag.to_vec(), stamp)),
                }
                Err(Skip::Ignored)
            }
            Event::Call(call) => {
                let header = headers.get_mut(tag).and_then(Option::take);
                self.call(&call, header, tag, out)
            }
            Event::Quoted(stamp, body) => {
                self.call(&CallRecord::new(&record(body.as_bytes())?, stamp)?, None, tag, out)
            }
            Event::Error(stamp, text) => {
                let time = out.time(stamp.or_else(|| *headers.get(tag)?)).ok_or(Skip::Ignored)?;
                let diagnostic = Diagnostic::new(
                    time,
                    Some(server_name(tag)),
                    text.to_str_lossy().into(),
                    out.location(),
                );
                out.emit(Record::Diagnostic(Box::new(diagnostic)));
                Ok(())
            }
        }
    }

    fn pause(&mut self, out: &mut Out) {
        for call in self.proxied.drain(..) {
            if !self.has_server_records {
                out.call(Call { blind_spot: Some(BlindSpot::Successes), ..call });
            } else if call.failed() {
                out.call(call);
            }
        }
    }
}
