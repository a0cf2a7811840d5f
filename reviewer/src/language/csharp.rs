//! C#: xUnit, NUnit, MSTest, Shouldly, FluentAssertions, Moq and NSubstitute, and `#if`.

use super::Language;
use super::call::{Call, Chains};
use super::construct::{
    Classifier, Construct, Declaration, Surroundings, names_a_skip_helper, quarantine,
    without_subclass,
};
use super::syntax::Syntax;
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role, one_line};

pub(super) const CSHARP: Language = Language {
    extensions: &["cs"],
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    classifier: |_| Box::<CSharp>::default(),
    is_collected: |_| true,
    test_markers: &["[Fact", "[Theory", "[Test", "[DataTestMethod"],
    parts_items: |_, _| false,
    block: "block",
    idle_statements: &["Assert.Pass()", "await Task.CompletedTask", "await Task.Yield()"],
    print_prefixes: &["Console.", "Debug.Write", "_logger.", "logger.", "_output.", "output.Write"],
    redefinition_replaces: |_| false,
};

const SETUPS: &[&str] = &["ClassInitialize", "OneTimeSetUp", "SetUp", "TestInitialize"];
/// The attributes that each give a test one row of arguments.
const ROWS: &[&str] = &["Arguments", "DataRow", "InlineData", "TestCase"];

#[derive(Default)]
struct CSharp {
    /// The name of the property whose accessors come next.
    property: String,
    chains: Chains,
}

impl Classifier for CSharp {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t> {
        self.construct(node, around).unwrap_or(Construct::Plain)
    }
}

impl CSharp {
    fn construct<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        Some(match node.kind() {
            "comment" => Construct::Comment,
            "class_declaration"
            | "struct_declaration"
            | "record_declaration"
            | "interface_declaration" => class(node)?,
            "method_declaration" | "local_function_statement" => method(node, around)?,
            "constructor_declaration" if around.is_test_code => Construct::Setup(body(node)?),
            "constructor_declaration" => function(node.field("name")?.text(), node, around)?,
            "property_declaration" => {
                let name = node.field("name")?.text();
                name.clone_into(&mut self.property);
                let table = node.field("value").filter(|_| around.is_test_code).and_then(entries);
                match table {
                    Some(entries) => Construct::Table { name, entries },
                    None => function(name, node, around)?,
                }
            }
            "accessor_declaration" => function(&self.property, node, around)?,
            "lambda_expression" => Construct::Closure(node.field("body")?),
            "anonymous_method_expression" => Construct::Closure(node.parts().last()?),
            "invocation_expression" if around.is_test_code => self.call_in_test(call(node)?)?,
            "invocation_expression" => Construct::Call(call(node)?.name),
            "object_creation_expression" => {
                Construct::Call(node.field("type")?.text().split('<').next()?)
            }
            "throw_statement" if node.text().contains("SkipException") => {
                Construct::Skip(Hindrance::always(HindranceKind::Skipped, node.line()))
            }
            "throw_statement" | "throw_expression" => Construct::Failure,
            "preproc_if" | "preproc_elif" => Construct::Compiled {
                condition: Condition::parse(node.field("condition")?.text()),
                otherwise: node.field("alternative"),
            },
            "using_directive" | "string_literal" | "parameter_list" => Construct::Opaque,
            _ if !around.is_test_code => return None,
            "return_statement" => Construct::Return(node.parts().next()),
            "continue_statement" => Construct::Continue,
            "if_statement" => Construct::branch(node, Condition::parse)?,
            "catch_clause" | "for_statement" | "foreach_statement" | "while_statement"
            | "switch_section" => Construct::arm(node),
            "variable_declarator" => {
                let entries = entries(node.parts().last()?)?;
                Construct::List { name: node.field("name")?.text(), entries }
            }
            _ => return None,
        })
    }

    fn call_in_test<'t>(&mut self, call: Call<'t>) -> Option<Construct<'t>> {
        if let Some(assertion) = self.chains.assertion(call, self::call, subject) {
            return Some(assertion);
        }
        let receiver = call.receiver_text();
        let class = if receiver.ends_with("Assert") { "Assert" } else { receiver };
        Some(match (class, call.name) {
            ("Assert", "Ignore" | "Inconclusive" | "Skip") => call.skips(Condition::always()),
            ("Assert", "SkipWhen") | ("Skip", "If" | "When") => call.skips(call.condition()?),
            ("Assert", "SkipUnless") | ("Skip", "IfNot" | "Unless") => {
                call.skips(call.condition()?.not())
            }
            ("Assume", _) => call.may_skip(),
            ("Assert", "Pass") => call.exits(),
            ("Environment", "Exit") if call.argument(0) == Some("0") => call.exits(),
            ("Assert", "Fail") => Construct::Failure,
            ("Assert", "Multiple") => Construct::Plain,
            ("Assert" | "Should", _) => call.asserts(0),
            ("", name) if names_a_skip_helper(name) => call.may_skip(),
            (_, name) => Construct::Call(name),
        })
    }
}

