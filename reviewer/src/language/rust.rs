//! Rust: the built-in test harness, attribute macros such as `tokio::test` and `rstest`, and
//! tests that macros declare.

use std::mem;

use super::Language;
use super::construct::{Classifier, Construct, Declaration, Surroundings, names_a_skip_helper};
use super::statement::{stance_of_failure, strength_of_claim, strength_of_equality};
use super::syntax::Syntax;
use crate::inventory::condition::{arguments, split};
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role, Snippet, Strength};
use crate::paths;

pub(super) const RUST: Language = Language {
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    classifier: |path| Box::new(Rust { path: path.to_owned(), attributes: Vec::new() }),
    is_collected: |_| true,
    test_markers: &["test]", "test("],
    parts_items: |line, _| line == "}",
    block: "block",
    idle_statements: &["()", "Ok(())"],
    print_prefixes: &[
        "print!",
        "println!",
        "eprint!",
        "eprintln!",
        "log::",
        "tracing::",
        "debug!",
        "info!",
        "warn!",
    ],
    redefinition_replaces: |_| false,
};

/// Macros that cannot fail a test. Any other may well be a project's own assertion.
const HARMLESS_MACROS: &[&str] = &[
    "cfg", "concat", "dbg", "debug", "eprint", "eprintln", "format", "info", "json", "matches",
    "print", "println", "trace", "vec", "warn",
];

struct Rust {
    path: String,
    /// The insides of the attributes that precede the next node.
    attributes: Vec<Snippet>,
}

impl Classifier for Rust {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t> {
        match node.kind() {
            "line_comment" | "block_comment" => Construct::Comment,
            "attribute_item" => {
                self.attributes.extend(attribute(node));
                Construct::Opaque
            }
            "inner_attribute_item" => {
                Construct::Marks(Attributes::read(attribute(node).as_slice()).hindrances)
            }
            // The attributes before a statement belong to the macro in it.
            "expression_statement" => Construct::Plain,
            kind => {
                let attributes = Attributes::read(&mem::take(&mut self.attributes));
                self.construct(kind, node, attributes, around).unwrap_or(Construct::Plain)
            }
        }
    }
}

impl Rust {
    fn construct<'t>(
        &self,
        kind: &str,
        node: Syntax<'t>,
        attributes: Attributes,
        around: Surroundings,
    ) -> Option<Construct<'t>> {
        Some(match kind {
            "function_item" => function(node, attributes, around)?,
            "mod_item" => self.module(node, attributes)?,
            "impl_item" | "trait_item" => {
                let names =
                    ["name", "trait", "type"].into_iter().filter_map(|name| node.field(name));
                let name = names.map(Syntax::text).collect::<Vec<_>>().join(" for ");
                Construct::Group {
                    declaration: Declaration::new(&name, node, node.field("body")),
                    role: if kind == "trait_item" { Role::Overridable } else { Role::Concrete },
                    is_test_code: attributes.is_test_code,
                }
            }
            "macro_invocation" if around.is_in_function => macro_in_body(node)?,
            "macro_invocation" => macro_of_items(node, attributes, around)?,
            "macro_rule" => match node.field("right")? {
                tokens if declares_tests(tokens) => {
                    Construct::Embedded { tokens, hindrances: vec![] }
                }
                _ => Construct::Opaque,
            },
            "call_expression" => call(node)?,
            "try_expression" if around.is_test_code => Construct::Assertion(Strength::Incidental),
            "closure_expression" => Construct::Closure(node.field("body")?),
            "async_block" => Construct::Closure(node.parts().last()?),
            "return_expression" => Construct::Return(node.parts().next()),
            "continue_expression" => Construct::Continue,
            "array_expression" if around.is_test_code && node.is_looped_over() => {
                Construct::Table { name: "", entries: node }
            }
            "if_expression" if around.is_test_code => Construct::branch(node, Condition::parse)?,
            "match_arm" | "for_expression" | "while_expression" | "loop_expression"
                if around.is_test_code =>
            {
                Construct::arm(node)
            }
            "let_declaration" | "const_item" | "static_item" if around.is_test_code => {
                binding(node)?
            }
            "use_declaration" | "string_literal" | "parameters" => Construct::Opaque,
            _ => return None,
        })
    }

    fn module<'t>(&self, node: Syntax<'t>, attributes: Attributes) -> Option<Construct<'t>> {
        let name = node.field("name")?.text();
        let is_test_code = attributes.is_test_code || matches!(name, "test" | "tests");
        let declaration =
            Declaration::new(name, node, node.field("body")).hindered_by(attributes.hindrances);
        if declaration.body.is_some() {
            return Some(Construct::Group { declaration, role: Role::Concrete, is_test_code });
        }
        // Only Cargo's manifest says whether this file is a crate's root, so both places count.
        let beside = self.path.strip_suffix(paths::file_name(&self.path))?;
        let below = self.path.strip_suffix(".rs")?;
        let paths = match attributes.path {
            Some(path) => vec![format!("{beside}{path}")],
            None => [format!("{below}/{name}"), format!("{beside}{name}")]
                .iter()
                .flat_map(|stem| [format!("{stem}.rs"), format!("{stem}/mod.rs")])
                .collect(),
        };
        Some(Construct::Module { declaration, paths, is_test_code })
    }
}

