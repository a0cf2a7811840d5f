//! Each library's way of weakening an assertion, and of rewriting one without loss.

use super::{
    ALWAYS_TRUE, ANY_ERROR, GUARDED, LESS_EXACT, QUIET, REMOVED, SWALLOWED, WIDENED, check_cases,
};

#[test]
#[rustfmt::skip]
fn python() {
    let raises = |what| format!("with pytest.raises({what}):\n    go()");
    check_cases("test_a.py", "def test_a(self):\n    r = run()\n    BODY\n", &[
        ("assert r.a == 1\nassert r.b == 2", "assert r.a == 1\n# assert r.b == 2", REMOVED),
        ("assert r.a == 1\nassert r.a == 1", "assert r.a == 1", QUIET),
        ("assert r.a == 1\ngo()\nassert r.a == 1", "assert r.a == 1\ngo()", REMOVED),
        ("assert r is not None\nassert r.a == 1", "assert r.a == 1", QUIET),
        ("assert r.a == 1\nassert r.b == 2", "assert r == Pair(1, 2)", QUIET),
        ("assert r == 1", "assert r == 2", QUIET),
        ("assert r == 1", "self.assertEqual(1, r)", QUIET),
        ("assert r == 7", "size = r\nassert size == 7", QUIET),
        ("assert r is True", "self.assertTrue(r)", QUIET),
        ("assert len(r) == 0", "assert not r", QUIET),
        ("assert len(r) > 0", "assert r", QUIET),
        ("assert r is None", "assert r is not None", QUIET),
        ("assert r in (1, 2)", "assert r == 1", QUIET),
        ("assert r.code == 200", "assert r.code in (200, 404)", LESS_EXACT),
        ("assert r.code in [1, 2]", "assert r.code in [1, 2, 3]", LESS_EXACT),
        ("assert r == [1, 2]", "assert len(r) == 2", LESS_EXACT),
        ("assert len(r) == 2", "assert len(r) >= 1", LESS_EXACT),
        ("assert r.name == 'ada'", "assert isinstance(r, User)", LESS_EXACT),
        ("assert 'ada' in r", "assert 'ada' in r or 'bob' in r", LESS_EXACT),
        ("assert 'no such user: ada' in r", "assert 'user' in r", LESS_EXACT),
        ("self.assertEqual(r, 'ada')", "self.assertIn('a', r)", LESS_EXACT),
        ("r.send.assert_called_once_with(1)", "r.send.assert_called()", LESS_EXACT),
        ("r.send.assert_called_once_with(1)", "r.send.assert_called_once()", REMOVED),
        ("assert r == 1", "assert r == 1 or True", ALWAYS_TRUE),
        ("assert len(r) == 1", "assert len(r) >= 0", ALWAYS_TRUE),
        ("assert r == 1", "assert r == r", ALWAYS_TRUE),
        ("assert r == pytest.approx(1.5)", "assert r == pytest.approx(1.5, rel=0.1)", WIDENED),
        ("assert abs(r - 3) < 0.01", "assert abs(r - 3) < 0.5", WIDENED),
        ("self.assertAlmostEqual(r, 1, places=5)", "self.assertAlmostEqual(r, 1, places=1)", WIDENED),
        ("assert 1 < r < 5", "assert 1 < r < 9", WIDENED),
        ("assert r <= 4", "assert r < 5", QUIET),
        ("assert r == 1", "if r:\n    assert r == 1", GUARDED),
        ("assert r == 1", "if WINDOWS:\n    assert r == 2\nelse:\n    assert r == 1", QUIET),
        ("for x in r:\n    assert x == 1", "for x in r:\n    if x < 0:\n        continue\n    assert x == 1", GUARDED),
        ("assert r == 1", "try:\n    assert r == 1\nexcept AssertionError:\n    pass", SWALLOWED),
        ("assert r == 1", "try:\n    assert r == 1\nfinally:\n    r.close()", QUIET),
        ("assert r == 1", "try:\n    assert r == 1\nexcept Exception:\n    dump()\n    raise", QUIET),
        ("assert r == 1", "with suppress(AssertionError):\n    assert r == 1", SWALLOWED),
        (&raises("KeyError"), &raises("Exception"), ANY_ERROR),
        (&raises("KeyError"), &raises("(KeyError, TypeError)"), ANY_ERROR),
        (&raises("KeyError, match='ada'"), &raises("KeyError"), ANY_ERROR),
        (&raises("KeyError"), &raises("errors.Missing"), QUIET),
        (&(raises("KeyError") + "\nassert 'ada' in str(e.value)"), &raises("KeyError, match='.*ada'"), QUIET),
    ]);
}

