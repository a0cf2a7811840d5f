//! Which keys of a `devcontainer.json` are used, which are passed over, and why the rest are refused.

use serde_json::{Map, Value};

/// In the order in which they run.
pub(super) const LIFECYCLE: &[&str] =
    &["onCreateCommand", "updateContentCommand", "postCreateCommand", "postStartCommand"];

const USED: &[&str] = &[
    "image",
    "build.dockerfile",
    "build.context",
    "build.args",
    "build.target",
    "dockerFile",
    "context",
    "features",
    "overrideFeatureInstallOrder",
    "containerEnv",
    "remoteEnv",
    "containerUser",
    "remoteUser",
];

/// These are for an editor, or concern what Holdbay does in its own way.
const IGNORED: &[&str] = &[
    "$schema",
    "name",
    "customizations",
    "extensions",
    "settings",
    "secrets",
    "forwardPorts",
    "portsAttributes",
    "otherPortsAttributes",
    "postAttachCommand",
    "waitFor",
    "userEnvProbe",
    "shutdownAction",
    "hostRequirements",
    "overrideCommand",
    "updateRemoteUserUID",
    "workspaceFolder",
    "init",
    "build.cacheFrom",
];

const REFUSED: &[(&[&str], &str)] = &[
    (&["initializeCommand"], "runs on the host"),
    (&["mounts", "workspaceMount"], "mounts from the host"),
    (&["runArgs", "build.options"], "passes options to the engine, which could do anything"),
    (&["privileged", "capAdd", "securityOpt"], "weakens the isolation"),
    (&["appPort"], "opens a port on the host"),
    (
        &["dockerComposeFile", "service", "runServices"],
        "needs Compose, which can mount from the host",
    ),
];

const HOST_VARIABLES: &[&str] = &["${localEnv:", "${env:", "${localWorkspaceFolder}"];
/// These go to the devcontainer CLI, which would fill in variables from the host.
const WITHOUT_VARIABLES: &[&str] =
    &["image", "features", "overrideFeatureInstallOrder", "containerUser", "remoteUser"];

/// Gives the keys under `build` names of their own, such as `build.args`.
pub(super) fn flatten(file: Map<String, Value>) -> Map<String, Value> {
    let spread = |(key, value)| match value {
        Value::Object(build) if key == "build" => {
            build.into_iter().map(|(key, value)| (format!("build.{key}"), value)).collect()
        }
        value => vec![(key, value)],
    };
    file.into_iter().flat_map(spread).collect()
}

/// Why a key cannot be accepted, in words that follow its name.
pub(super) fn objection(key: &str, value: &Value) -> Option<String> {
    if IGNORED.contains(&key) {
        return None;
    }
    if let Some((_, why)) = REFUSED.iter().find(|(keys, _)| keys.contains(&key)) {
        return (!asks_for_nothing(value)).then(|| (*why).to_owned());
    }
    if key == "build" {
        return Some("must be an object".to_owned());
    }
    if !USED.contains(&key) && !LIFECYCLE.contains(&key) {
        return Some("is not a key that Holdbay knows to be safe".to_owned());
    }
    let text = value.to_string();
    let variable_at = |start: usize| text[start..].split_inclusive('}').next().unwrap_or_default();
    if let Some(start) = HOST_VARIABLES.iter().find_map(|it| text.find(it)) {
        return Some(format!("takes {} from the host", variable_at(start)));
    }
    let start = text.find("${").filter(|_| WITHOUT_VARIABLES.contains(&key))?;
    Some(format!("cannot hold a variable, such as {}", variable_at(start)))
}

fn asks_for_nothing(value: &Value) -> bool {
    value.is_null()
        || *value == false
        || *value == ""
        || value.as_array().is_some_and(Vec::is_empty)
}
