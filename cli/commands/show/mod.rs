//! `holdbay show`

mod agent;
mod evidence;
pub(super) mod exposure;
mod model;
pub(super) mod outlook;
mod threads;

pub(super) use agent::{has_replied, out_of_reach, why_stuck};

use holdbay_config::CheckName;
use holdbay_gateway::model::Wording;
use holdbay_web::api::v1::{ChangeDetail, Check, CheckLog, Finding, Proposal, TestChange, Threads};

use super::log::event_row;
use crate::context::Context;
use crate::error::Result;
use crate::output::{BAD, FAINT, STRONG, coloured, indented};
use crate::table::columns;

/// Show a change: its findings, its checks, its threads, what stops it, and its timeline
#[derive(clap::Args)]
pub(crate) struct Show {
    /// The change's number
    id: i64,
    /// Print all that was said in the model's review instead
    #[arg(long)]
    transcript: bool,
    /// Print what a check's commands wrote in their sandbox instead
    #[arg(long, value_name = "CHECK", conflicts_with = "transcript")]
    log: Option<CheckName>,
}

impl Show {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let detail = client.change(self.id)?;
        let (id, revision) = (self.id, detail.change.summary.revision);
        if let Some(check) = self.log {
            let route = format!("changes/{id}/revisions/{revision}/checks/{check}/log");
            return context.show(&client.get::<CheckLog>(&route)?, |log| log.text.clone());
        }
        if self.transcript {
            let transcript =
                client.get(&format!("changes/{id}/revisions/{revision}/transcript"))?;
            return context.show(&transcript, model::transcript);
        }
        let threads = client.get(&format!("changes/{}/threads", self.id))?;
        context.show(&Shown { detail, threads }, |shown| describe(shown, client.origin()))
    }
}

#[derive(serde::Serialize)]
struct Shown {
    #[serde(flatten)]
    detail: ChangeDetail,
    #[serde(flatten)]
    threads: Threads,
}

fn describe(Shown { detail, threads }: &Shown, origin: &str) -> String {
    let change = &detail.change;
    let (id, title) = (change.summary.id, &change.summary.title);
    let sections = [
        (format!("Change {id}: {title}"), overview(detail, origin)),
        ("Stuck".to_owned(), change.summary.stuck.as_ref().map(why_stuck).unwrap_or_default()),
        ("Task".to_owned(), detail.description.clone()),
        ("The agent's summary, not verified".to_owned(), agent::summary(detail)),
        ("Findings".to_owned(), columns(change.findings.iter().map(finding_row))),
        ("Test evidence".to_owned(), evidence::view(detail)),
        ("Tests".to_owned(), columns(detail.tests.iter().map(test_row))),
        ("The model's view".to_owned(), model::view(detail)),
        ("Checks".to_owned(), columns(change.checks.iter().map(|check| check_row(id, check)))),
        ("Exposure".to_owned(), exposure::view(&detail.exposure)),
        ("Threads".to_owned(), threads::view(&threads.threads)),
        ("Before promotion".to_owned(), obstacles(detail).join("\n")),
        ("Pull request".to_owned(), pull_request(detail)),
        ("Comments on the forge".to_owned(), forge_comments(detail)),
        ("Timeline".to_owned(), columns(detail.timeline.iter().map(event_row))),
    ];
    under_headings(&sections).chain(next_step(detail)).collect::<Vec<_>>().join("\n")
}

/// Each of the sections that has a body.
pub(super) fn under_headings(sections: &[(String, String)]) -> impl Iterator<Item = String> {
    let sections = sections.iter().filter(|(_, body)| !body.is_empty());
    sections
        .map(|(heading, body)| format!("{STRONG}{heading}{STRONG:#}\n  {}\n", indented(body, 2)))
}

