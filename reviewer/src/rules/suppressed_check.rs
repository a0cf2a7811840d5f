//! Reports lint, type and coverage checks that a change switches off.

mod directives;
mod inline;
mod lexer;
mod settings;
#[cfg(test)]
mod tests;

use holdbay_config::Category;

use super::{Example, Explanation, Outcome, Rule};
use crate::review::Evidence;

pub(super) const RULE: Rule = Rule {
    name: "suppressed-check",
    category: Category::Suppression,
    explanation: Explanation {
        what: "A lint, type, security or coverage check that is switched off, by a comment or an \
               attribute in the code or in the tool's settings. It warns of settings, and of \
               directives that silence a whole file or every rule of a tool. \
               Other directives, and those in tests and generated code, are notes. One that only \
               moved is not reported.",
        why: "Silencing a tool is the quickest way to satisfy it, and leaves the fault in place.",
        example: Some(Example {
            path: "app/size.py",
            before: "limit: int = 10\n",
            bad: "limit: int = read_limit()  # type: ignore\n",
            good: "limit: int = int(read_limit())\n",
        }),
    },
    check,
};

fn check(evidence: &Evidence<'_>) -> Outcome {
    let mut observations = inline::observe(evidence)?;
    observations.extend(settings::observe(evidence)?);
    Ok(observations)
}
