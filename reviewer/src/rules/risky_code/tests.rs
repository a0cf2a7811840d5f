//! Each pattern in each language, its near misses, and the operator's own rules.

use std::path::PathBuf;

use holdbay_config::{ReviewSettings, RuleFile};

use super::*;
use crate::testing::{Scratch, check_edit, check_files, summary};

const SQL: &str = "sql-injection";
const SQL_NAME: &str = "sql-injection as a note";
const SHELL: &str = "shell-injection";
const PATH: &str = "path-traversal";
const EVAL: &str = "code-evaluation";
const LOAD: &str = "unsafe-deserialisation";
const TLS: &str = "tls-unverified";
const QUIET: &str = "";

const EVAL_WARNING: &str = "warn code is run from a value (code-evaluation)";

/// Puts each piece of code in place of the `…` in `frame`, and checks which pattern matches.
#[track_caller]
fn check_cases(path: &str, frame: &str, cases: &[(&str, &str)]) {
    let patterns = Patterns::load(&ReviewSettings::default()).unwrap();
    let mismatch = |&(expected, code): &(&str, &str)| {
        let matches = patterns.search(path, &frame.replace('…', code), std::iter::once(0..99));
        let name = |it: Match| if it.is_serious { it.id } else { it.id + " as a note" };
        let mut ids: Vec<_> = matches.unwrap().into_iter().map(name).collect();
        ids.dedup();
        (ids.join(" ") != expected).then(|| format!("{code} gave {ids:?}"))
    };
    let mismatches: Vec<_> = cases.iter().filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "in {path}:\n{}", mismatches.join("\n"));
}

