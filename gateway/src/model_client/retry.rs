//! Whether to ask again, and after how long. One policy serves every provider.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::fault::{Declined, Fault};

/// Before each further attempt, where the server names no time.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(8)];

/// The pause after a request's latest fault, or `None` to give up.
pub(super) fn pause(fault: &Fault, failures: usize) -> Option<Duration> {
    // Reviews that were turned away together must not all come back together.
    let usual = PAUSES.get(failures.checked_sub(1)?)?.mul_f64(rand::random_range(0.75..=1.0));
    match fault {
        Fault::Declined(reply) => is_passing(reply).then(|| stated_pause(reply).unwrap_or(usual)),
        Fault::Unreachable(_) | Fault::Lost(_) => Some(usual),
        Fault::TimedOut | Fault::Unreadable(_) => None,
    }
}

fn is_passing(reply: &Declined) -> bool {
    match header(reply, "x-should-retry") {
        _ if reply.is_final() => false,
        Some("true") => true,
        Some("false") => false,
        _ => matches!(reply.status.as_u16(), 408 | 409 | 429 | 500..),
    }
}

fn stated_pause(reply: &Declined) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let date = |name| httpdate::parse_http_date(header(reply, name)?).ok();
    // By the server's own clock, which need not agree with ours.
    let now = date("date").unwrap_or_else(SystemTime::now);
    // Gemini has it in the body.
    let in_body = || {
        let body: Value = serde_json::from_str(&reply.body).ok()?;
        let details = body["error"]["details"].as_array()?;
        seconds(details.iter().find_map(|it| it["retryDelay"].as_str()?.strip_suffix('s'))?)
    };
    (header(reply, "retry-after-ms").and_then(seconds).map(|pause| pause / 1000))
        .or_else(|| header(reply, "retry-after").and_then(seconds))
        .or_else(|| Some(date("retry-after")?.duration_since(now).unwrap_or_default()))
        .or_else(in_body)
}

fn header<'a>(reply: &'a Declined, name: &str) -> Option<&'a str> {
    reply.headers.get(name)?.to_str().ok()
}
