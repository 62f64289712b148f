//! Takes off what Docker, Kubernetes, journald and server-sent events put around a line.

use bstr::ByteSlice;
use bumpalo::Bump;
use chrono::{Datelike, NaiveDateTime};

use super::line::{Label, Line, clean, holds};
use crate::{
    json::{Json, Object},
    model::{Stamp, Time},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapper {
    DockerJson,
    JournalJson,
    /// Its default stamps have no year, so it keeps a time that none of them lies beyond.
    Journal(Time),
    /// A container's name, as compose and `kubectl logs --prefix` write it, perhaps with a time.
    Labelled,
    /// `docker logs -t`, `kubectl logs --timestamps` and CRI files.
    Stamped,
    Events,
}

/// What a wrapper held.
#[derive(Default)]
pub(super) struct Inner<'a> {
    pub text: &'a [u8],
    stamp: Option<Stamp>,
    stream: &'a [u8],
    /// Standard output or error, whose pieces can interleave.
    channel: &'a [u8],
    /// The line was too long for the wrapper, and goes on in the next piece.
    pub continues: bool,
}

impl Wrapper {
    pub(super) fn detect(sample: &[&[u8]], modified: Time) -> Option<Self> {
        let arena = Bump::new();
        let lines = || sample.iter().filter(|line| !line.trim_ascii().is_empty()).take(12);
        let journal = Self::Journal(modified.shifted(2 * 86_400));
        [Self::DockerJson, Self::JournalJson, journal, Self::Labelled, Self::Stamped, Self::Events]
            .into_iter()
            .find(|wrapper| {
                let wrapped = lines().filter(|line| wrapper.peel(line, &arena).is_some()).count();
                // Banners, ids of events and the rest of a long journal entry come unwrapped.
                wrapped > 0 && wrapped * 3 >= lines().count()
            })
    }

    pub(super) fn peel<'a>(self, line: &'a [u8], arena: &'a Bump) -> Option<Inner<'a>> {
        match self {
            Self::DockerJson => docker_json(line, arena),
            Self::JournalJson => journal_json(line, arena),
            Self::Journal(latest) => journal(line, latest),
            Self::Labelled => {
                let (stream, text) = label(line)?;
                Some(Inner {
                    stream,
                    ..stamped(text).unwrap_or(Inner { text, ..Inner::default() })
                })
            }
            Self::Stamped => stamped(line),
            Self::Events => {
                Some(Inner { text: after_space(line.strip_prefix(b"data:")?), ..Inner::default() })
            }
        }
    }
}

fn after_space(text: &[u8]) -> &[u8] {
    text.strip_prefix(b" ").unwrap_or(text)
}

fn decoded<'a>(string: Json<'a>, arena: &'a Bump) -> Option<&'a [u8]> {
    Some(arena.alloc_slice_copy(string.str()?.as_bytes()))
}

fn docker_json<'a>(line: &'a [u8], arena: &'a Bump) -> Option<Inner<'a>> {
    holds!(line, "\"log\"").then_some(())?;
    let [log, channel, time] = Object::parse(line)?.pick(["log", "stream", "time"]);
    let piece = decoded(log, arena).filter(|_| channel.exists() || time.exists())?;
    let whole = piece.strip_suffix(b"\n");
    Some(Inner {
        text: whole.unwrap_or(piece),
        stamp: Stamp::parse(time.keyword()),
        stream: b"",
        channel: channel.keyword(),
        continues: whole.is_none(),
    })
}

fn journal_json<'a>(line: &'a [u8], arena: &'a Bump) -> Option<Inner<'a>> {
    holds!(line, "\"__REALTIME_TIMESTAMP\"").then_some(())?;
    let [message, micros, unit, line_break] = Object::parse(line)?.pick([
        "MESSAGE",
        "__REALTIME_TIMESTAMP",
        "SYSLOG_IDENTIFIER",
        "_LINE_BREAK",
    ]);
    // A message with control characters comes as an array of bytes.
    let bytes = || {
        &*arena
            .alloc_slice_copy(&message.items().filter_map(Json::number::<u8>).collect::<Vec<u8>>())
    };
    Some(Inner {
        text: decoded(message, arena).unwrap_or_else(bytes),
        stamp: micros.number().and_then(Time::from_micros).map(Stamp::from),
        stream: unit.keyword(),
        channel: b"",
        continues: line_break.is("line-max"),
    })
}

