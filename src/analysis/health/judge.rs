//! Holds what was gathered against the thresholds.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;

use super::{
    Check, Health, Indicator, Status, Watch,
    watch::{SERVER_MEMORY, Sightings, Tool},
};
use crate::{
    analysis::{servers::Server, tally::ratio},
    model::{Fault, FaultKind, Name, State, TASK_REQUEST, Time},
};

/// Agents poll every 30 seconds. After this long a silence, in seconds, they have stopped asking.
const LONGEST_PAUSE: i64 = 10 * 60;

impl Indicator {
    fn of_calls(status: Status, check: Check, calls: &Sightings) -> Self {
        Self {
            status,
            check,
            count: calls.count,
            last: calls.last(),
            message: calls.message.clone(),
            ..Self::default()
        }
    }

    fn of_fault(status: Status, check: Check, fault: &Fault) -> Self {
        let last_words = fault.stderr.as_deref().and_then(|stderr| stderr.lines().last());
        let message = last_words.map_or_else(
            || fault.message.clone(),
            |words| format!("{}: {}", &*fault.message, words.trim()).into(),
        );
        Self {
            status,
            check,
            server: fault.server.clone(),
            count: 1,
            last: fault.time,
            message: Some(message),
            ..Self::default()
        }
    }
}

impl Watch {
    pub fn finish(mut self) -> Result<Health> {
        self.requests.sort_unstable();
        self.place_zoneless_reports();
        let mut health = Health::empty(self.window, &self.thresholds);
        let (mut rated, mut rated_failures, mut unrated) = (0, 0, 0);
        let mut unknown = 0;
        let mut capacity: BTreeMap<Name, Sightings> = BTreeMap::new();
        for ([server, name], mut tool) in std::mem::take(&mut self.tools).finish()? {
            health.calls += tool.calls;
            unknown += tool.unknown;
            health.failures += tool.failures.count + tool.unrated_failures.count;
            (rated, rated_failures, unrated) =
                (rated + tool.rated, rated_failures + tool.failures.count, unrated + tool.unrated);
            let named = |indicator| Indicator {
                server: Some(server.clone()),
                tool: Some(name.clone()),
                ..indicator
            };
            health
                .indicators
                .extend(self.judge_tool(&name, &mut tool).into_iter().flatten().map(named));
            capacity.entry(server).or_default().merge(tool.pool_exhausted);
        }
        health.failure_rate = ratio(rated_failures, rated).filter(|_| unrated == 0);
        for (server, refused) in capacity.into_iter().filter(|(_, refused)| refused.count > 0) {
            health.indicators.push(Indicator {
                server: Some(server),
                ..Indicator::of_calls(Status::Warning, Check::Capacity, &refused)
            });
        }
        health.indicators.extend(self.judge_waiting());
        for server in std::mem::take(&mut self.servers).finish()? {
            health
                .indicators
                .extend(self.judge_server(&server, health.calls > 0).into_iter().flatten());
        }

        if health.calls == 0 {
            let status = if self.thresholds.idle_ok { Status::Ok } else { Status::Unknown };
            health.indicators.push(Indicator {
                status,
                check: Check::NoCalls,
                last: self.last_call,
                ..Indicator::default()
            });
        } else if rated == 0 && unrated + unknown > 0 {
            health.indicators.push(Indicator {
                status: Status::Unknown,
                check: Check::NoRate,
                count: unrated + unknown,
                ..Indicator::default()
            });
        }
        health.settle();
        Ok(health)
    }

