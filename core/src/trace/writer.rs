//! Writes a trace on a thread of its own, and limits the disk space of all traces.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;
use tokio::sync::oneshot;

use super::{LINES, Line, Screenshot, VERSION, all, picture_file};
use crate::error::{Error, Result};
use crate::redact::without_credentials;
use crate::store::{self, Home};

const MAX_TRACES: usize = 100;
const BYTES_OF_OLDER_TRACES: u64 = 256 << 20;
const BYTES_OF_PICTURES: usize = 64 << 20;
const BYTES_OF_LINES: usize = 32 << 20;

type Task = Box<dyn FnOnce(&mut Files) -> io::Result<()> + Send>;

#[derive(Clone)]
pub(crate) struct Writer {
    pub name: String,
    queue: mpsc::Sender<Task>,
    fault: Arc<OnceLock<String>>,
}

struct Files {
    folder: PathBuf,
    /// It is locked while the trace goes on, so that no other session takes it for an old one.
    lines: File,
    line_bytes: usize,
    picture_bytes: usize,
}

impl Writer {
    pub fn start(home: &Home) -> Result<Self> {
        let name = store::timestamped_name()?;
        let ((queue, queued), fault) = (mpsc::channel::<Task>(), Arc::<OnceLock<_>>::default());
        let (folder, home, noted) = (home.file("traces")?.join(&name), home.clone(), Arc::clone(&fault));
        let work = move || {
            delete_old_traces(&home);
            let written =
                Files::create(&folder).and_then(|mut files| queued.iter().try_for_each(|write| write(&mut files)));
            written.err().map(|error| noted.set(format!("the trace in {} has stopped: {error}", folder.display())))
        };
        std::thread::Builder::new().spawn(work).map_err(|_| Error::internal())?;
        Ok(Self { name, queue, fault })
    }

    /// Why writing has stopped, if it has.
    pub fn fault(&self) -> Option<&String> {
        self.fault.get()
    }

    pub fn write(&self, line: Line) {
        let _ = self.queue.send(Box::new(move |files| files.add_line(&line)));
    }

    /// `jpeg` is in base64.
    pub fn add_picture(&self, picture: Screenshot, jpeg: String) {
        let _ = self.queue.send(Box::new(move |files| files.add_picture(picture, &jpeg)));
    }

    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel::<()>();
        let _ = self.queue.send(Box::new(move |_| done.send(()).or(Ok(()))));
        let _ = flushed.await;
    }
}

impl Files {
    fn create(folder: &Path) -> io::Result<Self> {
        let lines = store::open_private(&folder.join(LINES))?;
        lines.lock_shared()?;
        let mut files = Self { folder: folder.into(), lines, line_bytes: 0, picture_bytes: 0 };
        files.write(&Line::Trace { version: VERSION }).map(|()| files)
    }

    fn add_line(&mut self, line: &Line) -> io::Result<()> {
        if self.line_bytes > BYTES_OF_LINES {
            self.write(&Line::Gap("the trace is full, so later calls are missing".into()))?;
            return Err(io::Error::other(format!("it has its {} MB of calls", BYTES_OF_LINES >> 20)));
        }
        self.write(line)
    }

    fn add_picture(&mut self, picture: Screenshot, jpeg: &str) -> io::Result<()> {
        if self.picture_bytes > BYTES_OF_PICTURES {
            return Ok(());
        }
        let bytes = BASE64_STANDARD.decode(jpeg).map_err(io::Error::other)?;
        store::open_private(&picture_file(&self.folder, picture.step))?.write_all(&bytes)?;
        self.write(&Line::Screenshot(picture))?;
        self.picture_bytes += bytes.len();
        if self.picture_bytes > BYTES_OF_PICTURES {
            self.write(&Line::Gap(format!("after {} MB of pictures, no more were kept", BYTES_OF_PICTURES >> 20)))?;
        }
        Ok(())
    }

    fn write(&mut self, line: &Line) -> io::Result<()> {
        let text = without_credentials(&format!("{}\n", json!(line)));
        self.line_bytes += text.len();
        self.lines.write_all(text.as_bytes())
    }
}

/// Deletes the oldest traces that have ended.
fn delete_old_traces(home: &Home) {
    let mut bytes = 0;
    for (nth, folder) in (1..).zip(all(home).unwrap_or_default().into_iter().rev()) {
        let files = fs::read_dir(&folder).into_iter().flatten().flatten();
        bytes += files.filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>();
        let is_excess = nth >= MAX_TRACES || bytes > BYTES_OF_OLDER_TRACES;
        if is_excess && File::open(folder.join(LINES)).is_ok_and(|lines| lines.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
