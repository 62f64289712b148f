//! A compiled definition: it finds the fields of a line, and the first rule that fits them.

use std::{cell::OnceCell, path::Path};

use bstr::ByteSlice;
use chrono::{DateTime, NaiveDateTime};
use regex::bytes::Regex;

use super::{
    keys::Keys,
    logfmt,
    spec::{Event, Spec, Syntax},
    values::{ERROR, LABEL, MESSAGE, Slot, TIME, TOOL, Value, Values},
    words::Groups,
};
use crate::{
    formats::Sample,
    json::Json,
    model::{Name, Stamp, Time},
};

pub struct Definition {
    pub(super) spec: Spec,
    pub(super) keys: Keys,
    pub(super) header: Option<Pattern>,
    pub(super) server_in_path: Option<Regex>,
    pub(super) groups: Groups,
    pub(super) rules: Vec<Rule>,
    /// Some rule marks a server's start, end or standard error.
    pub(super) shows_life: bool,
}

pub struct Rule {
    pub event: Event,
    /// A bit for each field that the line must have, and for each that it must not.
    pub has: u32,
    pub lacks: u32,
    /// A bit for each group of words that the message must have one of.
    pub says: u64,
    pub when: Vec<(Slot, Vec<Wanted>)>,
    pub pattern: Option<Pattern>,
}

/// A regular expression, with the field that each named group fills.
pub struct Pattern {
    pub regex: Regex,
    pub groups: Vec<(usize, Slot)>,
}

/// A value in `when`. Case does not count, and a `*` at either end stands for any text.
pub struct Wanted {
    text: Box<[u8]>,
    open_start: bool,
    open_end: bool,
}

/// What kind of line it is, apart from any rule.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Entry,
    /// It lacks the header, so it carries on the entry above.
    Continuation,
    Damaged,
}

impl Wanted {
    pub fn new(text: &str) -> Self {
        let (open_start, open_end) = (text.starts_with('*'), text.ends_with('*'));
        Self { text: text.trim_matches('*').as_bytes().into(), open_start, open_end }
    }

    #[inline(always)]
    pub fn fits(&self, value: &[u8]) -> bool {
        let Some(spare) = value.len().checked_sub(self.text.len()) else { return false };
        let is_at = |at: usize| value[at..][..self.text.len()].eq_ignore_ascii_case(&self.text);
        match (self.open_start, self.open_end) {
            (false, false) => spare == 0 && is_at(0),
            (false, true) => is_at(0),
            (true, false) => is_at(spare),
            (true, true) => (0..=spare).any(is_at),
        }
    }
}

impl Pattern {
    fn fill<'a>(&self, text: &'a [u8], values: &mut Values<'a>) -> bool {
        let Some(found) = self.regex.captures(text) else { return false };
        for (slot, group) in self.groups.iter().filter_map(|&(at, to)| Some((to, found.get(at)?))) {
            values.offer(slot, 0, Value::Plain(group.as_bytes()));
        }
        true
    }
}

/// The stamp near the start of free text, and the words after it.
pub fn split_lead(lead: &[u8]) -> (&[u8], &[u8]) {
    const NEAR: usize = 16;
    let in_go_layout = || {
        let (time, rest) = lead.split_at(lead.find_iter(" ").nth(1)?);
        go_stamp(time).map(|_| (0, rest))
    };
    let stamp = (0..lead.len().min(NEAR)).find_map(|at| Some((at, Stamp::split(&lead[at..])?.1)));
    match stamp.or_else(in_go_layout) {
        Some((at, rest)) => (
            &lead[at..lead.len() - rest.len()],
            rest.strip_prefix(b"]").unwrap_or(rest).trim_ascii(),
        ),
        None => (b"", lead.trim_ascii_end()),
    }
}

