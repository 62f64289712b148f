//! Reads the sources in scope and feeds their records to an analysis, on all cores.

mod filter_sink;
mod follow;
mod lines;
mod plan;
mod planner;
mod probe;
mod turns;
mod work;

use std::{
    cmp::Reverse,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::Result;

pub use follow::{Follower, POLL};

use crate::{
    analysis::Analysis,
    formats::{Format, Vantage},
    input::{self, Found, Place},
    model::{Context, Coverage, Filter, Map, Needs, Record, Selection, SourceReport, Time, Zone},
};
use plan::Plan;

/// What to read, and how.
#[derive(Clone, Debug)]
pub struct Scope {
    pub paths: Vec<PathBuf>,
    /// Where mcplog looked, if the user named no path.
    pub places: Vec<Place>,
    pub format: Option<&'static Format>,
    /// The zone of stamps that name none, if the user gave one.
    pub log_zone: Option<Zone>,
    pub filter: Filter,
    pub values: bool,
    /// How long before the filter's period records can still matter. Older files are passed over.
    pub lookback: Duration,
    /// Follow no link out of the paths, and show nothing of what lies above them.
    pub confined: bool,
    /// The most that one thread reads at a time.
    pub chunk_size: usize,
    pub progress: Arc<Progress>,
}

/// Lets another thread watch a scan, and stop it.
#[derive(Debug, Default)]
pub struct Progress {
    /// Zero if it is not known.
    pub total_bytes: AtomicU64,
    pub read_bytes: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

/// What a scan read.
#[derive(Debug, Default)]
pub struct Scanned {
    pub coverage: Coverage,
    pub sources: Vec<SourceReport>,
    /// What a reader of the answer should know, a sentence or two each.
    pub notes: Vec<String>,
    /// When the newest of the files that were passed over as too old was last written.
    pub skipped_until: Option<Time>,
}

impl Scope {
    /// With no paths, `./logs` is read if it holds a log in a known format, and else the known folders.
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let mut scope = Self {
            paths,
            places: Vec::new(),
            format: None,
            log_zone: None,
            filter: Filter::default(),
            values: false,
            lookback: Duration::from_secs(3600),
            confined: false,
            chunk_size: 8 << 20,
            progress: Arc::default(),
        };
        if scope.paths.is_empty() {
            let (here, known) =
                input::default_places().into_iter().partition(|place| place.path.is_relative());
            scope.places = here;
            if !scope.has_known_log() {
                scope.places = known;
            }
        }
        scope
    }

    /// Looks only at the newest files of each name pattern, since another program's logs can be many.
    fn has_known_log(&self) -> bool {
        const MOST_ALIKE: usize = 3;
        const MOST: usize = 100;
        let mut files = input::find(&self.roots(), false);
        files.retain(|file| file.passed_over.is_none() && file.size > Some(0));
        files.sort_by_key(|file| Reverse(file.modified));
        let mut tried = Map::<String, usize>::default();
        let is_worth_trying = |file: &&Found| {
            let count = tried.entry(file.label.replace(char::is_numeric, "")).or_default();
            *count += 1;
            *count <= MOST_ALIKE
        };
        let mut sample = files.iter().filter(is_worth_trying).take(MOST);
        sample.any(|file| probe::Probe::new(file, 0, self).is_ok())
    }

    /// This scope for another scan, with its own filter and progress.
    pub fn with_filter(&self, filter: Filter) -> Self {
        Self { filter, progress: Arc::default(), ..self.clone() }
    }

    /// The paths named, or else the default places that exist by now.
    pub fn roots(&self) -> Vec<PathBuf> {
        let places = self.places.iter().map(|place| &place.path).filter(|path| path.exists());
        self.paths.iter().chain(places).cloned().collect()
    }

    /// Whether some source is in the format of that name.
    pub fn holds(&self, format: &str) -> bool {
        let plan = Plan::new(self, Needs { every_line: true, ..Needs::default() });
        plan.is_ok_and(|plan| plan.reports.iter().any(|source| source.format == Some(format)))
    }

    fn needs(&self, asked: Needs) -> Needs {
        let context = if self.filter.needs_context() { Context::All } else { asked.context };
        Needs { context, values: self.values, ..asked }
    }

    /// Gives each thread a copy of `analysis`, and merges them at the end.
    pub fn analyse<A: Analysis>(&self, analysis: A) -> Result<(A, Scanned)> {
        /// Keeps one thread's counters out of another's cache line.
        #[derive(Clone)]
        #[repr(align(128))]
        struct Part<A>(A);

        let plan = Plan::new(self, self.needs(analysis.needs()))?;
        let mut parts = vec![Part(analysis); plan.useful_threads(self.chunk_size)];
        let adders = parts
            .iter_mut()
            .map(|Part(part)| |record: &Record, selection| part.add(record, selection));
        let scanned = work::run(plan, self, adders.collect())?;
        let Part(mut whole) = parts.swap_remove(0);
        parts.into_iter().for_each(|Part(part)| whole.merge(part));
        Ok((whole, scanned))
    }

    /// Hands over the selected records one by one, in the order of the files. Those of logs that
    /// can overlap come last, in time order.
    pub fn stream(
        &self,
        needs: Needs,
        mut each: impl FnMut(&Record) -> Result<()> + Send,
    ) -> Result<Scanned> {
        let mut outcome = Ok(());
        let add = |record: &Record, selection| {
            if selection == Selection::Selected && outcome.is_ok() {
                outcome = each(record).inspect_err(|_| self.progress.cancel());
            }
        };
        let scanned = work::run(Plan::new(self, self.needs(needs))?, self, vec![add]);
        outcome.and(scanned)
    }
}

/// What a reader must add for its calls to be matched with those of other logs.
fn for_matching(needs: Needs, probe: &probe::Probe) -> Needs {
    // A call that a client or a proxy saw succeed may be a failure by another log's account.
    let may_be_overruled = probe.detected.format.matching.vantage != Vantage::Server;
    let context = if may_be_overruled && needs.context == Context::Failures {
        Context::All
    } else {
        needs.context
    };
    Needs { clues: true, context, ..needs }
}
