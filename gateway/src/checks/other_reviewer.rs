//! Runs one of the operator's other reviewers on a revision, and reads the findings that it prints.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use holdbay_config::ReviewerSettings;
use holdbay_reviewer::change::{Change, Mode};
use holdbay_reviewer::external::{self, Placed, Placer, Remark};
use holdbay_sandbox::{Ending, HOME_FOLDER, Outcome};

use super::{Bench, Conclusion, Step};
use crate::diff::{Ends, Part, View};
use crate::{Error, Result, blocking};

const MOST_OUTPUT_MIB: usize = 16;
/// Of what an error quotes from the reviewer, in characters.
const LONGEST_CAUSE: usize = 300;

pub(super) async fn check(bench: Arc<Bench>, settings: &ReviewerSettings) -> Result<Conclusion> {
    let (run, gateway) = (&bench.run, &bench.gateway);
    let (storage, base, head) = (bench.storage(), run.base.0, run.revision.commit_id.0);
    let change =
        blocking(move || Change::read(&storage.open()?, base, head).map_err(Error::internal))
            .await?;
    bench.check_out(head).await?;
    let inputs = lay_out_inputs(&bench, &change).await?;
    let step = Step {
        env: settings.env.clone().into_iter().chain(inputs).collect(),
        allow: settings.allow.clone(),
        grants: settings.grants.clone(),
        output_limit: MOST_OUTPUT_MIB << 20,
        ..Step::new("The revision", &settings.command, settings.time_limit)
    };
    let outcome = bench.execute(step).await?;

    let (review, settings) =
        (gateway.0.config.review_for(run.change.repo.as_str()), settings.clone());
    blocking(move || {
        let remarks = match remarks(&outcome, &settings) {
            Ok(remarks) => remarks,
            Err(cause) => return Ok(failure(&bench, &cause)),
        };
        let placer = Placer {
            repo: &bench.storage().open()?,
            change: &change,
            name: bench.run.name,
            settings: &settings,
            review: &review,
            masker: &bench.masker,
            project: &outcome.project,
        };
        let Placed { findings, detail } = placer.place(&remarks)?;
        Ok(Conclusion::finished(findings, detail))
    })
    .await
}

/// Writes what a reviewer may want besides the revision's files, and returns the variables for it.
async fn lay_out_inputs(bench: &Bench, change: &Change) -> Result<BTreeMap<String, String>> {
    let (run, gateway) = (&bench.run, &bench.gateway);
    let entries = change.files.iter().filter_map(|file| file.new.as_ref());
    let files = entries.filter(|entry| matches!(entry.mode, Mode::File | Mode::Executable));
    // With `./`, no name can pass for an option.
    let paths = files.flat_map(|entry| [b"./", &*entry.path, b"\0"].concat()).collect();
    let task = gateway.0.store.read().await?.task(run.change.task_id).await?.description;
    let view = View { revision: Ends::of(&run.revision)?, part: Part::default() };
    let diff = gateway.patch(&gateway.change(run.change.id).await?, view).await?.text;

    let in_home = |name: &str| format!("{HOME_FOLDER}/{name}");
    let mut variables = BTreeMap::from([
        ("HOLDBAY_COMMIT".to_owned(), run.revision.commit_id.to_string()),
        ("HOLDBAY_MERGE_BASE".to_owned(), run.base.to_string()),
        ("HOLDBAY_BASE_FOLDER".to_owned(), in_home("base")),
    ]);
    bench.check_out_in_home(run.base.0, "base").await?;
    for (variable, name, content) in [
        ("HOLDBAY_DIFF_FILE", "change.diff", diff.into_bytes()),
        ("HOLDBAY_PATHS_FILE", "changed-paths", paths),
        ("HOLDBAY_TASK_FILE", "task.txt", task.into_bytes()),
    ] {
        let file = bench.workspace().home().join(name);
        blocking(move || Ok(fs::write(file, content)?)).await?;
        variables.insert(variable.to_owned(), in_home(name));
    }
    Ok(variables)
}

/// The error is a sentence on why the run cannot be trusted to have found all that it would.
fn remarks(outcome: &Outcome, settings: &ReviewerSettings) -> Result<Vec<Remark>, String> {
    let ending = &outcome.ending;
    if !matches!(ending, Ending::Exited(status) if settings.exit_statuses.contains(status)) {
        return Err(format!("The command {ending}"));
    }
    if !outcome.stdout.is_whole() {
        return Err(format!("The command printed more than {MOST_OUTPUT_MIB} MiB"));
    }
    match external::parse(&outcome.stdout.to_bytes()) {
        // A scanner exits with 1 when it has findings, and many programs do when they crash.
        Ok(none) if none.is_empty() && !ending.is_success() => {
            Err(format!("The command {ending}, and reported no finding that would explain it"))
        }
        Ok(remarks) => Ok(remarks),
        Err(flaw) => Err(format!("The command {ending}, and its output {flaw}")),
    }
}

fn failure(bench: &Bench, cause: &str) -> Conclusion {
    let cause: String = bench.masker.mask_line(cause).chars().take(LONGEST_CAUSE).collect();
    Conclusion::failed(format!("{}.", cause.trim_end_matches('.')))
}
