//! Lends grants to a check. Its token opens nothing else, and lives only in memory while it runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use holdbay_sandbox::DOOR_URL;
use tokio_util::sync::CancellationToken;

use crate::model::{RepoName, TaskAccess};
use crate::task_access::GATEWAY_PLACEHOLDER;
use crate::token::TokenKind;
use crate::{Gateway, Result, Token};

/// By the hashes of their tokens.
#[derive(Debug, Default)]
pub(crate) struct Passes(Mutex<HashMap<String, Terms>>);

#[derive(Clone, Debug)]
pub(super) struct Terms {
    pub(super) repo: RepoName,
    pub(super) grants: BTreeSet<String>,
    pub(super) ended: CancellationToken,
}

/// Dropping it ends the token, and the calls that are under way with it.
pub(crate) struct Pass {
    gateway: Gateway,
    token: Token,
    /// What the grants set, for a command that reaches the gateway through its door.
    pub(crate) variables: BTreeMap<String, String>,
}

impl Gateway {
    pub(crate) fn issue_pass(&self, repo: &RepoName, grants: &BTreeSet<String>) -> Result<Pass> {
        grants.iter().try_for_each(|grant| self.check_grant(grant, repo.as_str()))?;
        // In the form of a task's, by which it is found in a request and masked in a log.
        let token = Token::generate(TokenKind::Task);
        let access = TaskAccess { grants: grants.clone(), ..TaskAccess::default() };
        let mut variables = self.variables_of(repo.as_str(), &access)?;
        for value in variables.values_mut() {
            *value =
                value.replace(GATEWAY_PLACEHOLDER, DOOR_URL).replace("{token}", token.expose());
        }
        let ended = self.0.dismissing.child_token();
        let terms = Terms { repo: repo.clone(), grants: access.grants, ended };
        self.0.passes.all().insert(token.hash().as_str().to_owned(), terms);
        Ok(Pass { gateway: self.clone(), token, variables })
    }
}

impl Passes {
    pub(super) fn terms_of(&self, token: &Token) -> Option<Terms> {
        self.all().get(token.hash().as_str()).cloned()
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Terms>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        if let Some(terms) = self.gateway.0.passes.all().remove(self.token.hash().as_str()) {
            terms.ended.cancel();
        }
    }
}
