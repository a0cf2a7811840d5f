//! An interactive command, on a terminal that util-linux's `script` stands in for.

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use crate::support::{World, isolated};

struct Terminal {
    script: Child,
    shown: String,
}

impl Terminal {
    /// In `line`, RUN stands for `holdbay run` with `agent` as its script.
    fn open(world: &World, line: &str, agent: &str) -> Self {
        let run = world.run_command(&["app", "fix"], agent);
        let words = std::iter::once(run.get_program()).chain(run.get_args());
        let run_line = shlex::try_join(words.map(|word| word.to_str().unwrap())).unwrap();
        let mut script = isolated("script", &world.path(""));
        script.envs(run.get_envs().filter_map(|(name, value)| Some((name, value?))));
        script.args(["--quiet", "--return", "--command", &line.replace("RUN", &run_line)]);
        script.arg("/dev/null").stdin(Stdio::piped()).stdout(Stdio::piped());
        Self { script: script.spawn().unwrap(), shown: String::new() }
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        while !self.shown.ends_with(text) {
            let mut byte = [0];
            let read = self.script.stdout.as_mut().unwrap().read_exact(&mut byte);
            assert!(read.is_ok(), "{text:?} never came:\n{}", self.shown);
            self.shown.push(byte[0].into());
        }
        self
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.script.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    fn ends(&mut self) -> Option<i32> {
        let _keyboard = self.script.stdin.take();
        self.script.stdout.as_mut().unwrap().read_to_string(&mut self.shown).unwrap();
        self.script.wait().unwrap().code()
    }
}

#[test]
fn the_command_gets_keys_the_size_and_ctrl_c_and_the_terminal_is_left_as_it_was() {
    let world = World::new();
    let agent = r#"
echo "size $(stty size)"
printf 'name? '; read -r name </dev/tty; commit "$name"
trap 'echo interrupted; exit 0' INT
echo working; while :; do sleep 1 || true; done
"#;
    let line = r#"stty rows 31 cols 97; was=$(stty -g); RUN && [ "$was" = "$(stty -g)" ]"#;
    let mut terminal = Terminal::open(&world, line, agent);
    terminal.shows("size 31 97").shows("name? ").press("typed\r");
    // Ctrl-Z must not leave it stopped for good.
    terminal.shows("working").press("\x1a").shows("^Z").press("\x03").shows("interrupted");
    assert_eq!(terminal.ends(), Some(0), "{}", terminal.shown);
    world.holdbay("diff 1").ok().says("+typed");
}

/// A process can type only into its controlling terminal.
#[test]
fn a_command_in_a_pipe_has_no_controlling_terminal_and_reads_no_keys() {
    let agent = "cat; echo \"terminal $(cut -d ' ' -f 7 /proc/self/stat).\"";
    let world = World::new();
    let mut terminal = Terminal::open(&world, &format!("({agent}) </dev/null; RUN | cat"), agent);
    assert_eq!(terminal.ends(), Some(0), "{}", terminal.shown);
    let terminals: Vec<_> =
        terminal.shown.lines().filter(|it| it.starts_with("terminal")).collect();
    assert!(
        matches!(terminals[..], [outside, "terminal 0."] if outside != "terminal 0."),
        "{terminals:?}"
    );
}

#[test]
fn a_command_without_a_terminal_cannot_read_ours_through_its_output() {
    let world = World::new();
    let agent = r#"echo listening; read -r keys <&2 || true; echo "heard '$keys'""#;
    let mut terminal = Terminal::open(&world, "echo prompt | RUN", agent);
    terminal.press("password\r").shows("listening");
    assert_eq!(terminal.ends(), Some(0), "{}", terminal.shown);
    assert!(terminal.shown.contains("heard ''"), "{}", terminal.shown);
}
