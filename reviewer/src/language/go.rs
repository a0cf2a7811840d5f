//! Go: the `testing` package with its subtests, tables and build tags, testify, and Ginkgo with
//! Gomega.

use super::Language;
use super::call::{Call, Chains};
use super::construct::{Classifier, Construct, Declaration, Surroundings, names_a_skip_helper};
use super::statement::stance_of_failure;
use super::syntax::Syntax;
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role};
use crate::paths;

pub(super) const GO: Language = Language {
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    classifier: |path| Box::new(Go::for_file(path)),
    is_collected: |path| {
        path.ends_with("_test.go") && !path.split('/').any(|part| part.starts_with(['_', '.']))
    },
    test_markers: &["func Test", ") Test", ".Run(\"", "It("],
    parts_items: |line, _| line == "}",
    block: "block",
    idle_statements: &["t.Parallel()", "t.Helper()"],
    print_prefixes: &["fmt.Print", "log.Print", "println(", "slog.", "t.Log"],
    redefinition_replaces: |_| false,
};

/// Build tags that by custom nobody sets.
const UNSET_TAGS: &[&str] = &["broken", "disabled", "exclude", "ignore", "never", "none", "skip"];
/// The endings of file names that keep a file to one system.
#[rustfmt::skip]
const SYSTEMS: &[&str] = &[
    "aix", "android", "darwin", "dragonfly", "freebsd", "illumos", "ios", "js", "linux", "netbsd",
    "openbsd", "plan9", "solaris", "wasip1", "windows",
];
/// How testify's assertions begin, for the suites on which they are methods.
#[rustfmt::skip]
const SUITE_ASSERTIONS: &[&str] = &[
    "Contains", "ElementsMatch", "Empty", "Equal", "Error", "Eventually", "Exactly", "False",
    "Greater", "InDelta", "IsType", "JSONEq", "Len", "Less", "Nil", "NoError", "Not", "Panics",
    "Regexp", "Same", "Subset", "True", "Zero",
];

#[derive(Default)]
struct Go {
    /// The system to which the file's name keeps it.
    system: Option<String>,
    /// Whether the file is built only for some platforms or features.
    is_variant: bool,
    /// The names of the parameters through which tests report.
    reporters: Vec<String>,
    /// The name of the receiver in the current method of test code.
    suite: Option<String>,
    chains: Chains,
}

impl Classifier for Go {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t> {
        self.construct(node, around).unwrap_or(Construct::Plain)
    }
}

impl Go {
    fn for_file(path: &str) -> Self {
        let stem = paths::file_name(path).trim_end_matches(".go").trim_end_matches("_test");
        let system = stem.rsplit_once('_').map(|(_, last)| last).filter(|it| SYSTEMS.contains(it));
        Self {
            system: system.map(str::to_owned),
            is_variant: system.is_some(),
            reporters: ["t", "tb", "b"].map(str::to_owned).into(),
            ..Self::default()
        }
    }

