//! `--follow`: prints records as they are written.

use std::{io::IsTerminal, time::Duration};

use anyhow::Result;

use crate::{
    analysis::{
        Analysis,
        calls::{CallList, Calls, List, Which},
        correlate::Correlator,
    },
    cli::{
        complain,
        setup::{Setup, to_stdout},
    },
    model::{Call, Map, Record, Redactable, Selection},
    output::{Draw, Tabular, views},
    query::Request,
    scan::{Follower, POLL},
};

/// What an analysis gives after one poll.
struct Taken<R> {
    part: R,
    /// Other rows wait for lines that may come in a file of their own.
    is_waiting: bool,
}

/// Feeds `analysis`, and after each poll prints what `take` gets out of it. The second
/// argument of `take` says that no more will come.
fn follow<A: Analysis, R>(
    setup: &Setup,
    request: &Request,
    mut analysis: A,
    mut take: impl FnMut(&mut A, bool) -> Taken<R>,
    draw: Draw<R>,
) -> Result<u8>
where
    R: Tabular + Redactable,
{
    let (mut printer, shows_old) = (setup.printer.clone(), request.has_since);
    printer.options.streaming = true;
    let add = |analysis: &mut A, record: &Record, selection, old: bool| {
        analysis.add(record, if old && !shows_old { Selection::OutOfPeriod } else { selection });
    };
    let mut follower =
        Follower::start(&request.scope, analysis.needs(), &mut |record, selection, old| {
            add(&mut analysis, record, selection, old)
        })?;
    if std::io::stderr().is_terminal() {
        complain("waiting for new records; Ctrl-C stops");
    }
    let mut first = true;
    loop {
        let goes_on =
            follower.poll(&mut |record, selection, old| add(&mut analysis, record, selection, old));
        follower.take_problems().iter().for_each(|problem| complain(problem));
        let Taken { part, is_waiting } = take(&mut analysis, !goes_on);
        if is_waiting {
            follower.expect_new_files();
        }
        if !part.rows().is_empty() {
            let part = setup.settings.redactor.apply(part);
            to_stdout(|out| printer.print_part(&part, draw, std::mem::take(&mut first), out))?;
        }
        if !goes_on {
            return Ok(0);
        }
        std::thread::sleep(POLL);
    }
}

pub fn calls(setup: Setup, which: Which, draw: Draw<CallList<Call>>) -> Result<u8> {
    let request = setup.request()?;
    let take = |calls: &mut Calls, _| Taken { part: calls.take(), is_waiting: false };
    follow(&setup, &request, request.call_list(which, None), take, draw)
}

pub fn correlations(setup: Setup) -> Result<u8> {
    let request = setup.request()?;
    // A failure waits a few polls, since its report or traceback may be written just after it.
    // Counting polls rather than seconds means that a slow machine waits longer.
    let patience =
        request.window.min(Duration::from_secs(5)).div_duration_f32(POLL).ceil() as u32 + 2;
    let mut waiting = Map::default();
    let correlator = request.correlator(request.params.full);
    let take = |correlator: &mut Correlator, is_last: bool| {
        let before = std::mem::take(&mut waiting);
        let rows = correlator.take_due(|call| {
            let polls = before.get(&call.order()).map_or(0, |polls| polls + 1);
            let is_due = is_last || polls >= patience;
            waiting.extend((!is_due).then_some((call.order(), polls)));
            is_due
        });
        Taken { part: List::top(rows, None), is_waiting: !waiting.is_empty() }
    };
    follow(&setup, &request, correlator, take, views::correlate::draw_rows)
}
