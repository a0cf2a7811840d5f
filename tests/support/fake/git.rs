//! A fake's repositories, served by `git http-backend` to those who may have them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::site::{Level, PROJECT, Site};
use super::webhooks::Event;
use super::{Dialect, Fake};
use crate::support::Clone;
use crate::support::forge::{MergeStyle, State};
use crate::support::http_forge::{backend, password_in, run_backend};

const UPDATE_HOOK: &str = r#"
case $1 in refs/heads/$PROTECTED_BRANCHES) echo "$PROTECTED_BRANCH_WORDS" >&2; exit 1;; esac
[ "$MAY_CHANGE_WORKFLOWS" = false ] || exit 0
file=$(git log --format= --name-only "$3" --not --all -- .github/workflows | head -n 1)
[ -n "$file" ] || exit 0
echo "refusing to allow a GitHub App to create or update workflow \`$file\` \
without \`workflows\` permission" >&2
exit 1
"#;

pub(super) struct Repo {
    pub(super) id: u64,
    /// With its owner, or all of its groups.
    pub(super) path: String,
    bare: Clone,
}

impl<D> Fake<D> {
    /// The project's bare repository, for what a story does or sees behind the forge's back.
    pub(crate) fn project(&self) -> Clone {
        Clone { path: self.site().repos[PROJECT].bare.path.clone() }
    }
}

impl Repo {
    pub(super) fn create(root: &Path, path: &str, id: u64) -> Self {
        let bare = Clone::at(root.join(format!("{path}.git")));
        bare.git("init --bare --initial-branch=main").ok();
        bare.hook("update", UPDATE_HOOK);
        Self { id, path: path.to_owned(), bare }
    }

    pub(super) fn fork(&self, root: &Path, owner: &str) -> Self {
        let fork = Self::create(root, &format!("{owner}/{}", self.name()), self.id + 1);
        fork.fetch(self, "refs/heads/*:refs/heads/*");
        fork
    }

    pub(super) fn owner(&self) -> &str {
        self.path.rsplit_once('/').unwrap().0
    }

    pub(super) fn name(&self) -> &str {
        self.path.rsplit_once('/').unwrap().1
    }

    /// The tip of each branch.
    pub(super) fn branches(&self) -> BTreeMap<String, String> {
        let repository = self.open();
        let branches = repository.branches(None).unwrap().map(|branch| branch.unwrap().0);
        let name = |branch: &git2::Branch| branch.name().unwrap().unwrap().to_owned();
        branches.map(|it| (name(&it), it.get().target().unwrap().to_string())).collect()
    }

    /// Whether a revision such as `COMMIT` or `BRANCH:FILE` names anything.
    pub(super) fn has(&self, revision: &str) -> bool {
        self.open().revparse_single(revision).is_ok()
    }

    /// Copies a pull request's head to a ref of its own, and returns the commit.
    pub(super) fn pin(&self, source: &Self, branch: &str, number: u64) -> String {
        let pin = format!("refs/pull/{number}/head");
        self.fetch(source, &format!("+refs/heads/{branch}:{pin}"));
        self.open().refname_to_id(&pin).unwrap().to_string()
    }

    /// The messages of the commits that `target` lacks.
    pub(super) fn messages(&self, target: &str, head: &str) -> String {
        self.bare.git(&format!("log --format=%B {target}..{head}")).ok().stdout
    }

    pub(super) fn merge(&self, target: &str, head: &str, style: MergeStyle) -> String {
        let repository = self.open();
        let commit = |name| repository.revparse_single(name).unwrap().peel_to_commit().unwrap();
        let (ours, theirs) = (commit(target), commit(head));
        let mut merged = repository.merge_commits(&ours, &theirs, None).unwrap();
        let tree = repository.find_tree(merged.write_tree_to(&repository).unwrap()).unwrap();
        let parents = if style == MergeStyle::Squash { vec![&ours] } else { vec![&ours, &theirs] };
        let forge = git2::Signature::now("Forge", "forge@example.invalid").unwrap();
        let branch = format!("refs/heads/{target}");
        let id = repository.commit(Some(&branch), &forge, &forge, "Merge", &tree, &parents);
        id.unwrap().to_string()
    }

    fn fetch(&self, source: &Self, refspec: &str) {
        self.bare.git(&format!("fetch {} {refspec}", source.bare.path.display())).ok();
    }

    fn open(&self) -> git2::Repository {
        git2::Repository::open_bare(&self.bare.path).unwrap()
    }
}

pub(super) fn serve<D: Dialect>(shared: &Mutex<Site>, head: &Parts, body: &[u8]) -> Response {
    let path = head.uri.path();
    let services = ["/info/refs", "/git-upload-pack", "/git-receive-pack"];
    let Some((name, service)) = services.iter().find_map(|it| Some((path.strip_suffix(it)?, it)))
    else {
        return (StatusCode::NOT_FOUND, "<h1>Page not found</h1>").into_response();
    };
    let name = name.trim_start_matches('/').trim_end_matches(".git");

    let mut site = shared.lock().unwrap();
    let Some(grant) = password_in(&head.headers).and_then(|token| site.grant(&token)) else {
        let challenge = [("www-authenticate", "Basic")];
        return (StatusCode::UNAUTHORIZED, challenge, "Invalid username or token.").into_response();
    };
    let Some(repo) = site.repos.iter().position(|repo| repo.path == name && grant.reaches(repo))
    else {
        return (StatusCode::NOT_FOUND, "Repository not found.").into_response();
    };
    let grant = grant.in_repo(&site.repos[repo]);
    let is_push = head.uri.to_string().ends_with("git-receive-pack");
    if !grant.may("contents", if is_push { Level::Write } else { Level::Read }) {
        return (StatusCode::FORBIDDEN, "Access to repository not granted.").into_response();
    }

    let is_bound = repo == PROJECT && grant.role < Level::Admin;
    let protected = site.protected_branches.as_deref().filter(|_| is_bound);
    let mut git = backend(&site.root, &head.method, &head.uri, &head.headers);
    git.env("PATH_INFO", format!("/{name}.git{service}"))
        .env("PROTECTED_BRANCHES", protected.unwrap_or_default())
        .env("PROTECTED_BRANCH_WORDS", D::PROTECTED_BRANCH)
        .env("MAY_CHANGE_WORKFLOWS", grant.may("workflows", Level::Write).to_string());

    let before = site.repos[repo].branches();
    let response = run_backend(git, body);
    for (branch, after) in site.repos[repo].branches() {
        if before.get(&branch) != Some(&after) {
            let before = before.get(&branch).cloned().unwrap_or_else(|| "0".repeat(40));
            site.follow_push(repo, branch, before, after);
        }
    }
    response
}

impl Site {
    pub(super) fn follow_push(
        &mut self,
        repo: usize,
        branch: String,
        before: String,
        after: String,
    ) {
        let moved = self.pulls.iter().filter(|pull| {
            pull.facts.state == State::Open && pull.source() == repo && pull.facts.branch == branch
        });
        for number in moved.map(|pull| pull.facts.number).collect::<Vec<_>>() {
            let head = self.repos[PROJECT].pin(&self.repos[repo], &branch, number);
            self.touch(number).facts.head = head;
            self.announce(&Event::Updated(number));
        }
        if repo == PROJECT {
            self.announce(&Event::Pushed { branch, before, after });
        }
    }
}
