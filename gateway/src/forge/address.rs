//! A remote's address, accepted as people paste it.

use std::fmt;
use std::str::FromStr;

use holdbay_reviewer::secrets;
use holdbay_reviewer::text::{is_hidden, safe_line};
use url::Url;

use crate::{Error, Result};

const FORMS: &str = "Give an https URL, an ssh one (ssh://host/path or git@host:path), \
                     or the path of a local repository.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address(String);

/// Where a token may go, and under what name.
pub(crate) struct Login {
    pub(crate) origin: String,
    pub(crate) user: String,
}

impl Address {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The same with `.git` added, or taken off. Some hosts know only one of the two.
    pub(super) fn with_other_suffix(&self) -> Self {
        Self(self.0.strip_suffix(".git").map_or_else(|| format!("{}.git", self.0), str::to_owned))
    }

    /// `None` for ssh and local remotes, which have no API to speak to.
    pub(crate) fn web_url(&self) -> Option<Url> {
        Url::parse(&self.0).ok().filter(|url| ["https", "http"].contains(&url.scheme()))
    }

    pub(crate) fn require_web_url(&self) -> Result<Url> {
        self.web_url().ok_or_else(|| {
            Error::invalid(format!("a token works only over https, and {self} is not reached so"))
                .with_hint("Give the repository's https URL, or leave the token out.")
        })
    }

    pub(crate) fn login(&self) -> Result<Login> {
        let url = self.require_web_url()?;
        // GitHub, GitLab and Gitea take any name with a token. Others need theirs in the URL.
        let user = Some(url.username()).filter(|user| !user.is_empty()).unwrap_or("x-access-token");
        Ok(Login { origin: url.origin().ascii_serialization(), user: user.to_owned() })
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(pasted: &str) -> Result<Self> {
        let text = pasted.trim_start().trim_end_matches(|c: char| c == '/' || c.is_whitespace());
        let unusable = || {
            Error::invalid(format!("\"{}\" is not a remote's address", safe_line(pasted)))
                .with_hint(FORMS)
        };
        if text.starts_with('-') || text.chars().any(|c| is_hidden(c) || c.is_control()) {
            return Err(unusable());
        }
        if text.starts_with('/') {
            return Ok(Self(text.to_owned()));
        }
        // With a slash missing, git would take `https` for a host, while the API is still reached.
        if text.contains("://") || Self(text.to_owned()).web_url().is_some() {
            return from_url(text, Url::parse(text).map_err(|_| unusable())?);
        }
        match (text.split_once(':'), text.split_once('/')) {
            (Some((host, path)), _) if !host.contains('/') && !path.starts_with(':') => {
                Ok(Self(text.to_owned()))
            }
            // As a browser's address bar shows it.
            (None, Some((host, _))) if host.trim_matches('.').contains('.') => {
                format!("https://{text}").parse()
            }
            _ => Err(unusable()),
        }
    }
}

fn from_url(text: &str, mut url: Url) -> Result<Address> {
    // The message must not repeat the address.
    let is_token = |user: &str| user.len() >= 32 || !secrets::locate(user).is_empty();
    if url.password().is_some() || is_token(url.username()) {
        return Err(Error::invalid("the URL has a password or a token in it")
            .with_hint("Take it out, save it in a file, and name that with --token-file."));
    }
    match url.scheme() {
        "https" | "http" => {
            url.set_query(None);
            url.set_fragment(None);
            Ok(Address(url.as_str().trim_end_matches('/').to_owned()))
        }
        "ssh" | "file" => Ok(Address(text.to_owned())),
        other => {
            Err(Error::invalid(format!("Holdbay cannot push over {other}://")).with_hint(FORMS))
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_taken_as_people_paste_them() {
        for (pasted, kept) in [
            (" https://forge.example/me/app/\n", "https://forge.example/me/app"),
            ("https://forge.example/me/app.git/", "https://forge.example/me/app.git"),
            ("https://forge.example/me/app?tab=readme#top", "https://forge.example/me/app"),
            ("https:/forge.example/me/app /", "https://forge.example/me/app"),
            ("forge.example/me/app", "https://forge.example/me/app"),
            ("git@forge.example:me/app.git", "git@forge.example:me/app.git"),
            ("work:app/", "work:app"),
            ("ssh://git@forge.example:2222/me/app", "ssh://git@forge.example:2222/me/app"),
            ("/srv/my repos/app.git/", "/srv/my repos/app.git"),
            ("file:///srv/app.git", "file:///srv/app.git"),
        ] {
            assert_eq!(pasted.parse::<Address>().unwrap().as_str(), kept);
        }
    }

    #[test]
    fn what_git_would_take_for_a_command_or_an_option_is_refused() {
        for pasted in ["", "ext::sh -c id", "--upload-pack=x", "git://a.example/b", "app", "a\nb:c"]
        {
            assert!(pasted.parse::<Address>().is_err(), "{pasted}");
        }
    }

    #[test]
    fn a_password_in_the_url_is_refused_without_being_repeated() {
        let error = format!("https://me:{}@forge.example/app", "opensesame")
            .parse::<Address>()
            .unwrap_err();
        assert!(error.explained().contains("--token-file"));
        assert!(!error.explained().contains("opensesame"));
    }
}
