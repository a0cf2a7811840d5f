//! Finds the database that the settings and the environment name, with its password.

use holdbay_config::{DatabaseSettings, SecretSource};

use super::read_secret;
use crate::store::{Database, PostgresUrl};
use crate::{DataDir, Error, HostEnvironment, Result, Token};

impl Database {
    pub(crate) fn of(
        data: &DataDir,
        settings: &DatabaseSettings,
        host: &HostEnvironment,
    ) -> Result<Self> {
        let url = match (host.get(DatabaseSettings::URL_VARIABLE), &settings.url) {
            (Some(url), _) => Token::from(url),
            (None, Some(source)) => read("url", source, host)?,
            (None, None) if settings.password.is_some() => {
                return Err(Error::invalid("[database] has a `password`, but no `url`")
                    .with_hint("Give it one, or set HOLDBAY_DATABASE_URL."));
            }
            (None, None) => return Ok(Self::Sqlite(data.database())),
        };
        let url = PostgresUrl::parse(url.expose())?;
        Ok(Self::Postgres(match &settings.password {
            Some(source) => url.with_password(&read("password", source, host)?),
            None => url,
        }))
    }
}

/// The error does not name the file or variable, which may be the secret itself, put there by a slip.
fn read(setting: &str, source: &SecretSource, host: &HostEnvironment) -> Result<Token> {
    read_secret(source, host).map_err(|error| {
        let problem = match source {
            SecretSource::Variable { .. } => "a variable that is not set",
            _ => "a file that cannot be read",
        };
        Error::invalid(format!("`{setting}` under [database] names {problem}"))
            .with_hint(error.hint().unwrap_or_default())
    })
}
