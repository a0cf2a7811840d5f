use std::os::unix::fs::PermissionsExt;

use git2::ObjectType;
use tempfile::TempDir;

use super::*;

struct Scene {
    folder: TempDir,
    repository: Repository,
}

impl Scene {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let repository = Repository::init_bare(folder.path().join("git")).unwrap();
        Self { folder, repository }
    }

    fn blob(&self, text: &str) -> Oid {
        self.repository.blob(text.as_bytes()).unwrap()
    }

    /// Written raw, since git2 would refuse some of these names.
    fn tree(&self, entries: &[(&str, &str, Oid)]) -> Oid {
        let raw = entries.iter().flat_map(|(mode, name, id)| {
            [format!("{mode} {name}\0").as_bytes(), id.as_bytes()].concat()
        });
        self.repository.odb().unwrap().write(ObjectType::Tree, &raw.collect::<Vec<_>>()).unwrap()
    }

    fn write(&self, tree: Oid, bounds: Bounds) -> (PathBuf, Result<Written>) {
        let root = tempfile::tempdir_in(&self.folder).unwrap().keep();
        let find = |it: &Pointer| Some(self.folder.path().join(it.oid())).filter(|it| it.exists());
        let (repository, cancellation) = (&self.repository, &CancellationToken::new());
        let written =
            TreeWriter { repository, find_content: &find, bounds, cancellation }.write(tree, &root);
        (root, written)
    }

    fn refusal(&self, tree: Oid, bounds: Bounds) -> String {
        self.write(tree, bounds).1.unwrap_err().to_string()
    }
}

#[test]
fn modes_and_links_are_kept_and_attributes_have_no_say() {
    let scene = Scene::new();
    let inner = scene.tree(&[("100755", "run", scene.blob("a\n$Id$\n"))]);
    let (root, written) = scene.write(
        scene.tree(&[
            ("100644", ".gitattributes", scene.blob("* export-ignore ident eol=crlf\n")),
            ("40000", "bin", inner),
            ("120000", "link", scene.blob("../elsewhere")),
            ("160000", "vendor", inner),
        ]),
        Bounds::default(),
    );
    let is_executable =
        |path| root.join(path).metadata().unwrap().permissions().mode() & 0o100 != 0;
    assert_eq!(fs::read_to_string(root.join("bin/run")).unwrap(), "a\n$Id$\n");
    assert!(is_executable("bin/run") && !is_executable(".gitattributes"));
    assert_eq!(fs::read_link(root.join("link")).unwrap(), Path::new("../elsewhere"));
    assert_eq!(root.join("vendor").read_dir().unwrap().count(), 0);
    assert_eq!(written.unwrap().submodules, ["vendor"]);
}

#[test]
fn a_pointer_gives_way_to_its_content_where_that_is_held() {
    let scene = Scene::new();
    let [held, absent] = ["a", "b"].map(|digit| digit.repeat(64));
    let pointer = |oid: &str| {
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 4\n")
    };
    fs::write(scene.folder.path().join(&held), "data").unwrap();
    let tree = scene.tree(&[
        ("100644", "absent", scene.blob(&pointer(&absent))),
        ("100644", "held", scene.blob(&pointer(&held))),
    ]);
    let (root, written) = scene.write(tree, Bounds::default());
    assert_eq!(fs::read_to_string(root.join("held")).unwrap(), "data");
    assert_eq!(fs::read_to_string(root.join("absent")).unwrap(), pointer(&absent));
    assert_eq!(written.unwrap().pointers, ["absent"]);
}

#[test]
fn nothing_is_written_outside_the_folder_or_into_a_repository() {
    let scene = Scene::new();
    let file = scene.blob("planted");
    let folder = scene.tree(&[("100644", "planted", file)]);
    let link = |target| ("120000", "twice", scene.blob(target));
    for (entries, why) in [
        (&[("40000", "..", folder)][..], "name is not allowed"),
        (&[("40000", ".Git", folder)], "name is not allowed"),
        (&[("100644", "../planted", file)], "name is not allowed"),
        // libgit2 refuses to read these two.
        (&[link(".."), ("40000", "twice", folder)], "duplicate"),
        (&[link("../planted"), ("100644", "twice", file)], "duplicate"),
    ] {
        let refusal = scene.refusal(scene.tree(entries), Bounds::default());
        assert!(refusal.contains(why), "{refusal}");
        assert!(!scene.folder.path().join("planted").exists(), "{entries:?}");
    }
}

/// As on a file system that takes two of a tree's names for the same.
#[test]
fn a_link_that_has_taken_a_name_is_not_followed() {
    let scene = Scene::new();
    let (file, planted) = (scene.blob("planted"), scene.folder.path().join("planted"));
    let folder = scene.tree(&[("100644", "planted", file)]);
    for (mode, id, target) in [("100644", file, &*planted), ("40000", folder, scene.folder.path())]
    {
        let root = tempfile::tempdir().unwrap();
        symlink(target, root.path().join("name")).unwrap();
        let (repository, cancellation) = (&scene.repository, &CancellationToken::new());
        let writer = TreeWriter {
            repository,
            find_content: &|_| None,
            bounds: Bounds::default(),
            cancellation,
        };
        assert!(writer.write(scene.tree(&[(mode, "name", id)]), root.path()).is_err());
        assert!(!planted.exists());
    }
}

#[test]
fn a_tree_beyond_its_bounds_is_refused() {
    let scene = Scene::new();
    let leaf = scene.tree(&[("100644", "file", scene.blob("four"))]);
    let tree = scene.tree(&[("40000", "a", leaf), ("40000", "b", leaf)]);
    let just_enough = Bounds { paths: 4, bytes: 8, blob: 4 };
    assert!(scene.write(tree, just_enough).1.is_ok());
    assert!(scene.refusal(tree, Bounds { paths: 3, ..just_enough }).contains("more than 3 paths"));
    assert!(scene.refusal(tree, Bounds { bytes: 7, ..just_enough }).contains("too large"));
    assert!(scene.refusal(tree, Bounds { blob: 3, ..just_enough }).contains("file: it is over"));
}
