//! Works out which key of a log holds what.

use super::{
    entry::{Entry, Field},
    vocabulary::*,
};
use crate::{
    formats::defined::{
        definition::{Wanted, stamp},
        spec::Unit,
        values::Value,
        words,
    },
    model::Name,
};

/// For each field, the keys that were seen to hold it, best first.
#[derive(Default)]
pub struct Found {
    pub time: Vec<String>,
    pub message: Vec<String>,
    pub label: Vec<String>,
    pub level: Vec<String>,
    pub tool: Vec<String>,
    /// Where the tool's key also names other things, the key that says that a line is of a tool.
    pub method: Vec<String>,
    pub status: Vec<String>,
    pub success: Vec<String>,
    pub is_error: Vec<String>,
    pub error: Vec<String>,
    pub kind: Vec<String>,
    pub duration: Vec<String>,
    pub unit: Option<Unit>,
    pub id: Vec<String>,
    pub session: Vec<String>,
    pub server: Vec<String>,
    pub arguments: Vec<String>,
    pub result: Vec<String>,
}

/// The paths of the fields that `rank` accepts: by rank, and then the least nested first.
fn paths(entries: &[&Entry], rank: impl Fn(&Field) -> Option<usize>) -> Vec<String> {
    const MOST: usize = 6;
    let fields = entries.iter().flat_map(|entry| &entry.fields);
    let ranked = fields.filter_map(|it| Some((rank(it)?, it.path.matches('.').count(), &it.path)));
    let ranked: std::collections::BTreeSet<_> = ranked.collect();
    ranked.into_iter().take(MOST).map(|(.., path)| path.clone()).collect()
}

fn scalars(entries: &[&Entry], keys: &str) -> Vec<String> {
    paths(entries, |field| field.rank_in(keys).filter(|_| field.is_scalar()))
}

fn best(mut paths: Vec<String>) -> Vec<String> {
    paths.truncate(1);
    paths
}

/// Whether a field belongs to an error, or to an HTTP exchange around the call, and not to the call.
fn is_of_other(field: &Field) -> bool {
    let parents = field.path.rsplit_once('.').map_or("", |(parents, _)| parents);
    words::split(parents.as_bytes())
        .any(|word| lists("err|error|exception|http|req|res|upstream|db|user|client|level", &word))
}

fn is_name(value: Value) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./:".contains(byte);
    let bytes = value.bytes();
    (1..=128).contains(&bytes.len())
        && bytes.iter().all(is_in_name)
        && bytes.iter().any(u8::is_ascii_alphabetic)
        && !matches!(bytes, b"true" | b"false")
}

fn fits(values: &str, field: &Field) -> bool {
    values.split('|').any(|value| Wanted::new(value).fits(field.value.bytes()))
}

fn is_flag(field: &Field) -> bool {
    fits(YES, field) || fits(NO, field)
}

/// A key such as `duration_ms`: its place among the names for a duration, and the unit that it names.
fn duration_key(field: &Field) -> Option<(usize, Option<Unit>)> {
    let last = words::split(field.path.as_bytes()).last()?;
    let unit = last.parse::<Unit>().ok();
    let suffix = if unit.is_some() { last.as_str() } else { "" };
    let stems = field.spellings.iter().filter_map(|spelling| spelling.strip_suffix(suffix));
    let rank = stems.filter_map(|stem| match stem.strip_suffix("in").unwrap_or(stem) {
        // `ms` or `time_ms`, but not `queue.ms`, nor a count since 1970.
        "" | "time" if unit.is_some() && !field.path.contains('.') => {
            stamp(field.value).is_none().then_some(usize::MAX)
        }
        stem => rank(DURATION_KEYS, stem),
    });
    let is_readable = field.value.duration(Some(Unit::Ms)).is_some();
    Some((rank.min().filter(|_| is_readable && !is_of_other(field))?, unit))
}

impl Found {
    /// The keys that any log has.
    pub fn basics(entries: &[&Entry]) -> Self {
        // A date under any key will do, but a number only under a key for a time.
        let time = |field: &Field| {
            const LAST: usize = 99;
            let is_zoneless = stamp(field.value)?.offset.is_none();
            let is_date = field.value.number().is_none();
            Some(
                field.rank_in(TIME_KEYS).or(is_date.then_some(LAST))?
                    + usize::from(is_zoneless) * LAST / 2,
            )
        };
        let mut messages = paths(entries, |field| {
            field.rank_in(MESSAGE_KEYS).filter(|_| field.is_scalar() && !is_of_other(field))
        });
        let score = |path: &String| -> usize {
            let texts = entries.iter().filter_map(|entry| entry.get(path));
            let tells = |word: &Name| {
                [TOOL, "mcp", FAILED, SUCCEEDED, FINISHED, STARTED].iter().any(|it| lists(it, word))
            };
            texts.filter(|text| words::split(text.bytes()).any(|word| tells(&word))).count()
        };
        // Prose goes in `message`, and the most telling of the other keys in `label`.
        let is_prose = |path: &String| {
            words::split(path.as_bytes()).last().is_some_and(|it| lists("msg|message|m", &it))
        };
        let mut message: Vec<_> = messages.extract_if(.., |path| is_prose(path)).collect();
        messages.retain(|path| score(path) > 0);
        messages.sort_by_cached_key(|path| std::cmp::Reverse(score(path)));
        if message.is_empty() && !messages.is_empty() && entries.iter().all(|it| it.lead.is_empty())
        {
            message.push(messages.remove(0));
        }
        Self {
            time: best(paths(entries, time)),
            message,
            label: best(messages),
            level: best(scalars(entries, LEVEL_KEYS)),
            ..Self::default()
        }
    }

