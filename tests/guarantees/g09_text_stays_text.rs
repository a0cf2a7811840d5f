//! What an agent writes is never markup, a terminal command or a line of ours.

use crate::support::{World, github_token, library_with_ignored_test};

#[test]
fn control_characters_reach_no_terminal_and_no_log() {
    let world = World::new();
    let agent = world.agent("fix");
    let name = "a\x1b[2J\nWaiting for a person.\u{202e}.env";
    agent.write(name, format!("{}\n\x1b]0;title\x07\n", github_token()));
    agent.commit("Fix\x1b[31m it\rall\u{9b}0m");

    let mut shown = vec![agent.push().says("block").all(), world.log()];
    for command in
        ["list", "show 1", "diff 1", "log", "promote 1", "scan --repo agent-1 origin/main"]
    {
        // With colour off, escape sequences would be stripped whether or not they were guarded.
        let mut holdbay = world.command();
        holdbay.env("CLICOLOR_FORCE", "1").args(command.split(' '));
        shown.push(crate::support::Run::of(&mut holdbay).all());
    }
    for text in shown {
        for raw in
            ["\x1b[2J", "\x1b]0", "\x07", "Fix\x1b", "\rall", "\u{9b}", "\u{202e}", "\nWaiting"]
        {
            assert!(!text.contains(raw), "{raw:?} in {text:?}");
        }
    }
}

#[test]
fn markup_is_escaped_on_every_page_and_could_not_run_anyway() {
    let world = World::new();
    let agent = world.agent("fix");
    let markup = "<img src=x onerror=alert(1)>";
    agent.write(format!("{markup}.rs"), format!("// {markup}\nfn f() {{ todo!() }}\n"));
    agent.write("src/lib.rs", library_with_ignored_test()).commit(markup);
    agent.push();

    for route in ["/", "/changes/1"] {
        let page = world.page(route);
        assert!(page.contains("onerror=alert(1)") && !page.contains("<img src=x"), "{route}");
    }
    let reply = world.request(reqwest::Method::GET, "/").send().unwrap();
    let policy = reply.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("default-src 'none'; script-src 'self';"));
}
