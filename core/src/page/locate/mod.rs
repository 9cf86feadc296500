//! From a target to the one element that it means.

mod aim;
mod durable;
mod geometry;
mod marks;
mod obstruction;
mod offered;
mod propose;
mod retry;
mod search;
mod secret_guard;

pub(crate) use aim::{Aim, Aimed, ControlKind, FieldState, reveal, through_frames};
pub(crate) use geometry::{Layout, Rect};
pub(crate) use marks::{MOST_MARKS, Marked};
pub(crate) use offered::Offer;
pub use propose::LocatorBasis;
pub(crate) use retry::{Retry, is_at_rest};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::time::{Duration, Instant, sleep};

use crate::browser::{Document, FrameId, Handle, PageCall, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Healed, Query, Selector, Target, quote, without_fragment};
use crate::page::snapshot::{Identities, RefAssigner, Refs, Walked, in_every_frame, introduce_frames, survey};

const RETRY_INTERVAL: Duration = Duration::from_millis(40);

page_calls!(Document: fn resolve(identity: Option<&RawValue>, handle: Option<Handle>) -> Resolution;);
page_calls! { Element:
    fn frames_in() -> Vec<FrameId>;
    fn is_shown() -> bool;
}

/// What a search is for. Among the matches, those that suit it rank first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    #[default]
    Press,
    /// To send keys or files to.
    Operate,
    Type,
    Tick,
    Choose,
    ReadValue,
    See,
    /// Hidden elements count too.
    Inspect,
}

/// What is to be done to an element, which decides what it must be like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Use {
    Press,
    Hover,
    Type,
    /// As `Type`, but a read-only field may have a calendar.
    Date,
    Keys,
    Tick,
    Choose,
    Upload,
    /// A click by script, which needs no point.
    Script,
}

impl Use {
    fn purpose(self) -> Purpose {
        match self {
            Self::Press | Self::Hover | Self::Script => Purpose::Press,
            Self::Keys | Self::Upload => Purpose::Operate,
            Self::Type | Self::Date => Purpose::Type,
            Self::Tick => Purpose::Tick,
            Self::Choose => Purpose::Choose,
        }
    }
}

/// Whether a match that ends inside a word counts, as "Ann" does in "Annabel".
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fragments {
    Ignored,
    Counted,
}

#[derive(Clone)]
pub(crate) struct Element {
    pub document: Document,
    pub handle: Handle,
    /// Its name, or else its text. A long one is cut.
    pub name: String,
    /// Its role and name, for a sentence.
    pub mention: String,
    pub healed: Option<Healed>,
    /// What it is, if the target was only a part of its name or of its scope's.
    pub matched: Option<String>,
    /// Its ref.
    pub number: u64,
}

impl Element {
    pub fn page_call<T>(&self, name: &'static str, arguments: Value) -> PageCall<T> {
        self.document.page_call(name, arguments).on_element(self.handle, self.gone())
    }

    /// The frames that it is or holds, at any depth.
    async fn frames_inside(&self) -> Result<Vec<FrameId>> {
        introduce_frames(&self.document).await?;
        let mut frames: Vec<FrameId> = self.frames_in().await?;
        self.document.tab.with(|tab| {
            let mut visited = 0;
            while let Some(parent) = frames.get(visited).cloned() {
                let children = tab.frames.iter().filter(|frame| frame.parent.as_ref() == Some(&parent));
                frames.extend(children.map(|frame| frame.id.clone()));
                visited += 1;
            }
        })?;
        Ok(frames)
    }

    pub fn gone(&self) -> Error {
        Error::new(ErrorCode::Stale, format!("{} has left the page", self.mention)).with_hint("take a new snapshot")
    }
}

#[derive(Deserialize, JsonSchema)]
struct Candidate {
    handle: Handle,
    /// In snapshot notation.
    written: String,
    around: String,
    name: String,
    mention: String,
    /// Whether the words of a search end inside one of its own.
    #[serde(default)]
    fragment: bool,
}

