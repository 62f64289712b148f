//! Watches logs while they are being written, rotated and joined by new ones.
//!
//! It starts from the same plan as a single pass, and later files go through the same planner.

mod reading;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::{
    Scope,
    plan::Plan,
    planner::{Admission, Planner},
    probe::{Probe, Unusable},
};
use crate::{
    input::{self, Encoding, Found, Identity, Tail, rotation_stem},
    model::{Needs, Set, Time},
};
use reading::{Each, OpenFile, Pipeline};

/// Files that have changed lately are looked at this often.
pub const POLL: Duration = Duration::from_millis(200);
/// Folders are listed so rarely that doing so takes at most one part in this many of the time.
const IDLE_RATIO: u32 = 200;
const MOST_OPEN_FILES: usize = 64;
/// A file with no known format this far in has none.
const LONGEST_HEAD: u64 = 2 << 20;
/// A writer may go on with a file that was moved away, until it is told to reopen.
const GRACE: Duration = Duration::from_secs(30);

struct Watched {
    found: Found,
    /// So much of it was there before following began.
    old_bytes: u64,
    stage: Stage,
}

enum Stage {
    /// Its format is not known yet. True if it is worth another look.
    Unknown(bool),
    /// A pipe whose format is not known yet.
    Piped(Tail),
    Reading(Box<OpenFile>),
    Skipped,
}

pub struct Follower {
    /// Standard input has no identity.
    files: IndexMap<Option<Identity>, Watched>,
    source_count: usize,
    next_listing: Instant,
    pipeline: Pipeline,
}

impl Follower {
    /// Reads what is there already, since pairing and line numbers depend on it.
    pub fn start(scope: &Scope, needs: Needs, each: Each) -> Result<Self> {
        let found = input::find(&scope.roots(), scope.confined);
        if let Some((found, error)) =
            found.iter().filter(|it| it.named).find_map(|it| Some((it, it.error.as_ref()?)))
        {
            bail!(
                "cannot follow {}: {error}\nName the folder instead, and files are picked up as they appear.",
                found.label
            );
        } else if scope.roots().is_empty() {
            bail!("there are no logs to follow. `mcplog sources` shows where mcplog looked.");
        }
        let (files, pipes): (_, Vec<_>) = readable(found).partition(|found| found.size.is_some());
        let Plan { files, reports, logs, planner, needs, .. } =
            Plan::of(files, scope, scope.needs(needs));
        let pipeline = Pipeline::new(scope.clone(), needs, planner);
        let mut follower = Self {
            files: IndexMap::new(),
            source_count: files.len(),
            next_listing: Instant::now(),
            pipeline,
        };
        for (log, probe) in logs
            .into_iter()
            .enumerate()
            .flat_map(|(log, files)| files.into_iter().map(move |it| (log, it)))
        {
            follower.watch(probe.found.clone(), true).stage = Stage::Skipped;
            follower.begin(probe, log, Tail::default());
        }
        for (found, report) in
            files.into_iter().zip(reports).filter(|(_, report)| report.passed_over.is_some())
        {
            let is_unreadable = report.format.is_none() && report.stats.problem.is_some();
            follower.watch(found, true).stage = Stage::Unknown(is_unreadable);
        }
        for pipe in pipes {
            follower.watch(pipe, false);
        }
        follower.read_due(each);
        follower.pipeline.settle_now(each);
        Ok(follower)
    }

    /// What could not be read since this was last asked.
    pub fn take_problems(&mut self) -> Vec<String> {
        std::mem::take(&mut self.pipeline.problems)
    }

    /// Makes the next poll list the folders, however lately that was done.
    pub fn expect_new_files(&mut self) {
        self.next_listing = Instant::now();
    }

    /// Reads whatever is new. False once there is nothing left that could grow.
    pub fn poll(&mut self, each: Each) -> bool {
        let was_emptied = self.open_files().any(|file| file.tail.was_replaced());
        if was_emptied || self.pipeline.is_waiting() || Instant::now() >= self.next_listing {
            let (started, scope) = (Instant::now(), &self.pipeline.scope);
            let found = input::find(&scope.roots(), scope.confined);
            self.next_listing = started + started.elapsed() * IDLE_RATIO;
            self.take_listing(readable(found).collect(), each);
        }
        self.read_due(each);
        self.pipeline.settle(each);
        let has_ended = |file: &&Watched| match &file.stage {
            Stage::Piped(tail) => tail.has_ended(),
            Stage::Reading(open) => file.found.size.is_none() && open.tail.has_ended(),
            Stage::Unknown(_) | Stage::Skipped => file.found.size.is_none(),
        };
        let ended = self.files.values().filter(has_ended).count();
        let goes_on = ended == 0 || ended < self.pipeline.scope.paths.len();
        if !goes_on {
            self.finish(each);
        }
        goes_on
    }

