//! The Docker MCP gateway's standard error. The gateway stays up when a server behind it fails.

use crate::{
    formats::{
        lifecycle::{Lifecycle, Lifecycles, Moment},
        reader::Out,
    },
    model::{FaultKind, Name},
};

#[derive(Default)]
pub struct Gateway {
    /// The servers behind it, as it last listed them.
    enabled: Vec<Name>,
    lives: Lifecycles,
}

impl Gateway {
    /// Takes any line of standard error, and passes over those that are not the gateway's.
    pub fn read(&mut self, line: &str, at: &Moment, out: &mut Out) {
        match line.trim_start().split_at_checked(2) {
            Some(("- ", text)) => self.progress(text, at, out),
            Some(("> ", text)) => self.result(text, at, out),
            _ => None,
        };
    }

    fn progress(&mut self, text: &str, at: &Moment, out: &mut Out) -> Option<()> {
        if let Some(names) = text.strip_prefix("Those servers are enabled: ") {
            self.pause(out);
            self.enabled = names.split(',').map(|name| name.trim().into()).collect();
            for name in &self.enabled {
                self.lives.of(Some(name.clone())).stderr.forget_before(None);
            }
        } else if let Some(command) = text.strip_prefix("Running ") {
            let name = command.split_once("docker-mcp-name=")?.1.split([' ', ']']).next()?;
            self.life(name)?.launch.command = Some(command.into());
        } else {
            let (name, line) = text.split_once(": ")?;
            self.life(name)?.wrote(line, at, None);
        }
        Some(())
    }

    fn result(&mut self, text: &str, at: &Moment, out: &mut Out) -> Option<()> {
        let (subject, rest) = text.split_once(": ")?;
        if let Some(name) = subject.strip_prefix("Can't start ") {
            self.lives.of(Some(name.into())).fail_to_start(rest.into(), at);
        } else if let Some(name) = subject.strip_prefix("Can't list tools ") {
            self.life(name)?.fault(FaultKind::ToolUnavailable, rest.into(), at);
        } else if rest.starts_with('(') {
            let life = self.life(subject)?;
            life.connect(at);
            life.drain_into(out);
        }
        Some(())
    }

    fn life(&mut self, name: &str) -> Option<&mut Lifecycle> {
        self.enabled.iter().any(|known| known == name).then(|| self.lives.of(Some(name.into())))
    }

    pub fn pause(&mut self, out: &mut Out) {
        self.lives.pause(out);
    }
}
