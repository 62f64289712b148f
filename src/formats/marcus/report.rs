//! The text of a Diagnostic Report, in the shape that Marcus writes and the one it documents.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::{
    formats::{Source, python::Entry},
    model::{BlockedTask, Issue, Report, Stamp, TaskCounts},
};

/// Whether a line of a report can start like this, which tells it from one that Rich wrapped.
pub fn begins_line(text: &str) -> bool {
    const STARTS: [&str; 19] = [
        "===",
        "---",
        "🔍",
        "📸",
        "📊",
        "📈",
        "⚠\u{fe0f}",
        "💡 RECOMMENDATIONS",
        "Timestamp:",
        "Project:",
        "Board:",
        "Total tasks:",
        "Completion:",
        "Oldest incomplete",
        "Average task",
        "Tasks by priority",
        "Available for",
        "Blocked by dep",
        "Issues found:",
    ];
    STARTS.iter().any(|start| text.starts_with(start)) || issue_heading(text).is_some()
}

/// Whether a report in Marcus's own shape has not reached its third rule, which ends it.
pub fn lacks_its_end(text: &str) -> bool {
    static RULE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n=========="));
    matches!(RULE.find_iter(text.as_bytes()).count(), 1 | 2)
}

/// `None` if the report has no time, as when it was cut off: it could be paired with nothing.
pub fn parse(entry: &Entry, source: &Source) -> Option<Report> {
    let body = entry.text.split_once('\n')?.1;
    let mut parts = Parts::default();
    let (mut rules, mut length) = (0, 0);
    for end in memchr::memchr_iter(b'\n', body.as_bytes()).chain([body.len()]) {
        let line = body[std::mem::replace(&mut length, end)..end].trim_ascii();
        // Whatever the process printed next follows the third rule.
        rules += usize::from(line.starts_with("=========="));
        if rules == 3 {
            break;
        }
        parts.read(line);
    }
    let (time, zoneless) = match parts.stamp {
        Some(stamp) => (source.zone.resolve(stamp), stamp.offset.is_none()),
        None => (entry.time?, entry.zoneless),
    };
    let Parts { mut tasks, issues, mut blocked_tasks, recommendations, after_dependencies, .. } =
        parts;
    tasks.blocked = tasks.blocked.or_else(|| tasks.todo?.checked_sub(after_dependencies?));
    for blocked in issues.iter().flat_map(blocked_by_issue).take(MOST_BLOCKED) {
        if !blocked_tasks.contains(&blocked) {
            blocked_tasks.push(blocked);
        }
    }
    let text = source.needs.report_text.then(|| body[..length].trim_end().into());
    Some(Report {
        time,
        zoneless,
        location: entry.location.clone(),
        tasks,
        issues,
        blocked_tasks,
        recommendations,
        text,
    })
}

const MOST_BLOCKED: usize = 1000;

#[derive(Default)]
struct Parts {
    stamp: Option<Stamp>,
    tasks: TaskCounts,
    after_dependencies: Option<u32>,
    issues: Vec<Issue>,
    /// The line after an issue's heading describes it, whatever it looks like.
    awaits_description: bool,
    blocked_tasks: Vec<BlockedTask>,
    recommendations: Vec<crate::model::Text>,
}

impl Parts {
    fn read(&mut self, line: &str) {
        if line.is_empty() || line.starts_with("---") {
            return;
        }
        if let Some(issue) = self.issues.last_mut() {
            if std::mem::take(&mut self.awaits_description) {
                return issue.description = line.into();
            } else if let Some(advice) =
                line.strip_prefix("💡 ").filter(|rest| *rest != "RECOMMENDATIONS")
            {
                return issue.advice = Some(advice.into());
            }
        }
        if let Some((severity, title)) = issue_heading(line) {
            let (severity, title) = (severity.into(), title.into());
            self.issues.push(Issue {
                severity,
                title,
                description: "".into(),
                affected_tasks: None,
                advice: None,
            });
            self.awaits_description = true;
        } else if let Some(advice) =
            line.strip_prefix("• ").or_else(|| line.strip_prefix("Recommendation: "))
        {
            self.recommendations.push(advice.into());
        } else if let Some((task, blocker)) =
            line.strip_prefix("- Task ").and_then(|rest| rest.split_once(" blocked by "))
        {
            let blocker = blocker.strip_prefix("incomplete ").unwrap_or(blocker);
            self.blocked_tasks.push(BlockedTask {
                task: unquoted(task).into(),
                blocked_by: unquoted(blocker).into(),
            });
        } else if let Some((label, value)) =
            line.bytes().position(|byte| byte == b':').map(|colon| line.split_at(colon))
        {
            self.read_labelled(label, value[1..].trim_ascii());
        }
    }

    fn read_labelled(&mut self, label: &str, value: &str) {
        let tasks = &mut self.tasks;
        let count = match label {
            "Timestamp" => return self.stamp = self.stamp.or(Stamp::parse(value.as_bytes())),
            "Total tasks" | "Total Tasks" => &mut tasks.total,
            "Available for assignment" | "- After assignment filter" => &mut tasks.available,
            "Blocked by dependencies" => &mut tasks.blocked,
            "todo" | "TODO Tasks" => &mut tasks.todo,
            "in_progress" | "In Progress" => &mut tasks.in_progress,
            "completed" | "Completed" => &mut tasks.completed,
            "- After dependency filter" => &mut self.after_dependencies,
            "Affected tasks" => match self.issues.last_mut() {
                Some(issue) => &mut issue.affected_tasks,
                None => return,
            },
            _ => return,
        };
        *count = value.split(' ').next().and_then(|number| number.parse().ok());
    }
}

/// `3. [HIGH] Missing Dependency`.
fn issue_heading(line: &str) -> Option<(&str, &str)> {
    let rest = line
        .strip_prefix(|c: char| c.is_ascii_digit())?
        .trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(". [")?.split_once("] ")
}

/// `"Tax tables" (task_20)` becomes `Tax tables (task_20)`.
fn unquoted(task: &str) -> String {
    let parts = task.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
    parts.map_or_else(|| task.into(), |(name, id)| format!("{name}{id}"))
}

/// The real report names blocked tasks only inside the descriptions of its issues.
fn blocked_by_issue(issue: &Issue) -> Vec<BlockedTask> {
    let link =
        |task: &str, blocker: &str| BlockedTask { task: task.into(), blocked_by: blocker.into() };
    match issue.title.as_str() {
        "Circular Dependency" | "Long Dependency Chain" => {
            let chain = issue
                .description
                .split_once(": ")
                .map_or("", |(_, chain)| chain.trim_end_matches("..."));
            let tasks = || chain.split(" → ");
            tasks().zip(tasks().skip(1)).map(|(task, blocker)| link(task, blocker)).collect()
        }
        "Missing Dependency" => {
            let named = issue.description.strip_prefix("Task '");
            let parts =
                named.and_then(|rest| rest.rsplit_once("' references non-existent dependencies: "));
            let (task, missing) = parts.unwrap_or_default();
            let ids = missing.split(['[', ']', '\'', ',', ' ']).filter(|id| !id.is_empty());
            ids.map(|id| link(task, &format!("{id} (missing)"))).collect()
        }
        _ => Vec::new(),
    }
}
