//! An amount of data, as people write it.

use std::fmt;

use bytesize::{ByteSize, GB, GIB, KB, KIB, MB, MIB, TB, TIB};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

const UNITS: [(u64, &str); 8] = [
    (TIB, "TiB"),
    (TB, "TB"),
    (GIB, "GiB"),
    (GB, "GB"),
    (MIB, "MiB"),
    (MB, "MB"),
    (KIB, "KiB"),
    (KB, "kB"),
];

/// In bytes. It prints without rounding, so that a message shows the value that was set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exact = UNITS.into_iter().find(|&(unit, _)| self.0.is_multiple_of(unit));
        let (unit, name) = exact.unwrap_or((1, "bytes"));
        write!(f, "{} {name}", self.0 / unit)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const ADVICE: &str =
            r#"write a size in quotes and with its unit, like "500 MB" or "2 GiB""#;
        let text = String::deserialize(deserializer).map_err(|_| D::Error::custom(ADVICE))?;
        // A bare "500" is far more likely to lack its unit than to mean bytes.
        let has_unit = text.contains(char::is_alphabetic);
        match text.trim().parse::<ByteSize>().ok().filter(|_| has_unit) {
            Some(ByteSize(0)) => Err(D::Error::custom("this size must be more than zero")),
            Some(ByteSize(bytes)) => Ok(Self(bytes)),
            None => Err(D::Error::custom(format!("{text:?} is not a size; {ADVICE}"))),
        }
    }
}
