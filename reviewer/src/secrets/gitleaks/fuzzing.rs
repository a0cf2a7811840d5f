//! The reader of `gitleaks.toml`, for the targets in `fuzz/`.

use holdbay_config::RuleFile;

/// How many rules a file has. They are not loaded, since they would then mask for good.
pub fn gitleaks_rules(text: &str) -> Result<usize, String> {
    let file = RuleFile { path: "gitleaks.toml".into(), text: text.into() };
    super::file::rules(&[file]).map(|rules| rules.len())
}
