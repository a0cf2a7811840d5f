//! Follows an expression back through one file's variables, to tell where its value comes from.
//!
//! It does not follow calls into other functions, so most values end as [`Origin::Unknown`].

use tree_sitter::Node;

use super::bindings::{Bindings, Given, field};
use super::vocabulary;

/// How many nodes one question may visit. Past it the answer is the cautious one.
const MOST_STEPS: usize = 600;

#[rustfmt::skip]
const CALLS: &[&str] = &[
    "call", "call_expression", "invocation_expression", "method_invocation", "new_expression",
    "object_creation_expression",
];

#[rustfmt::skip]
const MEMBERS: &[&str] = &[
    "attribute", "field_access", "field_expression", "member_access_expression",
    "member_expression", "scope_resolution", "scoped_identifier", "selector_expression",
];

#[rustfmt::skip]
const LOOKUPS: &[&str] = &[
    "array_access", "element_access_expression", "element_reference", "index_expression",
    "subscript", "subscript_expression",
];

/// Nodes whose value is that of their `body`.
#[rustfmt::skip]
const BODIED: &[&str] = &[
    "arrow_function", "closure_expression", "generator_expression", "lambda_expression",
    "list_comprehension",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    /// Fixed in the source, a number, or made safe.
    #[default]
    Constant,
    Unknown,
    /// Chosen by whoever sends a request.
    Request,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub(super) origin: Origin,
    /// Whether it is text put together from parts.
    pub(super) is_built: bool,
}

impl Value {
    const CONSTANT: Self = Self { origin: Origin::Constant, is_built: false };
    const UNKNOWN: Self = Self { origin: Origin::Unknown, is_built: false };
    const REQUEST: Self = Self { origin: Origin::Request, is_built: false };

    pub(super) fn or(self, other: Self) -> Self {
        Self { origin: self.origin.max(other.origin), is_built: self.is_built || other.is_built }
    }

    fn built(self) -> Self {
        Self { is_built: self.origin > Origin::Constant, ..self }
    }

    fn named(self, name: &str) -> Self {
        let is_fixed = self.origin == Origin::Unknown && !self.is_built;
        if is_fixed && vocabulary::sounds_constant(name) { Self::CONSTANT } else { self }
    }
}

pub(super) fn trace<'t>(node: Node<'t>, text: &'t str, bindings: &Bindings<'t>) -> Value {
    Tracer { text, bindings, steps: 0 }.value(node)
}

/// A call's arguments, without the comments among them.
pub(super) fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    call.child_by_field_name("arguments").map(parts).unwrap_or_default()
}

fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

struct Tracer<'t, 'b> {
    text: &'t str,
    bindings: &'b Bindings<'t>,
    steps: usize,
}

