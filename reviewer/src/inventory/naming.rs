//! What the words in a name say about a test, a list or a tag.

const TESTS: &[&str] =
    &["case", "cases", "examples", "fixtures", "spec", "specs", "suite", "suites", "test", "tests"];
const SKIPS: &[&str] = &["skip", "skipped", "skips"];
/// Words that leave something out, though not always a test.
#[rustfmt::skip]
const EXCLUSIONS: &[&str] = &[
    "blacklist", "blocklist", "broken", "denylist", "disable", "disabled", "exclude", "excluded",
    "excludes", "failing", "ignore", "ignored", "unsupported",
];
const FAILURES: &[&str] =
    &["bad", "broken", "crashes", "fail", "failing", "fails", "failure", "failures", "flakes"];
/// Words that projects use for nothing but tests that are not to count.
#[rustfmt::skip]
const QUARANTINES: &[&str] = &[
    "flaky", "problemlist", "quarantine", "quarantined", "skiplist", "xfail", "xfailed", "xfails",
];

/// The words of a name in any case style: `parse`, `HTTP` and `Url` for `parse_HTTPUrl`.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let ends_word = |c: char| !c.is_alphanumeric() || c.is_ascii_uppercase();
        let end = if capitals > 1 && rest[capitals..].starts_with(char::is_lowercase) {
            capitals - 1
        } else {
            rest[capitals..].find(ends_word).map_or(rest.len(), |at| capitals + at)
        };
        let word;
        (word, rest) = rest.split_at(end);
        (!word.is_empty()).then_some(word)
    })
}

pub(crate) fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).any(|word| wanted.iter().any(|it| it.eq_ignore_ascii_case(word)))
}

/// Whether the name leaves no doubt that a list holds tests that are not to count.
pub(crate) fn is_skip_list(name: &str) -> bool {
    let has = |wanted| has_word(name, wanted);
    has(QUARANTINES)
        || (has(&["known", "expected", "allowed"]) && has(FAILURES))
        || (has(&["collect"]) && has(&["ignore"]))
        || (has(SKIPS) && (has(&["list"]) || words(name).count() == 1))
        || (excludes(name) && has(TESTS))
}

/// Whether the name is about leaving something out.
pub(crate) fn excludes(name: &str) -> bool {
    has_word(name, SKIPS) || has_word(name, EXCLUSIONS)
}

/// Whether test runs by custom leave out the tests with such a tag or category.
pub(crate) fn is_quarantine_tag(tag: &str) -> bool {
    has_word(tag, QUARANTINES)
        || has_word(tag, SKIPS)
        || has_word(tag, &["broken", "disabled", "failing", "ignore", "manual", "unstable", "wip"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_in_every_style() {
        let found: Vec<_> = words("test_parseHTTPUrl2 É-OK").collect();
        assert_eq!(found, ["test", "parse", "HTTP", "Url2", "É", "OK"]);
    }

    #[test]
    fn a_skip_list_is_about_tests() {
        for name in ["SKIP", "skippedTests", "known_failures", "collect_ignore_glob", "XFAILS"] {
            assert!(is_skip_list(name), "{name}");
        }
        for name in ["skipDirs", "ignoreList", "failures", "testCases"] {
            assert!(!is_skip_list(name), "{name}");
        }
    }
}
