//! `surehand record`: a person does a job in a window, and it is saved as a procedure.

use std::future::pending;

use clap::Args;
use serde_json::{Value, json};
use surehand::ops::Goto;
use surehand::procedure::{RecordStart, RecordStop};
use surehand::{Config, Event, Events, Operation, Session};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};

use crate::exit::{Exit, Result};
use crate::output::Output;
use crate::session_flags::SessionFlags;
use crate::shared_view;
use crate::signals::stop_signal;

#[derive(Args)]
pub(crate) struct Flags {
    /// The name to save the procedure under
    name: String,
    /// The page to start on
    url: String,
    /// What the procedure does; procedure_search searches this
    #[arg(long)]
    description: Option<String>,
    #[command(flatten, next_help_heading = "The browser")]
    session: SessionFlags,
}

impl Flags {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let mut config = Config::try_from(self.session)?;
        config.headless.get_or_insert(false);
        let _view = shared_view::serve_if_wanted(&config, "record")?;
        let session = Session::new(config);
        let start = json!({ "op": RecordStart::NAME, "name": self.name, "watch": true });
        let stop = json!({ "op": RecordStop::NAME, "description": self.description });
        let exit = record(&session, [start, json!({ "op": Goto::NAME, "url": self.url })], stop, output).await;
        session.close().await;
        exit
    }
}

async fn record(session: &Session, opening: [Value; 2], stop: Value, output: Output) -> Result<Exit> {
    for request in opening {
        let outcome = session.request(request.clone()).await;
        if !outcome.ok {
            return output.print_outcome(request["op"].as_str().unwrap_or_default(), outcome);
        }
    }
    let events = session.events();
    eprintln!("Do the job in the window. Then close it, or press Enter here.");
    tokio::select! {
        () = tell_steps(events) => {}
        () = enter() => {}
        signal = stop_signal() => signal?,
    }
    output.print_outcome(RecordStop::NAME, session.request(stop).await)
}

/// Prints each step's verdict, until the window has closed.
async fn tell_steps(mut events: Events) {
    let mut tabs = 1;
    while tabs > 0 {
        match events.next().await {
            Some(Event::Call(call)) => eprintln!("{}: {}: {}", call.op, call.verify.verdict, call.verify.reason),
            Some(Event::TabOpened(_)) => tabs += 1,
            Some(Event::TabClosed(_)) => tabs -= 1,
            Some(Event::Crash(_)) | None => return,
            Some(_) => {}
        }
    }
}

/// With no input to read, it never comes.
async fn enter() {
    if !matches!(BufReader::new(stdin()).lines().next_line().await, Ok(Some(_))) {
        pending().await
    }
}
