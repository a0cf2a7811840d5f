//! Reads which files a compiler or a runner complains about.

/// Something that looks like a path.
pub(super) struct Mention<'a> {
    pub(super) path: &'a str,
    pub(super) line: Option<u32>,
}

impl Mention<'_> {
    /// Tools give a path from the machine's root, or from a folder within the repository.
    pub(super) fn names(&self, path: &str) -> bool {
        let ends_in = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        ends_in(path, self.path) || (self.path.starts_with('/') && ends_in(self.path, path))
    }
}

/// What rustc says under a warning, a note or a hint is left out, since it stops nothing.
pub(super) fn mentions(output: &str) -> Vec<Mention<'_>> {
    let mut is_aside = false;
    let complaints = output.lines().filter(|line| {
        if line.starts_with(char::is_alphabetic) {
            is_aside = ["warning", "note", "help"].iter().any(|word| line.starts_with(word));
        }
        !is_aside
    });
    let words = complaints.flat_map(|line| line.split([' ', '\t', '"', '\'', '(', ')', '[', ']']));
    let mentions = words.filter(|word| word.contains('.')).filter_map(|word| {
        let mut parts = word.trim_start_matches("file://").trim_start_matches("./").split(':');
        Some(Mention { path: parts.next()?, line: parts.next().and_then(|it| it.parse().ok()) })
    });
    mentions.collect()
}
