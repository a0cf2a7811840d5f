//! The server as its operator meets it. `services::serving` has TLS, and nginx in front.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod completions;
mod health;
mod listening;
mod logs;
mod metrics;
