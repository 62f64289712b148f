//! The page's figures as a summary to paste into a bug report.

use super::{correlate, health, runs, servers, summary};
use crate::{
    analysis::{answer::Page, calls::List},
    output::{
        document::{Document, Tone},
        words::{RenderOptions, counted},
    },
};

pub fn draw(page: &Page, options: &RenderOptions, document: &mut Document) {
    const MOST_ERRORS: usize = 5;
    let overview = &page.overview;
    document.heading(format!(
        "{}: {}",
        <&str>::from(overview.health.status),
        health::headline(&overview.health, options)
    ));
    summary::draw(&overview.summary, options, document);
    for error in overview.errors.iter().take(MOST_ERRORS) {
        document.heading(format!("{} like this", counted(error.group.count, "failure")));
        error
            .examples
            .iter()
            .take(1)
            .for_each(|example| correlate::row(example, None, options, document));
    }
    if overview.summary.error_groups > MOST_ERRORS as u64 {
        document.text(
            0,
            Tone::Faint,
            format!(
                "These are the commonest {MOST_ERRORS} of {} errors.",
                overview.summary.error_groups
            ),
        );
    }
    if overview.servers.rows.iter().any(|server| !server.faults.is_empty()) {
        servers::draw(&overview.servers, options, document);
    }
    match &overview.runs {
        one @ List { total: 1, .. } => runs::draw_run(one, options, document),
        List { total: 0, .. } => {}
        many => runs::draw_list(many, options, document),
    }
}
