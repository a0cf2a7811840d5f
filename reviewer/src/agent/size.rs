//! Judges the size of text without the model's tokeniser, and shares out the context.

use holdbay_config::ModelSettings;

/// Code takes three to four bytes for each token.
const BYTES_PER_TOKEN: usize = 3;
/// The instructions, the schema, the tools' descriptions and the fences.
const FIXED_BYTES: usize = 5000;
/// Even where more would fit, a longer part is read with less care and is less often cached.
const MOST_SHARED_BYTES: usize = 96_000;

/// How many bytes each thing in a prompt may take.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) diff: usize,
    pub(super) claims: usize,
    pub(super) task: usize,
    pub(super) findings: usize,
    pub(super) tool_result: usize,
}

impl Room {
    pub(super) fn of(settings: &ModelSettings) -> Self {
        let tokens = usize::try_from(input_limit(settings)).unwrap_or(usize::MAX);
        let free = tokens.saturating_mul(BYTES_PER_TOKEN).saturating_sub(FIXED_BYTES);
        let eighth = free.min(MOST_SHARED_BYTES) / 8;
        Self {
            diff: 4 * eighth,
            claims: 2 * eighth,
            task: eighth,
            findings: eighth,
            tool_result: eighth,
        }
    }
}

pub(super) fn input_limit(settings: &ModelSettings) -> u64 {
    settings.context_tokens.saturating_sub(settings.output_tokens)
}

/// A guess on the high side.
pub(super) fn likely_tokens(text: &str) -> u64 {
    text.len().div_ceil(BYTES_PER_TOKEN) as u64
}

/// Fewer than any tokeniser makes of the text.
///
/// Bytes would not do: a long rule of dashes or deep indentation is only a token or two. But
/// tokens do not span two words, or join punctuation to the word after a space.
pub(super) fn fewest_tokens(text: &str) -> u64 {
    let tokens = text.split_whitespace().map(|chunk| {
        let words = chunk.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.count() + usize::from(!chunk.ends_with(char::is_alphanumeric))
    });
    tokens.sum::<usize>() as u64 * 4 / 5
}

/// Whether a prompt that was cut could have this many tokens. Ollama leaves the size of its
/// context, or half of that and the few tokens that it keeps from the start.
pub(super) fn is_round(tokens: u64) -> bool {
    tokens >= 1000 && [500, 512].iter().any(|step| tokens.saturating_add(2) % step <= 16)
}

/// The start of a masked text, with a sign if there was more.
pub(crate) fn clip(text: &str, bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(bytes)) {
        (all, "") => all.to_owned(),
        (start, _) => format!("{start}…"),
    }
}
