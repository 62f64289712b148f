use proptest::prelude::*;

use super::{
    compile::compile,
    logfmt::pairs,
    spec::Unit,
    values::{ERROR, TOOL, Value, Values},
    words,
};

#[test]
fn built_in_definitions_have_a_sample_for_each_line_and_agree_with_their_formats() {
    let formats: Vec<_> = crate::formats::built_in().filter(|it| it.definition.is_some()).collect();
    assert_eq!(formats.len(), 9);
    for format in formats {
        let definition = compile(format.definition.unwrap().text)
            .unwrap_or_else(|mistake| panic!("{}: {mistake:?}", format.name));
        assert!(definition.spec.rules.iter().all(|it| !it.samples.is_empty()), "{}", format.name);
        assert!(definition.spec.client.is_none_or(|it| format.client == Some(&it)));
    }
}

#[test]
fn durations_are_read_in_the_unit_that_they_name() {
    let millis = |text: &str| Value::Plain(text.as_bytes()).duration(None).map(|it| it.get());
    for (text, expected) in
        [("812.4µs", 0.8124), ("1m2.5s", 62_500.0), ("10.1234567891 ms", 10.123457), ("2s", 2e3)]
    {
        assert_eq!(millis(text), Some(expected), "{text}");
    }
    assert_eq!(["12", "-1ms", "soon", "NaN", "1e999s"].map(millis), [None; 5]);
    assert_eq!(Value::Plain(b"1.5").duration(Some(Unit::S)).unwrap().get(), 1500.0);
}

#[test]
fn only_the_loggers_own_words_count() {
    for (message, tool, expected) in [
        ("Calling tool cancel-failed-job", "cancel-failed-job", "calling tool"),
        ("toolCallFailed", "", "tool call failed"),
        ("app: Tool completed: 3 errors found", "", "app tool completed"),
        ("tool call done without error", "", "tool call done without"),
        ("tool call with args {\"status\":\"failed\"}", "", "tool call"),
    ] {
        let words: Vec<_> = words::of_message(message.as_bytes(), tool.as_bytes()).collect();
        assert_eq!(words.join(" "), expected);
    }
}

fn read_pairs(line: &[u8]) -> (String, Vec<(String, String)>) {
    let (text, mut found) = (|bytes| String::from_utf8_lossy(bytes).into_owned(), Vec::new());
    let lead =
        pairs(line, |key| key == b"error", |key, it| found.push((text(key), it.text().into())));
    (text(lead), found)
}

#[test]
fn a_bare_error_runs_up_to_the_next_key() {
    let (lead, found) =
        read_pairs(b"call done a= error=no such page args={\"b\": \"c=d\"} e='f g'");
    let found: Vec<_> = found.iter().map(|(key, value)| format!("{key}:{value}")).collect();
    assert_eq!(lead, "call done ");
    assert_eq!(found, ["a:", "error:no such page", "args:{\"b\": \"c=d\"}", "e:f g"]);
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn logfmt_pairs_read_back(written in prop::collection::vec(("[a-d][a-z_.]{0,6}", ".{0,12}"), 0..6)) {
        let pair = |(key, value): &(String, String)| match value.chars().all(char::is_alphanumeric) {
            true => format!("{key}={value}"),
            false => format!("{key}={}", serde_json::json!(value)),
        };
        let line = written.iter().map(pair).collect::<Vec<_>>().join(" ");
        prop_assert_eq!(read_pairs(line.as_bytes()).1, written);
    }

    #[test]
    fn a_path_is_found_however_it_is_nested(nests: [bool; 3], name in "[a-m]{1,9}") {
        let definition = compile("syntax = 'json'\nline = []\nfields = { tool = 'a.b.c.d', error = 'a.d' }").unwrap();
        let (mut key, mut value) = ("d".to_owned(), serde_json::json!(name));
        for (part, nests) in ["c", "b", "a"].into_iter().zip(nests) {
            (key, value) = match nests {
                true => (part.into(), serde_json::json!({key: value, "other": {"d": 1}})),
                false => (format!("{part}.{key}"), value),
            };
        }
        let (line, mut values) = (serde_json::json!({key: value}).to_string(), Values::default());
        definition.pick(line.as_bytes(), &mut values);
        prop_assert_eq!((values.bytes(TOOL), values.bytes(ERROR)), (name.as_bytes(), &b""[..]));
    }

    #[test]
    fn any_text_is_drafted_from_or_refused(
        lines in prop::collection::vec(r#"(tool|Tool |=|"|'|\\|\{"|\}|: | |é|x_y|failed|status|ok|5ms|msg|,){0,14}"#, 0..5)
    ) {
        let head = lines.join("\n");
        if let super::Suggestion::Definition(text) = super::suggest("log".as_ref(), head.as_bytes(), &|it| it.into()) {
            prop_assert!(compile(&text).is_ok(), "{}", text);
        }
    }

    #[test]
    fn a_damaged_definition_is_refused_with_one_of_its_lines(at: prop::sample::Index, piece in ".{0,3}") {
        let mut text = super::builtin::OPENCODE.definition.unwrap().text.to_owned();
        let at = at.index(text.len());
        text.replace_range(at..=at, &piece);
        if let Err(mistake) = compile(&text) {
            prop_assert!((1..=text.lines().count() + 1).contains(&mistake.line));
        }
    }
}
