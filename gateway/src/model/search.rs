//! What a person types into a search box.

use std::str::FromStr;

use holdbay_reviewer::text::printable;

use crate::Error;

const MOST_WORDS: usize = 12;
const LONGEST_WORD: usize = 200;

/// Words that must all be found, in any order. With none, everything matches.
#[derive(Clone, Debug, Default)]
pub struct Search(Vec<String>);

impl Search {
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

impl FromStr for Search {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Stored text has its hidden characters spelled out in the same way.
        let words: Vec<String> =
            text.split_whitespace().map(|word| printable(word).into_owned()).collect();
        if words.len() > MOST_WORDS || words.iter().any(|word| word.len() > LONGEST_WORD) {
            return Err(Error::invalid("the search is too long").with_hint(format!(
                "Give at most {MOST_WORDS} words, each of at most {LONGEST_WORD} bytes."
            )));
        }
        Ok(Self(words))
    }
}
