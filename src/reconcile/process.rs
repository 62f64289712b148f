//! Places what a log with no stamps shows of a server's process, by that server's other logs.
//!
//! It finds when the process ended, and how many of its requests no log describes.

use std::time::Duration;

use crate::model::{Map, Name, Phase, Process, Record, ServerEvent, Time, Unlogged};

/// A process has written its first stamped line within this long of its launch.
const START_UP: Duration = Duration::from_secs(120);

/// What the placing needs to know of a source.
pub struct Neighbour<'a> {
    pub path: &'a str,
    /// It is a server's own log of calls.
    pub is_own: bool,
    /// The time of its last record.
    pub last: Option<Time>,
    pub modified: Option<Time>,
}

pub struct Processes {
    /// The servers that can have such a log. The calls of others are not noted.
    servers: Vec<&'static str>,
    processes: Vec<Process>,
    /// Starts that a server's own log of events shows. A launch says more, if there is one.
    starts: Vec<ServerEvent>,
    /// When those servers' calls were, by source.
    calls: Vec<(usize, Vec<Time>)>,
}

impl Processes {
    pub fn new(servers: Vec<&'static str>) -> Self {
        Self { servers, processes: Vec::new(), starts: Vec::new(), calls: Vec::new() }
    }

    /// Whether the record is kept back for [`Processes::place`].
    #[inline]
    pub fn keeps(&mut self, record: &Record) -> bool {
        let is_known = |server: &Option<Name>| {
            self.servers.iter().any(|known| server.as_deref() == Some(known))
        };
        match record {
            Record::Call(call) if is_known(&call.server) => {
                let source = call.location.origin.index;
                match self.calls.last_mut() {
                    Some((last, times)) if *last == source => times.extend(call.time),
                    _ => self.calls.push((source, call.time.into_iter().collect())),
                }
                return false;
            }
            Record::Server(event)
                if event.phase == Phase::Starting
                    && record.client().is_none()
                    && is_known(&event.server) =>
            {
                self.starts.push(event.clone());
            }
            Record::Process(process) => self.processes.push((**process).clone()),
            _ => return false,
        }
        true
    }

    pub fn merge(&mut self, other: Self) {
        self.processes.extend(other.processes);
        self.starts.extend(other.starts);
        self.calls.extend(other.calls);
    }

    /// Gives the starts, the endings and the unlogged requests, each with its time.
    pub fn place<'a>(mut self, source: impl Fn(usize) -> Neighbour<'a>) -> Vec<Record> {
        self.processes.sort_by_key(|process| (process.launch, process.location.order()));
        let launches: Vec<_> = self.processes.iter().filter_map(|process| process.launch).collect();
        let was_launched = |time: Time| {
            launches[..launches.partition_point(|&launch| launch < time)]
                .last()
                .is_some_and(|&launch| time.since(launch) < START_UP)
        };
        self.starts.retain(|start| !start.time.is_some_and(was_launched));
        let mut records: Vec<_> = self.starts.drain(..).map(Record::Server).collect();

        let groups = self.share_out_calls(&source);
        for Group { processes, mut calls, last } in groups {
            calls.sort();
            let last = last.max(calls.last().copied());
            records.extend(unlogged(&processes, &calls, last));
            for process in processes {
                let is_idle = process.launch.is_some() && process.requests == 0;
                let modified = source(process.location.origin.index)
                    .modified
                    .filter(|_| process.launch.is_none());
                records.extend(
                    process.ending.map(|ending| ended(ending, last.filter(|_| !is_idle), modified)),
                );
            }
        }
        records
    }

    /// A process that was launched at a known time takes the first log of calls that begins after
    /// that. The other processes share the calls that are left.
    fn share_out_calls<'a>(self, source: &impl Fn(usize) -> Neighbour<'a>) -> Vec<Group> {
        let mut by_source: Map<usize, Vec<Time>> = Map::default();
        self.calls
            .into_iter()
            .for_each(|(index, times)| by_source.entry(index).or_default().extend(times));
        let mut logs: Vec<_> = by_source
            .into_iter()
            .filter_map(|(index, times)| Some((*times.iter().min()?, index, times)))
            .collect();
        logs.sort_unstable();

        let (launched, others): (Vec<_>, Vec<_>) =
            self.processes.into_iter().partition(|it| it.launch.is_some() && it.requests > 0);
        let mut groups: Vec<_> = launched
            .into_iter()
            .map(|it| Group { processes: vec![it], ..Group::default() })
            .collect();
        let mut rest = Group { processes: others, ..Group::default() };
        let mut strays = Vec::new();
        for (first, index, times) in logs {
            let log = source(index);
            // With logs from several machines, the nearest folder tells whose it is.
            let nearness = |group: &&mut Group| {
                let path = &group.processes[0].location.origin.path;
                let folder = &path[..path.rfind(['/', '\\']).map_or(0, |end| end + 1)];
                if log.path.starts_with(folder) { folder.len() + 1 } else { 0 }
            };
            let begun = groups.partition_point(|it| it.processes[0].launch <= Some(first));
            match groups[..begun].iter_mut().max_by_key(nearness).filter(|_| log.is_own) {
                Some(group) if group.calls.is_empty() => {
                    (group.calls, group.last) = (times, log.last)
                }
                Some(_) => rest.add(times, log.last),
                None => strays.push((times, log.last)),
            }
        }
        let (claimed, unclaimed): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|it| !it.calls.is_empty());
        let mut groups = claimed;
        rest.processes.extend(unclaimed.into_iter().flat_map(|it| it.processes));
        // A client's log can span many processes.
        let rest_has_requests = rest.processes.iter().any(|it| it.requests > 0);
        for (times, last) in strays {
            rest.last = rest.last.max(last);
            for time in times {
                let begun = groups.partition_point(|it| it.processes[0].launch <= Some(time));
                groups[..begun]
                    .last_mut()
                    .filter(|_| !rest_has_requests)
                    .unwrap_or(&mut rest)
                    .calls
                    .push(time);
            }
        }
        groups.push(rest);
        groups
    }
}

