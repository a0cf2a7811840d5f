//! `holdbay agent wait`

use std::time::{Duration, Instant};

use holdbay_gateway::{DEFAULT_WAIT, WakeReason};
use holdbay_web::api::v1::{Failure, Wake, parse_timeout};
use reqwest::Method;

use crate::client::Client;
use crate::error::{CliError, Result};
use crate::output;

/// How long past its timeout a request may take, before its connection counts as dead.
const LATENESS: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(500);

/// Wait until it is your turn, or nothing is left to wait for
///
/// It returns at once if that is so already, and outlasts a restart of the server. The first word
/// that it prints is the reason, and the exit status is 0 for each.
///
/// Work: `nothing-pushed`, `blocked`, `changes-requested`, `comment`, `answered`. Stop: `promoted`,
/// `merged`, `closed`, `revoked`, `expired`. Wait again: `timeout`.
#[derive(clap::Args)]
pub(crate) struct Wait {
    /// How long at most, like 90s or 8h. Keep it under your limit for a command [default: 50s]
    #[arg(long, value_name = "TIME", value_parser = timeout)]
    timeout: Option<Duration>,
}

impl Wait {
    pub(super) fn run(self, client: &Client) -> Result<Wake> {
        let (timeout, start) = (self.timeout.unwrap_or(DEFAULT_WAIT), Instant::now());
        let left = || timeout.saturating_sub(start.elapsed());
        let mut has_warned = false;
        loop {
            // In short turns, which no proxy on the way takes for idle.
            match ask(client, left().min(DEFAULT_WAIT)) {
                Ok(Ok(wake)) if wake.reason == WakeReason::Timeout.to_string() => {
                    if left().is_zero() {
                        return Ok(wake);
                    }
                }
                Ok(answer) => return answer,
                Err(silence) if left().is_zero() => return Err(silence),
                Err(_) if has_warned => {}
                Err(silence) => {
                    output::warn(&format!("{}; still trying", silence.message()));
                    has_warned = true;
                }
            }
            std::thread::sleep(PAUSE.min(left()));
        }
    }
}

/// The outer error is for when Holdbay itself did not answer, which may pass.
fn ask(client: &Client, timeout: Duration) -> Result<Result<Wake>> {
    let route = format!("agent/wait?timeout={}ms", timeout.as_millis());
    let response = client.reach(client.request(Method::GET, &route).timeout(timeout + LATENESS))?;
    let status = response.status();
    if status.is_success() {
        return response.json().map(Ok).map_err(|cause| client.not_understood(&cause));
    }
    let refusal = (response.json::<Failure>())
        .map_or_else(|_| client.not_understood(&status), |it| CliError::from(it.error));
    // A proxy answers so for a server that is away.
    if status.is_server_error() { Err(refusal) } else { Ok(Err(refusal)) }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    parse_timeout(text).ok_or("give seconds, or a time like 10m")
}
