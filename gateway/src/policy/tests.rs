use holdbay_config::{Category, Severity};
use holdbay_reviewer::{Check, Confidence, Finding, Side};

use super::*;
use crate::model::{
    ChangeId, CommitId, Destination, Effort, FindingRecord, Identity, Plan, Promotion, PromotionId,
    Reason, RevisionId, Timestamp, Way,
};

fn commit(digit: &str) -> CommitId {
    digit.repeat(40).parse().unwrap()
}

fn reason() -> Reason {
    Reason { person: "ada".into(), text: "read it".into() }
}

fn check(name: CheckName, status: CheckStatus, required: bool) -> CheckRecord {
    CheckRecord {
        check: Check { name, status, detail: String::new() },
        required,
        overridden: None,
        has_log: false,
        subject: None,
    }
}

fn finding(severity: Severity, waiver: Option<Reason>) -> FindingRecord {
    let finding = Finding {
        rule: "rule".into(),
        category: Category::Stub,
        severity,
        confidence: Confidence::High,
        path: None,
        line: None,
        side: Side::New,
        commit: None,
        message: String::new(),
        advice: String::new(),
        fingerprint: String::new(),
    };
    FindingRecord { check: CheckName::Rules, finding, waiver, goes_with_squash: false }
}

fn promotion(status: PromotionStatus) -> Promotion {
    Promotion {
        id: PromotionId(1),
        change_id: ChangeId(1),
        revision_id: RevisionId(1),
        commit_id: commit("a"),
        destination: Destination::OwnBranch,
        plan: Plan::plain("ada"),
        status,
        branch: None,
        sent_commit: None,
        url: None,
        acted_as: Identity::Bot,
        retry_at: None,
        retry_until: None,
        error: None,
    }
}

/// What the policy makes of an approved, clean revision after one thing about it has changed.
fn after(change: impl FnOnce(&mut Facts)) -> (State, Vec<BlockerKind>) {
    let mut facts = Facts {
        ending: None,
        effort: Effort::default(),
        revision: Revision {
            id: RevisionId(1),
            change_id: ChangeId(1),
            number: 1,
            commit_id: commit("a"),
            pushed_at: Timestamp(0),
            footing: Footing::Sound,
            merge_base: Some(commit("b")),
            lost_base: None,
            grown_at: None,
            ci_paths: Vec::new(),
            review_digest: String::new(),
        },
        checks: vec![check(CheckName::Rules, CheckStatus::Passed, true)],
        findings: Vec::new(),
        decision: Some(Decision {
            id: 1,
            kind: DecisionKind::Approval,
            person: "ada".into(),
            message: String::new(),
            merge_base: Some(commit("b")),
            way: Some(Way::default()),
            decided_at: Timestamp(0),
        }),
        promotion: None,
        way: Way::default(),
    };
    change(&mut facts);
    (state(&facts), blockers(&facts).iter().map(|blocker| blocker.kind).collect())
}

#[test]
fn being_stuck_calls_a_person_and_lifts_nothing() {
    let plea = || Some(Stuck { cause: StuckCause::Said, reason: "no".into(), since: Timestamp(0) });
    let blocked = |effort: Effort| {
        after(|facts| {
            facts.findings.push(finding(Severity::Block, None));
            facts.effort = effort;
        })
    };
    let tries = |tries| Effort { tries, most_tries: Some(3), ..Effort::default() };
    let handed_over = (State::Ready, vec![BlockerKind::Finding]);
    assert_eq!(blocked(Effort { plea: plea(), ..Effort::default() }), handed_over);
    assert_eq!(blocked(tries(3)), handed_over);
    assert_eq!(blocked(tries(2)).0, State::NeedsWork);
    assert_eq!(blocked(Effort { has_replied: true, ..Effort::default() }).0, State::NeedsWork);
    assert_eq!(after(|facts| facts.effort.plea = plea()).0, State::Approved);
    let closed = after(|facts| {
        facts.effort.plea = plea();
        facts.ending = Some(Ending::Closed);
    });
    assert_eq!(closed.0, State::Closed);
}

#[test]
fn only_an_approval_of_this_very_diff_opens_the_gate() {
    let unapproved = (State::Ready, vec![BlockerKind::NotApproved]);
    assert_eq!(after(|_| {}), (State::Approved, vec![]));
    assert_eq!(after(|facts| facts.decision = None), unapproved);
    assert_eq!(after(|facts| facts.revision.merge_base = Some(commit("c"))), unapproved);
    let with_no_diff = after(|facts| {
        facts.revision.merge_base = None;
        facts.decision.as_mut().unwrap().merge_base = None;
    });
    assert_eq!(with_no_diff, unapproved);
}

