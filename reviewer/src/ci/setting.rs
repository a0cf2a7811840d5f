//! A value that says how much is checked.

/// Which way a setting loosens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sense {
    /// An item of a list of what is left out.
    Excludes,
    /// An item of a list of what is run. Without the list, everything is.
    Selects,
    /// An item of a list of platforms, versions or environments. Without the list, none is run.
    Varies,
    /// A number that must be reached.
    Floor,
    /// A number that must not be passed. Without it, any is accepted.
    Ceiling,
    /// A number of failures that are forgiven. Without it, none is.
    Allowance,
    /// Its presence makes a check more lenient.
    Loosens,
    /// Its presence keeps tests from running or from failing.
    Disarms,
    /// Its presence makes a check stricter.
    Guards,
    /// How seriously a rule is taken, from `off` to `error`.
    Grade,
}

#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) sense: Sense,
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) line: u32,
    /// The job that it holds for. Empty if it holds for the whole file.
    pub(crate) job: String,
}

impl Setting {
    pub(crate) fn new(sense: Sense, name: &str, value: &str, line: u32) -> Self {
        Self {
            sense,
            name: name.to_owned(),
            value: value.trim().to_owned(),
            line,
            job: String::new(),
        }
    }

    pub(super) fn number(&self) -> Option<f64> {
        if self.sense != Sense::Grade {
            return self.value.trim_end_matches('%').parse().ok();
        }
        match self.value.to_ascii_lowercase().as_str() {
            "0" | "allow" | "disable" | "false" | "ignore" | "none" | "off" | "silent" => Some(0.0),
            "1" | "info" | "suggestion" | "warn" | "warning" => Some(1.0),
            "2" | "deny" | "enable" | "error" | "forbid" | "true" => Some(2.0),
            _ => None,
        }
    }
}
