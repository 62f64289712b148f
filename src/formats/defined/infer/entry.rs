//! A sampled line, with all of its fields listed.

use super::vocabulary::{ARGUMENT_KEYS, RESULT_KEYS, lists};
use crate::{
    formats::defined::{definition::split_lead, logfmt, spec::Syntax, values::Value, words},
    json::Json,
    model::Name,
};

const DEEPEST: usize = 4;
const MOST_FIELDS: usize = 200;

pub struct Field<'a> {
    /// With dots between the keys of nested objects.
    pub path: String,
    /// The words of the path run together, from each of its parts on: `a.b_c` has `abc` and `bc`.
    /// Prefixes such as `mcp` and `tool` may be left out too.
    pub spellings: Vec<String>,
    pub value: Value<'a>,
}

pub struct Entry<'a> {
    pub line: &'a [u8],
    /// The text before its fields, less any time.
    pub lead: &'a [u8],
    pub fields: Vec<Field<'a>>,
    /// Null or empty. Such a key can show where an error would stand.
    pub blanks: Vec<Field<'a>>,
}

fn spellings(path: &str) -> Vec<String> {
    let starts = [0].into_iter().chain(path.match_indices('.').map(|(dot, _)| dot + 1));
    let mut spellings = Vec::new();
    for start in starts {
        let words: Vec<Name> = words::split(&path.as_bytes()[start..]).collect();
        let prefixes = words.iter().take_while(|word| lists("mcp|tool|call|total", word)).count();
        spellings.extend((0..=prefixes).map(|skipped| words[skipped..].concat()));
    }
    spellings
}

impl Field<'_> {
    /// The place in `keys` of the best of its spellings.
    pub fn rank_in(&self, keys: &str) -> Option<usize> {
        keys.split('|').position(|key| self.spellings.iter().any(|spelling| spelling == key))
    }

    pub fn is_one_of(&self, keys: &str) -> bool {
        self.rank_in(keys).is_some()
    }

    pub fn is_object(&self) -> bool {
        self.value.bytes().starts_with(b"{")
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.value, Value::Json(json) if json.is_object() || json.is_array())
    }
}

impl<'a> Entry<'a> {
    pub fn new(line: &'a [u8], syntax: Syntax) -> Self {
        let mut entry = Self { line, lead: b"", fields: Vec::new(), blanks: Vec::new() };
        let lead = match syntax {
            Syntax::Text => line,
            Syntax::Logfmt if line.starts_with(b"{") => b"",
            Syntax::Logfmt => logfmt::pairs(line, |_| false, |key, it| entry.add("", key, it, 0)),
            Syntax::Json if line.starts_with(b"{") => {
                entry.add_members("", Json::new(line), 0);
                b""
            }
            Syntax::Json => {
                let (lead, json) = logfmt::split_at_json(line);
                entry.add_members("", json, 0);
                lead
            }
        };
        Self { lead: split_lead(lead).1, ..entry }
    }

    fn add_members(&mut self, prefix: &str, object: Json<'a>, depth: usize) {
        for (key, value) in object.object().members() {
            self.add(prefix, key.keyword(), Value::Json(value), depth);
        }
    }

    /// Keys go into a definition and into answers, so odd ones are left out.
    fn add(&mut self, prefix: &str, key: &[u8], value: Value<'a>, depth: usize) {
        let path = format!("{prefix}{}", String::from_utf8_lossy(key));
        let is_plain =
            key.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-@$".contains(byte));
        if !is_plain
            || path.len() > 64
            || path.matches('.').count() > DEEPEST
            || self.fields.len() + self.blanks.len() >= MOST_FIELDS
        {
            return;
        }
        let field = Field { spellings: spellings(&path), path, value };
        if value.is_nothing() {
            return self.blanks.push(field);
        }
        let is_result = field.is_one_of(RESULT_KEYS);
        let is_payload = field.is_one_of(ARGUMENT_KEYS) || is_result;
        let (prefix, at, blanks) =
            (format!("{}.", field.path), self.fields.len(), self.blanks.len());
        self.fields.push(field);
        if let Value::Json(json) = value
            && depth < DEEPEST
        {
            self.add_members(&prefix, json, depth + 1);
        }
        if is_payload {
            // The keys of arguments and results are the tool's own, but for a name and a verdict.
            let is_mcp = |field: &Field| match &field.path[prefix.len()..] {
                "name" | "arguments" => prefix.ends_with("params."),
                key => is_result && lists("isError|is_error|success", key),
            };
            self.blanks.truncate(blanks);
            let inside = self.fields.split_off(at + 1);
            self.fields.extend(inside.into_iter().filter(is_mcp));
        }
    }

    pub fn get(&self, path: &str) -> Option<Value<'a>> {
        self.fields.iter().find(|field| field.path == path).map(|field| field.value)
    }

    pub fn first_of(&self, paths: &[String]) -> Option<Value<'a>> {
        paths.iter().find_map(|path| self.get(path))
    }

    pub fn has_value(&self, text: &str) -> bool {
        self.fields.iter().any(|field| field.value.bytes() == text.as_bytes())
    }
}
