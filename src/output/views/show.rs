//! `show`.

use serde_json::Value;

use super::{calls, correlate, kind, name, plain, stderr};
use crate::{
    analysis::show::Shown,
    model::Call,
    output::{
        Tabular,
        columns::Column,
        document::{Document, Fit, Tone},
        words::{RenderOptions, brief, millis},
    },
};

impl Tabular for Shown {
    type Row = Call;

    fn rows(&self) -> &[Call] {
        self.call.as_slice()
    }

    fn columns(&self) -> Vec<Column<Call>> {
        super::Columns::columns()
    }
}

/// The values if they were asked for, and else the names.
fn fields(
    title: &str,
    values: Option<&Value>,
    names: Vec<&str>,
    options: &RenderOptions,
    document: &mut Document,
) {
    if let Some(values) = values {
        document.heading(title);
        let most = if options.full { usize::MAX } else { 500 };
        let cut = |line: &str| {
            line.char_indices()
                .nth(most)
                .map_or_else(|| line.into(), |(end, _)| format!("{}…", &line[..end]))
        };
        document.verbatim(2, format!("{values:#}").lines().map(|line| plain(cut(line))));
    } else if !names.is_empty() {
        document.heading(title);
        document
            .line(2, [plain(names.join(", ")), Tone::Faint.of("(--values shows what they hold)")]);
    }
}

fn call(call: &Call, options: &RenderOptions, document: &mut Document) {
    let outcome =
        if call.failed() { Tone::Bad } else { Tone::Plain }.of(<&str>::from(call.outcome));
    document.line(
        0,
        [
            plain(options.second(call.time)),
            name(&call.server),
            Tone::Strong.of(calls::action(call)),
            outcome,
            kind(call),
        ],
    );
    let detail = call.detail();
    let facts = [
        ("Agent", Some(calls::actor(call))),
        ("Client", call.client.map(String::from)),
        ("Session", call.session.as_deref().map(String::from)),
        ("Took", call.duration.map(|took| millis(took.get()))),
    ];
    let facts = facts.into_iter().filter_map(|(label, text)| {
        Some([Tone::Faint.of(label), plain(text.filter(|it| !it.is_empty())?)])
    });
    document.aligned(2, [Fit::Fixed, Fit::Wraps], facts);
    for (title, text) in [
        ("Error", call.error.as_deref()),
        ("Troubleshooting", detail.and_then(|it| it.troubleshooting.as_deref())),
    ] {
        if let Some(text) = text {
            document.heading(title);
            document.verbatim(2, text.lines().map(plain));
        }
    }
    let names = call.argument_names.iter().flatten().map(|name| name.as_str()).collect();
    fields("Arguments", detail.and_then(|it| it.arguments.as_ref()), names, options, document);
}

pub fn draw(shown: &Shown, options: &RenderOptions, document: &mut Document) {
    match &shown.call {
        Some(it) => call(it, options, document),
        None => document.text(0, Tone::Strong, "No call ends on this line."),
    }
    let names = shown.response_names.iter().map(|name| &**name).collect();
    fields("Response", shown.response.as_ref(), names, options, document);
    let whole = RenderOptions { full: true, ..options.clone() };
    if let Some(report) = &shown.beside.report {
        document.heading(format!("Report, {}", report.location));
        correlate::report_body(report, usize::MAX, 2, &whole, document);
    }
    for (title, diagnostics) in [
        ("Written during this call", &shown.beside.linked),
        ("Nearby in time", &shown.beside.nearby),
    ] {
        for diagnostic in diagnostics {
            document.heading(format!("{title}, {}", diagnostic.location));
            stderr::draw(&diagnostic.text, 2, &whole, document);
        }
    }
    document.heading(&shown.location);
    let rows = shown.lines.shown.iter().map(|line| {
        let (tone, mark) =
            if line.line == shown.location.line { (Tone::Strong, "> ") } else { (Tone::Faint, "") };
        [
            tone.of(format!("{mark}{}", line.line)),
            tone.of(brief(&line.text, if options.full { usize::MAX } else { 240 })),
        ]
    });
    document.aligned(0, [Fit::Number, Fit::Wraps], rows);
}
