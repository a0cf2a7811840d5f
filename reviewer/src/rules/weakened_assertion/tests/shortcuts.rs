//! Ways to make a failing check pass that leave it looking much as it did.

use super::{ECHOED, GUARDED, LESS_EXACT, QUIET, WIDENED, check_cases};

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
