//! Nothing short of a whole review reads as passed.

use super::*;

#[track_caller]
fn assert_fails(bench: &Bench, model: &Scripted<'_>, cause: &str) -> Outcome {
    let outcome = bench.review_add(model);
    assert_check(&outcome, CheckStatus::Failed, cause);
    assert_check(&outcome, CheckStatus::Failed, "Not reviewed: add.py");
    assert!(outcome.transcript.conversations[0].failure.as_ref().unwrap().contains(cause));
    assert!(bench.cache.0.borrow().is_empty());
    outcome
}

#[test]
fn a_good_answer_counts_only_after_a_clean_end() {
    for (stop, cause) in [
        (Stop::Refusal, "refused"),
        (Stop::OutputLimit, "cut off at 16000 tokens"),
        (Stop::Other("pause_turn".to_owned()), "(pause_turn)"),
        (Stop::Other(String::new()), "(none given)"),
        (Stop::ToolCalls, "not an answer"),
    ] {
        let model = Scripted::new(|_| Ok(Reply { stop: stop.clone(), ..quiet()? }));
        assert!(assert_fails(&Bench::new(), &model, cause).usage.total() > 0);
        assert_eq!(model.count(), 1);
    }
}

#[test]
fn every_error_of_the_back_end_fails_the_check() {
    for (error, cause) in [
        (ModelError::PromptTooLong, "`context_tokens`"),
        (ModelError::ToolsUnsupported, "no tool calls"),
        (ModelError::BudgetSpent("today's budget is spent".to_owned()), "budget is spent"),
        (ModelError::Cancelled, "cancelled"),
        (ModelError::Failed("status 500\u{1b}".to_owned()), r" 500\u{1b}"),
    ] {
        assert_fails(&Bench::new(), &Scripted::new(|_| Err(error.clone())), cause);
    }
}

#[test]
fn an_invalid_reply_is_asked_for_once_more_without_tools() {
    let quoted = r#"The file says {"summary": "", "findings": []}"#;
    for text in ["", "Looks good!", "{}", r#"{"summary": "Fine."}"#, r#"["", []]"#, quoted] {
        let model = Scripted::new(|_| Ok(reply(text)));
        assert_fails(&Bench::new(), &model, "not an answer");
        assert_eq!(model.count(), 2);
    }
    let model = Scripted::new(|it| if it.tools.is_empty() { quiet() } else { Ok(reply("Fine.")) });
    assert_eq!(Bench::new().review_add(&model).check.status, CheckStatus::Passed);
}

fn counting(input_tokens: u64, cached_input_tokens: u64) -> Scripted<'static> {
    let usage = Usage { input_tokens, cached_input_tokens, output_tokens: 9 };
    Scripted::new(move |_| Ok(Reply { usage, ..quiet()? }))
}

#[test]
fn a_prompt_that_the_server_cut_is_noticed() {
    assert_fails(&Bench::new(), &counting(120, 0), "read only 120 tokens");
    assert_eq!(Bench::new().review_add(&counting(700, 690)).check.status, CheckStatus::Passed);

    let forgetful = Scripted::new(|request| {
        let is_first = request.turns.len() == 1;
        let mut reply = if is_first { call("list_files", &json!({}))? } else { quiet()? };
        reply.usage.input_tokens = if is_first { 1000 } else { 900 };
        Ok(reply)
    });
    assert_fails(&Bench::new(), &forgetful, "read only 900 tokens");
}

#[test]
fn text_that_takes_few_tokens_is_not_mistaken_for_a_cut() {
    let rules = format!("{}{}\n", " ".repeat(100), "-".repeat(150)).repeat(60);
    let outcome = Bench::new().review(&[], &[("a.txt", &rules)], &counting(1000, 0));
    assert_eq!(outcome.check.status, CheckStatus::Passed);
}

#[test]
fn a_server_that_counts_nothing_is_charged_an_estimate() {
    let outcome = Bench::new().review_add(&counting(0, 0));
    assert_check(&outcome, CheckStatus::Passed, "a cut prompt would not show");
    assert!(outcome.usage.input_tokens > 500);
}

#[test]
fn nothing_is_sent_without_time_or_budget() {
    let model = Scripted::new(|_| quiet());
    assert_fails(&Bench::with(|it| it.model.timeout = Duration::ZERO), &model, "`timeout`");
    assert_fails(
        &Bench::with(|it| it.model.tokens_per_revision = 500),
        &model,
        "500 tokens is spent",
    );
    assert_eq!(model.count(), 0);
}

