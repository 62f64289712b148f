//! Drafts a definition for a user to check and finish.

use std::{path::Path, sync::LazyLock, time::SystemTime};

use bstr::ByteSlice;
use bumpalo::Bump;
use regex::Regex;

use super::{
    compile::check_sample,
    infer::{Draft, Entry, Found, Inference, load, quoted, vocabulary::*},
    spec::{Event, Syntax},
    values::{ARGUMENTS, Value},
    words,
};
use crate::{formats::detect, input::Layout};

/// More wordings than this are more likely data than templates.
const MOST_PATTERNS: usize = 12;
const SAMPLED: usize = 5000;

pub enum Suggestion {
    /// The log is in this format, which needs no definition.
    Known(&'static str),
    Definition(String),
    /// No line tells of a call. The text is a skeleton to fill in.
    Skeleton(String),
}

const SKELETON: &str = r#"
# One [[line]] for each kind of line that matters. The first that fits counts.
[[line]]
event = "ok"
pattern = 'words before (?<tool>\S+) and after'
samples = ['a line of the log']

[[line]]
event = "failed"
pattern = 'words before (?<tool>\S+) and after: (?<error>.*)'
samples = ['a line of the log']
"#;

/// Looks at the whole lines of `head`. Each line that is quoted as a sample goes through `mask`.
pub fn suggest(path: &Path, head: &[u8], mask: &dyn Fn(&str) -> String) -> Suggestion {
    let now = SystemTime::now().into();
    let known = detect(path, head, now, true, None).map(|it| it.format.name);
    // A Python server's own lines often say more than the SDK's, for which it is recognised.
    let is_open = |name: &str| name.starts_with("inferred") || name == "python-server";
    if let Some(name) = known.filter(|name| !is_open(name)) {
        return Suggestion::Known(name);
    }
    let (arena, mut lines) = (Bump::new(), Vec::new());
    Layout::detect(head, now).for_each(head, &arena, |line| lines.push(line.text));
    let draft = Inference::new(&lines).map_or_else(|| by_wording(&lines), |it| it.draft);
    match (with_samples(&draft, &lines, mask), known) {
        (Some(text), _) => Suggestion::Definition(text),
        (None, Some(name)) => Suggestion::Known(name),
        (None, None) => Suggestion::Skeleton(draft.head + SKELETON),
    }
}

/// A rule for each wording in which a message names a tool and what became of its call.
fn by_wording(lines: &[&[u8]]) -> Draft {
    let lines = &lines[..lines.len().min(SAMPLED)];
    let share =
        |test: fn(&[u8]) -> bool| 2 * lines.iter().filter(|it| test(it)).count() > lines.len();
    let syntax = match () {
        () if share(|line| line.starts_with(b"{")) => Syntax::Json,
        () if share(|line| line.contains_str(" msg=") || line.contains_str(" message=")) => {
            Syntax::Logfmt
        }
        () => Syntax::Text,
    };
    let entries: Vec<_> = lines.iter().map(|line| Entry::new(line, syntax)).collect();
    let found = Found::basics(&entries.iter().collect::<Vec<_>>());
    let mut patterns: Vec<(Event, String)> = Vec::new();
    for entry in &entries {
        let message = entry.first_of(&found.message).unwrap_or(Value::Plain(entry.lead)).text();
        // An indented line is part of a traceback, which may quote the code that logs.
        let new =
            wording(&message).filter(|it| !message.starts_with(' ') && !patterns.contains(it));
        patterns.extend(new.filter(|_| patterns.len() < MOST_PATTERNS));
    }
    let has = |test: fn(Event) -> bool| patterns.iter().any(|(event, _)| test(*event));
    let blind_to = match (has(Event::is_success), has(|event| event == Event::Failed)) {
        (false, true) => Some("successes"),
        (true, false) => Some("failures"),
        _ => None,
    };
    let mut draft = Draft::with_fields(syntax, &found, blind_to);
    // A longer pattern may begin with a shorter one.
    patterns.sort_by_key(|(_, pattern)| std::cmp::Reverse(pattern.len()));
    patterns.iter().for_each(|(event, pattern)| draft.add_pattern(*event, pattern, ""));
    draft
}

/// A pattern for a message such as `Tool search failed: no index`.
fn wording(message: &str) -> Option<(Event, String)> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\w[\w.-]*\w").expect("a fixed pattern"));
    static DURATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b\d[\d.]* ?(?:ns|us|µs|ms|s)\b").expect("a fixed pattern"));
    let events = [
        (CANCELLED, Event::Cancelled),
        (FAILED, Event::Failed),
        (SUCCEEDED, Event::Ok),
        (FINISHED, Event::Finished),
        (STARTED, Event::Call),
        (UNDER_WAY, Event::Call),
    ];
    let is_fixed = |word: &str| {
        let word = word.to_lowercase();
        [TOOL, CALL, "mcp|an|in|after|with|for|of|the|took"]
            .iter()
            .chain(events.iter().map(|it| &it.0))
            .any(|it| lists(it, &word))
    };
    let all: Vec<_> = WORD.find_iter(message).take(40).collect();
    let anchor =
        all.iter().position(|word| lists("tool|executing", &word.as_str().to_lowercase()))?;
    let name = anchor + all[anchor..].iter().position(|word| !is_fixed(word.as_str()))?;
    // The phrase starts after the level and the logger, which signs or capitals set apart from it.
    let is_joined = |at: &usize| {
        let word = all[*at];
        is_fixed(word.as_str())
            && word.as_str() != "ERROR"
            && &message[word.end()..all[at + 1].start()] == " "
    };
    let first = (0..anchor).rev().take_while(is_joined).last().unwrap_or(anchor);
    let last = (name + 1..all.len())
        .take_while(|&at| {
            is_fixed(all[at].as_str()) && !message[all[name].end()..all[at].start()].contains(": ")
        })
        .last()
        .unwrap_or(name);
    let (before, after) = (
        &message[all[first].start()..all[name].start()],
        &message[all[name].end()..all[last].end()],
    );
    let said: Vec<_> =
        words::split(before.as_bytes()).chain(words::split(after.as_bytes())).collect();
    let (_, mut event) =
        events.into_iter().find(|(list, _)| said.iter().any(|it| lists(list, it)))?;
    let mut pattern = format!(r"{}(?<tool>[\w.-]+){}", regex::escape(before), regex::escape(after));
    let rest = &message[all[last].end()..];
    if DURATION.is_match(rest) && (event != Event::Failed || !rest.starts_with(": ")) {
        pattern.push_str(r".*?(?<duration>\d[\d.]* ?(?:ns|us|µs|ms|s))\b");
        event = if event == Event::Call { Event::Finished } else { event };
    }
    if event == Event::Failed {
        pattern.push_str("(?:.*?: (?<error>.*))?");
    }
    Some((event, pattern))
}

/// The draft with the shortest line that each rule fits as its sample. `None` if no call has one.
fn with_samples(draft: &Draft, lines: &[&[u8]], mask: &dyn Fn(&str) -> String) -> Option<String> {
    let definition = load(draft)?.get();
    let mut samples = vec![None::<Vec<u8>>; draft.rules.len()];
    for line in lines.iter().take(SAMPLED) {
        definition.read(line, |rule, values| {
            let private = values.get(ARGUMENTS).map(Value::bytes);
            let line = private.map_or(line.to_vec(), |arguments| line.replace(arguments, "{}"));
            if samples[rule].as_ref().is_none_or(|kept| line.len() < kept.len()) {
                samples[rule] = Some(line);
            }
        });
    }
    let (mut rules, mut has_call) = (draft.rules.clone(), false);
    for (number, sample) in samples.iter().enumerate() {
        let sample = sample.as_ref().map(|line| mask(&line.to_str_lossy()));
        if let Some(sample) = sample.filter(|it| check_sample(definition, number, it).is_ok()) {
            rules[number] += &format!("samples = [{}]\n", quoted(&sample));
            has_call |= definition.rules[number].event.is_of_call();
        }
    }
    has_call.then(|| Draft { head: draft.head.clone(), rules }.text())
}
