//! `holdbay worker`

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;

use holdbay_config::{Config, ServerSettings};
use holdbay_gateway::{DataDir, Gateway, NodeKind};
use holdbay_sandbox::Host;

use super::serve::{GRACE, run_node, stop_signal};
use crate::context::Context;
use crate::error::Result;
use crate::listening::{Listening, local_url};
use crate::logging::{is_collected, with_log};

/// Do reviews and checks for the servers of an installation on PostgreSQL
///
/// It needs their data folder, their database and their settings. Logs go to standard error, as
/// JSON with --json or `HOLDBAY_LOG_FORMAT=json`, and `HOLDBAY_LOG` sets their level.
#[derive(clap::Args)]
pub(crate) struct Worker {
    /// Where to answer /healthz, /readyz and /metrics, in the clear. Port 0 takes a free one
    #[arg(long, value_name = "ADDR", value_parser = ServerSettings::parse_listen)]
    #[arg(default_value = "127.0.0.1:0")]
    listen: SocketAddr,
    /// Let that address be beyond loopback, though tokens then cross the network unencrypted
    #[arg(long)]
    allow_cleartext: bool,
    /// A settings file [default: holdbay.toml in the data folder, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How many checks this worker runs in sandboxes at a time [default: as the settings say]
    #[arg(long, value_name = "N")]
    checks_at_once: Option<NonZero<u16>>,
}

impl Worker {
    pub(super) fn run(self, context: &Context) -> Result {
        with_log(context, "info", || self.start(context))
    }

    fn start(self, context: &Context) -> Result {
        let file = crate::settings::file(self.config, context);
        let mut config = crate::settings::load(file.as_deref())?;
        config.server.checks_at_once = self.checks_at_once.unwrap_or(config.server.checks_at_once);
        config.server.allow_cleartext |= self.allow_cleartext;
        let listening = Listening::in_the_clear(self.listen, &config.server)?;
        let host = crate::host::describe(context, file.as_deref(), &config)?;
        run_node(work(context, context.data()?, config, host, listening))
    }
}

async fn work(
    context: &Context,
    data: DataDir,
    config: Config,
    host: Host,
    listening: Listening,
) -> Result<()> {
    let told_to_stop = stop_signal()?;
    let gateway = Gateway::open(data.clone(), config, host, NodeKind::Worker).await?;
    let server = listening.bind()?;
    let url = local_url(&server);
    // A check reaches its grants through the node that runs it, which alone knows its token.
    gateway.announce(&url)?;
    tokio::spawn(server.serve_as_worker(gateway.clone()));

    let folder = data.path().to_string_lossy();
    tracing::info!(url, data = %folder, "working");
    if !is_collected(context) {
        crate::output::print(&if context.wants_json {
            serde_json::json!({ "url": url, "data": folder }).to_string()
        } else {
            format!("Holdbay is taking reviews and checks for {folder}. Metrics: {url}/metrics")
        })?;
    }
    told_to_stop.await;

    tracing::info!("stopping");
    gateway.announce_stop();
    gateway.stop(GRACE).await;
    Ok(())
}
