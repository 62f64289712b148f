//! Works out what the options mean, once and before anything is read, and prints what comes of it.

use std::{
    env,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    sync::{Arc, atomic::Ordering::Relaxed, mpsc},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{
    FAILED, Usage, complain,
    config::Config,
    options::{Filters, Input, Limits, Presentation, Shared},
};
use crate::{
    analysis::answer::Answer,
    formats::Format,
    model::{Filter, Redactable, Time, parse_since, parse_time},
    output::{
        Draw, Look, OutputFormat, Printer, Profile, Redacted, Redactor, Tabular, quoted, views,
    },
    scan::{Progress, Scope},
    service::Service,
};

const TABLE_ROWS: usize = 50;
/// More threads than this wait on memory, and each holds a chunk.
const MOST_THREADS: usize = 8;

pub struct Setup {
    pub scope: Scope,
    pub config: Config,
    pub redactor: Redactor,
    pub printer: Printer,
    pub limit: Option<usize>,
    pub now: Time,
    /// `--since` as it was given, in which `all` is `Some(None)`.
    pub since: Option<Option<Time>>,
}

impl Setup {
    /// For a command that prints to standard output.
    pub fn printing(shared: Shared) -> Result<Self> {
        Self::new(shared.input, shared.filters, &shared.presentation, Profile::Local)
    }

    /// For one whose result is made to be passed on.
    pub fn sharing(input: Input, filters: Filters) -> Result<Self> {
        Self::new(input, filters, &Presentation::default(), Profile::Share)
    }

    fn new(
        input: Input,
        filters: Filters,
        presentation: &Presentation,
        profile: Profile,
    ) -> Result<Self> {
        let (config, now) = (Config::load(&input.config)?, Time::from(SystemTime::now()));
        set_threads(input.threads);
        let zone = input.tz.or(config.tz.as_ref().map(|zone| zone.0)).unwrap_or_default();
        let since = filters
            .since
            .as_deref()
            .map(|text| parse_since(text, zone, now))
            .transpose()
            .map_err(Usage)?;
        let until = filters
            .until
            .as_deref()
            .map(|text| parse_time(text, zone, now))
            .transpose()
            .map_err(Usage)?;
        if let Some((since, until)) =
            since.flatten().zip(until).filter(|(since, until)| since >= until)
        {
            return Err(Usage(format!("--since ({since}) must be before --until ({until})")).into());
        }
        let redactor = Redactor::new(input.redact.unwrap_or(profile), config.redact_patterns());
        let look = Look {
            zone,
            same_logs: redactor.sentence(same_logs(&input)),
            same_period: same_period(&filters),
            ..Look::default()
        };

        let from_environment = env::var_os("MCPLOG_PATH")
            .map(|paths| env::split_paths(&paths).filter(|path| path != "").collect());
        let choices = [input.paths, from_environment.unwrap_or_default(), config.paths.clone()];
        let Filters {
            tool: tools,
            server: servers,
            agent: agents,
            kind: kinds,
            task: resources,
            grep,
            ..
        } = filters;
        let scope = Scope {
            format: input.input_format.as_deref().and_then(Format::named),
            log_zone: input.log_tz.or(config.log_tz.as_ref().map(|zone| zone.0)),
            filter: Filter {
                tools,
                servers,
                agents,
                kinds,
                resources,
                run: None,
                grep,
                since: since.flatten(),
                until,
            },
            values: input.values,
            ..Scope::new(
                choices
                    .into_iter()
                    .find(|paths: &Vec<PathBuf>| !paths.is_empty())
                    .unwrap_or_default(),
            )
        };

        let format = if presentation.json { OutputFormat::Json } else { presentation.format };
        let limit = presentation
            .limit
            .or((format == OutputFormat::Table).then_some(TABLE_ROWS))
            .filter(|&limit| limit < usize::MAX);
        let printer =
            Printer { format, look, width: width(), colour: wants_colour(presentation.color) };
        Ok(Self { scope, config, redactor, printer, limit, now, since })
    }

    pub fn full(mut self, full: bool) -> Self {
        self.printer.look.full = full;
        self
    }

    pub fn time(&self, text: &str) -> Result<Time, Usage> {
        parse_time(text, self.printer.look.zone, self.now).map_err(Usage)
    }

    /// Standard input cannot be read again for each request.
    pub fn into_service(self) -> Result<Service> {
        if self.scope.paths.iter().any(|path| path == "-") {
            return Err(Usage("a server reads its logs again for each request, so it needs files or folders rather than -".into()).into());
        }
        for path in &self.scope.paths {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(Service {
            thresholds: self.config.thresholds(&Limits::default())?,
            scope: self.scope,
            redactor: self.redactor,
            look: self.printer.look,
        })
    }

    /// Runs a scan, with a progress bar if it turns out to be long and someone is watching.
    pub fn watch<T>(&self, scan: impl FnOnce(&Scope) -> T) -> T {
        if !io::stderr().is_terminal() {
            return scan(&self.scope);
        }
        let (done, waiting) = mpsc::channel::<()>();
        std::thread::scope(|threads| {
            threads.spawn(move || show_progress(&self.scope.progress, &waiting));
            let result = scan(&self.scope);
            drop(done);
            result
        })
    }

    /// Asks, prints, and gives the exit code.
    pub fn show<T>(
        &self,
        ask: impl FnOnce(&Scope) -> Result<Answer<T>>,
        draw: Draw<T>,
    ) -> Result<u8>
    where
        T: Tabular + Serialize + Redactable,
    {
        let answer = self.redactor.apply(self.watch(ask)?);
        self.print(&answer, draw)?;
        let code = if answer.read.incomplete { FAILED } else { 0 };
        // Freeing a long list a row at a time takes as long as printing it, and the process is ending.
        std::mem::forget(answer);
        Ok(code)
    }

    pub fn print<T: Tabular + Serialize>(
        &self,
        answer: &Redacted<Answer<T>>,
        draw: Draw<T>,
    ) -> Result<()> {
        to_stdout(|out| self.printer.print(answer, draw, out))?;
        if self.printer.is_rows_only() {
            remark_on(answer);
        }
        Ok(())
    }
}

/// For output that has no room for notes.
pub fn remark_on<T>(answer: &Answer<T>) {
    views::remarks(answer).iter().for_each(|remark| complain(remark));
    if answer.read.total.damaged > 0 {
        complain(&views::what_was_read(&answer.read));
    }
}

pub fn to_stdout<E: Into<anyhow::Error>>(
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), E>,
) -> Result<()> {
    let mut out = io::stdout();
    write(&mut out).map_err(Into::into).and_then(|()| Ok(out.flush()?)).map_err(|error| {
        let is_output = error.downcast_ref::<io::Error>().is_some() && error.chain().count() == 1;
        if is_output { error.context("cannot write to standard output") } else { error }
    })
}

fn show_progress(progress: &Arc<Progress>, done: &mpsc::Receiver<()>) {
    let keeps_going = |millis| {
        done.recv_timeout(Duration::from_millis(millis)) == Err(mpsc::RecvTimeoutError::Timeout)
    };
    if keeps_going(700) {
        let total = progress.total_bytes.load(Relaxed);
        let template = if total > 0 {
            "Reading {wide_bar} {bytes} of {total_bytes}"
        } else {
            "Reading {bytes}"
        };
        let bar = ProgressBar::new(total).with_style(
            ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()),
        );
        while keeps_going(100) {
            bar.set_position(progress.read_bytes.load(Relaxed));
        }
        bar.finish_and_clear();
    }
}

