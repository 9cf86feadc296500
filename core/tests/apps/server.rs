//! A real app on loopback, and the way to ask it what is so. The scripts in `servers` start them.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const PYTHON: &str =
    if cfg!(windows) { "../target/test-tools/venv/Scripts/python.exe" } else { "../target/test-tools/venv/bin/python" };

/// Ends when dropped, and by itself if the test's process dies.
pub struct Server {
    pub origin: String,
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
    _folder: TempDir,
}

impl Server {
    pub fn start(script: &str, arguments: &[&str]) -> Self {
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folder = TempDir::new().expect("a folder for the app's data");
        let mut process = Command::new(package.join(PYTHON))
            .arg("-B")
            .arg(package.join("tests/apps/servers").join(script))
            .arg(folder.path())
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("could not run {PYTHON} ({error}): `cargo xtask setup` installs it"));
        let output = BufReader::new(process.stdout.take().expect("piped output")).lines();
        let mut server = Self { origin: String::new(), process, output, _folder: folder };
        server.origin = server.next_line();
        server
    }

    /// Django takes SQL, which may call `check_password(password, hash)`. The others take a path of their API.
    pub fn ask(&mut self, question: &str) -> Value {
        writeln!(self.process.stdin.as_mut().expect("piped input"), "{question}").expect("the app is running");
        serde_json::from_str(&self.next_line()).expect("an answer in JSON")
    }

    fn next_line(&mut self) -> String {
        let line = self.output.next().and_then(Result::ok);
        line.expect("the app ended, saying why above; if it is missing, `cargo xtask test --all` installs it")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its input, at which it stops the app.
        let _ = self.process.wait();
    }
}
