//! What varies between messages that say the same: numbers, ids and quoted names.

use std::{cmp::Reverse, ops::Range};

use serde::{Serialize, Serializer};

use crate::model::{Call, Map, Mask, Redactable, Text, fingerprint};

/// A group with more distinct messages than this gives no counts of them.
const MOST_WORDINGS: usize = 2000;
const COMMONEST: usize = 6;

/// Where each word with a digit in it stands, and each quoted name with its quotes.
#[inline]
fn slots(message: &str) -> impl Iterator<Item = Range<usize>> {
    let (text, mut at) = (message.as_bytes(), 0);
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    std::iter::from_fn(move || {
        let from = at;
        loop {
            at += text[at..].iter().position(|byte| VARIES[usize::from(*byte)])?;
            if text[at].is_ascii_digit() {
                let start = at - text[from..at].iter().rev().take_while(in_word).count();
                at += text[at..].iter().take_while(in_word).count();
                // 1.5 and 10:35 are one number each.
                while let [b'.' | b':' | b',', b'0'..=b'9', ..] = text[at..] {
                    at += 1 + text[at + 1..].iter().take_while(in_word).count();
                }
                return Some(start..at);
            } else if let Some(close) = closing_quote(text, at) {
                return Some(std::mem::replace(&mut at, close + 1)..close + 1);
            }
            at += 1;
        }
    })
}

fn is_quoted(slot: &str) -> bool {
    slot.starts_with(['\'', '"', '`'])
}

/// Tells which group a message belongs to.
#[derive(Clone, Default)]
pub struct Keys {
    pattern: Vec<u8>,
}

impl Keys {
    #[inline]
    pub fn of(&mut self, call: &Call) -> u64 {
        let pattern = self.pattern(call.error.as_deref().unwrap_or_default());
        fingerprint((&call.server, &call.tool, &call.kind, pattern))
    }

    /// Equal for failures that only repeat each other. A harmless one may differ in its numbers.
    pub fn of_repeat(&mut self, call: &Call) -> u64 {
        let message = call.error.as_deref().unwrap_or_default();
        let text = if call.is_harmless() { self.blank(message, true) } else { message.as_bytes() };
        fingerprint((&call.server, call.client, &call.tool, &call.kind, text))
    }

    /// `message` without what varies.
    #[inline]
    pub fn pattern(&mut self, message: &str) -> &[u8] {
        self.blank(message, false)
    }

    #[inline]
    fn blank(&mut self, message: &str, keeps_names: bool) -> &[u8] {
        self.pattern.clear();
        let mut copied = 0;
        for slot in slots(message) {
            let is_name = is_quoted(&message[slot.start..]);
            if !(is_name && keeps_names) {
                self.pattern.extend_from_slice(&message.as_bytes()[copied..slot.start]);
                self.pattern.push(if is_name { b'\'' } else { b'#' });
                copied = slot.end;
            }
        }
        self.pattern.extend_from_slice(&message.as_bytes()[copied..]);
        &self.pattern
    }
}

/// The distinct messages of a group, each with how often it came.
///
/// They are kept whole until they have been masked, since a value without the words around it
/// would not be known for a secret.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wordings {
    counts: Map<Text, u64>,
    /// There were too many to count, and only one is kept.
    overflowed: bool,
}

/// A message with a placeholder for each part that varies.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Template {
    pub message: String,
    pub placeholders: Vec<Placeholder>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Placeholder {
    pub placeholder: String,
    pub distinct: u64,
    /// The commonest first.
    pub values: Vec<ValueCount>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct ValueCount {
    pub value: String,
    pub count: u64,
}

impl Wordings {
    #[inline]
    pub fn add(&mut self, message: &Text, count: u64) {
        if let Some(known) = self.counts.get_mut(message) {
            *known += count;
        } else {
            self.counts.insert(message.clone(), count);
            self.bound();
        }
    }

    /// Which messages came first depends on the threads, so the one that is kept is the least.
    fn bound(&mut self) {
        self.overflowed |= self.counts.len() > MOST_WORDINGS;
        if self.overflowed {
            let least = self.counts.drain().min_by(|a, b| a.0.cmp(&b.0));
            self.counts = least.into_iter().collect();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.overflowed |= other.overflowed;
        other.counts.iter().for_each(|(message, &count)| self.add(message, count));
        self.bound();
    }

    pub fn template(&self) -> Template {
        let Some((model, _)) =
            self.counts.iter().min_by_key(|&(text, count)| (Reverse(count), &**text))
        else {
            return Template::default();
        };
        let places: Vec<_> = slots(model).collect();
        let mut values = vec![Map::<&str, u64>::default(); places.len()];
        // Masking can have changed the shape of some.
        for (text, count) in
            self.counts.iter().filter(|(text, _)| slots(text).count() == places.len())
        {
            slots(text)
                .zip(&mut values)
                .for_each(|(slot, seen)| *seen.entry(&text[slot]).or_default() += count);
        }
        let (mut template, mut copied, mut used) =
            (Template::default(), 0, Map::<_, u32>::default());
        for (slot, values) in
            places.into_iter().zip(values).filter(|(_, seen)| seen.len() > 1 || self.overflowed)
        {
            let is_number = |value: &&str| !value.bytes().any(|byte| byte.is_ascii_alphabetic());
            let word = match () {
                () if is_quoted(&model[slot.start..]) => "name",
                () if values.keys().all(is_number) => "n",
                () => "id",
            };
            let nth = *used.entry(word).and_modify(|count| *count += 1).or_insert(1);
            let placeholder = if nth > 1 { format!("<{word}{nth}>") } else { format!("<{word}>") };
            template.message.extend([&model[copied..slot.start], &placeholder]);
            copied = slot.end;
            if !self.overflowed {
                let mut values: Vec<_> = values.into_iter().collect();
                values.sort_by_key(|&(value, count)| (Reverse(count), value));
                let commonest = values
                    .iter()
                    .take(COMMONEST)
                    .map(|&(value, count)| ValueCount { value: value.into(), count });
                template.placeholders.push(Placeholder {
                    placeholder,
                    distinct: values.len() as u64,
                    values: commonest.collect(),
                });
            }
        }
        template.message += &model[copied..];
        template
    }
}

impl Serialize for Wordings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.template().serialize(serializer)
    }
}

impl Redactable for Wordings {
    fn redact(&mut self, mask: &dyn Mask) {
        for (mut message, count) in std::mem::take(&mut self.counts) {
            message.redact(mask);
            *self.counts.entry(message).or_default() += count;
        }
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
    use super::{Keys, Wordings};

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
    fn only_what_varies_becomes_a_placeholder() {
        let mut wordings = Wordings::default();
        wordings.add(&"Waiting for 'Maps' (~60 min, 5% done)".into(), 3);
        wordings.add(&"Waiting for 'Fares' (~60 min, 10% done)".into(), 7);
        let template = wordings.template();
        assert_eq!(template.message, "Waiting for <name> (~60 min, <n>% done)");
        let names = template.placeholders[0].values.iter().map(|it| (it.value.as_str(), it.count));
        assert_eq!(names.collect::<Vec<_>>(), [("'Fares'", 7), ("'Maps'", 3)]);
    }

    #[test]
    fn other_words_do_not() {
        assert!(!fold("Task T7 not found", "Task T7 is locked"));
        assert!(!fold("can't read, won't retry", "can't write, won't retry"));
    }
}
