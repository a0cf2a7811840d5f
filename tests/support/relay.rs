//! Catches a forge's webhooks, so that a story can deliver them late, twice or damaged.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, Method, Uri};

use super::{HttpForge, World, wait_until};

pub(crate) struct Relay {
    server: HttpForge,
    caught: Arc<Mutex<Vec<Delivery>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Delivery {
    route: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
}

impl Relay {
    pub(crate) fn start() -> Self {
        let caught = Arc::new(Mutex::new(Vec::new()));
        let deliveries = Arc::clone(&caught);
        let catch = async move |uri: Uri, mut headers: HeaderMap, body: Bytes| {
            headers.remove("host");
            headers.remove("content-length");
            let body = String::from_utf8(body.into()).unwrap();
            deliveries.lock().unwrap().push(Delivery { route: uri.to_string(), headers, body });
        };
        Self { server: HttpForge::serve(Router::new().fallback(catch)), caught }
    }

    pub(crate) fn url(&self) -> &str {
        &self.server.url
    }

    /// Waits for a delivery that has the text in its body, and takes all that have come.
    #[track_caller]
    pub(crate) fn take_after(&self, text: &str) -> Vec<Delivery> {
        wait_until(&format!("the forge tells of {text:?}"), || {
            self.caught.lock().unwrap().iter().any(|delivery| delivery.body.contains(text))
        });
        std::mem::take(&mut self.caught.lock().unwrap())
    }
}

impl Delivery {
    pub(crate) fn with_route(&self, route: &str) -> Self {
        Self { route: route.to_owned(), ..self.clone() }
    }

    /// Changes or removes each header that holds a signature or a token.
    pub(crate) fn with_proof(&self, change: impl Fn(&str) -> Option<String>) -> Self {
        let headers = self.headers.iter().filter_map(|(name, value)| {
            let value = value.to_str().unwrap();
            let is_proof = ["signature", "token"].iter().any(|word| name.as_str().contains(word));
            let value = if is_proof { change(value)? } else { value.to_owned() };
            Some((name.clone(), value.parse().unwrap()))
        });
        Self { headers: headers.collect(), ..self.clone() }
    }

    /// The same JSON in more bytes.
    pub(crate) fn padded(&self, spaces: usize) -> Self {
        Self { body: format!("{}{}", self.body, " ".repeat(spaces)), ..self.clone() }
    }

    /// Returns the status of the gateway's answer.
    pub(crate) fn send_to(&self, world: &World) -> u16 {
        let request = world.request(Method::POST, &self.route).headers(self.headers.clone());
        request.body(self.body.clone()).send().unwrap().status().as_u16()
    }
}
