//! Reads logs while they are being written, rotated and joined by new ones.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::{Scope, intake::Intake, probe, recorded::Recorded};
use crate::{
    formats::{Company, Detected, Format, Lane, Source, native::RECORDER},
    input::{self, Chunk, Encoding, Found, Identity, Opened, Tail, rotation_stem},
    model::{Map, Needs, Record, Selection, Set},
};

/// Files that have changed lately are looked at this often.
pub const POLL: Duration = Duration::from_millis(200);
/// Folders are listed so rarely that doing so takes at most one part in this many of the time.
const IDLE_RATIO: u32 = 200;
const MOST_OPEN_FILES: usize = 64;
/// A file with no known format this far in has none.
const LONGEST_HEAD: usize = 2 << 20;
/// A log that is only part of another waits this long for the other to appear.
const TWIN_PATIENCE: Duration = Duration::from_secs(1);
const OPENING: usize = 256;

struct Followed {
    found: Found,
    tail: Tail,
    reading: Reading,
    /// So much of it was there before following began.
    old_bytes: u64,
    /// Its first bytes, by which a copy of it is known.
    opening: Vec<u8>,
    changed: Instant,
    /// It has given lines since its reader last let go of what it held back.
    unsettled: bool,
}

enum Reading {
    NotYet,
    Awaiting(Detected, Instant),
    Under(Source, LaneKey),
    Never,
}

type LaneKey = Result<&'static str, usize>;
/// `old` is true for records that were there before following began.
type Each<'a> = &'a mut dyn FnMut(&Record, Selection, bool);

pub struct Follower {
    /// Standard input has no identity.
    files: IndexMap<Option<Identity>, Followed>,
    /// The name and first bytes of files that were emptied, whose copies must not be read again.
    emptied: Vec<(String, Vec<u8>)>,
    next_listing: Instant,
    readers: Readers,
}

