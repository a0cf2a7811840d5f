//! Holdbay's own tokens. Only their hashes are stored, and debug output shows neither form.

use std::fmt;

use holdbay_reviewer::text::safe_line;
use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum TokenKind {
    Task,
    /// The one in the data folder.
    Owner,
    Personal,
    SignInLink,
    Invitation,
    Session,
    BrowserKey,
}

impl TokenKind {
    /// Lets people, and secret scanners, tell what they are looking at.
    fn prefix(self) -> &'static str {
        match self {
            Self::Task => "hbt_",
            Self::Owner | Self::Personal => "hbp_",
            Self::SignInLink | Self::Invitation => "hbl_",
            Self::Session => "hbs_",
            Self::BrowserKey => "hbk_",
        }
    }
}

/// A credential in the clear, ours or a forge's.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(String);

impl Token {
    pub(crate) fn generate(kind: TokenKind) -> Self {
        Self(format!("{}{}", kind.prefix(), random_text(40)))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// `message` without `name`, if that may be a token given in place of its source's name.
    ///
    /// Some forges' tokens have no form by which they could be masked like other secrets.
    pub fn withheld_from(message: &str, name: &str) -> String {
        let may_be_token = name.len() >= 20
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
            && name.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
            && name.contains(|c: char| c.is_ascii_lowercase());
        let stand_in = if may_be_token { "(what looks like a token itself)" } else { name };
        safe_line(&message.replace(name, stand_in))
    }

    /// Whether it has the form of a task's token.
    pub fn is_for_a_task(&self) -> bool {
        self.is(TokenKind::Task)
    }

    pub(crate) fn is(&self, kind: TokenKind) -> bool {
        self.0.starts_with(kind.prefix())
    }

    /// 238 random bits cannot be guessed, so a fast hash with no salt is enough.
    pub(crate) fn hash(&self) -> TokenHash {
        TokenHash(hex::encode(Sha256::digest(&self.0)))
    }
}

impl From<&str> for Token {
    fn from(text: &str) -> Self {
        Self(text.trim().to_owned())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(…)")
    }
}

pub(crate) struct TokenHash(String);

impl TokenHash {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

pub(crate) fn random_text(length: usize) -> String {
    Alphanumeric.sample_string(&mut rand::rng(), length)
}
