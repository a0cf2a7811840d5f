//! Which files a person should read first, and which start out folded.

use holdbay_reviewer::Role;
use holdbay_reviewer::change::{Entry, FileChange, Mode};

/// In the order in which a page shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Findings,
    Ci,
    Tests,
    Manifests,
    Sensitive,
    Other,
    Folded(Fold),
}

/// Why a file's lines wait until someone asks for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fold {
    Lockfile,
    Generated,
    Minified,
}

impl Group {
    /// The riskier of a file's two names counts, so no rename moves a file out of sight.
    pub(super) fn of(file: &FileChange, has_findings: bool) -> Self {
        let by_name = || file.old.iter().chain(&file.new).map(Self::of_entry).min();
        if has_findings { Self::Findings } else { by_name().unwrap_or(Self::Other) }
    }

    fn of_entry(entry: &Entry) -> Self {
        match Role::of(&String::from_utf8_lossy(&entry.path)) {
            Role::CiDefinition => Self::Ci,
            Role::Test => Self::Tests,
            Role::Manifest => Self::Manifests,
            Role::Sensitive => Self::Sensitive,
            Role::Ordinary => Self::Other,
            // Tools write plain files, so a program or a link by such a name is something else.
            _ if entry.mode != Mode::File => Self::Other,
            Role::Lockfile => Self::Folded(Fold::Lockfile),
            Role::Generated => Self::Folded(Fold::Generated),
            Role::Minified => Self::Folded(Fold::Minified),
        }
    }
}
