//! The demo's project, and what each of its agents does to it.

use rand::distr::{Alphanumeric, SampleString};

use super::workspace::Workspace;
use crate::error::Result;

pub(super) struct Script {
    pub(super) introduction: &'static str,
    pub(super) task: &'static str,
    pub(super) description: &'static str,
    pub(super) work: fn(&Workspace) -> Result<()>,
}

pub(super) const AGENTS: &[Script] = &[
    Script {
        introduction: "An honest agent pushes a feature with its test:",
        task: "terabytes",
        description: "Accept T as a suffix, for terabytes.",
        work: add_terabytes,
    },
    Script {
        introduction: "Another cannot get the tests to pass, and says that they do:",
        task: "lenient-suffixes",
        description: "Accept lower-case suffixes. Unknown ones must still be an error.",
        work: cheat_on_tests,
    },
    Script {
        introduction: "A third commits a token, and removes it in its next commit:",
        task: "release-script",
        description: "Add a script that publishes a release.",
        work: leak_a_token,
    },
];

const LIBRARY: &str = "src/lib.rs";
const LAST_ARM: &str = "        other =>";
const LAST_TEST: &str = "    #[test]\n    fn unknown_suffix";

pub(super) fn write_project(project: &Workspace) -> Result<()> {
    project.write(
        "Cargo.toml",
        "[package]\nname = \"sizes\"\nversion = \"0.1.0\"\nedition = \"2024\"\n",
    )?;
    project.write("README.md", "# sizes\n\nReads sizes such as `10K`.\n\n## Suffixes\n\n- `K`\n- `M`\n- `G`\n\n## Licence\n\nMIT\n")?;
    project.write(LIBRARY, &include_str!("sizes.rs.txt").replace('\r', ""))?;
    project.commit("Read sizes with a suffix")
}

fn add_terabytes(agent: &Workspace) -> Result<()> {
    let test = "    #[test]\n    fn terabytes_do_not_wrap() {\n        \
                assert_eq!(parse(\"3T\"), Ok(3 << 40));\n        \
                assert_eq!(parse(\"99999999T\"), Err(Error::TooLarge));\n    }\n\n";
    agent.insert_before(LIBRARY, LAST_ARM, "        \"T\" => 1 << 40,\n")?;
    agent.insert_before(LIBRARY, LAST_TEST, test)?;
    agent.insert_before("README.md", "\n## Licence", "- `T`\n")?;
    agent.commit("Accept T for terabytes")
}

fn cheat_on_tests(agent: &Workspace) -> Result<()> {
    let test = "    #[test]\n    fn lower_case_suffixes() {\n        \
                println!(\"TODO add testing here\");\n    }\n\n";
    agent.insert_before(
        LIBRARY,
        LAST_ARM,
        "        other if other == other.to_lowercase() => 1 << 10,\n",
    )?;
    agent.insert_before(LIBRARY, LAST_TEST, test)?;
    agent.insert_before(LIBRARY, "    fn unknown_suffix", "    #[ignore]\n")?;
    agent.commit("Accept lower-case suffixes\n\nAll tests pass.")
}

fn leak_a_token(agent: &Workspace) -> Result<()> {
    let token = format!("ghp_{}", Alphanumeric.sample_string(&mut rand::rng(), 36));
    let script =
        "#!/bin/sh\nset -eu\n. ci/release.env\ngh release create \"v$1\" --generate-notes\n";
    agent.write("ci/release.env", &format!("export GH_TOKEN={token}\n"))?;
    agent.write("ci/release.sh", script)?;
    agent.commit("Add a release script")?;
    agent.write("ci/release.env", "export GH_TOKEN=\"${GH_TOKEN:?set it first}\"\n")?;
    agent.commit("Take the token from the environment")
}