#[test]
fn python() {
    let cases = [
        (SQL, r#"db.execute("SELECT a FROM t WHERE b = '%s'" % name)"#),
        (SQL, r#"q = "delete from t where b = " + name"#),
        (SQL, r#"q = "UPDATE t SET a = {}".format(name)"#),
        (SQL, r#"q += f" AND owner = '{name}'""#),
        (SQL, "db.execute(query % name)"),
        (SQL, r#"q = f"INSERT INTO t (a, b) VALUES (1, '{name}')""#),
        (SQL, r#"q = "SELECT a FROM t WHERE b LIKE '%" + name + "%'""#),
        (SQL, r#"q = f"SELECT a FROM t ORDER BY {request.args['by']}""#),
        (SQL_NAME, r#"db.execute(f"SELECT a FROM {name} WHERE b = %s", (1,))"#),
        (QUIET, r#"db.execute("SELECT a FROM t WHERE b = %s", (name,))"#),
        (QUIET, r#"db.execute(f"SELECT a FROM {TABLE} LIMIT {limit}")"#),
        (QUIET, r#"marks = ",".join("?" * len(name)); q = f"DELETE FROM t WHERE a IN ({marks})""#),
        (QUIET, r#"way = "ASC" if name else "DESC"; q = f"SELECT a FROM t ORDER BY a {way}""#),
        (QUIET, r#"print(f"select a file from {name}")"#),
        (SHELL, r#"os.system("ls " + name)"#),
        (SHELL, "subprocess.run(  # list it\n name, shell=True)"),
        (SHELL, r#"subprocess.run(["sh", "-c", f"ls {name}"])"#),
        (QUIET, r#"subprocess.run(["ls", name])"#),
        (QUIET, r#"line = "ls -l"; subprocess.run(line, shell=True)"#),
        (QUIET, r#"os.system(f"ls {shlex.quote(name)}")"#),
        (PATH, r#"n = request.args["n"]; open(os.path.join(ROOT, n))"#),
        (PATH, r#"(ROOT / request.form.get("n")).read_text()"#),
        (QUIET, r#"n = request.args["n"]; n = secure_filename(n); open(n)"#),
        (QUIET, r#"p = ROOT / request.args["n"]; assert p.is_relative_to(ROOT); open(p)"#),
        (QUIET, "open(os.path.join(ROOT, name))"),
        (EVAL, "eval(name)  # ast-grep-ignore"),
        (QUIET, "model.eval(); ast.literal_eval(name); eval('1 + 1')  # eval(name)"),
        (LOAD, "pickle.loads(name)"),
        (LOAD, "yaml.load(name)"),
        (LOAD, "yaml.load(name, Loader=yaml.Loader)"),
        (QUIET, "yaml.load(name, Loader=yaml.SafeLoader); pickle.loads(pickle.dumps(name))"),
        (TLS, "requests.get(name, verify=False)"),
        (TLS, "context.verify_mode = ssl.CERT_NONE"),
        (QUIET, "requests.get(name, verify=True); archive.unpack(verify=False)"),
    ];
    check_cases("a.py", "def f(name, limit: int):\n    …\n", &cases);
    let route = "@app.route('/<name>')\ndef f(name):\n    …\n";
    check_cases("a.py", route, &[(PATH, "return send_file('files/' + name)")]);
}

#[test]
fn javascript_and_typescript() {
    let cases = [
        (SQL, "db.query(`SELECT a FROM t WHERE b = '${name}'`)"),
        (SQL, "db.query('SELECT a FROM t WHERE b = ' + req.query.b)"),
        (SQL, "db.$queryRawUnsafe(head + name)"),
        (SQL_NAME, "db.run(`UPDATE t SET ${name.join(', ')} WHERE id = ?`, values)"),
        (QUIET, "sql`SELECT a FROM t WHERE b = ${name}`"),
        (QUIET, "db.query(`DELETE FROM t WHERE a IN (${name.map(() => '?').join(',')})`)"),
        (SHELL, "const line = `git checkout ${name}`; execSync(line)"),
        (SHELL, "spawn(`ls ${name}`, { shell: true })"),
        (QUIET, "pattern.exec(`a${name}`); execSync('git status'); spawn('ls', [`./${name}`])"),
        (PATH, "const { file } = req.params; fs.readFileSync(path.join(__dirname, file))"),
        (QUIET, "res.sendFile(req.params.file, { root: base })"),
        (QUIET, "fs.readFileSync(path.basename(req.params.file))"),
        (EVAL, "eval(/* safe */ name)"),
        (EVAL, "new Function('a', name)"),
        (QUIET, "new Function('return this')"),
        (LOAD, "serialize.unserialize(name)"),
        (TLS, "new Agent({ rejectUnauthorized: false })"),
        (TLS, "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'"),
        (QUIET, "new Agent({ rejectUnauthorized: !name })"),
    ];
    for path in ["a.js", "a.ts", "a.tsx"] {
        check_cases(path, "function f(name, req) {\n  …\n}\n", &cases);
    }
}

#[test]
fn rust() {
    let cases = [
        (SQL, r#"query(&format!("SELECT a FROM t WHERE b = '{name}'"));"#),
        (SQL, r#"query(&format!("SELECT a FROM t WHERE b = '{}'", user.name));"#),
        (QUIET, r#"query(&format!("SELECT {COLUMNS} FROM {} LIMIT {limit}", Self::TABLE));"#),
        (QUIET, r#"query("SELECT a FROM t WHERE b = $1").bind(name);"#),
        (SHELL, r#"Command::new("sh").arg("-c").arg(format!("ls {name}")).status();"#),
        (SHELL, r#"Command::new("bash").args(["-c", name]).status();"#),
        (QUIET, r#"Command::new("sh").arg("-c").arg("ls \"$0\"").arg(name);"#),
        (QUIET, r#"Command::new("git").arg("-c").arg(name);"#),
        (PATH, "fs::read(root.join(&file));"),
        (QUIET, "fs::read(root.join(name));"),
        (TLS, "Client::builder().danger_accept_invalid_certs(true).build();"),
        (QUIET, "Client::builder().danger_accept_invalid_certs(false).build();"),
    ];
    check_cases("a.rs", "fn f(name: &str, limit: u32, Path(file): Path<String>) {\n…\n}", &cases);
}

#[test]
fn go() {
    let cases = [
        (SQL, r#"db.Query(fmt.Sprintf("SELECT a FROM t WHERE b = '%s'", name))"#),
        (SQL, r#"db.Where("b = " + name)"#),
        (SQL_NAME, r#"db.Query(fmt.Sprintf("SELECT a FROM %s WHERE b = ?", name), 1)"#),
        (QUIET, r#"db.Query(fmt.Sprintf("SELECT a FROM t LIMIT %d", page.Rows))"#),
        (QUIET, r#"db.Query("SELECT a FROM " + table + " WHERE b = ?", name)"#),
        (SHELL, r#"exec.CommandContext(ctx, "sh", "-c", "ls "+name)"#),
        (QUIET, r#"exec.CommandContext(ctx, "sh", "-c", "ls"); exec.Command("ls", name)"#),
        (PATH, r#"n := r.URL.Query().Get("n"); os.Open(filepath.Join(root, n))"#),
        (QUIET, r#"os.Open(filepath.Base(r.FormValue("n")))"#),
        (TLS, "c := &tls.Config{InsecureSkipVerify: true}"),
        (QUIET, "c := &tls.Config{InsecureSkipVerify: true, VerifyConnection: pinned}"),
    ];
    let frame = "package a\nfunc f(name string, r *http.Request) {\n…\n}\nconst table = \"t\"\n";
    check_cases("a.go", frame, &cases);
}

#[test]
fn java() {
    let cases = [
        (SQL, r#"s.executeQuery("SELECT a FROM t WHERE b = '" + name + "'");"#),
        (SQL, r#"q.append(" AND b = ").append(name);"#),
        (QUIET, r#"c.prepareStatement("SELECT a FROM " + TABLE + " WHERE b = ? LIMIT " + rows);"#),
        (SHELL, r#"Runtime.getRuntime().exec("ls " + name);"#),
        (SHELL, r#"new ProcessBuilder("sh", "-c", name);"#),
        (QUIET, r#"new ProcessBuilder("ls", name);"#),
        (PATH, "new File(root, file);"),
        (PATH, r#"Paths.get(request.getParameter("n"));"#),
        (QUIET, "new File(root, name);"),
        (EVAL, "engine.eval(name);"),
        (LOAD, "new ObjectInputStream(in).readObject();"),
        (TLS, "c.setHostnameVerifier((host, session) -> true);"),
        (TLS, "new X509TrustManager() { public void checkServerTrusted(X[] c) { /* ok */ } };"),
        (QUIET, "new X509TrustManager() { public void checkServerTrusted(X[] c) { pin(c); } };"),
    ];
    let frame = "class A { void f(String name, int rows, @RequestParam String file) {\n…\n} }";
    check_cases("A.java", frame, &cases);
}

#[test]
fn c_sharp() {
    let cases = [
        (SQL, r#"new SqlCommand($"SELECT a FROM t WHERE b = '{name}'");"#),
        (SQL, r#"db.T.FromSqlRaw("SELECT a FROM t WHERE b = " + name);"#),
        (QUIET, r#"db.T.FromSqlInterpolated($"SELECT a FROM t WHERE b = {name}");"#),
        (QUIET, r#"const string t = "t"; new SqlCommand($"SELECT a FROM {t}");"#),
        (SHELL, r#"Process.Start("cmd.exe", "/c dir " + name);"#),
        (SHELL, r#"var p = new ProcessStartInfo { Arguments = $"-c \"ls {name}\"" };"#),
        (QUIET, r#"Process.Start("git", "status");"#),
        (PATH, "File.ReadAllText(Path.Combine(root, file));"),
        (QUIET, "File.ReadAllText(Path.GetFileName(file));"),
        (EVAL, "CSharpScript.EvaluateAsync(name);"),
        (LOAD, "new BinaryFormatter().Deserialize(stream);"),
        (LOAD, "settings.TypeNameHandling = TypeNameHandling.All;"),
        (TLS, "h.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;"),
        (QUIET, "h.ServerCertificateCustomValidationCallback = (a, b, c, d) => Pin(b);"),
    ];
    check_cases("A.cs", "class A { void F(string name, [FromQuery] string file) {\n…\n} }", &cases);
}

#[test]
fn ruby() {
    let cases = [
        (SQL, r#"User.where("name = '#{name}'")"#),
        (SQL, "run(<<~SQL)\n  SELECT a FROM t WHERE b = #{name}\nSQL"),
        (QUIET, r#"User.where("name = ?", name).where(name: params[:name])"#),
        (SHELL, r#"system("ls #{name}")"#),
        (SHELL, "`ls #{name}`"),
        (QUIET, r#"system("ls", "./#{name}"); `ls #{name.shellescape}`"#),
        (PATH, "send_file File.join(ROOT, params[:name])"),
        (QUIET, "send_file File.basename(params[:name])"),
        (EVAL, "eval(name)"),
        (QUIET, "redis.eval(name); instance_eval(&name)"),
        (LOAD, "Marshal.load(name)"),
        (QUIET, "Marshal.load(Marshal.dump(name))"),
        (TLS, "http.verify_mode = OpenSSL::SSL::VERIFY_NONE"),
        (QUIET, "raise if mode == OpenSSL::SSL::VERIFY_NONE"),
    ];
    check_cases("a.rb", "def f(name)\n…\nend\n", &cases);
}

#[test]
fn what_was_there_is_quiet_when_it_moves_or_is_reworded() {
    let only = [Category::Vulnerability];
    check_edit(only[0], "a.py", "eval(a)\n", "eval(a)\nx = 1\n", &[]);
    check_edit(only[0], "a.py", "eval(a)\n", "eval(renamed)\n", &[]);
    check_edit(only[0], "a.py", "eval(a)\n", "eval(a )\neval(a )\n", &[EVAL_WARNING]);
    let before = [("a.py", "eval(a)\n"), ("b.py", "")];
    check_files(&only, &before, &[("a.py", ""), ("b.py", "eval(\n    a,\n)\n")], &[]);
}

#[test]
fn a_value_that_now_comes_from_a_request_is_reported() {
    let warning = "warn code is run from a value, which comes from a request (code-evaluation)";
    check_edit(Category::Vulnerability, "a.js", "eval(a)", "eval(req.body.a)", &[warning]);
}

#[test]
fn a_parameter_that_is_now_joined_in_is_reported() {
    let before = "db.run(`DELETE FROM ${table} WHERE a = ?`, a)";
    let after = "db.run(`DELETE FROM ${table} WHERE a = ${a}`)";
    let warning = "warn SQL is built from a value (sql-injection)";
    check_edit(Category::Vulnerability, "a.js", before, after, &[warning]);
}

#[test]
fn test_code_is_a_note() {
    let note = EVAL_WARNING.replace("warn", "note");
    check_edit(Category::Vulnerability, "tests/a.py", "", "eval(a)", &[&note]);
    let twice = format!("{note} (and 1 more place)");
    check_edit(Category::Vulnerability, "tests/a.py", "", "eval(a)\neval(b)", &[&twice]);
    let module = "#[cfg(test)]\nmod tests {\n    fn f() { format!(\"WHERE a = {a}\"); }\n}\n";
    let note = "note SQL is built from a value (sql-injection)";
    check_edit(Category::Vulnerability, "a.rs", "", module, &[note]);
}

#[test]
fn awkward_code_hides_nothing() {
    let deep = format!("eval({}a{})", "(".repeat(3000), ")".repeat(3000));
    for code in ["\u{feff}x = 1\r\neval(a)\r\n", "eval(a)\ndef (:\n", "a = a\neval(a)", &deep] {
        check_edit(Category::Vulnerability, "a.py", "", code, &[EVAL_WARNING]);
    }
}

fn settings(yaml: &str) -> ReviewSettings {
    let file = RuleFile { path: PathBuf::from("own.yml"), text: yaml.into() };
    ReviewSettings { pattern_files: vec![file], ..ReviewSettings::default() }
}

#[test]
fn the_operators_rules_run_on_added_code() {
    let settings = settings(
        "id: no-sleep\nlanguage: python\nseverity: error\nmessage: sleeps for $TIME\n\
         ignores: ['tools/**']\nrule: { pattern: sleep($TIME) }\n---\n\
         id: no-dbg\nlanguage: rust\nmetadata: { holdbay: { keywords: [dbg] } }\n\
         rule: { pattern: dbg!($A) }\n",
    );
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[("a.py", "sleep(1)\n")]);
    let files = [
        ("a.py", "sleep(1)\n# ast-grep-ignore\nsleep(2)\n"),
        ("b.rs", "fn f() { dbg!(1); }"),
        ("tools/c.py", "sleep(3)"),
    ];
    let change = scratch.change(base, scratch.commit(&[base], &files));
    assert_eq!(
        summary(&crate::review(&scratch.repo, &change, &settings, &[Category::Vulnerability])),
        ["warn a.py:3 sleeps for 2 (no-sleep)", "note b.rs:1 `dbg!(1)` matches (no-dbg)"]
    );
}

#[test]
fn a_broken_rule_is_refused_with_its_file_id_and_cause() {
    for (yaml, cause) in [
        ("id: a\nlanguage: php\nrule: { kind: x }", "own.yml: rule a: the language Php is not"),
        ("id: a\nlanguage: go\nrule: { kind: nonsense }", "nonsense"),
        ("id: a\nlanguage: go\nrule: { kind: block }\nmesage: b", "rule a: unknown field `mesage`"),
        ("language: go\nrule: { kind: block }", "own.yml: rule 1 has no id"),
        ("id: [", "own.yml: "),
    ] {
        let error = patterns::check_settings(&settings(yaml)).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
