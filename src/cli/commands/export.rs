//! `export`.

use std::{
    io::{IsTerminal, Write},
    path::{Path, PathBuf},
    sync::mpsc,
};

use anyhow::{Result, anyhow, bail};

use crate::{
    analysis::answer::Answer,
    cli::{
        FAILED, Usage,
        args::{Export, Target},
        complain,
        setup::{Setup, remark, to_stdout, with_progress},
    },
    model::Call,
    notify::Collector,
    output::{
        Redacted,
        file::{Access, is_own_output, write_whole},
        otlp, parquet, prometheus, views, write_json_lines,
    },
    query::Request,
};

const SPANS_A_REQUEST: usize = 512;
const ROWS_A_GROUP: usize = 50_000;

pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into()
}

/// To a file that appears whole, or else to standard output.
pub fn write_to(
    file: Option<&Path>,
    access: Access,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    match file.filter(|file| *file != "-") {
        Some(file) => write_whole(file, access, write),
        None => to_stdout(write),
    }
}

/// A mistyped `-o` must cost nothing, so only what mcplog exported earlier is replaced, and never an input.
pub fn refuse_foreign(file: Option<&Path>, inputs: &[PathBuf]) -> Result<(), Usage> {
    let Some(file) = file.filter(|file| *file != "-" && file.is_file()) else { return Ok(()) };
    let why = if inputs.iter().any(|input| input.canonicalize().ok() == file.canonicalize().ok()) {
        "it is one of the inputs"
    } else if is_own_output(file) {
        return Ok(());
    } else {
        "it is no report or export of mcplog's"
    };
    Err(Usage(format!(
        "-o would replace {}, but {why}. Name another file, or remove it first.",
        file.display()
    )))
}

pub fn run(args: Export) -> Result<u8> {
    if args.endpoint.is_some() && args.target != Target::Otlp {
        bail!(Usage("--endpoint is for otlp only".into()));
    } else if args.target == Target::Parquet
        && args.output.is_none()
        && std::io::stdout().is_terminal()
    {
        bail!(Usage("Parquet is not text; name a file with -o".into()));
    }
    let collector = args
        .endpoint
        .as_ref()
        .map(|url| Collector::new(url.as_deref()))
        .transpose()
        .map_err(Usage)?;
    let (setup, file) = (Setup::sharing(args.input, args.filters)?, args.output.as_deref());
    let host = args.host.unwrap_or_else(host_name);
    let (request, mut incomplete) = (setup.request()?, false);
    let mut finish = |answer: &Answer<()>| {
        remark(&views::remarks(answer), &answer.read);
        incomplete = answer.read.incomplete;
    };
    refuse_foreign(file, &request.scope.paths)?;
    match (args.target, collector) {
        (Target::Prometheus, _) => {
            let metrics = setup.settings.redactor.apply(with_progress(&request, Request::metrics)?);
            write_to(file, Access::Everyone, |out| {
                Ok(out.write_all(prometheus::render(&metrics, request.now).as_bytes())?)
            })?;
            finish(&Answer {
                result: (),
                notes: metrics.notes.clone(),
                read: metrics.read.clone(),
            });
        }
        (Target::Otlp, Some(mut collector)) => {
            finish(&spans(&request, &host, |spans| collector.send(spans))?);
            collector.finish()?.iter().for_each(|warning| complain(warning));
        }
        (Target::Otlp, None) => write_to(file, Access::Usual, |out| {
            spans(&request, &host, |spans| Ok(write_json_lines(std::slice::from_ref(spans), out)?))
                .map(|answer| finish(&answer))
        })?,
        (Target::Parquet, _) => write_to(file, Access::Usual, |out| {
            let mut writer = parquet::Writer::new(out, &host)?;
            finish(&in_batches(&request, ROWS_A_GROUP, |calls| writer.write(calls))?);
            writer.finish()
        })?,
    }
    Ok(if incomplete { FAILED } else { 0 })
}

/// Reads on one thread, in the order of the files, while this one masks and writes.
fn in_batches(
    request: &Request,
    size: usize,
    mut write: impl FnMut(&Redacted<Vec<Call>>) -> Result<()>,
) -> Result<Answer<()>> {
    let (sender, batches) = mpsc::sync_channel(1);
    let read = move || {
        let mut batch = Vec::new();
        let scanned = with_progress(request, |request| {
            request.each_call(|call| {
                batch.push(call.clone());
                if batch.len() < size {
                    return Ok(());
                }
                sender.send(std::mem::take(&mut batch)).map_err(|_| anyhow!("writing stopped"))
            })
        });
        if scanned.is_ok() && !batch.is_empty() {
            sender.send(batch).ok();
        }
        scanned
    };
    std::thread::scope(|threads| {
        let reader = threads.spawn(read);
        let redactor = &request.settings.redactor;
        batches.into_iter().try_for_each(|batch| write(&redactor.apply(batch)))?;
        let answer = reader.join().map_err(|_| anyhow!("reading stopped"))??;
        Ok((*redactor.apply(answer)).clone())
    })
}

fn spans(
    request: &Request,
    host: &str,
    mut send: impl FnMut(&otlp::Request) -> Result<()>,
) -> Result<Answer<()>> {
    let mut untimed = 0;
    let answer = in_batches(request, SPANS_A_REQUEST, |calls| {
        let batch = otlp::Request::new(calls, host);
        untimed += calls.len() - batch.spans();
        if batch.spans() > 0 { send(&batch) } else { Ok(()) }
    })?;
    if untimed > 0 {
        complain(&format!(
            "A span needs a time, so calls that have none were left out: {untimed}."
        ));
    }
    Ok(answer)
}
