//! JSON with the liberties that tools allow in settings. `serde_json` has neither those nor lines.

use super::{LineIndex, MOST_DEPTH, Node, Unreadable, Value};

pub(super) fn parse(text: &str) -> Result<Node, Unreadable> {
    let mut reader = Reader { length: text.len(), rest: text, lines: LineIndex::of(text) };
    let root = reader.node(0)?;
    reader.skip_blanks();
    if reader.rest.is_empty() { Ok(root) } else { Err(Unreadable::Malformed) }
}

struct Reader<'a> {
    length: usize,
    rest: &'a str,
    lines: LineIndex,
}

impl Reader<'_> {
    fn node(&mut self, depth: usize) -> Result<Node, Unreadable> {
        if depth > MOST_DEPTH {
            return Err(Unreadable::TooComplex);
        }
        let line = self.next_line();
        let value = if self.take('[') {
            Value::List(self.until(']', |reader| reader.node(depth + 1))?)
        } else if self.take('{') {
            Value::Map(self.until('}', |reader| reader.entry(depth + 1))?)
        } else {
            Value::Scalar(self.scalar()?)
        };
        Ok(Node { line, value })
    }

    fn entry(&mut self, depth: usize) -> Result<(String, Node), Unreadable> {
        let (line, key) = (self.next_line(), self.scalar()?);
        if !self.take(':') {
            return Err(Unreadable::Malformed);
        }
        Ok((key, self.node(depth)?.under_key(line)))
    }

    fn until<T>(
        &mut self,
        end: char,
        read: impl Fn(&mut Self) -> Result<T, Unreadable>,
    ) -> Result<Vec<T>, Unreadable> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(read(self)?);
            if !self.take(',') && !self.rest.starts_with(end) {
                return Err(Unreadable::Malformed);
            }
        }
        Ok(items)
    }

    fn scalar(&mut self) -> Result<String, Unreadable> {
        let Some(quote @ (b'"' | b'\'')) = self.rest.bytes().next() else {
            let is_in_word = |c: char| c.is_alphanumeric() || "+-._$".contains(c);
            let end = self.rest.find(|c| !is_in_word(c)).unwrap_or(self.rest.len());
            let word;
            (word, self.rest) = self.rest.split_at(end);
            return if word.is_empty() { Err(Unreadable::Malformed) } else { Ok(word.to_owned()) };
        };
        let mut is_escaped = false;
        let is_end = |byte: u8| {
            let is_end = byte == quote && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_end
        };
        let length = self.rest.bytes().skip(1).position(is_end).ok_or(Unreadable::Malformed)?;
        let literal;
        (literal, self.rest) = self.rest.split_at(length + 2);
        let body = &literal[1..=length];
        let unescaped = body.contains('\\').then(|| serde_json::from_str(literal).ok()).flatten();
        Ok(unescaped.unwrap_or_else(|| body.to_owned()))
    }

    fn next_line(&mut self) -> u32 {
        self.skip_blanks();
        self.lines.line_at(self.length - self.rest.len())
    }

    fn take(&mut self, wanted: char) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return,
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }
}
