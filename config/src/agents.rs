//! The `[agents]` table, which a repo can overrule under `[repos.NAME.agents]`.
//!
//! It is apart from `[review]`, since nothing here is a reason to review a change again.

use std::num::NonZero;

use serde::Deserialize;

const DEFAULT_STUCK_AFTER: u16 = 4;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentSettings {
    stuck_after: Option<u16>,
}

impl AgentSettings {
    pub(crate) fn overlaid_with(self, repo: Self) -> Self {
        Self { stuck_after: repo.stuck_after.or(self.stuck_after) }
    }

    pub(crate) fn stuck_after(self) -> Option<NonZero<u16>> {
        NonZero::new(self.stuck_after.unwrap_or(DEFAULT_STUCK_AFTER))
    }
}
