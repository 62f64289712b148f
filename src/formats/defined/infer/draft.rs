//! Writes a definition's TOML.

use std::fmt::Write;

use super::{fields::Found, vocabulary::*};
use crate::formats::defined::spec::{Event, Syntax};

/// The Python SDK logs these through the server's own formatter, and some failures show nowhere else.
const SDK_LINES: [(&str, &str); 3] = [
    ("raised an unexpected exception", "exception"),
    ("(?<error>rejected arguments.*)", "invalid-arguments"),
    ("failed: (?<error>.*)", "tool-error"),
];

pub struct Draft {
    pub head: String,
    pub rules: Vec<String>,
}

/// What the sample showed of how the log tells of calls.
#[derive(Default)]
pub struct Habits {
    /// A word that the message of each call's line has.
    pub subject: Option<&'static str>,
    /// Other lines carry the tool's name too, so that name and an error do not make a failed call.
    pub has_other_lines: bool,
    pub other_lines_are_timed: bool,
    /// Endings give the request's id, but not the tool.
    pub ends_by_id: bool,
    /// Successes have an outcome field, so a message alone is no success.
    pub states_successes: bool,
    /// Lines that look like starts are too many to be that.
    pub ignores_starts: bool,
    pub blind_to: Option<&'static str>,
}

pub fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

fn list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    match &items.into_iter().map(quoted).collect::<Vec<_>>()[..] {
        [one] => one.clone(),
        many => format!("[{}]", many.join(", ")),
    }
}

fn when(field: &str, values: &str) -> String {
    format!("{field} = {}", list(values.split('|')))
}

#[derive(Default)]
struct Test<'a> {
    when: Vec<String>,
    has: Vec<&'a str>,
    lacks: Vec<&'a str>,
    says: Vec<&'a str>,
    kind: Option<&'a str>,
}

impl<'a> Test<'a> {
    fn when(mut self, field: &str, values: &str) -> Self {
        self.when.push(when(field, values));
        self
    }

    fn has(mut self, field: &'a str) -> Self {
        self.has.push(field);
        self
    }

    fn lacks(mut self, field: &'a str) -> Self {
        self.lacks.push(field);
        self
    }

    fn says(mut self, words: &'a str) -> Self {
        self.says.push(words);
        self
    }

    fn timeout(self) -> Self {
        Self { kind: Some("timeout"), ..self }
    }
}

impl Draft {
    /// The top of a definition. A sample may show no failure, so their usual keys are added.
    pub fn with_fields(syntax: Syntax, found: &Found, blind_to: Option<&str>) -> Self {
        let mut head = format!("syntax = {}\n", quoted(syntax.into()));
        if let Some(unit) = found.unit {
            writeln!(head, "duration_unit = {}", quoted(unit.into())).ok();
        }
        if let Some(side) = blind_to {
            writeln!(head, "blind_to = {}", quoted(side)).ok();
        }
        let has_calls = !found.tool.is_empty();
        let fields = [
            ("time", &found.time, ""),
            ("message", &found.message, ""),
            ("label", &found.label, ""),
            ("server", &found.server, ""),
            ("tool", &found.tool, ""),
            ("id", &found.id, ""),
            ("session", &found.session, ""),
            ("duration", &found.duration, ""),
            ("arguments", &found.arguments, ""),
            ("error", &found.error, UNSEEN_ERRORS),
            ("kind", &found.kind, ""),
            ("status", &found.status, ""),
            ("success", &found.success, ""),
            ("is_error", &found.is_error, "isError|is_error|result.isError|output.isError"),
            ("level", &found.level, ""),
            ("method", &found.method, ""),
            ("result", &found.result, ""),
        ];
        let mut table = String::new();
        for (name, seen, unseen) in fields {
            let mut keys: Vec<_> = seen.iter().map(String::as_str).collect();
            // Beside a tool's key, its error's are likely to have the same prefix.
            let nested = found.tool.first().and_then(|tool| tool.rsplit_once('.')).map(|it| it.0);
            let nested = nested.filter(|_| name == "error").map(|at| format!("{at}.error"));
            let unseen = unseen.split_terminator('|').chain(nested.as_deref());
            keys.extend(unseen.filter(|key| has_calls && !seen.iter().any(|it| it == key)));
            if !keys.is_empty() && (has_calls || name != "level") {
                writeln!(table, "{name} = {}", list(keys)).ok();
            }
        }
        if !table.is_empty() {
            write!(head, "\n[fields]\n{table}").ok();
        }
        Self { head, rules: Vec::new() }
    }

