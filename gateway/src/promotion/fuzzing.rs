//! What an agent's text goes through on its way to a forge, for the targets in `fuzz/`.

pub fn defused(text: &str) -> String {
    super::defuse::defused(text)
}

pub fn defused_title(title: &str) -> String {
    super::defuse::defused_title(title)
}
