//! Shares the logs of a plan between threads, and reconciles what they held back.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    Scanned, Scope,
    filter_sink::FilterSink,
    plan::Plan,
    probe::Probe,
    turns::{Ticket, Turns},
};
use crate::{
    formats::{Log, Source, Vantage},
    input::{Chunk, Chunks},
    model::{Coverage, Map, ReadStats, Record, Selection, SourceReport},
    reconcile::{Neighbour, Processes, Reconciler},
};

const SMALL_CHUNK: usize = 1 << 20;

/// What one thread has.
// Aligned so that threads share no cache line.
#[repr(align(128))]
struct Worker<'a, F> {
    sink: FilterSink<'a, F>,
    held: Reconciler,
    processes: Processes,

    stats: Map<usize, ReadStats>,
}

struct Job {
    log: Box<dyn Log>,
    turns: Turns,
    feed: Mutex<Feed>,
}

/// Hands out the chunks of a log's files in order.
struct Feed {
    count: u64,
    current: Option<(Arc<Source>, Chunks)>,
    rest: std::vec::IntoIter<(Arc<Source>, Arc<Probe>)>,
}

struct Piece {
    number: u64,
    source: Arc<Source>,
    chunk: Chunk,
    ends_log: bool,
}

impl Feed {
    fn next(&mut self, size: usize) -> Option<Piece> {
        let (source, chunks) = match self.current.take() {
            Some((source, chunks)) => (source, Ok(chunks)),
            None => self.rest.next().map(|(source, probe)| (source, probe.chunks(size)))?,
        };
        let chunk = match chunks {
            Ok(mut chunks) => {
                let chunk = chunks.cut();
                self.current = (!chunk.last).then(|| (source.clone(), chunks));
                chunk
            }
            Err(error) => Chunk::unreadable(&error),
        };
        self.count += 1;
        Some(Piece {
            number: self.count - 1,
            source,
            ends_log: chunk.last && self.rest.len() == 0,
            chunk,
        })
    }
}

impl Job {
    fn new(probes: &[Arc<Probe>], plan: &Plan, scope: &Scope) -> Option<Self> {
        // A call can begin in one file and end in the next, so a log is held as a whole.
        let overlaps = probes.iter().any(|probe| plan.planner.sources.overlaps(probe.index));
        let source = |probe: &Arc<Probe>| {
            let needs = if overlaps { super::for_matching(plan.needs, probe) } else { plan.needs };
            (Arc::new(probe.source(scope, needs)), probe.clone())
        };
        let rest = probes.iter().map(source).collect::<Vec<_>>().into_iter();
        let feed = Mutex::new(Feed { count: 0, current: None, rest });
        Some(Self { log: (probes.first()?.detected.format.open)(), turns: Turns::default(), feed })
    }

    fn drain(
        &self,
        scope: &Scope,
        chunk_size: usize,
        worker: &mut Worker<impl FnMut(&Record, Selection)>,
    ) {
        // Short lines get smaller chunks, so that the events of one that waits its turn stay in cache.
        const LINES: u64 = 16_384;
        let mut size = chunk_size;
        while !scope.progress.is_cancelled() {
            let Some(Piece { number, source, chunk, ends_log }) =
                self.feed.lock().next(size.min(chunk_size))
            else {
                return;
            };
            let sink = &mut |records: &mut Vec<Record>| {
                if source.needs.clues {
                    for record in records.drain(..) {
                        match record {
                            Record::Process(_) => drop(worker.processes.keeps(&record)),
                            _ => worker.held.hold(record, false),
                        }
                    }
                } else {
                    let passed = records.iter().filter(|record| !worker.processes.keeps(record));
                    passed.for_each(|record| worker.sink.add(record));
                    records.clear();
                }
            };
            let mut stats = self.log.read(&source, &chunk, &Ticket(&self.turns, number), sink);
            if ends_log {
                stats.merge(self.log.close(&source, sink));
            }
            size =
                (stats.bytes * LINES / stats.counts.lines.max(1)).max(SMALL_CHUNK as u64) as usize;
            scope.progress.read_bytes.fetch_add(stats.bytes, Relaxed);
            worker.stats.entry(source.origin.index).or_default().merge(stats);
        }
    }
}

