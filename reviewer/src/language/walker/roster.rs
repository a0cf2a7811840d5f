//! Statements elsewhere in a file that decide, by name, whether a test reaches the runner.

use std::collections::HashMap;

use super::Walker;
use super::hindrances::{MOST_HINDRANCES, condense};
use crate::inventory::{Body, Condition, Hindrance, HindranceKind, Strength, one_line};
use crate::language::construct::Declaration;
use crate::language::syntax::Syntax;

impl Walker<'_> {
    pub(super) fn note_withdrawal(&mut self, name: &str, mut hindrance: Hindrance) {
        if self.around.is_in_function {
            return;
        }
        hindrance.when = hindrance.when.and(&self.reached());
        let path = self.scope.iter().map(String::as_str).chain(name.split('.'));
        self.withdrawals.insert(path.map(str::to_owned).collect(), hindrance);
    }

    pub(super) fn add_withdrawals(&mut self) {
        for test in self.inventory.tests.iter_mut().filter(|_| !self.withdrawals.is_empty()) {
            let path = [&test.scope[..], std::slice::from_ref(&test.name)].concat();
            let found = (1..=path.len()).filter_map(|end| self.withdrawals.get(&path[..end]));
            test.hindrances.extend(found.filter(|it| it.line > test.line).cloned());
        }
    }

    /// Takes the force from the tests in a function that nothing names, and from its assertions
    /// if it is a part of a test.
    pub(super) fn disarm_if_uncalled(
        &mut self,
        function: &Declaration<'_>,
        body: &mut Body,
        first_test: usize,
    ) {
        /// Each search reads the whole file.
        const LONGEST_FILE: usize = 1 << 18;
        let tests = &mut self.inventory.tests[first_test..];
        let matters = !tests.is_empty() || (self.is_in_test && !body.assertions.is_empty());
        let is_uncalled = |source: &str| {
            source.len() <= LONGEST_FILE && source.matches(&function.name).nth(1).is_none()
        };
        if function.is_local && matters && function.body.is_some_and(|it| is_uncalled(it.source)) {
            for test in tests {
                test.hindrances.push(Hindrance::always(HindranceKind::Undeclared, function.line));
            }
            for assertion in &mut body.assertions {
                assertion.strength = Strength::Vacuous;
            }
        }
    }

    pub(super) fn note_enrolment(&mut self, call: Syntax<'_>) {
        let (kind, when) = (HindranceKind::Undeclared, self.reached().not());
        if self.enrolments.len() < MOST_HINDRANCES {
            self.enrolments
                .push((one_line(call.text()), Hindrance { kind, when, line: call.line() }));
        }
    }

    /// Holds the tests of a class to the conditions under which it is added to a suite.
    pub(super) fn add_enrolments(&mut self) {
        for test in &mut self.inventory.tests {
            let Some(class) = test.scope.first() else { continue };
            let names_class = |(call, _): &&(String, Hindrance)| {
                call.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == class)
            };
            let calls = || self.enrolments.iter().filter(names_class).map(|(_, it)| it);
            if let Some(first) = calls().next() {
                let when = Condition::all(calls().map(|it| it.when.clone()));
                test.hindrances.extend(condense(vec![Hindrance { when, ..first.clone() }]));
            }
        }
    }

    pub(super) fn add_shadowing(&mut self) {
        let mut later = HashMap::new();
        for test in self.inventory.tests.iter_mut().rev() {
            let is_certain = |hindrance: &Hindrance| {
                !matches!(hindrance.kind, HindranceKind::Undeclared | HindranceKind::CommentedOut)
            };
            if (self.language.redefinition_replaces)(&test.name)
                && test.hindrances.iter().all(is_certain)
                && let Some(line) = later.insert((test.scope.clone(), test.name.clone()), test.line)
            {
                test.hindrances.push(Hindrance::always(HindranceKind::Shadowed, line));
            }
        }
    }
}