    /// Takes the logs as complete, and gives out what a single pass would at their end.
    pub fn finish(&mut self, each: Each) {
        for (_, file) in self.files.drain(..) {
            if let Stage::Reading(open) = file.stage {
                self.pipeline.end_file(*open, each);
            }
        }
        self.pipeline.finish(each);
    }

    fn open_files(&self) -> impl Iterator<Item = &OpenFile> {
        self.files.values().filter_map(|file| {
            if let Stage::Reading(open) = &file.stage { Some(&**open) } else { None }
        })
    }

    fn watch(&mut self, found: Found, is_old: bool) -> &mut Watched {
        let stage = match found.size {
            None if found.is_stdin() => Stage::Piped(Tail::of_pipe(std::io::stdin())),
            None => found.open().map_or(Stage::Skipped, |pipe| Stage::Piped(Tail::of_pipe(pipe))),
            Some(_) => Stage::Unknown(true),
        };
        let old_bytes = found.size.filter(|_| is_old).unwrap_or(0);
        self.files
            .entry(found.identity.to_owned())
            .insert_entry(Watched { found, old_bytes, stage })
            .into_mut()
    }

    fn take_listing(&mut self, listing: Vec<Found>, each: Each) {
        let present: Set<_> = listing.iter().map(|found| found.identity.to_owned()).collect();
        let mut emptied = Vec::new();
        for found in listing {
            let Some(file) = self.files.get_mut(&found.identity) else {
                self.watch(found, false);
                continue;
            };
            let has_changed =
                (file.found.size, file.found.modified) != (found.size, found.modified);
            // A new file can be given the number of one that was removed.
            let is_another = found.size < file.found.size || stem(&found) != stem(&file.found);
            match &mut file.stage {
                Stage::Reading(open) => {
                    if open.update(&found, has_changed) {
                        emptied.extend(
                            std::mem::replace(&mut file.stage, Stage::Unknown(true)).into_open(),
                        );
                        file.old_bytes = 0;
                    }
                }
                Stage::Unknown(is_due) => *is_due |= has_changed,
                Stage::Skipped if is_another => {
                    (file.stage, file.old_bytes) = (Stage::Unknown(true), 0)
                }
                Stage::Skipped | Stage::Piped(_) => {}
            }
            file.found = found;
        }
        for open in emptied {
            self.hand_over(open).into_iter().for_each(|open| self.pipeline.end_file(*open, each));
        }
        for (identity, mut file) in
            self.files.extract_if(.., |identity, _| !present.contains(identity)).collect::<Vec<_>>()
        {
            let Some(mut open) = std::mem::replace(&mut file.stage, Stage::Skipped).into_open()
            else {
                continue;
            };
            self.pipeline.read(&mut open, each);
            match self.hand_over(open) {
                Some(open) if open.tail.is_open() && open.changed.elapsed() < GRACE => {
                    self.files.shift_insert(
                        0,
                        identity,
                        Watched { stage: Stage::Reading(open), ..file },
                    );
                }
                Some(open) => self.pipeline.end_file(*open, each),
                None => {}
            }
        }
    }

    /// Reads on in a copy of a file that was emptied, replaced or compressed. Gives the file back
    /// if there is none.
    fn hand_over(&mut self, mut open: Box<OpenFile>) -> Option<Box<OpenFile>> {
        let name = stem(&open.found);
        let is_copy = |file: &Watched| {
            matches!(file.stage, Stage::Unknown(_) | Stage::Skipped)
                && stem(&file.found) == name
                && open.tail.continue_in(&file.found)
        };
        let Some(at) = self.files.values().position(is_copy) else { return Some(open) };
        self.pipeline.moved(&mut open, &self.files[at].found);
        self.files[at].stage = Stage::Reading(open);
        // It is older than any file that took its place, and so must be read first.
        self.files.move_index(at, 0);
        None
    }

