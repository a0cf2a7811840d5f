//! The team: who is on it, in which role, and who no longer is.

mod identity;
mod invitations;

use holdbay_config::nearest_name;
use holdbay_reviewer::text::safe_line;

pub(crate) use invitations::invitee;
pub use invitations::{INVITATION_TTL, Invitation, NewPerson};

use crate::model::{Action, Email, PersonRecord, Role, Timestamp};
use crate::store::Tx;
use crate::{Admin, Error, ErrorKind, Gateway, Result, Viewer};

/// What `None` stands for stays as it is.
#[derive(Debug, Default)]
pub struct ChangePerson {
    pub role: Option<Role>,
    pub email: Option<EmailChange>,
}

#[derive(Debug)]
pub enum EmailChange {
    Name(Email),
    Forget,
}

impl Gateway {
    /// The owner first, and removed people too. Only admins may ask.
    pub async fn people(&self, viewer: &Viewer) -> Result<Vec<PersonRecord>> {
        viewer.ensure_administers()?;
        self.0.store.read().await?.people().await
    }

    pub async fn change_person(
        &self,
        admin: &Admin,
        name: &str,
        change: ChangePerson,
    ) -> Result<PersonRecord> {
        let mut tx = self.0.store.write().await?;
        let mut person = on_the_team(&mut tx, name).await?;
        if let Some(role) = change.role.filter(|role| *role != person.role) {
            spare_the_owner(&person, "be given another role")?;
            let (before, after) = (person.role.with_article(), role.with_article());
            let detail = format!("made {} {after}, who was {before}", person.name);
            tx.log(admin.actor().did(Action::PersonChanged, detail)).await?;
            // An admin who kept a link that they made could come back as its person.
            tx.withdraw_invitations_by(person.id).await?;
            person.role = role;
        }
        let email = change.email.map(|change| match change {
            EmailChange::Name(email) => Some(email),
            EmailChange::Forget => None,
        });
        if let Some(email) = email.filter(|email| *email != person.email) {
            if person.is_owner {
                // Whoever has that address could sign in as the owner.
                admin.ensure_operator("name the owner's address")?;
            }
            ensure_email_is_free(&mut tx, email.as_ref()).await?;
            let detail = match &email {
                Some(email) => format!("named {email} as the address of {}", person.name),
                None => format!("took away the address of {}", person.name),
            };
            tx.log(admin.actor().did(Action::PersonChanged, detail)).await?;
            person.email = email;
        }
        save(tx, &person).await
    }

    /// Ends a person's sessions, tokens and links, and unbinds their account at the provider.
    pub async fn reset_person(&self, admin: &Admin, name: &str) -> Result<PersonRecord> {
        let mut tx = self.0.store.write().await?;
        let person = on_the_team(&mut tx, name).await?;
        spare_the_owner(&person, "be reset").map_err(|refusal| {
            refusal.with_hint("Delete `owner.token` in the data folder, and restart the server.")
        })?;
        tx.withdraw_all_access(person.id).await?;
        tx.unbind_account(person.id).await?;
        let detail = format!("ended the sessions, tokens and links of {}", person.name);
        tx.log(admin.actor().did(Action::AccessReset, detail)).await?;
        save(tx, &person).await
    }

    /// Their account and address stay on record, so that no admitted domain lets them back in.
    pub async fn remove_person(&self, admin: &Admin, name: &str) -> Result<PersonRecord> {
        let mut tx = self.0.store.write().await?;
        let mut person = on_the_team(&mut tx, name).await?;
        spare_the_owner(&person, "be removed")?;
        person.removed_at = Some(Timestamp::now());
        tx.withdraw_all_access(person.id).await?;
        let detail = format!("removed {} from the team", person.name);
        tx.log(admin.actor().did(Action::PersonRemoved, detail)).await?;
        save(tx, &person).await
    }
}

async fn on_the_team(tx: &mut Tx, name: &str) -> Result<PersonRecord> {
    match tx.person_named(name).await? {
        Some(person) if person.removed_at.is_none() => Ok(person),
        Some(person) => Err(Error::refused(format!("{} was removed from the team", person.name))
            .with_hint("Invite them again under another name.")),
        None => {
            let people = tx.people().await?;
            let present = people.iter().filter(|person| person.removed_at.is_none());
            let nearest = nearest_name(name, present.map(|person| person.name.as_str()));
            let guess = nearest.map(|name| format!("Did you mean {name}? ")).unwrap_or_default();
            Err(Error::not_found(format!("there is nobody named {}", safe_line(name)))
                .with_hint(format!("{guess}`holdbay people list` shows everyone.")))
        }
    }
}

/// Commits, and returns the person as they then stand.
async fn save(mut tx: Tx, person: &PersonRecord) -> Result<PersonRecord> {
    tx.update_person(person).await?;
    let saved = tx.person(person.id).await?;
    tx.commit().await?;
    Ok(saved)
}

fn spare_the_owner(person: &PersonRecord, fate: &str) -> Result<()> {
    if !person.is_owner {
        return Ok(());
    }
    let problem = format!("{} is the owner, and cannot {fate}", person.name);
    Err(Error::new(ErrorKind::Forbidden, problem)
        .with_hint("Whoever has the data folder is always an admin."))
}

async fn ensure_email_is_free(tx: &mut Tx, email: Option<&Email>) -> Result<()> {
    let Some(email) = email else { return Ok(()) };
    match tx.person_with_email(email).await? {
        Some(person) if person.removed_at.is_none() => {
            Err(Error::refused(format!("{email} is already the address of {}", person.name))
                .with_hint("An address stands for one person. Take it from them first."))
        }
        _ => Ok(()),
    }
}
