//! `health`, and the alert that may come of it.

use std::time::Duration;

use anyhow::Result;

use crate::{
    analysis::{
        answer::Answer,
        health::{Health, Status},
    },
    cli::{
        Usage,
        args::{self, Alerts},
        complain, is_closed_pipe,
        setup::{Setup, with_progress},
    },
    input::state_folder,
    notify::{Endpoint, Options, Webhook},
    output::{
        Draw, Profile, Redactor, RenderOptions,
        alert::{News, Service},
        digest, views,
    },
    query::Request,
    scan::Scope,
};

pub fn run(args: args::Health) -> Result<u8> {
    let profile = args.shared.input.redact.unwrap_or(Profile::Share);
    let mut setup = Setup::printing(args.shared)?;
    setup.settings.thresholds = setup.config.thresholds(&args.limits)?;
    // Here such failures are shown, and only not counted.
    let ignored = std::mem::take(&mut setup.params.ignore_kind);
    setup
        .settings
        .thresholds
        .ignored_kinds
        .extend(ignored.into_iter().filter(|kind| !args.limits.count_kind.contains(kind)));
    let request = Request::new(&setup.settings, setup.params.clone())?;
    let webhook = webhook(args.alerts, &request.scope, &setup)?;
    if !request.has_since {
        setup.printer.options.same_period =
            Some(match (request.health_window().since, request.scope.filter.until) {
                (Some(since), Some(until)) => format!("--since {since} --until {until}"),
                _ => "--since 1h".into(),
            });
    }
    let answer = with_progress(&request, Request::health);
    let status = answer.result.status;
    let is_silent = args.quiet && status == Status::Ok;
    let printed = if is_silent {
        Ok(())
    } else {
        setup
            .print(&(setup.settings.redactor.apply(answer.clone()), views::health::draw as Draw<_>))
    };
    if let Some(webhook) = webhook {
        outlive_file_size_limit();
        webhook
            .consider(&news(answer, profile, &setup))
            .iter()
            .for_each(|problem| complain(problem));
    }

    // The verdict stands even if whoever reads it stopped after the first line.
    printed
        .or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
        .map(|()| status.exit_code())
}

/// With a handler for it, a write past `ulimit -f` fails like any other rather than ending the process.
fn outlive_file_size_limit() {
    #[cfg(unix)]
    signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
    )
    .ok();
}

fn news(answer: Answer<Health>, profile: Profile, setup: &Setup) -> News {
    let redactor = Redactor::new(profile, setup.config.redact_patterns());
    let options = RenderOptions {
        same_logs: redactor.sentence(&setup.printer.options.same_logs),
        ..setup.printer.options.clone()
    };
    News::new(&redactor.apply(answer), super::export::host_name(), &options)
}

fn webhook(alerts: Alerts, scope: &Scope, setup: &Setup) -> Result<Option<Webhook>, Usage> {
    let Some(url) = alerts.webhook.filter(|url| !url.is_empty()) else { return Ok(None) };
    let options = Options { timeout: Some(Duration::from_secs(5)), ..Options::default() };
    let endpoint = Endpoint::new(&url, options)
        .map_err(|why| Usage(format!("cannot use the webhook: {why}")))?;
    let by_address = Service::at(endpoint.uri().host().unwrap_or_default(), endpoint.uri().path());
    let service =
        alerts.webhook_format.or(setup.config.health.webhook_format).unwrap_or(by_address);
    let routing_key = alerts.routing_key.unwrap_or_default();
    if service == Service::PagerDuty && routing_key.is_empty() {
        return Err(Usage(
            "PagerDuty needs the integration's key; put it in MCPLOG_ROUTING_KEY".into(),
        ));
    }

    // Checks of different logs, or for different webhooks, must not share a memory.
    let filter = &scope.filter;
    let paths: Vec<_> = scope
        .paths
        .iter()
        .chain(scope.places.first().map(|place| &place.path))
        .map(std::path::absolute)
        .filter_map(Result::ok)
        .collect();
    let check = (
        url + &routing_key,
        paths,
        [
            &filter.tools,
            &[&filter.servers[..], &filter.clients].concat(),
            &filter.agents,
            &filter.kinds,
            &filter.resources,
        ],
        filter.grep.as_ref().map(|it| it.as_str()),
    );
    let name =
        format!("health-{}.json", &digest(serde_json::to_string(&check).unwrap_or_default())[..16]);
    Ok(Some(Webhook {
        endpoint,
        service,
        routing_key,
        state: alerts.state.unwrap_or_else(|| state_folder().join(name)),
        sustained: alerts.sustained.or(setup.config.health.sustained).unwrap_or(1),
    }))
}
