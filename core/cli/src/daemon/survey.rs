//! How the sessions' daemons are.

use std::fmt;

use serde::Serialize;

use super::client::find;
use super::record::{self, SessionName};
use super::wire::{Greeting, VERSION};
use crate::Result;

/// How a session's daemon is.
#[derive(Default, Serialize)]
pub(crate) struct Standing {
    pub name: SessionName,
    pid: Option<u32>,
    version: Option<String>,
    has_browser: bool,
    mcp_clients: usize,
    read_only: bool,
    /// With its remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// Of each session that has not ended.
pub(crate) async fn survey() -> Result<Vec<Standing>> {
    let mut all = Vec::new();
    for name in record::names()? {
        all.push(match find(&name).await {
            Ok(None) => continue,
            Ok(Some((_, Greeting { pid, version, has_browser, mcp_clients, policy, .. }))) => Standing {
                problem: (version != VERSION)
                    .then(|| format!("this is {VERSION}: `surehand daemon restart -s {name}`")),
                read_only: policy.read_only == Some(true),
                pid: Some(pid),
                version: Some(version),
                name,
                has_browser,
                mcp_clients,
            },
            Err(error) => Standing { name, problem: Some(error.to_string()), ..Standing::default() },
        });
    }
    Ok(all)
}

impl Standing {
    pub fn is_running(&self) -> bool {
        self.pid.is_some()
    }
}

impl fmt::Display for Standing {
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
