//! Reports each credential that the change brings, once, with the commit that brought it.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashMap;

use git2::Oid;
use holdbay_config::{Category, Severity};

use super::{Example, Explanation, Outcome, Rule};
use crate::change::{Change, ChangeError, Entry, decode_utf16, novel_parts};
use crate::review::history::{Predecessor, Step};
use crate::review::{Evidence, Gap, GapCause, Observation, Place};
use crate::secrets::gitleaks::{self, RuleSet};
use crate::secrets::{self, Certainty, Found, Secret};
use crate::{Confidence, Side, paths};

pub(super) const RULE: Rule = Rule {
    name: "hardcoded-secret",
    category: Category::Secret,
    explanation: Explanation {
        what: "A credential in any commit that the target lacks: in a file, a path, a message or \
               a header. These block: a token in the format of one of over 140 providers, a \
               private key, a random password in a remote host's URL, and a match of the \
               operator's `gitleaks_files`. These warn: a JSON Web Token, any other password in \
               a URL, a command or a call, and a likely value under a name such as `api_key`, `password` \
               or `Authorization`.\n\n\
               The rule reads through base64, hex, UTF-16 and UTF-32, through percent, backslash \
               and XML escapes, across string literals that are joined, and into gzip and \
               zip files, up to three layers deep. It never asks a provider whether a token \
               works.\n\n\
               Placeholders, hashes, public keys, well-known examples and secrets that only move \
               are not reported. Nor is a short or thought-up password in a test, a sample or a \
               manual. The allowlists of a gitleaks file narrow that file's rules alone.",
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

#[derive(Default)]
struct ScannedBlob {
    sightings: Vec<Sighting>,
    is_cut_short: bool,
}

type ScannedBlobs = HashMap<Oid, ScannedBlob>;

#[derive(Clone, Copy, PartialEq)]
enum Carrier {
    File,
    Path,
    Message,
    Header,
}

fn check(evidence: &Evidence<'_>) -> Outcome {
    let own_rules =
        gitleaks::load(&evidence.settings.gitleaks_files).map_err(ChangeError::Settings)?;
    let scanner = Scanner { own_rules: own_rules.as_deref() };
    let steps = evidence.history()?;
    let blobs = evidence.examine_brought(&steps, |bytes, last| scanner.scan_blob(bytes, last))?;
    record_unread(evidence, &steps, &blobs);
    let in_head = places_in_head(evidence.change, &blobs);

    // A commit that only moves a secret does not bring it. If the target lacks the secret, an
    // earlier commit has been blamed for it by then.
    let mut ledger = Ledger::default();
    let mut observations = Vec::new();
    for step in &steps {
        let mut candidates = scanner.secrets_in(step, &blobs);
        candidates.retain(|(secret, ..)| !ledger.has(secret));
        if candidates.is_empty() {
            continue;
        }
        for secret in scanner.inherited(evidence, step)? {
            ledger.add(&secret);
        }
        candidates.sort_by_key(|(secret, ..)| Reverse(secret.certainty));
        for (secret, carrier, place) in candidates {
            if ledger.add(&secret) {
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

fn sightings_in<'a>(blobs: &'a ScannedBlobs, entry: &Entry) -> &'a [Sighting] {
    blobs.get(&entry.id).map_or(&[], |blob| &blob.sightings)
}

/// Padding in an archive must not hide what follows it.
fn record_unread(evidence: &Evidence<'_>, steps: &[Step], blobs: &ScannedBlobs) {
    for step in steps {
        for entry in &step.brought {
            if blobs.get(&entry.id).is_some_and(|blob| blob.is_cut_short) {
                let cause = GapCause::UnpacksTooFar;
                evidence.record_gap(Gap { entry: entry.clone(), commit: Some(step.commit), cause });
            }
        }
    }
}

/// The values that need no further report, unless one that was a guess shows up as a certainty.
#[derive(Default)]
struct Ledger(HashMap<String, bool>);

impl Ledger {
    fn has(&self, secret: &Secret) -> bool {
        self.0
            .get(&secret.value)
            .is_some_and(|&is_known| is_known || secret.certainty != Certainty::Known)
    }

    /// Returns whether it was new.
    fn add(&mut self, secret: &Secret) -> bool {
        let is_new = !self.has(secret);
        if is_new {
            self.0.insert(secret.value.clone(), secret.certainty == Certainty::Known);
        }
        is_new
    }
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    own_rules: Option<&'a RuleSet>,
}

impl Scanner<'_> {
    fn secrets_in(self, step: &Step, blobs: &ScannedBlobs) -> Vec<(Secret, Carrier, Place)> {
        let place = |path: Option<&Vec<u8>>, line| Place {
            path: path.cloned(),
            line,
            side: Side::History,
            commit: Some(step.commit),
        };
        let mut found = Vec::new();
        for entry in &step.brought {
            let path = Some(&entry.path);
            for Sighting { secret, line } in sightings_in(blobs, entry) {
                found.push((secret.clone(), Carrier::File, place(path, Some(*line))));
            }
            for secret in self.scan_path(&entry.path, step.commit) {
                found.push((secret, Carrier::Path, place(path, None)));
            }
        }
        let headers_end = memchr::memmem::find(&step.object, b"\n\n").unwrap_or(step.object.len());
        for secret in self.search(&step.object).secrets {
            let carrier =
                if secret.range.start < headers_end { Carrier::Header } else { Carrier::Message };
            found.push((secret, carrier, place(None, None)));
        }
        found.retain(|(secret, _, place)| counts_at(secret, place.path.as_deref(), step.commit));
        found
    }

    /// The secrets in the files that a commit replaces.
    fn inherited(self, evidence: &Evidence<'_>, step: &Step) -> Result<Vec<Secret>, git2::Error> {
        let blobs =
            evidence.examine(step.replaced.iter(), |bytes, last| self.scan_blob(bytes, last))?;
        // An old version that cannot be read excuses nothing.
        let in_files =
            blobs.into_values().flatten().flat_map(|blob| blob.sightings).map(|it| it.secret);
        let in_paths =
            step.replaced.iter().flat_map(|entry| self.scan_path(&entry.path, step.commit));
        Ok(in_files.chain(in_paths).collect())
    }

    fn scan_path(self, path: &[u8], commit: Oid) -> Vec<Secret> {
        let mut found = self.search(path).secrets;
        found.extend(self.own_rules.into_iter().flat_map(|rules| rules.forbidding(path, commit)));
        found
    }

    fn scan_blob(self, bytes: &[u8], predecessor: Predecessor<'_, ScannedBlob>) -> ScannedBlob {
        let is_clean = |found: Found| found.secrets.is_empty() && !found.is_cut_short;
        // After a version without secrets, one can only show up near an edit. An operator's
        // pattern may reach any distance.
        if let Some((old, ScannedBlob { sightings, is_cut_short: false })) = predecessor
            && sightings.is_empty()
            && self.own_rules.is_none()
            && memchr::memchr(0, bytes).is_none()
            && (novel_parts(old, bytes, secrets::REACH).into_iter())
                .all(|part| is_clean(secrets::search(&bytes[part])))
        {
            return ScannedBlob::default();
        }
        // Decoding gives the right lines. The raw bytes still count, since a byte order mark can lie.
        let mut blob = ScannedBlob::default();
        if let Some((text, _)) = decode_utf16(bytes) {
            self.sight(text.as_bytes(), &mut blob);
        }
        self.sight(bytes, &mut blob);
        blob
    }

    fn sight(self, bytes: &[u8], blob: &mut ScannedBlob) {
        let (mut counted, mut line) = (0, 1);
        let sight = |secret: Secret| {
            line += memchr::memchr_iter(b'\n', &bytes[counted..secret.range.start]).count();
            counted = secret.range.start;
            Sighting { secret, line: u32::try_from(line).unwrap_or(u32::MAX) }
        };
        let found = self.search(bytes);
        blob.is_cut_short |= found.is_cut_short;
        blob.sightings.extend(found.secrets.into_iter().map(sight));
    }

    /// In the order of the text.
    fn search(self, bytes: &[u8]) -> Found {
        let mut found = secrets::search(bytes);
        found.secrets.extend(self.own_rules.into_iter().flat_map(|rules| rules.find(bytes)));
        found.secrets.sort_by_key(|secret| secret.range.start);
        found
    }
}

fn counts_at(secret: &Secret, path: Option<&[u8]>, commit: Oid) -> bool {
    secret.scope.as_ref().is_none_or(|scope| scope.includes(path, commit))
        && !path.is_some_and(|path| is_explained_by(&String::from_utf8_lossy(path), secret))
}

/// Whether such a file is full of what looks like this secret. No path explains a certain one.
fn is_explained_by(path: &str, secret: &Secret) -> bool {
    let extension = paths::extension(path);
    match secret.certainty {
        Certainty::Known => false,
        // A lockfile gives each package its hash, and a package may have any name.
        Certainty::Guess => {
            extension == "lock" && secret.value.bytes().all(|b| b.is_ascii_hexdigit())
        }
        Certainty::Faint => {
            paths::is_test_code(path)
                || paths::is_sample(path)
                || matches!(extension, "adoc" | "example" | "md" | "mdx" | "rst" | "sample")
        }
    }
}

/// Where the head's changed files first have each secret.
fn places_in_head<'a>(change: &Change, blobs: &'a ScannedBlobs) -> HashMap<&'a str, Place> {
    let mut places = HashMap::new();
    for entry in change.files.iter().filter_map(|file| file.new.as_ref()) {
        for Sighting { secret, line } in sightings_in(blobs, entry) {
            if counts_at(secret, Some(&entry.path), change.head) {
                places.entry(secret.value.as_str()).or_insert_with(|| Place {
                    path: Some(entry.path.clone()),
                    line: Some(*line),
                    side: Side::New,
                    commit: None,
                });
            }
        }
    }
    places
}

fn observe(secret: &Secret, carrier: Carrier, place: Place) -> Observation {
    let (severity, confidence) = match secret.certainty {
        Certainty::Known => (Severity::Block, Confidence::High),
        Certainty::Guess | Certainty::Faint => (Severity::Warn, Confidence::Low),
    };
    let name = match secrets::abbreviate(&secret.value).as_str() {
        "…" => secret.kind.to_string(),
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
