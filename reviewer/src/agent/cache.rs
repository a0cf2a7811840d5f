//! Keeps an answer for as long as everything that it rests on stays the same.
//!
//! The key covers what the model was told. What it looked up is known only afterwards, so the
//! entry lists that, and each lookup is made again before the entry is believed.

use holdbay_config::ModelSettings;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::answer::Answer;
use super::citation::Citation;
use super::prompt::Question;
use super::tools::{Lookup, Toolbox};
use super::view::View;
use super::{Cache, Conversation};

/// An answer, with what it rests on.
#[derive(Deserialize, Serialize)]
pub(super) struct Finished {
    pub(super) answer: Answer,
    /// Each with the digest of its result.
    pub(super) lookups: Vec<(Lookup, String)>,
    pub(super) had_tools: bool,
    /// Whether the server counted every prompt's tokens, so that a cut would have shown.
    pub(super) was_counted: bool,
}

#[derive(Deserialize, Serialize)]
struct Entry<F, C> {
    finished: F,
    conversation: C,
    cited: Vec<Option<String>>,
}

/// The place of one question in the cache.
pub(super) struct Slot<'a> {
    cache: &'a dyn Cache,
    key: String,
}

impl<'a> Slot<'a> {
    pub(super) fn of(question: &Question, settings: &ModelSettings, cache: &'a dyn Cache) -> Self {
        let key = digest(&[
            env!("CARGO_PKG_VERSION"),
            settings.provider.into(),
            settings.url.as_deref().unwrap_or_default(),
            &settings.name,
            &format!("{} {}", settings.tools, settings.turns),
            &question.system,
            &question.prompt,
        ]);
        Self { cache, key }
    }

    pub(super) fn recall(&self, toolbox: &Toolbox<'_>) -> Option<(Finished, Conversation)> {
        let Entry::<Finished, Conversation> { finished, conversation, cited } =
            serde_json::from_str(&self.cache.get(&self.key)?).ok()?;
        let is_same =
            |(lookup, result): &(Lookup, String)| digest(&[&toolbox.run(lookup)]) == *result;
        let holds =
            finished.lookups.iter().all(is_same) && cited == cited_lines(&finished, toolbox.view);
        holds.then_some((finished, conversation))
    }

    pub(super) fn keep(&self, finished: &Finished, conversation: &Conversation, view: &View<'_>) {
        let entry = Entry { finished, conversation, cited: cited_lines(finished, view) };
        let json = serde_json::to_string(&entry).expect("strings and numbers always serialise");
        self.cache.put(&self.key, &json);
    }
}

/// A finding may cite a line that neither the diff nor a tool showed, and that line may move.
fn cited_lines(finished: &Finished, view: &View<'_>) -> Vec<Option<String>> {
    let citations = finished.answer.findings.iter().map(|remark| Citation::of(remark, view));
    citations.map(|citation| citation.map(|it| it.identity)).collect()
}

/// Sixty-four hex digits.
pub(crate) fn digest(texts: &[&str]) -> String {
    let mut hash = Sha256::new();
    for text in texts {
        hash.update((text.len() as u64).to_be_bytes());
        hash.update(text);
    }
    hex::encode(hash.finalize())
}
