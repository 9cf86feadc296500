//! The process that holds one session.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use interprocess::local_socket::tokio::prelude::*;
use serde_json::Value;
use surehand::embed::command::{has_browser, open_private, policy_of, reporting, start, started};
use surehand::{Outcome, Session};
use tokio::io::AsyncBufReadExt;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::record::{Record, SessionName};
use super::wire::{self, Ask, Connection, Greeting, Socket, VERSION};
use super::{Options, cannot_run};
use crate::signals::stop_signal;
use crate::terminal::print;
use crate::{Result, mcp};

/// What a daemon prints once it listens.
pub(super) const READY: &str = "ready";

struct Daemon {
    name: SessionName,
    session: Session,
    greeting: Greeting,
    mcp_clients: AtomicUsize,
    /// Whether a command has used it, and so may come back.
    has_host: AtomicBool,
}

/// What follows from a visit.
enum Sequel {
    /// It only looked, which keeps nothing alive.
    None,
    Used,
    /// The visitor hears of the end by its connection.
    End(&'static str, Option<Connection>),
}

/// Its options come on standard input, since any process can read a command line.
pub(super) async fn serve(name: SessionName) -> Result {
    // It must outlive the terminal, and the process group, of the command that started it.
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    let options: Options = serde_json::from_reader(io::stdin())?;
    let (config, pid, idle_timeout) = (options.config()?, std::process::id(), options.idle_timeout());
    let policy = policy_of(config.clone())?;
    let socket = Socket::new().map_err(|error| format!("no socket could be made in the temporary folder: {error}"))?;
    Record::new(socket.path.clone(), options.is_given(), policy.clone()).write(&name)?;
    let life = open_private(&name.life()?)?;
    life.lock()?;
    let folder = std::env::current_dir()?;
    let greeting = Greeting { version: VERSION.into(), pid, folder, options, policy, ..Greeting::default() };
    let (session, mcp_clients, has_host) = (Session::new(config), AtomicUsize::new(0), AtomicBool::new(false));
    let daemon = Arc::new(Daemon { name, session, greeting, mcp_clients, has_host });
    log(format_args!("surehand {VERSION} has started as process {pid}"));
    print(READY)?;

    let (mut visits, mut last_use, mut told_to_stop) = (JoinSet::new(), Instant::now(), std::pin::pin!(stop_signal()));
    let (why, _last_visitor) = loop {
        tokio::select! {
            biased;
            _ = &mut told_to_stop => break ("a signal came", None),
            Some(ended) = visits.join_next() => match ended {
                Ok(Ok(Sequel::None)) => {}
                Ok(Ok(Sequel::End(why, visitor))) => break (why, visitor),
                _ => last_use = Instant::now(),
            },
            stream = socket.listener.accept() => match stream {
                Ok(stream) => drop(visits.spawn(Arc::clone(&daemon).host(stream.into()))),
                Err(_) => drop(visits.join_next().await),
            },
            () = sleep_until(last_use + idle_timeout), if visits.is_empty() => break ("it was idle", None),
        }
    };
    drop((life, socket));
    daemon.session.close().await;
    log(format_args!("it has ended, as {why}"));
    Ok(())
}

impl Daemon {
    async fn host(self: Arc<Self>, mut connection: Connection) -> Result<Sequel> {
        let (has_browser, mcp_clients) = (has_browser(&self.session), self.mcp_clients.load(Relaxed));
        connection.send(&Greeting { has_browser, mcp_clients, ..self.greeting.clone() }).await?;
        let outcome = match connection.receive().await? {
            None => return Ok(Sequel::None),
            Some(Ask::Stop) => return Ok(self.end("it was told to", Some(connection))),
            Some(Ask::Mcp(tools)) => return self.host_mcp_client(tools, connection).await,
            Some(Ask::Call(request)) => call(&self.session, request, &mut connection.reader).await,
            Some(Ask::Follow(request)) => self.follow(request, &mut connection).await,
            Some(Ask::Start) => {
                let (began, reason) = (Instant::now().into_std(), format!("the session {} is open", self.name));
                start(&self.session).await.map_or_else(Outcome::not_done, |remarks| started(reason, began, remarks))
            }
        };
        self.has_host.store(true, Relaxed);
        connection.send(&outcome).await?;
        // The next command then starts afresh, with whatever the user has mended.
        Ok(if cannot_run(&outcome) { Sequel::End("its browser cannot start", Some(connection)) } else { Sequel::Used })
    }

    async fn follow(&self, request: Value, Connection { reader, writer }: &mut Connection) -> Outcome {
        let (teller, mut told) = mpsc::unbounded_channel();
        let session = reporting(&self.session, move |news| drop(teller.send(news.to_owned())));
        // The news ends as that session is dropped.
        let pass_on = async {
            while let Some(news) = told.recv().await {
                let _ = wire::send(writer, &news).await;
            }
        };
        tokio::join!(async move { call(&session, request, reader).await }, pass_on).0
    }

    async fn host_mcp_client(&self, tools: Vec<String>, connection: Connection) -> Result<Sequel> {
        self.mcp_clients.fetch_add(1, Relaxed);
        log("an MCP client has come");
        let served = mcp::serve_guest(&self.session, tools, connection.reader, connection.writer).await;
        log(served
            .map_or_else(|error| format!("an MCP client has failed: {error}"), |()| "an MCP client has left".into()));
        let is_deserted = self.mcp_clients.fetch_sub(1, Relaxed) == 1 && !self.has_host.load(Relaxed);
        Ok(if is_deserted { self.end("its last client has left", None) } else { Sequel::Used })
    }

    /// While it still listens, no other daemon can have written the record.
    fn end(&self, why: &'static str, visitor: Option<Connection>) -> Sequel {
        Record::remove(&self.name);
        Sequel::End(why, visitor)
    }
}

async fn call(session: &Session, request: Value, visitor: &mut (impl AsyncBufReadExt + Unpin)) -> Outcome {
    let name = request["op"].clone();
    let outcome = session.request_until(request, async { drop(visitor.fill_buf().await) }).await;
    log(format_args!("{name} {} in {} ms", outcome.verify.verdict, outcome.verify.elapsed_ms));
    outcome
}

/// Nothing that a page or a caller wrote goes into the log.
fn log(line: impl Display) {
    let line = format!("{} {line}\n", humantime::format_rfc3339_seconds(SystemTime::now()));
    let _ = io::stderr().write_all(line.as_bytes());
}
