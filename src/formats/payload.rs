//! The JSON in a line of any log, for showing that line.

use serde_json::Value;

use crate::json::Json;

/// Top-level fields that say what a line is, and hold nothing that a user or an agent gave.
const PLAIN_FIELDS: [&str; 16] = [
    "timestamp",
    "time",
    "ts",
    "level",
    "type",
    "event",
    "event_type",
    "conversation_type",
    "worker_id",
    "thought",
    "method",
    "id",
    "tool",
    "tool_name",
    "outcome",
    "debug",
];

/// The JSON object in a line, which may follow a stamp and other words.
fn split(line: &str) -> Option<(&str, Json<'_>)> {
    let start = line.find('{')?;
    Some((&line[..start], Json::leading(&line.as_bytes()[start..]).unwrap_or_default()))
}

/// The response or the error object, wherever writers commonly put it.
pub fn response(line: &str) -> Option<Value> {
    let (_, line) = split(line)?;
    let holders = [line.get("context"), line.get("details"), line.get("payload"), line];
    let fields = holders
        .into_iter()
        .flat_map(|it| it.object().pick(["response", "result", "toolUseResult"]));
    let mut found = fields.chain([line.get("error")]);
    found.find(|it| it.exists() && (it.is_object() || it.is_array())).map(Json::to_value)
}

/// A line with no more of its payload than says what sort of line it is.
pub fn without_values(line: &str) -> String {
    let Some((words, object)) = split(line) else { return line.into() };
    let object = object.object();
    let fields = object.members().filter_map(|(key, value)| {
        let is_plain = !value.is_object() && !value.is_array();
        let key = key.str().filter(|key| is_plain && PLAIN_FIELDS.contains(&&**key))?;
        let text = value.str().unwrap_or_else(|| String::from_utf8_lossy(value.raw()));
        Some(format!("{key}: {}", text.split('{').next().unwrap_or_default()))
    });
    format!("{words}{{{}}}", fields.chain(["…".into()]).collect::<Vec<_>>().join(", "))
}
