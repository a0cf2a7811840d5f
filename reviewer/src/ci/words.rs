//! Tables are written as words between spaces, which keeps long ones readable.

/// Whether a word is in a list that spaces separate.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

/// The words of a name in lower case, whether signs or capitals separate them.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut previous = ' ';
    for c in name.chars() {
        if previous.is_ascii_lowercase() && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether one of a name's words is in a list that spaces separate.
pub(crate) fn mentions(name: &str, list: &str) -> bool {
    words_of(name).iter().any(|word| is_among(word, list))
}
