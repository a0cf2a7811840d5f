//! The `[model]` table, which a repo can narrow under `[repos.NAME.model]`.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use strum::{Display, IntoStaticStr};

use crate::PathSet;
use crate::server::{plain_url, positive_duration};

/// Less leaves no room for a diff beside the instructions.
const LEAST_INPUT_TOKENS: u64 = 2048;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Table")]
pub struct ModelSettings {
    pub provider: Provider,
    pub name: String,
    /// The API's base address, with no final slash. `None` is the provider's own.
    pub url: Option<String>,
    /// `None` for a server that needs no key.
    pub key: Option<KeySource>,
    /// How much one request and its reply may hold together.
    pub context_tokens: u64,
    /// How long one reply may be, thinking included.
    pub output_tokens: u64,
    /// `None` leaves the choice to the back end.
    pub output_parameter: Option<OutputParameter>,
    /// How many requests one part of a change may take.
    pub turns: u32,
    /// How long the whole review of one revision may take.
    pub timeout: Duration,
    pub tokens_per_revision: u64,
    pub tokens_per_day: u64,
    /// How many revisions may be before the model at one time.
    pub reviews_at_once: usize,
    /// Whether the server has tool calls.
    pub tools: bool,
    pub prices: Option<Prices>,
    /// Paths of which the model learns neither the content nor the name.
    pub hidden_paths: PathSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Display, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Provider {
    Anthropic,
    Openai,
    Gemini,
    OpenaiCompatible,
}

impl Provider {
    fn usual_variable(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("ANTHROPIC_API_KEY"),
            Self::Openai => Some("OPENAI_API_KEY"),
            Self::Gemini => Some("GEMINI_API_KEY"),
            // OpenAI's key must not go to someone else's server unasked.
            Self::OpenaiCompatible => None,
        }
    }
}

/// Where the key is. The settings never hold the key itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeySource {
    File(PathBuf),
    Variable(String),
    /// A program that prints the key, and its arguments. No shell is involved.
    Command {
        program: String,
        arguments: Vec<String>,
    },
}

/// The name under which an OpenAI-compatible server takes the output limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OutputParameter {
    MaxTokens,
    MaxCompletionTokens,
}

/// What a million tokens cost, in the operator's currency.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    /// For input that the provider had cached. `None` is the price of other input.
    pub cached_input: Option<f64>,
}

impl ModelSettings {
    /// A model with every other setting at its default.
    pub fn new(provider: Provider, name: &str, url: Option<&str>) -> Self {
        // A local server's context is whatever it was started with, so little is assumed.
        let is_local = provider == Provider::OpenaiCompatible;
        Self {
            provider,
            name: name.to_owned(),
            url: url.map(str::to_owned),
            key: provider.usual_variable().map(|name| KeySource::Variable(name.to_owned())),
            context_tokens: if is_local { 16_384 } else { 128_000 },
            output_tokens: if is_local { 2048 } else { 16_000 },
            output_parameter: None,
            turns: 8,
            timeout: Duration::from_mins(10),
            tokens_per_revision: 1_000_000,
            tokens_per_day: 10_000_000,
            reviews_at_once: if is_local { 1 } else { 4 },
            tools: true,
            prices: None,
            hidden_paths: PathSet::default(),
        }
    }

    /// A relative path starts at `folder`, which holds the settings.
    pub(crate) fn anchor_key_file(&mut self, folder: &Path) {
        if let Some(KeySource::File(path)) = &mut self.key {
            *path = folder.join(&*path);
        }
    }