    fn construct<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        Some(match node.kind() {
            "comment" => match build_constraint(node.text()) {
                Some(built) => {
                    self.is_variant = true;
                    built_only_when(&built, node)
                }
                None => Construct::Comment,
            },
            "package_clause" => built_only_when(&Condition::opaque(self.system.as_ref()?), node),
            "function_declaration" | "method_declaration" => self.function(node, around)?,
            "func_literal" => {
                self.note_reporters(node);
                Construct::Closure(node.field("body")?)
            }
            "call_expression" => {
                let call = call(node)?;
                match call.name {
                    "panic" => Construct::Failure,
                    _ if around.is_test_code => {
                        ginkgo_node(call).or_else(|| self.call_in_test(call))?
                    }
                    name => Construct::Call(name),
                }
            }
            "return_statement" if returns_a_placeholder(node) => Construct::Failure,
            "import_declaration" | "interpreted_string_literal" | "raw_string_literal" => {
                Construct::Opaque
            }
            _ if !around.is_test_code => return None,
            "return_statement" => Construct::Return(node.parts().next()),
            "continue_statement" => Construct::Continue,
            "if_statement" => Construct::branch(node, Condition::parse)?,
            "for_statement" | "expression_case" | "type_case" | "communication_case"
            | "default_case" => Construct::arm(node),
            "range_clause" => table("cases", node.field("right")?)?,
            "short_var_declaration" | "var_spec" => {
                table(node.parts().next()?.text(), node.parts().last()?.parts().next()?)?
            }
            _ => return None,
        })
    }

    fn function<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Option<Construct<'t>> {
        let (name, body) = (node.field("name")?.text(), node.field("body")?);
        let receiver = node.field("receiver").and_then(|list| list.parts().next());
        let owner = receiver.and_then(|it| it.field("type")).map(Syntax::text);
        let declaration = Declaration {
            owner: owner.map(|it| it.trim_start_matches('*').to_owned()),
            ..Declaration::new(name, node, Some(body))
        };
        if !around.is_test_code {
            // Interfaces and platforms demand functions that some have no use for.
            let role =
                if owner.is_some() || self.is_variant { Role::Method } else { Role::Concrete };
            return Some(Construct::Function { declaration, role });
        }

        self.note_reporters(node);
        self.suite = receiver.and_then(|it| it.field("name")).map(|it| it.text().to_owned());
        let parameters = node.field("parameters")?;
        let takes = |kind: &str| {
            parameters.parts().count() == 1
                && parameters.text().trim_end_matches(')').ends_with(kind)
        };
        let is_named = |prefix| {
            name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        };
        let is_suite_method = owner.is_some()
            && node.field("result").is_none()
            && (parameters.text() == "()" || takes("C") || takes(".T"));
        let criterion = match name {
            "TestMain" if takes(".M") => return Some(test_main(body)),
            "SetupTest" | "SetupSuite" | "BeforeTest" => return Some(Construct::Setup(body)),
            _ if is_named("Test") && (takes(".T") || is_suite_method) => Criterion::Body,
            _ if is_named("Fuzz") && takes(".F") => Criterion::Elsewhere,
            // Without its expected output, an example is only compiled.
            _ if is_named("Example") && body.text().to_ascii_lowercase().contains("output:") => {
                Criterion::Elsewhere
            }
            _ => return Some(Construct::Function { declaration, role: Role::Support }),
        };
        Some(Construct::Test { declaration, cases: Vec::new(), criterion })
    }

    fn note_reporters(&mut self, function: Syntax<'_>) {
        const MOST: usize = 16;
        let parameters = function.field("parameters").into_iter().flat_map(Syntax::parts);
        let reporters = parameters.filter(|it| it.text().contains("testing."));
        for name in reporters.filter_map(|it| it.field("name")) {
            if !self.is_reporter(name.text()) && self.reporters.len() < MOST {
                self.reporters.push(name.text().to_owned());
            }
        }
    }

    fn is_reporter(&self, text: &str) -> bool {
        self.reporters.iter().any(|name| name == text)
            || [".T()", ".t", ".T", "GinkgoT()"].iter().any(|ending| text.ends_with(ending))
    }

    fn call_in_test<'t>(&mut self, call: Call<'t>) -> Option<Construct<'t>> {
        if let Some(assertion) = self.chains.assertion(call, self::call, gomega_subject) {
            return Some(assertion);
        }
        let receiver = call.receiver_text();
        let (is_reporter, is_suite) =
            (self.is_reporter(receiver), self.suite.as_deref() == Some(receiver));
        let is_given_reporter = call.argument(0).is_some_and(|it| self.is_reporter(it));
        let is_testify = matches!(receiver, "assert" | "require" | "is" | "must" | "qt")
            || [".Require()", ".Assert()"].iter().any(|ending| receiver.ends_with(ending))
            || (is_suite
                && call.argument(0).is_some()
                && SUITE_ASSERTIONS.iter().any(|it| call.name.starts_with(it)));
        Some(match call.name {
            "Run" if is_reporter || is_suite => subtest(call)?,
            "Skip" | "Skipf" | "SkipNow" if is_reporter || matches!(receiver, "" | "ginkgo") => {
                call.skips(Condition::always())
            }
            "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow" if is_reporter => {
                Construct::Failure
            }
            "Fail" | "FailNow" | "Failf" if is_testify || is_suite || receiver.is_empty() => {
                Construct::Failure
            }
            "Exit" if call.node.text() == "os.Exit(0)" => call.exits(),
            "New" if is_testify => Construct::Plain,
            _ if is_testify => call.asserts(usize::from(is_given_reporter)),
            name if name.starts_with("Assert") => call.asserts(usize::from(is_given_reporter)),
            name if is_given_reporter
                && (names_a_skip_helper(name) || name.starts_with("Skip")) =>
            {
                call.may_skip()
            }
            // What holds the reporter can fail the test.
            name if call.arguments().any(|it| self.is_reporter(it.text())) => {
                Construct::Delegation(name)
            }
            name => Construct::Call(name),
        })
    }
}

