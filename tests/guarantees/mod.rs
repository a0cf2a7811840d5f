//! One module for each guarantee in `docs/security.md`, in its order.

mod g01_no_approval_no_forge;
mod g02_agents_hold_no_power;
mod g03_nearness_is_not_identity;
mod g04_tasks_are_apart;
mod g05_what_is_shown_lands;
mod g06_no_steering;
mod g07_unrun_is_not_passed;
mod g08_nothing_is_lost;
mod g09_text_stays_text;
mod g10_secrets_are_masked;
mod g11_talk_stays_here;
