//! Reads `gitleaks.toml` files into rules, following `[extend]`.

use std::path::Path;
use std::sync::Arc;

use holdbay_config::RuleFile;
use regex::bytes::Regex;
use serde::Deserialize;

use super::allowlist::{Allowlist, Target};
use super::{Rule, dialect};

/// Fields that only gitleaks' own reports use, such as `title` and `tags`, are ignored.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Document {
    extend: Extend,
    rules: Vec<RuleTable>,
    allowlist: Option<AllowlistTable>,
    allowlists: Vec<AllowlistTable>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Extend {
    /// Holdbay's own formats take the place of gitleaks' defaults, and always run.
    #[serde(alias = "usedefault")]
    use_default: bool,
    path: String,
    url: String,
    #[serde(alias = "disabledrules")]
    disabled_rules: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RuleTable {
    id: String,
    regex: Option<String>,
    #[serde(alias = "secretgroup")]
    secret_group: Option<usize>,
    entropy: Option<f64>,
    keywords: Vec<String>,
    path: Option<String>,
    skip_report: bool,
    allowlist: Option<AllowlistTable>,
    allowlists: Vec<AllowlistTable>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AllowlistTable {
    condition: String,
    #[serde(alias = "regextarget")]
    regex_target: Target,
    regexes: Vec<String>,
    #[serde(alias = "stopWords")]
    stopwords: Vec<String>,
    paths: Vec<String>,
    commits: Vec<String>,
    target_rules: Vec<String>,
}

/// The rules of all the files. One that another extends counts only through that other.
pub(super) fn rules(files: &[RuleFile]) -> Result<Vec<Rule>, String> {
    let blame = |file: &RuleFile, cause| format!("{}: {cause}", file.path.display());
    let parse = |file| parse(file).map_err(|cause| blame(file, cause));
    let documents: Vec<Document> = files.iter().map(parse).collect::<Result<_, _>>()?;
    let base = |(file, document): (_, &Document)| {
        base_of(&document.extend, file, files).map_err(|cause| blame(file, cause))
    };
    let bases: Vec<_> = files.iter().zip(&documents).map(base).collect::<Result<_, _>>()?;

    let mut rules = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let lineage = std::iter::successors(Some(index), |&at| bases[at]);
        let lineage: Vec<usize> = lineage.take(files.len() + 1).collect();
        if lineage.len() > files.len() {
            return Err(blame(file, "`extend.path` leads in a circle".to_owned()));
        }
        if !bases.contains(&Some(index)) {
            let layers = lineage.into_iter().rev().map(|at| documents[at].clone());
            let whole = layers.fold(Document::default(), Document::extended_by);
            rules.extend(whole.compile().map_err(|cause| blame(file, cause))?);
        }
    }
    Ok(rules)
}

fn parse(file: &RuleFile) -> Result<Document, String> {
    let mut document: Document = toml::from_str(&file.text).map_err(|error| {
        let before = file.text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })?;
    document.allowlists.extend(document.allowlist.take());
    for (index, rule) in document.rules.iter_mut().enumerate() {
        if rule.id.is_empty() {
            return Err(format!("rule number {} has no `id`", index + 1));
        }
        rule.allowlists.extend(rule.allowlist.take());
    }
    Ok(document)
}

/// Which of the files this one extends. The reviewer opens no file itself.
fn base_of(extend: &Extend, own: &RuleFile, files: &[RuleFile]) -> Result<Option<usize>, String> {
    if !extend.url.is_empty() {
        return Err("`extend.url` is not fetched: save that file and use `extend.path`".to_owned());
    }
    if extend.path.is_empty() {
        return Ok(None);
    }
    let wanted = Path::new(&extend.path);
    let beside = own.path.with_file_name("").join(wanted);
    let has_name =
        |file: &RuleFile| file.path != own.path && file.path.file_name() == wanted.file_name();
    (files.iter().position(|file| file.path == beside).or_else(|| files.iter().position(has_name)))
        .map(Some)
        .ok_or_else(|| format!("it extends {}: list that under `gitleaks_files` too", extend.path))
}

impl Document {
    fn extended_by(mut self, extension: Self) -> Self {
        self.rules.retain(|rule| !extension.extend.disabled_rules.contains(&rule.id));
        let inherited = self.rules.len();
        for rule in extension.rules {
            match self.rules[..inherited].iter_mut().find(|base| base.id == rule.id) {
                Some(base) => base.amend(rule),
                None => self.rules.push(rule),
            }
        }
        self.allowlists.extend(extension.allowlists);
        self.extend.use_default |= extension.extend.use_default;
        self
    }

    fn compile(&self) -> Result<Vec<Rule>, String> {
        let shared = self.allowlists.iter().map(|table| Ok((table, table.compile()?)));
        let shared: Vec<_> = shared.collect::<Result<_, String>>()?;
        let mut rules = Vec::new();
        for table in self.rules.iter().filter(|table| !table.skip_report) {
            let has_pattern = table.regex.is_some() || table.path.is_some();
            // Such a table only adjusts one of gitleaks' default rules.
            if !has_pattern && self.extend.use_default {
                continue;
            }
            let mut rule =
                table.compile().map_err(|cause| format!("rule {}: {cause}", table.id))?;
            for (AllowlistTable { target_rules, .. }, list) in &shared {
                if target_rules.is_empty() || target_rules.contains(&table.id) {
                    rule.allowlists.push(Arc::clone(list));
                }
            }
            rules.push(rule);
        }
        Ok(rules)
    }
}

impl RuleTable {
    fn amend(&mut self, amendment: Self) {
        self.regex = amendment.regex.or(self.regex.take());
        self.path = amendment.path.or(self.path.take());
        self.secret_group = amendment.secret_group.or(self.secret_group);
        self.entropy = amendment.entropy.or(self.entropy);
        self.keywords.extend(amendment.keywords);
        self.allowlists.extend(amendment.allowlists);
    }

    fn compile(&self) -> Result<Rule, String> {
        let regex = self.regex.as_deref().map(|regex| pattern("regex", regex)).transpose()?;
        let path = self.path.as_deref().map(|path| pattern("path", path)).transpose()?;
        let secret_group = self.secret_group.unwrap_or(0);
        match &regex {
            None if path.is_none() => return Err("it has neither `regex` nor `path`".to_owned()),
            Some(regex) if secret_group >= regex.captures_len() => {
                return Err(format!(
                    "`secretGroup` is {secret_group}, but `regex` has no such group"
                ));
            }
            _ => {}
        }
        Ok(Rule {
            id: self.id.clone(),
            regex,
            secret_group,
            least_entropy: self.entropy.unwrap_or(0.0),
            keywords: self.keywords.clone(),
            path,
            allowlists: self
                .allowlists
                .iter()
                .map(AllowlistTable::compile)
                .collect::<Result<_, _>>()?,
        })
    }
}

impl AllowlistTable {
    fn compile(&self) -> Result<Arc<Allowlist>, String> {
        let patterns = |field, texts: &[String]| {
            texts.iter().map(|text| pattern(field, text)).collect::<Result<_, _>>()
        };
        Ok(Arc::new(Allowlist {
            needs_all: match self.condition.to_ascii_uppercase().as_str() {
                "AND" | "&&" => true,
                "OR" | "||" | "" => false,
                other => return Err(format!("`condition` is {other}, and must be AND or OR")),
            },
            target: self.regex_target,
            regexes: patterns("allowlist.regexes", &self.regexes)?,
            stopwords: self.stopwords.iter().map(|word| word.to_lowercase()).collect(),
            paths: patterns("allowlist.paths", &self.paths)?,
            commits: self.commits.clone(),
        }))
    }
}

fn pattern(field: &str, text: &str) -> Result<Regex, String> {
    dialect::compile(text).map_err(|cause| format!("`{field}` does not compile: {cause}"))
}
