//! A forge's webhooks: registering one, and taking each delivery as a hint to read the forge now.

use holdbay_config::ServerSettings;

use crate::connection::{Connection, refused};
use crate::forge::Need;
use crate::forge::api::webhook::{self, Event};
use crate::jobs::fresh_lease;
use crate::model::{Action, ChangeId, Repo, RepoName};
use crate::store::{Tx, Work};
use crate::{Admin, Credential, Error, ErrorKind, Gateway, Result, Token};

/// Where a forge is to send a repo's events, and what it proves them with.
#[derive(Debug)]
pub struct Webhook {
    pub url: String,
    pub secret: Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receipt {
    Accepted,
    Repeated,
}

impl Gateway {
    /// `base` is this server's address as the forge reaches it, if that is not the public one.
    pub async fn webhook(
        &self,
        _admin: &Admin,
        name: &RepoName,
        base: Option<&str>,
    ) -> Result<Webhook> {
        let repo = self.repo(name).await?;
        let given =
            base.map(ServerSettings::parse_public_url).transpose().map_err(Error::invalid)?;
        let base = given.or_else(|| self.0.config.server.public_url.clone()).ok_or_else(|| {
            Error::invalid("Holdbay does not know where the forge can reach it").with_hint(
                "Pass --url, or set public_url under [server]. Without a webhook, polling does the same.",
            )
        })?;
        let secret = self.0.credentials.webhook_secret(&repo)?;
        Ok(Webhook { url: format!("{base}/hooks/{name}"), secret })
    }

    /// A bot should lack the right to do this, so an administrator's token can stand in, once.
    pub async fn register_webhook(
        &self,
        admin: &Admin,
        name: &RepoName,
        webhook: &Webhook,
        token: Option<Token>,
    ) -> Result<()> {
        let usual = self.connection(&self.repo(name).await?)?;
        let credential = token.map(Credential::Token).or(usual.credential);
        let connection = Connection { credential, ..usual };
        let forge = self.forge_at(&connection, Need::RegisterWebhook).await.map_err(refused)?;
        forge.register_webhook(&webhook.url, &webhook.secret).await.map_err(refused)?;
        let mut tx = self.0.store.write().await?;
        let detail = format!("had the forge of {name} send its events to {}", webhook.url);
        tx.log(admin.actor().did(Action::WebhookRegistered, detail).in_repo(name)).await?;
        tx.commit().await
    }

    /// Returns once the work is queued. `body` is the bytes as they came.
    pub async fn receive_webhook(
        &self,
        name: &str,
        headers: &http::HeaderMap,
        body: &[u8],
    ) -> Result<Receipt> {
        // The same answer as for a bad proof, so that nobody learns which repos there are.
        let unproven = || {
            Error::new(
                ErrorKind::Unauthenticated,
                "this delivery is not signed with the right secret",
            )
            .with_hint("Set the webhook up again with `holdbay repo webhook`.")
        };
        let name = name.parse().map_err(|_| unproven())?;
        let repo = self.0.store.read().await?.repo_named(&name).await?.ok_or_else(unproven)?;
        let secret = self.0.credentials.webhook_secret(&repo)?;
        let delivery = webhook::read(repo.forge, &secret, headers, body).map_err(|_| unproven())?;

        let mut tx = self.0.store.write().await?;
        if let Some(id) = &delivery.id
            && !tx.note_delivery(repo.id, id).await?
        {
            return Ok(Receipt::Repeated);
        }
        let mut jobs = Vec::new();
        for work in work_for(&mut tx, &repo, &delivery.event).await? {
            jobs.push(tx.queue_job(work, fresh_lease()).await?);
        }
        tx.commit().await?;
        for job in jobs {
            self.start(job);
        }
        Ok(Receipt::Accepted)
    }
}

async fn work_for(tx: &mut Tx, repo: &Repo, event: &Event) -> Result<Vec<Work>> {
    let changes: Vec<ChangeId> = match *event {
        Event::Pushed => return Ok(vec![Work::Sync(repo.id)]),
        Event::PullRequest(number) => tx.followed_with_number(repo.id, number).await?,
        Event::Ci(commit) => tx.followed_with_commit(repo.id, commit).await?,
        Event::Other => Vec::new(),
    };
    Ok(changes.into_iter().map(Work::Follow).collect())
}
