//! From an element to the most stable target that means it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Element, FoundElement, Locator, Purpose, parent_of};
use crate::browser::{Document, Handle, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::Target;

/// Each try reads the page, so only an element's best clues are tried in each of its scopes.
const CLUES_SCOPED: usize = 2;

page_calls!(Document: fn frame_owner(frame: &str) -> Option<FoundElement>;);
page_calls! { Element:
    fn clues() -> Clues;
    fn shadow_host() -> FoundElement;
    fn is_same(other: Handle) -> bool;
}

/// What a proposed target is based on, from the most stable to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LocatorBasis {
    /// The element's test id.
    TestId,
    /// Its role and name.
    Role,
    /// A test id, or a role and name, within a row, card, form, landmark or frame.
    Scope,
    /// Its `id`, `name` or `href`.
    Attribute,
    /// Its text.
    Text,
    /// Its position in the DOM. After a change of layout or order, this may match another element.
    Position,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub(crate) struct Clue {
    pub basis: LocatorBasis,
    pub target: Target,
}

impl Clue {
    fn within(&self, scope: &Self) -> Self {
        let least = if scope.basis == LocatorBasis::Position { scope.basis } else { LocatorBasis::Scope };
        Self { basis: self.basis.max(least), target: self.target.clone().within(scope.target.clone()) }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Clues {
    /// The best first.
    own: Vec<Clue>,
    /// The nearest first.
    scopes: Vec<Clue>,
    /// From the top of its document or shadow root.
    path: Target,
    in_shadow: bool,
}

impl Locator<'_> {
    pub async fn propose(self, element: &Element) -> Result<Clue> {
        let Clues { own, mut scopes, path, in_shadow } = element.clues().await?;
        let container = match self.container_of(element, in_shadow).await? {
            Some(container) => Box::pin(self.propose(&container)).await.ok(),
            None => None,
        };
        scopes.extend(container.clone());
        let scoped = own.iter().take(CLUES_SCOPED).flat_map(|clue| scopes.iter().map(|scope| clue.within(scope)));
        let path = Clue { basis: LocatorBasis::Position, target: path };
        let path = container.map_or(path.clone(), |container| path.within(&container));
        // The selector may also match in a nested frame. Those matches come later.
        let first_of_path = Clue { target: path.target.clone().nth(0), ..path };
        let mut tries: Vec<_> = own.iter().cloned().chain(scoped).chain([path, first_of_path]).collect();
        tries.sort_by_key(|clue| clue.basis);
        for clue in tries {
            if self.means(&clue.target, element).await? {
                return Ok(clue);
            }
        }
        Err(Error::new(ErrorCode::Ambiguous, format!("no target but its ref means only {}", element.mention))
            .with_hint(format!("use e{}, or give the element a data-testid", element.number)))
    }

    /// The host of its shadow root, or else the element that holds its frame.
    async fn container_of(self, element: &Element, in_shadow: bool) -> Result<Option<Element>> {
        if in_shadow {
            return Ok(Some(element.shadow_host().await?.element(&element.document, self.refs)));
        }
        self.frame_of(&element.document).await
    }

    /// The `<iframe>` that shows the document.
    pub(super) async fn frame_of(self, document: &Document) -> Result<Option<Element>> {
        let Some(parent) = parent_of(document)? else { return Ok(None) };
        parent.introduce_frame(&document.frame).await?;
        let owner: Option<FoundElement> = parent.frame_owner(&document.frame).await?;
        Ok(owner.map(|owner| owner.element(&parent, self.refs)))
    }

    /// Whether it finds this element, both where hidden twins count and where they do not.
    async fn means(self, target: &Target, element: &Element) -> Result<bool> {
        for purpose in [Purpose::Inspect, Purpose::See] {
            let found = match self.find(target, purpose).await {
                Err(Error { code: ErrorCode::Ambiguous | ErrorCode::NotFound | ErrorCode::InvalidRequest, .. }) => {
                    return Ok(false);
                }
                found => found?,
            };
            let is_beside = found.document.id() == element.document.id();
            if !is_beside || !element.is_same(found.handle).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
