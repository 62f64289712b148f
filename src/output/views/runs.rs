//! `runs`, one run, and two runs compared.

use super::{Columns, clipped, location_columns, name, plain, say_if_cut, suggest};
use crate::{
    analysis::{
        calls::List,
        runs::{Change, Detail, Difference, FirstFailure, Row, RunComparison},
    },
    model::{Millis, Observation, Status, Text},
    output::{
        Tabular,
        columns::{Cell, Column, data, shown, table, text},
        document::{Document, Fit, Span, Table, Tone},
        words::{RenderOptions, brief, counted, millis, number, quoted},
    },
};

impl Columns for Row {
    fn columns() -> Vec<Column<Self>> {
        let failure = |run: &Self, options: &RenderOptions| {
            run.first_failure.as_ref().map(|it| failure_words(it, options)).unwrap_or_default()
        };
        let findings = move |run: &Self, options: &RenderOptions| {
            let failure = failure(run, options);
            let others = run
                .findings
                .iter()
                .filter(|it| it.rule != "run.status" && !failure.contains(&it.message));
            Tone::Warning.of(others.map(|it| it.message.as_str()).collect::<Vec<_>>().join("; "))
        };
        let mut columns = vec![
            shown("START", Fit::Fixed, |run: &Self, options| plain(options.second(run.start))),
            data("id", |run: &Self| (&run.id).into())
                .shown("RUN", Fit::Fixed, |run, _| Tone::Strong.of(&run.id)),
            text("name", "NAME", Fit::Wraps, |run: &Self| run.name.as_deref()),
            data("status", |run: &Self| Cell::word(run.status)).shown(
                "STATUS",
                Fit::Fixed,
                |run, _| status(run.status),
            ),
            data("start", |run: &Self| run.start.into()),
            data("duration_ms", |run: &Self| run.duration.into()).shown(
                "TOOK",
                Fit::OptionalNumber(1),
                |run, _| plain(took(run.duration)),
            ),
            shown("FIRST FAILURE", Fit::Below, move |run, options| plain(failure(run, options))),
            data("first_failure_kind", |run: &Self| {
                run.first_failure.as_ref().map(|it| Cell::word(it.kind)).into()
            }),
            data("first_failure_name", |run: &Self| {
                run.first_failure.as_ref().map(|it| &it.name).into()
            }),
            data("first_failure_message", |run: &Self| {
                run.first_failure.as_ref().map(|it| it.message.as_ref()).into()
            }),
            data("first_failure_recovered", |run: &Self| {
                run.first_failure.as_ref().map(|it| it.recovered).into()
            }),
            data("findings_message", |run: &Self| {
                Cell::list(run.findings.iter().map(|it| &it.message))
            })
            .shown("FINDINGS", Fit::Below, findings),
        ];
        columns.extend(location_columns("", |run: &Self| Some(&run.location)));
        columns
    }
}

impl Tabular for RunComparison {
    type Row = Difference;

    fn rows(&self) -> &[Difference] {
        &self.rows
    }

    fn columns(&self) -> Vec<Column<Difference>> {
        let part = |index: usize| {
            move |row: &Difference, options: &RenderOptions| difference(row, options)[index].clone()
        };
        vec![
            data("change", |row: &Difference| Cell::word(row.change)).shown(
                "CHANGE",
                Fit::Fixed,
                part(0),
            ),
            data("path", |row: &Difference| Cell::list(&row.path)).shown(
                "STEP",
                Fit::Wraps,
                part(1),
            ),
            data("before", |row: &Difference| row.before.as_ref().into()),
            data("after", |row: &Difference| row.after.as_ref().into()).shown(
                "DETAIL",
                Fit::Wraps,
                part(2),
            ),
        ]
    }
}

fn status(status: Status) -> Span {
    let tone = match status {
        Status::Ok => Tone::Good,
        Status::Failed => Tone::Bad,
        Status::Unfinished => Tone::Warning,
    };
    tone.of(<&str>::from(status))
}

fn took(duration: Option<Millis>) -> String {
    duration.map(|took| millis(took.get())).unwrap_or_default()
}

pub fn failure_words(failure: &FirstFailure, options: &RenderOptions) -> String {
    let message = failure
        .message
        .as_deref()
        .map(|message| format!(": {}", clipped(message, options)))
        .unwrap_or_default();
    format!(
        "{} in {}{message}{}",
        <&str>::from(failure.kind),
        failure.name,
        if failure.recovered { " (the run recovered)" } else { "" }
    )
}

fn title(run: &Row, options: &RenderOptions) -> [Span; 5] {
    [
        plain(options.second(run.start)),
        Tone::Strong.of(&run.id),
        name(&run.name),
        status(run.status),
        plain(took(run.duration)),
    ]
}

pub fn draw_list(runs: &List<Row>, options: &RenderOptions, document: &mut Document) {
    if runs.total == 0 {
        return document.text(0, Tone::Strong, "No runs. They come from agent-inspect traces.");
    }
    document.table(0, table(&Row::columns(), &runs.rows, options));
    say_if_cut(runs, "newest", document);
    if let Some(run) = runs.rows.iter().rfind(|run| run.first_failure.is_some()) {
        document.gap();
        suggest(&format!("runs {}", quoted(&run.id)), options, document);
    }
}

