//! Looks at the two ends of a file, to learn what it is and whether it can matter.

use std::{
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    time::SystemTime,
};

use bstr::ByteSlice;
use bumpalo::Bump;
use parking_lot::Mutex;

use super::{Scope, turns::InOrder};
use crate::{
    formats::{Detected, Source, detect},
    input::{
        Chunk, Chunks, Encoding, Found, Kind, LINE_LIMIT, Layout, Opened, PASTE_TOO_LONG, Paste,
        SHRANK, is_archive,
    },
    model::{Needs, Origin, Time, fingerprint},
};

/// Most logs show their format in the first lines. Each later step is taken only if none has.
const HEADS: [usize; 3] = [4 << 10, 64 << 10, 2 << 20];
/// Below this, one read is cheaper than a map.
const WORTH_MAPPING: u64 = 256 << 10;

/// A file with a known format.
pub struct Probe {
    pub found: Found,
    /// Its place among all files.
    pub index: usize,
    pub detected: Detected,
    pub encoding: Encoding,
    /// The fingerprint of its first bytes once decoded, and their number.
    pub opening: (u64, usize),
    padding: u64,
    /// Its own bytes are the text, on disk or in an archive.
    is_text: bool,
    /// Why it will not be read as it should be.
    problem: Option<&'static str>,
    /// A pipe cannot be opened twice.
    pipe: Mutex<Option<Opened>>,
}

/// What a file turned out to be.
pub enum Content {
    Log(Box<Probe>),
    /// With what has been read of it, if it is a pipe.
    Archive(Option<Opened>),
    /// With the logs in it.
    Paste(Vec<Found>),
}

pub enum Unusable {
    Unreadable(String),
    Empty,
    Unrecognised,
}

/// The format of text that starts with `head`, which is all of it if `whole`.
fn recognise(found: &Found, head: &[u8], whole: bool, scope: &Scope) -> Option<Detected> {
    let lines = if whole { head } else { &head[..memchr::memrchr(b'\n', head)?] };
    detect(&found.path, lines, modified(found), whole || head.len() > HEADS[0], scope.format)
}

fn modified(found: &Found) -> Time {
    found.modified.filter(|_| found.size.is_some()).unwrap_or_else(|| SystemTime::now().into())
}

/// Why text in no known format is unreadable, if most of its lines are lost for one reason.
fn loss(found: &Found, head: &[u8]) -> Option<&'static str> {
    let counted = Layout::detect(head, modified(found)).for_each(head, &Bump::new(), |_| {});
    let lost: u32 = counted.lost.iter().map(|lost| lost.span).sum();
    counted
        .lost
        .first()
        .filter(|_| found.named || lost * 2 > counted.lines)
        .map(|it| it.cause.message())
}

impl Content {
    pub fn of(found: &Found, scope: &Scope) -> Result<Self, Unusable> {
        let mut opened =
            Opened::new(found).map_err(|error| Unusable::Unreadable(error.to_string()))?;
        opened.head(HEADS[0]);
        if is_archive(&mut opened) {
            return Ok(Self::Archive(found.size.is_none().then_some(opened)));
        }
        let recognise = &|path: &Path, lines: &[u8]| {
            let format = detect(path, lines, modified(found), true, None)?.format;
            Some(Kind { format: format.name, writer: format.matching.writer })
        };
        let paste = Paste { found, recognise };
        let is_paste = paste.is_one(&mut opened);
        if is_paste && let Some(logs) = paste.logs(&mut opened) {
            return Ok(Self::Paste(logs));
        }
        let problem = (is_paste && opened.error().is_none()).then_some(PASTE_TOO_LONG);
        match (Probe::of_opened(found, opened, scope), problem) {
            (Err(Unusable::Unrecognised), Some(problem)) => {
                Err(Unusable::Unreadable(problem.into()))
            }
            (probe, _) => Ok(Self::Log(Box::new(Probe { problem, ..probe? }))),
        }
    }
}

impl Probe {
    /// For a file that is to be followed.
    pub fn new(found: &Found, index: usize, scope: &Scope) -> Result<Self, Unusable> {
        let what = match Content::of(found, scope)? {
            Content::Log(probe) => return Ok(Self { index, ..*probe }),
            Content::Archive(_) => "an archive",
            Content::Paste(_) => "pasted text",
        };
        Err(Unusable::Unreadable(format!("{what} is read only as it was when following began")))
    }

