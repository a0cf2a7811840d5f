//! podman or docker: finding it, and asking it about itself and its images.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use holdbay_config::{EngineKind, SandboxSettings};
use serde_json::Value;

use crate::backend::tool;
use crate::{Error, Host, Result};

/// What an engine needs to find its settings, its storage and its daemon.
const OWN_VARIABLES: &[&str] = &["PATH", "HOME", "USER", "TMPDIR", "DBUS_SESSION_BUS_ADDRESS"];
const OWN_PREFIXES: &[&str] = &["XDG_", "CONTAINERS_", "DOCKER_", "STORAGE_", "BUILDAH_"];
pub(super) const PROXY_VARIABLES: &[&str] =
    &["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY"];
/// What it needs besides to reach a registry.
const REGISTRY_VARIABLES: &[&str] =
    &["REGISTRY_AUTH_FILE", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"];

/// What both engines give an image that sets none.
const USUAL_PATH: &str = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub(super) struct Engine {
    pub(super) kind: EngineKind,
    pub(super) program: PathBuf,
    pub(super) runtime: Option<String>,
    own_variables: Vec<(OsString, OsString)>,
    registry_variables: Vec<(OsString, OsString)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Abilities {
    pub(super) is_rootless: bool,
    pub(super) limits_memory: bool,
    pub(super) limits_processes: bool,
}

#[derive(Debug)]
pub(super) struct Image {
    pub(super) id: String,
    pub(super) env: BTreeMap<String, String>,
    /// Whom it is meant to be used as, unless it leaves that open.
    pub(super) user: Option<String>,
}

impl Engine {
    pub(super) fn find(settings: &SandboxSettings, host: &Host) -> Result<Self> {
        let either = [EngineKind::Podman, EngineKind::Docker];
        let mut wanted = either.into_iter().filter(|it| settings.engine.is_none_or(|k| k == *it));
        let found = wanted.find_map(|kind| Some((kind, host.find_program(&kind.to_string())?)));
        let (kind, program) = found.ok_or_else(|| {
            let missing = match settings.engine {
                Some(kind) => format!("{kind} is not installed"),
                None => "neither podman nor docker is installed".to_owned(),
            };
            Error::new(format!("there is no sandbox: {missing}")).with_hint(format!(
                "Install {}, as docs/containers.md describes.",
                settings.engine.unwrap_or(EngineKind::Podman)
            ))
        })?;
        let variables = |is_wanted: fn(&str) -> bool| {
            let all = host.environment.clone().into_iter();
            all.filter(|(name, _)| name.to_str().is_some_and(is_wanted)).collect()
        };
        Ok(Self {
            kind,
            program,
            runtime: settings.runtime.clone(),
            own_variables: variables(|name| {
                OWN_VARIABLES.contains(&name) || OWN_PREFIXES.iter().any(|it| name.starts_with(it))
            }),
            registry_variables: variables(|name| {
                REGISTRY_VARIABLES.contains(&name)
                    || PROXY_VARIABLES.iter().any(|it| it.eq_ignore_ascii_case(name))
            }),
        })
    }

    pub(super) fn command(&self) -> Command {
        self.start(&self.program)
    }

    /// For the engine, or a program that drives it, when it may pull or build.
    pub(super) fn online(&self, program: &Path) -> Command {
        let mut command = self.start(program);
        command.envs(self.registry_variables.iter().cloned());
        command
    }

    /// Few of our variables go to it, so that no setting of its own can pass a secret on.
    fn start(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.own_variables.iter().cloned()).current_dir("/");
        command
    }

    pub(super) fn uses_gvisor(&self) -> bool {
        let name = self.runtime.as_deref().map(Path::new).and_then(Path::file_name);
        name.is_some_and(|name| name.as_encoded_bytes().starts_with(b"runsc"))
    }

    /// Also finds out whether the engine works at all, and has the runtime.
    pub(super) async fn abilities(&self) -> Result<Abilities> {
        let mut info = self.command();
        if self.kind == EngineKind::Podman {
            info.args(self.runtime.iter().map(|runtime| format!("--runtime={runtime}")));
        }
        info.args(["info", "--format", "{{json .}}"]);
        let info = tool::output(info, &format!("use {}", self.kind)).await.map_err(|error| {
            if self.runtime.is_some() && error.to_string().contains("OCI runtime") {
                return self.missing_runtime();
            }
            error.with_hint(format!("`{} info` must work for this user.", self.kind))
        })?;
        let info = self.parse(&info)?;
        let lists = |list: &Value, item: &str| {
            list.as_array().is_some_and(|list| list.iter().any(|it| it == item))
        };
        if self.kind == EngineKind::Podman {
            let is_rootless = info["host"]["security"]["rootless"] == true;
            // Without root, gVisor cannot join a control group.
            let controls = |what| {
                lists(&info["host"]["cgroupControllers"], what)
                    && !(is_rootless && self.uses_gvisor())
            };
            let (limits_memory, limits_processes) = (controls("memory"), controls("pids"));
            return Ok(Abilities { is_rootless, limits_memory, limits_processes });
        }
        // Some versions succeed although they have reached no daemon.
        if let Some(complaint) = info["ServerErrors"][0].as_str() {
            return Err(Error::new(format!("cannot use docker: {complaint}"))
                .with_hint("`docker info` must work for this user."));
        }
        // A shim of containerd's needs no entry in docker's settings.
        let is_known =
            |it: &str| it.starts_with("io.containerd.") || !info["Runtimes"][it].is_null();
        if !self.runtime.as_deref().is_none_or(is_known) {
            return Err(self.missing_runtime());
        }
        Ok(Abilities {
            is_rootless: lists(&info["SecurityOptions"], "name=rootless"),
            limits_memory: info["MemoryLimit"] == true,
            limits_processes: info["PidsLimit"] == true,
        })
    }

    /// Looks only among the images that the engine already has.
    pub(super) async fn image(&self, name: &str) -> Result<Image> {
        let mut inspect = self.command();
        inspect.args(["image", "inspect", "--format", "{{json .}}", "--", name]);
        let found = tool::output(inspect, &format!("find the image {name}")).await;
        let hint = format!("Fetch it with `{} pull {name}`, or name another.", self.kind);
        let found = self.parse(&found.map_err(|error| error.with_hint(hint))?)?;

        let config = &found["Config"];
        let env = config["Env"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let env = [USUAL_PATH].into_iter().chain(env).filter_map(|pair| pair.split_once('='));
        let metadata = config["Labels"]["devcontainer.metadata"].as_str().unwrap_or_default();
        let metadata: Vec<Value> = serde_json::from_str(metadata).unwrap_or_default();
        let users = metadata.iter().rev().map(|entry| &entry["remoteUser"]);
        let mut users = users.chain([&config["User"]]).filter_map(Value::as_str);
        Ok(Image {
            id: found["Id"].as_str().or(found["ID"].as_str()).unwrap_or(name).to_owned(),
            env: env.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            user: users.find(|user| !user.is_empty()).map(str::to_owned),
        })
    }

    fn parse(&self, answer: &str) -> Result<Value> {
        serde_json::from_str(answer).map_err(|error| {
            Error::new(format!("cannot read {}'s answer: {error}", self.kind))
                .with_hint("docs/containers.md says which versions are needed.")
        })
    }

    fn missing_runtime(&self) -> Error {
        let runtime = self.runtime.as_deref().unwrap_or_default();
        Error::new(format!("{} has no runtime {runtime}", self.kind))
            .with_hint("Install it, as docs/containers.md describes, or correct `runtime`.")
    }
}

/// Leaves out the variables, since a proxy's address may hold a password.
impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("program", &self.program).finish_non_exhaustive()
    }
}
