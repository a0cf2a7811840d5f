//! Writes a report for programs and for people.

mod json;
mod sarif;
mod snippet;
mod terminal;
#[cfg(test)]
mod tests;

pub use json::json;
pub use sarif::sarif;
pub use snippet::Snippets;
pub use terminal::text;
