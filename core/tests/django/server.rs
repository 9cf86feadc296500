//! The real Django, and its database as the ground truth.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const PYTHON: &str =
    if cfg!(windows) { "../target/test-tools/venv/Scripts/python.exe" } else { "../target/test-tools/venv/bin/python" };

/// Ends when dropped, and by itself if the test's process dies.
pub struct Django {
    pub origin: String,
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
    _database: TempDir,
}

impl Django {
    pub fn with_superuser(username: &str, password: &str) -> Self {
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let database = TempDir::new().expect("a folder for the database");
        let mut process = Command::new(package.join(PYTHON))
            .arg(package.join("tests/django/admin_site.py"))
            .arg(database.path().join("db.sqlite3"))
            .args([username, password])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("could not run {PYTHON} ({error}): `cargo xtask setup` installs it"));
        let output = BufReader::new(process.stdout.take().expect("piped output")).lines();
        let mut django = Self { origin: String::new(), process, output, _database: database };
        django.origin = django.next_line();
        django
    }

    /// The rows of a query. It may call `check_password(password, hash)`.
    pub fn sql(&mut self, query: &str) -> Value {
        writeln!(self.process.stdin.as_mut().expect("piped input"), "{query}").expect("Django is running");
        serde_json::from_str(&self.next_line()).expect("rows in JSON")
    }

    fn next_line(&mut self) -> String {
        let line = self.output.next().and_then(Result::ok);
        line.expect("Django ended, saying why above; if it is missing, `cargo xtask setup` installs it")
    }
}

impl Drop for Django {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
