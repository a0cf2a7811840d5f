//! Collects the JUnit reports from a workspace in which the agent's code has run.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use holdbay_config::ReportPath;
use holdbay_reviewer::evidence::ReportFile;
use holdbay_sandbox::Workspace;

/// For all of a run's reports together.
const MOST_MEBIBYTES: u64 = 32;
const MOST_REPORTS: usize = 5000;
const MOST_ENTRIES_SEARCHED: usize = 500_000;

/// The error is a clause that may hold a name of the agent's.
pub(super) fn read(
    workspace: &Workspace,
    wanted: &[ReportPath],
) -> Result<Vec<ReportFile>, String> {
    let mut paths = BTreeSet::new();
    for report in wanted {
        paths.extend(if report.is_glob() {
            search(workspace, report)?
        } else {
            vec![report.stem().into()]
        });
    }
    let mut room = MOST_MEBIBYTES << 20;
    let read = |path: PathBuf| {
        let shown = path.display();
        let content = workspace.read(&path, room).map_err(|error| match error.kind() {
            ErrorKind::NotFound => format!("the report {shown} was not written"),
            ErrorKind::FileTooLarge => {
                format!("the report {shown} goes past the limit of {MOST_MEBIBYTES} MiB")
            }
            _ => format!("the report {shown} cannot be read: {error}"),
        })?;
        room -= content.len() as u64;
        Ok(ReportFile { path: path.as_os_str().as_bytes().to_vec(), content })
    };
    paths.into_iter().map(read).collect()
}

/// Starts from the project's root even for a deep glob, so that it passes through no link.
fn search(workspace: &Workspace, glob: &ReportPath) -> Result<Vec<PathBuf>, String> {
    let (mut found, mut folders, mut searched) = (Vec::new(), vec![PathBuf::new()], 0);
    while let Some(folder) = folders.pop() {
        for entry in workspace.project().join(&folder).read_dir().into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(glob.matches(&path).then_some(path));
            } else if path.starts_with(glob.stem()) || glob.stem().starts_with(&path) {
                folders.push(path);
            }
            searched += 1;
            if searched > MOST_ENTRIES_SEARCHED || found.len() > MOST_REPORTS {
                return Err(format!(
                    "{} covers too many files to search for reports",
                    glob.as_str()
                ));
            }
        }
    }
    if found.is_empty() {
        return Err(format!("no report that matches {} was written", glob.as_str()));
    }
    Ok(found)
}
