//! Cases in Ruby.

use super::Sample;

const TEST: Sample = Sample {
    path: "test/test_size.rb",
    text: "class TestSize < Minitest::Test\n  def test_a\n    assert_equal 2, size(1)\n  end\nend\n",
};
const CHECK: &str = "assert_equal 2, size(1)";
const SPEC: Sample = Sample {
    path: "spec/size_spec.rb",
    text: "RSpec.describe Size do\n  it 'adds' do\n    expect(size(1)).to eq(2)\n  end\nend\n",
};

#[test]
fn skips() {
    let skipped = ["block test test_a is now skipped"];
    TEST.insert("skip\n", CHECK, &skipped);
    TEST.insert("def setup\nomit 'flaky'\nend\n", "def", &skipped);
    TEST.insert("skip unless fork?\n", CHECK, &["warn test test_a is now skipped when not fork?"]);
    TEST.insert("skip = 2\nread(skip)\n", CHECK, &[]);
    let on = |engines| TEST.text.replace(CHECK, &format!("skip_if {engines}\n{CHECK}"));
    let (one, two) = (on(":jruby"), on(":jruby, :windows"));
    TEST.change(&one, &two, &["warn test test_a is now skipped when skip_if :windows"]);
    TEST.change(&two, &one, &[]);
}

#[test]
fn tests_that_the_runner_misses() {
    let hidden = ["block test test_a is now hidden from the test runner"];
    TEST.insert("x", "test_a", &hidden);
    TEST.insert("private\n", "def", &hidden);
    TEST.rename("test/size.rb", &hidden);
    TEST.edit(
        "  def test_a\n    assert_equal 2, size(1)\n  end\n",
        &format!("=begin\ndef test_a\n{CHECK}\nend\n=end\n"),
        &["block test test_a is now commented out"],
    );
    TEST.edit(
        "  end\n",
        "  end unless jruby?\n",
        &["warn test test_a is now left undeclared when jruby?"],
    );
}

#[test]
fn rspec() {
    let skipped = ["block test adds is now skipped"];
    SPEC.insert("x", "it ", &skipped);
    SPEC.edit("'adds'", "'adds', skip: 'flaky'", &skipped);
    SPEC.edit("Size do", "Size, :skip do", &skipped);
    SPEC.insert("before { skip }\n", "it ", &skipped);
    SPEC.insert("pending 'later'\n", "expect", &["block test adds is now expected to fail"]);
    SPEC.insert("f", "it ", &["block adds is focused, so the other tests do not run"]);
    SPEC.edit("it ", "specify ", &[]);
}

#[test]
fn hollow_tests() {
    TEST.edit(CHECK, "# Later.", &["block test test_a is empty"]);
    TEST.edit(CHECK, "assert true", &["block test test_a only asserts what is always true"]);
    TEST.edit(CHECK, "size(1)", &["warn test test_a checks nothing"]);
    TEST.edit(CHECK, "_(size(1)).must_equal 2", &[]);
    SPEC.edit("size(1)", "2", &["block test adds only asserts what is always true"]);
    SPEC.insert("it { is_expected.to be_frozen }\n", "it ", &[]);
}

#[test]
fn stubs() {
    const CODE: Sample = Sample {
        path: "lib/size.rb",
        text: "class Size\n  def of(text)\n    parse(text)\n  end\nend\n",
    };
    CODE.edit(
        "parse(text)",
        "# TODO: parse",
        &["block of does nothing, and says it is unfinished"],
    );
    CODE.edit("parse(text)", "raise 'TODO'", &["block of is only a placeholder: raise 'TODO'"]);
    CODE.insert("def unit\nraise NotImplementedError\nend\n", "def", &[]);
}
