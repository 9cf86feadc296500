//! A secret from the vault into a field.

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::sleep;

use crate::browser::{Document, Gesture, JournalEntry, Moment, Resource, TabState, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Risk, RiskKind, SecretName, Target, origin_of};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, Element, Use};
use crate::runtime::{Act, Action, InputClass};
use crate::vault::{Seed, unix_time};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::focus::takes_no_focus;
use crate::widgets::text_field::{Selection, TextEntry, start_edit};

page_calls! { Element:
    fn recipient() -> Recipient;
    fn enter_secret(text: &str, origin: &str) -> bool;
    fn has_focus() -> bool;
}

/// Fills a field with a secret from the vault, or with the current code of a TOTP seed. The value is never returned.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FillSecret {
    /// The field. Unless the secret is bound to the origin of the field's frame, a person must approve.
    pub target: Target,
    /// The secret's name, from `vault_list`.
    pub name: SecretName,
}
operation!(FillSecret, "fill_secret", Accounts, Edit -> (), Acts; SetsField, Repeatable, RunTool(&["target", "name"]));

/// What the injected script says of a field that is to get a secret.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Recipient {
    /// As the browser has it. The URL of a sandboxed or blank frame does not give its origin.
    origin: String,
    is_plain_field: bool,
    asks_for_secret: bool,
}

impl Action for FillSecret {
    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, Use::Type))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let (context, Aimed { element, .. }) = (act.context, act.aimed()?);
        let secret = context.secret(&self.name).await?;
        let recipient: Recipient = element.recipient().await?;
        let origin = recipient.check(act, &element)?;
        context.authorize_origin(&self.name, &secret, &origin).await?;
        let is_exposed = !recipient.asks_for_secret && !secret.totp;
        let exposure = Risk::new(RiskKind::Send, format!("{} does not ask for a secret", element.mention));
        act.is_from_vault = true;
        act.check_input(&if is_exposed { InputClass::Known(exposure) } else { InputClass::Other }).await?;

        let what = if secret.totp { "a code" } else { "its value" };
        context.note_use(&self.name, &element.document.url, format!("{what} for {}", element.mention)).await?;
        act.aimed.iter_mut().for_each(|aimed| aimed.facts.secret = true);
        let claim = match secret.totp {
            true => self.type_code(act, &Seed::of(&self.name, &secret)?).await?,
            false => insert(act, &element, secret.value.expose(), &origin).await?,
        };
        let held = if secret.totp { "a code of" } else { "the secret" };
        Ok(match claim {
            Postcondition::Holds(_) => Postcondition::Holds(format!("{} holds {held} {}", element.mention, self.name)),
            claim => claim,
        })
    }
}

impl FillSecret {
    /// Types real keys, which one-digit boxes need. Unlike a password, a code that goes astray soon expires.
    async fn type_code(&self, act: &mut Act<'_>, seed: &Seed) -> Result<Postcondition> {
        let context = act.context;
        context.parent.pauses.during(sleep(seed.wait(unix_time(), None))).await;
        let now = unix_time();
        let code = seed.code(now);
        context.engine.secrets().add_whole(code.expose());
        context.engine.vault.spent_codes.lock().insert(self.name.clone(), seed.period(now));
        act.aimed()?.element.keep_secret().await?;
        TextEntry { text: code.expose(), leaves: false }.replace_all(act).await
    }
}

/// The checked document inserts the text itself. Keys could reach another page if this one navigates meanwhile.
async fn insert(act: &mut Act<'_>, element: &Element, text: &str, origin: &str) -> Result<Postcondition> {
    act.context.engine.vault.note_holder(&element.document);
    act.begin(Input::Keys, Intent::State).await?;
    start_edit(act, Selection::All).await?;
    if !act.deliver(element.enter_secret(text, origin)).await? {
        return Ok(act.refuse(takes_no_focus(element)));
    }
    // Some forms look at a field only when a key comes up.
    if element.has_focus().await.unwrap_or(false) {
        act.send(Gesture::keys("Shift")?).await?;
    }
    let entry = TextEntry { text, leaves: true };
    match entry.judge(act).await? {
        Postcondition::Holds(_) if element.leave().await.unwrap_or(false) => entry.judge(act).await,
        claim => Ok(claim),
    }
}

impl Recipient {
    /// Its origin, unless no secret may go there.
    fn check(&self, act: &Act<'_>, Element { mention, document, .. }: &Element) -> Result<String> {
        let denied = |why: &str, hint: &str| Error::new(ErrorCode::Denied, format!("{mention} {why}")).with_hint(hint);
        if !self.is_plain_field {
            return Err(Error::new(ErrorCode::NotEditable, format!("{mention} is no plain text field"))
                .with_hint("target a text or password field"));
        }
        if act.context.engine.guard.routes.lock().redirects() || act.tab.with(|tab| is_mocked(tab, document))? {
            return Err(denied("is in a page that a mock could read", "clear_routes, and reload"));
        }
        origin_of(&self.origin).ok_or_else(|| denied("is in a frame with no origin", "a secret goes only to a site"))
    }
}

/// Whether the caller, and not the site, wrote the document or one of the tab's scripts.
fn is_mocked(tab: &TabState, document: &Document) -> bool {
    let loader_of = |frame: &str| {
        tab.journal.since(Moment::default()).rev().find_map(|entry| match entry {
            JournalEntry::Navigated { frame: navigated, loader } if navigated == frame => Some(loader),
            _ => None,
        })
    };
    let loaders = [loader_of(&document.frame), loader_of(&tab.target)];
    let mut mocks = tab.journal.exchanges.all().filter(|exchange| exchange.is_mocked);
    mocks.any(|it| matches!(it.resource, Resource::Document | Resource::Script) && loaders.contains(&Some(&it.loader)))
}
