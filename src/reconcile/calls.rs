//! Finds the sightings that are one call.
//!
//! Repeats within a format go first. Then the logs of each writer are joined, then the clients with
//! the proxies, and last those with the servers. Each join makes passes from the strongest evidence
//! to the weakest, and each pass sees only what the earlier ones left over.

use std::{collections::BTreeMap, time::Duration};

use smallvec::SmallVec;

use super::{
    SourceInfo, Sources,
    align::{Span, align},
    merge::certainty,
    sighting::{Shapes, Sighting},
    zone::ZoneShift,
};
use crate::{
    formats::Vantage,
    model::{Call, Map, Mark, Name, Names, Outcome, Set, Time, fingerprint, kind, slug},
};

/// The longest that a request with no logged result is taken to have waited for the user's consent.
const LONGEST_PROMPT: Duration = Duration::from_secs(600);
/// Under two names, only calls this close together suggest that a server is one and the same.
const ALIAS_SLACK: Duration = Duration::from_millis(100);
/// The log nearer to the server cannot have timed a call as longer, but for this much.
const DURATION_SLACK: Duration = Duration::from_millis(250);

/// By source: the seconds to add to the times of a log whose zone was guessed wrong.
pub type Shifts = Map<usize, i64>;
/// The name that a client has for a server that its own log or its proxy knows by another.
pub type Aliases = Map<ServerKey, Name>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ServerKey {
    /// The fingerprint of its slug.
    Named(u64),
    /// Whichever server wrote the source with this index.
    Of(usize),
}

impl ServerKey {
    pub fn new(name: Option<&str>, source: usize) -> Self {
        name.map_or(Self::Of(source), |name| Self::Named(fingerprint(slug(name))))
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    pub index: usize,
    /// It is a repeat of another member, and adds nothing to it.
    pub is_repeat: bool,
}

pub struct Matched {
    leads: Vec<u32>,
    /// The next sighting of the same call.
    next: Vec<Option<u32>>,
    is_repeat: Vec<bool>,
    pub shifts: Shifts,
    pub aliases: Aliases,
}

impl Matched {
    /// The sightings of each call.
    pub fn groups(&self) -> impl Iterator<Item = SmallVec<[Member; 4]>> {
        self.leads.iter().map(|&lead| {
            let chain = std::iter::successors(Some(lead), |&at| self.next[at as usize]);
            chain
                .map(|at| Member { index: at as usize, is_repeat: self.is_repeat[at as usize] })
                .collect()
        })
    }
}

/// What a pass compares, beside the time.
#[derive(Clone, Copy)]
struct Pass {
    server: bool,
    tool: bool,
    request: bool,
    session: bool,
    outcome: bool,
    error: bool,
    by: By,
}

#[derive(Clone, Copy, PartialEq)]
enum By {
    End,
    /// As `End`, but a log that cannot place a call exactly must have it very near its own end.
    ExactEnd,
    /// Where the log on this side had no answer from the server, only the starts agree.
    Start(Side),
    /// The log on this side hides the tool's name.
    EndWithoutTool(Side),
    /// The log on this side has no time for the call.
    Order(Side),
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Spans,
    Points,
}

const ALL: Pass = Pass {
    server: true,
    tool: true,
    request: true,
    session: true,
    outcome: true,
    error: true,
    by: By::End,
};
const OUTCOME: Pass = Pass { error: false, ..ALL };
const NAMES: Pass = Pass { outcome: false, ..OUTCOME };

/// For two logs of one writer. A resumed session changes its id, and an early log may have none.
const SAME_WRITER: &[Pass] = &[
    ALL,
    OUTCOME,
    NAMES,
    Pass { by: By::Start(Side::Spans), ..NAMES },
    Pass { by: By::Start(Side::Points), ..NAMES },
    Pass { session: false, by: By::ExactEnd, ..OUTCOME },
    Pass { request: false, by: By::Order(Side::Spans), ..OUTCOME },
];

/// For logs of different writers, whose clues cannot be compared.
const ACROSS: &[Pass] = &[
    ALL,
    OUTCOME,
    NAMES,
    Pass { by: By::Start(Side::Spans), ..NAMES },
    Pass { by: By::Start(Side::Points), ..NAMES },
    Pass { tool: false, by: By::EndWithoutTool(Side::Spans), ..NAMES },
    Pass { tool: false, by: By::EndWithoutTool(Side::Points), ..NAMES },
];

/// What all sightings of one shape share.
struct Traits<'a> {
    call: &'a Call,
    source: &'a SourceInfo,
    server: ServerKey,
    tool: u64,
    /// The outcome as the server knows it.
    answer: Outcome,
    error: u64,
}

