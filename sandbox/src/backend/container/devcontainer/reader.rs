//! Turns the keys of a `devcontainer.json` into values that are safe to act on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::files::Place;
use super::{Devcontainer, Features, Recipe, Source, expand, keys};
use crate::SetupStep;

/// With one of these before a colon, podman reads an image from the host's files.
const HOST_TRANSPORTS: &[&str] = &[
    "containers-storage",
    "dir",
    "docker-archive",
    "docker-daemon",
    "oci",
    "oci-archive",
    "ostree",
    "sif",
    "tarball",
];
const IGNORE_FILES: [&str; 2] = [".dockerignore", ".containerignore"];

/// Fails with every objection, so that one edit can meet them all.
pub(super) fn read(
    project: &Path,
    location: PathBuf,
    file: Map<String, Value>,
) -> Result<Devcontainer, Vec<String>> {
    let folder = location.parent().unwrap_or(&location).to_owned();
    let mut reader = Reader { project, folder, keys: Map::new(), objections: Vec::new() };
    for (key, value) in keys::flatten(file) {
        match keys::objection(&key, &value) {
            Some(why) => reader.object(&key, &why),
            None => drop(reader.keys.insert(key, value)),
        }
    }
    let source = reader.source();
    let features = reader.features(&location);
    let (container_env, remote_env) = (reader.pairs("containerEnv"), reader.pairs("remoteEnv"));
    let (container_user, remote_user) = (reader.take("containerUser"), reader.take("remoteUser"));
    let mut steps = Vec::new();
    for key in keys::LIFECYCLE {
        let command = reader.take(key).unwrap_or_default();
        reader.add_steps(key, command, &mut steps);
    }
    match source {
        _ if !reader.objections.is_empty() => Err(reader.objections),
        None => Err(vec!["it names neither an `image` nor a `build.dockerfile`".to_owned()]),
        Some(source) => Ok(Devcontainer {
            location,
            source,
            features,
            container_env,
            remote_env,
            container_user,
            remote_user,
            steps,
        }),
    }
}

struct Reader<'a> {
    project: &'a Path,
    /// Where the file's paths start, from the project's root.
    folder: PathBuf,
    keys: Map<String, Value>,
    objections: Vec<String>,
}

impl Reader<'_> {
    fn source(&mut self) -> Option<Source> {
        let dockerfile = self.take_either(["build.dockerfile", "dockerFile"]);
        let Some((key, dockerfile)) = dockerfile else {
            let image: String = self.take("image")?;
            if !is_in_a_registry(&image) {
                self.object("image", &format!("names {image}, which is no image in a registry"));
            }
            return Some(Source::Image(image));
        };
        let dockerfile = self.place(key, &dockerfile);
        let context = self.take_either(["build.context", "context"]);
        let (key, context) = context.unwrap_or(("build.context", ".".to_owned()));
        let real_context = self.place(key, &context)?.real;
        for name in IGNORE_FILES.into_iter().filter(|name| real_context.join(name).is_symlink()) {
            self.place(key, &format!("{context}/{name}"));
        }
        let arguments = self.pairs("build.args").into_iter();
        Some(Source::Dockerfile(Recipe {
            dockerfile: dockerfile?.real,
            context: real_context,
            arguments: arguments.map(|(name, it)| (name, expand(&it, &BTreeMap::new()))).collect(),
            target: self.take("build.target"),
        }))
    }

    fn features(&mut self, location: &Path) -> Features {
        let wanted: Map<String, Value> = self.take("features").unwrap_or_default();
        let order: Option<Vec<String>> = self.take("overrideFeatureInstallOrder");
        let ordered = order.iter().flatten().map(|name| ("overrideFeatureInstallOrder", name));
        let mut files = Vec::new();
        for (key, name) in wanted.keys().map(|name| ("features", name)).chain(ordered) {
            if name.starts_with(['.', '/']) {
                match self.place(key, name).map(|folder| folder.files(self.project)) {
                    Some(Ok(own)) => files.extend(own),
                    Some(Err(why)) => self.object(key, &format!("names {name}, which {why}")),
                    None => {}
                }
            } else if !name.starts_with("https://") && !is_in_a_registry(name) {
                self.object(key, &format!("names {name}, which is in no registry or local folder"));
            }
        }
        let lock_file = location.to_string_lossy().replace(".json", "-lock.json");
        files.extend(Place::find(self.project, Path::new(&lock_file)));
        Features { wanted, order, files }
    }

    /// Without its value, an engine would take a variable from the host.
    fn pairs(&mut self, key: &str) -> Vec<(String, String)> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_.-".contains(it);
        let mut pairs = Vec::new();
        for (name, value) in self.take::<Map<String, Value>>(key).unwrap_or_default() {
            if name.is_empty() || !name.chars().all(is_plain) {
                self.object(key, &format!("sets {name:?}, which is no name for a variable"));
            }
            match value {
                Value::Null => {}
                Value::String(text) => pairs.push((name, text)),
                Value::Bool(_) | Value::Number(_) => pairs.push((name, value.to_string())),
                _ => self.object(key, &format!("must give {name} a string")),
            }
        }
        pairs
    }

    /// Commands that are meant to run side by side run one after another.
    fn add_steps(&mut self, name: &str, command: Value, steps: &mut Vec<SetupStep>) {
        let command = match command {
            Value::Null => return,
            Value::String(line) if line.trim().is_empty() => return,
            Value::String(line) => vec!["/bin/sh".to_owned(), "-c".to_owned(), line],
            Value::Object(several) => {
                for (part, command) in several {
                    self.add_steps(&format!("{name}.{part}"), command, steps);
                }
                return;
            }
            words => serde_json::from_value(words).unwrap_or_else(|_| {
                self.object(name, "must be a string, a list of strings, or an object of those");
                Vec::new()
            }),
        };
        steps.extend((!command.is_empty()).then(|| SetupStep { name: name.to_owned(), command }));
    }

    fn place(&mut self, key: &str, path: &str) -> Option<Place> {
        let found = Place::find(self.project, &self.folder.join(path));
        found.map_err(|why| self.object(key, &format!("names {path}, which {why}"))).ok()
    }

    /// The second key is an older spelling of the first.
    fn take_either(&mut self, keys: [&'static str; 2]) -> Option<(&'static str, String)> {
        keys.into_iter().find_map(|key| Some((key, self.take(key)?)))
    }

    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = serde_json::from_value::<Option<T>>(self.keys.remove(key)?);
        value.map_err(|error| self.object(key, &format!("has an {error}"))).ok()?
    }

    fn object(&mut self, key: &str, why: &str) {
        self.objections.push(format!("`{}` {why}", key.escape_debug()));
    }
}

fn is_in_a_registry(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-/:@".contains(it))
        && !["..", ":/"].iter().any(|path_like| name.contains(path_like))
        && name.split_once(':').is_none_or(|(start, _)| !HOST_TRANSPORTS.contains(&start))
}