fn function(
    node: Syntax<'_>,
    mut attributes: Attributes,
    around: Surroundings,
) -> Option<Construct<'_>> {
    let declaration = Declaration::new(node.field("name")?.text(), node, node.field("body"));
    Some(if let Some(is_declared) = attributes.is_test {
        let (kind, line) = (HindranceKind::Uncollected, declaration.line);
        attributes.hindrances.push(Hindrance { kind, when: is_declared.not(), line });
        Construct::Test {
            declaration: declaration.hindered_by(attributes.hindrances),
            cases: attributes.cases,
            criterion: if attributes.should_panic { Criterion::MustFail } else { Criterion::Body },
        }
    } else if attributes.is_test_code {
        Construct::Function { declaration, role: Role::Support }
    } else if attributes.hindrances.is_empty() {
        Construct::Function { declaration, role: around.group_role.unwrap_or_default() }
    } else {
        // One of several variants, of which that for an unsupported platform is often bare.
        Construct::Function { declaration, role: Role::Method }
    })
}

fn macro_parts(node: Syntax<'_>) -> Option<(&str, Syntax<'_>, &str)> {
    let name = last_segment(node.field("macro")?.text());
    let tokens = node.parts().last()?;
    let inside = tokens.text().get(1..tokens.text().len().checked_sub(1)?)?;
    Some((name, tokens, inside))
}

