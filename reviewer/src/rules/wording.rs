//! Phrases that several rules put into their messages.

use crate::inventory::Test;
use crate::{secrets, text};

const LONGEST_QUOTE: usize = 70;

/// "test a", or "3 tests (a, b, c)".
pub(super) fn tests(tests: &[&Test]) -> String {
    match &tests.iter().map(|test| name(&test.name)).collect::<Vec<_>>()[..] {
        [only] => format!("test {only}"),
        names => format!("{} tests ({})", names.len(), text::list(names, 3)),
    }
}

/// A name as it is, or in quotes if it is a sentence.
pub(super) fn name(name: &str) -> String {
    if name.contains(' ') { format!("\"{}\"", shortened(name)) } else { shortened(name) }
}

/// The start of a piece of source. It is masked first, since half a secret would escape the mask.
pub(super) fn shortened(source: &str) -> String {
    let masked = secrets::mask(source);
    match masked.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &masked[..end]),
        None => masked.into_owned(),
    }
}
