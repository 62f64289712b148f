//! Formats as data. One engine reads the definitions that are built in, written by users, or inferred.
//!
//! `spec` is the TOML, and `compile` turns it into a [`Definition`], which finds a line's fields and
//! the rule that fits them. `reader` makes calls and servers' lives of that.

mod beside;
pub(super) mod builtin;
mod calls;
mod compile;
mod definition;
mod infer;
mod keys;
mod logfmt;
mod reader;
mod servers;
mod spec;
mod statement;
mod suggest;
#[cfg(test)]
mod tests;
mod values;
mod words;

use std::sync::OnceLock;

use parking_lot::RwLock;

pub(super) use beside::with_gateway;
pub use compile::Mistake;
use definition::Definition;
pub(super) use infer::infer;
pub use infer::inferred;
pub use suggest::{Suggestion, suggest};

use super::{Format, Grouping, Matching, Vantage};
use spec::Syntax;

const ONE_SIDED: &str = "A log was not seen to hold both successes and failures, so its calls give no rate. \
     Successes are often logged at debug level. `mcplog record` sees every call.";

/// The user's own formats. Like the built-in ones, they last as long as the process.
static OWN: RwLock<Vec<&'static Format>> = RwLock::new(Vec::new());

/// A definition's TOML, which is compiled when it is first needed.
pub struct Defined {
    text: &'static str,
    compiled: OnceLock<Definition>,
}

impl Defined {
    const fn new(text: &'static str) -> Self {
        Self { text, compiled: OnceLock::new() }
    }

    fn load(text: String) -> Result<&'static Self, Mistake> {
        let compiled = compile::compile(&text)?.into();
        Ok(Box::leak(Box::new(Self { text: text.leak(), compiled })))
    }

    #[inline]
    pub(super) fn get(&self) -> &Definition {
        self.compiled
            .get_or_init(|| compile::compile(self.text).expect("built-in definitions are tested"))
    }

    fn format(&'static self, name: &'static str) -> Format {
        let spec = &self.get().spec;
        let vantage = if spec.client.is_some() { Vantage::Client } else { Vantage::Server };
        Format {
            json: spec.syntax == Syntax::Json,
            client: spec.client.as_deref(),
            caveat: spec.caveat.as_deref().or(Some(ONE_SIDED)),
            skippable_when_old: !self.get().shows_life,
            matching: Matching::new(name, vantage),
            ..Format::defined(name, self, |_| true)
        }
    }
}

impl std::fmt::Debug for Defined {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.text)
    }
}

impl Format {
    /// The definition is asked only about samples that pass `may_be`.
    const fn defined(
        name: &'static str,
        definition: &'static Defined,
        may_be: fn(&super::Sample) -> bool,
    ) -> Self {
        Self {
            definition: Some(definition),
            grouping: Grouping::Rotations,
            ..Self::new::<reader::Process>(name, may_be)
        }
    }
}

/// Adds a format of the user's, after checking its samples. It is tried before the built-in ones, and
/// replaces an earlier one of the same name.
pub fn define(text: String, default_name: &str) -> Result<&'static Format, Mistake> {
    let defined = Defined::load(text)?;
    let spec = &defined.get().spec;
    let name: &'static str = spec.name.as_deref().unwrap_or(default_name).to_owned().leak();
    if spec.rules.iter().all(|rule| rule.samples.is_empty()) {
        let message = "no [[line]] has `samples`; copy a line of the log into one".into();
        return Err(Mistake { line: 1, message });
    } else if super::built_in().any(|format| format.name == name) {
        let message = format!("'{name}' is the name of a built-in format; set another `name`");
        return Err(Mistake { line: compile::line_of(defined.text, None, "name"), message });
    }
    let format = &*Box::leak(Box::new(defined.format(name)));
    let mut own = OWN.write();
    own.retain(|earlier| earlier.name != name);
    own.push(format);
    Ok(format)
}

pub(super) fn own() -> Vec<&'static Format> {
    OWN.read().clone()
}
