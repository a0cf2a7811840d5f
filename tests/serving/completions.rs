//! What a shell is told to offer.

use crate::support::Machine;

#[test]
fn each_shell_is_offered_the_commands_and_flags_and_none_that_is_hidden() {
    let home = tempfile::tempdir().unwrap();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Machine(home.path().to_owned()).holdbay(&format!("completions {shell}")).ok();
        script.says("request-changes").says("allow-cleartext").says("json").omits("sandbox-entry");
    }
}
