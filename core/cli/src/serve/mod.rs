//! `surehand serve`: goals over HTTP.

mod openapi;
mod queue;
mod routes;

use std::sync::Arc;

use clap::{Args, value_parser};
use queue::Queue;
use surehand::Config;
use surehand::embed::command::check_models;

use crate::exit::Result;
use crate::loopback::LoopbackServer;
use crate::session_flags::{SessionFlags, names_browser};
use crate::shared_view;
use crate::signals::stop_signal;

#[derive(Args)]
pub(crate) struct Flags {
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 8932)]
    port: u16,
    /// How many goals run at once, each in a browser of its own
    #[arg(long, value_name = "COUNT", default_value_t = 1, value_parser = value_parser!(u16).range(1..=64))]
    workers: u16,
    /// How many more goals may wait in the queue
    #[arg(long, value_name = "COUNT", default_value_t = 16, value_parser = value_parser!(u16).range(..=1000))]
    queue: u16,
    #[command(flatten)]
    session: SessionFlags,
}

impl Flags {
    pub async fn serve(self) -> Result {
        let config = Config::try_from(self.session)?;
        check_models(config.clone())?;
        let shares_logins = names_browser(config.clone())?;
        if shares_logins && self.workers > 1 {
            return Err("a profile or an attached browser takes one goal at a time, so --workers must be 1".into());
        }
        let listener = LoopbackServer::open(self.port, "serve_token").await?;
        listener.announce("/goal")?;
        if shares_logins {
            eprintln!("All goals share the cookies of the profile or browser that is named.");
        }
        let _view = shared_view::serve_if_wanted(&config, "goal")?;
        let queue = Arc::new(Queue::new(config, self.workers.into(), self.queue.into()));
        let served = tokio::select! {
            served = listener.serve(routes::of(Arc::clone(&queue))) => served,
            stopped = stop_signal() => stopped.map_err(Into::into),
        };
        queue.close().await;
        served
    }
}
