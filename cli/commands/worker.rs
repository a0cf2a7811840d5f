//! `holdbay worker`

use std::net::Ipv4Addr;
use std::num::NonZero;
use std::path::PathBuf;

use holdbay_config::Config;
use holdbay_gateway::{DataDir, Gateway, NodeKind};
use holdbay_sandbox::Host;
use tokio::net::TcpListener;

use super::serve::{GRACE, run_node, start_logging, stop_signal};
use crate::context::Context;
use crate::error::Result;

/// Do reviews and checks for the servers of an installation on PostgreSQL
///
/// It needs their data folder, their database and their settings. Logs go to standard error, as
/// JSON with --json, and `HOLDBAY_LOG` sets their level.
#[derive(clap::Args)]
pub(crate) struct Worker {
    /// A settings file [default: holdbay.toml in the data folder, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How many checks this worker runs in sandboxes at a time [default: as the settings say]
    #[arg(long, value_name = "N")]
    checks_at_once: Option<NonZero<u16>>,
}

impl Worker {
    pub(super) fn run(self, context: &Context) -> Result {
        let file = crate::settings::file(self.config, context);
        let mut config = crate::settings::load(file.as_deref())?;
        config.server.checks_at_once = self.checks_at_once.unwrap_or(config.server.checks_at_once);
        let host = crate::host::describe(context, file.as_deref(), &config)?;
        start_logging(context.wants_json, "info");
        run_node(work(context, context.data()?, config, host))
    }
}

async fn work(context: &Context, data: DataDir, config: Config, host: Host) -> Result<()> {
    let told_to_stop = stop_signal()?;
    let gateway = Gateway::open(data.clone(), config, host, NodeKind::Worker).await?;
    // A check reaches its grants through the node that runs it, which alone knows its token.
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    gateway.announce(&format!("http://{}", listener.local_addr()?))?;
    tokio::spawn(holdbay_web::serve_grants(listener, gateway.clone()));

    let folder = data.path().to_string_lossy();
    tracing::info!(data = %folder, "working");
    crate::output::print(&if context.wants_json {
        serde_json::json!({ "data": folder }).to_string()
    } else {
        format!("Holdbay is taking reviews and checks for {folder}.")
    })?;
    told_to_stop.await;

    tracing::info!("stopping");
    gateway.stop(GRACE).await;
    Ok(())
}
