//! MCP DB Wizard: `MCP-CALL` lines behind any prefix, and the audit trail of the same calls.

mod prefix;

use bstr::ByteSlice;

use super::{
    Company, Format, Sample,
    reader::{Out, Reader, Skip, Source, object, set_arguments},
};
use crate::{
    input::{Line, holds},
    json::{Json, Object},
    model::{
        BlindSpot, Call, Diagnostic, Map, Millis, Name, Needs, Outcome, Record, Set, Stamp, Time,
        fingerprint,
    },
};

const DB_WIZARD: Format = Format {
    company: Company::Joins("dbwizard"),
    json: false,
    caveat: Some(
        "DB Wizard's proxy records show only the calls that it refused, so they give no rate. Add the server's log.",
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
            Json::leading(body).is_some_and(|record| record.get("outcome").exists())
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

struct Logged<'a> {
    stamp: Option<Stamp>,
    id: Option<u64>,
    tool: Json<'a>,
    outcome: Json<'a>,
    millis: Json<'a>,
    arguments: Json<'a>,
    /// The user and the configuration, if the proxy wrote this.
    proxy: Option<[Json<'a>; 2]>,
}

impl<'a> Logged<'a> {
    #[inline(always)]
    fn new(record: &Object<'a>, stamp: Option<Stamp>) -> Result<Self, Skip> {
        let [id, millis_since_1970, tool, outcome, millis, arguments, operation, user, config] =
            record.pick(["id", "ts", "tool", "outcome", "ms", "args", "op", "user", "config"]);
        // What the proxy let through, the server logs as well.
        let is_call = !operation.exists() || operation.is("tools/call") && !outcome.is("ok");
        if !is_call || !tool.exists() || !outcome.exists() {
            return Err(Skip::Ignored);
        }
        let stamp = millis_since_1970
            .float()
            .and_then(|millis| Time::from_millis(millis as i64))
            .map(Stamp::from)
            .or(stamp);
        Ok(Self {
            stamp,
            id: id.is_set().then(|| fingerprint(id.raw())),
            tool,
            outcome,
            millis,
            arguments,
            proxy: operation.exists().then_some([user, config]),
        })
    }

    /// All that a log line and an audit record have in common, but for the time.
    fn key(&self) -> u64 {
        fingerprint((self.tool.str(), self.outcome.raw(), self.millis.raw()))
    }

    fn outcome(&self) -> Outcome {
        if matches!(self.outcome.keyword(), b"ok" | b"not-found") {
            Outcome::Ok
        } else {
            Outcome::Failed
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
    /// The line above a record, which has its time.
    Header(Option<Stamp>),
    Error(Option<Stamp>, &'a [u8]),
}

#[derive(Default)]
struct DbWizard {
    has_logs: bool,
    /// The trail is delivered at least once. Ids are kept by the hour of their record, so that
    /// those being looked up are in cache.
    ids: Map<Option<i64>, Set<u64>>,
    /// The times of audited calls, in order, each with the last source that was found to hold it.
    audited: Map<u64, Vec<(Time, usize)>>,
    /// How far the log's clock was from the trail's when they last agreed.
    offset: i64,
    has_server_records: bool,
    /// Refusals, held until it is known whether successes are logged too.
    refusals: Vec<Call>,
}

impl DbWizard {
    fn remember(&mut self, logged: &Logged, time: Time, source: usize) {
        let times = self.audited.entry(logged.key()).or_default();
        times.insert(times.partition_point(|(known, _)| *known <= time), (time, source));
    }

    /// Whether the trail has this line's call. The line's stamp is to the second and may be in
    /// any zone, so a match a whole number of quarter hours away counts too.
    fn is_audited(
        &mut self,
        logged: &Logged,
        time: Option<Time>,
        zoned: bool,
        source: usize,
    ) -> bool {
        let Some(times) = self.audited.get_mut(&logged.key()) else { return false };
        let mut claim = |range: Option<(Time, Time)>| {
            let first =
                range.map_or(0, |(from, _)| times.partition_point(|(known, _)| *known < from));
            let mut near = times[first..]
                .iter_mut()
                .take_while(|(known, _)| range.is_none_or(|(_, to)| *known <= to));
            near.find(|(_, claimed)| *claimed != source)
                .map(|(_, claimed)| *claimed = source)
                .is_some()
        };
        let Some(time) = time else { return claim(None) };
        let other_zones = (-104..=104).map(|quarters| quarters * 900).take_while(|_| !zoned);
        let mut offsets = [if zoned { 0 } else { self.offset }].into_iter().chain(other_zones);
        let found = offsets
            .find(|offset| claim(Some((time.shifted(offset - 1), time.shifted(offset + 2)))));
        self.offset = found.filter(|_| !zoned).unwrap_or(self.offset);
        found.is_some()
    }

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
        if logged.id.is_some_and(|id| !self.ids.entry(hour).or_default().insert(id)) {
            return Err(Skip::Ignored);
        }
        // Trails are read first, except while both are being written.
        let zoned = stamp.is_some_and(|stamp| stamp.offset.is_some());
        if (live || !is_trail)
            && !self.audited.is_empty()
            && self.is_audited(logged, time, zoned, source)
        {
            return Ok(());
        }
        if let Some(time) = time.filter(|_| live || is_trail && self.has_logs) {
            self.remember(logged, time, source);
        }
        self.has_server_records |= logged.proxy.is_none();
        let needs = out.source.needs;
        let call = if self.has_server_records || live {
            while let Some(refusal) = self.refusals.pop() {
                out.call(refusal);
            }
            out.new_call(logged.outcome(), time)
        } else {
            self.refusals.push_mut(Call::new(logged.outcome(), time, out.location()))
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
            return Ok((b"", Event::Call(Logged::new(&object(line)?, None)?)));
        }
        let tagged = line.text.strip_prefix(b"[mcp:").and_then(|rest| rest.split_once_str("]"));
        let (tag, text) =
            tagged.map_or((&[][..], line.text), |(tag, text)| (tag, text.trim_ascii_start()));
        let event = if let Some((before, body)) = marked(text) {
            let record = Object::parse(body)
                .or_else(|| Object::parse(Json::leading(body)?.raw()))
                .ok_or(Skip::Damaged)?;
            Event::Call(Logged::new(&record, prefix::in_prefix(before))?)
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
        records.extend(
            self.refusals
                .drain(..)
                .map(|call| Record::Call(Call { blind_spot: Some(BlindSpot::Successes), ..call })),
        );
    }
}
