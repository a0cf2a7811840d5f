//! Fits text to a forge: its limits on length, and its way of marking a draft.

const ELLIPSIS: char = '…';

/// At most `limit` characters.
pub(super) fn clip(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    text.chars().take(limit - 1).chain([ELLIPSIS]).collect()
}

pub(super) fn clip_bytes(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    format!("{}{ELLIPSIS}", &text[..text.floor_char_boundary(limit - ELLIPSIS.len_utf8())])
}

/// The beginnings of a title that make a draft, in any case. The first is the one we write.
#[derive(Clone, Copy)]
pub(super) struct DraftPrefixes(pub(super) &'static [&'static str]);

impl DraftPrefixes {
    pub(super) fn marks(self, title: &str) -> bool {
        self.strip_one(title).is_some()
    }

    /// The title with one prefix for a draft, and otherwise with none.
    pub(super) fn apply(self, title: &str, is_draft: bool) -> String {
        let bare = std::iter::successors(Some(title), |title| self.strip_one(title)).last();
        let bare = bare.filter(|bare| !bare.is_empty()).unwrap_or("Untitled");
        match self.0.first() {
            Some(prefix) if is_draft => format!("{prefix} {bare}"),
            _ => bare.to_owned(),
        }
    }

    fn strip_one(self, title: &str) -> Option<&str> {
        self.0.iter().find_map(|prefix| {
            let (start, rest) = title.trim_start().split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then(|| rest.trim_start())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PREFIXES: DraftPrefixes = DraftPrefixes(&["Draft:", "[Draft]"]);

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!(clip("größe", 5), "größe");
        assert_eq!(clip("größer", 5), "größ…");
        assert_eq!(clip_bytes("größe", 7), "größe");
        assert_eq!(clip_bytes("größe", 6), "gr…");
    }

    #[test]
    fn a_draft_has_one_prefix() {
        for title in ["Add sizes", "draft: Add sizes", " [DRAFT] Draft:Add sizes"] {
            assert_eq!(PREFIXES.apply(title, true), "Draft: Add sizes");
            assert_eq!(PREFIXES.apply(title, false), "Add sizes");
        }
    }

    #[test]
    fn other_titles_are_left_alone() {
        for title in ["Drafting rules", "Fix Draft: parsing", "größer", "WIP: sizes"] {
            assert!(!PREFIXES.marks(title));
            assert_eq!(PREFIXES.apply(title, false), title);
        }
        assert_eq!(DraftPrefixes(&[]).apply("Draft: sizes", true), "Draft: sizes");
    }
}
