//! Waits until input would reach an element, and finds the point. Every retry has a named cause.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::obstruction::Obstruction;
use super::offered::Offer;
use super::{Element, FoundElement, Locator, RETRY_INTERVAL, Retry, Use, is_transient};
use crate::browser::{Document, Durable, Point, page_calls};
use crate::error::Result;
use crate::model::{Selector, Target};
use crate::page::snapshot::Refs;

page_calls! { Document:
    fn focused_field() -> Offer<ControlFacts>;
    pub fn react_to_scroll() -> ();
    fn through_frame(frame: &str, point: Point) -> Spot;
}
page_calls! { Element:
    fn aim(usage: Use, at: Option<Point>, offset: Option<Point>) -> AimReport;
    fn reveal() -> ();
    pub fn read_back() -> FieldState;
    pub fn spot_in_view() -> Option<Point>;
}

/// What kind of control an element is, as far as that decides its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ControlKind {
    #[default]
    Plain,
    /// A date, a colour, or another value that is chosen in a picker of the browser's.
    Picked,
    Rich,
    Code,
    /// One that the page draws itself.
    Slider,
    /// A read-only field.
    Calendar,
    /// A `<select>`.
    List,
    /// A field with a `<datalist>`.
    Suggesting,
    Files,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ControlFacts {
    pub kind: ControlKind,
    pub takes_text: bool,
    pub secret: bool,
    /// What its attributes say that it is for.
    pub purpose: String,
    /// Whether it takes one group of a long number.
    pub is_one_of_boxes: bool,
    /// It listens to keys itself.
    pub keyed: bool,
    /// It is a picture from a style sheet, which may swap it for another under the pointer.
    pub is_styled_picture: bool,
    pub multiline: bool,
    pub radio: bool,
    pub checked: Option<bool>,
}

#[derive(Clone)]
pub(crate) struct Aimed {
    pub element: Element,
    /// In the tab's viewport.
    pub point: Point,
    /// The same point in the element's frame, if the target was a point.
    pub given_point: Option<Point>,
    pub facts: ControlFacts,
    pub durable: Durable,
    pub sight: ElementView,
}

/// What a field holds now.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FieldState {
    pub value: Option<String>,
    /// The part of the value that typing would replace.
    pub selected: String,
    pub checked: Option<Value>,
    pub disabled: bool,
    pub secret: bool,
    /// Whether it is a native list.
    pub is_list: bool,
    /// How many boxes the value may be split over, counting from this one, as in a one-time code.
    pub boxes: usize,
}

/// Where an element is in its frame's viewport, and how far that frame is scrolled.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub(crate) struct ElementView {
    pub bounds: [f64; 4],
    pub scroll: [f64; 2],
}

impl Aimed {
    /// The text field that has the focus, if it is in this document. Keys need no point.
    pub async fn focused_in(document: Document, refs: &Refs) -> Result<Option<Self>> {
        let focused = Element::offered(document.focused_field(), refs).await?;
        let (point, given_point, durable, sight) = Default::default();
        Ok(focused.map(|(element, facts)| Self { element, point, given_point, facts, durable, sight }))
    }
}

#[derive(Deserialize, JsonSchema)]
struct AimReport {
    /// The control itself, where the target was its label or wrapper.
    instead: Option<FoundElement>,
    #[serde(default)]
    facts: ControlFacts,
    #[serde(default)]
    durable: Durable,
    #[serde(default)]
    sight: ElementView,
    spot: Spot,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Spot {
    Clear(Point),
    Hindered(Obstruction),
}

#[derive(Clone, Copy)]
pub(crate) struct Aim<'a> {
    pub target: &'a Target,
    pub usage: Use,
    /// The very point of the element, from its top left corner.
    pub offset: Option<Point>,
}

impl<'a> Aim<'a> {
    pub fn new(target: &'a Target, usage: Use) -> Self {
        Self { target, usage, offset: None }
    }

