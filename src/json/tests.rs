use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

/// Values whose strings are thick with the bytes that matter to the walk.
fn values() -> impl Strategy<Value = Value> {
    let text = r#"[\\"{}\[\]:, a\n注]{0,70}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 6, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

fn objects() -> impl Strategy<Value = Value> {
    prop::collection::vec(("[a-c]{1,2}", values()), 0..20).prop_map(Value::from_iter)
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn reading_agrees_with_serde_json(object in objects(), indented: bool) {
        let text = if indented { format!("{object:#}") } else { object.to_string() };
        let json = Json::new(text.as_bytes());
        prop_assert!(Object::parse(text.as_bytes()).is_some());
        prop_assert_eq!(&json.to_value(), &object);
        for key in ["a", "b", "cc"] {
            prop_assert_eq!(json.get(key).exists().then(|| json.get(key).to_value()), object.get(key).cloned());
        }
    }

    #[test]
    fn floats_are_read_as_the_standard_library_reads_them(text in r"-?[0-9]{0,17}(\.[0-9]{0,9}){0,2}(e[0-9])?") {
        prop_assert_eq!(Json::new(text.as_bytes()).float(), text.parse().ok());
    }

    #[test]
    fn a_remembered_name_is_the_one_that_was_written(names in prop::collection::vec(r"[an\\\n]{0,3}", 0..40)) {
        for name in names {
            let read = Json::new(Value::from(&*name).to_string().as_bytes()).name();
            prop_assert_eq!(read.unwrap_or_default(), name);
        }
    }

    #[test]
    fn a_cut_line_is_no_object_even_with_the_next_glued_on(object in objects(), next in objects(), at: prop::sample::Index) {
        let text = object.to_string().into_bytes();
        let cut = &text[..1 + at.index(text.len() - 1)];
        prop_assert!(Object::parse(cut).is_none());
        prop_assert!(Object::parse(&[cut, next.to_string().as_bytes()].concat()).is_none());
    }
}

#[test]
fn what_python_writes_is_read() {
    let line = Json::new(
        b"{\"load\": NaN, \"low\": -Infinity, \"cut\": \"a\\ud83d\", \"latin\": \"caf\xe9\"}",
    );
    assert_eq!(line.get("load").to_value(), json!("NaN"));
    assert!(line.get("cut").str().unwrap().starts_with("a\u{fffd}"));
    assert_eq!(line.get("latin").str().unwrap(), "caf\u{fffd}");
}

#[test]
fn depth_costs_no_stack() {
    let line =
        format!(r#"{{"deep":{}{},"after":1}}"#, "[".repeat(1_000_000), "]".repeat(1_000_000));
    assert_eq!(Json::new(line.as_bytes()).get("after").number(), Some(1));
}

#[test]
fn broken_punctuation_is_no_object() {
    for line in
        [r#"{not json}"#, r#"{"a":1,}"#, r#"{"a":1:2}"#, r#"{"a":1}{"b":2}"#, r#"{"a","b"}"#]
    {
        assert!(Object::parse(line.as_bytes()).is_none(), "{line}");
    }
}
