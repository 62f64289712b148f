//! Secrets that are known by their shape, or by their place in a URL, a command or a statement.

use std::{ops::Range, sync::LazyLock};

use super::{
    named::{self, GAP},
    rules::{Found, Rule, Rules, whole},
    words::{is_message, is_mixed, looks_random},
};

/// How issuers begin their tokens. Twenty or more characters that look random follow.
const PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "gldt-",
    "glptt-",
    "xoxa-",
    "xoxb-",
    "xoxc-",
    "xoxd-",
    "xoxe-",
    "xoxp-",
    "xoxr-",
    "xoxs-",
    "xapp-",
    "AIza",
    "ya29.",
    "GOCSPX-",
    "1//0",
    "SG.",
    "npm_",
    "pypi-Ag",
    "hf_",
    "gsk_",
    "r8_",
    "xai-",
    "pplx-",
    "tvly-",
    "dop_v1_",
    "doo_v1_",
    "lin_api_",
    "ntn_",
    "secret_",
    "shpat_",
    "shpss_",
    "shpca_",
    "sbp_",
    "figd_",
    "sntrys_",
    "sntryu_",
    "glsa_",
    "glc_",
    "hvs.",
    "hvb.",
    "dapi",
    "dckr_pat_",
    "ATATT3",
    "PMAK-",
    "NRAK-",
    "sq0atp-",
    "sq0csp-",
    "tskey-",
    "pscale_tkn_",
    "pscale_pw_",
    "dp.pt.",
    "dp.st.",
    "lsv2_",
    "sb_secret_",
    "AGE-SECRET-KEY-",
    "nvapi-",
    "pcsk_",
    "rubygems_",
    "xkeysib-",
];

/// A prefix can also begin a name, as in `sk-implement-login-page`.
fn issued(found: &Found) -> Option<Range<usize>> {
    let token = found.target().trim_end_matches('.');
    let has_long_run = token.split(['-', '_', '.', '/', '=']).any(|run| {
        run.len() >= 16
            && (looks_random(run) || run.contains(|c: char| c.is_ascii_digit()) || run.len() >= 20)
    });
    let is_unmistakable =
        ["xox", "xapp-", "sk_", "rk_", "gh", "github_pat_", "glpat-", "AIza", "ya29."]
            .iter()
            .any(|start| token.starts_with(start));
    (has_long_run || is_unmistakable || token.len() >= 24 && is_mixed(token) && looks_random(token))
        .then(|| found.range().start..found.range().start + token.len())
}

/// In `host:3000?mail=a@b`, what follows the colon is a port and a query.
fn unless_port(found: &Found) -> Option<Range<usize>> {
    let rest = found.target().trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port =
        (1..=5).contains(&(found.target().len() - rest.len())) && rest.starts_with(['/', '?', '#']);
    (!is_port).then(|| found.range())
}

fn unless_message(found: &Found) -> Option<Range<usize>> {
    (!is_message(found.target())).then(|| found.range())
}

fn if_random(found: &Found) -> Option<Range<usize>> {
    looks_random(found.target()).then(|| found.range())
}

/// `-u 1000:1000` and `-u root:root` name a user and a group.
fn unless_group(found: &Found) -> Option<Range<usize>> {
    let is_group = found.target().bytes().all(|byte| byte.is_ascii_digit())
        && found.group(1).starts_with(|c: char| c.is_ascii_digit());
    unless_message(found).filter(|_| !is_group)
}

