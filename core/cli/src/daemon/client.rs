//! Finds a session's daemon, or starts it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::pin::pin;
use std::process::Stdio;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use serde_json::Value;
use surehand::embed::command::{lock, open_private, satisfies};
use surehand::{Config, Error, ErrorCode, Outcome};
use tokio::io::{self, AsyncWriteExt};
use tokio::time::timeout;

use super::record::{Record, SessionName};
use super::wire::{self, Connection, Greeting, READY, Request, Socket, VERSION};
use crate::catalogue;
use crate::exit::{Result, cannot_run};
use crate::outcomes::{unsettled, verified};
use crate::self_command::SelfCommand;
use crate::session_flags::{SessionOptions, policy_of};
use crate::terminal::print_progress;

const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
/// A daemon may end between its greeting and the next line.
const START_ATTEMPTS: usize = 3;

pub(crate) struct Sessions {
    pub self_command: SelfCommand,
    /// The session that the user named.
    pub chosen: Option<SessionName>,
}

/// What a connection is for.
enum Purpose<'a> {
    Call(&'a Value),
    /// If the session is running already, these options must equal its own or be empty.
    Start {
        options: &'a SessionOptions,
        folder: Option<&'a Path>,
    },
}

impl Purpose<'_> {
    fn options(&self) -> Option<&SessionOptions> {
        if let Self::Start { options, .. } = self { options.is_given().then_some(options) } else { None }
    }

    fn needs_page(&self) -> bool {
        matches!(self, Self::Call(request) if request["op"].as_str().is_some_and(catalogue::needs_page))
    }
}

impl Sessions {
    pub fn name(&self) -> SessionName {
        self.chosen.clone().unwrap_or_default()
    }

    /// Ctrl-C cancels it, and the answer then says whether any input had been sent.
    pub async fn call(&self, request: Value) -> Result<Outcome> {
        let connection = self.open(Purpose::Call(&request)).await?;
        self.ask(connection, Request::Call(request)).await
    }

    /// The same, with its progress shown.
    pub async fn follow(&self, request: Value) -> Result<Outcome> {
        let connection = self.open(Purpose::Call(&request)).await?;
        self.ask(connection, Request::Follow(request)).await
    }

    pub async fn start(&self, options: SessionOptions) -> Result<Outcome> {
        self.start_in(options, None).await
    }

    /// Starts its daemon if need be, and no browser.
    pub async fn open_with(&self, options: &SessionOptions) -> Result {
        self.open(Purpose::Start { options, folder: None }).await.map(drop)
    }

    async fn start_in(&self, options: SessionOptions, folder: Option<&Path>) -> Result<Outcome> {
        let connection = self.open(Purpose::Start { options: &options, folder }).await?;
        self.ask(connection, Request::Start).await
    }

    pub async fn stop(&self) -> Result<Outcome> {
        let (name, began) = (self.name(), Instant::now());
        let _lock = lock(&name.record()?)?;
        let Some((mut connection, _)) = find(&name).await? else {
            Record::read(&name)?.inspect(|record| Socket::remove_stale(&record.socket));
            Record::remove(&name);
            return Ok(verified(format!("the session {name} is not running"), began));
        };
        connection.send(&Request::Stop).await?;
        connection.receive::<Value>().await?;
        Ok(verified(format!("the session {name} is closed"), began))
    }

    pub(super) async fn restart(&self) -> Result<Outcome> {
        let Some((_, Greeting { options, folder, policy, .. })) = find(&self.name()).await? else {
            return Err(format!("the session {} is not running: `surehand start` opens it", self.name()).into());
        };
        if !satisfies(&policy_of(options.config()?)?, &policy) {
            let fault = "a rule of the session is no longer in config.toml or this environment";
            return Err(format!("{fault}: if that is meant, `surehand stop` and start anew").into());
        }
        self.stop().await?;
        self.start_in(options, Some(&*folder).filter(|folder| folder.is_dir())).await
    }

    /// Relays MCP between standard input and output and the session's daemon.
    pub async fn relay_mcp(&self, options: SessionOptions, tools: Vec<String>) -> Result {
        let mut daemon = self.open(Purpose::Start { options: &options, folder: None }).await?;
        daemon.send(&Request::Mcp(tools)).await?;
        let (mut input, mut output) = (io::stdin(), io::stdout());
        tokio::select! {
            _ = io::copy(&mut input, &mut daemon.writer) => Ok(()),
            _ = io::copy(&mut daemon.reader, &mut output) => {
                Err("the shared session has ended: restart this MCP server to open a new one".into())
            }
        }
    }

