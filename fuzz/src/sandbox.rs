//! What describes a sandbox, and what passes its door.

use std::fs;

use holdbay_config::{Destination, UrlPath};
use holdbay_gateway::fuzzing::{blotted, relink};
use holdbay_sandbox::{fuzzing, remove_hop_headers};
use memchr::memmem;
use tempfile::TempDir;
use url::Url;

use crate::input::{piece_size, response};

/// The door passes on exactly what it was sent, or nothing.
pub(crate) fn tls_hello(sent: &[u8]) {
    let allowed = Destination::new("example.org", 443).expect("it is a host");
    let passed = fuzzing::tls_hello(sent, piece_size(sent), &allowed);
    assert!(passed.is_none_or(|passed| passed == sent));
}

/// A path that is accepted keeps its segments when a client resolves it.
pub(crate) fn url_path(input: &[u8]) {
    let Some(path) = str::from_utf8(input).ok().and_then(UrlPath::parse) else { return };
    let resolved = Url::parse(&format!("http://gateway{path}")).expect("it is a path");
    assert_eq!(resolved.path().matches('/').count(), path.as_str().matches('/').count());
    assert!(UrlPath::parse(resolved.path()).is_some(), "{resolved}");
}

/// A granted service's [`response`] keeps its length, and loses the key however it is cut.
pub(crate) fn grant_reply(input: &[u8]) {
    const KEY: &str = "key/of+key";
    let (mut head, body) = response(input).into_parts();
    let passed = blotted(KEY, body.chunks(piece_size(&body)));
    assert_eq!(passed.len(), body.len());
    for form in [KEY, r"key\/of+key", "key%2Fof%2Bkey"] {
        assert_eq!(memmem::find(&passed, form.as_bytes()), None);
    }

    remove_hop_headers(&mut head.headers);
    relink(&Url::parse("https://example.org/v1/").expect("it is a URL"), &mut head.headers);
    let mut targets = head.headers.get_all("location").iter().filter_map(|it| it.to_str().ok());
    assert!(!targets.any(|target| target.starts_with("https://example.org/v1/")));
}

/// The file gives an engine no option, and a build nothing from outside the project.
pub(crate) fn devcontainer(file: &[u8]) {
    let folder = TempDir::new().expect("there is room for a project");
    let project = folder.path().canonicalize().expect("it is there").join("project");
    fs::create_dir_all(project.join("feature")).expect("the folder is ours");
    let files = [".devcontainer.json", "Dockerfile", "feature/install.sh", "../outside"];
    for name in files {
        fs::write(project.join(name), file).expect("the folder is ours");
    }
    std::os::unix::fs::symlink("../outside", project.join("link")).expect("the folder is ours");

    let Some((image, files)) = fuzzing::devcontainer(&project) else { return };
    assert!(image.is_none_or(|image| !image.starts_with('-')));
    for file in files {
        let real = file.canonicalize().expect("it was found");
        assert!(real.starts_with(&project), "{}", real.display());
    }
}
