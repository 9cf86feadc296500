//! The operations on the memory.

/// Runs work with the brain that the session writes to.
macro_rules! in_brain {
    ($context:expr, |$brain:ident| $work:expr) => {
        if_brain!($crate::ops::memory::in_memory($context, move |memory| memory.brain().and_then(|$brain| $work)).await)
    };
}

/// Runs work with the brain of each layer.
macro_rules! in_every_brain {
    ($context:expr, |$brain:ident| $work:expr) => {
        if_brain!(
            $crate::ops::memory::in_memory($context, move |memory| memory
                .layers()
                .map(|it| it.brain().and_then(|$brain| $work))
                .collect())
            .await
        )
    };
}

/// A build may lack the feature.
macro_rules! if_brain {
    ($work:expr) => {{
        #[cfg(feature = "brain")]
        let result = $work;
        #[cfg(not(feature = "brain"))]
        let result = Err($crate::ops::memory::no_brain());
        result
    }};
}

#[cfg_attr(not(feature = "brain"), allow(unused, reason = "most of it is for the brain"))]
mod history;
#[cfg_attr(not(feature = "brain"), allow(unused, reason = "most of it is for the brain"))]
mod lessons;
mod lore;
mod notes;
#[cfg_attr(not(feature = "brain"), allow(unused, reason = "most of it is for the brain"))]
mod recall;
#[cfg_attr(not(feature = "brain"), allow(unused, reason = "most of it is for the brain"))]
mod synthesize;

pub use history::{HistoryEntries, HistoryEntry, SearchHistory};
pub(crate) use lessons::learn;
pub use lessons::{Learn, MemoryStats, MemoryTotals};
pub use lore::{Lore, LoreDelete, LoreGet, LoreList, LoreSave, LoreSearch};
pub use notes::{Forget, Remember};
pub use recall::{Memos, Recall};
pub use synthesize::Synthesize;

use crate::error::{Error, Result};
use crate::memory::{Memory, Site};
use crate::model::{check_length, one_line};
use crate::observers::SessionMemory;
use crate::runtime::Context;
use crate::store::unblock;

const LONGEST_NOTE: usize = 4000;

#[cfg(not(feature = "brain"))]
fn no_brain() -> Error {
    Error::new(crate::error::ErrorCode::Unsupported, "this build lacks the feature `brain`")
}

pub(crate) async fn in_memory<T: Send + 'static>(
    context: &Context<'_>,
    work: impl FnOnce(&Memory) -> Result<T> + Send + 'static,
) -> Result<T> {
    context.engine.observers.get::<SessionMemory>()?.flush().await;
    let memory = context.engine.pages.refs.memory.clone();
    unblock(move || work(&memory)).await
}

/// The site that is named, or else that of the caller's tab. It starts no browser.
pub(crate) fn site_for(context: &Context<'_>, named: Option<&str>) -> Result<Option<Site>> {
    let of_tab = || {
        Site::of(
            &context.engine.running_browser()?.tab(context.caller.owner, context.options.tab.as_deref()).ok()?.url()?,
        )
    };
    named.map_or_else(|| Ok(of_tab()), |named| Site::named(named).map(Some))
}

/// `None` stands for the workspace.
fn site_or_workspace(context: &Context<'_>, named: Option<&str>, is_workspace: bool) -> Result<Option<Site>> {
    match (named, is_workspace) {
        (Some(_), true) => Err(Error::invalid("give either site or workspace")),
        (None, true) => Ok(None),
        _ => (site_for(context, named)?.map(Some))
            .ok_or_else(|| Error::invalid("no site's page is open").with_hint("name the site, or set workspace")),
    }
}

/// A caller's words as they may be stored: on one line, and with no secret.
async fn storable(context: &Context<'_>, text: &str) -> Result<String> {
    check_length("a note", text, LONGEST_NOTE).map_err(|error| error.with_hint("lore_save takes a longer text"))?;
    match one_line(&context.without_secrets(text.into()).await) {
        text if text.is_empty() => Err(Error::invalid("the text is empty")),
        text => Ok(text),
    }
}
