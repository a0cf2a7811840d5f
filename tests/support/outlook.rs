//! What the gateway works out after a push, and work that makes it conflict.

use serde_json::Value;

use super::{Agent, Clone, World, wait_until};

impl World {
    /// The open changes, once each has been tried with its target and with the others.
    pub(crate) fn surveyed(&self) -> Vec<Value> {
        let mut changes = Vec::new();
        wait_until("every trial merge has run", || {
            changes.clone_from(self.json("list")["changes"].as_array().unwrap());
            changes.iter().all(|change| change["conflicts"]["target"]["status"] != "pending")
        });
        changes
    }

    /// An agent that has pushed a new line in place of one of `list.txt`.
    pub(crate) fn pushed_line(&self, task: &str, line: usize) -> Agent {
        let agent = self.agent(task);
        agent.set_line("list.txt", line, task).commit(&format!("Write {task} on line {line}"));
        agent.push();
        agent
    }

    /// Puts `list.txt`, of 200 lines, on the forge.
    pub(crate) fn add_list(&self) {
        let lines: Vec<String> = (1..=200).map(|number| format!("line {number}\n")).collect();
        self.maintainer.write("list.txt", lines.concat()).commit("Add a list");
        self.maintainer.push();
    }
}

impl Clone {
    /// Lines count from 1.
    pub(crate) fn set_line(&self, file: &str, line: usize, text: &str) -> &Self {
        let before = std::fs::read_to_string(self.path.join(file)).unwrap();
        let mut lines: Vec<&str> = before.lines().collect();
        lines[line - 1] = text;
        self.write(file, lines.join("\n") + "\n")
    }
}
