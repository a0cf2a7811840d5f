//! Walks a syntax tree once and builds its inventory from what the language says of each node.

mod body;
mod comments;
mod flags;
mod hindrances;
mod narrowing;
mod roster;
mod tables;

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use tree_sitter::{Point, Tree};

use self::body::OpenBody;
use self::flags::Flags;
use self::tables::List;
pub(super) use self::tables::running_rows;
use super::construct::{Classifier, Construct, Declaration, Surroundings};
use super::syntax::Syntax;
use super::tautology::reads_only_literals;
use super::{Language, SourceError, parse};
use crate::inventory::{
    Condition, Criterion, Function, Hindrance, HindranceKind, Inventory, Module, Role, Snippet,
    Strength, Test,
};
use crate::paths;

/// Far above written code, and well within the stack of the threads that walk.
const DEEPEST_SYNTAX: usize = 2500;
/// Declarations copy from those around them, so their nesting has a tighter limit.
const DEEPEST_SCOPE: usize = 64;

type Walk<T = ()> = Result<T, SourceError>;

pub(super) fn take_inventory(
    language: &'static Language,
    path: &str,
    source: &str,
    tree: &Tree,
) -> Walk<Inventory> {
    let mut walker = Walker::new(language, path, paths::is_test_code(path));
    let root = Syntax { node: tree.root_node(), source };
    walker.visit_file(root)?;
    walker.resolve_flags();
    walker.assign_lists(source);
    walker.add_enrolments();
    walker.add_withdrawals();
    walker.add_commented_out_tests(source)?;
    walker.add_shadowing();
    walker.inventory.unparsed = root.unparsed_lines();
    Ok(walker.inventory)
}

struct Walker<'a> {
    language: &'static Language,
    path: &'a str,
    classifier: Box<dyn Classifier>,
    inventory: Inventory,
    depth: usize,
    embedding_depth: usize,
    around: Surroundings,
    scope: Vec<String>,
    /// The conditions under which the current node is reached, and where each is written.
    guards: Vec<(Condition, u32)>,
    /// How many of the guards lie outside the innermost function or closure.
    outer_guards: usize,
    /// What hinders the tests that are declared from here on.
    inherited: Vec<Hindrance>,
    /// What hinders all tests of the current group, those already declared too.
    group_marks: Vec<Hindrance>,
    /// The innermost test or named function.
    open_body: Option<OpenBody>,
    is_in_test: bool,
    flags: Flags,
    /// The calls that add a class to a suite, and what keeps each from being reached.
    enrolments: Vec<(String, Hindrance)>,
    /// By the scope and name of what is taken away.
    withdrawals: HashMap<Vec<String>, Hindrance>,
    is_in_closure: bool,
    comments: Vec<(Range<usize>, u32)>,
    lists: Vec<List>,
    /// Where each of the inventory's tests is written.
    test_ranges: Vec<Range<usize>>,
    /// Where the latest assertion or failure begins.
    last_check: Option<usize>,
    /// Where the innermost branch or arm begins.
    branch_start: usize,
}

impl<'a> Walker<'a> {
    fn new(language: &'static Language, path: &'a str, is_test_code: bool) -> Self {
        Self {
            language,
            path,
            classifier: (language.classifier)(path),
            inventory: Inventory::default(),
            depth: 0,
            embedding_depth: 0,
            around: Surroundings { is_test_code, ..Surroundings::default() },
            scope: Vec::new(),
            guards: Vec::new(),
            outer_guards: 0,
            inherited: Vec::new(),
            group_marks: Vec::new(),
            open_body: None,
            is_in_test: false,
            flags: Flags::default(),
            enrolments: Vec::new(),
            withdrawals: HashMap::new(),
            is_in_closure: false,
            comments: Vec::new(),
            lists: Vec::new(),
            test_ranges: Vec::new(),
            last_check: None,
            branch_start: 0,
        }
    }

    fn visit_file(&mut self, root: Syntax<'_>) -> Walk {
        self.with_group_marks(|walker| walker.visit(root))
    }

    fn visit(&mut self, node: Syntax<'_>) -> Walk {
        if self.depth > DEEPEST_SYNTAX || self.scope.len() + self.embedding_depth > DEEPEST_SCOPE {
            return Err(SourceError::TooDeep);
        }
        self.depth += 1;
        self.note_flag(node);
        let construct = self.classifier.classify(node, self.around);
        let result = self.visit_construct(node, construct);
        self.depth -= 1;
        result
    }

    fn visit_children(&mut self, node: Syntax<'_>) -> Walk {
        node.children().try_for_each(|child| self.visit(child))
    }

