//! Holds the gateway's git on its way to a plain forge, so that a story can force an order.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use crate::support::{World, wait_until};

/// Stands in for ssh, and runs the command here.
const SCRIPT: &str = r#"
for command; do :; done
command=${command#git-}
service=${command%% *}
if [ -e ~/"$service.shut" ]; then echo >>~/arrivals; fi
while [ -e ~/"$service.shut" ]; do sleep 0.05; done
eval "git $command"
"#;

pub(crate) struct Turnstile {
    home: PathBuf,
}

#[derive(Clone, Copy)]
pub(crate) enum Passage {
    Fetch,
    Push,
}

impl Turnstile {
    pub(crate) fn before_forge_of(world: &World) -> Self {
        let settings = "[core]\n\tsshCommand = sh ~/turnstile.sh\n[ssh]\n\tvariant = simple\n";
        for (file, text) in [("turnstile.sh", SCRIPT), (".gitconfig", settings), ("arrivals", "")] {
            fs::write(world.path(file), text).unwrap();
        }
        let address = format!("git@forge.invalid:{}", world.forge.path.display());
        world.holdbay(&format!("repo set app --url {address}")).ok();
        Self { home: world.path("") }
    }

    pub(crate) fn shut(&self, passage: Passage) {
        fs::write(self.sign(passage), "").unwrap();
    }

    pub(crate) fn open(&self, passage: Passage) {
        fs::remove_file(self.sign(passage)).unwrap();
    }

    /// How many have found it shut.
    pub(crate) fn arrivals(&self) -> usize {
        fs::read_to_string(self.home.join("arrivals")).unwrap().len()
    }

    /// Starts approving and promoting the change's newest revision, and returns once that is held.
    pub(crate) fn hold_promotion(&self, world: &World, change: i64, passage: Passage) -> Child {
        let earlier = self.arrivals();
        self.shut(passage);
        let mut promote = world.command();
        let commit = world.json(&format!("show {change}"))["commit"].take();
        promote.args(["promote", &change.to_string(), "--approve", commit.as_str().unwrap()]);
        let promote = promote.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("the promotion is held", || {
            self.arrivals() > earlier && world.state(change) == "promoting"
        });
        promote
    }

    fn sign(&self, passage: Passage) -> PathBuf {
        self.home.join(match passage {
            Passage::Fetch => "upload-pack.shut",
            Passage::Push => "receive-pack.shut",
        })
    }
}