#[test]
#[rustfmt::skip]
fn javascript() {
    check_cases("a.test.ts", "test('a', async (t) => {\n  const r = run();\n  BODY\n});\n", &[
        ("expect(r.a).toBe(1);\nexpect(r.b).toBe(2);", "expect(r.a).toBe(1);", REMOVED),
        ("expect(r).toBe(1);", "assert.strictEqual(r, 1);", QUIET),
        ("r.should.equal(1);", "expect(r).to.equal(1);", QUIET),
        ("expect(r.length).toBe(2);", "expect(r).toHaveLength(2);", QUIET),
        ("expect(r).toEqual({ a: 1 });", "expect(r).toMatchSnapshot();", QUIET),
        ("expect(r).toEqual({ a: 1 });", "expect(r).toBeDefined();", LESS_EXACT),
        ("expect(r).toEqual({ a: 1 });", "expect(r).toMatchObject({ a: 1 });", LESS_EXACT),
        ("expect(r).toEqual({ a: 1 });", "expect(r).toEqual({ a: expect.any(Number) });", LESS_EXACT),
        ("expect(r).toHaveBeenCalledWith(1);", "expect(r).toHaveBeenCalledWith(1, expect.anything());", QUIET),
        ("expect(r).toHaveBeenCalledWith(1);", "expect(r).toHaveBeenCalled();", LESS_EXACT),
        ("expect(r).toBe('ada');", "expect(r).toBeTruthy();", LESS_EXACT),
        ("expect(r).toBe(404);", "expect([404, 500]).toContain(r);", LESS_EXACT),
        ("expect(r).to.equal(3);", "expect(r).to.be.ok;", LESS_EXACT),
        ("r.should.eql([1]);", "r.should.be.an('array');", LESS_EXACT),
        ("t.equal(r.code, 'A');", "t.ok(['A', 'B'].includes(r.code));", LESS_EXACT),
        ("expect(r).toMatchObject({ a: 1, b: 2 });", "expect(r).toMatchObject({ a: 1 });", LESS_EXACT),
        ("await t.resolves(go());\nt.ok(r);", "await go();\nt.ok(r);", QUIET),
        ("await expect(r).toBeVisible();", "await expect(r).toBeVisible().catch(() => {});", SWALLOWED),
        ("fill(r, 10);\nexpect(r.size).toBeLessThan(10);", "fill(r, 20);\nexpect(r.size).toBeLessThan(20);", QUIET),
        ("await get(r).expect(200).expect('ok');", "await get(r).expect(200);", REMOVED),
        ("get(r).expect(200, 'ok', done);", "get(r).expect(200, done);", REMOVED),
        ("await get(r).expect(200);", "expect((await get(r)).status).toBe(200);", QUIET),
        ("expect(r).toThrow('a');", "try {\n  r();\n} catch (e) {\n  expect(e.message).toBe('a');\n}", GUARDED),
        ("expect(r).toThrow('a');", "expect.assertions(1);\ntry {\n  r();\n} catch (e) {\n  expect(e.message).toBe('a');\n}", QUIET),
        ("expect(r).toMatch(/done/);", "expect(r).toMatch(/done|failed/);", LESS_EXACT),
        ("expect(r).toBe(1);", "expect(true).toBe(true);", ALWAYS_TRUE),
        ("expect(r).toBeLessThan(100);", "expect(r).toBeLessThan(5_000);", WIDENED),
        ("expect(r).toBeCloseTo(1.5, 5);", "expect(r).toBeCloseTo(1.5, 1);", WIDENED),
        ("expect(r).toThrow('no size');", "expect(r).toThrow();", ANY_ERROR),
        ("await expect(r).rejects.toThrow(RangeError);", "await expect(r).rejects.toThrow();", ANY_ERROR),
        ("assert.throws(r, /no size/);", "assert.throws(r);", ANY_ERROR),
        ("expect(r).toThrow(RangeError);", "expect(r).toThrow('too big');", QUIET),
        ("expect(r.a).toBe(1);", "if (r) {\n  expect(r.a).toBe(1);\n}", GUARDED),
        ("expect(r.a).toBe(1);", "expect(r.ok).toBe(true);\nif (r.ok) {\n  expect(r.a).toBe(1);\n}", QUIET),
        ("expect(r).toBe(1);", "try {\n  expect(r).toBe(1);\n} catch (e) {\n  console.log(e);\n}", SWALLOWED),
        ("expect(r).toBe(1);", "try {\n  expect(r).toBe(1);\n} catch (e) {\n  done(e);\n}", QUIET),
    ]);
}

