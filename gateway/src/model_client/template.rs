//! Asks llama.cpp whether its chat template has tools.
//!
//! If it has none, the server drops them without a word. A request with tools carries no schema,
//! so a small model would then ramble until its time or its tokens ran out.

use std::time::Duration;

use holdbay_config::{ModelSettings, Provider};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::Token;

const TIME_LIMIT: Duration = Duration::from_secs(5);

pub(super) struct Template {
    /// `None` if the server cannot be llama.cpp.
    question: Option<RequestBuilder>,
    lacks_tools: OnceCell<bool>,
}

impl Template {
    pub(super) fn at(
        base: &str,
        http: &Client,
        settings: &ModelSettings,
        key: Option<&Token>,
    ) -> Self {
        let root = base.strip_suffix("/v1/");
        let question =
            root.filter(|_| settings.provider == Provider::OpenaiCompatible).map(|root| {
                let question =
                    http.get(format!("{root}/props")).query(&[("model", &settings.name)]);
                key.into_iter().fold(question, |question, key| question.bearer_auth(key.expose()))
            });
        Self { question, lacks_tools: OnceCell::new() }
    }

    /// Other servers do not know the route, so all but a clear no counts as having them.
    pub(super) async fn lacks_tools(&self, time_left: Duration) -> bool {
        let has_tools = async {
            let question = self.question.as_ref()?.try_clone()?.timeout(TIME_LIMIT.min(time_left));
            let properties: Value = question.send().await.ok()?.json().await.ok()?;
            properties["chat_template_caps"]["supports_tools"].as_bool()
        };
        *self.lacks_tools.get_or_init(|| async { has_tools.await == Some(false) }).await
    }
}