    /// Looks at the files whose format is not known yet, and admits those that now show one.
    fn admit_new(&mut self) {
        let mut probes = Vec::new();
        for Watched { found, stage, .. } in self.files.values_mut() {
            let (index, scope) = (self.source_count, &self.pipeline.scope);
            let probe = match stage {
                Stage::Piped(tail) => probe_pipe(tail, found, index, scope),
                Stage::Unknown(true) => match Probe::new(found, index, scope) {
                    // An archive cannot be read on, so it must be complete.
                    Ok(probe) if probe.encoding != Encoding::Plain && is_being_written(found) => {
                        None
                    }
                    Ok(probe) => Some(probe),
                    Err(Unusable::Unreadable(why)) => {
                        self.pipeline.complain_once(&found.label, &why);
                        None
                    }
                    Err(Unusable::Empty | Unusable::Unrecognised) => {
                        *stage = if found.size > Some(LONGEST_HEAD) {
                            Stage::Skipped
                        } else {
                            Stage::Unknown(false)
                        };
                        None
                    }
                },
                _ => None,
            };
            self.source_count += usize::from(probe.is_some());
            probes.extend(probe.map(Arc::new));
        }
        probes.sort_by_cached_key(|probe| Planner::order(probe));
        probes.into_iter().for_each(|probe| self.admit(probe));
    }

    fn admit(&mut self, probe: Arc<Probe>) {
        let tail =
            match std::mem::replace(&mut self.files[&probe.found.identity].stage, Stage::Skipped) {
                Stage::Piped(tail) => tail,
                _ => Tail::default(),
            };
        match self.pipeline.planner.admit(&probe) {
            Admission::Skip(_) => {}
            Admission::Read(log) => self.begin(probe, log, tail),
            Admission::Replace { source, .. } => {
                self.pipeline.planner.forget(probe.index);
                let is_it = |file: &&mut Watched| matches!(&file.stage, Stage::Reading(open) if open.index() == source);
                let Some(shorter) = self.files.values_mut().find(is_it) else { return };
                if let Stage::Reading(open) = &mut shorter.stage
                    && (open.tail.position() == 0 || open.tail.continue_in(&probe.found))
                {
                    self.pipeline.moved(open, &probe.found);
                    let stage = std::mem::replace(&mut shorter.stage, Stage::Skipped);
                    self.files[&probe.found.identity].stage = stage;
                }
            }
        }
    }

    fn begin(&mut self, probe: Arc<Probe>, log: usize, tail: Tail) {
        let Some((at, _, file)) = self.files.get_full_mut(&probe.found.identity) else { return };
        file.stage =
            Stage::Reading(Box::new(self.pipeline.begin(probe, log, tail, file.old_bytes)));
        self.files.move_index(at, self.files.len() - 1);
    }

    fn read_due(&mut self, each: Each) {
        self.admit_new();
        let is_crowded = self.open_files().filter(|file| file.is_due()).count() > MOST_OPEN_FILES;
        for file in self.files.values_mut() {
            if let Stage::Reading(open) = &mut file.stage
                && open.is_due()
            {
                self.pipeline.read(open, each);
                if is_crowded && !open.is_unsettled {
                    open.tail.close();
                }
            }
        }
    }
}

impl Stage {
    fn into_open(self) -> Option<Box<OpenFile>> {
        if let Self::Reading(open) = self { Some(open) } else { None }
    }
}

fn readable(found: Vec<Found>) -> impl Iterator<Item = Found> {
    found.into_iter().filter(|found| found.passed_over.is_none() && found.error.is_none())
}

fn stem(found: &Found) -> String {
    rotation_stem(&found.file_name()).into()
}

fn is_being_written(found: &Found) -> bool {
    let now = Time::from(std::time::SystemTime::now());
    found.modified.is_some_and(|modified| now.distance(modified) < Duration::from_secs(1))
}

fn probe_pipe(tail: &mut Tail, found: &Found, index: usize, scope: &Scope) -> Option<Probe> {
    let has_more =
        (tail.held().len() as u64) < LONGEST_HEAD && tail.fill(u64::MAX).unwrap_or(false);
    let whole =
        if tail.is_open() { memchr::memrchr(b'\n', tail.held())? } else { tail.held().len() };
    (has_more || !tail.is_open())
        .then(|| Probe::of_head(found, index, &tail.held()[..whole], scope))?
}
