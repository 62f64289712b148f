use serde_json::json;

use super::*;

fn check(profile: Profile, cases: &[(&str, &str)]) {
    let redactor = Redactor::new(profile, Vec::new());
    for (text, expected) in cases {
        let expected = expected.replace('█', MASK);
        assert_eq!(redactor.sentence(*text), expected);
        assert_eq!(redactor.sentence(expected.as_str()), expected, "masking twice changes nothing");
    }
}

/// A line of a list in `lists/`, and the secrets in it, which stand between `«` and `»`.
/// There `#8` stands for eight random letters and digits, `%8` for hexadecimal ones and `^8` for capitals.
fn sample(line: &str, random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let (line, run) = (
        line.replace(r"\n", "\n").replace(r"\e", "\x1b"),
        Regex::new(r"([#%^])(\d\d?)(\b|[^A-D]|AA|Q)").unwrap(),
    );
    let mut expand = |found: &regex::Captures| {
        let mut one = || match &found[1] {
            "#" => random.alphanumeric(),
            "%" => random.digit(16),
            _ => random.alphanumeric().to_ascii_uppercase(),
        };
        (0..found[2].parse().unwrap()).map(|_: u8| one()).collect::<String>() + &found[3]
    };
    let (mut text, mut secrets) = (String::new(), Vec::new());
    for (at, part) in line.split(['«', '»']).enumerate() {
        let part = if at % 2 == 1 { run.replace_all(part, &mut expand) } else { part.into() };
        text += &part;
        secrets.extend((at % 2 == 1).then(|| part.into()));
    }
    (text, secrets)
}

/// The lines of a list that are masked wrongly, out of how many. A secret is wrong if five of its
/// characters in a row are left, or if nothing else is. Each line is tried with several values.
fn mistakes(list: &str) -> (Vec<String>, usize) {
    let path = format!("{}/src/output/redact/lists/{list}.txt", env!("CARGO_MANIFEST_DIR"));
    let (list, redactor) =
        (std::fs::read_to_string(path).unwrap(), Redactor::new(Profile::Local, Vec::new()));
    let mut random = fastrand::Rng::with_seed(1);
    let mut mistake = |line| {
        let (text, secrets) = sample(line, &mut random);
        let masked = redactor.sentence(&text);
        let harmless: String = line.split(['«', '»']).step_by(2).collect();
        let is_left = |piece: &[u8]| {
            str::from_utf8(piece).is_ok_and(|it| {
                !it.contains(char::is_whitespace) && masked.contains(it) && !harmless.contains(it)
            })
        };
        let leaks = secrets
            .iter()
            .any(|secret| secret.as_bytes().windows(secret.len().min(5)).any(is_left));
        let is_wrong = if secrets.is_empty() { masked != text } else { leaks || masked == MASK };
        (is_wrong || redactor.sentence(&masked) != masked).then_some(masked)
    };
    (
        list.lines().filter_map(|line| (0..5).find_map(|_| mistake(line))).collect(),
        list.lines().count(),
    )
}

#[test]
fn every_known_shape_and_every_line_that_the_rules_were_tuned_on_is_right() {
    let wrong: Vec<_> = ["shapes", "secret-tuning", "harmless-tuning"]
        .iter()
        .flat_map(|list| mistakes(list).0)
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// `cargo test held_out -- --nocapture` prints the rates in the manual.
#[test]
fn held_out_lines_are_right_nineteen_times_in_twenty() {
    let rates = ["secret-held-out", "harmless-held-out"].map(|list| {
        let (wrong, all) = mistakes(list);
        println!("{list}: {} of {all}", all - wrong.len());
        1.0 - wrong.len() as f64 / all as f64
    });
    assert!(rates.iter().all(|&rate| rate >= 0.95), "{rates:?}");
}

#[test]
fn only_the_secret_is_masked() {
    check(
        Profile::Local,
        &[
            ("Authorization: Bearer abc123 was refused", "Authorization: Bearer █ was refused"),
            (
                "postgres://app:p@ss:w0rd@db:5432/shop is down",
                "postgres://app:█@db:5432/shop is down",
            ),
            ("password=hunter2&user=bo", "password=█&user=bo"),
            (r#"{"clientSecret": "two words", "n": 1}"#, r#"{"clientSecret": "█", "n": 1}"#),
            ("args [ '--api-key', 'k3y' ] --token t0k", "args [ '--api-key', '█' ] --token █"),
            ("curl -u bo:pw1 x; mysql -ubo -ppw1 x", "curl -u bo:█ x; mysql -ubo -p█ x"),
            ("CREATE USER bo IDENTIFIED BY pw1;", "CREATE USER bo IDENTIFIED BY █;"),
            ("<password>pw1</password> token%3Dabc%26x", "<password>█</password> token%3D█%26x"),
            ("Cookie: a=b; c=d then", "Cookie: █ then"),
            ("read -----BEGIN PRIVATE KEY-----\nMIIB", "read █"),
            ("MIIB\nAAAA\n-----END PRIVATE KEY-----\nbye", "█\nbye"),
        ],
    );
}

#[test]
fn the_last_scan_finds_what_has_no_name_and_no_known_shape() {
    let text = "upstream said q7vK2mXw9Lp3Hh31 for req_011CRmd8sPq2vT7x at 9fceb02d0ae598e95dc970b7 in ResourceNotFoundException";
    assert_eq!(Redactor::new(Profile::Local, Vec::new()).sentence(text), text);
    let mut found = BTreeSet::new();
    scan::suspects(&json!({"error": text}), "", &mut found);
    assert_eq!(Vec::from_iter(found), ["q7vK2mXw9Lp3Hh31"]);
}

proptest::proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn no_text_makes_the_mask_panic(text in r#"(password|token|auth|-u |Bearer |://|@|[:= "'\[\]{}(),é│\n\\]|\x1b\[1m|\n {12}|a1B2c3D4){0,14}"#) {
        let masked = Redactor::new(Profile::Share, Vec::new()).sentence(&text);
        proptest::prop_assert!(masked == text || masked.contains('['));
    }
}

#[test]
fn sharing_also_masks_people_and_machines() {
    check(
        Profile::Share,
        &[
            ("mail bo@example.com from 10.1.2.3:80", "mail [EMAIL] from [IP]:80"),
            (
                "connect [2001:db8::1]:443 or fe80::1: refused",
                "connect [[IP]]:443 or [IP]: refused",
            ),
            ("File \"/home/bo/app.py\" and /Users/bo", "File \"~/app.py\" and ~"),
            (r"C:\Users\Bo Lind\app.py", r"~\app.py"),
            ("projects/-Users-bo-shop/a.jsonl", "projects/-Users-~-shop/a.jsonl"),
        ],
    );
    check(Profile::Local, &[("bo@example.com at 10.1.2.3", "bo@example.com at 10.1.2.3")]);
}

#[test]
fn values_are_masked_by_the_names_they_go_under() {
    let value = json!({"X-Api-Key": 7, "nested": {"authToken": ["a"], "tokens": 3}, "argv": ["--password", "x", "y"]});
    assert_eq!(
        *Redactor::new(Profile::Local, Vec::new()).apply(value),
        json!({"X-Api-Key": MASK, "nested": {"authToken": MASK, "tokens": 3}, "argv": ["--password", MASK, "y"]})
    );
}