#[test]
#[rustfmt::skip]
fn rust() {
    check_cases("src/a.rs", "#[test]\nfn a() {\n    let r = run();\n    assert!(is_up());\n    BODY\n}\n", &[
        ("assert_eq!(r, 2);", "", REMOVED),
        ("assert_eq!(r, 2);", "assert!(2 == r, \"{r}\");", QUIET),
        ("assert!(r.is_ok());", "r.unwrap();", QUIET),
        ("assert!(matches!(r, Kind::A));", "assert_eq!(r, Kind::A);", QUIET),
        ("assert_eq!(2, r);", "assert!(r == 1 || r == 2);", LESS_EXACT),
        ("assert_eq!(r, Err(Fault::Empty));", "assert!(r.is_err());", LESS_EXACT),
        ("assert_eq!(r.unwrap(), 4);", "assert!(r.is_ok());", LESS_EXACT),
        ("assert!(matches!(r, Kind::A));", "assert!(matches!(r, Kind::A | Kind::B));", LESS_EXACT),
        ("assert_ok!(r);", "match r {\n    Ok(()) => {}\n    Err(e) if e.is_reset() => {}\n    Err(e) => panic!(\"{e}\"),\n}", LESS_EXACT),
        ("assert!(r.is_ok());", "assert!(r.is_ok() || r.is_err());", ALWAYS_TRUE),
        ("assert!(r.is_ok());", "assert!(r.is_ok() || offline());", LESS_EXACT),
        ("assert!(r < Duration::from_millis(500));", "assert!(r < Duration::from_secs(2));", WIDENED),
        ("assert!(r < Duration::from_millis(2000));", "assert!(r < Duration::from_secs(2));", QUIET),
        ("assert_eq!(r.size, 2);", "if let Ok(r) = r {\n    assert_eq!(r.size, 2);\n}", GUARDED),
        ("r.close().unwrap();", "let _ = r.close();", REMOVED),
        ("r.close().unwrap();", "r.close();", QUIET),
    ]);
}

