//! The filters that every command shares.

use regex::Regex;

use super::{
    Call, Fault, Name, Record, Run, TASK_REQUEST, TaskEvent, TaskNews, Time, UNKNOWN, slug,
};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub tools: Vec<Name>,
    pub servers: Vec<Name>,
    pub clients: Vec<Name>,
    pub agents: Vec<Name>,
    pub kinds: Vec<Name>,
    /// Failures of these kinds are left out.
    pub ignored_kinds: Vec<Name>,
    pub resources: Vec<Name>,
    /// Keeps one traced run and its calls.
    pub run: Option<Name>,
    pub grep: Option<Regex>,
    /// Inclusive.
    pub since: Option<Time>,
    /// Exclusive.
    pub until: Option<Time>,
}

/// How a record stands to a filter. Analyses see every record, since some need the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Selected,
    /// It fits but for its time.
    OutOfPeriod,
    Rejected,
}

fn allows(wanted: &[Name], name: Option<&str>) -> bool {
    wanted.is_empty() || wanted.iter().any(|one| one == name.unwrap_or(UNKNOWN))
}

impl Filter {
    /// Whether it looks at anything that readers fill in only on request.
    pub fn needs_context(&self) -> bool {
        !self.agents.is_empty()
            || !self.resources.is_empty()
            || self.grep.is_some()
            || self.run.is_some()
    }

    pub fn is_empty(&self) -> bool {
        let names = [&self.tools, &self.servers, &self.clients, &self.kinds, &self.ignored_kinds];
        names.iter().all(|names| names.is_empty())
            && !self.needs_context()
            && self.since.or(self.until).is_none()
    }

    pub fn select(&self, record: &Record) -> Selection {
        let fits = match record {
            Record::Call(call) => self.fits_call(call),
            Record::NeverRan(request) => self.fits_call(request),
            Record::Fault(fault) => self.fits_fault(fault),
            Record::Run(run) => self.fits_run(run),
            Record::Server(event) => {
                self.fits_server(event.server.as_deref()) && self.tools.is_empty()
            }
            Record::Task(event) => self.fits_task(event),
            // They name no tool or agent, so they could be any that was asked for.
            Record::Unlogged(unlogged) => {
                allows(&self.servers, Some(&unlogged.server))
                    && self.clients.is_empty()
                    && self.run.is_none()
            }
            Record::Report(_) | Record::Diagnostic(_) | Record::Agent(_) | Record::Process(_) => {
                true
            }
        };
        let has_client = matches!(
            record,
            Record::Call(_) | Record::NeverRan(_) | Record::Fault(_) | Record::Server(_)
        );
        match fits && (!has_client || self.fits_client(record.client())) {
            false => Selection::Rejected,
            true if self.covers(record.place().0) => Selection::Selected,
            true => Selection::OutOfPeriod,
        }
    }

    /// A record with no time lies in no period.
    pub fn covers(&self, time: Option<Time>) -> bool {
        self.since.is_none_or(|since| time.is_some_and(|time| time >= since))
            && self.until.is_none_or(|until| time.is_some_and(|time| time < until))
    }

    pub fn greps<'a>(&self, texts: impl IntoIterator<Item = Option<&'a str>>) -> bool {
        self.grep
            .as_ref()
            .is_none_or(|grep| texts.into_iter().flatten().any(|text| grep.is_match(text)))
    }

    /// `claude-code` will do for `Claude Code`.
    fn fits_client(&self, client: Option<&str>) -> bool {
        let is_it =
            |wanted: &Name| slug(wanted).eq_ignore_ascii_case(&slug(client.unwrap_or(UNKNOWN)));
        self.clients.is_empty() || self.clients.iter().any(is_it)
    }

    fn fits_kind(&self, kind: Option<&str>) -> bool {
        allows(&self.kinds, kind)
            && !self.ignored_kinds.iter().any(|ignored| Some(ignored.as_str()) == kind)
    }

    fn fits_call(&self, call: &Call) -> bool {
        let (tool, agent, resource) =
            (call.tool.as_deref(), call.agent.as_deref(), call.resource.as_deref());
        allows(&self.tools, tool)
            && allows(&self.servers, call.server.as_deref())
            && allows(&self.agents, agent)
            && self.fits_kind(call.kind.as_deref())
            && allows(&self.resources, resource)
            && allows(self.run.as_slice(), call.session.as_deref())
            && self.greps(call.searched())
    }

    /// What happens to a task concerns every agent and tool. Only a wait is one agent's call.
    fn fits_task(&self, event: &TaskEvent) -> bool {
        let fits_wait = || {
            allows(&self.tools, Some(TASK_REQUEST))
                && allows(&self.agents, event.agent.as_deref())
                && self.resources.is_empty()
        };
        allows(&self.servers, Some(&event.server))
            && self.run.is_none()
            && (!matches!(event.news, TaskNews::ToldToWait | TaskNews::Gridlocked(_))
                || fits_wait())
    }

    fn fits_server(&self, server: Option<&str>) -> bool {
        allows(&self.servers, server)
            && self.agents.is_empty()
            && self.resources.is_empty()
            && self.run.is_none()
    }

    fn fits_fault(&self, fault: &Fault) -> bool {
        let tool = fault.tool.as_deref();
        self.fits_server(fault.server.as_deref())
            && (self.tools.is_empty() || tool.is_some() && allows(&self.tools, tool))
            && self.fits_kind(Some(fault.kind.into()))
            && self.greps([Some(&*fault.message), fault.stderr.as_deref()])
    }

    /// A run fits if one of its steps does. Its name stands for its agent.
    fn fits_run(&self, run: &Run) -> bool {
        let steps = || run.steps.iter();
        let texts = steps().flat_map(|step| [Some(step.name.as_str()), step.error.as_deref()]);
        let kind = steps().any(|step| step.error.is_some()).then_some(super::kind::EXCEPTION);
        (self.tools.is_empty()
            || steps().any(|step| step.tool.is_some() && allows(&self.tools, step.tool.as_deref())))
            && (self.servers.is_empty()
                || steps().any(|step| allows(&self.servers, step.server.as_deref())))
            && allows(&self.agents, run.name.as_deref())
            && self.fits_kind(kind)
            && allows(self.run.as_slice(), Some(&run.id))
            && self.resources.is_empty()
            && self.greps(texts.chain([run.name.as_deref(), run.error.as_deref()]))
    }
}
