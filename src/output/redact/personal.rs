//! What identifies people and machines in text.

use std::{net::Ipv6Addr, ops::Range, sync::LazyLock};

use super::rules::{Found, Rule, Rules, whole};

/// Four numbers are a version rather than an address if more follow, or a word says so.
fn ipv4(found: &Found) -> Option<Range<usize>> {
    const LEADS: [&str; 7] =
        ["version ", "version: ", "version=", "==", "chrome/", "oracle ", "release "];
    let before = found.before();
    let before =
        before[before.floor_char_boundary(before.len().saturating_sub(10))..].to_ascii_lowercase();
    let is_address = found.target().parse::<std::net::Ipv4Addr>().is_ok();
    (is_address && !LEADS.iter().any(|lead| before.ends_with(lead))).then(|| found.range())
}

fn ipv6(found: &Found) -> Option<Range<usize>> {
    let whole = found.target();
    let candidate = whole.strip_suffix(':').filter(|_| !whole.ends_with("::")).unwrap_or(whole);
    let range = found.range().start..found.range().start + candidate.len();
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let in_word =
        found.before().ends_with(is_letter) || found.text[range.end..].starts_with(is_letter);
    (!in_word
        && candidate.contains(|c: char| c.is_ascii_digit())
        && candidate.parse::<Ipv6Addr>().is_ok())
    .then_some(range)
}

fn without_last_slash(found: &Found) -> Option<Range<usize>> {
    Some(
        found.range().start..found.range().end - usize::from(found.target().ends_with(['\\', '/'])),
    )
}

pub static PERSONAL: LazyLock<Rules> = LazyLock::new(|| {
    const DOTS: &[&str] = &[".0", ".1", ".2", ".3", ".4", ".5", ".6", ".7", ".8", ".9"];
    Rules::new(vec![
        // The label before the ending has a letter in it, or is alone, which `react@18.2.0.tgz` is not.
        Rule::new(&["@"], r"[\w.%+-]+@(?:(?:[A-Za-z0-9-]+\.)*[0-9-]*[A-Za-z][A-Za-z0-9-]*|[0-9]+)\.[A-Za-z]{2,}\b", whole).with_mask("[EMAIL]"),
        Rule::new(DOTS, r"\b\d+(?:\.\d+){3,}\b", ipv4).with_mask("[IP]"),
        Rule::new(&[":"], r"[0-9A-Fa-f]*(?::[0-9A-Fa-f]*){2,}", ipv6).with_mask("[IP]"),
        Rule::new(&["users"], r#"[A-Za-z]:[\\/]+Users[\\/]+(?:[^\\/"'\n:]{1,40}?[\\/]|[^\\/\s"':]+)"#, without_last_slash).with_mask("~"),
        Rule::new(&["/home/", "/users/", "/root"], r#"(?:^|[^\w.~-]|file:)((?:/var|/mnt/[a-z])?/(?:home|Users)/[^/\s"':,;)]+|/root\b)"#, whole).with_mask("~"),
        // Claude Code names a project's folder after its whole path.
        Rule::new(&["-home-", "-users-"], r"[\\/](?:[A-Z]-)?-(?:home|Users)-([A-Za-z0-9]+)", whole).with_mask("~"),
    ])
});
