//! Syntax colour for the lines that a diff shows, from the grammars' own queries.

mod excerpt;
mod grammars;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use tree_sitter_highlight::{HighlightEvent, Highlighter};

use excerpt::Excerpt;
use grammars::Grammar;

/// A syntax tree takes some fifty times the memory of its text.
const LARGEST_EXCERPT: usize = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Colour {
    Attribute,
    Comment,
    Constant,
    Function,
    Keyword,
    String,
    Type,
}

/// Stretches of a text in bytes, sorted and disjoint.
pub type Colours = Vec<(Range<usize>, Colour)>;

/// Colours any number of files, on any threads, until its time is up.
///
/// Recovery from syntax errors can take quadratic time, and no page should wait for that.
#[derive(Debug)]
pub struct Painter {
    /// Not zero once the time is up, as tree-sitter wants it.
    expired: Arc<AtomicUsize>,
    /// Dropping this ends the thread that keeps the time.
    _in_use: Sender<()>,
}

impl Painter {
    pub fn with_time_limit(limit: Duration) -> Self {
        let expired = Arc::new(AtomicUsize::new(0));
        let (in_use, dropped) = mpsc::channel();
        let painter = Self { expired: Arc::clone(&expired), _in_use: in_use };
        std::thread::spawn(move || {
            if dropped.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                expired.store(1, Ordering::Relaxed);
            }
        });
        painter
    }

    pub fn has_expired(&self) -> bool {
        self.expired.load(Ordering::Relaxed) != 0
    }

    /// The colours of at least the `wanted` lines, which are sorted indexes from 0.
    ///
    /// There are none for an unknown language, for too much text, or once the time is up.
    pub fn colours(&self, path: &str, text: &str, wanted: &[usize]) -> Colours {
        let grammar = Grammar::of(path).filter(|_| !wanted.is_empty() && !self.has_expired());
        let Some(grammar) = grammar else { return Colours::new() };
        let excerpt = if grammar.has_here_documents {
            Excerpt::whole(text)
        } else {
            Excerpt::of(text, wanted)
        };
        self.paint(grammar, &excerpt).unwrap_or_default()
    }

    fn paint(&self, grammar: &Grammar, excerpt: &Excerpt) -> Option<Colours> {
        if excerpt.text.len() > LARGEST_EXCERPT {
            return None;
        }
        let (source, expired) = (excerpt.text.as_bytes(), Some(&*self.expired));
        let mut highlighter = Highlighter::new();
        let events = highlighter.highlight(grammar.queries(), source, None, expired, |_| None);
        let (mut colours, mut nested) = (Colours::new(), Vec::new());
        for event in events.ok()? {
            match event.ok()? {
                HighlightEvent::HighlightStart(capture) => nested.push(grammars::colour(capture)),
                HighlightEvent::HighlightEnd => nested.truncate(nested.len().saturating_sub(1)),
                HighlightEvent::Source { start, end } => {
                    if let Some(&Some(colour)) = nested.last() {
                        colours.extend(excerpt.origins(start..end).map(|bytes| (bytes, colour)));
                    }
                }
            }
        }
        Some(colours)
    }
}