    async fn ask(&self, Connection { mut reader, mut writer }: Connection, request: Request) -> Result<Outcome> {
        // The first poll installs the handler. Until then Ctrl-C would end the command with no answer.
        let mut interrupt = pin!(tokio::signal::ctrl_c());
        if (&mut interrupt).now_or_never().transpose()?.is_some() {
            return Err("it was interrupted before anything was sent".into());
        }
        wire::send(&mut writer, &request).await?;
        let cancel = async {
            interrupt.await?;
            writer.write_all(b"\n").await?;
            tokio::signal::ctrl_c().await
        };
        let listen = async {
            loop {
                match wire::receive(&mut reader).await? {
                    Some(Value::String(message)) => print_progress(&message),
                    last => break io::Result::Ok(last.map(serde_json::from_value::<Outcome>).transpose()?),
                }
            }
        };
        let outcome = tokio::select! {
            outcome = listen => outcome?,
            _ = cancel => None,
        };
        if outcome.as_ref().is_some_and(cannot_run) {
            wire::receive::<Value>(&mut reader).await?;
        }
        let lost = Error::new(ErrorCode::Crashed, format!("the session {} gave no answer", self.name()));
        Ok(outcome.unwrap_or_else(|| unsettled(lost.with_hint("`surehand daemon logs` may say why"))))
    }

    async fn open(&self, purpose: Purpose<'_>) -> Result<Connection> {
        let name = self.name();
        let (connection, greeting) = match find(&name).await? {
            Some(found) => found,
            None => self.spawn(&purpose).await?,
        };
        let problem = if greeting.version != VERSION {
            format!("runs surehand {}, and this is {VERSION}: `surehand daemon restart`", greeting.version)
        } else if purpose.options().is_some_and(|options| *options != greeting.options) {
            "is running with other options: `surehand stop`".into()
        } else if !satisfies(&greeting.policy, &policy_of(Config::default())?) {
            "lacks a rule that config.toml or the environment now has: `surehand daemon restart`".into()
        } else {
            return Ok(connection);
        };
        Err(format!("the session {name} {problem} fixes that, and closes its tabs").into())
    }

    async fn spawn(&self, purpose: &Purpose<'_>) -> Result<(Connection, Greeting)> {
        let name = self.name();
        let _lock = lock(&name.record()?)?;
        for _ in 0..START_ATTEMPTS {
            if let Some(found) = find(&name).await? {
                return Ok(found);
            }
            if let Some(Record { socket, has_options, policy, .. }) = Record::read(&name)? {
                Socket::remove_stale(&socket);
                if purpose.options().is_none() && (has_options || !satisfies(&policy_of(Config::default())?, &policy)) {
                    let remedy = "give them to `surehand start` again, or forget them with `surehand stop`";
                    return Err(format!("the session {name} has ended, and it had options: {remedy}").into());
                }
                // The blank page of a new session must not pass for the page of the one that has ended.
                if purpose.needs_page() {
                    let remedy = "`surehand goto` opens a new one";
                    return Err(format!("the session {name} has ended, and its tabs are gone: {remedy}").into());
                }
            }
            match purpose {
                Purpose::Start { options, folder } => self.run_daemon(options, *folder)?,
                Purpose::Call(_) => self.run_daemon(&SessionOptions::default(), None)?,
            }
        }
        Err(format!("the session {name} ends as soon as it has started: run `surehand doctor`").into())
    }

    /// Returns once it listens.
    fn run_daemon(&self, options: &SessionOptions, folder: Option<&Path>) -> Result {
        let (name, mut command) = (self.name(), self.self_command.command());
        let log = open_private(&name.log()?)?;
        log.set_len(0)?;
        command.args(["daemon", "serve", &format!("--session={name}")]).stdin(Stdio::piped()).stdout(Stdio::piped());
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        #[cfg(windows)]
        super::windows::detach(&mut command);
        let mut daemon = command.stderr(log).spawn().map_err(|error| format!("the daemon could not start: {error}"))?;
        daemon.stdin.take().map(|input| serde_json::to_writer(input, options)).transpose()?;
        let (mut output, mut printed) =
            (BufReader::new(daemon.stdout.take().ok_or("the daemon has no output")?), String::new());
        if output.read_line(&mut printed).is_err() || printed.trim_end() != READY {
            let _ = output.read_to_string(&mut printed);
            let status = daemon.wait()?;
            // A daemon that crashed has printed nothing, but its log may say why.
            let cause = if printed.is_empty() { fs::read_to_string(name.log()?)? } else { printed };
            return Err(match cause.trim() {
                "" => format!("the daemon ended as it started ({status}) and wrote no log: is the disk full?").into(),
                cause => cause.into(),
            });
        }
        std::thread::spawn(move || daemon.wait());
        Ok(())
    }
}

/// `None` if no daemon holds this session.
pub(super) async fn find(name: &SessionName) -> Result<Option<(Connection, Greeting)>> {
    let Some(Record { socket, pid, .. }) = Record::read(name)? else { return Ok(None) };
    let greeted = async {
        let mut connection = Connection::to(&socket).await?;
        io::Result::Ok(connection.receive().await?.map(|greeting| (connection, greeting)))
    };
    let problem = match timeout(GREETING_TIMEOUT, greeted).await {
        Ok(Ok(found)) => return Ok(found),
        Ok(Err(_)) if open_private(&name.liveness_lock()?)?.try_lock_shared().is_ok() => return Ok(None),
        Ok(Err(error)) => format!("cannot be reached ({error})"),
        Err(_) => "does not answer".into(),
    };
    Err(format!("the session {name} {problem}: end its process, {pid}").into())
}
