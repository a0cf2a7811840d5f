//! Each operation of `/api/v1`, with the types that it takes and gives.

use holdbay_web::api::v1;
use schemars::JsonSchema;
use serde_json::{Map, Value};

use super::description::Operation;
use crate::routes::call::{Open, Role};

const VIEWERS: Open = Open::To(Role::Viewer);
const REVIEWERS: Open = Open::To(Role::Reviewer);
const ADMINS: Open = Open::To(Role::Admin);
const AGENTS: Open = Open::ToTasks;

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
struct Empty {}

pub(super) const TAGS: [(&str, &str); 7] = [
    ("changes", "What agents have pushed: reading it, discussing it and deciding on it."),
    ("repos", "Repositories on a forge."),
    ("tasks", "Pieces of work, each with a token for one agent."),
    ("people", "The team."),
    ("account", "The caller's own tokens, sessions and identity."),
    ("server", "The audit log, and the installation as a whole."),
    ("agent", "What an agent does with its task's token."),
];

pub(super) fn tag(path: &str) -> &str {
    match path.split('/').nth(1).unwrap() {
        "preview" => "changes",
        "me" | "identity" | "tokens" | "sign-in-links" | "sessions" => "account",
        first if TAGS.iter().any(|(name, _)| *name == first) => first,
        _ => "server",
    }
}

pub(super) fn all() -> Vec<Operation> {
    let groups = [changes, decisions, comments, repos, tasks, people, account, server, agent];
    groups.into_iter().flat_map(|group| group()).collect()
}

fn changes() -> Vec<Operation> {
    vec![
        Operation::new("GET /changes", "listChanges", "List the open changes, or all")
            .query::<v1::Which>()
            .gives::<v1::Changes>(),
        Operation::new("GET /changes/{id}", "getChange", "Show a change in detail")
            .gives::<v1::ChangeDetail>(),
        Operation::new(
            "GET /changes/{id}/diff",
            "getDiff",
            "Get a revision's patch, with secrets masked",
        )
        .query::<v1::ScopeQuery>()
        .gives::<v1::Diff>(),
        Operation::new(
            "GET /changes/{id}/viewed",
            "getViewed",
            "List the files that you have viewed",
        )
        .open(REVIEWERS)
        .gives::<v1::Viewed>(),
        Operation::new("POST /changes/{id}/viewed", "setViewed", "Mark a file as viewed, or not")
            .takes::<v1::SetViewed>()
            .gives::<v1::SetViewed>(),
        Operation::new(
            "POST /changes/{id}/reveal",
            "revealSecret",
            "Reveal a secret, which is logged",
        )
        .takes::<v1::Reveal>()
        .gives::<v1::Revealed>(),
        Operation::new(
            "GET /changes/{id}/revisions/{number}/transcript",
            "getTranscript",
            "Read what the model was asked, and said",
        )
        .gives::<v1::Transcript>(),
        Operation::new(
            "GET /changes/{id}/revisions/{number}/checks/{check}/log",
            "getCheckLog",
            "Read what a check's commands printed",
        )
        .gives::<v1::CheckLog>(),
    ]
}

fn decisions() -> Vec<Operation> {
    vec![
        Operation::new(
            "POST /changes/{id}/approve",
            "approveChange",
            "Approve the newest revision",
        )
        .takes::<v1::Approve>()
        .gives::<v1::ChangeDetail>(),
        Operation::new(
            "POST /changes/{id}/promote",
            "promoteChange",
            "Publish an approved commit, and wait for that",
        )
        .takes::<v1::Promote>()
        .gives::<v1::Promotion>(),
        Operation::new(
            "POST /changes/{id}/request-changes",
            "requestChanges",
            "Send it back to its agent",
        )
        .takes::<v1::RequestChanges>()
        .gives::<v1::ChangeDetail>(),
        Operation::new(
            "POST /changes/{id}/send-finding",
            "sendFinding",
            "Ask the agent to fix a finding",
        )
        .takes::<v1::SendFinding>()
        .gives::<v1::ChangeDetail>(),
        Operation::new(
            "POST /changes/{id}/forward",
            "forwardComments",
            "Pass the forge's comments on to the agent",
        )
        .takes::<v1::Forward>()
        .gives::<v1::ChangeDetail>(),
        Operation::new(
            "POST /changes/{id}/waive",
            "waiveFinding",
            "Accept a finding, with a reason",
        )
        .takes::<v1::Waive>()
        .gives::<v1::ChangeDetail>(),
        Operation::new(
            "POST /changes/{id}/override",
            "overrideCheck",
            "Do without a required check",
        )
        .takes::<v1::Override>()
        .gives::<v1::ChangeDetail>(),
        Operation::new("POST /changes/{id}/recheck", "recheckChange", "Run the checks again")
            .takes::<v1::Recheck>()
            .gives::<v1::ChangeDetail>(),
        Operation::new("POST /changes/{id}/close", "closeChange", "Close a change")
            .takes::<v1::Close>()
            .gives::<v1::ChangeDetail>(),
        Operation::new("POST /changes/{id}/reopen", "reopenChange", "Reopen a change")
            .gives::<v1::ChangeDetail>(),
    ]
}

