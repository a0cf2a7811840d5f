//! Finds cheating on tests, stubs and secrets in a change.
