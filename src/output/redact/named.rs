//! Secrets that are known by the name before them. The value is judged as well as the name.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    rules::{Found, MASK, Rule, compile},
    words::{Secrecy, begins_sentence, is_message, is_mixed, looks_random, secrecy},
};

/// Every secret's name has one of these in it.
const HINTS: &[&str] = &[
    "pass",
    "pw",
    "pin",
    "secret",
    "token",
    "cred",
    "auth",
    "cookie",
    "jwt",
    "bearer",
    "key",
    "pat",
    "sig",
    "salt",
    "sid",
    "sessionid",
    "appid",
    "hmac",
    "mnemonic",
];
/// Between two words of a command, as typed or as a list.
pub const GAP: &str = r#"(?:\\*["'], ?| +)"#;

pub fn rules() -> Vec<Rule> {
    let name = format!(r"([\w.-]*(?i:{})[\w.-]*)", HINTS.join("|"));
    let quote = r#"\\*["']"#;
    vec![
        Rule::new(
            HINTS,
            format!(r"{name}(?:{quote})?\]?[ \t]*(=>|:=|[:=]|%3[Dd])[ \t]*()"),
            assigned,
        ),
        // A flag, a tuple, a pair of `name` and `value`, and an element.
        Rule::new(HINTS, format!(r#"(?:^|[\s"'\[])--?{name}({GAP})()"#), listed),
        Rule::new(HINTS, format!(r"\(b?{quote}{name}{quote}(, *)()"), listed),
        Rule::new(
            &["value"],
            format!(r#"{name}(?:{quote})?[,\s]+(?:{quote})?(?i:value)(?:{quote})? ?([:=]) ?()"#),
            listed,
        ),
        Rule::new(&["</"], format!(r"<(?:\w+:)?{name}>([^<\n]+)</"), |found| {
            is_secret(found.target(), secrecy(found.group(1))?).then(|| found.range())
        }),
        Rule::new(
            HINTS,
            format!(r"((?i:api |access )?){name}(?: is| was| provided:)? ()"),
            in_prose,
        ),
        Rule::new(
            &["pass", "secret", "token", "cred", "auth", "key"],
            r"[A-Za-z0-9][\w+-]{11,}",
            near_talk,
        ),
    ]
}

/// Whether a value that is plainly assigned to such a name is a secret.
pub fn is_secret(value: &str, secrecy: Secrecy) -> bool {
    let is_count = value.len() <= 6 && value.bytes().all(|byte| byte.is_ascii_digit());
    match secrecy {
        Secrecy::Possible => looks_random(value),
        Secrecy::Token if is_count => false,
        _ => !is_message(value),
    }
}

/// The value that starts at some place in a text.
enum Value {
    Quoted(Range<usize>),
    Bare(Range<usize>),
    /// A list, a tuple or an object, without its brackets.
    Nested(Range<usize>),
}

fn value_at(text: &str, start: usize) -> Option<Value> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#"(?:\w+\((?:\w+=)?)?(?:\\+"([^"]*?)\\+"|"((?:[^"\\\n]|\\.)*)"|[bN]?'((?:[^'\\\n]|\\.)*)')"#;
        let nested = r"\w*\(([^()]*,[^()]*)\)|\[([^\]]*)\]|\{([^}]*)\}";
        // A bare one ends where the next `&name=` or `;name=` begins.
        let bare = r#"\\*["']?([^\s"'`]+?)(?:[&;,][\w.-]+=|%26|[,;.:)}\]\\]*(?:[\s"'`]|\z))"#;
        compile(&format!(r"^(?:{nested}|{quoted}|{bare})"))
    });
    const LONGEST: usize = 16 << 10;
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    let found = VALUE.captures(rest.as_bytes()).filter(|_| !rest.starts_with(MASK))?;
    let (group, range) =
        found.iter().enumerate().skip(1).find_map(|(group, it)| Some((group, it?.range())))?;
    let range =
        start + rest.floor_char_boundary(range.start)..start + rest.ceil_char_boundary(range.end);
    Some(match group {
        1..=3 => Value::Nested(range),
        4..=6 => Value::Quoted(range),
        _ => Value::Bare(range),
    })
}

