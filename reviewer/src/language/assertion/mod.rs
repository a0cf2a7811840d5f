//! Reads what an assertion demands.
