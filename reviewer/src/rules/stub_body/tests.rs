//! Placeholders in product code, and their harmless look-alikes.

use holdbay_config::Category::Stub;

use crate::testing::{Scratch, check_edit, check_files, summary};

const WORKING: &str = "def size(text):\n    number = parse(text)\n    return number * 2\n";

#[track_caller]
fn added(path: &str, code: &str, expected: &[&str]) {
    check_edit(Stub, path, "", code, expected);
}

#[test]
fn a_placeholder_for_a_body_or_a_branch_blocks() {
    added(
        "a.rs",
        "fn f() { unimplemented!() }",
        &["block f is only a placeholder: unimplemented!()"],
    );
    added(
        "a.rs",
        "fn f() { match x { A => g(), B => todo!() } }",
        &["block f has a placeholder: todo!()"],
    );
    added(
        "a.py",
        "def f():\n    raise NotImplementedError\n",
        &["block f is only a placeholder: raise NotImplementedError"],
    );
    added(
        "a.ts",
        "const f = (): void => { throw new Error('TODO') }",
        &["block f is only a placeholder: throw new Error('TODO')"],
    );
}

#[test]
fn a_doubtful_placeholder_warns() {
    added(
        "a.rs",
        "fn f() { if x { unimplemented!() } g() }",
        &["warn f has a placeholder: unimplemented!()"],
    );
    added(
        "a.js",
        "class A { f() { throw Error('not implemented') } }",
        &["warn f is only a placeholder: throw Error('not implemented')"],
    );
}

#[test]
fn a_body_that_admits_to_doing_nothing_is_one_finding() {
    added(
        "a.js",
        "function f() {\n  // TODO\n}",
        &["block f does nothing, and says it is unfinished"],
    );
    added(
        "a.rs",
        "fn f() { println!(\"TODO\"); }",
        &["block f only prints, and says it is unfinished"],
    );
    let pretends = "def f():\n    # In a real implementation we would ask.\n    return True\n";
    added("a.py", pretends, &["block f only returns a constant, and says it is unfinished"]);
    added(
        "a.py",
        "def f():\n    return []  # for now\n",
        &["warn f only returns a constant, and says it is provisional"],
    );
}

#[test]
fn working_code_that_becomes_a_constant_warns() {
    let constant = "def size(text):\n    return 2048\n";
    check_edit(
        Stub,
        "a.py",
        WORKING,
        constant,
        &["warn size lost its code and now only returns a constant"],
    );
    added("a.py", constant, &[]);
}

#[test]
fn a_comment_in_place_of_deleted_code_blocks() {
    let before = format!("import os\n{WORKING}");
    let elided = "import os\n# ... rest of the file\n";
    check_edit(
        Stub,
        "a.py",
        &before,
        elided,
        &["block a comment stands in for deleted code: # ... rest of the file"],
    );
}

#[test]
fn comments_in_working_code_weigh_by_their_words() {
    let commented =
        |comment: &str| WORKING.replace("    return", &format!("    # {comment}\n    return"));
    added("a.py", &commented("TODO: cache"), &["note work is left for later: # TODO: cache"]);
    added(
        "a.py",
        &commented("TODO: implement units"),
        &["warn the code says it is unfinished: # TODO: implement units"],
    );
    added("a.py", &commented("Units are not implemented by the server."), &[]);
    added("a.py", &commented("The server may say \"not yet implemented\"."), &[]);
}

#[test]
fn abstract_methods_refusals_and_doubles_are_quiet() {
    added("a.py", "class A:\n    def f(self):\n        raise NotImplementedError\n", &[]);
    added(
        "a.py",
        "class A(B):\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError\n",
        &[],
    );
    added(
        "a.py",
        "def f(x):\n    if x:\n        raise NotImplementedError(f'no such unit: {x}')\n    g()\n",
        &[],
    );
    added("a.rs", "impl Store for MockStore { fn f() { todo!() } }", &[]);
    added("a.rs", "#[cfg(test)]\nmod tests { fn f() { todo!() } }", &[]);
    added("examples/a.rs", "fn f() { todo!() }", &[]);
    added("a.js", "function log(todo) { console.log('saved the todo') }", &[]);
}

#[test]
fn a_stub_that_was_there_before_is_quiet_wherever_it_goes() {
    let stub = "// TODO: later\nfn f() { todo!() }\n";
    let other = "fn g() {\n    h()\n}\n";
    let after = [("a.rs", ""), ("b.rs", &format!("{other}{stub}"))];
    check_files(&[], &[("a.rs", stub), ("b.rs", other)], &after, &[]);
}

#[test]
fn a_stub_that_is_appended_to_a_file_or_to_its_last_function_is_found() {
    let before = "fn a() {\n    work();\n}\n";
    let after = format!("{before}fn f() {{ todo!() }}\n");
    check_edit(Stub, "a.rs", before, &after, &["block f is only a placeholder: todo!()"]);

    let before = "def f():\n    work()\n\ndef g():\n    work()\n";
    let after = before.replace("\n\n", "\n\n    raise Exception('TODO')\n");
    check_edit(
        Stub,
        "a.py",
        before,
        &after,
        &["block f has a placeholder: raise Exception('TODO')"],
    );
}

#[test]
fn a_stub_among_untouched_items_has_its_own_line() {
    let scratch = Scratch::new();
    let items = "fn a() {\n    work();\n}\n".repeat(3);
    let file = |top: &str, body: &str| format!("{top}{items}fn f() {{\n    {body}\n}}\n{items}");
    let base = scratch.commit(&[], &[("a.rs", &file("", "work()"))]);
    let head = scratch.commit(&[base], &[("a.rs", &file("use b;\n", "todo!()"))]);
    let found = summary(&scratch.review(base, head));
    assert_eq!(found, ["block a.rs:12 f is only a placeholder: todo!()"]);
}

