//! Ruby: minitest, test-unit, RSpec and the test cases of Rails.

use std::collections::HashSet;

use super::Language;
use super::call::{Call, Chains};
use super::construct::{
    Classifier, Construct, Declaration, Surroundings, names_a_skip_helper, quarantine,
};
use super::statement::is_string;
use super::syntax::Syntax;
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role};
use crate::paths;

pub(super) const RUBY: Language = Language {
    extensions: &["rb"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    classifier: |_| Box::<Ruby>::default(),
    is_collected: |path| {
        let name = paths::file_name(path);
        ["test_", "spec_", "tc_"].iter().any(|opening| name.starts_with(opening))
            || ["_test.rb", "_spec.rb"].iter().any(|ending| name.ends_with(ending))
    },
    test_markers: &[
        "def test_",
        "it '",
        "it \"",
        "it {",
        "test '",
        "test \"",
        "specify ",
        "scenario ",
    ],
    parts_items: |_, _| false,
    block: "body_statement",
    idle_statements: &["pass"],
    print_prefixes: &["puts ", "puts(", "p ", "pp ", "warn ", "logger.", "Rails.logger."],
    // Two examples of one name both run, and two methods do not.
    redefinition_replaces: |name| name.starts_with("test_"),
};

const TESTS: &[&str] = &["example", "it", "its", "scenario", "should", "specify", "test"];
#[rustfmt::skip]
const GROUPS: &[&str] = &[
    "context", "describe", "example_group", "feature", "shared_examples", "shared_examples_for",
    "sub_test_case",
];

#[derive(Default)]
struct Ruby {
    /// Where the bare words begin that stand as statements, and so are calls.
    bare_calls: HashSet<usize>,
    /// The part of a class after `private`, where runners find no test.
    private: std::ops::Range<usize>,
    chains: Chains,
}

impl Classifier for Ruby {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t> {
        self.construct(node, around).unwrap_or(Construct::Plain)
    }
}

impl Ruby {
    fn construct<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        Some(match node.kind() {
            // The second is whatever follows `__END__`.
            "comment" | "uninterpreted" => Construct::Comment,
            "class" | "module" => class(node)?,
            "method" | "singleton_method" => self.method(node, around)?,
            "block" | "do_block" => Construct::Closure(body(node)?),
            "body_statement" | "block_body" | "then" | "else" | "begin" | "program" => {
                node.parts().for_each(|statement| self.note_statement(statement));
                return None;
            }
            "identifier" if self.bare_calls.remove(&node.range().start) => {
                self.call(Call { node, name: node.text(), receiver: None }, around)?
            }
            "call" => self.call(call(node)?, around)?,
            _ if !around.is_test_code => return None,
            "return" | "next" => Construct::Return(node.parts().next()),
            "if" | "elsif" | "conditional" => Construct::branch(node, Condition::parse)?,
            "unless" => Construct::branch(node, |text| Condition::parse(text).not())?,
            "if_modifier" => self.guard(node.field("condition")?, true, node.field("body")?),
            "unless_modifier" => self.guard(node.field("condition")?, false, node.field("body")?),
            "binary" => match node.field("operator")?.text() {
                "and" | "&&" => self.guard(node.field("left")?, true, node.field("right")?),
                "or" | "||" => self.guard(node.field("left")?, false, node.field("right")?),
                _ => return None,
            },
            "rescue" | "when" | "in_clause" | "while" | "until" | "for" => Construct::arm(node),
            "assignment" => {
                let entries = entries(node.field("right")?)?;
                Construct::List { name: node.field("left")?.text(), entries }
            }
            _ => return None,
        })
    }

    fn note_statement(&mut self, statement: Syntax<'_>) {
        if statement.kind() == "identifier" {
            self.bare_calls.insert(statement.range().start);
        }
    }

    /// Code that runs only when `test` has the value `wanted`.
    fn guard<'t>(&mut self, test: Syntax<'t>, wanted: bool, then: Syntax<'t>) -> Construct<'t> {
        self.note_statement(then);
        let condition = Condition::parse(test.text());
        let condition = if wanted { condition } else { condition.not() };
        Construct::Branch { test, condition, then, otherwise: Vec::new() }
    }

    fn method<'t>(&self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        let name = node.field("name")?.text();
        let mut declaration = Declaration::new(name, node, body(node));
        let may_be_test = around.is_test_code && node.kind() == "method" && !around.is_in_function;
        if may_be_test && name == "setup" {
            return declaration.body.map(Construct::Setup);
        }
        let is_test = may_be_test
            && name.starts_with("test_")
            && node.field("parameters").is_none_or(|it| matches!(it.text(), "()" | "(data)"));
        if !is_test {
            let role = around.group_role.unwrap_or_default();
            return Some(Construct::Function { declaration, role });
        }
        if self.private.contains(&node.range().start) {
            declaration.hindrances.push(Hindrance::always(HindranceKind::Uncollected, node.line()));
        }
        Some(Construct::Test { declaration, cases: Vec::new(), criterion: Criterion::Body })
    }

    fn call<'t>(&mut self, call: Call<'t>, around: Surroundings) -> Option<Construct<'t>> {
        let is_own = matches!(call.receiver_text(), "" | "self");
        if is_own && matches!(call.name, "raise" | "fail" | "flunk") {
            let is_skip = call.argument(0).is_some_and(|it| it.contains("::Skip"));
            return Some(if is_skip {
                call.skips(Condition::always())
            } else {
                Construct::Failure
            });
        }
        if !around.is_test_code {
            return Some(Construct::Call(call.name));
        }
        if !around.is_in_function
            && let Some(declaration) = declaration(call)
        {
            return Some(declaration);
        }
        if let Some(assertion) = self.chains.assertion(call, self::call, subject) {
            return Some(assertion);
        }
        Some(match call.name {
            "each" | "each_pair" | "each_with_index" => {
                Construct::Table { name: "", entries: entries(call.receiver?)? }
            }
            name if !is_own => Construct::Call(name),
            "private" | "protected" if call.node.kind() == "identifier" => {
                self.private = call.node.range().end..call.node.node.parent()?.end_byte();
                Construct::Opaque
            }
            "public" => {
                self.private = 0..0;
                Construct::Opaque
            }
            "before" | "setup" | "around" => Construct::Setup(body(call.node.field("block")?)?),
            "skip" | "omit" => call.skips(Condition::always()),
            "pending" | "pend" => {
                Construct::Skip(Hindrance::always(HindranceKind::ExpectedToFail, call.node.line()))
            }
            "omit_if" => call.skips(call.condition()?),
            "omit_unless" => call.skips(call.condition()?.not()),
            "exit" | "exit!" if call.argument(0).is_none_or(|it| it == "0") => call.exits(),
            name if names_a_skip_helper(name) => call.skips(helper_condition(call)),
            name if name.starts_with("assert") || name.starts_with("refute") => call.asserts(0),
            name => Construct::Call(name),
        })
    }
}

