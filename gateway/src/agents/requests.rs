//! Requests for changes that a later request or a push has replaced, perhaps before the agent had
//! read them.

use crate::Result;
use crate::model::{Change, Decision, DecisionKind};
use crate::store::Tx;

#[derive(Clone, Debug)]
pub(crate) struct EarlierRequest {
    pub(super) revision: i64,
    pub(super) person: String,
    pub(super) message: String,
}

/// Oldest first. They lapse with an approval, or with any decision on a later revision.
pub(super) async fn earlier_requests(tx: &mut Tx, change: &Change) -> Result<Vec<EarlierRequest>> {
    let Some((revision, decisions)) = tx.last_decisions(change.summary.id).await? else {
        return Ok(Vec::new());
    };
    let requests = decisions.into_iter().take_while(|it| it.kind == DecisionKind::ChangeRequest);
    let standing = change.facts.decision.as_ref().map_or("", |it| &it.message);
    let mut earlier: Vec<EarlierRequest> = Vec::new();
    for Decision { person, message, .. } in requests {
        // Passing on the forge's comments adds to a request, and so repeats it.
        let repeats = |later: &str| later.starts_with(&message);
        if !repeats(standing) && !earlier.iter().any(|it| repeats(&it.message)) {
            earlier.push(EarlierRequest { revision, person, message });
        }
    }
    earlier.reverse();
    Ok(earlier)
}
