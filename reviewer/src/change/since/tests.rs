use crate::change::{Edit, FileChange};
use crate::testing::Scratch;

type Files<'a> = &'a [(&'a str, &'a str)];

const NINE: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/// What is new, as `path -removed +added`, and then each conflict as `!path`.
fn progress(old_base: Files, earlier: Files, new_base: Files, later: Files) -> Vec<String> {
    let scratch = Scratch::new();
    let old_base = scratch.commit(&[], old_base);
    let new_base = scratch.commit(&[old_base], new_base);
    let earlier = scratch.change(old_base, scratch.commit(&[old_base], earlier));
    let later = scratch.change(new_base, scratch.commit(&[new_base], later));
    let progress = later.since(&earlier, &scratch.repo).unwrap();
    let describe = |file: &FileChange| {
        let diff = file.load(&scratch.repo).unwrap();
        let lines = |text: Option<&str>, sign: &str, range: &std::ops::Range<u32>| {
            let lines = text.unwrap_or("").lines().skip(range.start as usize).take(range.len());
            lines.flat_map(|line| [sign, line]).collect::<String>()
        };
        let edit = |Edit { old, new }: &Edit| {
            lines(diff.old.text(), " -", old) + &lines(diff.new.text(), " +", new)
        };
        file.display_path() + &diff.edits.iter().map(edit).collect::<String>()
    };
    let conflicts = progress.conflicts.iter().map(|entry| format!("!{}", entry.display_path()));
    progress.files.iter().map(describe).chain(conflicts).collect()
}

#[test]
fn a_plain_rebase_shows_nothing() {
    let (edited, upstream) = (NINE.replace('1', "one"), NINE.replace('9', "nine"));
    let both = edited.replace('9', "nine");
    let found = progress(
        &[("src/a", NINE)],
        &[("src/a", &edited), ("new", "x\n")],
        &[("src/a", &upstream), ("theirs", "y\n")],
        &[("src/a", &both), ("new", "x\n"), ("theirs", "y\n")],
    );
    assert_eq!(found, [""; 0]);
}

#[test]
fn an_edit_made_during_a_rebase_shows_alone() {
    let (edited, upstream) = (NINE.replace('1', "one"), NINE.replace('9', "nine"));
    let sneaked = edited.replace('9', "nine").replace('5', "five");
    let found =
        progress(&[("a", NINE)], &[("a", &edited)], &[("a", &upstream)], &[("a", &sneaked)]);
    assert_eq!(found, ["a -5 +five"]);
}

#[test]
fn undoing_the_targets_work_shows() {
    let (edited, upstream) = (NINE.replace('1', "one"), NINE.replace('9', "nine"));
    let found = progress(
        &[("a", NINE), ("b", "old\n")],
        &[("a", &edited), ("b", "old\n")],
        &[("a", &upstream), ("b", "fixed\n")],
        &[("a", &edited), ("b", "old\n")],
    );
    assert_eq!(found, ["a -nine +9", "b -fixed +old"]);
}

#[test]
fn work_that_was_dropped_shows() {
    let base: Files = &[("a", "old\n")];
    assert_eq!(
        progress(base, &[("a", "new\n"), ("b", "x\n")], base, base),
        ["a -new +old", "b -x"]
    );
}

#[test]
fn a_conflict_shows_the_files_whole_change_and_is_named() {
    let found = progress(
        &[("a", "old\n"), ("b", "old\n"), ("c/d", "old\n")],
        &[("a", "mine\n"), ("b", "mine\n"), ("c/d", "mine\n")],
        &[("a", "theirs\n"), ("b", "theirs\n"), ("c", "a file now\n")],
        &[("a", "mine\n"), ("b", "theirs\n"), ("c", "a file now\n")],
    );
    assert_eq!(found, ["a -theirs +mine", "!a", "!b", "!c/d"]);
}

#[test]
fn an_edit_that_moves_within_its_file_shows() {
    let base: Files = &[("a", NINE)];
    let (early, late) = (NINE.replace("2\n", "2\ncheck\n"), NINE.replace("8\n", "8\ncheck\n"));
    assert_eq!(progress(base, &[("a", &early)], base, &[("a", &late)]), ["a -check +check"]);
}

#[test]
fn binary_files_that_both_sides_changed_conflict() {
    let version = |middle: &str| format!("\0\0{middle}\n");
    let [old, mine, theirs] = ["old", "mine", "theirs"].map(version);
    let found = progress(&[("a", &old)], &[("a", &mine)], &[("a", &theirs)], &[("a", &mine)]);
    assert_eq!(found, ["a", "!a"]);
}
