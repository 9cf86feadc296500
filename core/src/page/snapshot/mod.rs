//! The page as text: every frame's lines in their place, with refs, within a budget.

mod budget;
mod glance;
pub(crate) mod notation;
mod refs;

pub(crate) use budget::Budget;
pub(crate) use refs::{Identities, RefAssigner, Refs};

use std::collections::HashMap;
use std::future::Future;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use crate::browser::{Document, FrameId, Handle, PageCall, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::redact::Secrets;

/// One stuck frame, an advertisement perhaps, must not take the whole page with it.
const FRAME_LIMIT: Duration = Duration::from_secs(3);
/// Closed shadow roots are found a level at a time.
const ROOT_LEVELS: usize = 8;
const REF_GROWTH: usize = 4;
/// Of a longer card, only the first line says what it is.
const LINES_IN_A_CARD: usize = 8;
const CARD_CHARS: usize = 240;

page_calls! { Document:
    fn read_lines(within: Option<Handle>, view: View, placed: bool, baseline: Option<u64>) -> Walked<FrameLines>;
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Line {
    /// With each ref still a handle of its document.
    pub text: String,
    pub depth: usize,
    /// Whether it is part of a dialog or a message.
    urgent: bool,
    place: Place,
    kind: LineKind,
    /// A heading's name in quotes, if the view is [`View::Glance`].
    heading: Option<String>,
    /// A number that the lines of one card or item share, if the view is [`View::Records`].
    record: Option<usize>,
    /// The frame whose lines follow this one.
    frame: Option<FrameId>,
    /// Which of the page's documents it is from.
    #[serde(skip)]
    source: usize,
}

/// Where a line is, if the reading asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Place {
    Above,
    #[default]
    InView,
    /// Under a modal dialog.
    Behind,
    Below,
}

/// What a line mostly is, if the view is [`View::Glance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LineKind {
    Heading,
    Control,
    Link,
    #[default]
    Text,
}

impl Line {
    /// Its text without the handles.
    pub fn words(&self) -> String {
        self.text.split(['\u{1}', '\u{2}']).step_by(2).map(|part| part.strip_suffix(' ').unwrap_or(part)).collect()
    }

    /// Whether it contains `wanted`, which is in lower case. The line may have escaped it.
    pub fn holds(&self, wanted: &str, secrets: &Secrets) -> bool {
        let written = secrets.without_vaulted(&self.words()).to_lowercase();
        let in_quotes = wanted.replace('\\', r"\\").replace('"', r#"\""#);
        [wanted, &in_quotes, &in_quotes.replace("[e", r"\u005be")].iter().any(|form| written.contains(form))
    }

    /// How much of a budget it takes. A ref may be longer than the handle in its place.
    fn cost(&self) -> usize {
        self.depth * 2 + self.text.chars().count() + self.text.matches('\u{1}').count() * REF_GROWTH + 1
    }
}

/// Which lines a reading gives, and in what form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum View {
    #[default]
    Whole,
    /// The words alone.
    Plain,
    Controls,
    /// What differs from the baseline.
    Changes,
    /// Short lines, each with its kind.
    Glance,
    /// The whole, and which lines make up a card together.
    Records,
}