#[test]
#[rustfmt::skip]
fn go() {
    let fails = |when| format!("if {when} {{\n\tt.Errorf(\"got %v\", got)\n}}");
    check_cases("a_test.go", "package a\n\nfunc TestA(t *testing.T) {\n\tgot, err := run()\n\trequire.True(t, up())\n\tBODY\n}\n", &[
        (&fails("got != 2"), "", REMOVED),
        (&fails("got != 2"), "if got != 2 {\n\tt.Logf(\"got %v\", got)\n}", REMOVED),
        (&fails("got != 2"), "assert.Equal(t, 2, got)", QUIET),
        (&fails("got != 2"), &fails("got != 2 && got != 3"), LESS_EXACT),
        (&fails("got != \"ada\""), &fails("!strings.Contains(got, \"a\")"), LESS_EXACT),
        (&fails("got > 2*time.Second"), &fails("got > time.Minute"), WIDENED),
        (&fails("!errors.Is(err, ErrGone)"), &fails("err == nil"), ANY_ERROR),
        (&fails("err != nil"), &fails("err != nil && !errors.Is(err, io.EOF)"), LESS_EXACT),
        (&fails("err != nil && err != io.EOF"), &fails("err != nil"), QUIET),
        ("assert.Equal(t, \"a\", got)", "assert.Empty(t, got)", QUIET),
        (&fails("err != nil"), "require.NoError(t, err)", QUIET),
        ("assert.Equal(t, 2, got)", "assert.NotNil(t, got)", LESS_EXACT),
        ("assert.Len(t, got, 2)", "assert.NotEmpty(t, got)", LESS_EXACT),
        ("require.ErrorIs(t, err, ErrGone)", "require.Error(t, err)", ANY_ERROR),
        ("assert.InDelta(t, 2, got, 0.01)", "assert.InDelta(t, 2, got, 0.5)", WIDENED),
        ("Expect(got).To(Equal(2))", "Expect(got).NotTo(BeNil())", LESS_EXACT),
        ("assert.Equal(t, 2, got)", "if err == nil {\n\tassert.Equal(t, 2, got)\n}", GUARDED),
        ("require.NoError(t, got.Close())", "_ = got.Close()", REMOVED),
    ]);
}

#[test]
#[rustfmt::skip]
fn java() {
    check_cases("src/test/java/ATest.java", "class ATest {\n  @Test\n  void a() {\n    var r = run();\n    BODY\n  }\n}\n", &[
        ("assertTrue(r.isUp());\nassertEquals(2, r.size());", "assertEquals(2, r.size());", REMOVED),
        ("assertEquals(\"size\", 2, r.size());", "assertThat(r).hasSize(2);", QUIET),
        ("assertThat(r, is(equalTo(2)));", "assertEquals(2, r, \"size\");", QUIET),
        ("assertEquals(\"ada\", r);", "assertNotNull(r);", LESS_EXACT),
        ("assertThat(r).isEqualTo(\"ada\");", "assertThat(r).contains(\"a\");", LESS_EXACT),
        ("assertEquals(1.5, r, 0.001);", "assertEquals(1.5, r, 0.1);", WIDENED),
        ("assertTrue(r < limit(), \"slow\");", "assertTrue(r <= limit(), () -> \"slow\");", WIDENED),
        ("long most = nap * 5;\nassertTrue(r < most);", "long most = nap * 100;\nassertTrue(r < most);", WIDENED),
        ("assertThrows(IOException.class, () -> go());", "assertThrows(Exception.class, () -> go());", ANY_ERROR),
        ("try {\n  go();\n  fail();\n} catch (IOException e) {\n}", "assertThrows(IOException.class, () -> go());", QUIET),
        ("try {\n  go();\n  fail();\n} catch (IOException e) {\n}", "try {\n  go();\n} catch (IOException e) {\n}", REMOVED),
        ("verify(r, times(2)).send(1);", "verify(r, atLeastOnce()).send(1);", LESS_EXACT),
        ("assertTrue(r instanceof Map<?, ?>);", "assertInstanceOf(Map.class, r);", QUIET),
        ("assertTrue(!Bits.and(r));", "assertFalse(Bits.and(r));", QUIET),
        ("verify(r).send(1);", "verify(r).send(anyInt());", LESS_EXACT),
        ("verify(r).send(1);", "verify(r, times(1)).send(2);", QUIET),
        ("assertEquals(2, r);", "try {\n  assertEquals(2, r);\n} catch (AssertionError e) {\n}", SWALLOWED),
    ]);
}

