//! Runs a [`Reader`] over chunks that several threads parse at once and accept in turn.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use bumpalo::Bump;
use parking_lot::{Condvar, Mutex};

use super::{
    Format,
    reader::{Out, Reader, Skip, Source},
};
use crate::{
    input::{Chunk, Line},
    json::Json,
    model::{Clock, Map, Origin, Reading, Record},
};

/// Events are accepted this many at a time when it is their turn, while they are still in cache.
const BATCH: usize = 64;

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
    let state = State { reader: R::new(formats), sources: Map::default() };
    Box::new(Turns { turn: AtomicU64::new(0), next_turn: Condvar::new(), state: Mutex::new(state) })
}

struct Turns<R: Reader> {
    turn: AtomicU64,
    next_turn: Condvar,
    state: Mutex<State<R>>,
}

struct State<R: Reader> {
    reader: R,
    sources: Map<usize, Progress<R>>,
}

/// How far one source has been accepted.
#[derive(Default)]
struct Progress<R: Reader> {
    lines: u64,
    clock: Clock,
    streams: Vec<(Vec<u8>, R::Stream)>,
    /// A line without a label belongs to the stream of the line before it.
    current: usize,
}

impl<R: Reader> Progress<R> {
    /// More labels than any machine has containers are no labels.
    const MOST_STREAMS: usize = 1024;

    #[inline]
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

/// One thread's work on one chunk.
struct Work<'a, R: Reader> {
    source: &'a Source,
    /// A copy of its own, so that threads do not fight over one reference count.
    origin: Arc<Origin>,
    /// Each line that matters, with its event or `None` if it is damaged.
    events: Vec<(Line<'a>, Option<R::Event<'a>>)>,
    records: Vec<Record>,
    reading: Reading,
}

impl<'a, R: Reader> Work<'a, R> {
    fn new(source: &'a Source) -> Self {
        let origin = Arc::new(source.origin.clone());
        Self {
            source,
            origin,
            events: Vec::new(),
            records: Vec::new(),
            reading: Reading::default(),
        }
    }

    #[inline(always)]
    fn parse(&mut self, line: Line<'a>) {
        match R::parse(&line, self.source) {
            Ok(event) => self.events.push((line, Some(event))),
            Err(Skip::Damaged) => self.events.push((line, None)),
            Err(Skip::Ignored) => {}
        }
    }

    /// A JSON array of objects on one line, such as a JSON-RPC batch, is so many records.
    #[cold]
    fn parse_array(&mut self, mut line: Line<'a>) {
        let items: Vec<_> = Json::new(line.text).items().collect();
        let is_batch = !items.is_empty() && items.iter().all(|item| item.is_object());
        for text in
            if is_batch { items.into_iter().map(Json::raw).collect() } else { vec![line.text] }
        {
            self.parse(Line { text, ..line });
            line.span = 0;
        }
    }

    #[inline(never)]
    fn accept(&mut self, state: &mut State<R>) {
        let Self { source, origin, events, records, reading } = self;
        let progress = state.sources.entry(origin.index).or_default();
        for (outer, event) in events.drain(..) {
            let line = progress.lines + u64::from(outer.index) + 1;
            progress.switch_to(outer.stream);
            let mut out = Out {
                source,
                origin,
                line,
                outer: &outer,
                clock: &mut progress.clock,
                records,
                reading,
            };
            let stream = &mut progress.streams[progress.current].1;
            match event
                .map_or(Err(Skip::Damaged), |event| state.reader.accept(stream, event, &mut out))
            {
                Ok(()) => reading.counts.used += u64::from(outer.span),
                Err(Skip::Damaged) if line > source.banner => {
                    reading.counts.damaged += u64::from(outer.span);
                    reading.first_damaged_line.get_or_insert(line);
                }
                Err(_) => {}
            }
        }
    }

    fn rest(&mut self, state: &mut State<R>, for_good: bool) {
        let Self { source, origin, records, reading, .. } = self;
        let Some(mut progress) = state.sources.remove(&origin.index) else { return };
        for (name, mut stream) in std::mem::take(&mut progress.streams) {
            let outer = &Line { stream: &name, ..Line::default() };
            let mut out = Out {
                source,
                origin,
                line: progress.lines,
                outer,
                clock: &mut progress.clock,
                records,
                reading,
            };
            state.reader.pause(&mut stream, &mut out);
            if for_good {
                state.reader.close(stream, &mut out);
            } else {
                progress.streams.push((name, stream));
            }
        }
        if !for_good {
            state.sources.insert(origin.index, progress);
        }
    }
}

impl<R: Reader> Lane for Turns<R> {
    fn read(&self, ticket: u64, source: &Source, chunk: &Chunk, sink: Sink) -> Reading {
        let arena = Bump::new();
        let mut work = Work::<R>::new(source);
        let mut lines = source.layout.for_each(
            chunk.text(),
            &arena,
            #[inline(always)]
            |line| {
                if line.text.starts_with(b"[") && source.format.json {
                    work.parse_array(line);
                } else {
                    work.parse(line);
                }
                if work.events.len() >= BATCH && self.turn.load(Ordering::Acquire) == ticket {
                    work.accept(&mut self.state.lock());
                    sink(&mut work.records);
                }
            },
        );
        if chunk.overlong {
            work.events.push((Line { span: 1, ..Line::default() }, None));
            lines = 1;
        }

        let mut state = self.state.lock();
        self.next_turn.wait_while(&mut state, |_| self.turn.load(Ordering::Acquire) != ticket);
        work.accept(&mut state);
        state.sources.entry(source.origin.index).or_default().lines += u64::from(lines);
        if chunk.last {
            work.rest(&mut state, true);
        }
        self.turn.store(ticket + 1, Ordering::Release);
        drop(state);
        self.next_turn.notify_all();

        sink(&mut work.records);
        let mut reading = work.reading;
        reading.counts.lines = lines.into();
        reading.bytes = chunk.text().len() as u64;
        reading.problem = chunk.problem().or(reading.problem);
        reading
    }

    fn pause(&self, source: &Source, sink: Sink) {
        let mut work = Work::<R>::new(source);
        work.rest(&mut self.state.lock(), false);
        sink(&mut work.records);
    }

    fn finish(&self, sink: Sink) {
        let mut records = Vec::new();
        // Taking the reader frees what it remembered, which may be a great deal.
        std::mem::take(&mut self.state.lock().reader).finish(&mut records);
        sink(&mut records);
    }
}
