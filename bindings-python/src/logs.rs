//! Keeps a session's logs until Python takes them.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

/// Past this many lines between two calls, the oldest are dropped.
const MOST_LINES: usize = 1000;

/// Each line has its level, as `logging` numbers it.
#[derive(Clone, Default)]
pub struct Logs(Arc<Mutex<VecDeque<(u8, String)>>>);

impl Logs {
    /// Collects the logs of the session that `open` makes.
    pub fn collect_from<T>(&self, open: impl FnOnce() -> T) -> T {
        let plain = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
        tracing::subscriber::with_default(plain.with_max_level(Level::DEBUG).with_writer(self.clone()).finish(), open)
    }

    /// It never waits: in a forked child, the thread that holds the lock is gone.
    pub fn take(&self) -> Vec<(u8, String)> {
        self.0.try_lock().map(|mut lines| lines.drain(..).collect()).unwrap_or_default()
    }
}

impl<'a> MakeWriter<'a> for Logs {
    type Writer = Line<'a>;

    fn make_writer(&'a self) -> Line<'a> {
        Line { logs: self, level: Level::INFO }
    }

    fn make_writer_for(&'a self, about: &Metadata<'_>) -> Line<'a> {
        Line { logs: self, level: *about.level() }
    }
}

/// The formatter writes each line whole.
pub struct Line<'a> {
    logs: &'a Logs,
    level: Level,
}

impl Write for Line<'_> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let level = match self.level {
            Level::ERROR => 40,
            Level::WARN => 30,
            Level::INFO => 20,
            _ => 10,
        };
        let mut lines = self.logs.0.lock();
        if lines.len() == MOST_LINES {
            lines.pop_front();
        }
        lines.push_back((level, String::from_utf8_lossy(line).trim().to_owned()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
