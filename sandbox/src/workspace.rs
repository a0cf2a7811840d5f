//! The folders that a job may write, and the careful ways to touch them afterwards.
//!
//! Once a job has run, everything in them is the job's: any name may be a link to anywhere.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags, openat};

use crate::Result;
use crate::error::Doing;

/// It outlives its jobs, which run in it one at a time.
#[derive(Debug)]
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// Makes what is missing. Other files may be kept in `root`, where no job sees them.
    pub fn open(root: &Path) -> Result<Self> {
        let action = format!("make the workspace {}", root.display());
        let workspace = Self { root: std::path::absolute(root).doing(&action)? };
        for folder in [workspace.project(), workspace.home(), workspace.scratch()] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder).doing(&action)?;
        }
        Ok(workspace)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where a job starts. Write here only before the first job.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// A job's `HOME`. Write here only before the first job.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Reads a plain file of at most `limit` bytes in the project, and follows no link on the way.
    pub fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // Without `NONBLOCK`, opening a named pipe would wait for a writer.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut file = File::open(self.project())?;
        for part in path.components().filter(|part| *part != Component::CurDir) {
            let Component::Normal(name) = part else {
                return Err(io::Error::other("it lies outside the project"));
            };
            file = match openat(&file, name, flags, Mode::empty()) {
                Err(rustix::io::Errno::LOOP) => {
                    return Err(io::Error::other("it is behind a link"));
                }
                opened => opened?.into(),
            };
        }
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut content = Vec::new();
        if file.take(limit.saturating_add(1)).read_to_end(&mut content)? as u64 > limit {
            let limit = bytesize::ByteSize::b(limit);
            return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over {limit}")));
        }
        Ok(content)
    }

    /// A job's `/tmp`. It is on disk, where it takes no memory past the limit. It lasts as the
    /// project does, since an agent may keep a worktree there.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// Makes a place in the scratch folder. Left to itself, a back end might follow a job's link
    /// there, or make it as a user whose files we cannot delete.
    pub(crate) fn make_mount_point(&self, within: &Path, is_folder: bool) -> io::Result<()> {
        let (mut place, mut parts) = (self.scratch(), within.iter().peekable());
        while let Some(part) = parts.next() {
            place.push(part);
            if place.is_symlink() {
                fs::remove_file(&place)?;
            }
            if is_folder || parts.peek().is_some() {
                fs::create_dir_all(&place)?;
            } else if !place.exists() {
                File::create_new(&place)?;
            }
        }
        Ok(())
    }

    /// Deletes what is on this side. [`crate::Sandbox::remove`] also asks the back end.
    pub fn remove(self) -> Result<()> {
        remove_tree(&self.root).doing(format_args!("delete {}", self.root.display()))
    }
}

/// Also removes read-only folders, which Go's module cache is made of.
fn remove_tree(root: &Path) -> io::Result<()> {
    match fs::remove_dir_all(root) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            let mut folders = vec![root.to_owned()];
            while let Some(folder) = folders.pop() {
                fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
                for entry in fs::read_dir(folder)? {
                    let entry = entry?;
                    if entry.file_type()?.is_dir() {
                        folders.push(entry.path());
                    }
                }
            }
            fs::remove_dir_all(root)
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn only_plain_files_inside_the_project_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(&folder.path().join("workspace")).unwrap();
        let project = workspace.project();
        fs::write(folder.path().join("private"), "key").unwrap();
        fs::create_dir(project.join("out")).unwrap();
        fs::write(project.join("out/report"), "four").unwrap();
        symlink(folder.path().join("private"), project.join("file-link")).unwrap();
        symlink(folder.path(), project.join("folder-link")).unwrap();
        let made = std::process::Command::new("mkfifo").arg(project.join("pipe")).status();
        assert!(made.unwrap().success());

        assert_eq!(workspace.read(Path::new("./out/report"), 4).unwrap(), b"four");
        for (path, why) in [
            ("out/report", "it is over 3 B"),
            ("file-link", "it is behind a link"),
            ("folder-link/private", "it is behind a link"),
            ("../../private", "it lies outside the project"),
            ("pipe", "it is not a plain file"),
            ("out", "it is not a plain file"),
        ] {
            assert_eq!(workspace.read(Path::new(path), 3).unwrap_err().to_string(), why, "{path}");
        }
    }

    #[test]
    fn a_mount_point_is_made_through_no_link() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(&folder.path().join("workspace")).unwrap();
        let scratch = workspace.scratch();
        symlink(folder.path(), scratch.join("tools")).unwrap();
        symlink(folder.path().join("outside"), scratch.join("file")).unwrap();

        workspace.make_mount_point(Path::new("tools/bin"), true).unwrap();
        workspace.make_mount_point(Path::new("file"), false).unwrap();
        assert!(scratch.join("tools/bin").is_dir() && scratch.join("file").is_file());
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn removal_takes_read_only_folders_and_spares_what_links_point_at() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(&folder.path().join("workspace")).unwrap();
        let cache = workspace.home().join("cache");
        fs::write(folder.path().join("kept"), "").unwrap();
        fs::create_dir(&cache).unwrap();
        symlink(folder.path(), cache.join("link")).unwrap();
        fs::set_permissions(&cache, Permissions::from_mode(0o500)).unwrap();

        workspace.remove().unwrap();
        let left: Vec<_> =
            folder.path().read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
        assert_eq!(left, ["kept"]);
    }
}
