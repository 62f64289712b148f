//! `runs`, one run, and two runs compared.

use super::{Columns, name, paths, plain, said, say_if_cut, suggest};
use crate::{
    analysis::{
        calls::List,
        runs::{Change, Detail, Difference, FirstFailure, Row, RunComparison},
    },
    model::{Millis, Observation, Status, Text},
    output::{
        Tabular,
        document::{Document, Fit, Span, Tone},
        words::{Look, brief, counted, millis, number, quoted},
    },
};

impl Columns for Row {
    const COLUMNS: &str = "id name status start duration_ms first_failure.kind first_failure.name first_failure.message \
        first_failure.recovered findings.message location.path location.line";
}

impl Tabular for RunComparison {
    type Row = Difference;

    fn rows(&self) -> &[Difference] {
        &self.rows
    }

    fn columns(&self) -> Vec<String> {
        paths("change path before after")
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

pub fn failure_words(failure: &FirstFailure, look: &Look) -> String {
    let message = failure
        .message
        .as_deref()
        .map(|message| format!(": {}", said(message, look)))
        .unwrap_or_default();
    format!(
        "{} in {}{message}{}",
        <&str>::from(failure.kind),
        failure.name,
        if failure.recovered { " (the run recovered)" } else { "" }
    )
}

fn title(run: &Row, look: &Look) -> [Span; 5] {
    [
        plain(look.second(run.start)),
        Tone::Strong.of(&run.id),
        name(&run.name),
        status(run.status),
        plain(took(run.duration)),
    ]
}

pub fn draw_list(runs: &List<Row>, look: &Look, document: &mut Document) {
    if runs.total == 0 {
        return document.text(0, Tone::Strong, "No runs. They come from agent-inspect traces.");
    }
    let columns = [
        ("START", Fit::Fixed),
        ("RUN", Fit::Fixed),
        ("NAME", Fit::Wraps),
        ("STATUS", Fit::Fixed),
        ("TOOK", Fit::OptionalNumber(1)),
        ("FIRST FAILURE", Fit::Below),
        ("FINDINGS", Fit::Below),
    ];
    let rows = runs.rows.iter().map(|run| {
        let [start, id, name, status, took] = title(run, look);
        let failure = run.first_failure.as_ref().map(|failure| failure_words(failure, look));
        let is_news =
            |message: &&str| failure.as_ref().is_none_or(|failure| !failure.contains(message));
        let findings = run
            .findings
            .iter()
            .filter(|finding| finding.rule != "run.status")
            .map(|finding| finding.message.as_str());
        let findings = Tone::Warning.of(findings.filter(is_news).collect::<Vec<_>>().join("; "));
        [start, id, name, status, took, plain(failure.unwrap_or_default()), findings]
    });
    document.table(0, columns, rows);
    say_if_cut(runs, "newest", document);
    if let Some(run) = runs.rows.iter().rfind(|run| run.first_failure.is_some()) {
        document.gap();
        suggest(&format!("runs {}", quoted(&run.id)), look, document);
    }
}

fn tree(detail: &Detail, look: &Look, document: &mut Document) {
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
            plain(said(error.unwrap_or_default(), look)),
        ]
    });
    document.gap();
    document.table(
        0,
        [
            ("STEP", Fit::Fixed),
            ("TOOK", Fit::Number),
            ("STATUS", Fit::Fixed),
            ("ERROR", Fit::Wraps),
        ],
        rows,
    );
}

pub fn draw_run(runs: &List<Row>, look: &Look, document: &mut Document) {
    let Some((run, detail)) = runs.rows.first().and_then(|run| Some((run, run.detail.as_ref()?)))
    else {
        return;
    };
    document.line(0, title(run, look));
    if let Some(failure) = &run.first_failure {
        document.heading("First failure");
        document.text(2, Tone::Bad, failure_words(failure, look));
        if !failure.wrappers.is_empty() {
            document.text(2, Tone::Plain, format!("Within {}", failure.wrappers.join(" → ")));
        }
        document.text(
            2,
            Tone::Faint,
            format!("Chosen as {}. Evidence: {}", failure.rule, failure.evidence.join(", ")),
        );
    }
    tree(detail, look, document);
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
        format!("{}: expected {}, found {}", it.name, said(expected, look), said(actual, look))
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

fn difference(difference: &Difference, look: &Look) -> [Span; 3] {
    let side = |text: &Option<Text>| said(text.as_deref().unwrap_or("none"), look);
    let what = match difference.change {
        Change::Added => side(&difference.after),
        Change::Removed => side(&difference.before),
        _ => format!("{} → {}", side(&difference.before), side(&difference.after)),
    };
    let path =
        if difference.path.is_empty() { "(the run)".into() } else { difference.path.join(" / ") };
    [plain(<&str>::from(difference.change)), plain(path), plain(what)]
}

pub fn draw_comparison(comparison: &RunComparison, look: &Look, document: &mut Document) {
    for (label, run) in [("Before", &comparison.before), ("After ", &comparison.after)] {
        document.line(0, [Tone::Faint.of(label)].into_iter().chain(title(run, look)));
    }
    match &comparison.first_divergence {
        Some(first) => {
            document.heading("First divergence");
            document.line(2, difference(first, look));
        }
        None => document.heading("The runs took the same steps, with the same results."),
    }
    document.gap();
    let rows = comparison.rows.iter().map(|row| difference(row, look));
    document.table(0, [("CHANGE", Fit::Fixed), ("STEP", Fit::Wraps), ("DETAIL", Fit::Wraps)], rows);
}
