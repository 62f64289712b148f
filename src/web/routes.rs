//! What each address gives. None of them names a file.

use anyhow::Result;
use serde_json::Value;

use crate::{
    analysis::{activity::by_day_and_resource, calls::Which},
    output::{
        html::{self, Live},
        prometheus, write_json,
    },
    query::{Command, Params, Request, Settings, Usage, parse_limit},
};

const HTML: &str = "text/html; charset=utf-8";
const OPERATIONS: usize = 50;
const ACTIVITY: usize = 200;

pub struct Reply {
    pub status: u16,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

impl Reply {
    fn ok(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, content_type, body: body.into() }
    }

    pub fn refusal(status: u16, why: &str) -> Self {
        Self { status, ..Self::ok("text/plain; charset=utf-8", format!("{why}\n")) }
    }
}

/// A form sends everything as text.
fn parse(pairs: &[(String, String)]) -> Result<Params, Usage> {
    let typed = |(key, text): &(String, String)| {
        let value = match key.as_str() {
            "limit" => parse_limit(text).map_or(text.as_str().into(), Value::from),
            "values" | "group" | "slowest" => matches!(text.as_str(), "1" | "true" | "on").into(),
            _ => text.as_str().into(),
        };
        (key.clone(), value)
    };
    serde_json::from_value(pairs.iter().map(typed).collect())
        .map_err(|error| Usage(error.to_string()))
}

pub fn route(
    settings: &Settings,
    path: &str,
    mut pairs: Vec<(String, String)>,
    token: &str,
) -> Reply {
    pairs.retain(|(_, text)| !text.is_empty());
    let params = match parse(&pairs) {
        Ok(params) => params,
        Err(error) => return Reply::refusal(400, &settings.explain(&error.into())),
    };
    let live = Live {
        token,
        query: &pairs.into_iter().collect(),
        shows_values: settings.scope.values || params.values,
    };
    answer(settings, path, params, live).unwrap_or_else(|error| {
        let (status, why) = (if error.is::<Usage>() { 400 } else { 500 }, settings.explain(&error));
        match html::refusal(&why, live).ok().filter(|_| matches!(path, "/" | "/activity")) {
            Some(page) => Reply { status, ..Reply::ok(HTML, page) },
            None => Reply::refusal(status, &why),
        }
    })
}

fn answer(settings: &Settings, path: &str, mut params: Params, live: Live) -> Result<Reply> {
    let Settings { redactor, options, .. } = settings;
    params.diff = live.shows_values;
    params.limit = params.limit.or(match path {
        "/operations" => Some(OPERATIONS),
        "/activity" => Some(ACTIVITY),
        _ => None,
    });
    let request = Request::new(settings, params)?;
    let json = |command| {
        let mut body = Vec::new();
        write_json(&request.answer(command)?.reply.to_json()?, &mut body)?;
        Ok(Reply::ok("application/json", body))
    };
    match (path, path.strip_prefix("/api/").and_then(|name| name.parse().ok())) {
        (_, Some(command)) => json(command),
        ("/operations", _) => json(Command::Activity),
        ("/metrics", _) => Ok(Reply::ok(
            prometheus::CONTENT_TYPE,
            prometheus::render(&redactor.apply(request.metrics()?), request.now),
        )),
        ("/", _) => Ok(Reply::ok(
            HTML,
            html::report(&redactor.apply(request.page()?), redactor.profile, options, Some(live))?,
        )),
        ("/activity", _) => {
            let calls = request.calls(Which::All)?;
            let total = calls.result.list.total;
            let days = redactor
                .apply(calls.map(|calls| by_day_and_resource(calls.list.rows, options.zone)));
            Ok(Reply::ok(HTML, html::activity(&days, total, redactor.profile, options, live)?))
        }
        _ => Ok(Reply::refusal(
            404,
            "There is nothing at this address. Try /, /activity, /operations, /metrics or /api/summary.",
        )),
    }
}