    pub(crate) fn narrowed_by(&self, repo: &RepoModelSettings) -> Option<Self> {
        let mut narrowed = self.clone();
        narrowed.hidden_paths.extend(&repo.hidden_paths);
        repo.enabled.then_some(narrowed)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RepoModelSettings {
    enabled: bool,
    #[serde(deserialize_with = "hidden_paths")]
    pub(crate) hidden_paths: PathSet,
}

impl Default for RepoModelSettings {
    fn default() -> Self {
        Self { enabled: true, hidden_paths: PathSet::default() }
    }
}

/// The table as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    provider: Provider,
    name: String,
    #[serde(default, deserialize_with = "base_url")]
    url: Option<String>,
    key_file: Option<PathBuf>,
    key_env: Option<String>,
    key_command: Option<Vec<String>>,
    context_tokens: Option<NonZeroU64>,
    output_tokens: Option<NonZeroU64>,
    output_parameter: Option<OutputParameter>,
    turns: Option<NonZeroU32>,
    #[serde(default, deserialize_with = "timeout")]
    timeout: Option<Duration>,
    tokens_per_revision: Option<NonZeroU64>,
    tokens_per_day: Option<NonZeroU64>,
    reviews_at_once: Option<NonZeroUsize>,
    tools: Option<bool>,
    prices: Option<Prices>,
    #[serde(default, deserialize_with = "hidden_paths")]
    hidden_paths: PathSet,
}

impl TryFrom<Table> for ModelSettings {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        table.check()?;
        let usual = Self::new(table.provider, table.name.trim(), table.url.as_deref());
        let or = |given: Option<NonZeroU64>, usual| given.map_or(usual, NonZeroU64::get);
        let context_tokens = or(table.context_tokens, usual.context_tokens);
        let output_tokens = or(table.output_tokens, usual.output_tokens.min(context_tokens / 4));
        if context_tokens.saturating_sub(output_tokens) < LEAST_INPUT_TOKENS {
            return Err(format!(
                "`context_tokens` must exceed `output_tokens` by {LEAST_INPUT_TOKENS} or more, \
                 to leave room for a diff"
            ));
        }
        Ok(Self {
            key: table.key_source()?.or(usual.key),
            context_tokens,
            output_tokens,
            output_parameter: table.output_parameter,
            turns: table.turns.map_or(usual.turns, NonZeroU32::get),
            timeout: table.timeout.unwrap_or(usual.timeout),
            tokens_per_revision: or(table.tokens_per_revision, usual.tokens_per_revision),
            tokens_per_day: or(table.tokens_per_day, usual.tokens_per_day),
            reviews_at_once: table.reviews_at_once.map_or(usual.reviews_at_once, NonZeroUsize::get),
            tools: table.tools.unwrap_or(usual.tools),
            prices: table.prices,
            hidden_paths: table.hidden_paths,
            ..usual
        })
    }
}

impl Table {
    fn check(&self) -> Result<(), &'static str> {
        let mut prices = self.prices.iter().flat_map(|prices| {
            [prices.input, prices.output, prices.cached_input.unwrap_or_default()]
        });
        if self.name.trim().is_empty() {
            Err("`name` is empty; write the model's name as its provider spells it")
        } else if self.provider == Provider::OpenaiCompatible && self.url.is_none() {
            Err("this provider needs a `url`, like \"http://127.0.0.1:8080/v1\"")
        } else if self.provider != Provider::OpenaiCompatible && self.output_parameter.is_some() {
            Err("`output_parameter` is only for the provider `openai-compatible`; take it out")
        } else if prices.any(|price| !price.is_finite() || price < 0.0) {
            Err("a price must be zero or more")
        } else {
            Ok(())
        }
    }

    fn key_source(&self) -> Result<Option<KeySource>, &'static str> {
        let is_variable = |name: &str| {
            !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        Ok(Some(match (&self.key_file, &self.key_env, self.key_command.as_deref()) {
            (None, None, None) => return Ok(None),
            (Some(path), None, None) => KeySource::File(path.clone()),
            (None, Some(name), None) if is_variable(name) => KeySource::Variable(name.clone()),
            // The value is not quoted, since it may well be the key.
            (None, Some(_), None) => return Err("`key_env` takes a variable's name, not the key"),
            (None, None, Some([program, arguments @ ..])) => {
                KeySource::Command { program: program.clone(), arguments: arguments.to_vec() }
            }
            (None, None, Some([])) => {
                return Err(r#"`key_command` needs a program, like ["pass", "show", "model"]"#);
            }
            _ => return Err("give only one of `key_file`, `key_env` and `key_command`"),
        }))
    }
}

fn base_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    const ADVICE: &str =
        "write the API's address like \"http://127.0.0.1:8080/v1\", with no key or query in it";
    // Servers' manuals tend to show the whole address of a request.
    const ROUTES: [&str; 3] = ["/chat/completions", "/messages", "/responses"];
    let url = plain_url(&String::deserialize(deserializer)?);
    let url = url.ok_or_else(|| D::Error::custom(ADVICE))?;
    Ok(Some(ROUTES.iter().find_map(|route| url.strip_suffix(route)).unwrap_or(&url).to_owned()))
}

/// Refuses patterns that would hide less than they seem to. Nobody would notice until too late.
fn hidden_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathSet, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?;
    for pattern in &patterns {
        let advice = if pattern.starts_with('!') {
            "cannot make an exception; list only what to hide".to_owned()
        } else if pattern.trim() != pattern || pattern.trim_matches(['.', '/']).is_empty() {
            "names no path, or has space around it".to_owned()
        } else if pattern
            .split('\\')
            .skip(1)
            .any(|rest| !rest.starts_with(['*', '?', '[', ']', '{', '}']))
        {
            "has a backslash; put `/` between folders".to_owned()
        } else if pattern.contains('*')
            && pattern != "**"
            && !pattern.trim_end_matches('/').contains('/')
        {
            format!(
                "is unclear; write `**/{pattern}` for every folder, or `/{pattern}` for the top"
            )
        } else {
            continue;
        };
        return Err(D::Error::custom(format!("`{pattern}` in `hidden_paths` {advice}")));
    }
    PathSet::try_from(patterns).map_err(D::Error::custom)
}

fn timeout<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    positive_duration(deserializer).map(Some)
}
