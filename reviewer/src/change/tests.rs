//! Reading changes from real repositories.

use super::*;
use crate::testing::Scratch;

fn paths(change: &Change) -> Vec<String> {
    let side = |entry: &Option<Entry>| entry.as_ref().map_or("-".to_owned(), Entry::display_path);
    change.files.iter().map(|file| format!("{} {}", side(&file.old), side(&file.new))).collect()
}

fn diff(path: &str, old: &[u8], new: &[u8]) -> FileDiff {
    let scratch = Scratch::new();
    let base = scratch.commit_tree(&[], scratch.tree(&[(path, old)]), "Ada", "Old");
    let head = scratch.commit_tree(&[base], scratch.tree(&[(path, new)]), "Ada", "New");
    scratch.change(base, head).files[0].load(&scratch.repo).unwrap()
}

#[test]
fn a_change_starts_at_the_merge_base_and_lists_parents_first() {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[("a", "1")]);
    let target = scratch.commit(&[base], &[("a", "1"), ("theirs", "1")]);
    let first = scratch.commit(&[base], &[("a", "2")]);
    let head = scratch.commit(&[first], &[("a", "2"), ("src/b", "3")]);

    let change = scratch.change(target, head);
    assert_eq!(change.merge_base, base);
    assert_eq!(change.commits.iter().map(|commit| commit.id).collect::<Vec<_>>(), [first, head]);
    assert_eq!(paths(&change), ["a a", "- src/b"]);
}

#[test]
fn a_merge_that_drops_the_targets_work_shows_the_deletion() {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[("a", "1")]);
    let target = scratch.commit(&[base], &[("a", "1"), ("fix", "2")]);
    let head = scratch.commit(&[base, target], &[("a", "1")]);
    assert_eq!(paths(&scratch.change(target, head)), ["fix -"]);
}

#[test]
fn renames_are_paired_and_a_file_can_become_a_folder() {
    let scratch = Scratch::new();
    let base =
        scratch.commit(&[], &[("same", "s"), ("close", "1\n2\n3\n"), ("x", "x"), ("x.y", "")]);
    let after = [("moved", "s"), ("near", "1\n2\n4\n"), ("x/z", "z"), ("x.y", "")];
    let change = scratch.change(base, scratch.commit(&[base], &after));
    assert_eq!(paths(&change), ["same moved", "close near", "x -", "- x/z"]);
}

#[test]
fn modes_links_and_submodules_show() {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[("link", "x"), ("run", "x")]);
    let blob = scratch.repo.blob(b"x").unwrap();
    let mut tree = scratch.repo.treebuilder(None).unwrap();
    tree.insert("link", blob, 0o120_000).unwrap();
    tree.insert("run", blob, 0o100_755).unwrap();
    tree.insert("sub", base, 0o160_000).unwrap();
    let head = scratch.commit_tree(&[base], tree.write().unwrap(), "Ada", "Modes");

    let files = scratch.change(base, head).files;
    let modes: Vec<_> = files.iter().map(|file| file.new.as_ref().unwrap().mode).collect();
    assert_eq!(modes, [Mode::Symlink, Mode::Executable, Mode::Submodule]);
    assert_eq!(files[2].load(&scratch.repo).unwrap().new, Content::Submodule(base));
}

#[test]
fn unrelated_and_criss_cross_histories_are_refused() {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[("a", "1")]);
    let stranger = scratch.commit(&[], &[("b", "1")]);
    assert!(matches!(merge_base(&scratch.repo, base, stranger), Err(ChangeError::Unrelated)));

    let [left, right] = ["2", "3"].map(|text| scratch.commit(&[base], &[("a", text)]));
    let [target, head] = [[left, right], [right, left]].map(|pair| scratch.commit(&pair, &[]));
    assert!(matches!(merge_base(&scratch.repo, target, head), Err(ChangeError::SeveralMergeBases)));
}

#[test]
fn trees_that_spell_too_much_are_refused() {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[]);
    let nested = |depth, width| {
        let tree = (0..depth).fold(scratch.tree(&[("leaf", "x")]), |inner, _| {
            let mut outer = scratch.repo.treebuilder(None).unwrap();
            for name in 0..width {
                outer.insert(format!("{name}"), inner, 0o040_000).unwrap();
            }
            outer.write().unwrap()
        });
        Change::read(&scratch.repo, base, scratch.commit_tree(&[base], tree, "Ada", "Nest"))
    };
    assert!(matches!(nested(9, 10), Err(ChangeError::TooManyPaths { .. })));
    assert!(matches!(nested(300, 1), Err(ChangeError::TooDeep { .. })));
    assert_eq!(nested(2, 10).unwrap().files.len(), 100);
}

#[test]
fn a_changed_line_ending_is_an_edit() {
    assert_eq!(diff("a", b"x\ny\n", b"x\ny\r\n").edits, [Edit { old: 1..2, new: 1..2 }]);
    assert_eq!(diff("a", b"x\n", b"x").edits, [Edit { old: 0..1, new: 0..1 }]);
}

#[test]
fn text_is_decoded() {
    for (bytes, encoding) in [
        (&b"\xef\xbb\xbfh\xc3\xa9"[..], "UTF-8 with BOM"),
        (b"\xff\xfeh\0\xe9\0", "UTF-16LE with BOM"),
        (b"\0h\0\xe9", "UTF-16BE"),
        (b"h\xe9", "Windows-1252"),
    ] {
        assert_eq!(diff("a", b"", bytes).new, Content::Text { text: "hé".into(), encoding });
    }
}

#[test]
fn nul_bytes_do_not_hide_text() {
    let padded = [&b"evil()\n//"[..], &[0; 500]].concat();
    assert!(diff("a.js", b"", &padded).new.text().is_some());
    assert!(diff("notes", b"", b"one\0two\n").new.text().is_some());
    assert_eq!(diff("a.bin", b"", &padded).new, Content::Binary { size: 509 });
}
