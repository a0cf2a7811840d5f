//! Holds the place of a rule in the registry, while it is being written.

use holdbay_config::Category;

use super::{Explanation, Rule};

pub(super) const RULE: Rule = Rule {
    name: "changed-dependency",
    category: Category::Dependency,
    explanation: Explanation { what: "", why: "", example: None },
    check: |_| Ok(Vec::new()),
};
