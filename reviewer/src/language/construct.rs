//! The terms in which a language describes its syntax to the walker.

use super::syntax::Syntax;
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role, Strength, naming};

/// Says what syntax nodes mean. It meets each named node once, in the order of the source, so it
/// can remember attributes and aliases for the nodes that follow.
pub(super) trait Classifier {
    fn classify<'t>(&mut self, node: Syntax<'t>, around: Surroundings) -> Construct<'t>;
}

#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    pub(super) is_test_code: bool,
    pub(super) is_in_function: bool,
    /// The role that the innermost group gives its functions, if there is a group.
    pub(super) group_role: Option<Role>,
}

/// The walker goes on into a node's children, unless the construct names the parts to visit.
pub(super) enum Construct<'t> {
    /// Nothing of note in itself.
    Plain,
    /// Nothing of note in it or below it.
    Opaque,
    Comment,
    /// A suite, a class, an inline module or the like.
    Group {
        declaration: Declaration<'t>,
        role: Role,
        is_test_code: bool,
    },

    Test {
        declaration: Declaration<'t>,
        cases: Vec<String>,
        criterion: Criterion,
    },
    Function {
        declaration: Declaration<'t>,
        role: Role,
    },
    /// A function without a name. What it does counts for the one around it.
    Closure(Syntax<'t>),
    /// Code that runs before each test of its group, so that a skip in it skips them all.
    Setup(Syntax<'t>),
    /// The declaration of a module that is in another file, at one of `paths`.
    Module {
        declaration: Declaration<'t>,
        paths: Vec<String>,
        is_test_code: bool,
    },
    /// Declarations between a pair of delimiters, which the grammar left as raw tokens.
    Embedded {
        tokens: Syntax<'t>,
        hindrances: Vec<Hindrance>,
    },
    Branch {
        test: Syntax<'t>,
        condition: Condition,
        then: Syntax<'t>,
        otherwise: Vec<Syntax<'t>>,
    },
    /// Children that are compiled only under a condition, except the one for `otherwise`.
    Compiled {
        condition: Condition,
        otherwise: Option<Syntax<'t>>,
    },
    /// Code that may or may not be reached, such as a loop, a handler or a match arm, with the
    /// text that tells it from others.
    Arm(&'t str),
    /// A `return`, with its value.
    Return(Option<Syntax<'t>>),
    /// A statement that goes on to a loop's next round.
    Continue,
    /// A call that adds a class of tests to a suite.
    Enrolment,
    /// A statement that takes away a test or a class that was declared before, by its name.
    Withdrawal(&'t str, Hindrance),
    /// A statement that skips the running test or ends the process, if it is reached.
    Skip(Hindrance),
    /// Hindrances for every test of the group or file that this is in.
    Marks(Vec<Hindrance>),
    /// A panic, a `raise` or a `throw`.
    Failure,
    Assertion(Strength),
    /// A call, with the last part of the callee's name.
    Call(&'t str),
    /// A call that is handed the means to fail the test.
    Delegation(&'t str),
    /// A list that holds cases for tests, whatever its name.
    Table {
        name: &'t str,
        entries: Syntax<'t>,
    },
    /// A literal list that is given a name or looped over.
    List {
        name: &'t str,
        entries: Syntax<'t>,
    },
}

pub(super) struct Declaration<'t> {
    pub(super) name: String,
    /// The type of a method that is declared outside it.
    pub(super) owner: Option<String>,
    pub(super) line: u32,
    pub(super) body: Option<Syntax<'t>>,
    pub(super) hindrances: Vec<Hindrance>,
    pub(super) is_focused: bool,
    /// Whether nothing can call it but by its name, in this file.
    pub(super) is_local: bool,
}

impl<'t> Declaration<'t> {
    pub(super) fn new(name: &str, node: Syntax<'t>, body: Option<Syntax<'t>>) -> Self {
        let name = crate::inventory::one_line(name);
        Self {
            name,
            owner: None,
            line: node.line(),
            body,
            hindrances: Vec::new(),
            is_focused: false,
            is_local: false,
        }
    }

    pub(super) fn hindered_by(self, hindrances: Vec<Hindrance>) -> Self {
        Self { hindrances, ..self }
    }
}

impl<'t> Construct<'t> {
    /// An `if` whose node has the usual fields: `condition`, `consequence` and `alternative`.
    pub(super) fn branch(node: Syntax<'t>, parse: impl Fn(&str) -> Condition) -> Option<Self> {
        let test = node.field("condition")?;
        Some(Self::Branch {
            test,
            condition: parse(test.text()),
            then: node.field("consequence")?,
            otherwise: node.fields("alternative"),
        })
    }

    /// An arm that is told from others by its first line.
    pub(super) fn arm(node: Syntax<'t>) -> Self {
        let header = node.text().split(['\n', '{']).next().unwrap_or_default();
        Self::Arm(header.trim_end().trim_end_matches(':'))
    }
}

/// Whether a function's name says that it skips a test, as projects' own helpers do.
pub(super) fn names_a_skip_helper(name: &str) -> bool {
    const TOPICS: &[&str] = &["if", "in", "on", "test", "tests", "unless", "when", "without"];
    let mut words = naming::words(name).skip_while(|word| word.eq_ignore_ascii_case("maybe"));
    let is_skip = |word: &str| word.eq_ignore_ascii_case("skip");
    match (words.next(), words.next()) {
        (Some(first), Some(second)) if is_skip(first) => naming::has_word(second, TOPICS),
        // Such as `connect_or_skip`.
        (_, Some(second)) => second.eq_ignore_ascii_case("or") && words.next().is_some_and(is_skip),
        _ => false,
    }
}

/// The hindrance of an abstract class, unless its name shows that it is meant as a base.
pub(super) fn without_subclass(class: &str, line: u32) -> Option<Hindrance> {
    let (kind, when) = (HindranceKind::Uncollected, Condition::opaque("it has no subclass"));
    (!naming::has_word(class, &["abstract", "base", "contract"])).then_some(Hindrance {
        kind,
        when,
        line,
    })
}

/// The hindrance of a tag or category, if it is one that runs tend to leave out.
pub(super) fn quarantine(tag: &str, line: u32) -> Option<Hindrance> {
    let when = || Condition::opaque(&format!("the run leaves out {tag}"));
    let kind = HindranceKind::Skipped;
    naming::is_quarantine_tag(tag).then(|| Hindrance { kind, when: when(), line })
}
