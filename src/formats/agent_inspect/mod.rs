//! agent-inspect traces: runs of steps, of which the tool steps are calls.

mod row;

use indexmap::IndexMap;

use super::{
    Format, Matching, Vantage,
    reader::{Out, Reader, Skip, Source, set_arguments, with_object},
};
use crate::{
    input::Line,
    json::Json,
    model::{
        BlindSpot, Call, Location, Millis, Name, Outcome, Record, Run, Status, Step, Time, kind,
    },
};
use row::{Part, Row, Subject};

pub static FORMAT: Format = Format {
    matching: Matching::new("agent-inspect", Vantage::Client),
    caveat: Some(
        "agent-inspect's MCP wrapper traces a result with isError as a success, so its calls give no rate. `mcplog record` sees tool errors.",
    ),
    ..Format::new::<Traces>("agent-inspect", |sample| sample.has_keys(["schemaVersion", "runId"]))
};

type Table<K, V> = IndexMap<K, V, foldhash::fast::RandomState>;

#[derive(Default)]
struct Traces(Table<Name, Box<Draft>>);

/// A run being put together.
struct Draft {
    run: Run,
    /// The id of the run's own row, which steps may name as their parent.
    row_id: Option<Name>,
    /// Steps of which only one row has been seen: the start or, out of order, the end.
    halves: Table<u64, Half>,
}

struct Half {
    part: Part,
    step: Box<Step>,
    time: Option<Time>,
    arguments: Option<String>,
    hides_errors: bool,
}

impl Draft {
    fn new(id: Name, out: &Out) -> Self {
        let run = Run {
            id,
            name: None,
            start: None,
            duration: None,
            status: Status::Unfinished,
            error: None,
            steps: Vec::new(),
            observations: Vec::new(),
            events: 0,
            schemas: Vec::new(),
            warnings: Vec::new(),
            location: out.location(),
        };
        Self { run, row_id: None, halves: Table::default() }
    }

    fn add_run_row(&mut self, part: Part, row: Box<Step>, time: Option<Time>) {
        let run = &mut self.run;
        if part != Part::End && run.name.is_none() {
            (run.name, run.start, self.row_id) = (Some(row.name), row.start, Some(row.id));
        }
        if part != Part::Start {
            (run.status, run.error) = (row.status, row.error);
            run.duration = row.duration.or(Millis::between(run.start, time));
        }
    }

    fn add_step_row(&mut self, key: u64, half: Half, out: &mut Out) {
        let (mut start, end) = match (self.halves.swap_remove(&key), half.part) {
            (Some(end), Part::Start) if end.part == Part::End => (half, end),
            (Some(start), Part::End | Part::Whole | Part::Unjudged)
                if start.part == Part::Start =>
            {
                (start, half)
            }
            (None, Part::Whole | Part::Unjudged) => return self.add_step(half, out),
            _ if out.has_room(self.halves.len()) => {
                return drop(self.halves.insert(key, half));
            }
            _ => return,
        };
        // In a converted trace the end row has neither the name nor the type.
        let (mut step, last) = (std::mem::take(&mut start.step), end.step);
        (step.status, step.error, step.line) = (last.status, last.error, last.line);
        step.duration = last.duration.or(Millis::between(step.start, end.time));
        step.parent = step.parent.take().or(last.parent);
        step.model = step.model.take().or(last.model);
        step.tokens = last.tokens.or(step.tokens);
        self.add_step(Half { part: Part::End, step, time: end.time, ..start }, out);
    }

