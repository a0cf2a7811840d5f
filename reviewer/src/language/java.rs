//! Java: JUnit 3, 4 and 5, TestNG, AssertJ, Hamcrest, Truth and Mockito.

use super::Language;
use super::call::{Call, Chains};
use super::construct::{
    Classifier, Construct, Declaration, Surroundings, names_a_skip_helper, quarantine,
};
use super::statement::strength_of_claim;
use super::syntax::Syntax;
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role, naming, one_line};
use crate::paths;

pub(super) const JAVA: Language = Language {
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    classifier: |_| Box::<Java>::default(),
    is_collected: |path| {
        let name = paths::file_name(path).trim_end_matches(".java");
        let endings = ["Test", "Tests", "TestCase", "IT", "ITCase", "Spec"];
        name.starts_with("Test") || endings.iter().any(|ending| name.ends_with(ending))
    },
    test_markers: &["@Test", "@ParameterizedTest", "void test"],
    parts_items: |_, _| false,
    block: "block",
    idle_statements: &[],
    print_prefixes: &["System.out.", "System.err.", "log.", "logger.", "LOG.", "LOGGER."],
    redefinition_replaces: |_| false,
};

/// The exceptions with which runners skip a test.
const SKIPS: &[&str] = &["AssumptionViolatedException", "SkipException", "TestAbortedException"];

#[derive(Default)]
struct Java {
    /// Whether the file imports an annotation for tests, so that a name alone makes none.
    imports_annotations: bool,
    is_jupiter: bool,
    /// The classes around the current node, outermost first.
    classes: Vec<Class>,
    chains: Chains,
}

struct Class {
    end: usize,
    is_derived: bool,
    /// TestNG takes every public method of a class that is marked `@Test`.
    is_all_tests: bool,
}

impl Classifier for Java {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t> {
        self.construct(node, around).unwrap_or(Construct::Plain)
    }
}

