//! `surehand mcp`: the catalogue as tools of the Model Context Protocol.

mod http;
mod running;
mod seat;
mod server;
mod toolset;

use std::sync::Arc;

use clap::Args;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use seat::Seat;
use server::Server;
use surehand::Session;
use tokio::io::{self, AsyncRead, AsyncWrite};
use toolset::Toolset;

use crate::Result;
use crate::daemon::{Options, Sessions};
use crate::signals::stop_signal;

#[derive(Args)]
pub(crate) struct Flags {
    /// More tools, with commas between: groups, single operations, or all. eval must be named by itself
    #[arg(long, value_name = "NAMES", value_delimiter = ',', long_help = toolset::help())]
    tools: Vec<String>,
    /// Serve Streamable HTTP at this port of 127.0.0.1, and not standard input and output; 0 takes any port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    #[command(flatten)]
    options: Options,
}

impl Flags {
    pub async fn serve(self, sessions: &Sessions) -> Result {
        let toolset = Arc::new(Toolset::with(&self.tools)?);
        match (self.http, &sessions.chosen) {
            (Some(_), Some(_)) => Err("--http gives each client a browser of its own, so it takes no --session".into()),
            (Some(port), None) => http::serve(port, toolset, &self.options).await,
            (None, Some(_)) => {
                let mut daemon = sessions.join(self.options, self.tools).await?;
                let (mut input, mut output) = (io::stdin(), io::stdout());
                tokio::select! {
                    _ = io::copy(&mut input, &mut daemon.writer) => Ok(()),
                    _ = io::copy(&mut daemon.reader, &mut output) => Err("the shared session has ended".into()),
                }
            }
            (None, None) => {
                let seat = Arc::new(Seat::own(self.options.config()?));
                let served = tokio::select! {
                    served = converse(&seat, toolset, io::stdin(), io::stdout()) => served,
                    stopped = stop_signal() => stopped.map_err(Into::into),
                };
                seat.leave().await;
                served
            }
        }
    }
}

/// Serves one client in tabs of its own, which close when it leaves.
pub(crate) async fn serve_guest(
    session: &Session,
    tools: Vec<String>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result {
    let seat = Arc::new(Seat::guest_of(session));
    let served = converse(&seat, Arc::new(Toolset::with(&tools)?.for_sharing()?), input, output).await;
    seat.leave().await;
    served
}

async fn converse(
    seat: &Arc<Seat>,
    toolset: Arc<Toolset>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result {
    match (Server { toolset, seat: Arc::clone(seat), by_path: None }).serve((input, output)).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        // A client may only ask what the server is, and leave.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