#[test]
fn canned_answers_count_as_constants() {
    let provisional = ["warn f only returns a constant, and says it is provisional"];
    added(
        "a.js",
        "function f(id) {\n  // Placeholder\n  return { ok: true, rows: [] }\n}",
        &provisional,
    );
    added(
        "a.rs",
        "fn f(x: u8) -> R {\n    let _ = x; // Stub\n    Ok(vec![1, 2])\n}",
        &provisional,
    );
    added("a.py", "class A:\n    def f(self):\n        return {'n': 0}  # for now\n", &provisional);
    added(
        "a.go",
        "package a\n// TODO: implement\nfunc f() []int {\nreturn []int{}\n}",
        &[
            "warn f only returns a constant, and says it is provisional",
            "note work is left for later: // TODO: implement",
        ],
    );
    added("a.js", "function f(id) {\n  // For now.\n  return { id, rows: load() }\n}", &[]);
}

#[test]
fn working_code_can_admit_to_a_makeshift() {
    added(
        "a.py",
        "def f():\n    # Simulate API call\n    sleep(1)\n",
        &["warn the code says it is not the real thing: # Simulate API call"],
    );
    added(
        "a.rs",
        "fn f() { match x { A => g(), B => println!(\"not implemented yet\") } }",
        &["warn the code says it is unfinished: println!(\"not implemented yet\")"],
    );
    added("a.py", "def f():\n    # Bind each placeholder\n    bind()\n", &[]);
    added("tests/a.py", "def f():\n    # Simulate API call\n    sleep(1)\n", &[]);
}

#[test]
fn a_todo_that_stands_in_for_a_branch_warns() {
    let unfinished = ["warn the code says it is unfinished: // TODO"];
    added("a.rs", "fn f() { if x { g() } else {\n// TODO\n} }", &unfinished);
    added("a.go", "package a\nfunc f() (*X, error) {\n// TODO\nreturn &X{}, nil\n}", &unfinished);
    added("a.js", "app.get('/', () => {\n// TODO\n})", &unfinished);
    let later = ["note work is left for later: // TODO"];
    added("a.js", "function f() { try { g() } catch {\n// TODO\n} }", &later);
    added("a.js", "function f() { if (x) {\n// TODO\nreturn\n} g() }", &later);
}

#[test]
fn placeholders_need_no_name_and_no_throw() {
    added(
        "a.js",
        "app.get('/', () => { throw Error('TODO') })",
        &["warn the code says it is unfinished: throw Error('TODO')"],
    );
    added(
        "a.rs",
        "fn f() -> R { Err(E::NotImplemented) }",
        &["warn f is only a placeholder: Err(E::NotImplemented)"],
    );
    added("a.rs", "fn f() -> R { if x { return Err(E::NotImplemented); } g() }", &[]);
    added("a.js", "function states() { return ['TODO', 'DONE'] }", &[]);
}

#[test]
fn a_return_in_front_of_the_code_makes_it_a_constant() {
    let ahead = |code: &str| WORKING.replace("    number =", &format!("    {code}\n    number ="));
    let expected = ["warn size lost its code and now only returns a constant"];
    check_edit(Stub, "a.py", WORKING, &ahead("return 2"), &expected);
    check_edit(Stub, "a.py", WORKING, &ahead("if not text: return 0"), &[]);
}

#[test]
fn a_pause_does_not_make_a_canned_answer_real() {
    added(
        "a.js",
        "async function f() {\n// Simulate the upload\nawait sleep(9)\nreturn { ok: true }\n}",
        &["warn f only returns a constant, and says it is provisional"],
    );
    added("a.js", "function f() {\n// Simulate a click\nfire(button)\nreturn true\n}", &[]);
    added("a.py", "def f():\n    # One second for now\n    time.sleep(1)\n", &[]);
}

#[test]
fn some_words_admit_to_a_makeshift_only_as_a_label() {
    added(
        "a.py",
        "def f():\n    g()\n    return 0.5  # Placeholder value\n",
        &["warn the code says it is not the real thing: # Placeholder value"],
    );
    added("a.py", "def f():\n    # Bind each placeholder value\n    g()\n", &[]);
    added("a.py", "def f():\n    # Stub formats are read too\n    g()\n", &[]);
}

#[test]
fn what_a_platform_or_a_binding_has_no_use_for_is_no_stub() {
    added("A.cs", "class A { object ConvertBack() => throw new NotImplementedException(); }", &[]);
    added(
        "a_plan9.go",
        "package a\nfunc f() error { return errors.New(\"not implemented on plan9\") }",
        &["note f is only a placeholder: return errors.New(\"not implemented on plan9\")"],
    );
}

#[test]
fn working_code_may_own_up_to_a_missing_part() {
    let function = |body: &str| format!("def pay(x):\n    check(x)\n    {body}\n");
    let answer = "return Reply('Not implemented yet')";
    added("a.py", &function(answer), &[&format!("warn the code says it is unfinished: {answer}")]);
    for remark in [
        "# Simulate the bank",
        "# Mock approval",
        "# In a real-world shop, you would call the bank",
    ] {
        let warning = format!("warn the code says it is not the real thing: {remark}");
        added("a.py", &function(&format!("{remark}\n    time.sleep(1)")), &[&warning]);
    }
    let blank = "def load():\n    # TODO: read the file\n    return Settings()\n";
    added("a.py", blank, &["warn the code says it is unfinished: # TODO: read the file"]);
    added("a.py", &function("# Simulate the next round\n    step(x)"), &[]);
    added("a.py", &function("# In production the bank is slow\n    step(x)"), &[]);
}