impl Java {
    fn construct<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        Some(match node.kind() {
            "line_comment" | "block_comment" => Construct::Comment,
            "import_declaration" => {
                let path = node.text().trim_end_matches(';');
                self.is_jupiter |= path.contains("junit.jupiter");
                self.imports_annotations |= (path.contains("org.junit") || path.contains("testng"))
                    && !path.contains(" static ");
                Construct::Opaque
            }
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration" => self.class(node, around)?,
            "method_declaration" => self.method(node, around)?,
            "lambda_expression" => Construct::Closure(node.field("body")?),
            "method_invocation" if around.is_test_code => self.call_in_test(call(node)?)?,
            "method_invocation" => Construct::Call(node.field("name")?.text()),
            "method_reference" => Construct::Call(node.parts().last()?.text()),
            "object_creation_expression" => {
                Construct::Call(node.field("type")?.text().split('<').next()?)
            }
            "throw_statement" if SKIPS.iter().any(|it| node.text().contains(it)) => {
                Construct::Skip(Hindrance::always(HindranceKind::Skipped, node.line()))
            }
            "throw_statement" => Construct::Failure,
            "string_literal" | "formal_parameters" => Construct::Opaque,
            _ if !around.is_test_code => return None,
            "assert_statement" => {
                Construct::Assertion(strength_of_claim(node.parts().next()?.text()))
            }
            "return_statement" => match node.parts().next() {
                Some(value) => provided_cases(value)?,
                None => Construct::Return(None),
            },
            "continue_statement" => Construct::Continue,
            "if_statement" => Construct::branch(node, Condition::parse)?,
            "catch_clause"
            | "for_statement"
            | "enhanced_for_statement"
            | "while_statement"
            | "switch_rule"
            | "switch_block_statement_group" => Construct::arm(node),
            "variable_declarator" => {
                let entries = entries(node.field("value")?)?;
                Construct::List { name: node.field("name")?.text(), entries }
            }
            _ => return None,
        })
    }

    fn class<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        let modifiers = Modifiers::of(node);
        let mut hindrances = modifiers.hindrances();
        let is_inner = self.class_around(node).is_some() && !around.is_in_function;
        let is_base = modifiers.has("abstract") || node.kind() == "interface_declaration";
        let is_found = is_base || modifiers.has("static") || modifiers.has("@Nested");
        if self.is_jupiter && is_inner && !is_found {
            hindrances.push(Hindrance::always(HindranceKind::Uncollected, node.line()));
        }
        self.classes.push(Class {
            end: node.range().end,
            is_derived: node.field("superclass").is_some(),
            is_all_tests: modifiers.annotations.iter().any(|it| it.name == "Test"),
        });
        let declaration = Declaration::new(node.field("name")?.text(), node, node.field("body"));
        Some(Construct::Group {
            declaration: declaration.hindered_by(hindrances),
            role: if is_base { Role::Overridable } else { Role::Concrete },
            is_test_code: self.imports_annotations,
        })
    }

    fn class_around(&mut self, node: Syntax<'_>) -> Option<&Class> {
        self.classes.retain(|class| class.end > node.range().start);
        self.classes.last()
    }

    fn method<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        let (name, body) = (node.field("name")?.text(), node.field("body")?);
        let declaration = Declaration::new(name, node.field("name")?, Some(body));
        let modifiers = Modifiers::of(node);
        let is_marked = |is: fn(&str) -> bool| modifiers.annotations.iter().any(|it| is(it.name));
        if around.is_test_code && (name == "setUp" || is_marked(|it| it.starts_with("Before"))) {
            return Some(Construct::Setup(body));
        }

        let takes_names = !self.imports_annotations && name.starts_with("test");
        let takes_nothing = node.field("parameters")?.text() == "()";
        let is_test_by_custom = around.is_test_code
            && !around.is_in_function
            && modifiers.has("public")
            && node.field("type")?.text() == "void"
            && self.class_around(node).is_some_and(|class| {
                (class.is_all_tests && modifiers.annotations.is_empty())
                    || (class.is_derived && takes_names && takes_nothing)
            });
        if !is_test_by_custom && !is_marked(marks_a_test) {
            let role = match around.group_role {
                // An anonymous class fills in only what its one user needs.
                _ if around.is_in_function => Role::Method,
                role => role.unwrap_or_default(),
            };
            return Some(Construct::Function { declaration, role });
        }

        let mut hindrances = modifiers.hindrances();
        if modifiers.has("private") || (modifiers.has("static") && self.is_jupiter) {
            hindrances.push(Hindrance::always(HindranceKind::Uncollected, declaration.line));
        }
        let annotations = || modifiers.annotations.iter();
        let expects =
            |it: &Annotation<'_>| it.value("expected").or(it.value("expectedExceptions")).is_some();
        let criterion = if annotations().any(expects) {
            Criterion::MustFail
        } else if is_marked(|it| matches!(it, "TestFactory" | "Property")) {
            Criterion::Elsewhere
        } else {
            Criterion::Body
        };
        let cases = annotations().flat_map(Annotation::cases).collect();
        Some(Construct::Test { declaration: declaration.hindered_by(hindrances), cases, criterion })
    }

    fn call_in_test<'t>(&mut self, call: Call<'t>) -> Option<Construct<'t>> {
        let receiver = call.receiver_text();
        let is_static = receiver.is_empty() || receiver.ends_with("Assumptions");
        // Hamcrest's `assertThat(a, matcher)` is complete in itself.
        let is_hamcrest = call.name == "assertThat" && call.argument(1).is_some();
        if !is_hamcrest && let Some(assertion) = self.chains.assertion(call, self::call, subject) {
            return Some(assertion);
        }
        Some(match call.name {
            "assumeTrue" => call.skips(call.condition()?.not()),
            "assumeFalse" => call.skips(call.condition()?),
            "assumingThat" => Construct::Branch {
                test: call.arguments().next()?,
                condition: call.condition()?,
                then: call.arguments().nth(1)?,
                otherwise: Vec::new(),
            },
            "abort" if is_static => call.skips(Condition::always()),
            "exit" if call.node.text() == "System.exit(0)" => call.exits(),
            "fail" if receiver.is_empty() || receiver.contains("Assert") => Construct::Failure,
            name if name.starts_with("assume") || names_a_skip_helper(name) => call.may_skip(),
            name if name.starts_with("assert") || name.starts_with("verifyNo") => call.asserts(0),
            name => Construct::Call(name),
        })
    }
}

