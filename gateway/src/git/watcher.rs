//! Ends our gits if we are killed.
//!
//! A child cannot be told to die with its parent without `unsafe`, nor at all beyond Linux. So one
//! shell is told of each process group over a pipe, and acts when that pipe closes.

use std::io::{self, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

/// On SIGTERM git removes its lock files, which matters where the forge is a local folder.
const SCRIPT: &str = r#"
live=' '
while read -r event id; do
    case $event$live in
        began*) live="$live$id " ;;
        *" $id "*) live="${live%% $id *} ${live#* $id }" ;;
    esac
done
for id in $live; do kill -s TERM -- "-$id"; done
"#;

/// The shell is started with the first git.
#[derive(Clone, Debug, Default)]
pub(super) struct Watcher(Arc<OnceLock<Option<PipeWriter>>>);

/// Takes a group off the list when it is dropped, before its number can be another's.
pub(super) struct Watched {
    watcher: Watcher,
    group: u32,
}

impl Watcher {
    pub(super) fn watch(self, group: u32) -> Watched {
        self.tell("began", group);
        Watched { watcher: self, group }
    }

    fn tell(&self, event: &str, group: u32) {
        let pipe = self.0.get_or_init(|| {
            start().inspect_err(|error| tracing::warn!(%error, "cannot start /bin/sh")).ok()
        });
        if let Some(mut pipe) = pipe.as_ref() {
            // A write this short is never mixed with another thread's.
            pipe.write_all(format!("{event} {group}\n").as_bytes()).ok();
        }
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.watcher.tell("ended", self.group);
    }
}

fn start() -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT, "holdbay-git-watcher"]).env_clear().current_dir("/");
    // In a group of its own, so that a signal to ours spares it.
    shell.stdin(reader).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    // Tokio collects the status of a child that is dropped.
    tokio::process::Command::from(shell).spawn()?;
    Ok(writer)
}
