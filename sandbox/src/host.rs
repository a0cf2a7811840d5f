//! The machine outside the sandbox, and what of it must stay outside.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::Doing;
use crate::{Error, Result};

/// Where people keep keys, from their home folder.
const KEY_FOLDERS: &[&str] = &[".ssh", ".gnupg", ".aws", ".kube", ".docker", ".config/gh"];
/// A read-only mount does not stop a connection to a socket, so these count as keys.
const SOCKET_VARIABLES: &[&str] = &["SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"];
const SOCKET_FOLDERS: &[&str] = &["/run/docker.sock", "/run/podman", "/run/dbus"];

#[derive(Clone)]
pub struct Host {
    /// Holdbay's binary, which runs inside as the entry.
    pub program: PathBuf,
    /// This process's variables, for finding and starting a back end. No job inherits them.
    pub environment: BTreeMap<OsString, OsString>,
    /// Files and folders that no job may see, such as the data folder.
    pub private: Vec<PathBuf>,
}

impl Host {
    /// For a process that outlives an upgrade, since only its own build is sure to understand it.
    ///
    /// If the program's file is no longer the one that runs, that one is copied into `folder`.
    pub fn with_running_program(&self, folder: &Path) -> Result<Self> {
        let running = Path::new("/proc/self/exe");
        let identity = |path: &Path| path.metadata().map(|file| (file.dev(), file.ino())).ok();
        if identity(running).is_none_or(|running| identity(&self.program) == Some(running)) {
            return Ok(self.clone());
        }
        let program = folder.join("holdbay");
        std::fs::copy(running, &program).doing("copy Holdbay's binary, which has been replaced")?;
        Ok(Self { program, ..self.clone() })
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.environment.get(OsStr::new(name)).map(OsString::as_os_str).filter(|it| !it.is_empty())
    }

    pub(crate) fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, self.variable("PATH"), "/").ok()
    }

    /// All that must stay outside and exists, with links followed.
    pub(crate) fn private_paths(&self) -> Vec<PathBuf> {
        let keys = KEY_FOLDERS.iter().filter_map(|folder| Some(self.home()?.join(folder)));
        let sockets = SOCKET_VARIABLES.iter().filter_map(|name| self.variable(name));
        let sockets = sockets.chain(SOCKET_FOLDERS.iter().map(OsStr::new)).map(PathBuf::from);
        let paths = self.private.iter().cloned().chain(keys).chain(sockets);
        paths.filter_map(|path| path.canonicalize().ok()).collect()
    }

    /// Makes the paths that the user named absolute, and refuses any that would show too much.
    pub(crate) fn shareable(&self, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let private = self.private_paths();
        let home = self.home().and_then(|home| home.canonicalize().ok());
        let vet = |named: &PathBuf| {
            let refusal = |why: &str| {
                Error::new(format!("cannot show {} in the sandbox: {why}", named.display()))
            };
            let path = match (named.strip_prefix("~"), self.home()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => named.clone(),
            };
            let real = path.canonicalize().map_err(|error| {
                refusal(&error.to_string()).with_hint("Correct the path, or leave it out.")
            })?;
            let narrower = "Name only the folders that hold the tools.";
            if home.as_ref().is_some_and(|home| home.starts_with(&real)) {
                return Err(refusal("that would show your whole home folder").with_hint(narrower));
            }
            if let Some(secret) =
                private.iter().find(|secret| secret.starts_with(&real) || real.starts_with(secret))
            {
                let why = format!("{} must stay outside", secret.display());
                return Err(refusal(&why).with_hint(narrower));
            }
            // A link keeps its own name, under which programs look for it.
            let climbs = path.components().any(|part| part == std::path::Component::ParentDir);
            Ok(if path.is_absolute() && !climbs { path } else { real })
        };
        named.iter().map(vet).collect()
    }

    fn home(&self) -> Option<&Path> {
        self.variable("HOME").map(Path::new)
    }
}

/// Leaves out the variables, which may hold secrets.
impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Host").field("program", &self.program).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host_in(root: &Path) -> Host {
        for folder in ["home/.ssh", "home/tools/bin", "srv/data/repos", "sockets"] {
            std::fs::create_dir_all(root.join(folder)).unwrap();
        }
        std::fs::write(root.join("sockets/agent"), "").unwrap();
        std::os::unix::fs::symlink(root.join("srv"), root.join("link")).unwrap();
        let variables = [("HOME", "home"), ("SSH_AUTH_SOCK", "sockets/agent")];
        Host {
            program: PathBuf::new(),
            environment: variables.map(|(name, path)| (name.into(), root.join(path).into())).into(),
            private: vec![root.join("srv/data")],
        }
    }

    #[test]
    fn a_folder_of_tools_in_the_home_folder_can_be_shown() {
        let root = tempfile::tempdir().unwrap();
        let shown = host_in(root.path()).shareable(&["~/tools".into()]).unwrap();
        assert_eq!(shown, [root.path().join("home/tools")]);
    }

    #[test]
    fn a_path_that_would_show_something_private_is_refused() {
        let root = tempfile::tempdir().unwrap();
        let host = host_in(root.path());
        for (path, why) in [
            ("home", "whole home folder"),
            (".", "whole home folder"),
            ("home/.ssh", ".ssh must stay outside"),
            ("srv", "data must stay outside"),
            ("srv/data/repos", "data must stay outside"),
            ("link", "data must stay outside"),
            ("sockets", "agent must stay outside"),
            ("absent", "No such file"),
        ] {
            let error = host.shareable(&[root.path().join(path)]).unwrap_err().to_string();
            assert!(error.contains(why), "{path}: {error}");
        }
    }
}
