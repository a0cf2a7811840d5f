//! What to do about a command that the sandbox lacks, which is how most first runs end.

use std::ffi::OsStr;
use std::path::Path;

use holdbay_config::BackendKind;

pub(super) fn advice(backend: BackendKind, program: &OsStr) -> String {
    match backend {
        BackendKind::Bubblewrap => {
            let here = whereabouts(program).unwrap_or_default();
            // Such a path starts at the agent's clone, and not at the folder that it was typed in.
            let path = Path::new(program);
            let is_relative = path.is_relative() && path.components().count() > 1;
            let also = if is_relative { ", and give the command's whole path" } else { "" };
            format!("Only the system's tools are inside. Show others with --read-only{also}.{here}")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_relative_path_is_told_to_be_whole() {
        for (program, is_told) in
            [("./agent", true), ("bin/agent", true), ("agent", false), ("/opt/agent", false)]
        {
            let advice = advice(BackendKind::Bubblewrap, OsStr::new(program));
            assert_eq!(advice.contains("whole path"), is_told, "{advice}");
        }
    }
}