impl Definition {
    /// Fills in the fields that a line has before any rule's pattern is tried.
    #[inline(always)]
    pub(super) fn pick<'a>(&self, line: &'a [u8], values: &mut Values<'a>) -> Shape {
        if self.spec.syntax != Syntax::Json || !line.starts_with(b"{") {
            return self.pick_from_text(line, values);
        }
        let object = Json::new(line).object();
        self.keys.pick(&object, values);
        if object.is_whole() { Shape::Entry } else { Shape::Damaged }
    }

    #[inline(never)]
    fn pick_from_text<'a>(&self, line: &'a [u8], values: &mut Values<'a>) -> Shape {
        let lead = match self.spec.syntax {
            Syntax::Text => line,
            Syntax::Json => {
                let (lead, json) = logfmt::split_at_json(line);
                self.keys.pick(&json.object(), values);
                lead
            }
            Syntax::Logfmt => logfmt::pairs(
                line,
                |key| self.keys.fills(key, ERROR),
                |key, value| self.keys.offer(key, value, values),
            ),
        };
        if let Some(header) = &self.header {
            return if header.fill(lead, values) { Shape::Entry } else { Shape::Continuation };
        }
        let (time, message) = split_lead(lead);
        values.offer(TIME, u8::MAX, Value::Plain(time));
        values.offer(MESSAGE, u8::MAX, Value::Plain(message));
        Shape::Entry
    }

    /// Calls `found` with the number of the first rule that fits, and the fields as it leaves them.
    #[inline(always)]
    pub(super) fn apply<T>(
        &self,
        values: &Values,
        found: impl FnOnce(usize, &Values) -> T,
    ) -> Option<T> {
        let (said, message) = (OnceCell::new(), OnceCell::new());
        let words = || {
            self.groups.said_in([values.bytes(MESSAGE), values.bytes(LABEL)], values.bytes(TOOL))
        };
        let is_wanted = |(slot, wanted): &(Slot, Vec<Wanted>)| {
            let value = values.bytes(*slot);
            wanted.iter().any(|one| one.fits(value))
        };
        for (number, rule) in self.rules.iter().enumerate() {
            if values.present & (rule.has | rule.lacks) != rule.has
                || rule.says != 0 && said.get_or_init(words) & rule.says != rule.says
                || !rule.when.iter().all(is_wanted)
            {
                continue;
            }
            let Some(pattern) = &rule.pattern else { return Some(found(number, values)) };
            let text = message.get_or_init(|| values.get(MESSAGE).map(Value::text));
            let text = text.as_deref().unwrap_or_default().as_bytes();
            if pattern.regex.is_match(text) {
                let mut values = values.clone();
                pattern.fill(text, &mut values);
                return Some(found(number, &values));
            }
        }
        None
    }

    /// Both steps, where only lines that some rule fits matter.
    pub(super) fn read<T>(
        &self,
        line: &[u8],
        found: impl FnOnce(usize, &Values) -> T,
    ) -> Option<T> {
        let mut values = Values::default();
        (self.pick(line, &mut values) == Shape::Entry).then(|| self.apply(&values, found))?
    }

    #[inline(always)]
    pub(super) fn stamp(&self, values: &Values) -> Option<Stamp> {
        let value = values.get(TIME)?;
        match &self.spec.time_format {
            None => stamp(value),
            Some(layout) => stamp_in(layout, &value.text()),
        }
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }

    pub fn recognises(&self, sample: &Sample) -> bool {
        let identifies = |number: usize, _: &Values| {
            let rule = &self.spec.rules[number];
            let is_vague = matches!(rule.event, Event::Stderr | Event::Error | Event::Ignore);
            rule.identifies.unwrap_or(!is_vague)
        };
        sample.any_line(|line| self.read(line, identifies) == Some(true))
    }

    pub fn server_in_path(&self, path: &Path) -> Option<Name> {
        let regex = self.server_in_path.as_ref()?;
        let path = path.as_os_str().as_encoded_bytes().replace("\\", "/");
        Some(Name::from_utf8_lossy(regex.captures(&path)?.name("server")?.as_bytes()))
    }
}

/// RFC 3339 or a relative of it, or a count since 1970.
#[inline(always)]
pub fn stamp(value: Value) -> Option<Stamp> {
    /// Smaller counts are more likely the seconds since a program started.
    const YEAR_2001: f64 = 1e9;
    match Stamp::split(value.bytes()) {
        Some((stamp, b"")) => Some(stamp),
        Some((stamp, b" UTC" | b" +0000 UTC")) => Some(stamp.wall.into()),
        Some(_) => stamp_in("%F %T%.f %z", &value.text()),
        None => match value.number() {
            Some(count) => Time::from_epoch(count).filter(|_| count >= YEAR_2001).map(Stamp::from),
            None => go_stamp(value.bytes()),
        },
    }
}

/// `2026/05/04 09:00:01`, as Go's `log` package writes it.
fn go_stamp(text: &[u8]) -> Option<Stamp> {
    (text.get(4) == Some(&b'/')).then(|| stamp_in("%Y/%m/%d %T%.f", text.to_str().ok()?))?
}

#[cold]
fn stamp_in(layout: &str, text: &str) -> Option<Stamp> {
    match DateTime::parse_from_str(text, layout) {
        Ok(time) => Some(Stamp::zoneless(time.naive_utc())?.wall.into()),
        Err(_) => Stamp::zoneless(NaiveDateTime::parse_from_str(text, layout).ok()?),
    }
}