fn comments() -> Vec<Operation> {
    vec![
        Operation::new(
            "GET /changes/{id}/threads",
            "listThreads",
            "List the threads, with your own drafts",
        )
        .gives::<v1::Threads>(),
        Operation::new(
            "POST /changes/{id}/threads",
            "createThread",
            "Comment on a change, a file or lines",
        )
        .takes::<v1::NewThread>()
        .gives::<v1::Thread>(),
        Operation::new(
            "POST /changes/{id}/threads/{thread}/reply",
            "replyInThread",
            "Reply in a thread",
        )
        .takes::<v1::NewReply>()
        .gives::<v1::Thread>(),
        Operation::new(
            "POST /changes/{id}/threads/{thread}/resolve",
            "resolveThread",
            "Resolve a thread",
        )
        .gives::<v1::Thread>(),
        Operation::new(
            "POST /changes/{id}/threads/{thread}/reopen",
            "reopenThread",
            "Reopen a thread",
        )
        .gives::<v1::Thread>(),
        Operation::new("PATCH /changes/{id}/drafts/{comment}", "editDraft", "Edit a draft")
            .takes::<v1::Markdown>()
            .gives::<v1::Threads>(),
        Operation::new("DELETE /changes/{id}/drafts/{comment}", "deleteDraft", "Delete a draft")
            .gives::<v1::Threads>(),
        Operation::new("POST /changes/{id}/send-drafts", "sendDrafts", "Send your drafts")
            .gives::<v1::Threads>(),
        Operation::new("POST /preview", "previewMarkdown", "Render a comment's Markdown")
            .takes::<v1::Markdown>()
            .gives::<v1::Preview>(),
    ]
}

fn repos() -> Vec<Operation> {
    vec![
        Operation::new("GET /repos", "listRepos", "List the repos").gives::<v1::Repos>(),
        Operation::new(
            "POST /repos",
            "addRepo",
            "Add a repo, with its progress if lines are accepted",
        )
        .open(ADMINS)
        .takes::<v1::NewRepo>()
        .gives::<v1::Repo>()
        .gives_as::<v1::AddStep>(v1::JSON_LINES),
        Operation::new("PATCH /repos/{name}", "changeRepo", "Change a repo's settings")
            .open(ADMINS)
            .takes::<v1::RepoChange>()
            .gives::<v1::Repo>(),
        Operation::new("DELETE /repos/{name}", "removeRepo", "Remove a repo")
            .open(ADMINS)
            .query::<v1::Removal>()
            .gives::<v1::Repo>(),
        Operation::new("POST /repos/{name}/sync", "syncRepo", "Read the forge now")
            .gives::<v1::Repo>(),
        Operation::new("POST /repos/{name}/webhook", "createWebhook", "Set up the forge's webhook")
            .open(ADMINS)
            .takes::<v1::NewWebhook>()
            .gives::<v1::Webhook>(),
    ]
}

fn tasks() -> Vec<Operation> {
    vec![
        Operation::new("GET /tasks", "listTasks", "List the tasks").gives::<v1::Tasks>(),
        Operation::new("POST /tasks", "createTask", "Make a task and its token")
            .takes::<v1::NewTask>()
            .gives::<v1::CreatedTask>(),
        Operation::new("GET /tasks/{id}", "getTask", "Show a task, with its changes")
            .gives::<v1::TaskDetail>(),
        Operation::new("POST /tasks/{id}/answer", "answerTask", "Answer a task that is stuck")
            .takes::<v1::AnswerTask>()
            .gives::<v1::Task>(),
        Operation::new("POST /tasks/{id}/renew", "renewTask", "Give its token more time")
            .takes::<v1::RenewTask>()
            .gives::<v1::Task>(),
        Operation::new("POST /tasks/{id}/revoke", "revokeTask", "End its token for good")
            .gives::<v1::Task>(),
        Operation::new(
            "POST /tasks/{id}/end-run",
            "endRun",
            "Revoke the token of a run that is over",
        )
        .takes::<v1::EndRun>()
        .gives::<v1::TaskDetail>(),
        Operation::new("POST /tasks/{id}/resume", "resumeTask", "Give it a new token")
            .takes::<v1::RenewTask>()
            .gives::<v1::CreatedTask>(),
        Operation::new("GET /tasks/{id}/access", "getAccess", "Show what it may reach")
            .gives::<v1::Access>(),
        Operation::new("POST /tasks/{id}/access", "widenAccess", "Let it reach more")
            .takes::<v1::MoreAccess>()
            .gives::<v1::Access>(),
        Operation::new("GET /tasks/{id}/exposure", "getExposure", "Show what it had from outside")
            .gives::<v1::Exposure>(),
        Operation::new("POST /tasks/{id}/exposure", "reportExposure", "Record what a sandbox saw")
            .takes::<v1::Observation>()
            .gives::<Empty>(),
    ]
}

