//! The gitlab crate's endpoints over our transport.

use std::fmt::Display;

use async_trait::async_trait;
use bytes::Bytes;
use gitlab::api::{ApiError, AsyncClient, AsyncQuery, Endpoint, Pageable, RestClient, projects};
use http::header::AUTHORIZATION;
use http::{HeaderValue, Request, Response, request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use crate::forge::api::fault::{Fault, Outcome};
use crate::forge::api::location::Location;
use crate::forge::api::recognition::{GITLAB_ROUTE, by_name, is_gitlab};
use crate::forge::api::{Transport, paging, transport};
use crate::{Error, Token};

pub(super) struct Client {
    pub(super) transport: Transport,
    pub(super) location: Location,
    authorization: HeaderValue,
}

#[derive(Deserialize)]
pub(super) struct Project {
    /// Writes go by this, since GitLab refuses them at a renamed project's old path.
    pub(super) id: u64,
    pub(super) archived: Option<bool>,
    pub(super) permissions: Option<Memberships>,
    pub(super) merge_requests_access_level: Option<String>,
    pub(super) builds_access_level: Option<String>,
    pub(super) ci_config_path: Option<String>,
    pub(super) auto_devops_enabled: Option<bool>,
    pub(super) only_allow_merge_if_pipeline_succeeds: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Memberships {
    pub(super) project_access: Option<Membership>,
    pub(super) group_access: Option<Membership>,
}

#[derive(Deserialize)]
pub(super) struct Membership {
    pub(super) access_level: u32,
}

impl Client {
    /// In `host/a/b/c`, `a` is a group or the folder that GitLab is installed in. The token is
    /// sent to neither before a request without it has told which.
    pub(super) async fn locate(
        transport: &Transport,
        readings: &[Location],
        token: &Token,
    ) -> Outcome<Self> {
        let authorization = transport::authorization("Bearer", token.expose())?;
        let mut fault = Fault::unreadable("no part of the address leads to GitLab's API");
        for location in readings {
            if readings.len() > 1 && by_name(location).is_none() {
                let probe = transport::get(&format!("{}/{GITLAB_ROUTE}", location.site))?;
                match transport.exchange(&probe).await {
                    Ok(reply) if is_gitlab(&reply) => {}
                    Ok(_) | Err(Fault::Redirected(_)) => continue,
                    Err(answer @ Fault::Answered { .. }) => {
                        fault = answer;
                        continue;
                    }
                    Err(other) => return Err(other),
                }
            }
            let (transport, location) = (transport.clone(), location.clone());
            return Ok(Self { transport, location, authorization });
        }
        Err(fault)
    }

    /// Takes what a builder gives. One fails only over a mistake of ours.
    pub(super) async fn ask<T: DeserializeOwned + 'static>(
        &self,
        built: Result<impl Endpoint + Sync, impl Display>,
    ) -> Outcome<T> {
        let endpoint = built.map_err(Error::internal)?;
        Ok(endpoint.query_async(self).await?)
    }

    /// The crate's own paging stops at a short page, which GitLab gives when it hides an entry.
    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        built: Result<impl Endpoint + Pageable, impl Display>,
    ) -> Outcome<Vec<T>> {
        let endpoint = built.map_err(Error::internal)?;
        let mut url = self.rest_endpoint(&endpoint.endpoint())?;
        endpoint.parameters().add_to_url(&mut url);
        url.query_pairs_mut().append_pair("per_page", "100");
        paging::read_all(None, |page| self.send(Request::get(format!("{url}&page={page}")), vec![]))
            .await
    }

    pub(super) async fn project(&self, path_or_id: &str) -> Outcome<Project> {
        let endpoint = projects::Project::builder().project(path_or_id).build();
        self.ask(endpoint).await
    }

    async fn send(&self, head: request::Builder, body: Vec<u8>) -> Outcome<Response<Bytes>> {
        let request = head.header(AUTHORIZATION, &self.authorization).body(body.into());
        self.transport.send(&request.map_err(Error::internal)?).await
    }
}

impl RestClient for Client {
    type Error = Fault;

    fn rest_endpoint(&self, endpoint: &str) -> Result<Url, ApiError<Fault>> {
        Ok(format!("{}/api/v4/{endpoint}", self.location.site).parse()?)
    }
}

#[async_trait]
impl AsyncClient for Client {
    async fn rest_async(
        &self,
        head: request::Builder,
        body: Vec<u8>,
    ) -> Result<Response<Bytes>, ApiError<Fault>> {
        self.send(head, body).await.map_err(ApiError::client)
    }
}

impl From<ApiError<Fault>> for Fault {
    fn from(error: ApiError<Fault>) -> Self {
        match error {
            ApiError::Client { source } => source,
            ApiError::DataType { source, .. } => Self::unreadable(source),
            // The transport passes on only successes, so this is one that is not JSON.
            ApiError::GitlabService { .. } => Self::unreadable("it is not JSON"),
            other => Error::internal(other).into(),
        }
    }
}
