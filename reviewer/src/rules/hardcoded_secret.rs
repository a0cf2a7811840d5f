//! Reports each credential that the change brings, once, with the commit that brought it.

use std::collections::{HashMap, HashSet};

use git2::Oid;
use holdbay_config::{Category, Severity};

use super::{Example, Explanation, Outcome, Rule};
use crate::change::{Change, decode_utf16, novel_parts};
use crate::review::history::{Predecessor, Step};
use crate::review::{Evidence, Observation, Place};
use crate::secrets::{self, Certainty, Secret};
use crate::{Confidence, Side};

pub(super) const RULE: Rule = Rule {
    name: "hardcoded-secret",
    category: Category::Secret,
    explanation: Explanation {
        what: "A token, a private key or a password in a URL, in any commit that the target \
               lacks: in a file, a path, a message or a header. A known format blocks and a \
               guess warns. Placeholders, and secrets that only move, are not reported.",
        why: "Promotion publishes every commit, so a secret that a later commit deletes still \
              reaches the forge.",
        example: Some(Example {
            path: "deploy.env",
            before: "",
            bad: concat!("DATABASE_URL=postgres://shop:", "v8Qm2Lx0Zr7T", "@db.acme.io/shop\n"),
            good: "DATABASE_URL=postgres://shop:${DATABASE_PASSWORD}@db.acme.io/shop\n",
        }),
    },
    check,
};

/// A secret and the line on which it begins.
struct Sighting {
    secret: Secret,
    line: u32,
}

type SightingsByBlob = HashMap<Oid, Vec<Sighting>>;

fn check(evidence: &Evidence<'_>) -> Outcome {
    let steps = evidence.history()?;
    let blobs = evidence.examine_brought(&steps, scan_blob)?;
    let in_head = places_in_head(evidence.change, &blobs);

    // A commit that only moves a secret does not bring it. If the target lacks the secret, an
    // earlier commit has been blamed for it by then.
    let mut accounted_for = HashSet::new();
    let mut observations = Vec::new();
    for step in &steps {
        let mut candidates = secrets_in(step, &blobs);
        candidates.retain(|(secret, ..)| !accounted_for.contains(&identity(secret)));
        if candidates.is_empty() {
            continue;
        }
        accounted_for.extend(inherited(evidence, step)?);
        for (secret, carrier, place) in candidates {
            if accounted_for.insert(identity(&secret)) {
                observations.push(match in_head.get(secret.value.as_str()) {
                    Some(now) if carrier == Carrier::File => {
                        observe(&secret, carrier, Place { commit: place.commit, ..now.clone() })
                    }
                    _ => observe(&secret, carrier, place),
                });
            }
        }
    }
    Ok(observations)
}

/// A value that was only a guess is worth a second report when it shows up as a certainty.
fn identity(secret: &Secret) -> (String, Certainty) {
    (secret.value.clone(), secret.certainty)
}

#[derive(Clone, Copy, PartialEq)]
enum Carrier {
    File,
    Path,
    Message,
    Header,
}

fn secrets_in(step: &Step, blobs: &SightingsByBlob) -> Vec<(Secret, Carrier, Place)> {
    let place = |path: Option<&Vec<u8>>, line| Place {
        path: path.cloned(),
        line,
        side: Side::History,
        commit: Some(step.commit),
    };
    let mut found = Vec::new();
    for entry in &step.brought {
        let path = Some(&entry.path);
        for Sighting { secret, line } in blobs.get(&entry.id).into_iter().flatten() {
            found.push((secret.clone(), Carrier::File, place(path, Some(*line))));
        }
        for secret in secrets::find(&entry.path) {
            found.push((secret, Carrier::Path, place(path, None)));
        }
    }
    let headers_end = memchr::memmem::find(&step.object, b"\n\n").unwrap_or(step.object.len());
    for secret in secrets::find(&step.object) {
        let carrier =
            if secret.range.start < headers_end { Carrier::Header } else { Carrier::Message };
        found.push((secret, carrier, place(None, None)));
    }
    found
}

/// The secrets in the files that a commit replaces.
fn inherited(
    evidence: &Evidence<'_>,
    step: &Step,
) -> Result<Vec<(String, Certainty)>, git2::Error> {
    // An old version that cannot be read excuses nothing.
    let blobs = evidence.examine(step.replaced.iter(), scan_blob)?.into_values().flatten();
    let in_files = blobs.flatten().map(|sighting| sighting.secret);
    let in_paths = step.replaced.iter().flat_map(|entry| secrets::find(&entry.path));
    Ok(in_files.chain(in_paths).map(|secret| identity(&secret)).collect())
}

/// Where the head's changed files first have each secret.
fn places_in_head<'a>(change: &Change, blobs: &'a SightingsByBlob) -> HashMap<&'a str, Place> {
    let mut places = HashMap::new();
    for entry in change.files.iter().filter_map(|file| file.new.as_ref()) {
        for Sighting { secret, line } in blobs.get(&entry.id).into_iter().flatten() {
            places.entry(secret.value.as_str()).or_insert_with(|| Place {
                path: Some(entry.path.clone()),
                line: Some(*line),
                side: Side::New,
                commit: None,
            });
        }
    }
    places
}

fn scan_blob(bytes: &[u8], predecessor: Predecessor<'_, Vec<Sighting>>) -> Vec<Sighting> {
    // After a version without secrets, one can only show up near an edit.
    if let Some((old, sightings)) = predecessor
        && sightings.is_empty()
        && memchr::memchr(0, bytes).is_none()
        && (novel_parts(old, bytes, secrets::REACH).into_iter())
            .all(|part| secrets::find(&bytes[part]).is_empty())
    {
        return Vec::new();
    }
    // Decoding gives the right lines. The raw bytes still count, since a byte order mark can lie.
    let mut sightings =
        decode_utf16(bytes).map_or_else(Vec::new, |(text, _)| scan(text.as_bytes()));
    sightings.extend(scan(bytes));
    sightings
}

fn scan(bytes: &[u8]) -> Vec<Sighting> {
    let (mut counted, mut line) = (0, 1);
    let sight = |secret: Secret| {
        line += memchr::memchr_iter(b'\n', &bytes[counted..secret.range.start]).count();
        counted = secret.range.start;
        Sighting { secret, line: u32::try_from(line).unwrap_or(u32::MAX) }
    };
    secrets::find(bytes).into_iter().map(sight).collect()
}

fn observe(secret: &Secret, carrier: Carrier, place: Place) -> Observation {
    let (severity, confidence) = match secret.certainty {
        Certainty::Known => (Severity::Block, Confidence::High),
        Certainty::Guess => (Severity::Warn, Confidence::Low),
    };
    let name = match secrets::abbreviate(&secret.value).as_str() {
        "…" => secret.kind.to_owned(),
        abbreviation => format!("{} {abbreviation}", secret.kind),
    };
    let carrier = match carrier {
        Carrier::File => "",
        Carrier::Path => " in the path",
        Carrier::Message => " in the commit message",
        Carrier::Header => " in the commit's author or another header",
    };
    let commit = place.commit.map(|id| id.to_string()).unwrap_or_default();
    Observation {
        severity,
        confidence,
        place,
        symbol: String::new(),
        content: secret.value.clone(),
        message: format!("{name}{carrier}: remove it from history"),
        advice: format!(
            "Rewrite commit {commit:.7} without it: a later commit that deletes it is not \
             enough. If it is real, have it revoked."
        ),
    }
}
