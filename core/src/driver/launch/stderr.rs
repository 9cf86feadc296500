//! Listens to the browser's standard error.
//!
//! Its last lines explain a failed start. And since every process of the browser inherits the stream, even the crash
//! handler that leaves the process group, its end shows that they are all gone.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeWriter, Read};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const KEPT_LINES: usize = 40;
const MAX_LINE_BYTES: u64 = 1000;
const QUOTED_LINES: usize = 5;
/// Marks of lines that a healthy browser writes too.
const NOISE: &[&str] = &["dbus/", ":INFO:", ":WARNING:", "cpufreq"];

#[derive(Debug, Default)]
pub(super) struct Stderr {
    output: Mutex<Output>,
    ended: Condvar,
}

#[derive(Debug, Default)]
struct Output {
    lines: VecDeque<String>,
    ended: bool,
}

impl Stderr {
    /// Returns the listener, and the end to give to the browser. It is a thread, so that it outlives any runtime.
    pub fn listen() -> io::Result<(Arc<Self>, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        let stderr = Arc::new(Self::default());
        let listener = Arc::clone(&stderr);
        thread::Builder::new().name("surehand-stderr".into()).spawn(move || listener.drain(BufReader::new(reader)))?;
        Ok((stderr, writer))
    }

    /// Blocks until no process has the stream open, or `timeout` runs out.
    pub fn wait_for_end(&self, timeout: Duration) {
        self.ended.wait_while_for(&mut self.output.lock(), |output| !output.ended, timeout);
    }

    /// The last lines that may say what went wrong.
    pub fn last_lines(&self) -> String {
        let mut output = self.output.lock();
        let lines = output.lines.make_contiguous();
        // What follows a fatal error is only a dump of the stack and the registers.
        let end = lines.iter().position(|line| line.contains(":FATAL:")).map_or(lines.len(), |fatal| fatal + 1);
        lines[end.saturating_sub(QUOTED_LINES)..end].join("\n")
    }

    fn drain(&self, mut stream: impl BufRead) {
        let mut line = Vec::new();
        while stream.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            self.note(String::from_utf8_lossy(&line).trim());
            line.clear();
        }
        self.output.lock().ended = true;
        self.ended.notify_all();
    }

    fn note(&self, line: &str) {
        tracing::trace!(line, "the browser wrote to stderr");
        if line.is_empty() || NOISE.iter().any(|mark| line.contains(mark)) {
            return;
        }
        let lines = &mut self.output.lock().lines;
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(line.into());
    }
}