fn tree(detail: &Detail, options: &RenderOptions, document: &mut Document) {
    const DEEPEST: usize = 12;
    let rows = detail.steps.iter().enumerate().map(|(at, node)| {
        let step = &node.step;
        // A wrapper only passes on the error of a step inside it.
        let mut inside =
            detail.steps[at + 1..].iter().take(1000).take_while(|next| next.depth > node.depth);
        let error =
            step.error.as_deref().filter(|_| !inside.any(|inner| inner.step.error == step.error));
        let branch = if node.depth == 0 {
            String::new()
        } else {
            format!("{}└ ", "· ".repeat(node.depth.min(DEEPEST) - 1))
        };
        [
            plain(branch + &brief(&step.name, 40)),
            plain(took(step.duration)),
            status(step.status),
            plain(clipped(error.unwrap_or_default(), options)),
        ]
    });
    document.gap();
    let columns = vec![
        ("STEP", Fit::Fixed),
        ("TOOK", Fit::Number),
        ("STATUS", Fit::Fixed),
        ("ERROR", Fit::Wraps),
    ];
    document.table(0, Table { columns, rows: rows.map(Vec::from).collect(), values: Vec::new() });
}

pub fn draw_run(runs: &List<Row>, options: &RenderOptions, document: &mut Document) {
    let Some((run, detail)) = runs.rows.first().and_then(|run| Some((run, run.detail.as_ref()?)))
    else {
        return;
    };
    document.line(0, title(run, options));
    if let Some(failure) = &run.first_failure {
        document.heading("First failure");
        document.text(2, Tone::Bad, failure_words(failure, options));
        if !failure.wrappers.is_empty() {
            document.text(2, Tone::Plain, format!("Within {}", failure.wrappers.join(" → ")));
        }
        document.text(
            2,
            Tone::Faint,
            format!("Chosen as {}. Evidence: {}", failure.rule, failure.evidence.join(", ")),
        );
    }
    tree(detail, options, document);
    let mut section = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            document.heading(heading);
            lines.iter().for_each(|line| document.text(2, Tone::Plain, line));
        }
    };
    let chain: Vec<_> = detail
        .slowest_path
        .iter()
        .map(|node| format!("{} {}", node.step.name, took(node.step.duration)))
        .collect();
    section(
        "Slowest chain",
        Some(chain.join(" → ")).filter(|chain| !chain.is_empty()).into_iter().collect(),
    );
    let observation = |it: &Observation| {
        let (expected, actual) =
            (it.expectation.as_deref().unwrap_or("?"), it.actual.as_deref().unwrap_or("?"));
        format!(
            "{}: expected {}, found {}",
            it.name,
            clipped(expected, options),
            clipped(actual, options)
        )
    };
    section("Failed observations", detail.failed_observations.iter().map(observation).collect());
    section(
        "Contract findings",
        run.findings
            .iter()
            .map(|finding| format!("{}: {}", finding.rule, finding.message))
            .collect(),
    );

    let facts = &detail.facts;
    let tokens = facts.tokens.map_or("no token counts".into(), |tokens| {
        format!(
            "{} tokens ({} in, {} out)",
            number(tokens.total),
            number(tokens.input),
            number(tokens.output)
        )
    });
    let tools: indexmap::IndexSet<_> = facts.tools.iter().map(|tool| tool.as_str()).collect();
    let mut lines = vec![format!(
        "{}, {}, {}, {tokens}",
        counted(facts.events, "event"),
        counted(facts.tools.len() as u64, "tool call"),
        counted(facts.model_calls, "model call")
    )];
    lines.extend(
        (!tools.is_empty()).then(|| format!("Tools: {}", Vec::from_iter(tools).join(", "))),
    );
    lines.extend(facts.warnings.iter().cloned().chain([run.location.to_string()]));
    section("Facts", lines);
}

fn difference(difference: &Difference, options: &RenderOptions) -> [Span; 3] {
    let side = |text: &Option<Text>| clipped(text.as_deref().unwrap_or("none"), options);
    let what = match difference.change {
        Change::Added => side(&difference.after),
        Change::Removed => side(&difference.before),
        _ => format!("{} → {}", side(&difference.before), side(&difference.after)),
    };
    let path =
        if difference.path.is_empty() { "(the run)".into() } else { difference.path.join(" / ") };
    [plain(<&str>::from(difference.change)), plain(path), plain(what)]
}

pub fn draw_comparison(
    comparison: &RunComparison,
    options: &RenderOptions,
    document: &mut Document,
) {
    for (label, run) in [("Before", &comparison.before), ("After ", &comparison.after)] {
        document.line(0, [Tone::Faint.of(label)].into_iter().chain(title(run, options)));
    }
    match &comparison.first_divergence {
        Some(first) => {
            document.heading("First divergence");
            document.line(2, difference(first, options));
        }
        None => document.heading("The runs took the same steps, with the same results."),
    }
    document.gap();
    document.table(0, table(&comparison.columns(), &comparison.rows, options));
}
