//! MCP DB Wizard: `MCP-CALL` lines behind any prefix, and the audit trail of the same calls.

mod ids;
mod prefix;
mod trail;

use bstr::ByteSlice;

use super::{
    Company, Format, Sample,
    reader::{Out, Reader, Skip, Source, set_arguments, with_object},
};
use crate::{
    input::{Line, holds},
    json::{Json, Object},
    model::{
        BlindSpot, Call, Diagnostic, Map, Millis, Name, Needs, Outcome, Record, Stamp, Time,
        fingerprint,
    },
};

use ids::Ids;
use trail::Trail;

const DB_WIZARD: Format = Format {
    company: Company::Joins("dbwizard"),
    json: false,
    caveat: Some(
        "DB Wizard's proxy records do not show how the calls that it let through ended, so they give no rate. Add the server's log.",
    ),
    ..Format::new::<DbWizard>("dbwizard", is_log)
};

pub static LOG: Format = DB_WIZARD;
pub static AUDIT: Format = Format {
    name: "dbwizard-audit",
    recognises: is_trail,
    company: Company::Always("dbwizard"),
    json: true,
    ..DB_WIZARD
};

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

struct Logged<'a> {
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

impl<'a> Logged<'a> {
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
        if !is_call || !tool.exists() || !outcome.exists() {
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

    /// All that a log line and an audit record have in common, but for the time.
    fn key(&self) -> u64 {
        fingerprint((self.tool.str(), self.outcome.raw(), self.millis.raw()))
    }

    fn outcome(&self) -> Outcome {
        match self.outcome.keyword() {
            _ if self.was_let_through => Outcome::Unknown,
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
    Call(Logged<'a>),
    /// A call inside a string, as a logger's JSON layout has it.
    Quoted(Option<Stamp>, String),
    /// The line above a record, which has its time.
    Header(Option<Stamp>),
    Error(Option<Stamp>, &'a [u8]),
}

#[derive(Default)]
struct DbWizard {
    has_logs: bool,
    ids: Ids,
    trail: Trail,
    has_server_records: bool,
    /// The proxy's records, held until it is known whether the server's are here too.
    proxied: Vec<Call>,
}

impl DbWizard {
    #[inline(always)]
    fn call(
        &mut self,
        logged: &Logged,
        header: Option<Stamp>,
        tag: &[u8],
        out: &mut Out,
    ) -> Result<(), Skip> {
        let stamp = out.stamp(logged.stamp.or(header));
        let time = out.time(stamp);
        out.saw(time);
        let (is_trail, live, source) =
            (out.source.format.is(&AUDIT), out.source.needs.live, out.source.origin.index);
        let hour = logged.stamp.map(|stamp| stamp.wall.seconds() / 3600);
        if logged.id.is_some_and(|id| !self.ids.insert(hour, id)) {
            return Err(Skip::Ignored);
        }
        let needs = out.source.needs;
        self.has_server_records |= logged.proxy.is_none();
        // What the proxy let through, the server logs as well.
        if logged.was_let_through && (self.has_server_records || live) {
            return Err(Skip::Ignored);
        }
        // Trails are read first, except while both are being written.
        if (live || !is_trail) && !self.trail.is_empty() {
            let is_zoneless = !live && stamp.is_some_and(|stamp| stamp.offset.is_none());
            if let Some(time) = time.filter(|&time| is_zoneless && self.trail.may_hold(time)) {
                let mut call = Call::new(logged.outcome(), Some(time), out.location());
                logged.describe(&mut call, tag, needs);
                self.trail.postpone(logged.key(), time, call);
                return Ok(());
            } else if self.trail.claim(logged.key(), time, source) {
                return Ok(());
            }
        }
        if let Some(time) = time.filter(|_| live || is_trail && self.has_logs) {
            self.trail.add(logged.key(), time, source);
        }
        let call = if self.has_server_records || live {
            out.new_call(logged.outcome(), time)
        } else {
            self.proxied.push_mut(Call::new(logged.outcome(), time, out.location()))
        };
        logged.describe(call, tag, needs);
        Ok(())
    }
}

impl Reader for DbWizard {
    /// With the `[mcp:config]` tag that the web app adds.
    type Event<'a> = (&'a [u8], Event<'a>);
    /// Servers interleave, so the last header of each tag is kept.
    type Stream = Map<Vec<u8>, Option<Stamp>>;

    fn new(formats: &[&'static Format]) -> Self {
        Self { has_logs: formats.iter().any(|format| format.is(&LOG)), ..Self::default() }
    }

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip> {
        if source.format.is(&AUDIT) {
            return with_object(
                line,
                #[inline(always)]
                |record| Ok((&b""[..], Event::Call(Logged::new(record, None)?))),
            );
        }
        let tagged = line.text.strip_prefix(b"[mcp:").and_then(|rest| rest.split_once_str("]"));
        let (tag, text) =
            tagged.map_or((&[][..], line.text), |(tag, text)| (tag, text.trim_ascii_start()));
        let event = if let Some((before, body)) = marked(text) {
            match quoted(text, body) {
                Some(body) => Event::Quoted(Stamp::find(text), body),
                None => Event::Call(Logged::new(&record(body)?, prefix::in_prefix(before))?),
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
    fn accept(
        &mut self,
        headers: &mut Self::Stream,
        (tag, event): Self::Event<'_>,
        out: &mut Out,
    ) -> Result<(), Skip> {
        match event {
            Event::Header(stamp) => {
                match headers.get_mut(tag) {
                    Some(last) => *last = stamp,
                    None => drop(headers.insert(tag.to_vec(), stamp)),
                }
                Err(Skip::Ignored)
            }
            Event::Call(logged) => {
                let header = headers.get_mut(tag).and_then(Option::take);
                self.call(&logged, header, tag, out)
            }
            Event::Quoted(stamp, body) => {
                self.call(&Logged::new(&record(body.as_bytes())?, stamp)?, None, tag, out)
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

    fn finish(&mut self, records: &mut Vec<Record>) {
        if self.has_server_records {
            self.proxied.retain(Call::failed);
        } else {
            self.proxied.iter_mut().for_each(|call| call.blind_spot = Some(BlindSpot::Successes));
        }
        records.extend(self.proxied.drain(..).chain(self.trail.finish()).map(Record::Call));
    }
}
