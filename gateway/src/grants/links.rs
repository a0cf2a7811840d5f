//! Points a reply's redirect and its links to further pages back at the grant.
//!
//! A client would otherwise take them, and the task's token, straight to the service.

use http::{HeaderMap, HeaderValue};
use url::Url;

pub(super) struct Relinker<'a> {
    /// What was asked of the service, from which relative links start.
    pub(super) asked: &'a Url,
    pub(super) service: &'a Url,
    /// Where the caller reaches the grant, with no final slash.
    pub(super) grant: &'a str,
}

impl Relinker<'_> {
    pub(super) fn rewrite(&self, headers: &mut HeaderMap) {
        for (name, value) in headers.iter_mut() {
            let rewritten = match (name.as_str(), value.to_str()) {
                ("location", Ok(target)) => self.target(target),
                ("link", Ok(links)) => self.links(links),
                _ => continue,
            };
            if let Ok(rewritten) = HeaderValue::try_from(rewritten) {
                *value = rewritten;
            }
        }
    }

    /// RFC 8288 puts each target between angle brackets.
    fn links(&self, links: &str) -> String {
        let link = |piece: &str| match piece.split_once('>') {
            Some((target, rest)) => format!("{}>{rest}", self.target(target)),
            None => piece.to_owned(),
        };
        links.split('<').map(link).collect::<Vec<_>>().join("<")
    }

    /// One that leads elsewhere is made absolute, so that it is not taken for a route of ours.
    fn target(&self, target: &str) -> String {
        let Ok(whole) = self.asked.join(target) else { return target.to_owned() };
        let rest = whole.as_str().strip_prefix(self.service.as_str().trim_end_matches('/'));
        match rest.filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#'])) {
            Some(rest) => format!("{}{rest}", self.grant),
            None => whole.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_links_into_the_service_lead_to_the_grant() {
        let url = |text: &str| Url::parse(text).unwrap();
        let (asked, service) =
            (url("https://a.example/api/items/1"), url("https://a.example/api/"));
        let relinker = Relinker { asked: &asked, service: &service, grant: "http://door/grants/a" };
        for (given, wanted) in [
            ("https://a.example:443/api/items?page=2", "http://door/grants/a/items?page=2"),
            ("/api", "http://door/grants/a"),
            ("2", "http://door/grants/a/items/2"),
            ("/api-old", "https://a.example/api-old"),
            ("https://b.example/api/items", "https://b.example/api/items"),
        ] {
            assert_eq!(relinker.target(given), wanted);
        }
    }
}
