//! Infers a definition from the start of a JSON or logfmt log.
//!
//! It finds the keys, and then writes rules that are general enough for the rest of the log. A draft
//! is run on the sample to learn the log's habits, and written again to suit them.

mod draft;
mod entry;
mod fields;
pub(super) mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use draft::Habits;
pub(super) use draft::{Draft, quoted};
pub(super) use entry::Entry;
pub(super) use fields::Found;
use vocabulary::*;

use super::{
    Defined,
    definition::stamp,
    spec::{Event, Syntax, Unit},
    values::{TOOL as TOOL_SLOT, Value},
    words,
};
use crate::{
    formats::{Format, Matching, Vantage},
    input::holds,
    model::{Name, Stamp},
};

/// How many lines that speak of a tool are looked at.
const SAMPLED: usize = 400;

/// By their text, so that files alike share one format, and nothing is compiled or kept twice.
static DRAFTS: Mutex<BTreeMap<&str, &Defined>> = Mutex::new(BTreeMap::new());
static FORMATS: Mutex<BTreeMap<&str, &Format>> = Mutex::new(BTreeMap::new());

/// The formats that have been inferred so far. Each one's name says from which keys.
pub fn inferred() -> Vec<&'static Format> {
    FORMATS.lock().values().copied().collect()
}

pub(super) struct Inference {
    pub draft: Draft,
    found: Found,
    /// Its lines show that the tools are an MCP server's.
    pub is_mcp: bool,
}

pub fn infer(lines: &[&[u8]]) -> Option<&'static Format> {
    let Inference { draft, found, .. } = Inference::new(lines).filter(|it| it.is_mcp)?;
    let defined = load(&draft)?;
    Some(*FORMATS.lock().entry(defined.text).or_insert_with(|| {
        // Logs with different definitions are different servers', and need no matching.
        let matching = Matching::new(defined.text, Vantage::Server);
        Box::leak(Box::new(Format { matching, ..defined.format(name(&found).leak()) }))
    }))
}

pub(super) fn load(draft: &Draft) -> Option<&'static Defined> {
    let (text, mut drafts) = (draft.text(), DRAFTS.lock());
    if let Some(known) = drafts.get(&*text) {
        return Some(known);
    }
    let defined = Defined::load(text).ok()?;
    Some(*drafts.entry(defined.text).or_insert(defined))
}

fn name(found: &Found) -> String {
    let verdicts = [&found.status, &found.success, &found.label, &found.message];
    let outcome = verdicts.into_iter().find_map(|keys| keys.first()).or(found.is_error.first());
    let duration = found.duration.first().map(|key| match found.unit {
        Some(Unit::Unknown) => format!(", no duration since {key} names no unit"),
        Some(unit) => format!(", duration from {key} in {}", <&str>::from(unit)),
        None => format!(", duration from {key}"),
    });
    format!(
        "inferred: tool from {}, outcome from {}{}",
        found.tool.join(" or "),
        outcome.map_or("the text", String::as_str),
        duration.unwrap_or_default()
    )
}

/// A sampled line that has the tool's key or a call's id, as a draft reads it.
struct Reading<'a> {
    entry: &'a Entry<'a>,
    event: Option<Event>,
    tool: Option<Name>,
    words: Vec<Name>,
}

