//! `record`, `mcp` and `mcp configure`.

use std::process::ExitStatus;

use anyhow::Result;

use crate::{
    cli::{
        FAILED,
        args::{self, McpCommand},
        complain,
        config::Config,
        options::Filters,
        setup::{Setup, to_stdout},
    },
    configure::{Change, Wish},
    input::recorder_folder,
    mcp,
    output::{Profile, Redactor, printable},
    record::{self, Journal, Proxy, Recording, Retention},
    scan::Scope,
};

pub fn record(args: args::Record) -> Result<u8> {
    // A mistake in mcplog's configuration must not take the server down, nor let its patterns leak.
    let redactor = Config::load(&args.config).map_or_else(
        |error| {
            complain(&format!("{error:#}. No free text will be recorded."));
            Redactor::new(Profile::Strict, Vec::new())
        },
        |config| Redactor::new(Profile::Local, config.redact_patterns()),
    );
    let retention =
        Retention { compress_after: args.compress_after, remove_after: args.remove_after };
    let journal = Journal::new(args.dir.unwrap_or_else(recorder_folder), retention);
    if args.tidy {
        return Ok(journal.tidy(std::time::SystemTime::now().into()).map(|()| 0)?);
    }
    let recording = Recording { name: args.name, journal, redactor, values: args.values };
    if let Some((listen, upstream)) = args.listen.zip(args.upstream) {
        let proxy = Proxy::bind(&listen, &upstream)?;
        to_stdout(|out| writeln!(out, "{}", proxy.url()))?;
        return proxy.run(recording).map(|()| 0);
    }
    match record::record(&args.command, recording) {
        Ok(status) => Ok(pass_on(status)),
        Err(error) => {
            complain(&format!("{error:#}"));
            // As a shell has them.
            let is_missing = error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound);
            Ok(if is_missing { 127 } else { 126 })
        }
    }
}

/// Ends as the server did, by the same signal if it was one.
fn pass_on(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        signal_hook::low_level::emulate_default_handler(signal).ok();
        return 128 + signal as u8;
    }
    status
        .code()
        .map_or(FAILED, |code| u8::try_from(code).unwrap_or_else(|_| std::process::exit(code)))
}

pub fn mcp(args: args::Mcp) -> Result<u8> {
    if let Some(McpCommand::Configure(args)) = args.command {
        return configure(args);
    }
    let mut settings = Setup::sharing(args.input, Filters::default())?.into_settings()?;
    settings.scope.confined = true;
    mcp::serve(settings).map(|()| 0)
}

fn configure(args: args::Configure) -> Result<u8> {
    // A client starts its servers elsewhere, so logs that are found only from here are named outright.
    let here = || {
        Scope::new(Vec::new())
            .places
            .into_iter()
            .map(|place| place.path)
            .filter(|path| path.is_relative() && path.exists())
            .collect()
    };
    let wish = match args.record {
        Some(server) => Wish::Record(server, recorder_folder()),
        None => Wish::Serve(if args.paths.is_empty() { here() } else { args.paths }),
    };
    let change = Change::plan(args.client, args.project, &wish, args.remove)?;
    let file = change.file.display().to_string();
    if change.before == change.after {
        return to_stdout(|out| writeln!(out, "{file} is already as it should be.")).map(|()| 0);
    }
    // The lines around the change can hold other servers' keys.
    let diff = similar::TextDiff::from_lines(&change.before, &change.after)
        .unified_diff()
        .context_radius(1)
        .header(&file, &file)
        .to_string();
    let diff = Redactor::new(Profile::Local, Vec::new()).sentence(diff.replace('\r', ""));
    let outcome = match args.write.then(|| change.apply()).transpose()? {
        None => "Nothing has been changed. Add --write to do it.".into(),
        Some(None) => "Written. Restart the client for it to take effect.".into(),
        Some(Some(backup)) => format!(
            "Written; the old file is {}. Restart the client for it to take effect.",
            backup.display()
        ),
    };
    to_stdout(|out| writeln!(out, "{}\n{outcome}", printable(&diff, &['\n', '\t']))).map(|()| 0)
}
