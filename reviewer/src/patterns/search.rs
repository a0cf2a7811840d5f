//! Matches the patterns against some lines of one file.

use std::cell::LazyCell;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::time::{Duration, Instant};

use ast_grep_config::{RuleConfig, Severity};
use ast_grep_core::AstGrep;
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_language::SupportLang;
use memchr::memmem;
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::bindings::Bindings;
use super::{Compiled, Need, Origin, Pattern, Patterns, language_of, vocabulary};

/// The limits of the inventories, so that a file is unchecked for both or for neither.
const SIZE_LIMIT: usize = 8 << 20;
const TIME_LIMIT: Duration = Duration::from_mins(1);

#[derive(Debug, thiserror::Error)]
pub(crate) enum SearchError {
    #[error("its code is over the limit of {} MiB", SIZE_LIMIT >> 20)]
    TooLarge,
    #[error("its code could not be searched within {} seconds", TIME_LIMIT.as_secs())]
    TooSlow,
}

pub(crate) struct Match {
    pub(crate) id: String,
    pub(crate) message: String,
    pub(crate) advice: Option<String>,
    /// Whether the rule's own severity is `warning` or `error`, and the code is no common idiom.
    pub(crate) is_serious: bool,
    /// Where the value comes from, if the rule asks.
    pub(crate) origin: Option<Origin>,
    /// Indexes from 0.
    pub(crate) lines: Range<u32>,
    pub(crate) source: String,
    /// Whether it is inside a Rust item that is compiled only for tests.
    pub(crate) is_in_test: bool,
}

impl Patterns {
    /// The matches that touch `lines`, which are in order and count from 0.
    pub(crate) fn search(
        &self,
        path: &str,
        text: &str,
        lines: impl Iterator<Item = Range<u32>>,
    ) -> Result<Vec<Match>, SearchError> {
        let Some(language) = language_of(path) else { return Ok(Vec::new()) };
        let spans = byte_spans(text, lines);
        let mut searches = Vec::new();
        for pattern in self.of(language) {
            let spans = pattern.worthwhile(text, &spans);
            if spans.is_empty() {
                continue;
            }
            let compiled = pattern.compiled();
            if compiled.need != Some(Need::RequestPath) || vocabulary::mentions_request(text) {
                let rules = compiled.rule.get_rule_from_lang(Path::new(path), language);
                searches.extend(rules.first().map(|&rule| Search { compiled, rule, spans }));
            }
        }
        if searches.is_empty() {
            return Ok(Vec::new());
        }

        let deadline = Instant::now() + TIME_LIMIT;
        let file = parse(language, text, deadline)?;
        let bindings = LazyCell::new(|| Bindings::of(file.root().get_inner_node(), text));
        let mut matches = Vec::new();
        for search in searches {
            matches.extend(search.run(&file, &bindings, deadline)?);
        }
        matches.sort_by_key(|found| found.lines.start);
        Ok(matches)
    }
}

impl Pattern {
    /// The lines among `spans` that hold a keyword.
    fn worthwhile(&self, text: &str, spans: &[Range<usize>]) -> Vec<Range<usize>> {
        if self.keywords.is_empty() {
            return spans.to_vec();
        }
        let mut lines = Vec::new();
        for keyword in &self.keywords {
            let finder = memmem::Finder::new(keyword);
            for span in spans {
                let block = &text[span.clone()];
                let mut covered = 0;
                for at in finder.find_iter(block.as_bytes()) {
                    if at >= covered && stands_alone(block.as_bytes(), at..at + keyword.len()) {
                        let start = block[..at].rfind('\n').map_or(0, |newline| newline + 1);
                        covered = block[at..].find('\n').map_or(block.len(), |rest| at + rest);
                        lines.push(span.start + start..span.start + covered);
                    }
                }
            }
        }
        lines.sort_unstable_by_key(|line| line.start);
        lines
    }
}

/// Whether a piece of text neither begins nor ends inside a word.
fn stands_alone(text: &[u8], piece: Range<usize>) -> bool {
    let is_word = |at: usize| text.get(at).is_some_and(|b| b.is_ascii_alphanumeric() || *b == b'_');
    let splits_word = |at: usize| at > 0 && is_word(at - 1) && is_word(at);
    !splits_word(piece.start) && !splits_word(piece.end)
}

