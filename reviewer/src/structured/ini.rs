//! INI as Python's `configparser` reads it: an indented line continues the value above it.

use super::{Node, Value};

pub(super) fn parse(text: &str) -> Node {
    let mut top = Vec::new();
    let mut section: Option<(&str, u32)> = None;
    let mut entries: Vec<(String, Node)> = Vec::new();
    let mut key_indent = 0;
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        let is_blank = content.is_empty() || content.starts_with(['#', ';']);
        if let Some((_, Node { value: Value::Scalar(value), .. })) = entries.last_mut()
            && (is_blank || indent > key_indent)
        {
            // Blank lines and comments stay as empty lines, so that a value's lines can be counted.
            value.push('\n');
            value.push_str(if is_blank { "" } else { content });
        } else if let Some((name, _)) = content.strip_prefix('[').and_then(|it| it.rsplit_once(']'))
        {
            close(&mut top, section.replace((name, number)), std::mem::take(&mut entries));
        } else if !is_blank {
            // npm's keys hold colons, so an equals sign is looked for first.
            let pair = content.split_once('=').or_else(|| content.split_once(':'));
            let (key, value) = pair.unwrap_or((content, ""));
            entries.push((key.trim().to_owned(), Node::scalar(number, value.trim())));
            key_indent = indent;
        }
    }
    close(&mut top, section, entries);
    Node { line: 1, value: Value::Map(top) }
}

fn close(
    top: &mut Vec<(String, Node)>,
    section: Option<(&str, u32)>,
    mut entries: Vec<(String, Node)>,
) {
    for (_, node) in &mut entries {
        if let Value::Scalar(value) = &mut node.value {
            value.truncate(value.trim_end().len());
        }
    }
    match section {
        Some((name, line)) => {
            top.push((name.trim().to_owned(), Node { line, value: Value::Map(entries) }));
        }
        None => top.extend(entries),
    }
}
