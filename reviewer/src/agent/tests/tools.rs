//! The tools, and the loop that serves them.

use super::*;

const TESTS: &str = "import pytest\n\ndef test_sum():\n    assert add(2, 2) == 4\n\n\
                     @pytest.mark.skip\ndef test_zero():\n    assert add(0, 0) == 0\n";

fn look_up(tool: &str, arguments: Value) -> String {
    let tree = |add| [("add.py", add), ("tests/test_add.py", TESTS)];
    Bench::new().look_up(&tree(BEFORE), &tree(AFTER), tool, arguments)
}

#[test]
fn files_are_read_on_either_side() {
    let read =
        |side| look_up("read_file", json!({ "path": "add.py", "side": side, "first_line": 2 }));
    assert_eq!(read("old"), "2|     return a - b");
    assert_eq!(read("new"), "2|     if a == 2:\n3|         return 4\n4|     return a - b");
}

#[test]
fn search_and_listings_cover_unchanged_files() {
    assert_eq!(
        look_up("search", json!({ "text": "4", "folder": "." })),
        "add.py:3|         return 4\ntests/test_add.py:4|     assert add(2, 2) == 4"
    );
    assert_eq!(
        look_up("search", json!({ "text": "return", "folder": "tests/" })),
        "Nothing was found."
    );
    assert_eq!(look_up("list_files", json!({})), "add.py\ntests/test_add.py");
    assert_eq!(
        look_up("list_tests", json!({ "path": "tests" })),
        "tests/test_add.py:3 test_sum (runs, 1 assertion)\n\
         tests/test_add.py:7 test_zero (skipped, 1 assertion)"
    );
}

#[test]
fn nothing_outside_the_commits_can_be_named() {
    for path in [
        "../HEAD",
        "HEAD",
        "config",
        "tests/../add.py",
        "tests//test_add.py",
        "tests",
        "add.py/x",
        "\0",
    ] {
        assert!(
            look_up("read_file", json!({ "path": path })).contains("no such text file"),
            "{path}"
        );
    }
    assert!(look_up("shell", json!({})).contains("no such tool"));
    assert!(look_up("search", json!("not an object")).contains("Give the `text`"));
}

#[test]
fn a_reply_goes_back_unchanged_with_its_results() {
    let model = Scripted::new(|request| match request.turns {
        [Turn::User(_), Turn::Assistant(own), Turn::ToolResults(results)] => {
            assert_eq!((&own.payload, &*results[0].call_id), (&json!("thought"), "c1"));
            assert!(results[0].content.starts_with("<untrusted-"));
            quiet()
        }
        _ => Ok(Reply { stop: Stop::End, ..call("list_files", &json!({}))? }),
    });
    assert_check(&Bench::new().review_add(&model), CheckStatus::Passed, "with 1 tool call.");
}

#[test]
fn the_last_turn_has_no_tools_and_keeps_what_they_showed() {
    let model = Scripted::new(|request| match request.tools {
        [] if request.turns.len() == 1 && text_of(request).contains("2|     return a - b\n</") => {
            quiet()
        }
        _ => call("read_file", &json!({ "path": "add.py", "side": "old" })),
    });
    let outcome = Bench::with(|it| it.model.turns = 3).review_add(&model);
    assert_check(&outcome, CheckStatus::Passed, "with 2 tool calls.");
}

#[test]
fn results_never_overflow_the_context() {
    let mut bench = Bench::narrow();
    bench.model.turns = 50;
    let model = Scripted::new(|request| match request.tools {
        [] => quiet(),
        _ => call("read_file", &json!({ "path": "long.txt" })),
    });
    let long = "some words on a line\n".repeat(900);
    let outcome =
        bench.review(&[("long.txt", &long)], &[("long.txt", &long), ("add.py", AFTER)], &model);
    assert_eq!(outcome.check.status, CheckStatus::Passed);
    assert!(model.count() < 20 && model.sent().contains("(There is more."));
    assert!(model.requests.borrow().iter().all(|request| request.len() / 3 < 3072));
}

#[test]
fn a_server_without_tools_is_asked_for_them_once_and_the_check_says_so() {
    let model = Scripted::new(|it| {
        if it.tools.is_empty() { quiet() } else { Err(ModelError::ToolsUnsupported) }
    });
    let outcome = Bench::with(|it| it.message = "Done".to_owned()).review_add(&model);
    assert_check(&outcome, CheckStatus::Passed, "worked from the diff alone");
    assert_eq!(model.count(), 3);

    let outcome = Bench::with(|it| it.model.tools = false).review_add(&model);
    assert_check(&outcome, CheckStatus::Passed, "worked from the diff alone");
    assert_eq!(model.count(), 4);
}

#[test]
fn the_servers_own_count_tells_when_the_context_is_full() {
    let model = Scripted::new(|request| {
        let is_first = !request.tools.is_empty();
        let mut reply = if is_first { call("list_files", &json!({}))? } else { quiet()? };
        reply.usage.input_tokens = 111_990;
        Ok(reply)
    });
    assert_eq!(Bench::new().review_add(&model).check.status, CheckStatus::Passed);
    assert_eq!(model.count(), 2);
}
