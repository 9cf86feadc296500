//! Coding agents and editors: telling them of the MCP server, teaching them to use it, and handing them a task.

mod clients;
mod files;
mod init;
mod launch;
mod registration;
mod rules;

pub(crate) use clients::Client;
pub(crate) use init::Init;
pub(crate) use launch::Launch;
pub(crate) use rules::InstallRules;
