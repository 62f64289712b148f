//! Works out what the options mean, once and before anything is read, and prints what comes of it.

use std::{
    env,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    sync::{Arc, atomic::Ordering::Relaxed, mpsc},
    time::Duration,
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    FAILED, Usage, complain,
    config::Config,
    definitions,
    options::{Filters, Input, Limits, Presentation, Shared},
};
use crate::{
    model::Coverage,
    output::{OutputFormat, Printer, Profile, Redactor, RenderOptions, Reply, quoted, views},
    query::{Command, Params, Request, Settings},
    scan::{Progress, Scope},
};

const TABLE_ROWS: usize = 50;
/// More threads than this wait on memory, and each holds a chunk.
const MOST_THREADS: usize = 8;

pub struct Setup {
    pub settings: Settings,
    /// The filters and the limit. A command adds its own options.
    pub params: Params,
    pub config: Config,
    pub printer: Printer,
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
        let config = Config::load(&input.config)?;
        set_threads(input.threads);
        let redactor = Redactor::new(input.redact.unwrap_or(profile), config.redact_patterns());
        let options = RenderOptions {
            zone: input.tz.or(config.tz.as_ref().map(|zone| zone.0)).unwrap_or_default(),
            same_logs: redactor.sentence(same_logs(&input)),
            same_period: same_period(&filters),
            same_end: filters.until.as_ref().map(|until| format!("--until {}", quoted(until))),
            ..RenderOptions::default()
        };
        let from_environment = env::var_os("MCPLOG_PATH")
            .map(|paths| env::split_paths(&paths).filter(|path| path != "").collect());
        let choices = [input.paths, from_environment.unwrap_or_default(), config.paths.clone()];
        let scope = Scope {
            format: definitions::load_all(input.input_format.as_deref())?,
            log_zone: input.log_tz.or(config.log_tz.as_ref().map(|zone| zone.0)),
            values: input.values,
            ..Scope::new(
                choices
                    .into_iter()
                    .find(|paths: &Vec<PathBuf>| !paths.is_empty())
                    .unwrap_or_default(),
            )
        };
        let format = if presentation.json { OutputFormat::Json } else { presentation.format };
        let limit = presentation.limit.or((format == OutputFormat::Table).then_some(TABLE_ROWS));
        let printer = Printer {
            format,
            options: options.clone(),
            width: width(),
            colour: wants_colour(presentation.color),
        };
        let settings = Settings {
            scope,
            thresholds: config.thresholds(&Limits::default())?,
            redactor,
            options,
        };
        Ok(Self {
            settings,
            params: Params {
                limit,
                folds: matches!(format, OutputFormat::Table | OutputFormat::Markdown),
                ..filters.into()
            },
            config,
            printer,
        })
    }

    pub fn with(mut self, add: impl FnOnce(&mut Params)) -> Self {
        add(&mut self.params);
        self.printer.options.full = self.params.full;
        self
    }

    pub fn request(&self) -> Result<Request<'_>, Usage> {
        Request::new(&self.settings, self.params.clone())
    }

    /// For a server, whose requests start from the filters that it was given.
    pub fn into_settings(mut self) -> Result<Settings> {
        let paths = &self.settings.scope.paths;
        if paths.iter().any(|path| path == "-") {
            return Err(Usage("a server reads its logs again for each request, so it needs files or folders rather than -".into()).into());
        }
        for path in paths {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        }
        self.settings.scope.filter = self.request()?.scope.filter;
        Ok(self.settings)
    }

    /// Asks, prints, and gives the exit code.
    pub fn run(&self, command: Command, findings_fail: bool) -> Result<u8> {
        let request = self.request()?;
        let response = with_progress(&request, |request| request.answer(command))?;
        self.print(&*response.reply)?;
        let failed = response.reply.read().incomplete || findings_fail && response.has_findings;
        // Freeing a long list a row at a time takes as long as printing it, and the process is ending.
        std::mem::forget(response);
        Ok(if failed { FAILED } else { 0 })
    }

    pub fn print(&self, reply: &dyn Reply) -> Result<()> {
        to_stdout(|out| reply.print(&self.printer, out))?;
        if self.printer.is_rows_only() {
            remark(&reply.remarks(), reply.read());
        }
        Ok(())
    }
}

/// Runs a scan, with a progress bar if it turns out to be long and someone is watching.
pub fn with_progress<'a, T>(request: &Request<'a>, scan: impl FnOnce(&Request<'a>) -> T) -> T {
    if !io::stderr().is_terminal() {
        return scan(request);
    }
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || show_progress(&request.scope.progress, &waiting));
        let result = scan(request);
        drop(done);
        result
    })
}

/// For output that has no room for notes.
pub fn remark(remarks: &[String], read: &Coverage) {
    remarks.iter().for_each(|remark| complain(remark));
    if read.total.damaged > 0 {
        complain(&views::what_was_read(read));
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
    let format =
        input.input_format.iter().map(|format| format!("--input-format {}", quoted(format)));
    config.chain(format).chain(zones).chain(paths).collect::<Vec<_>>().join(" ")
}

fn same_period(filters: &Filters) -> Option<String> {
    let flags = [("since", &filters.since), ("until", &filters.until)];
    let words: Vec<_> = flags
        .iter()
        .filter_map(|(flag, time)| Some(format!("--{flag} {}", quoted(time.as_ref()?))))
        .collect();
    (!words.is_empty()).then(|| words.join(" "))
}