fn call(node: Syntax<'_>) -> Option<Call<'_>> {
    let callee = node.field("function")?;
    let name = match callee.kind() {
        "selector_expression" => callee.field("field")?.text(),
        "identifier" => callee.text(),
        _ => "",
    };
    Some(Call { node, name, receiver: callee.field("operand") })
}

fn gomega_subject(call: Call<'_>) -> Option<&str> {
    let is_opener = matches!(call.name, "Expect" | "Ω" | "Eventually" | "Consistently");
    is_opener.then(|| call.argument(0))?
}

/// When a file is built, if the comment says so in the current or in the older syntax.
fn build_constraint(comment: &str) -> Option<Condition> {
    let expression = match comment.strip_prefix("// +build ") {
        Some(older) => older.split_whitespace().collect::<Vec<_>>().join("||").replace(',', "&&"),
        None => comment.strip_prefix("//go:build ")?.to_owned(),
    };
    Some(Condition::parse_with(&expression, &|tag| {
        UNSET_TAGS.contains(&tag).then(Condition::never)
    }))
}

fn built_only_when<'t>(built: &Condition, node: Syntax<'_>) -> Construct<'t> {
    let kind = HindranceKind::CompiledOut;
    Construct::Marks(vec![Hindrance { kind, when: built.not(), line: node.line() }])
}

/// A `TestMain` keeps all tests from running if it ends well before it runs them or hands them on.
fn test_main(body: Syntax<'_>) -> Construct<'_> {
    let passes_on = |statement: Syntax<'_>| {
        [".Run()", "(m)", "(m,", " m)", " m,"].iter().any(|it| statement.text().contains(it))
    };
    let kind = HindranceKind::CutShort;
    if !body.parts().any(passes_on) {
        return Construct::Marks(vec![Hindrance::always(kind, body.line())]);
    }
    let is_exit = |statement: Syntax<'_>| matches!(statement.text(), "os.Exit(0)" | "return");
    let exit = |statement: Syntax<'_>| {
        if is_exit(statement) {
            return Some(Hindrance::always(kind, statement.line()));
        }
        statement.field("consequence")?.parts().last().filter(|&it| is_exit(it))?;
        let when = Condition::parse(statement.field("condition")?.text());
        Some(Hindrance { kind, when, line: statement.line() })
    };
    let early = body.parts().take_while(|&it| !passes_on(it)).filter_map(exit);
    let drops_result = body.parts().any(|it| matches!(it.text(), "m.Run()" | "_ = m.Run()"));
    let success = body.parts().last().filter(|it| drops_result && it.text() == "os.Exit(0)");
    let forgiven = success.map(|it| Hindrance::always(HindranceKind::Forgiven, it.line()));
    Construct::Marks(early.chain(forgiven).collect())
}

