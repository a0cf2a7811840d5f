//! One-time links by which a new person joins, or one who has lost their session comes back.

use std::time::Duration;

use super::{ensure_email_is_free, on_the_team, save, spare_the_owner};
use crate::access::unauthenticated;
use crate::model::{Action, Email, PersonId, PersonName, PersonRecord, Role, Timestamp};
use crate::store::{Grant, Tx};
use crate::token::TokenKind;
use crate::{Admin, Error, Gateway, Result, Token};

pub const INVITATION_TTL: Duration = Duration::from_hours(7 * 24);
/// A link lies about in mail and chat, so none lasts longer.
const LONGEST_TTL: Duration = Duration::from_hours(30 * 24);

#[derive(Debug)]
pub struct NewPerson {
    pub name: PersonName,
    pub role: Role,
    pub email: Option<Email>,
}

#[derive(Debug)]
pub struct Invitation {
    pub person: PersonRecord,
    pub token: Token,
}

impl Gateway {
    pub async fn invite(&self, admin: &Admin, new: NewPerson, ttl: Duration) -> Result<Invitation> {
        let NewPerson { name, role, email } = new;
        let mut tx = self.0.store.write().await?;
        ensure_name_is_free(&mut tx, &name).await?;
        ensure_email_is_free(&mut tx, email.as_ref()).await?;
        let id = tx.insert_person(&name, role, email.as_ref()).await?;
        let address = email.map(|email| format!(" ({email})")).unwrap_or_default();
        let detail = format!("invited {name}{address} as {}", role.with_article());
        tx.log(admin.actor().did(Action::PersonInvited, detail)).await?;
        issue(tx, admin, id, ttl).await
    }

    /// A new link for someone on the team, in place of any that they had.
    pub async fn invite_again(
        &self,
        admin: &Admin,
        name: &str,
        ttl: Duration,
    ) -> Result<Invitation> {
        let mut tx = self.0.store.write().await?;
        let person = on_the_team(&mut tx, name).await?;
        spare_the_owner(&person, "be sent a link").map_err(|refusal| {
            refusal.with_hint("The owner signs in with `holdbay open` on the server's machine.")
        })?;
        tx.withdraw_invitation(person.id).await?;
        let detail = format!("made a link that signs in as {}", person.name);
        tx.log(admin.actor().did(Action::PersonInvited, detail)).await?;
        issue(tx, admin, person.id, ttl).await
    }

    /// One who has yet to join also loses their address, which would let them in as well.
    pub async fn revoke_invitation(&self, admin: &Admin, name: &str) -> Result<PersonRecord> {
        let mut tx = self.0.store.write().await?;
        let mut person = on_the_team(&mut tx, name).await?;
        let had_address = person.email.take_if(|_| person.joined_at.is_none()).is_some();
        if person.invitation_expires_at.is_none() && !had_address {
            return Err(Error::refused(format!("no link is waiting for {}", person.name))
                .with_hint(format!(
                    "If the wrong person has used it, run `holdbay people reset {}`.",
                    person.name
                )));
        }
        tx.withdraw_invitation(person.id).await?;
        let detail = format!("revoked the invitation of {}", person.name);
        tx.log(admin.actor().did(Action::InvitationRevoked, detail)).await?;
        save(tx, &person).await
    }

    /// Whom an invitation is for. Asking does not use it up.
    pub async fn invitee(&self, invitation: &Token) -> Result<PersonRecord> {
        invitee(&mut self.0.store.read().await?, invitation).await
    }
}

pub(crate) async fn invitee(tx: &mut Tx, invitation: &Token) -> Result<PersonRecord> {
    let holder =
        tx.holder(&[TokenKind::Invitation], &invitation.hash()).await?.ok_or_else(|| {
            unauthenticated("this invitation has been used, has expired or was revoked")
                .with_hint("Ask an admin for a new link.")
        })?;
    tx.person(holder.person_id).await
}

async fn issue(mut tx: Tx, admin: &Admin, person: PersonId, ttl: Duration) -> Result<Invitation> {
    if ttl > LONGEST_TTL {
        return Err(Error::invalid("an invitation can last at most 30 days")
            .with_hint("Give a shorter time. You can make a new link whenever it is needed."));
    }
    let token = Token::generate(TokenKind::Invitation);
    let grant = Grant::new(person, TokenKind::Invitation, &token, Some(Timestamp::now().plus(ttl)));
    tx.grant_access(Grant { issued_by: Some(admin.id()), ..grant }).await?;
    let person = tx.person(person).await?;
    tx.commit().await?;
    Ok(Invitation { person, token })
}

async fn ensure_name_is_free(tx: &mut Tx, name: &PersonName) -> Result<()> {
    let Some(PersonRecord { name, removed_at, .. }) = tx.person_named(name.as_str()).await? else {
        return Ok(());
    };
    Err(match removed_at {
        Some(_) => {
            Error::refused(format!("{name} was removed, and keeps that name in the history"))
                .with_hint("Choose another name.")
        }
        None => Error::refused(format!("{name} is already on the team")).with_hint(format!(
            "Choose another name, or make them a new link with `holdbay people link {name}`."
        )),
    })
}
