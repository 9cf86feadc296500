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
    /// Whether it has the links of an app, which a page on the way there lacks.
    pub is_app: bool,
    /// Whether it names the user where a site names the one who is signed in.
    pub names_user: bool,
    /// Its words, if it asks for something that only a person has.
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
    pub standing: LoginSigns,
    pub username: Option<Target>,
    pub password: Option<Target>,
    pub code: Option<Target>,
    pub submit: Option<Target>,
    /// A link or a button that leads to the form.
    pub entry: Option<Target>,
}

impl Survey {
    /// Of the frame with the most telling field; or else of the main one.
    pub async fn of(context: &Context<'_>, tab: &Tab, user: Option<&str>) -> Result<Self> {
        let ask = async |document: Document| document.survey_login(user).await;
        let weight = |(_, standing): &(_, LoginSigns)| ["password", "code", "username"].map(|part| standing.has(part));
        let most_telling = in_every_frame(tab, ask).await?.into_iter().rev().max_by_key(weight);
        let Some((document, standing)) = most_telling else { return Ok(Self::default()) };
        let part = async |role: &str| match standing.has(role) {
            true => Element::offered(document.login_part(role), &context.engine.pages.refs).await,
            false => Ok(None),
        };
        let part = async |role: &str| part(role).await.map(|found| found.map(|(element, ())| element.target()));
        let (username, password, code) = (part("username").await?, part("password").await?, part("code").await?);
        Ok(Self { username, password, code, submit: part("submit").await?, entry: part("entry").await?, standing })
    }
}

impl LoginSigns {
    /// How plainly it offers to sign out: not at all, in a hidden place, or in sight.
    pub fn sign_out_level(&self) -> Option<bool> {
        self.sign_out.as_ref().map(|control| control.shows)
    }

    fn has(&self, part: &str) -> bool {
        self.parts.iter().any(|it| it == part)
    }
}
