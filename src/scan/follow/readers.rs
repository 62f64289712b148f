//! Takes each followed file from its first bytes to its end: tells its format, and feeds its lane.

use std::time::{Duration, Instant};

use crate::{
    formats::{Company, Detected, Format, Lane, Source, native::RECORDER},
    input::{Chunk, Found, Tail, rotation_stem},
    model::{Map, Needs, Record, Selection, Set},
    scan::{Scope, intake::Intake, probe, recorded::Recorded},
};

/// A file with no known format this far in has none.
const LONGEST_HEAD: usize = 2 << 20;
/// A log that is only part of another waits this long for the other to appear.
const TWIN_PATIENCE: Duration = Duration::from_secs(1);
pub const OPENING: usize = 256;

pub struct Followed {
    pub found: Found,
    pub tail: Tail,
    pub reading: Reading,
    /// So much of it was there before following began.
    old_bytes: u64,
    /// Its first bytes, by which a copy of it is known.
    pub opening: Vec<u8>,
    pub changed: Instant,
    /// It has given lines since its reader last let go of what it held back.
    pub unsettled: bool,
}

pub enum Reading {
    NotYet,
    Awaiting(Detected, Instant),
    Under(Source, LaneKey),
    Never,
}

pub type LaneKey = Result<&'static str, usize>;
/// `old` is true for records that were there before following began.
pub type Each<'a> = &'a mut dyn FnMut(&Record, Selection, bool);

pub struct Readers {
    pub scope: Scope,
    needs: Needs,
    /// With the ticket of its next chunk.
    lanes: Map<LaneKey, (Box<dyn Lane>, u64)>,
    twin_marks: Set<(&'static str, u64)>,
    recorded: Recorded,
    sources: usize,
    pub problems: Vec<String>,
}

impl Readers {
    pub fn new(scope: &Scope, needs: Needs) -> Self {
        let (lanes, twin_marks, recorded, problems) = Default::default();
        let needs = Needs { live: true, ..scope.needs(needs) };
        Self { scope: scope.clone(), needs, lanes, twin_marks, recorded, sources: 0, problems }
    }

    /// Every source has ended.
    pub fn finish(&self, each: Each) {
        let mut intake = Intake::new(&self.scope.filter, |record: &Record, selection| {
            each(record, selection, false)
        });
        for (lane, _) in self.lanes.values() {
            lane.finish(&mut |records| intake.take(records, &self.recorded));
        }
    }

    fn feed(
        &mut self,
        source: &Source,
        key: LaneKey,
        chunk: Option<&Chunk>,
        old: bool,
        each: Each,
    ) {
        let (lane, ticket) =
            self.lanes.entry(key).or_insert_with(|| ((source.format.open)(&[source.format]), 0));
        let mut intake = Intake::new(&self.scope.filter, |record: &Record, selection| {
            each(record, selection, old)
        });
        intake.recorded = source.format.is(&RECORDER).then(Recorded::default);
        let sink = &mut |records: &mut Vec<Record>| intake.take(records, &self.recorded);
        match chunk {
            Some(chunk) => {
                let reading =
                    lane.read(std::mem::replace(ticket, *ticket + 1), source, chunk, sink);
                let damage =
                    reading.first_damaged_line.map(|line| format!("line {line} is damaged"));
                self.problems.extend(
                    reading
                        .problem
                        .or(damage)
                        .filter(|_| !old)
                        .map(|problem| format!("{}: {problem}", source.origin.path)),
                );
            }
            None => lane.pause(source, sink),
        }
        self.recorded.merge(intake.recorded.unwrap_or_default());
    }

