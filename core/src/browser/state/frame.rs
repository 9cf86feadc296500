//! A frame, and how far its navigation has got.

use std::sync::Arc;

use serde::Deserialize;

use super::ids::FrameId;
use super::time::Stopwatch;
use super::web_mcp::OfferedTool;
use crate::driver::cdp::SessionId;

#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub url: String,
    pub is_error_page: bool,
    pub stage: Stage,
    pub stage_since: Stopwatch,
    /// Whether its latest navigation goes back or forward.
    pub(in crate::browser) is_history_navigation: bool,
    /// Whether it was running when it was attached to, so that the events of its load may have been missed.
    pub(in crate::browser) attached_late: bool,
    /// What its document offers by WebMCP.
    pub tools: Vec<OfferedTool>,
    pub(in crate::browser) world: Option<IsolatedWorld>,
    /// The id of the parent document whose injected script knows this frame's `<iframe>`.
    pub(in crate::browser) introduced_to: Option<String>,
}

impl Frame {
    pub(in crate::browser) fn enter(&mut self, stage: Stage) {
        (self.stage, self.stage_since) = (stage, Stopwatch::default());
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Idle,
    /// The page has asked for a navigation, which may yet be cancelled.
    Asked,
    Fetching,
    Parsing,
    /// After `DOMContentLoaded`: images and frames are still loading.
    Finishing,
}

/// A frame as CDP describes it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FrameInfo {
    pub id: String,
    pub parent_id: Option<String>,
    pub loader_id: String,
    pub url: String,
    pub url_fragment: String,
    pub unreachable_url: Option<String>,
}

/// The execution context in which the injected script runs, in a frame's present document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct IsolatedWorld {
    pub session: SessionId,
    /// Unique in its process only.
    pub context_id: i64,
    pub id: Arc<str>,
}
