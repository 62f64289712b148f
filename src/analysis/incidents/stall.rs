//! `gridlock` and `no-progress`: agents want work, and none gets done.

use std::time::Duration;

use super::{Fact, Incident, Kind, Status, Thresholds, history::ServerHistory};
use crate::{
    analysis::tasks::{Board, Task, TaskState, describe},
    formats::TASK_SERVER,
    model::{
        Fault, FaultKind, Location, Name, Sentence, TaskEvent, TaskNews, Time, counted, sentence,
    },
};

/// Agents ask every 30 seconds. After this long a pause they have stopped asking.
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);
/// A task that is handed out this often without being done is going round in circles.
const LOOP: u64 = 3;

/// What one pass over a server's tasks shows.
#[derive(Default)]
pub(super) struct Work {
    pub incidents: Vec<Incident>,
    /// Blockers and lost leases.
    pub setbacks: Vec<Fact>,
    /// When a task that was handed out came to be held, or (`None`) ceased to be.
    pub held: Vec<(Option<Time>, usize, Option<Sentence>)>,
    /// `None` if no agent asks this server for work.
    pub handouts: Option<Vec<Time>>,
}

struct Walk<'a> {
    server: &'a Name,
    thresholds: &'a Thresholds,
    board: Board<'a>,
    work: Work,
    /// A gridlock, or a lack of progress.
    open: Option<Incident>,
    /// The first and the latest wait since the last advance.
    waits: Option<(&'a TaskEvent, Time)>,
    /// The first hand-out since then, which can only be of a task that was handed out before.
    first_repeat: Option<Fact>,
}

pub(super) fn find(server: &ServerHistory, thresholds: &Thresholds) -> Work {
    let (board, work, open, waits, first_repeat) = Default::default();
    let mut walk =
        Walk { server: &server.name, thresholds, board, work, open, waits, first_repeat };
    let is_notice =
        |(fault, fits_filter): &&&(Fault, bool)| fault.kind == FaultKind::Gridlock && *fits_filter;
    let mut notices = server.faults.iter().filter(is_notice).map(|(fault, _)| fault).peekable();
    for event in server.tasks {
        // A notice comes after the events of its own line, which are its diagnosis.
        while let Some(notice) = notices.next_if(|notice| notice.time < event.time) {
            walk.notice(notice);
        }
        walk.event(event);
    }
    notices.for_each(|notice| walk.notice(notice));
    if server.name == TASK_SERVER && !server.calls.is_empty() {
        walk.work.handouts.get_or_insert_default();
    }
    walk.work.incidents.extend(walk.open);
    walk.work
}

impl<'a> Walk<'a> {
    fn close(&mut self, kind: Kind, fact: &Fact) {
        if let Some(mut incident) = self.open.take_if(|open| open.kind == kind) {
            incident.close(fact.clone());
            self.work.incidents.push(incident);
            (self.waits, self.first_repeat) = (None, None);
        }
    }

    fn event(&mut self, event: &'a TaskEvent) {
        match &event.news {
            TaskNews::ToldToWait => return self.wait(event),
            TaskNews::Gridlocked(words)
                if self.open.as_ref().is_none_or(|open| open.kind != Kind::Gridlock) =>
            {
                return self.notice(&Fault::new(
                    FaultKind::Gridlock,
                    event.time,
                    words.clone(),
                    event.location.clone(),
                ));
            }
            TaskNews::Remaining(0) => self.close(
                Kind::Gridlock,
                &Fact::new(event.time, sentence!["no task remains"], &event.location),
            ),
            _ => {}
        }
        let at = self.board.apply(event);
        // With no place it is another line about the last event, unless it names no task at all.
        if at.is_none() && (event.task.is_some() || event.name.is_some()) {
            return;
        }
        let task = at.map(|at| self.board.tasks[at].clone()).unwrap_or_default();
        let Some(fact) =
            describe(event, &task).map(|text| Fact::new(event.time, text, &event.location))
        else {
            return;
        };
        if let Some(at) = at.filter(|_| task.handouts > 0) {
            let holding =
                task.holder.as_ref().map(|holder| sentence![holder, " holds ", task.title()]);
            self.work.held.push((event.time, at, holding));
        }
        match event.news {
            TaskNews::HandedOut => {
                self.work.handouts.get_or_insert_default().extend(event.time);
                self.close(Kind::Gridlock, &fact);
                if task.handouts > 1 { self.repeat(&task, fact) } else { self.advance(&fact) }
            }
            TaskNews::Progress { .. } | TaskNews::Done => self.advance(&fact),
            TaskNews::Blocked(_) => self.work.setbacks.push(fact.key()),
            TaskNews::LeaseLost => self.work.setbacks.push(fact),
            _ => {}
        }
    }

    fn advance(&mut self, fact: &Fact) {
        self.close(Kind::NoProgress, fact);
        (self.waits, self.first_repeat) = (None, None);
    }

    fn repeat(&mut self, task: &Task, fact: Fact) {
        let first = self.first_repeat.get_or_insert_with(|| fact.clone());
        if task.handouts < LOOP {
            return;
        }
        let open = self.open.get_or_insert_with(|| {
            Incident::open(Kind::NoProgress, Status::Warning, self.server, "", first.clone())
        });
        let lost = (task.lost_leases > 0)
            .then(|| sentence![", with ", counted(task.lost_leases, "lease"), " lost"]);
        open.cause =
            sentence![task.title(), " has been handed out ", task.handouts, " times", lost];
        (open.subject, open.count, open.last) =
            (task.name.as_ref().map(Sentence::from), task.handouts, fact.time);
        if open.facts.last() != Some(&fact) {
            open.facts.push(fact);
        }
    }

