//! The comments and attributes with which tools are told to look away.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use self::Reach::{Line, Named, Wide};
use self::Written::{InCode, InComment};
use super::lexer::{Context, Regions};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Written {
    InComment,
    InCode,
}

#[derive(Clone, Copy)]
enum Reach {
    /// A whole file, or every rule of its tool.
    Wide,
    /// Wide, unless the names of rules follow.
    Named,
    Line,
}

const DIRECTIVES: &[(&str, Written, Reach)] = &[
    // Python
    ("noqa", InComment, Named),
    ("NOQA", InComment, Named),
    ("flake8: noqa", InComment, Wide),
    ("ruff: noqa", InComment, Wide),
    ("type: ignore", InComment, Named),
    ("type:ignore", InComment, Named),
    ("ty: ignore", InComment, Named),
    ("pyright: ignore", InComment, Named),
    ("pyre-ignore", InComment, Named),
    ("mypy: ignore-errors", InComment, Wide),
    ("mypy: disable-error-code", InComment, Wide),
    ("pylint: disable", InComment, Named),
    ("pylint: skip-file", InComment, Wide),
    ("pragma: no cover", InComment, Line),
    // JavaScript
    ("@ts-ignore", InComment, Wide),
    ("@ts-nocheck", InComment, Wide),
    ("@ts-expect-error", InComment, Line),
    ("eslint-disable", InComment, Wide),
    ("eslint-disable-line", InComment, Named),
    ("eslint-disable-next-line", InComment, Named),
    ("oxlint-disable", InComment, Line),
    ("tslint:disable", InComment, Line),
    ("biome-ignore", InComment, Line),
    ("biome-ignore-all", InComment, Wide),
    ("deno-lint-ignore", InComment, Named),
    ("deno-lint-ignore-file", InComment, Wide),
    ("$FlowFixMe", InComment, Named),
    ("istanbul ignore", InComment, Line),
    ("istanbul ignore file", InComment, Wide),
    ("c8 ignore", InComment, Line),
    ("v8 ignore", InComment, Line),
    ("v8 ignore file", InComment, Wide),
    ("node:coverage disable", InComment, Line),
    ("node:coverage ignore", InComment, Line),
    // Rust
    ("#[allow(", InCode, Named),
    ("#[expect(", InCode, Named),
    ("#![allow(", InCode, Wide),
    ("#![expect(", InCode, Wide),
    ("coverage(off)", InCode, Line),
    ("not(tarpaulin_include)", InCode, Line),
    // Go
    ("nolint", InComment, Named),
    ("lint:ignore", InComment, Line),
    ("lint:file-ignore", InComment, Wide),
    // Java and Kotlin
    ("@SuppressWarnings(", InCode, Named),
    ("@SuppressFBWarnings(", InCode, Named),
    ("@Suppress(", InCode, Named),
    ("@file:Suppress(", InCode, Wide),
    ("CHECKSTYLE:OFF", InComment, Line),
    ("NOPMD", InComment, Line),
    // C#, C and C++
    ("#pragma warning disable", InCode, Named),
    ("#nullable disable", InCode, Wide),
    ("SuppressMessage(", InCode, Line),
    ("ExcludeFromCodeCoverage", InCode, Line),
    ("Stryker disable", InComment, Line),
    ("diagnostic ignored", InCode, Line),
    ("NOLINT", InComment, Named),
    ("NOLINTNEXTLINE", InComment, Named),
    ("LCOV_EXCL_LINE", InComment, Line),
    ("LCOV_EXCL_START", InComment, Line),
    // Ruby, PHP, Swift and the shell
    ("rubocop:disable", InComment, Named),
    ("rubocop:todo", InComment, Named),
    ("standard:disable", InComment, Named),
    (":nocov:", InComment, Line),
    ("typed: ignore", InComment, Wide),
    ("@phpstan-ignore", InComment, Line),
    ("@psalm-suppress", InComment, Named),
    ("@codeCoverageIgnore", InComment, Line),
    ("swiftlint:disable", InComment, Named),
    ("shellcheck disable", InComment, Named),
    // Security scanners
    ("nosec", InComment, Named),
    ("nosemgrep", InComment, Named),
    ("NOSONAR", InComment, Wide),
    ("gitleaks:allow", InComment, Wide),
];

static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let markers = DIRECTIVES.iter().map(|(marker, ..)| marker);
    let mut builder = AhoCorasick::builder();
    // Left to itself, the library builds an automaton that takes longer than most searches.
    builder.kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA));
    builder.match_kind(MatchKind::LeftmostLongest).build(markers).expect("the table is small")
});

pub(super) struct Directive {
    /// The marker with the rules that it names, without the reason.
    pub(super) text: String,
    pub(super) is_wide: bool,
}

pub(super) fn may_be_in(line: &str) -> bool {
    SEARCHER.is_match(line)
}

/// The first directive in a line that starts at `offset` in its file.
pub(super) fn find(line: &str, offset: usize, regions: &Regions) -> Option<Directive> {
    SEARCHER.find_iter(line).find_map(|found| {
        let (marker, written, reach) = DIRECTIVES[found.pattern()];
        let (before, rest) = (&line[..found.start()], &line[found.end()..]);
        let is_in_place = match regions.context_at(offset + found.start()) {
            Context::Code => written == InCode,
            // Prose about a directive has words before it.
            Context::Comment => {
                written == InComment && before.trim_end().ends_with(['#', '/', '*'])
            }
            Context::Text => false,
        };
        let is_whole_word = marker.ends_with('(') || !rest.starts_with(char::is_alphanumeric);
        (is_in_place && is_whole_word).then(|| read(marker, reach, rest))
    })
}

fn read(marker: &str, reach: Reach, rest: &str) -> Directive {
    const EVERYTHING: &[&str] = &["all", "clippy::all", "warnings"];
    let rules = without_reason(rest);
    let mut names = rules.split(|c: char| !c.is_alphanumeric() && !"-_:/@".contains(c));
    let is_blanket = rules.is_empty() && !marker.ends_with('(')
        || names.any(|name| EVERYTHING.contains(&name.trim_matches(':')));
    let is_wide = match reach {
        Wide => true,
        Named => is_blanket,
        Line => false,
    };
    Directive { text: format!("{marker}{rules}"), is_wide }
}

/// The list of rules at the start of what follows a marker.
fn without_reason(rest: &str) -> &str {
    let reasons = ["--", " - ", "//", "*/", "#", ", reason"].map(|start| rest.find(start));
    let closing =
        rest.find([')', ']']).map(|at| at + if rest[at..].starts_with(")]") { 2 } else { 1 });
    let end = reasons.into_iter().chain([closing]).flatten().min();
    rest[..end.unwrap_or(rest.len())].trim_end()
}
