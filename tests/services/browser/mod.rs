//! Stories told by clicking, in headless Chromium.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod comments;
mod decisions;
mod diff;
mod driver;
mod inbox;
mod proposing;
mod reading;
mod setup;
mod team;
