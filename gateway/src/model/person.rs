//! The people of a team, and the tokens that they have made for themselves.

use std::fmt;
use std::str::FromStr;

use holdbay_reviewer::text::{is_hidden, safe_line};

use super::{PersonId, Role, Timestamp, TokenName};
use crate::Error;
use crate::store::{Flag, Named};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct PersonRecord {
    pub(crate) id: PersonId,
    /// Never changes, and is never another's. The owner's is that of the server's user.
    pub name: String,
    #[sqlx(try_from = "Named<Role>")]
    pub role: Role,
    #[sqlx(try_from = "Flag")]
    pub is_owner: bool,
    /// The address by which the provider's first sign-in is known to be theirs.
    pub email: Option<Email>,
    /// The provider at which they have an account that is bound to them.
    pub issuer: Option<String>,
    pub joined_at: Option<Timestamp>,
    pub removed_at: Option<Timestamp>,
    /// Of the link that waits for them, if one does.
    pub invitation_expires_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum PersonStatus {
    /// They have yet to sign in.
    Invited,
    Active,
    Removed,
}

impl PersonRecord {
    pub fn status(&self) -> PersonStatus {
        match (self.removed_at, self.joined_at) {
            (Some(_), _) => PersonStatus::Removed,
            (None, Some(_)) => PersonStatus::Active,
            (None, None) => PersonStatus::Invited,
        }
    }
}

/// A personal API token, without its secret.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct PersonalToken {
    pub name: TokenName,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// Up to ten minutes behind.
    pub last_used_at: Option<Timestamp>,
}

impl PersonalToken {
    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= Timestamp::now())
    }
}

/// An e-mail address, in the form in which two are compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Email {
    mailbox: String,
    domain: String,
}

impl Email {
    pub(crate) fn mailbox(&self) -> &str {
        &self.mailbox
    }

    pub(crate) fn domain(&self) -> &str {
        &self.domain
    }
}

impl FromStr for Email {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_odd = |c: char| c.is_whitespace() || is_hidden(c) || "@<>\",".contains(c);
        let is_plain = |part: &str| (1..=255).contains(&part.len()) && !part.contains(is_odd);
        // Unicode's lower case would make a Kelvin sign a `k`, and so two addresses one.
        match text.trim().to_ascii_lowercase().split_once('@') {
            Some((mailbox, domain)) if is_plain(mailbox) && is_plain(domain) => {
                Ok(Self { mailbox: mailbox.to_owned(), domain: domain.to_owned() })
            }
            _ => Err(Error::invalid(format!("\"{}\" is not an e-mail address", safe_line(text)))
                .with_hint("Write it like ada@example.org.")),
        }
    }
}

impl fmt::Display for Email {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.mailbox, self.domain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_equal_only_up_to_ascii_case() {
        let address = |text: &str| text.parse::<Email>().unwrap();
        assert_eq!(address(" Kim@Example.org "), address("kim@example.org"));
        assert_ne!(address("\u{212a}im@example.org"), address("kim@example.org"));
        for text in ["", "kim", "kim@", "@example.org", "a@b.example@example.org", "K <k@a.org>"] {
            assert!(text.parse::<Email>().is_err(), "{text}");
        }
    }
}
