//! The environment that a project describes in its `devcontainer.json`, as containers.dev specifies.
//!
//! It covers one container from an image or a Dockerfile, with features. The file is never handed
//! to another program: each is given only values that were vetted here.

mod build;
mod files;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod keys;
mod reader;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use holdbay_config::read_text_file;
use serde_json::{Map, Value};

use crate::error::Doing;
use crate::{Error, Result, SetupStep};
use files::Place;
use variables::expand;

const LOCATIONS: [&str; 2] = [".devcontainer/devcontainer.json", ".devcontainer.json"];
const WAY_AROUND: &str = "Change that on the base branch, or name an `image` in [sandbox], which \
                          takes the file's place.";

#[derive(Debug)]
pub(super) struct Devcontainer {
    /// From the project's root.
    location: PathBuf,
    source: Source,
    features: Features,
    container_env: Vec<(String, String)>,
    remote_env: Vec<(String, String)>,
    container_user: Option<String>,
    remote_user: Option<String>,
    steps: Vec<SetupStep>,
}

#[derive(Debug)]
enum Source {
    Image(String),
    Dockerfile(Recipe),
}

#[derive(Debug)]
struct Recipe {
    dockerfile: PathBuf,
    context: PathBuf,
    arguments: Vec<(String, String)>,
    target: Option<String>,
}

#[derive(Debug)]
struct Features {
    /// Each one's name and options.
    wanted: Map<String, Value>,
    order: Option<Vec<String>>,
    /// Those of local features, and the lock file.
    files: Vec<Place>,
}

impl Devcontainer {
    /// Fails with all that is wrong in the file.
    pub(super) fn read(project: &Path) -> Result<Self> {
        let project = project.canonicalize().doing(format_args!("read {}", project.display()))?;
        let location = LOCATIONS.into_iter().find(|it| project.join(it).symlink_metadata().is_ok());
        let location = location.ok_or_else(|| {
            Error::new(format!("the base branch has no {}", LOCATIONS.join(" or ")))
                .with_hint("Add one, or name an `image` in [sandbox].")
        })?;
        let fault = |why: &str| Error::new(format!("{location} {why}")).with_hint(WAY_AROUND);
        let file = Place::find(&project, Path::new(location)).map_err(|why| fault(&why))?;
        let text = read_text_file(&file.real).map_err(Error::new)?;
        let options = jsonc_parser::ParseOptions::default();
        let keys = match jsonc_parser::parse_to_serde_value(&text, &options) {
            Ok(Value::Object(keys)) => keys,
            Ok(_) => return Err(fault("does not hold a JSON object")),
            Err(error) => return Err(fault(&format!("is not valid: {error}"))),
        };
        reader::read(&project, file.name, keys)
            .map_err(|objections| fault(&format!("is refused: {}", objections.join("; "))))
    }

    pub(super) fn user(&self) -> Option<&str> {
        self.remote_user.as_deref().or(self.container_user.as_deref())
    }

    /// The variables to set and the commands to run first, given the image's own variables.
    pub(super) fn settle_in(
        self,
        image_env: &BTreeMap<String, String>,
    ) -> (BTreeMap<String, String>, Vec<SetupStep>) {
        let expand_all = |pairs: Vec<(String, String)>, known: &_| -> BTreeMap<_, _> {
            pairs.into_iter().map(|(name, value)| (name, expand(&value, known))).collect()
        };
        let mut variables = expand_all(self.container_env, image_env);
        let known = image_env.clone().into_iter().chain(variables.clone()).collect();
        variables.extend(expand_all(self.remote_env, &known));

        let mut steps = self.steps;
        for word in steps.iter_mut().flat_map(|step| &mut step.command) {
            *word = expand(word, &known);
        }
        (variables, steps)
    }
}
