//! Requests to a fake's API, and its replies.

use std::collections::BTreeMap;

use axum::http::{HeaderMap, Method};
use serde_json::Value;
use url::Url;

use super::site::{Grant, Site};

pub(crate) type Answer = Result<Reply, Reply>;

pub(crate) struct Route {
    /// The method and the path, as the vendor's documentation writes them.
    pub(super) name: &'static str,
    /// What the caller must hold, in the dialect's terms.
    pub(super) needs: &'static str,
    pub(super) answer: fn(&mut Site, &Request) -> Answer,
}

pub(crate) struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    /// Null without one. A form's fields are strings.
    pub(super) body: Value,
    /// What stood for each `{name}` of the route.
    pub(super) places: BTreeMap<&'static str, String>,
    pub(super) caller: Grant,
    /// The index of the repository that the path names.
    pub(super) repo: usize,
}

pub(crate) struct Reply {
    pub(super) status: u16,
    pub(super) headers: Vec<(&'static str, String)>,
    /// Null for none.
    pub(super) body: Value,
}

impl Route {
    pub(super) const fn new(
        name: &'static str,
        needs: &'static str,
        answer: fn(&mut Site, &Request) -> Answer,
    ) -> Self {
        Self { name, needs, answer }
    }

    pub(super) fn method_and_path(&self) -> (&'static str, &'static str) {
        self.name.split_once(' ').unwrap()
    }

    /// Whether it has the method and the end of one such as `POST /pulls`.
    pub(super) fn is(&self, short_name: &str) -> bool {
        let ((method, path), (wanted, end)) =
            (self.method_and_path(), short_name.split_once(' ').unwrap());
        method == wanted && path.ends_with(end)
    }

    pub(super) fn places_in(
        &self,
        method: &Method,
        path: &str,
    ) -> Option<BTreeMap<&'static str, String>> {
        let (own_method, template) = self.method_and_path();
        if method != own_method || template.split('/').count() != path.split('/').count() {
            return None;
        }
        let mut places = BTreeMap::new();
        for (expected, found) in template.split('/').zip(path.split('/')) {
            if expected.starts_with('{') {
                let (decoded, _) = url::form_urlencoded::parse(found.as_bytes()).next()?;
                places.insert(expected.trim_matches(['{', '}']), decoded.into_owned());
            } else if expected != found {
                return None;
            }
        }
        Some(places)
    }
}

impl Request {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(super) fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// Whether the query leaves this filter out, or gives it this value.
    pub(super) fn allows(&self, filter: &str, value: &str) -> bool {
        self.query(filter).is_none_or(|wanted| wanted == value)
    }

    pub(super) fn text(&self, field: &str) -> Option<&str> {
        self.body[field].as_str()
    }

    pub(super) fn number(&self, field: &str) -> Option<u64> {
        self.body[field].as_u64().or_else(|| self.text(field)?.parse().ok())
    }

    pub(super) fn flag(&self, field: &str) -> Option<bool> {
        self.body[field].as_bool().or_else(|| self.text(field)?.parse().ok())
    }

    /// Zero, which nothing has as its id, for what is no number.
    pub(super) fn id(&self, place: &str) -> u64 {
        self.places[place].parse().unwrap_or(0)
    }

    /// The page of `items` that is asked for, with a link to the next.
    pub(super) fn page_of(&self, items: &[Value], usual_size: usize) -> Reply {
        let asked = |name| self.query(name)?.parse::<usize>().ok().filter(|&number| number > 0);
        let (page, size) = (asked("page").unwrap_or(1), asked("per_page").unwrap_or(usual_size));
        let mut pages = items.chunks(size.min(100)).skip(page - 1);
        let reply = Reply::ok(pages.next().unwrap_or_default().into());
        if pages.next().is_none() {
            return reply;
        }
        let mut next = self.url.clone();
        let others = self.url.query_pairs().filter(|(name, _)| name != "page");
        let number = (page + 1).to_string();
        next.query_pairs_mut().clear().extend_pairs(others).append_pair("page", &number);
        reply.with("link", &format!("<{next}>; rel=\"next\""))
    }
}

impl Reply {
    pub(super) fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub(super) fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    /// Adds a header, unless it is there.
    pub(super) fn with(mut self, name: &'static str, value: &(impl ToString + ?Sized)) -> Self {
        if !self.has(name) {
            self.headers.push((name, value.to_string()));
        }
        self
    }

    pub(super) fn has(&self, header: &str) -> bool {
        self.headers.iter().any(|(name, _)| *name == header)
    }
}

/// The fields of both objects.
pub(super) fn joined(mut object: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("{more} is no object") };
    object.as_object_mut().unwrap().extend(more);
    object
}
