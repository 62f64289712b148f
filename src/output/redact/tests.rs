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

#[test]
fn secrets_are_masked_and_the_rest_is_kept() {
    check(
        Profile::Local,
        &[
            ("401 for key sk-EXAMPLEEXAMPLEEXAMPLE00, giving up", "401 for key █, giving up"),
            ("ghp_EXAMPLEEXAMPLEEXAMPLE00 and AKIAEXAMPLEEXAMPLE00", "█ and █"),
            ("slack clipped xoxb-0000-EXAMPLE-0000 no", "slack clipped █ no"),
            ("jwt eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln expired", "jwt █ expired"),
            ("Authorization: Bearer abc123 was refused", "Authorization: Bearer █ was refused"),
            ("Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic █"),
            ("sent bearer a1b2c3d4e5f6.", "sent bearer █."),
            (
                "postgres://app:p@ss:w0rd@db:5432/shop is down",
                "postgres://app:█@db:5432/shop is down",
            ),
            ("password=hunter2&user=bo", "password=█&user=bo"),
            ("password: hunter, retrying", "password: █, retrying"),
            ("Server=db;Pwd=a&b;Uid=bo", "Server=db;Pwd=█;Uid=bo"),
            (r#"{"clientSecret": "two words", "n": 1}"#, r#"{"clientSecret": "█", "n": 1}"#),
            (r#"body "{\"api_key\":\"abc\"}""#, r#"body "{\"api_key\":\"█\"}""#),
            ("{'x-api-key': 'abc'}", "{'x-api-key': '█'}"),
            ("AWS_SECRET_ACCESS_KEY=abc/def run", "AWS_SECRET_ACCESS_KEY=█ run"),
            ("bad token: password=abc", "bad token: █"),
            ("args [ '--api-key', 'k3y' ] --token t0k", "args [ '--api-key', '█' ] --token █"),
            ("postgres://app:Xy/9z+Q==@db/shop", "postgres://app:█@db/shop"),
            ("jdbc:oracle:thin:scott/t1ger@//db:1521/x", "jdbc:oracle:thin:scott/█@//db:1521/x"),
            ("Server=db;Password=two words;Uid=bo", "Server=db;Password=█;Uid=bo"),
            ("curl -u bo:pw1 x; mysql -ubo -ppw1 x", "curl -u bo:█ x; mysql -ubo -p█ x"),
            (r#"Authorization: Digest username="bo", response="6629""#, "Authorization: Digest █"),
            ("CREATE USER bo IDENTIFIED BY pw1;", "CREATE USER bo IDENTIFIED BY █;"),
            ("[(b'x-api-key', b'abc'), ('a', 'b')]", "[(b'x-api-key', b'█'), ('a', 'b')]"),
            (r#"{"name":"DB_PASSWORD","value":"pw1"}"#, r#"{"name":"DB_PASSWORD","value":"█"}"#),
            ("<password>pw1</password> token%3Dabc%26x", "<password>█</password> token%3D█%26x"),
            (r#"{"api_keys": ["a", "b"], "auth": "c"}"#, r#"{"api_keys": █, "auth": "█"}"#),
            (r#"{"credentials": {"key": "a"}, "n": 1}"#, r#"{"credentials": █, "n": 1}"#),
            (r#"{\\\"password\\\":\\\"pw1\\\"}"#, r#"{\\\"password\\\":\\\"█\\\"}"#),
            ("password=SecretStr('pw1') MAPS_KEY=abc", "password=SecretStr('█') MAPS_KEY=█"),
            ("Authorization: Bot abc.def refused", "Authorization: Bot █ refused"),
            ("Cookie: a=b; c=d then", "Cookie: █ then"),
            ("-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY----- bad", "█ bad"),
            ("read -----BEGIN PRIVATE KEY-----\nMIIB", "read █"),
            ("MIIB\nAAAA\n-----END PRIVATE KEY-----\nbye", "█\nbye"),
        ],
    );
}

#[test]
fn ordinary_text_survives() {
    let texts = [
        "at 09:00:00 TASK-0174 needs version 1.2.3.4 of mcp 1.16.0",
        "task-assignment-diagnostics-v2 used max_tokens=500 tokens: 12",
        "rejected (401): no bearer token. Bearer authentication is on",
        "Invalid token: expired",
        "Failed to refresh token: 401 Unauthorized",
        "Error loading credentials: [Errno 2] in /etc/passwd: No such file",
        "password: must be longer; Unexpected token: '}'",
        "task-sk-implement-login-page-v2 at http://localhost:3000/a?b=@c",
        "Oracle 19.3.0.0 and react@18.2.0.tgz",
        "Unexpected token 'W', \"Warming\"... is not valid JSON",
        "std::fs::read at 2026-05-26T21:44:25.445770+00:00 in @scope/pkg@1.2.3",
        "GET https://example.com:8443/home/page",
    ];
    check(Profile::Share, &texts.map(|text| (text, text)));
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
