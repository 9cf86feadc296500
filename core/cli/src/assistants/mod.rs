//! MCP clients and coding assistants: registering the MCP server, installing rules, and launching a task.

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