pub static SECRETS: LazyLock<Rules> = LazyLock::new(|| {
    const KEY: &str = "[A-Z ]*PRIVATE KEY[A-Z ]*-----";
    const WORD: &str = r#"(?:\\*"([^"\n]+?)\\*"|'([^'\n]+)'|([^\s"'-][^\s"']*))"#;
    let prefixes: Vec<_> = PREFIXES.iter().map(|prefix| regex::escape(prefix)).collect();
    // A flag of these programs, anywhere on their line.
    let flag =
        |programs: &str, flag: &str| format!(r#"\b(?:{programs})\b[^\n|;&]*?[\s"']{flag}{WORD}"#);
    let login = format!(r"(?:docker|podman|registry|az|oc|cf|skopeo|oras){GAP}[\x22']?login");
    let mut rules = vec![
        Rule::new(
            &["private key"],
            format!(r"-----BEGIN {KEY}(?s:.*?)(?:-----END {KEY}|\z)"),
            whole,
        ),
        // The start of a key can have been lost with the older lines of standard error.
        Rule::new(&["private key"], format!(r"(?m:^[A-Za-z0-9+/=]+\r?\n)+-----END {KEY}"), whole),
        Rule::new(
            PREFIXES,
            format!(
                r"(?:^|[^A-Za-z0-9]|\\[nt]|%3D|%20)((?:{})[\w.+/=-]{{10,}})",
                prefixes.join("|")
            ),
            issued,
        ),
        Rule::new(
            &["akia", "asia", "eyj", "$2"],
            r"(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{4,}\.[\w-]{4,}\.[\w-]*|\$2[aby]\$\d\d\$[\w./]{53}",
            whole,
        ),
        // Airtable, Mailgun, Twilio and Microsoft Entra.
        Rule::new(
            &["pat", "key-", "sk", "q~"],
            r"\b(?:pat\w{14}\.[0-9a-f]{64}|key-[0-9a-f]{32}|SK[0-9a-f]{32})\b|[\w~.]{3,4}Q~[\w~.-]{31,34}",
            whole,
        ),
        Rule::new(
            &["/bot", "hooks"],
            r"/bot(\d{6,}:[\w-]{30,})|(?:hooks\.[\w.]+/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{8,})",
            whole,
        ),
        Rule::new(&["@"], r#"://[^\s/:@\["']*:([^\s"]+)@|://([\w-]{16,})@"#, unless_port),
        Rule::new(
            &["@"],
            r#"[\w.-]+:([^\s"']+)@(?:tcp|unix)\(|(?:jdbc:oracle:\w+:|sqlplus +(?:-\w+ +)*)[^\s/@]+/(\S+?)@"#,
            whole,
        ),
        Rule::new(
            &["password=", "pwd="],
            r#"(?i:; ?(?:password|pwd))=([^;"'\n{]+);"#,
            unless_message,
        ),
        Rule::new(&["code="], r"[?&]code=([\w.~%/+=-]{20,})", if_random),
        Rule::new(
            &["bearer", "basic"],
            r"(?i:\bbearer) +([\w.~+/=-]{7,}[\w=])|\bBasic +([A-Za-z0-9+/]{12,}={0,2})",
            if_random,
        ),
        Rule::new(
            &["cookie", "-b"],
            format!(
                r#"(?:(?i:\bcookie)\\*["']?: *|\s-b{GAP}|--cookie{GAP})\\*["']?([^\s=;"']+=[^\s;"']*(?:; *[^\s=;"']+=[^\s;"']*)*)"#
            ),
            whole,
        ),
        Rule::new(
            &["-u", "--proxy-user"],
            format!(
                r#"[\s"'](?:-[uU]|--user|--proxy-user)(?:=|{GAP})(?:\\*["']([^\s:%"']+)[:%]([^"'\n]+?)\\*["']|([^\s:%"']+)[:%]([^\s"']+))"#
            ),
            |found| {
                unless_group(found).filter(|_| {
                    !found.group(3).starts_with(|c: char| c.is_ascii_digit())
                        && !found.target().starts_with("//")
                })
            },
        ),
        Rule::new(&["mysql", "mariadb", "7z"], flag(r"mysql\w*|mariadb[\w-]*|7z", "-p"), |found| {
            whole(found).filter(|_| !found.target().starts_with(','))
        }),
        Rule::new(
            &["login", "sshpass", "mongo"],
            flag(&format!(r"{login}|sshpass|mongo\w*"), &format!("-p{GAP}")),
            unless_message,
        ),
        Rule::new(
            &["redis-cli", "valkey-cli"],
            flag("redis-cli|valkey-cli", &format!("-a{GAP}")),
            unless_message,
        ),
        Rule::new(
            &["sqlcmd", "zip", "mosquitto"],
            flag(r"sqlcmd|zip|unzip|mosquitto_\w+", &format!("-P{GAP}")),
            unless_message,
        ),
        Rule::new(&["ldap"], flag(r"ldap\w+", &format!("-w{GAP}")), unless_message),
        Rule::new(
            &["identified"],
            r#"(?i:identified (?:with \w+ )?by) +(?:'([^'\n]+)'|"([^"\n]+)"|([^\s;]+))"#,
            |found| {
                whole(found).filter(|_| found.group(0).contains("BY") || found.group(3).is_empty())
            },
        ),
        Rule::new(
            &["password"],
            r"(?i:password)\('([^'\n]+)'\)|\bmachine \S+ login \S+ password (\S+)",
            whole,
        ),
    ];
    rules.push(Rule::new(&["pdo"], r"PDO(?:->__construct)?\('[^']*', '[^']*', '([^']+)'", whole));
    rules.extend(named::rules());
    Rules::new(rules)
});
