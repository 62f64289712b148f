//! Runs a [`Reader`] over chunks that several threads parse at once and accept in turn.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use bumpalo::Bump;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{
    Format,
    deferred::Deferred,
    reader::{Out, Reader, Skip, Source},
};
use crate::{
    input::{Chunk, Label, Line},
    json::Json,
    model::{Clock, Map, Origin, Reading, Record},
};

/// Records are handed on this many at a time, while they are still in cache.
const BATCH: usize = 32;

pub type Sink<'a> = &'a mut dyn FnMut(&mut Vec<Record>);

/// One reader, and the sources that it reads. A `sink` must leave its list empty.
pub trait Lane: Send + Sync {
    /// Reads the chunk that is `ticket`th in this lane, counting from 0. Every ticket must be read.
    fn read(&self, ticket: u64, source: &Source, chunk: &Chunk, sink: Sink) -> Reading;

    /// Lets go of the records that a quiet source was holding back.
    fn pause(&self, source: &Source, sink: Sink);

    fn finish(&self, sink: Sink);
}

pub(super) fn open<R: Reader>(formats: &[&'static Format]) -> Box<dyn Lane> {
    let state = State { reader: R::new(formats), sources: Map::default(), rotated: None };
    Box::new(Turns { turn: AtomicU64::new(0), next_turn: Condvar::new(), state: Mutex::new(state) })
}

struct Turns<R: Reader> {
    turn: AtomicU64,
    next_turn: Condvar,
    state: Mutex<State<R>>,
}

// Aligned so that writing to it does not disturb the threads that watch for their turn.
#[repr(align(128))]
struct State<R: Reader> {
    reader: R,
    sources: Map<usize, Progress<R>>,
    /// What a rotated source leaves to the next.
    rotated: Option<Progress<R>>,
}

/// How far one source has been accepted.
#[derive(Default)]
struct Progress<R: Reader> {
    lines: u64,
    clock: Clock,
    streams: Vec<(Vec<u8>, R::Stream)>,
    /// A line without a label belongs to the stream of the line before it.
    current: usize,
    deferred: Deferred,
}

impl<R: Reader> Progress<R> {
    /// More labels than any machine has containers are no labels.
    const MOST_STREAMS: usize = 1024;

    #[inline(never)]
    fn switch_to(&mut self, name: &[u8]) {
        if self.streams.is_empty() || !name.is_empty() && self.streams[self.current].0 != name {
            if let Some(known) = self.streams.iter().position(|(known, _)| known == name) {
                self.current = known;
            } else if self.streams.len() < Self::MOST_STREAMS {
                self.current = self.streams.len();
                self.streams.push((name.to_vec(), R::Stream::default()));
            }
        }
    }
}

/// One thread's hold on the reader, and what comes of it.
struct Turn<'a, R: Reader> {
    state: MutexGuard<'a, State<R>>,
    source: &'a Source,
    progress: Progress<R>,
    /// A copy of its own, so that threads do not fight over one reference count.
    origin: Arc<Origin>,
    records: Vec<Record>,
    reading: Reading,
}

impl<'a, R: Reader> Turn<'a, R> {
    fn new(mut state: MutexGuard<'a, State<R>>, source: &'a Source) -> Self {
        let progress = state
            .sources
            .remove(&source.origin.index)
            .or_else(|| state.rotated.take())
            .unwrap_or_default();
        let origin = Arc::new(source.origin.clone());
        Self { state, source, progress, origin, records: Vec::new(), reading: Reading::default() }
    }

    #[inline(always)]
    fn accept(&mut self, outer: Line, parsed: Result<R::Event<'_>, Skip>, sink: Sink) {
        let line = self.progress.lines + u64::from(outer.index) + 1;
        self.offer(outer, line, parsed, true);
        if self.progress.deferred.overflows() {
            self.offer_deferred();
        }
        if self.records.len() >= BATCH {
            sink(&mut self.records);
        }
    }

    #[cold]
    fn offer_deferred(&mut self) {
        for kept in self.progress.deferred.take() {
            kept.with_line(|line| {
                self.offer(line, kept.number, R::parse(&line, self.source), false)
            });
        }
    }

    #[inline(always)]
    fn offer(
        &mut self,
        outer: Line,
        line: u64,
        parsed: Result<R::Event<'_>, Skip>,
        may_defer: bool,
    ) {
        let Self { state, source, progress, origin, records, reading } = self;
        if outer.label.is_some() || progress.streams.is_empty() {
            progress.switch_to(outer.stream());
        }
        let (clock, deferred) = (&mut progress.clock, may_defer.then_some(&mut progress.deferred));
        let mut out = Out { source, origin, line, outer, clock, records, reading, deferred };
        let stream = &mut progress.streams[progress.current].1;
        let accepted = match parsed {
            Ok(event) => state.reader.accept(stream, event, &mut out),
            Err(skip) => Err(skip),
        };
        match accepted {
            Ok(()) => reading.counts.used += u64::from(outer.span),
            Err(Skip::Damaged) if line > source.banner => {
                reading.counts.damaged += u64::from(outer.span);
                reading.first_damaged_line.get_or_insert(line);
            }
            Err(_) => {}
        }
    }