impl Reading<'_> {
    fn says(&self, list: &str) -> bool {
        self.words.iter().any(|word| lists(list, word))
    }

    fn is(&self, test: impl Fn(Event) -> bool) -> bool {
        self.event.is_some_and(test)
    }

    fn has(&self, keys: &[String]) -> bool {
        self.entry.first_of(keys).is_some()
    }

    /// Whether it names MCP itself, in its message, in a key or as a method.
    fn names_mcp(&self) -> bool {
        let is_mcp = |path: &str| words::split(path.as_bytes()).any(|word| word == "mcp");
        self.says("mcp")
            || self.entry.has_value("tools/call")
            || self.entry.fields.iter().any(|field| is_mcp(&field.path))
    }

    /// Whether it reads like a line about a tool call. A tool and a status alone do not.
    fn suggests_mcp(&self, found: &Found) -> bool {
        let is_verb = |word: &Name| {
            let verbs = [CALL, FAILED, CANCELLED, SUCCEEDED, FINISHED, STARTED, UNDER_WAY];
            verbs.iter().any(|list| lists(list, word))
        };
        let is_phrase = |pair: &[Name]| {
            lists(TOOL, &pair[0]) && is_verb(&pair[1]) || is_verb(&pair[0]) && lists(TOOL, &pair[1])
        };
        let is_mcp_logger = self.entry.fields.iter().any(|field| {
            field.is_one_of(LOGGER_KEYS) && words::split(field.value.bytes()).any(|it| it == "mcp")
        });
        self.words.windows(2).any(is_phrase)
            || self.says("toolcall")
            || self.words == ["tool"]
            || self.has(&found.arguments)
            || is_mcp_logger
            || found.tool.iter().any(|key| key.contains("gen_ai."))
    }

    fn is_foreign(&self) -> bool {
        self.says(FOREIGN_WORDS)
            || self.entry.fields.iter().any(|field| field.is_one_of(FOREIGN_KEYS))
            || self.tool.as_ref().is_some_and(|tool| lists(AGENT_TOOLS, &tool.to_lowercase()))
    }
}

fn read<'a>(draft: &Draft, found: &Found, entries: &[&'a Entry<'a>]) -> Option<Vec<Reading<'a>>> {
    let definition = load(draft)?.get();
    let reading = |entry: &&'a Entry| Reading {
        entry,
        event: definition
            .read(entry.line, |rule, values| {
                // The SDK's lines say nothing of the server's own habits.
                let is_own =
                    entry.first_of(&found.tool).is_some() || values.get(TOOL_SLOT).is_none();
                is_own.then_some(definition.rules[rule].event)
            })
            .flatten(),
        tool: entry.first_of(&found.tool).and_then(Value::name),
        words: found.words(entry),
    };
    Some(entries.iter().map(reading).filter(|it| it.tool.is_some() || it.has(&found.id)).collect())
}

impl Inference {
    pub fn new(lines: &[&[u8]]) -> Option<Self> {
        let may_matter = |line: &&&[u8]| holds!(line, "ool") || holds!(line, "TOOL");
        let lines: Vec<_> = lines.iter().filter(may_matter).take(SAMPLED).collect();
        [Syntax::Json, Syntax::Logfmt].into_iter().find_map(|syntax| {
            let entries: Vec<_> = lines.iter().map(|line| Entry::new(line, syntax)).collect();
            Self::of(syntax, &entries.iter().collect::<Vec<_>>())
        })
    }

    fn of<'a>(syntax: Syntax, entries: &[&'a Entry<'a>]) -> Option<Self> {
        let mut found = Found::new(entries)?;
        let mut habits = Habits { ends_by_id: !found.id.is_empty(), ..Habits::default() };
        let mut lines = read(&Draft::new(syntax, &found, &habits), &found, entries)?;
        let is_named_success = |it: &Reading| it.tool.is_some() && it.is(Event::is_success);
        habits.ends_by_id &= !lines.iter().any(is_named_success)
            && lines.iter().any(|it| it.tool.is_none() && it.is(Event::ends_call) && it.says(TOOL));
        if !habits.ends_by_id {
            lines = read(&Draft::new(syntax, &found, &habits), &found, entries)?;
            lines.retain(|it| it.tool.is_some());
        }
        let has_successes = lines.iter().any(|it| it.is(Event::is_success));
        let is_typical: fn(Event) -> bool =
            if has_successes { Event::is_success } else { Event::ends_call };
        habits.subject = [TOOL, "mcp"]
            .into_iter()
            .find(|word| lines.iter().any(|it| it.is(is_typical) && it.says(word)));
        let is_on_subject = |it: &&Reading| habits.subject.is_none_or(|word| it.says(word));
        let others = || {
            let others = lines.iter().filter(|it| !is_on_subject(it));
            others.filter(|it| {
                !it.is(|event| matches!(event, Event::Failed | Event::Call | Event::Error))
            })
        };
        // A verdict within the result is the tool's own, which other tools may not give.
        let is_own =
            |key: &&String| !found.result.iter().any(|it| key.starts_with(&format!("{it}.")));
        let verdicts = [&found.status, &found.success, &found.is_error].into_iter().flatten();
        let verdicts: Vec<_> = verdicts.filter(is_own).cloned().collect();
        let states_outcome = |it: &Reading| it.has(&verdicts);
        habits = Habits {
            has_other_lines: others().next().is_some(),
            other_lines_are_timed: others().any(|it| it.has(&found.duration)),
            states_successes: lines
                .iter()
                .filter(is_on_subject)
                .any(|it| it.is(Event::is_success) && states_outcome(it)),
            ..habits
        };

