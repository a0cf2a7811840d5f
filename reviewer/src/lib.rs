//! Finds cheating on tests, stubs and secrets in a change.
//!
//! [`change::Change::read`] works out what a branch would land, and [`review`] runs the rules over
//! it. Everything comes from git's objects: no attribute, ignore file or comment in the branch
//! can steer a check.

pub mod agent;
pub mod change;
mod ci;
pub mod colour;
pub mod evidence;
pub mod external;
mod finding;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod inventory;
mod language;
mod manifest;
mod masker;
mod paths;
mod patterns;
pub mod report;
mod review;
mod role;
mod rules;
pub mod secrets;
mod structured;
#[cfg(test)]
mod testing;
pub mod text;

pub use finding::{Check, CheckStatus, Confidence, Finding, Report, Side};
pub use paths::is_ci_definition;
pub use review::{Fate, TestChange, check_settings, lfs, review};
pub use role::Role;
pub use rules::{Example, Explanation, RULES, Rule};
