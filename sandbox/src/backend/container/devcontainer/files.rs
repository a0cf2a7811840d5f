//! The project's files that a build reads, none of which may lie outside the project.

use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

const OUTSIDE: &str = "leads outside the project";

/// A file or folder that is known to be in the project.
#[derive(Clone, Debug)]
pub(super) struct Place {
    /// From the project's root, as it was written but without `..`.
    pub(super) name: PathBuf,
    /// With links followed.
    pub(super) real: PathBuf,
}

impl Place {
    /// `project` must be free of links. An error's words follow the path.
    pub(super) fn find(project: &Path, path: &Path) -> Result<Self, String> {
        let mut name = PathBuf::new();
        for part in path.components() {
            match part {
                Component::Normal(part) => name.push(part),
                Component::CurDir => {}
                Component::ParentDir if name.pop() => {}
                _ => return Err(OUTSIDE.to_owned()),
            }
        }
        match project.join(&name).canonicalize() {
            Ok(real) if real.starts_with(project) => Ok(Self { name, real }),
            Ok(_) => Err(format!("{OUTSIDE}, through a link")),
            Err(_) => Err("is not in the project".to_owned()),
        }
    }

    /// Every file in this folder. A link must lead to a file of the project's.
    pub(super) fn files(&self, project: &Path) -> Result<Vec<Self>, String> {
        let paths = walk(&self.real).map_err(|error| format!("cannot be read: {error}"))?;
        let vet = |path: PathBuf| {
            let fault = |why: &str| format!("holds {}, which {why}", path.display());
            let file = Self::find(project, &self.name.join(&path)).map_err(|why| fault(&why))?;
            if file.real.is_file() { Ok(file) } else { Err(fault("is not a file")) }
        };
        paths.into_iter().map(vet).collect()
    }
}

/// A digest of all that is in a folder. It follows no link.
pub(super) fn digest(folder: &Path) -> io::Result<String> {
    let mut digest = Sha256::new();
    for path in walk(folder)? {
        let file = folder.join(&path);
        let metadata = file.symlink_metadata()?;
        digest.update(path.as_os_str().as_encoded_bytes());
        digest.update(format!("\0{:o} {}\0", metadata.mode(), metadata.len()));
        if metadata.is_symlink() {
            digest.update(file.read_link()?.as_os_str().as_encoded_bytes());
        } else if metadata.is_file() {
            io::copy(&mut fs::File::open(file)?, &mut Feed(&mut digest))?;
        }
    }
    Ok(hex::encode(digest.finalize()))
}

/// The paths from `root` of all but its folders, in order. `.git` differs in every clone.
fn walk(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            if entry.file_name() != ".git" {
                let list = if entry.file_type()?.is_dir() { &mut folders } else { &mut found };
                list.push(folder.join(entry.file_name()));
            }
        }
    }
    found.sort();
    Ok(found)
}

struct Feed<'a>(&'a mut Sha256);

impl io::Write for Feed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
