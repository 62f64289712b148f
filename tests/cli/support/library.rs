//! mcplog as a library, for tests that ask too often to start a process each time.

use mcplog::{
    model::{Time, Zone},
    output::{Profile, Redactor, RenderOptions},
    query::{Params, Request, Settings},
    scan::Scope,
};
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn request_on<T>(scope: &Scope, ask: impl FnOnce(&Request) -> T) -> T {
    let settings = Settings {
        scope: scope.clone(),
        thresholds: Default::default(),
        redactor: Redactor::new(Profile::None, Vec::new()),
        options: RenderOptions { zone: Zone::UTC, ..RenderOptions::default() },
    };
    let mut request =
        Request::new(&settings, Params { full: true, diff: true, ..Params::default() }).unwrap();
    request.now = Time::parse(b"2027-01-01T00:00:00Z").unwrap();
    ask(&request)
}
