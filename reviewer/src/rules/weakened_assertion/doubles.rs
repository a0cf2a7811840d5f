//! Recognises a check that only reads back what its test told a double to answer.
//!
//! The double must stand for the very call that is checked, receiver and all. One for a
//! collaborator is how tests are meant to be written.

use super::reading::{Check, Unit, Version};
use crate::inventory::assertion::{Atoms, Demand};

/// How far above a check its double is looked for, in lines.
const REACH: u32 = 30;
/// How far above a test its decorators are looked for, in lines.
const DECORATOR_REACH: u32 = 2;
/// The words with which mocking libraries fix an answer.
#[rustfmt::skip]
const ANSWERS: &[&str] = &[
    "Returns", "ReturnsAsync", "and_return", "mockImplementation", "mockResolvedValue",
    "mockResolvedValueOnce", "mockReturnValue", "mockReturnValueOnce", "return_value", "returns",
    "thenReturn", "willReturn",
];
const DECLARERS: &[&str] = &["const", "let", "var"];

/// Whether an edited line above the check makes the checked call answer with the expected value.
pub(super) fn is_echo(version: &Version, unit: Unit<'_>, check: &Check<'_>) -> bool {
    let (Some(test), Demand::Equal { .. }) = (unit.test, &check.claim.demand) else { return false };
    let end = check.assertion.snippet.line.saturating_sub(1);
    let start = test.line.saturating_sub(1 + DECORATOR_REACH).max(end.saturating_sub(REACH));
    let atoms_on = |line: u32| version.script.atoms_on(line..line + 1);
    let fixes_the_answer = |atoms: &Atoms| {
        atoms.iter().any(|atom| ANSWERS.contains(&atom.as_str()))
            && check.claim.expected.iter().all(|atom| atoms.contains(atom))
    };
    let edited = (start..end).filter(|&line| version.edits_line(line));
    let doubles: Vec<_> = edited.map(atoms_on).filter(fixes_the_answer).collect();
    if doubles.is_empty() || check.claim.expected.is_empty() {
        return false;
    }

    let definition = match &check.claim.subject[..] {
        [name] => (start..end).rev().find_map(|line| value_of(name, &atoms_on(line))),
        _ => None,
    };
    let subject = definition.as_ref().unwrap_or(&check.claim.subject);
    let Some(last) = subject.iter().position(|atom| unit.body.calls.contains(atom)) else {
        return false;
    };
    // A double is often given its place as one string, such as "shop.cart.total".
    let names = |double: &Atoms, name: &str| {
        double.iter().any(|atom| atom.split('.').any(|part| part == name))
    };
    doubles.iter().any(|double| subject[..=last].iter().all(|name| names(double, name)))
}

/// What a line assigns to a variable, if it begins with that variable.
fn value_of(variable: &str, line: &[String]) -> Option<Atoms> {
    let mut atoms = line.iter().skip_while(|atom| DECLARERS.contains(&atom.as_str()));
    (atoms.next()? == variable).then(|| atoms.cloned().collect())
}
