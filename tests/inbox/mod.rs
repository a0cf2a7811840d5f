//! The inbox, conflicts between changes, and the pages and the log around them.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod audit;
mod conflicts;
mod listing;
mod pages;

use reqwest::Method;
use reqwest::blocking::Response;

use crate::support::World;

/// A reply to the person, whatever its status.
fn ask(world: &World, route: &str) -> Response {
    world.request(Method::GET, route).bearer_auth(world.owner_token()).send().unwrap()
}

/// What stands in a page between each `start` and the next quote.
fn values_after(page: &str, start: &str) -> Vec<String> {
    let value = |rest: &str| rest.split('"').next().unwrap().replace("&#38;", "&");
    page.split(start).skip(1).map(value).collect()
}

/// Where a page's link to the next one leads.
fn onward(page: &str) -> Option<String> {
    values_after(page, r#"rel="next" href=""#).pop()
}
