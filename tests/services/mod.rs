//! Stories that need more than git. `tests/services/run` installs and starts what they need.

mod browser;
mod cluster;
mod full_disk;
mod gitea;
mod lfs;
mod mcp;
mod moving;
mod openapi;
mod sandboxes;
mod serving;
mod signing;
mod terminal;
