//! How a client reaches a server, as far as its log says.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Mask, Redactable, Text, cause::pattern};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// With its arguments, where they were logged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Text>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub http: bool,
}

impl Launch {
    /// Adds a word to the command.
    pub fn push(&mut self, word: &str) {
        // Quoted as a shell would have it, so that the mask sees where a value ends.
        let name = pattern!(r"^[\w-]+=").find(word).map_or("", |name| name.as_str());
        let quote = match () {
            () if !word.is_empty() && !word.contains(' ') => "",
            () if word.contains('"') => "'",
            () => "\"",
        };
        let before = self.command.as_deref().map_or(String::new(), |words| format!("{words} "));
        self.command = Some(format!("{before}{name}{quote}{}{quote}", &word[name.len()..]).into());
    }

    /// Takes in a client's name for the transport.
    pub fn set_transport(&mut self, name: &str) {
        let name = name.to_ascii_lowercase();
        self.http = name.contains("http") || name == "sse" || name == "remote";
    }
}

impl Redactable for Launch {
    /// As text, and then word by word, since all of the word after a flag such as `--token` is secret.
    fn redact(&mut self, mask: &dyn Mask) {
        let Self { command: Some(command), http: _ } = self else { return };
        command.redact(mask);
        let words = pattern!(r#"(?:"[^"]*"|'[^']*'|\S)+"#).find_iter(command);
        let mut words: Value = words.map(|word| word.as_str()).collect();
        mask.value(&mut words);
        let words = words.as_array().into_iter().flatten().filter_map(Value::as_str);
        *command = words.collect::<Vec<_>>().join(" ").into();
    }
}
