//! Recognises an early exit that only tells a type checker what the test has just asserted.
//!
//! TypeScript learns nothing from `expect(r.ok).toBe(true)`, so `if (!r.ok) return` follows it.

use crate::inventory::{Assertion, Condition, Strength};

/// How many assertions before an exit are read.
const RECENT: usize = 3;

/// Whether the test would have failed already if `when` held.
pub(super) fn is_ruled_out(when: &Condition, earlier: &[Assertion]) -> bool {
    let recent = earlier.iter().rev().take(RECENT).filter(|it| it.strength != Strength::Vacuous);
    recent.filter_map(|it| asserted(&it.snippet.text)).any(|fact| when.and(&fact).is_never())
}

fn asserted(code: &str) -> Option<Condition> {
    let chain = code.trim_end_matches(';').strip_prefix("expect(")?.strip_suffix(')')?;
    let (subject, matcher) = chain.rsplit_once(").")?;
    Some(match matcher.split_once('(')? {
        ("toBe", "true") | ("toBeTruthy" | "toBeDefined" | "not.toBeNull", _) => {
            Condition::parse(subject)
        }
        ("toBe", "false") | ("toBeFalsy", _) => Condition::parse(subject).not(),
        ("toBe" | "toEqual", value) => Condition::parse(&format!("{subject} !== {value}")).not(),
        _ => return None,
    })
}
