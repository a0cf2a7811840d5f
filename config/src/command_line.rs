//! A command in the settings, written as a line for the shell or as a list of arguments.

use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum CommandLine {
    Shell(String),
    Arguments(Vec<String>),
}

impl CommandLine {
    /// The program comes first.
    pub fn arguments(&self) -> Vec<String> {
        match self {
            Self::Shell(line) => vec!["sh".to_owned(), "-c".to_owned(), line.clone()],
            Self::Arguments(arguments) => arguments.clone(),
        }
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(line) => f.write_str(line.trim()),
            Self::Arguments(arguments) => f.write_str(&arguments.join(" ")),
        }
    }
}

impl<'de> Deserialize<'de> for CommandLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let command = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(line) => Some(Self::Shell(line)),
            list => list.try_into().ok().map(Self::Arguments),
        };
        command.filter(|command| !command.to_string().trim().is_empty()).ok_or_else(|| {
            D::Error::custom(r#"write a command like "make check", or like ["make", "check"]"#)
        })
    }
}
