//! The protocol between a command and a daemon, a line of JSON each: a greeting, one request, and its outcome.
//!
//! A greeting's `version` and the `Stop` request must never change, so that any release can stop any other's daemon.

use std::io;
use std::path::{Path, PathBuf};

use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surehand::Policy;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, ReadHalf, WriteHalf};

use crate::session_flags::SessionOptions;

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a new daemon prints once it listens. Anything else that it prints is why it could not start.
pub(super) const READY: &str = "ready";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Greeting {
    pub version: String,
    pub pid: u32,
    pub folder: PathBuf,
    pub options: SessionOptions,
    pub policy: Policy,
    pub has_browser: bool,
    pub mcp_clients: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    /// Any further line cancels it, and so does hanging up.
    Call(Value),
    /// The same, with each progress message as a JSON string before the outcome.
    Follow(Value),
    Start,
    /// The daemon hangs up as it ends.
    Stop,
    /// From here on the connection speaks MCP, with these tools.
    Mcp(Vec<String>),
}

pub(crate) struct Connection {
    pub reader: BufReader<ReadHalf<Stream>>,
    pub writer: WriteHalf<Stream>,
}

impl From<Stream> for Connection {
    fn from(stream: Stream) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        Self { reader: BufReader::new(reader), writer }
    }
}

impl Connection {
    pub(super) async fn to(socket: &Path) -> io::Result<Self> {
        // Once the temporary folder is emptied, another user could make a socket by the same name.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&socket.symlink_metadata()?) != rustix::process::geteuid().as_raw() {
            return Err(io::ErrorKind::ConnectionRefused.into());
        }
        Stream::connect(socket.to_fs_name::<GenericFilePath>()?).await.map(Self::from)
    }

    pub(super) async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        send(&mut self.writer, message).await
    }

    /// `None` if the other side has hung up.
    pub(super) async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        receive(&mut self.reader).await
    }
}

pub(super) async fn send(writer: &mut WriteHalf<Stream>, message: &impl Serialize) -> io::Result<()> {
    writer.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

pub(super) async fn receive<T: DeserializeOwned>(reader: &mut BufReader<ReadHalf<Stream>>) -> io::Result<Option<T>> {
    let mut line = Vec::new();
    let is_whole = reader.read_until(b'\n', &mut line).await.is_ok() && line.ends_with(b"\n");
    Ok(is_whole.then(|| serde_json::from_slice(&line)).transpose()?)
}

/// A socket in a folder that only this user can enter. A path in `SUREHAND_HOME` could be too long for one.
pub(super) struct Socket {
    pub listener: Listener,
    pub path: PathBuf,
    _folder: TempDir,
}

impl Socket {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("surehand.").tempdir()?;
        let path = match cfg!(windows) {
            true => Path::new(r"\\.\pipe\").join(folder.path().file_name().unwrap_or_default()),
            false => std::path::absolute(folder.path().join("socket"))?,
        };
        let options = ListenerOptions::new().name(path.as_path().to_fs_name::<GenericFilePath>()?);
        #[cfg(windows)]
        let options = super::windows::for_owner_only(options)?;
        let listener = options.create_tokio()?;
        Ok(Self { listener, path, _folder: folder })
    }

    /// Clears away what a daemon that was killed has left.
    pub fn remove_stale(path: &Path) {
        if path.ends_with("socket") && std::fs::remove_file(path).is_ok() {
            let _ = path.parent().map(std::fs::remove_dir);
        }
    }
}
