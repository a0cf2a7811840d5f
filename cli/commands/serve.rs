//! `holdbay serve`

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use holdbay_config::{Config, DatabaseSettings, ServerSettings};
use holdbay_gateway::{DataDir, Gateway, NodeKind};
use holdbay_sandbox::Host;
use holdbay_web::api::v1::SignInLink;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::context::Context;
use crate::demo::Demo;
use crate::error::{Result, Status};
use crate::listening::{Listening, local_url};
use crate::logging::{is_collected, with_log};
use crate::output::{self, STRONG};

/// How long requests, and then jobs, may take to finish once the server is told to stop.
pub(super) const GRACE: Duration = Duration::from_secs(4);

/// Run the gateway
///
/// It needs no configuration. Logs go to standard error, as JSON with --json or
/// `HOLDBAY_LOG_FORMAT=json`, and `HOLDBAY_LOG` sets their level.
#[derive(clap::Args)]
pub(crate) struct Serve {
    /// The address to listen on. Port 0 takes a free one [default: 127.0.0.1:7700]
    #[arg(long, value_name = "ADDR", value_parser = ServerSettings::parse_listen)]
    listen: Option<SocketAddr>,
    /// Let that address be beyond loopback, though tokens then cross the network unencrypted
    #[arg(long)]
    allow_cleartext: bool,
    /// A settings file [default: holdbay.toml in the data folder, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Leave reviews and checks to `holdbay worker` and other servers. Needs PostgreSQL
    #[arg(long, conflicts_with = "demo")]
    no_reviews: bool,
    /// Make a throw-away forge, and have three scripted agents push to it through the gateway
    #[arg(long)]
    demo: bool,
}

impl Serve {
    pub(super) fn run(self, context: &Context) -> Result {
        with_log(context, if self.demo { "warn" } else { "info" }, || self.start(context))
    }

    fn start(self, context: &Context) -> Result {
        let demo = self.demo.then(|| Demo::prepare(context)).transpose()?;
        let data = demo.as_ref().map_or_else(|| context.data(), |demo| Ok(demo.data().clone()))?;
        let file = self.config.or_else(|| Some(data.config_file()).filter(|file| file.exists()));
        let mut config = crate::settings::load(file.as_deref())?;
        config.server.listen = self.listen.unwrap_or(config.server.listen);
        config.server.allow_cleartext |= self.allow_cleartext;
        let mut host = crate::host::describe(context, file.as_deref(), &config)?;
        // A demo has a data folder of its own.
        host.private.push(data.path().to_owned());
        if self.demo {
            // And a database of its own.
            config.database = DatabaseSettings::default();
            host.environment.remove(std::ffi::OsStr::new(DatabaseSettings::URL_VARIABLE));
        }
        let kind = if self.no_reviews { NodeKind::ServerWithoutReviews } else { NodeKind::Server };
        run_node(serve(context, data, config, host, kind, demo.clone()))
    }
}

/// Runs a server or a worker until it stops.
pub(super) fn run_node(node: impl Future<Output = Result<()>>) -> Result {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::memory::keep_returning_to_system();
    crate::open_files::make_room();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(node);
    // A review that is still running is a stored job, and need not be waited for.
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome.map(|()| Status::Done)
}

async fn serve(
    context: &Context,
    data: DataDir,
    config: Config,
    host: Host,
    kind: NodeKind,
    demo: Option<Demo>,
) -> Result<()> {
    let told_to_stop = stop_signal()?;
    let listening = Listening::plan(&config)?;
    let gateway = Gateway::open(data.clone(), config, host, kind).await?;
    let server = listening.bind()?;
    let url = local_url(&server);
    gateway.announce(&url)?;
    let stop = CancellationToken::new();
    let server = tokio::spawn(server.serve(gateway.clone(), stop.clone()));

    let is_greeted = demo.is_some() || !is_collected(context);
    let greet = async {
        if let Some(demo) = demo {
            let (url, is_told) = (url.clone(), !context.wants_json);
            let play = tokio::task::spawn_blocking(move || demo.play(&url, is_told));
            play.await.map_err(io::Error::from)??;
        }
        tracing::info!(url, data = %data.path().display(), "serving");
        if is_greeted {
            print_sign_in_link(context, &gateway, &data, &url).await?;
        }
        std::future::pending().await
    };
    let outcome = tokio::select! {
        () = told_to_stop => linger(&gateway).await,
        failed = greet => failed,
    };

    tracing::info!("stopping");
    stop.cancel();
    tokio::time::timeout(GRACE, server).await.ok();
    gateway.stop(GRACE).await;
    outcome
}

/// Gives a load balancer the time to see that this node is leaving. A second signal ends that.
async fn linger(gateway: &Gateway) -> Result<()> {
    let told_again = stop_signal()?;
    gateway.announce_stop();
    tokio::time::timeout(gateway.server_settings().stop_delay, told_again).await.ok();
    Ok(())
}

async fn print_sign_in_link(
    context: &Context,
    gateway: &Gateway,
    data: &DataDir,
    url: &str,
) -> Result<()> {
    let owner = gateway.member_with_token(&data.owner_token()?).await?;
    let origin = gateway.public_url().unwrap_or(url);
    let link = SignInLink::new(origin, &gateway.sign_in_link(&owner).await?).url;
    output::print(&if context.wants_json {
        serde_json::json!({ "url": url, "sign_in_url": link, "data": data.path().to_string_lossy() }).to_string()
    } else {
        format!("Holdbay is at {url}. Sign in: {STRONG}{link}{STRONG:#}")
    })?;
    Ok(())
}

/// Listens from the moment that it is called, so that an early signal is not lost.
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
