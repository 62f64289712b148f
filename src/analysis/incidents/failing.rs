//! `failing`: a tool, or a server's tools together, failed too often.

use super::{
    Incident, Kind, RATE_SPAN, Status, Thresholds, ToolLimits,
    history::{Beat, ServerHistory},
};
use crate::{
    analysis::wording::Keys,
    model::{Name, Sentence, Set, Time, counted, fingerprint, sentence},
};

/// Good calls in a row close an incident once chance would give them less often than this.
const CHANCE: f64 = 0.01;
const LONGEST_LULL: u64 = 12;
const MOST_MESSAGES: usize = 8;

/// A call that is in a rate.
#[derive(Clone, Copy)]
struct Rated<'a> {
    time: Time,
    failed: bool,
    tool: &'a Name,
    call: &'a Beat,
}

/// Places in a list of calls.
struct Stretch {
    first: usize,
    /// Where a limit was passed.
    opened: usize,
    last_failure: usize,
    failures: u64,
    /// How likely it is that, in a random order, all its failures come before the good calls that end it.
    luck: f64,
    /// The failures and the calls by which it was last judged.
    judged: (u64, u64),
    worst: Status,
    closed: Option<Closing>,
}

#[derive(Clone, Copy, PartialEq)]
enum Closing {
    ByCall(usize),
    /// Its failures grew too old to count.
    Lapsed,
}

/// Goes through calls in order, and keeps the rate over the last hour.
struct Watcher<'a> {
    calls: &'a [Rated<'a>],
    limits: &'a ToolLimits,
    /// Where the hour begins, and the failures since.
    oldest: usize,
    failures: u64,
    in_a_row: u64,
    open: Option<Stretch>,
    closed: Vec<Stretch>,
}

impl<'a> Watcher<'a> {
    fn stretches(calls: &'a [Rated<'a>], limits: &'a ToolLimits, until: Time) -> Vec<Stretch> {
        let mut watcher = Self {
            calls,
            limits,
            oldest: 0,
            failures: 0,
            in_a_row: 0,
            open: None,
            closed: Vec::new(),
        };
        (0..calls.len()).for_each(|at| watcher.see(at));
        watcher.age(calls.len(), until);
        watcher.judge(calls.len());
        // Failures that grow old can bring the rate back under the limit with no further call.
        if watcher.in_a_row == 0
            && watcher
                .open
                .as_ref()
                .is_some_and(|it| limits.status(it.judged.0, it.judged.1) == Status::Ok)
        {
            watcher.close(Closing::ByCall(calls.len() - 1));
        }
        watcher.closed.extend(watcher.open);
        watcher.closed
    }

    /// Forgets those of the first `seen` calls that are an hour old by `now`.
    fn age(&mut self, seen: usize, now: Time) {
        while self.oldest < seen && self.calls[self.oldest].time + RATE_SPAN < now {
            self.failures -= u64::from(self.calls[self.oldest].failed);
            self.oldest += 1;
        }
        if self.failures == 0 {
            self.close(Closing::Lapsed);
        }
    }

    fn close(&mut self, how: Closing) {
        self.closed.extend(self.open.take().map(|open| Stretch { closed: Some(how), ..open }));
    }

    fn is_a_run(&self) -> bool {
        self.in_a_row >= self.limits.min_calls.max(1)
    }

    fn judge(&mut self, seen: usize) {
        let hour = (self.failures, (seen - self.oldest) as u64);
        let judged = if self.is_a_run() { (self.in_a_row, self.in_a_row) } else { hour };
        if let Some(open) = &mut self.open {
            (open.judged, open.worst) =
                (judged, open.worst.max(self.limits.status(judged.0, judged.1)));
        }
    }

    fn see(&mut self, at: usize) {
        let call = self.calls[at];
        self.age(at, call.time);
        self.failures += u64::from(call.failed);
        self.in_a_row = if call.failed { self.in_a_row + 1 } else { 0 };
        let count = (at + 1 - self.oldest) as u64;
        let is_over = self.limits.status(self.failures, count) != Status::Ok;
        // One failure is no stretch, even among ten calls.
        let is_enough =
            count >= self.limits.min_calls && self.failures >= self.limits.min_calls.min(2);
        let is_a_run = self.is_a_run() && self.limits.status(1, 1) != Status::Ok;
        match &mut self.open {
            Some(open) => open.add(at, call.failed),
            None if is_over && is_enough || is_a_run => self.begin(at),
            None => return,
        }
        self.judge(at + 1);
        let Some(open) = self.open.as_ref().filter(|_| !call.failed) else { return };
        if !is_over || open.has_recovered(at) {
            // Those failures are over, and must not open the next one.
            (self.oldest, self.failures) = (self.oldest.max(open.last_failure + 1), 0);
            self.close(Closing::ByCall(at));
        }
    }

    fn begin(&mut self, at: usize) {
        let run_start = at + 1 - self.in_a_row as usize;
        // With no good call since it lapsed, it was never over.
        if let Some(lapsed) = self.closed.pop_if(|it| it.last_failure >= run_start) {
            let mut open = Stretch { closed: None, ..lapsed };
            (open.last_failure + 1..=at).for_each(|at| open.add(at, true));
            self.open = Some(open);
            return;
        }
        let first = self.onset(at).min(run_start);
        let (failures, luck, judged, worst, closed) = (0, 1.0, (0, 0), Status::Warning, None);
        let mut open = Stretch {
            first,
            opened: at,
            last_failure: first,
            failures,
            luck,
            judged,
            worst,
            closed,
        };
        (first..=at).for_each(|at| open.add(at, self.calls[at].failed));
        self.open = Some(open);
    }

    /// The failure from which on calls have failed the most above the hour's rate, so that a stray
    /// one long before is not taken for the start.
    fn onset(&self, at: usize) -> usize {
        let (count, failures) = ((at + 1 - self.oldest) as i64, self.failures as i64);
        let (mut excess, mut best) = (0, (i64::MIN, at));
        for place in (self.oldest..=at).rev() {
            excess += i64::from(self.calls[place].failed) * count - failures;
            if self.calls[place].failed && excess >= best.0 {
                best = (excess, place);
            }
        }
        best.1
    }
}

