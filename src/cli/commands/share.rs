//! `report`, `serve` and `evidence`.

use anyhow::{Context, Result, bail};

use super::export::{refuse_foreign, write_to};
use crate::{
    cli::{
        FAILED, Usage, args, complain,
        setup::{Setup, remark, to_stdout, with_progress},
    },
    evidence::{self, Bundle},
    input::read_text,
    output::{file::Access, html, views},
    query::{Request, Settings},
    web::Server,
};

pub fn report(args: args::Report) -> Result<u8> {
    let setup = Setup::sharing(args.input, args.filters)?;
    refuse_foreign(Some(&args.output), &setup.settings.scope.paths)?;
    let Settings { redactor, options, .. } = &setup.settings;
    let page = redactor.apply(with_progress(&setup.request()?, Request::page)?);
    let html = html::report(&page, redactor.profile, options, None)?;
    write_to(Some(&args.output), Access::Usual, |out| Ok(out.write_all(html.as_bytes())?))?;
    if page.read.incomplete {
        remark(&views::remarks(&page), &page.read);
    }
    Ok(if page.read.incomplete { FAILED } else { 0 })
}

pub fn serve(args: args::Serve) -> Result<u8> {
    const SHORTEST_TOKEN: usize = 8;
    // There is no flag for the token itself, since other users can see a command line.
    let from_file = args
        .token_file
        .map(|file| read_text(&file).with_context(|| format!("cannot read {}", file.display())))
        .transpose()?;
    let token = from_file
        .or_else(|| std::env::var("MCPLOG_TOKEN").ok())
        .map(|token| token.trim().to_owned());
    if token.as_ref().is_some_and(|token| token.len() < SHORTEST_TOKEN) {
        bail!(Usage(format!("the token must have at least {SHORTEST_TOKEN} characters")));
    }
    let is_random = token.is_none();
    let server =
        Server::bind(Setup::sharing(args.input, args.filters)?.into_settings()?, args.port, token)?;
    to_stdout(|out| writeln!(out, "{}", server.url(is_random)))?;
    server.run().map(|()| 0)
}

pub fn evidence(args: args::Evidence) -> Result<u8> {
    let Some(folder) = args.output else {
        let files = evidence::verify(&args.verify.unwrap_or_default())?;
        return to_stdout(|out| {
            writeln!(out, "The bundle is whole: its {files} files match the manifest.")
        })
        .map(|()| 0);
    };
    let setup = Setup::sharing(args.input, args.filters)?.with(|it| it.run_id = args.run);
    let bundle = with_progress(&setup.request()?, Bundle::new)?;
    bundle.write(&folder)?;
    bundle.remarks.iter().for_each(|remark| complain(remark));
    to_stdout(|out| {
        writeln!(
            out,
            "Wrote {}, and found no secret in it. Read summary.md before you send it on.",
            folder.display()
        )
    })?;
    Ok(if bundle.incomplete { FAILED } else { 0 })
}
