//! `holdbay notice`

use holdbay_web::api::v1::{Deliveries, Delivery, TestNotice};

use crate::context::Context;
use crate::error::{Result, Status};

/// Try the receivers that hear when a change needs a person
#[derive(clap::Subcommand)]
pub(crate) enum Notice {
    /// Send a test notice now, and exit 1 unless each receiver takes it
    Test {
        /// One receiver's name in the settings [default: all]
        receiver: Option<String>,
    },
}

impl Notice {
    pub(super) fn run(self, context: &Context) -> Result {
        let Self::Test { receiver } = self;
        let sent: Deliveries = context.client()?.post("notices/test", &TestNotice { receiver })?;
        context.show(&sent, |sent| {
            sent.deliveries.iter().map(describe).collect::<Vec<_>>().join("\n")
        })?;
        let all_arrived = sent.deliveries.iter().all(|delivery| delivery.error.is_none());
        Ok(if all_arrived { Status::Done } else { Status::Refused })
    }
}

fn describe(Delivery { receiver, error }: &Delivery) -> String {
    match error {
        None => format!("Sent to {receiver}."),
        Some(problem) => {
            let hint = problem.hint.as_deref().unwrap_or_default();
            format!("Not sent to {receiver}: {}. {hint}", problem.message)
        }
    }
}
