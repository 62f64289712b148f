//! The page. One set of templates serves the file that `report` writes and the site that `serve` runs.

mod chart;
mod sections;

use std::sync::LazyLock;

use anyhow::Result;
use base64::prelude::*;
use minijinja::Environment;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    Profile, Redacted, RenderOptions,
    bounds::{clip_strings, fit, for_each_string},
    printable, views,
};
use crate::analysis::{
    activity::Day,
    answer::{Answer, Page},
};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const LONGEST_TEXT: usize = 4000;
/// Markup and escaping make a page about twice the size of what it shows.
const MOST_CONTENT: usize = 700_000;

/// What only the live site has.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Live<'a> {
    pub token: &'a str,
    /// The filters, to fill the form with.
    pub query: &'a Value,
    pub shows_values: bool,
}

/// Allows the page's own style and script, by their hashes, and nothing from anywhere else.
pub fn security_policy(live: bool) -> String {
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n")));
    let own = if live { "'self'" } else { "'none'" };
    let (style, script) = (hash(STYLE), hash(SCRIPT));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; img-src data:; connect-src {own}; form-action {own}; base-uri 'none'"
    )
}

/// Templates whose names end in `.html` escape every value.
static TEMPLATES: LazyLock<Result<Environment, minijinja::Error>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.add_template("layout.html", include_str!("layout.html"))?;
    templates.add_template("parts.html", include_str!("parts.html"))?;
    templates.add_template("report.html", include_str!("report.html"))?;
    templates.add_template("activity.html", include_str!("activity.html"))?;
    Ok(templates)
});

fn render(template: &str, mut content: Value, live: Option<Live>) -> Result<String> {
    clip_strings(&mut content, LONGEST_TEXT);
    for_each_string(&mut content, &mut |text| *text = printable(text, &['\n', '\t']).into());
    content["shortened"] = (live.is_none() && fit(&mut content, MOST_CONTENT, false)).into();
    let digest = super::digest(content.to_string());
    let frame = json!({"style": STYLE, "script": SCRIPT, "policy": security_policy(live.is_some()), "live": live, "digest": digest, "view": template});
    content["frame"] = frame;
    let templates = TEMPLATES.as_ref().map_err(|error| anyhow::anyhow!("{error}"))?;
    Ok(templates.get_template(template)?.render(minijinja::value::Serde(&content))?)
}

fn footer<T>(answer: &Answer<T>, profile: Profile, options: &RenderOptions) -> Value {
    json!({
        "remarks": views::remarks(answer),
        "read": views::what_was_read(&answer.read),
        "zone": options.zone_name(answer.read.period.last),
        "redaction": <&str>::from(profile),
        "version": env!("CARGO_PKG_VERSION"),
    })
}

pub fn report(
    answer: &Redacted<Answer<Page>>,
    profile: Profile,
    options: &RenderOptions,
    live: Option<Live>,
) -> Result<String> {
    let Page { overview, sources } = &answer.result;
    let content = json!({
        "health": sections::health(&overview.health, options),
                "incidents": sections::incidents(&overview.incidents, options),
        "tasks": sections::tasks(&overview.tasks, options),
        "totals": sections::totals(&overview.summary, options),
        "chart": chart::bars(&overview.chart, options),
        "tools": sections::tools(&overview.summary, options),
        "errors": sections::errors(overview, options),
        "servers": sections::servers(&overview.servers, options),
        "runs": sections::runs(&overview.runs, options),
        "activity": sections::recent(&overview.activity, options),
        "sources": sections::sources(sources, options),
        "footer": footer(answer, profile, options),
    });
    render("report.html", content, live)
}

pub fn activity(
    answer: &Redacted<Answer<Vec<Day>>>,
    total: u64,
    profile: Profile,
    options: &RenderOptions,
    live: Live,
) -> Result<String> {
    let mut content = sections::days(&answer.result, total, options);
    content["footer"] = footer(answer, profile, options);
    render("activity.html", content, Some(live))
}

/// The frame with its filters, and why there is nothing in it.
pub fn refusal(why: &str, live: Live) -> Result<String> {
    render("layout.html", json!({"refusal": why}), Some(live))
}