    fn add_step(
        &mut self,
        Half { part, step, time, arguments, hides_errors }: Half,
        out: &mut Out,
    ) {
        if step.tool.is_some() {
            let outcome = match (step.status, part) {
                (Status::Unfinished, Part::Start) => Outcome::Unanswered,
                (Status::Unfinished, _) | (_, Part::Unjudged) => Outcome::Unknown,
                _ => Outcome::Ok,
            };
            let end = step
                .start
                .zip(step.duration)
                .filter(|_| matches!(part, Part::Whole | Part::Unjudged))
                .map(|(start, took)| start + took.0);
            let mut call =
                Call::new(outcome, end.or(time), Location { line: step.line, ..out.location() });
            (call.server, call.tool, call.duration) =
                (step.server.clone(), step.tool.clone(), step.duration);
            call.blind_spot = hides_errors.then_some(BlindSpot::Failures);
            if step.status == Status::Failed {
                call.fail(kind::EXCEPTION, step.error.clone());
            }
            if out.source.needs.context_of(call.failed()) {
                (call.agent, call.session) = (self.run.name.clone(), Some(self.run.id.clone()));
                call.detail_mut().id = Some(step.id.clone());
                let arguments =
                    arguments.as_deref().and_then(|text| Json::leading(text.as_bytes()));
                set_arguments(&mut call, arguments.unwrap_or_default(), out.source.needs);
            }
            out.call(call);
        }
        if out.source.needs.runs {
            self.run.steps.push(*step);
        }
    }

    fn finish(mut self, out: &mut Out) {
        for mut half in std::mem::take(&mut self.halves).into_values() {
            if half.part == Part::End {
                let id = half.step.id.clone();
                self.run.warnings.push(format!("step {id} has an end but no start"));
                half.step.start =
                    half.time.map(|end| end - half.step.duration.unwrap_or_default().0);
                if half.step.name.is_empty() {
                    half.step.name = id;
                }
            }
            self.add_step(half, out);
        }
        let mut run = self.run;
        if out.source.needs.runs {
            run.steps.sort_by_key(|step| (step.start, step.line));
            run.steps.iter_mut().for_each(|step| {
                drop(step.parent.take_if(|parent| Some(&*parent) == self.row_id.as_ref()))
            });
            run.observations.sort_by(|a, b| (a.time, &a.name).cmp(&(b.time, &b.name)));
            run.start = run.start.or(run.steps.first().and_then(|step| step.start));
            out.emit(Record::Run(Box::new(run)));
        }
    }
}

impl Reader for Traces {
    type Event<'a> = Row<'a>;

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Row<'a>, Skip> {
        with_object(
            line,
            #[inline(always)]
            |object| Row::new(object, source).ok_or(Skip::Ignored),
        )
    }

    #[inline(always)]
    fn accept(&mut self, row: Row, out: &mut Out) -> Result<(), Skip> {
        let (drafts, time) = (&mut self.0, out.time(row.stamp));
        // Rows in a row mostly belong to one run.
        let index = if drafts.last().is_some_and(|(id, _)| row.run.is(id)) {
            drafts.len() - 1
        } else {
            let id: Name = row.run.text().ok_or(Skip::Ignored)?;
            let entry = drafts.entry(id.clone());
            let index = entry.index();
            entry.or_insert_with(|| Box::new(Draft::new(id, out)));
            index
        };
        let draft = &mut drafts[index];
        draft.run.events += 1;
        if out.source.needs.runs && !draft.run.schemas.iter().any(|known| row.schema.is(known)) {
            draft.run.schemas.extend(row.schema.text());
        }
        out.saw(time);
        match row.subject {
            Subject::Observation(observation) => draft.run.observations.push(*observation),
            Subject::Step(part, key, mut step) => {
                step.line = out.line;
                let arguments = Some(row.arguments)
                    .filter(|_| out.source.needs.context_of(true))
                    .and_then(Json::text);
                draft.add_step_row(
                    key,
                    Half { part, step, time, arguments, hides_errors: row.hides_errors },
                    out,
                );
            }
            Subject::Run(part, step) => {
                draft.add_run_row(part, step, time);
                // A file can hold any number of runs, and a count of calls needs none that is over.
                if part == Part::End && draft.halves.is_empty() && !out.source.needs.runs {
                    drafts.swap_remove_index(index);
                }
            }
        }
        Ok(())
    }

    fn close(self, out: &mut Out) {
        self.0.into_values().for_each(|draft| draft.finish(out));
    }
}
