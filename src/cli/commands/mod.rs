//! What each command does. Each returns its exit code.

mod export;
mod follow;
mod health;
mod integrate;
mod share;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    FAILED, Usage,
    args::{self, Command},
    config::read_toml,
    setup::{Setup, to_stdout},
};
use crate::{analysis::calls::Which, ask, output::views, scan::Scope};

pub fn run(command: Command) -> Result<u8> {
    match command {
        Command::Summary(args) => {
            let setup = Setup::printing(args.shared)?;
            setup.show(
                |scope| ask::summary(scope, args.by, setup.printer.look.zone, setup.limit),
                views::summary::draw,
            )
        }
        Command::Failures(args) => failures(args),
        Command::Correlate(args) => correlate(args),
        Command::Health(args) => health::run(*args),
        Command::Sources(shared) => {
            let setup = Setup::printing(shared)?;
            setup.show(|scope| ask::sources(scope, setup.limit), views::sources::draw)
        }
        Command::Activity(args) => activity(args),
        Command::Servers(args) => {
            let setup = Setup::printing(args.shared)?.full(args.full);
            setup.show(|scope| ask::servers(scope, setup.limit), views::servers::draw)
        }
        Command::Runs(args) => runs(args),
        Command::Compare(args) => compare(args),
        Command::Export(args) => export::run(args),
        Command::Report(args) => share::report(args),
        Command::Serve(args) => share::serve(args),
        Command::Evidence(args) => share::evidence(args),
        Command::Record(args) => integrate::record(args),
        Command::Mcp(args) => integrate::mcp(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut super::command(), "mcplog", &mut script);
            to_stdout(|out| out.write_all(&script)).map(|()| 0)
        }
    }
}

fn failures(args: args::Failures) -> Result<u8> {
    let setup = Setup::printing(args.shared)?.full(args.full);
    if args.follow.follow {
        follow::calls(setup, Which::Failures, false, views::calls::draw_failures)
    } else if args.group {
        setup.show(|scope| ask::error_groups(scope, setup.limit), views::summary::draw_groups)
    } else {
        setup.show(
            |scope| ask::calls(scope, Which::Failures, false, setup.limit),
            views::calls::draw_failures,
        )
    }
}

fn correlate(args: args::Correlate) -> Result<u8> {
    let setup = Setup::printing(args.shared)?.full(args.full);
    if args.follow.follow {
        follow::correlations(setup, args.window, args.full)
    } else {
        setup.show(
            |scope| ask::correlate(scope, args.window, args.full, setup.limit),
            views::correlate::draw,
        )
    }
}

fn activity(args: args::Activity) -> Result<u8> {
    let setup = Setup::printing(args.shared)?.full(args.full);
    if args.follow.follow {
        follow::calls(setup, Which::All, args.diff, views::calls::draw_activity)
    } else if args.slowest {
        setup.show(
            |scope| ask::calls(scope, Which::Slowest, args.diff, setup.limit),
            views::calls::draw_slowest,
        )
    } else {
        setup.show(
            |scope| ask::calls(scope, Which::All, args.diff, setup.limit),
            views::calls::draw_activity,
        )
    }
}

/// Whether an operand names a run: it is no file, and does not look as if it were meant to be one.
fn is_run_id(operand: &Path) -> bool {
    operand != "-"
        && operand.to_str().is_some_and(|word| !word.contains(['/', '\\', '.']))
        && !operand.exists()
}

/// Takes `count` run ids off the front of the operands, if that is what they are.
fn take_run_ids(paths: &mut Vec<PathBuf>, count: usize) -> Vec<String> {
    let are_ids =
        paths.get(..count).is_some_and(|first| first.iter().all(|operand| is_run_id(operand)));
    paths.drain(..if are_ids { count } else { 0 }).map(|id| id.to_string_lossy().into()).collect()
}

fn runs(mut args: args::Runs) -> Result<u8> {
    let id = take_run_ids(&mut args.shared.input.paths, 1).pop();
    let contract = args.contract.as_deref().map(read_toml).transpose()?.unwrap_or_default();
    let setup = Setup::printing(args.shared)?;
    let mut has_findings = false;
    let code = match id {
        Some(id) => setup.show(
            |scope| {
                ask::run(scope, &id, &contract).inspect(|run| {
                    has_findings = run.result.rows.iter().any(|run| !run.findings.is_empty())
                })
            },
            views::runs::draw_run,
        )?,
        None => setup.show(
            |scope| {
                let answer;
                (answer, has_findings) = ask::runs(scope, contract, false, setup.limit)?;
                Ok(answer)
            },
            views::runs::draw_list,
        )?,
    };
    Ok(if has_findings && args.contract.is_some() { FAILED } else { code })
}

fn compare(mut args: args::Compare) -> Result<u8> {
    let paths = &mut args.shared.input.paths;
    if args.at.is_none() && args.before.is_empty() && args.runs.is_empty() {
        args.runs = take_run_ids(paths, 2);
        if args.runs.is_empty() && paths.len() == 2 {
            args.before.push(paths.remove(0));
        }
    }
    let setup = Setup::printing(args.shared)?;
    match (&args.at, &args.runs[..]) {
        (Some(at), _) => {
            let at = setup.time(at)?;
            setup.show(
                |scope| ask::compare_periods(scope, at, args.period, setup.limit),
                views::compare::draw,
            )
        }
        (_, [before, after]) => setup
            .show(|scope| ask::compare_runs(scope, [before, after]), views::runs::draw_comparison),
        _ if args.before.is_empty() => {
            Err(Usage("say what to compare: --at TIME, two paths, or --runs BEFORE AFTER".into())
                .into())
        }
        _ => {
            let before = Scope { paths: args.before, places: Vec::new(), ..setup.scope.clone() };
            setup.show(|after| ask::compare_logs(&before, after, setup.limit), views::compare::draw)
        }
    }
}
