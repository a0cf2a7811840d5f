//! A container of podman's or docker's, with any OCI runtime.

mod binary;
pub(crate) mod devcontainer;
mod engine;
mod run_line;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use async_trait::async_trait;
use holdbay_config::{EngineKind, SandboxSettings};
use rustix::process::Pid;
use tokio::process::Child;
use tokio::sync::OnceCell;

use super::{Backend, Launch, inside, named_paths, tool};
use crate::error::Doing;
use crate::protocol::View;
use crate::{ENTRY_COMMAND, Error, Host, Result, SetupStep, processes};
use binary::Binary;
use devcontainer::Devcontainer;
use engine::{Abilities, Engine, Image};
use run_line::{Ids, RunLine};

/// For a trial before any project is known. Our binary needs nothing of an image.
const EMPTY_IMAGE: &str = "localhost/holdbay-empty";
const EMPTY_ARCHIVE: [u8; 1024] = [0; 1024];
/// Some agents refuse to run as root.
const ORDINARY_USER: Ids = Ids(1000, 1000);
/// In place of the host's own, which podman would copy.
const HOSTS: &str = "127.0.0.1 localhost sandbox\n::1 localhost\n";

#[derive(Debug)]
pub(super) struct Container {
    engine: Engine,
    program: PathBuf,
    named_image: Option<String>,
    /// What is mounted read-only under its own name.
    shown: Vec<PathBuf>,
    devcontainer_cli: Option<PathBuf>,
    machine: OnceCell<(Abilities, Binary)>,
    environment: OnceCell<Environment>,
}

/// What every job of one sandbox starts in.
#[derive(Debug)]
struct Environment {
    /// By its id, since a name could move between two jobs.
    image: String,
    variables: BTreeMap<String, String>,
    user: Ids,
}

impl Container {
    pub(super) fn find(settings: &SandboxSettings, host: &Host) -> Result<Self> {
        Ok(Self {
            engine: Engine::find(settings, host)?,
            program: host.program.clone(),
            named_image: settings.image.clone(),
            shown: named_paths(settings, host)?,
            devcontainer_cli: host.find_program("devcontainer"),
            machine: OnceCell::new(),
            environment: OnceCell::new(),
        })
    }

    async fn machine(&self) -> Result<&(Abilities, Binary)> {
        let ask =
            || async { tokio::try_join!(self.engine.abilities(), Binary::examine(&self.program)) };
        self.machine.get_or_try_init(ask).await
    }

    async fn environment_without_project(&self, scratch: &Path) -> Result<Environment> {
        let image = match &self.named_image {
            Some(name) => self.engine.image(name).await?,
            None => self.empty_image(scratch).await?,
        };
        let user = image.user.as_deref().filter(|user| !matches!(*user, "root" | "0"));
        let user = self.ids_of(user, &image).await?;
        Ok(Environment { image: image.id, variables: BTreeMap::new(), user })
    }

    async fn empty_image(&self, scratch: &Path) -> Result<Image> {
        if let Ok(image) = self.engine.image(EMPTY_IMAGE).await {
            return Ok(image);
        }
        let (archive, action) = (scratch.join("empty.tar"), "make an empty image");
        std::fs::write(&archive, EMPTY_ARCHIVE).doing(action)?;
        let mut import = self.engine.command();
        import.arg("import").arg(archive).arg(EMPTY_IMAGE);
        tool::output(import, action).await?;
        self.engine.image(EMPTY_IMAGE).await
    }

    /// Asks the image, but only where [`RunLine::act_as_us`] can make use of the answer.
    async fn ids_of(&self, user: Option<&str>, image: &Image) -> Result<Ids> {
        let (abilities, _) = self.machine().await?;
        let can_choose = self.engine.kind == EngineKind::Podman && abilities.is_rootless;
        let Some(user) = user.filter(|_| can_choose) else { return Ok(ORDINARY_USER) };
        let mut line = RunLine::new(&self.engine, *abilities);
        line.option("user", user);
        let id = line.finish(&image.id, "sh", &["-c", "id -u && id -g"]);
        let action = format!("find the user {user} in the image");
        let answer = tool::output(id, &action).await?;
        match answer.lines().map(str::parse).collect::<Vec<_>>()[..] {
            [Ok(user), Ok(group)] => Ok(Ids(user, group)),
            _ => Err(Error::new(format!("cannot {action}: its `id` printed no numbers"))),
        }
    }

