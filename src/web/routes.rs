//! What each address gives. None of them names a file.

use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    analysis::{activity::by_day_and_resource, calls::Which},
    ask,
    model::Time,
    output::{
        html::{self, Live},
        prometheus, write_json,
    },
    service::{BadQuery, Query, Question, Service},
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

/// A form sends its empty fields too, and everything as text.
fn parse(pairs: Vec<(String, String)>) -> Result<Query, BadQuery> {
    let typed = |(key, text): (String, String)| {
        let value = match key.as_str() {
            "limit" => text.parse::<u64>().map_or(text.into(), Value::from),
            "values" | "group" | "slowest" => matches!(text.as_str(), "1" | "true" | "on").into(),
            _ => text.into(),
        };
        (key, value)
    };
    serde_json::from_value(
        pairs.into_iter().filter(|(_, text)| !text.is_empty()).map(typed).collect(),
    )
    .map_err(|error| BadQuery(error.to_string()))
}

pub fn route(service: &Service, path: &str, pairs: Vec<(String, String)>, token: &str) -> Reply {
    let query = match parse(pairs) {
        Ok(query) => query,
        Err(error) => return Reply::refusal(400, &service.explain(&error.into())),
    };
    let live =
        Live { token, query: &json!(query), shows_values: service.scope.values || query.values };
    answer(service, path, &query, live).unwrap_or_else(|error| {
        let (status, why) =
            (if error.is::<BadQuery>() { 400 } else { 500 }, service.explain(&error));
        match html::refusal(&why, live).ok().filter(|_| matches!(path, "/" | "/activity")) {
            Some(page) => Reply { status, ..Reply::ok(HTML, page) },
            None => Reply::refusal(status, &why),
        }
    })
}

fn answer(service: &Service, path: &str, query: &Query, live: Live) -> Result<Reply> {
    let Service { redactor, look, thresholds, .. } = service;
    let now = Time::from(SystemTime::now());
    let scope = service.scope(query, now)?;
    let json = |question, query: &Query| {
        let mut body = Vec::new();
        write_json(&service.answer(question, query, scope.progress.clone())?, &mut body)?;
        Ok(Reply::ok("application/json", body))
    };
    match (path, path.strip_prefix("/api/").and_then(|name| name.parse().ok())) {
        (_, Some(question)) => json(question, query),
        ("/operations", _) => json(
            Question::Activity,
            &Query { limit: query.limit.or(Some(OPERATIONS)), ..query.clone() },
        ),
        ("/metrics", _) => Ok(Reply::ok(
            prometheus::CONTENT_TYPE,
            prometheus::render(&redactor.apply(ask::metrics(&scope)?), now),
        )),
        ("/", _) => {
            let page = redactor.apply(ask::page(&scope, thresholds, look.zone, now)?);
            Ok(Reply::ok(HTML, html::report(&page, redactor.profile, look, Some(live))?))
        }
        ("/activity", _) => {
            let calls =
                ask::calls(&scope, Which::All, scope.values, query.limit.or(Some(ACTIVITY)))?;
            let total = calls.result.total;
            let days =
                redactor.apply(calls.map(|calls| by_day_and_resource(calls.rows, look.zone)));
            Ok(Reply::ok(HTML, html::activity(&days, total, redactor.profile, look, live)?))
        }
        _ => Ok(Reply::refusal(
            404,
            "There is nothing at this address. Try /, /activity, /operations, /metrics or /api/summary.",
        )),
    }
}
