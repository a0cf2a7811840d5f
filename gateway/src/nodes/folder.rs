//! Each node's own folder, `nodes/ID`: what it says of itself, and its work in progress.
//!
//! A node locks its folder for as long as its process lives, with or without the database.

use std::fs;
use std::time::Duration;

use holdbay_config::Config;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::NodeKind;
use crate::data_dir::ignore_missing;
use crate::store::NodeId;
use crate::{DataDir, Gateway, Result, blocking};

const SWEEP_EVERY: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeRecord {
    pub kind: NodeKind,
    pub host: String,
    pub version: String,
    /// A digest of the settings that shape a verdict, in which all nodes should agree.
    pub settings: String,
    pub public_url: Option<String>,
    /// Good only on `host`.
    local_url: String,
}

impl NodeRecord {
    pub(super) fn new(kind: NodeKind, local_url: &str, config: &Config) -> Result<Self> {
        // No repo has the empty name, so that stands for all without settings of their own.
        let verdicts = config.named_repos().chain([""]).map(|repo| {
            let reviewers = config.reviewers_for(repo).into_values().collect::<Vec<_>>();
            let model = config.model_for(repo).map(|model| model.name);
            (repo, config.review_for(repo), config.tests_for(repo), reviewers, model)
        });
        let settings = Sha256::digest(serde_json::to_vec(&verdicts.collect::<Vec<_>>())?);
        Ok(Self {
            kind,
            host: host_name(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            settings: hex::encode(&settings[..8]),
            public_url: config.server.public_url.clone(),
            local_url: local_url.to_owned(),
        })
    }
}

impl DataDir {
    /// The nodes that run now. There are none on SQLite.
    pub fn nodes(&self) -> Vec<NodeRecord> {
        let running = self.node_folders().into_iter().filter(|(_, folder)| folder.is_claimed());
        let records = running.filter_map(|(_, folder)| fs::read(folder.node_file()).ok());
        records.filter_map(|text| serde_json::from_slice(&text).ok()).collect()
    }

    /// A server on this machine, or else the address of them all. Another machine's own address
    /// is of no use: here, anyone could be listening at it.
    pub(crate) fn node_url(&self) -> Option<String> {
        let (nodes, here) = (self.nodes(), host_name());
        let mut servers = nodes.into_iter().filter(|node| node.kind.serves());
        let near = servers.clone().find(|node| node.host == here).map(|node| node.local_url);
        near.or_else(|| servers.find_map(|node| node.public_url))
    }

    fn node_folders(&self) -> Vec<(NodeId, Self)> {
        let entries = fs::read_dir(self.nodes_folder()).into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.map(|id| (id, self.of_node(id))).collect()
    }
}

impl Gateway {
    pub(crate) async fn keep_sweeping_after_nodes(self) {
        loop {
            for (node, folder) in self.0.data.node_folders() {
                if let Err(error) = self.sweep_if_gone(node, folder).await {
                    tracing::warn!(%node, %error, "cannot sweep after a node that is gone");
                }
            }
            tokio::time::sleep(SWEEP_EVERY).await;
        }
    }

    /// Both must say so: a node may have lost only the database, or its machine only the mount.
    async fn sweep_if_gone(&self, node: NodeId, folder: DataDir) -> Result<()> {
        if !self.0.store.read().await?.is_gone(node).await? || folder.is_claimed() {
            return Ok(());
        }
        for bench in fs::read_dir(folder.benches()).into_iter().flatten().flatten() {
            self.remove_bench_folder(bench.path()).await;
        }
        blocking(move || Ok(ignore_missing(fs::remove_dir_all(folder.own_folder()))?)).await
    }
}

fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
