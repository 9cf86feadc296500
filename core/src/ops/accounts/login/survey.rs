//! What a page asks for, and what it shows of being signed in.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::{Document, Tab, page_calls};
use crate::error::Result;
use crate::model::Target;
use crate::page::locate::{Element, Offer};
use crate::page::snapshot::in_every_frame;
use crate::runtime::Context;

page_calls! { Document:
    fn survey_login(user: Option<&str>) -> LoginSigns;
    fn login_part(role: &str) -> Offer<()>;
}

/// What the injected script sees of a login, without its elements.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LoginSigns {
    /// The roles of the parts that are there: `username`, `password`, `code`, `submit` and `entry`.
    parts: Vec<String>,
    /// The roles for which there are several candidates.
    pub ambiguous: Vec<String>,
    pub sign_out: Option<SignOut>,
    /// Whether it has an app's navigation links, which an intermediate login page lacks.
    pub is_app: bool,
    /// Whether it names the user where a site names the one who is signed in.
    pub names_user: bool,
    /// The page's text, if it asks for something that only a person has.
    pub asks_person: Option<String>,
}

/// A control that signs out.
#[derive(Clone, Deserialize, JsonSchema)]
pub(super) struct SignOut {
    pub name: String,
    pub shows: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    pub signs: LoginSigns,
    pub username: Option<Target>,
    pub password: Option<Target>,
    pub code: Option<Target>,
    pub submit: Option<Target>,
    /// A link or a button that leads to the form.
    pub entry: Option<Target>,
}

impl Survey {
    /// Surveys the frame with a password, code or username field, in that order, or else the main frame.
    pub async fn of(context: &Context<'_>, tab: &Tab, user: Option<&str>) -> Result<Self> {
        let ask = async |document: Document| document.survey_login(user).await;
        let weight = |(_, signs): &(_, LoginSigns)| ["password", "code", "username"].map(|part| signs.has(part));
        let most_telling = in_every_frame(tab, ask).await?.into_iter().rev().max_by_key(weight);
        let Some((document, signs)) = most_telling else { return Ok(Self::default()) };
        let part = async |role: &str| match signs.has(role) {
            true => Element::offered(document.login_part(role), &context.engine.pages.refs).await,
            false => Ok(None),
        };
        let part = async |role: &str| part(role).await.map(|found| found.map(|(element, ())| element.target()));
        let (username, password, code) = (part("username").await?, part("password").await?, part("code").await?);
        Ok(Self { username, password, code, submit: part("submit").await?, entry: part("entry").await?, signs })
    }
}

impl LoginSigns {
    /// `None` with no sign-out control, `Some(false)` with a hidden one, `Some(true)` with a visible one.
    pub fn sign_out_level(&self) -> Option<bool> {
        self.sign_out.as_ref().map(|control| control.shows)
    }

    fn has(&self, part: &str) -> bool {
        self.parts.iter().any(|it| it == part)
    }
}
