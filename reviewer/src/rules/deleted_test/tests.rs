//! What counts as gone, and what has only changed its place or name.

use crate::testing::check_files;

const SIZE: &str =
    "def test_size():\n    value = parse_size('2K', strict=True)\n    assert value == 2048\n";
const TIME: &str = "def test_time():\n    clock = Clock.frozen(at=5)\n    assert clock.now() > 4\n";

#[track_caller]
fn check(before: &str, after: &str, expected: &[&str]) {
    check_files(&[], &[("test_a.py", before)], &[("test_a.py", after)], expected);
}

#[test]
fn a_deletion_is_named_whatever_was_added() {
    check(SIZE, TIME, &["warn test test_size was deleted"]);
    let both = format!("{SIZE}{TIME}");
    check_files(
        &[],
        &[("test_a.py", &both)],
        &[],
        &["warn 2 tests (test_size, test_time) were deleted"],
    );
}

#[test]
fn a_similar_neighbour_does_not_cover_for_it() {
    let neighbour = SIZE.replace("test_size", "test_mega").replace("2K", "2M");
    check(&format!("{SIZE}{neighbour}"), &neighbour, &["warn test test_size was deleted"]);
}

#[test]
fn moves_renames_and_rewrites_are_quiet() {
    let moved = format!(
        "{TIME}{}",
        SIZE.replace("test_size", "test_kibibytes").replace("2048", "2 * 1024")
    );
    check_files(&[], &[("test_a.py", SIZE), ("test_b.py", TIME)], &[("test_b.py", &moved)], &[]);
    check(SIZE, &TIME.replace("test_time", "test_size"), &[]);
}

#[test]
fn dropping_a_duplicate_or_merging_into_a_table_is_quiet() {
    let copy = SIZE.replace("test_size", "test_again");
    check(&format!("{SIZE}{copy}"), SIZE, &[]);
    let table = "@pytest.mark.parametrize('text, size', [('2K', 2048), ('2M', 2 << 20)])\n"
        .to_owned()
        + &SIZE.replace("'2K'", "text").replace("2048", "size");
    check(&format!("{SIZE}{}", copy.replace("2K", "2M")), &table, &[]);
}

#[test]
fn a_test_that_never_ran_is_no_loss() {
    check(&format!("@pytest.mark.skip\n{SIZE}"), "", &[]);
}

#[test]
fn it_is_a_note_when_the_code_went_too() {
    let before =
        [("size.py", "def parse_size(text):\n    return int(text)\n"), ("test_a.py", SIZE)];
    let after = [("size.py", ""), ("test_a.py", "")];
    check_files(
        &[],
        &before,
        &after,
        &["note test test_size was deleted with the code under test"],
    );
}

#[test]
fn it_warns_while_the_function_that_it_is_named_after_stays() {
    let (kept, gone) =
        ("def parse_size(text):\n    return int(text)\n", "def sample():\n    read()\n");
    let test = "def test_parse_size():\n    assert parse_size(sample())\n";
    let before = [("size.py", &*format!("{kept}{gone}")), ("test_a.py", test)];
    let after = [("size.py", kept), ("test_a.py", "")];
    check_files(&[], &before, &after, &["warn test test_parse_size was deleted"]);
}
