//! The body that each service takes. In none of them can a log's text become markup or a mention.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Alert;
use crate::{analysis::health::Status, model::Time, output::words::brief};

/// Alertmanager resolves an alert that is not sent again by its end. This outlasts a daily check.
const ALERTMANAGER_LIFE: Duration = Duration::from_secs(25 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lowercase")]
pub enum Service {
    Slack,
    Discord,
    Teams,
    PagerDuty,
    Alertmanager,
    Ntfy,
    Generic,
}

pub struct Post {
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Post {
    pub fn json(body: Vec<u8>) -> Self {
        Self { headers: vec![("Content-Type", "application/json".into())], body }
    }
}

impl Service {
    /// The service that an address belongs to.
    pub fn at(host: &str, path: &str) -> Self {
        let is_under = |domain: &str| {
            host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let is_any = |domains: &[&str]| domains.iter().any(|domain| is_under(domain));
        match () {
            () if is_any(&["slack.com", "slack-gov.com"]) => Self::Slack,
            () if is_any(&["discord.com", "discordapp.com"]) => {
                if path.ends_with("/slack") {
                    Self::Slack
                } else {
                    Self::Discord
                }
            }
            () if is_any(&["webhook.office.com", "logic.azure.com", "api.powerplatform.com"]) => {
                Self::Teams
            }
            () if is_under("pagerduty.com") => Self::PagerDuty,
            () if is_under("ntfy.sh") => Self::Ntfy,
            () if path.ends_with("/api/v2/alerts") => Self::Alertmanager,
            () => Self::Generic,
        }
    }

    /// Whether it must hear of an open alert on every run, and groups the repeats itself.
    pub fn wants_repeats(self) -> bool {
        self == Self::Alertmanager
    }

    /// `routing_key` is PagerDuty's.
    pub fn post(self, alert: &Alert, routing_key: &str, now: Time) -> Post {
        let body = match self {
            Self::Slack => {
                json!({"text": chat(alert, 3900, |text| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))})
            }
            Self::Discord => {
                json!({"content": chat(alert, 2000, str::to_owned), "allowed_mentions": {"parse": []}})
            }
            Self::Teams => teams(alert),
            Self::PagerDuty => pager_duty(alert, routing_key),
            Self::Alertmanager => alertmanager(alert, now),
            Self::Ntfy => return ntfy(alert),
            Self::Generic => json!(alert),
        };
        Post::json(body.to_string().into())
    }
}

/// Log text goes inside a code block, where chat services render neither markup nor links.
fn chat(alert: &Alert, limit: usize, escape: fn(&str) -> String) -> String {
    const END: &str = "…\n```";
    let mut text = format!("{}\n```\n", escape(&alert.title()));
    for line in alert.lines().iter().map(|line| escape(&line.replace('`', "'")) + "\n") {
        // The services count in UTF-16 units, of which no text has more than bytes.
        if text.len() + line.len() + END.len() > limit {
            return text + END;
        }
        text += &line;
    }
    text + "```"
}

/// An Adaptive Card, which is what a workflow takes. A `TextRun`, unlike a `TextBlock`, renders no Markdown.
fn teams(alert: &Alert) -> Value {
    let colour = match alert.status {
        Status::Ok => "good",
        Status::Critical => "attention",
        Status::Warning | Status::Unknown => "warning",
    };
    let title =
        json!({"type": "TextRun", "text": alert.title(), "weight": "bolder", "color": colour});
    let lines = alert.lines().into_iter().map(|line| json!({"type": "TextRun", "text": line}));
    let body: Value = [title]
        .into_iter()
        .chain(lines)
        .map(|run| json!({"type": "RichTextBlock", "inlines": [run]}))
        .collect();
    let card = json!({"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2", "body": body});
    json!({"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null, "content": card}]})
}

/// For the Events API v2.
fn pager_duty(alert: &Alert, routing_key: &str) -> Value {
    // It allows 255 characters, and two machines can have the same breach.
    let dedup_key =
        format!("mcplog-{}", &crate::output::digest(format!("{}/{}", alert.host, alert.key))[..32]);
    let severity = match alert.status {
        Status::Ok => {
            return json!({"routing_key": routing_key, "event_action": "resolve", "dedup_key": dedup_key});
        }
        Status::Critical => "critical",
        Status::Warning => "warning",
        Status::Unknown => "error",
    };
    let lines = alert.lines();
    let payload = json!({"summary": lines[0], "source": alert.host, "severity": severity, "custom_details": {"key": alert.key, "facts": lines[1..]}});
    json!({"routing_key": routing_key, "event_action": "trigger", "dedup_key": dedup_key, "client": "mcplog", "payload": payload})
}

/// Its labels are an alert's identity, so one that worsens ends under its old severity.
fn alertmanager(alert: &Alert, now: Time) -> Value {
    let lines = alert.lines();
    let one = |status: Status, end: Time| {
        let labels = json!({"alertname": "mcplog", "instance": alert.host, "key": alert.key, "severity": status});
        let annotations = json!({"summary": lines[0], "description": lines[1..].join("\n")});
        json!({"labels": labels, "annotations": annotations, "startsAt": alert.start.map_or(now, |start| start.min(now)), "endsAt": end})
    };
    let ended = Some(alert.previous_status)
        .filter(|&status| status != Status::Ok && status != alert.status);
    let firing = Some(alert.status).filter(|&status| status != Status::Ok);
    ended
        .map(|status| one(status, now))
        .into_iter()
        .chain(firing.map(|status| one(status, now + ALERTMANAGER_LIFE)))
        .collect()
}

/// Plain text, short enough not to become an attachment.
fn ntfy(alert: &Alert) -> Post {
    const MOST_BYTES: usize = 4000;
    let (priority, tag) = match alert.status {
        Status::Ok => ("low", "white_check_mark"),
        Status::Critical => ("urgent", "rotating_light"),
        Status::Warning | Status::Unknown => ("default", "warning"),
    };
    let title = brief(&alert.title().escape_default().to_string(), 200).replace('…', "...");
    let text = alert.lines().join("\n");
    let headers = [
        ("Content-Type", "text/plain; charset=utf-8"),
        ("Title", &title),
        ("Priority", priority),
        ("Tags", tag),
    ];
    Post {
        headers: headers.map(|(name, value)| (name, value.into())).into(),
        body: text[..text.floor_char_boundary(MOST_BYTES)].into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ntfy_gets_plain_text_that_fits_and_headers_that_are_ascii() {
        let alert = Alert {
            host: "küche".into(),
            status: Status::Critical,
            facts: vec!["港".repeat(400); 9],
            ..Alert::default()
        };
        let Post { headers, body } = ntfy(&alert);
        assert!(body.len() <= 4096 && str::from_utf8(&body).is_ok());
        assert!(
            headers.contains(&("Priority", "urgent".into()))
                && headers.iter().all(|(_, value)| value.is_ascii())
        );
    }
}