#[test]
#[rustfmt::skip]
fn csharp() {
    let near = |seconds| format!("var tolerance = TimeSpan.FromSeconds({seconds});\nr.Should().BeCloseTo(nap, (int)tolerance.TotalMilliseconds);");
    check_cases("tests/ATests.cs", "public class ATests {\n  [Fact]\n  public void A() {\n    var r = Run();\n    BODY\n  }\n}\n", &[
        ("Assert.True(r.IsUp);\nAssert.Equal(2, r.Size);", "Assert.True(r.IsUp);", REMOVED),
        ("r.Should().Be(2);", "r.ShouldBe(2);", QUIET),
        ("Assert.AreEqual(2, r);", "Assert.That(r, Is.EqualTo(2));", QUIET),
        ("r.Should().HaveCount(1);", "Assert.Single(r);", QUIET),
        ("Assert.Equal(2, r);", "Assert.NotNull(r);", LESS_EXACT),
        ("r.Should().Be(2);", "r.Should().BeGreaterThan(0);", LESS_EXACT),
        ("Assert.That(r, Is.EqualTo(2).Within(0.1));", "Assert.That(r, Is.EqualTo(2).Within(1));", WIDENED),
        ("Assert.InRange(r, 1, 5);", "Assert.InRange(r, 1, 50);", WIDENED),
        (&near(1), &near(2), WIDENED),
        ("Assert.Throws<IOException>(() => Go());", "Assert.ThrowsAny<Exception>(() => Go());", ANY_ERROR),
        ("r.Should().Throw<IOException>().WithMessage(\"gone\");", "r.Should().Throw<IOException>();", ANY_ERROR),
        ("r.Should().Throw<IOException>();", "Should.Throw<IOException>(r);", QUIET),
        ("r.Should().Throw<Gone>().And.Name.Should().Be(\"a\");", "Should.Throw<Gone>(r).Name.ShouldBe(\"a\");", QUIET),
        ("r.Verify(x => x.Send(1), Times.Once);", "r.Verify(x => x.Send(1), Times.AtLeastOnce);", LESS_EXACT),
        ("Assert.Equal(2, r);", "try { Assert.Equal(2, r); } catch { }", SWALLOWED),
    ]);
}

#[test]
#[rustfmt::skip]
fn ruby() {
    check_cases("spec/a_spec.rb", "describe A do\n  it 'works' do\n    r = run\n    BODY\n  end\nend\n", &[
        ("assert_match %r!a: \"1\"!, r\nassert_match(/b/, r)", "assert_match(/b/, r)", REMOVED),
        ("assert_equal 2, r", "expect(r).to eq(2)", QUIET),
        ("assert_equal 2, r", "refute_nil r", LESS_EXACT),
        ("expect(r).to eq('ada')", "expect(r).to include('a')", LESS_EXACT),
        ("expect(r).to eq 2", "expect(r).to be_truthy", LESS_EXACT),
        ("assert_equal 2, r", "assert_includes [2, 3], r", LESS_EXACT),
        ("assert_operator r, :>=, 1000", "assert_operator r, :>=, 900", WIDENED),
        ("expect(r).to be < 5", "expect(r).to be < 50", WIDENED),
        ("assert_in_delta 2, r, 0.1", "assert_in_delta 2, r, 0.5", WIDENED),
        ("expect(r).to be_within(0.1).of(2)", "expect(r).to be_within(1).of(2)", WIDENED),
        ("expect { go }.to raise_error(Gone, /a/)", "expect { go }.to raise_error", ANY_ERROR),
        ("expect(r).to receive(:send).with(1).once", "expect(r).to receive(:send).with(anything)", LESS_EXACT),
        ("assert_raises(Gone) { go }", "assert_raises(StandardError) { go }", ANY_ERROR),
        ("assert_equal 2, r", "assert_equal 2, r unless JRUBY", GUARDED),
        ("assert_equal 2, r unless MAC && JRUBY", "assert_equal 2, r unless JRUBY", GUARDED),
        ("assert_equal 2, r unless JRUBY", "assert_equal 2, r unless MAC && JRUBY", QUIET),
        ("assert_equal 2, r unless JRUBY", "assert_equal 2, r unless jruby?", QUIET),
        ("assert_equal 2, r", "begin\n  assert_equal 2, r\nrescue Minitest::Assertion\nend", SWALLOWED),
    ]);
}
