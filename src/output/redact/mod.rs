//! The one place where log text is masked. Renderers accept nothing that has not been through it.

mod named;
mod personal;
mod rules;
pub mod scan;
mod secrets;
mod unwrapped;
mod words;

use std::{borrow::Cow, collections::BTreeSet, ops::Deref};

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use crate::model::{Mask, Redactable};
use personal::PERSONAL;
use rules::MASK;
use secrets::SECRETS;
use words::{Secrecy, secrecy};

const OMITTED: &str = "[omitted]";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Profile {
    /// Show everything as logged
    None,
    /// Mask secrets
    Local,
    /// Also mask e-mail addresses, IP addresses and home folders
    Share,
    /// Also drop all free text
    Strict,
}

#[derive(Clone, Debug)]
pub struct Redactor {
    pub profile: Profile,
    /// The user's own patterns.
    extra: Vec<Regex>,
    /// This user's home folder, which need not be where home folders usually are.
    home: Option<String>,
}

pub struct Redacted<T>(T);

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Redactor {
    pub fn new(profile: Profile, extra: Vec<Regex>) -> Self {
        let home = std::env::home_dir()
            .map(|home| home.display().to_string())
            .filter(|home| home.len() > 1);
        Self {
            profile,
            extra,
            home: home.map(|home| {
                format!("{}{}", home.trim_end_matches(['/', '\\']), std::path::MAIN_SEPARATOR)
            }),
        }
    }

    pub fn apply<T: Redactable>(&self, mut result: T) -> Redacted<T> {
        if self.profile != Profile::None {
            result.redact(self);
        }
        Redacted(result)
    }

    /// This one, masking these words too.
    pub fn with_words(&self, words: &BTreeSet<String>) -> Result<Self, regex::Error> {
        let mut words: Vec<_> = words.iter().map(|word| regex::escape(word)).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let pattern = RegexBuilder::new(&words.join("|")).size_limit(1 << 28).build()?;
        Ok(Self { extra: self.extra.iter().cloned().chain([pattern]).collect(), ..self.clone() })
    }

    /// For a message of mcplog's own that may quote a log.
    pub fn sentence(&self, text: impl Into<String>) -> String {
        self.apply(text.into()).0
    }
}

impl Mask for Redactor {
    fn name(&self, name: &str) -> Option<String> {
        let mut text = Cow::Borrowed(name);
        let mut step = |mask: &dyn Fn(&str) -> Option<String>| {
            if let Some(masked) = mask(&text) {
                text = Cow::Owned(masked);
            }
        };
        for pattern in &self.extra {
            step(&|text| pattern.is_match(text).then(|| pattern.replace_all(text, MASK).into()));
        }
        step(&|text| SECRETS.mask(text));
        if self.profile >= Profile::Share {
            let short = || format!("~{}", std::path::MAIN_SEPARATOR);
            step(&|text| {
                self.home
                    .as_ref()
                    .filter(|home| text.contains(*home))
                    .map(|home| text.replace(home, &short()))
            });
            step(&|text| PERSONAL.mask(text));
        }
        match text {
            Cow::Borrowed(_) => None,
            Cow::Owned(masked) => Some(masked),
        }
    }

    fn text(&self, text: &str) -> Option<String> {
        if self.profile == Profile::Strict {
            (!text.is_empty()).then(|| OMITTED.into())
        } else {
            self.name(text)
        }
    }

    fn value(&self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    if secrecy(&key).is_some_and(|secrecy| holds_secret(&field, secrecy)) {
                        field = MASK.into();
                    } else {
                        self.value(&mut field);
                    }
                    fields.insert(self.name(&key).unwrap_or(key), field);
                }
            }
            _ if self.profile == Profile::Strict => *value = OMITTED.into(),
            Value::Array(items) => {
                // A command line, whose secrets follow the flags that name them.
                let mut is_secret = false;
                for item in items {
                    let names_secret = item.as_str().is_some_and(|word| {
                        word.starts_with('-')
                            && !word.contains('=')
                            && secrecy(word) > Some(Secrecy::Possible)
                    });
                    if std::mem::replace(&mut is_secret, names_secret) {
                        *item = MASK.into()
                    } else {
                        self.value(item)
                    }
                }
            }
            Value::String(text) => text.redact(self),
            _ => {}
        }
    }
}

/// An argument is no error message, so under a secret's name any value is one.
fn holds_secret(value: &Value, secrecy: Secrecy) -> bool {
    match value {
        Value::Null | Value::Bool(_) => false,
        _ if secrecy > Secrecy::Possible => true,
        Value::String(text) => named::is_secret(text, secrecy),
        Value::Array(items) => items.iter().any(|item| holds_secret(item, secrecy)),
        Value::Number(_) | Value::Object(_) => false,
    }
}

#[cfg(test)]
mod tests;