    /// Rules for every way in which a call can end, since the sample may have shown only one. An
    /// outcome field comes before the message, and the message before the level.
    pub fn new(syntax: Syntax, found: &Found, habits: &Habits) -> Self {
        let mut draft = Self::with_fields(syntax, found, habits.blind_to);
        let any = || {
            let test = Test::default().has(if habits.ends_by_id { "id" } else { "tool" });
            if found.method.is_empty() { test } else { test.when("method", "*tool*") }
        };
        let call = || habits.subject.into_iter().fold(any(), Test::says);
        let bad = || if habits.has_other_lines { call() } else { any() };
        let [status, success, level, timed, result, arguments] = [
            &found.status,
            &found.success,
            &found.level,
            &found.duration,
            &found.result,
            &found.arguments,
        ]
        .map(|keys| !keys.is_empty());
        let (ok, finished) = match habits.states_successes {
            true => (Event::Ignore, Event::Ignore),
            false => (Event::Ok, Event::Finished),
        };
        let start = if habits.ignores_starts { Event::Ignore } else { Event::Call };
        let is_error = |test: Test<'static>| test.when("level", ERROR_LEVELS);
        let untimed = || if timed { call().lacks("duration") } else { call() };
        let warned = || call().has("status").when("level", WARNING_LEVELS);
        // The message of a timed line with an outcome field may be the tool's own error.
        let aside = Test::default().says(ASIDE).has("tool").lacks("is_error");
        let aside = if timed && habits.states_successes { aside.lacks("duration") } else { aside };
        let rules = [
            (true, Event::Ignore, aside),
            (status, Event::Cancelled, bad().when("status", CUT_SHORT)),
            (true, Event::Failed, bad().when("is_error", YES)),
            (success, Event::Failed, bad().when("success", NO)),
            (status, Event::Ok, call().when("status", GOOD)),
            (status, Event::Failed, bad().when("status", TOO_SLOW).timeout()),
            (status, Event::Failed, bad().when("status", BAD)),
            (status, start, call().when("status", BEGUN)),
            (success, Event::Ok, call().when("success", YES)),
            (!found.is_error.is_empty(), Event::Ok, call().when("is_error", NO).lacks("error")),
            (true, Event::Cancelled, call().says(CANCELLED)),
            (true, Event::Failed, call().says(FAILED)),
            (true, ok, call().says(SUCCEEDED)),
            (true, Event::Failed, call().has("error")),
            (level, Event::Failed, is_error(call())),
            (level && !habits.has_other_lines, Event::Failed, is_error(any()).has("error")),
            (
                level && timed && !habits.other_lines_are_timed,
                Event::Failed,
                is_error(any()).has("duration"),
            ),
            (status, Event::Finished, call().when("status", OVER)),
            (status && level, Event::Failed, warned()),
            (status, Event::Unknown, call().has("status")),
            (true, finished, call().says(FINISHED)),
            (true, start, call().says(STARTED)),
            (true, start, untimed().says(UNDER_WAY)),
            (true, Event::Failed, call().says("timeout").timeout()),
            (timed, finished, call().has("duration")),
            (result, finished, call().has("result")),
            (true, start, call().says(CALL)),
            (arguments, start, any().has("arguments")),
        ];
        for (_, event, test) in rules.into_iter().filter(|(applies, ..)| *applies) {
            draft.add(event, &test);
        }
        for (words, kind) in SDK_LINES {
            let pattern = format!("Tool '(?<tool>[^']+)' {words}");
            draft.add_pattern(Event::Failed, &pattern, &format!("kind = {}\n", quoted(kind)));
        }
        let unnamed = Test::default().lacks("tool").says(TOOL).says("call|invocation|execution");
        draft.add(Event::Failed, &unnamed.says(FAILED));
        if level {
            draft.add(Event::Error, &is_error(Test::default()));
        }
        draft
    }

    fn add(&mut self, event: Event, test: &Test) {
        let mut rule = format!("event = {}\n", quoted(event.into()));
        for (key, items) in [("has", &test.has), ("lacks", &test.lacks), ("says", &test.says)] {
            if !items.is_empty() {
                writeln!(rule, "{key} = {}", list(items.iter().copied())).ok();
            }
        }
        if !test.when.is_empty() {
            writeln!(rule, "when = {{ {} }}", test.when.join(", ")).ok();
        }
        if let Some(kind) = test.kind {
            writeln!(rule, "kind = {}", quoted(kind)).ok();
        }
        self.rules.push(rule);
    }

    /// `more` is further lines of TOML.
    pub fn add_pattern(&mut self, event: Event, pattern: &str, more: &str) {
        let rule =
            format!("event = {}\npattern = {}\n{more}", quoted(event.into()), quoted(pattern));
        if !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
    }

    pub fn text(&self) -> String {
        self.rules.iter().fold(self.head.clone(), |text, rule| text + "\n[[line]]\n" + rule)
    }
}
