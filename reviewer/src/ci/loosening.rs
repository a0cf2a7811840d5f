//! The ways in which settings can become more lenient from one version to the next.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Sense, Setting};

/// How the settings of one name became more lenient.
pub(crate) struct Loosening {
    pub(crate) sense: Sense,
    pub(crate) name: String,
    /// The values that went, and those that came. One of the two may be empty.
    pub(crate) before: Vec<String>,
    pub(crate) after: Vec<String>,
    pub(crate) line: u32,
    /// Whether the line is one of the old version.
    pub(crate) is_removal: bool,
    /// Whether the earlier values come from another file.
    pub(crate) has_moved: bool,
}

type Groups<'a> = BTreeMap<(Sense, &'a str, &'a str), [Vec<&'a Setting>; 2]>;

pub(crate) fn loosenings(old: &[Setting], new: &[Setting]) -> Vec<Loosening> {
    group([old, new]).values().filter_map(|[old, new]| compare(old, new)).collect()
}

/// The loosenings in each file. A setting that moved is compared with what it was elsewhere.
pub(crate) fn loosenings_across(files: &[[&[Setting]; 2]]) -> Vec<Vec<Loosening>> {
    let files: Vec<Groups<'_>> = files.iter().copied().map(group).collect();
    let (mut left, mut arrived) = (HashMap::new(), HashSet::new());
    for (key, [old, new]) in files.iter().flatten() {
        if new.is_empty() {
            left.entry(key).or_insert(old);
        } else if old.is_empty() {
            arrived.insert(key);
        }
    }
    let compare_moved = |(key, [old, new]): (_, &[Vec<&Setting>; 2])| match left.get(key) {
        Some(earlier) if old.is_empty() => compare(earlier, new).map(|found| Loosening {
            line: new[0].line,
            is_removal: false,
            has_moved: true,
            ..found
        }),
        _ if new.is_empty() && arrived.contains(key) => None,
        _ => compare(old, new),
    };
    files.iter().map(|groups| groups.iter().filter_map(compare_moved).collect()).collect()
}

fn group(versions: [&[Setting]; 2]) -> Groups<'_> {
    let mut groups = Groups::new();
    for (side, settings) in versions.into_iter().enumerate() {
        for setting in settings {
            groups.entry((setting.sense, &setting.job, &setting.name)).or_default()[side]
                .push(setting);
        }
    }
    groups
}

fn compare(old: &[&Setting], new: &[&Setting]) -> Option<Loosening> {
    let first = new.first().or(old.first())?;
    let (lost, gained) = (missing_from(new, old), missing_from(old, new));
    let (before, after) = match first.sense {
        // As many new exclusions as went are the same ones, renamed.
        Sense::Excludes if gained.len() > lost.len() => (Vec::new(), gained),
        Sense::Excludes => (Vec::new(), related(&gained, &lost, covers)),
        Sense::Loosens | Sense::Disarms if new.len() > old.len() => (Vec::new(), gained),
        Sense::Guards if new.is_empty() => (lost, Vec::new()),
        Sense::Selects if new.iter().any(|it| is_everything(&it.value)) => return None,
        Sense::Selects if old.is_empty() => (Vec::new(), gained),
        Sense::Selects if !new.is_empty() => narrowed(lost, &gained, new),
        Sense::Varies if !new.is_empty() => (dropped_variants(&lost, &gained, new), Vec::new()),
        Sense::Floor | Sense::Ceiling | Sense::Allowance | Sense::Grade => {
            eased_limit(first.sense, old, new)?
        }
        _ => return None,
    };
    let values = |settings: &[&Setting]| settings.iter().map(|it| it.value.clone()).collect();
    Some(Loosening {
        sense: first.sense,
        name: first.name.clone(),
        line: after.first().or(before.first())?.line,
        is_removal: after.is_empty(),
        has_moved: false,
        before: values(&before),
        after: values(&after),
    })
}

type Settings<'a> = Vec<&'a Setting>;

