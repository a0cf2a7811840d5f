//! What a job is told. The token is in one variable, and so on no command line and in no file.

use std::collections::BTreeMap;

use holdbay_sandbox::DOOR_URL;
use holdbay_web::api::v1::CreatedTask;

use crate::commands::workspace_step::GATEWAY_ALIAS;
use crate::context::{SERVER_URL, TASK_TOKEN};

/// An argument that is just this becomes the prompt.
pub(super) const PROMPT_ARGUMENT: &str = "{prompt}";
const FOR_TERMINALS: &[&str] = &["TERM", "COLORTERM", "NO_COLOR"];
const RESUMING: &str = "This task was begun earlier. Start with `holdbay agent status`, which \
                        shows what was pushed and what has been said since.";
/// Over HTTPS most programs hide the door's refusal, and report some other failure.
const SANDBOXED: &str = "You are in a sandbox, whose proxy refuses every host that a person has \
                         not allowed. If a download that you need fails, name its host with \
                         `holdbay agent stuck`.";

/// All that git and `holdbay agent` need.
pub(super) fn for_gateway(token: &str) -> BTreeMap<String, String> {
    let helper = format!("credential.{DOOR_URL}.helper");
    let git_settings = [
        format!("url.{DOOR_URL}/.insteadOf={GATEWAY_ALIAS}/"),
        // An empty value drops the other helpers, which might store the token.
        format!("{helper}="),
        format!("{helper}=!f() {{ echo username=agent; echo password=${TASK_TOKEN}; }}; f"),
    ];
    // This is how `git -c` is passed down. It leaves `GIT_CONFIG_COUNT` free for the agent's use.
    let git_settings = git_settings.map(|setting| format!("'{setting}'")).join(" ");
    BTreeMap::from([
        (SERVER_URL.to_owned(), DOOR_URL.to_owned()),
        (TASK_TOKEN.to_owned(), token.to_owned()),
        ("HOLDBAY_MCP_URL".to_owned(), format!("{DOOR_URL}/mcp")),
        ("GIT_CONFIG_PARAMETERS".to_owned(), git_settings),
    ])
}

/// What the agent has beyond that.
pub(super) fn for_agent(prompt: &str, has_terminal: bool) -> BTreeMap<String, String> {
    let shared = FOR_TERMINALS.iter().filter(|_| has_terminal);
    let shared = shared.filter_map(|&name| Some((name.to_owned(), std::env::var(name).ok()?)));
    shared.chain([("HOLDBAY_PROMPT".to_owned(), prompt.to_owned())]).collect()
}

/// It never starts with a dash, which the agent's command would take for a flag.
pub(super) fn prompt(created: &CreatedTask, is_resumed: bool) -> String {
    let description = Some(&created.task.description).filter(|text| !text.is_empty());
    let task = description.map(|text| format!("Your task: {text}"));
    let parts =
        [task.as_deref(), is_resumed.then_some(RESUMING), Some(&created.prompt), Some(SANDBOXED)];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