impl<'t> Tracer<'t, '_> {
    fn value(&mut self, node: Node<'t>) -> Value {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Value::UNKNOWN.built();
        }
        match node.kind() {
            "identifier" | "constant" | "shorthand_property_identifier" => {
                self.variable(self.source(node), node.start_byte())
            }
            "self" | "this" | "instance_variable" | "global_variable" => Value::UNKNOWN,
            "interpolation" | "template_substitution" => self.any(parts(node)).built(),
            "binary" | "binary_expression" | "binary_operator" => self.operation(node),
            "macro_invocation" => self.rust_macro(node),
            "keyword_argument" | "match_arm" | "pair" => self.any(field(node, &["value"])),
            "conditional" | "conditional_expression" | "if_expression" | "ternary_expression" => {
                let mut branches = parts(node);
                // Python names no fields, and has the condition in the middle.
                let condition = field(node, &["condition"]).or(branches.get(1).copied());
                branches.retain(|&branch| Some(branch) != condition);
                self.any(branches)
            }
            "match_expression" => self.any(field(node, &["body"])),
            kind if BODIED.contains(&kind) => self.any(field(node, &["body"])),
            kind if CALLS.contains(&kind) => self.call(node),
            kind if MEMBERS.contains(&kind) => self.member(node),
            // An entry of a fixed table is fixed, whoever chooses the key.
            kind if LOOKUPS.contains(&kind) => self.any(node.named_child(0)),
            _ => self.any(parts(node)),
        }
    }

    fn any(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Value {
        nodes.into_iter().fold(Value::CONSTANT, |value, node| value.or(self.value(node)))
    }

    fn source(&self, node: Node<'t>) -> &'t str {
        &self.text[node.byte_range()]
    }

    fn variable(&mut self, name: &str, position: usize) -> Value {
        let reaching = self.bindings.reaching(name, position);
        if reaching.is_empty() {
            return if name == "params" { Value::REQUEST } else { Value::UNKNOWN.named(name) };
        }
        let value = reaching.into_iter().fold(Value::CONSTANT, |value, given| {
            value.or(match given {
                Given::Value(node) => self.assigned(node),
                Given::Appended(node) => self.value(node).built(),
                Given::Declared(origin) => Value { origin, is_built: false },
            })
        });
        value.named(name)
    }

    /// An empty list or map is filled later, with anything.
    fn assigned(&mut self, node: Node<'t>) -> Value {
        if matches!(self.source(node), "[]" | "{}") { Value::UNKNOWN } else { self.value(node) }
    }

    fn operation(&mut self, node: Node<'t>) -> Value {
        let (left, right) = (field(node, &["left"]), field(node, &["right"]));
        match field(node, &["operator"]).map_or("", |operator| operator.kind()) {
            "%" if left.is_some_and(|it| self.formats_only_numbers(it)) => Value::CONSTANT,
            "+" | "%" | "<<" | "/" => self.any(left.into_iter().chain(right)).built(),
            "||" | "??" | "&&" | "or" | "and" => self.any(left.into_iter().chain(right)),
            "*" => self.any(left),
            _ => Value::CONSTANT,
        }
    }

    fn member(&mut self, node: Node<'t>) -> Value {
        let [owner, .., member] = parts(node)[..] else { return Value::UNKNOWN };
        let name = self.source(member);
        if vocabulary::is_request_member(self.source(owner), name) {
            return Value::REQUEST;
        }
        if vocabulary::makes_safe(name) {
            return Value::CONSTANT;
        }
        Value { is_built: false, ..self.value(owner) }.named(name)
    }

    fn call(&mut self, node: Node<'t>) -> Value {
        let (receiver, name) = self.callee(node);
        let arguments = arguments(node);
        if receiver.is_some_and(|it| vocabulary::is_request_member(self.source(it), name)) {
            return Value::REQUEST;
        }
        if vocabulary::makes_safe(name) {
            return Value::CONSTANT;
        }
        if matches!(name, "map" | "Select") {
            return self.any(field(node, &["block"]).or(arguments.last().copied()));
        }
        let receiver = receiver.filter(|&it| !self.is_library(it));
        if vocabulary::builds_text(name) {
            let template = receiver.or(arguments.first().copied());
            if name != "join" && template.is_some_and(|it| self.formats_only_numbers(it)) {
                return Value::CONSTANT;
            }
            return self.any(receiver.into_iter().chain(arguments)).built();
        }
        if vocabulary::passes_on(name) {
            return self.any(receiver.into_iter().chain(arguments));
        }
        match receiver.map(|it| self.value(it).origin) {
            Some(Origin::Request) => Value::REQUEST,
            Some(Origin::Constant) if matches!(name, "get" | "fetch") => Value::CONSTANT,
            _ => Value::UNKNOWN.named(name),
        }
    }

    fn callee(&self, call: Node<'t>) -> (Option<Node<'t>>, &'t str) {
        let callee = field(call, &["function", "method", "name", "constructor", "type"]);
        let Some(callee) = callee else { return (None, "") };
        match parts(callee)[..] {
            [owner, .., name] if MEMBERS.contains(&callee.kind()) => {
                (Some(owner), self.source(name))
            }
            _ => (field(call, &["receiver", "object"]), self.source(callee)),
        }
    }

    /// Whether a receiver only says where a function lives, as in `fmt.Sprintf`.
    fn is_library(&self, receiver: Node<'t>) -> bool {
        #[rustfmt::skip]
        const LIBRARIES: &[&str] = &[
            "File", "MessageFormat", "Path", "PathBuf", "Paths", "String", "base64", "filepath",
            "fmt", "os.path", "string", "strings", "textwrap", "util",
        ];
        let name = self.source(receiver);
        let is_variable = || {
            let reaching = self.bindings.reaching(name, receiver.start_byte());
            let is_import = |given: &Given<'t>| matches!(given, Given::Value(it) if self.source(*it).starts_with("require("));
            !reaching.iter().all(is_import)
        };
        LIBRARIES.contains(&name) || (name == "path" && !is_variable())
    }

    /// Whether it is a literal in the style of `printf` whose every field is a number.
    fn formats_only_numbers(&self, template: Node<'t>) -> bool {
        let source = self.source(template);
        template.kind().contains("string")
            && source.contains('%')
            && !source.contains('{')
            && source.split('%').skip(1).all(|rest| {
                let verb = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
                verb.starts_with(['d', 'f'])
            })
    }

    /// A macro's arguments are bare tokens, and its template may name variables of its own.
    fn rust_macro(&mut self, node: Node<'t>) -> Value {
        let name = field(node, &["macro"]).map_or("", |it| self.source(it));
        if matches!(name, "concat" | "env" | "include_str" | "stringify") {
            return Value::CONSTANT;
        }
        let Some(tokens) = parts(node).pop() else { return Value::UNKNOWN };
        let tokens: Vec<_> = tokens.children(&mut tokens.walk()).collect();
        let (mut value, mut labels) = (Value::CONSTANT, Vec::new());
        for mut argument in tokens.split(|token| token.kind() == ",") {
            if let [label, equals, rest @ ..] = argument
                && equals.kind() == "="
            {
                labels.push(self.source(*label));
                argument = rest;
            }
            let is_name = |token: &&Node<'t>| matches!(token.kind(), "identifier" | "self");
            let names: Vec<_> =
                argument.iter().filter(is_name).map(|it| self.source(*it)).collect();
            if let (Some(first), Some(last)) = (names.first(), names.last())
                && !names.iter().any(|name| vocabulary::makes_safe(name))
            {
                value = value.or(self.variable(first, node.start_byte()).named(last));
            }
        }
        let template = tokens.iter().find(|token| token.kind().ends_with("string_literal"));
        let template = template.map_or("", |it| self.source(*it)).replace("{{", "");
        for field in template.split('{').skip(1) {
            let name = field.split(['}', ':']).next().unwrap_or_default();
            if name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !labels.contains(&name)
            {
                value = value.or(self.variable(name, node.start_byte()));
            }
        }
        value.built()
    }
}
