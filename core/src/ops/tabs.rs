//! Tabs and native dialogs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::navigate::Goto;
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{DialogAnswer, LazyRegex, Outcome, TabInfo, count, parse_url, pattern, quote};
use crate::observe::Input;
use crate::operation::operation;
use crate::runtime::{
    Act, Action, Compact, Context, InputClass, Task, changed_meanwhile, compact_as, lines, observed, verified,
};
use crate::verdict::{Intent, Postcondition};

/// Lists the open tabs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tabs {}
operation!(Tabs, "tabs", Tabs, Read -> TabList; DefaultTool, Unrecorded, RunTool(&[]));

/// The open tabs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TabList {
    /// Oldest first.
    pub tabs: Vec<TabInfo>,
}

async fn list(context: &Context<'_>) -> Result<TabList> {
    let browser = context.browser().await?;
    context.record.set_tab(browser.tab(context.caller.owner, None).ok());
    Ok(TabList { tabs: browser.tabs(context.caller.owner).await? })
}

impl Task for Tabs {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<TabList>> {
        let list = list(context).await?;
        let reason = format!("the browser has {}", count(list.tabs.len(), "tab"));
        observed(list, reason)
    }
}

/// Opens a tab and makes it the current one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewTab {
    /// A page to load in it, as `goto` would.
    pub url: Option<String>,
    /// Whether this tab, and every tab that it opens, is read-only until it closes.
    #[serde(default)]
    pub read_only: bool,
}
operation!(NewTab, "new_tab", Tabs, Browse -> TabInfo, Acts; OpensUrl, NeedsNoPage, ChangesTab);
options!(NewTab { url: into String, read_only: bool });

impl Task for NewTab {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<TabInfo>> {
        let url = self.url.as_deref().map(parse_url).transpose()?;
        url.iter().try_for_each(|url| context.engine.rules().check_address(url))?;
        let (tab, read_only) = (context.open_tab(self.read_only).await?, self.read_only);
        tab.activate().await?;
        context.record.set_tab(Some(tab.clone()));
        let id = tab.id.to_string();
        let info =
            |title| TabInfo { id: id.clone(), url: tab.url().unwrap_or_default(), title, current: true, read_only };
        if url.is_none() && context.action.expect.is_none() {
            return verified(info(String::new()), format!("the tab {id} is open"));
        }
        let goto = Goto::call(url.map_or("about:blank".into(), String::from)).tab(&id).timeout(context.remaining());
        let goto =
            goto.maybe(context.action.expect.clone(), Call::expect_all).maybe(context.action.dialog, Call::dialog);
        let Outcome { error, verify, .. } = context.step(goto).await;
        Ok(Outcome { error, ..Outcome::new(info(verify.title.clone().unwrap_or_default()), verify) })
    }
}

/// Makes a tab the current one.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(extend("properties" = { "tab": { "type": "string", "description": "The tab, such as `t2`." } }))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SwitchTab {}
operation!(SwitchTab, "switch_tab", Tabs, Browse -> (); DefaultTool, ChangesTab, RunTool(&["tab"]));

impl Task for SwitchTab {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        if context.options.tab.is_none() {
            return Err(Error::invalid("switch_tab needs the field `tab`").with_hint("tabs lists them"));
        }
        let tab = context.tab().await?;
        tab.activate().await?;
        verified((), format!("{} is the current tab", tab.id))
    }
}

/// Closes a tab, without a prompt about unsaved work. If it was the last tab, a blank one replaces it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CloseTab {}
operation!(CloseTab, "close_tab", Tabs, Browse -> TabList; ChangesTab);

impl Task for CloseTab {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<TabList>> {
        let (browser, tab) = (context.browser().await?, context.tab().await?);
        if tab.with(|tab| tab.is_users)? {
            return Err(Error::new(ErrorCode::Denied, format!("the tab {} is the user's", tab.id))
                .with_hint("release_tab gives it back"));
        }
        let unsaved = context.await_saves(&tab, true).await;
        context.record.note_late(unsaved.map(|verify| verify.reason));
        // A browser ends with its last tab.
        if browser.tabs(context.caller.owner).await?.len() == 1 {
            browser.open_tab(context.caller.owner, false).await?;
        }
        context.record.note_input_sent();
        tab.close().await?;
        verified(list(context).await?, format!("the tab {} is closed", tab.id))
    }
}

/// Answers the open `confirm()` or other native dialog, and verifies the action that opened it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HandleDialog {
    /// The answer.
    pub answer: DialogAnswer,
    /// What to enter in a `prompt()`. Without it, the default text is kept.
    pub text: Option<String>,
    /// The message that the dialog must have, ignoring numbers. A dialog with another message is left open.
    pub question: Option<String>,
}
operation!(HandleDialog, "handle_dialog", Tabs, Input -> (), Acts;
    DefaultTool, EntersValue, RunTool(&["answer", "text"]));
options!(HandleDialog { text: into String, question: into String });

/// Makes "1 draft" and "12 drafts" compare equal.
fn without_numbers(question: &str) -> String {
    static COUNT: LazyRegex = pattern!(r"\d+(?:( \w+?)s?\b)?");
    COUNT.replace_all(question.trim(), "#$1").into()
}

impl Action for HandleDialog {
    const QUEUES: bool = false;

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let tab = act.tab.clone();
        let Some(question) = tab.with(|tab| tab.open_dialog.clone())? else {
            return Err(Error::new(ErrorCode::NotFound, "no native dialog is open")
                .with_hint("a dialog of the page's own has buttons to click"));
        };
        if self.question.as_ref().is_some_and(|wanted| without_numbers(wanted) != without_numbers(&question.message)) {
            return Err(Error::new(
                ErrorCode::NotFound,
                format!("another question is open: {}", quote(&question.message)),
            )
            .with_hint("correct `question`, or leave it out to answer this dialog"));
        }
        // Only accepting is checked: dismissing must always be possible.
        if self.answer == DialogAnswer::Accept {
            let risk = act.context.engine.rules().risk_of_question(&question);
            act.check_input(&InputClass::known(risk)).await?;
            if tab.with(|tab| tab.open_dialog.as_ref() != Some(&question))? {
                return Err(changed_meanwhile());
            }
        }
        let suspended = act.context.engine.pages.take_suspended(&tab);
        let resumes = suspended.is_some();
        match suspended {
            Some(watch) => act.resume(watch)?,
            // A page behind a dialog runs no script, so it cannot be armed.
            None => act.begin(Input::Departure, Intent::State).await?,
        }
        let dialog = act.deliver_as(&InputClass::Harmless, tab.answer(self.answer, self.text.clone())).await?;
        if resumes && self.answer == DialogAnswer::Accept {
            return Ok(Postcondition::None);
        }
        if let Some(watch) = &mut act.watch {
            watch.intent = Intent::State;
        }
        Ok(Postcondition::Holds(dialog.to_string()))
    }
}

impl Compact for TabInfo {
    fn compact(&self) -> String {
        let states = [(self.current, " (current)"), (self.read_only, " (read-only)")];
        let states: String = states.into_iter().filter_map(|(is_so, state)| is_so.then_some(state)).collect();
        format!("{} {} {}{states}", self.id, quote(&self.title), self.url)
    }
}

compact_as!(TabList, |it| lines(&it.tabs, TabInfo::compact));
