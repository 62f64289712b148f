//! Shares the lanes of a plan between threads.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    Scanned, Scope,
    intake::Intake,
    plan::{Plan, distinct_formats},
    probe::Probe,
    recorded::Recorded,
};
use crate::{
    formats::{Lane, Source, native::RECORDER},
    input::{Chunk, Chunks},
    model::{Coverage, Record, Selection, SourceReport},
};

const SMALL_CHUNK: usize = 1 << 20;

struct Job {
    lane: Box<dyn Lane>,
    feed: Mutex<Feed>,
}

/// Hands out the chunks of a lane's sources in order, each with its ticket.
struct Feed {
    ticket: u64,
    current: Option<(Arc<Source>, Chunks)>,
    rest: std::vec::IntoIter<Probe>,
}

impl Feed {
    fn next(&mut self, size: usize) -> Option<(u64, Arc<Source>, Chunk)> {
        let (source, chunks) = match self.current.take() {
            Some((source, chunks)) => (source, Ok(chunks)),
            None => self
                .rest
                .next()
                .map(|mut probe| (Arc::new(probe.source.clone()), probe.chunks(size)))?,
        };
        let chunk = match chunks {
            Ok(mut chunks) => {
                let chunk = chunks.cut();
                self.current = (!chunk.last).then(|| (source.clone(), chunks));
                chunk
            }
            Err(error) => Chunk::unreadable(&error),
        };
        self.ticket += 1;
        Some((self.ticket - 1, source, chunk))
    }
}

impl Job {
    fn new(probes: Vec<Probe>) -> Option<Self> {
        let formats = distinct_formats(probes.iter());
        let feed = Mutex::new(Feed { ticket: 0, current: None, rest: probes.into_iter() });
        Some(Self { lane: (formats.first()?.open)(&formats), feed })
    }

    fn drain(
        &self,
        scope: &Scope,
        chunk_size: usize,
        recorded: &Recorded,
        intake: &mut Intake<impl FnMut(&Record, Selection)>,
    ) {
        // Short lines get smaller chunks, so that the events of one that waits its turn stay in cache.
        const LINES: u64 = 16_384;
        let mut size = chunk_size;
        while !scope.progress.is_cancelled() {
            let Some((ticket, source, chunk)) = self.feed.lock().next(size.min(chunk_size)) else {
                return;
            };
            let reading = self
                .lane
                .read(ticket, &source, &chunk, &mut |records| intake.take(records, recorded));
            size = (reading.bytes * LINES / reading.counts.lines.max(1)).max(SMALL_CHUNK as u64)
                as usize;
            scope.progress.read_bytes.fetch_add(reading.bytes, Relaxed);
            intake.readings.entry(source.origin.index).or_default().merge(reading);
        }
    }
}

/// Each thread takes lanes of its own while there are any, and then helps with the others'.
fn run_lanes<F: FnMut(&Record, Selection) + Send>(
    lanes: Vec<Vec<Probe>>,
    scope: &Scope,
    recorded: &Recorded,
    intakes: &mut [Intake<F>],
) {
    // Each thread holds a chunk, and a file must have enough of them to go round.
    let largest =
        lanes.iter().flatten().filter_map(|probe| probe.found.size).max().unwrap_or(0) as usize;
    let share =
        (largest / (4 * intakes.len())).clamp(SMALL_CHUNK, (32 << 20) / intakes.len().min(32));
    let chunk_size = scope.chunk_size.min(share);
    let jobs: Vec<_> = lanes.into_iter().filter_map(Job::new).collect();
    let next = AtomicUsize::new(0);
    let work = |intake: &mut Intake<F>| {
        let own = std::iter::from_fn(|| jobs.get(next.fetch_add(1, Relaxed)));
        own.chain(&jobs).for_each(|job| job.drain(scope, chunk_size, recorded, intake));
    };
    match intakes {
        [only] => work(only),
        _ => intakes.par_iter_mut().with_max_len(1).for_each(work),
    }
    for job in &jobs {
        job.lane.finish(&mut |records| intakes[0].take(records, recorded));
    }
}

/// Reads everything in `plan`, with one thread for each of `adders`.
pub fn run(
    mut plan: Plan,
    scope: &Scope,
    adders: Vec<impl FnMut(&Record, Selection) + Send>,
) -> Result<Scanned> {
    scope.progress.total_bytes.store(plan.total_bytes().unwrap_or(0), Relaxed);
    let mut intakes: Vec<_> =
        adders.into_iter().map(|add| Intake::new(&scope.filter, add)).collect();
    let (recordings, others): (Vec<_>, Vec<_>) = std::mem::take(&mut plan.lanes)
        .into_iter()
        .partition(|lane| lane[0].source.format.is(&RECORDER));

    let mut recorded = Recorded::default();
    if !recordings.is_empty() {
        let has_clients = others.iter().any(|lane| lane[0].source.format.client.is_some());
        intakes.iter_mut().for_each(|intake| intake.recorded = has_clients.then(Recorded::default));
        run_lanes(recordings, scope, &recorded, &mut intakes);
        intakes
            .iter_mut()
            .filter_map(|intake| intake.recorded.take())
            .for_each(|part| recorded.merge(part));
    }
    run_lanes(others, scope, &recorded, &mut intakes);
    ensure!(!scope.progress.is_cancelled(), "cancelled");

    for (index, reading) in intakes.iter_mut().flat_map(|intake| intake.readings.drain()) {
        plan.reports[index].reading.merge(reading);
    }
    Ok(Scanned {
        notes: Intake::notes(&intakes, &plan.reports),
        coverage: coverage(&plan.reports, plan.incomplete),
        sources: plan.reports,
        skipped_old: plan.skipped_old,
    })
}

fn coverage(reports: &[SourceReport], incomplete: bool) -> Coverage {
    let mut coverage = Coverage { incomplete, ..Coverage::default() };
    for SourceReport { path, reading, passed_over, .. } in reports {
        coverage.merge(Coverage {
            files: passed_over.is_none().into(),
            passed_over: passed_over.is_some().into(),
            total: reading.counts,
            bytes: reading.bytes,
            period: reading.period,
            problems: reading.problem.iter().map(|problem| format!("{path}: {problem}")).collect(),
            incomplete: false,
        });
    }
    coverage
}
