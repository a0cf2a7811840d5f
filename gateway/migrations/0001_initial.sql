-- Written for SQLite and PostgreSQL alike: only BIGINT and TEXT, times in milliseconds
-- since 1970. The store fills in each database's words for a generated key.

-- One row. The data folder's `installation.json` has the same id.
CREATE TABLE installation (id TEXT PRIMARY KEY);

-- Each time that the data came out of a backup, and so may know less than the forge does.
CREATE TABLE restores (restored_at BIGINT NOT NULL);

-- A row is never deleted, so a name is never given out again. `issuer` and `subject` are the
-- person's account at an OpenID Connect provider.
CREATE TABLE people (
    id {generated key},
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    is_owner BIGINT NOT NULL,
    email TEXT,
    issuer TEXT,
    subject TEXT,
    git_identity TEXT,
    joined_at BIGINT,
    removed_at BIGINT,
    UNIQUE (issuer, subject)
);
CREATE UNIQUE INDEX one_person_per_email ON people (email) WHERE removed_at IS NULL;

-- The owner's token, personal tokens, sign-in links, invitations and sessions. A session also has
-- its browser key, a personal token its name, and an invitation the admin who issued it.
CREATE TABLE access_tokens (
    token_hash TEXT PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key_hash TEXT,
    name TEXT,
    issued_by BIGINT REFERENCES people (id),
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    last_used_at BIGINT,
    UNIQUE (person_id, name)
);

CREATE TABLE repos (
    id {generated key},
    name TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    forge TEXT NOT NULL,
    default_branch TEXT NOT NULL,
    branch_pattern TEXT NOT NULL,
    folder TEXT NOT NULL UNIQUE,
    credential TEXT,
    account TEXT,
    warnings TEXT NOT NULL,
    promotion TEXT NOT NULL,
    synced_at BIGINT NOT NULL,
    sync_tried_at BIGINT NOT NULL,
    sync_error TEXT
);