impl Stretch {
    /// Whether the good calls up to `at` are more than chance explains.
    fn has_recovered(&self, at: usize) -> bool {
        // Failures come in bursts, so a lull in a long outage is likelier than a random order says.
        let fewest = (self.failures / 4).min(LONGEST_LULL);
        // And each failure is one more chance for a lucky run to follow.
        (at - self.last_failure) as u64 >= fewest && self.luck * (self.failures as f64) < CHANCE
    }

    fn add(&mut self, at: usize, failed: bool) {
        let count = (at + 1 - self.first) as f64;
        if failed {
            (self.last_failure, self.failures, self.luck) = (at, self.failures + 1, 1.0);
        } else {
            self.luck *= (count - self.failures as f64) / count;
        }
    }

    fn incident(&self, server: &Name, calls: &[Rated], limits: &ToolLimits) -> Incident {
        let failures = || calls[self.first..=self.last_failure].iter().filter(|it| it.failed);
        let (first, last) = (calls[self.first], calls[self.last_failure]);
        let failed = |it: &Rated| {
            it.call.fact(sentence![
                it.tool,
                " failed",
                it.call.error.as_deref().map(|error| sentence![": ", error])
            ])
        };
        let mut incident =
            Incident::open(Kind::Failing, self.worst, server, first.tool, failed(&first));
        let (mut keys, mut seen) = (Keys::default(), Set::default());
        let is_new = |it: &&Rated| {
            seen.insert(fingerprint((
                it.tool,
                keys.pattern(it.call.error.as_deref().map_or("", |error| error)),
            )))
        };
        incident.facts.extend(failures().filter(is_new).take(MOST_MESSAGES).skip(1).map(failed));

        let stretch = (self.failures, (self.last_failure + 1 - self.first) as u64);
        incident.facts.push(last.call.fact(sentence![
            "the last of ",
            counted(stretch.0, "failure"),
            " in ",
            counted(stretch.1, "call")
        ]));
        incident.tool = failures().all(|it| it.tool == first.tool).then(|| first.tool.clone());
        incident.subject = incident.tool.as_ref().map(Sentence::from);
        incident.client = first.call.client;
        (incident.last, incident.message) = (Some(last.time), last.call.error.as_deref().cloned());
        incident.cause = incident.message.as_ref().into();
        (incident.count, incident.out_of) =
            if self.closed.is_some() { stretch } else { self.judged };
        match self.closed {
            None => {
                incident.status = limits.status(self.judged.0, self.judged.1).max(Status::Warning)
            }
            Some(Closing::ByCall(at)) => {
                let next = calls[self.last_failure + 1];
                let tools: Set<_> = failures().map(|it| it.tool).collect();
                let worked =
                    calls[self.last_failure + 1..=at].iter().find(|good| tools.contains(good.tool));
                let words = worked.map_or_else(
                    || sentence!["calls of other tools worked"],
                    |it| sentence![it.tool, " worked again"],
                );
                incident.close(worked.unwrap_or(&next).call.fact(words));
                incident.closed = Some(calls[at].time);
            }
            Some(Closing::Lapsed) => {
                incident.close(last.call.fact(sentence!["no call failed in the hour after this"]));
                (incident.closed, incident.has_lapsed) = (Some(last.time + RATE_SPAN), true);
            }
        }
        incident
    }
}

