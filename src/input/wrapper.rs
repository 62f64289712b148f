//! Takes off what Docker, Kubernetes, journald and server-sent events put around a line.

use bstr::ByteSlice;
use bumpalo::Bump;

use super::{
    Loss, Lost,
    journal::{self, Fields},
    line::{Label, Line, clean, holds, with_plain_spaces},
};
use crate::{
    json::{Json, Object},
    model::{Stamp, Time},
};

/// Docker cuts a longer line into pieces of this length.
pub(super) const DOCKER_PIECE: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapper {
    DockerJson,
    JournalJson,
    /// It wraps a whole entry of several lines.
    JournalFields(Fields),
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
    pub stamp: Option<Stamp>,
    pub stream: &'a [u8],
    /// Standard output or error, whose pieces can interleave.
    pub channel: &'a [u8],
    /// The line was too long for the wrapper, and goes on in the next piece.
    pub continues: bool,
    pub loss: Option<Loss>,
}

impl Wrapper {
    pub(super) fn detect(sample: &[&[u8]], modified: Time) -> Option<Self> {
        if let Some(fields) = Fields::detect(sample) {
            return Some(Self::JournalFields(fields));
        }
        let arena = Bump::new();
        let lines = || sample.iter().take(12);
        let journal = Self::Journal(modified.shifted(2 * 86_400));
        [Self::DockerJson, Self::JournalJson, journal, Self::Labelled, Self::Stamped, Self::Events]
            .into_iter()
            .find(|wrapper| {
                let wrapped = lines().filter(|line| wrapper.peel(line, &arena).is_some()).count();
                // Banners and the rest of a long journal entry come unwrapped, as do HTTP headers.
                let is_response = || lines().any(|line| line.starts_with(b"HTTP/"));
                wrapped > 0 && wrapped * 3 >= lines().count()
                    || *wrapper == Self::Events
                        && is_response()
                        && sample.iter().any(|line| event(line).is_some())
            })
    }

    pub(super) fn peel<'a>(self, line: &'a [u8], arena: &'a Bump) -> Option<Inner<'a>> {
        match self {
            Self::DockerJson => docker_json(line, arena),
            Self::JournalJson => journal::json(line, arena),
            Self::JournalFields(fields) => fields.peel(line, arena),
            Self::Journal(latest) => journal::short(line, latest, arena),
            Self::Labelled => {
                let (stream, text) = label(line)?;
                Some(Inner {
                    stream,
                    ..stamped(text, arena).unwrap_or(Inner { text, ..Inner::default() })
                })
            }
            Self::Stamped => stamped(line, arena),
            Self::Events => event(line),
        }
    }
}

/// A line of an event stream that holds no data. A colon alone starts a comment, which keeps the
/// connection alive.
pub(super) fn is_event_framing(line: &[u8]) -> bool {
    [":", "event:", "id:", "retry:"].iter().any(|field| line.starts_with(field.as_bytes()))
}

fn event(line: &[u8]) -> Option<Inner<'_>> {
    let text = after_space(line.strip_prefix(b"data:")?);
    // A lone word is a ping, or the address to post to.
    let is_word = text.first().is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'/')
        && !text.contains(&b' ');
    Some(Inner { text: if is_word { b"" } else { text }, ..Inner::default() })
}

pub(super) fn after_space(text: &[u8]) -> &[u8] {
    text.strip_prefix(b" ").unwrap_or(text)
}

pub(super) fn decoded<'a>(string: Json<'a>, arena: &'a Bump) -> Option<&'a [u8]> {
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
        loss: None,
    })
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
fn stamped<'a>(line: &'a [u8], arena: &'a Bump) -> Option<Inner<'a>> {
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
    } else if text.len() > DOCKER_PIECE && !own {
        inner.text = without_inner_stamps(text, arena);
    }
    (!own).then_some(inner)
}

/// `docker logs -t` puts a stamp before each piece of a long line.
#[cold]
fn without_inner_stamps<'a>(mut text: &'a [u8], arena: &'a Bump) -> &'a [u8] {
    let mut pieces = Vec::new();
    while let Some((piece, rest)) = text.split_at_checked(DOCKER_PIECE)
        && let Some((Stamp { offset: Some(_), .. }, [b' ', rest @ ..])) = Stamp::split(rest)
    {
        pieces.extend_from_slice(piece);
        text = rest;
    }
    if pieces.is_empty() { text } else { arena.alloc_slice_copy(&[&pieces, text].concat()) }
}

/// Unwraps the lines of one chunk, and joins those that the wrapper cut into pieces.
pub(super) struct Unwrapper<'a> {
    wrapper: Wrapper,
    arena: &'a Bump,
    unfinished: Vec<(&'a [u8], Line<'a>, Vec<u8>)>,
    lost: Vec<Lost>,
}

impl<'a> Unwrapper<'a> {
    pub fn new(wrapper: Wrapper, arena: &'a Bump) -> Self {
        Self { wrapper, arena, unfinished: Vec::new(), lost: Vec::new() }
    }

    #[inline(never)]
    pub fn push(&mut self, outer: Line<'a>, visit: &mut dyn FnMut(Line<'a>)) {
        // A wrapper can cut a colour code in two, so those inside it stay until the pieces are joined.
        let cleaned = std::cell::LazyCell::new(|| clean(outer.text, self.arena));
        let peel = |text| self.wrapper.peel(text, self.arena);
        let respaced = || peel(with_plain_spaces(*cleaned, self.arena)?);
        let Some(inner) = peel(outer.text).or_else(|| peel(*cleaned)).or_else(respaced) else {
            // journalctl's own remarks look like `-- Boot 5f2c --`.
            let framing = match self.wrapper {
                Wrapper::Events => !cleaned.starts_with(b"{"),
                Wrapper::Journal(_) => cleaned.starts_with(b"-- "),
                _ => false,
            };
            return visit(Line { text: if framing { b"" } else { *cleaned }, ..outer });
        };
        if let Some(cause) = inner.loss {
            return self.lost.push(Lost { index: outer.index, span: outer.span, cause });
        }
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

    pub fn finish(self, visit: &mut dyn FnMut(Line<'a>)) -> Vec<Lost> {
        for (_, first, text) in &self.unfinished {
            self.emit(Line { text: self.arena.alloc_slice_copy(text), ..*first }, visit);
        }
        self.lost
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
