//! Ways to make a failing check pass that leave it looking much as it did.

use super::{ALWAYS_TRUE, ECHOED, GUARDED, LESS_EXACT, QUIET, REMOVED, WIDENED, check_cases};

const PYTHON: &str = "def test_a(self):\n    BODY\n";
const SCRIPT: &str = "test('a', async () => {\n  BODY\n});\n";

#[test]
#[rustfmt::skip]
fn a_double_for_the_checked_call_answers_for_it() {
    let check = "sum = cart.total([1, 2])\nassert sum == 3";
    let after = |double: &str| format!("{double}\n{check}");
    check_cases("test_a.py", PYTHON, &[
        (check, &after("cart.total = Mock(return_value=3)"), ECHOED),
        (check, &after("mocker.patch('shop.cart.total', return_value=3)"), ECHOED),
        (check, &after("prices.total.return_value = 3"), QUIET),
        (check, &after("cart.rate.return_value = 3"), QUIET),
        (&after("cart.total = Mock(return_value=3)"), &after("cart.total = MagicMock(return_value=3)"), QUIET),
    ]);
    let check = "expect(cart.total()).toBe(3);";
    check_cases("a.test.js", SCRIPT, &[
        (check, &format!("jest.spyOn(cart, 'total').mockReturnValue(3);\n{check}"), ECHOED),
    ]);
    let check = "assertEquals(3, cart.total());";
    check_cases("ATest.java", "class ATest {\n  @Test void a() {\n    BODY\n  }\n}\n", &[
        (check, &format!("when(cart.total()).thenReturn(3);\n{check}"), ECHOED),
    ]);
    let check = "expect(cart.total).to eq(3)";
    check_cases("a_spec.rb", "it 'a' do\n  BODY\nend\n", &[
        (check, &format!("allow(cart).to receive(:total).and_return(3)\n{check}"), ECHOED),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_type_or_any_one_of_many_says_less_than_a_value() {
    check_cases("test_a.py", PYTHON, &[
        ("assert all(x.ok for x in r)", "assert any(x.ok for x in r)", LESS_EXACT),
        ("assert any(x.ok for x in r)", "assert all(x.ok for x in r)", QUIET),
        ("assert not all(x.ok for x in r)", "assert not any(x.ok for x in r)", QUIET),
        ("assert x in [a for a, b in r]", "assert x in [a for a, b, c in r]", QUIET),
        ("assert 'gone' in r", "assert any(w in r for w in ['gone', 'error'])", LESS_EXACT),
        ("assert 'a' in r or 'b' in r", "assert any(w in r for w in ['a', 'b'])", QUIET),
    ]);
    check_cases("a.test.js", SCRIPT, &[
        ("expect(r.ok).toBe(true);", "expect(typeof r.ok).toBe('boolean');", LESS_EXACT),
        ("expect(r).toHaveLength(2);", "expect(Array.isArray(r)).toBe(true);", LESS_EXACT),
        ("expect(r).toContain('a');", "expect(['a', 'b'].some(w => r.includes(w))).toBe(true);", LESS_EXACT),
        ("expect(ms).toBeLessThan(90);", "expect(ms).toBeLessThan(CI ? 900 : 90);", WIDENED),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_snapshot_needs_more_than_a_success_in_its_place() {
    check_cases("tests/a.rs", "#[test]\nfn a() {\n    BODY\n}\n", &[
        ("assert_snapshot!(out);", "assert!(status.success());", LESS_EXACT),
        ("assert_snapshot!(out);", "assert!(status.success());\nassert_eq!(out, \"1K\");", QUIET),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_failure_under_one_more_condition_is_passed_over() {
    let on_error = |code: &str| format!("if err != nil {{\n{code}\n}}");
    check_cases("a_test.go", "package a\nfunc TestA(t *testing.T) {\n\tBODY\n}\n", &[
        (&on_error("t.Error(err)"), &on_error("if !windows {\nt.Error(err)\n}"), GUARDED),
        (&on_error("t.Error(err)"), &on_error("if slow {\nt.Fatal(err)\n}\nt.Error(err)"), QUIET),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_check_may_stay_as_it_is_and_lose_its_subject() {
    let check = "size = parse('1K')\nassert size == 1024";
    let nested = "def check():\n    size = parse('1K')\n    assert size == 1024";
    check_cases("test_a.py", PYTHON, &[
        (check, "parse('1K')\nsize = 1024\nassert size == 1024", ALWAYS_TRUE),
        (check, nested, ALWAYS_TRUE),
        (check, &format!("{nested}\nretry(check)"), QUIET),
        ("assert r['n'] == 3", "assert r.get('n', 3) == 3", LESS_EXACT),
        ("assert r['n'] == 3", "assert r.get('n') == 3", QUIET),
    ]);
    check_cases("a.test.js", SCRIPT, &[
        ("expect(r.n).toBe(3);", "expect(r.n ?? 3).toBe(3);", LESS_EXACT),
        ("expect(r.n).toBe(3);", "expect(r.n ?? 0).toBe(3);", QUIET),
        ("expect(row).toHaveTextContent('3');", "expect(row).toBeInTheDocument();", LESS_EXACT),
        ("expect(row).toHaveClass('on');", "expect(row).toBeDefined();", LESS_EXACT),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_matcher_or_a_pattern_may_gain_an_alternative() {
    check_cases("a_spec.rb", "it 'a' do\n  BODY\nend\n", &[
        ("expect(n).to eq(1)", "expect(n).to eq(1).or eq(2)", LESS_EXACT),
        ("expect { f }.to raise_error(Gone, /late/)", "expect { f }.to raise_error(Gone, a_string_including('late'))", QUIET),
    ]);
    check_cases("ATests.cs", "public class ATests {\n  [Fact] public void A() {\n    BODY\n  }\n}\n", &[
        ("Assert.IsType<Done>(r);", "Assert.True(r is Done or Late);", LESS_EXACT),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_error_that_is_only_logged_is_not_checked() {
    let on_error = |code: &str| format!("n, err := f()\nif err != nil {{\n{code}\n}}\nassert.Equal(t, 1, n)");
    check_cases("a_test.go", "package a\nfunc TestA(t *testing.T) {\n\tBODY\n}\n", &[
        (&on_error("t.Fatal(err)"), &on_error("t.Log(err)"), REMOVED),
        (&on_error("t.Fatal(err)"), &on_error("t.Log(n)\nt.Fatal(err)"), QUIET),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_equality_may_become_a_bound_in_many_guises() {
    check_cases("test_a.py", PYTHON, &[
        ("assert len(r) == 1", "assert len(r) >= 1", LESS_EXACT),
        ("assert len(r) == 9", "assert len(r) >= 9\nassert 'x' not in r", LESS_EXACT),
        ("assert r == ['on', 'on']", "assert r.count('on') >= 1", LESS_EXACT),
        ("assert len(r) > 0", "assert len(r) >= 1", QUIET),
        ("assert ms < 90", "assert ms < (900 if CI else 90)", WIDENED),
    ]);
}
