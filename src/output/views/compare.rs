//! `compare`, for periods and for sets of logs.

use super::{plain, suggest, summary::error_table};
use crate::{
    analysis::{
        compare::{Change, Comparison, Row, Verdict, judged},
        errors::ErrorGroup,
        tally::{Figures, ratio},
    },
    output::{
        Tabular,
        columns::{Cell, Column, data, shown, table, text},
        document::{Document, Fit, Span, Tone},
        words::{RenderOptions, counted, flag, millis, number, percent},
    },
};

impl Tabular for Comparison {
    type Row = Row;

    fn rows(&self) -> &[Row] {
        &self.rows
    }

    fn columns(&self) -> Vec<Column<Row>> {
        let mut columns = vec![
            text("server", "SERVER", Fit::Wraps, |row: &Row| Some(&row.server)).only_if_varied(),
            text("tool", "TOOL", Fit::Wraps, |row: &Row| Some(&row.tool)),
            shown("CALLS", Fit::Number, |row: &Row, _| {
                plain(both(&row.change, |it| Some(number(it.counts.calls))))
            }),
            shown("FAILURE RATE", Fit::Number, |row: &Row, _| plain(both(&row.change, rate))),
            shown("P95", Fit::OptionalNumber(1), |row: &Row, _| {
                plain(both(&row.change, |it| it.p95_ms.map(millis)))
            }),
            data("verdict", |row: &Row| Cell::word(row.change.verdict)).shown(
                "VERDICT",
                Fit::Fixed,
                |row, _| verdict(row.change.verdict),
            ),
        ];
        type Figure = fn(&Figures) -> Cell;
        let figures: [(_, Figure); 4] = [
            ("calls", |it| it.counts.calls.into()),
            ("failures", |it| it.counts.failures.into()),
            ("failure_rate", |it| it.failure_rate.into()),
            ("p95_ms", |it| it.p95_ms.into()),
        ];
        for (name, get) in figures {
            columns.push(data(format!("before_{name}"), move |row: &Row| get(&row.change.before)));
            columns.push(data(format!("after_{name}"), move |row: &Row| get(&row.change.after)));
        }
        columns
    }
}

fn verdict(verdict: Verdict) -> Span {
    let tone = match verdict {
        Verdict::Worse | Verdict::Slower => Tone::Bad,
        Verdict::Better | Verdict::Faster => Tone::Good,
        Verdict::New | Verdict::Gone => Tone::Plain,
        Verdict::Same | Verdict::TooFewCalls | Verdict::NoRate => Tone::Faint,
    };
    tone.of(<&str>::from(verdict).replace('-', " "))
}

/// `before → after`, or nothing if neither side has the figure.
fn both(change: &Change, figure: impl Fn(&Figures) -> Option<String>) -> String {
    match [&change.before, &change.after].map(figure) {
        [None, None] => String::new(),
        sides => sides.map(|side| side.unwrap_or("-".into())).join(" → "),
    }
}

fn rate(figures: &Figures) -> Option<String> {
    let (failures, calls) = judged(figures);
    figures
        .failure_rate
        .and(ratio(failures, calls))
        .map(|rate| format!("{} of {}", percent(rate), number(calls)))
}

pub fn draw(comparison: &Comparison, options: &RenderOptions, document: &mut Document) {
    let Comparison { before, after, totals, rows, new_errors, gone_errors, .. } = comparison;
    let worse: Vec<_> = rows.iter().filter(|row| row.change.verdict <= Verdict::Slower).collect();
    let real =
        |errors: &[ErrorGroup]| errors.iter().filter(|it| !it.example.is_harmless()).count() as u64;
    let (gone, new) = (real(gone_errors), real(new_errors));
    let answer = match (worse.len() as u64, totals.verdict) {
        (0, Verdict::New) => "There are no calls before, so there is nothing to compare.".into(),
        (0, Verdict::Gone) => "There are no calls after, so there is nothing to compare.".into(),
        (0, Verdict::TooFewCalls | Verdict::NoRate | Verdict::Same) if gone + new > 0 => {
            let says = |count, what| {
                (count > 0).then(|| {
                    format!(
                        "{} {} {what}",
                        counted(count, "error"),
                        if count == 1 { "is" } else { "are" }
                    )
                })
            };
            let errors: Vec<_> = says(gone, "gone").into_iter().chain(says(new, "new")).collect();
            let rates = match totals.verdict {
                Verdict::Same => "The rates differ by no more than chance explains.",
                Verdict::NoRate => "These logs cannot show rates.",
                _ => "Rates need more calls.",
            };
            format!("{}. {rates}", errors.join(", and "))
        }
        (0, Verdict::TooFewCalls) => "There are too few calls to tell.".into(),
        (0, Verdict::NoRate) => "These logs cannot show whether failure rates changed.".into(),
        (0, Verdict::Same) => "Nothing got worse by more than chance explains.".into(),
        (0, overall) => format!("No one tool got worse; overall it is {}.", <&str>::from(overall)),
        (count, _) => format!("Worse for {}.", counted(count, "tool")),
    };
    document.text(0, if worse.is_empty() { Tone::Strong } else { Tone::Bad }, answer);
    let sides = [("Before", before, &totals.before), ("After", after, &totals.after)].map(
        |(label, period, figures)| {
            let rate = rate(figures).map(|rate| format!(" ({rate})")).unwrap_or_default();
            let calls = format!(
                "{}, {} failed{rate}",
                counted(figures.counts.calls, "call"),
                number(judged(figures).0)
            );
            [Tone::Faint.of(label), plain(options.span(period.first, period.last)), plain(calls)]
        },
    );
    document.aligned(0, [Fit::Fixed, Fit::Fixed, Fit::Wraps], sides);

    document.gap();
    document.table(0, table(&comparison.columns(), rows, options));
    if comparison.hidden_rows > 0 {
        document.text(
            0,
            Tone::Faint,
            format!("… and {} more (--limit all)", number(comparison.hidden_rows)),
        );
    }
    if [&totals.before, &totals.after]
        .iter()
        .any(|side| side.counts.real_failures() < side.counts.failures)
    {
        document.text(
            0,
            Tone::Faint,
            "As in health, retry-later and no-verdict failures count as good calls.",
        );
    }

    const MOST_ERRORS: usize = 5;
    for (heading, errors) in [("New errors", new_errors), ("Errors that are gone", gone_errors)] {
        if !errors.is_empty() {
            let more = if errors.len() > MOST_ERRORS {
                format!(" (the commonest {MOST_ERRORS} of {})", errors.len())
            } else {
                String::new()
            };
            document.heading(format!("{heading}{more}"));
            error_table(&errors[..errors.len().min(MOST_ERRORS)], 0, options, document);
        }
    }
    if let Some(worst) = worse.first() {
        document.gap();
        let command = if worst.change.verdict == Verdict::Worse {
            "failures --group"
        } else {
            "activity --slowest"
        };
        suggest(&format!("{command} {}", flag("tool", &worst.tool)), options, document);
    }
}
