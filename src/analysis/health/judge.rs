//! Turns incidents and the window's figures into indicators.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;

use super::{
    Check, Health, Indicator, Status, Thresholds, Watch, Window,
    watch::{Sightings, Tool},
};
use crate::{
    analysis::{
        incidents::{Incident, Kind, Picture, RATE_SPAN},
        tally::ratio,
    },
    model::{Name, Set},
};

/// No log says that a server was removed from its client, or retired. After a day without a sign of
/// it, that is more likely than that anyone still needs it.
const MEMORY: Duration = Duration::from_secs(24 * 3600);

impl Indicator {
    fn of(status: Status, check: Check, seen: &Sightings) -> Self {
        Self {
            status,
            check,
            count: seen.count,
            last: seen.last(),
            message: seen.message.clone(),
            ..Self::default()
        }
    }
}

struct Judge<'a> {
    window: Window,
    thresholds: &'a Thresholds,
    picture: &'a Picture,
    /// The servers that had a call in the window.
    called: Set<Name>,
}

impl Watch {
    /// The verdict, and the picture that it rests on.
    pub fn finish(self) -> Result<(Health, Picture)> {
        let (picture, tools) =
            (self.history.finish(self.window.until)?, self.tools.finish()?.collect::<Vec<_>>());
        let called = tools.iter().map(|([server, _], _)| server.clone()).collect();
        let judge =
            Judge { window: self.window, thresholds: &self.thresholds, picture: &picture, called };
        let mut health =
            Health { unlogged: self.unlogged, ..Health::empty(self.window, &self.thresholds) };
        health.indicators = picture.incidents.iter().filter_map(|it| judge.incident(it)).collect();

        let (mut rated, mut rated_failures, mut unrated, mut unknown) = (0, 0, 0, 0);
        let mut capacity: BTreeMap<Name, Sightings> = BTreeMap::new();
        let mut of_tools = Vec::new();
        for ([server, name], mut tool) in tools {
            health.calls += tool.calls;
            health.failures += tool.failures.count + tool.unrated_failures.count;
            (rated, rated_failures) = (rated + tool.rated, rated_failures + tool.failures.count);
            (unrated, unknown) = (unrated + tool.unrated, unknown + tool.unknown);
            let is_its = |it: &&Indicator| {
                it.check == Check::FailureRate
                    && it.server.as_ref() == Some(&server)
                    && it.tool.as_ref().is_none_or(|tool| *tool == name)
            };
            let incident = health.indicators.iter().filter(is_its).max_by_key(|it| it.status);
            let named =
                |it| Indicator { server: Some(server.clone()), tool: Some(name.clone()), ..it };
            of_tools
                .extend(judge.tool(&name, &mut tool, incident).into_iter().flatten().map(named));
            capacity.entry(server).or_default().merge(tool.pool_exhausted);
        }
        health.indicators.extend(of_tools);
        health.failure_rate = ratio(rated_failures, rated).filter(|_| unrated == 0);

        for (server, refused) in capacity.into_iter().filter(|(_, refused)| refused.count > 0) {
            health.indicators.push(Indicator {
                server: Some(server),
                ..Indicator::of(Status::Warning, Check::Capacity, &refused)
            });
        }
        for ([server, _], seen) in self.disconnects.finish()? {
            let limit = self.thresholds.max_disconnects;
            let status = if seen.count >= limit { Status::Warning } else { Status::Ok };
            let (value, threshold) = (Some(seen.count as f64), Some(limit as f64));
            health.indicators.push(Indicator {
                server: Some(server),
                value,
                threshold,
                ..Indicator::of(status, Check::Disconnects, &seen)
            });
        }
        for stop in
            picture.stops.iter().filter(|stop| stop.time >= self.window.since || health.calls == 0)
        {
            health.indicators.push(Indicator {
                check: Check::Stopped,
                server: stop.server.clone(),
                last: stop.time,
                ..Indicator::default()
            });
        }
        if self.future.count > 0 {
            health.indicators.push(Indicator::of(Status::Unknown, Check::Future, &self.future));
        }
        // Requests that no log describes may all have failed.
        let blind = health.unlogged + unrated + unknown;
        if health.calls + health.unlogged == 0 {
            let status = if self.thresholds.idle_ok { Status::Ok } else { Status::Unknown };
            health.indicators.push(Indicator {
                status,
                check: Check::NoCalls,
                last: self.last_call,
                ..Indicator::default()
            });
        } else if rated == 0 && blind > 0
            || health.unlogged > health.calls.max(self.thresholds.any_tool.min_calls)
        {
            health.indicators.push(Indicator {
                status: Status::Unknown,
                check: Check::NoRate,
                count: blind,
                ..Indicator::default()
            });
        }
        health.settle();
        Ok((health, picture))
    }
}