    fn wait(&mut self, event: &'a TaskEvent) {
        let Some(time) = event.time else { return };
        if !self.board.has_work() {
            self.waits = None;
            return self.close(
                Kind::NoProgress,
                &Fact::new(event.time, sentence!["no task remains"], &event.location),
            );
        }
        let first = self
            .waits
            .filter(|&(_, last)| time.since(last) <= LONGEST_PAUSE)
            .map_or(event, |(first, _)| first);
        self.waits = Some((first, time));
        if self.open.is_none()
            && first.time.is_some_and(|first| time.since(first) >= self.thresholds.max_wait)
        {
            let fact = Fact::new(
                first.time,
                sentence!["an agent was told to wait, and nothing advanced after this"],
                &first.location,
            );
            let mut incident =
                Incident::open(Kind::NoProgress, Status::Warning, self.server, "", fact);
            incident.cause = sentence!["agents ask for work and get none"];
            self.explain(&mut incident, event.time, &event.location);
            self.open = Some(incident);
        }
        self.open
            .iter_mut()
            .filter(|open| open.kind == Kind::NoProgress)
            .for_each(|open| open.last = event.time);
    }

    fn notice(&mut self, notice: &Fault) {
        let fact = Fact::new(
            notice.time,
            sentence!["gridlock notice: ", &notice.message],
            &notice.location,
        );
        self.close(Kind::NoProgress, &fact);
        match &mut self.open {
            Some(open) => {
                if open.message.as_ref() != Some(&notice.message) {
                    open.facts.push(fact);
                }
                (open.count, open.last, open.message) =
                    (open.count + 1, notice.time, Some(notice.message.clone()));
            }
            None => {
                let mut incident =
                    Incident::open(Kind::Gridlock, self.thresholds.gridlock, self.server, "", fact);
                (incident.cause, incident.message) =
                    (sentence![&notice.message], Some(notice.message.clone()));
                self.explain(&mut incident, notice.time, &notice.location);
                self.open = Some(incident);
            }
        }
    }

    /// Adds what the other tasks wait on. The weightiest of that becomes the cause.
    fn explain(&self, incident: &mut Incident, time: Option<Time>, location: &Location) {
        const MOST: usize = 3;
        let (tasks, dependents) = (&self.board.tasks, self.board.dependents());
        // In a gridlock nothing is in progress, whatever the logs last showed.
        let last =
            if incident.kind == Kind::Gridlock { TaskState::Blocked } else { TaskState::Held };
        let mut standing: Vec<_> = (0..tasks.len())
            .filter(|&at| tasks[at].is_open() && tasks[at].state <= last)
            .map(|at| (at, dependents.count(at)))
            .collect();
        standing.sort_by_key(|&(at, waiting)| {
            (waiting == 0, tasks[at].state, std::cmp::Reverse(waiting))
        });
        let mut causes = Vec::new();
        for (at, waiting) in standing.into_iter().take(MOST) {
            let task = &tasks[at];
            let before =
                |since: Option<Time>| {
                    incident.start.zip(since).filter(|(start, since)| since <= start).map(
                        |(start, since)| sentence![" ", start.since(since), " before it began"],
                    )
                };
            let cause = match (&task.blocker, &task.holder) {
                (Some(blocker), _) => {
                    let words = blocker.text.as_ref().map(|text| sentence![": ", text]);
                    let text = sentence![
                        blocker.agent.as_ref(),
                        " reported a blocker on ",
                        task.title(),
                        words
                    ];
                    incident.facts.push(Fact::new(blocker.time, text, &blocker.location).key());
                    sentence![task.title(), " was blocked", before(blocker.time)]
                }
                (None, holder) => {
                    sentence![holder.as_ref(), " holds ", task.title(), " and reports nothing"]
                }
            };
            if waiting > 0 {
                let text = sentence![
                    counted(waiting, "task"),
                    if waiting == 1 { " waits on " } else { " wait on " },
                    task.title()
                ];
                incident.facts.push(Fact::new(time, text, location).key());
            }
            causes.push((waiting == 0, cause, Some(task)));
        }
        let in_cycle = |&at: &usize| tasks[at].is_open() && dependents.of(at).contains(&at);
        if let Some(at) = (0..tasks.len()).find(in_cycle) {
            let mut cycle = dependents.of(at);
            cycle.retain(|&other| dependents.of(other).contains(&at));
            cycle.sort_unstable();
            let text = Sentence::list(cycle.iter().map(|&it| tasks[it].title()))
                .and(if cycle.len() == 1 { " waits on itself" } else { " wait on each other" });
            incident.facts.push(Fact::new(time, text.clone(), location).key());
            causes.push((false, text, None));
        }
        if let Some((_, cause, task)) = causes.into_iter().min_by_key(|(is_slight, ..)| *is_slight)
        {
            incident.is_blocked = task.is_some_and(|task| task.blocker.is_some());
            (incident.cause, incident.subject) =
                (cause, task.and_then(|task| task.name.as_ref()).map(Sentence::from));
        }
    }
}