#[test]
fn a_spent_budget_names_what_is_left_and_keeps_what_was_found() {
    let mut bench = Bench::narrow();
    bench.model.tokens_per_revision = 5000;
    let model = Scripted::finding(json!([{ "path": "src/m00.py", "line": 1 }]));
    let files = many_files();
    let outcome = bench.review(&[], &borrowed(&files), &model);

    let first_unsent = files.iter().find(|(path, _)| !model.sent().contains(path)).unwrap();
    assert_check(&outcome, CheckStatus::Failed, &format!("Not reviewed: {}", first_unsent.0));
    assert_eq!(outcome.findings.len(), 1);
    assert!((1..=5000).contains(&outcome.usage.total()));
}

#[test]
fn a_failure_on_the_claims_fails_the_check() {
    let bench = Bench::with(|it| it.message = "Done".to_owned());
    let model = Scripted::new(|it| if is_claims(it) { Ok(reply("No.")) } else { quiet() });
    assert_check(&bench.review_add(&model), CheckStatus::Failed, "Not reviewed: the claims.");
}

#[test]
fn a_model_that_never_stops_looking_runs_out_of_turns() {
    let model = Scripted::new(|_| call("list_files", &json!({})));
    assert_fails(&Bench::with(|it| it.model.turns = 3), &model, "`turns`");
    assert_eq!(model.count(), 3);
}

#[test]
fn a_panic_fails_the_check_without_its_message() {
    let outcome = Bench::new().review_add(&Scripted::new(|_| panic!("private")));
    assert_check(&outcome, CheckStatus::Failed, "a bug in Holdbay");
    assert!(!outcome.check.detail.contains("private"));
}

#[test]
fn a_file_that_is_too_large_to_read_fails_the_check_and_a_binary_is_named() {
    let (bench, model) = (Bench::new(), Scripted::new(|_| quiet()));
    let outcome = bench.review(&[], &[("logo.png", "\0\u{1}\u{2}\0")], &model);
    assert_check(&outcome, CheckStatus::Passed, "seen only by name: logo.png.");

    let padded = "\n".repeat(usize::try_from(crate::change::SIZE_LIMIT).unwrap() + 1);
    let outcome = bench.review(&[], &[("add.py", AFTER), ("big.py", &padded)], &model);
    assert_check(&outcome, CheckStatus::Failed, "Not reviewed: big.py (too large).");
}

#[test]
fn a_dropped_turn_is_noticed_though_the_count_has_grown() {
    let model = Scripted::new(|request| {
        let is_first = request.turns.len() == 1;
        let read = json!({ "path": "long.txt" });
        let mut reply = if is_first { call("read_file", &read)? } else { quiet()? };
        reply.usage.input_tokens = if is_first { 3000 } else { 3100 };
        Ok(reply)
    });
    let long = "some words on a line\n".repeat(200);
    let (before, after) = ([("long.txt", &*long)], [("long.txt", &*long), ("add.py", AFTER)]);
    let outcome = Bench::new().review(&before, &after, &model);
    assert_check(&outcome, CheckStatus::Failed, "read only 3100 tokens");
}

#[test]
fn a_round_count_from_a_local_server_is_tested_with_a_longer_prompt() {
    let local = || Bench::with(|it| it.model.provider = Provider::OpenaiCompatible);
    // What Ollama leaves of a prompt in contexts of 4096, 8192 and 10000 tokens.
    for left in [2050, 4095, 4096, 4108, 5002] {
        assert_fails(&local(), &counting(left, 0), &format!("read only {left} tokens"));
    }
    let honest = Scripted::new(|request| {
        let input_tokens = if request.output_tokens == 16 { 2060 } else { 2050 };
        Ok(Reply { usage: Usage { input_tokens, ..Usage::default() }, ..quiet()? })
    });
    let outcome = local().review_add(&honest);
    assert_eq!((outcome.check.status, outcome.usage.total()), (CheckStatus::Passed, 4110));
    let requests = honest.requests.borrow();
    assert!(requests[1].starts_with(&requests[0]) && requests[1].len() > requests[0].len());

    let model = counting(2200, 0);
    assert_eq!((local().review_add(&model).check.status, model.count()), (CheckStatus::Passed, 1));
}

#[test]
fn a_reply_that_is_cut_off_and_uncounted_is_charged_its_limit() {
    let cut_off = Reply { stop: Stop::OutputLimit, usage: Usage::default(), ..reply("") };
    let outcome = assert_fails(&Bench::new(), &Scripted::new(|_| Ok(cut_off.clone())), "cut off");
    assert_eq!(outcome.usage.output_tokens, 16_000);
}
