//! How each result is laid out for people, and the columns of its rows.

pub mod advice;
pub mod calls;
pub mod compare;
pub mod correlate;
pub mod health;
pub mod incidents;
pub mod overview;
pub mod runs;
pub mod servers;
pub mod show;
pub mod sources;
mod stderr;
pub mod summary;
pub mod tasks;

use super::{
    Tabular,
    columns::{Column, data},
    document::{Document, Span, Tone},
    words::{RenderOptions, brief, counted, number},
};
use crate::{
    analysis::{
        answer::Answer,
        calls::{CallList, List},
        unseen::Unseen,
    },
    model::{Call, Coverage, Location, Name},
};

/// A row whose columns are always the same.
pub trait Columns: serde::Serialize + Sync + Sized + 'static {
    fn columns() -> Vec<Column<Self>>;
}

impl<R: Columns> Tabular for List<R> {
    type Row = R;

    fn rows(&self) -> &[R] {
        &self.rows
    }

    fn columns(&self) -> Vec<Column<R>> {
        R::columns()
    }
}

impl<R: Columns> Tabular for CallList<R> {
    type Row = R;

    fn rows(&self) -> &[R] {
        &self.list.rows
    }

    fn columns(&self) -> Vec<Column<R>> {
        R::columns()
    }
}

/// For beside a headline, which such requests limit.
pub fn unlogged_words(count: u64) -> Option<String> {
    (count > 0).then(|| format!("{} unlogged", counted(count, "more request")))
}

/// Ends a list of failures with their `tally`, if there are any, and with how many more there may be.
fn tally_failures(
    tally: Option<String>,
    unseen: Unseen,
    options: &RenderOptions,
    document: &mut Document,
) {
    let Unseen { unlogged, unjudged, has_calls, outages } = unseen;
    let is_empty = tally.is_none();
    let none = match () {
        () if !has_calls => {
            "No tool call could be read from these logs, so they cannot show whether any failed."
        }
        () if unlogged + unjudged > 0 => {
            "The logs show no failed call, but cannot show that none failed."
        }
        () if outages > 0 => "No call failed.",
        () => "No failures.",
    };
    document.gap();
    document.text(0, Tone::Strong, tally.unwrap_or(none.into()));
    let limits = [
        (
            unlogged,
            format!(
                "The server also received {} that it did not log.",
                counted(unlogged, "request")
            ),
        ),
        (
            unjudged,
            format!("{} may have failed without a sign in the log.", counted(unjudged, "call")),
        ),
        (
            outages * u64::from(is_empty),
            format!("Servers died or failed to start {}.", counted(outages, "time")),
        ),
    ];
    limits
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .for_each(|(_, words)| document.text(0, Tone::Warning, words));
    if is_empty && (outages > 0 || !has_calls) {
        suggest(if outages > 0 { "servers" } else { "sources" }, options, document);
    }
}

fn failure_count(count: u64) -> Option<String> {
    (count > 0).then(|| counted(count, "failure") + ".")
}

/// Says that entries which stand for several failures do not stand for all.
fn say_if_folds_cut(shown: u64, total: u64, document: &mut Document) {
    if shown < total {
        document.gap();
        let words = format!(
            "Showing the newest {}, real errors first; {} more with --limit all.",
            number(shown),
            number(total - shown)
        );
        document.text(0, Tone::Faint, words);
    }
}

/// `PREFIXlocation_path` and `PREFIXlocation_line`.
fn location_columns<R: 'static>(prefix: &str, get: fn(&R) -> Option<&Location>) -> [Column<R>; 2] {
    [
        data(format!("{prefix}location_path"), move |row| {
            get(row).map(|it| &it.origin.path).into()
        }),
        data(format!("{prefix}location_line"), move |row| get(row).map(|it| it.line).into()),
    ]
}

/// What could not be read or should be known, a sentence each.
pub fn remarks<T>(answer: &Answer<T>) -> Vec<String> {
    const MOST_PROBLEMS: usize = 5;
    let problems = &answer.read.problems;
    let more = problems.len().saturating_sub(MOST_PROBLEMS) as u64;
    let more = (more > 0).then(|| {
        format!(
            "{} more could not be read whole; `mcplog sources` lists them.",
            counted(more, "file")
        )
    });
    answer.notes.iter().chain(problems.iter().take(MOST_PROBLEMS)).cloned().chain(more).collect()
}

pub fn what_was_read(read: &Coverage) -> String {
    let files = match read.passed_over {
        0 => counted(read.files, "file"),
        others => format!("{} of {}", number(read.files), counted(read.files + others, "file")),
    };
    let damaged = if read.total.damaged > 0 {
        format!(", {} damaged", number(read.total.damaged))
    } else {
        String::new()
    };
    format!("Read {files}: {}{damaged}.", counted(read.total.lines, "line"))
}

pub(super) fn footer<T>(answer: &Answer<T>, options: &RenderOptions, document: &mut Document) {
    document.gap();
    remarks(answer).iter().for_each(|remark| document.text(0, Tone::Warning, remark));
    let read = &answer.read;
    let zone =
        read.period.last.map(|last| format!(" Times are in {}.", options.zone_name(Some(last))));
    document.text(
        0,
        if read.total.damaged > 0 { Tone::Warning } else { Tone::Faint },
        what_was_read(read) + &zone.unwrap_or_default(),
    );
}

fn plain(text: impl ToString) -> Span {
    Tone::Plain.of(text)
}

fn name(name: &Option<Name>) -> Span {
    plain(name.as_deref().unwrap_or_default())
}

/// Log text for one cell or paragraph.
fn clipped(text: &str, options: &RenderOptions) -> String {
    brief(text, if options.full { usize::MAX } else { 300 })
}

/// What a failure said. Where it has a kind, that may be all there is to say.
fn message(call: &Call, options: &RenderOptions) -> Span {
    match &call.error {
        Some(error) => plain(clipped(error, options)),
        None => Tone::Faint.of(if call.kind.is_some() { "" } else { "(no message)" }),
    }
}

fn kind(call: &Call) -> Span {
    let tone = if call.failed() && !call.is_harmless() { Tone::Bad } else { Tone::Faint };
    tone.of(call.kind.as_deref().unwrap_or_default())
}

/// Gives a server's name only where the rows have several.
fn server_column<'a>(names: impl IntoIterator<Item = &'a str>) -> impl Fn(&str) -> Span {
    let mut names = names.into_iter();
    let first = names.next();
    let several = names.any(|name| Some(name) != first);
    move |name| plain(if several { name } else { "" })
}

fn suggest(command: &str, options: &RenderOptions, document: &mut Document) {
    if !options.detached {
        document.command(Tone::Faint.of(options.next(command)));
    }
}

/// Says that a list is longer than what is shown of it.
fn say_if_cut<T>(list: &List<T>, which: &str, document: &mut Document) {
    let hidden = list.total - list.rows.len() as u64;
    if hidden > 0 {
        document.gap();
        document.text(
            0,
            Tone::Faint,
            format!(
                "Showing the {which} {}; {} more with --limit all.",
                list.rows.len(),
                number(hidden)
            ),
        );
    }
}
