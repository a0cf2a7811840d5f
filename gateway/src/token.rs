//! Holdbay's own tokens. Only their hashes are stored, and debug output shows neither form.

use std::fmt;

use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Task,
    Personal,
    SignInLink,
    Session,
    BrowserKey,
}

impl TokenKind {
    /// Lets people, and secret scanners, tell what they are looking at.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Task => "hbt_",
            Self::Personal => "hbp_",
            Self::SignInLink => "hbl_",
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
