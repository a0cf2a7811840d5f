//! `holdbay serve`

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use holdbay_config::{Config, DatabaseSettings, ServerSettings};
use holdbay_gateway::{DataDir, Gateway, NodeKind};
use holdbay_sandbox::Host;
use holdbay_web::api::v1::SignInLink;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;
use tracing_subscriber::EnvFilter;

use crate::context::{Context, variable};
use crate::demo::Demo;
use crate::error::{CliError, Result, Status};
use crate::output::{self, STRONG};

/// How long requests, and then jobs, may take to finish once the server is told to stop.
pub(super) const GRACE: Duration = Duration::from_secs(4);

/// Run the gateway
///
/// It needs no configuration. Logs go to standard error, as JSON with --json, and `HOLDBAY_LOG`
/// sets their level.
#[derive(clap::Args)]
pub(crate) struct Serve {
    /// The address to listen on. Port 0 takes a free one [default: 127.0.0.1:7700]
    #[arg(long, value_name = "ADDR", value_parser = ServerSettings::parse_listen)]
    listen: Option<SocketAddr>,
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
        let demo = self.demo.then(|| Demo::prepare(context)).transpose()?;
        let data = demo.as_ref().map_or_else(|| context.data(), |demo| Ok(demo.data().clone()))?;
        let file = self.config.or_else(|| Some(data.config_file()).filter(|file| file.exists()));
        let mut config = crate::settings::load(file.as_deref())?;
        config.server.listen = self.listen.unwrap_or(config.server.listen);
        let mut host = crate::host::describe(context, file.as_deref(), &config)?;
        // A demo has a data folder of its own.
        host.private.push(data.path().to_owned());
        if self.demo {
            // And a database of its own.
            config.database = DatabaseSettings::default();
            host.environment.remove(std::ffi::OsStr::new(DatabaseSettings::URL_VARIABLE));
        }
        start_logging(context.wants_json, if self.demo { "warn" } else { "info" });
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
    let address = config.server.listen;
    let gateway = Gateway::open(data.clone(), config, host, kind).await?;
    let listener = listen(address).await?;
    let url = local_url(listener.local_addr()?);
    gateway.announce(&url)?;
    let (stop, stopped) = oneshot::channel::<()>();
    let server =
        tokio::spawn(holdbay_web::serve(listener, gateway.clone(), async { drop(stopped.await) }));

    let greet = async {
        if let Some(demo) = demo {
            let (url, is_told) = (url.clone(), !context.wants_json);
            let play = tokio::task::spawn_blocking(move || demo.play(&url, is_told));
            play.await.map_err(io::Error::from)??;
        }
        print_sign_in_link(context, &gateway, &data, &url).await?;
        std::future::pending().await
    };
    let outcome = tokio::select! {
        () = told_to_stop => Ok(()),
        failed = greet => failed,
    };

    tracing::info!("stopping");
    drop(stop);
    tokio::time::timeout(GRACE, server).await.ok();
    gateway.stop(GRACE).await;
    outcome
}

async fn listen(address: SocketAddr) -> Result<TcpListener> {
    if !address.ip().is_loopback() {
        output::warn(&format!(
            "listening on {address} in the clear: whoever can read that network can read tokens"
        ));
    }
    TcpListener::bind(address).await.map_err(|cause| {
        CliError::cannot_run(
            format!("cannot listen on {address}: {cause}"),
            "Choose another address with --listen, such as 127.0.0.1:7701.",
        )
    })
}

fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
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
    tracing::info!(url, data = %data.path().display(), "serving");
    output::print(&if context.wants_json {
        serde_json::json!({ "url": url, "sign_in_url": link, "data": data.path().to_string_lossy() }).to_string()
    } else {
        format!("Holdbay is at {url}. Sign in: {STRONG}{link}{STRONG:#}")
    })?;
    Ok(())
}

/// Listens from the moment that it is called, so that an early signal is not lost.
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

pub(super) fn start_logging(as_json: bool, default_level: &str) {
    let filter = EnvFilter::new(variable("HOLDBAY_LOG").as_deref().unwrap_or(default_level));
    // genai traces a server's whole reply, which may quote the key. rmcp logs each request, with
    // the agent's own words.
    let quieted = ["genai=warn", "rmcp=error"].into_iter().flat_map(str::parse);
    let filter = quieted.fold(filter, EnvFilter::add_directive);
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
    if as_json {
        logs.json().init();
    } else {
        logs.with_target(false)
            .with_ansi(io::stderr().is_terminal() && variable("NO_COLOR").is_none())
            .init();
    }
}
