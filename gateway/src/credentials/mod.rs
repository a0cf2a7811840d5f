//! The only holder of forges' and services' credentials, and of our own key.
//!
//! It lends a token for one operation.

mod command;
mod database;
pub(crate) mod grant_key;
mod loan;
pub(crate) mod model_key;
mod source;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

pub(crate) use loan::Loan;
pub(crate) use source::read_secret;

use crate::data_dir::{ignore_missing, write_private};
use crate::model::Repo;
use crate::token::random_text;
use crate::{Error, Result, Token};

/// Where a bot's token comes from. All but the first are asked anew for each operation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Credential {
    Token(#[serde(with = "exposed")] Token),
    /// The name of a variable in the server's environment.
    Variable(String),
    /// A shell command that prints it. The command may hold secrets of its own.
    Command(#[serde(with = "exposed")] Token),
    #[serde(rename = "github-app")]
    GitHubApp {
        id: u64,
        #[serde(with = "exposed")]
        private_key: Token,
    },
}

#[derive(Debug)]
pub(crate) struct Credentials {
    folder: PathBuf,
    own_key: Token,
}

impl Credentials {
    pub(crate) fn open(folder: PathBuf) -> Result<Self> {
        let file = Self::key_file(&folder);
        let key = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let key = random_text(43);
                write_private(&file, &key)?;
                key
            }
            stored => stored?,
        };
        Ok(Self { folder, own_key: Token::from(key.as_str()) })
    }

    /// Keeps a credential, and returns the name to ask for it by.
    pub(crate) fn keep(&self, credential: &Credential) -> Result<String> {
        let name = random_text(16).to_lowercase();
        write_private(&self.file(&name), &serde_json::to_string(credential)?)?;
        Ok(name)
    }

    /// A repo's bot, or `None` where the person's own git credentials are used.
    pub(crate) fn of(&self, repo: &Repo) -> Result<Option<Credential>> {
        let Some(name) = &repo.credential else { return Ok(None) };
        Self::read(&self.folder, name).map(Some).map_err(|cause| {
            Error::refused(format!("cannot read the token of {}: {cause}", repo.name)).with_hint(
                format!("Give it again with `holdbay repo set {} --token-file FILE`.", repo.name),
            )
        })
    }

    /// Why a kept credential cannot be read, if it cannot.
    pub(crate) fn trouble_with(folder: &Path, name: &str) -> Option<String> {
        Self::read(folder, name).err()
    }

    /// Unlike [`Self::open`], it makes none.
    pub(crate) fn has_key(folder: &Path) -> bool {
        fs::read_to_string(Self::key_file(folder)).is_ok_and(|key| !key.trim().is_empty())
    }

    pub(crate) fn key_file(folder: &Path) -> PathBuf {
        folder.join("holdbay.key")
    }

    pub(crate) fn file_in(folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{name}.json"))
    }

    fn read(folder: &Path, name: &str) -> Result<Credential, String> {
        let text = fs::read_to_string(Self::file_in(folder, name)).map_err(|it| it.to_string())?;
        // The parser's own words could quote the file.
        serde_json::from_str(&text).map_err(|_| "its file is damaged".to_owned())
    }

    pub(crate) fn forget(&self, name: &str) -> Result<()> {
        Ok(ignore_missing(fs::remove_file(self.file(name)))?)
    }

    /// A secret's plain fingerprint would let its reader test guesses at a weak password.
    pub(crate) fn key_fingerprint(&self, fingerprint: &str) -> Result<String> {
        Ok(hex::encode(&self.derive("fingerprint", fingerprint)?[..8]))
    }

    /// What a repo's forge proves its webhooks with. GitLab's signing tokens must have this form.
    pub(crate) fn webhook_secret(&self, repo: &Repo) -> Result<Token> {
        let secret = BASE64_STANDARD.encode(self.derive("webhook", &repo.folder)?);
        Ok(Token::from(format!("whsec_{secret}").as_str()))
    }

    /// One of the values of a sign-in through the provider, from the secret that the browser keeps.
    pub(crate) fn sign_in_value(&self, purpose: &str, attempt: &Token) -> Result<String> {
        Ok(hex::encode(self.derive(&format!("sign-in {purpose}"), attempt.expose())?))
    }

    fn derive(&self, purpose: &str, subject: &str) -> Result<[u8; 32]> {
        let mac = Hmac::<Sha256>::new_from_slice(self.own_key.expose().as_bytes());
        let mac = mac.map_err(Error::internal)?.chain_update(format!("{purpose}\0{subject}"));
        Ok(mac.finalize().into_bytes().into())
    }

    fn file(&self, name: &str) -> PathBuf {
        Self::file_in(&self.folder, name)
    }
}

/// A token has no serialised form of its own, so that it cannot end up in JSON by accident.
mod exposed {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::Token;

    pub(super) fn serialize<S: Serializer>(token: &Token, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(token.expose())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Token, D::Error> {
        Ok(Token::from(String::deserialize(from)?.as_str()))
    }
}
