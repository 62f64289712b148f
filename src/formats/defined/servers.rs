//! Feeds the statements about each server to its [`Lifecycle`].

use std::time::Duration;

use indexmap::IndexMap;

use super::{spec::Event, statement::More};
use crate::{
    formats::{
        lifecycle::{Lifecycle, Moment},
        reader::Out,
    },
    model::{Call, Diagnostic, FaultKind, Name, Outcome, Record, State, Time},
};

/// Lines this close together tell of one attempt to start.
const ONE_ATTEMPT: Duration = Duration::from_secs(5);
/// No machine has more, so further names are taken for noise.
const MOST_SERVERS: usize = 4096;

#[derive(Default)]
pub struct Server {
    life: Lifecycle,
    /// Only the end of its name is known, so its records wait for the whole.
    is_shortened: bool,
    /// When its last start began or failed.
    attempted: Option<Time>,
}

#[derive(Default)]
pub struct Servers(IndexMap<Option<Name>, Server, foldhash::fast::RandomState>);

impl Servers {
    pub fn of(&mut self, name: Option<Name>) -> &mut Server {
        let name = name
            .filter(|name| self.0.len() < MOST_SERVERS || self.0.contains_key(&Some(name.clone())));
        self.0.entry(name).or_insert_with_key(|name| Server {
            life: Lifecycle::hiding_calls(name.clone()),
            ..Server::default()
        })
    }

    /// The name under which a server is kept, given its whole name or only the `ending` of it.
    pub fn key(&mut self, whole: Option<Name>, ending: Option<Name>) -> Option<Name> {
        let is_known = self.0.contains_key(&whole);
        match (whole, ending) {
            (Some(whole), _) if !is_known => {
                let fits = |(key, server): &(&Option<Name>, &mut Server)| {
                    let name = server.life.server.as_ref();
                    name == Some(&whole)
                        || server.is_shortened
                            && key.as_ref().is_some_and(|it| whole.ends_with(&**it))
                };
                let Some((key, server)) = self.0.iter_mut().find(fits) else { return Some(whole) };
                server.rename(whole);
                key.clone()
            }
            (None, Some(ending)) => {
                let known = self.0.keys().flatten().find(|name| name.ends_with(&*ending)).cloned();
                known.or_else(|| {
                    self.of(Some(ending.clone())).is_shortened = true;
                    Some(ending)
                })
            }
            (whole, _) => whole,
        }
    }

    pub fn dead(&self) -> impl Iterator<Item = Option<Name>> {
        let dead = self.0.iter().filter(|(_, server)| server.life.state() == State::Disconnected);
        dead.map(|(name, _)| name.clone())
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut Server> {
        self.0.values_mut()
    }
}

impl Server {
    fn rename(&mut self, name: Name) {
        (self.life.server, self.is_shortened) = (Some(name), false);
        for record in &mut self.life.records {
            let server = match record {
                Record::Call(call) => &mut call.server,
                Record::Fault(fault) => &mut fault.server,
                Record::Server(event) => &mut event.server,
                Record::Diagnostic(diagnostic) => &mut diagnostic.server,
                _ => continue,
            };
            server.clone_from(&self.life.server);
        }
    }

    fn drain_into(&mut self, out: &mut Out) {
        const MOST_WAITING: usize = 10_000;
        if !self.is_shortened || self.life.records.len() > MOST_WAITING {
            self.life.drain_into(out);
        }
    }

    pub fn call(&mut self, mut call: Call, out: &mut Out) {
        if call.outcome == Outcome::Unanswered {
            self.life.cut_short(&mut call);
        }
        self.life.call(call);
        self.drain_into(out);
    }

    pub fn wrote(&mut self, line: &str, at: &Moment, out: &mut Out) {
        let describe: &dyn Fn(&mut Diagnostic) = &|_| {};
        self.life.wrote(line, at, out.source.needs.diagnostics.then_some(describe));
        self.drain_into(out);
    }

    pub fn apply(&mut self, event: Event, more: &More, at: &Moment, out: &mut Out) {
        let message = || more.error.clone().or_else(|| more.message.clone()).unwrap_or_default();
        let is_same_attempt =
            self.attempted.zip(at.time).is_none_or(|(then, now)| now.since(then) <= ONE_ATTEMPT);
        let is_starting = self.life.state() == State::Starting;
        if event == Event::FailedStart && !is_same_attempt && self.life.is_over() {
            self.life.pause();
            self.life.stderr.forget_before(None);
        }
        let stderr =
            more.stderr.as_ref().or(more.message.as_ref().filter(|_| event == Event::Stderr));
        stderr.iter().flat_map(|text| text.lines()).for_each(|line| self.wrote(line, at, out));
        let life = &mut self.life;
        // A client that falls back to another transport says again that it is connecting.
        if event == Event::Start && !(is_starting && is_same_attempt) {
            life.start(at);
        }
        life.launch.command = more.command.clone().or(life.launch.command.take());
        more.transport.iter().for_each(|name| life.launch.set_transport(name));
        match event {
            Event::Up => life.connect(at),
            Event::Stop => life.stop(at),
            Event::Closed if is_starting => life.suspect(message(), at),
            Event::Closed | Event::Died => life.die(message(), at),
            Event::FailedStart => life.fail_to_start(message(), at),
            Event::StrayOutput => life.stray_output(message(), at),
            Event::ProtocolError => life.fault(FaultKind::ProtocolError, message(), at),
            _ => {}
        }
        if matches!(event, Event::Start | Event::FailedStart) {
            self.attempted = at.time;
        }
        self.drain_into(out);
    }

    pub fn pause(&mut self, out: &mut Out) {
        self.life.pause();
        self.life.drain_into(out);
    }

    pub fn close(&mut self, out: &mut Out) {
        self.life.close();
        self.life.drain_into(out);
    }
}
