//! The page as text: every frame's lines in their place, with refs, within a budget.

mod budget;
mod refs;

use std::collections::HashMap;
use std::future::Future;
use std::time::Duration;

pub(crate) use budget::Budget;
use futures_util::future::join_all;
pub(crate) use refs::{Identities, Refs, Stamp};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::browser::{Document, FrameId, Handle, Tab};
use crate::error::{Error, ErrorCode, Result};

/// One stuck frame, an advertisement perhaps, must not take the whole page with it.
const FRAME_LIMIT: Duration = Duration::from_secs(3);
/// Closed shadow roots are found a level at a time.
const ROOT_LEVELS: usize = 8;
/// The rank of a line in a dialog or a message.
const URGENT: u8 = 2;
const IN_VIEW: u8 = 1;

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Line {
    /// With each ref still a handle of its document.
    pub text: String,
    pub depth: usize,
    /// [`URGENT`], [`IN_VIEW`], or else 0.
    pub rank: u8,
    /// The frame whose lines follow this one.
    frame: Option<FrameId>,
    /// Which of the page's documents it is from.
    #[serde(skip)]
    source: usize,
}

impl Line {
    /// Its text without the handles.
    pub fn words(&self) -> String {
        self.text.split(['\u{1}', '\u{2}']).step_by(2).collect()
    }
}

#[derive(Deserialize)]
struct Reading {
    title: String,
    lines: Vec<Line>,
    identities: Identities,
}

/// The lines of a tab.
#[derive(Default)]
pub(crate) struct Page {
    pub title: String,
    pub lines: Vec<Line>,
    sources: Vec<(Document, Identities)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Snapshot,
    PlainText,
}

impl Page {
    /// Reads the whole tab, or what lies inside one element.
    pub async fn read(tab: &Tab, within: Option<(&Document, Handle)>, notation: Notation) -> Result<Self> {
        let read = async |document: Document| {
            introduce_frames(&document).await?;
            let within = within.filter(|(scope, _)| scope.id() == document.id()).map(|(_, handle)| handle);
            survey::<Reading>(&document, "read", json!({ "within": within, "plain": notation == Notation::PlainText }))
                .await
        };
        let readings = in_every_frame(tab, read).await?;
        let root =
            within.map(|(scope, _)| scope.frame.clone()).or(readings.first().map(|(main, _)| main.frame.clone()));
        let mut readings =
            readings.into_iter().map(|(document, reading)| (document.frame.clone(), (document, reading))).collect();
        let mut page = Self::default();
        page.splice(&root.unwrap_or_default(), &Line { rank: IN_VIEW, ..Line::default() }, &mut readings);
        Ok(page)
    }

    /// Adds a frame's lines under `host`, the line of the element that holds it.
    fn splice(&mut self, frame: &str, host: &Line, readings: &mut HashMap<FrameId, (Document, Reading)>) {
        let Some((document, reading)) = readings.remove(frame) else {
            let text = "(this frame could not be read)".into();
            return self.lines.push(Line { text, depth: host.depth, rank: host.rank, ..Line::default() });
        };
        let source = self.sources.len();
        if document.parent.is_none() {
            self.title = reading.title;
        }
        self.sources.push((document, reading.identities));
        for mut line in reading.lines {
            (line.source, line.depth) = (source, line.depth + host.depth);
            if line.rank == IN_VIEW {
                line.rank = host.rank;
            }
            let inner = line
                .frame
                .take()
                .map(|frame| (frame, Line { depth: line.depth + 1, rank: line.rank, ..Line::default() }));
            if !line.text.is_empty() {
                self.lines.push(line);
            }
            if let Some((frame, host)) = inner {
                self.splice(&frame, &host, readings);
            }
        }
    }

    /// A line as callers see it. Its elements get their refs only now, so that numbers stay small.
    pub fn write(&self, line: &Line, refs: &Refs) -> String {
        match self.sources.get(line.source) {
            Some((document, identities)) => Stamp { refs, document, identities }.apply(&line.text),
            None => line.text.clone(),
        }
    }
}

/// Tells a document's agent which frame each of its `<iframe>`s holds.
pub(crate) async fn introduce_frames(document: &Document) -> Result<()> {
    let children: Vec<_> = document.tab.with(|tab| {
        let children = tab.frames.iter().filter(|frame| frame.parent.as_ref() == Some(&document.frame));
        children.map(|frame| frame.id.clone()).collect()
    })?;
    join_all(children.iter().map(|child| document.introduce(child))).await;
    Ok(())
}

/// Asks the agent something that makes it walk the page, again if the walk came upon closed shadow roots.
pub(crate) async fn survey<T: DeserializeOwned>(document: &Document, method: &str, argument: Value) -> Result<T> {
    let mut levels = 0..ROOT_LEVELS;
    loop {
        let (found, has_suspects): (T, bool) = document.ask(method, &argument).await?;
        if !has_suspects || levels.next().is_none() || !document.open_closed_roots().await? {
            return Ok(found);
        }
    }
}

/// Asks every frame at once, the main one first in the answer. A child frame that fails is left out. If the main
/// one navigates meanwhile, the new document is asked.
pub(crate) async fn in_every_frame<T, F>(tab: &Tab, ask: impl Fn(Document) -> F) -> Result<Vec<(Document, T)>>
where
    F: Future<Output = Result<T>>,
{
    let mut failed: Option<(String, Error)> = None;
    loop {
        let documents = tab.parsed_documents().await?;
        let Some((main, children)) = documents.split_first() else { continue };
        if let Some((_, error)) = failed.take().filter(|(id, _)| id == main.id()) {
            return Err(error);
        }
        let in_children = join_all(children.iter().map(|child| timeout(FRAME_LIMIT, ask(child.clone()))));
        match tokio::join!(ask(main.clone()), in_children) {
            (Ok(first), rest) => {
                let rest =
                    children.iter().zip(rest).filter_map(|(child, answer)| Some((child.clone(), answer.ok()?.ok()?)));
                return Ok([(main.clone(), first)].into_iter().chain(rest).collect());
            }
            (Err(error), _) if error.code == ErrorCode::Protocol => {
                // The event that ends the old document may follow the refusal.
                let _ = tab.evaluate("0").await;
                failed = Some((main.id().to_owned(), error));
            }
            (Err(error), _) => return Err(error),
        }
    }
}
