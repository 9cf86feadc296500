//! Runs programs, and says what it runs.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, thread};

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a task stopped, for the person who started it.
#[derive(Clone, Debug)]
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// Adds what to do about it.
    pub fn advise(self, advice: &str) -> Self {
        Self(format!("{self}\nxtask: {advice}"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The results of steps that have each been run, as one that names every failure.
pub fn all(results: impl IntoIterator<Item = Result>) -> Result {
    let failures = Vec::from_iter(results.into_iter().filter_map(Result::err).map(|failure| failure.0));
    if failures.is_empty() { Ok(()) } else { Err(Failure(failures.join("\nxtask: "))) }
}

pub fn say(news: impl fmt::Display) {
    eprintln!("xtask: {news}");
}

/// A command whose arguments are the words of `args`.
pub fn command(program: impl AsRef<OsStr>, args: &str) -> Command {
    // `Command` alone would not find scripts such as `npm.cmd` on Windows.
    let resolved = which::which(&program).unwrap_or_else(|_| program.as_ref().into());
    let mut command = Command::new(resolved);
    command.args(args.split_whitespace());
    // `cargo run` describes this package in variables that some build scripts watch. Passed on, they would make
    // builds from here and from a terminal undo each other. pip and npm start builds too.
    let describes_xtask = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| describes_xtask(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

pub fn cargo(args: &str) -> Command {
    // Windows would not let Cargo replace this program while it runs.
    let workspace = if cfg!(windows) { "--workspace --exclude xtask" } else { "--workspace" };
    command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), &args.replace("--workspace", workspace))
}

/// Runs a command in plain view.
pub fn run(command: &mut Command) -> Result {
    let line = as_typed(command);
    say(format_args!("$ {line}"));
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Failure(format!("`{line}` failed ({status})"))),
        Err(error) => Err(Failure(format!("could not run `{line}`: {error}"))),
    }
}

/// Gives a command a text, and returns what it prints.
pub fn filter(command: &mut Command, input: &str) -> Result<String> {
    let line = as_typed(command);
    let output = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().and_then(|mut child| {
        let stdin = child.stdin.take();
        thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })
    });
    match output {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) => Err(Failure(format!("`{line}` failed ({})", output.status))),
        Err(error) => Err(Failure(format!("could not run `{line}`: {error}"))),
    }
}

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    /// A file of this build. This program is one of the debug build, wherever Cargo has been told to put that.
    pub fn file(self, name: &str) -> PathBuf {
        let debug = env::current_exe().unwrap_or_default().with_file_name("");
        match self {
            Self::Debug => debug.join(name),
            Self::Release => debug.with_file_name("release").join(name),
        }
    }
}

/// Runs a command silently, to learn whether it works.
pub fn succeeds(command: &mut Command) -> bool {
    command.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}

pub fn is_on_path(program: &str) -> bool {
    which::which(program).is_ok()
}

pub fn as_typed(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    program.into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}