    fn of_opened(found: &Found, mut opened: Opened, scope: &Scope) -> Result<Self, Unusable> {
        let (mut detected, mut overlong) = (None, false);
        for size in HEADS.into_iter().chain([LINE_LIMIT]) {
            let (head, whole) = opened.head(size);
            detected = recognise(found, head, whole, scope);
            overlong = head.len() == LINE_LIMIT && !head.contains(&b'\n');
            // Only very long lines justify the last step, and no text has many zeros between letters.
            let has_lines = size >= HEADS[2] && memchr::memchr_iter(b'\n', head).nth(8).is_some();
            let is_binary = || {
                head.windows(3)
                    .filter(|bytes| matches!(bytes, [1..=255, 0, 1..=255]))
                    .nth(4)
                    .is_some()
            };
            if detected.is_some() || whole || has_lines || size == HEADS[0] && is_binary() {
                break;
            }
        }
        let head = opened.head(HEADS[0]).0;
        if !head.trim_ascii_end().contains(&b'\n')
            && memchr::memchr_iter(b'\r', head).nth(1).is_some()
            && (found.named
                || detected.is_some()
                || recognise(found, &head.replace("\r", "\n"), true, scope).is_some())
        {
            return Err(Unusable::Unreadable(
                r"its lines end in CR alone; `tr '\r' '\n'` mends that".into(),
            ));
        }
        let head = opened.head(256).0;
        let (opening, is_empty) = ((fingerprint(head), head.len()), head.trim_ascii().is_empty());
        let Some(detected) = detected.filter(|_| !is_empty) else {
            let loss = loss(found, opened.head(HEADS[1]).0);
            return Err(match opened.error() {
                Some(error) => Unusable::Unreadable(opened.encoding.explain(error)),
                None if overlong => Unusable::Unreadable(Chunk::overlong_problem()),
                None if is_empty => Unusable::Empty,
                None => loss.map_or(Unusable::Unrecognised, |it| Unusable::Unreadable(it.into())),
            });
        };
        Ok(Self {
            found: found.clone(),
            index: 0,
            detected,
            encoding: opened.encoding,
            opening,
            padding: opened.padding,
            is_text: opened.own_encoding == Encoding::Plain,
            problem: None,
            pipe: Mutex::new(found.size.is_none().then_some(opened)),
        })
    }

    /// For a pipe that is being followed, of which `head` has come so far.
    pub fn of_head(found: &Found, index: usize, head: &[u8], scope: &Scope) -> Option<Self> {
        let detected = recognise(found, head, true, scope)?;
        let (encoding, opening, padding, problem, pipe) = Default::default();
        Some(Self {
            found: found.clone(),
            index,
            detected,
            encoding,
            opening,
            padding,
            is_text: true,
            problem,
            pipe,
        })
    }

    pub fn source(&self, scope: &Scope, needs: Needs) -> Source {
        let Detected { format, banner, .. } = self.detected;
        let line_numbers = self.found.line_numbers().cloned();
        let layout = Layout { line_numbers, ..self.detected.layout.clone() };
        let origin =
            Origin { index: self.index, path: self.found.label.clone(), client: format.client };
        Source {
            origin,
            path: self.found.path.clone(),
            format,
            banner: layout.line_number(banner),
            layout,
            zone: scope.log_zone.unwrap_or_default(),
            needs,
        }
    }

    pub fn chunks(&self, size: usize) -> io::Result<Chunks> {
        Ok(self.open_chunks(size)?.with_problem(self.problem))
    }

    fn open_chunks(&self, size: usize) -> io::Result<Chunks> {
        let layout = self.detected.layout.clone();
        match (self.pipe.lock().take(), self.found.size) {
            (Some(pipe), _) => Ok(Chunks::streamed(pipe, layout, size)),
            (None, Some(length @ WORTH_MAPPING..)) if self.encoding == Encoding::Plain => {
                Ok(Chunks::mapped(self.found.open_file()?, self.padding..length, layout, size))
            }
            (None, _) => {
                let mut opened = Opened::new(&self.found)?;
                let was_emptied = fingerprint(opened.head(self.opening.1).0) != self.opening.0;
                Ok(Chunks::streamed(opened, layout, size)
                    .with_problem(was_emptied.then_some(SHRANK)))
            }
        }
    }

