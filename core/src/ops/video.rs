//! A video of the caller's current tab.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::downloads::SavedFile;
use crate::error::Result;
use crate::model::{FilePath, Outcome};
use crate::observers::VideoRecorder;
use crate::operation::operation;
use crate::policy::destination;
use crate::runtime::{Context, Task, verified};

/// Starts recording a video of the current tab. It needs `ffmpeg` on `PATH`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VideoStart {
    /// A new file, which ends in `.webm` or `.mp4`.
    #[schemars(with = "FilePath")]
    pub path: PathBuf,
}
operation!(VideoStart, "video_start", Evidence, Save -> ());

/// Stops the video. It also stops when the session closes, or after an hour.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VideoStop {}
operation!(VideoStop, "video_stop", Evidence, Save -> SavedFile; NeedsNoBrowser);

impl Task for VideoStart {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let path = destination(&self.path, &["webm", "mp4"], &context.engine.homes)?;
        context.engine.observers.get::<VideoRecorder>()?.start(path.clone(), context.engine, context.caller.owner)?;
        verified((), format!("{} is being recorded", path.display()))
    }
}

impl Task for VideoStop {
    const TIMEOUT_FACTOR: u32 = 12;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<SavedFile>> {
        let (path, size) = context.engine.observers.get::<VideoRecorder>()?.stop().await?;
        let file = SavedFile { path, size };
        let reason = format!("{} holds the video, in {} bytes", file.path.display(), file.size);
        verified(file, reason)
    }
}
