//! Edits a server's entry in JSON or TOML, keeping the comments, order and layout of everything else.

use anyhow::{Context, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstRootNode},
};
use serde::Deserialize;
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

#[derive(Deserialize)]
pub struct Launch {
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
}

pub struct Settings {
    syntax: Syntax,
    /// What it said when it was read.
    original: Value,
}

enum Syntax {
    Json(CstRootNode),
    Toml(Box<DocumentMut>),
}

const MISSHAPEN: &str = "its list of servers does not have the usual shape";

impl Syntax {
    fn value(&self) -> Value {
        match self {
            Self::Json(root) => root.to_serde_value().unwrap_or_default(),
            Self::Toml(document) => {
                toml_edit::de::from_document((**document).clone()).unwrap_or_default()
            }
        }
    }
}

impl Settings {
    pub fn parse(text: &str, is_toml: bool) -> Result<Self> {
        let syntax = if is_toml {
            // The parser's full message quotes the line, which may hold a key.
            let parsed = text
                .parse()
                .map_err(|error: toml_edit::TomlError| anyhow::anyhow!("{}", error.message()));
            Syntax::Toml(Box::new(parsed.context("it is not valid TOML")?))
        } else {
            // JSON with comments and nothing looser, since the client must read it too.
            let options = ParseOptions {
                allow_comments: true,
                allow_trailing_commas: true,
                allow_loose_object_property_names: false,
                allow_missing_commas: false,
                allow_single_quoted_strings: false,
                allow_hexadecimal_numbers: false,
                allow_unary_plus_numbers: false,
                allow_bare_decimal_point_numbers: false,
                allow_non_finite_numbers: false,
                allow_extended_string_escapes: false,
            };
            Syntax::Json(CstRootNode::parse(text, &options).context("it is not valid JSON")?)
        };
        Ok(Self { original: syntax.value(), syntax })
    }

    pub fn names(&self, path: &[&str]) -> Vec<&str> {
        path.iter()
            .fold(&self.original, |value, key| &value[key])
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str())
            .collect()
    }

    pub fn launch(&self, entry: &[&str]) -> Option<Launch> {
        Launch::deserialize(entry.iter().fold(&self.original, |value, key| &value[key])).ok()
    }

    /// Sets an entry's command, and puts `added` in place of its first `removed` arguments.
    pub fn edit(
        &mut self,
        entry: &[&str],
        command: &str,
        removed: usize,
        added: &[String],
        typed: bool,
    ) -> Result<()> {
        match &mut self.syntax {
            Syntax::Json(root) => {
                let root = root.object_value_or_create();
                let entry = entry
                    .iter()
                    .fold(root, |object, key| object?.object_value_or_create(key))
                    .context(MISSHAPEN)?;
                for (key, value) in
                    typed.then_some(("type", "stdio")).into_iter().chain([("command", command)])
                {
                    match entry.get(key) {
                        Some(known) => known.set_value(value.into()),
                        None => drop(entry.append(key, value.into())),
                    }
                }
                let args = entry.array_value_or_create("args").context(MISSHAPEN)?;
                let space = || args.children().get(1)?.as_whitespace();
                let was_tight = space().is_none();
                args.elements().into_iter().take(removed).for_each(|word| word.remove());
                // Removing the first word leaves the space that followed it.
                space().filter(|_| was_tight).into_iter().for_each(|space| space.remove());
                added.iter().enumerate().for_each(|(at, word)| {
                    drop(args.insert(at, CstInputValue::String(word.clone())))
                });
            }
            Syntax::Toml(document) => {
                let mut table: &mut dyn TableLike = document.as_table_mut();
                for key in entry {
                    let mut new = Table::new();
                    new.set_implicit(true);
                    table = table
                        .entry(key)
                        .or_insert(Item::Table(new))
                        .as_table_like_mut()
                        .context(MISSHAPEN)?;
                }
                let value = table
                    .entry("command")
                    .or_insert(command.into())
                    .as_value_mut()
                    .context(MISSHAPEN)?;
                let comments = value.decor().clone();
                *value = command.into();
                *value.decor_mut() = comments;
                let args = table
                    .entry("args")
                    .or_insert(Array::new().into())
                    .as_array_mut()
                    .context(MISSHAPEN)?;
                (0..removed.min(args.len())).for_each(|_| drop(args.remove(0)));
                added.iter().enumerate().for_each(|(at, word)| args.insert(at, word));
                if !args.to_string().contains('\n') {
                    args.fmt();
                }
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, container: &str, name: &str) {
        match &mut self.syntax {
            Syntax::Json(root) => root
                .object_value()
                .and_then(|root| root.object_value(container)?.get(name))
                .into_iter()
                .for_each(|entry| entry.remove()),
            Syntax::Toml(document) => drop(
                document
                    .get_mut(container)
                    .and_then(Item::as_table_like_mut)
                    .map(|servers| servers.remove(name)),
            ),
        }
    }

    /// The new text, with the line ends of the `old`. `None` if it says the same as that.
    pub fn changed_text(&self, old: &str) -> Option<String> {
        (self.syntax.value() != self.original).then(|| match &self.syntax {
            Syntax::Json(root) => root.to_string(),
            Syntax::Toml(document) if old.contains("\r\n") => {
                document.to_string().replace("\r\n", "\n").replace('\n', "\r\n")
            }
            Syntax::Toml(document) => document.to_string(),
        })
    }
}
