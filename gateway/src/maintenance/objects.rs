//! Whether a bare repository's own objects are intact, and its refs have all that they need.
//!
//! This is `git fsck` in parts. As a whole it would read the mirror again for each task, and find
//! fault with how the forge's old commits are written, which is no damage and cannot be mended.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::{ErrorCode, Oid, Repository};
use walkdir::WalkDir;

use super::archive::sha256_of;
use super::copy_git::pack_indexes;
use crate::git::{Git, GitProgram};
use crate::model::CommitId;
use crate::{Result, blocking};

const TIME_LIMIT: Duration = Duration::from_hours(4);
/// One damaged pack can draw a complaint for each object in it.
const LINES_QUOTED: usize = 3;

/// What is wrong with the repository. The history of `sound` is not walked.
pub(super) async fn problems(
    git: &GitProgram,
    repository: &Path,
    sound: Option<CommitId>,
) -> Result<Vec<String>> {
    let path = repository.to_owned();
    let mut problems = blocking(move || Ok(damaged_loose_objects(&path))).await?;
    for index in pack_indexes(&repository.join("objects/pack"))? {
        let verify = git.isolated(repository).args(["verify-pack"]).args([&index]);
        // A repack may have replaced it meanwhile.
        if let Some(words) = complaint(verify).await?
            && index.exists()
        {
            let pack = index.with_extension("pack");
            problems.push(format!("{} is damaged: {words}", pack.display()));
        }
    }
    let walk = git
        .isolated(repository)
        .env("GIT_REF_PARANOIA", "1")
        .args(["rev-list", "--objects", "--quiet", "--all"])
        .args(sound.map(|commit| format!("^{commit}")));
    if let Some(words) = complaint(walk).await? {
        problems.push(format!("{} is not whole: {words}", repository.display()));
    }
    Ok(problems)
}

/// The LFS objects whose content is not what their names say.
pub(super) fn damaged_lfs_objects(repository: &Path) -> Vec<PathBuf> {
    let is_intact = |file: &Path| {
        let digest = File::open(file).and_then(sha256_of);
        digest.is_ok_and(|digest| file.ends_with(hex::encode(digest)))
    };
    files_in(&repository.join("lfs/objects"), 3).filter(|file| !is_intact(file)).collect()
}

fn damaged_loose_objects(path: &Path) -> Vec<String> {
    let read_all = || -> Result<_, git2::Error> {
        let repository = Repository::open_bare(path)?;
        let objects = repository.odb()?;
        // libgit2 compares each object that it reads with its id.
        let problem = |file: PathBuf| {
            let error = objects.read(id_of(&file)?).err()?;
            let is_packed_since = error.code() == ErrorCode::NotFound && !file.exists();
            (!is_packed_since)
                .then(|| format!("{} is damaged: {}", file.display(), error.message()))
        };
        Ok(files_in(&path.join("objects"), 2).filter_map(problem).collect())
    };
    read_all()
        .unwrap_or_else(|it| vec![format!("cannot open {}: {}", path.display(), it.message())])
}

fn id_of(loose: &Path) -> Option<Oid> {
    let (start, rest) = (loose.parent()?.file_name()?.to_str()?, loose.file_name()?.to_str()?);
    format!("{start}{rest}").parse::<CommitId>().ok().map(|id| id.0)
}

fn files_in(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).min_depth(depth).max_depth(depth).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

async fn complaint(git: Git) -> Result<Option<String>> {
    let output = git.run(TIME_LIMIT).await?;
    let words: Vec<_> = output.stderr.lines().take(LINES_QUOTED).collect();
    Ok((!output.succeeded).then(|| words.join("; ")))
}
