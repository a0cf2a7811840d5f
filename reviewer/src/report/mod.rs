//! Writes a report for programs and for people.

mod json;
mod terminal;

pub use json::json;
pub use terminal::text;
