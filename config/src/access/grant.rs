//! The `[grants.NAME]` tables: services that a task can be given, without their keys.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::Url;

use super::UrlPath;
use crate::SecretSource;
use crate::server::plain_url;

/// Without `TRACE`, which echoes the key, and `CONNECT`, which has no path.
const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const KEY: &str = "{key}";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GrantSettings {
    #[serde(deserialize_with = "service_url")]
    pub url: Url,
    /// `None` for a service that needs none.
    #[serde(default, deserialize_with = "key_source")]
    pub key: Option<SecretSource>,
    #[serde(default)]
    pub header: KeyHeader,
    #[serde(deserialize_with = "methods")]
    pub methods: Vec<String>,
    /// From the end of `url`.
    #[serde(deserialize_with = "paths")]
    pub paths: Vec<UrlPath>,
    repos: Option<Vec<String>>,
    /// It is the agent's own model, whose replies do not count as text from outside.
    #[serde(default)]
    pub model: bool,
    /// For the sandbox. `{url}` stands for the grant's address, and `{token}` for the task's token.
    #[serde(default, deserialize_with = "variables")]
    pub env: BTreeMap<String, String>,
}

/// The header that carries the key, written like `x-api-key: {key}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct KeyHeader {
    name: String,
    value: String,
}

impl GrantSettings {
    pub fn is_for(&self, repo: &str) -> bool {
        self.repos.as_ref().is_none_or(|repos| repos.iter().any(|named| named == repo))
    }

    pub fn permits(&self, method: &str, path: &UrlPath) -> bool {
        self.methods.iter().any(|own| own == method)
            && self.paths.iter().any(|prefix| path.is_under(prefix))
    }

    pub(crate) fn named_repos(&self) -> impl Iterator<Item = &str> {
        self.repos.iter().flatten().map(String::as_str)
    }

    pub(crate) fn anchor_key_file(&mut self, folder: &Path) {
        self.key.iter_mut().for_each(|source| source.anchor(folder));
    }
}

impl KeyHeader {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn value_with(&self, key: &str) -> String {
        self.value.replace(KEY, key)
    }
}

impl Default for KeyHeader {
    fn default() -> Self {
        Self { name: "authorization".to_owned(), value: format!("Bearer {KEY}") }
    }
}

impl TryFrom<String> for KeyHeader {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_printable = text.chars().all(|c| matches!(c, ' '..='~'));
        (text.split_once(':'))
            .filter(|(name, value)| is_printable && is_name(name) && value.contains(KEY))
            .map(|(name, value)| Self { name: name.to_lowercase(), value: value.trim().into() })
            .ok_or(r#"write the header like "x-api-key: {key}", with {key} as it stands"#)
    }
}

pub(crate) fn grants<'de, D: Deserializer<'de>>(
    tables: D,
) -> Result<BTreeMap<String, GrantSettings>, D::Error> {
    let grants = BTreeMap::<String, GrantSettings>::deserialize(tables)?;
    match grants.keys().find(|name| !is_name(name)) {
        Some(name) => Err(D::Error::custom(format!(
            "{name:?} cannot name a grant; use letters, digits, `-` and `_`"
        ))),
        None => Ok(grants),
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

fn service_url<'de, D: Deserializer<'de>>(text: D) -> Result<Url, D::Error> {
    plain_url(&String::deserialize(text)?).and_then(|url| url.parse().ok()).ok_or_else(|| {
        D::Error::custom("write the address like https://api.example.org, with no key and no query")
    })
}

fn key_source<'de, D: Deserializer<'de>>(source: D) -> Result<Option<SecretSource>, D::Error> {
    match SecretSource::deserialize(source) {
        Ok(SecretSource::Text(_)) | Err(_) => {
            Err(D::Error::custom(r#"say where the key is: { file = "PATH" } or { env = "NAME" }"#))
        }
        Ok(source) => Ok(Some(source)),
    }
}

fn methods<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<String>, D::Error> {
    let methods: Vec<_> =
        Vec::<String>::deserialize(list)?.iter().map(|method| method.to_uppercase()).collect();
    if methods.is_empty() || !methods.iter().all(|method| METHODS.contains(&method.as_str())) {
        return Err(D::Error::custom(format!("name one or more of {}", METHODS.join(", "))));
    }
    Ok(methods)
}

fn paths<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<UrlPath>, D::Error> {
    let paths = Vec::deserialize(list)?;
    if paths.is_empty() {
        return Err(D::Error::custom(r#"name one or more paths; "/" is the whole service"#));
    }
    Ok(paths)
}

fn variables<'de, D: Deserializer<'de>>(table: D) -> Result<BTreeMap<String, String>, D::Error> {
    let variables = BTreeMap::<String, String>::deserialize(table)?;
    let problem = variables.iter().find_map(|(name, value)| {
        if !is_name(name) {
            return Some(format!("{name:?} cannot name a variable"));
        }
        let advice = "the agent never gets the key; give it {token}, which stands in for it";
        value.contains(KEY).then(|| format!("{name}: {advice}"))
    });
    problem.map_or(Ok(variables), |problem| Err(D::Error::custom(problem)))
}

#[cfg(test)]
mod tests {
    use crate::Config;

    const SOUND: &str = r#"
        [grants.model]
        url = "https://api.example.org"
        key = { env = "KEY" }
        header = "x-api-key: {key}"
        methods = ["post"]
        paths = ["/v1/messages"]
        env = { API_KEY = "{token}" }
    "#;

    #[test]
    fn a_mistake_in_a_grant_is_explained_and_no_key_is_repeated() {
        let parse = |text: &str| Config::parse("holdbay.toml".as_ref(), text);
        assert_eq!(parse(SOUND).unwrap().grants["model"].methods, ["POST"]);
        for (sound, mistaken, advice) in [
            ("grants.model", "grants.'a/b'", "cannot name a grant"),
            ("https://", "https://me:hunter2@", "with no key"),
            (r#"{ env = "KEY" }"#, r#""hunter2""#, "say where the key is"),
            (": {key}", ": hunter2", "write the header like"),
            ("post", "trace", "name one or more of GET"),
            ("/v1/messages", "/v1/*", "has a `*`"),
            (r#""/v1/messages""#, "", "name one or more paths"),
            ("{token}", "{key}", "never gets the key"),
        ] {
            let problem = parse(&SOUND.replace(sound, mistaken)).unwrap_err().to_string();
            assert!(problem.contains(advice) && !problem.contains("hunter2"), "{problem}");
        }
    }
}
