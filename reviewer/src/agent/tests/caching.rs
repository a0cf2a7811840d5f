//! Splitting, and paying only for what changed.

use super::*;

#[test]
fn every_line_of_a_large_change_is_sent_in_requests_that_fit() {
    let mut files = many_files();
    let lines: Vec<_> = (0..900).map(|line| format!("row_{line} = 1\n")).collect();
    files.push(("long.py".to_owned(), lines.concat()));
    files.push(("wide.py".to_owned(), format!("x = 1{}; cheat()\n", " ".repeat(9000))));
    let mut bench = Bench::narrow();
    bench.message = format!("{}The end.", "A long story.\n".repeat(300));
    let model = Scripted::new(|_| quiet());
    let outcome = bench.review(&[], &borrowed(&files), &model);

    assert_check(&outcome, CheckStatus::Passed, "Claims were held against the list of files");
    let sent = model.sent();
    assert!(files[..41].iter().flat_map(|(_, text)| text.lines()).all(|line| sent.contains(line)));
    assert!(sent.contains("cheat()") && sent.contains("The end."));
    assert!(model.requests.borrow().iter().all(|request| request.len() / 3 < 3072));
}

#[test]
fn a_new_revision_pays_only_for_the_parts_that_changed() {
    let (bench, mut files) = (Bench::narrow(), many_files());
    let script = || Scripted::finding(json!([{ "path": "src/m39.py", "line": 2 }]));
    let first = bench.review(&[], &borrowed(&files), &script());
    assert!(first.transcript.conversations.len() > 8);

    let model = script();
    let again = bench.review(&[], &borrowed(&files), &model);
    assert_eq!((model.count(), again.usage), (0, Usage::default()));
    assert_check(&again, CheckStatus::Flagged, "answers came from the cache.");
    assert_eq!(
        again.transcript.conversations[0].messages,
        first.transcript.conversations[0].messages
    );

    files[0].1.push_str("more = 1\n");
    files.push(("src/m20b.py".to_owned(), "new = 1\n".to_owned()));
    let next = bench.review(&[], &borrowed(&files), &model);
    assert!((2..=4).contains(&model.count()), "{}", model.count());
    assert_eq!(next.findings, first.findings);
}

#[test]
fn an_answer_lapses_when_what_its_tools_showed_changes() {
    let bench = Bench::new();
    let requests = |tool: &str, arguments: Value, others: Files<'_>| {
        let model = Scripted::calling(tool, arguments);
        bench.review(others, &[others, &[("add.py", AFTER)]].concat(), &model);
        model.count()
    };
    let read = |others: Files<'_>| requests("read_file", json!({ "path": "spec.md" }), others);
    assert_eq!(read(&[("spec.md", "one")]), 2);
    assert_eq!(read(&[("spec.md", "one"), ("other.md", "x")]), 0);
    assert_eq!(read(&[("spec.md", "two")]), 2);

    let search = |others: Files<'_>| requests("search", json!({ "text": "add(2" }), others);
    assert_eq!([search(&[]), search(&[]), search(&[("a.md", "add(2, 2)")])], [2, 0, 2]);
}

#[test]
fn an_answer_lapses_when_a_line_that_it_cites_changes() {
    let (bench, model) =
        (Bench::new(), Scripted::finding(json!([{ "path": "spec.md", "line": 1 }])));
    for spec in ["one", "one", "two"] {
        bench.review(&[("spec.md", spec)], &[("spec.md", spec), ("add.py", AFTER)], &model);
    }
    assert_eq!(model.count(), 2);
}

#[test]
fn another_model_task_or_message_is_asked_afresh_and_a_damaged_entry_too() {
    let mut bench = Bench::with(|it| it.message = "One".to_owned());
    let mut requests_after = |adjust: fn(&mut Bench)| {
        adjust(&mut bench);
        let model = Scripted::new(|_| quiet());
        assert_eq!(bench.review_add(&model).check.status, CheckStatus::Passed);
        model.count()
    };
    assert_eq!(requests_after(|_| ()), 2);
    assert_eq!(requests_after(|_| ()), 0);
    assert_eq!(requests_after(|it| it.message.push('!')), 1);
    assert_eq!(requests_after(|it| it.task.push('!')), 2);
    assert_eq!(requests_after(|it| it.model.name.push('2')), 2);
    assert_eq!(
        requests_after(|it| it.cache.0.borrow_mut().values_mut().for_each(String::clear)),
        2
    );
}

#[test]
fn a_review_that_ran_out_of_budget_goes_on_where_it_stopped() {
    let (mut bench, files) = (Bench::narrow(), many_files());
    bench.model.tokens_per_revision = 8000;
    let model = Scripted::new(|_| quiet());
    let runs = (1..10)
        .find(|_| bench.review(&[], &borrowed(&files), &model).check.status == CheckStatus::Passed);
    assert!(runs.unwrap() > 1);
    assert_eq!(model.sent().matches("File src/m00.py").count(), 1);
}

#[test]
fn a_lockfiles_long_diff_is_named_and_not_sent() {
    let (model, long) = (Scripted::new(|_| quiet()), "name = \"many\"\n".repeat(5000));
    let after = [("app/Cargo.lock", &*long), ("uv.lock", "name = \"few\"\n"), ("add.py", AFTER)];
    let outcome = Bench::narrow().review(&[], &after, &model);
    assert_check(&outcome, CheckStatus::Passed, "seen only by name: app/Cargo.lock.");
    let sent = model.sent();
    assert!(sent.contains("Cargo.lock (added, +5000 -0)") && sent.contains("few"));
    assert_eq!((model.count(), sent.contains("many")), (1, false));
}
