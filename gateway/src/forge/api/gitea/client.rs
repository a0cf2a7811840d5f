//! JSON requests to Gitea's API.

use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::form_urlencoded;

use crate::forge::api::fault::Outcome;
use crate::forge::api::location::Location;
use crate::forge::api::transport::{self, parse};
use crate::forge::api::{Transport, paging};
use crate::{Error, Result, Token};

pub(super) struct Client {
    transport: Transport,
    base: String,
    authorization: HeaderValue,
}

impl Client {
    pub(super) fn new(transport: Transport, location: &Location, token: &Token) -> Result<Self> {
        let authorization = transport::authorization("Bearer", token.expose())?;
        Ok(Self { transport, base: format!("{}/api/v1", location.site), authorization })
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: &str) -> Outcome<T> {
        parse(&self.send(Method::GET, route.to_owned(), Bytes::new()).await?)
    }

    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        route: &str,
        filters: &[(&str, &str)],
        field: Option<&str>,
    ) -> Outcome<Vec<T>> {
        paging::read_all(field, |page| {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.extend_pairs(filters).append_pair("limit", "50");
            self.send(Method::GET, format!("{route}?{}&page={page}", query.finish()), Bytes::new())
        })
        .await
    }

    pub(super) async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: &Value,
    ) -> Outcome<T> {
        parse(&self.send(method, route.to_owned(), in_ascii(body).into()).await?)
    }

    pub(super) async fn delete(&self, route: &str) -> Outcome<()> {
        self.send(Method::DELETE, route.to_owned(), Bytes::new()).await.map(drop)
    }

    async fn send(&self, method: Method, route: String, body: Bytes) -> Outcome<Response<Bytes>> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{route}", self.base))
            .header(AUTHORIZATION, &self.authorization)
            .header(CONTENT_TYPE, "application/json")
            .body(body)
            .map_err(Error::internal)?;
        self.transport.send(&request).await
    }
}

/// Gitea 1.25 garbles a character whose bytes reach it in two reads, but not an escaped one.
fn in_ascii(json: &Value) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.to_string().encode_utf16().map(escaped).collect()
}