pub(super) fn find(server: &ServerHistory, thresholds: &Thresholds, until: Time) -> Vec<Incident> {
    fn rated<'a>(calls: impl Iterator<Item = (&'a Name, &'a Beat)>) -> Vec<Rated<'a>> {
        calls
            .filter_map(|(tool, call)| {
                Some(Rated { time: call.time?, failed: call.failed?, tool, call })
            })
            .collect()
    }
    // Each with when it opened, and whether it is of all tools together.
    let mut found = Vec::new();
    let mut watch = |calls: Vec<Rated>, limits: &ToolLimits, is_joint: bool| {
        let stretches = Watcher::stretches(&calls, limits, until).into_iter();
        found.extend(stretches.map(|it| {
            (calls[it.opened].time, is_joint, it.incident(&server.name, &calls, limits))
        }));
    };
    for &(tool, calls) in &server.tools {
        watch(rated(calls.iter().map(|call| (tool, call))), thresholds.of_tool(tool), false);
    }
    // A tool with limits of its own is judged by those alone.
    let joint =
        server.calls.iter().copied().filter(|(tool, _)| !thresholds.tools.contains_key(*tool));
    watch(rated(joint), &thresholds.any_tool, true);

    // The same failures can pass a tool's limit and the server's. The incident that opened first stands for both.
    found.sort_by_key(|(opened, is_joint, _)| (*opened, *is_joint));
    let mut kept: Vec<(bool, Incident)> = Vec::new();
    let mut standing: Vec<usize> = Vec::new();
    for (_, is_joint, incident) in found {
        standing.retain(|&at| kept[at].1.reaches(incident.start) || kept[at].1.id == incident.id);
        let overlaps = |&at: &usize| {
            let (other_is_joint, other) = &kept[at];
            *other_is_joint != is_joint
                && (is_joint || other.tool.is_none() || other.tool == incident.tool)
        };
        let outlasts = |other: &Incident| {
            other.is_open
                || !incident.is_open && !incident.has_lapsed && other.reaches(incident.last)
        };
        let others: Vec<_> = standing.iter().copied().filter(overlaps).collect();
        // The calls of other tools can close a server's incident, but say nothing of this tool.
        let is_its_own = |&&at: &&usize| {
            !is_joint && (kept[at].1.tool.is_some() || kept[at].1.id == incident.id)
        };
        match (
            others.iter().find(|&&at| {
                outlasts(&kept[at].1)
                    || is_joint
                        && (incident.tool.is_some() && kept[at].1.tool == incident.tool
                            || kept[at].1.id == incident.id)
            }),
            others.iter().find(is_its_own),
        ) {
            (Some(&at), _) => absorb(&mut kept[at].1, &incident),
            (None, Some(&at)) => {
                kept[at] = (false, Incident { id: kept[at].1.id.clone(), ..incident })
            }
            (None, None) => {
                standing.push(kept.len());
                kept.push((is_joint, incident));
            }
        }
    }

    kept.into_iter().map(|(_, incident)| incident).collect()
}

/// What stands for another incident is no less grave than that one.
fn absorb(kept: &mut Incident, other: &Incident) {
    if other.status > kept.status && other.is_open == kept.is_open {
        kept.status = other.status;
        if kept.is_open {
            (kept.count, kept.out_of, kept.message) =
                (other.count, other.out_of, other.message.clone());
            (kept.tool, kept.subject, kept.cause) =
                (other.tool.clone(), other.subject.clone(), other.cause.clone());
        }
    }
}
