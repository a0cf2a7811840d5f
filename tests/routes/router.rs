//! The routes that the server really has.
//!
//! axum offers no list of them but its debug output, which a server logs at the level `trace`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::{Machine, Server, wait_until};

/// Stands for every method, at a route whose handler takes them all.
pub(super) const ANY: &str = "ANY";

/// Each path as the router spells it, with its methods.
pub(super) static ROUTES: LazyLock<BTreeMap<String, BTreeSet<String>>> =
    LazyLock::new(|| parse(&logged_router()));

/// The path that a request is routed to. A word that is spelt out comes before a parameter.
pub(super) fn path_of(target: &str) -> Option<&'static str> {
    let given: Vec<&str> = target.split('?').next().unwrap().split('/').collect();
    let fits = |path: &&String| {
        let parts: Vec<&str> = path.split('/').collect();
        (parts.len() == given.len() || (path.contains("{*") && parts.len() < given.len()))
            && parts.iter().zip(&given).all(|(part, word)| part.starts_with('{') || part == word)
    };
    let spelt_out =
        |path: &&String| path.split('/').map(|part| !part.starts_with('{')).collect::<Vec<_>>();
    ROUTES.keys().filter(fits).max_by_key(spelt_out).map(String::as_str)
}

/// Each as `METHOD PATH`.
pub(super) fn all() -> BTreeSet<String> {
    let each = |(path, methods): (&'static String, &'static BTreeSet<String>)| {
        methods.iter().map(move |method| format!("{method} {path}"))
    };
    ROUTES.iter().flat_map(each).collect()
}

fn logged_router() -> String {
    let home = tempfile::tempdir().unwrap();
    let log = home.path().join("server.log");
    let mut serve = Machine(home.path().to_owned()).command();
    serve
        .args(["serve", "--data", "data", "--listen", "0"])
        .env("HOLDBAY_LOG", "holdbay_web=trace");
    let _server = Server::start(&mut serve, &log);
    let read = || fs::read_to_string(&log).unwrap();
    wait_until("the router is logged", || read().contains("catch_all_fallback"));
    read()
}

fn parse(logged: &str) -> BTreeMap<String, BTreeSet<String>> {
    let (routes, _fallbacks) = logged.split_once("fallback_router").unwrap();
    let handled = Regex::new(r"(\w+): (?:Route|BoxedHandler)").unwrap();
    let paths = Regex::new(r#"(RouteId\(\d+\)): "([^"]+)""#).unwrap();
    let route = |(_, [id, path]): (&str, [&str; 2])| {
        let found = routes.split_once(&format!("{id}: MethodRouter("));
        let (_, from_here) =
            found.unwrap_or_else(|| panic!("{path} hides its routes in a service"));
        let (handlers, fallback) = from_here.split_once("fallback: ").unwrap();
        let mut methods: BTreeSet<String> =
            handled.captures_iter(handlers).map(|found| found[1].to_uppercase()).collect();
        methods.extend((!fallback.starts_with("Default")).then(|| ANY.to_owned()));
        (path.to_owned(), methods)
    };
    paths.captures_iter(routes).map(|found| route(found.extract())).collect()
}
