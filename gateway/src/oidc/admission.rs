//! Which person an account at the provider is, if any.
//!
//! An account is its issuer and subject. An address can change hands, so it counts only once: to
//! bind an account to a person who has none.

use holdbay_config::OidcSettings;

use super::provider::Account;
use crate::model::{Action, Actor, Email, PersonName, PersonRecord, Role};
use crate::people::invitee;
use crate::store::Tx;
use crate::{Error, ErrorKind, Gateway, Result, Session, Token};

impl Gateway {
    pub(super) async fn admit_account(
        &self,
        settings: &OidcSettings,
        account: &Account,
        invitation: Option<&Token>,
    ) -> Result<Session> {
        let mut tx = self.0.store.write().await?;
        let door = Door { tx: &mut tx, settings, account };
        let outcome = match door.identify(invitation).await {
            Ok(person) => Ok(Session::start(&mut tx, &person, settings.name()).await?),
            Err(refusal) if refusal.kind() == ErrorKind::Forbidden => {
                let who = account.email.as_ref().map_or(account.subject.clone(), Email::to_string);
                let detail = format!("turned away {who} of {}: {refusal}", settings.name());
                tx.log(Actor::GATEWAY.did(Action::SignInRefused, detail)).await?;
                Err(refusal)
            }
            Err(other) => return Err(other),
        };
        tx.commit().await?;
        outcome
    }
}

/// Writes nothing before it has decided to let the account in.
struct Door<'a> {
    tx: &'a mut Tx,
    settings: &'a OidcSettings,
    account: &'a Account,
}

impl Door<'_> {
    async fn identify(mut self, invitation: Option<&Token>) -> Result<PersonRecord> {
        let known = self.tx.person_with_account(&self.settings.issuer, &self.account.subject);
        let (present, removed) = match known.await? {
            Some(person) if person.removed_at.is_some() => (None, Some(person)),
            present => (present, None),
        };
        let person = match (invitation, present) {
            (Some(invitation), present) => self.invited(invitation, present).await?,
            (None, Some(person)) => return Ok(person),
            (None, None) => self.by_address(removed.is_some()).await?,
        };
        // An admin has asked them back, under a new name.
        if let Some(former) = removed {
            self.tx.unbind_account(former.id).await?;
        }
        let (issuer, subject) = (&self.settings.issuer, &self.account.subject);
        self.tx.bind_account(person.id, issuer, subject).await?;
        self.tx.withdraw_invitation(person.id).await?;
        let detail = format!("is now known by the account {subject} at {issuer}");
        self.tx.log(Actor::person(&person.name).did(Action::AccountBound, detail)).await?;
        Ok(person)
    }

    async fn invited(
        &mut self,
        invitation: &Token,
        present: Option<PersonRecord>,
    ) -> Result<PersonRecord> {
        let person = invitee(self.tx, invitation).await?;
        match present {
            Some(other) if other.id != person.id => {
                let problem =
                    format!("this account is that of {}, not {}", other.name, person.name);
                Err(Error::new(ErrorKind::Forbidden, problem)
                    .with_hint("Change accounts at the provider, and open the invitation again."))
            }
            _ => Ok(person),
        }
    }

    async fn by_address(&mut self, was_removed: bool) -> Result<PersonRecord> {
        const REMOVED: &str = "this account's person was removed from the team";
        let Some(email) = &self.account.email else {
            let unverified = "this account is not known here, and has no verified e-mail address";
            return Err(turned_away(if was_removed { REMOVED } else { unverified }));
        };
        match self.tx.person_with_email(email).await? {
            Some(person) if person.removed_at.is_some() => Err(turned_away(REMOVED)),
            Some(person) if person.issuer.as_ref() == Some(&self.settings.issuer) => {
                Err(turned_away(&format!("the person with {email} is known by another account")))
            }
            Some(person) => Ok(person),
            None if was_removed => Err(turned_away(REMOVED)),
            None => match self.settings.role_for_domain(email.domain()) {
                Some(role) => self.enrol(email, role).await,
                None => Err(turned_away(&format!("nobody on this team has the address {email}"))),
            },
        }
    }

    async fn enrol(&mut self, email: &Email, role: Role) -> Result<PersonRecord> {
        for name in names_for(email) {
            if self.tx.person_named(name.as_str()).await?.is_none() {
                let id = self.tx.insert_person(&name, role, Some(email)).await?;
                let detail = format!("admitted {name} ({email}) as {}", role.with_article());
                self.tx.log(Actor::GATEWAY.did(Action::PersonAdmitted, detail)).await?;
                return self.tx.person(id).await;
            }
        }
        Err(turned_away(&format!("no name is free for {email}")))
    }
}

/// "ada", "ada-2", "ada-3" and so on, then the same from "person" for a mailbox that gives none.
fn names_for(email: &Email) -> impl Iterator<Item = PersonName> + use<> {
    let words = email.mailbox().split(|c: char| !c.is_ascii_alphanumeric());
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(".");
    let numbered = |stem: String| {
        (1..1000).map(move |n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") })
    };
    [stem, "person".to_owned()].into_iter().flat_map(numbered).filter_map(|name| name.parse().ok())
}

fn turned_away(problem: &str) -> Error {
    Error::new(ErrorKind::Forbidden, problem).with_hint("Ask an admin for an invitation.")
}
