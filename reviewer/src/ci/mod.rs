//! Reads what CI definitions, scripts and runner settings make run.
