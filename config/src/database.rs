//! The `[database]` table.

use std::fmt;
use std::path::Path;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use crate::SecretSource;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DatabaseSettings {
    /// A PostgreSQL database. Without one, the state is in SQLite, in the data folder.
    pub url: Option<SecretSource>,
    /// Replaces any that the URL has.
    pub password: Option<SecretSource>,
}

impl DatabaseSettings {
    /// The variable that comes before `url`.
    pub const URL_VARIABLE: &str = "HOLDBAY_DATABASE_URL";

    /// The variables that may hold the password, and that no other program must get from us.
    pub fn secret_variables(&self) -> impl Iterator<Item = &str> {
        let named = self.sources().filter_map(|source| match source {
            SecretSource::Variable { env } => Some(env.as_str()),
            _ => None,
        });
        named.chain([Self::URL_VARIABLE, "PGPASSWORD"])
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &SecretSource> {
        self.url.iter().chain(&self.password)
    }

    /// Takes relative paths as starting from the folder of the settings file.
    pub(crate) fn anchor_files(&mut self, folder: &Path) {
        self.url.iter_mut().chain(&mut self.password).for_each(|source| source.anchor(folder));
    }
}

pub(crate) fn table<'de, D: Deserializer<'de>>(table: D) -> Result<DatabaseSettings, D::Error> {
    table.deserialize_map(Table)
}

/// A plain table, but for `database = "URL"`, which serde's own words would quote.
struct Table;

impl<'de> Visitor<'de> for Table {
    type Value = DatabaseSettings;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table [database], with the address as its `url`")
    }

    fn visit_str<E: serde::de::Error>(self, _: &str) -> Result<Self::Value, E> {
        Err(E::invalid_type(Unexpected::Other("a string"), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        DatabaseSettings::deserialize(MapAccessDeserializer::new(table))
    }
}
