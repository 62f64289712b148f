//! Runs a [`Reader`] over the chunks of one log. Threads parse chunks at once, and accept them in turn.

use std::sync::Arc;

use bumpalo::Bump;
use parking_lot::{Mutex, MutexGuard};

use super::{
    deferred::Deferred,
    reader::{Out, Reader, Skip, Source},
};
use crate::{
    input::{Chunk, Label, Layout, Line, Lost},
    json::Json,
    model::{Clock, Map, Origin, ReadStats, Record},
};

/// Records are handed on this many at a time, while they are still in cache.
const BATCH: usize = 32;
/// No machine has more containers, so further labels are taken for noise.
const MOST_CONTAINERS: usize = 1024;

/// Takes the records out of the list.
pub type Sink<'a> = &'a mut dyn FnMut(&mut Vec<Record>);

/// A chunk's place in the order of its log.
pub trait Turn {
    /// Whether every chunk before it has been accepted.
    fn is_due(&self) -> bool;
    fn wait(&self);
    /// Lets the next chunk go ahead.
    fn pass(&self);
}

/// One log that is being read.
pub trait Log: Send + Sync {
    fn read(&self, source: &Source, chunk: &Chunk, turn: &dyn Turn, sink: Sink) -> ReadStats;

    /// The source has gone quiet, so records that wait for its next line are given out.
    fn pause(&self, source: &Source, sink: Sink) -> ReadStats;

    /// The log has ended, with `source` as its last file.
    fn close(&self, source: &Source, sink: Sink) -> ReadStats;
}

pub(super) fn open<R: Reader>() -> Box<dyn Log> {
    Box::new(Mutex::new(State::<R>::default()))
}

#[derive(Default)]
struct State<R> {
    /// One for each container whose lines the log holds, by its name.
    readers: Vec<(Vec<u8>, R)>,
    /// A line without a label belongs to the reader of the line before it.
    current: usize,
    clock: Clock,
    files: Map<usize, FileState>,
}

#[derive(Default)]
struct FileState {
    lines: u64,
    deferred: Deferred,
}

impl<R: Reader> State<R> {
    #[inline(never)]
    fn switch_to(&mut self, name: &[u8]) {
        if self.readers.is_empty() || !name.is_empty() && self.readers[self.current].0 != name {
            if let Some(known) = self.readers.iter().position(|(known, _)| known == name) {
                self.current = known;
            } else if self.readers.len() < MOST_CONTAINERS {
                self.current = self.readers.len();
                self.readers.push((name.to_vec(), R::default()));
            }
        }
    }
}

/// One thread's hold on the readers, and what they give it.
struct Acceptor<'a, R> {
    state: MutexGuard<'a, State<R>>,
    source: &'a Source,
    file: FileState,
    /// A copy of its own, so that threads do not fight over one reference count.
    origin: Arc<Origin>,
    records: Vec<Record>,
    stats: ReadStats,
}

impl<'a, R: Reader> Acceptor<'a, R> {
    fn new(mut state: MutexGuard<'a, State<R>>, source: &'a Source) -> Self {
        let file = state.files.remove(&source.origin.index).unwrap_or_default();
        let origin = Arc::new(source.origin.clone());
        Self { state, source, file, origin, records: Vec::new(), stats: ReadStats::default() }
    }

    /// The number of the line at `index` in the current chunk.
    #[inline(always)]
    fn number(&self, index: u32) -> u64 {
        self.source.layout.line_number(self.file.lines + u64::from(index) + 1)
    }

    #[cold]
    fn count_lost(&mut self, lost: Lost) {
        let mut stats = ReadStats {
            first_damaged_line: Some(self.number(lost.index)),
            problem: Some(lost.cause.message().into()),
            ..ReadStats::default()
        };
        stats.counts.damaged = lost.span.into();
        self.stats.merge(stats);
    }

    #[inline(always)]
    fn accept(&mut self, line: Line, parsed: Result<R::Event<'_>, Skip>, sink: Sink) {
        self.offer(line, self.number(line.index), parsed, false);
        if self.records.len() >= BATCH {
            sink(&mut self.records);
        }
    }

    #[inline(always)]
    fn offer(
        &mut self,
        outer: Line,
        line: u64,
        parsed: Result<R::Event<'_>, Skip>,
        is_replay: bool,
    ) {
        let Self { state, source, file, origin, records, stats } = self;
        if outer.label.is_some() || state.readers.is_empty() {
            state.switch_to(outer.stream());
        }
        let State { readers, current, clock, .. } = &mut **state;
        let deferred = (!is_replay).then_some(&file.deferred);
        let mut out = Out { source, origin, line, outer, clock, records, stats, deferred };
        let accepted = match parsed {
            Ok(event) => readers[*current].1.accept(event, &mut out),
            Err(skip) => Err(skip),
        };
        match accepted {
            Ok(()) => stats.counts.used += u64::from(outer.span),
            Err(Skip::Damaged) if line > source.banner => {
                stats.counts.damaged += u64::from(outer.span);
                stats.first_damaged_line.get_or_insert(line);
            }
            Err(Skip::Deferred) => self.defer(&outer, line),
            Err(_) => {}
        }
    }

