//! Takes the new bytes of followed files through their readers, the reconciler and the filter.

use std::{sync::Arc, time::Instant};

use crate::{
    formats::{Grouping, Log, Sink, Source},
    input::{Chunk, Encoding, Found, Opened, Tail},
    model::{Map, Needs, ReadStats, Record, Selection, Set},
    reconcile::Reconciler,
    scan::{Scope, for_matching, planner::Planner, probe::Probe, turns::InOrder},
};

/// How many polls a record waits for another log to show it too.
const PATIENCE: u32 = 5;

/// The last argument is true for records that were there before following began.
pub type Each<'a> = &'a mut dyn FnMut(&Record, Selection, bool);

pub struct OpenFile {
    pub found: Found,
    pub tail: Tail,
    probe: Arc<Probe>,
    source: Source,
    log: usize,
    old_bytes: u64,
    has_changed: bool,
    pub changed: Instant,
    /// It has given lines since its reader was last paused.
    pub is_unsettled: bool,
}

impl OpenFile {
    pub fn index(&self) -> usize {
        self.source.origin.index
    }

    pub fn is_due(&self) -> bool {
        self.has_changed || self.is_unsettled || self.tail.is_open()
    }

    /// Takes in a new listing of the file. True if it no longer holds what was read from it.
    pub fn update(&mut self, found: &Found, has_changed: bool) -> bool {
        self.found.clone_from(found);
        self.source.origin.path.clone_from(&found.label);
        if has_changed {
            self.has_changed = true;
            self.tail.open(found).ok();
        }
        self.tail.was_replaced()
    }
}

pub struct Pipeline {
    pub scope: Scope,
    pub planner: Planner,
    pub problems: Vec<String>,
    needs: Needs,
    /// Each with its newest file.
    logs: Map<usize, (Box<dyn Log>, Source)>,
    reconciler: Reconciler,
    complained_of: Set<String>,
}

impl Pipeline {
    pub fn new(scope: Scope, needs: Needs, planner: Planner) -> Self {
        let (problems, logs, reconciler, complained_of) = Default::default();
        Self { scope, planner, problems, needs, logs, reconciler, complained_of }
    }

    pub fn complain_once(&mut self, path: &str, problem: &str) {
        if self.complained_of.insert(path.into()) {
            self.problems.push(format!("{path}: {problem}"));
        }
    }

    pub fn begin(
        &mut self,
        probe: Arc<Probe>,
        log: usize,
        mut tail: Tail,
        mut old_bytes: u64,
    ) -> OpenFile {
        let source = probe.source(&self.scope, for_matching(self.needs, &probe));
        self.logs.entry(log).or_insert_with(|| ((source.format.open)(), source.clone())).1 =
            source.clone();
        if probe.encoding != Encoding::Plain {
            if probe.encoding == Encoding::Utf16 {
                self.complain_once(
                    &probe.found.label,
                    "it is UTF-16, so what is added to it is not seen",
                );
            }
            tail = Opened::new(&probe.found).map(Tail::of_archive).unwrap_or_default();
            old_bytes = if old_bytes > 0 { u64::MAX } else { 0 };
        }
        let (found, changed) = (probe.found.clone(), Instant::now());
        OpenFile {
            found,
            tail,
            probe,
            source,
            log,
            old_bytes,
            has_changed: true,
            changed,
            is_unsettled: false,
        }
    }

    /// The file goes on as `found`.
    pub fn moved(&mut self, file: &mut OpenFile, found: &Found) {
        file.update(found, true);
        if let Ok(probe) = Probe::new(found, file.index(), &self.scope) {
            file.probe = Arc::new(probe);
            self.planner.moved(file.probe.clone());
        }
    }

    /// Runs one step of a log's reader, and passes on what comes of it.
    fn feed(
        &mut self,
        log: usize,
        source: &Source,
        is_old: bool,
        each: Each,
        step: impl FnOnce(&dyn Log, Sink) -> ReadStats,
    ) {
        let Some((log, _)) = self.logs.get(&log) else { return };
        let must_wait = self.planner.sources.overlaps(source.origin.index);
        let stats = step(&**log, &mut |records| {
            for record in records.drain(..) {
                if must_wait {
                    self.reconciler.hold(record, is_old);
                } else {
                    each(&record, self.scope.filter.select(&record), is_old);
                    self.reconciler.remember(record, is_old);
                }
            }
        });
        self.planner.sources.note(source.origin.index, &stats);
        let damage = stats.first_damaged_line.map(|line| format!("line {line} is damaged"));
        let problem = stats.problem.or(damage).filter(|_| !is_old);
        self.problems.extend(problem.map(|problem| format!("{}: {problem}", source.origin.path)));
    }

    fn feed_chunk(&mut self, file: &OpenFile, chunk: &Chunk, each: Each) {
        let source = &file.source;
        self.feed(file.log, source, file.old_bytes > 0, each, |log, sink| {
            log.read(source, chunk, &InOrder, sink)
        });
    }

    /// Reads a file as far as it goes. Its reader is paused once it has been quiet for a poll.
    pub fn read(&mut self, file: &mut OpenFile, each: Each) {
        if let Err(error) = file.tail.open(&file.found) {
            return self.complain_once(&file.found.label, &error.to_string());
        }
        let was_unsettled = std::mem::take(&mut file.is_unsettled);
        file.has_changed = false;
        loop {
            let is_old = file.old_bytes > 0;
            if let Some(chunk) = file.tail.cut(&file.source.layout) {
                self.feed_chunk(file, &chunk, each);
                (file.is_unsettled, file.changed) = (!is_old, Instant::now());
            }
            if file.tail.fill(if is_old { file.old_bytes } else { u64::MAX }).unwrap_or(false) {
                continue;
            } else if file.tail.has_ended() {
                let rest = file.tail.finish();
                self.feed_chunk(file, &rest, each);
                file.is_unsettled = false;
            } else if is_old || was_unsettled && !file.is_unsettled {
                self.feed(file.log, &file.source, is_old, each, |log, sink| {
                    log.pause(&file.source, sink)
                });
            }
            if std::mem::take(&mut file.old_bytes) == 0 {
                return;
            }
        }
    }

    /// Nothing more will come of a file. A log of several files stays open for its next.
    pub fn end_file(&mut self, mut file: OpenFile, each: Each) {
        let rest = file.tail.finish();
        self.feed_chunk(&file, &rest, each);
        self.planner.forget(file.index());
        if file.source.format.grouping == Grouping::EachFile {
            self.close(file.log, each);
        }
    }

    fn close(&mut self, log: usize, each: Each) {
        if let Some(source) = self.logs.get(&log).map(|(_, source)| source.clone()) {
            self.feed(log, &source, false, each, |log, sink| log.close(&source, sink));
            self.logs.remove(&log);
        }
    }

    pub fn finish(&mut self, each: Each) {
        let logs: Vec<_> = self.logs.keys().copied().collect();
        logs.into_iter().for_each(|log| self.close(log, each));
        self.settle_now(each);
    }

    pub fn is_waiting(&self) -> bool {
        self.reconciler.is_waiting()
    }

    pub fn settle(&mut self, each: Each) {
        self.settle_after(PATIENCE, each);
    }

    pub fn settle_now(&mut self, each: Each) {
        self.settle_after(0, each);
    }

    fn settle_after(&mut self, patience: u32, each: Each) {
        let emit =
            &mut |record: Record, is_old| each(&record, self.scope.filter.select(&record), is_old);
        self.reconciler.settle(&self.planner.sources, patience, emit);
        self.reconciler.forget_oldest();
    }
}
