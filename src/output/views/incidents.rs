//! `incidents`.

use super::{Columns, clipped, plain, say_if_cut, suggest};
use crate::{
    analysis::{
        calls::List,
        incidents::{Fact, Incident, Kind, Status},
    },
    model::{Sentence, Time},
    output::{
        columns::{Cell, Column, data, shown, table, text},
        document::{Document, Fit, Tone},
        words::{RenderOptions, brief, counted, lasting},
    },
};

impl Columns for Incident {
    fn columns() -> Vec<Column<Self>> {
        let end = |it: &Self, options: &RenderOptions| match it.is_open {
            true => tone(it.status).of("open"),
            false => plain(options.moment(it.end, it.start)),
        };
        vec![
            text("id", "ID", Fit::Fixed, |it: &Self| Some(&it.id)),
            data("kind", |it: &Self| Cell::word(it.kind)),
            data("start", |it: &Self| it.start.into())
                .shown("FROM", Fit::Fixed, |it, options| plain(options.second(it.start))),
            data("end", |it: &Self| it.end.into()).shown("TO", Fit::Fixed, end),
            shown("LASTED", Fit::Number, |it: &Self, _| plain(lasted(it).unwrap_or_default())),
            text("server", "SERVER", Fit::Wraps, |it: &Self| Some(&it.server)),
            data("subject", |it: &Self| it.subject.as_ref().map(Sentence::to_string).into()),
            data("status", |it: &Self| <&str>::from(it.status).to_lowercase().into()),
            data("cause", |it: &Self| it.cause.to_string().into()).shown(
                "WHAT",
                Fit::Below,
                |it, options| plain(with_cause(title(it), it, options)),
            ),
        ]
    }
}

pub(super) fn tone(status: Status) -> Tone {
    match status {
        Status::Ok => Tone::Good,
        Status::Warning | Status::Unknown => Tone::Warning,
        Status::Critical => Tone::Bad,
    }
}

pub fn lasted(incident: &Incident) -> Option<String> {
    incident.lasted.map(|seconds| lasting(std::time::Duration::from_secs(seconds)))
}

/// What is wrong, in two or three words.
pub fn title(incident: &Incident) -> String {
    let tool = |all| brief(incident.tool.as_deref().unwrap_or(all), 60);
    let client = incident.client.map(|client| format!(" in {client}")).unwrap_or_default();
    match incident.kind {
        Kind::Gridlock => "gridlock".into(),
        Kind::NoProgress => "no progress".into(),
        Kind::Failing => tool("calls") + " failing",
        Kind::FailedStart => format!("failed to start{client}"),
        Kind::Crash => format!("crashed{client}"),
        Kind::Silent => "silent".into(),
        Kind::HungCall => tool("a call") + " hanging",
    }
}

pub fn with_cause(words: String, incident: &Incident, options: &RenderOptions) -> String {
    match clipped(&incident.cause.to_string(), options) {
        cause if cause.is_empty() => words,
        cause if incident.is_just_after => format!("{words}, {cause}"),
        cause => format!("{words}: {cause}"),
    }
}

pub fn draw(incidents: &List<Incident>, options: &RenderOptions, document: &mut Document) {
    document.table(0, table(&Incident::columns(), &incidents.rows, options));
    say_if_cut(incidents, "newest", document);
    document.gap();
    let open = incidents.rows.iter().filter(|it| it.is_open);
    let tally = match (incidents.total, open.clone().count()) {
        (0, _) => "No incidents in what was read.".into(),
        (total, 0) => format!("{}, none open.", counted(total, "incident")),
        (total, open) => format!("{}, {open} open.", counted(total, "incident")),
    };
    document.text(0, Tone::Strong, tally);
    if let Some(worst) = open.max_by_key(|it| it.status).or(incidents.rows.last()) {
        suggest(&format!("incidents {}", worst.id), options, document);
    }
}

pub(super) fn facts<'a>(
    facts: impl IntoIterator<Item = &'a Fact>,
    day: Option<Time>,
    options: &RenderOptions,
    document: &mut Document,
) {
    let rows = facts.into_iter().map(|fact| {
        let tone = if fact.is_key { Tone::Strong } else { Tone::Plain };
        [
            plain(options.moment(fact.time, day)),
            tone.of(clipped(&fact.text.to_string(), options)),
            Tone::Faint.of(&fact.location),
        ]
    });
    document.aligned(2, [Fit::Fixed, Fit::Wraps, Fit::Below], rows);
}

/// Each incident with its facts.
pub fn draw_each(incidents: &List<Incident>, options: &RenderOptions, document: &mut Document) {
    for incident in &incidents.rows {
        document.heading(format!(
            "{}  {}  {}",
            incident.id,
            incident.server,
            with_cause(title(incident), incident, options)
        ));
        let lasted = lasted(incident).map(|span| format!(" ({span})")).unwrap_or_default();
        let (start, end) =
            (options.second(incident.start), options.moment(incident.end, incident.start));
        let period = match (incident.is_open, incident.start) {
            (true, None) => "Still open".into(),
            (false, None) => "Over".into(),
            (true, _) => format!("Open since {start}{lasted}"),
            (false, _) => format!("From {start} to {end}{lasted}"),
        };
        document.line(0, [tone(incident.status).of(<&str>::from(incident.status)), plain(period)]);
        document.gap();
        facts(&incident.facts, incident.start, options, document);
    }
}
