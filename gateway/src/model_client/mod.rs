//! Asks a language model, through genai, with our own connection, retries and time limit.

mod fault;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod reply;
mod request;
mod retry;
mod template;

use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{Headers, ModelIden, ServiceTarget};
use holdbay_config::{ModelSettings, Provider};
use holdbay_reviewer::agent::{Model, ModelError, Reply, Request};
use tokio::runtime::{Builder, Runtime};
use tokio::time::Instant;
use url::Url;

use fault::{Declined, Fault};
use template::Template;

use crate::credentials::model_key;
use crate::git::GitProgram;
use crate::{Error, HostEnvironment, Result, Token, http_client};

/// The configured model, for commands that run with no server. It keeps no daily budget.
pub struct DirectModel {
    client: ModelClient,
    runtime: Runtime,
}

impl DirectModel {
    /// Finds the key, and sends nothing yet.
    pub fn new(settings: &ModelSettings, host: HostEnvironment) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let client = runtime
            .block_on(async { ModelClient::new(settings, &GitProgram::find(host).await?).await })?;
        Ok(Self { client, runtime })
    }
}

impl Model for DirectModel {
    fn complete(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        self.runtime.block_on(self.client.ask(request)).map_err(|unanswered| unanswered.error)
    }
}

pub(crate) struct ModelClient {
    genai: genai::Client,
    target: ServiceTarget,
    settings: ModelSettings,
    key: Option<Token>,
    template: Template,
}

pub(crate) struct Unanswered {
    pub(crate) error: ModelError,
    /// The model may have worked on the request all the same.
    pub(crate) may_be_billed: bool,
}

impl ModelClient {
    /// Reads the key anew, so that replacing it needs no restart.
    pub(crate) async fn new(settings: &ModelSettings, git: &GitProgram) -> Result<Self> {
        let key = match &settings.key {
            Some(source) => Some(model_key::read(source, git.host()).await?),
            None => None,
        };
        let target = target(settings, key.as_ref());
        let url = Url::parse(target.endpoint.base_url()).map_err(Error::internal)?;
        let http = http_client::for_model(git, &url).await?;
        let template = Template::at(url.as_str(), &http, settings, key.as_ref());
        let genai = genai::Client::builder().with_reqwest(http).build().map_err(Error::internal)?;
        Ok(Self { genai, target, settings: settings.clone(), key, template })
    }

    /// Dropping the future closes the connection, which is how a request is called back.
    pub(crate) async fn ask(&self, request: &Request<'_>) -> Result<Reply, Unanswered> {
        let start = Instant::now();
        let time_left = || request.time_left.saturating_sub(start.elapsed());
        if !request.tools.is_empty() && self.template.lacks_tools(time_left()).await {
            return Err(Unanswered { error: ModelError::ToolsUnsupported, may_be_billed: false });
        }
        let mut may_be_billed = false;
        let mut failures = 0;
        loop {
            let fault = match self.attempt(request, time_left()).await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            failures += 1;
            may_be_billed |= fault.may_be_billed();
            let Some(pause) = retry::pause(&fault, failures).filter(|it| *it < time_left()) else {
                let error = fault.explain(&self.settings, self.key.as_ref());
                return Err(Unanswered { error, may_be_billed });
            };
            tracing::info!(failures, ?pause, "the model did not answer; asking again");
            tokio::time::sleep(pause).await;
        }
    }

    async fn attempt(&self, request: &Request<'_>, limit: Duration) -> Result<Reply, Fault> {
        let chat = request::chat(request, &self.settings)?;
        let options = request::options(request, &self.settings);
        let call = self.genai.exec_chat(self.target.clone(), chat, Some(&options));
        let answered = tokio::time::timeout(limit, call).await.map_err(|_| Fault::TimedOut)?;
        let body = match &answered {
            Ok(response) => response.captured_raw_body.as_ref(),
            Err(genai::Error::ChatResponseGeneration { response_body, .. }) => {
                Some(&**response_body)
            }
            Err(_) => None,
        };
        if let Some(declined) = body.and_then(Declined::in_success) {
            return Err(Fault::Declined(declined));
        }
        let salvaged = body.and_then(reply::salvage);
        match answered {
            Ok(response) => Ok(reply::read(&response)?),
            Err(error) => salvaged.ok_or_else(|| error.into()),
        }
    }
}

/// Left to itself, genai guesses the provider from the model's name.
fn target(settings: &ModelSettings, key: Option<&Token>) -> ServiceTarget {
    let (adapter, usual_url) = match settings.provider {
        Provider::Anthropic => (AdapterKind::Anthropic, "https://api.anthropic.com/v1"),
        // Newer models take tools only through the Responses API.
        Provider::Openai => (AdapterKind::OpenAIResp, "https://api.openai.com/v1"),
        Provider::Gemini => {
            (AdapterKind::Gemini, "https://generativelanguage.googleapis.com/v1beta")
        }
        // The settings insist on an address for these.
        Provider::OpenaiCompatible => (AdapterKind::OpenAI, ""),
    };
    let base = with_version(settings.url.as_deref().unwrap_or(usual_url), settings.provider);
    let auth = match key {
        Some(key) => AuthData::from_single(key.expose()),
        // The only way to have genai send no `Authorization` header.
        None => AuthData::RequestOverride {
            url: format!("{base}/chat/completions"),
            headers: Headers::default(),
        },
    };
    let endpoint = Endpoint::from_owned(format!("{base}/"));
    ServiceTarget { endpoint, auth, model: ModelIden::new(adapter, settings.name.as_str()) }
}

/// Providers' own tools disagree on whether an address includes the API's version, so both work.
fn with_version(address: &str, provider: Provider) -> String {
    let is_bare = Url::parse(address).is_ok_and(|url| url.path() == "/");
    match provider {
        _ if !is_bare => address.to_owned(),
        Provider::Gemini => format!("{address}/v1beta"),
        _ => format!("{address}/v1"),
    }
}

#[cfg(test)]
mod tests;
