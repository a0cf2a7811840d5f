//! The fake GitHub.

mod app;

super::contract::of_forges!(crate::support::fake::github::GitHub);
super::faults::of_fakes!(crate::support::fake::github::Rest);
