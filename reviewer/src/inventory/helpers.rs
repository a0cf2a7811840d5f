//! Passes the skips in helpers on to the tests that call them, across the files of a change.

use std::collections::{HashMap, HashSet};

use super::{Condition, Hindrance, Inventory};

/// Each test copies the skips of its helpers, so their number needs a bound.
const MOST_SKIPS: usize = 32;

/// Takes the inventories of one side of a change.
pub(crate) fn share_skips<'a>(inventories: impl Iterator<Item = &'a mut Inventory>) {
    let mut inventories: Vec<_> = inventories.collect();
    let mut skips: HashMap<String, (usize, Vec<Hindrance>)> = HashMap::new();
    for (file, inventory) in inventories.iter().enumerate() {
        skips.extend(helpers(inventory).map(|(name, hindrances)| (name, (file, hindrances))));
    }
    if skips.is_empty() {
        return;
    }

    let mut used = HashSet::new();
    for (file, inventory) in inventories.iter_mut().enumerate() {
        let own: HashMap<_, _> = helpers(inventory).collect();
        let defined: HashSet<_> = inventory.functions.iter().map(|it| &it.name).collect();
        for test in &mut inventory.tests {
            let mut gained = Vec::new();
            for name in &test.body.calls {
                if let Some(hindrances) = own.get(name) {
                    used.insert((file, name.clone()));
                    gained.extend(hindrances.iter().cloned());
                } else if let Some((home, hindrances)) = skips.get(name)
                    && !defined.contains(name)
                {
                    used.insert((*home, name.clone()));
                    let at_test = |it: &Hindrance| Hindrance { line: test.line, ..it.clone() };
                    gained.extend(hindrances.iter().map(at_test));
                }
                gained.truncate(MOST_SKIPS);
            }
            test.hindrances.extend(gained);
        }
    }
    for (file, inventory) in inventories.iter_mut().enumerate() {
        for skipper in &mut inventory.skippers {
            skipper.has_known_callers = used.contains(&(file, skipper.name.clone()));
        }
    }
}

fn helpers(inventory: &Inventory) -> impl Iterator<Item = (String, Vec<Hindrance>)> {
    inventory.skippers.iter().filter(|it| !it.is_hook).map(|helper| {
        // The call may stand in a branch, so even a plain skip is not certain.
        let on_call = |skip: &Hindrance| {
            let mut skip = skip.clone();
            if skip.when.is_always() {
                skip.when = Condition::opaque(&format!("{} is called", helper.name));
            }
            skip
        };
        (helper.name.clone(), helper.skips.iter().take(MOST_SKIPS).map(on_call).collect())
    })
}
