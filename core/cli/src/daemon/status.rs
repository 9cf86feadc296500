//! The status of each session's daemon.

use std::fmt;

use serde::Serialize;

use super::client::find;
use super::record::{self, SessionName};
use super::wire::{Greeting, VERSION};
use crate::exit::Result;

#[derive(Default, Serialize)]
pub(crate) struct DaemonStatus {
    pub name: SessionName,
    pid: Option<u32>,
    version: Option<String>,
    has_browser: bool,
    mcp_clients: usize,
    read_only: bool,
    /// What is wrong, and how to fix it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// Sessions that have ended are left out.
pub(crate) async fn statuses() -> Result<Vec<DaemonStatus>> {
    let mut all = Vec::new();
    for name in record::names()? {
        all.push(match find(&name).await {
            Ok(None) => continue,
            Ok(Some((_, Greeting { pid, version, has_browser, mcp_clients, policy, .. }))) => DaemonStatus {
                problem: (version != VERSION)
                    .then(|| format!("this is {VERSION}: `surehand daemon restart -s {name}`")),
                read_only: policy.read_only == Some(true),
                pid: Some(pid),
                version: Some(version),
                name,
                has_browser,
                mcp_clients,
            },
            Err(error) => DaemonStatus { name, problem: Some(error.to_string()), ..DaemonStatus::default() },
        });
    }
    Ok(all)
}

impl DaemonStatus {
    pub fn is_running(&self) -> bool {
        self.pid.is_some()
    }
}

impl fmt::Display for DaemonStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let facts = [
            self.pid.map(|pid| format!("process {pid}")),
            self.version.as_ref().map(|version| format!("surehand {version}")),
            (self.is_running() && !self.has_browser).then(|| "no browser yet".into()),
            self.read_only.then(|| "read-only".into()),
            (self.mcp_clients > 0).then(|| format!("MCP clients: {}", self.mcp_clients)),
            self.problem.clone(),
        ];
        write!(formatter, "{}: {}", self.name, facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
