//! What to do about a command that the sandbox lacks, which is how most first runs end.

use std::ffi::OsStr;

use holdbay_config::BackendKind;

pub(super) fn advice(backend: BackendKind, program: &OsStr) -> String {
    match backend {
        BackendKind::Bubblewrap => {
            let here = whereabouts(program).unwrap_or_default();
            format!("Only the system's tools are inside. Show others with --read-only.{here}")
        }
        BackendKind::Container => {
            "Put it in the image, or show it with --read-only and give its whole path.".to_owned()
        }
        BackendKind::User => {
            "Install it for that user, in its own ~/.local/bin or for the whole system.".to_owned()
        }
    }
}

fn whereabouts(program: &OsStr) -> Option<String> {
    let found = which::which(program).ok()?;
    let real = found.canonicalize().ok().filter(|real| *real != found);
    let link = real.map(|real| format!(", which leads to {}", real.display())).unwrap_or_default();
    Some(format!("\nOutside, it is {}{link}.", found.display()))
}
