//! Which database a store is in.

use std::fmt;
use std::path::PathBuf;

use url::Url;

use crate::{Error, Result, Token};

/// Those of libpq's that sqlx knows. It would log any other with its value, and then ignore it.
const PARAMETERS: &[&str] = &[
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
];

#[derive(Clone, Debug)]
pub(crate) enum Database {
    Sqlite(PathBuf),
    Postgres(PostgresUrl),
}

/// Neither `Display` nor `Debug` shows its password.
#[derive(Clone)]
pub(crate) struct PostgresUrl(Url);

impl PostgresUrl {
    /// An error quotes nothing, since any part of a misshapen URL may be its password.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let unusable = |problem: &str| {
            Error::invalid(format!("the database's URL {problem}")).with_hint(
                "Write it like postgres://USER@HOST:5432/NAME, and give a password with \
                 punctuation in it as `password`, under [database].",
            )
        };
        let mut url = Url::parse(text).map_err(|_| unusable("cannot be read"))?;
        if !["postgres", "postgresql"].contains(&url.scheme()) || !url.has_authority() {
            return Err(unusable("does not start with postgres://"));
        }
        if url.fragment().is_some() || url.path().contains('@') {
            return Err(unusable("has a / or a # before its host"));
        }
        if url.query_pairs().any(|(name, _)| !PARAMETERS.contains(&&*name)) {
            return Err(unusable(&format!("has a parameter other than {}", PARAMETERS.join(", "))));
        }
        if !url.query_pairs().any(|(name, _)| name == "application_name") {
            url.query_pairs_mut().append_pair("application_name", "holdbay");
        }
        Ok(Self(url))
    }

    pub(crate) fn with_password(mut self, password: &Token) -> Self {
        // Of several, sqlx takes the last.
        self.0.query_pairs_mut().append_pair("password", password.expose());
        self
    }

    pub(super) fn expose(&self) -> &str {
        self.0.as_str()
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(file) => file.display().fmt(f),
            Self::Postgres(url) => url.fmt(f),
        }
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = self.0.clone();
        shown.set_query(None);
        // This fails only for a URL with no host, which has no password there.
        shown.set_password(None).ok();
        f.write_str(shown.as_str())
    }
}

impl fmt::Debug for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_never_shown_wherever_it_was_put() {
        for text in
            ["postgres://ada:sesame@db:5432/app", "postgres://ada@db:5432/app?password=sesame"]
        {
            let url = PostgresUrl::parse(text).unwrap().with_password(&"sesame".into());
            assert_eq!(format!("{url:?}"), "postgres://ada@db:5432/app");
        }
        for text in [
            "postgres://ada:open/sesame@db/app",
            "postgres://ada:1/sesame@db/app",
            "postgres://ada:1?sesame@db/app",
            "postgres://ada:1#sesame@db/app",
            "postgres://ada@db/app?sslpassword=sesame",
            "postgres:ada:sesame",
            "mysql://ada:sesame@db/app",
            "host=db password=sesame",
        ] {
            assert!(
                !PostgresUrl::parse(text).unwrap_err().explained().contains("sesame"),
                "{text}"
            );
        }
    }
}
