//! The commands, and the options that are each one's own.

use std::{ffi::OsString, path::PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::options::{ConfigFile, Filters, Input, Limits, Shared};
use crate::{analysis::summary::By, configure::Client, output::alert::Service};

macro_rules! examples {
    ($($line:literal)*) => { concat!("Examples:" $(, "\n  mcplog ", $line)*) };
}

/// Says which MCP tool calls failed, when and how often, from the logs already on disk
#[derive(Debug, Parser)]
#[command(
    name = "mcplog",
    bin_name = "mcplog",
    version,
    max_term_width = 100,
    override_usage = "mcplog [COMMAND] [OPTIONS] [PATH]..."
)]
#[command(after_help = concat!(
    examples!("failures --tool request_next_task" "correlate --window 2s" "health --quiet" "incidents" "servers"),
    "\n\nWith no command it runs summary. With no path it reads MCPLOG_PATH, else ./logs, else the folders of the MCP clients on this machine.",
    "\n\nExit status: 0 done, 1 could not do it or a named path was unreadable, 2 wrong usage. health follows Nagios: 0 OK, 1 WARNING, 2 CRITICAL, 3 UNKNOWN."
))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Calls, failures, rates and latency by tool, and the commonest errors
    #[command(after_help = examples!("summary" "summary --by day --since 7d logs/" "summary --json --server notes"))]
    Summary(Summary),
    /// The failed calls, one by one or grouped by message
    #[command(after_help = examples!("failures --tool request_next_task" "failures --group --since today" "failures --follow"))]
    Failures(Failures),
    /// Each failure with its Diagnostic Report, or the errors logged nearby
    #[command(after_help = examples!("correlate --window 2s" "correlate --agent frontend-1 --full --limit 1"))]
    Correlate(Correlate),
    /// A verdict for cron and Nagios: what is wrong now, and what has recovered
    #[command(after_help = examples!("health" "health --quiet --since 15m --warning 5 --p95 2s" "health --sustained 3 --webhook URL"))]
    Health(Box<Health>),
    /// What went wrong, from when to when, or one incident's facts in order
    #[command(override_usage = "mcplog incidents [OPTIONS] [ID] [PATH]...")]
    #[command(after_help = examples!("incidents" "incidents --since today --kind gridlock" "incidents 7c1e"))]
    Incidents(Box<Incidents>),
    /// Who holds what and since when, and what waits on it, or one task's history
    #[command(override_usage = "mcplog tasks [OPTIONS] [ID|NAME] [PATH]...")]
    #[command(after_help = examples!("tasks" "tasks 'Tax tables'" "tasks --agent frontend-1 --until 14:00"))]
    Tasks(Tasks),
    /// One call in full: arguments, response, report and the lines around it
    #[command(after_help = examples!("show logs/conversations/conversations_20260309_140000.jsonl:12" "show --values server.log.2.gz:840"))]
    Show(Show),
    /// Each file: its format, period, and lines used, ignored and damaged
    #[command(after_help = examples!("sources" "sources --limit all logs/" "sources --suggest server.log"))]
    Sources(Sources),
    /// Every call, as a timeline of who did what
    #[command(after_help = examples!("activity --since today" "activity --task TASK-0174 --diff" "activity --slowest --limit 10"))]
    Activity(Activity),
    /// Each server: its state, its faults and its standard error from that moment
    #[command(after_help = examples!("servers" "servers --server notes --full"))]
    Servers(Servers),
    /// Traced agent runs, or one run's tree and first failure
    #[command(override_usage = "mcplog runs [OPTIONS] [ID|latest|latest-failed] [PATH]...")]
    #[command(after_help = examples!("runs" "runs latest-failed" "runs latest --contract contract.toml traces/"))]
    Runs(Runs),
    /// Two periods, two sets of logs or two runs, side by side
    #[command(after_help = examples!("compare --at restart" "compare --at 14:30" "compare --at yesterday --period 1d" "compare old-logs/ new-logs/" "compare --runs run_a run_b"))]
    Compare(Compare),
    /// Write metrics, spans or a table for the systems that span machines
    #[command(after_help = examples!("export prometheus -o textfiles/mcplog.prom" "export otlp --since 1h --endpoint http://localhost:4318" "export parquet -o web-1.parquet"))]
    Export(Export),
    /// Write one self-contained HTML page
    #[command(after_help = examples!("report -o report.html" "report -o today.html --since today --redact strict"))]
    Report(Report),
    /// Show that page live on this machine, with an API and metrics
    #[command(after_help = examples!("serve" "serve --port 9464 --token-file scraper.token"))]
    Serve(Serve),
    /// Write a redacted, checked bundle to hand over, or verify one
    #[command(after_help = examples!("evidence -o incident --tool create_project --since 2h" "evidence -o failed-run --run latest-failed" "evidence --verify incident"))]
    Evidence(Evidence),
    /// Stand between a client and a server, on stdio or HTTP, and log the calls
    #[command(after_help = examples!("record -- python server.py" "record --name notes --dir recordings -- npx -y notes-server" "record --name marcus --listen 4299 --upstream http://127.0.0.1:4298/mcp"))]
    Record(Record),
    /// Offer these analyses to an assistant, as a read-only MCP server
    #[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
    #[command(after_help = examples!("mcp logs/" "mcp configure --client claude-code --write"))]
    Mcp(Mcp),
    /// Print a completion script
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/mcplog" "completions fish | source"))]
    Completions {
        /// The shell that it is for
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Debug)]
pub struct Summary {
    /// What each row stands for
    #[arg(long, value_name = "WHAT", default_value = "tool")]
    pub by: By,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Follow {
    /// Print new records as they are written; with --since, those from then on first
    #[arg(long, short, conflicts_with_all = ["limit", "until"])]
    pub follow: bool,
}

#[derive(Args, Debug)]
pub struct Failures {
    /// Fold messages that differ only in numbers, ids or quoted names
    #[arg(long, conflicts_with = "follow")]
    pub group: bool,
    /// Show long messages whole, with the server's own troubleshooting steps
    #[arg(long, visible_alias = "troubleshooting")]
    pub full: bool,
    #[command(flatten)]
    pub follow: Follow,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Correlate {
    /// How far from a failure its report or a nearby error may be
    #[arg(long, value_name = "DURATION", default_value = "2s")]
    pub window: String,
    /// Print reports and tracebacks as logged
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub follow: Follow,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Health {
    /// Print nothing when the verdict is OK
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub alerts: Alerts,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Alerts")]
pub struct Alerts {
    /// Post here when an incident opens, worsens or closes
    #[arg(long, value_name = "URL", env = "MCPLOG_WEBHOOK", hide_env_values = true)]
    pub webhook: Option<String>,
    /// The shape of its body [default: by the URL]
    #[arg(long, value_name = "SERVICE")]
    pub webhook_format: Option<Service>,
    /// The integration key, for PagerDuty
    #[arg(long, value_name = "KEY", env = "MCPLOG_ROUTING_KEY", hide_env_values = true)]
    pub routing_key: Option<String>,
    /// Where to remember what was last alerted [default: a file in your state folder]
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// Alert only after this many bad runs in a row [default: 1]
    #[arg(long, value_name = "N")]
    pub sustained: Option<u32>,
}

#[derive(Args, Debug)]
pub struct Incidents {
    /// Show long messages whole
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Tasks {
    /// Show long blockers and messages whole
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Show {
    /// The place, as other commands print it
    #[arg(value_name = "PATH:LINE")]
    pub location: String,
    /// Show long lines and values whole
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Sources {
    /// Print a draft format definition for a log that is not recognised
    #[arg(long)]
    pub suggest: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Activity {
    /// Rank by duration
    #[arg(long, conflicts_with = "follow")]
    pub slowest: bool,
    /// Show edits as unified diffs
    #[arg(long)]
    pub diff: bool,
    /// Show long messages and values whole
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub follow: Follow,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Servers {
    /// Show every fault, and all the standard error kept for it
    #[arg(long)]
    pub full: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Runs {
    /// Check runs against this TOML file, and exit 1 on a finding
    #[arg(long, value_name = "FILE")]
    pub contract: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Debug)]
pub struct Compare {
    /// Compare the calls before this time with those from then on; restart is the latest one
    #[arg(long, value_name = "TIME", group = "sides")]
    pub at: Option<String>,
    /// How much to take on each side of --at [default: all there is]
    #[arg(long, value_name = "DURATION", requires = "at")]
    pub period: Option<String>,
    /// Compare these logs with the other paths; with just two paths it can be left out (repeatable)
    #[arg(long, value_name = "PATH", group = "sides")]
    pub before: Vec<PathBuf>,
    /// Compare two runs, each named by id, latest or latest-failed
    #[arg(long, value_names = ["BEFORE", "AFTER"], num_args = 2, action = clap::ArgAction::Set, group = "sides")]
    pub runs: Vec<String>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Target {
    /// Figures by tool, for node_exporter's textfile collector
    Prometheus,
    /// One OpenTelemetry span a call, as OTLP/JSON
    Otlp,
    /// One typed row a call, for ClickHouse, DuckDB or Spark
    Parquet,
}

#[derive(Args, Debug)]
pub struct Export {
    /// What to write
    pub target: Target,
    /// Write this file, whole or not at all [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Post spans to this OTLP/HTTP collector, or with no URL to the one in OTEL_EXPORTER_OTLP_ENDPOINT
    #[arg(long, value_name = "URL", conflicts_with = "output")]
    pub endpoint: Option<Option<String>>,
    /// The host named in spans and rows [default: this machine's name]
    #[arg(long, value_name = "NAME")]
    pub host: Option<String>,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args, Debug)]
pub struct Report {
    /// The file to write, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args, Debug)]
pub struct Serve {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub port: u16,
    /// Take the token from this file, or from MCPLOG_TOKEN [default: a random one]
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args, Debug)]
pub struct Evidence {
    /// The folder to create
    #[arg(long, short, value_name = "DIR", required_unless_present = "verify")]
    pub output: Option<PathBuf>,
    /// Only this traced run: its id, latest or latest-failed
    #[arg(long, value_name = "ID")]
    pub run: Option<String>,
    /// Check a bundle against its manifest
    #[arg(long, value_name = "DIR", exclusive = true)]
    pub verify: Option<PathBuf>,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args, Debug)]
pub struct Record {
    /// The folder to log in [default: mcplog/recordings in your state folder]
    #[arg(long)]
    pub dir: Option<PathBuf>,
    /// The server's name in the log [default: from its command or address]
    #[arg(long)]
    pub name: Option<String>,
    /// Store the values of arguments, and not only their names
    #[arg(long)]
    pub values: bool,
    /// Compress the files of days further back than this
    #[arg(long, value_name = "DAYS", default_value_t = 7)]
    pub compress_after: u32,
    /// Remove the files of days further back than this
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    pub remove_after: u32,
    #[command(flatten)]
    pub config: ConfigFile,
    /// Be a reverse proxy here: a port on loopback, or HOST:PORT
    #[arg(long, value_name = "ADDRESS", requires = "upstream", conflicts_with = "command")]
    pub listen: Option<String>,
    /// The server to pass requests on to
    #[arg(long, value_name = "URL", requires = "listen")]
    pub upstream: Option<String>,
    /// Only compress and remove old days
    #[arg(long, hide = true)]
    pub tidy: bool,
    /// The server's command and its arguments
    #[arg(value_name = "SERVER", required_unless_present_any = ["listen", "tidy"], last = true)]
    pub command: Vec<OsString>,
}

#[derive(Args, Debug)]
pub struct Mcp {
    #[command(subcommand)]
    pub command: Option<McpCommand>,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Debug, Subcommand)]
pub enum McpCommand {
    /// Add mcplog to a client, or route one of the client's servers through the recorder
    #[command(after_help = examples!("mcp configure --client cursor" "mcp configure --client claude-code --project --write logs/" "mcp configure --client claude-desktop --record notes --write"))]
    Configure(Configure),
}

#[derive(Args, Debug)]
pub struct Configure {
    /// Whose configuration to change
    #[arg(long)]
    pub client: Client,
    /// Make the change, and leave a backup; without this it is only shown
    #[arg(long)]
    pub write: bool,
    /// Change this project's file rather than your own
    #[arg(long)]
    pub project: bool,
    /// Undo the change
    #[arg(long)]
    pub remove: bool,
    /// Route this existing entry through the recorder instead
    #[arg(long, value_name = "SERVER", conflicts_with = "paths")]
    pub record: Option<String>,
    /// The logs to offer [default: those that mcplog finds]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}
