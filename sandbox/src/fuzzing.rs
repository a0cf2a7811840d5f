//! The private parsers, for the targets in `fuzz/`.

pub use crate::backend::container::devcontainer::fuzzing::devcontainer;
pub use crate::door::fuzzing::tls_hello;
