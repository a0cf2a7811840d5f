//! Lists where each name in a file gets a value, by the kinds of node that the grammars use.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::{Origin, vocabulary};

#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "arrow_function", "closure_expression", "constructor_declaration", "func_literal",
    "function_declaration", "function_definition", "function_expression", "function_item",
    "lambda_expression", "local_function_statement", "method", "method_declaration",
    "method_definition", "singleton_method",
];

const PARAMETER_LISTS: &[&str] =
    &["formal_parameters", "method_parameters", "parameter_list", "parameters"];

#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "block", "do_block", "else", "expression_case", "if_modifier", "if_statement", "match_arm",
    "statement_block", "switch_case", "switch_section", "then", "unless_modifier",
];

#[rustfmt::skip]
const ASSIGNMENTS: &[&str] = &[
    "assignment", "assignment_expression", "assignment_statement", "augmented_assignment",
    "augmented_assignment_expression", "compound_assignment_expr", "const_item", "const_spec",
    "enhanced_for_statement", "for_in_clause", "for_in_statement", "for_statement",
    "foreach_statement", "let_declaration", "operator_assignment", "short_var_declaration",
    "static_item", "var_spec", "variable_declarator", "for_expression", "range_clause",
];

struct Binding<'t> {
    given: Given<'t>,
    /// Where it takes effect.
    position: usize,
    /// The function, or the file, in which the name is known.
    scope: Range<usize>,
    /// Where it is sure to have replaced all earlier values.
    replaces_within: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Given<'t> {
    Value(Node<'t>),
    /// Added to the earlier value, as by `+=`.
    Appended(Node<'t>),
    Declared(Origin),
}

pub(super) struct Bindings<'t> {
    text: &'t str,
    by_name: HashMap<&'t str, Vec<Binding<'t>>>,
    /// The functions that test whether a path stays in a folder, in the order of those tests.
    confining: Vec<Range<usize>>,
}

/// Where a node stands.
#[derive(Clone, Copy)]
struct Surroundings<'t> {
    function: Node<'t>,
    block: Node<'t>,
    is_route: bool,
}

impl<'t> Bindings<'t> {
    pub(super) fn of(root: Node<'t>, text: &'t str) -> Self {
        let mut bindings = Self { text, by_name: HashMap::new(), confining: Vec::new() };
        let mut pending =
            vec![(root, Surroundings { function: root, block: root, is_route: false })];
        let mut cursor = root.walk();
        while let Some((node, mut around)) = pending.pop() {
            let kind = node.kind();
            if FUNCTIONS.contains(&kind) {
                let is_route = (around.is_route && kind == "function_definition")
                    || bindings.is_marked_as_route(node);
                around = Surroundings { function: node, block: node, is_route };
            } else if kind == "decorated_definition" {
                around.is_route = bindings.is_marked_as_route(node);
            } else if BLOCKS.contains(&kind) {
                around = Surroundings { block: node, is_route: false, ..around };
            } else if PARAMETER_LISTS.contains(&kind) {
                node.named_children(&mut cursor).for_each(|it| bindings.add_parameter(it, around));
            } else if ASSIGNMENTS.contains(&kind) {
                bindings.add_assignment(node, around);
            } else if kind.ends_with("identifier")
                && around.function != root
                && vocabulary::confines_path(&text[node.byte_range()])
            {
                bindings.confining.push(around.function.byte_range());
            }
            pending.extend(node.named_children(&mut cursor).map(|child| (child, around)));
        }
        bindings.by_name.values_mut().for_each(|list| list.sort_by_key(|it| it.position));
        bindings.confining.dedup();
        bindings
    }

    /// The bindings whose values a name can hold at a position, the latest first.
    pub(super) fn reaching(&self, name: &str, position: usize) -> Vec<Given<'t>> {
        let all = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let (earlier, later) = all.split_at(all.partition_point(|it| it.position <= position));
        let mut reaching = Vec::new();
        for binding in earlier.iter().rev().filter(|it| it.scope.contains(&position)) {
            reaching.push(binding.given);
            if binding.replaces_within.contains(&position) {
                break;
            }
        }
        if reaching.is_empty() {
            // A constant may stand below the function that uses it.
            let visible = later.iter().find(|it| it.replaces_within.contains(&position));
            reaching.extend(visible.map(|it| it.given));
        }
        reaching
    }

    pub(super) fn is_path_confined_at(&self, position: usize) -> bool {
        self.confining.iter().any(|function| function.contains(&position))
    }

    fn is_marked_as_route(&self, definition: Node<'t>) -> bool {
        let is_marker = |child: Node<'_>| {
            let text = &self.text[child.byte_range()];
            matches!(child.kind(), "decorator" | "attribute_list")
                && vocabulary::ROUTE_MARKERS.iter().any(|marker| text.contains(marker))
        };
        definition.named_children(&mut definition.walk()).any(is_marker)
    }

    fn add_parameter(&mut self, parameter: Node<'t>, around: Surroundings<'t>) {
        let text = &self.text[parameter.byte_range()];
        let origin = if self.has_plain_type(parameter) {
            Origin::Constant
        } else if vocabulary::REQUEST_PARAMETERS.iter().any(|marker| text.contains(marker))
            || (around.is_route && !text.contains("Depends(") && text != "self")
        {
            Origin::Request
        } else {
            Origin::Unknown
        };
        let target = field(parameter, &["name", "pattern", "left"])
            .or_else(|| parameter.named_child(0))
            .unwrap_or(parameter);
        self.add(target, Given::Declared(origin), parameter.end_byte(), around);
    }

    fn add_assignment(&mut self, node: Node<'t>, around: Surroundings<'t>) {
        let Some(target) = field(node, &["left", "name", "pattern"]) else { return };
        // C# gives a declarator's value no field name.
        let unnamed = || node.named_child(1).filter(|_| node.kind() == "variable_declarator");
        let Some(value) = field(node, &["right", "value"]).or_else(unnamed) else { return };
        let operator = node.child_by_field_name("operator").map(|it| it.kind());
        let given = match operator {
            _ if self.has_plain_type(node) => Given::Declared(Origin::Constant),
            None | Some("=" | "of" | "in") => Given::Value(value),
            Some(_) => Given::Appended(value),
        };
        self.add(target, given, value.end_byte(), around);
    }

    fn has_plain_type(&self, node: Node<'t>) -> bool {
        let declared = node.child_by_field_name("type");
        declared.is_some_and(|it| vocabulary::is_plain_type(&self.text[it.byte_range()]))
    }

    /// Binds the name, or each name of a destructuring pattern.
    fn add(&mut self, target: Node<'t>, given: Given<'t>, position: usize, at: Surroundings<'t>) {
        let replaces_within = match given {
            Given::Appended(_) => 0..0,
            _ => at.block.byte_range(),
        };
        let mut pending = vec![target];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "identifier" | "constant" | "shorthand_property_identifier_pattern" => {
                    let (scope, replaces_within) =
                        (at.function.byte_range(), replaces_within.clone());
                    let list = self.by_name.entry(&self.text[node.byte_range()]).or_default();
                    list.push(Binding { given, position, scope, replaces_within });
                }
                kind if kind.ends_with("_pattern") || kind.ends_with("_list") => {
                    pending.extend(node.named_children(&mut node.walk()));
                }
                _ => {}
            }
        }
    }
}

/// The child in the first of these fields that the node has.
pub(super) fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}
