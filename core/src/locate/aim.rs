//! Waits until input would reach an element, and finds the point. Every retry has a named cause.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{Element, Introduction, Locator, Purpose, RETRY_PAUSE, may_pass};
use crate::browser::Document;
use crate::error::{Error, ErrorCode, Result};
use crate::input::Point;
use crate::model::{Selector, Target};
use crate::snapshot::Refs;

/// What is to be done to an element, which decides what it must be like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Use {
    Press,
    Hover,
    Type,
    Keys,
    Tick,
    Choose,
}

impl Use {
    fn purpose(self) -> Purpose {
        match self {
            Self::Press | Self::Hover | Self::Keys => Purpose::Press,
            Self::Type => Purpose::Type,
            Self::Tick => Purpose::Tick,
            Self::Choose => Purpose::Choose,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct Facts {
    pub secret: bool,
    /// A date, a colour, or another value that is chosen in a picker of the browser's.
    pub picked: bool,
    /// It listens to keys itself.
    pub keyed: bool,
    pub multiline: bool,
    pub radio: bool,
    pub checked: Option<bool>,
}

#[derive(Clone)]
pub(crate) struct Aimed {
    pub element: Element,
    /// In the tab's viewport.
    pub point: Point,
    pub facts: Facts,
}

impl Aimed {
    /// The text field that has the focus, if it is in this document. Keys need no point.
    pub async fn focused_in(document: Document, refs: &Refs) -> Result<Option<Self>> {
        let focused: Option<(Introduction, Facts)> = document.ask("focusedField", ()).await?;
        Ok(focused.map(|(field, facts)| Self {
            element: field.element(&document, refs),
            point: Point { x: 0.0, y: 0.0 },
            facts,
        }))
    }
}

#[derive(Deserialize)]
struct Sighting {
    /// The control itself, where the target was its label or wrapper.
    instead: Option<Introduction>,
    #[serde(default)]
    facts: Facts,
    spot: Spot,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Spot {
    Clear(Point),
    Hindered(Hindrance),
}

#[derive(Deserialize)]
#[serde(tag = "hindrance", rename_all = "lowercase")]
enum Hindrance {
    Gone,
    Hidden,
    /// `passing` if the page shows that it is at work, and so this may end by itself.
    Disabled {
        passing: bool,
    },
    ReadOnly,
    Unsuited,
    Busy,
    Moving,
    Covered {
        by: String,
        #[serde(default)]
        passing: bool,
    },
}

impl Hindrance {
    fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::Busy | Self::Moving | Self::Disabled { passing: true } | Self::Covered { passing: true, .. }
        )
    }

    fn error(&self, element: &Element, usage: Use) -> Error {
        let (code, state, hint) = match (self, usage) {
            (Self::Gone, _) => return element.gone(),
            (Self::Hidden, _) => {
                (ErrorCode::NotVisible, "is not visible".into(), "open the menu, tab or section that holds it")
            }
            (Self::Disabled { .. }, _) => {
                (ErrorCode::Disabled, "is disabled".into(), "do what the page asks for first")
            }
            (Self::ReadOnly, _) => {
                (ErrorCode::NotEditable, "is read-only".into(), "look for a control that changes it")
            }
            (Self::Unsuited, Use::Tick) => (ErrorCode::NotEditable, "cannot be ticked".into(), "use click"),
            (Self::Unsuited, Use::Choose) => {
                (ErrorCode::NotEditable, "is no native list".into(), "click it, then its option")
            }
            (Self::Unsuited, _) => {
                (ErrorCode::NotEditable, "takes no text".into(), "name a text field, or use select, check or click")
            }
            (Self::Busy, _) => {
                (ErrorCode::Timeout, "is in a part of the page that stays busy".into(), "give a longer timeout_ms")
            }
            (Self::Moving, _) => (ErrorCode::Timeout, "does not stop moving".into(), "give a longer timeout_ms"),
            (Self::Covered { by, .. }, _) => {
                (ErrorCode::Covered, format!("is covered by {by}"), "close or answer what covers it")
            }
        };
        Error::new(code, format!("{} {state}", element.mention)).with_hint(hint)
    }
}

/// Finds the target and aims at it. A page that shows that it is at work has until `deadline`, others until `patience`.
pub(crate) async fn aim(
    locator: Locator<'_>,
    target: &Target,
    usage: Use,
    patience: Instant,
    deadline: Instant,
) -> Result<Aimed> {
    loop {
        let began = Instant::now();
        let (error, limit) = match attempt(locator, target, usage).await {
            Ok(Ok(aimed)) => return Ok(aimed),
            Ok(Err((hindrance @ Hindrance::Unsuited, element))) => return Err(hindrance.error(&element, usage)),
            Ok(Err((hindrance, element))) if hindrance.is_passing() => (hindrance.error(&element, usage), deadline),
            Ok(Err((hindrance, element))) => (hindrance.error(&element, usage), patience),
            Err(error) if may_pass(&error) => (error, patience),
            Err(error) => return Err(error),
        };
        if Instant::now() + RETRY_PAUSE + began.elapsed() >= limit {
            return Err(error);
        }
        sleep(RETRY_PAUSE).await;
    }
}

async fn attempt(locator: Locator<'_>, target: &Target, usage: Use) -> Result<Result<Aimed, (Hindrance, Element)>> {
    let mut element = locator.find(target, usage.purpose()).await?;
    let at = match target.query()?.selector {
        Selector::Point { x, y } => Some(Point { x, y }),
        _ => None,
    };
    let mut may_scroll = element.document.parent.is_some();
    loop {
        let sighting: Sighting = element.ask("aim", json!({ "use": usage, "at": at })).await?;
        if let Some(control) = &sighting.instead {
            element = Element { healed: element.healed.clone(), ..control.element(&element.document, locator.refs) };
        }
        let spot = match sighting.spot {
            Spot::Clear(point) => climb(&element.document, point).await?,
            Spot::Hindered(hindrance) => return Ok(Err((hindrance, element))),
        };
        match spot {
            Spot::Clear(point) => return Ok(Ok(Aimed { element, point, facts: sighting.facts })),
            // It is in its own frame's view, but that frame may not be in the tab's.
            Spot::Hindered(_) if std::mem::take(&mut may_scroll) => reveal(&element).await?,
            Spot::Hindered(hindrance) => return Ok(Err((hindrance, element))),
        }
    }
}

/// Scrolling crosses frames by message, and input is routed by what was last drawn, so each frame gets time to draw.
pub(crate) async fn reveal(element: &Element) -> Result<()> {
    element.ask::<bool>("reveal", json!({})).await?;
    for document in [element.document.clone()].into_iter().chain(ancestors(&element.document)?) {
        document.ask::<()>("reactToScroll", ()).await?;
    }
    Ok(())
}

fn ancestors(document: &Document) -> Result<Vec<Document>> {
    let all = document.tab.documents()?;
    let parent_of = |child: &Document| all.iter().find(|it| Some(&it.frame) == child.parent.as_ref()).cloned();
    Ok(std::iter::successors(parent_of(document), parent_of).take(all.len()).collect())
}

/// Takes a point up through every parent frame, each of which may have something lying over it.
async fn climb(document: &Document, mut point: Point) -> Result<Spot> {
    let mut child = document.clone();
    for parent in ancestors(document)? {
        parent.introduce(&child.frame).await?;
        match parent.ask("throughFrame", json!({ "frame": child.frame, "point": point })).await? {
            Spot::Clear(outer) => point = outer,
            hindered => return Ok(hindered),
        }
        child = parent;
    }
    Ok(if child.parent.is_none() { Spot::Clear(point) } else { Spot::Hindered(Hindrance::Gone) })
}

/// Where a point of a frame is in the tab's viewport, if it shows there.
pub(crate) async fn through_frames(document: &Document, point: Point) -> Result<Option<Point>> {
    Ok(match climb(document, point).await? {
        Spot::Clear(point) => Some(point),
        Spot::Hindered(_) => None,
    })
}
