//! Follows the variables that switch tests on and off, so that a change to one counts as a change
//! to the conditions that name it.

use std::collections::HashMap;

use super::Walker;
use crate::inventory::{Condition, naming};
use crate::language::syntax::Syntax;

/// The kinds of node, in any of the grammars, that give a name its value.
#[rustfmt::skip]
const BINDINGS: &[&str] = &[
    "assignment", "assignment_expression", "assignment_statement", "augmented_assignment",
    "augmented_assignment_expression", "const_item", "const_spec", "var_spec",
    "variable_declarator",
];
const SWITCHES: &[&str] = &["disable", "disabled", "enable", "enabled", "run", "skip"];

/// What each flag stands for, unless it is set in more than one place or inside a function.
#[derive(Default)]
pub(super) struct Flags(HashMap<String, Option<Condition>>);

impl Walker<'_> {
    pub(super) fn note_flag(&mut self, node: Syntax<'_>) {
        if !self.around.is_test_code || !BINDINGS.contains(&node.kind()) {
            return;
        }
        let Some(name) = node.parts().next().map(Syntax::text) else { return };
        let value = node.parts().skip(1).last().filter(|_| !self.around.is_in_function);
        let value = value.map(Syntax::text).unwrap_or_default();
        let is_literal = ["true", "false"].iter().any(|it| it.eq_ignore_ascii_case(value));
        let is_constant = !name.contains(char::is_lowercase);
        if is_constant || naming::has_word(name, SWITCHES) {
            let is_known = is_literal || (!value.is_empty() && naming::excludes(name));
            let meaning = is_known.then(|| Condition::parse(value));
            self.flags.0.entry(name.to_owned()).and_modify(|it| *it = None).or_insert(meaning);
        }
    }

    pub(super) fn resolve_flags(&mut self) {
        let flags = &self.flags.0;
        if flags.values().all(Option::is_none) {
            return;
        }
        let of_tests = self.inventory.tests.iter_mut().map(|test| &mut test.hindrances);
        let of_helpers = self.inventory.skippers.iter_mut().map(|skipper| &mut skipper.skips);
        for hindrances in of_tests.chain(of_helpers) {
            for hindrance in hindrances.iter_mut() {
                hindrance.when = hindrance.when.substitute(|term| flags.get(term)?.clone());
            }
            hindrances.retain(|hindrance| !hindrance.when.is_never());
        }
    }
}
