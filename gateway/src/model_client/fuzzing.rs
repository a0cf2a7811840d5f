//! The readers of a model server's reply, for the targets in `fuzz/`.

use bytes::Bytes;
use holdbay_config::{ModelSettings, Provider};
use http::Response;

use super::fault::{Declined, Fault};
use super::{reply, retry};

/// What a person is told of a reply that genai could not read.
pub fn model_reply(reply: Response<Bytes>, key: &str) -> String {
    let (head, body) = reply.into_parts();
    let document = serde_json::from_slice(&body).unwrap_or_default();
    let _salvaged = reply::salvage(&document);
    let fault = Fault::Declined(Declined::in_success(&document).unwrap_or_else(|| Declined {
        status: head.status,
        headers: Box::new(head.headers),
        body: String::from_utf8_lossy(&body).into_owned(),
    }));
    let _pause = retry::pause(&fault, 1);
    fault
        .explain(&ModelSettings::new(Provider::Openai, "tiny", None), Some(&key.into()))
        .to_string()
}
