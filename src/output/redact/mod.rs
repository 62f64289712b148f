//! The one place where log text is masked. Renderers accept nothing that has not been through it.

mod patterns;

use std::{borrow::Cow, ops::Deref};

use regex::Regex;
use serde_json::Value;

use crate::model::{Mask, Redactable};
use patterns::{MASK, PERSONAL, SECRETS, is_secret_name};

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

    /// Whether a value still holds a secret, whatever the profile.
    pub fn finds_secret_in(&self, value: &Value) -> bool {
        let is_unmasked = |field: &Value| !field.is_null() && !field.is_boolean() && field != MASK;
        match value {
            Value::String(text) => {
                SECRETS.mask(text).is_some()
                    || text
                        .split(MASK)
                        .any(|part| self.extra.iter().any(|pattern| pattern.is_match(part)))
            }
            Value::Array(items) => items.iter().any(|item| self.finds_secret_in(item)),
            Value::Object(fields) => fields.iter().any(|(key, field)| {
                is_secret_name(key) && is_unmasked(field) || self.finds_secret_in(field)
            }),
            _ => false,
        }
    }

    /// In rendered text a name can stand before a colon by chance, so only shapes count there.
    pub fn finds_secret_shape(&self, text: &str) -> bool {
        SECRETS.has_shaped(text)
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
                    if is_secret_name(&key) && !field.is_null() && !field.is_boolean() {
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
                    let names_secret = item
                        .as_str()
                        .is_some_and(|word| word.starts_with('-') && is_secret_name(word));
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

#[cfg(test)]
mod tests;
