//! The only holder of forge tokens and of our own key. It lends a token for one operation.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::data_dir::{ignore_missing, write_private};
use crate::model::Repo;
use crate::token::random_text;
use crate::{Error, Result, Token};

#[derive(Debug)]
pub(crate) struct Credentials {
    folder: PathBuf,
    fingerprint_key: Token,
}

impl Credentials {
    pub(crate) fn open(folder: PathBuf) -> Result<Self> {
        let file = folder.join("fingerprint.key");
        let key = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let key = random_text(43);
                write_private(&file, &key)?;
                key
            }
            stored => stored?,
        };
        Ok(Self { folder, fingerprint_key: Token::from(key.as_str()) })
    }

    /// Keeps a token, and returns the name to ask for it by.
    pub(crate) fn keep(&self, token: &Token) -> Result<String> {
        let name = random_text(16).to_lowercase();
        write_private(&self.file(&name), token.expose())?;
        Ok(name)
    }

    /// The bot's token for a repo, or `None` where the person's own credentials are used.
    pub(crate) fn lend(&self, repo: &Repo) -> Result<Option<Token>> {
        let Some(name) = &repo.credential else { return Ok(None) };
        let text = fs::read_to_string(self.file(name)).map_err(|cause| {
            Error::refused(format!("cannot read the token of {}: {cause}", repo.name)).with_hint(
                format!("Give it again with `holdbay repo set {} --token-file FILE`.", repo.name),
            )
        })?;
        Ok(Some(Token::from(text.as_str())))
    }

    pub(crate) fn forget(&self, name: &str) -> Result<()> {
        Ok(ignore_missing(fs::remove_file(self.file(name)))?)
    }

    /// A secret's plain fingerprint would let its reader test guesses at a weak password.
    pub(crate) fn key_fingerprint(&self, fingerprint: &str) -> Result<String> {
        let mac = Hmac::<Sha256>::new_from_slice(self.fingerprint_key.expose().as_bytes());
        let digest = mac.map_err(Error::internal)?.chain_update(fingerprint).finalize();
        Ok(hex::encode(&digest.into_bytes()[..8]))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.token"))
    }
}
