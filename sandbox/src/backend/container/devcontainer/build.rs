//! Gets the project's image: pulled or built by the engine, with features added by the CLI.
//!
//! What is built is named by a digest of its inputs, and so is built once.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::{Devcontainer, Recipe, Source, files};
use crate::backend::container::engine::{Engine, Image};
use crate::backend::tool;
use crate::error::Doing;
use crate::{Error, Result};

const REPOSITORY: &str = "localhost/holdbay-devcontainer";
const LONGEST_BUILD: Duration = Duration::from_hours(1);
const TURN_PAUSE: Duration = Duration::from_millis(250);
const STAGING: &str = "gather the files for the project's image";

impl Devcontainer {
    pub(in crate::backend::container) async fn image(
        &self,
        engine: &Engine,
        cli: Option<&Path>,
    ) -> Result<Image> {
        let cli = match cli {
            _ if self.features.wanted.is_empty() => None,
            Some(cli) => Some(cli),
            None => {
                return Err(Error::new("the project's `features` need the devcontainer CLI")
                    .with_hint("Install it with `npm install --global @devcontainers/cli`."));
            }
        };
        let (name, image) = match &self.source {
            Source::Image(name) => pull(engine, name).await?,
            Source::Dockerfile(recipe) => build(engine, recipe).await?,
        };
        match cli {
            Some(cli) => self.add_features(engine, cli, &name, &image).await,
            None => Ok(image),
        }
    }

    /// The CLI sees a project that we make up, with only the features in it.
    async fn add_features(
        &self,
        engine: &Engine,
        cli: &Path,
        base_name: &str,
        base: &Image,
    ) -> Result<Image> {
        let staging = TempDir::new().doing(STAGING)?;
        let project = staging.path().join("project");
        let mut description = json!({
            "image": base_name,
            "features": self.features.wanted,
            "overrideFeatureInstallOrder": self.features.order,
            "containerUser": self.container_user,
            "remoteUser": self.remote_user,
        });
        description.as_object_mut().into_iter().for_each(|it| it.retain(|_, it| !it.is_null()));
        for file in &self.features.files {
            fs::copy(&file.real, make_way(project.join(&file.name))?).doing(STAGING)?;
        }
        let description_file = make_way(project.join(&self.location))?;
        fs::write(description_file, description.to_string()).doing(STAGING)?;

        let name = name_for(&project, &base.id).await?;
        if let Ok(image) = engine.image(&name).await {
            return Ok(image);
        }
        let _turn = take_turn(cli).await?;
        let mut build = engine.online(cli);
        build.env("TMPDIR", staging.path()).args(["build", "--image-name", &name]);
        build.arg("--workspace-folder").arg(&project).arg("--docker-path").arg(&engine.program);
        obtain(engine, &name, build, "add the project's features to its image").await
    }
}

async fn pull(engine: &Engine, name: &str) -> Result<(String, Image)> {
    if let Ok(image) = engine.image(name).await {
        return Ok((name.to_owned(), image));
    }
    let name = with_registry(name);
    let mut pull = engine.online(&engine.program);
    pull.args(["pull", "--quiet", "--", &name]);
    let image = obtain(engine, &name, pull, &format!("pull the project's image {name}")).await?;
    Ok((name, image))
}

/// Projects write short names as docker reads them. podman would ask which registry is meant.
pub(super) fn with_registry(name: &str) -> String {
    match name.split_once('/') {
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => name.to_owned(),
        _ => format!("docker.io/{name}"),
    }
}

async fn build(engine: &Engine, recipe: &Recipe) -> Result<(String, Image)> {
    let arguments = recipe.arguments.iter().map(|(name, it)| format!("--build-arg={name}={it}"));
    let target = recipe.target.iter().map(|target| format!("--target={target}"));
    let options: Vec<String> = arguments.chain(target).collect();
    let dockerfile = fs::read(&recipe.dockerfile).doing("read the project's Dockerfile")?;
    let name = name_for(&recipe.context, &json!([options, dockerfile]).to_string()).await?;

    // Under a name that ends in `.in`, podman would run it through the host's C preprocessor.
    let staging = TempDir::new().doing(STAGING)?;
    let copy = staging.path().join("Dockerfile");
    fs::write(&copy, dockerfile).doing(STAGING)?;
    let mut build = engine.online(&engine.program);
    build.args(["build", "--force-rm", "--tag", &name]).args(options);
    build.arg("--file").arg(copy).arg(&recipe.context);
    let image = obtain(engine, &name, build, "build the project's Dockerfile").await?;
    Ok((name, image))
}

/// Runs `maker` unless the image is there already.
async fn obtain(engine: &Engine, name: &str, maker: Command, action: &str) -> Result<Image> {
    if let Ok(image) = engine.image(name).await {
        return Ok(image);
    }
    let made = tokio::time::timeout(LONGEST_BUILD, tool::output(maker, action)).await;
    let too_long = |_| Err(Error::new(format!("cannot {action}: it took over an hour")));
    made.unwrap_or_else(too_long).map_err(|error| error.with_hint(super::WAY_AROUND))?;
    engine.image(name).await
}

async fn name_for(folder: &Path, other_inputs: &str) -> Result<String> {
    let folder = folder.to_owned();
    let files = tokio::task::spawn_blocking(move || files::digest(&folder));
    let files = files.await.map_err(Error::new)?.doing("read the files for the project's image")?;
    let digest = Sha256::digest(files + other_inputs);
    Ok(format!("{REPOSITORY}:{}", hex::encode(&digest[..16])))
}

/// The CLI passes features through an image with a fixed name, so two builds would mix them up.
async fn take_turn(cli: &Path) -> Result<File> {
    let action = "wait for another build of features";
    let lock = File::open(cli).doing(action)?;
    loop {
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => tokio::time::sleep(TURN_PAUSE).await,
            outcome => return outcome.doing(action).map(|()| lock),
        }
    }
}

fn make_way(file: PathBuf) -> Result<PathBuf> {
    file.parent().map_or(Ok(()), fs::create_dir_all).doing(STAGING)?;
    Ok(file)
}