struct Matcher<'a> {
    sightings: &'a [Sighting],
    traits: Vec<Traits<'a>>,
    /// The session in which a repeated call was made, by the sighting that stands for it.
    sessions: Map<u32, Mark>,
    matched: Matched,
}

pub fn match_calls(sightings: &[Sighting], shapes: &Shapes, sources: &Sources) -> Matched {
    let traits = shapes.iter().map(|call| Traits {
        call,
        source: sources.of(&call.location),
        server: ServerKey::new(call.server.as_deref(), call.location.origin.index),
        tool: fingerprint(call.tool.as_deref().map(slug)),
        error: fingerprint(&call.error),
        answer: if call.has_kind(kind::TOO_LARGE) { Outcome::Ok } else { call.outcome },
    });
    let (next, is_repeat) = (vec![None; sightings.len()], vec![false; sightings.len()]);
    let (leads, shifts, aliases) = Default::default();
    let matched = Matched { leads, next, is_repeat, shifts, aliases };
    let mut matcher =
        Matcher { sightings, traits: traits.collect(), sessions: Map::default(), matched };

    let mut places: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for at in 0..sightings.len() as u32 {
        places.entry(matcher.traits(at).source.place()).or_default().push(at);
    }
    let mut writers: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for ((vantage, writer, ..), mut own) in places {
        own.sort_unstable_by_key(|&at| matcher.order(at));
        let better = writers.entry((vantage, writer)).or_default();
        let own = matcher.drop_repeats(own, better);
        // A server's logs are its own, whatever they call it.
        let adapt = |pass| Pass { server: vantage != Vantage::Server, ..pass };
        *better = matcher.join(own, std::mem::take(better), SAME_WRITER.iter().copied().map(adapt));
    }
    let (mut clients, mut proxies, mut servers, mut excerpts) =
        <(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default();
    for ((vantage, _), own) in writers {
        match vantage {
            Vantage::Client => clients.extend(own),
            Vantage::Proxy => proxies = matcher.join_across(proxies, own),
            Vantage::Server => servers.extend(own),
            Vantage::Excerpt => excerpts.extend(own),
        }
    }
    let outside = matcher.join_across(clients, proxies);
    let mut leads = matcher.join_across(outside, servers);
    leads.extend(excerpts);
    leads.sort_by_key(|&at| matcher.order(at));
    Matched { leads, ..matcher.matched }
}

fn nanos(duration: Duration) -> i64 {
    duration.as_nanos() as i64
}

impl<'a> Matcher<'a> {
    fn sighting(&self, at: u32) -> &'a Sighting {
        &self.sightings[at as usize]
    }

    fn traits(&self, at: u32) -> &Traits<'a> {
        &self.traits[self.sighting(at).shape as usize]
    }

    fn call(&self, at: u32) -> &'a Call {
        self.traits(at).call
    }

    fn source_index(&self, at: u32) -> usize {
        self.call(at).location.origin.index
    }

    /// The same whichever thread read a sighting, and in whatever order the files were named.
    fn order(&self, at: u32) -> (Option<Time>, &'a str, u64) {
        (self.sighting(at).time, &self.call(at).location.origin.path, self.sighting(at).line)
    }

    fn server(&self, at: u32) -> ServerKey {
        match self.sighting(at).clues.names {
            Names::MadeUp => ServerKey::Of(self.source_index(at)),
            _ => self.traits(at).server,
        }
    }

    /// Makes `other` and its partners members of `lead`'s call.
    fn link(&mut self, lead: u32, other: u32) {
        let next = &mut self.matched.next;
        let last =
            std::iter::successors(Some(other), |&at| next[at as usize]).last().unwrap_or(other);
        next[last as usize] = next[lead as usize].replace(other);
    }

    /// Of the sightings that share an id, the first with the most certain outcome stands for all.
    /// So does one that another file has with the same request at the very same time.
    fn drop_repeats(&mut self, mut own: Vec<u32>, better: &[u32]) -> Vec<u32> {
        if own.first().is_none_or(|&at| !self.traits(at).source.format.matching.repeats_calls) {
            return own;
        }
        // A fork gives the rows that it copies its own id, and only the original's is in other logs.
        let logged: Set<_> =
            better.iter().filter_map(|&at| self.sighting(at).clues.session).collect();
        let by_id = |this: &Self, at| {
            Some(fingerprint((this.sighting(at).clues.id?, this.traits(at).tool)))
        };
        let by_time = |this: &Self, at| {
            let Sighting { time, clues, .. } = this.sighting(at);
            let is_client = this.traits(at).source.format.matching.vantage == Vantage::Client;
            is_client.then_some(fingerprint((clues.request?, (*time)?, this.traits(at).tool)))
        };
        for key in [by_id as fn(&Self, u32) -> Option<u64>, by_time] {
            let (mut kept, mut known) = (Vec::with_capacity(own.len()), Map::default());
            for mut at in own {
                let place =
                    key(self, at).map_or(kept.len(), |key| *known.entry(key).or_insert(kept.len()));
                let Some(first) = kept.get_mut(place) else {
                    kept.push(at);
                    continue;
                };
                let rank =
                    |at| (self.call(at).outcome != Outcome::Unanswered, certainty(self.call(at)));
                if rank(at) > rank(*first) {
                    std::mem::swap(first, &mut at);
                }
                if let Some(session) = self.session(at).filter(|session| logged.contains(session)) {
                    self.sessions.insert(*first, session);
                }
                self.matched.is_repeat[at as usize] = true;
                self.link(*first, at);
            }
            own = kept;
        }
        own
    }

    fn session(&self, at: u32) -> Option<Mark> {
        self.sessions.get(&at).copied().or(self.sighting(at).clues.session)
    }

    fn key(&self, at: u32, pass: Pass) -> u64 {
        let (traits, clues) = (self.traits(at), &self.sighting(at).clues);
        let server = pass.server.then(|| {
            let own = self.server(at);
            self.matched.aliases.get(&own).map_or(own, |name| ServerKey::new(Some(name), 0))
        });
        fingerprint((
            (server, pass.tool.then_some(traits.tool)),
            (clues.request.filter(|_| pass.request), pass.session.then(|| self.session(at))),
            (pass.outcome.then_some(traits.answer), pass.error.then_some(traits.error)),
        ))
    }

    /// `None` if the sighting takes no part in such a pass.
    fn span(&self, at: u32, by: By, side: Side) -> Option<Span> {
        let (sighting, Traits { call, source, .. }) = (self.sighting(at), self.traits(at));
        let slack = nanos(source.format.matching.clock_slack);
        if let By::Order(untimed) = by {
            return (side != untimed || sighting.time.is_none()).then_some(Span {
                from: 0,
                time: 0,
                slack,
            });
        }
        let shift = self.matched.shifts.get(&self.source_index(at)).copied().unwrap_or(0);
        let [time, not_before] =
            [sighting.time, sighting.clues.not_before].map(|time| Some(time?.shifted(shift)));
        let (time, has_ended) =
            (time?, !matches!(call.outcome, Outcome::Unanswered | Outcome::NeverRan));
        let (from, time) = match by {
            By::Start(open) if open == side && call.was_answered() => return None,
            // What never ran can only be a call that the user stopped, and its other log left open.
            By::Start(Side::Spans) if call.outcome == Outcome::NeverRan => return None,
            By::Start(_) => match (not_before, sighting.duration) {
                (Some(asked), _) if call.outcome == Outcome::Unanswered && side == Side::Spans => {
                    (asked, time + LONGEST_PROMPT)
                }
                (Some(asked), None) => (asked, time),
                (_, duration) => [time - duration.unwrap_or_default().0; 2].into(),
            },
            By::EndWithoutTool(nameless) if nameless == side && call.tool.is_some() => return None,
            _ if !has_ended => return None,
            By::ExactEnd => (time, time),
            _ => (not_before.unwrap_or(time), time),
        };
        Some(Span { from: from.nanos(), time: time.nanos(), slack })
    }

    /// The pairs that one pass finds, as places in `spans` and in `points`.
    fn pairs(
        &self,
        [spans, points]: [&[u32]; 2],
        pass: Pass,
        agree: &dyn Fn(u32, u32) -> bool,
    ) -> Vec<[usize; 2]> {
        let keyed = |list: &[u32], side| {
            let entry = |(place, &at)| {
                self.span(at, pass.by, side).map(|span| (self.key(at, pass), span, place))
            };
            let mut keyed: Vec<(u64, Span, usize)> =
                list.iter().enumerate().filter_map(entry).collect();
            keyed.sort_unstable_by_key(|&(key, span, place)| (key, span.time, place));
            keyed
        };
        let left = keyed(spans, Side::Spans);
        let right = if left.is_empty() { Vec::new() } else { keyed(points, Side::Points) };
        let mut pairs = Vec::new();
        for own in left.chunk_by(|a, b| a.0 == b.0) {
            let others = &right[right.partition_point(|it| it.0 < own[0].0)..];
            let others = &others[..others.partition_point(|it| it.0 == own[0].0)];
            let [own_times, other_times] =
                [own, others].map(|list| list.iter().map(|it| it.1).collect::<Vec<_>>());
            let partners = align(&own_times, &other_times, |span, point| {
                agree(spans[own[span].2], points[others[point].2])
            });
            pairs.extend(
                own.iter()
                    .zip(partners)
                    .filter_map(|(span, point)| Some([span.2, others[point?].2])),
            );
        }
        pairs
    }

    /// Pairs the calls of two sides, of which `points` has the more exact times. Returns one
    /// sighting for each call.
    fn join(
        &mut self,
        mut spans: Vec<u32>,
        mut points: Vec<u32>,
        passes: impl Iterator<Item = Pass> + Clone,
    ) -> Vec<u32> {
        let mut joined = Vec::new();
        for (number, pass) in passes.enumerate() {
            if spans.is_empty() || points.is_empty() {
                break;
            } else if number == 0 {
                self.find_zones([&spans, &points], pass);
            }
            let pairs = self
                .pairs([&spans, &points], pass, &|outer, inner| self.durations_agree(outer, inner));
            let mut is_paired = [vec![false; spans.len()], vec![false; points.len()]];
            for [span, point] in pairs {
                (is_paired[0][span], is_paired[1][point]) = (true, true);
                // Later joins go by the lead's time, so it should be one that knows the end.
                let (span, point) = (spans[span], points[point]);
                let [lead, other] = if self.call(point).outcome == Outcome::Unanswered {
                    [span, point]
                } else {
                    [point, span]
                };
                self.link(lead, other);
                joined.push(lead);
            }
            for (list, is_paired) in [&mut spans, &mut points].into_iter().zip(is_paired) {
                let mut is_paired = is_paired.into_iter();
                list.retain(|_| is_paired.next() == Some(false));
            }
        }
        joined.extend(spans.into_iter().chain(points));
        joined.sort_by_key(|&at| self.order(at));
        joined
    }

    fn join_across(&mut self, outer: Vec<u32>, inner: Vec<u32>) -> Vec<u32> {
        let without_clues = |pass: &Pass| Pass { request: false, session: false, ..*pass };
        if !outer.is_empty() && !inner.is_empty() {
            let by_tool = Pass { server: false, by: By::ExactEnd, ..without_clues(&NAMES) };
            self.find_zones([&outer, &inner], by_tool);
            self.find_aliases([&outer, &inner], by_tool);
        }
        self.join(outer, inner, ACROSS.iter().map(without_clues))
    }

    fn durations_agree(&self, outer: u32, inner: u32) -> bool {
        let is_timed = |at| self.sighting(at).duration.filter(|_| self.call(at).was_answered());
        let is_one_writer =
            self.traits(outer).source.place().1 == self.traits(inner).source.place().1;
        is_one_writer
            || is_timed(outer)
                .zip(is_timed(inner))
                .is_none_or(|(outer, inner)| inner.0 <= outer.0.saturating_add(DURATION_SLACK))
    }

    /// Moves each source whose stamps name no zone to where its calls meet those of the other side.
    fn find_zones(&mut self, sides: [&[u32]; 2], pass: Pass) {
        let pass = Pass { server: false, outcome: false, error: false, ..pass };
        let keyed = |at: u32| Some((self.key(at, pass), self.sighting(at).time?));
        let mut found = Vec::new();
        for (own, other) in [(sides[0], sides[1]), (sides[1], sides[0])] {
            let mut zoneless: BTreeMap<usize, (Duration, Vec<_>)> = BTreeMap::new();
            for &at in own.iter().filter(|&&at| self.traits(at).source.is_zoneless) {
                let slack = self.traits(at).source.format.matching.clock_slack;
                zoneless
                    .entry(self.source_index(at))
                    .or_insert((slack, Vec::new()))
                    .1
                    .extend(keyed(at));
            }
            let certain = other
                .iter()
                .filter(|&&at| !zoneless.is_empty() && !self.traits(at).source.is_zoneless);
            let mut certain: Vec<_> = certain.filter_map(|&at| keyed(at)).collect();
            certain.sort_unstable();
            for (source, (slack, times)) in zoneless {
                found.extend(
                    ZoneShift::find(&certain, &times, slack).map(|shift| (source, shift.seconds())),
                );
            }
        }
        for (source, seconds) in found {
            self.matched.shifts.entry(source).or_insert(seconds);
        }
    }

    /// Two servers that only one side each has by name are the same, if nearly all calls that the outer
    /// side has in their common period are the other's too.
    fn find_aliases(&mut self, [outer, inner]: [&[u32]; 2], pass: Pass) {
        let servers = |side: &[u32]| side.iter().map(|&at| self.server(at)).collect::<Set<_>>();
        let strangers = |side: &[u32], known: Set<_>| {
            side.iter().copied().filter(|&at| !known.contains(&self.server(at))).collect::<Vec<_>>()
        };
        let (outer, inner) = (strangers(outer, servers(inner)), strangers(inner, servers(outer)));
        let gap = |a: u32, b: u32| {
            let [one, other] =
                [a, b].map(|at| self.span(at, pass.by, Side::Points).map_or(0, |it| it.time));
            Duration::from_nanos(one.abs_diff(other))
        };
        let is_close = |a: u32, b: u32| {
            let answers = [a, b].map(|at| self.traits(at).answer);
            let is_nameless = matches!(self.server(b), ServerKey::Of(_));
            (answers[0] == answers[1] || answers.contains(&Outcome::Unknown))
                && (is_nameless || gap(a, b) <= ALIAS_SLACK)
                && self.durations_agree(a, b)
        };
        let mut votes: BTreeMap<(ServerKey, &Name), Vec<Duration>> = BTreeMap::new();
        for [a, b] in self.pairs([&outer, &inner], pass, &is_close) {
            if let Some(name) = &self.call(outer[a]).server {
                votes
                    .entry((self.server(inner[b]), name))
                    .or_default()
                    .push(gap(outer[a], inner[b]));
            }
        }
        let mut times: Map<ServerKey, Vec<i64>> = Map::default();
        for &at in outer.iter().chain(&inner) {
            times
                .entry(self.server(at))
                .or_default()
                .extend(self.span(at, pass.by, Side::Points).map(|it| it.time));
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_by_key(|(_, gaps)| std::cmp::Reverse(gaps.len()));
        for ((server, name), gaps) in votes {
            let own = || times[&server].iter().copied();
            let period = own().min().unwrap_or(0).saturating_sub(nanos(ALIAS_SLACK))
                ..=own().max().unwrap_or(0).saturating_add(nanos(ALIAS_SLACK));
            let theirs = times.get(&ServerKey::new(Some(name), 0)).into_iter().flatten();
            // One or two like calls at about the same time are often chance.
            let is_beyond_chance = gaps.len() >= 3
                || matches!(server, ServerKey::Of(_))
                || gaps.iter().all(|gap| *gap <= ALIAS_SLACK / 10);
            if is_beyond_chance
                && 4 * gaps.len() >= 3 * theirs.filter(|time| period.contains(time)).count()
            {
                self.matched.aliases.entry(server).or_insert_with(|| name.clone());
            }
        }
    }
}
