//! Diffs of small repositories, as data and as patches.

mod reading;

use std::sync::Arc;

use git2::{IndexEntry, IndexTime, Oid, Signature};
use holdbay_config::ReviewSettings;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::*;

const PLAIN: u32 = 0o100_644;
const EXECUTABLE: u32 = 0o100_755;
const LINK: u32 = 0o120_000;
const SUBMODULE: u32 = 0o160_000;

type Files<'a> = &'a [(&'a str, u32, &'a [u8])];

/// A history whose first commit is the base and whose last is the head.
struct History {
    repository: Repository,
    commits: Vec<CommitId>,
    findings: Vec<FindingRecord>,
    _folder: TempDir,
}

impl History {
    fn of(trees: &[Files<'_>]) -> Self {
        let folder = TempDir::new().unwrap();
        let repository = Repository::init_bare(&folder).unwrap();
        let mut history =
            Self { repository, commits: Vec::new(), findings: Vec::new(), _folder: folder };
        for files in trees {
            history.commit(files, "Work");
        }
        history
    }

    fn edit(before: &str, after: &str) -> Self {
        Self::of(&[&[("a.txt", PLAIN, before.as_bytes())], &[("a.txt", PLAIN, after.as_bytes())]])
    }

    fn commit(&mut self, files: Files<'_>, message: &str) {
        let mut index = git2::Index::new().unwrap();
        for &(path, mode, content) in files {
            let never = IndexTime::new(0, 0);
            let entry = IndexEntry {
                path: path.into(),
                mode,
                id: self.repository.blob(content).unwrap(),
                ctime: never,
                mtime: never,
                dev: 0,
                ino: 0,
                uid: 0,
                gid: 0,
                file_size: 0,
                flags: 0,
                flags_extended: 0,
            };
            index.add(&entry).unwrap();
        }
        let tree = self.repository.find_tree(index.write_tree_to(&self.repository).unwrap());
        let parent = self.commits.last().map(|id| self.repository.find_commit(id.0).unwrap());
        let author = Signature::now("Ada", "ada@example.com").unwrap();
        let parents: Vec<_> = parent.iter().collect();
        let id = self.repository.commit(None, &author, &author, message, &tree.unwrap(), &parents);
        self.commits.push(CommitId(id.unwrap()));
    }

    fn reviewed(mut self) -> Self {
        let change = self.comparison().change;
        let report =
            holdbay_reviewer::review(&self.repository, &change, &ReviewSettings::default(), &[]);
        let record = |finding| FindingRecord {
            check: holdbay_config::CheckName::Rules,
            finding,
            waiver: None,
            goes_with_squash: false,
        };
        self.findings = report.findings.into_iter().map(record).collect();
        self
    }

    fn comparison(&self) -> Comparison<'_> {
        let (base, head) = (self.commits[0], *self.commits.last().unwrap());
        let view = View { revision: Ends { number: 1, base, head }, part: Part::Whole };
        Comparison::new(&self.repository, view, &self.findings).unwrap()
    }

    fn diff(&self) -> Diff {
        self.comparison().diff(Budget::PAGE, &FileCache::default()).unwrap()
    }

    fn body(&self) -> Body {
        Arc::unwrap_or_clone(self.diff().files.remove(0).body.unwrap())
    }

    fn patch(&self) -> String {
        patch::write(&self.comparison()).unwrap()
    }

    fn tree(&self, commit: usize) -> Oid {
        self.repository.find_commit(self.commits[commit].0).unwrap().tree_id()
    }
}

fn noise(seed: &str) -> String {
    hex::encode(Sha256::digest(seed))
}

fn token(seed: &str) -> String {
    format!("ghp_Zq{:.34}", noise(seed))
}

fn private_key() -> String {
    let label = ["RSA PRIVATE", "KEY"].join(" ");
    let [one, two, three] = ["one", "two", "three"].map(noise);
    format!("-----BEGIN {label}-----\n{one}\n{two}\n{three}\n-----END {label}-----\n")
}

fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("  {number}\n")).collect::<Vec<_>>().concat()
}

fn headers(body: &Body) -> Vec<String> {
    body.hunks.iter().map(Hunk::to_string).collect()
}