        let lines = read(&Draft::new(syntax, &found, &habits), &found, entries)?;
        let count = |test: fn(Event) -> bool| lines.iter().filter(|it| it.is(test)).count();
        let (endings, successes) = (count(Event::ends_call), count(Event::is_success));
        habits.ignores_starts = successes > 0 && count(|it| it == Event::Call) > 3 * endings + 20;
        let shows_failures = |it: &Reading| {
            it.is(|event| matches!(event, Event::Failed | Event::Ok))
                || it.is(Event::is_success)
                    && (it.says(FINISHED) || states_outcome(it) || it.has(&found.result))
        };
        habits.blind_to = match () {
            () if successes == 0 => Some("successes"),
            () => (!lines.iter().any(shows_failures)).then_some("failures"),
        };
        let calls = || lines.iter().filter(|it| it.is(Event::is_of_call));
        let is_mcp = calls().any(Reading::names_mcp)
            || calls().any(|it| it.suggests_mcp(&found)) && !calls().any(Reading::is_foreign);
        let keys = |test: fn(Event) -> bool| -> BTreeSet<_> {
            let fields = lines.iter().filter(|it| it.is(test)).flat_map(|it| &it.entry.fields);
            fields.filter(|it| it.is_one_of(REASON_KEYS)).map(|it| it.path.clone()).collect()
        };
        let reasons =
            &keys(|it| it == Event::Failed) - &keys(|it| it.is_of_call() && it != Event::Failed);
        found.error.extend(reasons.into_iter().take(2));
        found.unit = found.unit.or_else(|| unit(&found, &lines));
        (endings > 0).then(|| Self { draft: Draft::new(syntax, &found, &habits), found, is_mcp })
    }
}

/// The unit of a duration whose key names none. `None` if its values name their own.
fn unit(found: &Found, lines: &[Reading]) -> Option<Unit> {
    let number = |it: &Reading| it.entry.first_of(&found.duration)?.number();
    let numbers: Vec<_> = lines.iter().filter_map(number).collect();
    numbers.first()?;
    let time = |it: &Reading| {
        Some(it.entry.first_of(&found.time).map_or_else(|| Stamp::find(it.entry.line), stamp)?.wall)
    };
    // The time from a start to its end shows the unit, if the clock is fine enough to measure it.
    let ratios = lines.iter().enumerate().filter_map(|(at, end)| {
        let is_start =
            |it: &&Reading| it.is(|event| event == Event::Call) && agrees(it, end, found);
        let gap = time(end)?.millis_after(time(lines[..at].iter().rfind(is_start)?)?);
        (gap >= 2.0 && gap % 1000.0 != 0.0).then_some(gap / number(end)?)
    });
    let ratios: Vec<_> = ratios.collect();
    let is_measured = |unit: &Unit| {
        let fits =
            |ratio: &&f64| unit.millis().is_some_and(|it| (0.2..5.0).contains(&(**ratio / it)));
        2 * ratios.iter().filter(fits).count() > ratios.len()
    };
    // Go's slog writes a Duration in whole nanoseconds. No call takes 10 seconds every time.
    let is_slog = lines.iter().all(|it| it.entry.get("msg").and(it.entry.get("time")).is_some())
        && numbers.iter().all(|number| number.fract() == 0.0 && *number >= 1e4)
        && numbers.iter().any(|number| *number >= 1e6);
    let measured = [Unit::Ns, Unit::Us, Unit::Ms, Unit::S].into_iter().find(is_measured);
    Some(measured.unwrap_or(if is_slog { Unit::Ns } else { Unit::Unknown }))
}

fn agrees(start: &Reading, end: &Reading, found: &Found) -> bool {
    match [start, end].map(|it| it.entry.first_of(&found.id).map(Value::bytes)) {
        [Some(one), Some(other)] => one == other,
        _ => start.tool == end.tool,
    }
}
