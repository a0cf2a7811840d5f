//! TOML, through the `toml` crate's spanned tree.

use toml::de::{DeTable, DeValue};

use super::{LineIndex, MOST_DEPTH, Node, Unreadable, Value};

pub(super) fn parse(text: &str) -> Result<Node, Unreadable> {
    let table = DeTable::parse(text).map_err(|_| Unreadable::Malformed)?;
    let source = Source { text, lines: LineIndex::of(text) };
    Ok(Node { line: 1, value: source.table(table.get_ref(), 0)? })
}

struct Source<'a> {
    text: &'a str,
    lines: LineIndex,
}

impl Source<'_> {
    fn table(&self, table: &DeTable<'_>, depth: usize) -> Result<Value, Unreadable> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let entries = entries.into_iter().map(|(key, value)| {
            let node = self.node(value, depth + 1)?.under_key(self.lines.line_at(key.span().start));
            Ok((key.get_ref().to_string(), node))
        });
        entries.collect::<Result<_, _>>().map(Value::Map)
    }

    fn node(&self, value: &toml::Spanned<DeValue<'_>>, depth: usize) -> Result<Node, Unreadable> {
        if depth > MOST_DEPTH {
            return Err(Unreadable::TooComplex);
        }
        let line = self.lines.line_at(value.span().start);
        let written = self.text.get(value.span()).unwrap_or_default();
        Ok(match value.get_ref() {
            DeValue::Table(table) => Node { line, value: self.table(table, depth)? },
            DeValue::Array(items) => {
                let items = items.iter().map(|item| self.node(item, depth + 1));
                Node { line, value: Value::List(items.collect::<Result<_, _>>()?) }
            }
            DeValue::String(text) => {
                // A newline after the opening quotes is no part of the string.
                let starts_below =
                    written.trim_start_matches(['"', '\'']).starts_with(['\r', '\n']);
                Node::scalar(line + u32::from(starts_below), text.as_ref())
            }
            _ => Node::scalar(line, written),
        })
    }
}
