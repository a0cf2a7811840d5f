//! Calls a service on behalf of a task or a check, with a key that neither ever holds.

mod echo;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod headers;
mod links;
mod pass;

use std::collections::HashMap;
use std::future::ready;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use holdbay_config::{GrantSettings, UrlPath, nearest_name};
use holdbay_reviewer::text::safe_line;
use http::{Request, Response, header};
use reqwest::Client;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::access::ensure_active;
use crate::credentials::grant_key;
use crate::http_client::{self, causes};
use crate::model::{SightingKind, Task, TaskId, Timestamp};
use crate::{Error, ErrorKind, Gateway, Result, Token};
use echo::EchoFilter;
use links::Relinker;
pub(crate) use pass::Passes;
use pass::Terms;

const DRAINING_TIME_LIMIT: Duration = Duration::from_secs(10);

pub type GrantBody = BoxStream<'static, io::Result<Bytes>>;

/// One for each grant that has been called, so that its connections are used again.
#[derive(Debug, Default)]
pub(crate) struct Clients(Mutex<HashMap<String, Client>>);

/// Whose token a call came with. Only a task's calls are part of its exposure.
enum Caller {
    Task(Box<Task>),
    Check(Terms),
}

/// A request that its grant permits.
struct Permit<'a> {
    name: &'a str,
    settings: &'a GrantSettings,
    path: UrlPath,
    /// Empty, or with its `?`.
    query: String,
}