/// What follows the scheme in `Bearer TOKEN`, if the text starts with a scheme.
fn after_scheme(text: &str, name: &str) -> Option<usize> {
    let (scheme, rest) = text.split_once(' ')?;
    let is_word = scheme.len() < 24
        && scheme.starts_with(char::is_alphabetic)
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_known =
        ["bearer", "basic", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
    let is_any = name.to_ascii_lowercase().ends_with("authorization")
        && is_word
        && !is_message(scheme)
        && (scheme.contains('-') || !looks_random(scheme));
    (is_known || is_any).then(|| text.len() - rest.trim_start().len())
}

/// From the first secret among the items to the last. Keys and messages are none.
fn among_items(text: &str, range: Range<usize>, secrecy: Secrecy) -> Option<Range<usize>> {
    static ITEM: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"(?:\\*"([^"]*?)\\*"|'([^']*)'|([^\s,"':=]+))(\s*[:=])?"#));
    let inner = &text[range.clone()];
    let secrecy = if inner.contains([':', '=']) && secrecy == Secrecy::Possible {
        secrecy
    } else {
        Secrecy::Token
    };
    let secrets = ITEM
        .captures_iter(inner.as_bytes())
        .filter(|item| item.get(4).is_none())
        .filter_map(|item| {
            let value = item.iter().skip(1).flatten().next()?.range();
            let secrecy = if item.get(3).is_some() { Secrecy::Possible } else { secrecy };
            let words = inner.get(value.clone()).filter(|&words| words != MASK)?;
            is_secret(words, secrecy).then_some(range.start + value.start..range.start + value.end)
        });
    secrets.reduce(|first, last| first.start..last.end)
}

/// `is_loose`: it follows a colon and a space, as the rest of a sentence would.
fn judge(text: &str, start: usize, name: &str, is_loose: bool) -> Option<Range<usize>> {
    let secrecy = secrecy(name)?;
    let is_noun = || {
        let before = text[..start]
            .trim_end_matches([' ', ':'])
            .strip_suffix(name)
            .and_then(|it| it.strip_suffix(' '));
        name.bytes().all(|byte| byte.is_ascii_lowercase())
            && before.is_some_and(|it| it.ends_with(char::is_alphabetic))
    };
    let is_pair = name.eq_ignore_ascii_case("auth");
    let range = match value_at(text, start)? {
        Value::Nested(range)
            if secrecy == Secrecy::Password && !text[range.clone()].contains(['"', '\'', ' ']) =>
        {
            range
        }
        Value::Nested(range) if secrecy == Secrecy::Possible && !is_pair => {
            return looks_random(&text[range.clone()]).then_some(range);
        }
        Value::Nested(range) => return among_items(text, range, secrecy),
        Value::Quoted(range) => {
            range.start + after_scheme(&text[range.clone()], name).unwrap_or(0)..range.end
        }
        Value::Bare(range) => {
            let line = &text[range.start..text.floor_char_boundary(range.start + 1000)];
            let line = line.lines().next().unwrap_or_default();
            if let Some(skipped) = after_scheme(line, name) {
                return credentials(text, range.start + skipped, &line[skipped..]);
            } else if is_loose
                && begins_sentence(&text[range.clone()], &text[range.end..], secrecy, is_noun())
            {
                return None;
            }
            range
        }
    };
    is_secret(&text[range.clone()], secrecy).then_some(range)
}

/// What follows a scheme: one token, or parameters to the end of the line.
fn credentials(text: &str, start: usize, line: &str) -> Option<Range<usize>> {
    let Value::Bare(range) = value_at(text, start)? else { return None };
    let word = &text[range.clone()];
    if word.trim_end_matches('=').contains('=')
        || line[word.len().min(line.len())..].starts_with('"') && word.ends_with('=')
    {
        return Some(start..start + line.trim_end().len());
    }
    (!is_message(word) && !begins_sentence(word, &text[range.end..], Secrecy::Token, true))
        .then_some(range)
}

