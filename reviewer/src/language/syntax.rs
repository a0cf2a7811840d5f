//! A syntax node together with its source.

use std::ops::Range;

use tree_sitter::Node;

use crate::inventory::Snippet;

#[derive(Clone, Copy)]
pub(super) struct Syntax<'t> {
    pub(super) node: Node<'t>,
    pub(super) source: &'t str,
}

impl<'t> Syntax<'t> {
    pub(super) fn kind(self) -> &'t str {
        self.node.kind()
    }

    pub(super) fn range(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub(super) fn text(self) -> &'t str {
        self.source.get(self.range()).unwrap_or_default()
    }

    /// The line on which it begins, from 1.
    pub(super) fn line(self) -> u32 {
        u32::try_from(self.node.start_position().row + 1).unwrap_or(u32::MAX)
    }

    pub(super) fn is_comment(self) -> bool {
        self.kind().ends_with("comment")
    }

    /// Whether an expression stands alone, unlike the `skip(1)` in `pipe(skip(1))`.
    pub(super) fn is_statement(self) -> bool {
        #[rustfmt::skip]
        const HOLDERS: &[&str] = &[
            "argument_list", "arguments", "array", "assignment", "assignment_expression",
            "attribute", "list", "member_expression", "pair", "variable_declarator",
        ];
        self.parent().is_none_or(|parent| !HOLDERS.contains(&parent.kind()))
    }

    /// Whether a list is written in the head of a loop.
    pub(super) fn is_looped_over(self) -> bool {
        let before = self.source.get(..self.range().start).unwrap_or_default();
        let after = self.source.get(self.range().end..).unwrap_or_default();
        let line = &before[before.floor_char_boundary(before.len().saturating_sub(100))..];
        let line = line.rsplit('\n').next().unwrap_or_default().trim();
        let is_in_head = [" in", " of"].iter().any(|word| line.ends_with(word));
        (is_in_head && line.starts_with("for")) || after.starts_with(".forEach(")
    }

    /// This searches from the root, so it is for rare nodes.
    pub(super) fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| Self { node, ..self })
    }

    /// The lines of the nodes that hold what the grammar could not place.
    pub(super) fn unparsed_lines(self) -> Vec<Snippet> {
        let (mut lines, mut pending) = (Vec::new(), vec![self]);
        while let Some(syntax) = pending.pop() {
            if syntax.node.is_error() {
                let numbered = (syntax.line()..).zip(syntax.text().lines());
                lines.extend(numbered.map(|(line, text)| Snippet::new(text, line)));
            } else if syntax.node.has_error() {
                pending.extend(syntax.children());
            }
        }
        lines.sort_by_key(|it| it.line);
        lines
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    pub(super) fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        self.node
            .children_by_field_name(name, &mut cursor)
            .map(|node| Self { node, ..self })
            .collect()
    }

    /// Its named children, with comments.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        // Most nodes are leaves, and a cursor costs an allocation.
        let mut cursor = (self.node.named_child_count() > 0).then(|| self.node.walk());
        let mut is_first = true;
        let nodes = std::iter::from_fn(move || {
            let cursor = cursor.as_mut()?;
            let has_moved =
                if is_first { cursor.goto_first_child() } else { cursor.goto_next_sibling() };
            is_first = false;
            has_moved.then(|| cursor.node())
        });
        nodes.filter(Node::is_named).map(move |node| Self { node, ..self })
    }

    /// Its named children without comments: a block's statements, a call's arguments.
    pub(super) fn parts(self) -> impl Iterator<Item = Self> {
        // Go's grammar puts one more node between a block and its statements.
        let list = (self.kind() == "block").then(|| self.children().find(|it| !it.is_comment()));
        let holder = list.flatten().filter(|it| it.kind() == "statement_list").unwrap_or(self);
        holder.children().filter(|child| !child.is_comment())
    }

    /// All its children, keywords and punctuation too.
    pub(super) fn tokens(self) -> impl Iterator<Item = Self> {
        let nodes: Vec<_> = self.node.children(&mut self.node.walk()).collect();
        nodes.into_iter().map(move |node| Self { node, ..self })
    }

    /// Its text without the quotation marks around it.
    pub(super) fn unquoted(self) -> &'t str {
        self.text().trim_matches(['"', '\'', '`'])
    }
}
