//! The names that settings, findings and the API share.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// The kind of problem that a finding reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Deserialize, Serialize, Display, EnumString, IntoStaticStr, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Category {
    Secret,
    TestDisabled,
    TestDeleted,
    AssertionWeakened,
    HollowTest,
    CiWeakened,
    Stub,
    Suppression,
    Vulnerability,
    Dependency,
    SensitiveFile,
    HiddenContent,
    ForgeCommand,
    /// What the model reviewer sees in the code.
    Model,
    /// Something that a commit message or an agent's summary says, and the change does not bear out.
    Claim,
    /// What running the tests showed.
    TestRun,
    /// What one of the operator's other reviewers reports.
    External,
    /// Something that a check could not read.
    Unchecked,
}

/// How much a finding weighs. The order is from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Deserialize, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    Note,
    Warn,
    /// Stops promotion until it is fixed or waived.
    Block,
}