    fn rest(&mut self, for_good: bool) {
        let Self { state, source, progress, origin, records, reading } = self;
        for (name, mut stream) in std::mem::take(&mut progress.streams) {
            let outer =
                Line { label: Some(&Label { stamp: None, stream: &name }), ..Line::default() };
            let mut out = Out {
                source,
                origin,
                line: progress.lines,
                outer,
                clock: &mut progress.clock,
                records,
                reading,
                deferred: None,
            };
            state.reader.pause(&mut stream, &mut out);
            if for_good {
                state.reader.close(stream, &mut out);
            } else {
                progress.streams.push((name, stream));
            }
        }
    }

    /// Lets go of the reader, and gives what has not been handed on.
    fn end(mut self, for_good: bool) -> (Vec<Record>, Reading) {
        if !for_good {
            self.state.sources.insert(self.origin.index, self.progress);
        } else if self.source.is_rotated {
            self.state.rotated =
                Some(Progress { lines: 0, deferred: Deferred::default(), ..self.progress });
        }
        (self.records, self.reading)
    }
}

/// One thread's work on one chunk. Events wait in a list until its turn, and skip the list after.
struct Work<'a, R: Reader> {
    lane: &'a Turns<R>,
    ticket: u64,
    source: &'a Source,
    early: Vec<(Line<'a>, Result<R::Event<'a>, Skip>)>,
    turn: Option<Turn<'a, R>>,
    sink: Sink<'a>,
}

impl<'a, R: Reader> Work<'a, R> {
    #[inline(always)]
    fn read(&mut self, line: Line<'a>) {
        let parsed = R::parse(&line, self.source);
        if matches!(parsed, Err(Skip::Ignored)) {
            return;
        } else if let Some(turn) = &mut self.turn {
            return turn.accept(line, parsed, self.sink);
        }
        self.early.push((line, parsed));
        if self.is_due() {
            self.turn = Some(self.take_turn());
        }
    }

    /// A JSON array of objects on one line, such as a JSON-RPC batch, is so many records.
    #[cold]
    fn read_array(&mut self, mut line: Line<'a>) {
        let items: Vec<_> = Json::new(line.text).items().collect();
        let is_batch = !items.is_empty() && items.iter().all(|item| item.is_object());
        for text in
            if is_batch { items.into_iter().map(Json::raw).collect() } else { vec![line.text] }
        {
            self.read(Line { text, ..line });
            line.span = 0;
        }
    }

    fn is_due(&self) -> bool {
        self.lane.turn.load(Ordering::Acquire) == self.ticket
    }

    /// Waits for the chunks before this one, and catches up.
    #[inline(never)]
    fn take_turn(&mut self) -> Turn<'a, R> {
        let mut state = self.lane.state.lock();
        self.lane.next_turn.wait_while(&mut state, |_| !self.is_due());
        let mut turn = Turn::new(state, self.source);
        self.early.drain(..).for_each(|(line, parsed)| turn.accept(line, parsed, self.sink));
        turn
    }
}

impl<R: Reader> Lane for Turns<R> {
    fn read(&self, ticket: u64, source: &Source, chunk: &Chunk, sink: Sink) -> Reading {
        let arena = Bump::new();
        let mut work = Work { lane: self, ticket, source, early: Vec::new(), turn: None, sink };
        let mut lines = source.layout.for_each(
            chunk.text(),
            &arena,
            #[inline(always)]
            |line| {
                if line.text.starts_with(b"[") && source.format.json {
                    work.read_array(line)
                } else {
                    work.read(line)
                }
            },
        );
        if chunk.overlong {
            work.early.push((Line { span: 1, ..Line::default() }, Err(Skip::Damaged)));
            lines = 1;
        }
        let mut turn = work.turn.take().unwrap_or_else(|| work.take_turn());
        turn.progress.lines += u64::from(lines);
        if chunk.last {
            turn.offer_deferred();
            turn.rest(!source.is_rotated);
        }
        self.turn.store(ticket + 1, Ordering::Release);
        let (mut records, mut reading) = turn.end(chunk.last);
        self.next_turn.notify_all();
        (work.sink)(&mut records);

        reading.counts.lines = lines.into();
        reading.bytes = chunk.text().len() as u64;
        reading.problem = chunk.problem().or(reading.problem);
        reading
    }

    fn pause(&self, source: &Source, sink: Sink) {
        let mut turn = Turn::new(self.state.lock(), source);
        turn.rest(false);
        sink(&mut turn.end(false).0);
    }

    fn finish(&self, sink: Sink) {
        let mut records = Vec::new();
        // Taking the reader frees what it remembered, which may be a great deal.
        std::mem::take(&mut self.state.lock().reader).finish(&mut records);
        sink(&mut records);
    }
}