fn macro_in_body(node: Syntax<'_>) -> Option<Construct<'_>> {
    let (name, _, inside) = macro_parts(node)?;
    let operands = || split(inside, &[","]);
    Some(match name.trim_start_matches("debug_") {
        "todo" | "unimplemented" | "panic" | "unreachable" | "bail" | "anyhow" => {
            Construct::Failure
        }
        "assert" => Construct::Assertion(strength_of_claim(operands().first()?)),
        "assert_eq" => {
            let operands = operands();
            Construct::Assertion(strength_of_equality(operands.first()?, operands.get(1)?))
        }
        _ if name.contains("assert") => Construct::Assertion(Strength::Loose),
        _ if names_a_skip_helper(name) => skip_helper(node),
        _ if HARMLESS_MACROS.contains(&name) && !inside.contains(".unwrap()") => Construct::Opaque,
        _ => Construct::Assertion(Strength::Incidental),
    })
}

/// A macro among items may wrap some, as `proptest!` does, or make a test of a name and a body.
fn macro_of_items(
    node: Syntax<'_>,
    mut attributes: Attributes,
    around: Surroundings,
) -> Option<Construct<'_>> {
    let (name, tokens, inside) = macro_parts(node)?;
    if declares_tests(tokens) || (tokens.text().starts_with('{') && declares_items(inside)) {
        return Some(Construct::Embedded { tokens, hindrances: attributes.hindrances });
    }
    if !around.is_test_code && !name.contains("test") {
        return None;
    }
    // Attributes for the test may come before its name, as `#` and a bracketed tree.
    let is_attribute = |part: &Syntax<'_>| part.text().starts_with('[');
    for inner in tokens.parts().take_while(is_attribute) {
        attributes.add(
            inner.text().trim_matches(['[', ']']).trim(),
            &Condition::always(),
            inner.line(),
        );
    }
    let first = tokens.parts().find(|part| !is_attribute(part))?;
    let is_name = first.kind() == "identifier"
        && node.source[first.range().end..].trim_start().starts_with(',');
    is_name.then(|| Construct::Test {
        declaration: Declaration::new(first.text(), node, Some(tokens))
            .hindered_by(attributes.hindrances),
        cases: Vec::new(),
        criterion: Criterion::Elsewhere,
    })
}

pub(super) fn declares_tests(tokens: Syntax<'_>) -> bool {
    ["#[test]", "::test]", "::test("].iter().any(|marker| tokens.text().contains(marker))
}

fn declares_items(tokens: &str) -> bool {
    tokens.contains("fn ") || tokens.contains("mod ")
}

fn call(node: Syntax<'_>) -> Option<Construct<'_>> {
    let callee = node.field("function")?;
    let name = match callee.kind() {
        // A call that only names types, such as `is_send::<T>()`, is checked by the compiler.
        "generic_function" if node.text().ends_with(">()") => {
            return Some(Construct::Assertion(Strength::Incidental));
        }
        "generic_function" => last_segment(callee.field("function")?.text()),
        "field_expression" => callee.field("field")?.text(),
        _ => last_segment(callee.text()),
    };
    let is_method = callee.kind() == "field_expression";
    Some(match name {
        "unwrap" | "expect" | "unwrap_err" | "expect_err" => {
            Construct::Assertion(Strength::Incidental)
        }
        "Err" if !node.text().contains("!(") => {
            stance_of_failure(node.text()).map(|_| Construct::Failure)?
        }
        "exit" if node.text().ends_with("process::exit(0)") => {
            Construct::Skip(Hindrance::always(HindranceKind::CutShort, node.line()))
        }
        _ if !is_method && names_a_skip_helper(name) => skip_helper(node),
        _ => Construct::Call(name),
    })
}

fn skip_helper(node: Syntax<'_>) -> Construct<'_> {
    let when = Condition::opaque(node.text());
    Construct::Skip(Hindrance { kind: HindranceKind::Skipped, when, line: node.line() })
}

fn binding(node: Syntax<'_>) -> Option<Construct<'_>> {
    if node.field("alternative").is_some() {
        return Some(Construct::arm(node));
    }
    let value = node.field("value")?;
    let entries =
        if value.kind() == "reference_expression" { value.field("value")? } else { value };
    let name = node.field("pattern").or_else(|| node.field("name"))?.text();
    (entries.kind() == "array_expression").then_some(Construct::List { name, entries })
}

fn last_segment(path: &str) -> &str {
    path.rsplit([':', '.']).next().unwrap_or(path)
}

fn attribute(item: Syntax<'_>) -> Option<Snippet> {
    item.parts().next().map(|inside| Snippet::new(inside.text(), item.line()))
}

/// Whether an attribute makes its item a test, or leaves it out of every build but that of tests.
pub(super) fn is_for_tests(item: Syntax<'_>) -> bool {
    let Some(attribute) = attribute(item) else { return false };
    let read = Attributes::read(std::slice::from_ref(&attribute));
    let is_also_code = attribute.text.starts_with("cfg(any(");
    read.is_test.is_some() || (read.is_test_code && !is_also_code)
}

/// What an item's attributes say about it.
#[derive(Default)]
struct Attributes {
    /// When the item is a test, if ever.
    is_test: Option<Condition>,
    is_test_code: bool,
    should_panic: bool,
    hindrances: Vec<Hindrance>,
    cases: Vec<String>,
    path: Option<String>,
}

impl Attributes {
    fn read(attributes: &[Snippet]) -> Self {
        let mut read = Self::default();
        for Snippet { text, line } in attributes {
            read.add(text, &Condition::always(), *line);
        }
        read
    }

    /// Adds an attribute that takes effect when `applies` holds.
    fn add(&mut self, attribute: &str, applies: &Condition, line: u32) {
        let path = attribute.split(['(', '=']).next().unwrap_or_default().trim();
        let inside = arguments(attribute, path).unwrap_or_default();
        let mut hinder = |kind, when| self.hindrances.push(Hindrance { kind, when, line });
        match last_segment(path) {
            "ignore" => hinder(HindranceKind::Ignored, applies.clone()),
            "cfg" => {
                hinder(HindranceKind::CompiledOut, applies.and(&configuration(inside).not()));
                let mut words = inside.split(|c: char| !c.is_alphanumeric() && c != '"');
                self.is_test_code |=
                    words.any(|word| word == "test") && !inside.contains("not(test)");
            }
            "cfg_attr" if attribute.len() < 2000 => {
                if let [condition, attributes @ ..] = &split(inside, &[","])[..] {
                    let applies = applies.and(&configuration(condition));
                    for inner in attributes {
                        self.add(inner, &applies, line);
                    }
                }
            }
            _ if path.starts_with("test_with::") => {
                hinder(HindranceKind::Ignored, applies.and(&Condition::opaque(attribute).not()));
            }
            "should_panic" => self.should_panic = true,
            "path" => self.path = attribute.split('"').nth(1).map(str::to_owned),
            "case" | "test_case" => {
                self.mark_as_test(applies);
                self.cases.push(inside.to_owned());
            }
            "test" | "rstest" | "quickcheck" | "proptest" | "test_matrix" => {
                self.mark_as_test(applies);
            }
            name if name.ends_with("_test") => self.mark_as_test(applies),
            _ => {}
        }
    }

    fn mark_as_test(&mut self, applies: &Condition) {
        self.is_test =
            Some(Condition::any(self.is_test.take().into_iter().chain([applies.clone()])));
    }
}

/// A `cfg` predicate, as it is in a build for tests.
fn configuration(predicate: &str) -> Condition {
    Condition::parse_with(predicate, &|term| (term == "test").then(Condition::always))
}
