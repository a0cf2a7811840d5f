//! A task's access, its issue and its exposure.

use std::collections::BTreeMap;

use holdbay_config::{AllowList, BackendKind};
use holdbay_gateway::{DenialReason, EffectiveAccess, GATEWAY_PLACEHOLDER, model};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Worded;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MoreAccess {
    pub allow: Vec<String>,
    pub grants: Vec<String>,
    pub issue: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Access {
    #[schemars(with = "Vec<String>")]
    pub hosts: AllowList,
    #[schemars(with = "Vec<String>")]
    pub private_hosts: AllowList,
    /// With `{gateway}` and `{token}` to be filled in.
    pub variables: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Observation {
    Run {
        /// `bubblewrap`, `container` or `user`.
        #[schemars(with = "String")]
        backend: BackendKind,
        resumed: bool,
    },
    Host {
        host: String,
    },
    Denial {
        target: String,
        /// `not-allowed`, `private-address`, `unusable-address`, `unresolved`, `other-tls-name` or
        /// `closed-route`.
        #[schemars(with = "String")]
        reason: DenialReason,
    },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    pub number: i64,
    pub url: Option<String>,
    pub title: String,
    pub author: String,
    pub body: String,
    pub comments: Vec<IssueComment>,
    pub comments_left_out: usize,
    /// The same for reading.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct IssueComment {
    pub author: String,
    pub body: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exposure {
    /// `possible`, `model-only`, `nothing-from-outside` or `unknown`.
    pub injection: String,
    /// `watched`, `partly-watched`, `separate-user` or `not-watched`.
    pub coverage: String,
    pub summary: String,
    pub issue: Option<GivenIssue>,
    pub calls: Vec<GrantCall>,
    pub hosts: Vec<String>,
    pub denials: Vec<Denial>,
    pub unlisted_denials: i64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GivenIssue {
    pub number: i64,
    pub url: Option<String>,
    pub title: String,
    pub author: String,
    pub commenters: Vec<String>,
    pub read: bool,
    /// As the agent gets it.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GrantCall {
    pub grant: String,
    /// The grant is the agent's own model.
    pub model: bool,
    pub method: String,
    /// Null for all the paths that came once the list was full.
    pub path: Option<String>,
    pub count: i64,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Denial {
    pub target: String,
    pub reason: String,
    pub count: i64,
}

impl Access {
    /// The variables for an agent that has this token, and reaches the gateway at this address.
    pub fn variables_for(&self, gateway: &str, token: &str) -> BTreeMap<String, String> {
        let filled = |it: &str| it.replace(GATEWAY_PLACEHOLDER, gateway).replace("{token}", token);
        self.variables.iter().map(|(name, value)| (name.clone(), filled(value))).collect()
    }
}

impl Worded for Issue {
    fn text(&self) -> &str {
        &self.text
    }
}

impl From<EffectiveAccess> for Access {
    fn from(EffectiveAccess { hosts, private_hosts, variables }: EffectiveAccess) -> Self {
        Self { hosts, private_hosts, variables }
    }
}

impl From<Observation> for holdbay_gateway::Observation {
    fn from(seen: Observation) -> Self {
        match seen {
            Observation::Run { backend, resumed } => Self::Run { backend, is_resumed: resumed },
            Observation::Host { host } => Self::Host(host),
            Observation::Denial { target, reason } => Self::Denial { target, reason },
        }
    }
}

impl From<model::Issue> for Issue {
    fn from(issue: model::Issue) -> Self {
        let comment = |it: model::IssueComment| IssueComment { author: it.author, body: it.body };
        Self {
            text: issue.text(),
            number: issue.number,
            url: issue.url,
            title: issue.title,
            author: issue.author,
            body: issue.body,
            comments: issue.comments.into_iter().map(comment).collect(),
            comments_left_out: issue.comments_left_out,
        }
    }
}

impl From<model::Exposure> for Exposure {
    fn from(exposure: model::Exposure) -> Self {
        let issue = |issue: model::Issue| GivenIssue {
            text: issue.text(),
            commenters: issue.commenters().into_iter().map(str::to_owned).collect(),
            number: issue.number,
            url: issue.url,
            title: issue.title,
            author: issue.author,
            read: exposure.has_read_issue,
        };
        let call = |call: model::GrantCall| GrantCall {
            grant: call.grant,
            model: call.is_to_model,
            method: call.method,
            path: call.path,
            count: call.times,
        };
        let denial =
            |model::Denied { target, reason, times: count }| Denial { target, reason, count };
        Self {
            injection: exposure.injection().to_string(),
            coverage: exposure.coverage.to_string(),
            summary: exposure.summary(),
            issue: exposure.issue.map(issue),
            calls: exposure.calls.into_iter().map(call).collect(),
            hosts: exposure.hosts,
            denials: exposure.denials.into_iter().map(denial).collect(),
            unlisted_denials: exposure.unlisted_denials,
        }
    }
}
