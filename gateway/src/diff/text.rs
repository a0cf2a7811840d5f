//! Ordinary text of a line, with its syntax colours and its changed words.

use std::fmt;
use std::ops::Range;

use holdbay_reviewer::colour::{Colour, Colours};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    text: Box<str>,
    /// Each style, with the byte at which it ends. A string for each would be four times the size.
    styles: Box<[(usize, Style)]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub colour: Option<Colour>,
    /// Among the words in which a line differs from the one on the other side.
    pub is_changed: bool,
}

/// The styles of one version of a file. Both lists are in bytes, sorted and disjoint.
#[derive(Default)]
pub(super) struct Styles {
    pub(super) colours: Colours,
    pub(super) changed: Vec<Range<usize>>,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// All of the text, in stretches of one style.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Style)> {
        self.styles.iter().scan(0, |start, &(end, style)| {
            Some((&self.text[std::mem::replace(start, end)..end], style))
        })
    }

    pub(super) fn heap_size(&self) -> usize {
        self.text.len() + size_of_val(&*self.styles)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Styles {
    /// Some bytes of the file, styled.
    pub(super) fn apply(&self, file: &str, bytes: Range<usize>) -> Text {
        let mut styles: Vec<(usize, Style)> = Vec::new();
        let mut at = bytes.start;
        while at < bytes.end {
            let (coloured, colour_ends) = covering(&self.colours, at, |(bytes, _)| bytes);
            let (changed, change_ends) = covering(&self.changed, at, |bytes| bytes);
            let style = Style { colour: coloured.map(|it| it.1), is_changed: changed.is_some() };
            at = file.ceil_char_boundary(colour_ends.min(change_ends).min(bytes.end));
            styles.pop_if(|(_, last)| *last == style);
            styles.push((at - bytes.start, style));
        }
        Text { text: file[bytes].into(), styles: styles.into() }
    }
}

/// The item that covers a byte, if any, and the byte at which that stops being so.
fn covering<T>(items: &[T], at: usize, bytes: fn(&T) -> &Range<usize>) -> (Option<&T>, usize) {
    match items.get(items.partition_point(|item| bytes(item).end <= at)) {
        Some(item) if bytes(item).start <= at => (Some(item), bytes(item).end),
        Some(next) => (None, bytes(next).start),
        None => (None, usize::MAX),
    }
}