fn call(node: Syntax<'_>) -> Option<Call<'_>> {
    // `a.Should().Be(b).And.Be(c)` has properties among its calls.
    if node.kind() == "member_access_expression" {
        return Some(Call { node, name: "", receiver: node.field("expression") });
    }
    let callee = node.field("function")?;
    let (member, receiver) = match callee.kind() {
        "conditional_access_expression" => (callee.parts().last()?, callee.field("condition")),
        _ => (callee, callee.field("expression")),
    };
    let name = member.field("name").unwrap_or(member).text().split('<').next()?;
    Some(Call { node, name, receiver })
}

fn subject(call: Call<'_>) -> Option<&str> {
    let is_opener = ["Should", "Received", "DidNotReceive", "MustHave", "MustNotHave"]
        .iter()
        .any(|opening| call.name.starts_with(opening))
        || matches!(call.name, "Verify" | "VerifyAll" | "VerifyNoOtherCalls");
    call.receiver.filter(|_| is_opener).map(Syntax::text)
}

fn class(node: Syntax<'_>) -> Option<Construct<'_>> {
    let (attributes, body) = (attributes(node), node.field("body")?);
    let is_base = has_modifier(node, "abstract") || node.kind() == "interface_declaration";
    let holds = |markers: &[&str]| markers.iter().any(|marker| body.text().contains(marker));
    let is_marked = attributes.iter().any(|it| it.name.ends_with("TestClass"));
    // Another part, a subclass or the class around it can make up for what this one lacks.
    let is_missed = !is_base
        && !has_modifier(node, "partial")
        && !body.parts().any(|member| member.kind() == "class_declaration")
        && ((holds(&["[TestMethod"]) && !is_marked)
            || (holds(&["[Fact", "[Theory", "[TestMethod"]) && !has_modifier(node, "public")));

    let mut hindrances: Vec<_> = attributes.iter().filter_map(Attribute::hindrance).collect();
    hindrances
        .extend(is_missed.then(|| Hindrance::always(HindranceKind::Uncollected, node.line())));
    if has_modifier(node, "abstract") {
        hindrances.extend(without_subclass(node.field("name")?.text(), node.line()));
    }
    let declaration = Declaration::new(node.field("name")?.text(), node, Some(body));
    Some(Construct::Group {
        declaration: declaration.hindered_by(hindrances),
        role: if is_base { Role::Overridable } else { Role::Concrete },
        is_test_code: holds(CSHARP.test_markers),
    })
}

fn method(node: Syntax<'_>, around: Surroundings) -> Option<Construct<'_>> {
    let (name, attributes) = (node.field("name")?, attributes(node));
    let has = |is: fn(&str) -> bool| attributes.iter().any(|it| is(it.name));
    if has(|it| SETUPS.contains(&it)) {
        return Some(Construct::Setup(body(node)?));
    }
    if !has(marks_a_test) {
        return function(name.text(), node, around);
    }

    let (rows, others): (Vec<_>, Vec<_>) =
        attributes.iter().partition(|it| ROWS.contains(&it.name));
    let mut hindrances: Vec<_> = others.into_iter().filter_map(Attribute::hindrance).collect();
    let running = rows.iter().filter(|row| row.hindrance().is_none());
    let cases: Vec<_> = running.map(|row| one_line(row.node.text())).collect();
    if cases.is_empty() {
        hindrances.extend(rows.first().and_then(|row| row.hindrance()));
    }
    let marks = attributes.iter().filter(|it| marks_a_test(it.name));
    let when = Condition::any(marks.map(|it| it.applies.clone())).not();
    hindrances.push(Hindrance { kind: HindranceKind::CompiledOut, when, line: node.line() });
    // Of the runners, xUnit alone calls methods that are not public.
    if !has_modifier(node, "public") && has(|it| it.starts_with("Test")) {
        hindrances.push(Hindrance::always(HindranceKind::Uncollected, name.line()));
    }
    let criterion = if has(|it| it.starts_with("ExpectedException")) {
        Criterion::MustFail
    } else if has(|it| it == "Property")
        || rows.iter().any(|it| it.value("ExpectedResult").is_some())
    {
        Criterion::Elsewhere
    } else {
        Criterion::Body
    };
    let declaration = Declaration::new(name.text(), name, Some(body(node)?));
    Some(Construct::Test { declaration: declaration.hindered_by(hindrances), cases, criterion })
}

fn marks_a_test(attribute: &str) -> bool {
    matches!(attribute, "Test" | "TestCase" | "TestCaseSource" | "Property")
        || ["Fact", "Theory", "TestMethod"].iter().any(|ending| attribute.ends_with(ending))
}

fn function<'t>(name: &str, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
    // A converter for a one-way binding has to declare `ConvertBack`, and is never asked for it.
    let role = if has_modifier(node, "virtual") || name == "ConvertBack" {
        Role::Overridable
    } else {
        around.group_role.unwrap_or_default()
    };
    let declaration = Declaration::new(name, node.field("name").unwrap_or(node), Some(body(node)?));
    Some(Construct::Function { declaration, role })
}

/// A member's block, or the expression after its `=>`.
fn body(member: Syntax<'_>) -> Option<Syntax<'_>> {
    let body = member.field("body").or_else(|| member.field("value"))?;
    match body.kind() {
        "arrow_expression_clause" => body.parts().next(),
        "block" => Some(body),
        _ => None,
    }
}

/// The node whose children are the entries of a literal collection.
fn entries(value: Syntax<'_>) -> Option<Syntax<'_>> {
    match value.kind() {
        "initializer_expression" | "collection_expression" => Some(value),
        "arrow_expression_clause" => entries(value.parts().next()?),
        kind if kind.ends_with("creation_expression") => entries(value.parts().last()?),
        _ => None,
    }
}

fn has_modifier(declaration: Syntax<'_>, wanted: &str) -> bool {
    declaration.parts().any(|part| part.kind() == "modifier" && part.text() == wanted)
}

struct Attribute<'t> {
    node: Syntax<'t>,
    name: &'t str,
    /// When it is compiled, if `#if` stands around it.
    applies: Condition,
}

fn attributes(declaration: Syntax<'_>) -> Vec<Attribute<'_>> {
    let mut attributes = Vec::new();
    let mut pending = vec![(declaration, Condition::always())];
    while let Some((holder, applies)) = pending.pop() {
        for node in holder.parts() {
            match (node.kind(), node.field("name"), node.field("condition")) {
                ("attribute", Some(name), _) => {
                    let name = name.text().rsplit('.').next().unwrap_or_default();
                    let name = name.trim_end_matches("Attribute");
                    attributes.push(Attribute { node, name, applies: applies.clone() });
                }
                ("attribute_list", ..) => pending.push((node, applies.clone())),
                ("preproc_else", ..) => pending.push((node, applies.not())),
                (kind, _, Some(condition)) if kind.starts_with("preproc_") => {
                    pending.push((node, Condition::parse(condition.text())));
                }
                _ => {}
            }
        }
    }
    attributes
}

impl<'t> Attribute<'t> {
    fn value(&self, wanted: &str) -> Option<&'t str> {
        let mut arguments = self.node.parts().skip(1).flat_map(Syntax::parts);
        arguments.find_map(|argument| {
            let value = argument.text().strip_prefix(wanted)?.trim_start().strip_prefix('=')?;
            Some(value.trim())
        })
    }

    fn hindrance(&self) -> Option<Hindrance> {
        const CONDITIONAL: &[&str] = &[
            "OSCondition",
            "Platform",
            "Skip",
            "ActiveIssue",
            "Conditional",
            "Ignore",
            "Quarantine",
            "Flaky",
            "Requires",
        ];
        let is_set = |key| self.value(key).is_some_and(|it| !matches!(it, "null" | "false"));
        let (kind, when) = match (self.name, self.value("SkipWhen"), self.value("SkipUnless")) {
            ("Ignore" | "Explicit", ..) => (HindranceKind::Ignored, Condition::always()),
            (_, Some(flag), _) => (HindranceKind::Skipped, Condition::opaque(flag)),
            (_, _, Some(flag)) => (HindranceKind::Skipped, Condition::opaque(flag).not()),
            (name, ..)
                if name == "Skip" || ["Skip", "Ignore", "Explicit"].into_iter().any(is_set) =>
            {
                (HindranceKind::Skipped, Condition::always())
            }
            ("Category" | "TestCategory" | "Trait", ..) => {
                return quarantine(self.node.text().rsplit('"').nth(1)?, self.node.line());
            }
            ("SkippableFact" | "SkippableTheory", ..) => return None,
            (name, ..)
                if name.contains("Only") || CONDITIONAL.iter().any(|it| name.starts_with(it)) =>
            {
                (HindranceKind::Skipped, Condition::opaque(self.node.text()))
            }
            _ => return None,
        };
        Some(Hindrance { kind, when: when.and(&self.applies), line: self.node.line() })
    }
}
