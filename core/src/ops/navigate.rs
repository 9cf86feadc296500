//! Going to a page.

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::Deserialize;
use url::{Position, Url};

use crate::browser::{Destination, DialogPolicy, JournalEntry, Resource, TabHistory};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{DialogAnswer, DialogKind, Risk, parse_url, quote, without_fragment};
use crate::observe::Input;
use crate::operation::operation;
use crate::policy::{ControlClass, ControlDescription, Outgoing};
use crate::runtime::{Act, Action, Engine, InputClass};
use crate::verdict::{Intent, Postcondition};

/// Loads a page and waits for it to settle. Also recovers from a dialog, a stuck tab or a dead browser.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Goto {
    /// The URL. The default scheme is `https`, or `http` for localhost.
    pub url: String,
}
operation!(Goto, "goto", Navigation, Browse -> (), Acts; DefaultTool, OpensUrl, NeedsNoPage, RunTool(&["url"]));

impl Action for Goto {
    const RECOVERS: bool = true;

    fn validate(&self) -> Result<()> {
        parse_url(&self.url).map(drop)
    }

    fn check_policy(&self, engine: &Engine) -> Result<()> {
        engine.rules().check_address(&parse_url(&self.url)?)
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let url = parse_url(&self.url)?;
        if url.scheme() == "javascript" {
            return run_script(act, &url).await;
        }
        let stays = url.fragment().is_some()
            && act.tab.url().is_some_and(|now| without_fragment(&now) == without_fragment(url.as_str()));
        if let Some(risk) = act.context.engine.rules().risk_of(&ControlDescription::link_to(url.as_str())) {
            act.check_input(&InputClass::Known(risk)).await?;
        }
        let input = if stays { Input::None } else { Input::Departure };
        match navigate(act, Destination::Url(url.as_str()), input).await? {
            Postcondition::None if stays => Ok(Postcondition::Holds(format!("the URL is {url}"))),
            claim => Ok(claim),
        }
    }
}

/// A `javascript:` URL loads nothing, so it is judged like a click.
async fn run_script(act: &mut Act<'_>, url: &Url) -> Result<Postcondition> {
    let (tab, script) = (act.tab.clone(), percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy());
    act.context.authorize_script(&tab).await?;
    act.begin(Input::None, Intent::Open).await?;
    let ran = act.deliver(tab.evaluate(&format!("{{{script}\n}}; undefined"))).await?;
    Ok(ran.map_or_else(
        |thrown| Postcondition::Broken(format!("the script threw {}", quote(&thrown))),
        |_| Postcondition::None,
    ))
}

/// Goes one step back in the tab's history.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Back {}
operation!(Back, "back", Navigation, Browse -> (), Acts; RunTool(&[]));

impl Action for Back {
    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        step_in_history(act, -1).await
    }
}

/// Goes one step forward in the tab's history.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Forward {}
operation!(Forward, "forward", Navigation, Browse -> (), Acts);

impl Action for Forward {
    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        step_in_history(act, 1).await
    }
}

/// Reloads the page.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Reload {}
operation!(Reload, "reload", Navigation, Browse -> (), Acts);

impl Action for Reload {
    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        if let Some(risk) = risk_of_posting_again(act)? {
            act.check_input(&InputClass::Known(risk)).await?;
        }
        navigate(act, Destination::Reload, Input::Departure).await
    }
}

/// Reloading the response to a POST sends the form again, without asking.
fn risk_of_posting_again(act: &Act<'_>) -> Result<Option<Risk>> {
    let page = act.tab.with(|tab| {
        let main = &tab.main_frame().id;
        tab.journal.exchanges.all().rfind(|it| it.resource == Resource::Document && it.frame == *main).cloned()
    })?;
    Ok(page.filter(|it| it.redirected_to.is_none()).and_then(|it| {
        let form = Outgoing::new(&it.method, &it.url, Some(&it.body_start));
        (it.changes_state() && form.may_write())
            .then(|| act.context.engine.rules().risk_of_write(ControlClass::Unknown, &form))?
    }))
}

async fn step_in_history(act: &mut Act<'_>, step: isize) -> Result<Postcondition> {
    let TabHistory { current_index, entries } = act.tab.history().await?;
    // The blank page that a tab starts on is not somewhere that the caller has been.
    let index = current_index
        .checked_add_signed(step)
        .filter(|index| *index > 0 || entries.first().is_some_and(|first| first.url != "about:blank"));
    let entry = index.and_then(|index| entries.get(index)).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("the tab has no {} page", if step < 0 { "earlier" } else { "later" }))
            .with_hint("use goto with a URL")
    })?;
    navigate(act, Destination::HistoryEntry(entry.id), Input::None).await
}

/// A `beforeunload` dialog is accepted, unless the caller said to dismiss it or the tab is the user's.
async fn navigate(act: &mut Act<'_>, to: Destination<'_>, input: Input) -> Result<Postcondition> {
    act.begin(input, Intent::Navigation).await?;
    let policy = act.dialog_policy();
    let since = act.tab.with(|tab| {
        let unless_told = if tab.is_users { DialogAnswer::Dismiss } else { DialogAnswer::Accept };
        tab.dialog_policy = DialogPolicy { leaving: policy.leaving.or(Some(unless_told)), ..policy };
        tab.expect_navigation();
        tab.journal.now()
    })?;
    let tab = act.tab.clone();
    let failure = act.deliver(tab.navigate(to)).await?;
    let is_refusal = |it: &JournalEntry| matches!(it, JournalEntry::Dialog(dialog) if dialog.kind == DialogKind::BeforeUnload && dialog.answer == Some(DialogAnswer::Dismiss));
    Ok(match failure {
        _ if tab.with(|tab| tab.journal.since(since).any(is_refusal))? => {
            Postcondition::Broken("the page asked whether to leave, and was told to stay".into())
        }
        Some(error) => Postcondition::Broken(format!("the page could not be loaded: {error}")),
        None => Postcondition::None,
    })
}