/// How to read a page.
#[derive(Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    pub view: View,
    /// An element to read only the inside of.
    pub within: Option<(&'a Document, Handle)>,
    /// Whether the place of each line is wanted. It takes time to find.
    pub placed: bool,
    /// Whether later changes are to be counted from this reading.
    pub is_baseline: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FrameLines {
    title: String,
    quoted_title: String,
    lines: Vec<Line>,
    identities: Identities,
}

/// The lines of a tab.
#[derive(Default)]
pub(crate) struct Page {
    pub title: String,
    /// As snapshot notation writes a name.
    quoted_title: String,
    pub lines: Vec<Line>,
    sources: Vec<(Document, Identities)>,
}

impl Page {
    pub async fn read(tab: &Tab, Request { view, within, placed, is_baseline }: Request<'_>) -> Result<Self> {
        static BASELINES: AtomicU64 = AtomicU64::new(1);
        let snapshot = is_baseline.then(|| BASELINES.fetch_add(1, Ordering::Relaxed));
        let read = async |document: Document| {
            introduce_frames(&document).await?;
            let within = within.filter(|(scope, _)| scope.id() == document.id()).map(|(_, handle)| handle);
            survey(document.read_lines(within, view, placed, snapshot)).await
        };
        let readings = in_every_frame(tab, read).await?;
        let root =
            within.map(|(scope, _)| scope.frame.clone()).or(readings.first().map(|(main, _)| main.frame.clone()));
        let mut readings =
            readings.into_iter().map(|(document, reading)| (document.frame.clone(), (document, reading))).collect();
        let mut page = Self::default();
        page.splice(&root.unwrap_or_default(), &Line::default(), &mut readings);
        Ok(page)
    }

    /// Adds a frame's lines under `host`, the line of the element that holds it.
    fn splice(&mut self, frame: &str, host: &Line, readings: &mut HashMap<FrameId, (Document, FrameLines)>) {
        let Some((document, reading)) = readings.remove(frame) else {
            let text = "(this frame could not be read)".into();
            return self.lines.push(Line { text, heading: None, frame: None, ..*host });
        };
        let source = self.sources.len();
        if document.parent.is_none() {
            (self.title, self.quoted_title) = (reading.title, reading.quoted_title);
        }
        self.sources.push((document, reading.identities));
        for mut line in reading.lines {
            (line.source, line.depth) = (source, line.depth + host.depth);
            if line.place == Place::InView {
                (line.place, line.urgent) = (host.place, line.urgent || host.urgent);
            }
            let inner = line.frame.take().map(|frame| {
                (frame, Line { depth: line.depth + 1, urgent: line.urgent, place: line.place, ..Line::default() })
            });
            if !line.text.is_empty() {
                self.lines.push(line);
            }
            if let Some((frame, host)) = inner {
                self.splice(&frame, &host, readings);
            }
        }
    }

    pub fn takes_in(&self, document: &Document) -> bool {
        self.sources.iter().any(|(source, _)| source.id() == document.id())
    }

    /// Each line as callers see it, followed by the rest of its card as far as that is short.
    pub fn write_with_cards(&self, lines: &[&Line], refs: &Refs) -> Vec<String> {
        let mut cards: HashMap<_, Vec<&Line>> = HashMap::new();
        for line in self.lines.iter().filter(|line| line.record.is_some()) {
            cards.entry((line.source, line.record)).or_default().push(line);
        }
        let write = |&line: &&Line| {
            let card = cards.get(&(line.source, line.record)).map_or(&[][..], Vec::as_slice);
            let card = if card.len() > LINES_IN_A_CARD { &card[..1] } else { card };
            let (written, mut room) = (self.write(line, refs), CARD_CHARS);
            let mut fits = |other: &Line| room.checked_sub(other.cost()).map(|left| room = left).is_some();
            let rest = card.iter().filter(|&&other| !std::ptr::eq(other, line) && fits(other));
            let rest: Vec<_> = rest.map(|other| self.write(other, refs)).collect();
            if rest.is_empty() { written } else { format!("{written} (with: {})", rest.join(" | ")) }
        };
        lines.iter().map(write).collect()
    }

    /// A line as callers see it. Its elements get their refs only now, so that numbers stay small.
    pub fn write(&self, line: &Line, refs: &Refs) -> String {
        match self.sources.get(line.source) {
            Some((document, identities)) => RefAssigner { refs, document, identities }.apply(&line.text),
            None => line.text.clone(),
        }
    }
}

/// Tells a document's injected script which frame each of its `<iframe>`s holds.
pub(crate) async fn introduce_frames(document: &Document) -> Result<()> {
    let children: Vec<_> = document.tab.with(|tab| {
        let children = tab.frames.iter().filter(|frame| frame.parent.as_ref() == Some(&document.frame));
        children.map(|frame| frame.id.clone()).collect()
    })?;
    join_all(children.iter().map(|child| document.introduce_frame(child))).await;
    Ok(())
}

/// The result of a walk of the page, and whether it met elements that may have closed shadow roots.
pub(crate) type Walked<T> = (T, bool);

/// Makes a call that walks the page, and again if the walk came upon closed shadow roots.
pub(crate) async fn survey<T: DeserializeOwned>(call: PageCall<Walked<T>>) -> Result<T> {
    let mut levels = 0..ROOT_LEVELS;
    loop {
        let (found, has_suspects) = call.run().await?;
        if !has_suspects || levels.next().is_none() || !call.document.open_closed_roots().await? {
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
