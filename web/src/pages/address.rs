//! A list's filters and its page are all in its address, so its links are variations on that.

use std::fmt;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::http::Uri;
use holdbay_gateway::model::PageNumber;
use url::form_urlencoded::{Serializer, parse};

#[derive(Clone)]
pub(super) struct Address {
    path: String,
    parameters: Vec<(String, String)>,
}

impl Address {
    pub(super) fn of(uri: &Uri) -> Self {
        let parameters = parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
        Self { path: uri.path().to_owned(), parameters }
    }

    /// Empty for a parameter that is not there.
    pub(super) fn get(&self, name: &str) -> &str {
        self.parameters.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub(super) fn has(&self, name: &str, value: impl fmt::Display) -> bool {
        self.get(name) == value.to_string()
    }

    pub(super) fn with(&self, name: &str, value: impl fmt::Display) -> Self {
        let mut address = self.without(&[name]);
        address.parameters.push((name.to_owned(), value.to_string()));
        address
    }

    pub(super) fn without(&self, names: &[&str]) -> Self {
        let mut address = self.clone();
        address.parameters.retain(|(key, _)| !names.contains(&key.as_str()));
        address
    }

    pub(super) fn at(&self, path: &str) -> Self {
        Self { path: path.to_owned(), parameters: self.parameters.clone() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = Serializer::new(String::new()).extend_pairs(&self.parameters).finish();
        write!(f, "{}{}{query}", self.path, if query.is_empty() { "" } else { "?" })
    }
}

/// Links to a page's neighbours, each with its label. A list with one page shows none.
#[derive(Template)]
#[template(path = "pager.html")]
pub(super) struct Pager {
    pub(super) back: Option<(&'static str, Address)>,
    pub(super) position: String,
    pub(super) onward: Option<(&'static str, Address)>,
}

impl HtmlSafe for Pager {}

impl Pager {
    pub(super) fn numbered(address: &Address, page: PageNumber, has_more: bool) -> Self {
        let number = u64::from(page.0.get());
        let to = |number| match number {
            1 => address.without(&["page"]),
            _ => address.with("page", number),
        };
        Self {
            back: (number > 1).then(|| ("Previous", to(number - 1))),
            position: format!("Page {number}"),
            onward: has_more.then(|| ("Next", to(number + 1))),
        }
    }
}
