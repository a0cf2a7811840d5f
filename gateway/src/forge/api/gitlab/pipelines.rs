//! CI results, and our own status, which GitLab counts as one more job of a pipeline.

use std::collections::HashSet;

use gitlab::api::projects::pipelines::{PipelineJobs, Pipelines};
use gitlab::api::projects::repository::commits::{
    Commit, CommitStatusState, CommitStatuses, CreateCommitStatus,
};
use gitlab::api::projects::repository::files::File;
use http::StatusCode;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::client::Client;
use super::merge_requests::{self, MergeRequest};
use crate::forge::StatusOutcome;
use crate::forge::api::APPROVAL_STATUS;
use crate::forge::api::fault::{Outcome, OutcomeExt};
use crate::forge::api::retry::repeat;
use crate::forge::api::text::clip_bytes;
use crate::model::{CiResult, CiStatus, CommitId};

const LONGEST_STATUS: usize = 255;

#[derive(Clone, Deserialize)]
pub(super) struct Pipeline {
    id: u64,
    project_id: Option<u64>,
    sha: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
}

/// A pipeline's job, or a status that an outside service set.
#[derive(Deserialize)]
struct Job {
    id: u64,
    name: String,
    status: String,
    web_url: Option<String>,
    target_url: Option<String>,
}

/// With no pipeline to join, a status becomes a pipeline of its own, which has then succeeded.
/// So it waits for the real one, wherever one is to be expected.
pub(super) async fn set_status(
    client: &Client,
    number: i64,
    commit: CommitId,
    description: &str,
) -> Outcome<StatusOutcome> {
    let request = merge_requests::read(client, number).await?;
    let pipeline = pipeline_of(client, &request, commit).await?;
    if pipeline.is_none() && expects_pipeline(client, &request, commit).await? {
        return Ok(StatusOutcome::TooEarly);
    }

    let mut status = CreateCommitStatus::builder();
    status.state(CommitStatusState::Success).name(APPROVAL_STATUS);
    status.description(clip_bytes(description, LONGEST_STATUS));
    status.project(project_of(&request, pipeline.as_ref()));
    match &pipeline {
        Some(pipeline) => status.commit(&pipeline.sha).pipeline_id(pipeline.id),
        None => status.commit(commit.to_string()),
    };
    let reference = pipeline.as_ref().and_then(|pipeline| pipeline.reference.as_ref());
    status.ref_(reference.unwrap_or(&request.source_branch));

    let is_from_fork = request.source_project_id != Some(request.target_project_id);
    match repeat(|| client.ask::<IgnoredAny>(status.build())).await {
        Err(fault) if fault.says("Cannot transition status") => Ok(StatusOutcome::Set),
        // Another status is being written to the same pipeline.
        Err(fault) if fault.is(StatusCode::CONFLICT) => Ok(StatusOutcome::TooEarly),
        Err(fault) if fault.is_denial() && is_from_fork => Ok(StatusOutcome::NotAllowed),
        outcome => outcome.map(|_| StatusOutcome::Set),
    }
}

pub(super) async fn ci_results(
    client: &Client,
    number: i64,
    head: CommitId,
) -> Outcome<Vec<CiResult>> {
    let request = merge_requests::read(client, number).await?;
    let pipeline = pipeline_of(client, &request, head).await?;
    let project = project_of(&request, pipeline.as_ref());
    let mut jobs: Vec<Job> = Vec::new();
    if let Some(pipeline) = &pipeline {
        let endpoint = PipelineJobs::builder().project(project).pipeline(pipeline.id).build();
        jobs = client.list(endpoint).await?;
    }
    // Outside services show only here. So do the jobs again, but without their links.
    let endpoint = CommitStatuses::builder().project(project).commit(head.to_string()).build();
    let mut statuses: Vec<Job> = client.list(endpoint).await?;
    for list in [&mut jobs, &mut statuses] {
        list.sort_by_key(|job| std::cmp::Reverse(job.id));
    }

    let mut seen = HashSet::from([APPROVAL_STATUS.to_owned()]);
    let mut newest: Vec<Job> =
        jobs.into_iter().chain(statuses).filter(|job| seen.insert(job.name.clone())).collect();
    newest.sort_by_key(|job| job.id);
    let result = |job: Job| CiResult {
        status: ci_status(&job.status),
        url: client.location.link(job.web_url.or(job.target_url).as_deref()),
        name: job.name,
    };
    Ok(newest.into_iter().map(result).collect())
}

fn ci_status(status: &str) -> CiStatus {
    match status {
        "success" => CiStatus::Passed,
        "failed" => CiStatus::Failed,
        "canceled" | "canceling" | "skipped" | "manual" => CiStatus::Skipped,
        _ => CiStatus::Running,
    }
}

/// The pipeline that tests `commit`. The merge request's own can still be an earlier push's.
async fn pipeline_of(
    client: &Client,
    request: &MergeRequest,
    commit: CommitId,
) -> Outcome<Option<Pipeline>> {
    let sha = commit.to_string();
    if let Some(head) = &request.head_pipeline
        && (head.sha == sha || tests_merge_of(client, request, head, &sha).await?)
    {
        return Ok(Some(head.clone()));
    }
    let endpoint = Pipelines::builder().project(project_of(request, None)).sha(&sha).build();
    // A project with CI turned off refuses to list pipelines.
    let pipelines: Option<Vec<Pipeline>> = client.list(endpoint).await.unless_denied()?;
    Ok(pipelines.into_iter().flatten().max_by_key(|pipeline| pipeline.id))
}

/// A merged results pipeline runs on a trial merge of the branch into its target.
async fn tests_merge_of(
    client: &Client,
    request: &MergeRequest,
    pipeline: &Pipeline,
    sha: &str,
) -> Outcome<bool> {
    #[derive(Deserialize)]
    struct Merge {
        parent_ids: Vec<String>,
    }

    let is_trial =
        |name: &str| name.starts_with("refs/merge-requests/") && !name.ends_with("/head");
    if !pipeline.reference.as_deref().is_some_and(is_trial) {
        return Ok(false);
    }
    let project = project_of(request, Some(pipeline));
    let endpoint = Commit::builder().project(project).commit(&pipeline.sha).build();
    let merge: Option<Merge> = client.ask(endpoint).await.unless_denied()?;
    Ok(merge.is_some_and(|merge| merge.parent_ids.iter().any(|parent| parent == sha)))
}

/// A fork's pipelines run in the fork, unless a member of the target starts one there.
fn project_of(request: &MergeRequest, pipeline: Option<&Pipeline>) -> u64 {
    (pipeline.and_then(|pipeline| pipeline.project_id))
        .or(request.source_project_id)
        .unwrap_or(request.target_project_id)
}

async fn expects_pipeline(
    client: &Client,
    request: &MergeRequest,
    commit: CommitId,
) -> Outcome<bool> {
    let target = client.project(&client.location.path).await?;
    if target.only_allow_merge_if_pipeline_succeeds == Some(true) {
        return Ok(true);
    }
    if target.builds_access_level.as_deref() == Some("disabled") {
        return Ok(false);
    }
    let has_other_definition = target.ci_config_path.is_some_and(|path| !path.is_empty());
    if has_other_definition || target.auto_devops_enabled == Some(true) {
        return Ok(true);
    }
    let endpoint = File::builder()
        .project(project_of(request, None))
        .file_path(".gitlab-ci.yml")
        .ref_(commit.to_string())
        .build();
    match client.ask::<IgnoredAny>(endpoint).await {
        Err(fault) if fault.is(StatusCode::NOT_FOUND) => Ok(false),
        outcome => outcome.map(|_| true),
    }
}
