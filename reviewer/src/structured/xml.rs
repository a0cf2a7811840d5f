//! XML as build tools use it: elements, attributes and text, without namespaces or entities.

use roxmltree::{Document, ParsingOptions};

use super::{LineIndex, MOST_DEPTH, Node, Unreadable, Value};

/// A node takes twenty times the memory of the shortest text for it.
const MOST_NODES: u32 = 2_000_000;

pub(super) fn parse(text: &str) -> Result<Node, Unreadable> {
    let root = entry(xml_document(text)?.root_element(), &LineIndex::of(text));
    Ok(Node { line: 1, value: Value::Map(vec![root]) })
}

/// Parses text that nobody vouches for.
pub(crate) fn xml_document(text: &str) -> Result<Document<'_>, Unreadable> {
    // The parser recurses into elements, and entities can multiply them.
    if text.contains("<!ENTITY") || is_too_deep(text) {
        return Err(Unreadable::TooComplex);
    }
    let options =
        ParsingOptions { allow_dtd: true, nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => Unreadable::TooComplex,
        _ => Unreadable::Malformed,
    })
}

fn entry(element: roxmltree::Node<'_, '_>, lines: &LineIndex) -> (String, Node) {
    let line = lines.line_at(element.range().start);
    let attributes =
        element.attributes().map(|it| (format!("@{}", it.name()), Node::scalar(line, it.value())));
    let children = element.children().filter(roxmltree::Node::is_element);
    let mut entries: Vec<_> = attributes.chain(children.map(|it| entry(it, lines))).collect();

    let pieces = element.children().filter(roxmltree::Node::is_text).filter_map(|it| it.text());
    let text = pieces.collect::<String>().trim().to_owned();
    let value = if entries.is_empty() {
        Value::Scalar(text)
    } else {
        entries.extend((!text.is_empty()).then(|| ("#text".to_owned(), Node::scalar(line, text))));
        Value::Map(entries)
    };
    (element.tag_name().name().to_owned(), Node { line, value })
}

fn is_too_deep(mut text: &str) -> bool {
    const UNPARSED: [(&str, &str); 4] = [("!--", "-->"), ("![", "]]>"), ("?", "?>"), ("!", ">")];
    let mut depth = 0_usize;
    while let Some((_, tag)) = text.split_once('<') {
        text = tag;
        if let Some((start, end)) = UNPARSED.iter().find(|(start, _)| tag.starts_with(start)) {
            text = tag[start.len()..].split_once(end).map_or("", |(_, rest)| rest);
        } else if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !closes_itself(tag) {
            depth += 1;
            if depth > MOST_DEPTH {
                return true;
            }
        }
    }
    false
}

fn closes_itself(tag: &str) -> bool {
    let mut quote = None;
    for (index, byte) in tag.bytes().enumerate() {
        match (quote, byte) {
            (_, b'<') => break,
            (None, b'>') => return tag[..index].ends_with('/'),
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    false
}