/// Why a request is not permitted, and the way forward.
struct Objection(&'static str, String);

impl Gateway {
    /// The request's path is `/GRANT/…`, and `token` is the one that its caller showed.
    /// `own_url` is where the caller reaches us.
    pub async fn call_grant(
        &self,
        token: &Token,
        own_url: &str,
        request: Request<GrantBody>,
    ) -> Result<Response<GrantBody>> {
        let caller = match self.0.passes.terms_of(token) {
            Some(terms) => Caller::Check(terms),
            None => Caller::Task(self.agent_with_token(token).await?.task().clone().into()),
        };
        let (head, body) = request.into_parts();
        let Permit { name, settings, path, query } = match self.permit(&caller, token, &head) {
            Ok(permit) => permit,
            Err(Objection(reason, hint)) => {
                let target = format!("{} /grants{}", head.method, head.uri.path());
                if let Caller::Task(task) = &caller {
                    self.record_denial(task.id, &target, reason).await?;
                }
                // A client that is still sending would see a broken connection, and try again.
                timeout(DRAINING_TIME_LIMIT, body.try_for_each(|_| ready(Ok(())))).await.ok();
                let problem = format!("{} was denied: {reason}", safe_line(&target));
                return Err(Error::new(ErrorKind::Forbidden, problem).with_hint(hint));
            }
        };
        let key = grant_key::read(name, settings, self.0.git.host())?;
        let url = format!("{}{path}{query}", settings.url.as_str().trim_end_matches('/'));
        let has_body = [header::CONTENT_LENGTH, header::TRANSFER_ENCODING]
            .iter()
            .any(|name| head.headers.contains_key(name));
        let mut request = (self.client_for(name, settings).await?)
            .request(head.method.clone(), url)
            .headers(headers::for_service(head.headers, token, settings, key.as_ref())?);
        if has_body {
            request = request.body(reqwest::Body::wrap_stream(body));
        }

        if let Caller::Task(task) = &caller {
            let kind = if settings.model { SightingKind::ModelCall } else { SightingKind::Call };
            self.record_call(task.id, kind, name, head.method.as_str(), path.as_str()).await?;
        }
        // A task of its own: a reply that nobody reads is not polled, and could hold the store.
        let ending = AbortOnDropHandle::new(match &caller {
            Caller::Task(task) => tokio::spawn(self.clone().ending_of(task.id)),
            Caller::Check(terms) => {
                let ended = terms.ended.clone().cancelled_owned();
                tokio::spawn(ended.map(|()| Error::refused("the check has ended")))
            }
        });
        let mut ending = ending.map(|why| why.unwrap_or_else(Error::from));
        let reply = tokio::select! {
            why = &mut ending => return Err(why),
            reply = request.send() => reply.map_err(|cause| unreachable(name, cause))?,
        };
        let filter = EchoFilter::new(key.as_ref());
        let mut answer = Response::new(());
        *answer.status_mut() = reply.status();
        *answer.headers_mut() = headers::for_agent(reply.headers().clone(), &filter)?;
        let grant = &format!("{own_url}/grants/{name}");
        Relinker { asked: reply.url(), service: &settings.url, grant }
            .rewrite(answer.headers_mut());
        Ok(answer.map(|()| relayed(reply, filter, ending)))
    }

    /// The grants that the settings declare, for any repo.
    pub fn grant_names(&self) -> Vec<&str> {
        self.0.config.grants.keys().map(String::as_str).collect()
    }

    /// Refuses a grant that could not be called, before a task is made with it.
    pub(crate) fn check_grant(&self, name: &str, repo: &str) -> Result<()> {
        grant_key::read(name, self.grant_for(name, repo)?, self.0.git.host()).map(drop)
    }

    pub(crate) fn grant_for(&self, name: &str, repo: &str) -> Result<&GrantSettings> {
        let settings = self.0.config.grants.get(name).ok_or_else(|| {
            let names = self.grant_names();
            let hint = match nearest_name(name, names.iter().copied()) {
                Some(nearest) => {
                    format!("Did you mean {nearest}? The settings declare {}.", names.join(", "))
                }
                None => "Declare it in the gateway's settings, as docs/access.md shows.".to_owned(),
            };
            Error::invalid(format!("there is no grant {}", safe_line(name))).with_hint(hint)
        })?;
        if !settings.is_for(repo) {
            return Err(Error::refused(format!("the grant {name} is not for {repo}"))
                .with_hint(format!("The operator can add it to `repos` in [grants.{name}].")));
        }
        Ok(settings)
    }

    fn permit<'a>(
        &'a self,
        caller: &'a Caller,
        token: &Token,
        head: &http::request::Parts,
    ) -> Result<Permit<'a>, Objection> {
        let whole = head.uri.path().strip_prefix('/').unwrap_or_default();
        let (name, path) = whole.find('/').map_or((whole, "/"), |slash| whole.split_at(slash));
        let (repo, grants) = match caller {
            Caller::Task(task) => (&task.repo, &task.access.grants),
            Caller::Check(terms) => (&terms.repo, &terms.grants),
        };
        let offered = self.grant_for(name, repo.as_str()).ok();
        let (name, settings) = grants.get(name).zip(offered).ok_or_else(|| {
            let hint = "A person can give it with --grant, if the gateway's settings declare it.";
            Objection("the task does not have that grant", hint.to_owned())
        })?;
        let limits = || {
            let paths: Vec<_> = settings.paths.iter().map(UrlPath::as_str).collect();
            let (methods, paths) = (settings.methods.join(", "), paths.join(", "));
            format!("It allows {methods} under {paths}. The operator sets that in [grants.{name}].")
        };
        let path = UrlPath::parse(path)
            .filter(|path| settings.permits(head.method.as_str(), path))
            .ok_or_else(|| Objection("the grant does not allow that method and path", limits()))?;
        let query = headers::query_for_service(head.uri.query().unwrap_or_default(), token)
            .ok_or_else(|| Objection("its query names another method", limits()))?;
        if headers::is_for_a_page(&head.headers) {
            let hint = "Call it from a program.".to_owned();
            return Err(Objection("a browser may not show or run a grant's reply", hint));
        }
        Ok(Permit { name, settings, path, query })
    }

    async fn client_for(&self, name: &str, settings: &GrantSettings) -> Result<Client> {
        let mut clients = self.0.grant_clients.0.lock().await;
        if let Some(client) = clients.get(name) {
            return Ok(client.clone());
        }
        let client = http_client::for_model(&self.0.git, &settings.url).await?;
        clients.insert(name.to_owned(), client.clone());
        Ok(client)
    }

    /// Completes, with the reason, once calls for the task may not go on.
    async fn ending_of(self, id: TaskId) -> Error {
        let mut listener = self.0.store.listen(id);
        loop {
            let look = async {
                let task = self.0.store.read().await?.task(id).await?;
                ensure_active(&task).map(|()| task.expires_at)
            };
            let expires_at = match look.await {
                Ok(expires_at) => expires_at,
                Err(why) => return why,
            };
            tokio::select! {
                () = listener.touched() => {}
                () = sleep(expires_at.since(Timestamp::now())) => {}
                () = self.0.dismissing.cancelled() => {
                    return Error::new(ErrorKind::Forge, "the gateway is stopping");
                }
            }
        }
    }
}

/// It ends in an error and not quietly, so that half a reply never passes for a whole one.
fn relayed(
    reply: reqwest::Response,
    filter: EchoFilter,
    ending: impl Future<Output = Error> + Send + Unpin + 'static,
) -> GrantBody {
    let chunks = stream::try_unfold(Some((reply, filter, ending)), |state| async {
        let Some((mut reply, mut filter, mut ending)) = state else { return Ok(None) };
        let chunk = tokio::select! {
            biased;
            why = &mut ending => return Err(io::Error::other(why)),
            chunk = reply.chunk() => chunk.map_err(io::Error::other)?,
        };
        Ok(Some(match chunk {
            Some(chunk) => (filter.pass(&chunk).into(), Some((reply, filter, ending))),
            None => (filter.finish().into(), None),
        }))
    });
    chunks.boxed()
}

fn unreachable(name: &str, cause: reqwest::Error) -> Error {
    let cause = safe_line(&causes(&cause.without_url()));
    Error::new(ErrorKind::Forge, format!("the service behind {name} cannot be reached: {cause}"))
        .with_hint(format!("Try again. If it lasts, a person should check [grants.{name}]."))
}
