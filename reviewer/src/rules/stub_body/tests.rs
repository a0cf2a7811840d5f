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