/// Processes, and the calls that they served.
#[derive(Default)]
struct Group {
    processes: Vec<Process>,
    calls: Vec<Time>,
    last: Option<Time>,
}

impl Group {
    fn add(&mut self, calls: Vec<Time>, last: Option<Time>) {
        self.calls.extend(calls);
        self.last = self.last.max(last);
    }
}

/// An ending comes just after the last that its process logged anywhere.
fn ended(mut ending: Record, last: Option<Time>, modified: Option<Time>) -> Record {
    let after = last.map(|last| last + Duration::from_millis(1));
    match &mut ending {
        Record::Server(event) => event.time = event.time.max(after),
        // A copy can make a file's time later, but never earlier.
        Record::Fault(fault) => {
            fault.time = fault.time.max(after.into_iter().chain(modified).min())
        }
        _ => {}
    }
    ending
}

/// Requests in flight make the excess of requests over calls too high at any one moment, so the
/// unlogged ones by then are the least excess from then on.
fn unlogged(processes: &[Process], calls: &[Time], last: Option<Time>) -> Vec<Record> {
    let Some(busiest) = processes.iter().max_by_key(|process| process.requests) else {
        return Vec::new();
    };
    let mut arrivals = Vec::new();
    for process in processes {
        let counts = process.earlier_requests.iter().map(|&(_, count)| count);
        let gains =
            counts.clone().zip([0].into_iter().chain(counts)).map(|(now, before)| now - before);
        arrivals.extend(process.earlier_requests.iter().map(|&(time, _)| time).zip(gains));
    }
    arrivals.sort_unstable();
    let (mut received, mut logged) = (0, 0);
    let mut excess: Vec<_> = arrivals
        .iter()
        .map(|&(time, gain)| {
            received += gain;
            logged += calls[logged..].iter().take_while(|&&call| call < time).count();
            (Some(time), received.saturating_sub(logged as u64))
        })
        .collect();
    let all: u64 = processes.iter().map(|process| process.requests).sum();
    let end = last.max(arrivals.last().map(|&(time, _)| time)).max(busiest.launch);
    excess.push((end, all.saturating_sub(calls.len() as u64)));
    excess.iter_mut().rev().fold(u64::MAX, |least, (_, count)| {
        *count = least.min(*count);
        *count
    });
    let mut before = 0;
    let gains = excess
        .into_iter()
        .map(|(time, count)| (time, count - std::mem::replace(&mut before, count)));
    let (server, location) = (&busiest.server, &busiest.location);
    gains
        .filter(|&(_, count)| count > 0)
        .map(|(time, count)| {
            Record::Unlogged(Unlogged {
                time,
                server: server.clone(),
                count,
                location: location.clone(),
            })
        })
        .collect()
}
