//! Writes seeded logs, and counts what is in them while it does.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::layouts::Layout;

/// Every corpus ends here, and starts 30 days before.
pub const END: &str = "2026-10-01T00:00:00Z";

const WORDS: [&str; 16] = [
    "dock",
    "fare",
    "route",
    "sensor",
    "van",
    "tyre",
    "lock",
    "rider",
    "café",
    "港",
    "map",
    "tide",
    "pier",
    "pump",
    r"\n",
    r#"\"so\""#,
];

/// Each tool with its share of the calls, how often it fails, and the length of its answers.
const TOOLS: [(&str, u32, f64, usize); 6] = [
    ("report_task_progress", 40, 0.02, 40),
    ("request_next_task", 25, 0.7, 2800),
    ("get_task_context", 15, 0.05, 500),
    ("log_decision", 10, 0.01, 90),
    ("log_artifact", 7, 0.1, 1300),
    ("get_agent_status", 3, 0.1, 2200),
];

#[derive(Clone, Copy)]
pub struct Shape {
    /// Of the first of the layout's logs.
    pub bytes: u64,
    pub files: u64,
    /// In place of each tool's own rate.
    pub failure_rate: Option<f64>,
    /// In place of each tool's own length of answer.
    pub payload: Option<usize>,
    /// How many tools and messages to make of each.
    pub variety: u32,
}

impl Shape {
    pub fn new(bytes: u64, files: u64) -> Self {
        Self { bytes, files, failure_rate: None, payload: None, variety: 1 }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Corpus {
    pub folder: PathBuf,
    pub bytes: u64,
    pub calls: u64,
    pub failures: u64,
    /// The failures of `request_next_task`.
    pub waits: u64,
}

struct Call<'a> {
    number: u64,
    time: DateTime<Utc>,
    tool: String,
    error: String,
    text: &'a str,
    note: &'a str,
}

/// Writes `template` with each `$word` replaced, and returns the length of the result.
fn fill(template: &str, call: &Call, out: &mut impl Write) -> Result<u64> {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (word, rest) =
            piece.split_at(piece.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(piece.len()));
        let clock = |layout: &str| call.time.format(layout).to_string();
        text += &match word {
            "micros" => call.time.to_rfc3339_opts(chrono::SecondsFormat::Micros, true),
            "millis" => call.time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true),
            "epoch" => call.time.timestamp_millis().to_string(),
            "wall" => clock("%F %T%.3f"),
            "java" => clock("%b %d, %Y %-I:%M:%S %p"),
            "n" => call.number.to_string(),
            "agent" => format!("agent-{}", call.number % 19),
            "took" => (call.number * 7919 % 400).to_string(),
            "tookms" => format!("{}ms", call.number * 7919 % 400),
            "tool" => call.tool.clone(),
            "error" => call.error.clone(),
            "text" => call.text.into(),
            "note" => call.note.into(),
            _ => anyhow::bail!("no such word in a template: {word}"),
        };
        text += rest;
    }
    out.write_all(text.as_bytes())?;
    Ok(text.len() as u64)
}

/// Letters only, since messages that differ in a number are one message.
fn letters(number: u32) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

struct Author {
    random: fastrand::Rng,
    prose: String,
    shape: Shape,
}

impl Author {
    fn new(shape: Shape) -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        let prose = (0..700_000).flat_map(|_| [WORDS[random.usize(..WORDS.len())], " "]).collect();
        Self { prose, random, shape }
    }

    /// Whole words, about so many bytes of them.
    fn passage(&mut self, length: usize) -> std::ops::Range<usize> {
        let start = self.random.usize(..self.prose.len() / 2);
        let end = start + self.random.usize(length / 2..=length * 3 / 2);
        let space = |from: usize| {
            from + self.prose.bytes().skip(from).take_while(|&byte| byte != b' ').count()
        };
        space(start)..space(end)
    }

    /// The next call, and whether it fails.
    fn call(&mut self, number: u64, time: DateTime<Utc>) -> (Call<'_>, bool) {
        let mut roll = self.random.u32(..100);
        let is_drawn =
            |tool: &(_, u32, _, _)| roll.checked_sub(tool.1).map(|left| roll = left).is_none();
        let (name, _, rate, length) = TOOLS.into_iter().find(is_drawn).unwrap_or(TOOLS[0]);
        let variant = match self.random.u32(..self.shape.variety) {
            0 => String::new(),
            variant => format!("_{}", letters(variant)),
        };
        let failed = self.random.f64() < self.shape.failure_rate.unwrap_or(rate);
        let (text, note) = (self.passage(self.shape.payload.unwrap_or(length)), self.passage(60));
        let error = format!("Dock{variant} {} is locked", number % 500);
        let (text, note) = (&self.prose[text], &self.prose[note]);
        (Call { number, time, tool: format!("{name}{variant}"), error, text, note }, failed)
    }
}

impl Corpus {
    /// Written once, and found in `folder` after that.
    pub fn get(folder: &Path, layout: &Layout, shape: Shape) -> Result<Self> {
        let answers = folder.join("answers");
        if let Ok(known) = fs::read(&answers) {
            return Ok(serde_json::from_slice(&known)?);
        }
        let mut corpus = Self { folder: folder.into(), ..Self::default() };
        let mut author = Author::new(shape);
        for file in 0..shape.files {
            corpus.write_part(layout, &mut author, file)?;
        }
        fs::write(answers, serde_json::to_vec(&corpus)?)?;
        Ok(corpus)
    }

    /// One file of each of the layout's logs.
    fn write_part(&mut self, layout: &Layout, author: &mut Author, part: u64) -> Result<()> {
        let (shape, month) = (author.shape, TimeDelta::days(30));
        let start = END.parse::<DateTime<Utc>>()? - month;
        let time = |written: u64| {
            start
                + TimeDelta::microseconds(
                    (month.as_seconds_f64() * 1e6 * written as f64 / shape.bytes as f64) as i64,
                )
        };
        let mut files = Vec::new();
        for log in layout.logs {
            let path = self.folder.join("logs").join(log.path.replace('#', &format!("{part:05}")));
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            files.push(BufWriter::new(File::create(path)?));
            fill(
                log.head,
                &author.call(part, time(self.bytes)).0,
                &mut files.last_mut().expect("just pushed"),
            )?;
        }
        while self.bytes < shape.bytes / shape.files * (part + 1) {
            let (call, failed) = author.call(self.calls, time(self.bytes));
            let waits = failed && call.tool == "request_next_task";
            for (index, (log, file)) in layout.logs.iter().zip(&mut files).enumerate() {
                let ending = if waits {
                    log.waited.unwrap_or(log.failed)
                } else if failed {
                    log.failed
                } else {
                    log.succeeded
                };
                let written = fill(log.start, &call, file)? + fill(ending, &call, file)?;
                self.bytes += if index == 0 { written } else { 0 };
            }
            self.calls += 1;
            self.failures += u64::from(failed);
            self.waits += u64::from(waits);
        }
        for file in files {
            file.into_inner()?.set_modified(time(self.bytes).into())?;
        }
        Ok(())
    }
}