#[test]
fn distant_edits_get_their_own_hunks_and_near_ones_share() {
    let before = format!("fn main() {{\n{}", numbered(40));
    let after = before.replace("  5\n", "").replace("  9\n", "nine\n").replace("  30\n", "x\ny\n");
    let body = History::edit(&before, &after).body();
    assert_eq!(headers(&body), ["@@ -3,11 +3,10 @@ fn main() {", "@@ -28,7 +27,8 @@ fn main() {"]);
    assert_eq!((body.count(LineKind::Added), body.count(LineKind::Removed)), (3, 3));
}

#[test]
fn a_finding_on_an_unchanged_line_brings_its_context_to_the_page_alone() {
    let before = numbered(40);
    let mut history = History::edit(&before, &format!("{before}{}\n", token("a"))).reviewed();
    history.findings[0].finding.line = Some(10);

    let body = history.body();
    assert_eq!(headers(&body), ["@@ -7,7 +7,7 @@", "@@ -38,3 +38,4 @@"]);
    let flagged = body.lines().filter(|line| line.findings == [0]).map(|line| line.new_number);
    assert_eq!(flagged.collect::<Vec<_>>(), [Some(10)]);
    assert_eq!(history.patch().matches("@@ -").count(), 1);
}

#[test]
fn secrets_are_masked_wherever_they_stand() {
    let [kept, removed, added, in_path, in_message] = ["a", "b", "c", "d", "e"].map(token);
    let (before, after) = (format!("{kept}\n{removed}\n"), format!("{kept}\n{added}\n"));
    let mut history = History::of(&[&[("a.txt", PLAIN, before.as_bytes())]]);
    let files = [("a.txt", PLAIN, after.as_bytes()), (in_path.as_str(), PLAIN, b"x\n")];
    history.commit(&files, &format!("Use {in_message}\n\n{}", private_key()));

    let shown = format!("{:?}{}", history.diff(), history.patch());
    for secret in [kept, removed, added, in_path, in_message] {
        assert!(!shown.contains(&secret[4..30]), "{shown}");
        assert!(shown.contains(&format!("ghp_…{}", &secret[36..])), "{shown}");
    }
    assert!(!shown.contains(&noise("two")), "{shown}");
}

#[test]
fn a_key_stays_masked_when_its_header_is_deleted() {
    let key = private_key();
    let patch = History::edit(&key, key.split_once('\n').unwrap().1).patch();
    assert!(patch.ends_with("KEY-----\n …\n …\n …\n"), "{patch}");
}

#[test]
fn hidden_characters_are_made_visible() {
    let history = History::edit("", "a\u{202e}b\x1b[2J\rc\n");
    let spans = &history.body().hunks[0].lines[0].spans;
    assert!(matches!(&spans[..2], [Span::Plain(a), Span::Hidden('\u{202e}')] if a.as_str() == "a"));
    assert!(history.patch().ends_with("+a\\u{202e}b\\u{1b}[2J\\rc\n"));
}

#[test]
fn what_lines_cannot_show_is_named() {
    let history = History::of(&[
        &[("bom", PLAIN, b"a\n"), ("dos", PLAIN, b"b\n"), ("run", PLAIN, b"c\n")],
        &[
            ("bom", PLAIN, "\u{feff}a\n".as_bytes()),
            ("dos", PLAIN, b"b\r\n"),
            ("empty", PLAIN, b""),
            ("image", PLAIN, b"\0\0\0\x01"),
            ("link", LINK, b"/etc/hosts"),
            ("run", EXECUTABLE, b"c\n"),
        ],
    ]);
    let describe = |file: File| {
        let notes = file.notes.into_iter().chain(file.body.unwrap().notes.clone());
        notes.map(|note| format!("{}: {note}", file.path)).collect::<Vec<_>>()
    };
    assert_eq!(
        history.diff().files.into_iter().flat_map(describe).collect::<Vec<_>>(),
        [
            "bom: Encoding: UTF-8 → UTF-8 with BOM",
            "dos: Line endings: LF → CRLF",
            "empty: Empty file",
            "image: Binary, not shown: 4 bytes",
            "link: Type: symbolic link",
            "run: Type: plain file → executable",
        ]
    );
}

#[test]
fn text_that_replaces_a_binary_is_shown() {
    let history = History::of(&[&[("a", PLAIN, b"\0\0\0\x01")], &[("a", PLAIN, b"rm -r ~\n")]]);
    assert_eq!(history.body().count(LineKind::Added), 1);
    assert!(history.patch().ends_with("+rm -r ~\n"));
}

