//! What secrets and personal details look like in text.

use std::{
    cell::Cell,
    hash::BuildHasher,
    net::Ipv6Addr,
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use regex::bytes::{Captures, Regex, RegexBuilder};

pub const MASK: &str = "[REDACTED]";

/// How the name of something secret ends, in any spelling. `tokens` is a count, and is not here.
const SECRET_NAME: &str = concat!(
    r"(?:(?i:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|credentials?|authorization|cookie|signature|[?&](?:sig|key)",
    r"|(?:api|access|auth|private|secret|signing|account|subscription|encryption|license|master)[_. -]?keys?)",
    r"|[A-Z0-9]_KEY)",
    r"(?i:[_-]?(?:key|value|hash|base|confirmation|prod|dev|test|\d))?",
);

/// Names that are too short to mean a secret anywhere but as a whole key.
const SECRET_KEY: &str = "(?i:auth|pass|jwt|bearer|secrets|passwords|cookies)";

/// Narrows the range that a pattern found in a text, or declines it.
type Refine = fn(&Captures, &[u8], Range<usize>) -> Option<Range<usize>>;

struct Rule {
    /// The first group that takes part is what gets masked; without any, the whole match.
    pattern: String,
    mask: &'static str,
    refine: Refine,
    compiled: OnceLock<Regex>,
}

fn rule(pattern: &str, mask: &'static str, refine: Refine) -> Rule {
    Rule { pattern: pattern.into(), mask, refine, compiled: OnceLock::new() }
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a fixed pattern")
}

/// Rules, and one pattern for all of them, since nearly all text matches none.
pub struct Rules {
    any: Regex,
    rules: Vec<Rule>,
    /// Seeded apart for each set of rules.
    hasher: foldhash::quality::RandomState,
}

impl Rules {
    fn new(rules: Vec<Rule>) -> Self {
        let patterns: Vec<_> = rules.iter().map(|rule| format!("(?:{})", rule.pattern)).collect();
        Self { any: compile(&patterns.join("|")), rules, hasher: Default::default() }
    }

    /// Logs repeat themselves, and hashing a text is many times quicker than matching it, so each
    /// thread remembers the hashes of some that were clean.
    #[inline]
    fn is_clean(&self, text: &str) -> bool {
        const SLOTS: usize = 8192;
        thread_local! {
            static CLEAN: [Cell<u64>; SLOTS] = const { [const { Cell::new(0) }; SLOTS] };
        }
        let hash = self.hasher.hash_one(text);
        CLEAN.with(|known| {
            let slot = &known[hash as usize % SLOTS];
            let is_clean = slot.get() == hash || !self.any.is_match(text.as_bytes());
            slot.set(if is_clean { hash } else { slot.get() });
            is_clean
        })
    }

    /// Whether `text` has a private key or a token, which the first rules look for.
    pub fn has_shaped(&self, text: &str) -> bool {
        self.rules.iter().take(3).any(|rule| rule.apply(text.as_bytes()) != text.as_bytes())
    }

    #[inline]
    pub fn mask(&self, text: &str) -> Option<String> {
        if self.is_clean(text) {
            return None;
        }
        let masked =
            self.rules.iter().fold(text.as_bytes().to_vec(), |text, rule| rule.apply(&text));
        (masked != text.as_bytes()).then(|| String::from_utf8_lossy(&masked).into())
    }
}

impl Rule {
    fn apply(&self, text: &[u8]) -> Vec<u8> {
        let pattern = self.compiled.get_or_init(|| compile(&self.pattern));
        let (mut masked, mut copied, mut from) = (Vec::new(), 0, 0);
        while let Some(found) = pattern.captures_at(text, from) {
            let whole = found.get_match();
            let target = found.iter().skip(1).flatten().next().unwrap_or(whole).range();
            let is_masked = text[target.start..].starts_with(MASK.as_bytes());
            from = match (self.refine)(&found, text, target.clone())
                .filter(|range| !range.is_empty() && !is_masked)
            {
                Some(range) => {
                    masked.extend([&text[copied..range.start], self.mask.as_bytes()].concat());
                    copied = range.end;
                    range.end
                }
                // What was declined as a value may itself be the name before a secret.
                None if target.start > whole.start() => target.start,
                None => whole.end(),
            };
        }
        masked.extend_from_slice(&text[copied..]);
        masked
    }
}

fn whole(_: &Captures, _: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    Some(range)
}

fn is_plain_word(text: &[u8]) -> bool {
    matches!(text, [first, rest @ ..] if first.is_ascii_alphabetic() && rest.len() < 15 && rest.iter().all(u8::is_ascii_lowercase))
}

/// "Bearer authentication failed" holds no secret.
fn unless_prose(_: &Captures, text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    Some(without_punctuation(text, range)).filter(|range| !is_plain_word(&text[range.clone()]))
}

fn without_punctuation(text: &[u8], mut range: Range<usize>) -> Range<usize> {
    range.end -=
        text[range.clone()].iter().rev().take_while(|byte| b",;.)}]\\".contains(byte)).count();
    range
}

/// The value after a secret's name. A bare one ends where the next `&name=` or `;name=` begins.
fn value(found: &Captures, text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    static NEXT_PAIR: LazyLock<Regex> = LazyLock::new(|| compile(r"[&;,][\w.-]+="));
    let lead = text[found.get_match().start()..range.start].to_ascii_lowercase();
    if text[..found.get_match().start()].ends_with(b"nexpected ") {
        return None;
    } else if matches!(lead.last(), Some(b'"' | b'\''))
        || matches!(text[range.clone()], [b'[', .., b']'] | [b'{', .., b'}'])
    {
        return Some(range);
    }
    let end =
        NEXT_PAIR.find(&text[range.clone()]).map_or(range.end, |next| range.start + next.start());
    let range = without_punctuation(text, range.start..end);
    let secret = &text[range.clone()];
    let is_no_secret = matches!(secret, b"null" | b"None" | b"undefined" | b"true" | b"false");
    (!is_no_secret && !is_sentence(&text[..found.get_match().start()], &lead, secret))
        .then_some(range)
}

/// Whether a name, its colon and the word after it are part of a sentence, as in `Invalid token:
/// expired` or `Could not read secret: permission denied`.
fn is_sentence(before: &[u8], lead: &[u8], word: &[u8]) -> bool {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"^(?i:[45]\d\d|\[errno|\W+|no|not|must|should|please|is|was|has|the|cannot|could|unable|failed|error|invalid",
            r"|missing|required|expired|unknown|permission|access|connection|file|timed|unauthorized|forbidden)$",
        ))
    });
    let is_noun = before.ends_with(b" ")
        && matches!(lead, b"token: " | b"credentials: " | b"authorization: " | b"signature: ");
    lead.ends_with(b": ") && (OPENING.is_match(word) || is_noun && is_plain_word(word))
}

