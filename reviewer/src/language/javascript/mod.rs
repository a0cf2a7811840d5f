//! JavaScript and TypeScript, with JSX: Jest, Vitest, Mocha, Jasmine, `node:test`, tap, AVA and
//! Playwright.

mod declarer;

use std::collections::HashMap;

use self::declarer::Declarer;
use super::Language;
use super::construct::{Classifier, Construct, Declaration, Surroundings, names_a_skip_helper};
use super::statement::{
    is_constant, is_string, is_sum, stance_of_failure, strength_of_claim, strength_of_equality,
};
use super::syntax::Syntax;
use super::tautology::is_length;
use crate::inventory::{Condition, Hindrance, HindranceKind, Role, Strength, naming};
use crate::paths;

pub(super) const JAVASCRIPT: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    classifier: |path| {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        Box::new(JavaScript { folder, ..JavaScript::default() })
    },
    is_collected: paths::is_test_code,
    test_markers: &["it(", "test(", "describe(", "it.", "test."],
    parts_items: |line, _| matches!(line, "}" | "};" | "});"),
    block: "statement_block",
    idle_statements: &["done()", "t.end()", "t.pass()"],
    print_prefixes: &["console.", "logger.", "this.logger."],
    redefinition_replaces: |_| false,
};

pub(super) const TYPESCRIPT: Language = Language {
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..JAVASCRIPT
};

pub(super) const TSX: Language = Language {
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..JAVASCRIPT
};

const EQUALITIES: &[&str] = &[
    "deepEqual",
    "deepStrictEqual",
    "eql",
    "equal",
    "equals",
    "is",
    "same",
    "strictEqual",
    "strictSame",
    "toBe",
    "toEqual",
    "toStrictEqual",
];
/// Methods that assert, on `t` or on whatever a test calls its plan.
const LOOSE_ASSERTIONS: &[&str] = &[
    "doesNotReject",
    "doesNotThrow",
    "expect",
    "fail",
    "false",
    "falsy",
    "ifError",
    "notEqual",
    "notOk",
    "notStrictEqual",
    "plan",
    "rejects",
    "resolves",
    "snapshot",
    "throws",
    "throwsAsync",
    "tspl",
];
/// Callbacks that fail a test when they are called with an error, or never.
const COMPLETIONS: &[&str] = &["done", "reject"];

#[derive(Default)]
struct JavaScript {
    folder: String,
    /// Names that stand for a way to declare tests, as after `const slow = it.skip`.
    aliases: HashMap<String, Declarer>,
    /// Where the `expect(…)` begins whose matcher has just been counted.
    counted_expect: Option<usize>,
}

impl Classifier for JavaScript {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t> {
        self.construct(node, around).unwrap_or(Construct::Plain)
    }
}

