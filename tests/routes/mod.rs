//! Every route of the real router: who gets through, and whether the API's description is true.
//!
//! Both stories follow one [`tour`], which makes a sound request of each route and fails if it
//! leaves one out.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod call;
mod openapi;
mod router;
mod stage;
mod tour;
mod walk;
