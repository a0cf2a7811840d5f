//! What a sandbox may reach: the `[access]` table, to which `[repos.NAME.access]` adds.

mod allow_list;
mod grant;
mod presets;
mod url_path;

use serde::Deserialize;

pub use allow_list::{AllowList, Destination};
pub(crate) use grant::grants;
pub use grant::{GrantSettings, KeyHeader};
pub use url_path::UrlPath;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccessSettings {
    /// What every task may reach.
    pub allow: AllowList,
    /// The hosts that may have a private address. Naming one here does not allow it.
    pub private_hosts: AllowList,
}

impl AccessSettings {
    pub(crate) fn joined(&self, other: &Self) -> Self {
        Self {
            allow: self.allow.joined(&other.allow),
            private_hosts: self.private_hosts.joined(&other.private_hosts),
        }
    }
}
