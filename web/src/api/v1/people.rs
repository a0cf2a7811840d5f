//! People, their invitations and their tokens.

use holdbay_gateway::{Member, model};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whose credential a request showed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Me {
    pub name: String,
    pub role: String,
    pub owner: bool,
    /// It is the token from the data folder.
    pub operator: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct People {
    pub people: Vec<Person>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Person {
    pub name: String,
    /// `viewer`, `reviewer` or `admin`.
    pub role: String,
    /// `invited`, `active` or `removed`.
    pub status: String,
    pub owner: bool,
    pub email: Option<String>,
    /// The provider at which an account is bound to them.
    pub issuer: Option<String>,
    pub joined_at: Option<String>,
    pub removed_at: Option<String>,
    /// Of the link that waits for them, if one does.
    pub invitation_expires_at: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Invitation {
    #[serde(flatten)]
    pub person: Person,
    pub url: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPerson {
    pub name: String,
    pub role: String,
    pub email: Option<String>,
    pub ttl: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    pub ttl: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PersonChange {
    pub role: Option<String>,
    /// An empty one takes the address away.
    pub email: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PersonalTokens {
    pub tokens: Vec<PersonalToken>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PersonalToken {
    pub name: String,
    /// `active` or `expired`.
    pub status: String,
    pub created_at: String,
    pub expires_at: Option<String>,
    pub last_used_at: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedToken {
    #[serde(flatten)]
    pub about: PersonalToken,
    pub token: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub name: String,
    pub ttl: Option<String>,
}

impl From<Member> for Me {
    fn from(member: Member) -> Self {
        Self {
            name: member.name().to_owned(),
            role: member.role().to_string(),
            owner: member.is_owner(),
            operator: member.is_operator(),
        }
    }
}

impl From<model::PersonRecord> for Person {
    fn from(person: model::PersonRecord) -> Self {
        Self {
            status: person.status().to_string(),
            name: person.name,
            role: person.role.to_string(),
            owner: person.is_owner,
            email: person.email.map(|email| email.to_string()),
            issuer: person.issuer,
            joined_at: person.joined_at.map(|at| at.to_string()),
            removed_at: person.removed_at.map(|at| at.to_string()),
            invitation_expires_at: person.invitation_expires_at.map(|at| at.to_string()),
        }
    }
}

impl Invitation {
    /// The token is in the fragment, which no request and no log ever holds.
    pub(crate) fn new(origin: &str, invitation: holdbay_gateway::Invitation) -> Self {
        let url = format!("{origin}/join#{}", invitation.token.expose());
        Self { person: invitation.person.into(), url }
    }
}

impl From<model::PersonalToken> for PersonalToken {
    fn from(token: model::PersonalToken) -> Self {
        Self {
            status: if token.has_expired() { "expired" } else { "active" }.to_owned(),
            name: token.name.to_string(),
            created_at: token.created_at.to_string(),
            expires_at: token.expires_at.map(|at| at.to_string()),
            last_used_at: token.last_used_at.map(|at| at.to_string()),
        }
    }
}
