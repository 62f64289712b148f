//! Finds what a set of rules matches in a text, and masks it.

use std::{cell::Cell, hash::BuildHasher, ops::Range, sync::OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Captures, Regex, RegexBuilder};

use super::unwrapped;

pub const MASK: &str = "[REDACTED]";

/// A match of a rule's pattern.
pub struct Found<'a> {
    pub text: &'a str,
    captures: Captures<'a>,
}

impl<'a> Found<'a> {
    /// The last group that takes part, or else the whole match.
    pub fn range(&self) -> Range<usize> {
        self.widened(self.captures.iter().flatten().last().map_or(0..0, |it| it.range()))
    }

    /// Patterns match bytes, and so can end within a character.
    fn widened(&self, range: Range<usize>) -> Range<usize> {
        self.text.floor_char_boundary(range.start)..self.text.ceil_char_boundary(range.end)
    }

    pub fn target(&self) -> &'a str {
        &self.text[self.range()]
    }

    pub fn group(&self, number: usize) -> &'a str {
        self.captures.get(number).map_or("", |it| &self.text[self.widened(it.range())])
    }

    /// The text before the whole match.
    pub fn before(&self) -> &'a str {
        &self.text[..self.text.floor_char_boundary(self.captures.get_match().start())]
    }
}

/// Gives the range to mask, or declines the match.
type Judge = fn(&Found) -> Option<Range<usize>>;

pub fn whole(found: &Found) -> Option<Range<usize>> {
    Some(found.range())
}

pub struct Rule {
    /// It cannot match a text that has none of these, in any case.
    hints: &'static [&'static str],
    pattern: String,
    judge: Judge,
    mask: &'static str,
    compiled: OnceLock<Regex>,
}

impl Rule {
    pub fn new(hints: &'static [&'static str], pattern: impl Into<String>, judge: Judge) -> Self {
        Self { hints, pattern: pattern.into(), judge, mask: MASK, compiled: OnceLock::new() }
    }

    pub fn with_mask(self, mask: &'static str) -> Self {
        Self { mask, ..self }
    }

    fn find(&self, text: &str, mut each: impl FnMut(Range<usize>)) {
        let pattern = self.compiled.get_or_init(|| compile(&self.pattern));
        let mut from = 0;
        while let Some(captures) = pattern.captures_at(text.as_bytes(), from) {
            let (whole, found) = (captures.get_match().range(), Found { text, captures });
            let range = (self.judge)(&found).filter(|range| !range.is_empty());
            from = match range {
                Some(range) => {
                    each(range.clone());
                    range.end
                }
                // What was declined as a value may itself be the name before a secret.
                None if found.range().start > whole.start => found.range().start,
                None => whole.end,
            }
            .max(whole.start + 1);
        }
    }
}

pub fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a fixed pattern")
}

pub struct Rules {
    rules: Vec<Rule>,
    /// All hints, since nearly all text has none and then no pattern need be compiled.
    hints: AhoCorasick,
    rule_of_hint: Vec<usize>,
    /// Seeded apart for each set of rules.
    hasher: foldhash::quality::RandomState,
}

impl Rules {
    pub fn new(rules: Vec<Rule>) -> Self {
        let all = rules
            .iter()
            .enumerate()
            .flat_map(|(at, rule)| rule.hints.iter().map(move |hint| (hint, at)));
        let (hints, rule_of_hint): (Vec<&&str>, _) = all.unzip();
        let hints =
            AhoCorasick::builder().ascii_case_insensitive(true).build(hints).expect("fixed hints");
        Self { rules, hints, rule_of_hint, hasher: Default::default() }
    }

    /// `None` if there is nothing to mask. Logs repeat themselves, and hashing a text is many times
    /// quicker than matching it, so each thread remembers the hashes of some that were clean.
    #[inline]
    pub fn mask(&self, text: &str) -> Option<String> {
        const SLOTS: usize = 8192;
        thread_local! {
            static CLEAN: [Cell<u64>; SLOTS] = const { [const { Cell::new(0) }; SLOTS] };
        }
        let hash = self.hasher.hash_one(text);
        CLEAN.with(|known| {
            let slot = &known[hash as usize % SLOTS];
            let masked = if slot.get() == hash { None } else { self.mask_anew(text) };
            slot.set(if masked.is_none() { hash } else { slot.get() });
            masked
        })
    }

    fn mask_anew(&self, text: &str) -> Option<String> {
        let mut ranges = Vec::new();
        let readings = unwrapped::readings(text);
        if readings.is_empty() {
            self.find(text, &mut |range, mask| ranges.push((range, mask)));
        }
        for plain in readings {
            self.find(&plain.text, &mut |range, mask| {
                let Range { start, end } = plain.original(range);
                ranges.push((text.floor_char_boundary(start)..text.ceil_char_boundary(end), mask));
            });
        }
        ranges.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        let (mut masked, mut copied) = (String::new(), 0);
        for (range, mask) in &ranges {
            if range.start >= copied {
                masked.extend([&text[copied..range.start], mask]);
            }
            copied = copied.max(range.end);
        }
        (!ranges.is_empty()).then(|| masked + &text[copied..]).filter(|masked| masked != text)
    }

    fn find(&self, text: &str, each: &mut dyn FnMut(Range<usize>, &'static str)) {
        let hinted = self.hints.find_overlapping_iter(text);
        let hinted = hinted.fold(0u64, |set, hint| set | 1 << self.rule_of_hint[hint.pattern()]);
        for (_, rule) in self.rules.iter().enumerate().filter(|(at, _)| hinted >> at & 1 == 1) {
            rule.find(text, |range| {
                if !text[range.start..].starts_with(MASK) {
                    each(range, rule.mask);
                }
            });
        }
    }
}