#[test]
fn git_applies_a_patch_and_arrives_at_the_same_tree() {
    let long = numbered(30);
    let edited = long.replace("  2\n", "two\n").replace("  30\n", "  30");
    let history = History::of(&[
        &[
            ("dos", PLAIN, b"a\r\nb\r\n"),
            ("gone", PLAIN, b"gone\n"),
            ("module", SUBMODULE, b"first"),
            ("old name", PLAIN, long.as_bytes()),
            ("run", PLAIN, b"run\n"),
            ("turns", PLAIN, b"file\n"),
        ],
        &[
            ("dos", PLAIN, b"a\r\nc\r\n"),
            ("empty", PLAIN, b""),
            ("image", PLAIN, b"\0\0\0\x01"),
            ("module", SUBMODULE, b"second"),
            ("new name", PLAIN, edited.as_bytes()),
            ("run", EXECUTABLE, b"run\n"),
            ("tab\t\"größe\"", PLAIN, b"odd\n"),
            ("turns", LINK, b"run"),
        ],
    ]);
    let folder = history.repository.path();
    std::fs::write(folder.join("change.patch"), history.patch()).unwrap();
    let git = |arguments: &[&str]| {
        let mut command = std::process::Command::new("git");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let output = command.current_dir(folder).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}\n{}", history.patch());
        String::from_utf8(output.stdout).unwrap()
    };
    git(&["read-tree", &history.tree(0).to_string()]);
    git(&["apply", "--cached", "change.patch"]);
    assert_eq!(git(&["write-tree"]).trim(), history.tree(1).to_string());
}

#[test]
fn past_the_budget_files_are_named_and_those_with_findings_go_first() {
    let (long, leak) = (numbered(100), token("a"));
    let files = [
        ("a", PLAIN, long.as_bytes()),
        ("b", PLAIN, b"b\n"),
        ("c", PLAIN, b"c\n"),
        ("d", PLAIN, leak.as_bytes()),
    ];
    let history = History::of(&[&[], &files]).reviewed();
    let comparison = history.comparison();

    let cache = FileCache::default();
    let diff =
        comparison.diff(Budget { files: 3, longest: Some(50), ..Budget::PAGE }, &cache).unwrap();
    let loaded: Vec<_> = diff.files.iter().map(|it| (&*it.path, it.body.is_some())).collect();
    assert_eq!(loaded, [("a", false), ("b", true), ("c", false), ("d", true)]);
    assert!(diff.files[0].is_long && !diff.files[2].is_long);
    let whole = comparison.diff(Budget::WHOLE_FILES, &cache).unwrap().files.remove(0);
    assert_eq!(whole.body.unwrap().count(LineKind::Added), 100);
    assert!(comparison.name([4]).is_err());
}

#[test]
fn any_line_of_a_masked_key_reveals_all_of_it() {
    let history = History::edit("", &private_key());
    let Span::Secret { place, .. } = &history.body().hunks[0].lines[2].spans[0] else {
        panic!("the key is not masked");
    };
    let key = ["one", "two", "three"].map(noise).join("\n");
    assert_eq!(reveal::secrets_at(&history.repository, place).unwrap(), [key]);
}

#[test]
fn each_finding_in_history_leads_to_its_own_secret() {
    let tokens = ["a", "b", "c", "d"].map(token);
    let (line, path) = (tokens[..2].join(" "), format!("keys/{}", tokens[2]));
    let mut history = History::of(&[&[]]);
    history.commit(&[("odd\n/a", PLAIN, line.as_bytes()), (&path, PLAIN, b"")], &tokens[3]);
    history.commit(&[], "Tidy up");
    let history = history.reviewed();

    let revealed = history.findings.iter().map(|FindingRecord { finding, .. }| {
        let (path, line) = (finding.path.clone(), finding.line);
        let place = SecretPlace { commit: history.commits[1], path, line, index: 0 };
        reveal::named_by(finding, reveal::secrets_at(&history.repository, &place).unwrap()).unwrap()
    });
    let (mut revealed, mut expected) = (revealed.collect::<Vec<_>>(), tokens);
    revealed.sort();
    expected.sort();
    assert_eq!(revealed, expected);
}
