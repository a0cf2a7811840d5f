//! A change's size and conflicts, in words.

use holdbay_web::api::v1::{Change, Conflicts, Outlook};

use crate::output::{BAD, CAUTION, counted};

/// Rows for the overview, each with its label.
pub(super) fn rows(change: &Change, outlook: &Outlook) -> Vec<(&'static str, String)> {
    let size = outlook.size.as_ref().map(|size| {
        ("size", format!("{}, +{} -{}", counted(size.files, "file"), size.added, size.removed))
    });
    let behind = outlook.behind.map(|commits| ("behind", counted(commits, "commit")));
    let conflicts = outlook.conflicts.as_ref().map(|it| ("conflicts", in_full(change, it)));
    [size, behind, conflicts].into_iter().flatten().collect()
}

/// Names what a change conflicts with, for a list.
pub(crate) fn in_brief(change: &Change, conflicts: &Conflicts) -> String {
    let names: Vec<String> = found(change, conflicts).map(|(name, _)| name).collect();
    if names.is_empty() {
        return without_any(conflicts);
    }
    format!("{BAD}{}{BAD:#}", names.join(", "))
}

fn in_full(change: &Change, conflicts: &Conflicts) -> String {
    let mut lines: Vec<String> = found(change, conflicts)
        .map(|(name, paths)| format!("{BAD}with {name}{BAD:#} in {}", paths.join(", ")))
        .collect();
    if lines.is_empty() {
        return without_any(conflicts);
    }
    let is_complete = conflicts.target.complete && conflicts.changes.complete;
    lines.extend((!is_complete).then(|| "and perhaps more".to_owned()));
    lines.join("\n")
}

fn found<'a>(
    change: &Change,
    Conflicts { target, changes }: &'a Conflicts,
) -> impl Iterator<Item = (String, &'a Vec<String>)> {
    let target = (!target.found.is_empty()).then(|| (change.target.clone(), &target.found));
    let rivals = changes.found.iter().map(|rival| (format!("#{}", rival.id), &rival.paths));
    target.into_iter().chain(rivals)
}

fn without_any(Conflicts { target, changes }: &Conflicts) -> String {
    match [target.status.as_str(), changes.status.as_str()] {
        ["clean", "clean"] => "none".to_owned(),
        statuses if statuses.contains(&"pending") => "checking".to_owned(),
        _ => format!("{CAUTION}not known{CAUTION:#}"),
    }
}