fn set_threads(asked: Option<u16>) {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let capped = || {
        (env::var_os("RAYON_NUM_THREADS").is_none() && cores() > MOST_THREADS)
            .then_some(MOST_THREADS)
    };
    if let Some(threads) = asked.map(usize::from).or_else(capped) {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().ok();
    }
}

/// Behind a pager it is still the terminal's, by way of standard error.
fn width() -> usize {
    let told = env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok())
        .filter(|&columns| columns > 0);
    told.or_else(|| terminal_size::terminal_size().map(|(width, _)| width.0.into()))
        .unwrap_or(100)
        .max(30)
}

pub fn wants_colour(choice: clap::ColorChoice) -> bool {
    match choice {
        clap::ColorChoice::Auto => {
            anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == clap::ColorChoice::Always,
    }
}

fn same_logs(input: &Input) -> String {
    const MOST_PATHS: usize = 3;
    let config = input
        .config
        .config
        .iter()
        .map(|file| format!("--config {}", quoted(&file.to_string_lossy())));
    let zones = [("tz", input.tz), ("log-tz", input.log_tz)]
        .into_iter()
        .filter_map(|(flag, zone)| Some(format!("--{flag}={}", zone?)));
    let paths = input.paths.iter().map(|path| quoted(&path.to_string_lossy()));
    let paths: Vec<_> =
        if input.paths.len() > MOST_PATHS { vec!["PATH...".into()] } else { paths.collect() };
    config.chain(zones).chain(paths).collect::<Vec<_>>().join(" ")
}

fn same_period(filters: &Filters) -> Option<String> {
    let flags = [("since", &filters.since), ("until", &filters.until)];
    let words: Vec<_> = flags
        .iter()
        .filter_map(|(flag, time)| Some(format!("--{flag} {}", quoted(time.as_ref()?))))
        .collect();
    (!words.is_empty()).then(|| words.join(" "))
}