    #[cold]
    fn defer(&mut self, line: &Line, number: u64) {
        self.file.deferred.keep(line, number);
        if self.file.deferred.is_full() {
            self.replay_deferred();
        }
    }

    fn replay_deferred(&mut self) {
        for kept in self.file.deferred.take() {
            kept.with_line(|line| {
                self.offer(line, kept.number, R::parse(&line, self.source), true)
            });
        }
    }

    fn each_reader(&mut self, act: impl Fn(&mut R, &mut Out)) {
        let Self { state, source, file, origin, records, stats } = self;
        let State { readers, clock, .. } = &mut **state;
        for (name, reader) in readers {
            let outer =
                Line { label: Some(&Label { stamp: None, stream: name }), ..Line::default() };
            let line = source.layout.line_number(file.lines);
            act(
                reader,
                &mut Out { source, origin, line, outer, clock, records, stats, deferred: None },
            );
        }
    }

    fn pause(&mut self) {
        self.replay_deferred();
        self.each_reader(R::pause);
    }

    /// Lets go of the readers, and gives what has not been handed on.
    fn release(mut self) -> (Vec<Record>, ReadStats) {
        self.stats.is_zoneless = self.state.clock.is_zoneless();
        self.state.files.insert(self.origin.index, self.file);
        (self.records, self.stats)
    }

    fn release_into(self, sink: Sink) -> ReadStats {
        let (mut records, stats) = self.release();
        sink(&mut records);
        stats
    }
}

/// One thread's work on one chunk. Parsed lines wait in a list until its turn, and skip it after.
struct Parser<'a, R: Reader> {
    state: &'a Mutex<State<R>>,
    turn: &'a dyn Turn,
    source: &'a Source,
    waiting: Vec<(Line<'a>, Result<R::Event<'a>, Skip>)>,
    acceptor: Option<Acceptor<'a, R>>,
    sink: Sink<'a>,
}

impl<'a, R: Reader> Parser<'a, R> {
    #[inline(always)]
    fn read(&mut self, line: Line<'a>) {
        let parsed = R::parse(&line, self.source);
        if matches!(parsed, Err(Skip::Ignored)) {
            return;
        } else if let Some(acceptor) = &mut self.acceptor {
            return acceptor.accept(line, parsed, self.sink);
        }
        self.waiting.push((line, parsed));
        if self.turn.is_due() {
            self.acceptor = Some(self.take_turn());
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

    /// Waits for the chunks before this one, and catches up.
    #[inline(never)]
    fn take_turn(&mut self) -> Acceptor<'a, R> {
        self.turn.wait();
        let mut acceptor = Acceptor::new(self.state.lock(), self.source);
        self.waiting.drain(..).for_each(|(line, parsed)| acceptor.accept(line, parsed, self.sink));
        acceptor
    }
}

impl<R: Reader> Log for Mutex<State<R>> {
    fn read(&self, source: &Source, chunk: &Chunk, turn: &dyn Turn, sink: Sink) -> ReadStats {
        let arena = Bump::new();
        let mut parser =
            Parser { state: self, turn, source, waiting: Vec::new(), acceptor: None, sink };
        let places =
            source.layout.wrapper.is_none().then(|| R::skim(chunk.text(), source)).flatten();
        let counted = match places {
            Some(places) => Layout::lines_at(chunk.text(), &places, |line| parser.read(line)),
            None => source.layout.for_each(
                chunk.text(),
                &arena,
                #[inline(always)]
                |line| {
                    if line.text.starts_with(b"[") && source.format.json {
                        parser.read_array(line)
                    } else {
                        parser.read(line)
                    }
                },
            ),
        };
        let mut lines = counted.lines;
        if chunk.overlong {
            parser.waiting.push((Line { span: 1, ..Line::default() }, Err(Skip::Damaged)));
            lines = 1;
        }
        let mut acceptor = parser.acceptor.take().unwrap_or_else(|| parser.take_turn());
        counted.lost.into_iter().for_each(|lost| acceptor.count_lost(lost));
        acceptor.file.lines += u64::from(lines);
        if chunk.last {
            acceptor.pause();
        }
        let (mut records, mut stats) = acceptor.release();
        turn.pass();
        (parser.sink)(&mut records);
        stats.counts.lines = lines.into();
        stats.bytes = chunk.text().len() as u64;
        stats.problem = chunk.problem().or(stats.problem);
        stats
    }

    fn pause(&self, source: &Source, sink: Sink) -> ReadStats {
        let mut acceptor = Acceptor::new(self.lock(), source);
        acceptor.pause();
        acceptor.release_into(sink)
    }

    fn close(&self, source: &Source, sink: Sink) -> ReadStats {
        let mut acceptor = Acceptor::new(self.lock(), source);
        acceptor.pause();
        // Taking a reader frees what it remembered, which may be a great deal.
        acceptor.each_reader(|reader, out| std::mem::take(reader).close(out));
        acceptor.release_into(sink)
    }
}
