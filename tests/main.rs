//! Stories told with the real binary and real git, linked as one test program.

mod access;
mod agents;
mod backups;
mod commands;
mod database;
mod demo;
mod faults;
mod flow;
mod forges;
mod formats;
mod guarantees;
mod inbox;
mod lfs;
mod limits;
mod model;
mod notices;
mod promotion;
mod pushing;
mod refusals;
mod repos;
mod retention;
mod revisions;
mod routes;
mod scan;
mod serve;
#[cfg(feature = "service-tests")]
mod services;
mod serving;
mod support;
mod teams;
mod threads;
mod ways;
