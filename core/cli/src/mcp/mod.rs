//! `surehand mcp`: the catalogue as tools of the Model Context Protocol.

mod call;
mod client_session;
mod http;
mod server;
mod sessionless;
mod toolset;

use std::sync::Arc;

use clap::Args;
use client_session::ClientSession;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use server::Server;
use surehand::Session;
use tokio::io::{self, AsyncRead, AsyncWrite};
use toolset::Toolset;

use crate::exit::Result;
use crate::session_flags::SessionOptions;
use crate::shared_view;
use crate::signals::stop_signal;

#[derive(Args)]
pub(crate) struct Flags {
    /// Extra tools, comma-separated: groups, single operations, or all. eval is added only by its own name
    #[arg(long, value_name = "NAMES", value_delimiter = ',', long_help = toolset::help())]
    pub tools: Vec<String>,
    /// Serve Streamable HTTP on this port of 127.0.0.1 instead of stdio; 0 picks a free port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    #[command(flatten)]
    pub options: SessionOptions,
}

impl Flags {
    pub async fn serve(self) -> Result {
        let toolset = Arc::new(Toolset::with(&self.tools)?);
        let _view = shared_view::serve_if_wanted(&self.options.config()?, "mcp")?;
        if let Some(port) = self.http {
            return http::serve(port, toolset, &self.options).await;
        }
        let client = Arc::new(ClientSession::own(self.options.config()?));
        let served = tokio::select! {
            served = serve_client(&client, toolset, io::stdin(), io::stdout()) => served,
            stopped = stop_signal() => stopped.map_err(Into::into),
        };
        client.stop().await;
        served
    }

    /// Fails unless a daemon could serve these flags in a named session.
    pub fn check_shareable(&self) -> Result {
        toolset::offered(&self.tools)?;
        match self.http {
            Some(_) => Err("--http gives each client a browser of its own, so it takes no --session".into()),
            None => Ok(()),
        }
    }
}

/// Serves one client in tabs of its own, which close when it leaves.
pub(crate) async fn serve_shared(
    session: &Session,
    tools: Vec<String>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result {
    let client = Arc::new(ClientSession::shared_with(session));
    let served = serve_client(&client, Arc::new(Toolset::for_sharing(&tools)?), input, output).await;
    client.stop().await;
    served
}

async fn serve_client(
    client: &Arc<ClientSession>,
    toolset: Arc<Toolset>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result {
    match (Server { toolset, client: Arc::clone(client), by_path: None }).serve((input, output)).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        // A client may only ask what the server is, and leave.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