    fn visit_construct(&mut self, node: Syntax<'_>, construct: Construct<'_>) -> Walk {
        match construct {
            Construct::Opaque => {
                self.note_message(node);
                return Ok(());
            }
            Construct::Comment => {
                self.note_comment(node);
                return Ok(());
            }
            Construct::Group { declaration, role, is_test_code } => {
                return self.visit_group(declaration, role, is_test_code);
            }
            Construct::Test { declaration, cases, criterion } => {
                self.within_owner(declaration, |w, it| w.visit_test(it, cases, criterion))?;
                self.test_ranges.push(node.range());
                return Ok(());
            }
            Construct::Function { declaration, role } => {
                return self.within_owner(declaration, |w, it| w.visit_function(it, role));
            }
            Construct::Closure(body) => {
                let was_in_closure = mem::replace(&mut self.is_in_closure, true);
                self.visit_closure(body)?;
                self.is_in_closure = was_in_closure;
                return Ok(());
            }
            Construct::Setup(body) => return self.visit_setup(body),
            Construct::Embedded { tokens, hindrances } => {
                return self.visit_embedded(tokens, hindrances);
            }
            Construct::Branch { test, condition, then, otherwise } => {
                node.field("initializer")
                    .into_iter()
                    .chain([test])
                    .try_for_each(|it| self.visit(it))?;
                let opposite = condition.not();
                self.guarded(condition, node, |walker| walker.visit(then))?;
                return self.guarded(opposite, node, |walker| {
                    otherwise.into_iter().try_for_each(|branch| walker.visit(branch))
                });
            }
            Construct::Compiled { condition, otherwise } => {
                return self.visit_compiled(node, &condition, otherwise);
            }
            // A loop or a `try` around declarations is no sign that they are left out.
            Construct::Arm(label) if self.around.is_in_function || !self.is_declaring(node) => {
                return self.guarded(Condition::opaque(label), node, |w| w.visit_children(node));
            }
            Construct::Plain | Construct::Arm(_) => {}
            Construct::Module { declaration, paths, is_test_code } => {
                let hindrances = self.hindrances_of(declaration.hindrances);
                let Declaration { name, line, .. } = declaration;
                let is_test_code = is_test_code || self.around.is_test_code;
                self.inventory.modules.push(Module { name, line, paths, hindrances, is_test_code });
            }
            Construct::Return(value) => self.note_exit(HindranceKind::CutShort, node, value),
            Construct::Continue => self.note_exit(HindranceKind::PassedOver, node, None),
            Construct::Enrolment => self.note_enrolment(node),
            Construct::Withdrawal(name, hindrance) => self.note_withdrawal(name, hindrance),
            Construct::Skip(hindrance) => self.note_skip(hindrance),
            Construct::Marks(marks) => self.group_marks.extend(marks),
            Construct::List { name, entries } => self.note_list(name, entries),
            Construct::Table { name, entries } => self.note_table(name, entries),
            Construct::Failure => self.note_failure(node),
            Construct::Assertion(strength) => {
                self.last_check = Some(node.range().start);
                let is_dead = self.guards.iter().any(|(guard, _)| guard.is_never());
                let is_idle = is_dead || (self.around.is_test_code && reads_only_literals(node));
                let strength = if is_idle { Strength::Vacuous } else { strength };
                self.with_body(|body| body.note_assertion(strength, node));
            }
            Construct::Call(name) => {
                self.note_addition(name, node);
                self.note_message(node);
                self.with_body(|body| body.note_call(name));
            }
            Construct::Delegation(name) => self.with_body(|open| {
                open.note_call(name);
                open.body.delegations.push(name.to_owned());
            }),
        }
        self.visit_children(node)
    }

    /// Whether a node outside any function seems to declare tests.
    fn is_declaring(&self, node: Syntax<'_>) -> bool {
        self.language.test_markers.iter().any(|marker| node.text().contains(marker))
    }

    fn within_owner<'t>(
        &mut self,
        mut declaration: Declaration<'t>,
        visit: impl FnOnce(&mut Self, Declaration<'t>) -> Walk,
    ) -> Walk {
        let depth = self.scope.len();
        self.scope.extend(declaration.owner.take());
        visit(self, declaration)?;
        self.scope.truncate(depth);
        Ok(())
    }

    fn visit_group(&mut self, group: Declaration<'_>, role: Role, is_test_code: bool) -> Walk {
        self.note_focus(&group);
        let outer = self.around;
        self.around.is_test_code |= is_test_code;
        self.around.group_role = Some(role);
        self.scope.push(group.name);
        self.with_group_marks(|walker| {
            walker.group_marks.extend(group.hindrances);
            group.body.map_or(Ok(()), |body| walker.visit_closure(body))
        })?;
        self.scope.pop();
        self.around = outer;
        Ok(())
    }

