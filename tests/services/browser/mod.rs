//! Stories told by clicking, in headless Chromium.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod accessibility;
mod comments;
mod decisions;
mod diff;
mod driver;
mod evidence;
mod inbox;
mod links;
mod markup;
mod proposing;
mod reading;
mod round_trip;
mod rounds;
mod setup;
mod team;