/// An element that the injected script has come upon by itself.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct FoundElement {
    control: Candidate,
    identities: Identities,
}

impl FoundElement {
    pub fn element(&self, document: &Document, refs: &Refs) -> Element {
        element(&self.control, &RefAssigner { refs, document, identities: &self.identities })
    }
}

#[derive(Deserialize, JsonSchema)]
struct Resolution {
    /// The node's name and mention, if it is still itself.
    intact: Option<(String, String)>,
    healed: Option<Candidate>,
    /// What the node has become.
    successor: Option<Candidate>,
    #[serde(default)]
    twins: usize,
    #[serde(default)]
    identities: Identities,
}

/// Which of a tab's documents a question is for.
#[derive(Clone, Copy)]
pub(crate) enum SearchScope<'a> {
    Tab,
    MainFrame,
    /// The element, and the frames that it is or holds.
    Inside(&'a Element),
}

#[derive(Clone, Copy)]
pub(crate) struct Locator<'a> {
    pub tab: &'a Tab,
    pub refs: &'a Refs,
}

impl Locator<'_> {
    /// Finds the element, and gives it time to appear.
    pub async fn wait_for(self, target: &Target, purpose: Purpose, retry: Retry) -> Result<Element> {
        let began = Instant::now();
        loop {
            match self.find(target, purpose).await {
                Err(error) if retry.is_in_vain(self.tab, &error, began).await => return Err(error),
                Err(error) if is_transient(&error) && Instant::now() < retry.until => sleep(RETRY_INTERVAL).await,
                found => return found,
            }
        }
    }

    pub async fn find(self, target: &Target, purpose: Purpose) -> Result<Element> {
        let query = self.query(target)?;
        if let Some(number) = self.ref_meant(&query)? {
            return self.resolve(number).await;
        }
        self.only_match(target, &query, purpose).await
    }

    /// Whether a person could see an element that matches. Several may.
    pub async fn shows(self, target: &Target) -> Result<bool> {
        self.sees(target, Fragments::Ignored).await
    }

    /// Whether no visible element matches, even by the start of a word.
    pub async fn is_gone(self, target: &Target) -> Result<bool> {
        Ok(!self.sees(target, Fragments::Counted).await?)
    }

    async fn sees(self, target: &Target, fragments: Fragments) -> Result<bool> {
        let query = self.query(target)?;
        let shown = match self.ref_meant(&query)? {
            Some(number) => match self.resolve(number).await {
                Ok(element) => element.is_shown().await,
                Err(error) => Err(error),
            },
            None => self.count_shown(&query, fragments).await.map(|count| count > query.nth.unwrap_or(0)),
        };
        match shown {
            Err(error) if is_transient(&error) => Ok(false),
            shown => shown,
        }
    }

    fn ref_meant(self, query: &Query) -> Result<Option<u64>> {
        match query.selector {
            Selector::Mark(number) if !self.refs.is_marked(number) => {
                Err(Error::invalid(format!("no screenshot of this session has the mark {number}"))
                    .with_hint("marks come from screenshot with marks"))
            }
            Selector::Ref(number) | Selector::Mark(number) => Ok(Some(number)),
            _ => Ok(None),
        }
    }

    /// Makes a call that walks the page, in each document within reach. The one that has the scope is given its handle.
    pub async fn survey<T: DeserializeOwned>(
        self,
        reach: SearchScope<'_>,
        call: impl Fn(&Document, Option<Handle>) -> PageCall<Walked<T>>,
    ) -> Result<Vec<(Document, T)>> {
        let frames = match reach {
            SearchScope::Inside(scope) => scope.frames_inside().await?,
            _ => Vec::new(),
        };
        let ask = async |document: Document| {
            let within = match reach {
                SearchScope::Inside(scope) if scope.document.id() == document.id() => Some(scope.handle),
                SearchScope::Inside(_) if !frames.contains(&document.frame) => return Ok(None),
                SearchScope::MainFrame if document.parent.is_some() => return Ok(None),
                _ => None,
            };
            survey(call(&document, within)).await.map(Some)
        };
        let answers = in_every_frame(self.tab, ask).await?;
        Ok(answers.into_iter().filter_map(|(document, answer)| Some((document, answer?))).collect())
    }

    /// Tells each injected script which frames its document holds.
    pub async fn introduce_frames(self) -> Result<()> {
        in_every_frame(self.tab, async |document| introduce_frames(&document).await).await.map(drop)
    }

    pub async fn resolve(self, number: u64) -> Result<Element> {
        let stale =
            |why: String| Error::new(ErrorCode::Stale, format!("e{number} {why}")).with_hint("take a new snapshot");
        let Some(issued) = self.refs.get(number) else {
            if self.refs.was_issued(number) {
                return Err(stale("is too old to be known still".into()));
            }
            return Err(Error::invalid(format!("e{number} is not a ref of this session"))
                .with_hint("refs come from snapshot, find, and the changes that an action reports"));
        };
        if issued.tab != self.tab.id {
            return Err(stale(format!("is from the tab {}", issued.tab))
                .with_hint("name that tab, or take a snapshot of this one"));
        }
        let documents = self.tab.parsed_documents().await?;
        let is_reload =
            |it: &Document| it.frame == issued.frame && without_fragment(&it.url) == without_fragment(&issued.url);
        let Some(document) = documents.into_iter().find(|it| it.id() == issued.document || is_reload(it)) else {
            return Err(stale("is from a page that has been left".into()));
        };
        let handle = Some(issued.handle).filter(|_| document.id() == issued.document);
        let found: Resolution = document.resolve(issued.identity.as_deref(), handle).await?;
        let stamp = RefAssigner { refs: self.refs, document: &document, identities: &found.identities };
        match (found.intact, &found.healed, &found.successor, found.twins) {
            (Some((name, mention)), ..) => {
                Ok(Element { handle: issued.handle, name, mention, healed: None, matched: None, number, document })
            }
            (_, Some(now), ..) => {
                let healed = Healed { reference: format!("e{number}"), now: stamp.apply(&now.written) };
                Ok(Element { healed: Some(healed), ..element(now, &stamp) })
            }
            (.., Some(now), _) => Err(stale(format!("now stands for something else: {}", listed(now, &stamp)))),
            (.., 0) => Err(stale("is gone, and nothing else has its role, name and surroundings".into())),
            _ => Err(stale("is gone, and it cannot be told which of its twins is meant".into())),
        }
    }
}

fn element(candidate: &Candidate, stamp: &RefAssigner<'_>) -> Element {
    let Candidate { handle, name, mention, .. } = candidate;
    let number = stamp.number(*handle);
    Element {
        document: stamp.document.clone(),
        handle: *handle,
        name: name.clone(),
        mention: mention.clone(),
        healed: None,
        matched: None,
        number,
    }
}

fn listed(candidate: &Candidate, stamp: &RefAssigner<'_>) -> String {
    let written = stamp.apply(&candidate.written);
    if candidate.around.is_empty() { written } else { format!("{written} in {}", quote(&candidate.around)) }
}

/// The document that holds this one's frame.
fn parent_of(document: &Document) -> Result<Option<Document>> {
    Ok(document.tab.documents()?.into_iter().find(|other| Some(&other.frame) == document.parent.as_ref()))
}

pub(crate) fn bad_selector(css: &str) -> Error {
    Error::invalid(format!("{} is not a valid CSS selector", quote(css)))
        .with_hint("write it as for querySelector, or use a ref or the element's visible name")
}

/// Whether a retry may succeed, as the page may still be rendering.
pub(crate) fn is_transient(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NotFound | ErrorCode::Stale | ErrorCode::Protocol)
}
