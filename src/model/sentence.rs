//! Sentences of mcplog's that quote a log. The quotes stay apart until they have been masked.

use std::{borrow::Cow, fmt, time::Duration};

use serde::{Serialize, Serializer};

use super::{Mask, Name, Redactable, Text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence(pub Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Own(Cow<'static, str>),
    Name(Name),
    Quote(Text),
}

/// Joins words, counts, durations, names, quotes and other sentences.
macro_rules! sentence {
    ($($part:expr),* $(,)?) => {
        $crate::model::Sentence::default()$(.and($part))*
    };
}
pub(crate) use sentence;

impl Sentence {
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// `a, b, c and 2 more`.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        const NAMED: usize = 3;
        let mut items: Vec<_> = items.into_iter().collect();
        if items.len() > NAMED + 1 {
            let rest = items.split_off(NAMED).len() as u64;
            items.push(sentence![rest, " more"]);
        }
        let last = items.len().saturating_sub(1);
        items.into_iter().enumerate().fold(Self::default(), |list, (at, item)| {
            let joint = match at {
                0 => "",
                _ if at == last => " and ",
                _ => ", ",
            };
            list.and(joint).and(item)
        })
    }
}

macro_rules! sentence_from {
    ($($from:ty => $make:expr;)*) => {
        $(impl From<$from> for Sentence {
            fn from(value: $from) -> Self {
                Self(vec![($make)(value)])
            }
        })*
    };
}

sentence_from! {
    &'static str => |words: &'static str| Part::Own(words.into());
    String => |words: String| Part::Own(words.into());
    u64 => |count| Part::Own(number(count).into());
    Duration => |span| Part::Own(lasting(span).into());
    &Name => |name: &Name| Part::Name(name.clone());
    &Text => |text: &Text| Part::Quote(text.clone());
}

impl<T: Into<Self>> From<Option<T>> for Sentence {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|part| {
            f.write_str(match part {
                Part::Own(words) => words,
                Part::Name(name) => name,
                Part::Quote(text) => text,
            })
        })
    }
}

impl Serialize for Sentence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Redactable for Sentence {
    fn redact(&mut self, mask: &dyn Mask) {
        for part in &mut self.0 {
            match part {
                Part::Own(_) => {}
                Part::Name(name) => name.redact(mask),
                Part::Quote(text) => text.redact(mask),
            }
        }
    }
}

pub fn number(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub fn counted(count: u64, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ries", number(count)),
        None => format!("{} {noun}s", number(count)),
    }
}

/// As people say it: `40s`, `2m 5s`, `18m`, `1h 5m`, `2d 3h`.
pub fn lasting(span: Duration) -> String {
    const UNITS: [(u64, &str); 4] = [(86_400, "d"), (3600, "h"), (60, "m"), (1, "s")];
    let seconds = span.as_secs_f64().round() as u64;
    let at = UNITS.iter().position(|&(unit, _)| seconds >= unit).unwrap_or(3);
    let (unit, name) = UNITS[at];
    let finer = UNITS.get(at + 1).filter(|&&(finer, _)| finer > 1 || seconds < 600);
    let rest = finer.map(|(finer, name)| (seconds % unit / finer, name)).filter(|it| it.0 > 0);
    let rest = rest.map(|(count, name)| format!(" {count}{name}")).unwrap_or_default();
    format!("{}{name}{rest}", seconds / unit)
}