impl Judge<'_> {
    /// `None` for an incident that does not bear on the window.
    fn incident(&self, incident: &Incident) -> Option<Indicator> {
        let since = self.window.since;
        let is_silent = incident.kind == Kind::Silent;
        let can_be_forgotten = incident.client.is_some() || is_silent && !self.called.is_empty();
        let is_forgotten = can_be_forgotten
            && incident.last.is_some()
            && incident.last < since.map(|since| since - MEMORY);
        // Failures count while they are in the window, whether that is longer or shorter than an hour.
        let (stands, is_shown) = match incident.kind {
            Kind::Failing if incident.is_open || incident.has_lapsed => {
                (true, incident.last >= since)
            }
            _ => (incident.is_open, incident.reaches(since) && !is_forgotten),
        };
        let status = match incident.status {
            _ if !stands => Status::Ok,
            Status::Warning if is_silent && self.thresholds.idle_ok => Status::Ok,
            _ if is_silent && !self.called.contains(&incident.server) => Status::Unknown,
            status => status,
        };
        let lasted = incident.lasted.map(|seconds| seconds as f64);

        let limits = self.thresholds.of_tool(incident.tool.as_deref().unwrap_or_default());
        let (check, value, threshold) = match incident.kind {
            Kind::Failing => {
                let limit = if incident.status == Status::Critical {
                    limits.critical
                } else {
                    limits.warning
                };
                (Check::FailureRate, ratio(100 * incident.count, incident.out_of), Some(limit))
            }
            Kind::Gridlock => (Check::Gridlock, lasted, None),
            Kind::NoProgress => {
                (Check::Waiting, lasted, Some(self.thresholds.max_wait.as_secs_f64()))
            }
            Kind::FailedStart => (Check::FailedStart, lasted, None),
            Kind::Crash => (Check::Crash, lasted, None),
            Kind::Silent => (Check::Silent, lasted, None),
            Kind::HungCall => {
                (Check::Unanswered, lasted, Some(self.thresholds.call_timeout.as_secs_f64()))
            }
        };
        // Where a blocker is the cause, the report's advice is about something else.
        let wants_report =
            stands && matches!(check, Check::Gridlock | Check::Waiting) && !incident.is_blocked;
        is_shown.then(|| Indicator {
            status,
            check,
            server: Some(incident.server.clone()),
            tool: incident.tool.clone(),
            value,
            threshold,
            count: incident.count,
            out_of: incident.out_of,
            ignored: 0,
            last: incident.last,
            message: incident.message.clone(),
            report: self
                .picture
                .latest_report
                .clone()
                .filter(|report| wants_report && Some(report.time) >= since),
            incident: Some(Box::new(incident.clone())),
        })
    }

    /// Its rate, its waits and its latency over the window. `incident` is the gravest that its failures are in.
    fn tool(
        &self,
        name: &str,
        tool: &mut Tool,
        incident: Option<&Indicator>,
    ) -> [Option<Indicator>; 3] {
        let limits = self.thresholds.of_tool(name);
        // Incidents go by the hour, so only a longer window can show a rate that they do not.
        let is_long = self.window.since.is_none_or(|since| since + RATE_SPAN < self.window.until);
        let is_judged = is_long && incident.is_none() && tool.rated >= limits.min_calls;
        let status =
            if is_judged { limits.status(tool.failures.count, tool.rated) } else { Status::Ok };
        // However many successes the log hides, this many failures cannot be called healthy.
        let rate = if status == Status::Ok && tool.unrated_failures.count >= limits.min_calls.max(1)
        {
            Some(Indicator::of(Status::Unknown, Check::NoRate, &tool.unrated_failures))
        } else {
            let failures = if tool.rated > 0 { &tool.failures } else { &tool.unrated_failures };
            let is_said = incident.is_some_and(|it| it.status != Status::Ok && it.tool.is_some());
            (!is_said).then(|| Indicator {
                value: ratio(100 * tool.failures.count, tool.rated),
                threshold: Some(if status == Status::Critical {
                    limits.critical
                } else {
                    limits.warning
                }),
                out_of: tool.rated,
                ignored: tool.ignored,
                ..Indicator::of(status, Check::FailureRate, failures)
            })
        };
        let waits = (tool.told_to_wait > 0).then(|| Indicator {
            check: Check::Waiting,
            count: tool.told_to_wait,
            out_of: tool.calls,
            ..Indicator::default()
        });

        let timed = tool.latency.count() as u64;
        let latency = limits.p95.zip(tool.latency.percentile(95)).map(|(limit, p95)| {
            let limit = limit.as_secs_f64() * 1000.0;
            let status =
                if p95 > limit && timed >= limits.min_calls { Status::Warning } else { Status::Ok };
            Indicator {
                status,
                check: Check::Latency,
                value: Some(p95),
                threshold: Some(limit),
                out_of: timed,
                ..Indicator::default()
            }
        });
        [rate, waits, latency]
    }
}