    /// Finds the target and a point that hits it. Retries as `retry` says, or until `deadline` if the page shows
    /// that it is busy.
    pub async fn take(self, locator: Locator<'_>, retry: Retry, deadline: Instant) -> Result<Aimed> {
        let (usage, first_began) = (self.usage, Instant::now());
        loop {
            let began = Instant::now();
            let (error, limit) = match self.attempt(locator).await {
                Ok(Ok(aimed)) => return Ok(aimed),
                Ok(Err((obstruction @ (Obstruction::Unsuited | Obstruction::Outside), element))) => {
                    return Err(obstruction.error(&element, usage));
                }
                Ok(Err((it, element))) => {
                    (it.error(&element, usage), if it.is_transient() { deadline } else { retry.until })
                }
                Err(error) if retry.is_in_vain(locator.tab, &error, first_began).await => return Err(error),
                Err(error) if is_transient(&error) => (error, retry.until),
                Err(error) => return Err(error),
            };
            if Instant::now() + RETRY_INTERVAL + began.elapsed() >= limit {
                return Err(error);
            }
            sleep(RETRY_INTERVAL).await;
        }
    }

    async fn attempt(self, locator: Locator<'_>) -> Result<Result<Aimed, (Obstruction, Element)>> {
        let (mut element, at) = match self.target.query()?.selector {
            Selector::Point { x, y } => locator.element_at(Point { x, y }).await.map(|(it, at)| (it, Some(at)))?,
            _ => (locator.find(self.target, self.usage.purpose()).await?, None),
        };
        let mut may_scroll = element.document.parent.is_some() && at.is_none();
        loop {
            let report: AimReport = element.aim(self.usage, at, self.offset).await?;
            if let Some(control) = &report.instead {
                let control = control.element(&element.document, locator.refs);
                element = Element { healed: element.healed, matched: element.matched, ..control };
            }
            let needs_no_point =
                self.usage == Use::Script || (self.usage, report.facts.kind) == (Use::Upload, ControlKind::Files);
            let spot = match report.spot {
                Spot::Clear(point) if needs_no_point => Spot::Clear(point),
                Spot::Clear(point) => to_tab_viewport(&element.document, point).await?,
                Spot::Hindered(obstruction) => return Ok(Err((obstruction, element))),
            };
            match spot {
                Spot::Clear(point) => {
                    let durable = locator.in_its_frame(&element.document, report.durable).await;
                    let (facts, sight) = (report.facts, report.sight);
                    return Ok(Ok(Aimed { element, point, given_point: at, facts, durable, sight }));
                }
                // It is in its own frame's view, but that frame may not be in the tab's.
                Spot::Hindered(_) if std::mem::take(&mut may_scroll) => reveal(&element).await?,
                Spot::Hindered(obstruction) => return Ok(Err((obstruction, element))),
            }
        }
    }
}

/// Scrolls it into view, and waits for each frame to draw, since Chromium routes input by what was last drawn.
pub(crate) async fn reveal(element: &Element) -> Result<()> {
    element.reveal().await?;
    for document in [element.document.clone()].into_iter().chain(ancestors(&element.document)?) {
        document.react_to_scroll().await?;
    }
    Ok(())
}

fn ancestors(document: &Document) -> Result<Vec<Document>> {
    let all = document.tab.documents()?;
    let parent_of = |child: &Document| all.iter().find(|it| Some(&it.frame) == child.parent.as_ref()).cloned();
    Ok(std::iter::successors(parent_of(document), parent_of).take(all.len()).collect())
}

/// Takes a point up through every parent frame, each of which may have something lying over it.
async fn to_tab_viewport(document: &Document, mut point: Point) -> Result<Spot> {
    let mut child = document.clone();
    for parent in ancestors(document)? {
        parent.introduce_frame(&child.frame).await?;
        match parent.through_frame(&child.frame, point).await? {
            Spot::Clear(outer) => point = outer,
            hindered => return Ok(hindered),
        }
        child = parent;
    }
    Ok(if child.parent.is_none() { Spot::Clear(point) } else { Spot::Hindered(Obstruction::Gone) })
}

/// Where a point of a frame is in the tab's viewport, if it shows there.
pub(crate) async fn through_frames(document: &Document, point: Point) -> Result<Option<Point>> {
    Ok(match to_tab_viewport(document, point).await? {
        Spot::Clear(point) => Some(point),
        Spot::Hindered(_) => None,
    })
}