    fn judge_tool(&self, name: &str, tool: &mut Tool) -> [Option<Indicator>; 3] {
        let limits = self.thresholds.tools.get(name).unwrap_or(&self.thresholds.any_tool);
        let percent =
            (tool.rated > 0).then(|| 100.0 * tool.failures.count as f64 / tool.rated as f64);
        let (status, threshold) =
            match percent.filter(|_| tool.rated >= limits.min_calls && tool.failures.count > 0) {
                Some(percent) if percent >= limits.critical => (Status::Critical, limits.critical),
                Some(percent) if percent >= limits.warning => (Status::Warning, limits.warning),
                _ => (Status::Ok, limits.warning),
            };
        // However many successes the log hides, this many failures cannot be called healthy.
        let is_doubtful =
            status == Status::Ok && tool.unrated_failures.count >= limits.min_calls.max(1);
        let failures = if tool.rated > 0 { &tool.failures } else { &tool.unrated_failures };
        let rate = if is_doubtful {
            Indicator::of_calls(Status::Unknown, Check::NoRate, &tool.unrated_failures)
        } else {
            Indicator {
                value: percent,
                threshold: Some(threshold),
                out_of: tool.rated,
                ignored: tool.ignored,
                ..Indicator::of_calls(status, Check::FailureRate, failures)
            }
        };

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
        let unanswered = (tool.overdue.count > 0).then(|| Indicator {
            threshold: Some(self.thresholds.call_timeout.as_secs_f64()),
            ..Indicator::of_calls(Status::Warning, Check::Unanswered, &tool.overdue)
        });
        [Some(rate), latency, unanswered]
    }

    /// A wait that a task has ended is over, so only the last one can be a breach.
    fn judge_waiting(&mut self) -> Option<Indicator> {
        let since = self.window.since.map_or(i64::MIN, Time::seconds);
        let (mut wait, mut longest, mut told, mut asked) = (None, 0, 0, 0);
        for &(time, got_task) in &self.requests {
            let start = wait
                .filter(|&(_, last)| time - last <= LONGEST_PAUSE)
                .map_or(time, |(start, _)| start);
            wait = (!got_task).then_some((start, time));
            if time >= since {
                (told, asked) = (told + u64::from(!got_task), asked + 1);
                longest = longest.max(if got_task { 0 } else { time - start });
            }
        }
        let limit = self.thresholds.max_wait.as_secs_f64();
        let breach = wait.filter(|&(start, last)| last >= since && (last - start) as f64 >= limit);
        (told > 0).then(|| Indicator {
            status: if breach.is_some() { Status::Warning } else { Status::Ok },
            check: Check::Waiting,
            tool: Some(TASK_REQUEST.into()),
            value: Some(breach.map_or(longest, |(start, last)| last - start) as f64),
            threshold: Some(limit),
            count: told,
            out_of: asked,
            last: breach.and_then(|(_, last)| Time::from_seconds(last)),
            report: breach.and_then(|_| self.report.clone()),
            ..Indicator::default()
        })
    }

    fn judge_server(&self, server: &Server, has_calls: bool) -> [Option<Indicator>; 3] {
        let faults = |kind| server.faults.iter().filter(move |fault| fault.kind == kind);
        let within =
            |fault: &Fault, memory| fault.time.is_none_or(|time| self.remembers(time, memory));

        // With no call in the window, an earlier gridlock is a project that has been left alone.
        let memory = if has_calls { SERVER_MEMORY } else { Duration::ZERO };
        let stands = |fault: &&Fault| within(fault, memory) && fault.time > self.last_assignment;
        let gridlock =
            faults(FaultKind::Gridlock).next_back().filter(stands).map(|fault| Indicator {
                report: self.report.clone(),
                ..Indicator::of_fault(self.thresholds.gridlock, Check::Gridlock, fault)
            });

        let failed_start = faults(FaultKind::FailedStart)
            .next_back()
            .filter(|_| server.state == State::FailedStart);
        let disconnects: Vec<_> =
            faults(FaultKind::Disconnect).filter(|fault| within(fault, Duration::ZERO)).collect();
        let (count, limit) = (disconnects.len() as u64, self.thresholds.max_disconnects);
        let disconnects = disconnects.last().map(|fault| Indicator {
            count,
            value: Some(count as f64),
            threshold: Some(limit as f64),
            ..Indicator::of_fault(
                if count >= limit { Status::Warning } else { Status::Ok },
                Check::Disconnects,
                fault,
            )
        });
        [
            gridlock,
            failed_start
                .map(|fault| Indicator::of_fault(Status::Critical, Check::FailedStart, fault)),
            disconnects,
        ]
    }
}
