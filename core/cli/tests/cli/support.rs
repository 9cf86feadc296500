//! Runs the built command in folders of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// For a browser that can reach loopback only.
pub const BROWSER_ARGS: [&str; 2] = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

pub fn surehand() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_surehand"));
    command.env("SUREHAND_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/home"));
    command
}

/// How a command ended, and what it wrote.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().expect("the command starts");
    let text = |bytes| String::from_utf8(bytes).expect("output in UTF-8");
    Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Ran {
    /// What it printed. It must have run.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn assert_says(self, code: i32, words: &str) {
        assert!(self.code == Some(code) && self.stdout.contains(words), "no {words:?} with {code} in {self:#?}");
    }

    #[track_caller]
    pub fn assert_refused(self, words: &str) {
        assert!(
            self.code == Some(2) && self.stdout.is_empty() && self.stderr.contains(words),
            "no {words:?} in {self:#?}"
        );
    }
}

/// A user's home, with its vault in a file.
pub struct Home(pub TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }

    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("SUREHAND_HOME", self.0.path())
            .envs([("SUREHAND_VAULT", "file"), ("SUREHAND_VAULT_PASSPHRASE", "a phrase")])
    }

    /// Opens the default session, or the one that `flags` name, with a browser that can reach loopback only.
    pub fn start(&self, flags: &str) -> Ran {
        run(self.command(&format!("start {flags}")).args(BROWSER_ARGS.map(|flag| format!("--browser-arg={flag}"))))
    }

    /// Its arguments are the words of `line`, as a shell would part them.
    pub fn command(&self, line: &str) -> Command {
        let mut command = surehand();
        self.apply(command.args(shlex::split(line).expect("closed quotes")));
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        run(&mut self.command(line))
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if self.0.path().join("run").exists() {
            self.run("daemon stop");
        }
    }
}

pub fn run_with_input(command: &mut Command, input: &str) -> Ran {
    let (reader, mut writer) = std::io::pipe().expect("a pipe");
    writer.write_all(input.as_bytes()).expect("room in the pipe");
    drop(writer);
    run(command.stdin(reader))
}

/// Answers every request with this page until the tests end, and returns its origin.
pub fn serve(html: &'static str) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).expect("a port");
    let origin = format!("http://{}", listener.local_addr().expect("an address"));
    let app = axum::Router::new().fallback(axum::response::Html(html));
    thread::spawn(move || runtime.block_on(axum::serve(listener, app).into_future()));
    origin
}

pub fn lines_of(output: impl std::io::Read + Send + 'static) -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    lines
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().expect("a readable folder").flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into()).collect()
}

/// The request that shows this HTML.
pub fn goto(html: &str) -> Value {
    json!({ "op": "goto", "url": format!("data:text/html,{html}") })
}

/// A running `surehand exec`, whose browser can reach loopback only.
pub struct Exec {
    pub process: Child,
    /// Its temporary folder.
    pub temp: TempDir,
    lines: Receiver<String>,
}

impl Exec {
    pub fn start() -> Self {
        Self::start_with(|command| command)
    }

    pub fn start_with(adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let temp = TempDir::new().expect("a temporary folder");
        let mut command = surehand();
        command
            .arg("exec")
            .args(BROWSER_ARGS.map(|flag| format!("--browser-arg={flag}")))
            .envs(["TMPDIR", "TMP"].map(|name| (name, temp.path())))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = adjust(&mut command).spawn().expect("the command starts");
        let lines = lines_of(process.stdout.take().expect("piped output"));
        Self { process, temp, lines }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.process.stdin.as_mut().expect("open input").write_all(bytes.as_ref()).expect("it is reading");
    }

    pub fn send(&mut self, request: Value) {
        self.write(format!("{request}\n"));
    }

    pub fn answer(&self) -> Value {
        self.next_answer().expect("one more answer")
    }

    pub fn ask(&mut self, request: Value) -> Value {
        self.send(request);
        self.answer()
    }

    /// The data of a request that must succeed.
    #[track_caller]
    pub fn data(&mut self, request: Value) -> Value {
        let mut answer = self.ask(request);
        assert_eq!(answer["ok"], true, "{answer:#}");
        answer["data"].take()
    }

    /// Ends the input, and returns the answers that were still to come. The command must then exit with 0.
    #[track_caller]
    pub fn finish(&mut self) -> Vec<Value> {
        drop(self.process.stdin.take());
        let (answers, status) = self.wait();
        assert!(status.success(), "{status}");
        answers
    }

    /// Waits for the exit, with the input as it is.
    pub fn wait(&mut self) -> (Vec<Value>, ExitStatus) {
        let answers = std::iter::from_fn(|| self.next_answer()).collect();
        (answers, self.process.wait().expect("an exit status"))
    }

    fn next_answer(&self) -> Option<Value> {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => Some(serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in {line}"))),
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("it neither answered nor ended"),
        }
    }
}

impl Drop for Exec {
    fn drop(&mut self) {
        // `wait` ends its input, which lets it clean up. A test that failed may have left a call running.
        if thread::panicking() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}

/// Asserts that nothing was done, for a typed reason that holds `words`, and that the answer says what to do.
#[track_caller]
pub fn assert_refused(answer: &Value, code: &str, words: &str) {
    let error = &answer["error"];
    assert_eq!((&answer["ok"], &answer["verify"]["verdict"]), (&json!(false), &json!("not_done")), "{answer:#}");
    assert_eq!(error["code"], code, "{answer:#}");
    assert!(error["message"].as_str().is_some_and(|message| message.contains(words)), "no {words:?} in {answer:#}");
    assert!(error["hint"].is_string(), "no hint in {answer:#}");
}
