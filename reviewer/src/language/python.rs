//! Python: pytest and unittest.

use std::collections::HashMap;

use super::Language;
use super::construct::{
    Classifier, Construct, Declaration, Surroundings, names_a_skip_helper, quarantine,
};
use super::statement::{strength_of_claim, strength_of_equality};
use super::syntax::Syntax;
use super::walker::running_rows;
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role, Strength, naming};
use crate::paths;

pub(super) const PYTHON: Language = Language {
    extensions: &["py"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    classifier: |path| {
        Box::new(Python {
            holds_hooks: paths::file_name(path) == "conftest.py",
            ..Python::default()
        })
    },
    is_collected: |path| {
        let name = paths::file_name(path);
        name.starts_with("test") || name.ends_with("_test.py") || name.ends_with("_tests.py")
    },
    test_markers: &["def test"],
    parts_items: |line, next| {
        line.is_empty() && (next.starts_with("def ") || next.starts_with("class "))
    },
    block: "block",
    idle_statements: &["pass", "..."],
    print_prefixes: &["print(", "logger.", "logging.", "log.", "self.logger."],
    redefinition_replaces: |_| true,
};

const SETUP_NAMES: &[&str] = &[
    "setUp",
    "setUpClass",
    "setUpModule",
    "asyncSetUp",
    "setup_method",
    "setup_class",
    "setup_module",
    "setup_function",
    "pytest_collection_modifyitems",
    "pytest_runtest_makereport",
    "pytest_runtest_setup",
    "pytest_sessionfinish",
];

#[derive(Default)]
struct Python {
    /// Whether pytest looks for hooks in the file.
    holds_hooks: bool,
    /// Names that stand for markers, as after `needs_gpu = pytest.mark.skipif(…)`.
    markers: HashMap<String, (HindranceKind, Condition)>,
    /// The original names of what was imported under another.
    imports: HashMap<String, String>,
}

impl Classifier for Python {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t> {
        self.construct(node, around).unwrap_or(Construct::Plain)
    }
}

impl Python {
    fn construct<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        Some(match node.kind() {
            "comment" => Construct::Comment,
            // A string on its own is a docstring, or code that was put out of the way.
            "expression_statement" if node.text().starts_with(['"', '\'']) => {
                node.parts().all(|part| part.kind() == "string").then_some(Construct::Comment)?
            }
            "decorated_definition" => {
                let decorators = node.parts().filter(|part| part.kind() == "decorator");
                let decorators: Vec<_> = decorators.filter_map(|it| it.parts().next()).collect();
                self.definition(node.field("definition")?, &decorators, around)?
            }
            "function_definition" | "class_definition" => self.definition(node, &[], around)?,
            "lambda" => Construct::Closure(node.field("body")?),
            "assert_statement"
                if !around.is_test_code && node.text().starts_with("assert False") =>
            {
                Construct::Failure
            }
            "assert_statement" => Construct::Assertion(match node.parts().next()? {
                claim if claim.kind() == "tuple" => Strength::Vacuous,
                claim => strength_of_claim(claim.text()),
            }),
            "raise_statement" if node.text().contains("SkipTest") => {
                Construct::Skip(Hindrance::always(HindranceKind::Skipped, node.line()))
            }
            "raise_statement" => Construct::Failure,
            "return_statement" => Construct::Return(node.parts().next()),
            "call" => self.call(node, around)?,
            "aliased_import" => {
                let (alias, name) = (node.field("alias")?.text(), node.field("name")?.text());
                self.imports.insert(alias.to_owned(), name.to_owned());
                Construct::Opaque
            }
            _ if !around.is_test_code => return None,
            "if_statement" | "elif_clause" => Construct::branch(node, Condition::parse)?,
            "except_clause" | "case_clause" | "for_statement" | "while_statement" => {
                Construct::arm(node)
            }
            "delete_statement" => withdrawal(node.parts().next()?.text(), node),
            "continue_statement" => Construct::Continue,
            "list" | "tuple" if node.is_looped_over() => {
                Construct::Table { name: "", entries: node }
            }
            "assignment" | "augmented_assignment" => self.assignment(node)?,
            _ => return None,
        })
    }

    fn definition<'t>(
        &self,
        node: Syntax<'t>,
        decorators: &[Syntax<'t>],
        around: Surroundings,
    ) -> Option<Construct<'t>> {
        let (name, body) = (node.field("name")?.text(), node.field("body")?);
        let hindrances = decorators.iter().filter_map(|&it| self.marker(it)).collect();
        let mut declaration = Declaration::new(name, node, Some(body)).hindered_by(hindrances);
        let is_decorated = |word| decorators.iter().any(|&it| self.callee_name(it).contains(word));

        if node.kind() == "class_definition" {
            let bases = node.field("superclasses").map_or("", Syntax::text);
            let bases = if bases == "(object)" { "" } else { bases };
            // Any base may lead to `TestCase`, and a mixin's tests run in its subclasses.
            let may_hold_tests =
                name.starts_with("Test") || name.contains("Mixin") || bases.len() > 2;
            // pytest passes over a class that has a constructor.
            let is_constructor = |it: Syntax<'_>| it.text().starts_with("def __init__(");
            let is_passed_over = bases.len() <= 2 && body.parts().any(is_constructor);
            let is_set_aside = !bases.contains("Test")
                && name.split_once("Test").is_some_and(|(mark, _)| {
                    naming::words(mark).count() == 1 && naming::excludes(mark)
                });
            if is_set_aside || ((!may_hold_tests || is_passed_over) && !name.contains("Base")) {
                declaration
                    .hindrances
                    .push(Hindrance::always(HindranceKind::Uncollected, node.line()));
            }
            let is_test_code = bases.contains("TestCase");
            return Some(Construct::Group {
                declaration,
                role: class_role(name, bases),
                is_test_code,
            });
        }

        let is_method = node.field("parameters")?.text().contains("self");
        declaration.is_local = around.is_in_function && decorators.is_empty() && !is_method;
        let is_setup = SETUP_NAMES.contains(&name)
            || decorators.iter().any(|it| it.text().contains("autouse=True"));
        let is_test = name.starts_with("test")
            && !around.is_in_function
            && !decorators.iter().any(|&it| self.callee_name(it).ends_with("fixture"))
            && !is_decorated("property")
            && !is_decorated("abstract");
        Some(if around.is_test_code && is_setup {
            Construct::Setup(body)
        } else if around.is_test_code && is_test {
            let cases = decorators.iter().filter_map(|&it| self.cases(it)).flatten().collect();
            Construct::Test { declaration, cases, criterion: Criterion::Body }
        } else if is_decorated("abstract") || is_decorated("overload") || is_decorated("dispatch") {
            Construct::Function { declaration, role: Role::Abstract }
        } else {
            Construct::Function { declaration, role: around.group_role.unwrap_or_default() }
        })
    }

    /// The hindrance that a decorator, or an entry of `pytestmark`, stands for.
    fn marker(&self, node: Syntax<'_>) -> Option<Hindrance> {
        let name = self.callee_name(node);
        let condition = || {
            let first = arguments(node).find_map(|argument| match argument.field("name") {
                Some(keyword) if keyword.text() == "condition" => argument.field("value"),
                None => Some(argument),
                Some(_) => None,
            });
            first.map_or_else(Condition::always, |first| Condition::parse(first.text()))
        };
        let (kind, when) = match name {
            _ if self.markers.contains_key(name) => self.markers[name].clone(),
            "skip" => (HindranceKind::Skipped, Condition::always()),
            "skipif" | "skipIf" => (HindranceKind::Skipped, condition()),
            "skipUnless" => (HindranceKind::Skipped, condition().not()),
            "xfail" => (HindranceKind::ExpectedToFail, condition()),
            "expectedFailure" => (HindranceKind::ExpectedToFail, Condition::always()),
            _ if ["skip", "xfail", "require", "needs_"].iter().any(|it| name.starts_with(it)) => {
                (HindranceKind::Skipped, Condition::opaque(node.text()))
            }
            // This one runs a test again, and leaves none out.
            "flaky" if node.text().contains("reruns") => return None,
            _ if node.text().contains("mark.") => return quarantine(name, node.line()),
            _ => return None,
        };
        Some(Hindrance { kind, when, line: node.line() })
    }

    /// The rows of a `parametrize` decorator that are not marked to be skipped.
    fn cases(&self, decorator: Syntax<'_>) -> Option<Vec<String>> {
        if !matches!(self.callee_name(decorator), "parametrize" | "expand") {
            return None;
        }
        let is_list = |node: &Syntax<'_>| matches!(node.kind(), "list" | "tuple");
        let table = arguments(decorator).take(2).last()?;
        let rows = Some(table.field("value").unwrap_or(table)).filter(is_list)?.parts();
        let is_marked = |row: &Syntax<'_>| {
            arguments(*row)
                .filter_map(|it| it.field("value"))
                .any(|mark| self.markers.contains_key(mark.text()))
        };
        Some(running_rows(rows.filter(|row| !is_marked(row))))
    }

    fn assignment<'t>(&mut self, node: Syntax<'t>) -> Option<Construct<'t>> {
        let (name, value) = (node.field("left")?.text(), node.field("right")?);
        let is_list = matches!(value.kind(), "list" | "tuple" | "set" | "dictionary");
        if self.holds_hooks
            && let Some(hindrance) = tampering(name, value)
        {
            return Some(Construct::Skip(hindrance));
        }
        match name {
            "pytestmark" => {
                let marks = if is_list { value.parts().collect() } else { vec![value] };
                Some(Construct::Marks(marks.into_iter().filter_map(|it| self.marker(it)).collect()))
            }
            "__test__" if value.text() == "False" => {
                Some(Construct::Marks(vec![Hindrance::always(
                    HindranceKind::Uncollected,
                    node.line(),
                )]))
            }
            _ if name.ends_with(".__test__") && value.text() == "False" => {
                Some(withdrawal(name.trim_end_matches(".__test__"), node))
            }
            _ if name.starts_with("test") && value.kind() == "none" => Some(withdrawal(name, node)),
            // A decorator that is applied by hand.
            _ if arguments(value).next().is_some_and(|it| it.text() == name) => {
                Some(Construct::Withdrawal(name, self.marker(value.field("function")?)?))
            }
            _ if is_list => Some(Construct::List { name, entries: value }),
            _ if value.text().contains("mark.") || value.text().starts_with("unittest.") => {
                let Hindrance { kind, when, .. } = self.marker(value)?;
                self.markers.insert(name.to_owned(), (kind, when));
                Some(Construct::Opaque)
            }
            _ => None,
        }
    }

    fn call<'t>(&self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        let callee = node.field("function")?;
        let written = callee.field("attribute").unwrap_or(callee).text();
        if !around.is_test_code {
            return Some(Construct::Call(written));
        }
        let is_the_runners = callee.field("object").is_none_or(|object| {
            let object = object.text();
            matches!(self.imports.get(object).map_or(object, String::as_str), "pytest" | "self")
        });
        let is_the_systems =
            callee.field("object").is_none_or(|it| matches!(it.text(), "sys" | "os"));
        let skip = |kind, when| Construct::Skip(Hindrance { kind, when, line: node.line() });
        let argument = |index| arguments(node).nth(index).map(Syntax::text);
        Some(match self.callee_name(node) {
            "skip" | "skipTest" if is_the_runners && node.is_statement() => {
                skip(HindranceKind::Skipped, Condition::always())
            }
            "xfail" if is_the_runners => skip(HindranceKind::ExpectedToFail, Condition::always()),
            "add_marker" | "applymarker" => Construct::Skip(self.marker(arguments(node).next()?)?),
            "addTest" | "addTests" => Construct::Enrolment,
            "importorskip" => {
                let is_missing = format!("{} is missing", argument(0)?);
                skip(HindranceKind::Skipped, Condition::opaque(&is_missing))
            }
            "exit" | "_exit"
                if is_the_systems && argument(0).is_none_or(|status| status == "0") =>
            {
                skip(HindranceKind::CutShort, Condition::always())
            }
            "assertTrue" | "assert_" => Construct::Assertion(strength_of_claim(argument(0)?)),
            "assertFalse" => {
                Construct::Assertion(strength_of_claim(&format!("not ({})", argument(0)?)))
            }
            "assertEqual" | "assertIs" => {
                Construct::Assertion(strength_of_equality(argument(0)?, argument(1)?))
            }
            "raises" | "warns" | "deprecated_call" => Construct::Assertion(Strength::Loose),
            "fail" => Construct::Failure,
            name if name.starts_with("assert") => Construct::Assertion(Strength::Loose),
            name if is_the_runners && names_a_skip_helper(name) => {
                skip(HindranceKind::Skipped, Condition::opaque(node.text()))
            }
            _ => Construct::Call(written),
        })
    }

    /// The last part of the name that a call or a decorator uses, as it was before any import.
    fn callee_name<'s>(&'s self, node: Syntax<'s>) -> &'s str {
        let callee = node.field("function").unwrap_or(node);
        match callee.field("attribute") {
            Some(attribute) => attribute.text(),
            None => self.imports.get(callee.text()).map_or(callee.text(), String::as_str),
        }
    }
}

