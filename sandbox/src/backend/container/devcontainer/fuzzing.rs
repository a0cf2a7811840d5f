//! The reader of `devcontainer.json`, for the targets in `fuzz/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Devcontainer, Source};

/// The image that an engine would be given, and the host's files that a build would read.
pub fn devcontainer(project: &Path) -> Option<(Option<String>, Vec<PathBuf>)> {
    let described = Devcontainer::read(project).ok()?;
    let mut files: Vec<_> = described.features.files.iter().map(|it| it.real.clone()).collect();
    let image = match &described.source {
        Source::Image(image) => Some(image.clone()),
        Source::Dockerfile(recipe) => {
            files.extend([recipe.dockerfile.clone(), recipe.context.clone()]);
            None
        }
    };
    described.settle_in(&BTreeMap::from([("PATH".to_owned(), "/bin".to_owned())]));
    Some((image, files))
}
