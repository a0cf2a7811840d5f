//! The data folder: where each thing lives in it, and who may use it.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::model::TaskId;
use crate::store::NodeId;
use crate::{Error, Result, Token};

#[derive(Clone, Debug)]
pub struct DataDir {
    path: PathBuf,
    /// Whose view of the folder this is, where several nodes share it.
    node: Option<NodeId>,
}

/// Proof that this process serves the folder. The system lets go of it even after a crash.
#[derive(Debug)]
pub(crate) struct ServerLock {
    _file: File,
}

type Take = fn(&File) -> Result<(), TryLockError>;

impl DataDir {
    pub fn new(path: &Path) -> io::Result<Self> {
        std::path::absolute(path).map(|path| Self { path, node: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn config_file(&self) -> PathBuf {
        self.path.join("holdbay.toml")
    }

    pub fn holds_data(&self) -> bool {
        self.database().exists() || self.installation_file().exists()
    }

    /// The address of a server that serves this folder now, if one does.
    pub fn server_url(&self) -> Option<String> {
        // A crash leaves the file behind, and anyone may have taken the port since.
        let url =
            fs::read_to_string(self.path.join("server.url")).ok().filter(|_| self.is_claimed());
        url.map(|url| url.trim().to_owned()).or_else(|| self.node_url())
    }

    pub(crate) fn announce_server(&self, url: &str) -> io::Result<()> {
        write_private(&self.path.join("server.url"), url)
    }

    pub fn owner_token(&self) -> io::Result<Token> {
        fs::read_to_string(self.owner_token_file()).map(|text| Token::from(text.as_str()))
    }

    pub(crate) fn owner_token_file(&self) -> PathBuf {
        self.path.join("owner.token")
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.path.join("holdbay.db")
    }

    pub(crate) fn installation_file(&self) -> PathBuf {
        self.path.join("installation.json")
    }

    pub(crate) fn credentials(&self) -> PathBuf {
        self.path.join("credentials")
    }

    pub(crate) fn repo(&self, folder: &str) -> PathBuf {
        self.path.join("repos").join(folder)
    }

    pub(crate) fn mirror(&self, folder: &str) -> PathBuf {
        self.repo(folder).join("mirror.git")
    }

    pub(crate) fn task(&self, folder: &str, task: TaskId) -> PathBuf {
        self.repo(folder).join("tasks").join(format!("{task}.git"))
    }

    /// For the workspaces of checks. It is swept after each start.
    pub(crate) fn benches(&self) -> PathBuf {
        self.own_folder().join("check-workspaces")
    }

    /// For work in progress. It is emptied at each start.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.own_folder().join("tmp")
    }

    pub(crate) fn nodes_folder(&self) -> PathBuf {
        self.path.join("nodes")
    }

    pub(crate) fn of_node(&self, node: NodeId) -> Self {
        Self { path: self.path.clone(), node: Some(node) }
    }

    /// Where nobody else works: a node's folder, or all of it for a server that is alone.
    pub(crate) fn own_folder(&self) -> PathBuf {
        self.node
            .map_or_else(|| self.path.clone(), |node| self.nodes_folder().join(node.to_string()))
    }

    pub(crate) fn node_file(&self) -> PathBuf {
        self.own_folder().join("node.json")
    }

    /// Whether a process has [`Self::own_folder`] to itself.
    pub(crate) fn is_claimed(&self) -> bool {
        File::open(self.lock_file())
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn lock_file(&self) -> PathBuf {
        self.own_folder().join("server.lock")
    }

    /// Makes the folder private and takes it for this process alone.
    pub(crate) fn claim(&self) -> Result<ServerLock> {
        let lock = self.enter(File::try_lock)?;
        self.reset_for_start().map_err(|cause| self.unusable(&cause))?;
        Ok(lock)
    }

    /// Makes the folder private, and keeps out whatever would claim it, but not other nodes.
    pub(crate) fn share(&self) -> Result<ServerLock> {
        self.enter(File::try_lock_shared)
    }

    pub(crate) fn claim_own_folder(&self) -> Result<ServerLock> {
        let lock = self.make_folders().and_then(|()| self.lock(File::try_lock));
        let lock = lock.map_err(|cause| self.unusable(&cause))?;
        lock.ok_or_else(|| Error::internal("another node has this one's id"))
    }

    fn enter(&self, take: Take) -> Result<ServerLock> {
        let lock = self.make_private().and_then(|()| self.lock(take));
        let lock = lock.map_err(|cause| self.unusable(&cause))?.ok_or_else(|| {
            let at = self.server_url().map(|url| format!(", at {url}")).unwrap_or_default();
            Error::refused(format!("another server is already using {}{at}", self.path.display()))
                .with_hint(
                    "Use that one (`holdbay open`), stop it, or name another folder with --data.",
                )
        })?;
        self.make_folders().map_err(|cause| self.unusable(&cause))?;
        Ok(lock)
    }

    pub(crate) fn unusable(&self, cause: &io::Error) -> Error {
        Error::invalid(format!("cannot use {} as the data folder: {cause}", self.path.display()))
            .with_hint("Name a folder of your own with --data or HOLDBAY_DATA.")
    }

    pub(crate) fn make_private(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.path)?;
        // The sticky bit marks a folder like /tmp, which must not be closed to others.
        if fs::metadata(&self.path)?.permissions().mode() & 0o1000 != 0 {
            return Err(io::Error::other("it is shared with other users"));
        }
        fs::set_permissions(&self.path, Permissions::from_mode(0o700))
    }

    fn lock(&self, take: Take) -> io::Result<Option<ServerLock>> {
        // Over NFS, a shared lock needs a file that is open for reading.
        let file = File::options().read(true).append(true).create(true).open(self.lock_file())?;
        // A client holds the lock for an instant while it looks for a server.
        for _ in 0..10 {
            match take(&file) {
                Ok(()) => return Ok(Some(ServerLock { _file: file })),
                Err(TryLockError::WouldBlock) => {
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
                Err(TryLockError::Error(cause)) => return Err(cause),
            }
        }
        Ok(None)
    }

    fn make_folders(&self) -> io::Result<()> {
        let folders = [self.scratch(), self.credentials(), self.path.join("repos")];
        folders.iter().try_for_each(|it| DirBuilder::new().recursive(true).mode(0o700).create(it))
    }

    fn reset_for_start(&self) -> io::Result<()> {
        ignore_missing(fs::remove_file(self.path.join("server.url")))?;
        // Only our own leftovers: the folder may have had a `tmp` before it was ours.
        for entry in fs::read_dir(self.scratch())? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }
}

pub(crate) const SCRATCH_PREFIX: &str = "holdbay-";

/// Replaces a file in one step, durably, with mode 0600.
pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{text}")?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_path(folder)
}

pub(crate) fn sync_path(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub(crate) fn ignore_missing(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
