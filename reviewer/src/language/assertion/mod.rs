//! Reads what an assertion demands.
//!
//! While a file is walked, `site` notes where each assertion stands. The rest runs only for the
//! assertions that a rule asks about, and works on their tokens: the libraries of all languages
//! share a few shapes and one vocabulary, and the grammars leave the insides of macros unparsed.

mod chain;
mod library;
mod matcher;
mod mock;
mod operand;
mod predicate;
mod quantity;
mod script;
pub(super) mod site;
mod tokens;
mod vocabulary;

use std::ops::Range;

pub(crate) use script::Script;

use self::tokens::Token;
use crate::inventory::assertion::{Atoms, Claim, Demand, Form, Guard};
use crate::inventory::{Assertion, Strength};

impl Script {
    /// What an assertion of this file demands.
    pub(crate) fn claims(&self, assertion: &Assertion) -> Vec<Claim> {
        let reader = Reader { script: self, line: assertion.snippet.line };
        let mut claims = match &assertion.form {
            Form::Silent => Vec::new(),
            Form::Unwrapped(step) => {
                vec![claim(&self.tokens(step), Demand::Succeeds, &[Token::Word("Ok")])]
            }
            Form::Stated(code) => reader.statement(&self.tokens(code)),
            Form::Required(guard) => reader.predicate(&self.tokens(&guard.text), guard.holds),
            Form::Matched { subject, passing } => {
                vec![predicate::pattern(&self.tokens(subject), &self.tokens(&passing.join("|")))]
            }
            Form::Caught(handler) => vec![matcher::raises(&[&self.tokens(handler)])],
        };
        if assertion.strength == Strength::Vacuous {
            claims.iter_mut().for_each(|claim| claim.demand = Demand::Nothing);
        }
        claims
    }

    /// What is so where a guard of an assertion lets it be reached.
    pub(crate) fn claims_of_guard(&self, guard: &Guard, assertion: &Assertion) -> Vec<Claim> {
        let reader = Reader { script: self, line: assertion.snippet.line };
        reader.predicate(&self.tokens(&guard.text), guard.holds)
    }

    /// The names and literals on some lines, counted from 0, without their comments.
    pub(crate) fn atoms_on(&self, lines: Range<u32>) -> Atoms {
        operand::atoms(&self.tokens(self.text_on(lines)))
    }

    fn tokens<'a>(&self, code: &'a str) -> Vec<Token<'a>> {
        tokens::read(code, self.dialect)
    }
}

/// Reads the assertion on one line, which decides what its variables stand for.
#[derive(Clone, Copy)]
struct Reader<'s> {
    script: &'s Script,
    line: u32,
}

fn claim(subject: &[Token<'_>], demand: Demand, expected: &[Token<'_>]) -> Claim {
    Claim { subject: operand::subject(subject), demand, expected: operand::atoms(expected) }
}