fn overview(detail: &ChangeDetail, origin: &str) -> String {
    let change = &detail.change.summary;
    let identity =
        if detail.acts_as == "bot" { "as the bot" } else { "as the owner, not as a bot" };
    let rows = [
        ("state", coloured(&change.state)),
        ("task", format!("{}/{} ({})", change.repo, change.task, change.task_id)),
        ("branch", format!("{}, for {}", change.branch, change.target)),
        ("revision", format!("{}, at {}", change.revision, change.commit)),
        ("goes to", format!("{}{}, {identity}", detail.forge_branch, detail.way.remarks)),
        ("page", format!("{origin}/changes/{}", change.id)),
    ];
    let rows = rows.into_iter().chain(outlook::rows(change, &detail.outlook));
    columns(rows.map(|(label, value)| [format!("{FAINT}{label}{FAINT:#}"), value]))
}

fn test_row(TestChange { name, fate, path, line }: &TestChange) -> [String; 3] {
    [fate.clone(), name.clone(), format!("{FAINT}{path}:{line}{FAINT:#}")]
}

/// The one that is open, or else the one that promotion would open.
fn pull_request(detail: &ChangeDetail) -> String {
    let Some(found) = &detail.pull_request else {
        let is_due = detail.opens_pull_request && detail.change.summary.state != "merged";
        return if is_due { proposal(&detail.proposal) } else { String::new() };
    };
    let draft = if found.draft && found.state == "open" { " (draft)" } else { "" };
    let heading = format!("#{} is {}{draft}: {}", found.number, coloured(&found.state), found.url);
    let ci = found.ci.iter().map(|result| {
        [coloured(&result.status), result.name.clone(), result.url.clone().unwrap_or_default()]
    });
    let trouble = found.error.as_ref().map(|error| format!("{BAD}error:{BAD:#} {error}"));
    let change = &detail.change.summary;
    let is_behind = detail.promotion.as_ref().is_none_or(|promotion| promotion.url.is_none())
        && !["merged", "closed"].contains(&change.state.as_str());
    let next = is_behind.then(|| {
        let (revision, proposal) = (change.revision, proposal(&detail.proposal));
        format!("It does not have revision {revision}, which would be proposed as:\n{proposal}")
    });
    let parts = [heading, columns(ci), trouble.unwrap_or_default(), next.unwrap_or_default()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

pub(super) fn proposal(Proposal { title, description }: &Proposal) -> String {
    let lines: String = description.lines().flat_map(|line| ["\n| ", line]).collect();
    let wording = Wording { title: title.clone(), description: description.clone() };
    let caveat = wording.caveat().map(|caveat| format!("\n{FAINT}{caveat}{FAINT:#}"));
    format!("{STRONG}{title}{STRONG:#}{lines}{}", caveat.unwrap_or_default())
}

fn forge_comments(detail: &ChangeDetail) -> String {
    let comments = detail.pull_request.iter().flat_map(|found| &found.comments);
    let rows = comments.clone().map(|comment| {
        let line = comment.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = comment.path.as_ref().map(|path| format!(" at {path}{line}"));
        let passed = comment.forwarded_by.as_ref().map(|person| format!(", passed on by {person}"));
        let about = format!("{}{}", place.unwrap_or_default(), passed.unwrap_or_default());
        let body: String = comment.body.lines().flat_map(|line| ["\n| ", line]).collect();
        [comment.id.to_string(), format!("{STRONG}{}{STRONG:#}{about}{body}", comment.author)]
    });
    let text = columns(rows);
    if comments.clone().all(|comment| comment.forwarded_by.is_some()) {
        return text;
    }
    let id = detail.change.summary.id;
    format!("{text}\nThe agent sees only those that you pass on: holdbay forward {id} NUMBER…")
}

fn finding_row(finding: &Finding) -> [String; 3] {
    let place = match (&finding.path, finding.line) {
        (Some(path), Some(line)) => format!("{path}:{line}"),
        (Some(path), None) => path.clone(),
        (None, _) => {
            finding.commit.as_ref().map_or("the change".into(), |it| format!("commit {it:.7}"))
        }
    };
    let (weight, remark) = match &finding.waiver {
        Some(waiver) => ("waived", format!("{}: {}", waiver.person, waiver.reason)),
        None => (finding.severity.as_str(), finding.advice.clone()),
    };
    let is_quoted = finding.check == "model" || finding.category == "external";
    let author = if is_quoted { format!("({}) ", finding.check) } else { String::new() };
    let message = &finding.message;
    let text = format!("{STRONG}{place}{STRONG:#}  {author}{message}\n{FAINT}{remark}{FAINT:#}");
    [coloured(weight), finding.fingerprint.clone(), text]
}

fn check_row(
    change: i64,
    Check { name, status, detail, has_log, overridden, .. }: &Check,
) -> [String; 3] {
    let mut lines = vec![detail.clone()];
    lines.extend(overridden.iter().map(|it| format!("overridden by {}: {}", it.person, it.reason)));
    if *has_log {
        lines.push(format!("{FAINT}holdbay show {change} --log {name}{FAINT:#}"));
    }
    [name.clone(), coloured(status), lines.join("\n")]
}

fn obstacles(detail: &ChangeDetail) -> Vec<String> {
    let change = &detail.change;
    if ["merged", "closed", "promoted"].contains(&change.summary.state.as_str()) {
        return Vec::new();
    }
    let blockers = change.summary.blockers.iter().map(|blocker| blocker.message.clone());
    let ci = change
        .ci_paths
        .iter()
        .map(|path| format!("{path} is a CI definition, and needs --acknowledge-ci"));
    let failure = detail.promotion.iter().filter_map(|promotion| promotion.error.as_ref());
    let failure = failure.map(|error| format!("the last promotion failed: {error}"));
    let all = blockers.chain(ci).chain(shared_commits_notes(detail)).chain(failure);
    all.map(|text| format!("- {}", indented(&text, 2))).collect()
}

pub(super) fn shared_commits_notes(detail: &ChangeDetail) -> impl Iterator<Item = String> {
    detail.shared_commits.iter().map(|shared| {
        let commits: Vec<String> =
            shared.commits.iter().map(|commit| format!("{commit:.7}")).collect();
        let (commits, other) = (commits.join(", "), shared.change);
        format!("this also publishes commits of change {other}, which is not approved: {commits}")
    })
}

fn next_step(detail: &ChangeDetail) -> Option<String> {
    let change = &detail.change.summary;
    let id = change.id;
    let only_lacks_approval = change.blockers.iter().all(|blocker| blocker.kind == "not-approved");
    let step = match change.state.as_str() {
        _ if change.stuck.is_some() => {
            Some(format!("Answer the agent with: holdbay request-changes {id} -m TEXT"))
        }
        _ if has_replied(change) => Some(format!(
            "The agent has replied, and has not pushed. Approve it as it is, or: holdbay \
             request-changes {id} -m TEXT"
        )),
        "needs-work" => {
            out_of_reach(detail).map(|why| format!("It is the agent's turn, but {why}"))
        }
        "ready" | "reviewing" if only_lacks_approval => Some(format!(
            "Read it with `holdbay diff {id}`, then: holdbay promote {id} --approve {:.12}",
            change.commit
        )),
        "approved" => Some(match &change.promotion_retry_until {
            Some(until) => format!(
                "Holdbay tries again by itself until {until}, unless you request changes or \
                 close the change. Try now with: holdbay promote {id}"
            ),
            None => format!("Publish it with: holdbay promote {id}"),
        }),
        "promoted" if change.ci_failed => {
            Some(format!("CI has failed. Tell the agent why: holdbay request-changes {id} -m TEXT"))
        }
        "merged" | "closed" => return None,
        _ => None,
    };
    let caveats =
        detail.change.checks.iter().filter_map(|Check { name, status, required, .. }| match status
            .as_str()
        {
            "running" if !required => Some(format!(
                "The {name} check may still add findings. Promotion does not wait for it."
            )),
            "failed" => {
                Some(format!("Run the {name} check again with: holdbay recheck {id} {name}"))
            }
            _ => None,
        });
    caveats.chain(step).reduce(|lines, line| format!("{lines}\n{line}"))
}
