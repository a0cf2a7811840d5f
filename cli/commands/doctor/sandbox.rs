//! Tries the sandbox on a file and a listener that are made for the purpose.

use std::collections::BTreeSet;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use holdbay_config::{BackendKind, Config, SandboxSettings};
use holdbay_sandbox::{Job, Sandbox, Streams, Workspace};

use super::{Diagnosis, Health, Setup};
use crate::commands::sandbox_probe::{self, Reach};
use crate::error::{CliError, Result};

const TIME_LIMIT: Duration = Duration::from_mins(2);

pub(super) fn check(setup: &Setup<'_>) -> Vec<Diagnosis> {
    let Ok(config) = &setup.config else {
        return vec![Diagnosis::new("sandbox", Health::Skipped, "the settings must load first")];
    };
    let diagnose = |name: &str, settings: &SandboxSettings| match probe(settings, setup, config) {
        Ok(reach) => judge(name, settings.backend.unwrap_or_default(), reach),
        // Whoever has asked for no sandbox may have their own way to keep agents apart.
        Err(error) if *settings == SandboxSettings::default() && !config.has_sandboxed_checks() => {
            Diagnosis { status: Health::Warn, ..Diagnosis::failed(name, &error) }
        }
        Err(error) => Diagnosis::failed(name, &error),
    };
    let general = config.sandbox_for(None);
    let mut report = vec![diagnose("sandbox", &general)];
    for repo in config.named_repos().collect::<BTreeSet<_>>() {
        let own = config.sandbox_for(Some(repo));
        if own != general {
            report.push(diagnose(&format!("sandbox of {repo}"), &own));
        }
    }
    report
}

fn probe(settings: &SandboxSettings, setup: &Setup<'_>, config: &Config) -> Result<Reach> {
    let host = crate::host::describe(setup.context, setup.settings_file.as_deref(), config)?;
    let sandbox = Sandbox::choose(settings, &host)?;
    // In the data folder if there is one, since that is what must be out of reach.
    let data = setup.context.data().ok().filter(holdbay_gateway::DataDir::holds_data);
    let mut file = match data {
        Some(data) => tempfile::NamedTempFile::new_in(data.path())?,
        None => tempfile::NamedTempFile::new()?,
    };
    file.write_all(b"private")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port().to_string();

    let command = ["holdbay", sandbox_probe::COMMAND, &port].map(std::ffi::OsString::from);
    let command = command.into_iter().chain([file.path().into()]);
    let streams = Streams::Captured { limit: 4096 };
    let job = Job { time_limit: Some(TIME_LIMIT), ..Job::new(command, streams) };
    let folder = tempfile::tempdir()?;
    let workspace = Workspace::open(&folder.path().join("doctor"))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(sandbox.run(&workspace, job));
    let removal = runtime.block_on(sandbox.remove(workspace));
    let outcome = outcome?;
    removal?;
    serde_json::from_slice(&outcome.stdout.to_bytes()).map_err(|_| {
        CliError::cannot_run(
            format!("the trial {}. {}", outcome.ending, outcome.stderr.to_text()).trim_end(),
            "docs/sandboxes.md says what each back end needs.",
        )
    })
}

fn judge(name: &str, backend: BackendKind, reach: Reach) -> Diagnosis {
    let found = |health, what: &str| Diagnosis::new(name, health, &format!("{backend}: {what}"));
    let run_no_agent = "Run no agent in it. docs/sandboxes.md says how to set it up.";
    match reach {
        Reach { file: true, .. } => {
            found(Health::Failed, "a command inside read a private file").with_hint(run_no_agent)
        }
        Reach { listener: true, .. } if backend == BackendKind::User => {
            found(Health::Warn, "a private file is out of reach, but the network is open")
                .with_hint("A separate user can reach every port, and is held to no allow-list.")
        }
        Reach { listener: true, .. } => {
            found(Health::Failed, "a command inside reached a listener outside")
                .with_hint(run_no_agent)
        }
        Reach { .. } => found(Health::Passed, "a private file and a listener are out of reach"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_separate_user_may_reach_the_listener_and_nobody_the_file() {
        for (backend, file, listener, health) in [
            (BackendKind::Bubblewrap, false, false, "passed"),
            (BackendKind::Bubblewrap, true, false, "failed"),
            (BackendKind::Container, false, true, "failed"),
            (BackendKind::User, false, true, "warn"),
            (BackendKind::User, true, true, "failed"),
        ] {
            let status = judge("sandbox", backend, Reach { file, listener }).status;
            assert_eq!(<&str>::from(status), health, "{backend} {file} {listener}");
        }
    }
}
