//! Judges names and values by the words that they are made of.

/// What a name says of the value under it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Secrecy {
    /// It is a secret if it looks random.
    Possible,
    /// A program made it, so it is no plain word.
    Token,
    /// A person chose it, so it can be anything.
    Password,
}

const PASSWORDS: &str = "password passwords passwd passphrase passcode pass pwd pw pin mnemonic";
const TOKENS: &str = "secret secrets token credential credentials creds authorization cookie cookies jwt bearer apikey apikeys pat sessionid";
const POSSIBLE: &str = "key keys auth sig signature salt sid appid hmac";
/// These make a key a secret.
const SECRET_KEYS: &str = "api access auth private secret signing account subscription encryption license master client app admin";
const HARMLESS_KEYS: &str = "primary foreign sort partition cache issue project idempotency public dup duplicate row object s3 routing unique host such";
/// After a secret's name, these make it the name of something about the secret.
const ABOUT: &str = "file path dir url uri endpoint name names id ids arn ref type kind length len size count limit usage used expiry \
    expires expiration expired ttl timeout lifetime env var header field required enabled policy error errors method mode provider \
    source prefix hint version scope scopes status format store helper stdin changed at in server host user username failed reset";
/// A value with one of these in it, and nothing but words, is a message.
const MESSAGE: &str = "error exception err failed failure fail invalid incorrect wrong bad missing required expired revoked denied \
    unauthorized unauthenticated forbidden refused rejected unknown unset undefined null nil none empty blank not no yes true false \
    cannot unable must should is was too timeout timed malformed mismatch unsupported unavailable expected found redacted hidden \
    masked include omit optional violation provided your example string";

fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// The runs of letters and of digits, with `camelCase` and `HTTPHeader` cut in two.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_start = move |at: usize| {
        let (before, here) = (bytes[at - 1], bytes[at]);
        let opens_word =
            before.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        !here.is_ascii_alphanumeric()
            || before.is_ascii_digit() != here.is_ascii_digit()
            || here.is_ascii_uppercase() && opens_word
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = (at..bytes.len()).find(|&at| bytes[at].is_ascii_alphanumeric())?;
        at = (start + 1..bytes.len()).find(|&at| is_start(at)).unwrap_or(bytes.len());
        Some(&text[start..at])
    })
}

pub fn secrecy(name: &str) -> Option<Secrecy> {
    let words: Vec<_> = parts(name).collect();
    let ends_with = |word: &str, endings: &str| {
        endings.split(' ').any(|end| word.to_ascii_lowercase().ends_with(end))
    };
    let (at, secrecy) = words.iter().enumerate().rev().find_map(|(at, word)| {
        let before = at.checked_sub(1).map_or("", |at| words[at]);
        let secrecy = match () {
            () if is_in(PASSWORDS, word)
                || ends_with(word, "password passwd storepass keypass requirepass") =>
            {
                Secrecy::Password
            }
            () if is_in(TOKENS, word)
                || ends_with(word, "secret token apikey accesskey secretkey sessionid") =>
            {
                Secrecy::Token
            }
            () if is_in("key keys", word) && is_in(SECRET_KEYS, before) => Secrecy::Token,
            () if is_in(POSSIBLE, word) => Secrecy::Possible,
            () => return None,
        };
        Some((at, secrecy))
    })?;
    let is_about = words[at + 1..].iter().any(|word| is_in(ABOUT, word));
    let is_harmless = at > 0 && is_in("key keys", words[at]) && is_in(HARMLESS_KEYS, words[at - 1]);
    (!is_about && !is_harmless).then_some(secrecy)
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it is made of words and short numbers, as names, paths and error codes are.
fn is_wordy(value: &str) -> bool {
    let (mut letters, mut words, mut count) = (0, 0, 0);
    for part in parts(value) {
        let has_vowel = part.contains(|c| "aeiouyAEIOUY".contains(c));
        if part.len() > if is_number(part) { 8 } else { 18 } {
            return false;
        }
        count += 1;
        if !is_number(part) {
            letters += part.len();
            words += if part.len() >= 3 && has_vowel { part.len() } else { 0 };
        }
    }
    // Random text changes case, or to digits, every second character or so.
    let joints = value.bytes().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    4 * words >= 3 * letters && 4 * (count - joints.min(count)) <= value.len() + 4
}

/// Whether it has small letters, capitals, and digits or many changes between the two.
pub fn is_mixed(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_uppercase)
        && (has(u8::is_ascii_digit) || 3 * parts(value).count() > value.len())
}

pub fn looks_random(value: &str) -> bool {
    value.len() >= 8
        && value.is_ascii()
        && !value.contains(' ')
        && !is_wordy(value)
        && !is_reference(value)
}

/// Whether it stands for a value or says where one is: `$KEY`, `<token>`, `***`, a path or a URL.
fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_%s".contains(&byte))
    });
    let is_path = ["/", "./", "~/", "../"].iter().any(|start| value.starts_with(start))
        && (is_wordy(value) || !value.contains(char::is_uppercase));
    let is_url = value.starts_with("https://") || value.starts_with("http://");
    is_variable
        || is_path
        || is_url
        || value.starts_with("{{")
        || value.starts_with('<')
        || value.chars().all(|c| "*xX.…•".contains(c))
        || !value.contains(char::is_alphanumeric) && value.len() < 4
}

/// Whether it says what went wrong, or is no value at all.
pub fn is_message(value: &str) -> bool {
    let has_digits = value.contains(|c: char| c.is_ascii_digit());
    let is_errno = value.len() > 3
        && value.starts_with('E')
        && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let says_so = parts(value).any(|word| is_in(MESSAGE, word)) || value.contains("n't ");
    let is_phrase = value.contains(' ') || !has_digits && is_wordy(value) || value.len() <= 3;
    is_reference(value) || is_errno || says_so && is_phrase
}

/// Whether the first word after `NAME: ` begins a sentence. `after` is what follows that word.
/// `is_noun`: the name itself is a word of a sentence, as in `Invalid token: `.
pub fn begins_sentence(word: &str, after: &str, secrecy: Secrecy, is_noun: bool) -> bool {
    let goes_on = after
        .strip_prefix(' ')
        .is_some_and(|next| next.starts_with(|c: char| c.is_ascii_alphanumeric()));
    let is_plain =
        !word.contains(|c: char| c.is_ascii_digit()) && (is_wordy(word) || word.len() <= 4);
    let is_status = word.len() == 3 && is_number(word) && goes_on;
    let is_code = parts(word).count() <= 2 && after.starts_with(": ")
        || parts(word).count() == 2
            && word.len() > 6
            && !word.contains(|c: char| c.is_ascii_lowercase())
            && is_wordy(word);
    let is_count = secrecy < Secrecy::Password && word.len() <= 6 && is_number(word);
    is_status
        || is_count
        || word.starts_with("[Errno")
        || is_code && (secrecy < Secrecy::Password || after.starts_with(": "))
        || is_plain
            && (secrecy < Secrecy::Password && is_noun
                || goes_on && word.contains(char::is_lowercase))
}
