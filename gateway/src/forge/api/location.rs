//! Splits a repository's address into the forge's site and the repository's path on it.

use url::Url;

use crate::forge::Address;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Location {
    /// Where the forge is installed, with no final slash. It can have a path.
    pub(super) site: String,
    /// `owner/name`. On GitLab, subgroups can stand between the two.
    pub(super) path: String,
}

impl Location {
    /// The one reading on a forge where every repository is `owner/name`.
    pub(super) fn of(address: &Address) -> Result<Self> {
        Self::readings(address)?.pop().ok_or_else(|| names_no_repository(address))
    }

    /// Every way to split the address, the shortest site first. There is at least one.
    pub(super) fn readings(address: &Address) -> Result<Vec<Self>> {
        let url = address.web_url().ok_or_else(|| {
            Error::invalid(format!("a forge's API cannot be found from {address}"))
                .with_hint("Give the repository's https URL, or use --forge git.")
        })?;
        let path = url.path().strip_suffix(".git").unwrap_or(url.path());
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let deepest = segments.len().checked_sub(2).ok_or_else(|| names_no_repository(address))?;
        let origin = url.origin().ascii_serialization();
        let split_at = |depth| {
            let (prefix, path) = segments.split_at(depth);
            Self { site: [&[origin.as_str()], prefix].concat().join("/"), path: path.join("/") }
        };
        Ok((0..=deepest).map(split_at).collect())
    }

    /// The host's name, if the site is https at its root and on the usual port.
    pub(super) fn bare_host(&self) -> Option<&str> {
        let host = self.site.strip_prefix("https://").filter(|host| !host.contains(['/', ':']))?;
        Some(host.strip_prefix("www.").unwrap_or(host))
    }

    pub(super) fn name(&self) -> &str {
        self.path.rsplit_once('/').map_or(&self.path, |(_, name)| name)
    }

    /// The repository's front page.
    pub(super) fn page(&self) -> String {
        format!("{}/{}", self.site, self.path)
    }

    /// A link from the forge, made absolute. Any CI can supply one, and pages show it.
    pub(super) fn link(&self, given: Option<&str>) -> Option<String> {
        let url = Url::parse(&self.site).ok()?.join(given.filter(|link| !link.is_empty())?).ok()?;
        ["https", "http"].contains(&url.scheme()).then(|| url.into())
    }
}

fn names_no_repository(address: &Address) -> Error {
    Error::invalid(format!("{address} does not end in an owner and a repository"))
        .with_hint("Give the URL that you would clone, or use --forge git.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn location(address: &str) -> Result<Location> {
        Location::of(&address.parse().unwrap())
    }

    #[test]
    fn what_precedes_owner_and_name_is_the_site() {
        for (address, site) in [
            ("https://forge.example/me/app.git", "https://forge.example"),
            ("http://bot@forge.example:3000/me/app", "http://forge.example:3000"),
            ("https://forge.example/tools/git/me/app", "https://forge.example/tools/git"),
        ] {
            let found = location(address).unwrap();
            assert_eq!((&*found.site, &*found.path, found.name()), (site, "me/app", "app"));
        }
    }

    #[test]
    fn a_long_path_may_hold_subgroups_or_the_site() {
        let readings = Location::readings(&"https://a.example/b/c/d.git".parse().unwrap()).unwrap();
        let split: Vec<_> = readings.iter().map(|found| (&*found.site, &*found.path)).collect();
        assert_eq!(split, [("https://a.example", "b/c/d"), ("https://a.example/b", "c/d")]);
    }

    #[test]
    fn an_address_with_no_api_or_no_owner_is_refused() {
        for address in ["git@forge.example:me/app", "/srv/me/app", "https://forge.example/app"] {
            assert!(location(address).unwrap_err().explained().contains("--forge git"));
        }
    }

    #[test]
    fn only_web_links_are_kept() {
        let location = location("https://forge.example/git/me/app").unwrap();
        let link = |given| location.link(Some(given));
        assert_eq!(link("/git/me/app/runs/1").unwrap(), "https://forge.example/git/me/app/runs/1");
        assert_eq!(link("https://ci.example/7").unwrap(), "https://ci.example/7");
        assert_eq!(link("javascript:alert(1)"), None);
        assert_eq!(link(""), None);
    }
}