    /// Whether both its modification time and its last records lie before `horizon`. Either alone
    /// can mislead: a copy has a new time, and a wrong clock stamps old ones.
    pub fn ends_before(&self, horizon: Time, scope: &Scope) -> bool {
        let may_be_old =
            self.detected.format.skippable_when_old && self.encoding == Encoding::Plain;
        let Some(size) = self
            .found
            .size
            .filter(|_| may_be_old && self.found.modified.is_some_and(|time| time < horizon))
        else {
            return false;
        };
        let lengths = [16 << 10, 256 << 10, 4 << 20]
            .into_iter()
            .take_while(|&length| length / 16 <= size.max(1 << 10));
        lengths
            .map_while(|length| self.last_time(length, scope).ok())
            .flatten()
            .next()
            .is_some_and(|last| last < horizon)
    }

    fn tail(&self, length: u64) -> io::Result<Vec<u8>> {
        let size = self.found.size.unwrap_or(0);
        let start = size.saturating_sub(length);
        let mut tail = Vec::with_capacity(length.min(size) as usize);
        if self.found.member.is_some() {
            let mut bytes = self.found.open()?;
            io::copy(&mut (&mut bytes).take(start), &mut io::sink())?;
            return bytes.read_to_end(&mut tail).map(|_| tail);
        }
        let mut file = self.found.open_file()?;
        file.seek(SeekFrom::Start(start))?;
        file.take(length).read_to_end(&mut tail).map(|_| tail)
    }

    /// The latest time among the records in the last `length` bytes.
    fn last_time(&self, length: u64, scope: &Scope) -> io::Result<Option<Time>> {
        let source = self.source(scope, Needs { diagnostics: true, ..Needs::default() });
        let chunk = Chunk::owned(self.tail(length)?, true);
        Ok((source.format.open)().read(&source, &chunk, &InOrder, &mut Vec::clear).period.last)
    }

    /// The fingerprints of the JSON records in `text`.
    fn records(&self, text: &[u8]) -> Vec<u64> {
        let mut records = Vec::new();
        self.detected.layout.for_each(text, &Bump::new(), |line| {
            records.extend(matches!(line.text, [b'{', .., b'}']).then(|| fingerprint(line.text)))
        });
        records
    }

    /// Whether `whole` has both its first record and its last, and so all that lie between.
    pub fn lies_within(&self, whole: &Self) -> bool {
        let lengths = || [8 << 10, 128 << 10, 4 << 20].into_iter();
        let head = |probe: &Self, length| {
            Some(probe.records(Opened::new(&probe.found).ok()?.head(length).0))
        };
        let tail = |probe: &Self, length| Some(probe.records(&probe.tail(length as u64).ok()?));
        let holds = |end: &dyn Fn(&Self, usize) -> Option<Vec<u64>>,
                     pick: fn(&[u64]) -> Option<&u64>| {
            let own = lengths().find_map(|length| pick(&end(self, length)?).copied());
            own.is_some_and(|own| {
                lengths().any(|length| end(whole, length).is_some_and(|all| all.contains(&own)))
            })
        };
        // The end of a compressed file is out of reach, but only a complete log is compressed.
        let is_packed = !self.is_text || !whole.is_text;
        self.found.size.and(whole.found.size).is_some()
            && holds(&head, <[_]>::first)
            && (is_packed || holds(&tail, <[_]>::last))
    }

    /// Whether all of its text is the start, or the whole, of `other`'s.
    pub fn is_start_of(&self, other: &Self) -> bool {
        const STEP: usize = 1 << 16;
        let open = |probe: &Self| Opened::new(&probe.found).ok().map(Opened::into_reader);
        let Some((mut own, mut others)) = open(self).zip(open(other)) else { return false };
        let next = |reader: &mut dyn Read, block: &mut Vec<u8>| {
            block.clear();
            // An archive that is cut short, as while it is being written, still is a start.
            reader.take(STEP as u64).read_to_end(block).ok();
        };
        let (mut block, mut other_block) = (Vec::new(), Vec::new());
        loop {
            next(&mut own, &mut block);
            next(&mut others, &mut other_block);
            if !other_block.starts_with(&block) || block.len() < STEP {
                return other_block.starts_with(&block);
            }
        }
    }
}
