//! A name with an email address, as git writes them.

use std::fmt;
use std::str::FromStr;

use holdbay_reviewer::text::{is_hidden, safe_line};
use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitIdentity {
    pub(crate) name: String,
    pub(crate) email: String,
}

impl GitIdentity {
    /// The committer of rewritten commits where a repo names none.
    pub(crate) fn holdbay() -> Self {
        Self { name: "Holdbay".to_owned(), email: "holdbay@noreply.invalid".to_owned() }
    }
}

impl FromStr for GitIdentity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_plain = |part: &str| {
            !part.is_empty() && !part.contains(|c| "<>\n\t".contains(c) || is_hidden(c))
        };
        let parts = text.trim().strip_suffix('>').and_then(|rest| rest.split_once('<'));
        match parts.map(|(name, email)| (name.trim(), email.trim())) {
            Some((name, email)) if is_plain(name) && is_plain(email) && email.contains('@') => {
                Ok(Self { name: name.to_owned(), email: email.to_owned() })
            }
            _ => Err(Error::invalid(format!(
                "\"{}\" is not a name with an address",
                safe_line(text)
            ))
            .with_hint("Write it as git does: \"Name <name@example.org>\".")),
        }
    }
}

impl fmt::Display for GitIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <{}>", self.name, self.email)
    }
}
