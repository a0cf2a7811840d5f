//! Reports in the shapes that pytest 7, Node 20 and cargo-nextest write.

use super::super::junit::Reader;
use super::super::results::Results;
use super::masker;
use crate::testing::github_token;

fn read(report: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let has_file = |path: &str| ["tests/sub/test_b.py", "test/b.test.mjs"].contains(&path);
    let mut results = Results::default();
    Reader { masker: &masker(), has_file: &has_file }.read(report.as_ref(), &mut results)?;
    let lines = results.0.into_iter().map(|(name, case)| {
        let kind = if case.is_file { "file " } else { "" };
        let counts = Results([(String::new(), case.clone())].into()).counts();
        format!("{kind}{name}: {counts}: {}", case.message)
    });
    Ok(lines.collect())
}

#[test]
fn pytest_reports_modules_that_do_not_load_and_teardowns_apart() {
    let report = r#"<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest">
<testcase classname="" name="tests.sub.test_b"><error message="collection failure">Traceback:
E   ModuleNotFoundError: No module named 'nope'
E   See the manual</error></testcase>
<testcase classname="tests.test_a" name="test_p[a.b]" time="0.000" />
<testcase classname="tests.test_a" name="test_x"><skipped type="pytest.xfail" message="" /></testcase>
<testcase classname="tests.test_a.K" name="test_t"><failure message="a &lt;b&gt;&#10;c&#10; +  where c = f()">.</failure></testcase>
<testcase classname="tests.test_a.K" name="test_t"><error message="failed on teardown"/></testcase>
</testsuite></testsuites>"#;
    let expected = [
        "tests.test_a > test_p[a.b]: 1 passed: ",
        "tests.test_a > test_x: 0 passed, 1 skipped: ",
        "tests.test_a.K > test_t: 0 passed, 2 failed: a <b> c",
        "file tests/sub/test_b.py: 0 passed, 1 failed: ModuleNotFoundError: No module named 'nope'",
    ];
    assert_eq!(read(report).unwrap(), expected);
}

#[test]
fn node_writes_what_xml_forbids_and_repeats_names() {
    let report = "<testsuites>
<testcase name='say &amp;quot;hi&amp;quot; \x1b[1m' classname='test'/>
<testcase name='dup' classname='test'/>
<testcase name='dup' classname='test'><failure message='a\0b&#27;&#65;'>[[1]]></failure></testcase>
<testcase name='later' classname='test'><skipped type='todo' message='true'/><failure/></testcase>
<testsuite name='outer'><testsuite name='inner'><testcase name='deep' classname='test'/></testsuite></testsuite>
<testcase name='/box/project/test/b.test.mjs' classname='test'><failure message='test failed'/></testcase>
<!-- tests 6 --></testsuites>";
    let expected = [
        r"dup: 1 passed, 1 failed: a\u{0}b\u{1b}A",
        "later: 0 passed, 1 skipped: ",
        "outer > inner > deep: 1 passed: ",
        r#"say "hi" \u{1b}[1m: 1 passed: "#,
        "file test/b.test.mjs: 0 passed, 1 failed: test failed",
    ];
    assert_eq!(read(report).unwrap(), expected);
}

#[test]
fn nextest_reports_its_own_retries() {
    let report = r#"<testsuites name="nextest-run"><testsuite name="sizes">
<testcase name="tests::shaky" classname="sizes"><flakyFailure message="late"/></testcase>
<testcase name="tests::bad" classname="sizes">
<failure message="thread &apos;tests::bad&apos; (3) panicked at src/lib.rs:1:6">thread &apos;tests::bad&apos; (3) panicked at src/lib.rs:1:6:
assertion `left == right` failed
  left: 1
 right: 2
note: run with `RUST_BACKTRACE=1`</failure><rerunFailure message="again"/></testcase>
</testsuite></testsuites>"#;
    let expected = [
        "sizes > tests::bad: 0 passed, 1 failed: assertion `left == right` failed left: 1 right: 2",
        "sizes > tests::shaky: 0 passed, 1 flaky: late",
    ];
    assert_eq!(read(report).unwrap(), expected);
}

#[test]
fn a_report_may_have_a_byte_order_mark_or_be_utf_16() {
    let text =
        "\u{feff}<?xml version='1.0'?>\r\n<testsuite><testcase name='größe'/></testsuite>\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for report in [text.as_bytes(), &wide] {
        assert_eq!(read(report).unwrap(), ["größe: 1 passed: "]);
    }
}

#[test]
fn what_is_no_report_is_refused() {
    let entities = "<!DOCTYPE t [<!ENTITY a 'b'>]><testsuite><testcase name='&a;'/></testsuite>";
    for (report, why) in [
        (" \n", "is empty"),
        ("<testsuite><testcase name='a'/>", "syntax error"),
        ("<html/>", "not JUnit's"),
        (entities, "too much"),
        (&"<testsuite>".repeat(100_000), "too much"),
    ] {
        assert!(read(report).unwrap_err().contains(why), "{why}");
    }
}

#[test]
fn secrets_are_masked_before_long_text_is_cut() {
    let text = format!("{} {} {}", "a".repeat(220), github_token(), "b".repeat(999));
    let case = |end| format!("<testcase name='{text}{end}'><failure message='{text}'/></testcase>");
    let lines = read(format!("<testsuite>{}{}</testsuite>", case(1), case(2))).unwrap();
    assert_eq!(lines.len(), 2);
    assert!(lines.iter().all(|line| !line.contains("ghp_") && line.len() < 600), "{lines:?}");
}
