//! `health`, and the alert that may come of it.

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
    notify::{Endpoint, Webhook},
    output::{
        Draw, Profile, Redactor, RenderOptions,
        alert::{Alert, Service},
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
    if let Some(Err(error)) =
        webhook.map(|webhook| webhook.consider(alert(answer, profile, &setup)))
    {
        complain(&format!("{error:#}"));
    }
    // The verdict stands even if whoever reads it stopped after the first line.
    printed
        .or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
        .map(|()| status.exit_code())
}

fn alert(answer: Answer<Health>, profile: Profile, setup: &Setup) -> Alert {
    let redactor = Redactor::new(profile, setup.config.redact_patterns());
    let options = RenderOptions {
        same_logs: redactor.sentence(&setup.printer.options.same_logs),
        ..setup.printer.options.clone()
    };
    Alert::new(&redactor.apply(answer), super::export::host_name(), &options)
}

fn webhook(alerts: Alerts, scope: &Scope, setup: &Setup) -> Result<Option<Webhook>, Usage> {
    let Some(url) = alerts.webhook.filter(|url| !url.is_empty()) else { return Ok(None) };
    let endpoint = Endpoint::new(&url, Vec::new())
        .ok_or_else(|| Usage("the webhook must be an http or https URL".into()))?;
    let by_host = match endpoint.uri().host().unwrap_or_default().rsplit('.').nth(1) {
        Some("slack" | "slack-gov") => Service::Slack,
        Some("discord" | "discordapp") if !url.ends_with("/slack") => Service::Discord,
        _ => Service::Generic,
    };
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
        url,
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
        service: alerts.webhook_format.or(setup.config.health.webhook_format).unwrap_or(by_host),
        state: alerts.state.unwrap_or_else(|| state_folder().join(name)),
        sustained: alerts.sustained.or(setup.config.health.sustained).unwrap_or(1),
    }))
}
