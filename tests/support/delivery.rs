//! A forge's webhook that a listener has caught, to be delivered late, twice or damaged.

use reqwest::Method;

use super::World;
use super::listener::Heard;

impl Heard {
    /// Returns the status of the gateway's answer.
    pub(crate) fn send_to(&self, world: &World) -> u16 {
        let mut headers = self.headers.clone();
        headers.remove("host");
        headers.remove("content-length");
        let request = world.request(Method::POST, &self.path).headers(headers);
        request.body(self.body.clone()).send().unwrap().status().as_u16()
    }

    pub(crate) fn is_signed(&self) -> bool {
        self.headers.keys().any(|name| name.as_str().contains("signature"))
    }

    pub(crate) fn with_path(&self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self.clone() }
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
}
