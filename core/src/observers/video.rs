//! Records a video of a caller's current tab, which ffmpeg makes of a few pictures a second.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use crate::browser::Owner;
use crate::error::{Error, ErrorCode, Result};
use crate::model::clip;
use crate::operation::BoxFuture;
use crate::runtime::{Engine, Observer};
use crate::store::unblock;

const FRAME_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_VIDEO: Duration = Duration::from_secs(3600);
/// While ffmpeg starts or lags.
const FRAMES_HELD: usize = 100;
/// Any viewport is scaled and padded to 1280 by 720.
const ARGUMENTS: &str = "-loglevel error -nostats -n -f image2pipe -framerate 5 -c:v mjpeg -i - \
    -vf scale=1280:720:force_original_aspect_ratio=decrease,pad=1280:720:-1:-1,format=yuv420p";

#[derive(Default)]
pub(crate) struct VideoRecorder(Mutex<Option<Recording>>);

/// Dropping it ends the video.
struct Recording {
    path: PathBuf,
    stop: oneshot::Sender<()>,
    ended: oneshot::Receiver<Result<()>>,
}

impl Observer for VideoRecorder {
    fn on_close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async { drop(self.stop().await) })
    }
}

impl VideoRecorder {
    pub fn start(&self, path: PathBuf, engine: &Arc<Engine>, owner: Owner) -> Result<()> {
        let mut recording = self.0.lock();
        if let Some(Recording { path, .. }) = &*recording {
            return Err(
                Error::invalid(format!("{} is being recorded", path.display())).with_hint("call video_stop first")
            );
        }
        let missing =
            || Error::new(ErrorCode::Unsupported, "ffmpeg is not on the path").with_hint("install it, or use gif");
        let mut ffmpeg = Command::new(which::which("ffmpeg").map_err(|_| missing())?);
        // The path is absolute, so it is no flag, and the prefix keeps it from naming a protocol.
        ffmpeg.args(ARGUMENTS.split_whitespace()).arg(format!("file:{}", path.display()));
        let ffmpeg =
            ffmpeg.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().map_err(|_| missing())?;
        let ((frames, taken), (stop, stopped), (end, ended)) =
            (mpsc::sync_channel(FRAMES_HELD), oneshot::channel(), oneshot::channel());
        std::thread::Builder::new()
            .spawn(move || end.send(encode(ffmpeg, &taken)).is_ok())
            .map_err(|_| Error::internal())?;
        tokio::spawn(capture_frames(Arc::downgrade(engine), owner, frames, stopped));
        *recording = Some(Recording { path, stop, ended });
        Ok(())
    }

    /// Returns the file and its size.
    pub async fn stop(&self) -> Result<(PathBuf, u64)> {
        let recording = self.0.lock().take();
        let Recording { path, stop, ended } = recording
            .ok_or_else(|| Error::invalid("no video is being recorded").with_hint("call video_start first"))?;
        drop(stop);
        ended.await.map_err(|_| Error::internal())??;
        unblock(move || path.metadata().map_err(|it| crate::store::failure(&path, it)).map(|it| (path, it.len()))).await
    }
}

/// Sends frames to the encoder until stopped. The last one is taken after the stop.
async fn capture_frames(
    engine: Weak<Engine>,
    owner: Owner,
    frames: mpsc::SyncSender<(Duration, String)>,
    mut stopped: oneshot::Receiver<()>,
) {
    let (began, mut is_last) = (Instant::now(), false);
    while let Some(engine) = engine.upgrade() {
        let frame = screenshot_of(&engine, owner).await.map(|frame| (began.elapsed(), frame));
        drop(engine);
        if is_last {
            tokio::task::spawn_blocking(move || frame.map(|frame| frames.send(frame)));
            return;
        }
        // If ffmpeg lags, this frame is dropped and the previous one shows for longer.
        drop(frame.map(|frame| frames.try_send(frame)));
        is_last = tokio::select! {
            _ = &mut stopped => true,
            () = sleep(FRAME_PAUSE) => began.elapsed() > LONGEST_VIDEO,
        };
    }
}

async fn screenshot_of(engine: &Engine, owner: Owner) -> Option<String> {
    let tab = engine.running_browser()?.tab(owner, None).ok()?;
    let has_secrets = !engine.secrets().is_empty();
    let _turn = if has_secrets { Some(tab.with(|tab| tab.turn.clone()).ok()?.lock_owned().await) } else { None };
    engine.vault.screenshot_of(&tab).await.ok().map(|frame| frame.jpeg)
}

fn encode(mut ffmpeg: Child, frames: &mpsc::Receiver<(Duration, String)>) -> Result<()> {
    // If ffmpeg stops reading, its stderr says why.
    let _ = ffmpeg.stdin.take().map(|input| feed(input, frames));
    let failure =
        |why: &str| Error::new(ErrorCode::Storage, format!("ffmpeg made no video: {}", clip(why.trim(), 300)));
    let output = ffmpeg.wait_with_output().map_err(|error| failure(&error.to_string()))?;
    if output.status.success() { Ok(()) } else { Err(failure(&String::from_utf8_lossy(&output.stderr))) }
}

/// Each picture is repeated until the next is due, so that the video keeps time.
fn feed(mut input: impl Write, frames: &mpsc::Receiver<(Duration, String)>) -> std::io::Result<()> {
    let (mut shown, mut length) = (Vec::new(), Duration::ZERO);
    for (due, frame) in frames {
        while length + FRAME_PAUSE < due {
            input.write_all(&shown)?;
            length += FRAME_PAUSE;
        }
        shown = BASE64_STANDARD.decode(frame).unwrap_or_default();
        input.write_all(&shown)?;
        length += FRAME_PAUSE;
    }
    Ok(())
}