/// Each thread takes logs of its own while there are any, and then helps with the others'.
fn read_logs<F: FnMut(&Record, Selection) + Send>(
    plan: &Plan,
    scope: &Scope,
    workers: &mut [Worker<F>],
) {
    // Each thread holds a chunk, and a file must have enough of them to go round.
    let largest =
        plan.logs.iter().flatten().filter_map(|probe| probe.found.size).max().unwrap_or(0) as usize;
    let share =
        (largest / (4 * workers.len())).clamp(SMALL_CHUNK, (32 << 20) / workers.len().min(32));
    let chunk_size = scope.chunk_size.min(share);
    let jobs: Vec<_> =
        plan.logs.iter().filter_map(|probes| Job::new(probes, plan, scope)).collect();
    let next = AtomicUsize::new(0);
    let work = |worker: &mut Worker<F>| {
        let own = std::iter::from_fn(|| jobs.get(next.fetch_add(1, Relaxed)));
        own.chain(&jobs).for_each(|job| job.drain(scope, chunk_size, worker));
    };
    match workers {
        [only] => work(only),
        _ => workers.par_iter_mut().with_max_len(1).for_each(work),
    }
}

/// Reads everything in `plan`, with one thread for each of `adders`.
pub fn run(
    mut plan: Plan,
    scope: &Scope,
    adders: Vec<impl FnMut(&Record, Selection) + Send>,
) -> Result<Scanned> {
    scope.progress.total_bytes.store(plan.total_bytes().unwrap_or(0), Relaxed);
    let formats = plan.logs.iter().flatten().map(|probe| probe.detected.format);
    let mut servers: Vec<_> = formats.filter_map(|format| format.process_of).collect();
    servers.dedup();
    let worker = |add| Worker {
        processes: Processes::new(servers.clone()),
        sink: FilterSink::new(&scope.filter, add),
        held: Reconciler::default(),
        stats: Map::default(),
    };
    let mut workers: Vec<_> = adders.into_iter().map(worker).collect();
    read_logs(&plan, scope, &mut workers);
    ensure!(!scope.progress.is_cancelled(), "cancelled");

    let (mut held, mut sinks) = (Reconciler::default(), Vec::new());
    let mut processes = Processes::new(servers);
    for worker in workers {
        for (index, stats) in worker.stats {
            plan.planner.sources.note(index, &stats);
            plan.reports[index].stats.merge(stats);
        }
        held.merge(worker.held);
        processes.merge(worker.processes);
        sinks.push(worker.sink);
    }
    held.settle(&plan.planner.sources, 0, &mut |record, _| {
        if !processes.keeps(&record) {
            sinks[0].add(&record);
        }
    });
    let neighbour = |index: usize| Neighbour {
        path: &plan.reports[index].path,
        is_own: plan
            .planner
            .sources
            .get(index)
            .is_some_and(|it| it.format.matching.vantage == Vantage::Server),
        last: plan.reports[index].stats.period.last,
        modified: plan.files[index].modified,
    };
    processes.place(neighbour).iter().for_each(|record| sinks[0].add(record));
    Ok(Scanned {
        notes: FilterSink::notes(&sinks, &plan.reports),
        coverage: coverage(&plan.reports, plan.incomplete),
        sources: plan.reports,
        skipped_until: plan.skipped_until,
    })
}

fn coverage(reports: &[SourceReport], incomplete: bool) -> Coverage {
    let mut coverage = Coverage { incomplete, ..Coverage::default() };
    for SourceReport { path, stats, passed_over, .. } in reports {
        coverage.merge(Coverage {
            files: passed_over.is_none().into(),
            passed_over: passed_over.is_some().into(),
            total: stats.counts,
            bytes: stats.bytes,
            period: stats.period,
            problems: stats.problem.iter().map(|problem| format!("{path}: {problem}")).collect(),
            incomplete: false,
        });
    }
    coverage
}
