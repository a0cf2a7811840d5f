//! Fills in the `${…}` that need nothing of the host. Any other is left for a shell.

use std::collections::BTreeMap;

use crate::backend::inside;

pub(super) fn expand(text: &str, container_env: &BTreeMap<String, String>) -> String {
    let mut pieces = text.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('}');
        match known.and_then(|(name, rest)| Some([value_of(name, container_env)?, rest])) {
            Some(parts) => expanded.extend(parts),
            None => expanded.extend(["${", piece]),
        }
    }
    expanded
}

fn value_of<'a>(name: &'a str, container_env: &'a BTreeMap<String, String>) -> Option<&'a str> {
    match name {
        "containerWorkspaceFolder" => Some(inside::PROJECT),
        "containerWorkspaceFolderBasename" | "localWorkspaceFolderBasename" => {
            inside::PROJECT.rsplit('/').next()
        }
        "devcontainerId" => Some("holdbay"),
        _ => {
            let variable = name.strip_prefix("containerEnv:")?;
            let (variable, default) = variable.split_once(':').unwrap_or((variable, ""));
            Some(container_env.get(variable).map_or(default, String::as_str))
        }
    }
}