/// `Jan 02 16:52:50 host unit[pid]: text`, or the same with an ISO stamp.
fn journal(line: &[u8], latest: Time) -> Option<Inner<'_>> {
    let (stamp, rest) = match Stamp::split(line) {
        Some((stamp, rest)) if stamp.offset.is_some() => (stamp, rest),
        Some(_) => return None,
        None => {
            let end = 15
                + line.get(15..).filter(|_| line[3] == b' ' && line[9] == b':')?.find_byte(b' ')?;
            let written = line[..end].to_str().ok()?;
            let in_year = |year: i32| {
                Stamp::zoneless(
                    NaiveDateTime::parse_from_str(&format!("{year} {written}"), "%Y %b %e %T%.f")
                        .ok()?,
                )
            };
            let stamp = (0..8)
                .filter_map(|ago| in_year(latest.utc().year() - ago))
                .find(|stamp| stamp.wall <= latest);
            (stamp?, &line[end..])
        }
    };
    let (_host, rest) =
        rest.strip_prefix(b" ")?.split_once_str(" ").filter(|(host, _)| is_label(host))?;
    let (process, text) = rest.split_once_str("]:")?;
    let (stream, pid) = process.split_once_str("[")?;
    let inner = Inner { text: after_space(text), stamp: Some(stamp), stream, ..Inner::default() };
    (is_label(stream) && pid.iter().all(u8::is_ascii_digit)).then_some(inner)
}

fn is_label(name: &[u8]) -> bool {
    !name.is_empty()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.@".contains(byte))
}

/// `name-1  | text` or `[pod/P/C] text`.
fn label(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, text) = match line.strip_prefix(b"[pod/") {
        Some(rest) => rest.split_once_str("]")?,
        None => {
            let (name, rest) =
                Some(line.split_at(line.find_byte(b' ')?)).filter(|(name, _)| is_label(name))?;
            (name, rest.trim_ascii_start().strip_prefix(b"|")?)
        }
    };
    Some((name, after_space(text)))
}

/// `TIME text`, or CRI's `TIME stdout F text`.
fn stamped(line: &[u8]) -> Option<Inner<'_>> {
    let (stamp, rest) = Stamp::split(line).filter(|(stamp, _)| stamp.offset.is_some())?;
    let text = if rest.is_empty() { rest } else { rest.strip_prefix(b" ")? };
    // Runtimes write nanoseconds. A shorter stamp before `[info]` is the log's own.
    let own = line.len() - rest.len() < 29
        && matches!(text, [b'[', next, ..] if !next.is_ascii_digit() && *next != b'{');
    let mut inner = Inner { text, stamp: Some(stamp), ..Inner::default() };
    if let Some((channel @ (b"stdout" | b"stderr"), [b' ', tag @ (b'F' | b'P'), text @ ..])) =
        text.split_at_checked(6)
    {
        (inner.text, inner.channel, inner.continues) = (after_space(text), channel, *tag == b'P');
    }
    (!own).then_some(inner)
}

/// Unwraps the lines of one chunk, and joins those that the wrapper cut into pieces.
pub(super) struct Unwrapper<'a> {
    wrapper: Wrapper,
    arena: &'a Bump,
    unfinished: Vec<(&'a [u8], Line<'a>, Vec<u8>)>,
}

impl<'a> Unwrapper<'a> {
    pub fn new(wrapper: Wrapper, arena: &'a Bump) -> Self {
        Self { wrapper, arena, unfinished: Vec::new() }
    }

    #[inline(never)]
    pub fn push(&mut self, outer: Line<'a>, visit: &mut dyn FnMut(Line<'a>)) {
        // A wrapper can cut a colour code in two, so those inside it stay until the pieces are joined.
        let cleaned = std::cell::LazyCell::new(|| clean(outer.text, self.arena));
        let peel = |text| self.wrapper.peel(text, self.arena);
        let Some(inner) = peel(outer.text).or_else(|| peel(*cleaned)) else {
            let framing = self.wrapper == Wrapper::Events && !cleaned.starts_with(b"{");
            return visit(Line { text: if framing { b"" } else { *cleaned }, ..outer });
        };
        let label = &*self.arena.alloc(Label { stamp: inner.stamp, stream: inner.stream });
        let line = Line { text: inner.text, label: Some(label), ..outer };
        let begun = self.unfinished.iter().position(|(channel, first, _)| {
            (*channel, first.stream()) == (inner.channel, inner.stream)
        });
        let (first, mut text) = match begun.map(|at| self.unfinished.remove(at)) {
            Some((_, first, text)) => (Line { span: first.span + line.span, ..first }, text),
            None if inner.continues => (line, Vec::new()),
            None => return self.emit(line, visit),
        };
        text.extend_from_slice(inner.text);
        if inner.continues {
            self.unfinished.push((inner.channel, first, text));
        } else {
            self.emit(Line { text: self.arena.alloc_slice_copy(&text), ..first }, visit);
        }
    }

    pub fn finish(self, visit: &mut dyn FnMut(Line<'a>)) {
        for (_, first, text) in &self.unfinished {
            self.emit(Line { text: self.arena.alloc_slice_copy(text), ..*first }, visit);
        }
    }

    /// One entry of the journal can hold several lines; the first accounts for it.
    fn emit(&self, mut line: Line<'a>, visit: &mut dyn FnMut(Line<'a>)) {
        let (text, mut start) = (line.text, 0);
        for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
            visit(Line { text: clean(&text[start..end], self.arena), ..line });
            (start, line.span) = (end + 1, 0);
        }
    }
}