fn call(node: Syntax<'_>) -> Option<Call<'_>> {
    Some(Call { node, name: node.field("method")?.text(), receiver: node.field("receiver") })
}

fn subject(call: Call<'_>) -> Option<&str> {
    let is_matcher = ["must_", "wont_"].iter().any(|it| call.name.starts_with(it))
        || matches!(call.name, "should" | "should_not" | "should_receive" | "expects" | "verify");
    match call.name {
        // With a receiver, `expect` only tells a mock what to wait for.
        "expect" | "expect_any_instance_of" | "_" | "value" if call.receiver.is_none() => {
            Some(call.argument(0).unwrap_or(call.name))
        }
        "to" | "not_to" | "to_not" if call.receiver_text() == "is_expected" => Some("subject"),
        _ => is_matcher.then(|| call.receiver_text()),
    }
}

/// When a helper such as `skip_if :jruby, :windows` skips: one term for each argument.
fn helper_condition(call: Call<'_>) -> Condition {
    let values = call.arguments().filter(|it| it.kind() != "pair" && !is_string(it.text()));
    let terms: Vec<_> = values.map(|it| format!("{} {}", call.name, it.text())).collect();
    if terms.is_empty() {
        return Condition::opaque(call.node.text());
    }
    Condition::any(terms.iter().map(|term| Condition::opaque(term)))
}

/// A call that declares an example or a group of them.
fn declaration(call: Call<'_>) -> Option<Construct<'_>> {
    let is_known = |name: &&str| TESTS.contains(name) || GROUPS.contains(name);
    let block = call.node.field("block");
    let kind = match call.name {
        _ if !matches!(call.receiver_text(), "" | "RSpec") => return None,
        "skip" | "pending" | "focus" if block.is_some() => "it",
        name => Some(name).filter(is_known).or(name.strip_prefix(['x', 'f']).filter(is_known))?,
    };
    let title = call.arguments().next();
    // Shoulda's `should validate_presence_of(:name)` has a matcher in place of a block.
    if block.is_none() && !title.is_some_and(|it| it.kind() == "string") {
        return None;
    }
    let (line, body) = (call.node.line(), block.and_then(body));
    let name = title.map(Syntax::unquoted).or(body.map(Syntax::text)).unwrap_or("(unnamed)");
    let mut declaration = Declaration::new(name, call.node, body);
    let is_marked = kind != call.name;
    declaration.is_focused = is_marked && call.name.starts_with('f');
    if block.is_none() || (is_marked && !declaration.is_focused) {
        declaration.hindrances.push(Hindrance::always(HindranceKind::Skipped, line));
    }
    call.arguments().skip(1).for_each(|metadata| apply_metadata(metadata, &mut declaration));
    Some(if GROUPS.contains(&kind) {
        Construct::Group { declaration, role: Role::Support, is_test_code: true }
    } else {
        Construct::Test { declaration, cases: Vec::new(), criterion: Criterion::Body }
    })
}

/// Reads RSpec's `:skip`, `skip: "reason"`, `if: condition` and the like.
fn apply_metadata(metadata: Syntax<'_>, declaration: &mut Declaration<'_>) {
    let key = metadata.field("key").unwrap_or(metadata).text().trim_matches(':');
    let holds = match metadata.field("value").map(Syntax::text) {
        Some(value) if !is_string(value) => Condition::parse(value),
        _ => Condition::always(),
    };
    let (kind, when) = match key {
        "skip" | "unless" => (HindranceKind::Skipped, holds),
        "if" => (HindranceKind::Skipped, holds.not()),
        "pending" => (HindranceKind::ExpectedToFail, holds),
        "focus" => return declaration.is_focused |= !holds.is_never(),
        tag => return declaration.hindrances.extend(quarantine(tag, metadata.line())),
    };
    declaration.hindrances.push(Hindrance { kind, when, line: metadata.line() });
}

fn class(node: Syntax<'_>) -> Option<Construct<'_>> {
    let (name, base) = (node.field("name")?.text(), node.field("superclass").map(Syntax::text));
    // Ruby has no abstract methods, so a base or a mixin raises `NotImplementedError` for them.
    let is_base = ["Base", "Abstract", "Application"].iter().any(|it| name.contains(it));
    let role = match base {
        _ if is_base => Role::Overridable,
        None => Role::RootMethod,
        Some(_) => Role::Method,
    };
    Some(Construct::Group {
        declaration: Declaration::new(name, node, body(node)),
        role,
        is_test_code: base.is_some_and(|it| it.ends_with("::Test") || it.ends_with("TestCase")),
    })
}

/// The statements of a method, class or block or, if it has none, its last comment.
fn body(node: Syntax<'_>) -> Option<Syntax<'_>> {
    node.field("body").or_else(|| node.children().filter(|it| it.is_comment()).last())
}

/// The node whose children are the entries of a literal array or hash.
fn entries(value: Syntax<'_>) -> Option<Syntax<'_>> {
    let value =
        call(value).filter(|it| it.name == "freeze").map_or(Some(value), |it| it.receiver)?;
    matches!(value.kind(), "array" | "hash" | "string_array" | "symbol_array").then_some(value)
}
