//! Credentials with no mark of their own, which their name and their shape give away together.

use std::sync::OnceLock;

use regex::bytes::Regex;

use crate::secrets::compile;

const HEX_32: &str = "[0-9a-f]{32}";
const HEX_40: &str = "[0-9a-f]{40}";
const HEX_64: &str = "[0-9a-f]{64}";
const UUID: &str = "[0-9a-f-]{36}";

/// What it is, what its name holds once separators are dropped, and the whole value's pattern.
pub(in crate::secrets) const PROVIDERS: &[(&str, &str, &str)] = &[
    ("AWS secret key", "secretaccesskey", "[[:alnum:]/+]{40}"),
    ("AWS secret key", "awssecret", "[[:alnum:]/+]{40}"),
    ("Azure storage key", "accountkey", "[[:alnum:]/+]{86}=="),
    ("Azure shared access key", "sharedaccesskey", "[[:alnum:]/+]{43}="),
    ("Azure OpenAI key", "azureopenai", HEX_32),
    ("AssemblyAI key", "assemblyai", HEX_32),
    ("Auth0 client secret", "auth0clientsecret", r"[\w-]{64}"),
    ("Cloudflare token", "cloudflare", r"[\w-]{40}|[0-9a-f]{37}"),
    ("Cohere key", "cohere", "[[:alnum:]]{40}"),
    ("Confluent secret", "confluent", "[[:alnum:]/+]{64}"),
    ("Datadog key", "datadog", "[0-9a-f]{32}|[0-9a-f]{40}"),
    ("Datadog key", "ddapikey", HEX_32),
    ("Deepgram key", "deepgram", HEX_40),
    ("DeepSeek key", "deepseek", "sk-[0-9a-f]{32}"),
    ("Fastly token", "fastly", r"[\w-]{32}"),
    ("GitHub token", "github", HEX_40),
    ("Heroku key", "heroku", UUID),
    ("Hetzner token", "hcloud", "[[:alnum:]]{64}"),
    ("IBM Cloud key", "ibmcloud", r"[\w-]{44}"),
    ("LaunchDarkly key", "launchdarkly", "(?:api|sdk)-[0-9a-f-]{36}"),
    ("Linode token", "linode", HEX_64),
    ("Mistral key", "mistral", "[[:alnum:]]{32}"),
    ("Okta token", "okta", r"00[\w-]{40}"),
    ("OpenAI key", "openai", "sk-[[:alnum:]]{48}"),
    ("PagerDuty key", "pagerduty", r"[\w+-]{20}"),
    ("PayPal secret", "paypal", r"E[\w-]{79}"),
    ("Postmark token", "postmark", UUID),
    ("Scaleway key", "scwsecret", UUID),
    ("Snyk token", "snyk", UUID),
    ("Twilio token", "twilio", HEX_32),
    ("Vercel token", "vercel", "[[:alnum:]]{24}"),
    ("Vultr key", "vultr", "[A-Z0-9]{36}"),
    ("Weights & Biases key", "wandb", HEX_40),
    ("private key", "privatekey", "[[:alnum:]/+]{43}="),
    ("Zendesk token", "zendesk", "[[:alnum:]]{40}"),
];

pub(super) fn is_named(word: &str) -> bool {
    PROVIDERS.iter().any(|provider| provider.1 == word)
}

/// What the value is, if a provider's name is in its name and it has that provider's shape.
pub(super) fn recognise(name: &str, value: &str) -> Option<&'static str> {
    static SHAPES: [OnceLock<Regex>; PROVIDERS.len()] = [const { OnceLock::new() }; _];
    let name = name.replace(['_', '-', '.'], "").to_ascii_lowercase();
    PROVIDERS.iter().zip(&SHAPES).find_map(|(&(kind, word, pattern), shape)| {
        let fits = || {
            shape.get_or_init(|| compile(&format!("^(?:{pattern})$"))).is_match(value.as_bytes())
        };
        (name.contains(word) && fits()).then_some(kind)
    })
}
