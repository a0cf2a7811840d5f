//! octocrab over our transport.
//!
//! Replies are read into small types of our own. octocrab's want fields that Holdbay has no use
//! for, and one that an older Enterprise Server leaves out would fail the whole request.

use bytes::Bytes;
use http::header::ACCEPT;
use http::{HeaderValue, Request, Response};
use http_body_util::{BodyExt, Full};
use octocrab::auth::AppAuth;
use octocrab::{AuthState, OctoBody, Octocrab, OctocrabBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::form_urlencoded;

use crate::forge::api::fault::{Fault, Outcome};
use crate::forge::api::location::Location;
use crate::forge::api::{Transport, paging, transport};
use crate::{Error, Result, Token};

pub(super) struct Client(Octocrab);

impl Client {
    pub(super) fn with_token(
        transport: Transport,
        location: &Location,
        token: &Token,
    ) -> Result<Self> {
        // octocrab would find an unusable token only later, and say less about it.
        transport::authorization("Bearer", token.expose())?;
        Ok(Self::new(transport, location, AuthState::AccessToken { token: token.expose().into() }))
    }

    /// Signs each request with a fresh JWT.
    pub(super) fn as_app(transport: Transport, location: &Location, app: AppAuth) -> Self {
        Self::new(transport, location, AuthState::App(app))
    }

    fn new(transport: Transport, location: &Location, auth: AuthState) -> Self {
        let base = api_base(location);
        let service =
            tower::service_fn(move |request| forward(transport.clone(), base.clone(), request));
        let Ok(client) = OctocrabBuilder::new_empty().with_service(service).with_auth(auth).build();
        Self(client)
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: &str) -> Outcome<T> {
        Ok(self.0.get(route, None::<&()>).await?)
    }

    /// For when the headers matter too.
    pub(super) async fn get_reply(&self, route: String) -> Outcome<Response<Bytes>> {
        let (head, body) = self.0._get(route).await?.into_parts();
        Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
    }

    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        route: &str,
        filters: &[(&str, &str)],
        field: Option<&str>,
    ) -> Outcome<Vec<T>> {
        paging::read_all(field, |page| {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.extend_pairs(filters).append_pair("per_page", "100");
            self.get_reply(format!("{route}?{}&page={page}", query.finish()))
        })
        .await
    }

    pub(super) async fn post<T: DeserializeOwned>(&self, route: &str, body: &Value) -> Outcome<T> {
        Ok(self.0.post(route, Some(body)).await?)
    }

    pub(super) async fn patch<T: DeserializeOwned>(&self, route: &str, body: &Value) -> Outcome<T> {
        Ok(self.0.patch(route, Some(body)).await?)
    }

    pub(super) async fn delete(&self, route: &str) -> Outcome<()> {
        self.0._delete(route, None::<&()>).await?;
        Ok(())
    }
}

async fn forward(
    transport: Transport,
    base: String,
    request: Request<OctoBody>,
) -> Outcome<Response<Full<Bytes>>> {
    let (mut head, body) = request.into_parts();
    head.uri = format!("{base}{}", head.uri).parse().map_err(Error::internal)?;
    head.headers.insert(ACCEPT, HeaderValue::from_static("application/vnd.github+json"));
    head.headers.insert("x-github-api-version", HeaderValue::from_static("2022-11-28"));
    let request = Request::from_parts(head, body.collect().await?.to_bytes());
    Ok(transport.send(&request).await?.map(Full::new))
}

fn api_base(location: &Location) -> String {
    match location.bare_host() {
        Some(host) if host == "github.com" || host.ends_with(".ghe.com") => {
            format!("https://api.{host}")
        }
        _ => format!("{}/api/v3", location.site),
    }
}

impl From<octocrab::Error> for Fault {
    fn from(error: octocrab::Error) -> Self {
        match error {
            octocrab::Error::Service { source, .. } => {
                source.downcast().map_or_else(|other| Error::internal(other).into(), |ours| *ours)
            }
            octocrab::Error::Json { source, .. } => Self::unreadable(source),
            octocrab::Error::JWT { source, .. } => Self::refusal(
                format!("its private key cannot sign: {source}"),
                "Give the .pem file that GitHub made for the App.",
            ),
            other => Error::internal(other).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_edition_has_its_api_in_its_own_place() {
        for (site, expected) in [
            ("https://github.com", "https://api.github.com"),
            ("https://www.github.com", "https://api.github.com"),
            ("https://acme.ghe.com", "https://api.acme.ghe.com"),
            ("https://github.example:8443", "https://github.example:8443/api/v3"),
        ] {
            let address = format!("{site}/me/app").parse().unwrap();
            assert_eq!(api_base(&Location::of(&address).unwrap()), expected);
        }
    }
}
