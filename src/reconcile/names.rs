//! The real names of servers and tools, where a log has respelled them or made them up.

use std::collections::BTreeSet;

use super::{
    Sources,
    calls::{Aliases, ServerKey},
    sighting::{Event, Shapes, Sighting},
};
use crate::{
    formats::Spelling,
    model::{Call, Location, Map, Name, Names, Set, slug},
};

pub struct RealNames<'a> {
    sources: &'a Sources,
    aliases: &'a Aliases,
    servers: Spellings,
    /// By the slug of their server.
    tools: Map<Name, Spellings>,
}

/// The names that were met, by their slug.
#[derive(Default)]
struct Spellings(Map<Name, BTreeSet<(Spelling, Name)>>);

/// A name with a sign that its format would have replaced was not respelled after all.
fn spelling_of(name: &str, usual: Spelling) -> Spelling {
    if usual.apply(name) == name { usual } else { Spelling::Real }
}

impl Spellings {
    fn add(&mut self, name: &Option<Name>, usual: Spelling) {
        if let Some(name) = name {
            self.0.entry(slug(name)).or_default().insert((spelling_of(name, usual), name.clone()));
        }
    }

    /// The one better spelling that gives `name`. If several would, they are several things.
    fn real(&self, name: &Name, usual: Spelling) -> Name {
        let spelling = spelling_of(name, usual);
        let met = self.0.get(&slug(name)).into_iter().flatten();
        let better =
            met.filter(|(other, written)| *other < spelling && spelling.apply(written) == *name);
        let real: Set<_> = better.map(|(other, written)| self.real(written, *other)).collect();
        if real.len() == 1 { real.into_iter().next().unwrap_or_default() } else { name.clone() }
    }
}

impl<'a> RealNames<'a> {
    pub fn new(
        calls: &[Sighting],
        shapes: &Shapes,
        events: &[Event],
        sources: &'a Sources,
        aliases: &'a Aliases,
    ) -> Self {
        let mut names =
            Self { sources, aliases, servers: Spellings::default(), tools: Map::default() };
        for (shape, trust) in calls.iter().map(|it| (it.shape, it.clues.names)).collect::<Set<_>>()
        {
            let call = &shapes[shape as usize];
            let [server, tool] = names.spellings(&call.location, trust);
            names.servers.add(&call.server, server);
            names.tools.entry(slug(call.server_name())).or_default().add(&call.tool, tool);
        }
        for event in events {
            if let Some((name, _)) = event.record.server_state() {
                let [spelling, _] = names.spellings(event.record.place().1, event.clues().names);
                names.servers.add(&name.map(Name::from), spelling);
            }
        }
        names
    }

    /// Those of the server and of the tool.
    pub fn spellings(&self, location: &Location, trust: Names) -> [Spelling; 2] {
        let matching = &self.sources.of(location).format.matching;
        if trust == Names::Real { [Spelling::Real; 2] } else { [matching.servers, matching.tools] }
    }

    fn alias(&self, name: Option<&str>, location: &Location) -> Option<Name> {
        let alias = self.aliases.get(&ServerKey::new(name, location.origin.index))?;
        Some(self.servers.real(alias, Spelling::Dashes))
    }

    pub fn server(&self, name: &Option<Name>, location: &Location) -> Option<Name> {
        let [spelling, _] = self.spellings(location, Names::Usual);
        self.alias(name.as_deref(), location)
            .or_else(|| Some(self.servers.real(name.as_ref()?, spelling)))
    }

    pub fn rename(&self, call: &mut Call, trust: Names) {
        let [server, tool] = self.spellings(&call.location, trust);
        if tool != Spelling::Real
            && let Some((name, tools)) = call
                .tool
                .as_mut()
                .zip(self.tools.get(&slug(call.server.as_deref().unwrap_or_default())))
        {
            *name = tools.real(name, tool);
        }
        if server != Spelling::Real || !self.aliases.is_empty() {
            let given = call.server.as_ref().filter(|_| trust != Names::MadeUp);
            let real = self
                .alias(given.map(Name::as_str), &call.location)
                .or_else(|| Some(self.servers.real(given?, server)));
            call.server = real.or(call.server.take());
        }
    }
}
