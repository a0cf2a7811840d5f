//! Marks text as data, in a way that the text cannot undo.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use sha2::{Digest, Sha256};

/// Our own tags, and the markers of well-known chat templates. A local server would read those as
/// the end of a turn, wherever they stand.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let names =
        r"(?i-u:untrusted|(?:start|end)_of_turn|tool_(?:call|response)|INST\]|SYSTEM_PROMPT\])";
    Regex::new(&format!(r"[<\[](?:[|｜][A-Za-z]|[ /]*{names})")).expect("the pattern is valid")
});

/// The tag holds a digest of the content, which the content cannot foresee. A random tag would do
/// as well, but no two prompts would then be alike for the cache.
pub(super) fn fence(label: &str, content: &str) -> String {
    let content = defuse(content.trim_end());
    let tag = hex::encode(&Sha256::digest(content.as_bytes())[..8]);
    format!("<untrusted-{tag} holds=\"{label}\">\n{content}\n</untrusted-{tag}>\n")
}

/// The text as it reads within a fence. Doing this twice changes nothing more.
pub(super) fn defuse(text: &str) -> Cow<'_, str> {
    MARKER.replace_all(text, |found: &regex::Captures<'_>| {
        let (bracket, rest) = found[0].split_at(1);
        format!("{bracket}\\{rest}")
    })
}
