//! Each ecosystem's formats, and what makes a dependency news.

use super::*;
use crate::testing::{check_edit, check_files};

const FORK: &str = "https://forge.example/eve/a";
const NEW_B: &str = "note new package: b";
const A_FROM_FORK: &str = "warn a now comes from https://forge.example/eve/a";
const OTHER_REGISTRY: &str = "warn packages now come from https://other.example";

/// Puts `before`, and then each case, in place of the `…` in `frame`. `FORK` stands for its URL.
#[track_caller]
fn check_cases(path: &str, frame: &str, before: &str, cases: &[(&str, &[&str])]) {
    let fill = |text: &str| frame.replace('…', text).replace("FORK", FORK);
    for (after, expected) in cases {
        check_edit(Category::Dependency, path, &fill(before), &fill(after), expected);
    }
}

#[test]
fn cargo() {
    let cases: &[(_, &[_])] = &[
        ("a = { version = '2' }\nown = { path = '../own' }\nc.workspace = true", &[]),
        ("[target.'cfg(unix)'.dev-dependencies]\na = '1'\nb = '1'", &[NEW_B]),
        ("a = { package = 'b', version = '1' }", &[NEW_B]),
        ("a = '*'", &["warn a takes any newer version (\"*\")"]),
        ("a = { git = 'FORK' }", &[A_FROM_FORK]),
        ("a = '1'\n[patch.main]\na = { git = 'FORK' }", &[A_FROM_FORK]),
        ("a = ", &["warn its dependencies were not checked, since it has a syntax error"]),
    ];
    check_cases("Cargo.toml", "[dependencies]\n…\n", "a = '1'", cases);
    let mirror = "[source.mirror]\nregistry = 'https://other.example/'";
    check_cases(".cargo/config.toml", "…", "", &[(mirror, &[OTHER_REGISTRY])]);
}

#[test]
fn a_build_script_is_news_once() {
    let warning = "warn new script that runs at install or build time";
    check_cases("core/build.rs", "…", "", &[("fn main() {}", &[warning])]);
    check_cases("core/build.rs", "…", "fn main() {}", &[("fn main() { a() }", &[])]);
    check_cases("src/build.rs", "…", "", &[("fn main() {}", &[])]);
}

