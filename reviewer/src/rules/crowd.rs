//! Keeps a change that does one thing many times from burying its other findings.

use std::collections::BTreeMap;

use crate::review::Observation;
use crate::text;

/// Up to this many findings of one kind are each worth a line.
pub(super) const FEW: usize = 5;

/// Folds each group of more than `most` observations with one key and severity into its first.
pub(super) fn fold<K: Ord>(
    observations: Vec<Observation>,
    most: usize,
    key: impl Fn(&Observation) -> K,
) -> Vec<Observation> {
    let mut groups: BTreeMap<_, Vec<Observation>> = BTreeMap::new();
    for observation in observations {
        groups.entry((observation.severity, key(&observation))).or_default().push(observation);
    }
    let fold_group = |mut group: Vec<Observation>| {
        if group.len() > most {
            // A waiver lapses when any of them changes.
            let content = group.iter().flat_map(|it| [path_of(it), it.content.clone()]);
            group[0].content = content.collect::<Vec<_>>().join("\0");
            let more = text::count(group.len() - 1, "more place");
            group[0].message = format!("{} (and {more})", group[0].message);
            group.truncate(1);
        }
        group
    };
    groups.into_values().flat_map(fold_group).collect()
}

fn path_of(observation: &Observation) -> String {
    observation.place.path.as_deref().unwrap_or_default().escape_ascii().to_string()
}
