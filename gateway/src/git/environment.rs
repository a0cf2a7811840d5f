//! Which of the user's variables and settings git may inherit. Everything else is left behind.

use std::collections::BTreeMap;
use std::ffi::OsString;

const RUNNING: &[&str] = &["PATH", "TMPDIR", "LD_LIBRARY_PATH", "GIT_EXEC_PATH"];

const FINDING_SETTINGS: &[&str] =
    &["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];

const NETWORK: &[&str] = &[
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "GIT_SSL_CERT",
    "GIT_SSL_KEY",
];

/// What ssh, and the usual credential helpers, need to find the person's keys.
const PERSONAL: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "SSH_AUTH_SOCK",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_SSH_VARIANT",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "GNUPGHOME",
    "PASSWORD_STORE_DIR",
    "GCM_CREDENTIAL_STORE",
    "GH_CONFIG_DIR",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_TOKEN",
];

/// The environment that the server was started in.
#[derive(Clone, Default)]
pub struct HostEnvironment(BTreeMap<OsString, OsString>);

/// How much of the user's set-up git takes along to a forge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inherit {
    /// Proxies and certificates only. With no home folder, not even `.netrc` can stand in for a bot.
    Network,
    NetworkAndCredentials,
}

impl HostEnvironment {
    pub(crate) fn user_name(&self) -> String {
        let name = self.pick(&["USER", "LOGNAME"]).find_map(|(_, value)| value.to_str());
        name.filter(|name| !name.is_empty()).unwrap_or("owner").to_owned()
    }

    /// One variable, unless it is unset or empty.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(std::ffi::OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    /// For a command of the operator's own, which may need any of it.
    pub(crate) fn whole(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    pub(super) fn for_running(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.pick(RUNNING)
    }

    pub(super) fn for_finding_settings(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.pick(FINDING_SETTINGS)
    }

    pub(super) fn for_forge(
        &self,
        inherit: Inherit,
    ) -> impl Iterator<Item = (&OsString, &OsString)> {
        let personal = if inherit == Inherit::Network { &[] } else { PERSONAL };
        self.pick(NETWORK).chain(self.pick(personal))
    }

    fn pick(&self, names: &'static [&str]) -> impl Iterator<Item = (&OsString, &OsString)> {
        names.iter().filter_map(|name| self.0.get_key_value(std::ffi::OsStr::new(name)))
    }
}

impl FromIterator<(OsString, OsString)> for HostEnvironment {
    fn from_iter<I: IntoIterator<Item = (OsString, OsString)>>(variables: I) -> Self {
        Self(variables.into_iter().collect())
    }
}

impl std::fmt::Debug for HostEnvironment {
    /// Names only, since values may be secrets.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}

impl Inherit {
    /// `key` is as `git config --list` prints it, with a lower-case section and name.
    pub(super) fn takes_setting(self, key: &str) -> bool {
        let section = key.split('.').next().unwrap_or_default();
        let name = key.rsplit('.').next().unwrap_or_default();
        let is_network = section == "http"
            && (["ssl", "proxy", "schannel"].iter().any(|prefix| name.starts_with(prefix))
                || ["pinnedpubkey", "version", "postbuffer"].contains(&name));
        let is_personal = ["credential", "ssh"].contains(&section)
            || key == "core.sshcommand"
            || (section == "http" && ["extraheader", "cookiefile", "emptyauth"].contains(&name));
        is_network || (is_personal && self == Self::NetworkAndCredentials)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_means_to_reach_a_forge_are_inherited() {
        let takers = |key| {
            [Inherit::Network, Inherit::NetworkAndCredentials].map(|who| who.takes_setting(key))
        };
        for key in ["http.proxy", "http.https://a.example/.sslcainfo"] {
            assert_eq!(takers(key), [true, true], "{key}");
        }
        for key in ["credential.helper", "core.sshcommand", "http.https://a.example.extraheader"] {
            assert_eq!(takers(key), [false, true], "{key}");
        }
        for key in ["push.followtags", "push.pushoption", "core.hookspath", "url.x.pushinsteadof"] {
            assert_eq!(takers(key), [false, false], "{key}");
        }
    }
}