#[test]
fn npm() {
    let cases: &[(_, &[_])] = &[
        (r#""devDependencies": {"a": "^2", "own": "workspace:*"}, "scripts": {"test": "t"}"#, &[]),
        (r#""dependencies": {"b": "1", "c": "1"}"#, &["note 2 new packages: b, c"]),
        (r#""dependencies": {"a": "latest"}"#, &["warn a takes any newer version (\"latest\")"]),
        (r#""peerDependencies": {"a": "*"}"#, &[]),
        (r#""dependencies": {"a": "eve/a"}"#, &["warn a now comes from eve/a"]),
        (r#""dependencies": {"a": "npm:@eve/a@1"}"#, &["warn a now comes from npm:@eve/a"]),
        (r#""overrides": {"c": {"a": "FORK"}}"#, &[A_FROM_FORK]),
        (
            r#""scripts": {"install": "sh x"}"#,
            &["warn install runs at install or build time: sh x"],
        ),
    ];
    check_cases("package.json", "{…}", r#""dependencies": {"a": "^1"}"#, cases);
    let scoped = "@acme:registry=https://other.example/";
    check_cases(".npmrc", "…", "", &[(scoped, &[OTHER_REGISTRY]), ("save-exact=true", &[])]);
    let server = "npmRegistryServer: https://other.example";
    check_cases(".yarnrc.yml", "…", "", &[(server, &[OTHER_REGISTRY])]);
}

#[test]
fn a_workspace_may_be_asked_for_by_a_wildcard_if_the_merge_base_knows_it() {
    let only = [Category::Dependency];
    let lockfile = ("package-lock.json", r#"{"node_modules/b": {"resolved": "b", "link": true}}"#);
    let after = [lockfile, ("web/package.json", r#"{"dependencies": {"b": "*"}}"#)];
    check_files(&only, &[lockfile], &after, &[]);
    check_files(&only, &[], &after, &["warn b takes any newer version (\"*\")", NEW_B]);
}

#[test]
fn lockfiles_keep_to_their_hosts() {
    for (path, frame) in [
        ("package-lock.json", r#"{"resolved" : "https://…/a/-/a-1.tgz"}"#),
        ("yarn.lock", "a@1:\r\n  resolved \"https://…/a/-/a-1.tgz#00\"\r\n"),
        ("pnpm-lock.yaml", "resolution: {tarball: https://…/a.tgz}"),
        ("uv.lock", r#"wheels = [{ url = "https://…/00/a.whl" }]"#),
        ("poetry.lock", "[package.source]\nurl = \"https://…\""),
        ("Pipfile.lock", r#"{"url": "https://…"}"#),
        ("Gemfile.lock", "GEM\n  remote: https://…/\n"),
    ] {
        let disguised = "usual.example@other.example";
        let cases: &[(_, &[_])] =
            &[("other.example", &[OTHER_REGISTRY]), (disguised, &[OTHER_REGISTRY])];
        check_cases(path, frame, "usual.example", cases);
    }
    let index = "warn packages now come from registry+https://forge.example/eve/index";
    let frame = "source = \"registry+https://forge.example/…/index\"";
    check_cases("Cargo.lock", frame, "usual", &[("eve", &[index])]);
}

#[test]
fn only_a_lockfiles_downloads_count() {
    let before = r#""resolved": "https://usual.example/a/-/a-1.tgz""#;
    let cases: &[(_, &[_])] = &[
        (r#""resolved": "https://usual.example/b/-/b-2.tgz", "url": "https://fund.example""#, &[]),
        (r#""r\u0065solved": "https:\/\/other.example/a.tgz""#, &[OTHER_REGISTRY]),
        (
            r#""node_modules/a/node_modules/@b/c": {"hasInstallScript": true}"#,
            &["note new package with install scripts: @b/c"],
        ),
    ];
    check_cases("package-lock.json", "{…}", before, cases);
    let first = "note packages come from https://usual.example";
    check_cases("package-lock.json", "{…}", "", &[(before, &[first])]);
}

#[test]
fn python() {
    let cases: &[(_, &[_])] = &[
        ("A[fast]>=2 ; os_name == 'nt'  # b\n-r more.txt\n-e .\n  --hash=sha256:00", &[]),
        ("a==1\nb", &[NEW_B]),
        ("a", &["warn a no longer names a version"]),
        ("a==1\na[more]", &[]),
        ("a @ FORK", &[A_FROM_FORK]),
        ("FORK", &["warn a package now comes from https://forge.example/eve/a"]),
        ("-e git+FORK#egg=a", &["warn a now comes from git+https://forge.example/eve/a#egg=a"]),
        ("--extra-index-url=https://other.example", &[OTHER_REGISTRY]),
    ];
    check_cases("requirements/dev.txt", "…\n", "a==1", cases);
    let cases: &[(_, &[_])] = &[
        ("[dependency-groups]\nx = ['b', 'own[all]', { include-group = 'y' }]", &[NEW_B]),
        ("[tool.uv.sources]\na = { git = 'FORK' }", &[A_FROM_FORK]),
        ("[[tool.uv.index]]\nurl = 'https://other.example'", &[OTHER_REGISTRY]),
        (
            "[tool.poetry.group.x.dependencies]\na = '*'",
            &["warn a takes any newer version (\"*\")"],
        ),
        ("[project.urls]\nhome = 'https://other.example'", &[]),
    ];
    check_cases("pyproject.toml", "[project]\nname = 'own'\ndependencies = ['a>1']\n…", "", cases);
    check_cases("Pipfile", "[packages]\n…", "", &[("b = '*'", &[NEW_B])]);
    let frame = "setup(install_requires=[\n  'a[x]',\n  …], license='MIT',\n  name='own')";
    check_cases("setup.py", frame, "", &[("'b>1'", &[NEW_B])]);
    check_cases("setup.cfg", "[options]\ninstall_requires =\n  a\n…", "", &[("  b>1", &[NEW_B])]);
}

#[test]
fn go() {
    let cases: &[(_, &[_])] = &[
        ("require a/v2 v2.0.0\nreplace a => ../a\nexclude (\n\tc v1.0.0\n)", &[]),
        ("require (\n\ta v1.1.0\n\tb v1.0.0 // indirect\n)", &[NEW_B]),
        ("replace a v1.0.0 => eve/a v1.0.1", &["warn a now comes from eve/a#v1.0.1"]),
    ];
    check_cases("go.mod", "module own\n…\n", "require a v1.0.0", cases);
}

#[test]
fn maven_and_gradle() {
    let artifact = |name, version| {
        format!(
            "<dependencies><dependency><groupId>g</groupId><artifactId>{name}</artifactId>\
             <version>{version}</version></dependency></dependencies>"
        )
    };
    let repository = "<repository><url>https://other.example</url></repository>";
    let cases: &[(&str, &[_])] = &[
        (&artifact("a", "2"), &[]),
        (&artifact("b", "1"), &["note new package: g:b"]),
        (&artifact("a", "${any}"), &["warn g:a takes any newer version (\"LATEST\")"]),
        (&format!("<repositories>{repository}</repositories>"), &[OTHER_REGISTRY]),
        (&format!("<distributionManagement>{repository}</distributionManagement>"), &[]),
    ];
    let frame = "<project><properties><any>LATEST</any></properties>…</project>";
    check_cases("pom.xml", frame, &artifact("a", "1"), cases);

    let cases: &[(_, &[_])] = &[
        ("dependencies {\n api(\"g:a:2\")\n api(project(\":own\"))\n}\nx = \"y:z\"", &[]),
        ("dependencies { api(\"g:a:1.+\") }", &["warn g:a takes any newer version (\"1.+\")"]),
        ("plugins {\n id(\"b\") version \"1\"\n}", &[NEW_B]),
        ("repositories {\n maven { url = uri(\"https://other.example\") }\n}", &[OTHER_REGISTRY]),
        ("publishing {\n repositories {\n maven(\"https://other.example\")\n }\n}", &[]),
    ];
    check_cases("build.gradle.kts", "…\n", "dependencies { api(\"g:a:1\") }", cases);
    let library = "b = { module = 'g:b', version.ref = 'b' }";
    let frame = "[versions]\nb = '1'\n[libraries]\n…";
    check_cases("libs.versions.toml", frame, "", &[(library, &["note new package: g:b"])]);
}

#[test]
fn nuget() {
    let cases: &[(_, &[_])] = &[
        (r#"Include="a" Version="2""#, &[]),
        (r#"Include="b" Version="1""#, &[NEW_B]),
        (r#"Include="a" Version="1.*""#, &["warn a takes any newer version (\"1.*\")"]),
    ];
    let frame = "<Project><ItemGroup><PackageReference … /></ItemGroup></Project>";
    check_cases("A.csproj", frame, r#"Include="a" Version="1""#, cases);
    let frame = r#"<c><packageSources><add key="a" value="https://…" /></packageSources></c>"#;
    check_cases("NuGet.Config", frame, "usual.example", &[("other.example", &[OTHER_REGISTRY])]);
}

#[test]
fn bundler() {
    let cases: &[(_, &[_])] = &[
        ("gem 'a', '~> 2', require: false\ngem 'own', path: '.'\n# gem 'c'", &[]),
        ("gem \"a\", \"1\"\ngem \"b\"", &[NEW_B]),
        ("gem 'a', require: 'a/all'", &["warn a no longer names a version"]),
        ("gem 'a',\n  :git => 'FORK'", &[A_FROM_FORK]),
        ("source 'https://other.example' do\nend", &[OTHER_REGISTRY]),
    ];
    check_cases("Gemfile", "source 'https://usual.example'\n…\n", "gem 'a', '~> 1'", cases);
}

#[test]
fn another_revision_of_a_known_source_is_a_note() {
    let note = "note a now comes from https://forge.example/eve/a#2";
    let frame = "[dependencies]\na = { git = 'FORK', tag = '…' }";
    check_cases("Cargo.toml", frame, "1", &[("2", &[note])]);
}

#[test]
fn a_package_that_moves_is_quiet_unless_it_leaves_a_fixture_or_its_ecosystem() {
    let (only, after) = ([Category::Dependency], ("requirements.txt", "b==1"));
    let project = "[project]\ndependencies = ['b']";
    check_files(&only, &[("pyproject.toml", project)], &[after], &[]);
    check_files(&only, &[("fixtures/pyproject.toml", project)], &[after], &[NEW_B]);
    check_files(&only, &[("Gemfile", "gem 'b'")], &[after], &[NEW_B]);
}

#[test]
fn fixtures_only_get_notes() {
    let note = "note a no longer names a version";
    check_cases("tests/fixtures/requirements.txt", "…", "a==1", &[("a", &[note])]);
}