    fn removal(&self, launch: &Launch<'_>) -> Command {
        let mut remove = self.engine.command();
        remove.args(["rm", "--force", "--volumes", &name_of(launch)]);
        remove
    }
}

#[async_trait]
impl Backend for Container {
    async fn launcher(&self, launch: &Launch<'_>) -> Result<(Command, View)> {
        let (abilities, binary) = self.machine().await?;
        let environment =
            self.environment.get_or_try_init(|| self.environment_without_project(launch.folder));
        let Environment { image, variables, user } = environment.await?;

        let mut line = RunLine::new(&self.engine, *abilities);
        line.option("name", name_of(launch));
        line.act_as_us(*user);
        line.limit(launch.limits);
        line.attach(launch.has_terminal);
        for (name, value) in variables {
            line.option("env", format_args!("{name}={value}"));
        }

        let scratch = launch.scratch_beneath(&self.shown)?;
        for place in inside::SCRATCH {
            line.mount(&scratch, place);
        }
        line.seal(inside::ROOT);
        line.mount(&launch.workspace.project(), inside::PROJECT);
        line.mount(&launch.workspace.home(), inside::HOME);
        line.mount_read_only(launch.folder, inside::SOCKETS);
        let hosts = launch.folder.join("hosts");
        std::fs::write(&hosts, HOSTS).doing(format_args!("write {}", hosts.display()))?;
        line.mount_read_only(&hosts, "/etc/hosts");
        for (file, place) in binary.mounts(launch.folder)? {
            line.mount_read_only(&file, place);
        }
        for path in &self.shown {
            line.mount_read_only(path, path);
        }

        let entry = [binary.invocation(), &[ENTRY_COMMAND, inside::SOCKETS]].concat();
        let view = View {
            project: inside::PROJECT.into(),
            home: inside::HOME.into(),
            tools: inside::TOOLS.into(),
            holdbay: binary.invocation().iter().map(Into::into).collect(),
            port: inside::PORT,
        };
        Ok((line.finish(image, entry[0], &entry[1..]), view))
    }

    /// The client goes first, or it might make the container just after its removal.
    async fn kill(&self, launch: &Launch<'_>, launcher: &mut Child) {
        launcher.kill().await.ok();
        if let Err(error) = tool::output(self.removal(launch), "remove a container").await {
            tracing::warn!(container = name_of(launch), "{error}");
        }
    }

    /// A container outlives the client that started it.
    fn clearing_up(&self, launch: &Launch<'_>) -> Option<Command> {
        Some(self.removal(launch))
    }

    fn explain_failed_start(&self, said: &str) -> Error {
        let message = format!("{} could not start a container. {said}", self.engine.kind);
        Error::new(message.trim_end()).with_hint(
            "The runtime must let a container connect to a Unix socket of the host's. \
             docs/containers.md says what each engine and runtime needs.",
        )
    }

    /// A container descends from the engine's monitor, not from its client.
    fn process_to_watch(&self, _: Option<Pid>, caller: Option<Pid>) -> Result<Option<Pid>> {
        let monitor = caller.and_then(processes::parent).filter(|parent| !parent.is_init());
        let is_limited = |(it, _): &(Abilities, _)| it.limits_memory && it.limits_processes;
        if monitor.is_none() && !self.machine.get().is_some_and(is_limited) {
            let kind = self.engine.kind;
            return Err(Error::new(format!(
                "{kind} cannot limit memory and processes here, and Holdbay cannot see the \
                 container's processes to do so itself"
            ))
            .with_hint(format!("Give {kind} the `memory` and `pids` control groups.")));
        }
        Ok(monitor)
    }

    fn wants_project(&self) -> bool {
        self.named_image.is_none()
    }

    async fn adopt_project(&mut self, files: &Path) -> Result<Vec<SetupStep>> {
        if !self.wants_project() {
            return Ok(Vec::new());
        }
        let project = Devcontainer::read(files)?;
        self.machine().await?;
        let image = project.image(&self.engine, self.devcontainer_cli.as_deref()).await?;
        let user = self.ids_of(project.user().or(image.user.as_deref()), &image).await?;
        let (variables, steps) = project.settle_in(&image.env);
        self.environment = Environment { image: image.id, variables, user }.into();
        Ok(steps)
    }
}

fn name_of(launch: &Launch<'_>) -> String {
    launch.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
