//! The process that holds one session.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use interprocess::local_socket::tokio::prelude::*;
use serde_json::Value;
use surehand::embed::command::{has_browser, host_view, open_private, start, with_progress};
use surehand::ops::ViewUrl;
use surehand::{Operation, Outcome, Session};
use tokio::io::AsyncBufReadExt;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::record::{Record, SessionName};
use super::wire::{self, Connection, Greeting, READY, Request, Socket, VERSION};
use crate::exit::{Result, cannot_run};
use crate::mcp;
use crate::outcomes::started;
use crate::session_flags::{SessionOptions, policy_of};
use crate::signals::stop_signal;
use crate::terminal::print;

struct Daemon {
    name: SessionName,
    session: Session,
    greeting: Greeting,
    mcp_clients: AtomicUsize,
    /// Whether a command has used it, and so may come back.
    is_used_by_command: AtomicBool,
}

/// What a finished connection means for the daemon.
enum Served {
    /// A status check, which does not reset the idle timer.
    GreetingOnly,
    Used,
    /// The daemon must end, for this reason. The connection stays open until then, which tells the client when.
    End(&'static str, Option<Connection>),
}

/// Its options come on standard input, since any process can read a command line.
pub(super) async fn serve(name: SessionName) -> Result {
    // It must outlive the terminal, and the process group, of the command that started it.
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    let options: SessionOptions = serde_json::from_reader(io::stdin())?;
    let (config, pid, idle_timeout) = (options.config()?, std::process::id(), options.idle_timeout());
    let policy = policy_of(config.clone())?;
    let socket = Socket::new().map_err(|error| format!("no socket could be made in the temporary folder: {error}"))?;
    Record::new(socket.path.clone(), options.is_given(), policy.clone()).write(&name)?;
    let liveness_lock = open_private(&name.liveness_lock()?)?;
    liveness_lock.lock()?;
    let folder = std::env::current_dir()?;
    let greeting = Greeting { version: VERSION.into(), pid, folder, options, policy, ..Greeting::default() };
    let (session, mcp_clients, is_used_by_command) =
        (Session::new(config), AtomicUsize::new(0), AtomicBool::new(false));
    host_view(&session, name.to_string())?;
    let daemon = Arc::new(Daemon { name, session, greeting, mcp_clients, is_used_by_command });
    log(format_args!("surehand {VERSION} has started as process {pid}"));
    print(READY)?;

    let (mut connections, mut last_use, mut stop) = (JoinSet::new(), Instant::now(), std::pin::pin!(stop_signal()));
    let (why, _last_client) = loop {
        tokio::select! {
            biased;
            _ = &mut stop => break ("a signal came", None),
            Some(ended) = connections.join_next() => match ended {
                Ok(Ok(Served::GreetingOnly)) => {}
                Ok(Ok(Served::End(why, client))) => break (why, client),
                _ => last_use = Instant::now(),
            },
            stream = socket.listener.accept() => match stream {
                Ok(stream) => drop(connections.spawn(Arc::clone(&daemon).serve_connection(stream.into()))),
                Err(_) => drop(connections.join_next().await),
            },
            () = sleep_until(last_use + idle_timeout), if connections.is_empty() => break ("it was idle", None),
        }
    };
    drop((liveness_lock, socket));
    daemon.session.close().await;
    log(format_args!("it has ended, as {why}"));
    Ok(())
}

impl Daemon {
    async fn serve_connection(self: Arc<Self>, mut connection: Connection) -> Result<Served> {
        let (has_browser, mcp_clients) = (has_browser(&self.session), self.mcp_clients.load(Relaxed));
        connection.send(&Greeting { has_browser, mcp_clients, ..self.greeting.clone() }).await?;
        let outcome = match connection.receive().await? {
            None => return Ok(Served::GreetingOnly),
            Some(Request::Stop) => return Ok(self.end("it was told to", Some(connection))),
            Some(Request::Mcp(tools)) => return self.serve_mcp_client(tools, connection).await,
            // Looking at a session does not keep it alive after its MCP clients.
            Some(Request::Call(request)) if request["op"] == ViewUrl::NAME => {
                connection.send(&self.session.request(request).await).await?;
                return Ok(Served::Used);
            }
            Some(Request::Call(request)) => call(&self.session, request, &mut connection.reader).await,
            Some(Request::Follow(request)) => self.follow(request, &mut connection).await,
            Some(Request::Start) => {
                let (began, reason) = (Instant::now().into_std(), format!("the session {} is open", self.name));
                start(&self.session).await.map_or_else(Outcome::not_done, |remarks| started(reason, began, remarks))
            }
        };
        self.is_used_by_command.store(true, Relaxed);
        connection.send(&outcome).await?;
        // The next command then starts a new daemon, which sees whatever the user has fixed.
        Ok(if cannot_run(&outcome) { Served::End("its browser cannot start", Some(connection)) } else { Served::Used })
    }

    async fn follow(&self, request: Value, Connection { reader, writer }: &mut Connection) -> Outcome {
        let (sender, mut progress) = mpsc::unbounded_channel();
        let session = with_progress(&self.session, move |message| drop(sender.send(message.to_owned())));
        // The channel closes when that session is dropped.
        let pass_on = async {
            while let Some(message) = progress.recv().await {
                let _ = wire::send(writer, &message).await;
            }
        };
        tokio::join!(async move { call(&session, request, reader).await }, pass_on).0
    }

    async fn serve_mcp_client(&self, tools: Vec<String>, connection: Connection) -> Result<Served> {
        self.mcp_clients.fetch_add(1, Relaxed);
        log("an MCP client has come");
        let served = mcp::serve_shared(&self.session, tools, connection.reader, connection.writer).await;
        log(served
            .map_or_else(|error| format!("an MCP client has failed: {error}"), |()| "an MCP client has left".into()));
        let is_unused = self.mcp_clients.fetch_sub(1, Relaxed) == 1 && !self.is_used_by_command.load(Relaxed);
        Ok(if is_unused { self.end("its last client has left", None) } else { Served::Used })
    }

    /// While it still listens, no other daemon can have written the record.
    fn end(&self, why: &'static str, client: Option<Connection>) -> Served {
        Record::remove(&self.name);
        Served::End(why, client)
    }
}

async fn call(session: &Session, request: Value, client: &mut (impl AsyncBufReadExt + Unpin)) -> Outcome {
    let name = request["op"].clone();
    let outcome = session.request_until(request, async { drop(client.fill_buf().await) }).await;
    log(format_args!("{name} {} in {} ms", outcome.verify.verdict, outcome.verify.elapsed_ms));
    outcome
}

/// Nothing that a page or a caller wrote goes into the log.
fn log(line: impl Display) {
    let line = format!("{} {line}\n", humantime::format_rfc3339_seconds(SystemTime::now()));
    let _ = io::stderr().write_all(line.as_bytes());
}
