//! A second opinion on text that is about to be handed over. It shares no rule with the mask, and is
//! stricter: it suspects any long word that looks random, and a shorter one near talk of secrets.

use std::collections::BTreeSet;

use serde_json::Value;

const TALK: [&str; 12] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "bearer",
    "cookie",
    "sign",
    "login",
    "identified",
];
/// How many words before one are searched for such talk.
const REACH: usize = 4;
/// Ids that are as random as secrets, and are there to be quoted.
const IDS: [&str; 9] =
    ["toolu_", "msg_", "req_", "call_", "run_", "resp_", "chatcmpl-", "sha256-", "sha512-"];
const ID_FIELDS: [&str; 7] = ["id", "session", "calls", "parent", "path", "resource", "task"];

/// How often one sort of character (lower case, upper case, digit) follows another, from 0 to 1.
/// A capital that begins a word is no change.
fn restlessness(word: &str) -> f64 {
    let sort =
        |byte: u8| [byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit()];
    let is_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && sort(pair[0]) != sort(pair[1])
            && !(pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase())
    };
    word.as_bytes().windows(2).filter(is_change).count() as f64 / word.len() as f64
}

fn is_suspect(word: &str, is_near_talk: bool) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    // Hashes and UUIDs are all over logs.
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let (shortest, least) = if is_near_talk { (8, 0.2) } else { (14, 0.25) };
    word.len() >= shortest
        && restlessness(word) >= if has_digit { least } else { 0.3 }
        && (is_near_talk || !is_hex)
        && !IDS.iter().any(|id| word.starts_with(id))
}

fn in_text(text: &str, name: &str, found: &mut BTreeSet<String>) {
    let is_talk = |word: &str| TALK.iter().any(|talk| word.to_ascii_lowercase().contains(talk));
    let mut since_talk = if is_talk(name) { 0 } else { REACH };
    for word in text
        .split(|c: char| !c.is_ascii_alphanumeric() && !"_-+".contains(c))
        .filter(|word| !word.is_empty())
    {
        if is_suspect(word, since_talk < REACH) {
            found.insert(word.into());
        }
        since_talk = if is_talk(word) { 0 } else { since_talk + 1 };
    }
    // Whatever it looks like, what stands between a user and a host is a password.
    let authorities = text
        .split("://")
        .skip(1)
        .filter_map(|rest| rest.split(['/', ' ', '?']).next()?.rsplit_once('@'));
    let passwords =
        authorities.filter_map(|(user, _)| user.split_once(':')).map(|(_, password)| password);
    found.extend(
        passwords
            .filter(|it| it.len() > 3 && !it.starts_with(['[', '*', '$', '<']))
            .map(String::from),
    );
}

/// Adds the words in `value` that may be secrets to `found`. `name` is the key that it stands under.
pub fn suspects(value: &Value, name: &str, found: &mut BTreeSet<String>) {
    match value {
        Value::String(_) if ID_FIELDS.contains(&name) => {}
        Value::String(text) => in_text(text, name, found),
        Value::Array(items) => items.iter().for_each(|item| suspects(item, name, found)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| suspects(field, key, found)),
        _ => {}
    }
}
