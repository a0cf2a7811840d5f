//! The hosts from which the usual package managers download.
//!
//! A registry's host for publishing is left out where it has one of its own.

pub(super) const PRESETS: &[(&str, &[&str])] = &[
    ("conda", &["conda.anaconda.org", "repo.anaconda.com"]),
    ("crates", &["index.crates.io", "static.crates.io"]),
    ("go", &["proxy.golang.org", "sum.golang.org"]),
    (
        "gradle",
        &[
            "plugins.gradle.org",
            "plugins-artifacts.gradle.org",
            "repo.maven.apache.org",
            "repo1.maven.org",
        ],
    ),
    ("maven", &["repo.maven.apache.org", "repo1.maven.org"]),
    ("npm", &["registry.npmjs.org", "registry.yarnpkg.com"]),
    ("nuget", &["api.nuget.org"]),
    ("pypi", &["pypi.org", "files.pythonhosted.org"]),
    ("rubygems", &["rubygems.org", "index.rubygems.org"]),
];
