//! Counts the secrets that Holdbay finds and the false alarms that it raises, beside Kingfisher and
//! gitleaks where they are installed, in a repository that is generated from a seed.
//!
//! `cargo bench --bench secrets -- [SEED] [--misses]`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

mod credentials;
mod look_alikes;
mod places;
mod random;
mod repository;
mod scanners;

use std::collections::HashSet;
use std::process::ExitCode;

use credentials::{FAMOUS, IN_CONTEXT, OTHERS, SPELLINGS};
use places::PLACES;
use random::Random;
use repository::{Arrival, Case, Repository};
use scanners::SCANNERS;

const TOKENS_PER_PLACE: usize = 3;
const LOOK_ALIKES: &str = "look-alikes";

fn main() -> ExitCode {
    let seed = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1);
    let cases = cases(&mut Random(seed));
    let repository = Repository::of(&cases);

    println!("Seed {seed}");
    let mut scores = Vec::new();
    for scanner in &SCANNERS {
        let Some(reported) = scanner.scan(&repository) else {
            println!("{} is not installed", scanner.name);
            continue;
        };
        let score = Score::of(&cases, &reported);
        println!("{}: {} found, {} false alarms", scanner.name, score.found, score.false_alarms);
        print_groups(&cases, &reported);
        scores.push(score);
    }
    let (ours, peers) = scores.split_first().unwrap();
    let is_ahead = |peer: &Score| ours.found > peer.found && ours.false_alarms < peer.false_alarms;
    if peers.iter().all(is_ahead) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn cases(random: &mut Random) -> Vec<Case> {
    let added = |group, (file, text): (&'static str, String)| Case {
        group,
        name: file.to_owned(),
        file,
        content: text.into(),
        arrival: Arrival::Added,
    };
    let mut cases = Vec::new();
    for (name, template) in FAMOUS.iter().chain(OTHERS) {
        let (file, spelling) = *random.pick(SPELLINGS);
        let text = spelling.replace("NAME", name).replace("VALUE", &random.fill(template));
        cases.push(Case { name: format!("{name} in {file}"), ..added("providers", (file, text)) });
    }
    for place in PLACES.iter().flat_map(|place| [place; TOKENS_PER_PLACE]) {
        let (name, template) = random.pick(FAMOUS);
        let line = format!("{name}=\"{}\"", random.fill(template));
        cases.push(Case {
            group: "awkward places",
            name: format!("{name}, {}", place.name),
            file: place.file,
            content: (place.content)(&line, random),
            arrival: place.arrival,
        });
    }
    for &(file, template) in IN_CONTEXT {
        cases.push(added("known by context", (file, random.fill(template))));
    }
    cases.extend(credentials::private_keys(random).into_iter().map(|it| added("private keys", it)));
    cases.extend(look_alikes::all(random).into_iter().map(|it| added(LOOK_ALIKES, it)));
    cases
}

/// A case counts once, with a finding of any severity.
struct Score {
    found: usize,
    false_alarms: usize,
}

impl Score {
    fn of(cases: &[Case], reported: &HashSet<usize>) -> Self {
        let false_alarms = reported.iter().filter(|&&at| cases[at].group == LOOK_ALIKES).count();
        Self { found: reported.len() - false_alarms, false_alarms }
    }
}

fn print_groups(cases: &[Case], reported: &HashSet<usize>) {
    let wants_misses = std::env::args().any(|argument| argument == "--misses");
    let outcomes: Vec<_> =
        cases.iter().enumerate().map(|(at, case)| (case, reported.contains(&at))).collect();
    for outcomes in outcomes.chunk_by(|a, b| a.0.group == b.0.group) {
        let group = outcomes[0].0.group;
        let count = outcomes.iter().filter(|(_, is_reported)| *is_reported).count();
        println!("  {group:18}{count:3} of {}", outcomes.len());
        for &(case, is_reported) in outcomes {
            if wants_misses && is_reported == (group == LOOK_ALIKES) {
                println!("      wrong about {}", case.name);
            }
        }
    }
}
