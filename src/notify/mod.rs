//! Sends alerts and exports to the addresses that the user gave. Nothing else uses the network.

mod http;
mod state;

use std::path::PathBuf;

use anyhow::{Result, anyhow};

pub use http::{Endpoint, Retry};

use crate::{
    analysis::health::Status,
    output::alert::{Alert, Service},
};
use state::Memory;

pub struct Webhook {
    pub endpoint: Endpoint,
    pub service: Service,
    pub state: PathBuf,
    /// How many bad runs in a row it takes to alert.
    pub sustained: u32,
}

impl Webhook {
    /// Sends `alert` if it is news. One that does not get through is kept for the next run.
    pub fn consider(&self, alert: Alert) -> Result<()> {
        let mut memory = Memory::open(&self.state)?;
        let state = &mut memory.state;
        state.bad_runs =
            if alert.status == Status::Ok { 0 } else { state.bad_runs.saturating_add(1) };
        let is_ripe = alert.status == Status::Ok || state.bad_runs >= self.sustained;
        // An incident that is over, or has changed, before it could be told is still told first.
        let missed = state.undelivered.take().filter(|missed| missed.key != alert.key || !is_ripe);
        let mut outcome = Ok(());
        for mut alert in missed.into_iter().chain(is_ripe.then_some(alert)) {
            let is_news = if alert.status == Status::Ok {
                state.told != Status::Ok
            } else {
                state.told_key != alert.key
            };
            if !is_news {
                continue;
            }
            alert.previous_status = state.told;
            if let Err(why) = self
                .endpoint
                .post(alert.body(self.service).to_string().as_bytes(), Retry::AnyServerError)
            {
                outcome = Err(anyhow!(
                    "this alert was not delivered, and will be tried again on the next run: {why}\n{}",
                    alert.plain()
                ));
                state.undelivered = Some(alert);
                break;
            }
            (state.told, state.told_key) = (alert.status, alert.key);
        }
        memory.save().and(outcome)
    }
}
