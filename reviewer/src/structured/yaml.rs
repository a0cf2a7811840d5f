//! YAML 1.2 with the merge keys of 1.1, which CI services honour. Tags are dropped.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};

use super::{MOST_DEPTH, Node, Unreadable, Value, line_number};

/// How many bytes anchors and aliases may copy. A few lines can otherwise unfold into gigabytes.
const MOST_COPIED: usize = 16 << 20;

pub(super) fn parse(text: &str) -> Result<Node, Unreadable> {
    let mut reader =
        Reader { events: Parser::new_from_str(text), anchors: HashMap::new(), copied: 0 };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => break,
            (Event::DocumentStart(_), _) => documents.extend(reader.node(0)?),
            _ => {}
        }
    }
    Ok(match <[Node; 1]>::try_from(documents) {
        Ok([only]) => only,
        Err(documents) => Node { line: 1, value: Value::List(documents) },
    })
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Unreadable> {
        self.events.next_event().and_then(Result::ok).ok_or(Unreadable::Malformed)
    }

    /// The next node, or `None` at the end of the list or map around it.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Unreadable> {
        if depth > MOST_DEPTH {
            return Err(Unreadable::TooComplex);
        }
        let (event, span) = self.next()?;
        let is_block =
            matches!(event, Event::Scalar(_, ScalarStyle::Literal | ScalarStyle::Folded, ..));
        let line = line_number(span.start.line() + usize::from(is_block));
        let (value, anchor) = match event {
            Event::Scalar(text, _, anchor, _) => (Value::Scalar(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose());
                (Value::List(items.collect::<Result<_, _>>()?), anchor)
            }
            Event::MappingStart(anchor, _) => (self.map(depth + 1)?, anchor),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).ok_or(Unreadable::Malformed)?;
                return copy(node, depth, &mut self.copied).map(Some);
            }
            _ => return Ok(None),
        };
        let node = Node { line, value };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&node, depth, &mut self.copied)?);
        }
        Ok(Some(node))
    }

    fn map(&mut self, depth: usize) -> Result<Value, Unreadable> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        while let Some(key) = self.node(depth)? {
            let value = self.node(depth)?.ok_or(Unreadable::Malformed)?;
            match (key.text().unwrap_or_default(), value) {
                ("<<", Node { value: Value::List(maps), .. }) => merged.extend(maps),
                ("<<", map) => merged.push(map),
                (name, value) => entries.push((name.to_owned(), value.under_key(key.line))),
            }
        }
        if !merged.is_empty() {
            let mut taken: HashSet<_> = entries.iter().map(|(key, _)| key.clone()).collect();
            for map in merged {
                if let Value::Map(more) = map.value {
                    entries.extend(more.into_iter().filter(|(key, _)| taken.insert(key.clone())));
                }
            }
        }
        Ok(Value::Map(entries))
    }
}

fn copy(node: &Node, depth: usize, copied: &mut usize) -> Result<Node, Unreadable> {
    *copied += size_of::<(String, Node)>() + node.text().map_or(0, str::len);
    if depth > MOST_DEPTH || *copied > MOST_COPIED {
        return Err(Unreadable::TooComplex);
    }
    let value = match &node.value {
        Value::Scalar(text) => Value::Scalar(text.clone()),
        Value::List(items) => Value::List(
            items.iter().map(|item| copy(item, depth + 1, copied)).collect::<Result<_, _>>()?,
        ),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| {
                *copied += key.len();
                Ok((key.clone(), copy(value, depth + 1, copied)?))
            });
            Value::Map(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { line: node.line, value })
}
