//! Numbers, times and commands as people read them.

use std::time::Duration;

use crate::model::{Time, Zone};
pub use crate::model::{counted, lasting, number};

/// What views need to know beside the result.
#[derive(Clone, Debug, Default)]
pub struct RenderOptions {
    pub zone: Zone,
    /// What to append to a suggested command for it to read the same logs: redacted and quoted.
    pub same_logs: String,
    /// The options that give it the same period, if they can be said briefly.
    pub same_period: Option<String>,
    /// The option that gives it the same end.
    pub same_end: Option<String>,
    /// Show long text, and the server's own advice, whole.
    pub full: bool,
    /// The reader may not have the logs, so no command is suggested.
    pub detached: bool,
    /// The result is one part of a stream, and so has no totals.
    pub streaming: bool,
}

impl RenderOptions {
    fn format(&self, time: Option<Time>, layout: &str) -> String {
        time.map(|time| self.zone.local(time).format(layout).to_string()).unwrap_or_default()
    }

    pub fn second(&self, time: Option<Time>) -> String {
        self.format(time, "%F %T")
    }

    pub fn minute(&self, time: Option<Time>) -> String {
        self.format(time, "%F %R")
    }

    pub fn clock(&self, time: Option<Time>) -> String {
        self.format(time, "%T")
    }

    /// The time of day, with the date unless it is that of `today`.
    pub fn moment(&self, time: Option<Time>, today: Option<Time>) -> String {
        if self.date(time) == self.date(today) { self.clock(time) } else { self.second(time) }
    }

    pub fn date(&self, time: Option<Time>) -> String {
        self.format(time, "%F")
    }

    /// With its offset if the same hour comes twice that day.
    pub fn hour(&self, time: Time) -> String {
        let repeats = [-3600, 3600]
            .iter()
            .any(|&step| self.minute(Some(time.shifted(step))) == self.minute(Some(time)));
        self.format(Some(time), if repeats { "%F %R%:z" } else { "%F %R" })
    }

    pub fn span(&self, first: Option<Time>, last: Option<Time>) -> String {
        let same_day = self.date(first) == self.date(last);
        first
            .map(|_| {
                format!(
                    "{} to {}",
                    self.minute(first),
                    self.format(last, if same_day { "%R" } else { "%F %R" })
                )
            })
            .unwrap_or_default()
    }

    pub fn zone_name(&self, at: Option<Time>) -> String {
        match (self.zone, at.map(|time| self.zone.seconds_east(time))) {
            (Zone::Local, Some(0)) => "UTC".into(),
            (Zone::Local, _) => "local time".into(),
            (zone, _) => zone.to_string(),
        }
    }

    /// A command to run next, on the same logs and period.
    pub fn next(&self, command: &str) -> String {
        let words = [
            "Next: mcplog",
            command,
            self.same_period.as_deref().unwrap_or_default(),
            &self.same_logs,
        ];
        words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(&super::printable(word, &[])).unwrap_or_default().into()
}

/// A flag with a value from a log, which might itself look like a flag.
pub fn flag(name: &str, value: &str) -> String {
    format!("--{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
}

pub fn number_if_any(count: u64) -> String {
    if count == 0 { String::new() } else { number(count) }
}

/// Never rounds a failure away, or a success.
pub fn percent(fraction: f64) -> String {
    match fraction * 100.0 {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
        percent if (99.95..100.0).contains(&percent) => ">99.9%".into(),
        percent => format!("{}%", (percent * 10.0).round() / 10.0),
    }
}

pub fn millis(millis: f64) -> String {
    match millis {
        _ if millis > 0.0 && millis < 0.05 => "<0.1 ms".into(),
        ..9.95 => format!("{} ms", (millis * 10.0).round() / 10.0),
        ..999.5 => format!("{} ms", millis.round()),
        ..59_950.0 => format!("{} s", (millis / 100.0).round() / 10.0),
        _ => seconds(millis / 1000.0),
    }
}

pub fn seconds(seconds: f64) -> String {
    lasting(Duration::try_from_secs_f64(seconds).unwrap_or_default())
}

/// A message on one line, cut at `most` characters. Secrets were masked before this.
pub fn brief(text: &str, most: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: Vec<char> = words.take(most.saturating_add(1)).collect();
    if line.len() > most {
        line.truncate(most.saturating_sub(1));
        line.push('…');
    }
    line.into_iter().collect()
}

/// Each bar is scaled to the highest. Nothing at all is a dot, so that one is told from none.
pub fn sparkline(counts: &[u64]) -> String {
    const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let highest = counts.iter().copied().max().filter(|&highest| highest > 0);
    highest
        .map(|highest| {
            counts.iter().map(|count| BARS[(count * 8).div_ceil(highest) as usize]).collect()
        })
        .unwrap_or_default()
}
