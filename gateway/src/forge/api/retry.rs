//! When to try again. The transport repeats no POST that may have arrived, so callers choose here.

use std::time::Duration;

use http::StatusCode;

use super::fault::{Fault, Outcome};

const DELAYS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

/// The attempts that one request has left.
#[derive(Default)]
pub(super) struct Backoff {
    failures: usize,
}

impl Backoff {
    /// Waits for the next attempt, or returns false if none is left.
    pub(super) async fn wait(&mut self) -> bool {
        let Some(&delay) = DELAYS.get(self.failures) else { return false };
        self.failures += 1;
        tokio::time::sleep(delay).await;
        true
    }
}

/// For a POST that does no harm by arriving twice.
pub(super) async fn repeat<T, Post>(post: impl Fn() -> Post) -> Outcome<T>
where
    Post: Future<Output = Outcome<T>>,
{
    let mut backoff = Backoff::default();
    loop {
        match post().await {
            Err(fault) if fault.is_inconclusive() && backoff.wait().await => {}
            outcome => return outcome,
        }
    }
}

/// For a POST that must have its effect once. After a doubt, `find` tells whether it had.
pub(super) async fn create_once<T, Create, Find>(
    create: impl Fn() -> Create,
    find: impl Fn() -> Find,
) -> Outcome<T>
where
    Create: Future<Output = Outcome<T>>,
    Find: Future<Output = Outcome<Option<T>>>,
{
    let mut backoff = Backoff::default();
    loop {
        let fault = match create().await {
            Err(fault) if fault.is_inconclusive() || is_duplicate(&fault) => fault,
            outcome => return outcome,
        };
        // The forge may still be at work on it, or its lists may lag. A second POST could race.
        let must_not_repeat = is_duplicate(&fault)
            || matches!(fault, Fault::TimedOut(_))
            || fault.is(StatusCode::GATEWAY_TIMEOUT);
        loop {
            let has_attempt_left = backoff.wait().await;
            if let Some(found) = find().await? {
                return Ok(found);
            }
            if !has_attempt_left {
                return Err(fault);
            }
            if !must_not_repeat {
                break;
            }
        }
    }
}

fn is_duplicate(fault: &Fault) -> bool {
    fault.is(StatusCode::CONFLICT) || fault.says("already exists")
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn answer(status: StatusCode) -> Fault {
        Fault::Answered { status, words: String::new() }
    }

    /// Whether it ends well, and after how many POSTs, if the first meets `fault`.
    async fn create_after(fault: Fault, had_effect: bool) -> (bool, usize) {
        let (fault, posts) = (Cell::new(Some(fault)), Cell::new(0));
        let create = || async {
            posts.set(posts.get() + 1);
            fault.take().map_or(Ok(()), Err)
        };
        let outcome = create_once(create, || async { Ok(had_effect.then_some(())) }).await;
        (outcome.is_ok(), posts.get())
    }

    #[tokio::test]
    async fn what_was_made_is_found_and_not_made_again() {
        assert_eq!(create_after(Fault::Lost(String::new()), true).await, (true, 1));
        assert_eq!(create_after(answer(StatusCode::CONFLICT), true).await, (true, 1));
    }

    #[tokio::test]
    async fn what_was_not_made_is_asked_for_again() {
        assert_eq!(create_after(answer(StatusCode::BAD_GATEWAY), false).await, (true, 2));
    }

    #[tokio::test]
    async fn neither_a_refusal_nor_a_request_still_under_way_is_repeated() {
        assert_eq!(create_after(answer(StatusCode::FORBIDDEN), false).await, (false, 1));
        assert_eq!(create_after(Fault::TimedOut(Duration::ZERO.into()), false).await, (false, 1));
    }
}
