//! Failures grouped by what they say, leaving aside numbers, ids and quoted names.

use serde::Serialize;

use super::Analysis;
use crate::model::{Call, Context, Map, Needs, Period, Record, Redact, Selection, fingerprint};

const MESSAGE_LIMIT: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct ErrorGroup {
    pub count: u64,
    #[serde(flatten)]
    pub period: Period,
    /// The first of them.
    pub example: Call,
    #[serde(skip)]
    pub key: u64,
}

#[derive(Clone, Default)]
pub struct Errors {
    groups: Map<u64, Box<ErrorGroup>>,
    overflowed: bool,
    keys: Keys,
}

impl Errors {
    #[inline]
    pub fn add_failure(&mut self, call: &Call) {
        let key = self.keys.of(call);
        match self.groups.get_mut(&key) {
            Some(group) => {
                group.count += 1;
                group.period.include(call.time);
                if call.order() < group.example.order() {
                    group.example = call.clone();
                }
            }
            None if self.overflowed => {}
            None => {
                let period = Period { first: call.time, last: call.time };
                self.insert(ErrorGroup { count: 1, period, example: call.clone(), key });
            }
        }
    }

    /// Past the limit everything is let go, since which groups came first depends on the threads.
    fn insert(&mut self, group: ErrorGroup) {
        self.groups.insert(group.key, Box::new(group));
        if self.groups.len() > MESSAGE_LIMIT {
            (self.overflowed, self.groups) = (true, Map::default());
        }
    }

    /// The commonest first, or else why there is no such list.
    pub fn finish(self) -> Result<Vec<ErrorGroup>, String> {
        if self.overflowed {
            return Err(format!(
                "There are more than {MESSAGE_LIMIT} distinct error messages, which is the limit for grouping them. \
                 Narrow the question with --tool or --since."
            ));
        }
        let mut groups: Vec<_> = self.groups.into_values().collect();
        groups.sort_by_key(|group| {
            (std::cmp::Reverse(group.count), group.example.order(), group.key)
        });
        Ok(groups.into_iter().map(|group| *group).collect())
    }
}

impl Analysis for Errors {
    fn needs(&self) -> Needs {
        Needs { context: Context::Failures, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        if let (Record::Call(call), Selection::Selected) = (record, selection)
            && call.failed()
        {
            self.add_failure(call);
        }
    }

    fn merge(&mut self, other: Self) {
        self.overflowed |= other.overflowed;
        for (key, other) in other.groups {
            if let Some(group) = self.groups.get_mut(&key) {
                group.count += other.count;
                group.period.merge(other.period);
                if other.example.order() < group.example.order() {
                    group.example = other.example;
                }
            } else if !self.overflowed {
                self.insert(*other);
            }
        }
    }
}

/// Tells which group a message belongs to.
#[derive(Clone, Default)]
pub struct Keys {
    pattern: Vec<u8>,
}

impl Keys {
    #[inline]
    pub fn of(&mut self, call: &Call) -> u64 {
        fingerprint((
            &call.server,
            &call.tool,
            &call.kind,
            self.pattern(call.error.as_deref().unwrap_or_default()),
        ))
    }

    /// `message` with `#` for each word that has a digit in it, and nothing between quotes.
    pub fn pattern(&mut self, message: &str) -> &[u8] {
        let (text, pattern) = (message.as_bytes(), &mut self.pattern);
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        pattern.clear();
        let mut copied = 0;
        let mut at = 0;
        while let Some(found) = text[at..].iter().position(|byte| VARIES[usize::from(*byte)]) {
            at += found;
            if text[at].is_ascii_digit() {
                let start = text[copied..at]
                    .iter()
                    .rposition(|byte| !in_word(byte))
                    .map_or(copied, |before| copied + before + 1);
                // 1.5 and 10:35 are one number each.
                if !(pattern.ends_with(b"#") && matches!(text[copied..start], [b'.' | b':' | b',']))
                {
                    pattern.extend_from_slice(&text[copied..start]);
                    pattern.push(b'#');
                }
                at += text[at..].iter().take_while(|byte| in_word(byte)).count();
                copied = at;
            } else if let Some(close) = closing_quote(text, at) {
                pattern.extend_from_slice(&text[copied..at]);
                pattern.push(b'\'');
                (at, copied) = (close + 1, close + 1);
            } else {
                at += 1;
            }
        }
        pattern.extend_from_slice(&text[copied..]);
        pattern
    }
}

const VARIES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'0'..=b'9' | b'\'' | b'"' | b'`');
        byte += 1;
    }
    table
};

/// An apostrophe within a word neither opens a name nor closes one.
fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    const LONGEST_NAME: usize = 512;
    let is_letter =
        |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let end = text.len().min(open + LONGEST_NAME);
    let closes = |&at: &usize| text[at] == text[open] && !is_letter(Some(at + 1));
    if is_letter(open.checked_sub(1)) { None } else { (open + 1..end).find(closes) }
}

#[cfg(test)]
mod tests {
    use super::Keys;

    fn fold(a: &str, b: &str) -> bool {
        Keys::default().pattern(a) == Keys::default().pattern(b)
    }

    #[test]
    fn numbers_ids_and_quoted_names_fold() {
        assert!(fold("Task T7 not found after 1.5s", "Task TASK-0174 not found after 20s"));
        assert!(fold("Waiting for 'Bob's plan' (~6 min)", "Waiting for \"注文 UI\" (~60 min)"));
        assert!(fold("id 0a1b2c3d-dead-beef", "id ffe1-0000"));
    }

    #[test]
    fn other_words_do_not() {
        assert!(!fold("Task T7 not found", "Task T7 is locked"));
        assert!(!fold("can't read, won't retry", "can't write, won't retry"));
    }
}
