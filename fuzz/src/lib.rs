//! Fuzz targets for every parser that Holdbay has of its own.
//!
//! A target takes any bytes, and panics if a parser does or if a result breaks a promise.
//! `fuzz/run` searches for such bytes, and `cargo test` replays those in `fuzz/inputs/`.

mod forge;
mod history;
mod input;
mod pages;
mod promises;
mod push;
mod reports;
mod review;
mod sandbox;
mod settings;

pub struct Target {
    /// Also its folder in `fuzz/inputs/`.
    pub name: &'static str,
    pub run: fn(&[u8]),
    /// The code whose string literals are the fuzzer's dictionary.
    pub sources: &'static [&'static str],
}

impl Target {
    const fn new(name: &'static str, run: fn(&[u8]), sources: &'static [&'static str]) -> Self {
        Self { name, run, sources }
    }
}

pub const TARGETS: &[Target] = &[
    Target::new("agent-text", forge::agent_text, &["gateway/src/promotion/defuse.rs"]),
    Target::new("allow-list", settings::allow_list, &["config/src/access"]),
    Target::new("authorization", pages::authorization, &["web/src/auth.rs"]),
    Target::new("change", review::change, &["reviewer/src/rules", "reviewer/src/ci"]),
    Target::new("database-url", settings::database_url, &["gateway/src/store/database.rs"]),
    Target::new(
        "devcontainer",
        sandbox::devcontainer,
        &["sandbox/src/backend/container/devcontainer"],
    ),
    Target::new("diff", pages::diff, &["gateway/src/diff", "reviewer/src/colour"]),
    Target::new("forge-address", forge::address, &["gateway/src/forge/address.rs"]),
    Target::new("forge-reply", forge::reply, &["gateway/src/forge/api"]),
    Target::new("forwarded-for", pages::forwarded_for, &["web/src/client_address.rs"]),
    Target::new("gitleaks", settings::gitleaks, &["reviewer/src/secrets/gitleaks"]),
    Target::new("grant-reply", sandbox::grant_reply, &["gateway/src/grants"]),
    Target::new("junit", reports::junit, &["reviewer/src/evidence/junit.rs"]),
    Target::new("lfs-pointer", push::lfs_pointer, &["reviewer/src/review/lfs.rs"]),
    Target::new("markdown", pages::markdown, &["web/src/pages/markdown.rs"]),
    Target::new("model-answer", reports::model_answer, &["reviewer/src/agent"]),
    Target::new("model-reply", reports::model_reply, &["gateway/src/model_client"]),
    Target::new("names", push::names, &["gateway/src/model/names.rs"]),
    Target::new("pack", push::pack, &["gateway/src/quarantine/pack.rs"]),
    Target::new("pkt-line", push::pkt_line, &["gateway/src/git/pktline.rs"]),
    Target::new(
        "project-file",
        review::project_file,
        &["reviewer/src/ci", "reviewer/src/manifest", "reviewer/src/structured"],
    ),
    Target::new("push-request", push::request, &["gateway/src/quarantine"]),
    Target::new("reviewer-report", reports::other_reviewer, &["reviewer/src/external"]),
    Target::new("secrets", review::secrets, &["reviewer/src/secrets"]),
    Target::new("settings", settings::file, &["config/src"]),
    Target::new(
        "source-change",
        review::source_change,
        &["reviewer/src/language", "reviewer/src/inventory"],
    ),
    Target::new("tls-hello", sandbox::tls_hello, &["sandbox/src/door/server_name.rs"]),
    Target::new("url-path", sandbox::url_path, &["config/src/access/url_path.rs"]),
    Target::new("webhook", forge::webhook, &["gateway/src/forge/api/webhook"]),
];

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;
    use std::path::{Path, PathBuf};

    use super::*;

    fn in_workspace(path: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
    }

    fn entries(folder: &str) -> Vec<PathBuf> {
        in_workspace(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn every_kept_input_passes() {
        let mut failed = Vec::new();
        for Target { name, run, .. } in TARGETS {
            for file in entries(&format!("fuzz/inputs/{name}")) {
                let input = std::fs::read(&file).unwrap();
                failed.extend(catch_unwind(|| run(&input)).is_err().then_some(file));
            }
        }
        assert!(failed.is_empty(), "{failed:#?}");
    }

    #[test]
    fn every_folder_of_inputs_has_its_target() {
        for folder in entries("fuzz/inputs") {
            assert!(TARGETS.iter().any(|target| folder.ends_with(target.name)), "{folder:?}");
        }
    }

    #[test]
    fn every_dictionary_has_its_sources() {
        for source in TARGETS.iter().flat_map(|target| target.sources) {
            assert!(in_workspace(source).exists(), "{source}");
        }
    }
}