impl JavaScript {
    fn construct<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        Some(match node.kind() {
            "comment" => Construct::Comment,
            "call_expression" if around.is_test_code => {
                self.declaration(node).or_else(|| self.call_in_test(node))?
            }
            "call_expression" => Construct::Call(callee_name(node.field("function")?)),
            "function_declaration" | "generator_function_declaration" => {
                function(node.field("name")?, node, Role::Concrete)?
            }
            "method_definition" => {
                function(node.field("name")?, node, around.group_role.unwrap_or(Role::Method))?
            }
            "variable_declarator" => self.binding(node.field("name")?, node.field("value")?)?,
            "assignment_expression" => self.binding(node.field("left")?, node.field("right")?)?,
            "pair" | "public_field_definition" | "field_definition" => function(
                node.parts().next()?,
                node.field("value").filter(is_function)?,
                Role::Method,
            )?,
            "arrow_function" | "function_expression" => Construct::Closure(node.field("body")?),
            "class_declaration" | "abstract_class_declaration" | "class" => class(node),
            "throw_statement" => Construct::Failure,
            "return_statement"
                if node.text().starts_with("return Promise.reject(")
                    && stance_of_failure(node.text()).is_some() =>
            {
                Construct::Failure
            }
            "string" => Construct::Opaque,
            _ if !around.is_test_code => return None,
            "return_statement" => Construct::Return(node.parts().next()),
            "expression_statement" if node.text().starts_with("require(") => {
                self.loaded_file(arguments(node.parts().next()?).next()?)?
            }
            "import_statement" => self.loaded_file(node.parts().next()?)?,
            "continue_statement" => Construct::Continue,
            "array" if node.is_looped_over() => Construct::Table { name: "", entries: node },
            "import_specifier" => {
                self.note_alias(node.field("alias")?, node.field("name")?);
                Construct::Opaque
            }
            "if_statement" | "ternary_expression" => Construct::branch(node, parse_condition)?,
            "binary_expression" => Self::short_circuit(node)?,
            "catch_clause" | "switch_case" | "for_statement" | "for_in_statement"
            | "while_statement" => Construct::arm(node),
            "member_expression" if node.field("property")?.text() == "should" => {
                Construct::Assertion(Strength::Loose)
            }
            _ => return None,
        })
    }

    /// A file of the project that is loaded only to have it run, as an index of tests does.
    fn loaded_file<'t>(&self, name: Syntax<'t>) -> Option<Construct<'t>> {
        const ENDINGS: &[&str] = &["", ".js", ".ts", "/index.js", "/index.ts"];
        let relative = Some(name.unquoted()).filter(|it| it.starts_with('.'))?;
        let mut parts = Vec::new();
        for part in self.folder.split('/').chain(relative.split('/')) {
            match part {
                "" | "." => {}
                ".." => parts.truncate(parts.len().checked_sub(1)?),
                _ => parts.push(part),
            }
        }
        Some(Construct::Module {
            declaration: Declaration::new(relative, name, None),
            paths: ENDINGS.iter().map(|ending| parts.join("/") + ending).collect(),
            is_test_code: true,
        })
    }

    /// Reads `condition && call()` and `condition || call()` as the branches that they are.
    fn short_circuit(node: Syntax<'_>) -> Option<Construct<'_>> {
        let test = node.field("left")?;
        let then = node.field("right").filter(|right| right.kind() == "call_expression")?;
        let condition = match node.field("operator")?.text() {
            "&&" => parse_condition(test.text()),
            "||" => parse_condition(test.text()).not(),
            _ => return None,
        };
        Some(Construct::Branch { test, condition, then, otherwise: Vec::new() })
    }

    fn binding<'t>(&mut self, name: Syntax<'t>, value: Syntax<'t>) -> Option<Construct<'t>> {
        if is_function(&value) {
            return function(name, value, Role::Concrete);
        }
        self.note_alias(name, value);
        let entries = match value.kind() {
            "new_expression" => arguments(value).next()?,
            _ => value,
        };
        let is_list = entries.kind() == "array"
            || (entries.kind() == "object" && naming::is_skip_list(name.text()));
        is_list.then(|| Construct::List { name: name.text(), entries })
    }

    fn call_in_test<'t>(&mut self, call: Syntax<'t>) -> Option<Construct<'t>> {
        let callee = call.field("function")?;
        let (name, receiver) = (callee_name(callee), callee.field("object").map(Syntax::text));
        let argument = |index| arguments(call).nth(index).map(Syntax::text);
        let skip = |kind, when| Construct::Skip(Hindrance { kind, when, line: call.line() });
        let is_the_runners =
            matches!(receiver, None | Some("this" | "t" | "test" | "ctx" | "context" | "testInfo"));
        let is_assert = receiver.is_some_and(|it| it == "t" || it.ends_with("assert"));

        Some(match name {
            "before" | "beforeAll" | "beforeEach" if is_the_runners => {
                Construct::Setup(arguments(call).find(is_function)?.field("body")?)
            }
            "skip" | "fixme" | "todo" | "pending" if is_the_runners && call.is_statement() => {
                let condition = argument(0).filter(|it| {
                    // Playwright and Vitest take a condition where the others take a reason.
                    !is_string(it)
                        && !it.starts_with('`')
                        && !matches!(receiver, Some("t" | "this"))
                });
                skip(
                    HindranceKind::Skipped,
                    condition.map_or_else(Condition::always, parse_condition),
                )
            }
            "fail" if receiver == Some("test") => skip(
                HindranceKind::ExpectedToFail,
                argument(0).map_or_else(Condition::always, parse_condition),
            ),
            "exit" if receiver == Some("process") && argument(0).is_none_or(|it| it == "0") => {
                skip(HindranceKind::CutShort, Condition::always())
            }
            "expect" if receiver.is_none() => {
                if self.counted_expect.take() == Some(call.range().start) {
                    return None;
                }
                let is_vacuous = argument(0).is_some_and(is_constant);
                Construct::Assertion(if is_vacuous { Strength::Vacuous } else { Strength::Loose })
            }
            _ if callee.text().starts_with("expect(") && receiver.is_some() => {
                self.counted_expect = Some(call.range().start);
                Construct::Assertion(strength_of_matcher(callee, name, argument(0)))
            }
            "assert" | "ok" | "true" | "truthy" => {
                Construct::Assertion(strength_of_claim(argument(0)?))
            }
            _ if EQUALITIES.contains(&name) => Construct::Assertion(strength_of_equality(
                argument(0)?,
                argument(1).unwrap_or_default(),
            )),
            "end" | "pass" | "log" | "diagnostic" | "after" | "teardown" => Construct::Call(name),
            _ if is_assert || LOOSE_ASSERTIONS.contains(&name) => {
                Construct::Assertion(Strength::Loose)
            }
            // Queries of the Testing Library throw when they find nothing.
            _ if ["getBy", "getAllBy", "findBy", "waitFor"]
                .iter()
                .any(|it| name.starts_with(it)) =>
            {
                Construct::Assertion(Strength::Incidental)
            }
            _ if is_the_runners && names_a_skip_helper(name) => {
                skip(HindranceKind::Skipped, Condition::opaque(call.text()))
            }
            _ if COMPLETIONS.contains(&name)
                || arguments(call).any(|it| COMPLETIONS.contains(&it.text())) =>
            {
                Construct::Assertion(Strength::Incidental)
            }
            _ => Construct::Call(name),
        })
    }
}

