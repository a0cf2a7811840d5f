//! The `[limits]` table. `docs/limits.md` says what each one counts.

use std::num::NonZero;
use std::time::Duration;

use bytesize::{GB, GIB, MB, MIB};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::Size;
use crate::server::positive_duration;

/// A git that takes in a push spends much of its time waiting for the disk.
const GIT_PROCESSES_PER_CORE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitSettings {
    pub push_size: Size,
    pub unpacked_size: Size,
    pub file_size: Size,
    pub lfs_file_size: Size,
    pub metadata_size: Size,
    #[serde(deserialize_with = "count")]
    pub paths: u64,
    #[serde(deserialize_with = "nesting")]
    pub nesting: u64,
    #[serde(deserialize_with = "count")]
    pub commits: u64,
    pub push_memory: Size,
    #[serde(deserialize_with = "positive_duration")]
    pub push_time: Duration,
    #[serde(deserialize_with = "count")]
    pub branches_per_task: u64,
    pub disk_per_task: Size,
    #[serde(deserialize_with = "count")]
    pub transfers_per_task: u64,
    #[serde(deserialize_with = "count")]
    pub waits_per_task: u64,
    pub request_size: Size,
    #[serde(deserialize_with = "positive_duration")]
    pub stall_time: Duration,
    /// In a minute, from one address.
    #[serde(deserialize_with = "count")]
    pub failed_sign_ins: u64,
    git_processes: Option<NonZero<u16>>,
}

impl Default for LimitSettings {
    fn default() -> Self {
        Self {
            push_size: Size(2 * GB),
            unpacked_size: Size(5 * GB),
            file_size: Size(200 * MB),
            lfs_file_size: Size(2 * GIB),
            metadata_size: Size(64 * MB),
            paths: 1_000_000,
            nesting: 100,
            commits: 50_000,
            push_memory: Size(GB),
            push_time: Duration::from_mins(10),
            branches_per_task: 100,
            disk_per_task: Size(10 * GB),
            transfers_per_task: 64,
            waits_per_task: 100,
            request_size: Size(2 * MIB),
            stall_time: Duration::from_mins(2),
            failed_sign_ins: 30,
            git_processes: None,
        }
    }
}

impl LimitSettings {
    /// The most that `nesting` can be. Folders are walked by recursion.
    pub const DEEPEST_NESTING: u64 = 1000;

    /// How many may serve agents at a time, on a machine with this many cores.
    pub fn git_processes(&self, cores: usize) -> usize {
        self.git_processes.map_or(cores * GIT_PROCESSES_PER_CORE, |set| set.get().into())
    }
}

fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let count = NonZero::<u64>::deserialize(deserializer);
    count.map(NonZero::get).map_err(|_| D::Error::custom("write a whole number above zero"))
}

fn nesting<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    const MOST: u64 = LimitSettings::DEEPEST_NESTING;
    match count(deserializer)? {
        nesting @ ..=MOST => Ok(nesting),
        _ => Err(D::Error::custom(format!("this can be at most {MOST}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{error, parse};

    #[test]
    fn the_example_file_shows_the_defaults() {
        let example = parse(include_str!("../holdbay.example.toml"));
        assert_eq!(example.limits, LimitSettings::default());
    }

    #[test]
    fn a_size_is_read_as_people_write_it_and_printed_without_rounding() {
        for (written, printed) in [
            ("500 MB", "500 MB"),
            ("500mb", "500 MB"),
            (" 2GiB ", "2 GiB"),
            ("1.5 GB", "1500 MB"),
            ("64 MB", "64 MB"),
            ("100 kB", "100 kB"),
            ("1234 B", "1234 bytes"),
        ] {
            let limits = parse(&format!("[limits]\npush_size = {written:?}")).limits;
            assert_eq!(limits.push_size.to_string(), printed);
        }
    }

    #[test]
    fn a_bad_limit_says_how_to_write_it() {
        for (line, advice) in [
            ("push_size = 500", ":2: write a size in quotes and with its unit"),
            ("push_size = '500'", "\"500\" is not a size"),
            ("push_size = 'lots'", "like \"500 MB\""),
            ("push_size = '0 MB'", "more than zero"),
            ("paths = 0", "a whole number above zero"),
            ("paths = '1M'", "a whole number above zero"),
            ("nesting = 1001", "at most 1000"),
            ("comits = 5", "did you mean `commits`?"),
        ] {
            let error = error(&format!("[limits]\n{line}"));
            assert!(error.contains(advice), "{error}");
        }
    }
}
