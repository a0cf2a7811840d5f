//! The `holdbay` command.

fn main() {}
