//! Several people on one server: their roles, and the ways by which they come and go.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod invitations;
mod login;
mod oidc;
mod operator;
mod roles;
mod sessions;
mod tokens;