/// In `host:3000?mail=a@b`, what follows the colon is a port and a query.
fn unless_port(_: &Captures, text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    let digits = text[range.clone()].iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits == 0 || digits > 5 || !b"/?#".contains(&text[range.start + digits])).then_some(range)
}

pub static SECRETS: LazyLock<Rules> = LazyLock::new(|| {
    const KEY: &str = "[A-Z ]*PRIVATE KEY[A-Z ]*-----";
    const TOKENS: [&str; 12] = [
        r"\b[sr]k_(?:live|test)_\w{10,}",
        r"\b(?:whsec|npm|hf|gsk|dop_v1|lin_api|ntn|shpat)_[A-Za-z0-9]{24,}",
        r"gh[pousr]_[A-Za-z0-9]{20,}",
        r"github_pat_\w{20,}",
        r"(?:glpat-|pypi-Ag|ya29\.|AIza)[\w-]{16,}",
        r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"SG\.[\w-]{16,}\.[\w-]{16,}",
        r"eyJ[\w-]{4,}\.[\w-]{4,}\.[\w-]*",
        r"(?:^|[^\w/-]|_|\\[nt])(sk-[\w-]{16,})|(sk-[\w-]*[A-Za-z0-9]{20}[\w-]*)",
        r"/bot(\d{6,}:[\w-]{30,})",
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]{8,})",
    ];
    let quoted =
        r#"(?:\w+\((?:\w+=)?)?(?:\\+"([^"]*?)\\+"|"((?:[^"\\\n]|\\.)*)"|b?'((?:[^'\\\n]|\\.)*)')"#;
    let nested = r#"(\[\s*\\*["'][^\]]*\]|\{\s*\\*["'][^}]*\})"#;
    let scheme = r"(?i:(?:basic|bearer|bot|digest|negotiate|ntlm|oauth|token|apikey) +)?";
    let name = format!(r#"(?:{SECRET_NAME}|["']{SECRET_KEY}\\*["'])"#);
    Rules::new(vec![
        rule(&format!(r"-----BEGIN {KEY}(?s:.*?)(?:-----END {KEY}|\z)"), MASK, whole),
        // The start of a key can have been lost with the older lines of standard error.
        rule(&format!(r"(?m:^[A-Za-z0-9+/=]+\r?\n)+-----END {KEY}"), MASK, whole),
        rule(&TOKENS.join("|"), MASK, whole),
        rule(r#"://[^\s/:@\[]*:([^\s"]+)@|://([\w-]{16,})@"#, MASK, unless_port),
        rule(r"(?i:authorization): Digest (\w+=.*)|(?i:\bj?sessionid)=([\w.%-]{8,})", MASK, whole),
        rule(r"jdbc:oracle:\w+:[^\s/@]+/(\S+?)@", MASK, whole),
        rule(r#"(?i:; ?(?:password|pwd))=([^;"'\n]+);"#, MASK, whole),
        rule(
            r#"curl (?:.*? )?(?:-u|--user) +["']?[^\s:]+:([^\s"']+)|mysql\w* (?:.*? )?-p(\S+)"#,
            MASK,
            whole,
        ),
        rule(
            r#"(?:IDENTIFIED BY|WITH PASSWORD) ["']?([^\s"';]+)|(?i:key provided): (\S+)"#,
            MASK,
            whole,
        ),
        // A tuple, a pair of `name` and `value`, an element, and a query within a query.
        rule(&format!(r#"\(b?["'][\w-]*{SECRET_NAME}["'], *b?["']([^"'\n]+)["']\)"#), MASK, whole),
        rule(&format!(r#"{SECRET_NAME}["'], *["']value["']: *["']([^"'\n]+)"#), MASK, whole),
        rule(&format!(r"{SECRET_NAME}(?:>([^<\n]+)</|%3[Dd]([\w.~+-]+))"), MASK, whole),
        rule(r"(?i:\bcookie): *([^\s=;]+=[^\s;]*(?:; *[^\s=;]+=[^\s;]*)*)", MASK, whole),
        rule(
            &format!(
                r#"{name}\\*["']?[ \t]*(?:=>|:=|[:=])[ \t]*(?:{quoted}|{nested}|\\*["']?{scheme}([^\s"']+))"#
            ),
            MASK,
            value,
        ),
        rule(
            &format!(r#"--[\w-]*?{SECRET_NAME}(?: +|["'], *["'])([^\s"'-][^\s"']*)"#),
            MASK,
            unless_prose,
        ),
        rule(
            r"(?i:\bbearer) +([\w.~+/=-]{8,})|\bBasic +([A-Za-z0-9+/]{12,}={0,2})",
            MASK,
            unless_prose,
        ),
    ])
});

/// Whether the value of a field with this name is a secret, whatever it looks like.
pub fn is_secret_name(name: &str) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| compile(&format!(r"(?:{SECRET_NAME}|^{SECRET_KEY})$")));
    NAME.is_match(name.as_bytes())
}

/// Four numbers are a version rather than an address if more follow, or a word says so.
fn ipv4(_: &Captures, text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    let before = text[range.start.saturating_sub(10)..range.start].to_ascii_lowercase();
    let is_version = ["version ", "version: ", "version=", "==", "chrome/", "oracle ", "release "]
        .iter()
        .any(|lead| before.ends_with(lead.as_bytes()));
    let is_address =
        String::from_utf8_lossy(&text[range.clone()]).parse::<std::net::Ipv4Addr>().is_ok();
    (is_address && !is_version).then_some(range)
}

fn ipv6(_: &Captures, text: &[u8], mut range: Range<usize>) -> Option<Range<usize>> {
    range.end -=
        usize::from(text[range.clone()].ends_with(b":") && !text[range.clone()].ends_with(b"::"));
    let candidate = String::from_utf8_lossy(&text[range.clone()]);
    let in_word = [range.start.checked_sub(1), Some(range.end)]
        .iter()
        .any(|at| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric));
    (!in_word
        && candidate.contains(|c: char| c.is_ascii_digit())
        && candidate.parse::<Ipv6Addr>().is_ok())
    .then_some(range)
}

pub static PERSONAL: LazyLock<Rules> = LazyLock::new(|| {
    Rules::new(vec![
        // The label before the ending has a letter in it, or is alone, which `react@18.2.0.tgz` is not.
        rule(
            r"[\w.%+-]+@(?:(?:[A-Za-z0-9-]+\.)*[0-9-]*[A-Za-z][A-Za-z0-9-]*|[0-9]+)\.[A-Za-z]{2,}\b",
            "[EMAIL]",
            whole,
        ),
        rule(r"\b\d+(?:\.\d+){3,}\b", "[IP]", ipv4),
        rule(r"[0-9A-Fa-f]*(?::[0-9A-Fa-f]*){2,}", "[IP]", ipv6),
        rule(
            r#"[A-Za-z]:[\\/]+Users[\\/]+(?:[^\\/"'\n:]{1,40}?[\\/]|[^\\/\s"':]+)"#,
            "~",
            |_, text, range| {
                Some(
                    range.start
                        ..range.end - usize::from(matches!(text[range.end - 1], b'\\' | b'/')),
                )
            },
        ),
        rule(
            r#"(?:^|[^\w.~-]|file:)((?:/var|/mnt/[a-z])?/(?:home|Users)/[^/\s"':,;)]+|/root\b)"#,
            "~",
            whole,
        ),
        // Claude Code names a project's folder after its whole path.
        rule(r"[\\/](?:[A-Z]-)?-(?:home|Users)-([A-Za-z0-9]+)", "~", whole),
    ])
});
