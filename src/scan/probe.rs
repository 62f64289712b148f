//! Looks at the two ends of a file, to learn what it is and whether it can matter.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    time::SystemTime,
};

use super::Scope;
use crate::{
    formats::{Detected, Source, detect},
    input::{Chunk, Chunks, Encoding, Found, LINE_LIMIT, Opened},
    model::{Needs, Origin, Time, fingerprint},
};

/// Most logs show their format in the first lines. Each later step is taken only if none has.
const HEADS: [usize; 3] = [4 << 10, 64 << 10, 2 << 20];
/// Below this, one read is cheaper than a map.
const WORTH_MAPPING: u64 = 256 << 10;

/// A file with a known format.
pub struct Probe {
    pub found: Found,
    pub source: Source,
    pub detected: Detected,
    pub encoding: Encoding,
    /// Of its first bytes once decoded, to find copies.
    pub opening: u64,
    padding: u64,
    /// A pipe cannot be opened twice.
    pipe: Option<Opened>,
}

pub enum Unusable {
    Unreadable(String),
    Empty,
    Unrecognised,
}

pub fn source(
    found: &Found,
    index: usize,
    detected: &Detected,
    scope: &Scope,
    needs: Needs,
) -> Source {
    Source {
        origin: Origin { index, path: found.label.clone(), client: detected.format.client },
        path: found.path.clone(),
        format: detected.format,
        layout: detected.layout,
        banner: detected.banner,
        zone: scope.log_zone.unwrap_or_default(),
        needs,
        is_rotated: false,
    }
}

/// The format of text that starts with `head`, which is all of it if `whole`.
pub fn recognise(found: &Found, head: &[u8], whole: bool, scope: &Scope) -> Option<Detected> {
    let lines = if whole { head } else { &head[..memchr::memrchr(b'\n', head)?] };
    let modified =
        found.modified.filter(|_| found.size.is_some()).unwrap_or_else(|| SystemTime::now().into());
    detect(&found.path, lines, modified, whole || head.len() > HEADS[0], scope.format)
}

impl Probe {
    pub fn new(found: &Found, index: usize, scope: &Scope, needs: Needs) -> Result<Self, Unusable> {
        let mut opened =
            Opened::new(found).map_err(|error| Unusable::Unreadable(error.to_string()))?;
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
            && (found.named || detected.is_some())
        {
            return Err(Unusable::Unreadable(
                r"its lines end in CR alone; `tr '\r' '\n'` mends that".into(),
            ));
        }
        let head = opened.head(256).0;
        let (opening, is_empty) = (fingerprint(head), head.trim_ascii().is_empty());
        let Some(detected) = detected.filter(|_| !is_empty) else {
            return Err(match opened.error() {
                Some(error) => Unusable::Unreadable(error.to_string()),
                None if overlong => Unusable::Unreadable(Chunk::overlong_problem()),
                None if is_empty => Unusable::Empty,
                None => Unusable::Unrecognised,
            });
        };
        Ok(Self {
            found: found.clone(),
            source: source(found, index, &detected, scope, needs),
            detected,
            encoding: opened.encoding,
            opening,
            padding: opened.padding,
            pipe: found.size.is_none().then_some(opened),
        })
    }

    pub fn chunks(&mut self, size: usize) -> io::Result<Chunks> {
        let layout = self.source.layout;
        match (self.pipe.take(), self.found.size) {
            (Some(pipe), _) => Ok(Chunks::streamed(pipe, layout, size)),
            (None, Some(length @ WORTH_MAPPING..)) if self.encoding == Encoding::Plain => Ok(
                Chunks::mapped(File::open(&self.found.path)?, self.padding..length, layout, size),
            ),
            (None, _) => Ok(Chunks::streamed(Opened::new(&self.found)?, layout, size)),
        }
    }

    /// Whether both its modification time and its last records lie before `horizon`. Either alone
    /// can mislead: a copy has a new time, and a wrong clock stamps old ones.
    pub fn ends_before(&self, horizon: Time) -> bool {
        let may_be_old = self.source.format.ages && self.encoding == Encoding::Plain;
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
            .map_while(|length| self.last_time(size, length).ok())
            .flatten()
            .next()
            .is_some_and(|last| last < horizon)
    }

    /// The latest time among the records in the last `length` bytes.
    fn last_time(&self, size: u64, length: u64) -> io::Result<Option<Time>> {
        let (mut file, mut tail) =
            (File::open(&self.found.path)?, Vec::with_capacity(length.min(size) as usize));
        file.seek(SeekFrom::Start(size.saturating_sub(length)))?;
        file.take(length).read_to_end(&mut tail)?;
        let needs = Needs { diagnostics: true, ..Needs::default() };
        let source = Source { needs, ..self.source.clone() };
        let lane = (source.format.open)(&[source.format]);
        Ok(lane.read(0, &source, &Chunk::owned(tail, true), &mut Vec::clear).period.last)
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
