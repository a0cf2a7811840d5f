//! A digest of a body that ignores layout and comments, and says how alike two bodies are.

#[derive(Default)]
pub(crate) struct Likeness {
    /// Equal for bodies that differ only in layout, comments, quotes, commas and semicolons.
    pub(crate) digest: u64,
    /// A hash of each pair of neighbouring words, sorted.
    shingles: Vec<u64>,
}

impl Likeness {
    /// Digests the pieces of a body that lie between its comments.
    pub(crate) fn of<'a>(code: impl Iterator<Item = &'a str>) -> Self {
        // The hash is spelled out because fingerprints depend on it, and so must not change with
        // the compiler's version.
        let (mut digest, mut word, mut previous) = (FNV_OFFSET, FNV_OFFSET, FNV_OFFSET);
        let mut shingles = Vec::new();
        for byte in code.flat_map(|piece| piece.bytes().chain([b' '])) {
            if !byte.is_ascii_whitespace() && !matches!(byte, b',' | b';' | b'"' | b'\'') {
                digest = mix(digest, byte);
            }
            if byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii() {
                word = mix(word, byte);
            } else if word != FNV_OFFSET {
                shingles.push(previous.rotate_left(1) ^ word);
                (previous, word) = (word, FNV_OFFSET);
            }
        }
        shingles.sort_unstable();
        shingles.dedup();
        Self { digest, shingles }
    }

    /// Whether there is enough to it that an equal body is no coincidence.
    pub(crate) fn is_distinctive(&self) -> bool {
        self.shingles.len() >= 3
    }

    /// Whether it is a few words at most.
    pub(crate) fn is_terse(&self) -> bool {
        self.shingles.len() <= 6
    }

    /// How much the two share, from 0 to 100.
    pub(crate) fn similarity(&self, other: &Self) -> usize {
        let total = self.shingles.len() + other.shingles.len();
        (self.shared(other) * 200).checked_div(total).unwrap_or(0)
    }

    /// How much of this is found in `other`, from 0 to 100.
    pub(crate) fn share_in(&self, other: &Self) -> usize {
        (self.shared(other) * 100).checked_div(self.shingles.len()).unwrap_or(0)
    }

    fn shared(&self, other: &Self) -> usize {
        self.shingles.iter().filter(|shingle| other.shingles.binary_search(shingle).is_ok()).count()
    }
}

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;

/// One step of FNV-1a.
fn mix(hash: u64, byte: u8) -> u64 {
    (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
}
