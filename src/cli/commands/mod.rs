//! What each command does. Each returns its exit code.

mod export;
mod follow;
mod health;
mod integrate;
mod share;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    args::{self, Command},
    config::read_toml,
    setup::{Setup, to_stdout},
};
use crate::{analysis::calls::Which, input, output::views, query};

pub fn run(command: Command) -> Result<u8> {
    let ask = |setup: Setup, command| setup.run(command, false);
    match command {
        Command::Summary(args) => {
            ask(Setup::printing(args.shared)?.with(|it| it.by = args.by), query::Command::Summary)
        }
        Command::Failures(args) => {
            let setup = Setup::printing(args.shared)?
                .with(|it| (it.full, it.group) = (args.full, args.group));
            if args.follow.follow {
                follow::calls(setup, Which::Failures, views::calls::draw_failures)
            } else {
                ask(setup, query::Command::Failures)
            }
        }
        Command::Correlate(args) => {
            let setup = Setup::printing(args.shared)?
                .with(|it| (it.full, it.window) = (args.full, Some(args.window)));
            if args.follow.follow {
                follow::correlations(setup)
            } else {
                ask(setup, query::Command::Correlate)
            }
        }
        Command::Health(args) => health::run(*args),
        Command::Incidents(mut args) => {
            let is_id =
                |word: &str| word.len() <= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            let id = take_word(&mut args.shared.input.paths, is_id);
            let mut setup =
                Setup::printing(args.shared)?.with(|it| (it.full, it.id) = (args.full, id));
            setup.settings.thresholds = setup.config.thresholds(&args.limits)?;
            ask(setup, query::Command::Incidents)
        }
        Command::Tasks(mut args) => {
            // A name may hold any character, so whatever is no file is taken for one.
            let name = take_word(&mut args.shared.input.paths, |_| true);
            let setup = Setup::printing(args.shared)?.with(|it| it.full = args.full);
            ask(setup.with(|it| it.task.extend(name.map(Into::into))), query::Command::Tasks)
        }
        Command::Show(mut args) => {
            let (path, _) = query::split_location(&args.location)?;
            let paths = &mut args.shared.input.paths;
            if paths.is_empty() && Path::new(path).ancestors().any(Path::is_file) {
                *paths = input::with_companions(Path::new(path));
            }
            let setup = Setup::printing(args.shared)?;
            ask(
                setup.with(|it| (it.full, it.location) = (args.full, Some(args.location))),
                query::Command::Show,
            )
        }
        Command::Sources(args) if args.suggest => super::suggest::run(args.shared),
        Command::Sources(args) => ask(Setup::printing(args.shared)?, query::Command::Sources),
        Command::Activity(args) => {
            let setup = Setup::printing(args.shared)?
                .with(|it| (it.full, it.diff, it.slowest) = (args.full, args.diff, args.slowest));
            if args.follow.follow {
                follow::calls(setup, Which::All, views::calls::draw_activity)
            } else {
                ask(setup, query::Command::Activity)
            }
        }
        Command::Servers(args) => ask(
            Setup::printing(args.shared)?.with(|it| it.full = args.full),
            query::Command::Servers,
        ),
        Command::Runs(args) => runs(args),
        Command::Compare(args) => ask(compare(args)?, query::Command::Compare),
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

/// Takes the first operand, if it is no file and `fits`.
fn take_word(paths: &mut Vec<PathBuf>, fits: impl Fn(&str) -> bool) -> Option<String> {
    let word = paths
        .first()
        .filter(|path| *path != "-" && !path.exists())?
        .to_str()
        .filter(|word| fits(word))?
        .into();
    paths.remove(0);
    Some(word)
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
    let setup = Setup::printing(args.shared)?.with(|it| (it.run_id, it.contract) = (id, contract));
    setup.run(query::Command::Runs, args.contract.is_some())
}

fn compare(mut args: args::Compare) -> Result<Setup> {
    let paths = &mut args.shared.input.paths;
    if args.at.is_none() && args.before.is_empty() && args.runs.is_empty() {
        args.runs = take_run_ids(paths, 2);
        if args.runs.is_empty() && paths.len() == 2 {
            args.before.push(paths.remove(0));
        }
    }
    Ok(Setup::printing(args.shared)?.with(|it| {
        (it.at, it.period, it.before) = (args.at, args.period, args.before);
        (it.right_run_id, it.left_run_id) = (args.runs.pop(), args.runs.pop());
    }))
}
