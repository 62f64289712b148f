//! What a format implements, and what it is given to work with.

use std::{path::PathBuf, sync::Arc};

use bstr::ByteSlice;

use super::{Format, deferred::Deferred};
use crate::{
    input::{Layout, Line},
    json::{Json, Object},
    model::{
        Call, Clock, Clues, Location, Name, Needs, Origin, Outcome, ReadStats, Record, Stamp, Time,
        Zone,
    },
};

/// The most calls that one reader keeps waiting for their answers.
pub const OPEN_LIMIT: usize = 100_000;

/// Reads one log, or one container's lines within it, and knows of no other.
///
/// `parse` looks at one line alone and runs on all cores, so it should do the heavy work. `accept`
/// gets the results in file order, and pairs the lines of a call.
pub trait Reader: Default + Send + 'static {
    /// What one line says.
    type Event<'a>;

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip>;

    fn accept(&mut self, event: Self::Event<'_>, out: &mut Out) -> Result<(), Skip>;

    /// Where in `text` the only lines that matter have their telling words, if searching for those
    /// is quicker than looking at every line. The places are in order.
    fn skim(_text: &[u8], _source: &Source) -> Option<Vec<usize>> {
        None
    }

    /// No more lines for now: emit what was only waiting to see if the next line belongs to it.
    fn pause(&mut self, _out: &mut Out) {}

    /// The log has ended, after a last `pause`.
    fn close(self, _out: &mut Out) {}
}

/// Why a line does not count as used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Skip {
    Ignored,
    Damaged,
    /// It carries on a call whose beginning may be further down, and is to be offered again at the
    /// end of its file. See [`Out::may_defer`].
    Deferred,
    /// It is part of an entry of several lines, which [`Out::used`] counts once that is complete.
    Buffered,
}

/// A source whose format is known, and how to read it.
#[derive(Clone, Debug)]
pub struct Source {
    pub origin: Origin,
    pub path: PathBuf,
    pub format: &'static Format,
    pub layout: Layout,
    /// How many lines of other text stand above its first record.
    pub banner: u64,
    /// The zone of stamps that name none.
    pub zone: Zone,
    pub needs: Needs,
}

/// The stamp in a JSON field, which may be a count since 1970. [`Out::time`] makes it a time.
#[inline(always)]
pub fn stamp(field: Json) -> Option<Stamp> {
    Stamp::parse(field.keyword()).or_else(|| {
        Time::from_epoch(field.float().filter(|count| count.is_finite())?).map(Stamp::from)
    })
}

/// The line being accepted, and the place for what comes of it.
pub struct Out<'a> {
    pub source: &'a Source,
    pub(super) origin: &'a Arc<Origin>,
    pub(super) line: u64,
    pub(super) outer: Line<'a>,
    pub(super) clock: &'a mut Clock,
    pub(super) records: &'a mut Vec<Record>,
    pub(super) stats: &'a mut ReadStats,
    /// `None` while deferred lines are being read again.
    pub(super) deferred: Option<&'a Deferred>,
}

