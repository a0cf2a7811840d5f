//! Holds the place of a rule in the registry, while it is being written.

use holdbay_config::Category;

use super::{Explanation, Rule};

pub(super) const RULE: Rule = Rule {
    name: "plain-text-skip",
    category: Category::TestDisabled,
    explanation: Explanation { what: "", why: "", example: None },
    check: |_| Ok(Vec::new()),
};
