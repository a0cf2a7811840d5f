//! The path of a request, in a form that every server on its way reads alike.

use std::fmt;

use percent_encoding::percent_decode;
use serde::Deserialize;

/// How many layers of percent-encoding are looked through. A path with more is refused.
const MOST_DECODINGS: usize = 3;

/// An absolute path that stays under each of its prefixes, however a server decodes it.
///
/// Servers differ on `..`, `//`, `\`, `;` and `%2F`, so a path that any of them could take to climb
/// is refused and not resolved.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct UrlPath(String);

impl UrlPath {
    pub fn parse(text: &str) -> Option<Self> {
        let is_plain = |c: char| c.is_ascii_graphic() && !"?#\\".contains(c);
        let is_sound = text.starts_with('/')
            && text.chars().all(is_plain)
            && !text.contains("//")
            && fully_decoded(text).is_some_and(|path| !climbs(&path));
        is_sound.then(|| Self(with_unreserved_decoded(text)))
    }

    /// Compares whole segments, so `/v1/models` is not under `/v1/model`.
    pub fn is_under(&self, prefix: &Self) -> bool {
        let rest = self.0.strip_prefix(prefix.0.trim_end_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for UrlPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.contains('*') {
            return Err(format!("{text:?} has a `*`; a path covers all that is under it without"));
        }
        Self::parse(&text)
            .ok_or_else(|| format!("{text:?} is not a plain path; write it like /v1/messages"))
    }
}

impl fmt::Display for UrlPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn fully_decoded(text: &str) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..=MOST_DECODINGS {
        let decoded: Vec<u8> = percent_decode(&bytes).collect();
        if decoded == bytes {
            // Overlong UTF-8 has been read as dots and slashes.
            return String::from_utf8(bytes).ok().filter(|path| !path.contains(char::is_control));
        }
        bytes = decoded;
    }
    None
}

fn climbs(decoded: &str) -> bool {
    decoded.split(['/', '\\']).any(|segment| {
        let name = segment.split([';', '?', '#']).next().unwrap_or(segment);
        matches!(name.trim(), "." | "..")
    })
}

/// As in RFC 3986, section 6.2.2.2.
fn with_unreserved_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut path = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match byte.map(char::from).filter(|&c| c.is_ascii_alphanumeric() || "-._~".contains(c)) {
            Some(unreserved) => path.extend([unreserved].into_iter().chain(piece.chars().skip(2))),
            None => path.extend(["%", piece]),
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_under(path: &str, prefix: &str) -> bool {
        UrlPath::parse(path).unwrap().is_under(&UrlPath::parse(prefix).unwrap())
    }

    #[test]
    fn a_prefix_is_whole_segments() {
        assert!(is_under("/v1/models", "/v1/models/"));
        assert!(is_under("/v1/%6Dodels/a%2Fb", "/v1/models"));
        assert!(is_under("/anything", "/"));
        assert!(!is_under("/v1/models-admin", "/v1/models"));
        assert!(!is_under("/v1/models%2Fa", "/v1/models"));
        assert!(!is_under("/v1", "/v1/models"));
    }

    #[test]
    fn a_path_that_some_server_would_climb_is_refused() {
        for path in [
            "/a/../b",
            "/a/..",
            "/a/./b",
            "/a/%2e%2E/b",
            "/a/..%2Fb",
            "/a/%252e%252e/b",
            "/a/%252525252e/b",
            "/a/..;x/b",
            "/a/..%5Cb",
            "/a\\b",
            "/a/..%20/b",
            "/a/%c0%ae%c0%ae/b",
            "/a/%00",
            "//a",
            "/a//b",
            "a",
        ] {
            assert_eq!(UrlPath::parse(path), None, "{path}");
        }
        assert!(UrlPath::parse("/compare/v1...v2/100%25/.well-known").is_some());
    }
}
