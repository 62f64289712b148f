//! An alert, and its body for each kind of webhook.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Redacted, RenderOptions, printable, views::health as words, words::brief};
use crate::{
    analysis::{
        answer::Answer,
        health::{Health, Status},
    },
    model::Time,
};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    Slack,
    Discord,
    Generic,
}

/// This is the generic body, and also what the state file keeps of an alert that did not get through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub version: u32,
    /// The same for as long as the status and the set of breaches are.
    pub key: String,
    pub host: String,
    pub status: Status,
    pub previous_status: Status,
    pub summary: String,
    pub window: AlertWindow,
    pub breaches: Vec<Breach>,
    pub next: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AlertWindow {
    pub since: Option<Time>,
    pub until: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    pub key: String,
    pub status: Status,
    pub subject: String,
    pub value: Option<f64>,
    pub threshold: Option<f64>,
    pub evidence: String,
}

impl Alert {
    pub fn new(answer: &Redacted<Answer<Health>>, host: String, options: &RenderOptions) -> Self {
        const MOST_BREACHES: usize = 50;
        let health = &answer.result;
        let mut keys: Vec<_> = health.breaches().map(|breach| breach.key()).collect();
        keys.sort();
        let breaches = health.breaches().take(MOST_BREACHES).map(|breach| Breach {
            key: breach.key(),
            status: breach.status,
            subject: brief(words::subject(breach), 100),
            value: breach.value,
            threshold: breach.threshold,
            evidence: words::evidence(breach, health.window, options),
        });
        Self {
            version: 1,
            key: super::digest(json!([health.status, keys]).to_string())[..16].into(),
            host,
            status: health.status,
            previous_status: Status::Ok,
            summary: words::headline(health, options),
            window: AlertWindow { since: health.window.since, until: health.window.until },
            breaches: breaches.collect(),
            next: words::next_command(health, options),
        }
    }

    fn title(&self) -> String {
        let recovered = if self.status == Status::Ok {
            format!(", recovered from {}", <&str>::from(self.previous_status))
        } else {
            String::new()
        };
        format!("mcplog {} on {}{recovered}", <&str>::from(self.status), brief(&self.host, 64))
    }

    fn lines(&self) -> Vec<String> {
        let breaches = self
            .breaches
            .iter()
            .map(|it| format!("{} {}: {}", <&str>::from(it.status), it.subject, it.evidence));
        let lines = [self.summary.clone()].into_iter().chain(breaches).chain(self.next.clone());
        lines.map(|line| printable(&brief(&line, 400), &[]).into()).collect()
    }

    pub fn plain(&self) -> String {
        format!("{}\n{}", self.title(), self.lines().join("\n"))
    }

    /// Log text goes inside a code block, where chat services render neither markup nor links.
    fn chat(&self, limit: usize, escape: fn(&str) -> String) -> String {
        const END: &str = "…\n```";
        let mut text = format!("{}\n```\n", escape(&self.title()));
        for line in self.lines().iter().map(|line| escape(&line.replace('`', "'")) + "\n") {
            // The services count in UTF-16 units, of which no text has more than bytes.
            if text.len() + line.len() + END.len() > limit {
                return text + END;
            }
            text += &line;
        }
        text + "```"
    }

    pub fn body(&self, service: Service) -> Value {
        match service {
            Service::Slack => {
                json!({"text": self.chat(3900, |text| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))})
            }
            Service::Discord => {
                json!({"content": self.chat(2000, str::to_owned), "allowed_mentions": {"parse": []}})
            }
            Service::Generic => json!(self),
        }
    }
}