fn call(node: Syntax<'_>) -> Option<Call<'_>> {
    let name = node.field("name").filter(|_| node.kind() == "method_invocation")?.text();
    Some(Call { node, name, receiver: node.field("object") })
}

fn subject(call: Call<'_>) -> Option<&str> {
    let is_opener = call.name.starts_with("assertThat")
        || matches!(call.name, "assertWithMessage" | "andExpect" | "expectThat")
        || (matches!(call.name, "verify" | "then")
            && matches!(call.receiver_text(), "" | "Mockito" | "BDDMockito" | "inOrder"));
    let subject = call.argument(0).filter(|_| call.name != "assertWithMessage");
    is_opener.then(|| subject.unwrap_or(call.name))
}

fn marks_a_test(annotation: &str) -> bool {
    matches!(annotation, "Property" | "TestFactory" | "TestTemplate" | "Theory")
        || (annotation.ends_with("Test")
            && !annotation.starts_with("Before")
            && !annotation.starts_with("After"))
}

/// The rows that a method returns for a parameterised test.
fn provided_cases(value: Syntax<'_>) -> Option<Construct<'_>> {
    Some(Construct::Table { name: "", entries: entries(value)? })
}

/// The node whose children are the entries of a literal array, list or stream.
fn entries(value: Syntax<'_>) -> Option<Syntax<'_>> {
    match value.kind() {
        "array_initializer" => Some(value),
        "array_creation_expression" => value.field("value"),
        _ => {
            let call = call(value)?;
            let is_literal = matches!(call.name, "of" | "asList")
                && matches!(call.receiver_text(), "" | "Arrays" | "List" | "Set" | "Stream");
            let arguments = value.field("arguments").filter(|_| is_literal)?;
            Some(arguments.parts().next().and_then(|it| it.field("value")).unwrap_or(arguments))
        }
    }
}

#[derive(Default)]
struct Modifiers<'t> {
    /// The keywords, and the annotations as they are written.
    words: Vec<&'t str>,
    annotations: Vec<Annotation<'t>>,
}

impl<'t> Modifiers<'t> {
    fn of(declaration: Syntax<'t>) -> Self {
        let Some(list) = declaration.parts().next().filter(|it| it.kind() == "modifiers") else {
            return Self::default();
        };
        let annotation = |node: Syntax<'t>| {
            Some(Annotation { node, name: node.field("name")?.text().rsplit('.').next()? })
        };
        Self {
            words: list.tokens().map(Syntax::text).collect(),
            annotations: list.parts().filter_map(annotation).collect(),
        }
    }

    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    fn hindrances(&self) -> Vec<Hindrance> {
        self.annotations.iter().filter_map(Annotation::hindrance).collect()
    }
}

struct Annotation<'t> {
    node: Syntax<'t>,
    name: &'t str,
}

impl<'t> Annotation<'t> {
    fn arguments(&self) -> impl Iterator<Item = Syntax<'t>> {
        self.node.field("arguments").into_iter().flat_map(Syntax::parts)
    }

    fn value(&self, wanted: &str) -> Option<Syntax<'t>> {
        self.arguments().find_map(|argument| match argument.field("key") {
            Some(key) => argument.field("value").filter(|_| key.text() == wanted),
            None => Some(argument).filter(|_| wanted == "value"),
        })
    }

    fn hindrance(&self) -> Option<Hindrance> {
        let (kind, when) = match self.name {
            "Disabled" => (HindranceKind::Skipped, Condition::always()),
            "Ignore" => (HindranceKind::Ignored, Condition::always()),
            "ExpectedToFail" => (HindranceKind::ExpectedToFail, Condition::always()),
            "Test" => match self.value("enabled").or_else(|| self.value("invocationCount")) {
                Some(switch) => (HindranceKind::Skipped, Condition::parse(switch.text()).not()),
                None => return quarantine(self.value("groups")?.unquoted(), self.node.line()),
            },
            "Category" | "Tag" => {
                return quarantine(self.value("value")?.unquoted(), self.node.line());
            }
            // A project's own, such as `@SkipOnWindows`.
            name if !name.starts_with("Disabled")
                && (naming::is_quarantine_tag(name) || name.starts_with("Requires"))
                && !name.starts_with("Json") =>
            {
                (HindranceKind::Skipped, Condition::opaque(self.node.text()))
            }
            name => match name.strip_prefix("Enabled") {
                Some(topic) => (HindranceKind::Skipped, self.condition(topic).not()),
                None => (HindranceKind::Skipped, self.condition(name.strip_prefix("Disabled")?)),
            },
        };
        Some(Hindrance { kind, when, line: self.node.line() })
    }

    /// One term for each value, so that a longer list is a wider condition.
    fn condition(&self, topic: &str) -> Condition {
        let term = |value: &str| Condition::opaque(&format!("{topic}({value})"));
        let constant =
            |value: Syntax<'_>| term(value.text().rsplit('.').next().unwrap_or_default());
        match self.value("value") {
            Some(list) if list.kind() == "element_value_array_initializer" => {
                Condition::any(list.parts().map(constant))
            }
            Some(value) => constant(value),
            None => {
                let settings = self.arguments().map(Syntax::text);
                let settings = settings.filter(|it| !it.starts_with("disabledReason"));
                term(&settings.collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn cases(&self) -> Vec<String> {
        if !matches!(self.name, "CsvSource" | "ValueSource") {
            return Vec::new();
        }
        if let Some(block) = self.value("textBlock") {
            let rows = block.unquoted().lines().map(one_line);
            return rows.filter(|row| !row.is_empty() && !row.starts_with('#')).collect();
        }
        let values = self.arguments().map(|it| it.field("value").unwrap_or(it));
        let lists = values.filter(|it| it.kind() == "element_value_array_initializer");
        lists.flat_map(Syntax::parts).map(|row| one_line(row.text())).collect()
    }
}
