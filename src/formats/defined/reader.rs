//! Reads a log by the definition that its format has.

use bstr::ByteSlice;

use super::{
    calls::Calls,
    definition::{Definition, Shape},
    servers::Servers,
    spec::{Event, Syntax},
    statement::Statement,
    values::Values,
};
use crate::{
    formats::reader::{Out, Reader, Skip, Source},
    input::Line,
    model::{Call, Diagnostic, Name, Record, Stamp, Time},
};

pub enum Parsed<'a> {
    Statement(Statement),
    /// An entry of a text log that no rule fits. It still ends the one above, and tells the time.
    Other(Option<Stamp>),
    Continuation(&'a [u8]),
}

#[derive(Default)]
pub struct Process {
    calls: Calls,
    servers: Servers,
    /// The name that the path gives, once it has been looked for.
    in_path: Option<Option<Name>>,
    last_named: Option<Name>,
    /// Stands for the time of a text line that has none.
    last_time: Option<Time>,
    /// The server whose standard error a continuation carries on.
    writing: Option<Option<Name>>,
}

#[inline(always)]
fn definition(source: &Source) -> Result<&'static Definition, Skip> {
    source.format.definition.map(super::Defined::get).ok_or(Skip::Ignored)
}

#[inline(always)]
fn give(definition: &Definition, servers: &mut Servers, call: Call, out: &mut Out) {
    if definition.shows_life {
        servers.of(call.server.clone()).call(call, out)
    } else {
        out.call(call)
    }
}

impl Process {
    /// The path is trusted over the line, since standard error can look like a line's tag.
    #[inline(always)]
    fn name_server(&mut self, line: &mut Statement, definition: &Definition, out: &Out) {
        let in_path =
            self.in_path.get_or_insert_with(|| definition.server_in_path(&out.source.path));
        if in_path.is_some() {
            return line.server.clone_from(in_path);
        } else if definition.shows_life {
            let ending = line.more.as_mut().and_then(|more| more.server_ending.take());
            line.server = self.servers.key(line.server.take(), ending);
        }
        if line.server.is_none() {
            let fixed = || definition.spec.server.as_deref().map(Name::from);
            line.server = self.last_named.clone().or_else(fixed).or_else(|| out.container());
        } else if definition.spec.one_server {
            self.last_named.clone_from(&line.server);
        }
    }

    fn give_ended(&mut self, definition: &Definition, out: &mut Out) {
        self.calls.take_ended().for_each(|call| give(definition, &mut self.servers, call, out));
    }

    #[inline(never)]
    fn tell_server(&mut self, line: Statement, definition: &Definition, out: &mut Out) {
        let Statement { event, server, more, .. } = line;
        let (at, more) = (out.at(self.last_time), more.unwrap_or_default());
        let stops_all = event == Event::Stop && server.is_none();
        self.give_ended(definition, out);
        if matches!(event, Event::Start | Event::Stop) {
            for call in self.calls.take_open(&definition.spec, |it| stops_all || *it == server) {
                give(definition, &mut self.servers, call, out);
            }
        }
        if stops_all {
            return self.servers.all().for_each(|server| server.apply(event, &more, &at, out));
        } else if event == Event::Stderr
            || more.stderr.is_some() && definition.spec.syntax == Syntax::Text
        {
            self.writing = Some(server.clone());
        }
        self.servers.of(server).apply(event, &more, &at, out);
    }
}

#[inline(never)]
fn report_error(line: Statement, time: Option<Time>, out: &mut Out) {
    let Some((time, more)) = time.zip(line.more).filter(|_| out.source.needs.diagnostics) else {
        return;
    };
    let parts: Vec<_> =
        [more.message.as_deref(), more.error.as_deref()].into_iter().flatten().collect();
    let diagnostic = Diagnostic::new(time, line.server, parts.join(": ").into(), out.location());
    let zoneless = out.stamp(line.stamp).is_some_and(|stamp| stamp.offset.is_none());
    out.emit(Record::Diagnostic(Box::new(Diagnostic { zoneless, ..diagnostic })));
}

impl Reader for Process {
    type Event<'a> = Parsed<'a>;

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Parsed<'a>, Skip> {
        let (definition, mut values) = (definition(source)?, Values::default());
        match definition.pick(line.text, &mut values) {
            Shape::Damaged => return Err(Skip::Damaged),
            Shape::Continuation => return Ok(Parsed::Continuation(line.text)),
            Shape::Entry => {}
        }
        let state = |rule: usize, values: &Values| {
            let is_ignored = definition.rules[rule].event == Event::Ignore;
            (!is_ignored).then(|| Statement::new(definition, rule, values, source.needs))
        };
        match definition.apply(&values, state).flatten() {
            Some(statement) => Ok(Parsed::Statement(statement)),
            None if definition.shows_life => Ok(Parsed::Other(definition.stamp(&values))),
            None => Err(Skip::Ignored),
        }
    }

    #[inline(always)]
    fn accept(&mut self, parsed: Parsed, out: &mut Out) -> Result<(), Skip> {
        let definition = definition(out.source)?;
        let mut line = match parsed {
            Parsed::Statement(line) => line,
            Parsed::Other(stamp) => {
                (self.last_time, self.writing) = (out.time(stamp).or(self.last_time), None);
                return Err(Skip::Ignored);
            }
            Parsed::Continuation(text) => {
                let (server, at) =
                    (self.writing.clone().ok_or(Skip::Ignored)?, out.at(self.last_time));
                self.servers.of(server).wrote(&text.to_str_lossy(), &at, out);
                return Ok(());
            }
        };
        let above = self.last_time.filter(|_| definition.spec.syntax == Syntax::Text);
        let time = out.time(line.stamp).or(above);
        (self.last_time, self.writing) = (time, None);
        out.saw(time);
        self.name_server(&mut line, definition, out);
        let (spec, servers) = (&definition.spec, &mut self.servers);
        let give = &mut |call: Call, out: &mut Out| give(definition, servers, call, out);
        match line.event {
            Event::Call if line.tool.is_none() => return Err(Skip::Ignored),
            Event::Call => self.calls.begin(line, time, spec, out, give),
            Event::Error => report_error(line, time, out),
            event if event.is_of_server() => self.tell_server(line, definition, out),
            _ => {
                return self
                    .calls
                    .end(line, time, spec, out, give)
                    .then_some(())
                    .ok_or(Skip::Ignored);
            }
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        let Ok(definition) = definition(out.source) else { return };
        self.give_ended(definition, out);
        // A death is given out here, and with it the calls that were open.
        let dead: Vec<_> = self.servers.dead().collect();
        for call in self.calls.take_open(&definition.spec, |server| dead.contains(server)) {
            give(definition, &mut self.servers, call, out);
        }
        self.servers.all().for_each(|server| server.pause(out));
    }

    fn close(mut self, out: &mut Out) {
        let Ok(definition) = definition(out.source) else { return };
        for call in self.calls.take_open(&definition.spec, |_| true) {
            give(definition, &mut self.servers, call, out);
        }
        self.servers.all().for_each(|server| server.close(out));
    }
}
