//! Shows a detector the text behind encodings, and traces what it finds back to the encoded bytes.

mod compressed;
mod digits;
mod escapes;
mod wide;

use std::ops::Range;

pub(super) use digits::decode_base64;

use self::compressed::Allowance;
use super::{Found, Secret, leading, trailing};

/// Enough for base64 in escaped JSON in base64, as in a Kubernetes secret for a Docker registry.
const DEEPEST_NESTING: usize = 3;
/// Nothing shorter is worth a look.
const SHORTEST_TEXT: usize = 12;

type Detector<'a> = &'a dyn Fn(&[u8]) -> Vec<Secret>;

/// What the detector finds in the bytes and in all that they encode. It may overlap.
pub(super) fn search(bytes: &[u8], detect: Detector<'_>) -> Found {
    let allowance = Allowance::for_input(bytes);
    let secrets = search_within(bytes, detect, DEEPEST_NESTING, &allowance);
    Found { secrets, is_cut_short: allowance.is_spent() }
}

fn search_within(
    bytes: &[u8],
    detect: Detector<'_>,
    layers: usize,
    allowance: &Allowance,
) -> Vec<Secret> {
    let mut found = detect(bytes);
    if layers > 0 && bytes.len() >= SHORTEST_TEXT {
        let deeper = |decoded: &[u8]| search_within(decoded, detect, layers - 1, allowance);
        found.extend(wide::search(bytes, &deeper));
        found.extend(escapes::search(bytes, &deeper));
        found.extend(digits::search(bytes, &deeper));
        found.extend(compressed::search(bytes, allowance, &deeper));
    }
    found
}

/// The runs of one sort of byte that are at least `shortest` long.
///
/// It probes ahead by that length, so most bytes of ordinary text are never read.
pub(super) fn runs(
    bytes: &[u8],
    shortest: usize,
    is_of_sort: impl Fn(u8) -> bool + Copy,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            let probe = start + shortest;
            let matching = trailing(bytes.get(start..probe)?, is_of_sort);
            if matching == shortest {
                let run = start..probe + leading(&bytes[probe..], is_of_sort);
                start = run.end;
                return Some(run);
            }
            start = probe - matching;
        }
    })
}

/// Moves the secrets from their places in a decoded text to those in its source.
fn traced(mut found: Vec<Secret>, origin: impl Fn(&Range<usize>) -> Range<usize>) -> Vec<Secret> {
    for Secret { range, .. } in &mut found {
        *range = origin(range);
    }
    found
}