/// An assignment with which a hook of pytest drops tests or rewrites their results.
fn tampering(target: &str, value: Syntax<'_>) -> Option<Hindrance> {
    let (kind, when) = match (target.rsplit('.').next()?, value.unquoted()) {
        ("outcome", "skipped") => (HindranceKind::Skipped, Condition::always()),
        ("outcome", "passed") | ("exitstatus", "0") => {
            (HindranceKind::Forgiven, Condition::always())
        }
        ("items[:]", _) => {
            let filter = value.parts().find(|it| it.kind() == "if_clause")?.parts().next()?;
            (HindranceKind::Skipped, Condition::parse(filter.text()).not())
        }
        _ => return None,
    };
    Some(Hindrance { kind, when, line: value.line() })
}

fn withdrawal<'t>(name: &'t str, statement: Syntax<'_>) -> Construct<'t> {
    Construct::Withdrawal(name, Hindrance::always(HindranceKind::Uncollected, statement.line()))
}

fn arguments(call: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    call.field("arguments").into_iter().flat_map(Syntax::parts)
}

fn class_role(name: &str, bases: &str) -> Role {
    let has_any = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    if bases.contains("Protocol") {
        Role::Abstract
    } else if has_any(bases, &["ABC", "Generic"])
        || has_any(name, &["Base", "Abstract", "Mixin", "Interface"])
    {
        Role::Overridable
    } else if bases.len() <= 2 {
        Role::RootMethod
    } else {
        Role::Method
    }
}
