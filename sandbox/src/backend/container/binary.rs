//! Brings Holdbay's binary into an image whose C library may be older than ours, or another.
//!
//! The host's loader and libraries come along, and the loader is started by name.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::backend::{inside, tool};
use crate::error::Doing;

const LIBRARIES: &str = "/holdbay/lib";
const LOADER: &str = "/holdbay/lib/loader";
const LOADED_PROGRAM: &str = "/holdbay/lib/holdbay";

#[derive(Debug)]
pub(super) struct Binary {
    program: PathBuf,
    /// A static binary has none.
    loader: Option<PathBuf>,
    /// By the names under which the loader looks for them.
    libraries: Vec<(String, PathBuf)>,
}

impl Binary {
    pub(super) async fn examine(program: &Path) -> Result<Self> {
        let mut ldd = Command::new("ldd");
        // The server's environment may hold its database's password.
        let kept =
            std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH");
        ldd.env_clear().envs(kept).env("LC_ALL", "C").arg(program);
        match tool::output(ldd, "list Holdbay's libraries with ldd").await {
            Ok(listing) => Ok(Self::from_listing(program, &listing)),
            Err(_) if cfg!(target_feature = "crt-static") => Ok(Self::from_listing(program, "")),
            Err(error) => Err(error),
        }
    }

    fn from_listing(program: &Path, listing: &str) -> Self {
        let mut binary = Self { program: program.into(), loader: None, libraries: Vec::new() };
        for (line, _address) in listing.lines().filter_map(|it| it.trim().rsplit_once(" (")) {
            let (name, file) = line.split_once(" => ").unwrap_or((line, line));
            if name.starts_with('/') {
                binary.loader = Some(file.into());
            } else if file.starts_with('/') {
                binary.libraries.push((name.into(), file.into()));
            }
        }
        binary
    }

    /// The words that start it inside.
    pub(super) fn invocation(&self) -> &'static [&'static str] {
        match self.loader {
            // Unlike `LD_LIBRARY_PATH`, the option does not reach the image's own programs.
            Some(_) => &[LOADER, "--library-path", LIBRARIES, LOADED_PROGRAM],
            None => &[inside::PROGRAM],
        }
    }

    /// What to mount, and where. The script that a job finds as `holdbay` is written in `folder`.
    pub(super) fn mounts(&self, folder: &Path) -> Result<Vec<(PathBuf, OsString)>> {
        let Some(loader) = &self.loader else {
            return Ok(vec![(self.program.clone(), inside::PROGRAM.into())]);
        };
        let script = folder.join("holdbay");
        fs::write(&script, format!("#!/bin/sh\nexec {} \"$@\"\n", self.invocation().join(" ")))
            .and_then(|()| fs::set_permissions(&script, Permissions::from_mode(0o755)))
            .doing(format_args!("write {}", script.display()))?;
        let own = [(&script, inside::PROGRAM), (loader, LOADER), (&self.program, LOADED_PROGRAM)];
        let own = own.map(|(file, place)| (file.clone(), place.into()));
        let libraries = self.libraries.iter();
        let libraries =
            libraries.map(|(name, it)| (it.clone(), format!("{LIBRARIES}/{name}").into()));
        Ok(own.into_iter().chain(libraries).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loader_is_told_from_the_libraries_as_each_ldd_lists_them() {
        for (listing, loader, libraries) in [
            (
                "\tlinux-vdso.so.1 (0x1)\n\tlibz.so.1 => /a (b)/libz.so.1 (0x2)\n\t/ld.so (0x3)\n",
                Some("/ld.so"),
                vec![("libz.so.1".to_owned(), PathBuf::from("/a (b)/libz.so.1"))],
            ),
            ("\t/lib64/ld.so => /usr/lib64/ld.so (0x1)\n", Some("/usr/lib64/ld.so"), vec![]),
            ("\tstatically linked\n", None, vec![]),
        ] {
            let binary = Binary::from_listing(Path::new("/holdbay"), listing);
            assert_eq!(binary.loader.as_deref(), loader.map(Path::new), "{listing}");
            assert_eq!(binary.libraries, libraries, "{listing}");
        }
    }
}