fn assigned(found: &Found) -> Option<Range<usize>> {
    let (name, rest) = (found.group(1), &found.text[found.range().start..]);
    // A quoted value may stand on the next line.
    let is_below = rest.trim_start().starts_with(['"', '\'']);
    let start = found.text.len() - if is_below { rest.trim_start() } else { rest }.len();
    // The lexer's kind of token, the shell's folder, and a count of tests.
    let is_other = found.before().ends_with("nexpected ")
        || name == "pass"
            && found.text[start..].starts_with(|c: char| c.is_ascii_digit())
            && found.text[..start].ends_with(' ');
    let is_quoted_name = found.group(0)[name.len()..].starts_with(['"', '\'', '\\']);
    let is_loose = found.group(2) == ":" && !is_quoted_name;
    let name = if name.eq_ignore_ascii_case("key")
        && found.before().to_ascii_lowercase().ends_with("api ")
    {
        "apikey"
    } else {
        name
    };
    judge(found.text, start, name, is_loose).filter(|_| !is_other)
}

fn listed(found: &Found) -> Option<Range<usize>> {
    let range = judge(found.text, found.range().start, found.group(1), false)?;
    let value = &found.text[range.clone()];
    // Help text has the next flag here, or a placeholder such as API_KEY, or a sentence.
    let is_placeholder = value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        && secrecy(value).is_some();
    let is_prose = found.group(2).trim().is_empty()
        && range.start == found.range().start
        && ["requires", "needs", "option", "flag", "and", "or", "to"].contains(&value);
    (!value.starts_with('-') && !is_placeholder && !is_prose).then_some(range)
}

/// With nothing but a space between them, only a value that looks like a secret is taken for one.
fn in_prose(found: &Found) -> Option<Range<usize>> {
    let secrecy = secrecy(&[found.group(1), found.group(2)].concat())?;
    let (range, is_quoted) = match value_at(found.text, found.range().start)? {
        Value::Quoted(range) => (range, true),
        Value::Bare(range) => (range, false),
        Value::Nested(_) => return None,
    };
    let value = &found.text[range.clone()];
    let has_both = value.len() >= 6
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(char::is_alphabetic);
    let is_chosen = secrecy == Secrecy::Password
        && found.group(2).len() > 4
        && (is_quoted || has_both)
        && !is_message(value);
    let is_long = value.len() >= if secrecy == Secrecy::Possible { 16 } else { 10 };
    (is_chosen || is_long && looks_random(value))
        .then_some(range)
        .filter(|_| !value.trim_end_matches('=').contains('='))
}

/// A word that is plainly random, in a message about a secret, is that secret unless it is called an id.
fn near_talk(found: &Found) -> Option<Range<usize>> {
    const REACH: usize = 100;
    static TALK: LazyLock<Regex> = LazyLock::new(|| {
        compile(r"(?i)pass(?:word|wd|\b)|secret|token\b|credential|\bauth\b|api.?key")
    });
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        compile(r"(?:(?i:\bid|[_-]id|kid|request|trace|fingerprint|sha\d*|version)|Id|ID)\W{1,4}$")
    });
    let (word, Range { start, end }, text) = (found.target(), found.range(), found.text.as_bytes());
    let is_prefixed = word
        .split_once(['_', '-'])
        .is_some_and(|(prefix, _)| prefix.bytes().all(|byte| byte.is_ascii_lowercase()));
    let (before, after) =
        (&text[start.saturating_sub(REACH)..start], &text[end..text.len().min(end + REACH / 2)]);
    let is_random = is_mixed(word) && looks_random(word) && !is_prefixed;
    (is_random && !ID.is_match(before) && (TALK.is_match(before) || TALK.is_match(after)))
        .then_some(start..end)
}
