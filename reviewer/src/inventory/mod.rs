//! What a source file holds, in terms that fit every language: its tests, whether they run and
//! what they check, and its functions and how much they do.
//!
//! `language` fills an inventory in. Rules compare two of them and never see syntax.

mod admission;
pub(crate) mod assertion;
pub(crate) mod condition;
pub(crate) mod helpers;
mod likeness;
pub(crate) mod matching;
pub(crate) mod naming;

pub(crate) use admission::Admission;
pub(crate) use assertion::{Assertion, Strength};
pub(crate) use condition::Condition;
pub(crate) use likeness::Likeness;

#[derive(Default)]
pub(crate) struct Inventory {
    /// Those that are commented out too.
    pub(crate) tests: Vec<Test>,
    /// The named functions that are not tests. Product code far from any edit may be missing.
    pub(crate) functions: Vec<Function>,
    /// Other files that this one brings into the build.
    pub(crate) modules: Vec<Module>,
    /// The tests and suites that are marked to run alone.
    pub(crate) focused: Vec<Snippet>,
    /// The entries of the project's own lists of tests to skip.
    pub(crate) skip_list: Vec<Snippet>,
    pub(crate) skippers: Vec<Skipper>,
    /// The comments and messages that admit to unfinished work.
    pub(crate) remarks: Vec<Remark>,
    /// The lines that the grammar could make no sense of.
    pub(crate) unparsed: Vec<Snippet>,
}

/// Code that can skip tests which may be in other files.
pub(crate) struct Skipper {
    pub(crate) name: String,
    pub(crate) skips: Vec<Hindrance>,
    /// Whether the runner applies it unasked, as it does a shared setup or a base class's marks.
    pub(crate) is_hook: bool,
    /// Whether tests in the changed files call it, and so have taken on its skips.
    pub(crate) has_known_callers: bool,
}

pub(crate) struct Test {
    pub(crate) name: String,
    /// The suites, classes or modules around it, outermost first.
    pub(crate) scope: Vec<String>,
    pub(crate) line: u32,
    /// Its own and those of everything around it.
    pub(crate) hindrances: Vec<Hindrance>,
    /// The rows of its table, if it runs once for each.
    pub(crate) cases: Vec<String>,
    pub(crate) criterion: Criterion,
    pub(crate) body: Body,
}

impl Test {
    /// When it does not run.
    pub(crate) fn hindered(&self) -> Condition {
        Condition::any(self.hindrances.iter().map(|hindrance| hindrance.when.clone()))
    }

    pub(crate) fn never_runs(&self) -> bool {
        self.hindered().is_always()
    }

    pub(crate) fn full_name(&self) -> String {
        [&self.scope[..], std::slice::from_ref(&self.name)].concat().join(" > ")
    }
}

/// What decides whether a test passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Criterion {
    /// The checks in its body.
    Body,
    /// It passes only if its body fails.
    MustFail,
    /// Checks outside its body: in a macro, a function passed by name, or the runner's plan.
    Elsewhere,
}

/// Something that keeps a test from running, or its failure from counting.
#[derive(Clone)]
pub(crate) struct Hindrance {
    pub(crate) kind: HindranceKind,
    pub(crate) when: Condition,
    pub(crate) line: u32,
}

impl Hindrance {
    pub(crate) fn always(kind: HindranceKind, line: u32) -> Self {
        Self { kind, when: Condition::always(), line }
    }
}

/// Each displays as the words that follow "the test is now".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum HindranceKind {
    Ignored,
    Skipped,
    #[strum(to_string = "expected to fail")]
    ExpectedToFail,
    #[strum(to_string = "unable to fail the run")]
    Forgiven,
    #[strum(to_string = "compiled out")]
    CompiledOut,
    #[strum(to_string = "commented out")]
    CommentedOut,
    #[strum(to_string = "cut short by an early exit")]
    CutShort,
    #[strum(to_string = "made to pass over cases")]
    PassedOver,
    /// The code that declares it is not reached.
    #[strum(to_string = "left undeclared")]
    Undeclared,
    #[strum(to_string = "replaced by a later test of the same name")]
    Shadowed,
    #[strum(to_string = "hidden from the test runner")]
    Uncollected,
}

pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) scope: Vec<String>,
    pub(crate) line: u32,
    pub(crate) role: Role,
    pub(crate) body: Body,
}

/// How much of an implementation a function owes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Concrete,
    /// A method of a class that may or may not be meant as a base.
    Method,
    /// A method of a class without a parent, in a language where such a class is how one writes
    /// an interface.
    RootMethod,
    /// A default that subtypes are expected to override.
    Overridable,
    /// Declared to have no implementation.
    Abstract,
    /// A helper or a double, in test code or in an example.
    Support,
}

#[derive(Default)]
pub(crate) struct Body {
    pub(crate) substance: Substance,
    pub(crate) likeness: Likeness,
    pub(crate) assertions: Vec<Assertion>,
    /// The last part of the name of everything that it calls.
    pub(crate) calls: Vec<String>,
    /// Those of its calls that are handed the means to fail the test.
    pub(crate) delegations: Vec<String>,
    pub(crate) placeholders: Vec<Placeholder>,
    /// The strongest that its comments make, or, if it does no work, its strings.
    pub(crate) admission: Option<Admission>,
    /// Whether a comment says that to compile, or to get to the end, is the point.
    pub(crate) says_running_suffices: bool,
    pub(crate) statements: usize,
}

/// The most that any statement of a body does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Substance {
    #[default]
    Empty,
    Prints,
    /// It returns a constant.
    Constant,
    /// It fails, saying that it is not implemented.
    Placeholder,
    /// It asserts what is always true.
    Tautology,
    Work,
}

/// A failure that stands in for code, such as `todo!()`.
#[derive(Clone)]
pub(crate) struct Placeholder {
    pub(crate) snippet: Snippet,
    pub(crate) stance: Stance,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stance {
    /// It says that the code is still to come.
    Pending,
    /// It says no more than "not implemented".
    Bare,
    /// It gives a reason, so it may be a lasting refusal.
    Explained,
    /// It calls the operation unsupported, as a read-only collection does for good.
    Refusal,
}

pub(crate) struct Module {
    pub(crate) name: String,
    pub(crate) line: u32,
    /// Where its file may be, from the repository's root.
    pub(crate) paths: Vec<String>,
    pub(crate) hindrances: Vec<Hindrance>,
    pub(crate) is_test_code: bool,
}

pub(crate) struct Remark {
    pub(crate) snippet: Snippet,
    pub(crate) admission: Admission,
    /// The index in [`Inventory::functions`] of the function that it is in.
    pub(crate) function: Option<usize>,
    /// Whether it is in a function or a closure.
    pub(crate) is_among_statements: bool,
    pub(crate) is_test_code: bool,
}

/// A piece of source, with each run of white space as one space.
#[derive(Clone)]
pub(crate) struct Snippet {
    pub(crate) text: String,
    pub(crate) line: u32,
}

impl Snippet {
    pub(crate) fn new(text: &str, line: u32) -> Self {
        Self { text: one_line(text), line }
    }
}

/// The text with each run of white space as one space. A very long text loses its end.
pub(crate) fn one_line(text: &str) -> String {
    const LONGEST: usize = 2000;
    let mut line = String::new();
    for c in text.trim_start().chars() {
        if line.len() >= LONGEST {
            break;
        }
        if !c.is_whitespace() {
            line.push(c);
        } else if !line.ends_with(' ') {
            line.push(' ');
        }
    }
    line.truncate(line.trim_end().len());
    line
}
