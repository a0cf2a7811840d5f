//! The tree of files beside the diff. It has the diff's order: one branch for each group.

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::diff::Group;

use super::files::FileSection;
use crate::pages::words;

#[derive(Template)]
#[template(path = "change/tree.html")]
pub(super) struct Tree<'a> {
    branches: Vec<Branch<'a>>,
}

impl HtmlSafe for Tree<'_> {}

struct Branch<'a> {
    title: &'static str,
    files: usize,
    steps: Vec<Step<'a, &'a FileSection<'a>>>,
}

/// Nested lists, as they are written out from top to bottom.
#[derive(Debug, PartialEq)]
enum Step<'a, T> {
    Enter(&'a str),
    File(&'a str, T),
    Leave,
}

impl<'a> Tree<'a> {
    pub(super) fn of(sections: &'a [FileSection<'a>]) -> Self {
        let branch = |sections: &'a [FileSection<'a>]| {
            let files: Vec<_> = sections.iter().map(|it| (it.file.path.as_str(), it)).collect();
            let mut steps = Vec::new();
            walk(&files, 0, &mut steps);
            Branch { title: title(sections[0].file.group), files: files.len(), steps }
        };
        let groups = sections.chunk_by(|a, b| title(a.file.group) == title(b.file.group));
        let mut branches: Vec<_> = groups.map(branch).collect();
        if let [only] = &mut branches[..]
            && only.title == title(Group::Other)
        {
            only.title = "Files";
        }
        Self { branches }
    }
}

fn title(group: Group) -> &'static str {
    match group {
        Group::Findings => "With findings",
        Group::Ci => "CI",
        Group::Tests => "Tests",
        Group::Manifests => "Manifests",
        Group::Sensitive => "Sensitive",
        Group::Other => "Other files",
        Group::Folded(_) => "Folded",
    }
}

/// Lists files whose paths share their first `depth` bytes.
fn walk<'a, T: Copy>(files: &[(&'a str, T)], depth: usize, steps: &mut Vec<Step<'a, T>>) {
    let folder = |path: &'a str, depth: usize| Some(&path[..=depth + path[depth..].find('/')?]);
    for run in files.chunk_by(|a, b| folder(a.0, depth) == folder(b.0, depth)) {
        // Folders that hold nothing but one folder share a row with it.
        let deeper = |&depth: &usize| {
            let shared = folder(run[0].0, depth)?;
            run.iter().all(|(path, _)| path.starts_with(shared)).then_some(shared.len())
        };
        if let Some(inner) = std::iter::successors(deeper(&depth), deeper).last() {
            steps.push(Step::Enter(&run[0].0[depth..inner - 1]));
            walk(run, inner, steps);
            steps.push(Step::Leave);
        } else {
            steps.extend(run.iter().map(|&(path, file)| Step::File(&path[depth..], file)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Step::{Enter, File, Leave};
    use super::*;

    #[test]
    fn folders_nest_and_lone_ones_are_joined() {
        let mut steps = Vec::new();
        walk(&["a", "b/c/d/e", "b/c/f", "bc/ü"].map(|path| (path, ())), 0, &mut steps);
        let expected = [
            File("a", ()),
            Enter("b/c"),
            Enter("d"),
            File("e", ()),
            Leave,
            File("f", ()),
            Leave,
            Enter("bc"),
            File("ü", ()),
            Leave,
        ];
        assert_eq!(steps, expected);
    }
}