CREATE TABLE tasks (
    id {generated key},
    repo_id BIGINT NOT NULL REFERENCES repos (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    base TEXT NOT NULL,
    access TEXT NOT NULL DEFAULT '{}',
    token_hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT,
    run_ended_at BIGINT,
    stuck TEXT,
    answer TEXT,
    ended_at BIGINT
);
CREATE INDEX stuck_tasks ON tasks (id) WHERE stuck IS NOT NULL;
CREATE INDEX tasks_by_repo ON tasks (repo_id);

-- A task that was pruned, until its folder is gone too.
CREATE TABLE discarded_storage (
    task_id BIGINT PRIMARY KEY,
    repo_id BIGINT NOT NULL REFERENCES repos (id) ON DELETE CASCADE
);

CREATE TABLE task_issues (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    issue TEXT NOT NULL
);

-- What a task's agent was seen to reach, or was denied.
CREATE TABLE sightings (
    id {generated key},
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL,
    times BIGINT NOT NULL,
    UNIQUE (task_id, kind, subject, detail)
);

-- `state`, `stuck`, `blockers`, `blocks` and `warnings` are derived, in the transaction that
-- changes what they are derived from.
CREATE TABLE changes (
    id {generated key},
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    branch TEXT NOT NULL,
    newest_revision BIGINT NOT NULL,
    ending TEXT,
    plea TEXT,
    tries BIGINT NOT NULL DEFAULT 0,
    most_tries BIGINT,
    has_replied BIGINT NOT NULL DEFAULT 0,
    state TEXT NOT NULL,
    stuck TEXT,
    blockers TEXT NOT NULL,
    blocks BIGINT NOT NULL,
    warnings BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- The inbox's order. `place` is when the turn began, negated where the newest come first.
    turn BIGINT,
    place BIGINT
);
CREATE INDEX changes_in_inbox_order ON changes (turn, place, id);
CREATE INDEX changes_by_task ON changes (task_id);
CREATE UNIQUE INDEX one_open_change_per_branch ON changes (task_id, branch) WHERE ending IS NULL;

CREATE TABLE revisions (
    id {generated key},
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    commit_id TEXT NOT NULL,
    title TEXT NOT NULL,
    pushed_at BIGINT NOT NULL,
    footing TEXT NOT NULL,
    merge_base TEXT,
    lost_base TEXT,
    grown_at BIGINT,
    ci_paths TEXT NOT NULL,
    review_digest TEXT NOT NULL,
    UNIQUE (change_id, number)
);

-- `revision` is the number of the one that it was written for.
CREATE TABLE agent_summaries (
    change_id BIGINT PRIMARY KEY REFERENCES changes (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    version BIGINT NOT NULL,
    text TEXT NOT NULL,
    written_at BIGINT NOT NULL
);

CREATE TABLE revision_commits (
    revision_id BIGINT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    commit_id TEXT NOT NULL,
    PRIMARY KEY (revision_id, commit_id)
);
CREATE INDEX revisions_by_commit ON revision_commits (commit_id);

-- A change's size, and how it merges with `target_tip`. `status` is `due`, `done` or `ended`.
-- `round` counts the times that it was asked for afresh.
CREATE TABLE surveys (
    change_id BIGINT PRIMARY KEY REFERENCES changes (id) ON DELETE CASCADE,
    repo_id BIGINT NOT NULL,
    target TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'due',
    round BIGINT NOT NULL DEFAULT 0,
    target_tip TEXT NOT NULL DEFAULT '',
    digest TEXT NOT NULL DEFAULT '',
    files BIGINT,
    added BIGINT,
    removed BIGINT,
    behind BIGINT,
    target_conflicts TEXT NOT NULL DEFAULT '[]',
    is_target_tried BIGINT NOT NULL DEFAULT 0,
    has_untried BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX surveys_by_status ON surveys (status, repo_id, target);

-- The files of open changes. `key` is a digest of the repo, the target and the path.
CREATE TABLE touched_paths (
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    key BIGINT NOT NULL,
    PRIMARY KEY (change_id, key)
);
CREATE INDEX changes_by_touched_path ON touched_paths (key, change_id);

-- Pairs that did not merge, once from each side. With no `conflicts`, the trial gave no answer.
CREATE TABLE trial_merges (
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    other_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    conflicts TEXT NOT NULL,
    PRIMARY KEY (change_id, other_id)
);
CREATE INDEX trial_merges_by_other ON trial_merges (other_id);

-- One row, which counts the writes that an open inbox must hear of.
CREATE TABLE inbox (touches BIGINT NOT NULL);
INSERT INTO inbox VALUES (0);

-- `subject` is a digest of what a check that follows the rules was planned for. `report` and `log`
-- are JSON, and come last because SQLite must read through a long value to reach a later one.
CREATE TABLE checks (
    id {generated key},
    revision_id BIGINT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    detail TEXT NOT NULL,
    required BIGINT NOT NULL,
    subject TEXT,
    report TEXT,
    log TEXT,
    UNIQUE (revision_id, name)
);

CREATE TABLE findings (
    revision_id BIGINT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    check_name TEXT NOT NULL,
    position BIGINT NOT NULL,
    rule TEXT NOT NULL,
    category TEXT NOT NULL,
    severity TEXT NOT NULL,
    confidence TEXT NOT NULL,
    path TEXT,
    line BIGINT,
    side TEXT NOT NULL,
    commit_id TEXT,
    message TEXT NOT NULL,
    advice TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    goes_with_squash BIGINT NOT NULL,
    PRIMARY KEY (revision_id, check_name, position)
);

CREATE TABLE test_changes (
    revision_id BIGINT PRIMARY KEY REFERENCES revisions (id) ON DELETE CASCADE,
    tests TEXT NOT NULL
);

CREATE TABLE model_reviews (
    revision_id BIGINT PRIMARY KEY REFERENCES revisions (id) ON DELETE CASCADE,
    model TEXT NOT NULL,
    summary TEXT NOT NULL,
    look_first TEXT NOT NULL,
    input_tokens BIGINT NOT NULL,
    cached_input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    transcript TEXT
);

CREATE TABLE model_answers (
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    stored_at BIGINT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (task_id, key)
);
CREATE INDEX model_answers_by_age ON model_answers (stored_at);

-- How the tests fared on a base. `key` names its tree, and the settings under which they ran.
CREATE TABLE base_results (
    repo_id BIGINT NOT NULL REFERENCES repos (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    stored_at BIGINT NOT NULL,
    results TEXT NOT NULL,
    PRIMARY KEY (repo_id, key)
);

-- Days since 1970, in UTC. `tokens` includes what is set aside for requests under way.
CREATE TABLE model_spending (
    day BIGINT PRIMARY KEY,
    tokens BIGINT NOT NULL
);

-- A file that a person marked as viewed, in the diff from `base` to `head`.
CREATE TABLE ticks (
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    path TEXT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL
);
-- Without `path`, which can be longer than PostgreSQL lets an entry of an index be.
CREATE INDEX ticks_by_change ON ticks (change_id, person);

-- A revision that a person had before them when they approved or asked for changes.
CREATE TABLE reviewed_revisions (
    revision_id BIGINT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    PRIMARY KEY (revision_id, person)
);

CREATE TABLE waivers (
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    severity TEXT NOT NULL,
    person TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (change_id, fingerprint)
);

CREATE TABLE overrides (
    revision_id BIGINT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    check_name TEXT NOT NULL,
    person TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (revision_id, check_name)
);

CREATE TABLE decisions (
    id {generated key},
    revision_id BIGINT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    person TEXT NOT NULL,
    message TEXT NOT NULL,
    merge_base TEXT,
    way TEXT,
    decided_at BIGINT NOT NULL
);
CREATE INDEX decisions_by_revision ON decisions (revision_id);

-- A thread on the change as a whole has no commit, side or path. One on a file has no lines.
CREATE TABLE threads (
    id {generated key},
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    commit_id TEXT,
    side TEXT,
    path TEXT,
    start_line BIGINT,
    end_line BIGINT,
    excerpt TEXT NOT NULL,
    finding TEXT,
    resolved_by TEXT,
    resolved_at BIGINT
);
CREATE INDEX threads_by_change ON threads (change_id);

CREATE TABLE posts (
    id {generated key},
    thread_id BIGINT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    author_kind TEXT NOT NULL,
    author TEXT NOT NULL,
    body TEXT NOT NULL,
    written_at BIGINT NOT NULL,
    is_draft BIGINT NOT NULL
);
CREATE INDEX posts_by_thread ON posts (thread_id);

-- A row with no change is a name that was given up, and is never used again.
CREATE TABLE forge_branches (
    repo_id BIGINT NOT NULL REFERENCES repos (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    change_id BIGINT UNIQUE REFERENCES changes (id) ON DELETE CASCADE,
    PRIMARY KEY (repo_id, name)
);

CREATE TABLE promotions (
    id {generated key},
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    revision_id BIGINT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    commit_id TEXT NOT NULL,
    destination TEXT NOT NULL,
    plan TEXT NOT NULL,
    status TEXT NOT NULL,
    branch TEXT,
    sent_commit TEXT,
    url TEXT,
    acted_as TEXT NOT NULL,
    error TEXT,
    retry_at BIGINT,
    retry_until BIGINT
);
CREATE INDEX promotions_by_change ON promotions (change_id);
CREATE INDEX promotions_by_revision ON promotions (revision_id);
CREATE INDEX promotions_to_retry ON promotions (change_id) WHERE retry_until IS NOT NULL;

CREATE TABLE pull_requests (
    change_id BIGINT PRIMARY KEY REFERENCES changes (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    url TEXT NOT NULL,
    state TEXT NOT NULL,
    is_draft BIGINT NOT NULL,
    ci TEXT NOT NULL,
    wording TEXT NOT NULL,
    owes_status BIGINT NOT NULL,
    activity TEXT NOT NULL,
    read_at BIGINT NOT NULL,
    news_at BIGINT NOT NULL,
    error TEXT,
    -- Who closed or reopened the change, until the forge has done the same.
    match_owed_by TEXT
);
CREATE INDEX pull_requests_to_match ON pull_requests (change_id) WHERE match_owed_by IS NOT NULL;

CREATE TABLE forge_comments (
    id {generated key},
    change_id BIGINT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    author TEXT NOT NULL,
    body TEXT NOT NULL,
    path TEXT,
    line BIGINT,
    url TEXT,
    forwarded_by TEXT
);
CREATE INDEX forge_comments_by_change ON forge_comments (change_id);

-- The webhook deliveries of the last days, to know a repeat by.
CREATE TABLE deliveries (
    repo_id BIGINT NOT NULL REFERENCES repos (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    received_at BIGINT NOT NULL,
    PRIMARY KEY (repo_id, digest)
);
CREATE INDEX deliveries_by_age ON deliveries (received_at);

-- A row outlives its job, so that a revision is said to be ready, or to fail CI, only once.
-- It is about either a revision or a task.
CREATE TABLE notices (
    id {generated key},
    revision_id BIGINT REFERENCES revisions (id) ON DELETE CASCADE,
    task_id BIGINT REFERENCES tasks (id) ON DELETE CASCADE,
    occasion TEXT NOT NULL,
    message_id TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX notices_by_revision ON notices (revision_id);
CREATE INDEX notices_by_task ON notices (task_id) WHERE task_id IS NOT NULL;
CREATE UNIQUE INDEX notices_told_once ON notices (revision_id, occasion)
    WHERE occasion NOT IN ('promotion-failed', 'stuck', 'replied');

CREATE TABLE notice_receipts (
    notice_id BIGINT NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    receiver TEXT NOT NULL,
    PRIMARY KEY (notice_id, receiver)
);

-- A job is free to take once `leased_until` has passed, or the node that is its `holder` has gone.
-- A finished job is deleted.
CREATE TABLE jobs (
    id {generated key},
    queued_at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    subject BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0,
    reruns BIGINT NOT NULL DEFAULT 0,
    holder BIGINT,
    leased_until BIGINT NOT NULL
);

-- No foreign keys: the log outlives what it speaks of.
CREATE TABLE events (
    id {generated key},
    at BIGINT NOT NULL,
    actor_kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    repo TEXT,
    task_id BIGINT,
    change_id BIGINT,
    commit_id TEXT,
    detail TEXT NOT NULL
);
CREATE INDEX events_by_task ON events (task_id);
