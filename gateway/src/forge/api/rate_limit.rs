//! Reads how long a forge wants to be left alone, and remembers it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::{HeaderMap, Response, StatusCode};
use url::{Origin, Url};

use super::fault::words;
use crate::model::Timestamp;

/// What GitHub asks for when its headers name no time.
const UNSTATED_PAUSE: Duration = Duration::from_mins(1);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// Limits are counted by the hour at most. One wrong header must not silence a forge for good.
const LONGEST_PAUSE: Duration = Duration::from_hours(2);

/// The forges that must not be called for now. Clones share one memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pauses(Arc<Mutex<HashMap<Origin, Pause>>>);

#[derive(Clone, Debug)]
pub(super) struct Pause {
    pub(super) until: Timestamp,
    /// What the forge said when it asked.
    pub(super) words: String,
}

impl Pauses {
    pub(super) fn current(&self, url: &Url) -> Option<Pause> {
        self.lock().get(&url.origin()).filter(|pause| pause.until > Timestamp::now()).cloned()
    }

    pub(super) fn begin(&self, url: &Url, pause: &Pause) {
        let (forge, Pause { until, words }) = (url.origin().ascii_serialization(), pause);
        tracing::warn!(%forge, %until, %words, "a forge asks not to be called for a while");
        let mut pauses = self.lock();
        let known = pauses.entry(url.origin()).or_insert_with(|| pause.clone());
        if pause.until > known.until {
            known.clone_from(pause);
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Origin, Pause>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the request was turned away unread because too many were made.
pub(super) fn is_reached(reply: &Response<Bytes>) -> bool {
    match reply.status() {
        StatusCode::TOO_MANY_REQUESTS => true,
        StatusCode::FORBIDDEN => {
            stated_pause(reply.headers()).is_some()
                || words(reply.body()).to_lowercase().contains("rate limit")
        }
        _ => false,
    }
}

/// The pause that a reply asks for. An unstated one grows with each of the `earlier` refusals.
pub(super) fn pause(reply: &Response<Bytes>, earlier: u32) -> Option<Pause> {
    let length = match stated_pause(reply.headers()) {
        stated if is_reached(reply) => stated.unwrap_or(UNSTATED_PAUSE * (earlier + 1)),
        Some(stated) if reply.status() == StatusCode::SERVICE_UNAVAILABLE => stated,
        _ => return None,
    };
    let until = Timestamp::now().plus(length.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    Some(Pause { until, words: words(reply.body()) })
}

fn stated_pause(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let date = |name: &str| httpdate::parse_http_date(text(name)?).ok();
    let seconds = |name: &str| text(name)?.parse().ok().map(Duration::from_secs);
    // By the forge's own clock, which need not agree with ours.
    let now = date("date").unwrap_or_else(SystemTime::now);
    let until = |time: SystemTime| time.duration_since(now).unwrap_or_default();
    let reset = |family: &str| {
        text(&format!("{family}-remaining")).filter(|remaining| *remaining == "0")?;
        SystemTime::UNIX_EPOCH.checked_add(seconds(&format!("{family}-reset"))?).map(until)
    };
    seconds("retry-after")
        .or_else(|| date("retry-after").map(until))
        .or_else(|| reset("x-ratelimit"))
        .or_else(|| reset("ratelimit"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(status: u16, headers: &[(&str, &str)], body: &'static str) -> Response<Bytes> {
        let start = Response::builder().status(status);
        let start = start.header("date", "Thu, 01 Jan 1970 00:01:40 GMT");
        let head = headers.iter().fold(start, |head, (name, value)| head.header(*name, *value));
        head.body(body.into()).unwrap()
    }

    #[test]
    fn the_pause_is_read_by_the_forges_clock() {
        let spent = ("x-ratelimit-remaining", "0");
        for (headers, seconds) in [
            (&[("retry-after", "7")][..], Some(7)),
            (&[("retry-after", "Thu, 01 Jan 1970 00:02:00 GMT")], Some(20)),
            (&[spent, ("x-ratelimit-reset", "130")], Some(30)),
            (&[spent, ("x-ratelimit-reset", "130"), ("retry-after", "7")], Some(7)),
            (&[spent, ("x-ratelimit-reset", "5")], Some(0)),
            (&[("ratelimit-remaining", "0"), ("ratelimit-reset", "140")], Some(40)),
            (&[("x-ratelimit-remaining", "4999"), ("x-ratelimit-reset", "130")], None),
            (&[spent, ("x-ratelimit-reset", "18446744073709551615")], None),
            (&[("retry-after", "soon")], None),
        ] {
            let stated = stated_pause(reply(429, headers, "").headers());
            assert_eq!(stated, seconds.map(Duration::from_secs), "{headers:?}");
        }
    }

    #[test]
    fn a_403_is_a_rate_limit_only_when_it_says_so() {
        assert!(is_reached(&reply(429, &[], "")));
        assert!(is_reached(&reply(403, &[("retry-after", "1")], "")));
        assert!(is_reached(&reply(403, &[], r#"{"message":"A secondary rate limit"}"#)));
        assert!(!is_reached(&reply(403, &[], r#"{"message":"Resource not accessible"}"#)));
    }

    #[test]
    fn a_forge_that_is_down_may_name_a_pause_too() {
        assert!(pause(&reply(503, &[("retry-after", "9")], ""), 0).is_some());
        assert!(pause(&reply(503, &[], ""), 0).is_none());
        assert!(pause(&reply(200, &[("retry-after", "9")], ""), 0).is_none());
    }

    #[test]
    fn the_longest_pause_holds_for_its_own_forge() {
        let url = |text: &str| Url::parse(text).unwrap();
        let later = Timestamp::now().plus(LONGEST_PAUSE);
        let pauses = Pauses::default();
        for until in [later, Timestamp::now()] {
            pauses.begin(&url("https://a.example/one"), &Pause { until, words: String::new() });
        }
        assert_eq!(pauses.current(&url("https://a.example/two")).unwrap().until, later);
        assert!(pauses.current(&url("https://b.example/one")).is_none());
    }
}