fn people() -> Vec<Operation> {
    vec![
        Operation::new("GET /people", "listPeople", "List the team")
            .open(ADMINS)
            .gives::<v1::People>(),
        Operation::new("POST /people", "invitePerson", "Invite a person")
            .open(ADMINS)
            .takes::<v1::NewPerson>()
            .gives::<v1::Invitation>(),
        Operation::new("PATCH /people/{name}", "changePerson", "Change a role or an address")
            .open(ADMINS)
            .takes::<v1::PersonChange>()
            .gives::<v1::Person>(),
        Operation::new("DELETE /people/{name}", "removePerson", "Remove a person")
            .open(ADMINS)
            .gives::<v1::Person>(),
        Operation::new(
            "POST /people/{name}/invitation",
            "inviteAgain",
            "Make a new link for a person",
        )
        .open(ADMINS)
        .takes::<v1::NewInvitation>()
        .gives::<v1::Invitation>(),
        Operation::new("DELETE /people/{name}/invitation", "revokeInvitation", "End that link")
            .open(ADMINS)
            .gives::<v1::Person>(),
        Operation::new("POST /people/{name}/reset", "resetPerson", "End all of a person's ways in")
            .open(ADMINS)
            .gives::<v1::Person>(),
    ]
}

fn account() -> Vec<Operation> {
    vec![
        Operation::new("GET /me", "getMe", "Show whose token this is").gives::<v1::Me>(),
        Operation::new("GET /identity", "getIdentity", "Show what you sign off with")
            .gives::<v1::Identity>(),
        Operation::new("POST /identity", "setIdentity", "Set what you sign off with")
            .takes::<v1::Identity>()
            .gives::<v1::Identity>(),
        Operation::new("GET /tokens", "listTokens", "List your tokens")
            .gives::<v1::PersonalTokens>(),
        Operation::new("POST /tokens", "createToken", "Make a personal token")
            .open(VIEWERS)
            .takes::<v1::NewToken>()
            .gives::<v1::CreatedToken>(),
        Operation::new("DELETE /tokens/{name}", "revokeToken", "Revoke one of your tokens")
            .open(VIEWERS)
            .gives::<v1::PersonalToken>(),
        Operation::new(
            "POST /sign-in-links",
            "createSignInLink",
            "Make a link that signs one browser in",
        )
        .open(VIEWERS)
        .gives::<v1::SignInLink>(),
        Operation::new("DELETE /sessions", "endSessions", "End your sessions and unused links")
            .open(VIEWERS)
            .gives::<v1::Me>(),
    ]
}

fn server() -> Vec<Operation> {
    vec![
        Operation::new(
            "GET /events",
            "listEvents",
            "Read the newest of the audit log, oldest first",
        )
        .query::<v1::WhichEvents>()
        .gives::<v1::Events>(),
        Operation::new(
            "GET /events/export/{format}",
            "exportEvents",
            "Export every event that passes the filters, with no `limit`",
        )
        .query::<v1::WhichEvents>()
        .gives_as::<v1::Event>(v1::JSON_LINES)
        .gives_as::<String>("text/csv"),
        Operation::new("POST /notices/test", "testNotices", "Send a test notice")
            .open(ADMINS)
            .takes::<v1::TestNotice>()
            .gives::<v1::Deliveries>(),
        Operation::new("POST /prune", "prune", "Apply retention now, or list what it would remove")
            .open(ADMINS)
            .takes::<v1::Prune>()
            .gives::<v1::Pruned>(),
        Operation::new("GET /openapi.json", "getDescription", "Get this description")
            .open(Open::ToAll)
            .gives::<Map<String, Value>>(),
    ]
}

fn agent() -> Vec<Operation> {
    vec![
        Operation::new(
            "GET /agent/status",
            "getAgentStatus",
            "Show the task, its changes and what to do next",
        )
        .open(AGENTS)
        .gives::<v1::AgentStatus>(),
        Operation::new("GET /agent/issue", "getAgentIssue", "Read the task's issue")
            .open(AGENTS)
            .gives::<v1::Issue>(),
        Operation::new("GET /agent/wait", "waitAsAgent", "Wait until it is the agent's turn")
            .open(AGENTS)
            .query::<v1::Patience>()
            .gives::<v1::Wake>(),
        Operation::new(
            "GET /agent/log",
            "getAgentLog",
            "Read a check's log of the newest revision",
        )
        .open(AGENTS)
        .query::<v1::AgentsCheck>()
        .gives::<v1::CheckLog>(),
        Operation::new("POST /agent/reply", "replyAsAgent", "Reply in a thread")
            .open(AGENTS)
            .takes::<v1::AgentReply>()
            .gives::<v1::Receipt>(),
        Operation::new("POST /agent/summary", "setAgentSummary", "Give an account of a change")
            .open(AGENTS)
            .takes::<v1::AgentMessage>()
            .gives::<v1::Receipt>(),
        Operation::new("POST /agent/stuck", "reportStuck", "Ask for a person")
            .open(AGENTS)
            .takes::<v1::AgentMessage>()
            .gives::<v1::Receipt>(),
    ]
}