fn missing_from<'a>(others: &[&'a Setting], settings: &[&'a Setting]) -> Settings<'a> {
    let mut seen: HashSet<_> = others.iter().map(|it| bare(&it.value)).collect();
    settings.iter().copied().filter(|it| seen.insert(bare(&it.value))).collect()
}

/// Those of `settings` that stand in a relation to one of the first few `others`.
fn related<'a>(
    settings: &[&'a Setting],
    others: &[&Setting],
    holds: fn(&str, &str) -> bool,
) -> Settings<'a> {
    const MOST_COMPARED: usize = 64;
    let is_related = |it: &&Setting| {
        others.iter().take(MOST_COMPARED).any(|other| holds(&it.value, &other.value))
    };
    settings.iter().copied().filter(is_related).collect()
}

fn narrowed<'a>(
    mut lost: Settings<'a>,
    gained: &[&'a Setting],
    new: &[&Setting],
) -> (Settings<'a>, Settings<'a>) {
    let still_run = related(&lost, new, |lost, kept| covers(kept, lost));
    lost = missing_from(&still_run, &lost);
    let parts = related(gained, &lost, |part, whole| covers(whole, part));
    if parts.is_empty() && !gained.is_empty() { Default::default() } else { (lost, parts) }
}

fn bare(pattern: &str) -> &str {
    pattern.trim_start_matches("<rootDir>/").trim_start_matches("./").trim_end_matches('/')
}

fn is_everything(pattern: &str) -> bool {
    let folder = match bare(pattern).split_once("**") {
        Some((folder, rest)) if rest.is_empty() || rest.starts_with("/*.") => bare(folder),
        _ => bare(pattern),
    };
    matches!(folder, "" | "." | "..." | "*" | "spec" | "test" | "tests")
}

/// Whether a path or a pattern takes in another, going by their literal starts.
fn covers(whole: &str, part: &str) -> bool {
    let (whole, part) = (bare(whole), bare(part));
    let folder = |pattern: &'_ str| {
        pattern.split(['*', '{']).next().unwrap_or_default().trim_end_matches(['.', '/']).len()
    };
    let (whole_start, part_start) = (&whole[..folder(whole)], &part[..folder(part)]);
    let is_inside = part_start.strip_prefix(whole_start).is_some_and(|rest| rest.starts_with('/'));
    is_inside || whole_start.is_empty() && !part_start.is_empty()
}

/// What went without a successor. The oldest version may go, as support for it ends.
fn dropped_variants<'a>(
    lost: &[&'a Setting],
    gained: &[&Setting],
    new: &[&Setting],
) -> Settings<'a> {
    let split = |setting: &Setting| {
        let letters: String = setting.value.chars().filter(char::is_ascii_alphabetic).collect();
        let numbers = setting.value.split(|c: char| !c.is_ascii_digit());
        (letters.replace('x', ""), numbers.filter_map(|it| it.parse().ok()).collect::<Vec<u32>>())
    };
    let mut oldest: HashMap<String, Vec<u32>> = HashMap::new();
    for (name, version) in new.iter().map(|it| split(it)) {
        let known = oldest.entry(name).or_insert_with(|| version.clone());
        *known = version.min(std::mem::take(known));
    }
    let is_dropped = |setting: &&Setting| {
        let (name, version) = split(setting);
        oldest.get(&name).is_none_or(|kept| version > *kept)
    };
    lost.iter().copied().filter(|it| gained.is_empty() && is_dropped(it)).collect()
}

fn eased_limit<'a>(
    sense: Sense,
    old: &[&'a Setting],
    new: &[&'a Setting],
) -> Option<(Settings<'a>, Settings<'a>)> {
    let sign = if matches!(sense, Sense::Floor | Sense::Grade) { -1.0 } else { 1.0 };
    let most_lenient = |settings: &[&'a Setting]| {
        let numbers = settings.iter().filter_map(|&it| Some((sign * it.number()?, it)));
        numbers.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    match (most_lenient(old), most_lenient(new), sense) {
        (Some((was, old)), Some((is, new)), _) if is > was => Some((vec![old], vec![new])),
        (None, Some((is, new)), Sense::Allowance) if is > 0.0 => Some((Vec::new(), vec![new])),
        (None, Some((is, new)), Sense::Grade) if is >= 0.0 => Some((Vec::new(), vec![new])),
        (Some((was, old)), None, Sense::Floor) if was < 0.0 && new.is_empty() => {
            Some((vec![old], Vec::new()))
        }
        (Some((_, old)), None, Sense::Ceiling) if new.is_empty() => Some((vec![old], Vec::new())),
        _ => None,
    }
}
