//! What holds whatever the forge. Each story is written once, and told for every adapter.

pub(crate) mod agent_text;
pub(crate) mod branches;
pub(crate) mod connecting;
pub(crate) mod ending;
pub(crate) mod following;
pub(crate) mod issues;
pub(crate) mod pull_requests;
pub(crate) mod rights;
pub(crate) mod webhooks;

/// The part that needs only git.
macro_rules! of_hosts {
    ($host:ty) => {
        $crate::forges::stories! { $host, in $crate::forges::contract:
            connecting {
                the_kind_of_forge_is_recognised,
                an_unknown_token_is_refused_and_not_repeated,
                a_token_from_a_file_is_kept_in_one_file_and_nowhere_else,
                a_token_given_in_place_of_its_source_is_not_repeated,
                git_never_has_the_token_among_its_arguments,
                a_token_from_the_environment_is_kept_nowhere,
                a_token_from_a_command_is_asked_for_anew_and_kept_nowhere,
                everything_goes_through_the_proxy,
            }
            branches {
                a_protected_branch_is_refused_in_the_forges_words_and_the_approval_stands,
                a_fork_gets_the_branch_and_the_project_does_not,
                the_target_is_fast_forwarded_where_the_repo_allows_it,
                a_merge_made_with_git_ends_the_change,
            }
        }
    };
}

/// All of it.
macro_rules! of_forges {
    ($forge:ty) => {
        $crate::forges::contract::of_hosts!($forge);
        $crate::forges::stories! { $forge, in $crate::forges::contract:
            rights {
                the_least_token_is_taken_without_a_warning,
                a_token_that_cannot_write_is_refused,
                an_administrators_token_is_warned_of,
            }
            pull_requests {
                the_bot_opens_one_and_a_second_revision_updates_it,
                other_peoples_are_left_alone,
                one_that_is_open_for_the_branch_is_taken_over,
                a_draft_stays_one_until_a_person_makes_it_ready,
                one_from_a_fork_is_updated_and_followed,
                an_account_that_can_only_read_proposes_from_its_own_fork,
                the_longest_wording_arrives_whole,
                the_status_names_the_approver_and_does_not_count_as_ci,
            }
            agent_text {
                it_mentions_nobody_closes_nothing_and_gives_no_order,
                the_same_text_from_a_person_is_acted_on,
            }
            issues {
                the_agent_reads_its_own_whole_and_the_person_learns_who_wrote_it,
                a_missing_one_or_a_pull_request_makes_no_task,
            }
            following {
                ci_results_of_every_kind_and_page_appear,
                failed_ci_calls_a_person_once,
                comments_of_every_kind_and_page_appear,
                the_agent_gets_only_the_comments_that_a_person_forwards,
                polling_sees_a_merge,
                polling_sees_a_squash,
                polling_sees_a_close,
            }
            ending {
                closing_and_reopening_a_change_does_the_same_to_its_pull_request,
                a_pull_request_that_was_kept_can_still_be_merged,
                the_forge_can_undo_its_own_close_but_not_a_persons,
                a_close_that_no_poll_has_seen_yet_stops_the_next_promotion,
                a_merge_without_the_newest_revision_leads_to_a_new_pull_request,
            }
            webhooks {
                only_an_administrator_can_register_one_and_twice_is_once,
                a_push_refreshes_the_mirror,
                ci_results_and_comments_arrive,
                a_merge_ends_the_change,
                a_squash_ends_the_change,
                a_close_ends_the_change,
                order_and_repeats_make_no_difference,
                a_bad_proof_or_a_huge_body_is_turned_away,
            }
        }
    };
}

pub(crate) use {of_forges, of_hosts};
