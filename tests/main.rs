//! Stories told with the real binary and real git, linked as one test program.

mod flow;
#[cfg(feature = "service-tests")]
mod services;
mod support;