#[test]
fn only_an_unwaived_block_is_the_agents_turn() {
    let with = |record| after(|facts| facts.findings.push(record));
    assert_eq!(
        with(finding(Severity::Block, None)),
        (State::NeedsWork, vec![BlockerKind::Finding])
    );
    assert_eq!(with(finding(Severity::Block, Some(reason()))).0, State::Approved);
    assert_eq!(with(finding(Severity::Warn, None)).0, State::Approved);
}

#[test]
fn a_squash_lifts_only_a_block_that_it_leaves_behind() {
    let with = |goes_with_squash, squash| {
        after(|facts| {
            facts
                .findings
                .push(FindingRecord { goes_with_squash, ..finding(Severity::Block, None) });
            facts.way.squash = squash;
        })
    };
    assert_eq!(with(true, true).0, State::Approved);
    assert_eq!(with(true, false).0, State::NeedsWork);
    assert_eq!(with(false, true).0, State::NeedsWork);
}

#[test]
fn the_rules_are_required_whatever_is_stored() {
    let stopped = (State::Ready, vec![BlockerKind::Check]);
    assert_eq!(after(|facts| facts.checks.clear()), stopped);
    assert_eq!(
        after(|facts| facts.checks[0] = check(CheckName::Rules, CheckStatus::Failed, false)),
        stopped
    );
}

#[test]
fn an_override_lifts_a_check_that_could_not_run_and_not_one_that_is_running() {
    let with = |status, required, overridden| {
        after(|facts| {
            let model = CheckRecord { overridden, ..check(CheckName::Model, status, required) };
            facts.checks.push(model);
        })
    };
    for status in [CheckStatus::Failed, CheckStatus::NotConfigured] {
        assert_eq!(with(status, true, None), (State::Ready, vec![BlockerKind::Check]));
        assert_eq!(with(status, true, Some(reason())).0, State::Approved);
        assert_eq!(with(status, false, None).0, State::Approved);
    }
    assert_eq!(
        with(CheckStatus::Running, true, Some(reason())),
        (State::Reviewing, vec![BlockerKind::Check])
    );
}

#[test]
fn a_target_that_is_gone_stops_it_too_and_is_for_a_person_to_mend() {
    assert_eq!(
        after(|facts| {
            facts.revision.footing = Footing::TargetGone;
            facts.revision.merge_base = None;
        }),
        (State::Ready, vec![BlockerKind::Target])
    );
}

#[test]
fn an_unsound_footing_stops_even_an_approved_revision() {
    for footing in
        [Footing::Contained, Footing::SeveralMergeBases, Footing::Unrelated, Footing::TooLarge]
    {
        assert_eq!(
            after(|facts| facts.revision.footing = footing),
            (State::NeedsWork, vec![BlockerKind::Footing])
        );
    }
}

#[test]
fn a_promotion_sets_the_state_and_a_failed_one_can_be_tried_again() {
    let with = |status| after(|facts| facts.promotion = Some(promotion(status))).0;
    assert_eq!(with(PromotionStatus::Pending), State::Promoting);
    assert_eq!(with(PromotionStatus::Done), State::Promoted);
    assert_eq!(with(PromotionStatus::Refused), State::Approved);
    assert_eq!(
        after(|facts| facts.ending = Some(Ending::Closed)),
        (State::Closed, vec![BlockerKind::Ended])
    );
}

#[test]
fn a_running_model_check_delays_a_persons_turn_but_only_a_required_one_stops_them() {
    let while_running = |required, more: fn(&mut Facts)| {
        after(|facts| {
            facts.checks.push(check(CheckName::Model, CheckStatus::Running, required));
            more(facts);
        })
    };
    assert_eq!(while_running(false, |_| {}), (State::Approved, vec![]));
    assert_eq!(while_running(true, |_| {}), (State::Reviewing, vec![BlockerKind::Check]));
    let unapproved = while_running(false, |facts| facts.decision = None);
    assert_eq!(unapproved, (State::Reviewing, vec![BlockerKind::NotApproved]));
    let blocked = while_running(true, |facts| facts.findings.push(finding(Severity::Block, None)));
    assert_eq!(blocked.0, State::NeedsWork);
}