    /// `None` if no key holds a tool's name.
    pub fn new(entries: &[&Entry]) -> Option<Self> {
        let named = |entries: &[&Entry], keys| {
            paths(entries, |it| it.rank_in(keys).filter(|_| is_name(it.value)))
        };
        let (mut tool, mut method) = (named(entries, TOOL_KEYS), Vec::new());
        if tool.is_empty() {
            let says_call = |field: &Field| {
                let words: Vec<_> = words::split(field.value.bytes()).take(6).collect();
                let is_call = |pair: &[Name]| lists(TOOL, &pair[0]) && lists(CALL, &pair[1]);
                (field.is_scalar() && words.windows(2).any(is_call)).then_some(0)
            };
            method = best(paths(entries, says_call));
            let is_call = |entry: &&Entry| entry.fields.iter().any(|it| says_call(it).is_some());
            let calls: Vec<_> = entries.iter().copied().filter(is_call).collect();
            tool = named(&calls, TARGET_KEYS);
            // A `name` is usually the logger's, which does not change from call to call.
            let varies = |path: &String| {
                let mut names = calls.iter().filter_map(|it| Some(it.get(path)?.bytes()));
                let first = names.next();
                names.any(|name| Some(name) != first && !name.contains(&b'.'))
            };
            let is_sure =
                |path: &String| path.ends_with("target.name") || path.ends_with("params.name");
            tool.retain(|path| is_sure(path) || varies(path) && !path.contains('.'));
            tool.truncate(1);
        }
        let has_tool = |entry: &&Entry| entry.first_of(&tool).is_some();
        let with_tool: Vec<_> = entries.iter().copied().filter(has_tool).collect();
        let id = best(scalars(&with_tool, ID_KEYS));
        let is_of_call = |entry: &&Entry| has_tool(entry) || entry.first_of(&id).is_some();
        let calls = &entries.iter().copied().filter(is_of_call).collect::<Vec<_>>();
        let own = |field: &Field, keys| field.rank_in(keys).filter(|_| !is_of_other(field));
        let is_verdict = |field: &Field| match field.value.number() {
            Some(_) => field.is_one_of("status"),
            None => {
                let known = [GOOD, BAD, TOO_SLOW, CUT_SHORT, BEGUN, OVER];
                is_name(field.value) && known.iter().any(|values| fits(values, field))
            }
        };
        let basics = Self::basics(calls);
        // Under any other key, only a plain word for success shows an outcome field.
        let is_verdict_by_value = |field: &Field| {
            let is_taken =
                [&basics.message, &basics.label, &tool].iter().any(|it| it.contains(&field.path));
            fits(GOOD, field) && !is_taken && !is_of_other(field)
        };
        let mut status = paths(calls, |it| own(it, STATUS_KEYS).filter(|_| is_verdict(it)));
        if status.is_empty() {
            status = best(paths(calls, |it| is_verdict_by_value(it).then_some(0)));
        }
        let mut error = paths(calls, |it| it.rank_in(ERROR_KEYS));
        for blank in with_tool.iter().flat_map(|entry| &entry.blanks) {
            if blank.is_one_of(ERROR_KEYS) && !error.contains(&blank.path) && error.len() < 12 {
                error.push(blank.path.clone());
            }
        }
        let duration = best(paths(calls, |field| Some(duration_key(field)?.0)));
        let mut fields = calls.iter().flat_map(|entry| &entry.fields);
        let unit = fields.find(|it| duration.contains(&it.path)).and_then(|it| duration_key(it)?.1);
        // pino's and Bunyan's `name` is the program's. Elsewhere it is the logger's.
        let is_pino = !tool.contains(&"name".into())
            && calls.iter().all(|it| {
                ["name", "pid", "hostname"].map(|key| it.get(key)).iter().all(Option::is_some)
            });
        let mut server =
            best(paths(calls, |it| own(it, SERVER_KEYS).filter(|_| is_name(it.value))));
        // A key that only some lines have would split a server in two.
        server.retain(|path| with_tool.iter().all(|entry| entry.get(path).is_some()));
        server.extend((server.is_empty() && is_pino).then(|| "name".into()));
        let mut session = best(scalars(calls, SESSION_KEYS));
        session.retain(|path| with_tool.iter().all(|entry| entry.get(path).is_some()));
        let found = Self {
            status,
            success: paths(calls, |it| own(it, SUCCESS_KEYS).filter(|_| is_flag(it))),
            is_error: paths(calls, |it| {
                own(it, FAILURE_KEYS).or(own(it, "error").map(|_| 99)).filter(|_| is_flag(it))
            }),
            error,
            kind: best(scalars(calls, KIND_KEYS)),
            arguments: best(paths(calls, |it| {
                it.rank_in(ARGUMENT_KEYS).filter(|_| it.is_object())
            })),
            result: best(paths(calls, |it| it.rank_in(RESULT_KEYS).filter(|_| !it.is_scalar()))),
            method,
            tool,
            duration,
            unit,
            id,
            session,
            server,
            ..basics
        };
        (!with_tool.is_empty()).then_some(found)
    }

    /// The logger's own words in a line.
    pub fn words(&self, entry: &Entry) -> Vec<Name> {
        let bytes = |paths| entry.first_of(paths).map(Value::bytes);
        let tool = bytes(&self.tool).unwrap_or_default();
        let texts =
            [bytes(&self.message).unwrap_or(entry.lead), bytes(&self.label).unwrap_or_default()];
        texts.into_iter().flat_map(|text| words::of_message(text, tool)).collect()
    }
}