fn byte_spans(text: &str, lines: impl Iterator<Item = Range<u32>>) -> Vec<Range<usize>> {
    let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let starts: Vec<usize> = std::iter::once(0).chain(after_newlines).collect();
    let start_of = |line: u32| starts.get(line as usize).copied().unwrap_or(text.len());
    lines.filter(|lines| !lines.is_empty()).map(|it| start_of(it.start)..start_of(it.end)).collect()
}

type File = AstGrep<StrDoc<SupportLang>>;

/// ast-grep's own way to parse takes no deadline.
fn parse(language: SupportLang, text: &str, deadline: Instant) -> Result<File, SearchError> {
    if text.len() > SIZE_LIMIT {
        return Err(SearchError::TooLarge);
    }
    let mut parser = Parser::new();
    parser.set_language(&language.get_ts_language()).expect("the grammar suits this tree-sitter");
    let mut give_up = |_: &ParseState| match deadline.checked_duration_since(Instant::now()) {
        Some(_) => ControlFlow::Continue(()),
        None => ControlFlow::Break(()),
    };
    let tree = parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut give_up)),
    );
    let tree = tree.ok_or(SearchError::TooSlow)?;
    Ok(AstGrep::doc(StrDoc { src: text.to_owned(), lang: language, tree }))
}

/// One rule, and the bytes in which it is looked for.
struct Search<'p> {
    compiled: &'p Compiled,
    rule: &'p RuleConfig<SupportLang>,
    spans: Vec<Range<usize>>,
}

impl Search<'_> {
    fn run<'t>(
        &self,
        file: &'t File,
        bindings: &LazyCell<Bindings<'t>, impl FnOnce() -> Bindings<'t>>,
        deadline: Instant,
    ) -> Result<Vec<Match>, SearchError> {
        let (root, text) = (file.root().get_inner_node(), file.source());
        let (mut matches, mut pending, mut cursor) = (Vec::new(), vec![(root, false)], root.walk());
        while let Some((node, is_in_test)) = pending.pop() {
            if Instant::now() > deadline {
                return Err(SearchError::TooSlow);
            }
            let source = &text[node.byte_range()];
            if let Some(found) = self.rule.matcher.match_node(file.adopt(node)) {
                let Compiled { subject, need, .. } = *self.compiled;
                let origin = (need.filter(|need| need.is_possible(source)))
                    .and_then(|need| need.met_by(subject, node, text, bindings));
                if need.is_none() || origin.is_some() {
                    let is_customary = need
                        .zip(origin)
                        .is_some_and(|(need, origin)| need.is_customary(source, origin));
                    matches.push(Match {
                        id: self.rule.id.clone(),
                        message: self.rule.get_message(&found),
                        advice: self.rule.note.clone(),
                        is_serious: self.rule.severity >= Severity::Warning && !is_customary,
                        origin,
                        lines: lines_of(node),
                        source: source.to_owned(),
                        is_in_test,
                    });
                    // What it holds would only be the same finding again.
                    continue;
                }
            }
            let mut follows_test_attribute = false;
            for child in node.children(&mut cursor) {
                if self.touches(child) {
                    pending.push((child, is_in_test || follows_test_attribute));
                }
                follows_test_attribute = match child.kind() {
                    "attribute_item" => {
                        follows_test_attribute || is_test_attribute(&text[child.byte_range()])
                    }
                    _ => follows_test_attribute && child.is_extra(),
                };
            }
        }
        Ok(matches)
    }

    fn touches(&self, node: Node<'_>) -> bool {
        let next = self.spans.partition_point(|span| span.end <= node.start_byte());
        self.spans.get(next).is_some_and(|span| span.start < node.end_byte())
    }
}

fn is_test_attribute(source: &str) -> bool {
    matches!(source, "#[cfg(test)]" | "#[test]") || source.ends_with("::test]")
}

fn lines_of(node: Node<'_>) -> Range<u32> {
    let line = |row: usize| u32::try_from(row).unwrap_or(u32::MAX);
    line(node.start_position().row)..line(node.end_position().row + 1)
}