fn parse_condition(text: &str) -> Condition {
    // Runners take a reason in place of `true`.
    let is_reason = |term: &str| term.len() > 2 && is_string(term);
    Condition::parse_with(text, &|term| is_reason(term).then(Condition::always))
}

/// The strength of `expect(actual).matcher(expected)`.
fn strength_of_matcher(callee: Syntax<'_>, matcher: &str, expected: Option<&str>) -> Strength {
    let chain = std::iter::successors(Some(callee), |node| node.field("object"));
    let actual = chain.last().and_then(|expect| arguments(expect).next()).map(Syntax::text);
    match actual {
        Some(actual) if is_constant(actual) && expected.is_none_or(|it| it == actual) => {
            Strength::Vacuous
        }
        Some(actual) if is_sum(actual) => Strength::Vacuous,
        Some(actual)
            if (matcher, expected) == ("toBeGreaterThanOrEqual", Some("0"))
                && is_length(actual) =>
        {
            Strength::Vacuous
        }
        _ if EQUALITIES.contains(&matcher) && !callee.text().contains(".not.") => Strength::Exact,
        _ => Strength::Loose,
    }
}

fn function<'t>(name: Syntax<'t>, function: Syntax<'t>, role: Role) -> Option<Construct<'t>> {
    let declaration = Declaration::new(callee_name(name), name, Some(function.field("body")?));
    let before = name.source.get(..name.range().start).unwrap_or_default().trim_end();
    let is_declared =
        ["const", "function", "let", "var"].iter().find_map(|it| before.strip_suffix(it));
    let is_local = is_declared.is_some_and(|before| {
        let before = before.trim_end().trim_end_matches("async").trim_end();
        !before.ends_with("export") && !before.ends_with("default")
    });
    Some(Construct::Function { declaration: Declaration { is_local, ..declaration }, role })
}

fn class(node: Syntax<'_>) -> Construct<'_> {
    let name = node.field("name").map_or("class", Syntax::text);
    let is_base = node.kind() == "abstract_class_declaration"
        || ["Base", "Abstract", "Interface"].iter().any(|word| name.contains(word));
    let is_derived = node.parts().any(|part| part.kind() == "class_heritage");
    let role = match (is_base, is_derived) {
        (true, _) => Role::Overridable,
        (false, true) => Role::Concrete,
        (false, false) => Role::Method,
    };
    let declaration = Declaration::new(name, node, node.field("body"));
    Construct::Group { declaration, role, is_test_code: false }
}

fn is_function(node: &Syntax<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

fn callee_name(callee: Syntax<'_>) -> &str {
    match callee.kind() {
        "identifier" | "property_identifier" | "private_property_identifier" | "string" => {
            callee.text()
        }
        _ => callee.field("property").map_or("", Syntax::text),
    }
}

fn arguments(call: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    call.field("arguments").into_iter().flat_map(Syntax::parts)
}