impl Out<'_> {
    #[inline]
    pub fn location(&self) -> Location {
        Location { origin: self.origin.clone(), line: self.line }
    }

    #[inline]
    pub fn line(&self) -> u64 {
        self.line
    }

    /// How many lines of the file the current record takes up.
    pub fn span(&self) -> u64 {
        self.outer.span.into()
    }

    /// The container or unit that a wrapper named.
    pub fn container(&self) -> Option<Name> {
        Some(self.outer.stream())
            .filter(|name| !name.is_empty())
            .map(|name| name.to_str_lossy().into())
    }

    /// The better of a line's own stamp and its wrapper's: one that names its zone wins.
    #[inline(always)]
    pub fn stamp(&self, own: Option<Stamp>) -> Option<Stamp> {
        let zoned = |stamp: &Stamp| stamp.offset.is_some();
        match self.outer.label {
            None => own,
            Some(label) => own.filter(zoned).or(label.stamp.filter(zoned)).or(own).or(label.stamp),
        }
    }

    #[inline(always)]
    pub fn time(&mut self, own: Option<Stamp>) -> Option<Time> {
        self.stamp(own).map(|stamp| self.clock.read(stamp, self.source.zone))
    }

    #[inline(always)]
    fn note(&mut self, record: &Record) {
        let (time, location) = record.place();
        if location.origin.index == self.origin.index {
            self.stats.period.include(time);
        }
    }

    #[inline(always)]
    pub fn emit(&mut self, record: Record) {
        self.note(&record);
        self.records.push(record);
    }

    pub fn emit_all(&mut self, records: &mut Vec<Record>) {
        records.iter().for_each(|record| self.note(record));
        self.records.append(records);
    }

    #[inline]
    pub fn call(&mut self, call: Call) {
        self.emit(call.into());
    }

    /// Emits a call from this line, to be filled in where it lies. That spares copying it about.
    #[inline(always)]
    pub fn new_call(&mut self, outcome: Outcome, time: Option<Time>) -> &mut Call {
        self.stats.period.include(time);
        let location = self.location();
        match self.records.push_mut(Record::Call(Call::new(outcome, time, location))) {
            Record::Call(call) => call,
            _ => unreachable!("a call was pushed"),
        }
    }

    /// Whether [`Skip::Deferred`] may be returned. If not, the line must be dealt with now.
    pub fn may_defer(&self) -> bool {
        self.deferred.is_some_and(|deferred| deferred.has_room_for(&self.outer))
    }

    /// Clues for a call or a fault, if they are wanted.
    #[inline(always)]
    pub fn clues(&self, find: impl FnOnce() -> Clues) -> Option<Box<Clues>> {
        self.source.needs.clues.then(|| Box::new(find()))
    }

    pub fn was_deferred(&self) -> bool {
        self.deferred.is_none()
    }

    /// Whether this line, stamped `time`, can belong to a call that began at `start`. Lines in their
    /// place always can, even if the clock was put back.
    #[inline]
    pub fn can_follow(&self, start: Option<Time>, time: Option<Time>) -> bool {
        !self.was_deferred() || start.is_some() && start <= time
    }

    /// Widens the source's period for a line that gives no record of its own.
    pub fn saw(&mut self, time: Option<Time>) {
        self.stats.period.include(time);
    }

    /// Counts lines as used that had to be skipped until their record was complete.
    pub fn used(&mut self, lines: u64) {
        self.stats.counts.used += lines;
    }

    /// Whether one more call may be kept open. If not, the source's report says so.
    pub fn has_room(&mut self, open: usize) -> bool {
        if open >= OPEN_LIMIT {
            let problem = format!(
                "more than {OPEN_LIMIT} calls are open at once; the outcome of later ones is unknown"
            );
            self.stats.problem = Some(problem);
        }
        open < OPEN_LIMIT
    }
}

#[cold]
fn why_no_object(line: &Line) -> Skip {
    match line.text.trim_ascii() {
        b"" | b"[" | b"]" | b"[]" => Skip::Ignored,
        _ => Skip::Damaged,
    }
}

/// A line of a JSON log.
#[inline(always)]
pub fn object<'a>(line: &Line<'a>) -> Result<Object<'a>, Skip> {
    Object::parse(line.text).ok_or_else(|| why_no_object(line))
}

/// Reads such a line where it lies, which spares moving the object about.
#[inline(always)]
pub fn with_object<'a, T>(
    line: &Line<'a>,
    read: impl FnOnce(&Object<'a>) -> Result<T, Skip>,
) -> Result<T, Skip> {
    let object = Json::new(line.text).object();
    if object.is_whole() { read(&object) } else { Err(why_no_object(line)) }
}

#[inline(always)]
pub fn fields<'a, const N: usize>(line: &Line<'a>, keys: [&str; N]) -> Result<[Json<'a>; N], Skip> {
    with_object(
        line,
        #[inline(always)]
        |object| Ok(object.pick(keys)),
    )
}

/// A JSON line that cannot matter is only checked to look whole, unless every line is to be checked.
#[inline(always)]
pub fn may_skip(line: &Line, source: &Source) -> bool {
    !source.needs.every_line && matches!(line.text, [b'{', .., b'}'])
}

/// A line of a JSON log, if it `may_matter`.
#[inline(always)]
pub fn object_if<'a>(
    line: &Line<'a>,
    source: &Source,
    may_matter: bool,
) -> Result<Object<'a>, Skip> {
    if !may_matter && may_skip(line, source) { Err(Skip::Ignored) } else { object(line) }
}

/// Fills in the names of a call's arguments, and their values if those were asked for.
pub fn set_arguments(call: &mut Call, arguments: Json, needs: Needs) {
    if arguments.is_object() {
        call.argument_names = Some(
            arguments.object().members().map(|(name, _)| name.name().unwrap_or_default()).collect(),
        );
        if needs.values {
            call.detail_mut().arguments = Some(arguments.to_value());
        }
    }
}