    fn visit_test(
        &mut self,
        test: Declaration<'_>,
        cases: Vec<String>,
        criterion: Criterion,
    ) -> Walk {
        self.note_focus(&test);
        // A test that runs subtests checks something through them.
        self.with_body(|parent| parent.note_subtest(&test.name, test.line));
        let mut hindrances = self.hindrances_of(test.hindrances);

        let was_test_code = mem::replace(&mut self.around.is_test_code, true);
        let was_in_test = mem::replace(&mut self.is_in_test, true);
        let mut open = self.visit_body(&test.name, test.body, &hindrances)?;
        self.is_in_test = was_in_test;
        self.around.is_test_code = was_test_code;

        hindrances.extend(open.take_hindrances());
        hindrances.retain(|hindrance| !hindrance.when.is_never());
        let cases = cases.into_iter().chain(mem::take(&mut open.cases)).collect();
        let (name, scope, line) = (test.name, self.scope.clone(), test.line);
        self.inventory.tests.push(Test {
            name,
            scope,
            line,
            hindrances,
            cases,
            criterion,
            body: open.body,
        });
        Ok(())
    }

    fn visit_function(&mut self, function: Declaration<'_>, role: Role) -> Walk {
        let first_remark = self.inventory.remarks.len();
        let heading = self.admission_above(function.line, function.body);
        let first_test = self.inventory.tests.len();
        let mut open = self.visit_body(&function.name, function.body, &[])?;
        self.disarm_if_uncalled(&function, &mut open.body, first_test);
        open.body.admission = open.body.admission.max(heading);
        self.with_body(|parent| parent.adopt(&open.body));
        self.share_table(&function.name, open.cases);
        self.note_skipper(&function.name, open.skips, false);
        for remark in &mut self.inventory.remarks[first_remark..] {
            remark.function.get_or_insert(self.inventory.functions.len());
        }

        let is_support = self.around.is_test_code
            || paths::is_sample(self.path)
            || self.scope.iter().chain([&function.name]).any(|name| names_a_double(name));
        self.inventory.functions.push(Function {
            name: function.name,
            scope: self.scope.clone(),
            line: function.line,
            role: if is_support { Role::Support } else { role },
            body: open.body,
        });
        Ok(())
    }

    fn visit_setup(&mut self, body: Syntax<'_>) -> Walk {
        let skips = self.visit_body("setup", Some(body), &[])?.skips;
        self.group_marks.extend(skips);
        Ok(())
    }

    /// Visits code that has its own returns, and that passes no hindrance on to what follows it.
    fn visit_closure(&mut self, body: Syntax<'_>) -> Walk {
        let outer_guards = mem::replace(&mut self.outer_guards, self.guards.len());
        let inherited = self.inherited.len();
        self.with_body(|open| open.closure_depth += 1);
        self.visit(body)?;
        self.with_body(|open| open.closure_depth -= 1);
        self.inherited.truncate(inherited);
        self.outer_guards = outer_guards;
        Ok(())
    }

    fn visit_embedded(&mut self, tokens: Syntax<'_>, hindrances: Vec<Hindrance>) -> Walk {
        let outer = tokens.node.range();
        let inside_delimiters = tree_sitter::Range {
            start_byte: outer.start_byte + 1,
            end_byte: outer.end_byte.saturating_sub(1).max(outer.start_byte + 1),
            start_point: Point::new(outer.start_point.row, outer.start_point.column + 1),
            end_point: Point::new(outer.end_point.row, outer.end_point.column.saturating_sub(1)),
        };
        let tree = parse::parse(self.language, tokens.source, None, &[inside_delimiters])?;
        self.embedding_depth += 1;
        self.with_group_marks(|walker| {
            walker.group_marks.extend(hindrances);
            walker.visit(Syntax { node: tree.root_node(), source: tokens.source })
        })?;
        self.embedding_depth -= 1;
        Ok(())
    }

    fn note_focus(&mut self, declaration: &Declaration<'_>) {
        if declaration.is_focused {
            self.inventory.focused.push(Snippet::new(&declaration.name, declaration.line));
        }
    }

    fn with_body(&mut self, note: impl FnOnce(&mut OpenBody)) {
        if let Some(open) = &mut self.open_body {
            note(open);
        }
    }
}

fn names_a_double(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let name = name.trim_start_matches('_');
    ["mock", "fake", "dummy", "noop"].iter().any(|word| name.contains(word))
        || name.starts_with("null")
}
