//! Tells a fake's hooks what has happened. Like GitHub, it tries once.

use std::sync::mpsc::{self, Sender};
use std::thread;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::site::{Check, Site};

pub(super) type Compose = fn(&Site, &Hook, &Event) -> Option<Message>;

pub(super) struct Webhooks {
    pub(super) hooks: Vec<Hook>,
    compose: Compose,
    outbox: Sender<(String, Message)>,
}

#[derive(Clone, Default)]
pub(crate) struct Hook {
    pub(super) id: u64,
    pub(super) url: String,
    /// In the dialect's terms.
    pub(super) events: Vec<String>,
    pub(super) secret: Option<String>,
    /// GitLab's newer proof.
    pub(super) signing_token: Option<String>,
    /// GitHub sends a form unless it is asked for JSON.
    pub(super) wants_json: bool,
}

/// The numbers are those of pull requests.
pub(crate) enum Event {
    Pushed {
        branch: String,
        before: String,
        after: String,
    },
    Opened(u64),
    Updated(u64),
    /// Merged or closed.
    Ended(u64),
    Reopened(u64),
    /// Its newest comment.
    Commented(u64),
    Checked(Check),
}

pub(crate) struct Message {
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: String,
}

impl Webhooks {
    pub(super) fn new(compose: Compose) -> Self {
        let (outbox, messages) = mpsc::channel::<(String, Message)>();
        thread::spawn(move || {
            let client = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
            let client = client.build().unwrap();
            for (url, message) in messages {
                let request = client.post(url).body(message.body);
                let headers = message.headers.into_iter();
                headers
                    .fold(request, |request, (name, value)| request.header(name, value))
                    .send()
                    .ok();
            }
        });
        Self { hooks: Vec::new(), compose, outbox }
    }

    pub(super) fn find(&self, id: u64) -> Option<Hook> {
        self.hooks.iter().find(|hook| hook.id == id).cloned()
    }

    pub(super) fn save(&mut self, hook: Hook) {
        self.hooks.retain(|other| other.id != hook.id);
        self.hooks.push(hook);
    }
}

impl Site {
    pub(super) fn announce(&self, event: &Event) {
        for hook in &self.webhooks.hooks {
            if let Some(message) = (self.webhooks.compose)(self, hook, event) {
                self.webhooks.outbox.send((hook.url.clone(), message)).unwrap();
            }
        }
    }
}

pub(super) fn sign(key: &[u8], text: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).unwrap().chain_update(text);
    mac.finalize().into_bytes().to_vec()
}

/// In the form of a UUID.
pub(super) fn delivery_id() -> String {
    let parts = [4, 2, 2, 2, 6].map(|bytes| hex::encode(&rand::random::<[u8; 6]>()[..bytes]));
    parts.join("-")
}
