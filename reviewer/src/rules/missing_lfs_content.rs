//! Reports the Git LFS pointers that lead nowhere.

use holdbay_config::{Category, Severity};

use super::{Explanation, Outcome, Rule};
use crate::lfs::{MISSING_CONTENT_RULE, PointerFile, Whereabouts};
use crate::review::{Evidence, Observation, Place};
use crate::{Confidence, Side};

pub(super) const RULE: Rule = Rule {
    name: MISSING_CONTENT_RULE,
    category: Category::Unchecked,
    explanation: Explanation {
        what: "A Git LFS pointer, in any commit that the target lacks, whose content neither the \
               gateway nor the forge has. It only warns if the forge could not be asked. \
               `holdbay scan` reads no LFS content, and does not report this.",
        why: "Nobody could check the file out, and promotion stops at it even if this is waived.",
        example: None,
    },
    check,
};

#[expect(clippy::unnecessary_wraps, reason = "all rules share one signature")]
fn check(evidence: &Evidence<'_>) -> Outcome {
    let observe = |(file, whereabouts): &(PointerFile, Whereabouts)| {
        let (severity, message) = match whereabouts {
            Whereabouts::Held(_) | Whereabouts::Published => return None,
            Whereabouts::Missing => {
                (Severity::Block, "its Git LFS content was never uploaded".to_owned())
            }
            Whereabouts::Unknown(cause) => (
                Severity::Warn,
                format!("its Git LFS content is not here, and may not be on the forge: {cause}"),
            ),
        };
        let is_in_head =
            evidence.change.files.iter().any(|it| it.new.as_ref() == Some(&file.entry));
        Some(Observation {
            severity,
            confidence: Confidence::High,
            place: Place {
                path: Some(file.entry.path.clone()),
                line: None,
                side: if is_in_head { Side::New } else { Side::History },
                commit: Some(file.commit),
            },
            symbol: String::new(),
            content: file.entry.id.to_string(),
            message,
            advice: format!(
                "Upload it with `git lfs push --object-id origin {}`, or take the file out of \
                 the branch's history.",
                file.pointer.oid()
            ),
        })
    };
    let mut observations: Vec<_> = evidence.lfs.iter().filter_map(observe).collect();
    observations.sort_by(|a, b| a.content.cmp(&b.content));
    Ok(observations)
}