struct Readers {
    scope: Scope,
    needs: Needs,
    /// With the ticket of its next chunk.
    lanes: Map<LaneKey, (Box<dyn Lane>, u64)>,
    twin_marks: Set<(&'static str, u64)>,
    recorded: Recorded,
    sources: usize,
    problems: Vec<String>,
}

impl Readers {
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
    fn identify(&mut self, file: &mut Followed) {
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

    fn admit(&mut self, file: &mut Followed) {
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

    fn read(&mut self, file: &mut Followed, each: Each) {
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

    fn retire(&mut self, file: Followed, each: Each) {
        if let Reading::Under(source, key) = file.reading {
            self.feed(&source, key, Some(&file.tail.finish()), false, each);
            self.lanes.retain(|known, _| key.is_ok() || *known != key);
        }
    }
}

impl Followed {
    fn new(found: Found, old: bool) -> Self {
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

    fn name(&self) -> String {
        rotation_stem(&self.found.file_name()).into()
    }

    /// The order in which sources of one lane are best read.
    fn rank(&self) -> Option<usize> {
        match &self.reading {
            Reading::Awaiting(detected, _) => detected.format.rank(),
            Reading::Under(source, _) => source.format.rank(),
            Reading::NotYet | Reading::Never => None,
        }
    }
}

impl Follower {
    /// Reads what is there already, since pairing and line numbers depend on it.
    pub fn start(scope: &Scope, needs: Needs, each: Each) -> Result<Self> {
        let files = input::find(&scope.roots(), scope.confined);
        if let Some((found, error)) = files
            .iter()
            .filter(|found| found.named)
            .find_map(|found| Some((found, found.error.as_ref()?)))
        {
            bail!(
                "cannot follow {}: {error}\nName the folder instead, and files are picked up as they appear.",
                found.label
            );
        } else if scope.roots().is_empty() {
            bail!("there are no logs to follow. `mcplog sources` shows where mcplog looked.");
        }
        let needs = Needs { live: true, ..scope.needs(needs) };
        let (lanes, twin_marks, recorded) = Default::default();
        let readers = Readers {
            scope: scope.clone(),
            needs,
            lanes,
            twin_marks,
            recorded,
            sources: 0,
            problems: Vec::new(),
        };
        let mut follower = Self {
            files: IndexMap::new(),
            emptied: Vec::new(),
            next_listing: Instant::now(),
            readers,
        };
        follower.take_listing(files, true, each);
        Ok(follower)
    }

    /// What could not be read since this was last asked.
    pub fn take_problems(&mut self) -> Vec<String> {
        std::mem::take(&mut self.readers.problems)
    }

    /// Reads whatever is new. False once there is nothing left that could grow.
    pub fn poll(&mut self, each: Each) -> bool {
        let replaced = self.files.values().any(|file| file.tail.was_replaced());
        if replaced || Instant::now() >= self.next_listing {
            let started = Instant::now();
            let files = input::find(&self.readers.scope.roots(), self.readers.scope.confined);
            self.next_listing = started + started.elapsed() * IDLE_RATIO;
            self.take_listing(files, false, each);
        } else {
            self.read_all(&Set::default(), each);
        }
        let pipes = self.files.values().filter(|file| file.found.size.is_none()).count();
        let only_pipes = pipes > 0 && pipes == self.readers.scope.paths.len();
        if !only_pipes || self.files.values().any(|file| file.tail.is_open()) {
            return true;
        }
        self.files.drain(..).for_each(|(_, file)| self.readers.retire(file, each));
        for (lane, _) in self.readers.lanes.values() {
            let mut intake =
                Intake::new(&self.readers.scope.filter, |record: &Record, selection| {
                    each(record, selection, false)
                });
            lane.finish(&mut |records| intake.take(records, &self.readers.recorded));
        }
        false
    }

    fn take_listing(&mut self, mut listing: Vec<Found>, old: bool, each: Each) {
        listing.retain(|found| found.passed_over.is_none() && found.error.is_none());
        let (mut present, mut changed, mut arrivals) = (Set::default(), Set::default(), Vec::new());
        for found in &listing {
            present.insert(found.identity.to_owned());
            let Some(file) = self.files.get_mut(&found.identity) else {
                arrivals.push(found.clone());
                continue;
            };
            if (file.found.size, file.found.modified) != (found.size, found.modified)
                && !matches!(file.reading, Reading::Never)
            {
                changed.insert(found.identity.to_owned());
                file.tail.open(&found.path).ok();
            }
            if let Reading::Under(source, _) = &mut file.reading {
                source.origin.path.clone_from(&found.label);
            }
            // A new file can be given the number of one that was removed.
            let was_another = matches!(file.reading, Reading::Never)
                && (found.size < file.found.size
                    || file.name() != rotation_stem(&found.file_name()));
            file.found = found.clone();
            if file.tail.was_replaced() || was_another {
                self.empty(found, &listing, each);
                arrivals.push(found.clone());
            }
        }
        for found in arrivals {
            changed.insert(found.identity.to_owned());
            let mut file = Followed::new(found, old);
            if !self.is_new_text(&file, old) {
                file.reading = Reading::Never;
            }
            self.files.insert(file.found.identity.to_owned(), file);
        }
        self.read_all(&changed, each);

        // A writer may go on with a file that was moved away, until it is told to reopen.
        const GRACE: Duration = Duration::from_secs(30);
        let is_gone = |file: &mut Followed| !file.tail.is_open() || file.changed.elapsed() > GRACE;
        for (_, file) in
            self.files.extract_if(.., |identity, file| !present.contains(identity) && is_gone(file))
        {
            self.readers.retire(file, each);
        }
    }

    /// After `copytruncate`: takes the last lines from the copy, and forgets the file.
    fn empty(&mut self, found: &Found, listing: &[Found], each: Each) {
        let Some(mut file) = self.files.shift_remove(&found.identity) else { return };
        let name = file.name();
        let copies = listing.iter().filter(|copy| {
            copy.identity != found.identity && rotation_stem(&copy.file_name()) == name
        });
        if matches!(file.reading, Reading::Under(..)) {
            let is_alike = |copy: &mut Opened| copy.head(OPENING).0.starts_with(&file.opening);
            let alike: Vec<_> = copies
                .filter_map(|copy| Opened::new(copy).ok())
                .filter_map(|mut copy| is_alike(&mut copy).then_some(copy))
                .collect();
            alike.into_iter().any(|copy| file.tail.catch_up_from(copy));
            self.emptied.push((name, std::mem::take(&mut file.opening)));
        }
        self.readers.retire(file, each);
    }

    /// False for an archive, and for a copy of what has been read under another name.
    fn is_new_text(&mut self, file: &Followed, old: bool) -> bool {
        let mut note = |problem: &dyn std::fmt::Display| {
            self.readers.problems.push(format!("{}: {problem}", file.found.label))
        };
        let Some(opened) = file.found.size.map(|_| Opened::new(&file.found)) else { return true };
        let Ok(mut opened) = opened.inspect_err(|error| note(error)) else { return false };
        if opened.encoding == Encoding::Utf16 {
            note(&"it is UTF-16, which can be read but not followed");
        }
        let (name, is_plain) = (file.name(), opened.encoding == Encoding::Plain);
        let head = opened.head(OPENING).0;
        let is_rotated = *file.found.file_name() != name;
        let followed =
            self.files.values().filter(|other| other.name() == name).map(|other| &other.opening);
        let mut known = self
            .emptied
            .iter()
            .filter(|(other, _)| *other == name)
            .map(|(_, opening)| opening)
            .chain(followed);
        is_plain
            && (old
                || !is_rotated
                || !known.any(|opening| {
                    !opening.is_empty() && (head.starts_with(opening) || opening.starts_with(head))
                }))
    }

    /// Reads the files that are open or have `changed`. All are identified first, so that twins are known.
    fn read_all(&mut self, changed: &Set<Option<Identity>>, each: Each) {
        let is_due = |file: &Followed| {
            file.tail.is_open()
                || changed.contains(&file.found.identity)
                || matches!(file.reading, Reading::Awaiting(..))
        };
        let mut due: Vec<_> = self
            .files
            .values_mut()
            .filter(|file| is_due(file) && !matches!(file.reading, Reading::Never))
            .collect();
        let crowded = due.len() > MOST_OPEN_FILES;
        let with_file = |file: &mut Followed, work: &mut dyn FnMut(&mut Followed)| {
            if file.found.size.is_some() {
                file.tail.open(&file.found.path).ok();
            }
            work(file);
            if crowded && !file.unsettled {
                file.tail.close();
            }
        };
        due.iter_mut().for_each(|file| with_file(file, &mut |file| self.readers.identify(file)));
        due.sort_by_key(|file| file.rank());
        for file in due {
            self.readers.admit(file);
            with_file(file, &mut |file| self.readers.read(file, each));
        }
    }
}