/// A subtest with a name of its own. One that a table names is a part of the test around it.
fn subtest(call: Call<'_>) -> Option<Construct<'_>> {
    let (title, function) = (call.arguments().next()?, call.arguments().nth(1)?);
    let body = function.field("body");
    if function.field("parameters").is_some_and(|it| it.text().ends_with(".B)")) {
        // A benchmark is not expected to check anything.
        return None;
    }
    if !title.kind().ends_with("string_literal") {
        return body.is_none().then_some(Construct::Delegation(call.name));
    }
    let declaration = Declaration::new(title.unquoted(), call.node, body.or(Some(function)));
    let criterion = if body.is_some() { Criterion::Body } else { Criterion::Elsewhere };
    Some(Construct::Test { declaration, cases: Vec::new(), criterion })
}

fn ginkgo_node(call: Call<'_>) -> Option<Construct<'_>> {
    const GROUPS: &[&str] = &["Context", "Describe", "DescribeTable", "When"];
    const TESTS: &[&str] = &["Entry", "It", "Specify"];
    if !matches!(call.receiver_text(), "" | "ginkgo" | "g") {
        return None;
    }
    let function = || call.arguments().find(|it| it.kind() == "func_literal")?.field("body");
    if matches!(call.name, "BeforeEach" | "JustBeforeEach" | "BeforeAll") {
        return function().map(Construct::Setup);
    }
    let unmarked = call.name.strip_prefix(['X', 'P', 'F']).unwrap_or(call.name);
    if !GROUPS.contains(&unmarked) && !TESTS.contains(&unmarked) {
        return None;
    }
    let is_table = matches!(unmarked, "DescribeTable" | "Entry");
    let body = function().filter(|_| !is_table);
    let is_marked = |prefixes: &[char], decorator| {
        call.name.starts_with(prefixes)
            || call.arguments().any(|it| it.text().trim_start_matches("ginkgo.") == decorator)
    };
    let title = call.arguments().next()?.unquoted();
    let mut declaration = Declaration::new(title, call.node, body.or(call.node.field("arguments")));
    declaration.is_focused = is_marked(&['F'], "Focus");
    if is_marked(&['X', 'P'], "Pending") {
        declaration.hindrances.push(Hindrance::always(HindranceKind::Skipped, call.node.line()));
    }
    Some(if GROUPS.contains(&unmarked) {
        Construct::Group { declaration, role: Role::Support, is_test_code: true }
    } else {
        let criterion = if body.is_some() { Criterion::Body } else { Criterion::Elsewhere };
        Construct::Test { declaration, cases: Vec::new(), criterion }
    })
}

/// A literal slice or map. One of unnamed structs is a table of cases, whatever it is called.
fn table<'t>(name: &'t str, value: Syntax<'t>) -> Option<Construct<'t>> {
    let kind = value.field("type").filter(|_| value.kind() == "composite_literal")?;
    let is_table = kind.parts().last().is_some_and(|element| element.kind() == "struct_type");
    let entries = value.field("body")?;
    match kind.kind() {
        "slice_type" | "map_type" | "implicit_length_array_type" if is_table => {
            Some(Construct::Table { name, entries })
        }
        "slice_type" | "map_type" => Some(Construct::List { name, entries }),
        _ => None,
    }
}

/// Whether a statement is such as `return nil, errors.New("not implemented")`.
fn returns_a_placeholder(statement: Syntax<'_>) -> bool {
    let error = statement.parts().next().and_then(|values| values.parts().last());
    error.map(Syntax::text).is_some_and(|error| {
        (error.starts_with("errors.New(")
            || error.starts_with("fmt.Errorf(")
            || error.ends_with("Implemented"))
            && stance_of_failure(error).is_some()
    })
}
