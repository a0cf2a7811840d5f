//! What a person does on a fake, straight on its state.

use super::site::{Check, Comment, FORK, Issue, PROJECT, Place, now, timestamp};
use super::webhooks::Event;
use super::{Dialect, Fake};
use crate::support::forge::{
    Forge, Host, MAINTAINER, MergeStyle, Outcome, PullRequest, Runner, State, VISITOR,
};

impl<D: Dialect> Host for Fake<D> {
    const KIND: &str = D::KIND;

    fn start() -> Self {
        Self::new()
    }

    fn url(&self) -> String {
        self.site().web_url(PROJECT)
    }

    fn token(&self, account: &str) -> String {
        self.site().issue(D::grant(account))
    }

    fn fork(&self, account: &str) -> String {
        let mut site = self.site();
        let fork = site.repos[PROJECT].fork(&site.root, account);
        site.repos.push(fork);
        site.web_url(FORK)
    }

    fn protect(&self, pattern: &str) -> &'static str {
        self.site().protected_branches = Some(pattern.to_owned());
        D::PROTECTED_BRANCH
    }

    fn unprotect(&self) {
        self.site().protected_branches = None;
    }
}

impl<D: Dialect> Forge for Fake<D> {
    const PAGE: usize = 100;

    fn pull_requests(&self) -> Vec<PullRequest> {
        self.site().pulls.iter().map(|pull| pull.facts.clone()).collect()
    }

    fn open_pull_request(&self, branch: &str, description: &str) -> u64 {
        let mut site = self.site();
        let number = site.open_pull::<D>(MAINTAINER, PROJECT, branch, "main");
        site.reword::<D>(number, Some(branch), Some(description));
        site.announce(&Event::Opened(number));
        number
    }

    fn make_ready(&self, number: u64) {
        let mut site = self.site();
        let facts = &mut site.touch(number).facts;
        (facts.title, facts.is_draft) = ("Ready".to_owned(), false);
    }

    fn merge(&self, number: u64, style: MergeStyle) {
        let mut site = self.site();
        let PullRequest { target, head, description, state, is_draft, .. } =
            site.touch(number).facts.clone();
        assert_eq!((state, is_draft), (State::Open, false), "it cannot be merged");
        let project = &site.repos[PROJECT];
        let (messages, before) = (project.messages(&target, &head), project.branches());
        let merged = project.merge(&target, &head, style);

        for issue in [description, messages].iter().flat_map(|text| D::closed_by(text)) {
            site.open_issues.remove(&issue);
        }
        let pull = site.touch(number);
        (pull.facts.state, pull.merge_commit) = (State::Merged, Some(merged.clone()));
        site.announce(&Event::Ended(number));
        site.follow_push(PROJECT, target.clone(), before[&target].clone(), merged);
    }

    fn close(&self, number: u64) {
        self.site().set_open(number, false).unwrap();
    }

    fn reopen(&self, number: u64) {
        self.site().set_open(number, true).unwrap();
    }

    fn comment(&self, number: u64, body: &str) {
        self.add_comment(number, Place::Conversation, body);
    }

    fn comment_on_line(&self, number: u64, path: &str, line: u64, body: &str) {
        self.add_comment(number, Place::Line(path.to_owned(), line), body);
    }

    fn review(&self, number: u64, summary: &str) {
        self.add_comment(number, Place::Review, summary);
    }

    fn report_ci(&self, number: u64, runner: Runner, job: &str, outcome: Outcome) {
        let mut site = self.site();
        let (id, pull) = (site.next_id(), site.find_pull(number).unwrap());
        let (repo, commit) = (D::runs_ci_for(pull), pull.facts.head.clone());
        let is_earlier = |check: &&Check| check.commit == commit && check.runner == Runner::BuiltIn;
        let pipeline = site.checks.iter().rfind(is_earlier).map_or(id, |check| check.pipeline);
        let (name, description) = (job.to_owned(), None);
        site.add_check(Check { id, pipeline, repo, commit, runner, name, outcome, description });
    }

    fn passed_status(&self, commit: &str, name: &str) -> Option<String> {
        let site = self.site();
        let status = site.checks.iter().rfind(|it| it.commit == commit && it.name == name)?;
        status.description.clone().filter(|_| status.outcome == Outcome::Passed)
    }

    fn open_issue(&self) -> u64 {
        let mut site = self.site();
        let number = site.next_number();
        site.open_issues.insert(number);
        number
    }

    fn report_issue(&self, title: &str, body: &str, comments: &[String]) -> u64 {
        let number = self.open_issue();
        let issue = Issue { title: title.into(), body: body.into(), comments: comments.into() };
        self.site().issues.insert(number, issue);
        number
    }

    fn is_issue_open(&self, number: u64) -> bool {
        self.site().open_issues.contains(&number)
    }

    fn was_mentioned(&self, account: &str) -> bool {
        self.site().mentioned.contains(account)
    }

    fn webhooks(&self) -> Vec<String> {
        self.site().webhooks.hooks.iter().map(|hook| hook.url.clone()).collect()
    }
}

impl<D: Dialect> Fake<D> {
    fn add_comment(&self, number: u64, place: Place, body: &str) {
        let mut site = self.site();
        let comments = &mut site.touch(number).comments;
        let is_alike = |other: &&Comment| D::share_ids(&other.place, &place);
        let id = 7_000_000_000 + comments.iter().filter(is_alike).count() as u64;
        let (author, body) = (VISITOR.to_owned(), body.to_owned());
        comments.push(Comment { id, author, body, place, written_at: timestamp(now()) });
        site.announce(&Event::Commented(number));
    }
}
