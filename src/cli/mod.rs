//! The command line: from words to a command, and from its result to an exit code.

mod args;
mod commands;
mod config;
mod definitions;
mod options;
mod setup;
mod suggest;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches};

use crate::{
    output::{Profile, Redactor, printable},
    query::Usage,
};
use args::Cli;

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;
/// All that goes wrong with `health` is this, since Nagios reads 1 and 2 as verdicts.
const UNKNOWN: u8 = 3;

/// The definition from which help, the man pages and the completions all come.
pub fn command() -> clap::Command {
    let cli = Cli::command();
    let listing = grouped_commands(&cli);
    cli.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{listing}\nOptions:\n{{options}}{{after-help}}"
    ))
}

/// clap has one heading for all commands, and these are too many to read as one list.
fn grouped_commands(cli: &clap::Command) -> String {
    const GROUPS: [(&str, &[&str]); 5] = [
        ("Is anything wrong?", &["health", "incidents", "servers", "tasks"]),
        (
            "What failed, and why?",
            &["summary", "failures", "correlate", "show", "activity", "runs", "compare"],
        ),
        ("Pass it on", &["report", "serve", "evidence", "export", "mcp"]),
        ("Get better logs", &["sources", "record"]),
        ("Set up", &["completions"]),
    ];
    let (heading, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let line = |name: &&str| {
        let about = cli.find_subcommand(name).and_then(clap::Command::get_about);
        format!(
            "  {literal}{name:12}{literal:#} {}\n",
            about.map(ToString::to_string).unwrap_or_default()
        )
    };
    GROUPS
        .iter()
        .map(|(title, names)| {
            format!("\n{heading}{title}{heading:#}\n{}", names.iter().map(line).collect::<String>())
        })
        .collect()
}

pub fn main() -> ExitCode {
    let words = with_command_first(std::env::args_os().collect());
    let is_health = words.get(1).is_some_and(|word| word == "health");
    // The recorder must outlive any trouble in its logging, and nothing else may hang on a dead thread.
    if words.get(1).is_none_or(|word| word != "record") {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            std::process::exit(if is_health { UNKNOWN.into() } else { 101 });
        }));
    }
    let code = match command()
        .try_get_matches_from(words)
        .and_then(|matches| Cli::from_arg_matches(&matches))
        .map(|cli| commands::run(cli.command))
    {
        Ok(Ok(code)) => return code.into(),
        Ok(Err(error)) if is_closed_pipe(&error) => return ExitCode::SUCCESS,
        Ok(Err(error)) => {
            complain(&format!("{error:#}"));
            if error.is::<Usage>() { WRONG_USAGE } else { FAILED }
        }
        Err(help) if !help.use_stderr() => {
            return help
                .print()
                .err()
                .filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
                .map_or(0, |_| FAILED)
                .into();
        }
        Err(mistake) => {
            mistake.print().ok();
            WRONG_USAGE
        }
    };
    if is_health {
        writeln!(
            io::stdout(),
            "MCPLOG UNKNOWN - the check could not be run; standard error says why"
        )
        .ok();
    }
    if is_health { UNKNOWN } else { code }.into()
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes to standard error. A message can quote a log or a path, so it is masked and escaped too.
fn complain(message: &str) {
    let message = Redactor::new(Profile::Local, Vec::new()).sentence(message);
    writeln!(io::stderr(), "mcplog: {}", printable(&message, &['\n'])).ok();
}

/// Lets shared options stand before the command, and makes `summary` the command when there is none.
fn with_command_first(mut words: Vec<OsString>) -> Vec<OsString> {
    let cli = command();
    let is_command = |word: &OsString| word == "help" || cli.find_subcommand(word).is_some();
    if words.get(1).is_some_and(|word| {
        is_command(word) || ["-h", "--help", "-V", "--version"].iter().any(|flag| word == flag)
    }) {
        return words;
    }
    let shared = cli
        .find_subcommand("summary")
        .into_iter()
        .flat_map(clap::Command::get_arguments)
        .filter(|arg| arg.get_action().takes_values());
    let take_values: Vec<_> = shared
        .flat_map(|arg| {
            [
                arg.get_long().map(|long| format!("--{long}")),
                arg.get_short().map(|short| format!("-{short}")),
            ]
        })
        .flatten()
        .collect();
    let is_operand = |at: &usize| {
        let is_value = take_values.iter().any(|flag| words[at - 1] == **flag);
        !is_value && (words[*at] == "--" || !words[*at].as_encoded_bytes().starts_with(b"-"))
    };
    // A near miss goes to the parser as a command, which then suggests the right one.
    let is_typo = |word: &OsString| {
        let near = |name: &str| {
            strsim::damerau_levenshtein(name, &word.to_string_lossy()) <= 1 + name.len() / 6
        };
        !Path::new(word).exists() && cli.get_subcommands().any(|command| near(command.get_name()))
    };
    let command = match (1..words.len()).find(is_operand) {
        Some(at) if is_command(&words[at]) || is_typo(&words[at]) => words.remove(at),
        _ => "summary".into(),
    };
    words.insert(words.len().min(1), command);
    words
}