    /// Moves a file on towards being read, as far as what it holds so far allows.
    pub fn identify(&mut self, file: &mut Followed) {
        while matches!(file.reading, Reading::NotYet) {
            let end = if file.tail.position() < file.old_bytes { file.old_bytes } else { u64::MAX };
            let has_more = file.tail.fill(end).unwrap_or(false);
            let head = &file.tail.held()[..file.tail.held().len().min(LONGEST_HEAD)];
            let lines = if file.tail.is_open() {
                &head[..memchr::memrchr(b'\n', head).unwrap_or(0)]
            } else {
                head
            };
            let fresh = (has_more || !file.tail.is_open()) && !lines.is_empty();
            if let Some(detected) =
                fresh.then(|| probe::recognise(&file.found, lines, true, &self.scope)).flatten()
            {
                self.twin_marks
                    .extend(detected.twin_marks.iter().map(|&mark| (detected.format.name, mark)));
                file.reading = Reading::Awaiting(detected, Instant::now());
                file.opening = head[..head.len().min(OPENING)].to_vec();
            } else if head.len() == LONGEST_HEAD {
                (file.reading, file.tail) = (Reading::Never, Tail::default());
            } else if !has_more {
                return;
            }
        }
    }

    pub fn admit(&mut self, file: &mut Followed) {
        let Reading::Awaiting(detected, since) = &file.reading else { return };
        let format = detected.format;
        let has_twin = format.part_of.is_some_and(|whole| {
            detected.twin_marks.iter().any(|&mark| self.twin_marks.contains(&(whole, mark)))
        });
        if has_twin || !format.holds_calls && !self.needs.diagnostics {
            (file.reading, file.tail) = (Reading::Never, Tail::default());
        } else if format.part_of.is_none() || file.old_bytes > 0 || since.elapsed() >= TWIN_PATIENCE
        {
            self.sources += 1;
            let key = match format.company {
                Company::Alone | Company::Rotations => Err(self.sources),
                Company::Always(group) | Company::Joins(group) => Ok(group),
            };
            if key.is_ok() {
                // Any of its companions may yet appear.
                let formats: Vec<_> = self
                    .twin_marks
                    .iter()
                    .filter_map(|(name, _)| Format::named(name))
                    .chain([format])
                    .collect();
                self.lanes.entry(key).or_insert_with(|| ((format.open)(&formats), 0));
            }
            file.reading = Reading::Under(
                probe::source(&file.found, self.sources, detected, &self.scope, self.needs),
                key,
            );
        }
    }

    pub fn read(&mut self, file: &mut Followed, each: Each) {
        let Reading::Under(source, key) = &file.reading else { return };
        let was_unsettled = std::mem::take(&mut file.unsettled);
        loop {
            let old = file.old_bytes > 0;
            if let Some(chunk) = file.tail.cut(&source.layout) {
                self.feed(source, *key, Some(&chunk), old, each);
                (file.unsettled, file.changed) =
                    (!old, if old { file.changed } else { Instant::now() });
            }
            if !file.tail.fill(if old { file.old_bytes } else { u64::MAX }).unwrap_or(false) {
                if old || was_unsettled && !file.unsettled {
                    self.feed(source, *key, None, old, each);
                }
                if std::mem::take(&mut file.old_bytes) == 0 {
                    return;
                }
            }
        }
    }

    pub fn retire(&mut self, file: Followed, each: Each) {
        if let Reading::Under(source, key) = file.reading {
            self.feed(&source, key, Some(&file.tail.finish()), false, each);
            self.lanes.retain(|known, _| key.is_ok() || *known != key);
        }
    }
}

impl Followed {
    pub fn new(found: Found, old: bool) -> Self {
        let tail = match found.size {
            None if found.is_stdin() => Tail::of_pipe(std::io::stdin()),
            None => std::fs::File::open(&found.path).map(Tail::of_pipe).unwrap_or_default(),
            Some(_) => Tail::default(),
        };
        let old_bytes = found.size.filter(|_| old).unwrap_or(0);
        Self {
            found,
            tail,
            reading: Reading::NotYet,
            old_bytes,
            opening: Vec::new(),
            changed: Instant::now(),
            unsettled: false,
        }
    }

    pub fn name(&self) -> String {
        rotation_stem(&self.found.file_name()).into()
    }

    /// The order in which sources of one lane are best read.
    pub fn rank(&self) -> Option<usize> {
        match &self.reading {
            Reading::Awaiting(detected, _) => detected.format.rank(),
            Reading::Under(source, _) => source.format.rank(),
            Reading::NotYet | Reading::Never => None,
        }
    }
}
